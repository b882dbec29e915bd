//! Vector float arithmetic.
//!
//! The hardware approximates reciprocals, roots and transcendentals to about one unit in the last place. Here they
//! are at least that close, but their last bit need not be the hardware's.

use crosswarp_ir::eval::FloatFormat;
use crosswarp_ir::{FloatCond, FloatMode, FloatOp, Rounding, Type, Value};
use crosswarp_math::Routine;
use crosswarp_math::amd::bits::SIGNALLING;

use super::encoding::Compute;
use super::kind::{B16, B32, F16, F32, F64, Kind};
use super::{Step, Table};
use crate::wave::Wave;

pub fn rows(t: &mut Table) {
    for kind in [F16, F32, F64] {
        for (name, op) in [("add", FloatOp::Add), ("mul", FloatOp::Mul)] {
            t.vector(format!("v_{name}_{kind}"), kind, [kind; 2], operation(op));
        }
        t.vector(format!("v_min_{kind}"), kind, [kind; 2], extreme(FloatOp::Min));
        t.vector(format!("v_max_{kind}"), kind, [kind; 2], extreme(FloatOp::Max));
        t.vector(format!("v_minimum_{kind}"), kind, [kind; 2], propagating(FloatOp::Min));
        t.vector(format!("v_maximum_{kind}"), kind, [kind; 2], propagating(FloatOp::Max));
        t.accumulating(format!("v_fmac_{kind}"), kind.merging(), [kind; 3], operation(FloatOp::Fma));
        t.vector(format!("v_fma_{kind}"), kind.merging(), [kind; 3], operation(FloatOp::Fma));
        parts(t, kind);
        t.vector(format!("v_rcp_{kind}"), kind, [kind], approximate(reciprocal));
        t.vector(format!("v_sqrt_{kind}"), kind, [kind], approximate(|w, x| w.sqrt(x)));
        t.vector(format!("v_rsq_{kind}"), kind, [kind], approximate(|w, x| w.routine(Routine::Rsqrt, &[x])));
    }
    for kind in [F16, F32] {
        t.vector(format!("v_sub_{kind}"), kind, [kind; 2], operation(FloatOp::Sub));
        t.vector(format!("v_subrev_{kind}"), kind, [kind; 2], |w, [a, b]| w.arithmetic(FloatOp::Sub, &[b, a]));
        for name in ["mad", "madak", "madmk"] {
            t.vector(format!("v_{name}_{kind}"), kind.merging(), [kind; 3], unfused_multiply_add);
        }
        t.accumulating(format!("v_mac_{kind}"), kind.merging(), [kind; 3], unfused_multiply_add);
        for name in ["fmaak", "fmamk"] {
            t.vector(format!("v_{name}_{kind}"), kind, [kind; 3], operation(FloatOp::Fma));
        }
        extremes(t, kind);
        transcendentals(t, kind);
    }
    t.vector("v_rcp_iflag_f32", F32, [F32], approximate(reciprocal));

    t.vector("v_fma_legacy_f16", F16, [F16; 3], operation(FloatOp::Fma));
    t.vector("v_mad_legacy_f16", F16, [F16; 3], unfused_multiply_add);
    t.vector("v_mul_legacy_f32", F32, [F32; 2], |w, [a, b]| {
        let [a, b] = [a, b].map(|factor| w.flushed(factor));
        w.arithmetic(FloatOp::Mul, &zero_wins(w, a, b))
    });
    let fused = |w: &Wave<'_>, [a, b, c]: [Value; 3]| {
        let [a, b] = zero_wins(w, w.flushed(a), w.flushed(b));
        w.arithmetic(FloatOp::Fma, &[a, b, c])
    };
    t.vector("v_fma_legacy_f32", F32, [F32; 3], fused);
    t.accumulating("v_fmac_legacy_f32", F32, [F32; 3], fused);
    t.vector("v_mad_legacy_f32", F32, [F32; 3], |w, [a, b, c]| {
        let [a, b] = zero_wins(w, w.flush(a), w.flush(b));
        unfused_multiply_add(w, [a, b, c])
    });
}

pub fn operation<const N: usize>(op: FloatOp) -> impl Compute<N> {
    move |w: &Wave<'_>, args: [Value; N]| w.arithmetic(op, &args)
}

/// A minimum or maximum. A NaN loses to a number, but in IEEE mode a signalling one makes the result a quiet NaN.
pub fn extreme(op: FloatOp) -> impl Compute<2> {
    move |w: &Wave<'_>, operands: [Value; 2]| {
        let result = w.arithmetic(op, &operands);
        if !w.mode.get().is_ieee() {
            return result;
        }
        let [a, b] = operands.map(|x| w.step(Step::Class, &[x, w.number(Type::I32, SIGNALLING)])[0]);
        w.select(w.or(a, b), w.number(w.ty(result), f64::NAN), result)
    }
}

/// A minimum or maximum in which a NaN wins.
pub fn propagating(op: FloatOp) -> impl Compute<2> {
    move |w: &Wave<'_>, [a, b]: [Value; 2]| {
        w.select(w.fcompare(FloatCond::Unordered, a, b), w.number(w.ty(a), f64::NAN), w.arithmetic(op, &[a, b]))
    }
}

/// Rounds twice, and flushes denormals whatever the mode.
pub fn unfused_multiply_add(w: &Wave<'_>, [a, b, c]: [Value; 3]) -> Value {
    let mode = FloatMode { flush: true, ..w.mode.get().float(w.ty(a)) };
    w.float(FloatOp::Add, mode, &[w.float(FloatOp::Mul, mode, &[a, b]), c])
}

