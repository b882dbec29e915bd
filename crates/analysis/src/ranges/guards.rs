//! What a branch's condition says about values in the code behind it.

use crosswarp_ir::{Def, Function, IntCond, IntOp, Op, Type, Value};
use smallvec::SmallVec;

use super::known::{Bounds, Known};

#[derive(Clone, Copy)]
pub(super) enum Guard {
    Is(bool),
    /// `value cond other` holds.
    Left(IntCond, Value),
    /// `other cond value` holds.
    Right(IntCond, Value),
}

/// The condition that holds, with the operands swapped, exactly where `cond` does not.
pub const fn negated_and_swapped(cond: IntCond) -> IntCond {
    match cond {
        IntCond::Eq => IntCond::Ne,
        IntCond::Ne => IntCond::Eq,
        IntCond::LtS => IntCond::LeS,
        IntCond::LeS => IntCond::LtS,
        IntCond::LtU => IntCond::LeU,
        IntCond::LeU => IntCond::LtU,
    }
}

/// What follows from `condition` being `truth`.
pub(super) fn implied(function: &Function, condition: Value, truth: bool) -> SmallVec<[(Value, Guard); 8]> {
    const MAX_GUARDS: usize = 48;
    let mut guards = SmallVec::new();
    let mut pending: SmallVec<[_; 4]> = smallvec::smallvec![(condition, truth)];
    while guards.len() < MAX_GUARDS
        && let Some((condition, truth)) = pending.pop()
    {
        guards.push((condition, Guard::Is(truth)));
        let Some(inst) = function.producer(condition) else { continue };
        let &[a, b] = inst.args.as_slice() else { continue };
        match (inst.op, truth) {
            (Op::Int(IntOp::And), true) | (Op::Int(IntOp::Or), false) => pending.extend([(a, truth), (b, truth)]),
            (Op::Int(IntOp::Xor), _) if function.bits_of(b) == Some(1) => pending.push((a, !truth)),
            (Op::IntCompare(cond), _) => {
                let (cond, a, b) = if truth { (cond, a, b) } else { (negated_and_swapped(cond), b, a) };
                guards.extend([(a, Guard::Left(cond, b)), (b, Guard::Right(cond, a))]);
            }
            _ => {}
        }
    }
    guards.retain(|(value, _)| matches!(function.def(*value), Def::Result(_) | Def::Param(_)));
    guards
}

impl Guard {
    pub(super) fn narrow(self, known: Known, known_of: impl Fn(Value) -> Known) -> Known {
        match self {
            Self::Is(truth) => Known::exactly(Type::I1, truth.into()),
            Self::Left(cond, other) => known.on_left_of(cond, known_of(other)),
            Self::Right(cond, other) => known.on_right_of(cond, known_of(other)),
        }
    }
}

impl Known {
    /// What is known once `self cond other` holds.
    pub fn on_left_of(self, cond: IntCond, other: Self) -> Self {
        self.bounded_by(cond, other, |own, bound, gap| (own.0, bound.1 - gap))
    }

    /// What is known once `other cond self` holds.
    pub fn on_right_of(self, cond: IntCond, other: Self) -> Self {
        self.bounded_by(cond, other, |own, bound, gap| (bound.0 + gap, own.1))
    }

    fn bounded_by(self, cond: IntCond, other: Self, cut: fn(Bounds, Bounds, i128) -> Bounds) -> Self {
        use IntCond::*;
        let reading = if matches!(cond, LtS | LeS) { Self::signed } else { Self::unsigned };
        let (own, bound) = (reading(self), reading(other));
        let (least, greatest) = match cond {
            Eq => return self.intersection(other),
            Ne if bound == (own.0, own.0) => (own.0 + 1, own.1),
            Ne if bound == (own.1, own.1) => (own.0, own.1 - 1),
            Ne => return self,
            LtS | LtU => cut(own, bound, 1),
            LeS | LeU => cut(own, bound, 0),
        };
        self.intersection(Self::between(self.ty, least, greatest))
    }
}
