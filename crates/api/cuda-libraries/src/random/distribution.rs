//! How a source's words become numbers. Each formula rounds where cuRAND's does.

use std::f64::consts::{SQRT_2, TAU};
use std::marker::PhantomData;
use std::ops::{Add, Mul};

use bytemuck::Pod;
use statrs::function::erf::erfc_inv;

use super::mrg::M1;

const ULP_32: f64 = 1.0 / (1u64 << 32) as f64;
const ULP_53: f64 = 1.0 / (1u64 << 53) as f64;

/// What a source's words stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// 32 random bits. A double takes two words, and normal numbers come in pairs.
    Bits,
    /// An integer from 1 to [`M1`]. Normal numbers come in pairs.
    Residue,
    /// A fraction that becomes one number of any kind, normal ones through the quantile function.
    Fraction32,
    /// The same in two words, the low one first.
    Fraction64,
}

pub trait Distribution: Send + Sync + 'static {
    type Number: Pod + Default + Send;
    /// Whether converting takes long enough to be shared among cores.
    const IS_COSTLY: bool = false;

    fn suits(_: Encoding) -> bool {
        true
    }

    /// How many numbers are made together.
    fn numbers(_: Encoding) -> usize {
        1
    }

    /// How many words those take.
    fn words(encoding: Encoding) -> usize {
        let is_double = size_of::<Self::Number>() == 8;
        Self::numbers(encoding)
            * if encoding == Encoding::Fraction64 || encoding == Encoding::Bits && is_double { 2 } else { 1 }
    }

    fn convert(&self, encoding: Encoding, words: &[u32], numbers: &mut [Self::Number]);
}

pub struct Bits;
pub struct LongBits;

/// Above 0, and at most 1.
#[derive(Default)]
pub struct Uniform<T>(PhantomData<T>);

pub struct Normal<T> {
    pub mean: T,
    pub deviation: T,
}

pub struct LogNormal<T>(pub Normal<T>);

impl Distribution for Bits {
    type Number = u32;

    fn suits(encoding: Encoding) -> bool {
        encoding != Encoding::Fraction64
    }

    fn convert(&self, encoding: Encoding, words: &[u32], numbers: &mut [u32]) {
        // Stretches residues over the range of a word.
        const STRETCH: f64 = 1.000_000_048_662;
        match encoding {
            Encoding::Residue => map(words, numbers, |[z]| [(f64::from(z) * STRETCH) as u32]),
            _ => numbers.copy_from_slice(words),
        }
    }
}

impl Distribution for LongBits {
    type Number = u64;

    fn suits(encoding: Encoding) -> bool {
        encoding == Encoding::Fraction64
    }

    fn convert(&self, _: Encoding, words: &[u32], numbers: &mut [u64]) {
        map(words, numbers, |[low, high]| [join(low, high)]);
    }
}

impl<T: Float> Distribution for Uniform<T> {
    type Number = T;

    fn convert(&self, encoding: Encoding, words: &[u32], numbers: &mut [T]) {
        T::uniform(encoding, words, numbers);
    }
}

impl<T: Float> Distribution for Normal<T> {
    type Number = T;
    const IS_COSTLY: bool = true;

    fn numbers(encoding: Encoding) -> usize {
        if matches!(encoding, Encoding::Bits | Encoding::Residue) { 2 } else { 1 }
    }

    fn convert(&self, encoding: Encoding, words: &[u32], numbers: &mut [T]) {
        T::standard_normal(encoding, words, numbers);
        numbers.iter_mut().for_each(|z| *z = *z * self.deviation + self.mean);
    }
}

impl<T: Float> Distribution for LogNormal<T> {
    type Number = T;
    const IS_COSTLY: bool = true;

    fn numbers(encoding: Encoding) -> usize {
        Normal::<T>::numbers(encoding)
    }

    fn convert(&self, encoding: Encoding, words: &[u32], numbers: &mut [T]) {
        self.0.convert(encoding, words, numbers);
        numbers.iter_mut().for_each(|x| *x = x.exp());
    }
}

pub trait Float: Pod + Default + Send + Sync + Add<Output = Self> + Mul<Output = Self> {
    fn uniform(encoding: Encoding, words: &[u32], numbers: &mut [Self]);
    fn standard_normal(encoding: Encoding, words: &[u32], numbers: &mut [Self]);
    fn exp(self) -> Self;
}

