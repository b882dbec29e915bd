//! MRG32k3a, from L'Ecuyer's "Good parameters and implementations for combined multiple recursive random number
//! generators" (1999): the difference of two linear recurrences of order three.

use std::sync::LazyLock;

use super::subsequences::Recurrence;

pub const SUBSEQUENCES: usize = 81_920;
pub const LEGACY_SUBSEQUENCES: usize = 4096;
/// Subsequences are 2^76 words apart.
const JUMP: usize = 76;

pub const M1: u64 = (1 << 32) - 209;
const M2: u64 = (1 << 32) - 22_853;
const A12: u64 = 1_403_580;
const A13: u64 = 810_728;
const A21: u64 = 527_612;
const A23: u64 = 1_370_589;

/// The last three terms of a recurrence, the oldest first.
type Vector = [u32; 3];

/// The rows of a matrix of integers modulo `M`.
struct Matrix<const M: u64>([Vector; 3]);

/// Element *k* takes 2^*k* steps of each recurrence.
static POWERS: LazyLock<Vec<(Matrix<M1>, Matrix<M2>)>> = LazyLock::new(|| {
    let step = (Matrix::companion([M1 - A13, A12, 0]), Matrix::companion([M2 - A23, 0, A21]));
    std::iter::successors(Some(step), |(first, second)| Some((first.square(), second.square())))
        .take(JUMP + 1)
        .collect()
});

impl<const M: u64> Matrix<M> {
    fn companion(coefficients: [u64; 3]) -> Self {
        Self([[0, 1, 0], [0, 0, 1], coefficients.map(|coefficient| coefficient as u32)])
    }

    fn dot(a: Vector, b: Vector) -> u32 {
        ((0..3).map(|index| u64::from(a[index]) * u64::from(b[index]) % M).sum::<u64>() % M) as u32
    }

    fn apply(&self, vector: Vector) -> Vector {
        self.0.map(|row| Self::dot(row, vector))
    }

    fn square(&self) -> Self {
        Self(self.0.map(|row| [0, 1, 2].map(|column| Self::dot(row, self.0.map(|row| row[column])))))
    }
}

#[derive(Clone, Copy)]
pub struct Mrg(Vector, Vector);

impl Mrg {
    fn skip(self, log_steps: usize) -> Self {
        let (first, second) = &POWERS[log_steps];
        Self(first.apply(self.0), second.apply(self.1))
    }
}

impl Recurrence for Mrg {
    fn new(seed: u64, skipped: u64) -> Self {
        // cuRAND multiplies the customary initial state by the seed's scrambled halves.
        let (low, high) =
            if seed == 0 { (1, 1) } else { (seed as u32 ^ 0x5555_5555, (seed >> 32) as u32 ^ 0xaaaa_aaaa) };
        let terms = |factors: Vector, modulus| factors.map(|factor| (u64::from(factor) * 12_345 % modulus) as u32);
        let start = Self(terms([low, high, low], M1), terms([high, low, high], M2));
        (0..64).filter(|bit| skipped >> bit & 1 == 1).fold(start, Self::skip)
    }

    fn jump(&self) -> Self {
        self.skip(JUMP)
    }

    /// From 1 to `M1`.
    fn next(&mut self) -> u32 {
        let Self([x0, x1, x2], [y0, y1, y2]) = *self;
        let x = (A12 * u64::from(x1) + A13 * (M1 - u64::from(x0))) % M1;
        let y = (A21 * u64::from(y2) + A23 * (M2 - u64::from(y0))) % M2;
        *self = Self([x1, x2, x as u32], [y1, y2, y as u32]);
        (x + M1 * u64::from(x <= y) - y) as u32
    }
}
