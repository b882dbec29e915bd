//! The graph of reachable blocks.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function};

type Neighbours = SecondaryMap<Block, SmallVec<[Block; 4]>>;

pub struct Cfg {
    order: Vec<Block>,
    position: SecondaryMap<Block, Option<u32>>,
    predecessors: Neighbours,
    successors: Neighbours,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut position = SecondaryMap::with_capacity(function.blocks.len());
        let mut order = Vec::new();
        // Edges are followed last to first, so that a branch's first edge comes first in reverse postorder.
        let visit = |block: Block| (block, function.blocks[block].terminator.edges().iter().rev());
        let mut stack = vec![visit(Function::ENTRY)];
        position[Function::ENTRY] = Some(0);
        while let Some((block, edges)) = stack.last_mut() {
            if let Some(edge) = edges.find(|edge| position[edge.block].is_none()) {
                position[edge.block] = Some(0);
                stack.push(visit(edge.block));
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();

        let (mut predecessors, mut successors) = (Neighbours::new(), Neighbours::new());
        for (index, &block) in (0..).zip(&order) {
            position[block] = Some(index);
            for edge in function.blocks[block].terminator.edges() {
                if predecessors[edge.block].last() != Some(&block) {
                    predecessors[edge.block].push(block);
                    successors[block].push(edge.block);
                }
            }
        }
        Self { order, position, predecessors, successors }
    }

    /// The reachable blocks in reverse postorder, so each comes after those that dominate it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    pub fn into_order(self) -> Vec<Block> {
        self.order
    }

    /// The block's index in [`Cfg::order`], or `None` if it is unreachable.
    pub fn position(&self, block: Block) -> Option<u32> {
        self.position[block]
    }

    /// Each reachable block with an edge to `block`, once, in order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// Each block that `block` has an edge to, once.
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }
}
