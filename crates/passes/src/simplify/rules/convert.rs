//! Changes of type, and doing 64-bit arithmetic in 32 bits where that gives the same.

use crosswarp_analysis::ranges::{Known, exact_bounds};
use crosswarp_ir::IntOp::{self, *};
use crosswarp_ir::{Convert, FloatMode, FloatOp, IntCond, Op, Type, Value};

use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

pub(super) fn convert(r: &Rewriter<'_>, how: Convert, a: Value, to: Type) -> Option<Value> {
    use Convert::{FloatToSigned, FloatToUnsigned, SignExtend, SignedToFloat, Truncate, UnsignedToFloat, ZeroExtend};
    let from = r.ty(a);
    let again = |x| r.convert(how, x, to);
    let on_sign = |op, x| r.make(Op::Float(op, FloatMode::EXACT), &[again(x)], to);
    let casts_freely = |x| matches!(r.expr(x), Const(_)) || matches!(r.expr(x), Bitcast(y) if r.ty(y) == to);
    // For the 16-bit types, `expand_floats` goes the other way.
    let is_float_bits = |x| to.bits() >= 32 && casts_freely(x);
    Some(match (how, r.expr(a)) {
        (Truncate, _) => return truncate(r, a, to),
        (Convert::Bitcast, Bitcast(x)) => again(x),
        (Convert::Bitcast, Select(condition, x, y)) if casts_freely(x) && casts_freely(y) => {
            r.select(condition, again(x), again(y))
        }
        (Convert::Bitcast, Imm(Xor, x, c)) if c == to.sign_bit() && is_float_bits(x) => on_sign(FloatOp::Neg, x),
        (Convert::Bitcast, Imm(And, x, c)) if c == to.sign_bit() - 1 && is_float_bits(x) => on_sign(FloatOp::Abs, x),
        (ZeroExtend | SignExtend, Zext(x)) => r.zext(x, to),
        (SignExtend, Sext(x)) => r.sext(x, to),
        (SignExtend, _) if r.known(a).is_non_negative() => r.zext(a, to),
        (ZeroExtend, Trunc(x)) if r.known(x).fits_unsigned(from) && !is_high_half(r, a, to) => r.zext(x, to),
        (SignExtend, Trunc(x)) if r.known(x).fits_signed(from) => r.sext(x, to),
        (ZeroExtend, Trunc(x)) if r.ty(x) == to && to != Type::I64 => r.int(And, x, from.mask()),
        (ZeroExtend | SignExtend, Imm(Add, x, c)) if r.in_address => return extend_sum(r, how, x, c, to),

        (SignedToFloat(_), Sext(x)) | (UnsignedToFloat(_), Zext(x)) if r.ty(x) == Type::I32 => again(x),
        (SignedToFloat(rounding), Zext(x)) if r.ty(x) == Type::I32 => r.convert(UnsignedToFloat(rounding), x, to),
        (UnsignedToFloat(rounding), _) if from == Type::I32 && r.known(a).is_non_negative() => {
            r.convert(SignedToFloat(rounding), a, to)
        }
        // Widening a float is exact.
        (Convert::Float(_) | FloatToSigned | FloatToUnsigned, Resized(x))
            if r.ty(x).bits() < from.bits() && r.ty(x) == Type::F32 =>
        {
            again(x)
        }
        (Convert::Float(_), Resized(x)) if r.ty(x).bits() < from.bits() && r.ty(x) == to => x,
        _ => return None,
    })
}

/// A high half stays 32 bits wide, so that it can be seen when it is joined to its low half.
fn is_high_half(r: &Rewriter<'_>, a: Value, to: Type) -> bool {
    (r.ty(a), to) == (Type::I32, Type::I64) && matches!(r.expr(a), Trunc(x) if matches!(r.expr(x), Imm(ShrU, _, 32)))
}

/// Takes the constant out of an extended `x + c` that cannot wrap.
fn extend_sum(r: &Rewriter<'_>, how: Convert, x: Value, c: u64, to: Type) -> Option<Value> {
    let (known, step) = (r.known(x), r.ty(x).signed(c));
    let limits = Known::any(known.ty);
    let stays = |reading: fn(Known) -> (i128, i128), floor: i128| {
        let (least, greatest) = reading(known);
        floor <= least + i128::from(step) && greatest + i128::from(step) <= reading(limits).1
    };
    // Nothing carries out of bits that are all zero.
    let fills_gap = step >= 0 && c & known.possible() == 0;
    let extend = match how {
        _ if fills_gap => how,
        Convert::ZeroExtend if stays(Known::unsigned, 0) => how,
        Convert::ZeroExtend if stays(Known::signed, 0) => Convert::SignExtend,
        Convert::SignExtend if stays(Known::signed, limits.smin.into()) => how,
        _ => return None,
    };
    Some(r.int(Add, r.convert(extend, x, to), step))
}

