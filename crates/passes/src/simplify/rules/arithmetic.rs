//! Sums, products, quotients and extremes of integers.

use crosswarp_analysis::ranges::low_bits;
use crosswarp_ir::IntOp::{self, *};
use crosswarp_ir::{IntCond, Value, eval};

use super::{bits, convert};
use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

/// Tried with the operands either way round.
pub(super) fn add(r: &Rewriter<'_>, a: Value, b: Value) -> Option<Value> {
    Some(match (r.expr(a), r.expr(b)) {
        (Const(_), _) => return None,
        (_, Const(0)) => a,
        (Imm(Add, x, c), Const(d)) => r.int(Add, x, c.wrapping_add(d)),
        (Bin(Sub, c, x), Const(_)) if r.bits_of(c).is_some() => r.int(Sub, r.int(Add, c, b), x),
        (Not(x), Const(c)) => r.int(Sub, r.constant(r.ty(a), c.wrapping_sub(1)), x),
        (_, Const(_)) => return None,
        (Bin(Sub, x, y), _) if y == b => x,
        (Bin(Sub, c, x), _) if r.bits_of(c).is_some() && may_regroup(r, a) => r.int(Add, r.int(Sub, b, x), c),
        (Not(x), _) if r.single_use(a) => r.int(Add, r.int(Sub, b, x), -1),
        (Imm(Add, x, c), _) if may_regroup(r, a) => r.int(Add, r.int(Add, x, b), c),
        _ if r.halves(a, b).is_some() => r.int(Or, a, b),
        _ if let Some(sum) = like_terms(r, Add, a, b) => sum,
        _ if let Some(sum) = bits::merge_fields(r, a, b) => sum,
        // Stepping from one element to the next adds the same term again and again.
        (Bin(Add, x, y), _)
            if r.in_address
                && let Some(sum) = like_terms(r, Add, y, b) =>
        {
            r.int(Add, x, sum)
        }
        _ => return convert::narrow(r, Add, a, b),
    })
}

pub(super) fn subtract(r: &Rewriter<'_>, a: Value, b: Value) -> Option<Value> {
    Some(match (r.expr(a), r.expr(b)) {
        (_, Const(c)) => r.int(Add, a, c.wrapping_neg()),
        _ if let Some(difference) = like_terms(r, Sub, a, b) => difference,
        (Bin(Add, x, y), _) | (Bin(Add, y, x), _) if y == b => x,
        (Bin(Sub, x, y), _) if x == b => r.neg(y),
        (_, Bin(Add, x, y)) | (_, Bin(Add, y, x)) if x == a => r.neg(y),
        (_, Bin(Sub, x, y)) if x == a => y,
        (_, Bin(Sub, zero, y)) if r.bits_of(zero) == Some(0) => r.int(Add, a, y),
        (Const(_), Bin(Sub, x, y)) if r.single_use(b) => r.int(Add, r.int(Sub, y, x), a),
        (Bin(Add, p, x) | Bin(Add, x, p), Bin(Add, q, y) | Bin(Add, y, q)) if p == q => r.int(Sub, x, y),
        (Imm(Add, x, c), _) if x == b || may_regroup(r, a) => r.int(Add, r.int(Sub, x, b), c),
        (_, Imm(Add, y, c)) if y == a || may_regroup(r, b) => r.int(Add, r.int(Sub, a, y), c.wrapping_neg()),
        (_, Imm(And, x, mask)) if x == a => r.int(And, a, !mask),
        (ToGeneric(p, x), ToGeneric(q, y)) if p == q => r.int(Sub, r.zext(x, r.ty(a)), r.zext(y, r.ty(a))),
        _ => return None,
    })
}

pub(super) fn multiply(r: &Rewriter<'_>, a: Value, b: Value) -> Option<Value> {
    Some(match (r.expr(a), r.expr(b)) {
        (_, Const(c)) if c.is_power_of_two() => r.int(Shl, a, c.ilog2()),
        (_, Const(c)) if c == r.ty(a).mask() => r.neg(a),
        (_, Const(c)) => return scale(r, a, c).or_else(|| convert::narrow(r, Mul, a, b)),
        _ => return convert::narrow(r, Mul, a, b),
    })
}

