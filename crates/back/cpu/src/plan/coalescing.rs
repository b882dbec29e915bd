//! Finds the [copies](super::direct) in which neighbouring lanes move one *segment* of memory, so that a register can take it whole.
//!
//! Kernels swizzle shared memory by ids and stages, which makes no affine address, but leaves the lanes of a segment in the same
//! order throughout. So that order is guessed from a sample of the addresses, and the code checks it.

use crosswarp_analysis::{Cfg, Shapes};
use crosswarp_ir::{Function, Inst, OrBug};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::access::{Accesses, Form};
use super::direct::Direct;
use super::sample::{Given, Sample, Sampler};
use crate::machine::Machine;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Coalesced {
    /// The lanes that share a segment.
    pub lanes: usize,
    /// The position of each lane in its segment, in the source and in the destination.
    pub positions: [Vec<usize>; 2],
    /// The lanes' offsets on each side where they are certain, as long as its range check passes.
    pub tables: [Option<Vec<i64>>; 2],
}

struct Side {
    addresses: Sample,
    is_table: bool,
}

impl Coalesced {
    fn new(sides: &[Side; 2], lanes: usize, bytes: u64) -> Option<Self> {
        let of_segment = |addresses: &[u64]| {
            let start = addresses.iter().copied().min()?;
            let ordered = addresses.iter().map(|address| address - start).sorted();
            let positions = addresses.iter().map(|address| ((address - start) / bytes) as usize);
            ordered.eq((0..lanes as u64).map(|position| position * bytes)).then(|| positions.collect_vec())
        };
        let [from, to] =
            sides.each_ref().map(|it| it.addresses.chunks(lanes).map(of_segment).collect::<Option<Vec<_>>>());
        let tables =
            sides.each_ref().map(|it| it.is_table.then(|| it.addresses.iter().map(|&offset| offset as i64).collect()));
        Some(Self { lanes, positions: [from?.concat(), to?.concat()], tables })
    }

    /// The lane at a `position` of the segment that `lane` belongs to.
    pub fn lane_at(&self, side: usize, lane: usize, position: usize) -> usize {
        let first = lane - lane % self.lanes;
        (first..first + self.lanes).find(|&it| self.positions[side][it] == position).or_bug("a segment has no gap")
    }
}

/// By their stores.
pub fn find(
    function: &Function,
    cfg: &Cfg,
    shapes: &Shapes,
    direct: &Direct,
    accesses: &Accesses,
    machine: &Machine,
    lanes: u32,
) -> FxHashMap<Inst, Coalesced> {
    let insts = cfg.order().iter().flat_map(|&block| &function.blocks[block].insts).copied();
    let located =
        insts.filter(|&id| direct.located.contains(id)).filter_map(|id| Some((id, function.insts[id].memory()?)));
    let stores = located.filter(|(_, memory)| !memory.data.is_empty()).collect_vec();
    if stores.is_empty() {
        return FxHashMap::default();
    }
    // The sample is of the first iteration of each loop, with zeros for the unknown bits of affine values.
    let incoming = function.incoming(cfg.order());
    let mut sampler = Sampler::new(function, lanes as usize, |value| match shapes.of(value).affine() {
        Some(it) => {
            Some(Given::Sample((0..lanes as usize).map(|lane| it.lane(lane, function.ty(value).bits())).collect()))
        }
        None => incoming[value].first().copied().map(Given::SameAs),
    });
    let mut side = |id: Inst| match &accesses.forms.get(&id)? {
        Form::Located { range: Some((offsets, _)), .. } => {
            Some(Side { addresses: offsets.above_least(lanes).collect(), is_table: true })
        }
        _ => Some(Side { addresses: sampler.of(function.insts[id].address())?, is_table: false }),
    };
    let coalesced = stores.into_iter().filter_map(|(id, store)| {
        let bytes = store.access.bytes();
        let in_order =
            || Some(Side { addresses: (0..lanes).map(|lane| u64::from(lane * bytes)).collect(), is_table: false });
        let sides = [direct.sources.get(&id).map_or_else(in_order, |source| side(source.load))?, side(id)?];
        let most = machine.register_elements(bytes).min(lanes);
        let mut lengths = (1..=most.checked_ilog2()?).rev().map(|exponent| 1 << exponent);
        Some((id, lengths.find_map(|length| Coalesced::new(&sides, length, bytes.into()))?))
    });
    coalesced.collect()
}
