//! The steps of IEEE division, and of reducing an angle.

use crosswarp_ir::eval::{self, FloatFormat};
use crosswarp_ir::{Builder, Convert, Rounding, Type, Value};

use crate::coefficients::TWO_OVER_PI_WORDS;

/// Moves one operand away from the ends of the range, and tells whether that changes the quotient.
///
/// Where both the reciprocal and the quotient are denormal, the manuals scale the denominator up. That overflows;
/// only scaling it down gives the quotient.
pub fn scale(b: &Builder<'_>, [operand, denominator, numerator]: [Value; 3]) -> (Value, Value) {
    let ty = b.ty(operand);
    let (widest_gap, tiny_exponent) = if ty == Type::F32 { (96, 23) } else { (768, 53) };
    let [up, down, same] = [step(ty), 1.0 / step(ty), 1.0].map(|factor| b.number(ty, factor));
    let is_denormal = |x| b.flt(b.fabs(x), least_normal(ty));
    let only = |which, factor| b.select(b.feq(operand, which), factor, same);
    let small_reciprocal = b.fgt(b.fabs(denominator), 1.0 / least_normal(ty));
    let small_quotient = is_denormal(b.fdiv(numerator, denominator));
    let cases = [
        (b.or(b.feq(numerator, 0.0), b.feq(denominator, 0.0)), b.number(ty, f64::NAN), false),
        (b.ge_s(b.sub(exponent(b, numerator), exponent(b, denominator)), widest_gap), only(denominator, up), true),
        (is_denormal(denominator), up, false),
        (b.and(small_reciprocal, small_quotient), only(denominator, down), true),
        (small_reciprocal, down, false),
        (small_quotient, only(numerator, up), true),
        (b.le_s(exponent(b, numerator), tiny_exponent), up, false),
    ];
    let (factor, rescales) =
        cases.into_iter().rfold((same, b.constant(Type::I1, 0)), |rest, (holds, factor, rescales)| {
            (b.select(holds, factor, rest.0), b.select(holds, b.number(Type::I1, rescales), rest.1))
        });
    (b.fmul(operand, factor), rescales)
}

/// `error * reciprocal + quotient`, scaled away from 1 if `rescales`, and rounded only once.
pub fn scale_back(b: &Builder<'_>, [error, reciprocal, quotient, rescales]: [Value; 4]) -> Value {
    let ty = b.ty(quotient);
    let sum = b.fma(error, reciprocal, quotient);
    let lowered = b.fmul(sum, 1.0 / step(ty));
    // A denormal was rounded twice. That is wrong only from a tie, which what the first rounding lost decides.
    let (least, second_loss) = (eval::to_f64(ty, 1), b.fma(lowered, -step(ty), sum));
    let first_loss = b.fma(error, reciprocal, b.fsub(quotient, sum));
    let is_tie = b.feq(b.fabs(second_loss), least * step(ty) / 2.0);
    let lies_beyond = b.fgt(b.select(b.flt(second_loss, 0.0), b.fneg(first_loss), first_loss), 0.0);
    let mended = b.fadd(lowered, b.copysign(b.number(ty, least), second_loss));
    let lowered = b.select(b.and(is_tie, lies_beyond), mended, lowered);
    let scaled = b.select(b.fge(b.fabs(quotient), 2.0), b.fmul(sum, step(ty)), lowered);
    b.select(rescales, scaled, sum)
}

/// Mends the quotient where an operand is special, or a step left the range.
pub fn fix_up(b: &Builder<'_>, [quotient, denominator, numerator]: [Value; 3]) -> Value {
    let (ty, format) = (b.ty(quotient), FloatFormat::of(b.ty(quotient)));
    let is_ordinary = |x| b.and(b.fgt(b.fabs(x), 0.0), b.flt(b.fabs(x), f64::INFINITY));
    let gap = b.sub(exponent(b, denominator), exponent(b, numerator));
    let underflows = b.gt_s(gap, format.bias + format.fraction_bits as i32);
    // With ordinary operands, only an overflow on the way leaves a NaN, and the minimum makes that infinite.
    let magnitude = b.select(underflows, b.number(ty, 0.0), b.fmin(b.fabs(quotient), f64::INFINITY));
    let exact = b.fdiv(numerator, denominator);
    b.select(b.and(is_ordinary(numerator), is_ordinary(denominator)), b.copysign(magnitude, exact), exact)
}

/// 53 bits of 2/π, from where they begin to matter to the fraction of `x` times it.
/// They are given as the arguments of `ldexp`.
pub fn part_of_two_over_pi(b: &Builder<'_>, [x, part]: [Value; 2]) -> [Value; 2] {
    let exponent = exponent(b, x);
    let skipped = b.add(b.mul(b.and(part, 31), 53), b.max_s(b.sub(exponent, 1077), 0));
    // The table starts with a word for the whole part.
    let word = |after: u32| {
        let index = b.add(b.shr_u(skipped, 6), 1 + after);
        let words = (0_u32..).zip(TWO_OVER_PI_WORDS);
        words.fold(b.constant(Type::I64, 0), |found, (n, word)| {
            b.select(b.eq(index, n), b.constant(Type::I64, word), found)
        })
    };
    let shift = b.resize_u(skipped, Type::I64);
    let window = b.or(b.shl(word(0), shift), b.shr_u(b.shr_u(word(1), 1), b.not(shift)));
    let bits = b.convert(Convert::UnsignedToFloat(Rounding::Nearest), b.shr_u(window, 11), Type::F64);
    let power = b.select(b.ge_s(exponent, 1968), b.number(Type::I32, 128 - 53), -53);
    [bits, b.sub(power, skipped)]
}

fn exponent(b: &Builder<'_>, x: Value) -> Value {
    let magnitude = b.as_int(b.fabs(x));
    b.resize_u(b.shr_u(magnitude, FloatFormat::of(b.ty(x)).fraction_bits), Type::I32)
}

/// The factor by which operands are scaled.
fn step(ty: Type) -> f64 {
    2_f64.powi(if ty == Type::F32 { 64 } else { 128 })
}

fn least_normal(ty: Type) -> f64 {
    eval::to_f64(ty, FloatFormat::of(ty).min_normal())
}
