//! The routine of a matrix product, which is built as a BLAS is.
//!
//! The left factor is unpacked as it lies, since its elements are broadcast one by one. The right factor is unpacked a
//! *panel* at a time: a few tiles side by side, as a vector for each step of the sums. A *block* of a few rows times that
//! panel is summed in registers, and then added to the sums in the frame.

use crosswarp_ir::{Layout, Matrix, OrBug, Product, Summation, Type};
use itertools::Itertools;

use super::counted::Counted;
use super::located::Places;
use super::ops::*;
use super::records;
use super::text::{Reg, Ty, Writer};
use super::unpack::Packing;
use crate::machine::Machine;
use crate::plan::records::BYTES;

const LINES: usize = Matrix::LINES;
const RUNS: usize = Matrix::RUNS;
/// The order of the columns of a tile of `Layout::Mma` in a panel. The first value of a tile of sums has the even ones, and the second the odd.
const COLUMNS: [usize; LINES] = [0, 2, 4, 6, 1, 3, 5, 7];

/// The body of [`Routine::Product`](super::routines::Routine::Product).
pub fn write(w: &Writer, machine: &Machine, product: Product, transposed: [bool; 3], [list, frame, slots]: [Reg; 3]) {
    let (word, packing) = (Ty::of(product.left.sum_type()), Packing::new(product.left, product.is_sparse));
    let (panel_tiles, block_rows) = machine.product_block(product);
    let kernel = Microkernel { w, product, packing, word, list, frame, slots, panel_tiles, block_rows };
    let [left_tiles, position_tiles, ..] = product.lengths();
    let left = kernel.unpack_left(0, transposed[0], |granules| packing.unpack(w, product.left, granules));
    let positions =
        product.is_sparse.then(|| kernel.unpack_left(left_tiles, transposed[1], |it| packing.integers(w, it, false)));

    let columns = Counted::open(w, Ty::I64.constant(0));
    let first_tile = w.binary(
        Add,
        w.binary(Mul, columns.counter, product.right_depth() as i64),
        (left_tiles + position_tiles) as i64,
    );
    let panel = kernel.unpack_panel(first_tile, transposed[2]);
    let rows = Counted::open(w, Ty::I64.constant(0));
    kernel.block(left, positions, panel, [rows.counter, columns.counter]);
    rows.close(w, block_rows as u32, Ty::I64.constant(i64::from(product.rows) * product.layout.lines() as i64));
    columns.close(w, panel_tiles as u32, Ty::I64.constant(product.columns.into()));
}

struct Microkernel<'a> {
    w: &'a Writer,
    product: Product,
    packing: Packing,
    word: Ty,
    list: Reg,
    frame: Reg,
    slots: Reg,
    panel_tiles: usize,
    block_rows: usize,
}

/// The left factor or its positions. Each tile has the first words of all its granules, then the second, and so on.
#[derive(Clone, Copy)]
struct Unpacked {
    start: Reg,
    word: Ty,
    is_transposed: bool,
}

