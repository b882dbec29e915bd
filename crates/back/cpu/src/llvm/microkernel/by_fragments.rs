//! Blocks whose registers hold sums as the fragments of `Layout::Mma` do: four columns of a *band* of neighbouring rows.
//!
//! ```text
//! sums     d00 d02 d04 d06   d10 d12 d14 d16   ...
//! left     a0k a0k a0k a0k   a1k a1k a1k a1k   ...     a shuffle within each 16 bytes of a register
//! right    bk0 bk2 bk4 bk6   bk0 bk2 bk4 bk6   ...     a broadcast from the panel
//! ```
//!
//! So the sums need no shuffling, and the left factor is unpacked in registers, four granules of each row at a time.

use crosswarp_ir::{OrBug, Type};
use itertools::Itertools;

use super::{LINES, Microkernel, RUNS, divide};
use crate::llvm::located::Places;
use crate::llvm::ops::*;
use crate::llvm::text::{Reg, Ty};

#[derive(Clone, Copy)]
struct Band {
    /// Its tile, counted down the sums, and its first line there.
    down: Reg,
    line: Reg,
}

impl Microkernel<'_> {
    /// `first_column` counts tiles.
    pub(super) fn block_by_fragments(&self, panel: Reg, [first_row, first_column]: [Reg; 2]) {
        let (w, run, ty) = (self.w, self.word.times(RUNS as u32), self.word.times((self.band_rows() * RUNS) as u32));
        let bands = (0..self.block.rows).step_by(self.band_rows()).map(|row| self.band(first_row, row)).collect_vec();
        let places = || {
            let values = (0..2 * self.block.tiles).cartesian_product(&bands);
            values.map(move |(index, band)| {
                let slot = w.load(Ty::I32, w.offset(self.slots_from(band.down, first_column), 4 * index));
                w.index(w.index(self.frame, band.line, run.bytes() as u64), slot, 1)
            })
        };
        let mut totals = match self.product.left.sum_type() {
            Type::F64 => places().map(|place| Some(w.load(ty, place))).collect(),
            _ => vec![None; 2 * self.block.tiles * bands.len()],
        };
        let mut step = 0;
        for deep in 0..self.product.depth {
            let quartets = bands.iter().map(|&band| self.quartets(band, deep)).collect_vec();
            for quartet in 0..self.packing.granules() {
                let words =
                    quartets.iter().map(|it| self.packing.unpack(w, self.product.left, it[quartet])).collect_vec();
                for (granule, word) in (0..RUNS as u32).cartesian_product(0..self.packing.words()) {
                    let spread =
                        |it: Reg| w.shuffle(it, it, (0..ty.count()).map(|at| Some(at - at % RUNS as u32 + granule)));
                    let left = words.iter().map(|it| spread(it[word])).collect_vec();
                    for (index, totals) in totals.chunks_mut(bands.len()).enumerate() {
                        let right = w.load(run, w.offset(panel, step * self.panel_row().bytes() + index * run.bytes()));
                        let right = w.shuffle(right, right, (0..ty.count()).map(|at| Some(at % RUNS as u32)));
                        totals
                            .iter_mut()
                            .zip(&left)
                            .for_each(|(it, &left)| *it = Some(self.multiply_add(left, right, *it)));
                    }
                    // LLVM would put the steps of one sum next to each other, where each waits for the last.
                    w.compute_here(totals.iter().flatten().copied());
                    step += 1;
                }
            }
        }
        totals
            .into_iter()
            .zip(places())
            .for_each(|(total, place)| self.add(total.or_bug("a product has steps"), place));
    }

    fn band_rows(&self) -> usize {
        (self.w.machine.register_elements(self.word.bytes() as u32) as usize / RUNS).max(1)
    }

    /// The band that starts at a `row` of the block.
    fn band(&self, first_row: Reg, row: usize) -> Band {
        let (w, (down, line)) = (self.w, divide(self.w, first_row, LINES));
        let line = if self.block.rows < LINES { line } else { Ty::I64.constant(0) };
        Band { down: w.binary(Add, down, (row / LINES) as i64), line: w.binary(Add, line, (row % LINES) as i64) }
    }

    /// Cuts the band's lines in one tile of the left factor into vectors that have four granules of each row.
    fn quartets(&self, Band { down, line }: Band, deep: u8) -> Vec<Reg> {
        let (w, [source, ..], rows) = (self.w, self.sources, self.band_rows());
        let lines =
            self.lines(source, w.binary(Add, w.binary(Mul, down, i64::from(self.product.depth)), i64::from(deep)));
        let (places, granule) = (|| (0..rows).cartesian_product(0..RUNS).collect_vec(), self.packing.granule());
        let starts = (0..self.packing.granules() * RUNS).step_by(RUNS);
        if source.is_transposed {
            let lines = Places { base: w.index(lines.base, line, granule.bytes() as u64), ..lines };
            let quartet = |start| {
                let all = w.concatenate(
                    (start..start + RUNS).map(|at| w.load(granule.times(rows as u32), lines.of_lane(w, at))),
                );
                w.shuffle(all, all, places().into_iter().map(|(row, at)| Some((at * rows + row) as u32)))
            };
            return starts.map(quartet).collect();
        }
        // With the even rows in one vector and the odd in another, no granule leaves its 16 bytes of a register.
        let (lines, length) = (lines.skipping(w, line), self.line_ty().count() as usize);
        let [even, odd] =
            [0, 1.min(rows - 1)].map(|first| w.concatenate((first..rows).step_by(2).map(|row| self.line(lines, row))));
        let index = |row: usize, at: usize| Some((row % 2 * even.ty.count() as usize + row / 2 * length + at) as u32);
        starts.map(|start| w.shuffle(even, odd, places().into_iter().map(|(row, at)| index(row, start + at)))).collect()
    }
}
