//! Picking words from a short table by run-time indices, which AVX-512 does many times faster than it gathers.

use crosswarp_ir::Access;

use super::bounds::Indexed;
use super::text::{Reg, Ty, Writer};

/// The words in one register.
const PIECE: u32 = 16;
/// The words that one instruction picks from.
pub const TABLE: u32 = 2 * PIECE;
const TABLE_BYTES: i64 = TABLE as i64 * 4;

/// Shows that the target has the instruction, and that vectors fill its registers.
#[derive(Clone, Copy)]
pub struct Permuter(());

impl Permuter {
    pub fn new(has_avx512: bool, lanes: u32) -> Option<Self> {
        (has_avx512 && lanes >= PIECE).then_some(Self(()))
    }

    /// The words of `table`, which has [`TABLE`] of them, at `indices` modulo that.
    pub fn permute(self, w: &Writer, table: Reg, indices: Reg) -> Reg {
        let piece =
            |vector: Reg, number: u32| w.shuffle(vector, vector, (number * PIECE..(number + 1) * PIECE).map(Some));
        let words = w.cast("bitcast", table, Ty::I32);
        let [low, high] = [0, 1].map(|number| piece(words, number));
        let picked = (0..indices.ty.lanes.unwrap_or(0) / PIECE).map(|number| {
            w.call("llvm.x86.avx512.vpermi2var.d.512", Some(low.ty), &[low, piece(indices, number), high])
        });
        w.cast("bitcast", w.concatenate(picked).unwrap_or(indices), table.ty)
    }

    pub fn can_look_up(self, access: Access, places: &Indexed) -> bool {
        let is_word = access.ty.bytes() == 4 && access.count == 1;
        is_word && places.indices.ty.bits() == 32 && matches!(places.scale, 1 | 4)
    }

    /// Loads from tested places. Those of a lookup table often lie in the one aligned stretch that holds lane 0's. That
    /// stretch is then on the page of an active lane, and so can be read whole.
    pub fn look_up(self, w: &Writer, element: Ty, places: &Indexed, mask: Reg, otherwise: impl FnOnce() -> Reg) -> Reg {
        let (lanes, scale) = (mask.ty.lanes.unwrap_or(1), i64::from(places.scale.ilog2()));
        let first = w.extract(places.indices, Ty::I32.constant(0));
        let address = w.cast("ptrtoint", w.index(places.base, first, places.scale), Ty::I32);
        let start = w.binary("sub", first, w.binary("lshr", w.binary("and", address, TABLE_BYTES - 1), scale));
        let distances = w.binary("sub", places.indices, w.splat(start, lanes));
        let strays = w.and(w.compare("icmp uge", distances, TABLE_BYTES >> scale), mask);
        let split = w.compare("icmp ne", w.binary("and", distances, 3 >> scale), 0);
        let strays = w.binary("or", strays, w.and(split, mask));
        let is_aligned = w.compare("icmp eq", w.binary("and", address, 3), 0);
        let (near, far, join) = (w.label(), w.label(), w.label());
        w.branch(w.and(is_aligned, w.and(w.none(strays), w.any(mask))), near, far);

        w.start(near);
        let table = w.load(element.times(TABLE), w.index(places.base, start, places.scale));
        let picked = (self.permute(w, table, w.binary("lshr", distances, 2 - scale)), w.jump(join));
        w.start(far);
        let gathered = (otherwise(), w.jump(join));
        w.start(join);
        w.phi(picked, gathered)
    }
}
