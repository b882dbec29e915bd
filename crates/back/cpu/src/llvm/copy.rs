//! The routines that copy between [located](super::located) accesses.

use crosswarp_ir::Space;

use super::counted::over_bits;
use super::located::{Places, Spacing};
use super::ops::*;
use super::text::{Label, Reg, Ty, Writer};
use crate::machine::CACHE_LINE_BYTES;
use crate::plan::coalescing::Coalesced;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Copying {
    pub lanes: u32,
    /// What each lane moves.
    pub bytes: u32,
    /// Those of the source and the destination, as for [`Places::passed`].
    pub spaces: [Option<Space>; 2],
}

impl Copying {
    /// Lanes that are `writing` and not `reading` write zeros.
    pub fn by_lanes(self, w: &Writer, [from, to]: [Places; 2], [reading, writing, stride]: [Reg; 3]) {
        let (ty, partial, done) = (Ty::I8.times(self.bytes), w.label(), w.label());
        self.expect_all_lanes(w, [reading, writing], partial);
        for lane in 0..self.lanes as usize {
            let source = from.of_lane(w, lane);
            self.prefetch(w, lane, source, stride);
            w.store(w.load(ty, source), to.of_lane(w, lane));
        }
        w.jump(done);

        w.start(partial);
        w.expect(w.icmp(Ne, writing, 0), done);
        over_bits(w, writing, |lane| {
            let reads = w.cast(Trunc, w.binary(LShr, reading, lane), Ty::I1);
            w.store(w.select(reads, w.load(ty, from.at(w, lane)), 0), to.at(w, lane));
        });
        w.jump(done);
        w.start(done);
    }

    /// Goes to `otherwise` unless all lanes copy, and lie as the plan expects.
    pub fn by_segments(
        self,
        w: &Writer,
        plan: &Coalesced,
        places: [Places; 2],
        [reading, writing, stride]: [Reg; 3],
        otherwise: Label,
    ) {
        self.expect_all_lanes(w, [reading, writing], otherwise);
        for (side, places) in places.into_iter().enumerate() {
            let Spacing::Table(table, ty) = places.offsets else { continue };
            if let Some(offsets) = &plan.tables[side] {
                w.expect(w.icmp(Eq, table, w.table(ty, offsets.iter().copied())), otherwise);
                continue;
            }
            let (offsets, lanes) = (w.load(ty.times(self.lanes), table), 0..self.lanes as usize);
            let starts = w.shuffle(offsets, offsets, lanes.map(|lane| Some(plan.lane_at(side, lane, 0) as u32)));
            let expected = w.vector(ty, plan.positions[side].iter().map(|&it| it as i64 * i64::from(self.bytes)));
            w.expect(w.none(w.icmp(Ne, w.binary(Sub, offsets, starts), expected)), otherwise);
        }
        let start = |side: usize, lane: usize| {
            let lowest = plan.lane_at(side, lane, 0);
            match &plan.tables[side] {
                Some(offsets) => w.offset(places[side].base, offsets[lowest] as usize),
                None => places[side].of_lane(w, lowest),
            }
        };
        let words = self.bytes as usize / size_of::<u32>();
        for first in (0..self.lanes as usize).step_by(plan.lanes) {
            let source = start(0, first);
            self.prefetch(w, first, source, stride);
            let segment = w.load(Ty::I32.times((plan.lanes * words) as u32), source);
            let origin = |at: usize| plan.positions[0][plan.lane_at(1, first, at / words)] * words + at % words;
            let ordered = w.shuffle(segment, segment, (0..plan.lanes * words).map(|at| Some(origin(at) as u32)));
            w.store(ordered, start(1, first));
        }
    }

    fn expect_all_lanes(self, w: &Writer, [reading, writing]: [Reg; 2], otherwise: Label) {
        w.expect(w.icmp(Eq, w.binary(And, reading, writing), (u64::MAX >> (64 - self.lanes)) as i64), otherwise);
    }

    fn prefetch(self, w: &Writer, lane: usize, source: Reg, stride: Reg) {
        if (lane * self.bytes as usize).is_multiple_of(CACHE_LINE_BYTES) {
            w.prefetch(w.index(source, stride, 1));
        }
    }
}
