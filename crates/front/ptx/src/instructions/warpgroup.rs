//! `wgmma`: the product of four warps, each of which has 16 rows. A warp loads its tiles as `ldmatrix` would, and is done
//! when its instruction is.

use crosswarp_ir::{Access, BarrierSet, Builder, Format, Mark, Op, Queue, Space, Special, Type, Value};

use super::copy::{await_queue, commit_queue, enqueue};
use super::fragment::{Element, Fragment, LINES, Role, Shape, gather_warp, load_tiles};
use super::matrix::Multiplier;
use super::matrix_memory::synchronizes;
use super::sparsity;
use crate::error::{Outcome, invalid};
use crate::lower::Instr;
use crate::syntax::Operand;
use crate::types::Ty;

const THREADS: u32 = 128;
const WARP_ROWS: u32 = 16;
const LINE_BYTES: u32 = 16;

pub fn order(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i).and(i.operands::<0>().map(drop))
}

pub fn commit(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i).and_then(|()| commit_queue(i, Queue::Products))
}

/// Programs let one thread hand back the shared memory that the products have read, so all four warps must be done.
pub fn wait(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i).and_then(|()| await_queue(i, Queue::Products))?;
    let warpgroup = i.b.shr_u(i.b.special(Special::ThreadIndex), THREADS.ilog2());
    i.b.named_barrier(BarrierSet::Spare, true, warpgroup, THREADS, false);
    Ok(())
}

pub fn multiply(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i)?;
    let (b, is_sparse, shape) = (i.b, sparsity::is_named(i), i.take(Shape::named));
    let (Some(Shape(64, n, k)), [Some(d), Some(left), Some(right)]) = (shape, [(); 3].map(|()| i.take(Element::named)))
    else {
        return Err(i.unknown_form());
    };
    let fragment = |role, element, lines, length| {
        Fragment { role, element, lines, length }.checked().ok_or_else(|| i.unknown_form())
    };
    let left = fragment(Role::A, left, WARP_ROWS, if is_sparse { k / 2 } else { k })?;
    let (right, d) = (fragment(Role::B, right, n, k)?, fragment(Role::Accumulator, d, WARP_ROWS, n)?);
    let multiplier = Multiplier::new(i, left, right, d, d)?;
    let format = multiplier.product.left;
    i.ensure(left.depth() == 2 && format != Format::F64)?;

    let is_held = i.all_operands()?.get(1).is_some_and(|operand| i.length(operand) > 1);
    let [metadata, signs, transposes] =
        [2 * usize::from(is_sparse), 2 * usize::from(format.sum_type().is_float()), usize::from(format.bits() == 16)];
    let ([d_operand, left_operand, right_operand], rest) =
        i.operands_and(metadata + 1 + signs + transposes * if is_held { 1 } else { 2 })?;
    let (keeps, options) =
        (&rest[metadata], rest[metadata + 1..].iter().map(|it| i.constant(it)).collect::<Outcome<Vec<_>>>()?);
    let (signs, transposes) = options.split_at(signs);
    if signs.iter().any(|&sign| !matches!(sign as i32, 1 | -1)) || transposes.iter().any(|&flag| flag > 1) {
        return invalid("a scale must be 1 or -1, and a transposition 0 or 1");
    }

    gather_warp(i);
    let mut left_tiles = if is_held {
        left.by_lines(&i.read_vector(left_operand, Type::I32, left.registers())?)
    } else {
        let warp = b.and(b.shr_u(b.special(Special::ThreadIndex), 5), 3);
        let descriptor = Descriptor::read(i, left_operand, transposes.first() == Some(&1))?;
        enqueue(b, Queue::Products, || descriptor.load(i, left, b.mul(warp, WARP_ROWS / LINES)))
    };
    if signs.first() != signs.last() {
        let sign_bits = (1..=32 / format.bits()).fold(0_u32, |bits, end| bits | 1 << (end * format.bits() - 1));
        left_tiles.iter_mut().for_each(|tile| *tile = b.xor(*tile, sign_bits));
    }
    let descriptor = Descriptor::read(i, right_operand, transposes.last() == Some(&1))?;
    let right_tiles = enqueue(b, Queue::Products, || descriptor.load(i, right, b.number(Type::I32, 0)));
    let positions = if is_sparse { sparsity::positions(i, left, &rest[0], &rest[1])? } else { Vec::new() };
    let keeps = i.read(keeps, Type::I1)?;
    let old = multiplier.sums(i, &i.read_vector(d_operand, Type::I32, d.registers())?);
    let sums = old.into_iter().map(|sum| b.select(keeps, sum, 0)).collect();
    for number in i.locals.accumulators.numbers_in(d_operand) {
        b.emit(Op::Mark(Mark::Fills), &[b.number(Type::I32, number)], &[]);
    }
    i.write_vector(d_operand, &multiplier.run(i, &[left_tiles, positions, right_tiles, sums].concat()), Ty::B32)
}

