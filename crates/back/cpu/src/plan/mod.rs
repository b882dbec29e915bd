//! Decides everything about a kernel's code: the width of its vectors, the form and bounds check of each access, where
//! vectors yield, and how the code is cut into units. [`llvm`](crate::llvm) then only writes what a [`Plan`] says.

pub mod access;
pub mod address;
pub mod batch;
mod buffers;
mod clamps;
mod cluster;
pub mod coalescing;
pub mod combining;
mod cost;
pub mod demand;
pub mod direct;
mod fill;
mod fragments;
pub mod frame;
mod freedom;
mod interleave;
mod liveness;
pub mod lower;
pub mod packs;
pub mod permutations;
mod prefetch;
mod pressure;
mod print;
mod products;
pub mod records;
pub mod reuse;
mod sample;
pub mod schedule;
pub mod strips;
pub mod sums;
pub mod table;
pub mod units;
pub mod versioning;
pub mod window;
pub mod yields;

use crosswarp_analysis::{Cfg, Guesses, Origins, Shapes, waiting};
use crosswarp_ir::{Block, Inst, Module, Op, SecondaryMap, Space};
use crosswarp_passes::{Pass, Pipeline};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::access::Accesses;
use self::coalescing::Coalesced;
use self::demand::Demand;
use self::fragments::Fragments;
use self::frame::Frame;
use self::interleave::Tile;
use self::lower::Lowered;
use self::packs::Packs;
use self::schedule::Step;
use self::strips::{Miner, Strip};
use self::sums::SumsByRows;
use self::units::Unit;
use self::yields::YieldPoint;
use crate::abi::{GroupLayout, Interface, Scheduling};
use crate::machine::Machine;
use crate::machine::tuning::INTERLEAVED_VECTORS;

pub struct Plan {
    pub machine: &'static Machine,
    pub lowered: Lowered,
    pub cfg: Cfg,
    pub shapes: Shapes,
    pub demand: Demand,
    pub steps: SecondaryMap<Block, Vec<Step>>,
    pub accesses: Accesses,
    pub packs: Packs,
    pub strips: Vec<Strip>,
    /// For each batch, the distances from its lowest byte that it prefetches at.
    pub prefetches: Vec<Vec<i64>>,
    /// For a copy in a loop, how far ahead its next iteration reads.
    pub copy_strides: FxHashMap<Inst, i64>,
    pub coalesced: FxHashMap<Inst, Coalesced>,
    pub sums_by_rows: SumsByRows,
    pub units: Vec<Unit>,
    pub unit_of: SecondaryMap<Block, usize>,
    pub yields: Vec<YieldPoint>,
    pub frame: Frame,
    pub tile: Tile,
    pub interface: Interface,
}

