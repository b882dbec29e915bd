//! Loads of 16 bytes in each lane, turned into one vector for each word. That is several times faster than gathering
//! the words, and serves `float4`, the fields of a structure, and a thread that walks along a row of its own.

use std::cell::{LazyCell, RefCell};
use std::collections::hash_map::Entry;

use crosswarp_back_lanes::{Geometry, Guesses, Shapes};
use crosswarp_ir::{Access, Block, Function, InstData, Module, Op, Space, Type};
use crosswarp_passes::{Facts, simplify, unroll_partly};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::body::Emitter;
use super::bounds::Indexed;
use super::progress::Progress;
use super::row;
use super::text::{Reg, Ty, Writer};
use super::window::{Windows, is_strided};

pub const BYTES: u32 = 16;
const WORDS: u32 = BYTES / 4;
/// The instructions of a loop's turns that are unrolled for the sake of a record.
const LARGEST_UNROLLED: usize = 400;

/// Unrolls the loops in which each lane reads on from a place of its own, so that one turn reads a whole record.
pub fn unroll_walks(module: &Module, function: &mut Function, geometry: Geometry) {
    let before = function.clone();
    let shapes = LazyCell::new(|| Shapes::new(&before, geometry));
    let guesses = LazyCell::new(|| Guesses::new(&before, module, &shapes));
    let factor = |function: &Function, blocks: &[Block]| {
        let progress = Progress::new(function, blocks);
        let insts = blocks.iter().flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst]);
        let walk = |inst: &InstData| {
            let Op::Load(access) = inst.op else { return None };
            let is_walk = access.space == Space::Global
                && progress.step(inst.args[1]) == Some(access.bytes().into())
                && is_strided(&guesses, inst, geometry.lanes);
            is_walk.then_some(BYTES / access.bytes())
        };
        // Loads are not moved past anything that could change what they read.
        let only_reads = insts.clone().all(|inst| match inst.op {
            Op::Load(access) => !access.order.communicates(),
            Op::Store(access) => !access.order.communicates() && access.space != Space::Global,
            op => !op.has_effect(),
        });
        let turns = insts.clone().filter_map(walk).max().filter(|_| only_reads);
        turns.filter(|&turns| turns as usize * insts.count() <= LARGEST_UNROLLED).unwrap_or(1)
    };
    if geometry.lanes >= WORDS && unroll_partly(function, factor) {
        simplify(function, &Facts::default());
    }
}

/// The records that batches have loaded: by batch, start, and whether in units of eight bytes.
#[derive(Default)]
pub(super) struct Loaded(RefCell<FxHashMap<Key, Vec<Reg>>>);

type Key = (usize, u64, bool);

impl Emitter<'_> {
    /// A load of a batch whose lanes lie far apart, if it shares a record with others.
    pub(super) fn load_from_record(&self, index: usize, distance: i64, access: Access, lowest: Reg) -> Option<Reg> {
        let (w, lanes, batch) = (self.w, self.values.lanes, &self.kernel.needs.batches[index]);
        // Only in global memory does the test always cover the idle lanes.
        if access.space != Space::Global
            || access.count > 1
            || lanes < WORDS
            || batch.offsets.are_zero()
            || Windows::new(access, &batch.offsets, lanes).is_some()
        {
            return None;
        }
        let (start, is_wide) = (batch.record(distance, access.bytes())?, access.bytes() == 8);
        let mut records = self.records.0.borrow_mut();
        let columns = match records.entry((index, start, is_wide)) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(_) if !self.kernel.affords(1) => return None,
            Entry::Vacant(missing) => {
                let place = |lane| batch.offsets.at(lane).abs_diff(batch.offsets.least()) + start;
                let unit = if is_wide { Ty::I64 } else { Ty::I32 };
                missing.insert(load(w, unit, lanes, |lane| w.offset(lowest, place(lane) as usize)))
            }
        };
        let byte = (distance.abs_diff(batch.covered.start) - start) as u32;
        Some(match is_wide {
            true => w.cast("bitcast", columns[byte as usize / 8], Ty::of(access.ty)),
            false => element_of_words(w, columns, byte, access.ty),
        })
    }
}

/// How many records a load is, if it is nothing else.
pub fn count(access: Access, lanes: u32) -> Option<u32> {
    (access.bytes().is_multiple_of(BYTES) && lanes >= WORDS && !access.order.communicates())
        .then_some(access.bytes() / BYTES)
}

/// The elements of a load of whole records. `pointer` gives each lane's place.
pub fn elements(w: &Writer, access: Access, lanes: u32, pointer: impl Fn(usize) -> Reg) -> Vec<Reg> {
    let pointers = (0..lanes as usize).map(pointer).collect_vec();
    let unit = if access.ty.bytes() == 8 { Ty::of(access.ty) } else { Ty::I32 };
    let starts = (0..access.bytes() as usize).step_by(BYTES as usize);
    let columns = starts.flat_map(|start| load(w, unit, lanes, |lane| w.offset(pointers[lane], start))).collect_vec();
    if unit != Ty::I32 {
        return columns;
    }
    (0..access.count.into())
        .map(|index: u32| element_of_words(w, &columns, index * access.ty.bytes(), access.ty))
        .collect()
}

/// The same at unrelated places. Idle lanes read the worker's own block.
pub fn gather(w: &Writer, access: Access, places: &Indexed, mask: Reg) -> Vec<Reg> {
    let lanes = mask.ty.lanes.unwrap_or(1);
    let pointers = w.select(mask, w.index(places.base, places.indices, places.scale), w.splat(row(w, 0), lanes));
    w.store(pointers, row(w, 0));
    // LLVM would otherwise take the pointers out of their registers, which is slower.
    let pointer = |lane| {
        w.value(Ty::POINTER, format_args!("load volatile ptr, {}", w.offset(row(w, 0), lane * size_of::<u64>())))
    };
    elements(w, access, lanes, pointer)
}

/// A vector for each `unit` of a record.
fn load(w: &Writer, unit: Ty, lanes: u32, pointer: impl Fn(usize) -> Reg) -> Vec<Reg> {
    let side = BYTES / unit.bytes() as u32;
    let records =
        |first: u32| (first..lanes).step_by(side as usize).map(|lane| w.load(unit.times(side), pointer(lane as usize)));
    let rows = (0..side).filter_map(|first| w.concatenate(records(first))).collect_vec();
    // Each 16 bytes of the rows are a square. Zipping the upper rows with the lower, again and again, transposes it.
    let zip = |a: Reg, b: Reg, half: u32| {
        w.shuffle(a, b, (0..lanes).map(|at| Some(at % 2 * lanes + at / side * side + half * side / 2 + at % side / 2)))
    };
    (0..side.ilog2()).fold(rows, |rows, _| {
        let (upper, lower) = rows.split_at(rows.len() / 2);
        upper.iter().zip(lower).flat_map(|(&a, &b)| [0, 1].map(|half| zip(a, b, half))).collect()
    })
}

/// The element that starts at a byte of some words, which is a multiple of its size or of theirs.
pub fn element_of_words(w: &Writer, words: &[Reg], byte: u32, ty: Type) -> Reg {
    let word = byte as usize / 4;
    let bits = if ty.bytes() == 8 {
        let [low, high] = [word, word + 1].map(|word| w.cast("zext", words[word], Ty::I64));
        w.binary("or", low, w.binary("shl", high, 32))
    } else {
        w.cast("trunc", w.binary("lshr", words[word], i64::from(byte % 4 * 8)), Ty::of(ty).as_int())
    };
    w.cast("bitcast", bits, Ty::of(ty))
}
