//! Unpacks a panel of the right factor.

use crosswarp_ir::Layout;
use itertools::Itertools;

use super::{COLUMNS, LINES, Microkernel, RUNS};
use crate::llvm::counted::Counted;
use crate::llvm::located::Places;
use crate::llvm::ops::*;
use crate::llvm::records;
use crate::llvm::text::{Reg, Ty};
use crate::plan::records::BYTES;
use crate::plan::sums::Sums;

impl Microkernel<'_> {
    pub(super) fn panel_row(&self) -> Ty {
        self.word.times((self.product.layout.lines() * self.block.tiles) as u32)
    }

    pub(super) fn unpack_panel(&self, first_tile: Reg, panel: Reg) {
        let (w, depth, row_bytes) = (self.w, self.product.right_depth(), self.panel_row().bytes());
        let each = Counted::open(w, Ty::I64.constant(0));
        let first_tile = w.binary(Add, first_tile, each.counter);
        let tiles = (0..self.block.tiles).map(|tile| self.lines(2, w.binary(Add, first_tile, (tile * depth) as i64)));
        let rows = self.rows_of(&tiles.collect_vec());
        let to = w.index(panel, each.counter, (self.tile_steps() * row_bytes) as u64);
        let words = rows.into_iter().flat_map(|row| self.packing.unpack(w, self.product.right, row));
        words.enumerate().for_each(|(step, words)| w.store(words, w.offset(to, step * row_bytes)));
        each.close(w, 1, Ty::I64.constant(depth as i64));
    }

    /// For tiles side by side, a vector with the first granule of each column, then one with the second, and so on.
    fn rows_of(&self, tiles: &[Places]) -> Vec<Reg> {
        let (w, layout, granule, width) =
            (self.w, self.product.layout, self.packing.granule(), self.panel_row().count());
        let order = |at: usize| if self.sums == Sums::Fragments { COLUMNS[at % LINES] } else { at % LINES };
        if layout != Layout::Mma {
            // A run of all the lines lies together, so nothing is transposed.
            let ty = Ty::I32.times(layout.lines() as u32);
            let load = |run| w.concatenate(tiles.iter().map(|tile| w.load(ty, w.offset(tile.base, run * ty.bytes()))));
            let part = |(runs, index)| w.cast(Trunc, w.binary(LShr, runs, index * i64::from(granule.bits())), granule);
            (0..layout.runs()).map(load).cartesian_product(0..self.packing.granules() as i64).map(part).collect_vec()
        } else if self.sources[2].is_transposed {
            let row = |line| {
                let row = w.concatenate(tiles.iter().map(|&lines| self.line(lines, line)));
                w.shuffle(row, row, (0..width as usize).map(|at| Some((at / LINES * LINES + order(at)) as u32)))
            };
            (0..LINES).map(row).collect_vec()
        } else {
            let column = |at: usize, start| w.offset(tiles[at / LINES].of_lane(w, order(at)), start);
            let starts = (0..RUNS * self.packing.granules() * granule.bytes()).step_by(BYTES as usize);
            starts.flat_map(|start| records::load(w, granule, width, |at| column(at, start))).collect_vec()
        }
    }
}