/// Factors whose product is +0 if either was zero, even with an infinity or a NaN.
fn zero_wins(w: &Wave<'_>, a: Value, b: Value) -> [Value; 2] {
    let neither = w.not(w.or(w.feq(a, 0.0), w.feq(b, 0.0)));
    [a, b].map(|factor| w.select(neither, factor, 0.0))
}

fn reciprocal(w: &Wave<'_>, x: Value) -> Value {
    w.fdiv(w.number(w.ty(x), 1.0), x)
}

/// In 32 bits these instructions flush denormals whatever the mode.
fn approximate(function: impl Fn(&Wave<'_>, Value) -> Value + Copy + Send + Sync + 'static) -> impl Compute<1> {
    move |w: &Wave<'_>, [x]: [Value; 1]| {
        let flushed = |value| if w.ty(x) == Type::F32 { w.flush(value) } else { w.flushed(value) };
        flushed(function(w, flushed(x)))
    }
}

fn transcendentals(t: &mut Table, kind: Kind) {
    for (name, routine) in [("exp", Routine::Exp2), ("log", Routine::Log2)] {
        let general = approximate(move |w, x| w.routine(routine, &[x]));
        let is_exp = routine == Routine::Exp2 && kind == F32;
        let compute = move |w: &Wave<'_>, [x]: [Value; 1]| if is_exp { w.flushed_exp2(x) } else { general(w, [x]) };
        t.vector(format!("v_{name}_{kind}"), kind, [kind], compute);
        if kind == F32 {
            t.vector(format!("v_{name}_legacy_f32"), kind, [kind], compute);
        }
    }
    // The angle is in whole turns. Dropping those first keeps the doubling finite.
    for (name, routine) in [("sin", Routine::Sinpi), ("cos", Routine::Cospi)] {
        t.vector(format!("v_{name}_{kind}"), kind, [kind], move |w, [x]| {
            let x = w.flushed(x);
            let turn = w.select(w.flt(w.fabs(x), 1.0), x, w.fsub(x, w.round(Rounding::Zero, x)));
            w.routine(routine, &[w.fadd(turn, turn)])
        });
    }
}

fn extremes(t: &mut Table, kind: Kind) {
    let of_three = |op| move |w: &Wave<'_>, [a, b, c]: [Value; 3]| extreme(op)(w, [extreme(op)(w, [a, b]), c]);
    let least = of_three(FloatOp::Min);
    t.vector(format!("v_min3_{kind}"), kind.merging(), [kind; 3], least);
    t.vector(format!("v_max3_{kind}"), kind.merging(), [kind; 3], of_three(FloatOp::Max));
    let (min, max) = (FloatOp::Min, FloatOp::Max);
    for (name, first, second) in [("minmax", min, max), ("maxmin", max, min)] {
        t.vector(format!("v_{name}_{kind}"), kind, [kind; 3], move |w, [a, b, c]| {
            extreme(second)(w, [extreme(first)(w, [a, b]), c])
        });
    }
    for (name, first, second) in
        [("minimum3", min, min), ("maximum3", max, max), ("minimummaximum", min, max), ("maximumminimum", max, min)]
    {
        t.vector(format!("v_{name}_{kind}"), kind, [kind; 3], move |w, [a, b, c]| {
            propagating(second)(w, [propagating(first)(w, [a, b]), c])
        });
    }
    t.vector(format!("v_med3_{kind}"), kind.merging(), [kind; 3], move |w, [a, b, c]| {
        let median = w.flushed(w.fmax(w.fmin(a, b), w.fmin(w.fmax(a, b), c)));
        w.select(w.or(w.or(w.is_nan(a), w.is_nan(b)), w.is_nan(c)), least(w, [a, b, c]), median)
    });
}

/// Whole parts, fractions, mantissas and exponents.
fn parts(t: &mut Table, kind: Kind) {
    use Rounding::{Down, Nearest, Up, Zero};
    for (name, rounding) in [("rndne", Nearest), ("trunc", Zero), ("floor", Down), ("ceil", Up)] {
        t.vector(format!("v_{name}_{kind}"), kind, [kind], move |w, [x]| w.round(rounding, w.flushed(x)));
    }
    t.vector(format!("v_fract_{kind}"), kind, [kind], |w, [x]| {
        let fraction = w.arithmetic(FloatOp::Sub, &[x, w.round(Down, w.flushed(x))]);
        let below_one = 1.0 - 0.5 / FloatFormat::of(w.ty(x)).min_normal() as f64;
        w.select(w.feq(fraction, 1.0), w.number(w.ty(x), below_one), fraction)
    });

    let exponent = if kind == F16 { B16 } else { B32 };
    let frexp = |w: &Wave<'_>, x| w.step(Step::Frexp, &[w.flushed(x)]);
    t.vector(format!("v_frexp_mant_{kind}"), kind, [kind], move |w, [x]| frexp(w, x)[0]);
    t.vector(format!("v_frexp_exp_i{}_{kind}", exponent.bits), exponent, [kind], move |w, [x]| {
        w.resize_s(frexp(w, x)[1], exponent.ty)
    });
    t.vector(format!("v_ldexp_{kind}"), kind, [kind, exponent], |w, [x, power]| {
        require_nearest(w, w.ty(x));
        w.flushed(w.step(Step::Ldexp, &[w.flushed(x), w.resize_s(power, Type::I32)])[0])
    });
}

pub fn require_nearest(w: &Wave<'_>, ty: Type) {
    if w.mode.get().float(ty).rounding != Rounding::Nearest {
        w.unsupported("this instruction is supported only when rounding to nearest");
    }
}
