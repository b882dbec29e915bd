//! Choices between two values.

use crosswarp_ir::IntCond::{self, *};
use crosswarp_ir::IntOp::*;
use crosswarp_ir::{Convert, Type, Value};

use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

pub(super) fn select(r: &Rewriter<'_>, condition: Value, a: Value, b: Value) -> Option<Value> {
    let (ty, decided) = (r.ty(a), r.known(condition).constant());
    let sides = (r.assuming(condition, true, a), r.assuming(condition, false, b));
    Some(match (r.expr(condition), r.expr(a), r.expr(b)) {
        _ if decided == Some(0) => b,
        _ if decided.is_some() || a == b => a,
        (_, _, Uninit) => a,
        (_, Uninit, _) => b,
        (Not(x), ..) => r.select(x, b, a),
        _ if sides != (a, b) => r.select(condition, sides.0, sides.1),

        _ if ty == Type::I1
            && let Some(logic) = as_logic(r, condition, a, b) =>
        {
            logic
        }
        (_, Const(1), Const(0)) if !ty.is_float() => r.zext(condition, ty),
        (_, Const(0), Const(1)) if !ty.is_float() => r.zext(r.not(condition), ty),
        (_, Const(c), Const(0)) if !ty.is_float() && c == ty.mask() => r.sext(condition, ty),
        (Compare(cond, x, y), ..) if let Some(value) = on_comparison(r, cond, x, y, a, b) => value,

        (_, Select(inner, x, y), _) if y == b && r.single_use(a) => r.select(r.int(And, condition, inner), x, b),
        (_, _, Select(inner, x, y)) if x == a && r.single_use(b) => r.select(r.int(Or, condition, inner), a, y),
        (_, Bitcast(x), Bitcast(y)) if r.ty(x) == r.ty(y) => r.convert(Convert::Bitcast, r.select(condition, x, y), ty),
        (_, Zext(x), Zext(y)) if r.ty(x) == r.ty(y) => r.zext(r.select(condition, x, y), ty),
        (_, Sext(x), Sext(y)) if r.ty(x) == r.ty(y) => r.sext(r.select(condition, x, y), ty),
        // C keeps a condition in an integer.
        (_, Zext(x), Const(c @ (0 | 1))) if r.ty(x) == Type::I1 => {
            r.zext(r.select(condition, x, r.constant(Type::I1, c)), ty)
        }
        (_, Const(c @ (0 | 1)), Zext(y)) if r.ty(y) == Type::I1 => {
            r.zext(r.select(condition, r.constant(Type::I1, c), y), ty)
        }
        _ => return None,
    })
}

fn as_logic(r: &Rewriter<'_>, condition: Value, a: Value, b: Value) -> Option<Value> {
    let settled = |value, truth| r.bits_of(value).map(|bit| bit != 0).or_else(|| r.implies(condition, truth, value));
    Some(match (settled(a, true), settled(b, false)) {
        (Some(true), _) => r.int(Or, condition, b),
        (_, Some(false)) => r.int(And, condition, a),
        (Some(false), _) => r.int(And, r.not(condition), b),
        (_, Some(true)) => r.int(Or, r.not(condition), a),
        (None, None) => return None,
    })
}

/// `x cond y ? a : b`, where the sides are what is compared.
fn on_comparison(r: &Rewriter<'_>, cond: IntCond, x: Value, y: Value, a: Value, b: Value) -> Option<Value> {
    let ty = r.ty(x);
    if ty != r.ty(a) || ty == Type::I1 {
        return None;
    }
    // `x < c ? x : c - 1` is a minimum too, and the canonical form of `x <= c - 1`.
    let next = |low: Value, high: Value| {
        let bits = r.bits_of(low).zip(r.bits_of(high));
        bits.is_some_and(|(low_bits, high_bits)| low_bits.wrapping_add(1) & ty.mask() == high_bits)
            && r.known(low).compare(cond, r.known(high)) == Some(true)
    };
    let strict = matches!(cond, LtS | LtU);
    let is_x = |side| side == x || strict && next(x, side);
    let is_y = |side| side == y || strict && next(side, y);
    let (in_order, crossed) = (is_x(a) && is_y(b), is_x(b) && is_y(a));
    Some(match cond {
        _ if !in_order && !crossed => return None,
        Eq => b,
        Ne => a,
        LtS | LeS => r.int(if in_order { MinS } else { MaxS }, a, b),
        LtU | LeU => r.int(if in_order { MinU } else { MaxU }, a, b),
    })
}
