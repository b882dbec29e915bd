//! The order in which groups run.

use std::ops::Range;

use crate::machine::tuning::BAND_THREADS;

/// Numbers the groups band by band: some rows of the first plane, the same rows of the next, and so on.
pub struct Order {
    grid: [u64; 3],
    band_rows: u64,
}

impl Order {
    /// With X varying fastest, and Z slowest.
    pub fn ascending(grid: [u32; 3]) -> Self {
        Self { grid: grid.map(u64::from), band_rows: grid[1].into() }
    }

    /// So that a group runs soon after its neighbours along every axis.
    pub fn for_the_cache(grid: [u32; 3], block: [u32; 3]) -> Self {
        let row_threads = u64::from(grid[0]) * u64::from(block[0] * block[1]);
        Self { band_rows: (BAND_THREADS / row_threads).clamp(1, grid[1].into()), ..Self::ascending(grid) }
    }

    /// Cuts some consecutive numbers into stretches along X, each as its first group and its length.
    pub fn stretches(&self, mut numbers: Range<u64>) -> impl Iterator<Item = ([u32; 3], u32)> {
        let [width, height, depth] = self.grid;
        std::iter::from_fn(move || {
            let (row, x) = (numbers.clone().next()? / width, numbers.start % width);
            let length = (width - x).min(numbers.end - numbers.start);
            numbers.start += length;
            let top = row / (self.band_rows * depth) * self.band_rows;
            let (in_band, rows) = (row - top * depth, self.band_rows.min(height - top));
            Some(([x, top + in_band % rows, in_band / rows].map(|coordinate| coordinate as u32), length as u32))
        })
    }
}

#[cfg(test)]
mod tests {
    use crosswarp_ir::{EntityRef, KernelId};
    use crosswarp_runtime::Launch;
    use itertools::Itertools;

    use super::*;

    #[test]
    fn bands_reach_each_group_once() {
        let launch = Launch::new(KernelId::new(0), [3, 7, 4], [1024, 1, 1], Vec::new());
        let order = Order::for_the_cache(launch.grid, launch.block);
        let stretches = [0..10, 10..11, 11..84].into_iter().flat_map(|run| order.stretches(run));
        let ids = stretches.flat_map(|([x, y, z], length)| (x..x + length).map(move |x| [x, y, z])).collect_vec();
        assert_eq!(ids[6], [0, 0, 1]);
        assert_eq!(
            ids.into_iter().sorted().collect_vec(),
            (0..84).map(|number| launch.group_id(number)).sorted().collect_vec()
        );
    }
}
