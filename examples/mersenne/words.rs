//! Residues modulo 2^p - 1 as weighted words, whose cyclic convolution is their product.
//!
//! This is Crandall and Fagin's irrational-base discrete weighted transform.

use num_bigint::BigUint;

/// Where each word of a residue lies.
pub struct Layout {
    pub modulus: BigUint,
    words: Vec<Word>,
}

struct Word {
    start: u64,
    width: u32,
    weight: f64,
}

impl Layout {
    /// Word k starts at bit ceil(p k / count), and its weight is 2 to the power of what that ceiling added.
    pub fn new(exponent: u32, count: usize) -> Self {
        let (p, count) = (u64::from(exponent), count as u64);
        let word = |k: u64| {
            let [start, end] = [k, k + 1].map(|k| (p * k).div_ceil(count));
            Word { start, width: (end - start) as u32, weight: ((start * count - p * k) as f64 / count as f64).exp2() }
        };
        Self { modulus: (BigUint::from(1u8) << p) - 1u8, words: (0..count).map(word).collect() }
    }

    /// The balanced words of a residue.
    pub fn split(&self, residue: &BigUint) -> Vec<i64> {
        let bits =
            |word: &Word| (0..word.width).map(|bit| i64::from(residue.bit(word.start + u64::from(bit))) << bit).sum();
        self.balance(self.words.iter().map(bits).collect())
    }

    /// The residue that balanced words stand for.
    pub fn join(&self, values: &[i64]) -> BigUint {
        // Words of one sign do not overlap, so each sign's sum is just their bits.
        let [positive, negative] = [1, -1].map(|sign| {
            let mut sum = BigUint::ZERO;
            for (word, value) in self.words.iter().zip(values) {
                let size = (sign * value).max(0);
                let ones = (0..word.width).filter(|bit| size >> bit & 1 == 1);
                ones.for_each(|bit| sum.set_bit(word.start + u64::from(bit), true));
            }
            sum
        });
        if positive >= negative { positive - negative } else { &self.modulus + positive - negative }
    }

    pub fn weigh(&self, values: &[i64]) -> Vec<f64> {
        self.words.iter().zip(values).map(|(word, &value)| value as f64 * word.weight).collect()
    }

    /// The balanced words of a convolution, and the furthest that any term was from a whole number.
    pub fn round(&self, convolution: &[f64]) -> (Vec<i64>, f64) {
        let terms = self.words.iter().zip(convolution).map(|(word, term)| term / word.weight);
        // A term this large has no fraction left to judge it by.
        let terms = terms.map(|term| if term.abs() < (1u64 << 51) as f64 { term } else { 0.5 });
        let error = terms.clone().map(|term| (term - term.round()).abs()).fold(0.0, f64::max);
        (self.balance(terms.map(|term| term.round() as i64).collect()), error)
    }

    /// Carries until no word is larger than half its base. Words of both signs keep the convolution's terms small.
    fn balance(&self, mut values: Vec<i64>) -> Vec<i64> {
        let mut carry = 0;
        // As 2^p is 1, the carry out of the last word goes into the first.
        for (visited, index) in (0..values.len()).cycle().enumerate() {
            if visited >= values.len() && carry == 0 {
                break;
            }
            let (sum, width) = (values[index] + carry, self.words[index].width);
            carry = sum.signum() * ((sum.abs() + (1 << (width - 1)) - 1) >> width);
            values[index] = sum - (carry << width);
        }
        values
    }
}
