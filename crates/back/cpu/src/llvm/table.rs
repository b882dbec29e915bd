//! Loads from a [`Table`], by permutes.

use crosswarp_ir::Access;
use itertools::Itertools;

use super::ops::*;
use super::permute;
use super::records::element_of_words;
use super::text::{Reg, Ty, Writer};
use super::values::Values;
use crate::machine::PERMUTE_WORDS;
use crate::plan::table::Table;

/// The load's elements. `start` points to the table.
pub fn load(values: &Values<'_>, table: &Table, access: Access, start: Reg) -> Vec<Reg> {
    let w = values.w;
    let index = w.binary(Sub, values.vector(table.index), table.least);
    let index = w.cast(if index.ty.bits() > 32 { Trunc } else { ZExt }, index, Ty::I32);
    let offsets = w.binary(Mul, index, table.scale);
    let total = (table.bytes / 4) as u32;
    let pieces =
        (0..total).step_by(PERMUTE_WORDS as usize).map(|first| piece(w, start, first, total - first)).collect_vec();
    let words = (0..access.bytes().div_ceil(4)).map(|word| {
        let picked = if table.is_paired {
            // Sorting the words first halves the pieces that each lane picks from.
            let column = |pair: &[Reg]| {
                w.shuffle(pair[0], pair[pair.len() - 1], (0..PERMUTE_WORDS).map(|at| Some(2 * at + word)))
            };
            permute::pick(w, &pieces.chunks(2).map(column).collect_vec(), w.binary(LShr, offsets, 3))
        } else {
            permute::pick(w, &pieces, w.binary(Add, w.binary(LShr, offsets, 2), i64::from(word)))
        };
        if access.bytes() > 2 { picked } else { w.binary(LShr, picked, w.binary(Shl, w.binary(And, offsets, 3), 3)) }
    });
    let (words, ty) = (words.collect_vec(), access.ty);
    (0..access.count.into()).map(|index: u32| element_of_words(w, &words, index * ty.bytes(), ty)).collect()
}

/// [`PERMUTE_WORDS`] words from `first` on, of which no more than `left` are read.
fn piece(w: &Writer, start: Reg, first: u32, left: u32) -> Reg {
    let (ty, pointer) = (Ty::I32.times(PERMUTE_WORDS), w.offset(start, first as usize * 4));
    if left >= PERMUTE_WORDS {
        return w.load(ty, pointer);
    }
    let mask = w.vector(Ty::I1, (0..PERMUTE_WORDS).map(|word| (word < left).into()));
    w.call(MaskedLoad, &[ty, Ty::POINTER], ty, &[pointer, Ty::I32.constant(1), mask, ty.constant(0)])
}
