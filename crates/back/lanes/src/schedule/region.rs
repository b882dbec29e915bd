//! The part of a function that is scheduled.
//!
//! Lanes that come to a barrier wait for all others there, which masks can do too. So it is enough to schedule the blocks
//! between a place where all lanes are together and the barriers that follow. The rest keeps its values in registers.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{Block, EntitySet, Function, Op};
use itertools::Itertools;

use crate::routes::Routes;
use crate::tuning::REGION_ENTRIES;

/// The blocks after `entry`, which alone leads to them.
#[derive(Clone, Copy)]
pub struct Region {
    pub entry: Block,
    ends_at_barriers: bool,
}

impl Region {
    pub const WHOLE: Self = Self { entry: Function::ENTRY, ends_at_barriers: false };

    /// The smallest one with `block` in it and no barrier, in a function whose barriers [start blocks](split_at_barriers).
    pub fn around(function: &Function, routes: &Routes, block: Block) -> Option<Self> {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let above = std::iter::successors(dominators.parent(block), |&below| dominators.parent(below));
        let entries = above.filter(|&entry| routes.is_converged(function, entry)).take(REGION_ENTRIES);
        entries.map(|entry| Self { entry, ends_at_barriers: true }).find(|region| {
            let blocks = region.blocks(function, cfg.order());
            let mut inside = EntitySet::new();
            inside.extend(blocks.iter().copied());
            let mut sources = blocks.iter().flat_map(|&block| cfg.predecessors(block));
            inside.contains(block)
                && !inside.contains(region.entry)
                && sources.all(|&from| from == region.entry || inside.contains(from))
                && function.insts_in(&blocks).all(|inst| !matches!(inst.op, Op::NamedBarrier { .. }))
        })
    }

    /// Moves what the entry does into the region, or only its branch if the entry may hold a barrier.
    pub fn split_entry(self, function: &mut Function) -> Block {
        let kept = if self.ends_at_barriers { function.blocks[self.entry].insts.len() } else { 0 };
        function.split_block(self.entry, kept)
    }

    /// Those of `order` that are in it.
    pub fn blocks(self, function: &Function, order: &[Block]) -> Vec<Block> {
        let is_beyond = |block| self.ends_at_barriers && function.insts_of(block).any(|inst| inst.op == Op::Barrier);
        let (mut inside, mut pending) = (EntitySet::new(), vec![self.entry]);
        while let Some(block) = pending.pop() {
            let targets = function.blocks[block].terminator.targets();
            pending.extend(targets.filter(|&target| !is_beyond(target) && inside.insert(target)));
        }
        order.iter().copied().filter(|&block| inside.contains(block)).collect()
    }
}

/// Makes each barrier the first instruction of a block.
pub fn split_at_barriers(function: &mut Function) {
    for &block in Cfg::new(function).order() {
        let barriers = function.insts_of(block).positions(|inst| inst.op == Op::Barrier).collect_vec();
        barriers.into_iter().rev().for_each(|position| _ = function.split_block(block, position));
    }
}
