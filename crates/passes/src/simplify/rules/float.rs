//! Operations on floats. Each rule keeps every bit of every result that is not a NaN.

use crosswarp_ir::FloatOp::{self, *};
use crosswarp_ir::{FloatCond, FloatMode, Op, Rounding, Type, Value, eval};

use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

pub(super) fn float(r: &Rewriter<'_>, op: FloatOp, mode: FloatMode, args: &[Value]) -> Option<Value> {
    let &a = args.first()?;
    let ty = r.ty(a);
    let make = |op, args: &[Value]| r.make(Op::Float(op, mode), args, ty);
    let is = |x, number: f64| r.bits_of(x) == Some(r.number(ty, number));
    let negated = |x| match r.expr(x) {
        Float(Neg, inner, y) if !inner.flush => Some(y),
        _ => None,
    };
    // Rounding down, zeros of opposite sign add up to -0.
    let neutral = if mode.rounding == Rounding::Down { 0.0 } else { -0.0 };
    Some(match (op, args) {
        (Identity, _) if !mode.flush => a,
        (Identity, _) if matches!(r.expr(a), Float(_, inner, _) if inner.flush) => a,
        (Neg, _) if let Some(x) = negated(a) => make(Identity, &[x]),
        (Abs, _)
            if let Float(Neg | Abs, inner, x) = r.expr(a)
                && !inner.flush =>
        {
            make(Abs, &[x])
        }
        (Round, _) if matches!(r.expr(a), Float(Round, ..)) => a,

        (Add, &[_, b]) if is(b, neutral) => make(Identity, &[a]),
        (Sub, &[_, b]) if is(b, -neutral) => make(Identity, &[a]),
        (Add, &[x, y] | &[y, x]) if let Some(y) = negated(y) => make(Sub, &[x, y]),
        (Sub, &[_, b]) if let Some(b) = negated(b) => make(Add, &[a, b]),
        (Mul | Div, &[_, b]) if is(b, 1.0) => make(Identity, &[a]),
        (Mul | Div, &[_, b]) if is(b, -1.0) => make(Neg, &[a]),
        (Mul | Div, &[_, b]) if let Some((x, y)) = negated(a).zip(negated(b)) => make(op, &[x, y]),
        (Mul | Div, &[_, b]) if let Some((x, c)) = negated(a).zip(r.bits_of(b)) => {
            make(op, &[x, r.constant(ty, c ^ ty.sign_bit())])
        }
        (Div, &[_, b]) if let Some(inverse) = exact_inverse(r, b) => make(Mul, &[a, inverse]),
        (Fma, &[_, b, c]) if is(b, 1.0) => make(Add, &[a, c]),
        (Fma, &[_, b, c]) if is(b, -1.0) => make(Sub, &[c, a]),
        (Fma, &[_, b, c]) if is(c, neutral) => make(Mul, &[a, b]),
        (Fma, &[_, b, c]) if let Some((x, y)) = negated(a).zip(negated(b)) => make(Fma, &[x, y, c]),
        (Min | Max, &[_, b]) if a == b => make(Identity, &[a]),
        _ => return None,
    })
}

/// The inverse of a power of two, if both are normal numbers.
fn exact_inverse(r: &Rewriter<'_>, value: Value) -> Option<Value> {
    let (ty, bits) = (r.ty(value), r.bits_of(value)?);
    let exponent = r.number(ty, f64::INFINITY);
    let is_normal_power =
        |bits: u64| bits & !(exponent | ty.sign_bit()) == 0 && ![0, exponent].contains(&(bits & exponent));
    let inverse = eval::pure(Op::Float(Div, FloatMode::EXACT), ty, &[r.number(ty, 1.0), bits])?;
    (is_normal_power(bits) && is_normal_power(inverse)).then(|| r.constant(ty, inverse))
}

pub(super) fn compare(r: &Rewriter<'_>, cond: FloatCond, a: Value, b: Value) -> Option<Value> {
    Some(match (cond, r.expr(a), r.expr(b)) {
        (FloatCond::Lt | FloatCond::Ne, ..) if a == b => r.constant(Type::I1, 0),
        (_, Resized(x), Resized(y)) if r.ty(x) == Type::F32 && r.ty(y) == Type::F32 && r.ty(a) == Type::F64 => {
            r.make(Op::FloatCompare(cond), &[x, y], Type::I1)
        }
        _ => return None,
    })
}
