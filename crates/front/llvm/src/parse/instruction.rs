//! The instructions that cannot be constant expressions.

use crosswarp_ir::Order;

use super::lexer::{Kind, unescape_text};
use super::metadata::Trailer;
use super::operand::is_pure_opcode;
use super::{Parser, Result, error, name};
use crate::ast::{Argument, Atomicity, Call, Callee, Local, MemoryUse, Operand, Operation, Phi, Terminator};
use crate::types::{Scalar, TypeData, Types};

pub enum Parsed<'a> {
    Phi(Phi<'a>),
    Operation(Operation<'a>),
    Terminator(Terminator<'a>),
}

impl Parsed<'_> {
    /// Unknown for an instruction that was only skipped.
    pub fn gives_value(&self, types: &Types<'_>) -> Option<bool> {
        match self {
            Self::Operation(Operation::Unsupported(_)) | Self::Terminator(Terminator::Unsupported(_)) => None,
            Self::Operation(Operation::Store(..) | Operation::Fence(_)) | Self::Terminator(_) => Some(false),
            Self::Operation(Operation::Call(call)) => Some(*types.data(call.result) != TypeData::Void),
            _ => Some(true),
        }
    }

    pub fn apply(&mut self, trailer: &Trailer<'_>) {
        let Self::Operation(operation) = self else { return };
        match operation {
            Operation::Alloca { align, space, .. } => (*align, *space) = (trailer.align, trailer.space),
            Operation::Load(_, memory) if trailer.invariant && memory.atomicity.order == Order::Plain => {
                (memory.align, memory.atomicity.order) = (trailer.align, Order::Invariant);
            }
            Operation::Load(_, memory)
            | Operation::Store(_, memory)
            | Operation::Update(_, _, memory)
            | Operation::CompareExchange { memory, .. } => memory.align = trailer.align,
            _ => {}
        }
    }
}

const UNSUPPORTED_TERMINATORS: &[&str] =
    &["invoke", "resume", "indirectbr", "callbr", "catchswitch", "catchret", "cleanupret"];
const UNSUPPORTED_OPERATIONS: &[&str] = &["va_arg", "landingpad", "catchpad", "cleanuppad"];

fn is_opcode(word: &str) -> bool {
    matches!(word, "ret" | "br" | "switch" | "unreachable" | "phi" | "alloca" | "load" | "store" | "fence")
        || matches!(word, "atomicrmw" | "cmpxchg" | "call" | "tail" | "musttail" | "notail")
        || UNSUPPORTED_TERMINATORS.contains(&word)
        || UNSUPPORTED_OPERATIONS.contains(&word)
        || is_pure_opcode(word)
}

impl<'a> Parser<'a> {
    pub(super) fn instruction(&mut self) -> Result<'a, Parsed<'a>> {
        let opcode = self.expect_kind(Kind::Word, "an instruction")?;
        Ok(Parsed::Operation(match opcode.text {
            "ret" | "br" | "switch" | "unreachable" => return self.terminator(opcode.text).map(Parsed::Terminator),
            "phi" => return self.phi().map(Parsed::Phi),
            "alloca" => {
                self.before_type()?;
                Operation::Alloca { ty: self.ty()?, count: self.further(Self::operand)?.pop(), align: None, space: 0 }
            }
            "load" => {
                let volatile = self.before_type()?.has("volatile");
                let (ty, pointer) = self.type_and_pointer()?;
                Operation::Load(ty, self.memory_use(pointer, volatile)?)
            }
            "store" => {
                let volatile = self.before_type()?.has("volatile");
                let [value, pointer] = self.operands()?;
                Operation::Store(value, self.memory_use(pointer, volatile)?)
            }
            "atomicrmw" => {
                let word = self.before_type()?.words.pop().unwrap_or_default();
                let [pointer, value] = self.operands()?;
                let memory = self.memory_use(pointer, true)?;
                word.parse().map_or(Operation::Unsupported(word), |update| Operation::Update(update, value, memory))
            }
            "cmpxchg" => {
                self.before_type()?;
                let [pointer, expected, new] = self.operands()?;
                let memory = self.memory_use(pointer, true)?;
                Operation::CompareExchange { operands: [expected, new], memory, gives_flag: self.ordering().is_some() }
            }
            "fence" => Operation::Fence(self.atomicity(false)?),
            "call" => Operation::Call(self.call()?),
            "tail" | "musttail" | "notail" => {
                self.expect("call")?;
                Operation::Call(self.call()?)
            }
            word if UNSUPPORTED_TERMINATORS.contains(&word) => {
                self.skip_instruction()?;
                return Ok(Parsed::Terminator(Terminator::Unsupported(word)));
            }
            word if UNSUPPORTED_OPERATIONS.contains(&word) => {
                self.skip_instruction()?;
                Operation::Unsupported(word)
            }
            word if is_pure_opcode(word) => self.pure_instruction(opcode)?,
            word => return error(opcode, format!("unknown instruction `{word}`")),
        }))
    }

    /// Skips the rest of the line, and the clauses on the lines after it.
    fn skip_instruction(&mut self) -> Result<'a, ()> {
        while self.on_same_line() || matches!(self.peek().text, "to" | "cleanup" | "catch" | "filter") {
            self.skip()?;
        }
        Ok(())
    }

    fn terminator(&mut self, opcode: &str) -> Result<'a, Terminator<'a>> {
        Ok(match opcode {
            "ret" => {
                let ty = self.ty()?;
                Terminator::Return(if *self.types.data(ty) == TypeData::Void { None } else { Some(self.value(ty)?) })
            }
            "br" if self.at("label") => Terminator::Jump(self.label()?),
            "br" => Terminator::Branch(self.operand()?, [self.next_label()?, self.next_label()?]),
            "switch" => {
                let (value, default) = (self.operand()?, self.next_label()?);
                self.expect("[")?;
                let mut cases = Vec::new();
                while !self.eat("]") {
                    cases.push((self.operand()?, self.next_label()?));
                }
                Terminator::Switch { value, default, cases }
            }
            _ => Terminator::Unreachable,
        })
    }

    fn next_label(&mut self) -> Result<'a, Local> {
        self.expect(",")?;
        self.label()
    }

    fn label(&mut self) -> Result<'a, Local> {
        self.expect("label")?;
        self.block_name()
    }

    fn block_name(&mut self) -> Result<'a, Local> {
        let token = self.expect_kind(Kind::Local, "a block's name")?;
        Ok(self.scope.local(name(&token.text[1..])))
    }

    fn phi(&mut self) -> Result<'a, Phi<'a>> {
        self.before_type()?;
        let ty = self.ty()?;
        let entry = |parser: &mut Self| {
            parser.expect("[")?;
            let value = parser.value(ty)?;
            parser.expect(",")?;
            let block = parser.block_name()?;
            parser.expect("]")?;
            Ok((block, value))
        };
        // A block that nothing reaches has no entries.
        let first = if self.at("[") { Some(entry(self)?) } else { None };
        Ok(Phi { ty, incoming: first.into_iter().chain(self.further(entry)?).collect() })
    }

    fn memory_use(&mut self, pointer: Operand<'a>, volatile: bool) -> Result<'a, MemoryUse<'a>> {
        Ok(MemoryUse { pointer, align: None, atomicity: self.atomicity(volatile)? })
    }

    fn atomicity(&mut self, volatile: bool) -> Result<'a, Atomicity<'a>> {
        let mut scope = if self.eat("singlethread") { "singlethread" } else { "" };
        if self.eat("syncscope") {
            scope = self.parenthesized(Self::string)?;
        }
        let order = self.ordering().unwrap_or(if volatile { Order::Volatile } else { Order::Plain });
        Ok(Atomicity { order, scope })
    }

    fn ordering(&mut self) -> Option<Order> {
        let order = match self.peek().text {
            "unordered" | "monotonic" => Order::Relaxed,
            "acquire" => Order::Acquire,
            "release" => Order::Release,
            "acq_rel" => Order::AcquireRelease,
            "seq_cst" => Order::Sequential,
            _ => return None,
        };
        self.next();
        Some(order)
    }

    fn call(&mut self) -> Result<'a, Call<'a>> {
        let space = self.before_type()?.space;
        let written = self.written_type()?;
        let result = match (self.types.data(written.ty), written.pointee.map(|pointee| self.types.data(pointee))) {
            (&TypeData::Function { result, .. }, _) => result,
            // Before release 3.7 this is the callee's own type, which is printed only in these two cases.
            (_, Some(&TypeData::Function { result, variadic }))
                if variadic || matches!(self.types.scalar(result), Some(Scalar::Pointer(_))) =>
            {
                result
            }
            _ => written.ty,
        };
        let callee = if self.eat("asm") {
            while self.eat_kind(Kind::Word).is_some() {}
            let template = unescape_text(self.string()?);
            self.expect(",")?;
            Callee::Assembly { template, constraints: self.string()? }
        } else {
            let pointer = self.pointer(space);
            Callee::Value(self.value(pointer)?)
        };
        self.expect("(")?;
        let arguments = self.list(")", Self::argument)?;
        while self.on_same_line() && !matches!(self.peek().text, "," | "}") && !is_opcode(self.peek().text) {
            if matches!(self.peek().kind, Kind::Local | Kind::Label) {
                break;
            }
            self.skip()?;
        }
        Ok(Call { result, callee, arguments })
    }

    fn argument(&mut self) -> Result<'a, Argument<'a>> {
        let written = self.written_type()?;
        let is_metadata = *self.types.data(written.ty) == TypeData::Other("metadata");
        let modifiers = if is_metadata { super::Modifiers::default() } else { self.before_value()? };
        let operand = self.value(written.ty)?;
        Ok(Argument { operand, passing: modifiers.passing(written.pointee), align: modifiers.align })
    }
}
