//! Affine loads into the buffers of [strips](super::strips), and stores from them, as loops over a few registers at a time.
//!
//! Given all lanes at once, LLVM would load everything before it stores, and so spill it. The code would be long too.

use crosswarp_ir::{OrBug, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::counted::Counted;
use super::ops::*;
use super::text::{Reg, Ty, Writer};
use super::values::Values;
use super::window::merge;
use crate::machine::tuning::MOVED_REGISTERS;
use crate::plan::permutations::Image;
use crate::plan::strips::Lifetime;
use crate::plan::window::Windows;

/// Elements in memory that fit a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece {
    base: Reg,
    start: u32,
    length: u32,
}

/// One iteration. Those that follow have the same pattern, further on in memory.
struct Move<'a> {
    w: &'a Writer,
    element: Ty,
    /// The elements in a register.
    length: u32,
    positions: &'a [u32],
    memory: Reg,
    buffers: Vec<Reg>,
    loaded: FxHashMap<Piece, Reg>,
}

/// `lowest` points to the lowest element.
pub fn load(values: &Values<'_>, positions: &[u32], lowest: Reg, results: &[Value], lifetime: Lifetime) {
    if let &[result] = results
        && lifetime == Lifetime::Borrowed
        && !values.has_slot(result)
        && positions.iter().copied().eq(0..values.lanes)
    {
        return values.borrow(result, lowest);
    }
    let buffers = results.iter().map(|&result| values.allocate(result, lifetime)).collect_vec();
    repeat(values, positions, lowest, results[0], &buffers, Move::load);
    results.iter().for_each(|&result| values.settle(result));
}

/// The results lie end to end in the image, from the element `start` on.
pub fn receive(values: &Values<'_>, image: Image, start: u32, results: &[Value], lifetime: Lifetime) {
    let positions = (0..values.lanes).collect_vec();
    for (first, &result) in (start..).step_by(positions.len()).zip(results) {
        let lowest = values.w.offset(values.image(image), (first * values.function.ty(result).bytes()) as usize);
        load(values, &positions, lowest, &[result], lifetime);
    }
}

/// Stores for all lanes, and says so, if all the data is in buffers.
pub fn store(values: &Values<'_>, of: &Windows, lowest: Reg, data: &[Value]) -> bool {
    let buffers = data.iter().map(|&value| values.buffer_of(value)).collect::<Option<Vec<_>>>();
    buffers.map(|buffers| repeat(values, &of.positions, lowest, data[0], &buffers, Move::store)).is_some()
}

fn repeat<'a>(
    values: &Values<'a>,
    positions: &'a [u32],
    lowest: Reg,
    like: Value,
    buffers: &[Reg],
    body: fn(Move<'a>),
) {
    let (w, element) = (values.w, Ty::of(values.function.ty(like)));
    let length = w.machine.register_elements(element.bytes() as u32).min(values.lanes);
    let least = (length * (MOVED_REGISTERS / buffers.len().next_power_of_two() as u32).max(1)) as usize;
    let step = |lanes: usize| {
        let mut steps = positions.iter().zip(&positions[lanes..]).map(|(&from, &to)| i64::from(to) - i64::from(from));
        steps.all_equal_value().ok().map(|step| (lanes, step))
    };
    let periods = std::iter::successors(Some(least), |lanes| Some(2 * lanes)).take_while(|&it| it < positions.len());
    let (lanes, step) = periods.filter_map(step).next().unwrap_or((positions.len(), 0));
    let each = Counted::open(w, Ty::I64.constant(0));
    let advance = |start, step: i64| w.index(start, w.binary(Mul, each.counter, step), element.bytes() as u64);
    let (memory, buffers) = (advance(lowest, step), buffers.iter().map(|&it| advance(it, lanes as i64)).collect());
    body(Move { w, element, length, positions: &positions[..lanes], memory, buffers, loaded: FxHashMap::default() });
    each.close(w, 1, Ty::I64.constant((positions.len() / lanes) as i64));
}

impl Move<'_> {
    fn load(mut self) {
        let (least, most) = self.positions.iter().minmax().into_option().or_bug("a vector has lanes");
        let (base, end) = (self.memory, most + self.buffers.len() as u32);
        // No piece reaches past the elements that are wanted.
        let length = self.length.min(1 << (end - least).ilog2());
        let source = |position: u32| {
            let start = (position - (position - least) % length).min(end - length);
            (Piece { base, start, length }, position - start)
        };
        for (lane, firsts) in (0..).step_by(self.length as usize).zip(self.positions.chunks(self.length as usize)) {
            for (index, buffer) in (0..).zip(self.buffers.clone()) {
                self.write(buffer, lane, &firsts.iter().map(|first| source(first + index)).collect_vec());
            }
        }
    }

    fn store(mut self) {
        let (length, mut places) = (self.length, Vec::new());
        for ((lane, first), (index, &base)) in (0..).zip(self.positions).cartesian_product((0..).zip(&self.buffers)) {
            places.push((first + index, (Piece { base, start: lane - lane % length, length }, lane % length)));
        }
        places.sort_by_key(|&(position, _)| position);
        for run in places.chunk_by(|a, b| b.0 == a.0 + 1).flat_map(|run| run.chunks(length as usize)) {
            self.write(self.memory, run[0].0, &run.iter().map(|&(_, source)| source).collect_vec());
        }
    }

    /// Stores a vector of these elements of pieces, at an element's position from `target`.
    fn write(&mut self, target: Reg, position: u32, sources: &[(Piece, u32)]) {
        let (w, element, is_mixed) = (self.w, self.element, !sources.iter().map(|source| source.0).all_equal());
        let at = |base, position: u32| w.offset(base, position as usize * element.bytes());
        let part = |piece @ Piece { base, start, length }| {
            let load = || {
                let reg = w.load(element.times(length), at(base, start));
                // LLVM would load each element of a transposition by itself.
                if is_mixed && [Type::F32, Type::F64].map(Ty::of).contains(&element) {
                    w.intrinsic(ArithmeticFence, &[reg])
                } else {
                    reg
                }
            };
            let reg = *self.loaded.entry(piece).or_insert_with(load);
            (reg, sources.iter().map(|&(of, index)| (of == piece).then_some(index)).collect_vec())
        };
        w.store(merge(w, sources.iter().map(|&(piece, _)| piece).unique().map(part)), at(target, position));
    }
}
