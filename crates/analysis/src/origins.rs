//! Which of a kernel's arguments an address is derived from.
//!
//! As in C, adding a number to a pointer is taken not to lead into another buffer. A number is what is computed from
//! values of at most 32 bits. Any other 64-bit value may be a pointer or the distance between two, and hides the origin.

use std::collections::BTreeSet;

use crosswarp_ir::{Def, Function, InstData, IntOp, Op, Order, SecondaryMap, Type, Value, View};

use crate::{Cfg, Spaces};

/// Pairs of arguments, by index, that must point into different buffers.
pub type DistinctPairs = BTreeSet<(usize, usize)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Origin {
    #[default]
    Unseen,
    Number,
    Argument(usize),
    Unknown,
}

impl Origin {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, origin) | (origin, Self::Unseen) => origin,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

/// The default knows no origin.
#[derive(Default)]
pub struct Origins(SecondaryMap<Value, Origin>);

impl Origins {
    pub fn new(function: &Function) -> Self {
        let (cfg, mut origins) = (Cfg::new(function), Self::default());
        function.params().iter().enumerate().for_each(|(index, &param)| origins.0[param] = Origin::Argument(index));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order() {
                for inst in function.insts_of(block) {
                    let origin = origins.of_results(function, inst);
                    inst.results.iter().for_each(|&result| origins.0[result] = origin);
                }
                for edge in function.blocks[block].terminator.edges() {
                    for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                        let met = origins.0[param].meet(origins.of(function, arg));
                        changed |= std::mem::replace(&mut origins.0[param], met) != met;
                    }
                }
            }
        }
        origins
    }

    /// The index of the argument that an address is derived from.
    pub fn argument(&self, address: Value) -> Option<usize> {
        if let Origin::Argument(index) = self.0[address] { Some(index) } else { None }
    }

    /// Whether two accesses never touch the same byte, provided that the pair which this may add to `needed` holds.
    pub fn separate(&self, a: &InstData, b: &InstData, needed: &mut DistinctPairs) -> bool {
        let Some((a, b)) = a.memory().zip(b.memory()) else { return false };
        let is_invariant = [a, b].iter().any(|memory| memory.access.order == Order::Invariant);
        match (self.0[a.address], self.0[b.address]) {
            _ if !Spaces::of(a.access.space).may_alias(b.access.space) => true,
            (Origin::Argument(a_index), Origin::Argument(b_index))
                if a_index != b_index && a.access.space.may_be_global() && b.access.space.may_be_global() =>
            {
                needed.insert((a_index.min(b_index), a_index.max(b_index)));
                true
            }
            _ => is_invariant,
        }
    }

    fn of(&self, function: &Function, value: Value) -> Origin {
        match function.def(value) {
            _ if function.ty(value).bits() < Type::I64.bits() => Origin::Number,
            Def::Const(bits) if (bits as i64).unsigned_abs() <= u32::MAX.into() => Origin::Number,
            Def::Const(_) => Origin::Unknown,
            _ => self.0[value],
        }
    }

    fn of_results(&self, function: &Function, inst: &InstData) -> Origin {
        let of = |value| self.of(function, value);
        match inst.view() {
            _ if !inst.op.is_pure() || matches!(inst.op, Op::GlobalAddress(_) | Op::ToGeneric(_)) => Origin::Unknown,
            View::Select { if_true, if_false, .. } => of(if_true).meet(of(if_false)),
            View::Int(IntOp::Add | IntOp::Sub, a, b) if of(b) == Origin::Number => of(a),
            View::Int(IntOp::Add, a, b) if of(a) == Origin::Number => of(b),
            // This joins the halves of what may be a pointer.
            View::Int(IntOp::Shl, _, count) if function.bits_of(count).is_none_or(|count| count >= 32) => {
                Origin::Unknown
            }
            _ if inst.args.iter().all(|&arg| of(arg) == Origin::Number) => Origin::Number,
            _ => Origin::Unknown,
        }
    }
}
