//! The routine of a matrix product, which is built as a BLAS is.
//!
//! The right factor is unpacked a *panel* at a time: a few tiles side by side, as a vector for each step of the sums. A
//! *block* of a few rows times that panel is summed in registers, and then added to the sums in the frame. A register holds
//! either sums of [one row](by_rows), or the same sums as [a fragment](by_fragments) does.

mod by_fragments;
mod by_rows;
mod panel;
mod regroup;
mod unpack;

use crosswarp_ir::{Matrix, Product, Summation, Type};

pub use self::regroup::write_regroup;
use self::unpack::Packing;
use super::counted::Counted;
use super::located::Places;
use super::ops::*;
use super::text::{Reg, Ty, Writer};
use crate::machine::ProductBlock;
use crate::plan::direct::Source;
use crate::plan::sums::Sums;

/// A tile in the list has the [operands](Places::operands) of its lines.
pub const LISTED_BYTES: usize = 2 * size_of::<u64>();
/// The bit of a call's flags which says that a load failed its range check, so that no pitch holds.
pub const IRREGULAR: i64 = 4;
const LINES: usize = Matrix::LINES;
const RUNS: usize = Matrix::RUNS;
/// The columns of a tile of sums, as the values of `Layout::Mma` have them: the first the even ones, and the second the odd.
const COLUMNS: [usize; LINES] = [0, 2, 4, 6, 1, 3, 5, 7];

/// What the routine is written for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub product: Product,
    /// Those of the left factor, its positions, and the right factor.
    pub sources: [Source; 3],
    /// Whether the left and the right factor have a [cache](crate::plan::reuse).
    pub is_cached: [bool; 2],
    pub sums: Sums,
    /// Those of the sources that have one. Only the first line of each tile is then looked up.
    pub pitches: [Option<usize>; 3],
}

/// The body of [`Routine::Product`](super::routines::Routine::Product).
pub fn write(w: &Writer, variant: Variant, [list, frame, slots]: [Reg; 3], caches: [Reg; 2], [flags, link]: [Reg; 2]) {
    let Variant { product, sources, is_cached, sums, pitches } = variant;
    let (word, packing) = (Ty::of(product.left.sum_type()), Packing::new(product.left, product.is_sparse));
    let block = w.machine.product_block(product);
    let kernel = Microkernel { w, product, sources, pitches, sums, link, packing, word, list, frame, slots, block };
    let [left_tiles, position_tiles, ..] = product.lengths();
    // Gives where a part of a factor is once it is unpacked.
    let unpacked = |side: usize, part: Reg, bytes: usize, unpack: &dyn Fn(Reg)| {
        let to = if is_cached[side] { w.index(caches[side], part, bytes as u64) } else { w.buffer(bytes) };
        let is_missing = if is_cached[side] { w.icmp(Ne, w.binary(And, flags, 1 << side), 0) } else { Reg::TRUE };
        w.only_if(is_missing, || unpack(to));
        to
    };
    let left = (!block.is_by_fragments).then(|| {
        let elements = unpacked(0, Ty::I64.constant(0), left_tiles * kernel.tile_bytes(), &|to| kernel.unpack_left(to));
        (elements, product.is_sparse.then(|| kernel.unpack_positions()))
    });

    let panels = Counted::open(w, Ty::I64.constant(0));
    let first_column = w.binary(Mul, panels.counter, block.tiles as i64);
    let panel = (is_cached[1] || !kernel.needs_no_panel()).then(|| {
        let tiles = block.tiles * product.right_depth();
        let first_tile =
            w.binary(Add, w.binary(Mul, panels.counter, tiles as i64), (left_tiles + position_tiles) as i64);
        unpacked(1, panels.counter, tiles * kernel.tile_bytes(), &|to| kernel.unpack_panel(first_tile, to))
    });
    let rows = Counted::open(w, Ty::I64.constant(0));
    match left.zip(panel) {
        Some(((elements, positions), panel)) => {
            kernel.block_by_rows(elements, positions, panel, [rows.counter, first_column])
        }
        None => kernel.block_by_fragments(panel, [rows.counter, first_column]),
    }
    rows.close(w, block.rows as u32, Ty::I64.constant(i64::from(product.rows) * product.layout.lines() as i64));
    panels.close(w, 1, Ty::I64.constant(i64::from(product.columns) / block.tiles as i64));
}

struct Microkernel<'a> {
    w: &'a Writer,
    product: Product,
    sources: [Source; 3],
    pitches: [Option<usize>; 3],
    sums: Sums,
    link: Reg,
    packing: Packing,
    word: Ty,
    list: Reg,
    frame: Reg,
    slots: Reg,
    block: ProductBlock,
}

impl Microkernel<'_> {
    /// `operand` is an index of the sources.
    fn lines(&self, operand: usize, tile: Reg) -> Places {
        let (w, entry) = (self.w, self.w.index(self.list, tile, LISTED_BYTES as u64));
        let base = w.load(Ty::POINTER, entry);
        let Some(space) = self.sources[operand].space else { return Places::strided(base, self.line_ty().bytes()) };
        let listed = Places::listed(base, w.load(Ty::POINTER, w.offset(entry, size_of::<u64>())), space);
        self.pitches[operand].map_or(listed, |pitch| Places::strided(listed.of_lane(w, 0), pitch))
    }

    /// The granules of four neighbouring lanes, which in `Layout::Mma` are a line.
    fn line_ty(&self) -> Ty {
        self.packing.granule().times((RUNS * self.packing.granules()) as u32)
    }

    fn line(&self, lines: Places, line: usize) -> Reg {
        self.w.load(self.line_ty(), lines.of_lane(self.w, line))
    }

    /// The steps of a sum that one tile makes.
    fn tile_steps(&self) -> usize {
        self.product.layout.runs() * self.packing.granules() * self.packing.words()
    }

    fn tile_bytes(&self) -> usize {
        self.product.layout.lines() * self.tile_steps() * self.word.bytes()
    }

    /// The entries of `slots` from a tile of sums on.
    fn slots_from(&self, down: Reg, across: Reg) -> Reg {
        let tile = self.w.binary(Add, self.w.binary(Mul, down, i64::from(self.product.columns)), across);
        self.w.index(self.slots, tile, 4 * self.product.layout.sums() as u64)
    }

    fn add_in_place(&self, total: Reg, place: Reg) {
        self.w.store(self.add(total, self.w.load(total.ty, place)), place);
    }

    fn add(&self, total: Reg, old: Reg) -> Reg {
        match (self.product.left.sum_type(), self.product.summation) {
            (Type::F64, _) => total,
            (Type::F32, _) => self.w.binary(FAdd, total, old),
            (_, Summation::Saturating) => self.w.intrinsic(SaddSat, &[total, old]),
            _ => self.w.binary(Add, total, old),
        }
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
