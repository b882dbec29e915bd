//! Estimates that decide which threads make a vector, where there is the [freedom](crate::freedom) to choose.

use crosswarp_back_lanes::{Geometry, Guesses, Offsets, Shapes};
use crosswarp_ir::analysis::Loops;
use crosswarp_ir::{Block, Function, InstData, Module, Op, Space};
use itertools::Itertools;

use crate::abi::ALIGN;
use crate::emit::window::is_strided;
use crate::emit::{Features, records};

/// Beyond this many instructions, compile time matters more than hiding latency.
const LARGE_KERNEL: usize = 2000;
/// A loop that carries so many words of floats hides latency by itself, and has no room for two registers of each.
const CROWDED_LOOP: u32 = 12;
/// The turns that a loop is taken to have.
const TURNS: f64 = 16.0;
/// Cycles for one thread: to gather an element or a record, for an instruction in a vector, and for one on its own.
const GATHER_CYCLES: f64 = 3.5;
const VECTOR_CYCLES: f64 = 1.0 / 16.0;
const SCALAR_CYCLES: f64 = 1.0 / 3.0;
/// For lanes at constant distances. Loads often become records, and stores go lane by lane.
const STRIDED_LOAD_CYCLES: f64 = 2.0;
const STRIDED_STORE_CYCLES: f64 = 5.0;
/// Loads that miss the cache wait side by side, and stores much less so.
const STORE_WEIGHT: f64 = 4.0;
/// The instructions that test a scalar access.
const GUARD_INSTRUCTIONS: f64 = 4.0;

fn weighted_insts(function: &Function) -> Vec<(&InstData, f64)> {
    let loops = Loops::of(function);
    let blocks =
        loops.order().iter().map(|&block| (&function.blocks[block], TURNS.powi(loops.around(block).count() as i32)));
    blocks.flat_map(|(block, weight)| block.insts.iter().map(move |&inst| (&function.insts[inst], weight))).collect()
}

/// The width that suits a kernel which may have any. Two registers for each value hide most latency.
pub fn preferred(function: &Function, threads: u32, features: Features) -> u32 {
    let register = if features.avx512 { 16 } else { 8 };
    let loops = Loops::of(function);
    let floats = |header: Block| {
        let types = function.blocks[header].params.iter().map(|&param| function.ty(param));
        types.filter(|ty| ty.is_float()).map(|ty| ty.bytes().div_ceil(4)).sum::<u32>()
    };
    let is_crowded = loops.loops.values().any(|data| floats(data.header) >= CROWDED_LOOP);
    let lanes = if is_crowded || weighted_insts(function).len() > LARGE_KERNEL { register } else { 2 * register };
    lanes.min(threads.next_power_of_two())
}

/// How many cache lines the accesses of a vector touch, on average and for each lane.
pub fn lines_touched(module: &Module, vector: &Function, geometry: Geometry) -> f64 {
    let shapes = Shapes::new(vector, geometry);
    let guesses = Guesses::new(vector, module, &shapes);
    let (mut lines, mut accesses) = (0.0, f64::MIN_POSITIVE);
    for (inst, weight) in weighted_insts(vector) {
        if inst.op.access().is_some_and(|access| access.space != Space::Private) {
            let weight = if matches!(inst.op, Op::Load(_)) { weight } else { STORE_WEIGHT * weight };
            let lanes = 0..geometry.lanes as usize;
            let distinct =
                |offsets: Offsets| lanes.clone().map(|lane| offsets.at(lane) / ALIGN as i64).dedup().unique().count();
            lines += weight * guesses.of(inst.args[1]).map_or(lanes.len(), distinct) as f64;
            accesses += weight;
        }
    }
    lines / accesses / f64::from(geometry.lanes)
}

/// Whether gathers so dominate `vector` that one thread at a time, as `scalar`, is faster.
pub fn prefers_scalar(module: &Module, scalar: &Function, vector: &Function, geometry: Geometry) -> bool {
    let shapes = Shapes::new(vector, geometry);
    let guesses = Guesses::new(vector, module, &shapes);
    let vector_cost = |inst: &InstData| match inst.op.access() {
        Some(access) if guesses.of(inst.args[1]).is_none() => {
            GATHER_CYCLES
                * f64::from(
                    records::count(access, geometry.lanes)
                        .filter(|_| matches!(inst.op, Op::Load(_)))
                        .unwrap_or(access.count.into()),
                )
        }
        Some(_) if is_strided(&guesses, inst, geometry.lanes) => {
            if matches!(inst.op, Op::Load(_)) {
                STRIDED_LOAD_CYCLES
            } else {
                STRIDED_STORE_CYCLES
            }
        }
        _ => VECTOR_CYCLES,
    };
    let scalar_cost = |inst: &InstData| SCALAR_CYCLES * (1.0 + inst.op.access().map_or(0.0, |_| GUARD_INSTRUCTIONS));
    let total = |function, cost: &dyn Fn(&InstData) -> f64| {
        weighted_insts(function).into_iter().map(|(inst, weight)| weight * cost(inst)).sum::<f64>()
    };
    total(scalar, &scalar_cost) < total(vector, &vector_cost)
}
