//! The atomics that a target lacks, as loops around a compare-and-swap.

use crosswarp_ir::{Access, AtomicOp, Builder, Edge, InstData, Op, Order, Space, Type, Value, Values};

/// Builds what replaces an atomic instruction, for a target that can swap nothing narrower than `least`. In private
/// memory it needs no swap. Gives `None` for any other instruction.
pub fn swap_atomic(b: &Builder<'_>, inst: &InstData, least: Type) -> Option<Value> {
    let (Op::Atomic(op, access), &[predicate, address, ref operands @ ..]) = (inst.op, &inst.args[..]) else {
        return None;
    };
    let atomic = Atomic { b, op, access, address, operands: operands.into() };
    Some(if access.space == Space::Private { atomic.unshared(predicate) } else { atomic.by_swapping(predicate, least) })
}

struct Atomic<'a, 'f> {
    b: &'a Builder<'f>,
    op: AtomicOp,
    access: Access,
    address: Value,
    operands: Values,
}

impl Atomic<'_, '_> {
    fn unshared(&self, predicate: Value) -> Value {
        let access = Access { order: Order::Plain, ..self.access };
        let old = self.b.load(access, predicate, self.address)[0];
        self.b.store(access, predicate, self.address, &[self.b.updated(self.op, old, &self.operands)]);
        old
    }

    /// A narrow value is changed within its word.
    fn by_swapping(&self, predicate: Value, least: Type) -> Value {
        let (b, ty) = (self.b, self.access.ty);
        let word = ty.as_int().max(least);
        let (address, shift) = if ty.bits() < word.bits() {
            let within = u64::from(word.bytes() - 1);
            (b.and(self.address, !within), b.shl(b.and(b.resize_u(self.address, word), within), 3))
        } else {
            (self.address, b.number(word, 0))
        };
        let access = Access { ty: word, align: word.bytes() as u8, ..self.access };
        let (turn, done) = (b.add_block(), b.add_block());
        let (expected, result) = (b.add_param(turn, word), b.add_param(done, ty));
        let guess = b.load(Access { order: Order::Relaxed, ..access }, predicate, address)[0];
        b.branch(predicate, Edge::new(turn, &[guess]), Edge::new(done, &[b.uninit(ty)]));

        b.switch_to(turn);
        let old = b.bitcast(b.resize_u(b.shr_u(expected, shift), ty.as_int()), ty);
        let change =
            b.shl(b.resize_u(b.xor(b.as_int(old), b.as_int(b.updated(self.op, old, &self.operands))), word), shift);
        let found = b.atomic(AtomicOp::CompareExchange, access, true, address, &[expected, b.xor(expected, change)]);
        b.branch(b.eq(found, expected), Edge::new(done, &[old]), Edge::new(turn, &[found]));
        b.switch_to(done);
        result
    }
}
