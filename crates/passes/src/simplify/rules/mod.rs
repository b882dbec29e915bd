//! Algebraic rules: tables with a pattern and its replacement on each row. The first row that matches is taken.
//!
//! The rules may count on these forms, and keep them:
//!
//! - A constant is the second operand of an operation that commutes, and the outermost term of an address.
//! - `x - c` is `x + -c`, and `x * 2ⁿ` is `x << n`.
//! - A value that is not negative is extended with zeros.
//! - A comparison with a constant is strict, and no comparison of integers is negated.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod float;
mod halves;
mod logic;
mod select;

use crosswarp_ir::{IntOp, Op, Type, Value, eval};

use super::expr::Expr::*;
use super::rewriter::Rewriter;

pub(super) fn apply(r: &Rewriter<'_>, op: Op, args: &[Value], ty: Type) -> Option<Value> {
    use IntOp::*;
    let specific = match (op, args) {
        (Op::Int(op), &[a, b]) if ty == Type::I1 => logic::logic(r, op, a, b).or_else(|| bits::bitwise(r, op, a, b)),
        (Op::Int(op @ (And | Or | Xor)), &[a, b]) => bits::bitwise(r, op, a, b),
        (Op::Int(op @ (Shl | ShrS | ShrU)), &[a, b]) => bits::shift(r, op, a, b),
        (Op::Int(Add), &[a, b]) => arithmetic::add(r, a, b).or_else(|| arithmetic::add(r, b, a)),
        (Op::Int(Sub), &[a, b]) => arithmetic::subtract(r, a, b),
        (Op::Int(Mul), &[a, b]) => arithmetic::multiply(r, a, b),
        (Op::Int(op @ (DivS | DivU | RemS | RemU)), &[a, b]) => arithmetic::divide(r, op, a, b),
        (Op::Int(op @ (MinS | MinU | MaxS | MaxU)), &[a, b]) => arithmetic::extreme(r, op, a, b),
        (Op::IntCompare(cond), &[a, b]) => compare::compare(r, cond, a, b),
        (Op::Select, &[condition, a, b]) => return select::select(r, condition, a, b),
        (Op::Convert(how, to), &[a]) => convert::convert(r, how, a, to),
        (Op::Float(op, mode), _) => float::float(r, op, mode, args),
        (Op::FloatCompare(cond), &[a, b]) => float::compare(r, cond, a, b),
        _ => None,
    };
    specific.or_else(|| choice_of_constants(r, op, args, ty))
}

/// An operation on constants and one choice between constants is a choice between its results.
fn choice_of_constants(r: &Rewriter<'_>, op: Op, args: &[Value], ty: Type) -> Option<Value> {
    let mut varying = args.iter().copied().filter(|&arg| r.bits_of(arg).is_none());
    let choice = varying.next().filter(|_| varying.next().is_none())?;
    let (condition, sides) = match r.expr(choice) {
        Select(condition, a, b) => (condition, [r.bits_of(a)?, r.bits_of(b)?]),
        Zext(condition) if r.ty(condition) == Type::I1 => (condition, [1, 0]),
        Sext(condition) if r.ty(condition) == Type::I1 => (condition, [r.ty(choice).mask(), 0]),
        _ => return None,
    };
    let [a, b] = sides.map(|side| {
        let bits: smallvec::SmallVec<[u64; 3]> = args.iter().map(|&arg| r.bits_of(arg).unwrap_or(side)).collect();
        eval::pure(op, r.ty(*args.first()?), &bits).map(|bits| r.constant(ty, bits))
    });
    Some(r.select(condition, a?, b?))
}
