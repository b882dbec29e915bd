//! Sobol's sequence in Gray-code order, with the direction numbers of Joe and Kuo's "Constructing Sobol sequences with
//! better two-dimensional projections" (2008), which the `sobol` crate holds.

use std::sync::LazyLock;

use sobol::Sobol;
use sobol::params::JoeKuoD6;

use super::generator::Source;

pub const MAX_DIMENSIONS: usize = 20_000;

/// The direction vectors of at least so many dimensions. The smaller tables are quicker to make.
pub fn vectors(dimensions: usize) -> &'static [[u64; 64]] {
    fn table(dimensions: usize, parameters: &JoeKuoD6) -> Vec<u64> {
        Sobol::<u64>::init_direction_vals(dimensions, 64, parameters).concat()
    }
    static FEW: LazyLock<Vec<u64>> = LazyLock::new(|| table(1000, &JoeKuoD6::standard()));
    static ALL: LazyLock<Vec<u64>> = LazyLock::new(|| table(MAX_DIMENSIONS, &JoeKuoD6::extended()));
    if dimensions <= 1000 { &FEW } else { &ALL }.as_chunks().0
}

/// Those of the 32-bit sequence, in all dimensions.
pub fn short_vectors() -> &'static [[u32; 32]] {
    static SHORT: LazyLock<Vec<[u32; 32]>> = LazyLock::new(|| {
        vectors(MAX_DIMENSIONS).iter().map(|long| std::array::from_fn(|bit| (long[bit] >> 32) as u32)).collect()
    });
    &SHORT
}

/// The coordinates of some consecutive points: all of the first dimension, then all of the second, and so on.
pub struct Points {
    vectors: &'static [[u64; 64]],
    first: u64,
    count: u64,
}

impl Points {
    pub fn new(dimensions: usize, first: u64, count: usize) -> Self {
        Self { vectors: vectors(dimensions), first, count: count as u64 }
    }
}

impl Source for Points {
    fn take(&mut self, mut turn: u64, width: usize, mut words: &mut [u32]) {
        // The sequence starts again when a point's index overflows its words.
        let bits = 32 * width as u32;
        while !words.is_empty() {
            let (vectors, point) = (&self.vectors[(turn / self.count) as usize], turn % self.count);
            let (run, rest) = words.split_at_mut(words.len().min((self.count - point) as usize * width));
            let mut index = self.first.wrapping_add(point) & u64::MAX >> (64 - bits);
            let gray = index ^ index >> 1;
            let mut x = (0..64).filter(|bit| gray >> bit & 1 == 1).fold(0, |x, bit| x ^ vectors[bit]);
            for words in run.chunks_exact_mut(width) {
                words[0] = x as u32;
                words[width - 1] = (x >> 32) as u32;
                x ^= vectors[index.trailing_ones().min(bits - 1) as usize];
                index = index.wrapping_add(1);
            }
            (turn, words) = (turn + (run.len() / width) as u64, rest);
        }
    }
}