fn truncate(r: &Rewriter<'_>, a: Value, to: Type) -> Option<Value> {
    let (from, width) = (r.ty(a), u64::from(to.bits()));
    let low = |x| r.trunc(x, to);
    let vanishes = |x| r.known(x).trailing_zeros() >= to.bits();
    // Narrower than 32 bits, arithmetic is no cheaper.
    let pays =
        || from == Type::I64 && to == Type::I32 && (r.single_use(a) || r.in_address || narrows_freely(r, a, DEPTH));
    Some(match r.expr(a) {
        Trunc(x) | Zext(x) | ToGeneric(_, x) | Join(x, _) => r.zext(x, to),
        Sext(x) => r.sext(x, to),
        Imm(And, x, c) if c & to.mask() == to.mask() => low(x),
        Imm(Add | Or | Xor, x, c) if c & to.mask() == 0 => low(x),
        Bin(Add | Or | Xor, x, y) | Bin(Add | Or | Xor, y, x) if vanishes(y) => low(x),
        _ if to == Type::I1 => r.compare(IntCond::Ne, r.int(And, a, 1), 0),
        Imm(ShrS, x, n) if n + width <= from.bits().into() => low(r.int(ShrU, x, n)),
        Imm(ShrU, x, n)
            if n + width <= from.bits().into()
                && n >= 32
                && let Sext(y) = r.expr(x)
                && r.ty(y) == Type::I32 =>
        {
            low(r.int(ShrS, y, 31))
        }
        Imm(op @ (Add | Mul | And | Or | Xor), x, c) if pays() => r.int(op, low(x), c),
        Imm(Shl, x, n) if n < width && pays() => r.int(Shl, low(x), n),
        Not(x) if pays() => r.not(low(x)),
        Bin(op @ (Add | Sub | Mul | And | Or | Xor), x, y) if pays() => r.int(op, low(x), low(y)),
        Select(condition, x, y) if pays() => r.select(condition, low(x), low(y)),
        _ => return None,
    })
}

/// How many levels of arithmetic are searched for extensions.
const DEPTH: u32 = 4;

/// Whether the low half of `value` can be had without a truncation.
fn narrows_freely(r: &Rewriter<'_>, value: Value, depth: u32) -> bool {
    let part = |x| depth > 0 && narrows_freely(r, x, depth - 1);
    match r.expr(value) {
        Const(_) | Zext(_) | Sext(_) | ToGeneric(..) | Join(..) => true,
        Imm(Add | Mul | And | Or | Xor | Shl, x, _) => part(x),
        Bin(Add | Sub | Mul | And | Or | Xor, x, y) | Select(_, x, y) => part(x) && part(y),
        _ => false,
    }
}

/// The `i32` operands that two `i64` ones are extensions of, and the kind of extension.
pub(super) fn narrow_operands(r: &Rewriter<'_>, a: Value, b: Value) -> Option<(Convert, Value, Value)> {
    if r.ty(a) != Type::I64 {
        return None;
    }
    let (x, y) = (r.known(a), r.known(b));
    let how = match () {
        () if x.fits_unsigned(Type::I32) && y.fits_unsigned(Type::I32) => Convert::ZeroExtend,
        () if x.fits_signed(Type::I32) && y.fits_signed(Type::I32) => Convert::SignExtend,
        () => return None,
    };
    (narrows_freely(r, a, DEPTH) && narrows_freely(r, b, DEPTH))
        .then(|| (how, r.trunc(a, Type::I32), r.trunc(b, Type::I32)))
}

/// Does a 64-bit operation in 32 bits, if its operands and its result fit.
pub(super) fn narrow(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    // An address keeps the scale of its index outside the extension.
    let is_index = |x| matches!(r.expr(x), Zext(_) | Sext(_) | Const(_)) || !r.in_address;
    if op == Mul && r.in_address && r.bits_of(b).is_some() || !is_index(a) || !is_index(b) {
        return None;
    }
    let (how, x, y) = narrow_operands(r, a, b)?;
    let reading = if how == Convert::ZeroExtend { Known::unsigned } else { Known::signed };
    let (floor, ceiling) = reading(Known::any(Type::I32));
    let fits = match (op, how) {
        (Add | Mul, _) => exact_bounds(op, reading(r.known(a)), reading(r.known(b)))
            .is_some_and(|(least, greatest)| floor <= least && greatest <= ceiling),
        (DivU, Convert::ZeroExtend) => r.known(b).umin > 0,
        (DivS, Convert::SignExtend) => r.known(b).smin >= 0,
        (RemU | MinU | MaxU, Convert::ZeroExtend) | (RemS | MinS | MaxS, Convert::SignExtend) => true,
        _ => false,
    };
    fits.then(|| r.convert(how, r.make(Op::Int(op), &[x, y], Type::I32), Type::I64))
}
