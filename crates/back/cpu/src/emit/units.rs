//! Cuts a large function into units, each of which becomes a function of its own for LLVM, whose register allocator
//! takes time that grows much faster than a function does.

use crosswarp_back_lanes::{Geometry, funnel};
use crosswarp_ir::analysis::{Cfg, Loops};
use crosswarp_ir::{Block, Function, Inst, SecondaryMap};
use itertools::Itertools;

/// The weight at which a unit ends. An instruction that may call the host weighs most.
const UNIT_WEIGHT: u32 = 1500;
const VECTOR_ACCESS_WEIGHT: u32 = 12;
const SCALAR_ACCESS_WEIGHT: u32 = 3;
const MANY_ENTRIES: usize = 16;

/// The number of each block's unit. A loop that fits in a unit is not cut.
pub fn assign(function: &mut Function, geometry: Geometry) -> SecondaryMap<Block, usize> {
    let access_weight = if geometry.lanes == 1 { SCALAR_ACCESS_WEIGHT } else { VECTOR_ACCESS_WEIGHT };
    let weight = |function: &Function, inst: Inst| if function.insts[inst].op.has_effect() { access_weight } else { 1 };
    for &block in Cfg::new(function).order() {
        let mut total = 0;
        for position in (0..function.blocks[block].insts.len()).rev() {
            total += weight(function, function.blocks[block].insts[position]);
            if total >= UNIT_WEIGHT && position > 0 {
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
    for &target in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > MANY_ENTRIES) {
        let outside = cfg.predecessors(target).iter().copied().filter(|&from| units[from] != units[target]);
        for (unit, sources) in outside.into_group_map_by(|&from| units[from]).into_iter().sorted() {
            units[funnel(function, sources, target)] = unit;
        }
    }
}
