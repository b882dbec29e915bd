//! Floating-point arithmetic.

use crosswarp_ir::{Builder, FloatCond, FloatMode, FloatOp, Rounding, Type, Value, bug};
use crosswarp_math::Routine;

use super::Guard::Predicate;
use super::Row;
use crate::error::Outcome;
use crate::lower::Instr;
use crate::tensor::OUTSIDE_NAN;
use crate::types::Ty::{self, *};

pub(super) const ROWS: &[Row] = &[
    ("add", Predicate, |i| arithmetic(i, FloatOp::Add)),
    ("sub", Predicate, |i| arithmetic(i, FloatOp::Sub)),
    ("mul", Predicate, |i| arithmetic(i, FloatOp::Mul)),
    ("fma", Predicate, |i| arithmetic(i, FloatOp::Fma)),
    ("mad", Predicate, |i| arithmetic(i, FloatOp::Fma)),
    ("div", Predicate, divide),
    ("rcp", Predicate, reciprocal),
    ("sqrt", Predicate, square_root),
    ("rsqrt", Predicate, reciprocal_square_root),
    ("abs", Predicate, |i| sign(i, FloatOp::Abs)),
    ("neg", Predicate, |i| sign(i, FloatOp::Neg)),
    ("copysign", Predicate, copysign),
    ("min", Predicate, |i| extremum(i, FloatOp::Min)),
    ("max", Predicate, |i| extremum(i, FloatOp::Max)),
    ("testp", Predicate, classify),
    ("sin", Predicate, |i| approximate(i, Routine::Sin, &[F32])),
    ("cos", Predicate, |i| approximate(i, Routine::Cos, &[F32])),
    ("lg2", Predicate, |i| approximate(i, Routine::Log2, &[F32])),
    ("ex2", Predicate, |i| approximate(i, Routine::Exp2, UP_TO_SINGLE)),
    ("tanh", Predicate, |i| approximate(i, Routine::Tanh, UP_TO_SINGLE)),
];

const FLOATS: &[Ty] = &[F16, F16x2, Bf16, Bf16x2, F32, F32x2, F64];
const UP_TO_SINGLE: &[Ty] = &[F16, F16x2, Bf16, Bf16x2, F32];

pub const ROUNDINGS: &[(&str, Rounding)] =
    &[("rn", Rounding::Nearest), ("rz", Rounding::Zero), ("rm", Rounding::Down), ("rp", Rounding::Up)];

pub fn flush_if(b: &Builder<'_>, flush: bool, x: Value) -> Value {
    if flush { b.flush(x) } else { x }
}

/// `.sat`: clamps to [0, 1], and gives 0 for NaN.
pub fn saturate(b: &Builder<'_>, x: Value) -> Value {
    b.fmin(b.fmax(x, 0.0), 1.0)
}

/// `.relu`: clamps below at 0, and keeps NaN.
pub fn rectify(b: &Builder<'_>, x: Value) -> Value {
    b.select(b.fle(x, 0.0), b.number(b.ty(x), 0.0), x)
}

/// NVIDIA's NaN, which has every bit but the sign.
pub fn canonical_nan(b: &Builder<'_>, ty: Type) -> Value {
    b.constant(ty, ty.mask() >> 1)
}

fn arithmetic(i: &Instr<'_, '_>, op: FloatOp) -> Outcome {
    let (b, ty, rounding) = (i.b, i.ty(FLOATS)?, i.option(ROUNDINGS));
    let fusable = i.locals.may_fuse && rounding.is_none() && op != FloatOp::Fma;
    let mode = FloatMode { rounding: rounding.unwrap_or_default(), flush: i.flag("ftz"), fusable };
    let clamp = i.option::<fn(&Builder<'_>, Value) -> Value>(&[("sat", saturate), ("relu", rectify)]);
    let skips_outside = op == FloatOp::Fma && ty.element().bits() == 16 && i.flag("oob");
    let ([d], sources) = i.operands_and(op.arity())?;
    i.lanewise(ty, d, sources, |args| {
        let mut result = b.float(op, mode, args);
        for &factor in args.iter().take(if skips_outside { 2 } else { 0 }) {
            result = b.select(b.eq(b.and(b.as_int(factor), 0x7fff), OUTSIDE_NAN), b.number(b.ty(result), 0.0), result);
        }
        clamp.map_or(result, |clamp| clamp(b, result))
    })
}

/// The mode of an operation that is either approximate, which we compute exactly, or has a rounding modifier.
fn mode(i: &Instr<'_, '_>, is_approximate: bool) -> Outcome<FloatMode> {
    let rounding = if is_approximate { Rounding::Nearest } else { i.choice(ROUNDINGS)? };
    Ok(FloatMode { flush: i.flag("ftz"), ..FloatMode::rounded(rounding) })
}

fn divide(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty) = (i.b, i.ty(&[F32, F64])?);
    let is_fast = ty == F32 && i.flag("approx");
    let mode = mode(i, is_fast || i.flag("full"))?;
    let [d, x, y] = i.operands()?;
    let [x, mut y] = i.read_all([x, y], ty.element())?;
    if is_fast {
        // It multiplies by the reciprocal, and that is zero where it would be subnormal.
        y = b.select(b.fgt(b.fabs(y), 2_f64.powi(126)), b.fmul(y, f64::INFINITY), y);
    }
    i.write(d, b.float(FloatOp::Div, mode, &[x, y]))
}

