//! Picking words from a short table by run-time indices, which AVX-512 does many times faster than it gathers.

use crosswarp_ir::Access;

use super::bounds::Indexed;
use super::lanewise::unpack;
use super::ops::*;
use super::text::{Reg, Ty, Writer};
use crate::machine::{PAGE_BYTES, PERMUTE_WORDS};

const REGISTER_WORDS: u32 = PERMUTE_WORDS / 2;
const PERMUTE_BYTES: i64 = PERMUTE_WORDS as i64 * 4;

/// The words of `table`, which has [`PERMUTE_WORDS`] of them, at `indices` modulo that.
pub fn permute(w: &Writer, table: Reg, indices: Reg) -> Reg {
    let piece = |vector: Reg, number: u32| {
        w.shuffle(vector, vector, (number * REGISTER_WORDS..(number + 1) * REGISTER_WORDS).map(Some))
    };
    let words = w.cast(Bitcast, table, Ty::I32);
    let [low, high] = [0, 1].map(|number| piece(words, number));
    let picked = (0..indices.ty.count() / REGISTER_WORDS)
        .map(|number| w.call(Permute, &[], low.ty, &[low, piece(indices, number), high]));
    w.cast(Bitcast, w.concatenate(picked), table.ty)
}

/// The same for a table in several pieces, with indices that lie inside it.
pub fn pick(w: &Writer, pieces: &[Reg], indices: Reg) -> Reg {
    if let &[only] = pieces {
        return permute(w, only, indices);
    }
    let (low, high) = pieces.split_at(pieces.len().next_power_of_two() / 2);
    let is_high = w.icmp(Ne, w.binary(And, indices, low.len() as i64 * i64::from(PERMUTE_WORDS)), 0);
    w.select(is_high, pick(w, high, indices), pick(w, low, indices))
}

/// Loads up to a word from checked addresses. They often lie in the aligned stretch that holds lane 0's, or in so many
/// `pieces` from there on. If those are on one page, it is that of an active lane, and so they can be read whole.
/// The scale of `places` must not exceed the alignment.
pub fn look_up(
    w: &Writer,
    access: Access,
    places: &Indexed,
    mask: Reg,
    pieces: u32,
    otherwise: impl FnOnce() -> Vec<Reg>,
) -> Vec<Reg> {
    let bytes = i64::from(pieces) * PERMUTE_BYTES;
    let (lanes, scale) = (mask.ty.count(), i64::from(places.scale.ilog2()));
    let first = w.extract(places.indices, Ty::I32.constant(0));
    let address = w.cast(PtrToInt, w.index(places.base, first, places.scale), first.ty);
    let start = w.binary(Sub, first, w.binary(LShr, w.binary(And, address, PERMUTE_BYTES - 1), scale));
    let distances = w.binary(Sub, places.indices, w.splat(start, lanes));
    let strays = w.and(w.icmp(Uge, distances, ((bytes - i64::from(access.bytes())) >> scale) + 1), mask);
    let on_one_page = w.icmp(Ult, w.binary(And, address, PAGE_BYTES - 1), PAGE_BYTES + PERMUTE_BYTES - bytes);
    let (near, far, join) = (w.label(), w.label(), w.label());
    w.branch(w.and(on_one_page, w.and(w.none(strays), w.any(mask))), near, far);

    w.start(near);
    let table = w.index(places.base, start, places.scale);
    let table: Vec<Reg> = (0..bytes as usize)
        .step_by(PERMUTE_BYTES as usize)
        .map(|at| w.load(Ty::I32.times(PERMUTE_WORDS), w.offset(table, at)))
        .collect();
    let distances = w.cast(Trunc, distances, Ty::I32);
    let indices = w.binary(LShr, distances, 2 - scale);
    let (low, shifts) = (pick(w, &table, indices), || w.binary(Shl, distances, 3 + scale));
    let words = match u32::from(access.align) {
        4.. => low,
        align if align >= access.bytes() => w.binary(LShr, low, w.binary(And, shifts(), 31)),
        _ => w.intrinsic(Fshr, &[pick(w, &table, w.binary(Add, indices, 1)), low, shifts()]),
    };
    let (picked, after_near) = (unpack(w, access, words), w.jump(join));
    w.start(far);
    let (gathered, after_far) = (otherwise(), w.jump(join));
    w.start(join);
    picked.into_iter().zip(gathered).map(|(near, far)| w.phi((near, after_near), (far, after_far))).collect()
}
