//! What a cuFFT plan computes.

use std::sync::Arc;

use parking_lot::Mutex;
use rustfft::FftDirection;

use super::layout::{Layout, Spacing};
use super::transform::{Real, Transform};
use super::{ALLOC_FAILED, INVALID_SIZE, INVALID_TYPE, INVALID_VALUE};
use crate::abi::Result;
use crate::driver::memory::Block;
use crate::driver::status::UNKNOWN;
use crate::driver::timeline::Work;

/// The values of `cufftType`.
pub const R2C: u32 = 0x2a;
pub const C2R: u32 = 0x2c;
pub const C2C: u32 = 0x29;
pub const D2Z: u32 = R2C | DOUBLE;
pub const Z2D: u32 = C2R | DOUBLE;
pub const Z2Z: u32 = C2C | DOUBLE;
const DOUBLE: u32 = 0x40;

pub struct Plan {
    pub kind: u32,
    sizes: Vec<usize>,
    batch: usize,
    /// Of the input and the output, unless they have the basic layout.
    spacings: Option<[Spacing; 2]>,
    engine: Precision,
}

enum Precision {
    Single(Arc<Engine<f32>>),
    Double(Arc<Engine<f64>>),
}

struct Engine<T> {
    transform: Transform<T>,
    /// Kept from one run to the next.
    arrays: Mutex<[Vec<T>; 2]>,
}

impl Plan {
    pub fn new(kind: u32, sizes: Vec<usize>, batch: usize, spacings: Option<[Spacing; 2]>) -> Result<Self> {
        INVALID_TYPE.unless(matches!(kind & !DOUBLE, R2C | C2R | C2C))?;
        INVALID_SIZE.unless(matches!(sizes.len(), 1..=3) && !sizes.contains(&0) && batch > 0)?;
        let elements = sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size as u64));
        // Two arrays of complex doubles, and the tables.
        ALLOC_FAILED.unless(elements.saturating_mul(48) <= crosswarp_guest::memory_bytes())?;
        let is_real = kind & !DOUBLE != C2C;
        let engine = match kind & DOUBLE {
            0 => Precision::Single(Engine::new(&sizes, is_real)),
            _ => Precision::Double(Engine::new(&sizes, is_real)),
        };
        Ok(Self { kind, sizes, batch, spacings, engine })
    }

    pub fn work(&self, input: u64, output: u64, direction: FftDirection) -> Result<Work> {
        let [from, to] = [(0, R2C), (1, C2R)]
            .map(|(side, real_in)| self.layout(side, self.kind & !DOUBLE == real_in, input == output));
        match &self.engine {
            Precision::Single(engine) => engine.work((input, from), (output, to), self.batch, direction),
            Precision::Double(engine) => engine.work((input, from), (output, to), self.batch, direction),
        }
    }

    /// In place, the rows of a real array are padded to the length of its spectrum's.
    fn layout(&self, side: usize, is_real: bool, is_in_place: bool) -> Layout {
        let with_row = |length: fn(usize) -> usize| {
            let mut shape = self.sizes.clone();
            shape.last_mut().into_iter().for_each(|last| *last = length(*last));
            shape
        };
        let shape = if is_real || self.kind & !DOUBLE == C2C { self.sizes.clone() } else { with_row(|n| n / 2 + 1) };
        let basic =
            || Spacing::packed(if is_real && is_in_place { with_row(|n| 2 * (n / 2 + 1)) } else { shape.clone() });
        let spacing = self.spacings.as_ref().map_or_else(basic, |spacings| spacings[side].clone());
        Layout::new(shape, if is_real { 1 } else { 2 }, spacing)
    }
}

impl<T: Real> Engine<T> {
    fn new(sizes: &[usize], is_real: bool) -> Arc<Self> {
        Arc::new(Self { transform: Transform::new(sizes, is_real), arrays: Mutex::default() })
    }

    fn work(
        self: &Arc<Self>,
        from: (u64, Layout),
        to: (u64, Layout),
        batch: usize,
        direction: FftDirection,
    ) -> Result<Work> {
        let find = |(address, layout): (u64, Layout)| {
            let bytes = layout.reach(batch).and_then(|numbers| numbers.checked_mul(size_of::<T>()));
            let found = bytes.and_then(|bytes| Block::holding(address, bytes as u64).ok());
            let outside = || INVALID_VALUE.because("the data of a Fourier transform is not within one allocation");
            found.map(|(block, start)| (block, start, layout)).ok_or_else(outside)
        };
        let (engine, (source, read_at, from), (target, write_at, to)) = (Arc::clone(self), find(from)?, find(to)?);
        Ok(Work::new(move || {
            let [data, spare] = &mut *engine.arrays.lock();
            let transform = |member| {
                from.read(&source.buffer, read_at, member, data)?;
                engine.transform.run(data, spare, direction);
                to.write(&target.buffer, write_at, member, data)
            };
            (0..batch).try_for_each(transform).or(Err(UNKNOWN))
        }))
    }
}
