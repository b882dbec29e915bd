//! Natural loops, and the order of blocks that decides where lanes meet again.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::{Cfg, Dominators};
use crate::{Block, Function};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// Where its blocks, those of inner loops included, lie in [`Loops::order`]. The header is first.
    pub range: Range<usize>,
}

pub struct Loops {
    /// Inner loops come before the loops around them.
    pub loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
    order: Vec<Block>,
    position: SecondaryMap<Block, usize>,
    irreducible: Vec<(Block, Block)>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut this = Self {
            loops: PrimaryMap::new(),
            innermost: SecondaryMap::new(),
            order: Vec::with_capacity(cfg.order().len()),
            position: SecondaryMap::new(),
            irreducible: Vec::new(),
        };
        for &header in cfg.order().iter().rev() {
            this.discover(header, cfg, dominators);
        }
        this.arrange(cfg, dominators);
        for &block in &this.order {
            let backwards = cfg.successors(block).iter().filter(|&&to| this.position[to] <= this.position[block]);
            this.irreducible.extend(backwards.filter(|&&to| !dominators.dominates(to, block)).map(|&to| (block, to)));
        }
        this
    }

    /// The loops of a function whose other analyses are not needed.
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        Self::new(&cfg, &Dominators::new(&cfg))
    }

    fn discover(&mut self, header: Block, cfg: &Cfg, dominators: &Dominators) {
        let latches = cfg.predecessors(header).iter().copied().filter(|&from| dominators.dominates(header, from));
        let mut pending: Vec<Block> = latches.collect();
        if pending.is_empty() {
            return;
        }
        let new = self.loops.push(LoopData { header, parent: None, range: 0..0 });
        self.innermost[header] = Some(new);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(new);
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != new => {
                    self.loops[inner].parent = Some(new);
                    pending.extend(cfg.predecessors(self.loops[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// Walks the dominator tree, but puts off a block that leaves loops until the outermost of them has ended.
    fn arrange(&mut self, cfg: &Cfg, dominators: &Dominators) {
        let mut children = SecondaryMap::<Block, Vec<Block>>::new();
        let mut exits = SecondaryMap::<Block, Vec<Block>>::new();
        for &block in cfg.order() {
            let Some(parent) = dominators.parent(block) else { continue };
            let left = self.around(parent).take_while(|&outer| self.around(block).all(|other| other != outer)).last();
            match left {
                Some(left) => exits[self.loops[left].header].push(block),
                None => children[parent].push(block),
            }
        }
        let mut stack = vec![Function::ENTRY];
        while let Some(block) = stack.pop() {
            self.position[block] = self.order.len();
            self.order.push(block);
            stack.extend(exits[block].iter().rev().chain(children[block].iter().rev()));
        }
        for (position, &block) in self.order.iter().enumerate() {
            let mut next = self.innermost[block];
            while let Some(around) = next {
                let data = &mut self.loops[around];
                data.range = self.position[data.header]..position + 1;
                next = data.parent;
            }
        }
    }

    /// The reachable blocks, so that only back edges and irreducible edges lead backwards. A loop's blocks are
    /// together, and so are the blocks of one loop that a block of it dominates.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's index in [`Loops::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block]
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops that contain `block`, from the innermost outwards.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent)
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&inner| self.loops[inner].header == block)
    }

    /// Whether the reachable `block` is in the loop, or in one inside it.
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.loops[outer].range.contains(&self.position[block])
    }

    pub fn blocks(&self, outer: Loop) -> &[Block] {
        &self.order[self.loops[outer].range.clone()]
    }

    /// Whether no other loop lies inside it.
    pub fn is_innermost(&self, inner: Loop) -> bool {
        self.blocks(inner).iter().all(|&block| self.innermost(block) == Some(inner))
    }

    /// The loops whose last block is `block`, from the innermost outwards.
    pub fn ending_at(&self, block: Block) -> impl Iterator<Item = Loop> {
        self.around(block).take_while(move |&around| self.loops[around].range.end == self.position[block] + 1)
    }

    /// The edges that close a cycle with several entries. Such a cycle is not a [`Loop`].
    pub fn irreducible_edges(&self) -> &[(Block, Block)] {
        &self.irreducible
    }
}
