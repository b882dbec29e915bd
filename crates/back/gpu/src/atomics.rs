//! The atomics that a target lacks, as loops around a compare-and-swap.
//!
//! ```text
//! old = atomic.min.i8 p, x     =>     word = load.relaxed.i32 p & !3
//!                                     repeat: old = the byte of word at p
//!                                             found = compare_exchange p & !3, word, word with min(old, x) there
//!                                     until found == word, else word = found
//! ```
//!
//! The swap succeeds only if the word has not changed since `old` was taken from it, so the update is atomic, and the
//! neighbouring bytes keep their values.

use crosswarp_ir::{Access, AtomicOp, Builder, Edge, MemoryOperands, Order, Space, Type, Value};

/// Builds what replaces an atomic, for a target that can swap nothing narrower than `least`.
pub fn swap_atomic(b: &Builder<'_>, op: AtomicOp, atomic: MemoryOperands<'_>, least: Type) -> Value {
    let MemoryOperands { access, predicate, address, data } = atomic;
    if access.space == Space::Private {
        // No other thread can reach it.
        let access = Access { order: Order::Plain, ..access };
        let old = b.load(access, predicate, address)[0];
        b.store(access, predicate, address, &[b.updated(op, old, data)]);
        return old;
    }
    let (ty, word) = (access.ty, access.ty.as_int().max(least));
    let (address, shift) = if ty.bits() < word.bits() {
        let within = u64::from(word.bytes() - 1);
        (b.and(address, !within), b.shl(b.and(b.resize_u(address, word), within), 3))
    } else {
        (address, b.number(word, 0))
    };
    let access = Access { ty: word, align: word.bytes() as u8, ..access };
    let (retry, done) = (b.add_block(), b.add_block());
    let (expected, result) = (b.add_param(retry, word), b.add_param(done, ty));
    let guess = b.load(Access { order: Order::Relaxed, ..access }, predicate, address)[0];
    b.branch(predicate, Edge::new(retry, &[guess]), Edge::new(done, &[b.uninit(ty)]));

    b.switch_to(retry);
    let old = b.bitcast(b.resize_u(b.shr_u(expected, shift), ty.as_int()), ty);
    let change = b.shl(b.resize_u(b.xor(b.as_int(old), b.as_int(b.updated(op, old, data))), word), shift);
    let found = b.atomic(AtomicOp::CompareExchange, access, true, address, &[expected, b.xor(expected, change)]);
    b.branch(b.eq(found, expected), Edge::new(done, &[old]), Edge::new(retry, &[found]));
    b.switch_to(done);
    result
}
