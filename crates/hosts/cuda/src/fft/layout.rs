//! Where the elements of a transform lie in a buffer.

use bytemuck::Pod;
use crosswarp::Buffer;

/// An array of numbers, or of pairs of them, in rows that may be padded and spread out. Distances count numbers.
pub struct Layout {
    /// The array's extents, the fastest last.
    shape: Vec<usize>,
    /// The extents of the larger array that it is a corner of.
    embedding: Vec<usize>,
    /// The numbers in an element.
    parts: usize,
    stride: usize,
    /// From one array of a batch to the next.
    distance: usize,
}

/// An "advanced data layout", as a plan is given it. Its distances count elements.
#[derive(Clone)]
pub struct Spacing {
    pub embedding: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

impl Spacing {
    pub fn packed(embedding: Vec<usize>) -> Self {
        Self { distance: embedding.iter().product(), embedding, stride: 1 }
    }
}

impl Layout {
    pub fn new(shape: Vec<usize>, parts: usize, Spacing { embedding, stride, distance }: Spacing) -> Self {
        Self { shape, embedding, parts, stride: stride * parts, distance: distance * parts }
    }

    /// The numbers from the start of a batch to its end, unless they are beyond counting.
    pub fn reach(&self, batch: usize) -> Option<usize> {
        let mut axes = self.shape.iter().zip(&self.embedding);
        let last =
            axes.try_fold(0, |index: usize, (size, extent)| index.checked_mul(*extent)?.checked_add(size - 1))?;
        last.checked_mul(self.stride)?.checked_add(self.distance.checked_mul(batch - 1)?)?.checked_add(self.parts)
    }

    /// Packs array `member` of the batch that starts at byte `start`.
    pub fn read<T: Pod>(&self, buffer: &Buffer, start: u64, member: usize, data: &mut Vec<T>) -> crosswarp::Result<()> {
        data.resize(self.shape.iter().product::<usize>() * self.parts, T::zeroed());
        let mut runs = data.chunks_mut(self.run()).zip(self.offsets::<T>(member));
        runs.try_for_each(|(run, offset)| buffer.read(start + offset, run))
    }

    pub fn write<T: Pod>(&self, buffer: &Buffer, start: u64, member: usize, data: &[T]) -> crosswarp::Result<()> {
        data.chunks(self.run())
            .zip(self.offsets::<T>(member))
            .try_for_each(|(run, offset)| buffer.write(start + offset, run))
    }

    /// How many numbers lie next to each other.
    fn run(&self) -> usize {
        self.parts * self.shape.last().filter(|_| self.stride == self.parts).unwrap_or(&1)
    }

    /// The byte at which each run starts.
    fn offsets<T>(&self, member: usize) -> impl Iterator<Item = u64> {
        (0..).step_by(self.run() / self.parts).map(move |element| {
            let axes = self.shape.iter().zip(&self.embedding).rev();
            let (_, index, _) =
                axes.fold((element, 0, 1), |(rest, index, scale): (usize, usize, usize), (size, extent)| {
                    (rest / size, index + rest % size * scale, scale.saturating_mul(*extent))
                });
            ((member * self.distance + index * self.stride) * size_of::<T>()) as u64
        })
    }
}
