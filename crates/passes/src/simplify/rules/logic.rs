//! Logic on `i1`: conditions and lane masks.

use crosswarp_analysis::ranges::negated_and_swapped;
use crosswarp_ir::IntOp::{self, *};
use crosswarp_ir::{IntCond, Type, Value};

use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

/// How many levels of logic are searched for a proof.
const DEPTH: u32 = 3;

pub(super) fn logic(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    match (op, r.expr(a), r.expr(b)) {
        (Xor, Compare(cond, x, y), Const(1)) => Some(r.compare(negated_and_swapped(cond), y, x)),
        (Xor, Bin(Xor, x, y) | Bin(Xor, y, x), Const(1)) if matches!(r.expr(y), Compare(..)) && r.single_use(y) => {
            Some(r.int(Xor, x, r.not(y)))
        }
        (_, _, Const(_)) => None,
        _ => ordered(r, op, a, b).or_else(|| ordered(r, op, b, a)),
    }
}

fn ordered(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    // `a` matters only where `b` is this.
    let open = op == And;
    Some(match (op, r.expr(a), r.expr(b)) {
        (And | Or, ..) if let Some(truth) = r.implies(b, open, a) => {
            if truth == open {
                b
            } else {
                r.constant(Type::I1, truth.into())
            }
        }
        (And | Or, Bin(inner @ (And | Or), x, y) | Bin(inner @ (And | Or), y, x), _)
            if r.implies(b, open, y) == Some(inner == And) && (inner != op || r.single_use(a)) =>
        {
            r.int(op, x, b)
        }
        (And | Or, Not(inner), _)
            if let Bin(kind @ (And | Or), x, y) = r.expr(inner)
                && let Some((x, _)) =
                    [(x, y), (y, x)].into_iter().find(|&(_, y)| r.implies(b, open, y) == Some(kind == And))
                && r.single_use(a) =>
        {
            r.int(op, r.not(x), b)
        }
        (And | Or, Select(condition, x, y), _)
            if let sides =
                [x, y].map(|side| r.implies(b, open, side).map_or(side, |bit| r.constant(Type::I1, bit.into())))
                && sides != [x, y] =>
        {
            r.int(op, r.select(condition, sides[0], sides[1]), b)
        }
        // The two sides of a branch meet again.
        (Or, Bin(And, m, x) | Bin(And, x, m), Bin(And, n, y) | Bin(And, y, n)) if m == n && r.opposite(x, y) => m,
        (Xor, Bin(And, m, x) | Bin(And, x, m), _) if m == b => r.int(And, m, r.not(x)),
        _ => return None,
    })
}

impl Rewriter<'_> {
    /// What `goal` is wherever `premise` is `truth`, if that is plain to see.
    pub(in crate::simplify) fn implies(&self, premise: Value, truth: bool, goal: Value) -> Option<bool> {
        self.prove(premise, truth, goal, DEPTH)
    }

    fn opposite(&self, a: Value, b: Value) -> bool {
        self.implies(a, true, b) == Some(false) && self.implies(a, false, b) == Some(true)
    }

    /// A simpler value that equals `value` wherever `premise` is `truth`.
    pub(in crate::simplify) fn assuming(&self, premise: Value, truth: bool, value: Value) -> Value {
        match self.expr(value) {
            Select(condition, a, b) if let Some(holds) = self.implies(premise, truth, condition) => {
                if holds {
                    a
                } else {
                    b
                }
            }
            _ => value,
        }
    }

    fn prove(&self, premise: Value, truth: bool, goal: Value, depth: u32) -> Option<bool> {
        if premise == goal {
            return Some(truth);
        }
        let deeper = |premise, truth, goal| self.prove(premise, truth, goal, depth.checked_sub(1)?);
        let (given, wanted) = (self.expr(premise), self.expr(goal));
        let from_parts = match (given, truth) {
            (Not(x), _) => return deeper(x, !truth, goal),
            (Bin(And, x, y), true) | (Bin(Or, x, y), false) => {
                deeper(x, truth, goal).or_else(|| deeper(y, truth, goal))
            }
            (Compare(cond, x, y), _) if let Compare(other, p, q) = wanted => {
                let given = if truth { (cond, x, y) } else { (negated_and_swapped(cond), y, x) };
                return self.compares(given, (other, p, q));
            }
            _ => None,
        };
        from_parts.or_else(|| match wanted {
            Not(x) => deeper(premise, truth, x).map(|holds| !holds),
            Bin(op @ (And | Or), x, y) => match [x, y].map(|part| deeper(premise, truth, part)) {
                parts if parts.contains(&Some(op == Or)) => Some(op == Or),
                [Some(_), Some(_)] => Some(op == And),
                _ => None,
            },
            _ => None,
        })
    }

    /// The outcome of one comparison, given that another holds.
    fn compares(&self, given: (IntCond, Value, Value), wanted: (IntCond, Value, Value)) -> Option<bool> {
        let ((cond, x, y), (other, p, q)) = (given, wanted);
        let same = (x, y) == (p, q);
        if same || (x, y) == (q, p) {
            let signed = |cond| matches!(cond, IntCond::LtS | IntCond::LeS);
            let unsigned = |cond| matches!(cond, IntCond::LtU | IntCond::LeU);
            let possible = outcomes(cond);
            let accepted = if same { outcomes(other) } else { outcomes(other).reverse_bits() >> 5 };
            let comparable = !(signed(cond) && unsigned(other) || unsigned(cond) && signed(other));
            let (always, never) = (possible & !accepted == 0, possible & accepted == 0);
            return (comparable && (always || never)).then_some(always);
        }
        if ![x, y].iter().any(|&value| (value == p || value == q) && self.bits_of(value).is_none()) {
            return None;
        }
        let narrowed = |value| match value {
            _ if value == x => self.known(x).on_left_of(cond, self.known(y)),
            _ if value == y => self.known(y).on_right_of(cond, self.known(x)),
            _ => self.known(value),
        };
        narrowed(p).compare(other, narrowed(q))
    }
}

/// A bit each for less, equal and greater.
const fn outcomes(cond: IntCond) -> u8 {
    match cond {
        IntCond::Eq => 0b010,
        IntCond::Ne => 0b101,
        IntCond::LtS | IntCond::LtU => 0b100,
        IntCond::LeS | IntCond::LeU => 0b110,
    }
}
