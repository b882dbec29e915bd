//! A recursive-descent parser for the syntax of every release from 3.4 on.
//!
//! Releases keep adding attributes and flags, so those are not listed: whatever words stand before a type or a value
//! are gathered as [`Modifiers`], and the few that matter are looked up there.

mod function;
mod instruction;
mod lexer;
mod link;
mod metadata;
mod module;
mod operand;
mod types;

use std::str::FromStr;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use crosswarp_ir::Diagnostic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::lexer::unescape_text;
use self::lexer::{Kind, Token, unquote};
use self::link::Linkage;
use crate::ast::{Item, Local, Name, Passing, Sym, Symbol, Unit};
use crate::types::{MAX_NESTING, Ty, Types};

pub fn run<'a>(name: &str, text: &'a str) -> std::result::Result<Unit<'a>, Diagnostic> {
    let tokens = lexer::tokens(text).map_err(|bytes| Diagnostic::at(name, text, bytes, "this is not LLVM IR"))?;
    let parser = Parser { text, tokens, ..Parser::default() };
    parser.module().map_err(|error| {
        let start = error.at.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        Diagnostic::at(name, text, start..start + error.at.len(), error.message)
    })
}

struct Error<'a> {
    /// A part of the text.
    at: &'a str,
    message: String,
}

type Result<'a, T> = std::result::Result<T, Error<'a>>;

fn error<'a, T>(token: Token<'a>, message: impl Into<String>) -> Result<'a, T> {
    Err(Error { at: token.text, message: message.into() })
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: u32,
    types: Types<'a>,
    named_types: FxHashMap<&'a str, Ty>,
    symbols: PrimaryMap<Sym, Symbol<'a>>,
    symbol_names: FxHashMap<&'a str, Sym>,
    /// The first mention of each symbol.
    mentions: PrimaryMap<Sym, Token<'a>>,
    linkages: SecondaryMap<Sym, Linkage>,
    /// What is added to this module's numbers of metadata and attribute groups, and to the next module's.
    first_id: u32,
    next_id: u32,
    scope: Scope<'a>,
}

/// The names within one function.
#[derive(Default)]
struct Scope<'a> {
    names: PrimaryMap<Local, Name<'a>>,
    locals: FxHashMap<Name<'a>, Local>,
    defined: cranelift_entity::EntitySet<Local>,
    /// The name of the next value or block that is written without one.
    next_number: u32,
}

impl<'a> Scope<'a> {
    fn local(&mut self, name: Name<'a>) -> Local {
        *self.locals.entry(name).or_insert_with(|| self.names.push(name))
    }
}

fn name(text: &str) -> Name<'_> {
    text.parse().map_or(Name::Text(unquote(text)), Name::Number)
}

/// Attributes, flags, linkage and the like.
#[derive(Default)]
struct Modifiers<'a> {
    words: SmallVec<[&'a str; 6]>,
    align: Option<u32>,
    space: u32,
    /// The type named by `byval` or `byref`.
    passed: Option<Ty>,
}

impl Modifiers<'_> {
    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// Before release 9, `byval` takes its type from the pointer's.
    fn passing(&self, pointee: Option<Ty>) -> Passing {
        match self.passed.or(pointee) {
            Some(ty) if self.has("byval") => Passing::ByValue(ty),
            Some(ty) if self.has("byref") => Passing::ByReference(ty),
            _ => Passing::Direct,
        }
    }
}

