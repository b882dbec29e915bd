//! The sign of the error of an operation rounded to nearest, as [`Rounded::new`](super::Rounded::new) takes it.
//!
//! A result that overflowed has an infinite error of the opposite sign. One that is rightly infinite, or NaN, has
//! NaN. The work is in keeping a tiny error from underflowing to zero.

use crosswarp_ir::eval::FloatFormat;
use crosswarp_ir::{Builder, Convert, FloatOp, Rounding, Type, Value, Values, bug};

const DOUBLE: FloatFormat = FloatFormat::of(Type::F64);

/// `args` and `nearest` are `f32` or `f64`, and `source` is the type that the operands had at first.
pub(super) fn of(b: &Builder<'_>, op: FloatOp, source: Type, args: &[Value], nearest: Value) -> Value {
    match (op, source, args) {
        (FloatOp::Add, _, &[x, y]) => return of_sum(b, x, y, nearest),
        (FloatOp::Sub, _, &[x, y]) => return of_sum(b, x, b.fneg(y), nearest),
        (FloatOp::Fma, Type::F16, &[x, y, z]) => return of_sum(b, b.fmul(x, y), z, nearest),
        (FloatOp::Fma, Type::F64, &[x, y, z]) => return of_double_fma(b, [x, y, z], nearest),
        _ => {}
    }
    let double = |value| b.convert(Convert::Float(Rounding::Nearest), value, Type::F64);
    let (args, nearest): (Values, _) = (args.iter().map(|&arg| double(arg)).collect(), double(nearest));
    // Products of two `f32` are far inside the range of `f64`. Those of two `f64` are scaled up if `gauge` is tiny.
    let factor = |gauge, exponent| {
        let is_tiny = || b.flt(b.fabs(gauge), power_of_two(-900));
        (source == Type::F64).then(|| b.select(is_tiny(), b.number(Type::F64, power_of_two(exponent)), 1.0))
    };
    let scale = |value, factor: Option<Value>| factor.map_or(value, |factor| b.fmul(value, factor));
    match (op, args.as_slice()) {
        (FloatOp::Mul, &[x, y]) => {
            let k = factor(nearest, 600);
            b.fma(scale(x, k), scale(y, k), b.fneg(scale(scale(nearest, k), k)))
        }
        (FloatOp::Div, &[x, y]) => {
            let k = factor(x, 200);
            let remainder = b.fma(b.fneg(scale(nearest, k)), y, scale(x, k));
            b.select(b.flt(y, 0.0), b.fneg(remainder), remainder)
        }
        (FloatOp::Sqrt, &[x]) => {
            let k = factor(x, 200);
            let root = scale(nearest, k);
            b.fma(b.fneg(root), root, scale(scale(x, k), k))
        }
        (FloatOp::Fma, &[x, y, z]) => of_sum(b, b.fmul(x, y), z, nearest),
        _ => bug!("{op} does not round"),
    }
}

/// Taking the larger term from the sum is exact, and shows the error. Taking the smaller may round, but rounding is
/// monotonic, so that shows the same sign or none.
pub(super) fn of_sum(b: &Builder<'_>, x: Value, y: Value, sum: Value) -> Value {
    b.fadd(b.fsub(y, b.fsub(sum, x)), b.fsub(x, b.fsub(sum, y)))
}

/// Scales everything so that the product is near 1, and then follows Boldo and Muller, "Exact and Approximated Error
/// of the FMA".
fn of_double_fma(b: &Builder<'_>, [x, y, z]: [Value; 3], nearest: Value) -> Value {
    let ((x, x_exponent), (y, y_exponent)) = (split(b, x), split(b, y));
    let product_exponent = b.add(x_exponent, y_exponent);
    // Beyond this distance, the smaller of product and addend counts only by its sign.
    const FAR: i32 = 300;
    let rescale = |value| {
        let (significand, exponent) = split(b, value);
        let distance = b.min_s(b.max_s(b.sub(exponent, product_exponent), -FAR), FAR);
        b.fmul(significand, b.bitcast(b.shl(b.add(distance, DOUBLE.bias), DOUBLE.fraction_bits), Type::F64))
    };
    let (z, nearest) = (rescale(z), rescale(nearest));

    let unbounded = b.fma(x, y, z);
    let high = b.fmul(x, y);
    let (tail, tail_error) = two_sum(b, z, b.fma(x, y, b.fneg(high)));
    let (head, head_error) = two_sum(b, high, tail);
    let error = b.fadd(b.fadd(b.fsub(head, unbounded), head_error), tail_error);
    // The two differ where the result overflowed or lost digits as a subnormal.
    b.select(b.feq(unbounded, nearest), error, b.fsub(unbounded, nearest))
}

/// An `f64` as a significand from 1 to 2, with its sign, and an exponent. Zeros, infinities and NaNs stay as they are.
fn split(b: &Builder<'_>, value: Value) -> (Value, Value) {
    const BOOST: i32 = 64;
    let is_subnormal = b.flt(b.fabs(value), f64::MIN_POSITIVE);
    let bits = b.as_int(b.select(is_subnormal, b.fmul(value, power_of_two(BOOST)), value));
    let field = b.and(bits, DOUBLE.infinity());
    let bias = b.select(is_subnormal, b.number(Type::I64, DOUBLE.bias + BOOST), DOUBLE.bias);
    let significand = b.bitcast(b.or(b.xor(bits, field), 1f64.to_bits()), Type::F64);
    let is_special = b.or(b.eq(field, 0), b.eq(field, DOUBLE.infinity()));
    (b.select(is_special, value, significand), b.sub(b.shr_u(field, DOUBLE.fraction_bits), bias))
}

/// Knuth's sum with its exact error.
fn two_sum(b: &Builder<'_>, x: Value, y: Value) -> (Value, Value) {
    let sum = b.fadd(x, y);
    let y_part = b.fsub(sum, x);
    (sum, b.fadd(b.fsub(x, b.fsub(sum, y_part)), b.fsub(y, y_part)))
}

pub(super) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + DOUBLE.bias) as u64) << DOUBLE.fraction_bits)
}
