//! Merges blocks, and if-converts branches around small, pure code.
//!
//! ```text
//! branch c, a, join(x)                   y = add x, 1
//! a: y = add x, 1; jump join(y)    =>    jump join(select c, y, x)
//! ```
//!
//! Pure instructions cannot fault, so running them on both paths changes nothing but the time.

use crosswarp_analysis::Cfg;
use crosswarp_analysis::ranges::{Known, possible_edges};
use crosswarp_ir::{
    Block, Builder, Convert, Edge, FloatOp, Function, IntOp, Op, SecondaryMap, Substitution, Terminator, Value,
};

/// What one side of a branch may [`cost`] and still be run on both.
const MAX_SPECULATED: usize = 16;
/// While going backwards, only a block this short is merged: a long tail would be moved again and again.
const SHORT_BLOCK: usize = 32;

/// Says whether it changed anything.
pub(super) fn simplify_control(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut graph = Graph::new(function, &cfg);
    let mut changed = graph.merge_chains(&cfg);
    for &block in cfg.order().iter().rev() {
        while graph.skip_empty(block) | graph.convert(block) | graph.merge(block, SHORT_BLOCK) {
            changed = true;
        }
    }
    changed |= graph.merge_chains(&cfg);
    graph.substitution.apply(function);
    changed
}

/// Turns branches on constants into jumps, and merges the blocks that then follow each other. No instruction changes.
pub fn straighten(function: &mut Function) {
    for &block in Cfg::new(function).order() {
        let condition = function.blocks[block].terminator.condition();
        let known = condition.and_then(|value| Some(Known::exactly(function.ty(value), function.bits_of(value)?)));
        take_only_edge(&mut function.blocks[block].terminator, known);
    }
    let cfg = Cfg::new(function);
    let mut graph = Graph::new(function, &cfg);
    graph.merge_chains(&cfg);
    graph.substitution.apply(function);
}

/// Makes a jump of a terminator whose condition leaves one edge, and says whether it did.
pub(super) fn take_only_edge(terminator: &mut Terminator, condition: Option<Known>) -> bool {
    let edges = possible_edges(terminator, condition);
    let decided = condition.is_some() && edges.len() == 1;
    if decided {
        *terminator = Terminator::Jump(terminator.edges()[edges.start].clone());
    }
    decided
}

struct Graph<'f> {
    function: &'f mut Function,
    /// At least as many as the edges that lead to each block.
    entries: SecondaryMap<Block, u32>,
    heads_cycle: SecondaryMap<Block, bool>,
    substitution: Substitution,
}

impl<'f> Graph<'f> {
    fn new(function: &'f mut Function, cfg: &Cfg) -> Self {
        let (mut entries, mut heads_cycle) = (SecondaryMap::new(), SecondaryMap::new());
        for &block in cfg.order() {
            for edge in function.blocks[block].terminator.edges() {
                entries[edge.block] += 1;
                heads_cycle[edge.block] |= cfg.position(edge.block) <= cfg.position(block);
            }
        }
        Self { function, entries, heads_cycle, substitution: Substitution::default() }
    }

    fn merge_chains(&mut self, cfg: &Cfg) -> bool {
        let mut changed = false;
        for &block in cfg.order() {
            while self.merge(block, usize::MAX) {
                changed = true;
            }
        }
        changed
    }

    /// Appends the block that only `block` jumps to.
    fn merge(&mut self, block: Block, max_length: usize) -> bool {
        let Terminator::Jump(edge) = self.function.blocks[block].terminator.clone() else { return false };
        if !self.is_only_entry(block, &edge) || self.function.blocks[edge.block].insts.len() > max_length {
            return false;
        }
        self.function.blocks[block].terminator_span = self.function.blocks[edge.block].terminator_span;
        self.function.blocks[block].terminator = self.absorb(block, &edge);
        true
    }

    fn is_only_entry(&self, block: Block, edge: &Edge) -> bool {
        self.entries[edge.block] == 1 && edge.block != block
    }

    /// Moves the instructions of the edge's target into `block`, and gives its terminator.
    fn absorb(&mut self, block: Block, edge: &Edge) -> Terminator {
        let taken = std::mem::take(&mut self.function.blocks[edge.block]);
        taken.params.iter().zip(&edge.args).for_each(|(&param, &arg)| self.substitution.insert(param, arg));
        self.function.blocks[block].insts.extend(taken.insts);
        self.entries[edge.block] = 0;
        taken.terminator
    }

