//! Exponentials, and the hyperbolic functions.

use std::f64::consts::LOG2_E;

use crate::coefficients::{EXP, EXP2, LN_2, LN_10};
use crate::number::{Float, Int};
use crate::pair::Pair;

pub fn exp(x: Float) -> Float {
    Reduced::new(clamp(x), None).exp(0)
}

/// `e^x` for an argument of twice the precision.
pub fn exp_of_pair(x: Pair) -> Float {
    let high = clamp(x.high);
    Reduced::new(high, Some(high.eq(x.high).select(x.low, high.number(0.0)))).exp(0)
}

pub fn exp2(x: Float) -> Float {
    let limit = f64::from(2 * x.bias() - 4);
    let x = x.at_least(-limit).at_most(limit);
    let shifted = x + shifter(x);
    let rest = x - (shifted - shifter(x));
    scale(rest.fma(rest.polynomial(&EXP2), 1.0), shifted.bits())
}

/// The same as [`exp2`], with zero for subnormal results. Then `k` can simply be added to the exponent.
pub fn flushed_exp2(x: Float) -> Float {
    let x = x.at_most(f64::from(x.bias() + 1));
    let shifter = 1.5 * x.whole_limit();
    let shifted = x + shifter;
    let k = shifted - shifter;
    let rest = x - k;
    let power = rest.fma(rest.polynomial(&EXP2), 1.0).bits() + (shifted.bits() << x.fraction_bits());
    // The second choice is zero or NaN.
    x.ge(f64::from(1 - x.bias())).select(power.as_float(), k.at_least(0.0))
}

pub fn exp10(x: Float) -> Float {
    exp_of_pair(Pair::constant(x, LN_10).times(x))
}

pub fn expm1(x: Float) -> Float {
    // Working at half the size keeps the last power of two from overflowing.
    let reduced = Reduced::new(x.at_least(-40.0).at_most(x.by_width(89.0, 710.0)), None);
    let half = reduced.power(-1);
    let result = half.fma(reduced.expm1_of_rest(), half - 0.5) * 2.0;
    result.replace(x.abs().lt(0.25 / x.whole_limit()), x)
}

pub fn sinh(x: Float) -> Float {
    let reduced = Reduced::new(x.abs().at_most(limit(x)), None);
    let t = reduced.expm1();
    x.abs().lt(20.0).select((t + t / (t + 1.0)) * 0.5, reduced.exp(-1)).copysign(x)
}

pub fn cosh(x: Float) -> Float {
    let half = Reduced::new(x.abs().at_most(limit(x)), None).exp(-1);
    half + 0.25 / half
}

pub fn tanh(x: Float) -> Float {
    let t = Reduced::new((x.abs() * 2.0).at_most(40.0), None).expm1();
    (t / (t + 2.0)).copysign(x)
}

/// Far beyond overflow and underflow, but within what [`scale`] can do.
fn limit(x: Float) -> f64 {
    x.by_width(170.0, 1400.0)
}

fn clamp(x: Float) -> Float {
    x.at_least(-limit(x)).at_most(limit(x))
}

/// Adding this rounds a float to a whole `k`, and leaves `k` plus twice the bias in the low bits.
fn shifter(x: Float) -> f64 {
    1.5 * x.whole_limit() + f64::from(2 * x.bias())
}

/// `x 2^k`, given the bits that [`shifter`] leaves. Two factors reach infinity and the subnormals with one rounding.
fn scale<'a>(x: Float<'a>, shifted: Int<'a>) -> Float<'a> {
    let first = shifted.shr_u(1) << x.fraction_bits();
    let second = (shifted << x.fraction_bits()) - first;
    x * first.as_float() * second.as_float()
}

/// An argument as `k ln 2 + rest`.
#[derive(Clone, Copy)]
struct Reduced<'a> {
    /// `k`, as [`shifter`] leaves it.
    shifted: Int<'a>,
    rest: Float<'a>,
}

impl<'a> Reduced<'a> {
    fn new(x: Float<'a>, low: Option<Float<'a>>) -> Self {
        let shifted = x.fma(LOG2_E, shifter(x));
        let k = shifted - shifter(x);
        let [ln2_high, ln2_low] = x.split(LN_2);
        let exact = k.fma(-ln2_high, x);
        let rest = low.map_or_else(|| k.fma(-ln2_low, exact), |low| exact + k.fma(-ln2_low, low));
        Self { shifted: shifted.bits(), rest }
    }

    /// `e^x 2^extra`.
    fn exp(self, extra: i32) -> Float<'a> {
        let Self { shifted, rest } = self;
        scale(rest.polynomial(&EXP).fma(rest, 1.0).fma(rest, 1.0), if extra == 0 { shifted } else { shifted + extra })
    }

    /// `2^(k + extra)`, which must be normal.
    fn power(self, extra: i32) -> Float<'a> {
        ((self.shifted + (extra - self.rest.bias())) << self.rest.fraction_bits()).as_float()
    }

    fn expm1_of_rest(self) -> Float<'a> {
        (self.rest * self.rest).fma(self.rest.polynomial(&EXP), self.rest)
    }

    /// `e^x - 1`, if `2^k` is normal.
    fn expm1(self) -> Float<'a> {
        let power = self.power(0);
        power.fma(self.expm1_of_rest(), power - 1.0)
    }
}
