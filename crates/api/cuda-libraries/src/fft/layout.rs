//! Where the elements of a transform lie in memory.

use bytemuck::Pod;

use crate::library::Region;
use crosswarp_api::abi::Result;

/// A batch of arrays of numbers, or of pairs of them, in rows that may be padded and spread out. Distances count
/// numbers.
#[derive(PartialEq, Eq)]
pub struct Layout {
    /// An array's extents, the fastest last.
    shape: Vec<usize>,
    /// The extents of the larger array that it is a corner of.
    embedding: Vec<usize>,
    /// The numbers in an element.
    parts: usize,
    stride: usize,
    /// From one array to the next.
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
        Self { shape, embedding, parts, stride: stride.saturating_mul(parts), distance: distance.saturating_mul(parts) }
    }

    /// The numbers in one array.
    pub fn numbers(&self) -> usize {
        self.shape.iter().product::<usize>() * self.parts
    }

    /// The numbers from the start of a batch to its end, unless they are beyond counting.
    pub fn reach(&self, batch: usize) -> Option<usize> {
        let mut axes = self.shape.iter().zip(&self.embedding);
        let last =
            axes.try_fold(0, |index: usize, (size, extent)| index.checked_mul(*extent)?.checked_add(size - 1))?;
        last.checked_mul(self.stride)?.checked_add(self.distance.checked_mul(batch - 1)?)?.checked_add(self.parts)
    }

    /// Whether, in place, writing one array in `output` surely leaves the others of this layout as they are.
    pub fn is_safe_in_place(&self, output: &Self) -> bool {
        let is_confined = |layout: &Self| layout.reach(1).is_some_and(|reach| reach <= self.distance);
        self == output || self.distance == output.distance && is_confined(self) && is_confined(output)
    }

    /// Packs array `member` of the batch into `data`.
    pub fn read<T: Pod>(&self, region: &Region, member: usize, data: &mut [T]) -> Result {
        data.chunks_mut(self.run()).zip(self.starts(member)).try_for_each(|(run, start)| region.read(start, run))
    }

    pub fn write<T: Pod>(&self, region: &Region, member: usize, data: &[T]) -> Result {
        data.chunks(self.run()).zip(self.starts(member)).try_for_each(|(run, start)| region.write(start, run))
    }

    /// How many numbers lie next to each other.
    fn run(&self) -> usize {
        self.parts * self.shape.last().filter(|_| self.stride == self.parts).unwrap_or(&1)
    }

    /// The number at which each run starts.
    fn starts(&self, member: usize) -> impl Iterator<Item = usize> {
        (0..).step_by(self.run() / self.parts).map(move |element| {
            let axes = self.shape.iter().zip(&self.embedding).rev();
            let (_, index, _) =
                axes.fold((element, 0, 1), |(rest, index, scale): (usize, usize, usize), (size, extent)| {
                    (rest / size, index + rest % size * scale, scale.saturating_mul(*extent))
                });
            member * self.distance + index * self.stride
        })
    }
}
