//! Blocks whose registers hold sums as the fragments of `Layout::Mma` do: four columns of a *band* of neighbouring rows.
//!
//! ```text
//! sums     d00 d02 d04 d06   d10 d12 d14 d16   ...
//! left     a0k a0k a0k a0k   a1k a1k a1k a1k   ...     a shuffle within each 16 bytes of a register
//! right    bk0 bk2 bk4 bk6   bk0 bk2 bk4 bk6   ...     a broadcast of 16 bytes
//! ```
//!
//! So the sums need no shuffling, and the left factor is unpacked in registers, a *quartet* of granules from each row at a
//! time. So is the right factor, if a panel would serve only one block.

use crosswarp_ir::{OrBug, Type};
use itertools::Itertools;

use super::{COLUMNS, LINES, Microkernel, RUNS, divide};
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
    pub(super) fn block_by_fragments(&self, panel: Option<Reg>, [first_row, first_column]: [Reg; 2]) {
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
            let of_rows = bands.iter().map(|&band| self.of_rows(band, deep)).collect_vec();
            let values = (0..2 * self.block.tiles).filter(|_| panel.is_none());
            let of_columns = values.map(|index| self.of_columns(first_column, index, deep)).collect_vec();
            for quartet in 0..self.packing.granules() {
                let [rows, columns] =
                    [(&of_rows, self.product.left), (&of_columns, self.product.right)].map(|(all, format)| {
                        all.iter().map(|it| self.packing.unpack(w, format, it[quartet])).collect_vec()
                    });
                for (granule, word) in (0..RUNS).cartesian_product(0..self.packing.words()) {
                    let left = rows.iter().map(|it| self.pick(it[word], |row, _| row * RUNS + granule)).collect_vec();
                    for (index, totals) in totals.chunks_mut(bands.len()).enumerate() {
                        let place = |panel| w.offset(panel, step * self.panel_row().bytes() + index * run.bytes());
                        let right = match panel {
                            Some(panel) => self.pick(w.load(run, place(panel)), |_, column| column),
                            None => self.pick(columns[index][word], |_, column| granule * RUNS + column),
                        };
                        for (total, &left) in totals.iter_mut().zip(&left) {
                            *total = Some(self.multiply_add(left, right, *total));
                        }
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
            .for_each(|(total, place)| self.add_in_place(total.or_bug("a product has steps"), place));
    }

    /// Whether the right factor is better unpacked in registers. A panel of transposed tiles needs no shuffling, and costs little.
    pub(super) fn needs_no_panel(&self) -> bool {
        self.block.is_by_fragments
            && self.band_rows() == RUNS
            && self.block.rows == usize::from(self.product.rows) * LINES
            && !self.sources[2].is_transposed
    }

    /// A vector with an element for each row of a band and each of four columns.
    fn pick(&self, from: Reg, index: impl Fn(usize, usize) -> usize) -> Reg {
        self.w.shuffle(from, from, (0..self.band_rows() * RUNS).map(|at| Some(index(at / RUNS, at % RUNS) as u32)))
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

    /// The quartets of a band in one tile of the left factor, row by row.
    fn of_rows(&self, Band { down, line }: Band, deep: u8) -> Vec<Reg> {
        let (w, [source, ..], rows) = (self.w, self.sources, self.band_rows());
        let lines = self.lines(0, self.tile(down, deep));
        if !source.is_transposed {
            let lines = lines.skipping(w, line);
            return self
                .quartets(&(0..rows).map(|row| self.line(lines, row)).collect_vec(), |at| (at / RUNS, at % RUNS));
        }
        let granule = self.packing.granule();
        let lines = Places { base: w.index(lines.base, line, granule.bytes() as u64), ..lines };
        let quartet = |start| {
            let parts = (start..start + RUNS).map(|at| w.load(granule.times(rows as u32), lines.of_lane(w, at)));
            self.pick(w.concatenate(parts), |row, at| at * rows + row)
        };
        (0..LINES).step_by(RUNS).map(quartet).collect()
    }

    /// The quartets of the columns that a value of the sums has, granule by granule.
    fn of_columns(&self, first_column: Reg, index: usize, deep: u8) -> Vec<Reg> {
        let tile = self.tile(self.w.binary(Add, first_column, i64::from(self.product.rows) + index as i64 / 2), deep);
        let lines = self.lines(2, tile);
        let columns = COLUMNS[index % 2 * RUNS..][..RUNS].iter().map(|&column| self.line(lines, column));
        self.quartets(&columns.collect_vec(), |at| (at % RUNS, at / RUNS))
    }

    /// The number in the list, which goes on with the columns after the rows.
    fn tile(&self, lines: Reg, deep: u8) -> Reg {
        self.w.binary(Add, self.w.binary(Mul, lines, i64::from(self.product.depth)), i64::from(deep))
    }

    /// `source` gives the line, and the granule among four, of each element.
    fn quartets(&self, lines: &[Reg], source: impl Fn(usize) -> (usize, usize)) -> Vec<Reg> {
        // With the even lines in one vector and the odd in another, those of a band stay in their 16 bytes of a register.
        let [even, odd] =
            [0, 1 % lines.len()].map(|first| self.w.concatenate(lines[first..].iter().copied().step_by(2)));
        let (length, half) = (self.line_ty().count() as usize, even.ty.count() as usize);
        let quartet = |start: usize| {
            let index = |(line, at): (usize, usize)| Some((line % 2 * half + line / 2 * length + start + at) as u32);
            self.w.shuffle(even, odd, (0..lines.len() * RUNS).map(&source).map(index))
        };
        (0..length).step_by(RUNS).map(quartet).collect()
    }
}
