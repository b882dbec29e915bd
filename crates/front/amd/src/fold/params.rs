//! Block parameters that each stand for two older ones.

use std::collections::VecDeque;

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Block, Def, Function, OrBug, Type, Value};
use rustc_hash::FxHashMap;

pub struct Merged {
    ty: Type,
    params: FxHashMap<[Value; 2], Value>,
    /// The new parameters that have no arguments yet, in the order in which their blocks got them.
    waiting: VecDeque<(Block, [Value; 2])>,
}

/// One edge of a block.
#[derive(Clone, Copy)]
pub struct Exit {
    pub from: Block,
    index: usize,
}

impl Merged {
    pub fn new(ty: Type) -> Self {
        Self { ty, params: FxHashMap::default(), waiting: VecDeque::new() }
    }

    /// The parameter of `block` that stands for `old`.
    pub fn param(&mut self, function: &mut Function, block: Block, old: [Value; 2]) -> Value {
        *self.params.entry(old).or_insert_with(|| {
            self.waiting.push_back((block, old));
            function.add_param(block, self.ty)
        })
    }

    /// The edges to the next new parameter, with what they pass to its old ones. Each must [`Exit::pass`] a value.
    pub fn next_edges(&mut self, function: &Function, cfg: &Cfg) -> Option<Vec<(Exit, [Value; 2])>> {
        let (block, old) = self.waiting.pop_front()?;
        let params = &function.blocks[block].params;
        let positions =
            old.map(|old| params.iter().position(|&param| param == old).or_bug("a merged parameter is gone"));
        let edges = cfg.predecessors(block).iter().flat_map(|&from| {
            let edges =
                function.blocks[from].terminator.edges().iter().enumerate().filter(|(_, edge)| edge.block == block);
            edges.map(move |(index, edge)| (Exit { from, index }, positions.map(|position| edge.args[position])))
        });
        Some(edges.collect())
    }
}

impl Exit {
    pub fn pass(self, function: &mut Function, value: Value) {
        function.blocks[self.from].terminator.edges_mut()[self.index].args.push(value);
    }
}

/// The block that has both values as parameters, and gets them from other blocks.
pub fn merging_block(function: &Function, values: [Value; 2]) -> Option<Block> {
    match values.map(|value| function.def(value)) {
        [Def::Param(block), Def::Param(same)] if block == same && block != Function::ENTRY => Some(block),
        _ => None,
    }
}