/// Where a factor lies in shared memory. Memory is cut into rows of 1, 2, 4 or 8 lines, and eight rows form an *atom*.
struct Descriptor {
    start: Value,
    leading_offset: Value,
    stride_offset: Value,
    /// The logarithm of the lines in a row.
    width: Value,
    /// The row of 128 bytes at which the swizzle's pattern starts.
    base_offset: Value,
    is_transposed: bool,
}

impl Descriptor {
    fn read(i: &Instr<'_, '_>, operand: &Operand<'_>, is_transposed: bool) -> Outcome<Self> {
        let (b, [low, high]) = (i.b, i.b.halves(i.read(operand, Type::I64)?));
        let bytes = |word, start: u32| b.shl(b.and(b.shr_u(word, start), 0x3fff), 4);
        Ok(Self {
            start: bytes(low, 0),
            leading_offset: bytes(low, 16),
            stride_offset: bytes(high, 0),
            width: b.and(b.neg(b.shr_u(high, 30)), 3),
            base_offset: b.and(b.shr_u(high, 17), 7),
            is_transposed,
        })
    }

    /// The tiles of a fragment that starts so many tiles `down`, in the IR's order.
    fn load(&self, i: &Instr<'_, '_>, fragment: Fragment, down: Value) -> Vec<Value> {
        let (b, depth, count) = (i.b, fragment.depth(), fragment.lines / LINES * fragment.depth());
        let (tile, zero) = (b.shr_u(i.lane(), LINES.ilog2()), b.number(Type::I32, 0));
        let of_tile = self.offset(b, b.shr_u(tile, depth.ilog2()), b.and(tile, depth - 1));
        let of_lane = b.add(of_tile, b.shl(b.mul(b.and(i.lane(), LINES - 1), LINE_BYTES), self.width));
        let access = Access { align: LINE_BYTES as u8, ..Access::new(Space::Shared, Type::I32) };
        let load = |first: u32| {
            let address = b.add(b.add(self.start, self.offset(b, b.add(down, first / depth), zero)), of_lane);
            let address = b.add(swizzle(b, address, self.width, self.base_offset), b.shared_start());
            load_tiles(i, access, address, (count - first).min(4), self.is_transposed)
        };
        (0..count).step_by(4).flat_map(load).collect()
    }

    /// From the start to a tile's first line.
    fn offset(&self, b: &Builder<'_>, down: Value, along: Value) -> Value {
        // Tiles that follow each other in memory fill a row of an atom, and then go on to the next atom.
        let (inner, outer) = if self.is_transposed { (down, along) } else { (along, down) };
        let (next_atom, next_outer) = (self.leading_offset, self.stride_offset);
        let is_swapped = b.and(b.eq(self.width, 0), self.is_transposed);
        let (next_atom, next_outer) =
            (b.select(is_swapped, next_outer, next_atom), b.select(is_swapped, next_atom, next_outer));
        let in_row = b.mul(b.and(inner, row_mask(b, self.width)), LINE_BYTES);
        b.add(b.add(in_row, b.mul(b.shr_u(inner, self.width), next_atom)), b.mul(outer, next_outer))
    }
}

fn row_mask(b: &Builder<'_>, width: Value) -> Value {
    b.sub(b.shl(b.number(Type::I32, 1), width), 1)
}

/// Where 16 bytes of shared memory lie, if rows of `2^width` such pieces are swizzled.
pub fn swizzle(b: &Builder<'_>, address: Value, width: Value, base_offset: Value) -> Value {
    b.xor(address, b.shl(b.and(b.sub(b.shr_u(address, 7), base_offset), row_mask(b, width)), 4))
}
