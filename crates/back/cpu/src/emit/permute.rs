//! Picking words from a short table by run-time indices, which AVX-512 does many times faster than it gathers.

use crosswarp_ir::{Access, Value};

use super::bounds::Indexed;
use super::text::{Reg, Ty, Writer};
use super::values::Values;

/// The words in one register.
const PIECE: u32 = 16;
/// The words that one instruction picks from.
pub const TABLE: u32 = 2 * PIECE;
const TABLE_BYTES: i64 = TABLE as i64 * 4;
const PAGE_BYTES: i64 = 4096;
/// Enough for a dense vector with gaps at the ends of rows, wherever it starts.
const PIECES_FOR_ROWS: u32 = 3;
/// So many values are looked at to tell where an address comes from.
const SOURCES: usize = 64;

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

    /// The same for a table in several pieces, with indices that lie inside it.
    pub fn pick(self, w: &Writer, pieces: &[Reg], indices: Reg) -> Reg {
        if let &[only] = pieces {
            return self.permute(w, only, indices);
        }
        let (low, high) = pieces.split_at(pieces.len().next_power_of_two() / 2);
        let is_high = w.compare("icmp ne", w.binary("and", indices, low.len() as i64 * i64::from(TABLE)), 0);
        w.select(is_high, self.pick(w, high, indices), self.pick(w, low, indices))
    }

    pub fn can_look_up(self, access: Access, places: &Indexed) -> bool {
        let is_word = access.ty.bytes() == 4 && access.count == 1;
        is_word && places.indices.ty.bits() == 32 && matches!(places.scale, 1 | 4)
    }

    /// Loads from tested places. They often lie in the aligned stretch that holds lane 0's, or in so many `pieces` from
    /// there on. If those are on one page, it is that of an active lane, and so they can be read whole.
    pub fn look_up(
        self,
        w: &Writer,
        element: Ty,
        places: &Indexed,
        mask: Reg,
        pieces: u32,
        otherwise: impl FnOnce() -> Reg,
    ) -> Reg {
        let bytes = i64::from(pieces) * TABLE_BYTES;
        let (lanes, scale) = (mask.ty.lanes.unwrap_or(1), i64::from(places.scale.ilog2()));
        let first = w.extract(places.indices, Ty::I32.constant(0));
        let address = w.cast("ptrtoint", w.index(places.base, first, places.scale), Ty::I32);
        let start = w.binary("sub", first, w.binary("lshr", w.binary("and", address, TABLE_BYTES - 1), scale));
        let distances = w.binary("sub", places.indices, w.splat(start, lanes));
        let strays = w.and(w.compare("icmp uge", distances, bytes >> scale), mask);
        let split = w.compare("icmp ne", w.binary("and", distances, 3 >> scale), 0);
        let strays = w.binary("or", strays, w.and(split, mask));
        let is_aligned = w.compare("icmp eq", w.binary("and", address, 3), 0);
        let on_one_page =
            w.compare("icmp ult", w.binary("and", address, PAGE_BYTES - 1), PAGE_BYTES + TABLE_BYTES - bytes);
        let (near, far, join) = (w.label(), w.label(), w.label());
        w.branch(w.and(w.and(is_aligned, on_one_page), w.and(w.none(strays), w.any(mask))), near, far);

        w.start(near);
        let table = w.index(places.base, start, places.scale);
        let table: Vec<Reg> = (0..bytes as usize)
            .step_by(TABLE_BYTES as usize)
            .map(|at| w.load(element.times(TABLE), w.offset(table, at)))
            .collect();
        let picked = (self.pick(w, &table, w.binary("lshr", distances, 2 - scale)), w.jump(join));
        w.start(far);
        let gathered = (otherwise(), w.jump(join));
        w.start(join);
        w.phi(picked, gathered)
    }
}

/// How many pieces a look-up should try. Lanes whose address is computed from their ids, such as a flat index cut into
/// rows, mostly follow each other. Those that index by data meet only in a small table.
pub fn pieces_for(values: &Values<'_>, address: Value) -> u32 {
    let mut sources = vec![address];
    for next in 0..SOURCES {
        let Some(&value) = sources.get(next) else { return PIECES_FOR_ROWS };
        let Some(inst) = values.function.producer(value).filter(|inst| inst.op.is_pure()) else { break };
        for &arg in inst.args.iter().filter(|&&arg| values.shapes.of(arg).regular().is_none()) {
            if !sources.contains(&arg) {
                sources.push(arg);
            }
        }
    }
    1
}
