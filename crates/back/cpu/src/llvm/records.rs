//! Loading [records](crate::plan::records) and transposing them.

use crosswarp_ir::{Access, Type};
use itertools::Itertools;

use super::bounds::Indexed;
use super::ops::*;
use super::row;
use super::text::{Reg, Ty, Writer};
use super::unit::Emitter;
use crate::plan::records::BYTES;

impl Emitter<'_> {
    /// The element at `byte` of the record at `start` in a batch. The first load that needs a record loads it.
    pub fn load_from_record(&self, batch: usize, start: u64, byte: u32, ty: Type) -> Reg {
        let (w, lanes, unit) = (self.w, self.values.lanes, if ty.bytes() == 8 { Ty::I64 } else { Ty::I32 });
        let mut records = self.records.borrow_mut();
        let columns = records.entry((batch, start, unit.bits())).or_insert_with(|| {
            let distances = self.plan.demand.batches[batch].offsets.above_least(lanes).collect_vec();
            load(w, unit, lanes, |lane| w.offset(self.batch_starts[&batch], (distances[lane] + start) as usize))
        });
        match unit {
            Ty::I64 => w.cast(Bitcast, columns[byte as usize / 8], Ty::of(ty)),
            _ => element_of_words(w, columns, byte, ty),
        }
    }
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
    let lanes = mask.ty.count();
    let pointers = w.select(mask, w.index(places.base, places.indices, places.scale), w.splat(row(w, 0), lanes));
    w.store(pointers, row(w, 0));
    // LLVM would otherwise take the pointers out of their registers, which is slower.
    let pointer = |lane| w.load_volatile(Ty::POINTER, w.offset(row(w, 0), lane * size_of::<u64>()));
    elements(w, access, lanes, pointer)
}

/// A vector for each `unit` of a record.
pub fn load(w: &Writer, unit: Ty, lanes: u32, pointer: impl Fn(usize) -> Reg) -> Vec<Reg> {
    let side = BYTES / unit.bytes() as u32;
    let records =
        |first: u32| (first..lanes).step_by(side as usize).map(|lane| w.load(unit.times(side), pointer(lane as usize)));
    let rows = (0..side).map(|first| w.concatenate(records(first))).collect_vec();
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
        let [low, high] = [word, word + 1].map(|word| w.cast(ZExt, words[word], Ty::I64));
        w.binary(Or, low, w.binary(Shl, high, 32))
    } else {
        w.cast(Trunc, w.binary(LShr, words[word], i64::from(byte % 4 * 8)), Ty::of(ty).as_int())
    };
    w.cast(Bitcast, bits, Ty::of(ty))
}
