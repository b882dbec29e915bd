//! Atomics at addresses that have been tested.

use crosswarp_ir::{Access, AtomicOp, IntOp, Space, Type, eval};

use super::arithmetic::{self, Arg};
use super::bounds::Indexed;
use super::lanewise::each_lane;
use super::text::{Reg, Ty, Writer};
use super::{Features, row};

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
    /// Whether anything reads what they found.
    pub are_heard: bool,
}

impl Atomics<'_> {
    pub fn by_lane(self, places: &Indexed) -> Reg {
        let found = each_lane(self.w, places, self.mask, self.operands, |pointer, operands| {
            let old = single(self.w, self.op, self.access, pointer, operands);
            self.are_heard.then_some(old).into_iter().collect()
        });
        found.first().copied().unwrap_or(self.operands[0].ty.constant(0))
    }

    /// Lanes that all update one place do so as one, where that gives what they would in their order.
    pub fn together(self, pointer: Reg) -> Reg {
        let (w, x) = (self.w, self.operands[0]);
        let at = |base| Indexed { base, indices: x.ty.with(Ty::I32).constant(0), scale: 1 };
        let is_global = self.access.space == Space::Global;
        let identity = combination(self.op).and_then(|(op, _)| Some((op, eval::reduce_identity(op, self.access.ty)?)));
        let gains =
            if identity.is_some() { is_global || !self.are_heard } else { is_global && self.op == AtomicOp::FloatAdd };
        if !gains || x.ty.lanes == Some(1) {
            return self.by_lane(&at(pointer));
        }
        let (some, done, copy) = (w.label(), w.label(), row(w, SPARE_ROW));
        let on_a_copy = |old| {
            w.store(old, copy);
            Self { access: Access { space: Space::Private, ..self.access }, ..self }.by_lane(&at(copy))
        };
        let none = (x.ty.constant(0), w.block());
        w.branch(w.any(self.mask), some, done);
        w.start(some);
        let found = if let Some((op, identity)) = identity {
            let total = w.reduce(arithmetic::int_name(op), w.select(self.mask, x, identity as i64));
            let old = single(w, self.op, self.access, pointer, &[total]);
            if self.are_heard { on_a_copy(old) } else { none.0 }
        } else {
            let ty = x.ty.scalar();
            let old = w.value(ty, format_args!("load atomic {ty}, {pointer} monotonic, align {}", ty.bytes()));
            let found = on_a_copy(old);
            let seen = compare_exchange(w, pointer, old, w.load(ty, copy));
            w.expect(w.compare("icmp eq", w.bitcast(seen, ty.as_int()), w.bitcast(old, ty.as_int())), some);
            found
        };
        let found = (found, w.jump(done));
        w.start(done);
        w.phi(none, found)
    }
}

/// Whether the atomic is done in line. The host does the others.
pub fn is_in_line(op: AtomicOp, access: Access) -> bool {
    let is_native = access.ty != Type::F16 && access.ty != Type::BF16 && u32::from(access.align) >= access.ty.bytes();
    is_native
        && (combination(op).is_some()
            || matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange | AtomicOp::FloatAdd))
}

/// The operation, and its name in `atomicrmw`.
fn combination(op: AtomicOp) -> Option<(IntOp, &'static str)> {
    Some(match op {
        AtomicOp::Add => (IntOp::Add, "add"),
        AtomicOp::And => (IntOp::And, "and"),
        AtomicOp::Or => (IntOp::Or, "or"),
        AtomicOp::Xor => (IntOp::Xor, "xor"),
        AtomicOp::MinS => (IntOp::MinS, "min"),
        AtomicOp::MinU => (IntOp::MinU, "umin"),
        AtomicOp::MaxS => (IntOp::MaxS, "max"),
        AtomicOp::MaxU => (IntOp::MaxU, "umax"),
        _ => return None,
    })
}

/// The atomic of one lane.
fn single(w: &Writer, op: AtomicOp, access: Access, pointer: Reg, operands: &[Reg]) -> Reg {
    let (x, ty) = (operands[0], operands[0].ty);
    let bits = |value: Reg| w.bitcast(value, ty.as_int());
    if access.space == Space::Global {
        if op == AtomicOp::CompareExchange {
            return compare_exchange(w, pointer, x, operands[1]);
        }
        let name = combination(op).map_or(if op == AtomicOp::FloatAdd { "fadd" } else { "xchg" }, |(_, name)| name);
        return w.value(ty, format_args!("atomicrmw {name} {pointer}, {x} seq_cst"));
    }
    // One core runs the whole group, so its memory needs no lock.
    let old = w.load(ty, pointer);
    let new = match (op, combination(op)) {
        (_, Some((op, _))) => arithmetic::int(w, Features { avx512: false }, op, old, Arg { reg: x, constant: None }),
        (AtomicOp::CompareExchange, _) => w.select(w.compare("icmp eq", bits(old), bits(x)), operands[1], old),
        (AtomicOp::FloatAdd, _) => w.binary("fadd", old, x),
        _ => x,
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
