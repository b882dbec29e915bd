//! Blocks in which a register holds sums of one row. The left factor is unpacked as it lies, and its elements are broadcast
//! one by one.

use crosswarp_ir::{Layout, OrBug};
use itertools::Itertools;

use super::{LINES, Microkernel, RUNS, divide};
use crate::llvm::counted::Counted;
use crate::llvm::ops::*;
use crate::llvm::text::{Reg, Ty, Writer};
use crate::plan::sums::Sums;

impl Microkernel<'_> {
    pub(super) fn unpack_left(&self, to: Reg) {
        self.unpack_tiles(0, to, |granules| self.packing.unpack(self.w, self.product.left, granules));
    }

    pub(super) fn unpack_positions(&self) -> Reg {
        let to = self.w.buffer(self.product.lengths()[1] * self.tile_bytes());
        self.unpack_tiles(1, to, |granules| self.packing.integers(self.w, granules, false));
        to
    }

    /// Each tile then has the first words of all its granules, then the second, and so on.
    fn unpack_tiles(&self, operand: usize, start: Reg, unpack: impl Fn(Reg) -> Vec<Reg>) {
        let (w, [tiles, ..]) = (self.w, self.product.lengths());
        let each = Counted::open(w, Ty::I64.constant(0));
        let lines = self.lines(operand, w.binary(Add, each.counter, (operand * tiles) as i64));
        let to = w.index(start, each.counter, self.tile_bytes() as u64);
        let words = unpack(w.concatenate((0..self.product.layout.lanes() / RUNS).map(|line| self.line(lines, line))));
        words.iter().enumerate().for_each(|(index, &words)| w.store(words, w.offset(to, index * words.ty.bytes())));
        each.close(w, 1, Ty::I64.constant(tiles as i64));
    }

    /// Reads the word for a row of the block that starts at `first_row`, and a step.
    fn reader(&self, operand: usize, unpacked: Reg, word: Ty, first_row: Reg) -> impl Fn(usize, usize) -> Reg {
        let (w, granules, words, size) = (self.w, self.packing.granules(), self.packing.words(), self.word.bytes());
        let (layout, tile_bytes, tile_steps) = (self.product.layout, self.tile_bytes(), self.tile_steps());
        let (depth, is_transposed) = (usize::from(self.product.depth), self.sources[operand].is_transposed);
        let place = move |line, granule| match is_transposed {
            true => granule * LINES + line,
            false => layout.holder(line, granule / granules) * granules + granule % granules,
        };
        let (down, line) = divide(w, first_row, layout.lines());
        let tiles = w.index(unpacked, down, (depth * tile_bytes) as u64);
        let start = w.index(tiles, line, (place(1, 0) * size) as u64);
        move |row, step| {
            let within =
                step % words * layout.lanes() * granules + place(row % layout.lines(), step % tile_steps / words);
            let tile = row / layout.lines() * depth + step / tile_steps;
            w.load(word, w.offset(start, tile * tile_bytes + within * size))
        }
    }

    /// `first_column` counts tiles.
    pub(super) fn block_by_rows(
        &self,
        elements: Reg,
        positions: Option<Reg>,
        panel: Reg,
        [first_row, first_column]: [Reg; 2],
    ) {
        let (w, product, ty) = (self.w, self.product, self.panel_row());
        let (down, line) = divide(w, first_row, product.layout.lines());
        let mut totals = vec![None; self.block.rows];
        let (element, position) = (
            self.reader(0, elements, self.word, first_row),
            positions.map(|it| self.reader(1, it, Ty::I32, first_row)),
        );
        for step in 0..usize::from(product.depth) * self.tile_steps() {
            let partners =
                w.offset(panel, if product.is_sparse { product.partner(step, 0) } else { step } * ty.bytes());
            let dense = position.is_none().then(|| w.load(ty, partners));
            for (row, total) in totals.iter_mut().enumerate() {
                let chosen =
                    position.as_ref().map(|position| w.binary(And, position(row, step), 2 * product.kept() as i64 - 1));
                let sparse = chosen.map(|chosen| w.load(ty, w.index(partners, chosen, ty.bytes() as u64)));
                let right = dense.or(sparse).or_bug("a product is dense or sparse");
                *total = Some(self.multiply_add(w.splat(element(row, step), ty.count()), right, *total));
            }
            // LLVM would put the steps of one sum next to each other, where each waits for the last.
            w.compute_here(totals.iter().flatten().copied());
        }

        let totals = totals.into_iter().flatten().collect_vec();
        if self.sums != Sums::Fragments {
            return self.add_regrouped(&totals, first_row, first_column);
        }
        for (more, totals) in (0..).zip(totals.chunks(product.layout.lines())) {
            self.add_rows(totals.iter().copied(), self.slots_from(w.binary(Add, down, more), first_column), line);
        }
    }

    /// They lie in one row of tiles, from a `line` on.
    fn add_rows(&self, totals: impl Iterator<Item = Reg>, slots: Reg, line: Reg) {
        let (w, product) = (self.w, self.product);
        if product.layout != Layout::Mma {
            return (0..).zip(totals).for_each(|(row, total)| self.add_row(total, slots, w.binary(Add, line, row)));
        }
        let (runs, length) = totals
            .map(|total| (total, RUNS as u32))
            .tree_reduce(|(a, length), (b, _)| (interleave(w, a, b, length), 2 * length))
            .or_bug("a block has rows");
        let frame = w.index(self.frame, line, (RUNS * self.word.bytes()) as u64);
        for index in 0..2 * self.block.tiles {
            let place = w.index(frame, w.load(Ty::I32, w.offset(slots, 4 * index)), 1);
            self.add_in_place(w.slice(runs, index * length as usize, length as usize), place);
        }
    }

    /// In AMD's layouts, a row of a tile of sums lies in neighbouring lanes of one value.
    fn add_row(&self, totals: Reg, slots: Reg, line: Reg) {
        let (w, layout) = (self.w, self.product.layout);
        let (turns, within) = divide(w, line, layout.turn());
        let (round, run) = divide(w, turns, layout.runs());
        let slots = w.index(slots, w.binary(Add, w.binary(Mul, round, layout.turn() as i64), within), 4);
        let frame = w.index(self.frame, run, (layout.lines() * self.word.bytes()) as u64);
        for tile in 0..self.block.tiles {
            let place = w.index(frame, w.load(Ty::I32, w.offset(slots, 4 * tile * layout.sums())), 1);
            self.add_in_place(w.slice(totals, tile * layout.lines(), layout.lines()), place);
        }
    }
}

/// Takes `length` elements from each in turn.
fn interleave(w: &Writer, a: Reg, b: Reg, length: u32) -> Reg {
    let count = a.ty.count();
    w.shuffle(a, b, (0..2 * count).map(|at| Some(at / length % 2 * count + at / (2 * length) * length + at % length)))
}