/// `a * factor`, written as a product or as a shift.
pub(super) fn scale(r: &Rewriter<'_>, a: Value, factor: u64) -> Option<Value> {
    Some(match r.expr(a) {
        Imm(Mul, x, c) => r.int(Mul, x, c.wrapping_mul(factor)),
        Imm(Shl, x, n) if !factor.is_power_of_two() => r.int(Mul, x, factor.wrapping_shl(n as u32)),
        Imm(Add, x, c) if may_regroup(r, a) => r.int(Add, r.int(Mul, x, factor), c.wrapping_mul(factor)),
        _ => return None,
    })
}

/// Moving a constant out of a shared sum costs an instruction. In an address it pays, as neighbouring accesses then
/// differ only in their constants.
fn may_regroup(r: &Rewriter<'_>, sum: Value) -> bool {
    r.in_address || r.single_use(sum)
}

/// `x * c ± x * d`.
fn like_terms(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    let term = |value| match r.expr(value) {
        Imm(Mul, x, c) => (x, c),
        Imm(Shl, x, n) => (x, eval::int(Shl, r.ty(x), 1, n)),
        _ => (value, 1),
    };
    let ((x, c), (y, d)) = if a == b { ((a, 1), (b, 1)) } else { (term(a), term(b)) };
    (x == y).then(|| r.int(Mul, x, eval::int(op, r.ty(x), c, d)))
}

pub(super) fn divide(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    let (ty, x, y) = (r.ty(a), r.known(a), r.known(b));
    let positive_power = |c: u64| c.is_power_of_two() && c != ty.sign_bit();
    // A negative number is rounded towards zero by first adding one less than the divisor.
    let biased = |c: u64| r.int(Add, a, r.int(And, r.int(ShrS, a, ty.bits() - 1), c - 1));
    Some(match (op, r.expr(b)) {
        (DivS | DivU, Const(1)) => a,
        (DivS, _) if x.is_non_negative() && y.is_non_negative() => r.int(DivU, a, b),
        (RemS, _) if x.is_non_negative() && y.is_non_negative() => r.int(RemU, a, b),
        (DivU, Const(c)) if c.is_power_of_two() => r.int(ShrU, a, c.ilog2()),
        (RemU, Const(c)) if c.is_power_of_two() => r.int(And, a, c - 1),
        (DivS, Const(c)) if positive_power(c) && x.trailing_zeros() >= c.ilog2() => r.int(ShrS, a, c.ilog2()),
        (DivS, Const(c)) if positive_power(c) => r.int(ShrS, biased(c), c.ilog2()),
        (RemS, Const(c)) if positive_power(c) => r.int(Sub, a, r.int(And, biased(c), !low_bits(c.ilog2()))),
        (DivU, Bin(Shl, one, n)) if r.bits_of(one) == Some(1) => r.int(ShrU, a, n),
        (RemU, Bin(Shl, one, _)) if r.bits_of(one) == Some(1) => r.int(And, a, r.int(Add, b, -1)),
        (RemU, _) if x.umax < y.umin => a,
        _ => return convert::narrow(r, op, a, b),
    })
}

pub(super) fn extreme(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    let at_most = if matches!(op, MinS | MaxS) { IntCond::LeS } else { IntCond::LeU };
    let pick = |least, greatest| if matches!(op, MinS | MinU) { least } else { greatest };
    Some(match (r.expr(a), r.expr(b)) {
        _ if a == b || r.known(a).compare(at_most, r.known(b)) == Some(true) => pick(a, b),
        _ if r.known(b).compare(at_most, r.known(a)) == Some(true) => pick(b, a),
        (Imm(inner, x, c), Const(d)) if inner == op => r.int(op, x, eval::int(op, r.ty(x), c, d)),
        (Bin(inner, x, y), _) if inner == op && (x == b || y == b) => a,
        (_, Bin(inner, x, y)) if inner == op && (x == a || y == a) => b,
        _ => return convert::narrow(r, op, a, b),
    })
}