/// `.approx.ftz.f64` reads and writes the upper half of a double only.
fn coarsely(b: &Builder<'_>, is_coarse: bool, x: Value, compute: impl Fn(Value) -> Value) -> Value {
    let upper_half = |bits| b.bitcast(b.and(bits, u64::MAX << 32), Type::F64);
    if !is_coarse {
        return compute(x);
    }
    upper_half(b.add(b.as_int(compute(upper_half(b.as_int(x)))), 1_u64 << 31))
}

fn reciprocal(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty, is_approximate) = (i.b, i.ty(&[F32, F64])?, i.flag("approx"));
    let (mode, one) = (mode(i, is_approximate)?, b.number(ty.element(), 1.0));
    i.map_lanes(ty, |[x]| coarsely(b, is_approximate && ty == F64, x, |x| b.float(FloatOp::Div, mode, &[one, x])))
}

fn square_root(i: &Instr<'_, '_>) -> Outcome {
    let (ty, mode) = (i.ty(&[F32, F64])?, mode(i, i.flag("approx"))?);
    i.map_lanes(ty, |[x]| i.b.float(FloatOp::Sqrt, mode, &[x]))
}

fn reciprocal_square_root(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty, flush) = (i.b, i.ty(&[F32, F64])?, i.flag("ftz"));
    i.require("approx")?;
    i.map_lanes(ty, |[x]| coarsely(b, flush && ty == F64, x, |x| i.math(Routine::Rsqrt, flush_if(b, flush, x))))
}

fn approximate(i: &Instr<'_, '_>, routine: Routine, types: &[Ty]) -> Outcome {
    let (b, ty, flush) = (i.b, i.ty(types)?, i.flag("ftz"));
    i.require("approx")?;
    if flush && routine == Routine::Exp2 && ty == F32 {
        return i.map_lanes(ty, |[x]| i.library(|module, math| math.flushed_exp2(module, b, x)));
    }
    i.map_lanes(ty, |[x]| flush_if(b, flush, i.math(routine, flush_if(b, flush, x))))
}

fn sign(i: &Instr<'_, '_>, op: FloatOp) -> Outcome {
    let (ty, flush) = (i.ty(FLOATS)?, i.flag("ftz"));
    i.map_lanes(ty, |[x]| i.b.float(op, FloatMode::EXACT, &[flush_if(i.b, flush, x)]))
}

fn copysign(i: &Instr<'_, '_>) -> Outcome {
    i.map_lanes(i.ty(&[F32, F64])?, |[sign, magnitude]| i.b.copysign(magnitude, sign))
}

fn extremum(i: &Instr<'_, '_>, op: FloatOp) -> Outcome {
    let (b, ty) = (i.b, i.ty(FLOATS)?);
    let mode = FloatMode { flush: i.flag("ftz"), ..FloatMode::EXACT };
    let (keeps_nan, xors_signs, by_magnitude) = (i.flag("NaN"), i.flag("xorsign"), i.flag("abs"));
    let ([d], sources) = i.operands_and(if ty == F32 && i.all_operands()?.len() == 4 { 3 } else { 2 })?;
    let pick = |x, y| {
        let picked = b.float(op, mode, &[x, y]);
        if !keeps_nan {
            return picked;
        }
        b.select(b.fcompare(FloatCond::Unordered, x, y), canonical_nan(b, ty.element()), picked)
    };
    i.lanewise(ty, d, sources, |args| {
        let &[x, y, ref third @ ..] = args else { bug!("an extremum has two or three sources") };
        let candidate = |x| if by_magnitude { b.fabs(x) } else { x };
        let picked = third.iter().fold(pick(candidate(x), candidate(y)), |picked, &z| pick(picked, candidate(z)));
        if !xors_signs {
            return picked;
        }
        b.select(b.is_nan(picked), picked, b.copysign(picked, b.xor(b.as_int(x), b.as_int(y))))
    })
}

fn classify(i: &Instr<'_, '_>) -> Outcome {
    #[derive(strum::EnumString)]
    #[strum(serialize_all = "lowercase")]
    enum Class {
        Finite,
        Infinite,
        Number,
        NotANumber,
        Normal,
        Subnormal,
    }
    let (b, ty, class) = (i.b, i.ty(&[F32, F64])?, i.parse()?);
    let [p, x] = i.operands()?;
    let size = b.fabs(i.read(x, ty.element())?);
    let least_normal = if ty == F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let finite = || b.flt(size, f64::INFINITY);
    let subnormal = || b.and(b.fgt(size, 0.0), b.flt(size, least_normal));
    let holds = match class {
        Class::Finite => finite(),
        Class::Infinite => b.feq(size, f64::INFINITY),
        Class::Number => b.not(b.is_nan(size)),
        Class::NotANumber => b.is_nan(size),
        // PTX counts zero as normal.
        Class::Normal => b.and(finite(), b.not(subnormal())),
        Class::Subnormal => subnormal(),
    };
    i.write(p, holds)
}
