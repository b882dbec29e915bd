//! Cuts a large function into units, each of which becomes a function of its own for LLVM, whose register allocator
//! takes time that grows much faster than a function does.
//!
//! The pass only splits long blocks and merges edges. A vector goes from one unit to the next through a
//! [yield point](super::yields), at which no other vector runs.

use crosswarp_analysis::{Cfg, Loops};
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{Block, Def, Function, Inst, Matrix, Op, SecondaryMap, Special};
use itertools::Itertools;

use super::demand::Demand;
use super::lower::Lowered;
use super::versioning::{self, VersionedLoop};
use super::yields::YieldPoint;
use crate::abi::Input;
use crate::machine::tuning::{MANY_PREDECESSORS, SCALAR_ACCESS_WEIGHT, UNIT_WEIGHT, VECTOR_ACCESS_WEIGHT};

pub struct Unit {
    pub number: usize,
    /// In reverse post-order.
    pub blocks: Vec<Block>,
    /// What it reads about the launch, before it goes to where the vector resumes.
    pub inputs: Vec<Input>,
    pub versioned: Vec<VersionedLoop>,
    /// An upper bound on its stack frame.
    pub stack_bytes: usize,
}

/// The number of each block's unit. A loop that fits in a unit is not cut.
pub fn assign(function: &mut Function, geometry: Geometry) -> SecondaryMap<Block, usize> {
    let access_weight = if geometry.lanes == 1 { SCALAR_ACCESS_WEIGHT } else { VECTOR_ACCESS_WEIGHT };
    let weight = |function: &Function, inst: Inst| if function.insts[inst].op.has_effect() { access_weight } else { 1 };
    for &block in Cfg::new(function).order() {
        let mut total = 0;
        for position in (0..function.blocks[block].insts.len()).rev() {
            total += weight(function, function.blocks[block].insts[position]);
            // A product reads its tiles from memory if nothing parts it from their loads.
            let loads_tiles = |at: usize| {
                let insts = function.blocks[block].insts[at..].iter().take(2).map(|&inst| function.insts[inst].op);
                insts.into_iter().any(|op| matches!(op, Op::Matrix(Matrix::Tiles { .. })))
            };
            if total >= UNIT_WEIGHT && position > 0 && !loads_tiles(position - 1) {
                function.split_block(block, position);
                total = 0;
            }
        }
    }

    let loops = Loops::of(function);
    let of_block =
        |&block: &Block| 1 + function.blocks[block].insts.iter().map(|&inst| weight(function, inst)).sum::<u32>();
    let mut units = SecondaryMap::new();
    let (mut unit, mut total, mut position) = (0, 0, 0);
    while let Some(&first) = loops.order().get(position) {
        let whole_loop = loops.headed_by(first).map(|inner| loops.blocks(inner));
        let fitting = whole_loop.filter(|blocks| blocks.iter().map(of_block).sum::<u32>() <= UNIT_WEIGHT);
        let together = fitting.unwrap_or(std::slice::from_ref(&first));
        if total >= UNIT_WEIGHT {
            (unit, total) = (unit + 1, 0);
        }
        together.iter().for_each(|&block| units[block] = unit);
        total += together.iter().map(of_block).sum::<u32>();
        position += together.len();
    }
    share_exits(function, &mut units);
    units
}

/// Where many edges of a unit lead to one block of another, as to a dispatcher, they first join. Each way into a unit
/// has code of its own there, so that unit would otherwise grow with the whole function.
fn share_exits(function: &mut Function, units: &mut SecondaryMap<Block, usize>) {
    let cfg = Cfg::new(function);
    for &target in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > MANY_PREDECESSORS) {
        let outside = cfg.predecessors(target).iter().copied().filter(|&from| units[from] != units[target]);
        for (unit, sources) in outside.into_group_map_by(|&from| units[from]).into_iter().sorted() {
            units[function.merge_edges(sources, target)] = unit;
        }
    }
}

pub fn collect(
    lowered: &Lowered,
    cfg: &Cfg,
    demand: &Demand,
    yields: &[YieldPoint],
    unit_of: &SecondaryMap<Block, usize>,
) -> Vec<Unit> {
    let (function, lanes) = (&lowered.function, lowered.geometry.lanes);
    let mut versioned = if lanes == 1 { versioning::find(function, demand, yields) } else { Vec::new() };
    let unit = |(number, blocks): (usize, Vec<Block>)| {
        let (data, insts) = (blocks.iter().map(|&block| &function.blocks[block]), || function.insts_in(&blocks));
        let uses = blocks.iter().flat_map(|&block| demand.uses_in(function, block));
        let params = uses.filter(|&value| function.def(value) == Def::Param(Function::ENTRY));
        let arguments = params.flat_map(|used| function.params().iter().position(|&param| param == used));
        let others = insts().filter_map(|inst| match inst.op {
            Op::Special(Special::ThreadIndex | Special::GroupId(_)) => None,
            Op::Special(special) => Some(Input::Special(special)),
            Op::GlobalAddress(global) => Some(Input::Address(global)),
            _ => None,
        });
        let shared_bytes = lowered.shared_bytes.is_none().then_some(Input::SharedBytes);
        let inputs = arguments.map(Input::Argument).chain(others).chain(shared_bytes).unique().collect();

        // Each definition, use and reload of a value could need a stack slot of its own.
        let reloads = yields.iter().filter(|point| unit_of[point.after] == number).map(|point| point.live.len());
        // A product's routine unpacks each tile, to at most four times that.
        let slots = |op| if matches!(op, Op::Matrix(_)) { 6 } else { 1 };
        let operands = insts().map(|inst| slots(inst.op) * inst.args.len() + inst.results.len());
        let passed = data.map(|data| data.params.len() + data.terminator.uses().count());
        let stack_bytes = reloads.chain(operands).chain(passed).sum::<usize>() * lanes as usize * size_of::<u64>();
        let versioned = versioned.extract_if(.., |found| unit_of[found.blocks[0]] == number).collect();
        Unit { number, blocks, inputs, versioned, stack_bytes }
    };
    cfg.order().iter().copied().into_group_map_by(|&block| unit_of[block]).into_iter().sorted().map(unit).collect()
}
