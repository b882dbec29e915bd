//! Sums that their slots hold [by rows](crate::plan::sums).
//!
//! Half of each slot in a bundle has a part of the same four rows. Regrouped, it has one of those rows whole.

use crosswarp_ir::{Layout, OrBug};
use itertools::Itertools;
use strum::VariantArray;

use super::{LINES, Microkernel, divide};
use crate::llvm::counted::Counted;
use crate::llvm::ops::*;
use crate::llvm::text::{Reg, Ty, Writer};
use crate::plan::sums::{BUNDLE, Link, Sums};

/// The words in a row of a bundle, and in half of a slot.
const WIDTH: usize = 2 * LINES;
const HALF_BYTES: u64 = 4 * WIDTH as u64;

impl Microkernel<'_> {
    pub(super) fn add_regrouped(&self, totals: &[Reg], first_row: Reg, first_column: Reg) {
        let add = |link| self.add_as(link, totals, first_row, first_column);
        if self.sums == Sums::Rows {
            return add(Link::Middle);
        }
        let (w, after) = (self.w, self.w.label());
        let cases = Link::VARIANTS.iter().map(|&link| (link as usize, w.label())).collect_vec();
        let (&(_, last), others) = cases.split_last().or_bug("there are links");
        w.switch(w.cast(Trunc, self.link, Ty::I32), others.iter().copied(), last);
        for (&link, (_, label)) in Link::VARIANTS.iter().zip(cases) {
            w.start(label);
            add(link);
            w.jump(after);
        }
        w.start(after);
    }

    fn add_as(&self, link: Link, totals: &[Reg], first_row: Reg, first_column: Reg) {
        let w = self.w;
        for ((index, rows), bundle) in totals.chunks(BUNDLE).enumerate().cartesian_product(0..self.block.tiles / 2) {
            let (down, line) = divide(w, w.binary(Add, first_row, (index * BUNDLE) as i64), LINES);
            let slots = w.offset(self.slots_from(down, first_column), 4 * bundle * BUNDLE);
            let halves = Halves::new(w, w.index(self.frame, line, HALF_BYTES / BUNDLE as u64), slots);
            let old = match link {
                Link::FromZero => [self.word.times(WIDTH as u32).constant(0); BUNDLE],
                Link::First => to_rows(w, halves.load(self.word)),
                Link::Middle | Link::Last => halves.load(self.word),
            };
            let new = std::array::from_fn(|row| self.add(w.slice(rows[row], bundle * WIDTH, WIDTH), old[row]));
            halves.store(if link == Link::Last { to_fragments(w, new) } else { new });
        }
    }
}

/// The body of [`Routine::Regroup`](crate::llvm::routines::Routine::Regroup).
pub fn write_regroup(w: &Writer, [frame, slots]: [Reg; 2], values: Reg, into_rows: bool) {
    let each = Counted::open(w, Ty::I64.constant(0));
    for start in [0, HALF_BYTES as usize] {
        let halves = Halves::new(w, w.offset(frame, start), w.index(slots, each.counter, 4));
        halves.store(if into_rows { to_rows } else { to_fragments }(w, halves.load(Ty::I32)));
    }
    each.close(w, BUNDLE as u32, values);
}

struct Halves<'a> {
    w: &'a Writer,
    places: [Reg; BUNDLE],
}

impl<'a> Halves<'a> {
    fn new(w: &'a Writer, base: Reg, slots: Reg) -> Self {
        Self { w, places: std::array::from_fn(|index| w.index(base, w.load(Ty::I32, w.offset(slots, 4 * index)), 1)) }
    }

    fn load(&self, word: Ty) -> [Reg; BUNDLE] {
        self.places.map(|place| self.w.load(word.times(WIDTH as u32), place))
    }

    fn store(&self, halves: [Reg; BUNDLE]) {
        halves.into_iter().zip(self.places).for_each(|(half, place)| self.w.store(half, place));
    }
}

/// In two rounds, each of which mixes two registers at a time. Given all four at once, LLVM takes twice the shuffles.
fn to_rows(w: &Writer, [a, b, c, d]: [Reg; BUNDLE]) -> [Reg; BUNDLE] {
    let order = (0..2 * WIDTH).sorted_by_key(|&at| in_tile(at)).collect_vec();
    let [[a, b], [c, d]] = [[a, b], [c, d]].map(|tile| mixed(w, tile, |at| order[at]));
    let [[a, b], [c, d]] = [[a, c], [b, d]].map(|rows| mixed(w, rows, across_tiles));
    [a, b, c, d]
}

fn to_fragments(w: &Writer, [a, b, c, d]: [Reg; BUNDLE]) -> [Reg; BUNDLE] {
    let [[a, c], [b, d]] = [[a, b], [c, d]].map(|rows| mixed(w, rows, across_tiles));
    let [[a, b], [c, d]] = [[a, b], [c, d]].map(|tile| mixed(w, tile, in_tile));
    [a, b, c, d]
}

/// The place, row by row, of an element in the halves of a tile's two values.
fn in_tile(at: usize) -> usize {
    let (row, column) = Layout::Mma.place_of_sum(at / WIDTH, at % WIDTH);
    row * LINES + column
}

/// Turns two rows of each of two tiles into two whole rows, and back.
fn across_tiles(at: usize) -> usize {
    at % WIDTH / LINES * WIDTH + at / WIDTH * LINES + at % LINES
}

fn mixed(w: &Writer, [a, b]: [Reg; 2], source: impl Fn(usize) -> usize) -> [Reg; 2] {
    [0, WIDTH].map(|start| w.shuffle(a, b, (start..start + WIDTH).map(|at| Some(source(at) as u32))))
}