impl Float for f32 {
    fn uniform(encoding: Encoding, words: &[u32], numbers: &mut [f32]) {
        match encoding {
            Encoding::Bits | Encoding::Fraction32 => map(words, numbers, |[x]| [single(x, 1.0)]),
            Encoding::Residue => map(words, numbers, |[z]| [residue(z) as f32]),
            Encoding::Fraction64 => map(words, numbers, |[_, high]| [single(high, 1.0)]),
        }
    }

    fn standard_normal(encoding: Encoding, words: &[u32], numbers: &mut [f32]) {
        let box_muller = |u: f32, angle: f32| {
            let (radius, (sine, cosine)) = ((-2.0 * u.ln()).sqrt(), angle.sin_cos());
            [radius * sine, radius * cosine]
        };
        let quantile = |x| [quantile(u64::from(x), 32, |tail| single(tail as u32, 1.0).into()) as f32];
        match encoding {
            Encoding::Bits => map(words, numbers, |[x, y]| box_muller(single(x, 1.0), single(y, TAU as f32))),
            Encoding::Residue => {
                map(words, numbers, |[x, y]| box_muller(residue(x) as f32, residue(y) as f32 * TAU as f32))
            }
            Encoding::Fraction32 => map(words, numbers, |[x]| quantile(x)),
            Encoding::Fraction64 => map(words, numbers, |[_, high]| quantile(high)),
        }
    }

    fn exp(self) -> f32 {
        self.exp()
    }
}

impl Float for f64 {
    fn uniform(encoding: Encoding, words: &[u32], numbers: &mut [f64]) {
        match encoding {
            Encoding::Bits => map(words, numbers, |[x, y]| [double(overlap(x, y))]),
            Encoding::Residue => map(words, numbers, |[z]| [residue(z)]),
            Encoding::Fraction32 => map(words, numbers, |[x]| [(f64::from(x) + 1.0) * ULP_32]),
            Encoding::Fraction64 => map(words, numbers, |[low, high]| [double(join(low, high) >> 11)]),
        }
    }

    fn standard_normal(encoding: Encoding, words: &[u32], numbers: &mut [f64]) {
        let box_muller = |u: f64, v: f64| {
            let (radius, (sine, cosine)) = ((-2.0 * u.ln()).sqrt(), (v * TAU).sin_cos());
            [radius * sine, radius * cosine]
        };
        match encoding {
            Encoding::Bits => {
                map(words, numbers, |[a, b, c, d]| box_muller(double(overlap(a, b)), double(overlap(c, d))))
            }
            Encoding::Residue => map(words, numbers, |[x, y]| box_muller(residue(x), residue(y))),
            Encoding::Fraction32 => {
                map(words, numbers, |[x]| [quantile(x.into(), 32, |tail| (tail as f64 + 0.5) * ULP_32)])
            }
            Encoding::Fraction64 => map(words, numbers, |[low, high]| [quantile(join(low, high) >> 11, 53, double)]),
        }
    }

    fn exp(self) -> f64 {
        self.exp()
    }
}

/// Turns each `W` words into `N` numbers.
fn map<T, const W: usize, const N: usize>(words: &[u32], numbers: &mut [T], convert: impl Fn([u32; W]) -> [T; N]) {
    for (words, numbers) in words.as_chunks().0.iter().zip(numbers.as_chunks_mut().0) {
        *numbers = convert(*words);
    }
}

/// The middle of step `x` of 2^32 from 0 to `range`.
fn single(x: u32, range: f32) -> f32 {
    let step = range * ULP_32 as f32;
    x as f32 * step + step / 2.0
}

/// The middle of step `x` of 2^53 from 0 to 1.
fn double(x: u64) -> f64 {
    (x as i64 as f64 + 0.5) * ULP_53
}

fn residue(z: u32) -> f64 {
    f64::from(z) * (1.0 / M1 as f64)
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// 53 bits from two words.
fn overlap(x: u32, y: u32) -> u64 {
    u64::from(x) ^ u64::from(y) << 21
}

/// The normal quantile of a fraction of so many `bits`. The upper half mirrors the lower, whose floats are finer.
fn quantile(x: u64, bits: u32, probability: impl Fn(u64) -> f64) -> f64 {
    let mirrored = (1 << bits) - 1 - x;
    let magnitude = SQRT_2 * erfc_inv(2.0 * probability(x.min(mirrored)));
    if x > mirrored { magnitude } else { -magnitude }
}
