//! How float types encode numbers, and rounding into them.

use crate::{Rounding, Type};

/// The layout of a float type.
#[derive(Clone, Copy, Debug)]
pub struct FloatFormat {
    pub fraction_bits: u32,
    pub bias: i32,
    sign_bit: u64,
}

impl FloatFormat {
    #[inline]
    pub const fn of(ty: Type) -> Self {
        let (fraction_bits, bias) = match ty {
            Type::F16 => (10, 15),
            Type::BF16 => (7, 127),
            Type::F32 => (23, 127),
            _ => (52, 1023),
        };
        Self { fraction_bits, bias, sign_bit: ty.sign_bit() }
    }

    /// The bits of positive infinity, which are also the mask of the exponent field.
    #[inline]
    pub const fn infinity(self) -> u64 {
        (2 * self.bias as u64 + 1) << self.fraction_bits
    }

    /// The bits of the smallest normal number.
    #[inline]
    pub const fn min_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// The bits of a quiet NaN.
    #[inline]
    pub const fn nan(self) -> u64 {
        self.infinity() | (self.min_normal() >> 1)
    }

    /// The smallest subnormal number is two to this power.
    #[inline]
    pub const fn min_exponent(self) -> i32 {
        1 - self.bias - self.fraction_bits as i32
    }

    /// A finite number's magnitude as `significand * 2^exponent`.
    #[inline]
    pub(super) fn decompose(self, bits: u64) -> (u64, i32) {
        let above_subnormal = ((bits & self.infinity()) >> self.fraction_bits).saturating_sub(1);
        let significand = (bits & !self.sign_bit) - (above_subnormal << self.fraction_bits);
        (significand, self.min_exponent() + above_subnormal as i32)
    }

    /// The bits of `significand * 2^exponent`, rounded once.
    #[inline]
    pub(super) fn round(self, rounding: Rounding, negative: bool, significand: u64, exponent: i32) -> u64 {
        let sign = if negative { self.sign_bit } else { 0 };
        let Some(top) = significand.checked_ilog2() else { return sign };
        let last_place = (exponent + top as i32 - self.fraction_bits as i32).max(self.min_exponent());
        // Fixed point, with the last place at bit 64. Anything far below it only needs to stay above zero.
        let shift = 64 + exponent - last_place;
        let fixed = if shift < 0 { 1 } else { u128::from(significand) << shift };
        let (kept, lost) = ((fixed >> 64) as u64, fixed as u64);
        let outwards = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let (increment, limit) = match rounding {
            Rounding::Nearest => (lost > (1 << 63) - (kept & 1), self.infinity()),
            _ if outwards => (lost != 0, self.infinity()),
            _ => (false, self.infinity() - 1),
        };
        // The leading bit of `kept`, and a carry out of it, both add to the exponent field.
        let field = ((last_place - self.min_exponent()) as u64) << self.fraction_bits;
        sign | (field + kept + u64::from(increment)).min(limit)
    }
}

/// The number that a float's bits stand for, exactly.
#[inline]
pub fn to_f64(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => half::f16::from_bits(bits as u16).to_f64(),
        Type::BF16 => f32::from_bits((bits as u32) << 16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of `number` in a float type, rounded once.
#[inline]
pub fn from_f64(ty: Type, rounding: Rounding, number: f64) -> u64 {
    let format = FloatFormat::of(ty);
    match (ty, rounding) {
        (Type::F64, _) => number.to_bits(),
        (Type::F32, Rounding::Nearest) => (number as f32).to_bits().into(),
        _ if number.is_nan() => format.nan(),
        _ if number == f64::INFINITY => format.infinity(),
        _ if number == f64::NEG_INFINITY => format.infinity() | format.sign_bit,
        _ => {
            let (significand, exponent) = FloatFormat::of(Type::F64).decompose(number.to_bits());
            format.round(rounding, number.is_sign_negative(), significand, exponent)
        }
    }
}
