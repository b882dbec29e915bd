//! A generator's settings and position, and which words each call takes from its source.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::distribution::{Distribution, Encoding};
use super::subsequences::Subsequences;
use super::{LENGTH_NOT_MULTIPLE, OUT_OF_RANGE, TYPE_ERROR, mrg, philox, sobol, xorwow};
use crate::library::StreamHandle;
use crosswarp_api::abi::Result;

/// The values of `curandOrdering_t`.
const BEST: u32 = 100;
const DEFAULT: u32 = 101;
const SEEDED: u32 = 102;
const LEGACY: u32 = 103;
/// Lets the library choose an order that suits the device. Here that is the default one.
const DYNAMIC: u32 = 104;
const QUASI_DEFAULT: u32 = 201;

/// How many numbers are made at a time, and how many of those one core makes if they are costly.
const CHUNK: usize = 1 << 16;
const GRAIN: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    Xorwow,
    Mrg32k3a,
    Philox,
    Sobol32,
    Sobol64,
}

/// Where the numbers go.
#[derive(Clone, Copy)]
pub enum Place {
    Host,
    Device(StreamHandle),
}

/// Gives the words of a sequence of *turns*. A turn makes one number, a normal pair, or Philox's four numbers.
pub trait Source: Send {
    /// Fills `words` with those of the turns from `first` on, `width` for each.
    fn take(&mut self, first: u64, width: usize, words: &mut [u32]);

    /// As [`Source::take`] for one turn, which the next call will take again.
    fn peek(&mut self, turn: u64, words: &mut [u32]) {
        self.take(turn, words.len(), words);
    }
}

type SharedSource = Arc<Mutex<dyn Source>>;

pub struct Generator {
    pub place: Place,
    algorithm: Algorithm,
    seed: u64,
    ordering: u32,
    dimensions: usize,
    /// Counts turns, except that Philox counts numbers and Sobol points.
    offset: u64,
    /// The offset that a new seed starts at, unless it is 0. cuRAND adds each finished turn to the offset that was set,
    /// so for Philox it falls behind.
    resumption: u64,
    /// Made on first use. Work that is still in a stream keeps the source that it was asked of.
    source: Option<SharedSource>,
}

impl Generator {
    /// `kind` is a `curandRngType_t`.
    pub fn new(kind: u32, place: Place) -> Result<Self> {
        let algorithm = match kind {
            100 | 101 => Algorithm::Xorwow,
            121 => Algorithm::Mrg32k3a,
            161 => Algorithm::Philox,
            200 | 201 => Algorithm::Sobol32,
            203 => Algorithm::Sobol64,
            141 => return Err(TYPE_ERROR.lacking("cuRAND's MTGP32 generator")),
            142 => return Err(TYPE_ERROR.lacking("cuRAND's MT19937 generator")),
            202 | 204 => return Err(TYPE_ERROR.lacking("a scrambled Sobol sequence")),
            _ => return Err(TYPE_ERROR),
        };
        Ok(Self { place, algorithm, seed: 0, ordering: DEFAULT, dimensions: 1, offset: 0, resumption: 0, source: None })
    }

    pub fn set_seed(&mut self, seed: u64) -> Result {
        TYPE_ERROR.unless(!self.is_quasi())?;
        if std::mem::replace(&mut self.seed, seed) != seed {
            self.reseed();
        }
        Ok(())
    }

    pub fn set_offset(&mut self, offset: u64) -> Result {
        if self.algorithm == Algorithm::Xorwow && offset.checked_add(xorwow::SUBSEQUENCES as u64).is_none() {
            return Err(OUT_OF_RANGE.because("cuRAND's XORWOW overflows at an offset within 4,096 of 2^64"));
        }
        (self.offset, self.resumption, self.source) = (offset, offset, None);
        Ok(())
    }

    pub fn set_ordering(&mut self, ordering: u32) -> Result {
        OUT_OF_RANGE.unless(match ordering {
            _ if self.is_quasi() => ordering == QUASI_DEFAULT,
            BEST | DEFAULT | LEGACY => true,
            SEEDED => self.algorithm == Algorithm::Xorwow,
            DYNAMIC => matches!(self.place, Place::Device(_)),
            _ => false,
        })?;
        if std::mem::replace(&mut self.ordering, ordering) != ordering {
            self.reseed();
        }
        Ok(())
    }

    pub fn set_dimensions(&mut self, dimensions: usize) -> Result {
        TYPE_ERROR.unless(self.is_quasi())?;
        OUT_OF_RANGE.unless((1..=sobol::MAX_DIMENSIONS).contains(&dimensions))?;
        self.dimensions = dimensions;
        Ok(())
    }

    /// Has the state made anew on its next use.
    pub fn reseed(&mut self) {
        self.source = None;
        if self.resumption > 0 {
            self.offset = self.resumption;
        }
    }

