//! XORWOW, from Marsaglia's "Xorshift RNGs" (2003): a xorshift generator of 160 bits, plus a Weyl sequence.
//!
//! The xorshift is linear over GF(2), so skipping ahead is a product with a power of its matrix.

use std::sync::LazyLock;

use super::subsequences::{Recurrence, Subsequences};

pub const SUBSEQUENCES: usize = 4096;
/// Subsequences are 2^67 words apart.
const JUMP: usize = 67;
const WEYL_STEP: u32 = 362_437;

type Vector = [u32; 5];

/// The image of each bit of a vector.
struct Matrix([Vector; 160]);

/// Element *k* takes 2^*k* steps.
static POWERS: LazyLock<Vec<Matrix>> = LazyLock::new(|| {
    let unit = |bit: usize| std::array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32));
    let step = Matrix(std::array::from_fn(|bit| shift(unit(bit))));
    let square = |matrix: &Matrix| Some(Matrix(matrix.0.map(|image| matrix.apply(image))));
    std::iter::successors(Some(step), square).take(JUMP + 1).collect()
});

impl Matrix {
    fn apply(&self, vector: Vector) -> Vector {
        let mut sum = [0; 5];
        for (mut bits, images) in vector.into_iter().zip(self.0.as_chunks::<32>().0) {
            while bits != 0 {
                let image = images[bits.trailing_zeros() as usize];
                sum = std::array::from_fn(|word| sum[word] ^ image[word]);
                bits &= bits - 1;
            }
        }
        sum
    }
}

fn shift([x, y, z, w, v]: Vector) -> Vector {
    let t = x ^ x >> 2;
    [y, z, w, v, v ^ v << 4 ^ t ^ t << 1]
}

#[derive(Clone, Copy)]
pub struct Xorwow {
    vector: Vector,
    weyl: u32,
}

impl Recurrence for Xorwow {
    fn new(seed: u64, skipped: u64) -> Self {
        // cuRAND scrambles each half of the seed, and mixes both into the paper's initial state.
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let start = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        let bits = (0..64).filter(|bit| skipped >> bit & 1 == 1);
        let weyl = [low, high, WEYL_STEP.wrapping_mul(skipped as u32)].into_iter().fold(6_615_241, u32::wrapping_add);
        Self { vector: bits.fold(start, |vector, bit| POWERS[bit].apply(vector)), weyl }
    }

    /// The Weyl sequence's period divides the jump.
    fn jump(&self) -> Self {
        Self { vector: POWERS[JUMP].apply(self.vector), weyl: self.weyl }
    }

    fn next(&mut self) -> u32 {
        *self = Self { vector: shift(self.vector), weyl: self.weyl.wrapping_add(WEYL_STEP) };
        self.vector[4].wrapping_add(self.weyl)
    }
}

/// `CURAND_ORDERING_PSEUDO_SEEDED` gives each thread a seed of its own, in place of a subsequence.
pub fn seeded(seed: u64, offset: u64) -> Subsequences<Xorwow> {
    const SEED_STEP: u64 = 0x2f_d111;
    let count = SUBSEQUENCES as u64;
    let states = (0..count).map(|thread| Xorwow::new(seed.wrapping_add(thread * SEED_STEP), offset / count));
    Subsequences::mid_round(states.collect(), offset)
}
