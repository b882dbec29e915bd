//! NVIDIA's 32-bit pointers to constant memory.
//!
//! We keep constants in global memory, so such a pointer is held as a 64-bit address. Its 32 bits, which are seen in
//! memory and through `ptrtoint`, are its offset in a bank that holds the module's constants one after another.

use crosswarp_ir::{Global, Op, Symbol, Type, Value};

use super::{Context, Lowering};
use crate::ast::Item;

/// A variable's place in the bank.
#[derive(Clone, Copy)]
pub struct Banked {
    global: Global,
    offset: u64,
    size: u64,
}

impl Context<'_> {
    pub(super) fn lay_out_constant_bank(&mut self) {
        let mut end = 0u64;
        for (sym, symbol) in &self.unit.symbols {
            if let (Item::Variable(variable), Some(Symbol::Global(global))) = (&symbol.item, self.addresses[sym])
                && self.unit.target.is_short_constant(variable.space)
            {
                let data = &self.module.globals[global];
                // The gap keeps null, and a pointer just past a variable, apart from the next variable.
                let (offset, size) = ((end + 1).next_multiple_of(data.align.into()), data.size.min(u32::MAX.into()));
                self.constant_bank.push(Banked { global, offset, size });
                end = offset + size;
            }
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn shorten(&self, address: Value) -> Value {
        self.b.resize_u(self.rebase(address, |address, offset| (address, offset)), Type::I32)
    }

    pub(super) fn lengthen(&self, short: Value) -> Value {
        self.rebase(self.b.resize_u(short, Type::I64), |address, offset| (offset, address))
    }

    /// Moves a pointer into a variable from one base to another. `bases` picks those from its address and its offset.
    fn rebase(&self, pointer: Value, bases: impl Fn(Value, Value) -> (Value, Value)) -> Value {
        let b = self.b;
        if b.bits_of(pointer) == Some(0) {
            return pointer;
        }
        self.cx.constant_bank.iter().fold(pointer, |found, &Banked { global, offset, size }| {
            let (from, to) = bases(b.pure(Op::GlobalAddress(global), &[], Type::I64), b.constant(Type::I64, offset));
            let within = b.sub(pointer, from);
            b.select(b.gt_u(within, size), found, b.add(to, within))
        })
    }
}
