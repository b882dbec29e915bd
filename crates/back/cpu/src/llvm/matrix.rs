//! Matrix operations, as calls of [routines](super::routines).

use crosswarp_ir::{Inst, Matrix, Product, Value};

use super::located::Places;
use super::microkernel::{IRREGULAR, LISTED_BYTES, Variant};
use super::ops::*;
use super::routines::Routine;
use super::text::{Reg, Ty, Writer};
use super::unit::Emitter;
use super::{FRAME, records};
use crate::plan::direct::{Source, Tile};
use crate::plan::records::BYTES;
use crate::plan::sums::Link;

const LANES: u32 = Matrix::LANES as u32;

impl Emitter<'_> {
    /// Defines the results itself.
    pub fn matrix(&self, id: Inst, op: Matrix, predicate: Value, operands: &[Value]) {
        let (w, values) = (self.w, &self.values);
        if let Some(&site) = self.plan.accesses.sites.get(&id) {
            let lanes = w.bits(values.vector(predicate));
            let is_whole = w.icmp(Ule, w.binary(Add, lanes, 1), 1);
            self.trap_unless(is_whole, site, predicate, || Ty::I64.times(values.lanes).constant(0));
        }
        match op {
            Matrix::Tiles { transposed } => self.tiles(id, transposed, operands),
            Matrix::Product(product) => self.product(id, product, product.split(operands).sums),
        }
    }

    fn tiles(&self, id: Inst, transposed: bool, words: &[Value]) {
        let (w, results) = (self.w, &self.values.function.insts[id].results);
        if !results.iter().any(|&result| self.plan.demand.value(result)) {
            return;
        }
        let direct = &self.plan.demand.direct;
        let (lines, space) = match direct.sources.get(&id) {
            Some(source) => (self.places.borrow()[&source.load], self.values.function.insts[source.load].op.access()),
            None => (self.as_lines(words), None),
        };
        let source =
            Source { space: space.map(|it| it.space), is_transposed: transposed && !direct.defers_transposing };
        self.routines.call(w, Routine::Tiles(source), &[lines.operands(), [FRAME, self.slots(results)]].concat());
    }

    fn slots(&self, results: &[Value]) -> Reg {
        self.w.table(Ty::I32, results.iter().map(|result| self.plan.frame.offsets[result] as i64))
    }

    fn product(&self, id: Inst, product: Product, sums: &[Value]) {
        let (w, values, direct) = (self.w, &self.values, &self.plan.demand.direct);
        let (factors, caches) = (&direct.factors[&id], direct.caches.of.get(&id).unwrap_or(&[None, None]));
        let [left, positions, right, _] = product.lengths();
        let (list, buffers) = (w.buffer((left + positions + right) * LISTED_BYTES), self.buffers_in_use.get());
        self.list(&factors[1].tiles, w.offset(list, left * LISTED_BYTES));
        let pitches = factors.each_ref().map(|factor| factor.pitch(product, &self.plan.accesses));
        let regular = factors.iter().zip(pitches).filter(|(_, pitch)| pitch.is_some()).flat_map(|(it, _)| it.loads());
        let is_regular = regular.fold(Reg::TRUE, |all, load| w.and(all, self.is_in_range(load)));
        let mut flags = w.select(is_regular, Ty::I64.constant(0), IRREGULAR);
        let unpacked = [(0, 0), (1, left + positions)].map(|(side, first)| {
            let list = || self.list(&factors[2 * side].tiles, w.offset(list, first * LISTED_BYTES));
            let Some(cache) = &caches[side] else {
                list();
                return Ty::POINTER.constant(0);
            };
            let (unpacked, is_miss) = self.look_up(cache, list);
            flags = w.binary(Or, flags, w.binary(Shl, w.cast(ZExt, is_miss, Ty::I64), side as i64));
            unpacked
        });
        self.buffers_in_use.set(buffers);

        let (results, frame) = (&values.function.insts[id].results, &self.plan.frame);
        let link = self.plan.sums_by_rows.links.get(&id).copied().unwrap_or(Link::Middle);
        let sums = if link == Link::FromZero { &[] } else { sums };
        for (&old, &new) in sums.iter().zip(results).filter(|&(&old, &new)| !frame.shares_slot(old, new)) {
            w.store_volatile(values.vector(old), w.offset(FRAME, frame.offsets[&new]));
        }
        let variant = Variant {
            product,
            sources: factors.each_ref().map(|factor| factor.source),
            is_cached: caches.each_ref().map(Option::is_some),
            sums: self.plan.sums_by_rows.of(id),
            pitches,
        };
        let args = [list, FRAME, self.slots(results), unpacked[0], unpacked[1], flags, Ty::I64.constant(link as i64)];
        self.routines.call(w, Routine::Product(variant), &args);
    }

    fn list(&self, tiles: &[Tile], list: Reg) {
        let w = self.w;
        for (index, &tile) in tiles.iter().enumerate() {
            let operands = match tile {
                Tile::Loaded(load, lane) => {
                    &self.places.borrow()[&load].skipping(w, Ty::I64.constant(lane as i64)).operands()[..]
                }
                Tile::Held(value) if self.plan.frame.fragments.contains(&value) => {
                    &[w.offset(FRAME, self.plan.frame.offsets[&value])]
                }
                Tile::Held(value) => {
                    let buffer = self.buffer();
                    w.store(self.values.vector(value), buffer);
                    &[buffer]
                }
            };
            (2 * index..).zip(operands).for_each(|(at, &it)| w.store(it, w.offset(list, at * size_of::<u64>())));
        }
    }

    pub fn regroup(&self, sums: Option<&Vec<Value>>, into_rows: bool) {
        let Some(sums) = sums else { return };
        let args = [FRAME, self.slots(sums), Ty::I64.constant(sums.len() as i64)];
        self.routines.call(self.w, Routine::Regroup { into_rows }, &args);
    }
}

/// The body of [`Routine::Tiles`].
pub fn write_tiles(w: &Writer, lines: Places, [frame, slots]: [Reg; 2], transposed: bool) {
    let out: [Reg; 4] = std::array::from_fn(|tile| w.index(frame, w.load(Ty::I32, w.offset(slots, 4 * tile)), 1));
    let (half, side) = (Ty::int(16), Matrix::LINES);
    if !transposed {
        for (tile, first) in (0..Matrix::LANES).step_by(side).enumerate() {
            let loaded = (first..first + side).map(|lane| w.load(half.times(side as u32), lines.of_lane(w, lane)));
            w.store(w.concatenate(loaded), out[tile]);
        }
        return;
    }
    for (line, column) in records::load(w, half, LANES, |lane| lines.of_lane(w, lane)).into_iter().enumerate() {
        for (tile, &out) in out.iter().enumerate() {
            w.store(w.slice(column, tile * side, side), w.offset(out, line * BYTES as usize));
        }
    }
}