impl<'a> Parser<'a> {
    fn peek_at(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.position + ahead).copied().unwrap_or_else(|| {
            let last = self.tokens.last().map_or(self.text, |token| token.text);
            Token { kind: Kind::End, text: &last[last.len()..], line: 0 }
        })
    }

    fn peek(&self) -> Token<'a> {
        self.peek_at(0)
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += 1;
        token
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    /// Whether the next token is on the line of the one before.
    fn on_same_line(&self) -> bool {
        let previous = self.tokens.get(self.position.wrapping_sub(1));
        previous.is_some_and(|previous| previous.line == self.peek().line)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.peek().kind == kind).then(|| self.next())
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<'a, T> {
        match self.peek() {
            token @ Token { kind: Kind::End, .. } => error(token, format!("the file ends where {wanted} is expected")),
            token => error(token, format!("expected {wanted}, found `{:.60}`", token.text)),
        }
    }

    fn expect(&mut self, text: &str) -> Result<'a, ()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Result<'a, Token<'a>> {
        self.eat_kind(kind).map_or_else(|| self.unexpected(wanted), Ok)
    }

    /// The text between quotes, with its escapes.
    fn string(&mut self) -> Result<'a, &'a str> {
        Ok(unquote(self.expect_kind(Kind::String, "a string")?.text))
    }

    fn number<T: FromStr>(&mut self) -> Result<'a, T> {
        let token = self.expect_kind(Kind::Int, "a number")?;
        token.text.parse().or_else(|_| error(token, "the number is out of range"))
    }

    /// The number after a `!` or a `#`.
    fn id(&mut self, kind: Kind) -> Result<'a, u32> {
        let token = self.expect_kind(kind, "a number")?;
        let id = token.text[1..].parse().ok().and_then(|id| self.first_id.checked_add(id));
        let Some(id) = id else { return error(token, "the number is out of range") };
        self.next_id = self.next_id.max(id.saturating_add(1));
        Ok(id)
    }

    fn alignment(&mut self) -> Result<'a, Option<u32>> {
        let token = self.peek();
        match self.number::<u32>()? {
            0 => Ok(None),
            align if align.is_power_of_two() => Ok(Some(align)),
            _ => error(token, "an alignment must be a power of two"),
        }
    }

    /// What follows `addrspace`.
    fn address_space(&mut self) -> Result<'a, u32> {
        self.parenthesized(Self::number)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<'a, T>) -> Result<'a, T> {
        self.expect("(")?;
        let inner = parse(self)?;
        self.expect(")").map(|()| inner)
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<'a, T>) -> Result<'a, Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<'a, T>) -> Result<'a, T> {
        if self.depth == MAX_NESTING {
            return error(self.peek(), format!("nesting is limited to a depth of {MAX_NESTING}"));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Skips a token, or all that lies between a bracket and its partner.
    fn skip(&mut self) -> Result<'a, ()> {
        let mut open = 0usize;
        loop {
            match self.peek().text {
                "" => return self.unexpected("more"),
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open = open.saturating_sub(1),
                _ => {}
            }
            self.position += 1;
            if open == 0 {
                return Ok(());
            }
        }
    }

    fn skip_line(&mut self) -> Result<'a, ()> {
        self.skip()?;
        while self.on_same_line() {
            self.skip()?;
        }
        Ok(())
    }

    /// The words up to one that `stops`.
    fn modifiers(&mut self, stops: fn(&str) -> bool) -> Result<'a, Modifiers<'a>> {
        let mut modifiers = Modifiers::default();
        loop {
            if self.peek().kind == Kind::String {
                self.string_attribute()?;
                continue;
            }
            if self.peek().kind != Kind::Word || stops(self.peek().text) {
                return Ok(modifiers);
            }
            let word = self.next().text;
            modifiers.words.push(word);
            match word {
                "align" => modifiers.align = self.alignment()?,
                "addrspace" => modifiers.space = self.address_space()?,
                "cc" => drop(self.number::<u32>()?),
                "byval" | "byref" if self.at("(") => modifiers.passed = Some(self.parenthesized(Self::ty)?),
                _ if self.at("(") => self.skip()?,
                _ => {}
            }
        }
    }

    fn before_type(&mut self) -> Result<'a, Modifiers<'a>> {
        self.modifiers(types::starts_type)
    }

    fn before_value(&mut self) -> Result<'a, Modifiers<'a>> {
        self.modifiers(operand::starts_value)
    }

    fn string_attribute(&mut self) -> Result<'a, (&'a str, &'a str)> {
        Ok((self.string()?, if self.eat("=") { self.string()? } else { "" }))
    }

    fn symbol(&mut self, token: Token<'a>) -> Sym {
        let text = unquote(&token.text[1..]);
        *self.symbol_names.entry(text).or_insert_with(|| {
            self.mentions.push(token);
            // The prefix asks that the name be left as it is.
            let name = unescape_text(text.strip_prefix("\\01").unwrap_or(text));
            self.symbols.push(Symbol { name, line: token.line, item: Item::Undefined })
        })
    }
}
