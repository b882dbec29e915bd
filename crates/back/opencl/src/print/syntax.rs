//! Expressions and statements of C, and their text.

use std::fmt::{self, Write};

use crosswarp_ir::Type;
use rustc_hash::FxHashSet;

/// How tightly an expression binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Logic(&'static str),
    Bits(&'static str),
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    level: Level,
    /// Its type in C is the signed one of its width.
    is_signed: bool,
    /// A better way to say the opposite than `!`.
    opposite: Option<(String, Level)>,
}

impl Expr {
    /// A name, a literal or a call.
    pub fn atom(text: impl Into<String>) -> Self {
        let text = text.into();
        let level = if text.starts_with(['-', '*']) { Level::Prefix } else { Level::Atom };
        Self { text, level, is_signed: false, opposite: None }
    }

    pub fn call(name: &str, args: &[Self]) -> Self {
        Self::atom(format!("{name}({})", itertools::join(args, ", ")))
    }

    pub fn prefix(self, operator: &str) -> Self {
        let is_bare = self.level >= Level::Prefix && !(operator == "-" && self.text.starts_with('-'));
        Self { level: Level::Prefix, ..Self::atom(format!("{operator}{}", self.wrapped(is_bare))) }
    }

    pub fn cast(self, to: &str) -> Self {
        self.prefix(&format!("({to})"))
    }

    pub fn index(self, index: &Self) -> Self {
        Self::atom(format!("{}[{index}]", self.wrapped(self.level == Level::Atom)))
    }

    /// Brackets are left out only where readers know the precedence by heart.
    pub fn binary(self, operator: &'static str, right: Self) -> Self {
        let level = match operator {
            "*" | "/" | "%" => Level::Product,
            "+" | "-" => Level::Sum,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Level::Comparison,
            "&&" | "||" => Level::Logic(operator),
            _ => Level::Bits(operator),
        };
        let is_bare = |inner: Level| match level {
            Level::Bits(_) => inner >= Level::Prefix,
            Level::Logic(_) => inner >= Level::Comparison,
            _ => inner > level,
        };
        let left = self.wrapped(is_bare(self.level) || self.level == level && level != Level::Comparison);
        Self { level, ..Self::atom(format!("{left} {operator} {}", right.wrapped(is_bare(right.level)))) }
    }

    pub fn choose(self, if_true: Self, if_false: Self) -> Self {
        let [condition, if_true, if_false] = [self, if_true, if_false].map(|it| it.wrapped(it.level > Level::Choice));
        Self { level: Level::Choice, ..Self::atom(format!("{condition} ? {if_true} : {if_false}")) }
    }

    pub fn with_opposite(self, opposite: Self) -> Self {
        Self { opposite: Some((opposite.text, opposite.level)), ..self }
    }

    pub fn not(self) -> Self {
        let negated = match self.opposite.clone() {
            Some((text, level)) => Self { level, ..Self::atom(text) },
            None => self.clone().prefix("!"),
        };
        negated.with_opposite(self)
    }

    /// Records that its type is signed.
    pub fn being_signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    pub fn signed(self, ty: Type) -> Self {
        if self.is_signed { self } else { self.cast(signed_name(ty)).being_signed() }
    }

    pub fn unsigned(self, ty: Type) -> Self {
        if self.is_signed { self.without_cast(signed_name(ty)).cast(type_name(ty)) } else { self }
    }

    /// Drops an outermost cast to `ty`, for a caller that casts to something as wide.
    pub fn without_cast(self, ty: &str) -> Self {
        match self.text.strip_prefix(&format!("({ty})")).filter(|_| self.level == Level::Prefix) {
            Some(rest) => Self { level: Level::Prefix, ..Self::atom(rest) },
            None => self,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn wrapped(&self, is_bare: bool) -> String {
        if is_bare { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Integers are unsigned, so that they wrap. Floats of 16 bits are kept as their bits.
pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::I1 => "bool",
        Type::I8 => "uchar",
        Type::I16 | Type::F16 | Type::BF16 => "ushort",
        Type::I32 => "uint",
        Type::I64 => "ulong",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

pub fn signed_name(ty: Type) -> &'static str {
    type_name(ty).trim_start_matches('u')
}

/// A string literal of exactly these bytes.
pub fn quoted(bytes: &[u8]) -> String {
    let escaped = bytes.iter().map(|&byte| match byte {
        b'\n' => "\\n".to_owned(),
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

pub enum Stmt {
    /// A statement without its semicolon.
    Simple(String),
    /// One after which control does not go on.
    Jump(String),
    /// The one assignment to a variable, which declares it unless that was done at the top.
    Define(Type, String, String),
    /// Left out unless something goes there.
    Label(String),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Repeats for as long as the condition, if any, holds.
    Loop(Option<Expr>, Vec<Stmt>),
    /// Each arm has its labels.
    Switch(Expr, Vec<(String, Vec<Stmt>)>),
}

pub struct Writer<'a> {
    pub text: String,
    pub declared: &'a FxHashSet<String>,
    pub targets: &'a FxHashSet<String>,
}

impl Writer<'_> {
    pub fn block(&mut self, depth: usize, stmts: &[Stmt]) {
        stmts.iter().for_each(|stmt| self.statement(depth, stmt));
    }

    fn statement(&mut self, depth: usize, stmt: &Stmt) {
        match stmt {
            Stmt::Simple(text) | Stmt::Jump(text) => self.line(depth, format_args!("{text};")),
            Stmt::Define(_, name, value) if self.declared.contains(name) => {
                self.line(depth, format_args!("{name} = {value};"));
            }
            Stmt::Define(ty, name, value) => self.line(depth, format_args!("{} {name} = {value};", type_name(*ty))),
            Stmt::Label(name) if self.targets.contains(name) => self.line(depth - 1, format_args!("{name}:;")),
            Stmt::Label(_) => {}
            Stmt::If(condition, then, otherwise) => {
                if let ([Stmt::Simple(text) | Stmt::Jump(text)], []) = (&then[..], &otherwise[..]) {
                    return self.line(depth, format_args!("if ({condition}) {text};"));
                }
                self.line(depth, format_args!("if ({condition}) {{"));
                self.block(depth + 1, then);
                if !otherwise.is_empty() {
                    self.line(depth, format_args!("}} else {{"));
                    self.block(depth + 1, otherwise);
                }
                self.line(depth, format_args!("}}"));
            }
            Stmt::Loop(Some(condition), body) => self.braced(depth, &format!("while ({condition})"), body),
            Stmt::Loop(None, body) => self.braced(depth, "for (;;)", body),
            Stmt::Switch(choice, arms) => {
                self.line(depth, format_args!("switch ({choice}) {{"));
                for (labels, body) in arms {
                    match &body[..] {
                        [Stmt::Jump(text)] => self.line(depth, format_args!("{labels} {text};")),
                        _ => self.braced(depth, labels, body),
                    }
                }
                self.line(depth, format_args!("}}"));
            }
        }
    }

    fn braced(&mut self, depth: usize, head: &str, body: &[Stmt]) {
        self.line(depth, format_args!("{head} {{"));
        self.block(depth + 1, body);
        self.line(depth, format_args!("}}"));
    }

    fn line(&mut self, depth: usize, line: fmt::Arguments<'_>) {
        _ = writeln!(self.text, "{:1$}{line}", "", 4 * depth);
    }
}