    /// Whether this generator makes `count` such numbers.
    pub fn admit<D: Distribution>(&self, count: usize) -> Result {
        TYPE_ERROR.unless(D::suits(self.encoding()))?;
        LENGTH_NOT_MULTIPLE.unless(count.is_multiple_of(self.dimensions * self.multiple::<D>()))
    }

    /// How many numbers are stored together. Philox can give half of a pair.
    pub fn multiple<D: Distribution>(&self) -> usize {
        if self.algorithm == Algorithm::Philox { 1 } else { D::numbers(self.encoding()) }
    }

    /// Moves past the next `count` numbers, and gives the means to make them.
    pub fn draw<D: Distribution>(&mut self, count: usize, distribution: D) -> Draw<D> {
        let (encoding, offset) = (self.encoding(), self.offset);
        let mut numbers = D::numbers(encoding);
        let (source, first, skipped, advance): (SharedSource, _, _, _) = match self.algorithm {
            Algorithm::Sobol32 | Algorithm::Sobol64 => {
                let points = count / self.dimensions;
                (Arc::new(Mutex::new(sobol::Points::new(self.dimensions, offset, points))), 0, 0, points)
            }
            Algorithm::Philox => {
                numbers = philox::NUMBERS;
                (self.source(), offset / numbers as u64, offset as usize % numbers, count)
            }
            _ => (self.source(), offset, 0, count / numbers),
        };
        self.offset = offset.wrapping_add(advance as u64);
        self.resumption = self.resumption.wrapping_add(((skipped + count) / (numbers * self.dimensions)) as u64);
        let width = D::words(encoding) * numbers / D::numbers(encoding);
        Draw { source, distribution, encoding, first, width, numbers, skipped, count }
    }

    /// Of a pseudo-random generator.
    fn source(&mut self) -> SharedSource {
        fn share(source: impl Source + 'static) -> SharedSource {
            Arc::new(Mutex::new(source))
        }
        let Self { algorithm, seed, ordering, offset, .. } = *self;
        Arc::clone(self.source.get_or_insert_with(|| match algorithm {
            Algorithm::Xorwow if ordering == SEEDED => share(xorwow::seeded(seed, offset)),
            Algorithm::Xorwow => share(Subsequences::<xorwow::Xorwow>::new(seed, offset, xorwow::SUBSEQUENCES)),
            Algorithm::Mrg32k3a => {
                let count = if ordering == LEGACY { mrg::LEGACY_SUBSEQUENCES } else { mrg::SUBSEQUENCES };
                share(Subsequences::<mrg::Mrg>::new(seed, offset, count))
            }
            _ => share(philox::Philox::new(seed, offset / philox::NUMBERS as u64)),
        }))
    }

    fn is_quasi(&self) -> bool {
        matches!(self.algorithm, Algorithm::Sobol32 | Algorithm::Sobol64)
    }

    fn encoding(&self) -> Encoding {
        match self.algorithm {
            Algorithm::Xorwow | Algorithm::Philox => Encoding::Bits,
            Algorithm::Mrg32k3a => Encoding::Residue,
            Algorithm::Sobol32 => Encoding::Fraction32,
            Algorithm::Sobol64 => Encoding::Fraction64,
        }
    }
}

/// The numbers of one call.
pub struct Draw<D> {
    source: SharedSource,
    distribution: D,
    encoding: Encoding,
    first: u64,
    /// The words that a turn takes, and the numbers that it makes.
    width: usize,
    numbers: usize,
    /// How many numbers of the first turn an earlier call gave.
    skipped: usize,
    count: usize,
}

impl<D: Distribution> Draw<D> {
    /// Gives `write` runs of numbers, each with the index of its first.
    pub fn run(&self, mut write: impl FnMut(usize, &[D::Number]) -> Result) -> Result {
        let Self { encoding, width, numbers: per_turn, skipped, .. } = *self;
        let (mut source, end) = (self.source.lock(), skipped + self.count);
        let (mut words, mut numbers) = (Vec::new(), Vec::new());
        for start in (0..end).step_by(CHUNK) {
            let length = CHUNK.min(end - start);
            let (turn, turns) = (self.first.wrapping_add((start / per_turn) as u64), length.div_ceil(per_turn));
            words.resize(turns * width, 0);
            let (whole, unfinished) = words.split_at_mut(length / per_turn * width);
            source.take(turn, width, whole);
            if !unfinished.is_empty() {
                source.peek(turn.wrapping_add(turns as u64 - 1), unfinished);
            }
            numbers.resize(turns * per_turn, D::Number::default());
            if D::IS_COSTLY && length >= 2 * GRAIN {
                let runs = words.par_chunks(GRAIN / per_turn * width).zip(numbers.par_chunks_mut(GRAIN));
                runs.for_each(|(words, numbers)| self.distribution.convert(encoding, words, numbers));
            } else {
                self.distribution.convert(encoding, &words, &mut numbers);
            }
            write(start.saturating_sub(skipped), &numbers[skipped.saturating_sub(start)..length])?;
        }
        Ok(())
    }
}
