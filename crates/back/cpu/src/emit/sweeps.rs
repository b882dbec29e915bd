//! Finds the loops in which neighbouring vectors should take turns.
//!
//! In a grid-stride loop, or one over the rows of a tile, a vector touches a few cache lines and then jumps. The lines
//! beside them belong to the next vectors. If all take a turn before any takes the next, they *sweep* memory in order.

use crosswarp_back_lanes::{Guesses, Shapes};
use crosswarp_ir::analysis::{Loop, Loops};
use crosswarp_ir::{Block, Function, InstData, Module, Op, SecondaryMap, Space, Special, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::address::spread;
use super::progress::Progress;
use crate::lower::Lowered;

/// So many vectors take turns, if need be from several groups. Dense floats then fill a page.
pub const VECTORS: u32 = 32;
/// The instructions between two pauses that make the cost of those small, and what an access counts for.
const STINT: u32 = 160;
const ACCESS_WEIGHT: u32 = 6;

/// The edges that repeat such a loop, each with the turns that a vector takes at a time. That is a power of two.
pub fn edges(module: &Module, lowered: &Lowered) -> FxHashMap<(Block, Block), u32> {
    let (function, geometry) = (&lowered.function, lowered.geometry);
    let loops = Loops::of(function);
    if loops.loops.is_empty() || geometry.lanes == 1 || lowered.private_bytes > 0 {
        return FxHashMap::default();
    }
    let shapes = Shapes::new(function, geometry);
    let guesses = Guesses::new(function, module, &shapes);
    let axes = group_axes(function, loops.order());
    let all_axes = axes.values().fold(0, |all, axes| all | axes);
    let mut progress = FxHashMap::<Loop, Progress<'_>>::default();
    let mut jumping_loop = |block: Block, inst: &InstData| {
        let access = inst.op.access().filter(|access| access.space == Space::Global)?;
        let (address, span) = (inst.args[1], u64::from(access.bytes() * geometry.lanes));
        // What several groups read is probably in the cache.
        guesses.of(address).filter(|offsets| (1..span).contains(&spread(offsets)) && axes[address] == all_axes)?;
        loops.around(block).find(|&around| {
            let progress = progress.entry(around).or_insert_with(|| Progress::new(function, loops.blocks(around)));
            progress.step(address).is_none_or(|step| step as u64 > span)
        })
    };
    let insts = |block: Block| function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]);
    let accesses = loops.order().iter().flat_map(|&block| insts(block).map(move |inst| (block, inst)));
    let jumping = accesses.filter_map(|(block, inst)| jumping_loop(block, inst)).unique();
    let edges = jumping.flat_map(|inner| {
        let (blocks, header) = (loops.blocks(inner), loops.loops[inner].header);
        let weights =
            blocks.iter().flat_map(|&block| insts(block)).map(|inst| inst.op.access().map_or(1, |_| ACCESS_WEIGHT));
        let turns = STINT.div_ceil(weights.sum()).next_power_of_two();
        let repeats =
            move |block: &&Block| function.blocks[**block].terminator.edges().iter().any(|edge| edge.block == header);
        blocks.iter().filter(repeats).map(move |&latch| ((latch, header), turns))
    });
    edges.collect()
}

/// For each value, a bit for each axis of the group's id that it is computed from.
fn group_axes(function: &Function, order: &[Block]) -> SecondaryMap<Value, u8> {
    let mut axes = SecondaryMap::<Value, u8>::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in order.iter().map(|&block| &function.blocks[block]) {
            for inst in block.insts.iter().map(|&inst| &function.insts[inst]).filter(|inst| inst.op.is_pure()) {
                let own = if let Op::Special(Special::GroupId(axis)) = inst.op { 1 << axis as u8 } else { 0 };
                axes[inst.results[0]] = inst.args.iter().fold(own, |all, &arg| all | axes[arg]);
            }
            for edge in block.terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= axes[arg] & !axes[param] != 0;
                    axes[param] |= axes[arg];
                }
            }
        }
    }
    axes
}