    /// Lets edges pass over blocks that only jump. The head of a loop stays, or two loops might become one.
    fn skip_empty(&mut self, block: Block) -> bool {
        let mut changed = false;
        for index in 0..self.function.blocks[block].terminator.edges().len() {
            let middle = self.function.blocks[block].terminator.edges()[index].block;
            let data = &self.function.blocks[middle];
            if let Terminator::Jump(onward) = &data.terminator
                && data.params.is_empty()
                && data.insts.is_empty()
                && !self.heads_cycle[middle]
            {
                let onward = onward.clone();
                self.entries[middle] -= 1;
                if self.entries[middle] == 0 {
                    self.function.blocks[middle].terminator = Terminator::Exit;
                } else {
                    self.entries[onward.block] += 1;
                }
                self.function.blocks[block].terminator.edges_mut()[index] = onward;
                changed = true;
            }
        }
        changed
    }

    fn convert(&mut self, block: Block) -> bool {
        let (condition, edges) = match &self.function.blocks[block].terminator {
            Terminator::Branch(condition, edges) => (*condition, edges.clone()),
            Terminator::Switch(_, edges) if !edges.is_empty() && edges.iter().all(|edge| *edge == edges[0]) => {
                self.entries[edges[0].block] -= edges.len() as u32 - 1;
                self.function.blocks[block].terminator = Terminator::Jump(edges[0].clone());
                return true;
            }
            _ => return false,
        };
        self.convert_diamond(block, condition, &edges)
            || (0..2).any(|side| self.convert_short_circuit(block, condition, &edges, side))
    }

    /// How the edge's target ends, if `block` could run its instructions whichever way it branches.
    fn speculable(&self, block: Block, edge: &Edge) -> Option<&Terminator> {
        let data = &self.function.blocks[edge.block];
        let cheap = || {
            let mut costs = data.insts.iter().map(|&inst| cost(self.function.insts[inst].op));
            costs.try_fold(MAX_SPECULATED, |left, cost| left.checked_sub(cost?)).is_some()
        };
        (self.is_only_entry(block, edge) && data.insts.len() <= SHORT_BLOCK && cheap()).then_some(&data.terminator)
    }

    /// Both sides reach one block, at once or through pure code.
    fn convert_diamond(&mut self, block: Block, condition: Value, edges: &[Edge; 2]) -> bool {
        let ends = edges.each_ref().map(|edge| match self.speculable(block, edge) {
            Some(Terminator::Jump(onward)) => onward.clone(),
            _ => edge.clone(),
        });
        if ends[0].block != ends[1].block {
            return false;
        }
        for edge in edges.iter().filter(|edge| edge.block != ends[0].block) {
            self.absorb(block, edge);
        }
        self.entries[ends[0].block] -= 1;
        let b = self.function.append_to(block);
        b.jump(choose(&b, condition, &ends[0], &ends[1]));
        true
    }

    /// One side only tests a second condition, which may lead to the other side after all.
    fn convert_short_circuit(&mut self, block: Block, first: Value, edges: &[Edge; 2], side: usize) -> bool {
        let other = &edges[1 - side];
        let Some(Terminator::Branch(second, onward)) = self.speculable(block, &edges[side]).cloned() else {
            return false;
        };
        let Some(back) = onward.iter().position(|edge| edge.block == other.block) else { return false };
        self.absorb(block, &edges[side]);
        self.entries[other.block] -= 1;
        let b = self.function.append_to(block);
        let second = if back == side { b.not(second) } else { second };
        let away = onward[1 - back].clone();
        if side == 0 {
            b.branch(b.and(first, second), away, choose(&b, first, &onward[back], other));
        } else {
            b.branch(b.or(first, second), choose(&b, first, other, &onward[back]), away);
        }
        true
    }
}

/// One edge that does the work of two to the same block.
fn choose(b: &Builder<'_>, condition: Value, if_true: &Edge, if_false: &Edge) -> Edge {
    let args = if_true.args.iter().zip(&if_false.args);
    Edge {
        block: if_true.block,
        args: args.map(|(&x, &y)| if x == y { x } else { b.select(condition, x, y) }).collect(),
    }
}

/// The rough price of running `op` needlessly, or `None` if it is not pure or is worth a branch of its own.
fn cost(op: Op) -> Option<usize> {
    match op {
        Op::Int(IntOp::DivS | IntOp::DivU | IntOp::RemS | IntOp::RemU) | Op::Float(FloatOp::Div | FloatOp::Sqrt, _) => {
            None
        }
        Op::Special(_) | Op::SlotAddress(_) | Op::GlobalAddress(_) | Op::Convert(Convert::Bitcast, _) => Some(0),
        _ => op.is_pure().then_some(1),
    }
}
