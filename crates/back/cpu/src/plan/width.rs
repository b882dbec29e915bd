//! The cost model that decides which threads make a vector, where there is the [freedom](super::freedom) to choose.

use crosswarp_analysis::{Guesses, Loops, Offsets, Shapes};
use crosswarp_back_lanes::Vectorized;
use crosswarp_ir::{Block, Function, InstData, Module, Op, Space};
use itertools::Itertools;

use super::records;
use super::window::is_strided;
use crate::machine::tuning::*;
use crate::machine::{CACHE_LINE_BYTES, Machine};

fn weighted_insts(function: &Function) -> Vec<(&InstData, f64)> {
    let loops = Loops::of(function);
    let weight = |block| ASSUMED_ITERATIONS.powi(loops.around(block).count() as i32);
    loops.order().iter().flat_map(|&block| function.insts_of(block).zip(std::iter::repeat(weight(block)))).collect()
}

/// The width that suits a kernel which may have any. Two registers for each value hide most latency.
pub fn preferred(function: &Function, threads: u32, machine: &Machine) -> u32 {
    let (register, loops) = (machine.register_words, Loops::of(function));
    let floats = |header: Block| {
        let types = function.blocks[header].params.iter().map(|&param| function.ty(param));
        types.filter(|ty| ty.is_float()).map(|ty| ty.bytes().div_ceil(4)).sum::<u32>()
    };
    let is_crowded = loops.loops.values().any(|data| floats(data.header) >= CROWDED_LOOP);
    let lanes = if is_crowded || weighted_insts(function).len() > LARGE_KERNEL { register } else { 2 * register };
    lanes.min(threads.next_power_of_two())
}

/// How many cache lines the accesses of a vector touch, on average and for each lane.
pub fn lines_touched(module: &Module, Vectorized { function: vector, geometry, .. }: &Vectorized) -> f64 {
    let shapes = Shapes::new(vector, *geometry);
    let guesses = Guesses::new(vector, module, &shapes);
    let (mut lines, mut accesses) = (0.0, f64::MIN_POSITIVE);
    for (inst, weight) in weighted_insts(vector) {
        if inst.op.access().is_some_and(|access| access.space != Space::Private) {
            let weight = if matches!(inst.op, Op::Load(_)) { weight } else { STORE_WEIGHT * weight };
            let lanes = 0..geometry.lanes as usize;
            let distinct = |offsets: Offsets| {
                lanes.clone().map(|lane| offsets.at(lane) / CACHE_LINE_BYTES as i64).dedup().unique().count()
            };
            lines += weight * guesses.of(inst.address()).map_or(lanes.len(), distinct) as f64;
            accesses += weight;
        }
    }
    lines / accesses / f64::from(geometry.lanes)
}

/// Whether gathers so dominate `vector` that one thread at a time, as `scalar`, is faster.
pub fn prefers_scalar(
    module: &Module,
    scalar: &Function,
    Vectorized { function: vector, geometry, .. }: &Vectorized,
) -> bool {
    let shapes = Shapes::new(vector, *geometry);
    let guesses = Guesses::new(vector, module, &shapes);
    let vector_cost = |inst: &InstData| match (inst.op, inst.op.access()) {
        (op, Some(access)) if guesses.of(inst.address()).is_none() => {
            let records = records::count(access, geometry.lanes).filter(|_| matches!(op, Op::Load(_)));
            GATHER_CYCLES * f64::from(records.unwrap_or(access.count.into()))
        }
        _ if !is_strided(&guesses, inst, geometry.lanes) => VECTOR_CYCLES,
        (Op::Load(_), _) => STRIDED_LOAD_CYCLES,
        _ => STRIDED_STORE_CYCLES,
    };
    let scalar_cost = |inst: &InstData| SCALAR_CYCLES * (1.0 + inst.op.access().map_or(0.0, |_| CHECK_INSTRUCTIONS));
    let total = |function, cost: &dyn Fn(&InstData) -> f64| {
        weighted_insts(function).into_iter().map(|(inst, weight)| weight * cost(inst)).sum::<f64>()
    };
    total(scalar, &scalar_cost) < total(vector, &vector_cost)
}
