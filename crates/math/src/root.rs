//! The reciprocal square root, and lengths of vectors.

use crate::coefficients::RSQRT;
use crate::number::{Bool, Float, two_to};

/// Keeps off the divider, which takes several times as long for a vector as these multiplications do.
pub fn rsqrt(x: Float) -> Float {
    x.is_unusual().rarely(rsqrt_of_normal(x), || 1.0 / x.sqrt())
}

fn rsqrt_of_normal(x: Float) -> Float {
    // Halving and negating the bits does so to the exponent, which puts `x guess²` between 1 and 32/27.
    let three_halves = (3 * i64::from(x.bias())) << (x.fraction_bits() - 1);
    let guess = (x.bits().number(three_halves) - x.bits().shr_u(1)).as_float();
    let close = guess * (x * guess * guess).polynomial(&RSQRT);
    (0..x.by_width(1, 2)).fold(close, |y, _| (y * 0.5).fma((x * y).fma(-y, 1.0), y))
}

pub fn normalize(vector: [Float; 4]) -> [Float; 4] {
    let sum = sum_of_squares(vector);
    let factor = rsqrt_of_normal(sum);
    needs_scaling(sum).rarely(vector.map(|x| x * factor), || {
        let direction = vector.map(|x| x.is_infinite().select(x.number(two_to(x.bias())).copysign(x), x * 0.0));
        let vector = any_infinite(vector).select(direction, vector);
        let scale = scale_for(sum);
        let sum = sum_of_squares(vector.map(|x| x * scale));
        let factor = rsqrt_of_normal(sum.replace(sum.eq(0.0), 1.0));
        // Scaling up first and down last keeps small elements from underflowing on the way.
        vector.map(|x| x * scale.at_least(1.0) * factor * scale.at_most(1.0))
    })
}

pub fn norm<const N: usize>(vector: [Float; N]) -> Float {
    let (sum, scale) = scaled_sum_of_squares(vector);
    sum.sqrt() * (scale.number(1.0).bits() * 2 - scale.bits()).as_float()
}

pub fn reciprocal_norm<const N: usize>(vector: [Float; N]) -> Float {
    let (sum, scale) = scaled_sum_of_squares(vector);
    rsqrt(sum) * scale
}

/// The sum for the vector times a power of two, and that power. An infinite element outweighs a NaN.
fn scaled_sum_of_squares<const N: usize>(vector: [Float; N]) -> (Float, Float) {
    let sum = sum_of_squares(vector);
    needs_scaling(sum).rarely((sum, sum.number(1.0)), || {
        let scale = scale_for(sum);
        (sum_of_squares(vector.map(|x| x * scale)).replace(any_infinite(vector), f64::INFINITY), scale)
    })
}

fn sum_of_squares<const N: usize>(vector: [Float; N]) -> Float {
    vector[1..].iter().fold(vector[0] * vector[0], |sum, &x| x.fma(x, sum))
}

/// Whether squares overflowed, or lost bits that matter to underflow.
fn needs_scaling(sum: Float) -> Bool {
    !(sum.gt(sum.least_normal() * sum.whole_limit()) & sum.lt(f64::INFINITY))
}

fn scale_for(sum: Float) -> Float {
    let exponent = sum.by_width(100, 700);
    sum.lt(1.0).select(sum.number(two_to(exponent)), sum.number(two_to(-exponent)))
}

fn any_infinite<const N: usize>(vector: [Float; N]) -> Bool {
    vector[1..].iter().fold(vector[0].is_infinite(), |any, x| any | x.is_infinite())
}
