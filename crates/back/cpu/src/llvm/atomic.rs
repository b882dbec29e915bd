//! Atomics at addresses that have passed their bounds check.

use crosswarp_ir::{Access, AtomicOp, Space, bug, eval};

use super::bounds::Indexed;
use super::lanewise::each_lane;
use super::ops::*;
use super::row;
use super::text::{Reg, Ty, Writer};
use crate::plan::access::reduction;

/// The first row that the loop over lanes leaves alone.
const SPARE_ROW: usize = 3;

/// One instruction's atomics, for the lanes of `mask`.
#[derive(Clone, Copy)]
pub struct Atomics<'a> {
    pub w: &'a Writer,
    pub op: AtomicOp,
    pub access: Access,
    pub mask: Reg,
    pub operands: &'a [Reg],
    /// Whether their results are used.
    pub is_used: bool,
}

impl Atomics<'_> {
    pub fn by_lane(self, places: &Indexed) -> Reg {
        let found = each_lane(self.w, places, self.mask, self.operands, |pointer, operands| {
            let old = single(self.w, self.op, self.access, pointer, operands);
            self.is_used.then_some(old).into_iter().collect()
        });
        if self.is_used { found[0] } else { self.operands[0].ty.constant(0) }
    }

    /// Updates one address for all lanes with one atomic. The lanes' own results come from repeating their updates,
    /// in order, on a copy of the old value.
    pub fn combined(self, pointer: Reg) -> Reg {
        let (w, x) = (self.w, self.operands[0]);
        let at = |base| Indexed { base, indices: x.ty.with(Ty::I32).constant(0), scale: 1 };
        let identity = reduction(self.op).and_then(|op| Some((op, eval::reduce_identity(op, self.access.ty)?)));
        let (some, done, copy) = (w.label(), w.label(), row(w, SPARE_ROW));
        let on_a_copy = |old| {
            w.store(old, copy);
            Self { access: Access { space: Space::Private, ..self.access }, ..self }.by_lane(&at(copy))
        };
        let none = (x.ty.constant(0), w.block());
        w.branch(w.any(self.mask), some, done);
        w.start(some);
        let found = if let Some((op, identity)) = identity {
            let total = w.reduce(Binary::of(op), w.select(self.mask, x, identity as i64));
            let old = single(w, self.op, self.access, pointer, &[total]);
            if self.is_used { on_a_copy(old) } else { none.0 }
        } else {
            let ty = x.ty.scalar();
            let old = w.value(ty, format_args!("load atomic {ty}, {pointer} monotonic, align {}", ty.bytes()));
            let found = on_a_copy(old);
            let seen = compare_exchange(w, pointer, old, w.load(ty, copy));
            w.expect(w.icmp(Eq, w.bitcast(seen, ty.as_int()), w.bitcast(old, ty.as_int())), some);
            found
        };
        let found = (found, w.jump(done));
        w.start(done);
        w.phi(none, found)
    }
}

/// The atomic of one lane.
fn single(w: &Writer, op: AtomicOp, access: Access, pointer: Reg, operands: &[Reg]) -> Reg {
    let (x, ty) = (operands[0], operands[0].ty);
    let bits = |value: Reg| w.bitcast(value, ty.as_int());
    if access.space == Space::Global {
        if op == AtomicOp::CompareExchange {
            return compare_exchange(w, pointer, x, operands[1]);
        }
        return w.atomic_rmw(op, pointer, x);
    }
    // One core runs the whole group, so its memory needs no lock.
    let old = w.load(ty, pointer);
    let new = match (op, reduction(op)) {
        (_, Some(op)) => w.binary(Binary::of(op), old, x),
        (AtomicOp::CompareExchange, _) => w.select(w.icmp(Eq, bits(old), bits(x)), operands[1], old),
        (AtomicOp::FloatAdd, _) => w.binary(FAdd, old, x),
        (AtomicOp::Exchange, _) => x,
        _ => bug!("the processor has no atomic {op:?}"),
    };
    w.store(new, pointer);
    old
}

fn compare_exchange(w: &Writer, pointer: Reg, expected: Reg, new: Reg) -> Reg {
    let (outcome, int) = (w.reserve(new.ty), new.ty.as_int());
    w.define(
        outcome,
        format_args!("cmpxchg {pointer}, {}, {} seq_cst seq_cst", w.bitcast(expected, int), w.bitcast(new, int)),
    );
    w.bitcast(w.value(int, format_args!("extractvalue {{{int}, i1}} {}, 0", outcome.bare())), new.ty)
}
