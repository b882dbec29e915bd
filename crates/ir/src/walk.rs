//! Walking a function: its instructions, uses, definitions and incoming edges.

use crate::analysis::Cfg;
use crate::{Block, EntitySet, Function, InstData, SecondaryMap, Terminator, Type, Value, Values};

/// For each block parameter, what each edge passes to it. The parameters of a block list their edges in one order.
pub type Incoming = SecondaryMap<Value, Values>;

impl Function {
    /// The instructions of the reachable blocks, definitions before uses.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &InstData> + Clone {
        Cfg::new(self).into_order().into_iter().flat_map(|block| self.insts_of(block))
    }

    pub fn insts_of(&self, block: Block) -> impl DoubleEndedIterator<Item = &InstData> + Clone {
        self.blocks[block].insts.iter().map(|&inst| &self.insts[inst])
    }

    pub fn insts_in<'a>(&'a self, blocks: &'a [Block]) -> impl DoubleEndedIterator<Item = &'a InstData> + Clone {
        blocks.iter().flat_map(|&block| self.insts_of(block))
    }

    /// The number of reachable instructions and terminators.
    pub fn size(&self) -> usize {
        Cfg::new(self).order().iter().map(|&block| self.blocks[block].insts.len() + 1).sum()
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// Every value that a block uses, once for each use.
    pub fn uses(&self, block: Block) -> impl Iterator<Item = Value> {
        self.insts_of(block).flat_map(|inst| &inst.args).copied().chain(self.blocks[block].terminator.uses())
    }

    /// The parameters of a block, and the results of its instructions.
    pub fn definitions(&self, block: Block) -> impl Iterator<Item = Value> {
        self.blocks[block].params.iter().chain(self.insts_of(block).flat_map(|inst| &inst.results)).copied()
    }

    pub fn used_values(&self, blocks: &[Block]) -> EntitySet<Value> {
        let mut used = EntitySet::new();
        used.extend(blocks.iter().flat_map(|&block| self.uses(block)));
        used
    }

    pub fn use_counts(&self, blocks: &[Block]) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::with_capacity(self.value_count());
        blocks.iter().flat_map(|&block| self.uses(block)).for_each(|value| counts[value] += 1);
        counts
    }

    /// Which of `blocks` defines each value. Constants have none.
    pub fn defining_blocks(&self, blocks: &[Block]) -> SecondaryMap<Value, Option<Block>> {
        let mut defining = SecondaryMap::with_capacity(self.value_count());
        for &block in blocks {
            self.definitions(block).for_each(|value| defining[value] = Some(block));
        }
        defining
    }

    /// What the edges that leave `blocks` pass.
    pub fn incoming(&self, blocks: &[Block]) -> Incoming {
        let mut incoming = Incoming::new();
        for edge in blocks.iter().flat_map(|&block| self.blocks[block].terminator.edges()) {
            self.blocks[edge.block].params.iter().zip(&edge.args).for_each(|(&param, &arg)| incoming[param].push(arg));
        }
        incoming
    }

    /// The operands of the instruction that gives `value`, or what is passed to it if it is a parameter.
    pub fn inputs<'a>(&'a self, incoming: &'a Incoming, value: Value) -> &'a [Value] {
        self.producer(value).map_or(&incoming[value], |inst| &inst.args)
    }
}

impl Terminator {
    /// The values that it uses for itself, and does not merely pass along an edge.
    pub fn operands(&self) -> Values {
        match self {
            Self::Return(values) => values.clone(),
            other => other.condition().into_iter().collect(),
        }
    }

    /// The block that each edge leads to.
    pub fn targets(&self) -> impl Iterator<Item = Block> + Clone {
        self.edges().iter().map(|edge| edge.block)
    }
}