impl Microkernel<'_> {
    fn lines(&self, tile: Reg) -> Places {
        let (w, entry) = (self.w, self.w.index(self.list, tile, 2 * size_of::<u64>() as u64));
        Places { base: w.load(Ty::POINTER, entry), table: w.load(Ty::POINTER, w.offset(entry, size_of::<u64>())) }
    }

    /// The granules of four neighbouring lanes, which in `Layout::Mma` are a line.
    fn line(&self, lines: Places, line: usize) -> Reg {
        self.w.load(self.packing.granule().times((RUNS * self.packing.granules()) as u32), lines.of_lane(self.w, line))
    }

    /// The steps of a sum that one tile makes.
    fn tile_steps(&self) -> usize {
        self.product.layout.runs() * self.packing.granules() * self.packing.words()
    }

    fn tile_bytes(&self) -> usize {
        self.product.layout.lines() * self.tile_steps() * self.word.bytes()
    }

    fn panel_row(&self) -> Ty {
        self.word.times((self.product.layout.lines() * self.panel_tiles) as u32)
    }

    fn unpack_left(&self, first_tile: usize, is_transposed: bool, unpack: impl Fn(Reg) -> Vec<Reg>) -> Unpacked {
        let (w, [tiles, ..]) = (self.w, self.product.lengths());
        let (start, each) = (w.buffer(tiles * self.tile_bytes()), Counted::open(w, Ty::I64.constant(0)));
        let (lines, to) = (
            self.lines(w.binary(Add, each.counter, first_tile as i64)),
            w.index(start, each.counter, self.tile_bytes() as u64),
        );
        let words = unpack(w.concatenate((0..self.product.layout.lanes() / RUNS).map(|line| self.line(lines, line))));
        words.iter().enumerate().for_each(|(index, &words)| w.store(words, w.offset(to, index * words.ty.bytes())));
        each.close(w, 1, Ty::I64.constant(tiles as i64));
        Unpacked { start, word: words[0].ty.scalar(), is_transposed }
    }

    fn unpack_panel(&self, first_tile: Reg, is_transposed: bool) -> Reg {
        let (w, depth, row_bytes) = (self.w, self.product.right_depth(), self.panel_row().bytes());
        let (panel, each) = (w.buffer(depth * self.tile_steps() * row_bytes), Counted::open(w, Ty::I64.constant(0)));
        let first_tile = w.binary(Add, first_tile, each.counter);
        let tiles = (0..self.panel_tiles)
            .map(|tile| self.lines(w.binary(Add, first_tile, (tile * depth) as i64)))
            .collect_vec();
        let (granule, width) = (self.packing.granule(), self.panel_row().count());
        let layout = self.product.layout;
        let rows = if layout != Layout::Mma {
            // A run of all the lines lies together, so nothing is transposed.
            let ty = Ty::I32.times(layout.lines() as u32);
            let load = |run| w.concatenate(tiles.iter().map(|tile| w.load(ty, w.offset(tile.base, run * ty.bytes()))));
            let part = |(runs, index)| w.cast(Trunc, w.binary(LShr, runs, index * i64::from(granule.bits())), granule);
            (0..layout.runs()).map(load).cartesian_product(0..self.packing.granules() as i64).map(part).collect_vec()
        } else if is_transposed {
            let row = |line| {
                let row = w.concatenate(tiles.iter().map(|&lines| self.line(lines, line)));
                w.shuffle(
                    row,
                    row,
                    (0..width as usize).map(|at| Some((at / LINES * LINES + COLUMNS[at % LINES]) as u32)),
                )
            };
            (0..LINES).map(row).collect_vec()
        } else {
            let column = |at: usize, start| w.offset(tiles[at / LINES].of_lane(w, COLUMNS[at % LINES]), start);
            let starts = (0..RUNS * self.packing.granules() * granule.bytes()).step_by(BYTES as usize);
            starts.flat_map(|start| records::load(w, granule, width, |at| column(at, start))).collect_vec()
        };
        let to = w.index(panel, each.counter, (self.tile_steps() * row_bytes) as u64);
        let words = rows.into_iter().flat_map(|row| self.packing.unpack(w, self.product.right, row));
        words.enumerate().for_each(|(step, words)| w.store(words, w.offset(to, step * row_bytes)));
        each.close(w, 1, Ty::I64.constant(depth as i64));
        panel
    }

    /// Reads the word for a row of the block that starts at `first_row`, and a step.
    fn reader(&self, factor: Unpacked, first_row: Reg) -> impl Fn(usize, usize) -> Reg {
        let (w, granules, words, size) = (self.w, self.packing.granules(), self.packing.words(), self.word.bytes());
        let (layout, tile_bytes, tile_steps) = (self.product.layout, self.tile_bytes(), self.tile_steps());
        let place = move |line, granule| match factor.is_transposed {
            true => granule * LINES + line,
            false => layout.holder(line, granule / granules) * granules + granule % granules,
        };
        let (down, line) = divide(w, first_row, layout.lines());
        let tiles = w.index(factor.start, down, (usize::from(self.product.depth) * tile_bytes) as u64);
        let start = w.index(tiles, line, (place(1, 0) * size) as u64);
        move |row, step| {
            let within = step % words * layout.lanes() * granules + place(row, step % tile_steps / words);
            w.load(factor.word, w.offset(start, step / tile_steps * tile_bytes + within * size))
        }
    }

    /// `first_column` counts tiles.
    fn block(&self, left: Unpacked, positions: Option<Unpacked>, panel: Reg, [first_row, first_column]: [Reg; 2]) {
        let (w, product, ty, run) = (self.w, self.product, self.panel_row(), self.word.times(RUNS as u32));
        let (down, line) = divide(w, first_row, product.layout.lines());
        let first_tile = w.binary(Add, w.binary(Mul, down, i64::from(product.columns)), first_column);
        let slots = w.index(self.slots, first_tile, 4 * product.layout.sums() as u64);
        let frame = w.index(self.frame, line, run.bytes() as u64);
        let sums = |index: usize| w.index(frame, w.load(Ty::I32, w.offset(slots, 4 * index)), 1);

        let starts_from_old = product.left.sum_type() == Type::F64;
        let old_row = |row| {
            w.concatenate((0..2 * self.panel_tiles).map(|index| w.load(run, w.offset(sums(index), row * run.bytes()))))
        };
        let mut totals = (0..self.block_rows).map(|row| starts_from_old.then(|| old_row(row))).collect_vec();
        let (element, position) = (self.reader(left, first_row), positions.map(|it| self.reader(it, first_row)));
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

        let totals = totals.into_iter().flatten();
        if product.layout != Layout::Mma {
            return (0..).zip(totals).for_each(|(row, total)| self.add_row(total, slots, w.binary(Add, line, row)));
        }
        let (runs, length) = totals
            .map(|total| (total, RUNS as u32))
            .tree_reduce(|(a, length), (b, _)| (interleave(w, a, b, length), 2 * length))
            .or_bug("a block has rows");
        for index in 0..2 * self.panel_tiles {
            self.add(w.slice(runs, index * length as usize, length as usize), sums(index));
        }
    }

    /// In AMD's layouts, a row of a tile of sums lies in neighbouring lanes of one value.
    fn add_row(&self, totals: Reg, slots: Reg, line: Reg) {
        let (w, layout) = (self.w, self.product.layout);
        let (turns, within) = divide(w, line, layout.turn());
        let (round, run) = divide(w, turns, layout.runs());
        let slots = w.index(slots, w.binary(Add, w.binary(Mul, round, layout.turn() as i64), within), 4);
        let frame = w.index(self.frame, run, (layout.lines() * self.word.bytes()) as u64);
        for tile in 0..self.panel_tiles {
            let place = w.index(frame, w.load(Ty::I32, w.offset(slots, 4 * tile * layout.sums())), 1);
            self.add(w.slice(totals, tile * layout.lines(), layout.lines()), place);
        }
    }

    fn add(&self, total: Reg, place: Reg) {
        let w = self.w;
        let new = match (self.product.left.sum_type(), self.product.summation) {
            (Type::F64, _) => total,
            (Type::F32, _) => w.binary(FAdd, total, w.load(total.ty, place)),
            (_, Summation::Saturating) => w.intrinsic(SaddSat, &[total, w.load(total.ty, place)]),
            _ => w.binary(Add, total, w.load(total.ty, place)),
        };
        w.store(new, place);
    }

    fn multiply_add(&self, left: Reg, right: Reg, total: Option<Reg>) -> Reg {
        let (w, count) = (self.w, left.ty.count());
        if self.product.left.sum_type().is_float() {
            return total.map_or_else(|| w.binary(FMul, left, right), |total| w.intrinsic(Fma, &[left, right, total]));
        }
        let term = if self.packing.has_pairs {
            // LLVM makes `pmaddwd` of this, or with the addition below `vpdpwssd`.
            let [left, right] =
                [left, right].map(|pairs| w.cast(SExt, w.bitcast(pairs, Ty::int(16).times(2 * count)), Ty::I32));
            let terms = w.binary(Mul, left, right);
            let [even, odd] = [0, 1].map(|first| w.shuffle(terms, terms, (0..count).map(|at| Some(2 * at + first))));
            w.binary(Add, even, odd)
        } else {
            w.binary(Mul, left, right)
        };
        total.map_or(term, |total| w.binary(Add, total, term))
    }
}

/// The quotient and the remainder, by a power of two.
fn divide(w: &Writer, number: Reg, divisor: usize) -> (Reg, Reg) {
    (w.binary(LShr, number, i64::from(divisor.ilog2())), w.binary(And, number, divisor as i64 - 1))
}

/// Takes `length` elements from each in turn.
fn interleave(w: &Writer, a: Reg, b: Reg, length: u32) -> Reg {
    let count = a.ty.count();
    w.shuffle(a, b, (0..2 * count).map(|at| Some(at / length % 2 * count + at / (2 * length) * length + at % length)))
}
