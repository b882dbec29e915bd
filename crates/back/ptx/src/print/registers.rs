//! Registers and operands. Registers are untyped, and the upper half of the 16 bits that hold an `i8` is undefined.

use std::cell::RefCell;

use crosswarp_ir::{Def, SecondaryMap, Type, Value};

use super::Printer;

/// The type and the prefix of each class of register.
const CLASSES: [(&str, &str); 4] = [("pred", "%p"), ("b16", "%h"), ("b32", "%r"), ("b64", "%d")];

const fn class(ty: Type) -> usize {
    match ty.bits() {
        1 => 0,
        ..=16 => 1,
        32 => 2,
        _ => 3,
    }
}

/// The type of the register that holds a `ty`.
pub const fn bits_type(ty: Type) -> &'static str {
    CLASSES[class(ty)].0
}

#[derive(Default)]
pub struct Registers {
    counts: RefCell<[u32; 4]>,
    names: RefCell<SecondaryMap<Value, Option<String>>>,
}

impl Registers {
    pub fn fresh(&self, ty: Type) -> String {
        let count = &mut self.counts.borrow_mut()[class(ty)];
        *count += 1;
        format!("{}{}", CLASSES[class(ty)].1, *count - 1)
    }

    pub fn declarations(&self) -> String {
        let used = CLASSES.iter().zip(*self.counts.borrow()).filter(|&(_, count)| count > 0);
        used.map(|((ty, prefix), count)| format!("\t.reg .{ty} {prefix}<{count}>;\n")).collect()
    }
}

impl Printer<'_> {
    pub(super) fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// What is uninitialised is zero, so that lanes which should agree on it do.
    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        self.function.bits_of(value).or((self.function.def(value) == Def::Uninit).then_some(0))
    }

    /// A register that holds the value.
    pub(super) fn register(&self, value: Value) -> String {
        let ty = self.ty(value);
        if self.constant(value).is_none() {
            return self.registers.names.borrow_mut()[value].get_or_insert_with(|| self.registers.fresh(ty)).clone();
        }
        let register = self.registers.fresh(ty);
        self.copy(&register, value);
        register
    }

    pub(super) fn copy(&self, register: &str, value: Value) {
        emit!(self, "mov.{} {register}, {}", bits_type(self.ty(value)), self.bits(value));
    }

    /// An operand of an instruction on integers or untyped bits.
    pub(super) fn bits(&self, value: Value) -> String {
        match (self.constant(value), self.ty(value)) {
            (Some(bits), ty @ (Type::I32 | Type::I64)) if ty.signed(bits).unsigned_abs() < 1 << 16 => {
                ty.signed(bits).to_string()
            }
            (Some(bits @ ..10), _) => bits.to_string(),
            (Some(bits), _) => format!("{bits:#x}"),
            (None, _) => self.register(value),
        }
    }

    /// An operand of an instruction on the value's own type.
    pub(super) fn number(&self, value: Value) -> String {
        match (self.constant(value), self.ty(value)) {
            (Some(bits), Type::F32) => format!("0f{bits:08X}"),
            (Some(bits), Type::F64) => format!("0d{bits:016X}"),
            (_, Type::I32 | Type::I64) => self.bits(value),
            _ => self.register(value),
        }
    }

    /// An operand with the low bits of an integer, or with all of them and zeros.
    pub(super) fn resized(&self, value: Value, to: Type) -> String {
        match self.constant(value) {
            _ if self.ty(value) == to => self.bits(value),
            Some(bits) => (bits & to.mask()).to_string(),
            None => {
                let register = self.registers.fresh(to);
                emit!(self, "cvt.u{}.u{} {register}, {}", to.bits(), self.ty(value).bits(), self.register(value));
                register
            }
        }
    }

    /// What makes an instruction depend on a predicate.
    pub(super) fn guard(&self, predicate: Value) -> String {
        if self.constant(predicate) == Some(1) { String::new() } else { format!("@{} ", self.register(predicate)) }
    }
}