impl Plan {
    pub fn new(module: &Module, mut lowered: Lowered, machine: &'static Machine) -> Self {
        let geometry = lowered.geometry;
        let ops = lowered.function.instructions().map(|inst| inst.op).collect_vec();
        let signals =
            |op: Op| op.access().is_some_and(|access| access.order.communicates() && access.space == Space::Global);
        // Nothing then shows the order in which groups run.
        let is_silent = !ops.iter().any(|&op| matches!(op, Op::Service(_)) || signals(op));
        let ties_group = |&op: &Op| {
            yields::yields_at(op, geometry) || op.access().is_some_and(|access| access.space == Space::Shared)
        };
        // The vectors of a group then need not run together.
        let is_independent = is_silent && !lowered.may_wait && !ops.iter().any(ties_group);

        pressure::reduce(&mut lowered.function);
        let mut unit_of =
            Pipeline::run(Pass::SplitUnits, &mut lowered.function, |function| units::assign(function, geometry));
        let interleaved = if is_independent { interleave::back_edges(module, &lowered) } else { FxHashMap::default() };
        let (mut yields, scheduling) = Pipeline::run(Pass::InsertYields, &mut lowered.function, |function| {
            yields::insert(function, geometry, lowered.may_wait, &mut unit_of, &interleaved)
        });

        let function = &lowered.function;
        let (cfg, shapes) = (Cfg::new(function), Shapes::new(function, geometry));
        let guesses = Guesses::new(function, module, &shapes);
        let demand = Demand::new(function, &cfg, &shapes, &guesses, machine, geometry);
        // Where a row of threads goes down a column of memory, the next rows of the group need the same cache lines.
        let is_strided = |inst| window::is_strided(&guesses, inst, geometry.lanes);
        let tile = if !interleaved.is_empty() {
            Tile::along_x(geometry, INTERLEAVED_VECTORS)
        } else if is_independent && !function.insts_in(cfg.order()).any(is_strided) {
            Tile::along_x(geometry, 1)
        } else {
            Tile::whole_group(geometry)
        };
        yields::find_live(function, &cfg, &demand, &mut yields);
        let units = units::collect(&lowered, &cfg, &demand, &yields, &unit_of);

        let blocks = || units.iter().flat_map(|unit| &unit.blocks);
        let mut steps = SecondaryMap::<Block, Vec<Step>>::new();
        blocks().for_each(|&block| steps[block] = schedule::of_block(function, &demand, block));
        let own_shared_bytes = if geometry.vectors() == 1 { lowered.least_shared_bytes } else { 0 };
        let miner =
            Miner { function, shapes: &shapes, demand: &demand, machine, lanes: geometry.lanes, own_shared_bytes };
        let runs = miner.gather(&mut steps);
        let fragments = Fragments::new(function, &cfg, &shapes, &demand, &steps, geometry.lanes);
        let frame = Frame::new(function, &shapes, machine, geometry.lanes, &yields, fragments);
        let (accesses, sites) =
            access::choose(&lowered, &shapes, &demand, machine, blocks().flat_map(|&block| &steps[block]));

        let packs = packs::Finder {
            function,
            shapes: &shapes,
            demand: &demand,
            accesses: &accesses,
            frame: &frame,
            steps: &steps,
            lanes: geometry.lanes,
        }
        .find();
        let strips = miner.mine(runs, &packs, &mut steps);

        let (prefetches, copy_strides) = prefetch::choose(function, &demand, geometry.lanes);
        let coalesced = coalescing::find(function, &cfg, &shapes, &demand.direct, &accesses, machine, geometry.lanes);
        let sums_by_rows = SumsByRows::new(function, &cfg, machine);
        let (known, mut origins) = (Origins::new(function), vec![None; sites.len()]);
        for (&inst, &site) in &accesses.sites {
            let memory = function.insts[inst].memory().filter(|memory| memory.access.space == Space::Global);
            origins[site] = memory.and_then(|memory| known.argument(memory.address));
        }

        let interface = Interface {
            geometry,
            scheduling,
            sites,
            origins,
            inputs: units.iter().flat_map(|unit| &unit.inputs).copied().unique().collect(),
            yields: yields.iter().map(|point| point.span(function)).collect(),
            may_poll_global: waiting::function_polls(function, waiting::Writers::OutsideGroup),
            any_order: is_silent && scheduling != Scheduling::Host,
            groups_together: tile.groups,
            mapping: lowered.mapping,
            distinct: lowered.distinct.clone(),
            group: GroupLayout::new(
                tile.vectors(),
                geometry.lanes,
                scheduling,
                frame.bytes,
                demand.direct.caches.bytes,
                lowered.private_bytes,
            ),
            shadow_bytes: demand.batches.iter().map(|batch| batch.shadow + batch.reach() as usize).fold(0, usize::max),
            stack_bytes: units.iter().map(|unit| unit.stack_bytes).fold(0, usize::max),
        };
        Self {
            machine,
            lowered,
            cfg,
            shapes,
            demand,
            steps,
            accesses,
            packs,
            strips,
            prefetches,
            copy_strides,
            coalesced,
            sums_by_rows,
            units,
            unit_of,
            yields,
            frame,
            tile,
            interface,
        }
    }

    /// Whether the block checks the stop flag. Loops do so in their header: at the latch, the branch would separate an
    /// iteration's loads from the arithmetic that LLVM sinks below it, and all that they load would spill.
    pub fn polls(&self, block: Block) -> bool {
        self.cfg.predecessors(block).iter().any(|&from| self.cfg.position(block) <= self.cfg.position(from))
    }
}
