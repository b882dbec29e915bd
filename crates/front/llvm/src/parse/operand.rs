//! Operands, and the operations that may be constant expressions.

use crosswarp_ir::{Rounding, Type, eval};

use super::lexer::{Kind, Token, unescape};
use super::{Parser, Result, error, name};
use crate::ast::{Cast, Expr, FloatOp, IntOp, Operand, Operation};
use crate::types::{Scalar, Ty, TypeData};

pub fn starts_value(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "c" | "splat" | "asm")
        || is_unsupported_constant(word)
        || is_pure_opcode(word)
}

fn is_unsupported_constant(word: &str) -> bool {
    matches!(word, "blockaddress" | "ptrauth" | "dso_local_equivalent" | "no_cfi")
}

pub fn is_pure_opcode(word: &str) -> bool {
    const OTHERS: &[&str] = &[
        "getelementptr",
        "icmp",
        "fcmp",
        "fneg",
        "select",
        "freeze",
        "extractelement",
        "insertelement",
        "shufflevector",
        "extractvalue",
        "insertvalue",
    ];
    OTHERS.contains(&word)
        || word.parse::<IntOp>().is_ok()
        || word.parse::<FloatOp>().is_ok()
        || word.parse::<Cast>().is_ok()
}

impl<'a> Parser<'a> {
    /// A type and a value.
    pub(super) fn operand(&mut self) -> Result<'a, Operand<'a>> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn operands<const N: usize>(&mut self) -> Result<'a, [Operand<'a>; N]> {
        let mut operands = vec![self.operand()?];
        while operands.len() < N {
            self.expect(",")?;
            operands.push(self.operand()?);
        }
        operands.try_into().or_else(|_| self.unexpected("an operand"))
    }

    pub(super) fn value(&mut self, ty: Ty) -> Result<'a, Operand<'a>> {
        Ok(Operand { ty, expr: self.nested(|parser| parser.expr(ty))? })
    }

    fn expr(&mut self, ty: Ty) -> Result<'a, Expr<'a>> {
        if *self.types.data(ty) == TypeData::Other("metadata") {
            return Ok(Expr::Metadata(Box::new(self.metadata()?)));
        }
        let token = self.next();
        Ok(match (token.kind, token.text) {
            (Kind::Local, text) => Expr::Local(self.scope.local(name(&text[1..]))),
            (Kind::Global, _) => Expr::Symbol(self.symbol(token)),
            (Kind::Int, digits) => Expr::Int(digits),
            (Kind::Float, _) => self.float(token, ty)?,
            (_, "true") => Expr::Int("1"),
            (_, "false" | "null" | "none" | "zeroinitializer") => Expr::Zero,
            (_, "undef" | "poison") => Expr::Undefined,
            (_, "c") => Expr::Bytes(unescape(self.string()?)),
            (_, "[") => Expr::Aggregate(self.list("]", Self::operand)?),
            (_, "{") => Expr::Aggregate(self.list("}", Self::operand)?),
            (_, "<") if self.eat("{") => {
                let fields = self.list("}", Self::operand)?;
                self.expect(">")?;
                Expr::Aggregate(fields)
            }
            (_, "<") => Expr::Aggregate(self.list(">", Self::operand)?),
            (_, "splat") => Expr::Splat(Box::new(self.parenthesized(Self::operand)?)),
            (_, word) if is_unsupported_constant(word) => {
                self.skip()?;
                Expr::Unsupported(word)
            }
            (_, word) if is_pure_opcode(word) => Expr::Operation(self.constant_expression(token)?),
            _ => {
                self.position -= 1;
                return self.unexpected("a value");
            }
        })
    }

    fn float(&self, token: Token<'a>, ty: Ty) -> Result<'a, Expr<'a>> {
        let ty = match *self.types.data(ty) {
            TypeData::Scalar(Scalar::Float(ty)) => ty,
            TypeData::Other(name) => return Ok(Expr::Unsupported(name)),
            _ => return error(token, "a float constant needs a float type"),
        };
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let bits = match token.text.split_once('x') {
            Some(("f0", digits)) => hex(digits),
            Some((kind, digits)) if kind.contains("nan") => {
                hex(digits.trim_end_matches(')')).and_then(|payload| nan(ty, kind, payload))
            }
            Some((_, digits)) if digits.starts_with(['H', 'R']) => hex(&digits[1..]),
            Some((_, digits)) => hex(digits).map(|double| narrow(double, ty)),
            None => token.text.replace("qnan", "nan").parse().ok().map(|number: f64| narrow(number.to_bits(), ty)),
        };
        bits.map_or_else(|| error(token, "the constant does not fit its type"), |bits| Ok(Expr::Float(bits)))
    }

    fn constant_expression(&mut self, opcode: Token<'a>) -> Result<'a, Box<Operation<'a>>> {
        let mut flags = Vec::new();
        while let Some(flag) = self.eat_kind(Kind::Word) {
            flags.push(flag.text);
            if flag.text == "inrange" {
                self.skip()?;
            }
        }
        self.parenthesized(|parser| parser.pure_operation(opcode, &flags, Self::operand)).map(Box::new)
    }

    /// What follows an instruction's opcode.
    pub(super) fn pure_instruction(&mut self, opcode: Token<'a>) -> Result<'a, Operation<'a>> {
        let flags = self.before_type()?.words;
        let start = self.position;
        // An instruction names the type of two operands once.
        self.pure_operation(opcode, &flags, |parser| {
            let position = std::mem::replace(&mut parser.position, start);
            let ty = parser.ty()?;
            parser.position = position;
            parser.value(ty)
        })
    }

    fn pure_operation(
        &mut self,
        opcode: Token<'a>,
        flags: &[&str],
        second: impl Fn(&mut Self) -> Result<'a, Operand<'a>>,
    ) -> Result<'a, Operation<'a>> {
        let pair = |parser: &mut Self| {
            let first = parser.operand()?;
            parser.expect(",")?;
            Ok([first, second(parser)?])
        };
        let predicate = flags.last().copied().unwrap_or_default();
        let unknown = || error(opcode, format!("`{predicate}` is not a condition of `{}`", opcode.text));
        Ok(match opcode.text {
            word if let Ok(op) = word.parse() => Operation::Int(op, pair(self)?),
            word if let Ok(op) = word.parse() => {
                let fusable = flags.contains(&"contract") || flags.contains(&"fast");
                Operation::Float { op, fusable, operands: pair(self)? }
            }
            word if let Ok(cast) = word.parse() => {
                let operand = self.operand()?;
                self.expect("to")?;
                Operation::Cast(cast, operand, self.ty()?)
            }
            "icmp" if let Ok(predicate) = predicate.parse() => Operation::IntCompare(predicate, pair(self)?),
            "fcmp" if let Ok(predicate) = predicate.parse() => Operation::FloatCompare(predicate, pair(self)?),
            "getelementptr" => self.element_pointer()?,
            "fneg" => Operation::Negate(self.operand()?),
            "freeze" => Operation::Freeze(self.operand()?),
            "select" => Operation::Select(self.operands()?),
            "extractelement" => Operation::ExtractElement(self.operands()?),
            "insertelement" => Operation::InsertElement(self.operands()?),
            "shufflevector" => Operation::Shuffle(self.operands()?),
            "extractvalue" => Operation::ExtractValue(self.operand()?, self.further(Self::number)?),
            "insertvalue" => Operation::InsertValue(self.operands()?, self.further(Self::number)?),
            _ => return unknown(),
        })
    }

    fn element_pointer(&mut self) -> Result<'a, Operation<'a>> {
        let (element, base) = self.type_and_pointer()?;
        let indices = self.further(|parser| {
            parser.eat("inrange");
            parser.operand()
        })?;
        Ok(Operation::ElementPointer { element, base, indices })
    }

    /// `T, ptr %p`, or `T* %p` before release 3.7.
    pub(super) fn type_and_pointer(&mut self) -> Result<'a, (Ty, Operand<'a>)> {
        let first = self.written_type()?;
        match (self.eat(","), first.pointee) {
            (true, _) => Ok((first.ty, self.operand()?)),
            (false, Some(pointee)) => Ok((pointee, self.value(first.ty)?)),
            (false, None) => self.unexpected("`,`"),
        }
    }

    /// Items that each follow a comma, up to the statement's trailer.
    pub(super) fn further<T>(&mut self, item: impl Fn(&mut Self) -> Result<'a, T>) -> Result<'a, Vec<T>> {
        let mut items = Vec::new();
        while self.at(",") {
            let after = self.peek_at(1);
            if after.kind == Kind::MetaName || matches!(after.text, "align" | "addrspace") {
                break;
            }
            self.next();
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// Every float is written as a double. A NaN keeps the top of its payload.
fn narrow(double: u64, ty: Type) -> u64 {
    match f64::from_bits(double) {
        _ if ty == Type::F64 => double,
        number if number.is_nan() && ty == Type::F32 => double >> 63 << 31 | 0xff << 23 | double >> 29 & 0x7f_ffff,
        number => eval::from_f64(ty, Rounding::Nearest, number),
    }
}

/// The bits of `+nan(PAYLOAD)` or `-snan(PAYLOAD)`, given how it starts. The payload lies below the quiet bit.
fn nan(ty: Type, start: &str, payload: u64) -> Option<u64> {
    let infinity = narrow(f64::INFINITY.to_bits(), ty);
    let quiet = 1 << (infinity.trailing_zeros() - 1);
    let fraction = if start.contains("snan") { payload } else { quiet | payload };
    let sign = u64::from(start.starts_with('-')) << (ty.bits() - 1);
    (payload < quiet && fraction != 0).then_some(sign | infinity | fraction)
}
