//! Where a vector goes after each block, and where its other lanes wait meanwhile.
//!
//! This follows Moll and Hack, "Partial Control-Flow Linearization": a vector always runs the earliest block that has
//! lanes waiting, so a uniform branch stays a branch. If lanes may arrive at a block while others wait there, its
//! parameters vary, which may make more branches divergent. So this and the analysis of shapes reach their fixed point
//! together.

use crosswarp_analysis::{Lanes, Loop, Loops, Rules, Shape, Shapes, waiting};
use crosswarp_ir::{Block, EntitySet, Function, InstData, Meeting, Op, SecondaryMap, Span, Terminator, Value, View};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Obstacle;
use crate::canonical::{is_ending, latch};

/// What a vector does at the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The active lanes all take one edge.
    Together,
    /// Each edge gets some of the lanes; a block with no edge ends them.
    Apart,
    /// The lanes that do not take this edge of a branch end, and no others wait.
    Thinned(usize),
    /// The latch of a loop that lanes leave in different iterations. It repeats while any is left.
    Repeat,
}

pub struct Routes {
    pub loops: Loops,
    pub shapes: Shapes,
    /// The blocks where other lanes may be waiting while a block runs, in order.
    waiting: SecondaryMap<Block, Vec<Block>>,
    divergent: EntitySet<Loop>,
    lanes: u32,
    changed: bool,
}

impl Routes {
    /// Routes a reducible function in [canonical](crate::canonical) form.
    pub fn new(function: &Function, loops: Loops, lanes: Lanes, rules: Rules<'_>) -> Self {
        let (order, shapes) = (loops.order().to_vec(), Shapes::start(function, lanes));
        let (waiting, divergent) = Default::default();
        let mut routes = Self { loops, shapes, waiting, divergent, lanes: lanes.count, changed: false };
        while routes.shapes.take_change() | std::mem::take(&mut routes.changed) {
            order.iter().for_each(|&block| routes.visit(function, block, rules));
        }
        routes
    }

    pub fn route(&self, function: &Function, block: Block) -> Route {
        let terminator = &function.blocks[block].terminator;
        let divergent_loop = self.divergent_loop(block);
        match (terminator, terminator.condition()) {
            _ if divergent_loop.is_some_and(|inner| latch(&self.loops, inner) == block) => Route::Repeat,
            (Terminator::Jump(_), _) => Route::Together,
            (_, Some(condition)) if self.shapes.of(condition).is_uniform() => Route::Together,
            (Terminator::Branch(_, edges), _) if self.waiting[block].is_empty() && divergent_loop.is_none() => {
                let ending = edges.iter().position(|edge| is_ending(function, edge.block));
                ending.map_or(Route::Apart, |ending| Route::Thinned(1 - ending))
            }
            _ => Route::Apart,
        }
    }

    /// The block that runs after `block` has sent lanes to `targets`, or `None` if all lanes have ended.
    pub fn next(&self, block: Block, targets: &[Block]) -> Option<Block> {
        let is_ahead = |inner: &Loop| self.divergent.contains(*inner) && latch(&self.loops, *inner) != block;
        let latch = self.loops.around(block).find(is_ahead).map(|inner| latch(&self.loops, inner));
        let candidates = targets.iter().copied().chain(self.waiting[block].first().copied()).chain(latch);
        candidates.min_by_key(|&candidate| self.loops.position(candidate))
    }

    /// Whether lanes may be waiting at `target` while `block` runs.
    pub fn is_awaited(&self, block: Block, target: Block) -> bool {
        let position = |&block: &Block| self.loops.position(block);
        self.waiting[block].binary_search_by_key(&position(&target), position).is_ok()
    }

    pub fn is_divergent(&self, inner: Loop) -> bool {
        self.divergent.contains(inner)
    }

    /// Whether all lanes that have not ended run the block together.
    pub fn is_converged(&self, function: &Function, block: Block) -> bool {
        self.waiting[block].iter().all(|&other| is_ending(function, other)) && self.divergent_loop(block).is_none()
    }

    fn divergent_loop(&self, block: Block) -> Option<Loop> {
        self.loops.around(block).find(|&inner| self.is_divergent(inner))
    }

    fn visit(&mut self, function: &Function, block: Block, rules: Rules<'_>) {
        self.shapes.visit(function, block, rules);
        let edges = function.blocks[block].terminator.edges();
        let targets = edges.iter().map(|edge| edge.block).collect_vec();
        let route = self.route(function, block);
        match route {
            Route::Together => targets.iter().for_each(|&target| self.send(block, &[target])),
            Route::Apart => self.send(block, &targets),
            Route::Thinned(kept) => self.send(block, &targets[kept..=kept]),
            Route::Repeat => [&targets[..], &[]].into_iter().for_each(|targets| self.send(block, targets)),
        }
        let repeated: Vec<Block> = targets.iter().copied().duplicates().filter(|_| route == Route::Apart).collect();
        for edge in edges {
            if self.is_awaited(block, edge.block) || repeated.contains(&edge.block) {
                function.blocks[edge.block].params.iter().for_each(|&param| self.shapes.widen(param, &Shape::Varying));
            } else {
                self.shapes.pass(function, edge);
            }
        }
    }

    fn send(&mut self, block: Block, targets: &[Block]) {
        let Some(next) = self.next(block, targets) else { return };
        for inner in self.loops.around(block).filter(|&inner| self.loops.contains(inner, next)) {
            if targets.iter().any(|&target| !self.loops.contains(inner, target)) {
                self.changed |= self.divergent.insert(inner);
            }
        }
        let all = [&self.waiting[next][..], &self.waiting[block], targets].into_iter().flatten().copied();
        let left = all.filter(|&other| other != next).sorted_by_key(|&other| self.loops.position(other));
        let left = left.dedup().collect_vec();
        self.changed |= left != self.waiting[next];
        self.waiting[next] = left;
    }

    /// A place where the running lanes could need those that wait to go on first.
    pub fn obstacle(&self, function: &Function) -> Option<(Obstacle, Span, Block)> {
        let idle = |block: Block| self.waiting[block].iter().copied().filter(|&other| !is_ending(function, other));
        let mut reaching = FxHashMap::default();
        for &block in self.loops.order().iter().filter(|&&block| idle(block).next().is_some()) {
            for inst in function.insts_of(block) {
                match inst.op {
                    Op::Barrier | Op::NamedBarrier { .. } => {
                        return Some((Obstacle::DivergentBarrier, inst.span, block));
                    }
                    Op::Collective(_, Meeting::Members) if !names_converged_lanes(function, block, inst) => {
                        let reaching = reaching.entry(inst.op).or_insert_with(|| self.reaching(function, inst.op));
                        if idle(block).any(|other| reaching.contains(other)) {
                            return Some((Obstacle::DivergentCollective, inst.span, block));
                        }
                    }
                    _ => {}
                }
            }
        }
        let mut latches = waiting::waiting_loops(function, &self.loops).map(|inner| latch(&self.loops, inner));
        let blocked = latches.find(|&latch| idle(latch).any(|other| !self.only_waits_for_all(function, other)))?;
        Some((Obstacle::DivergentWait, function.blocks[blocked].terminator_span, blocked))
    }

    /// Whether lanes that go on from the block do nothing before they wait for every other lane.
    fn only_waits_for_all(&self, function: &Function, block: Block) -> bool {
        let following = |&block: &Block| match &function.blocks[block].terminator {
            Terminator::Jump(edge) if self.loops.position(edge.block) > self.loops.position(block) => Some(edge.block),
            _ => None,
        };
        let insts = std::iter::successors(Some(block), following).flat_map(|block| function.insts_of(block));
        let mut acts = insts.filter(|inst| !inst.op.is_pure() && !matches!(inst.op, Op::Fence(..) | Op::SpinHint(_)));
        acts.next().is_some_and(|inst| match (inst.op, inst.members().and_then(|members| function.bits_of(members))) {
            (Op::Collective(_, Meeting::Members), Some(members)) => members.trailing_ones() >= self.lanes,
            (op, _) => op == Op::Barrier,
        })
    }

    /// The blocks from which an instruction with this operation can be reached.
    fn reaching(&self, function: &Function, op: Op) -> EntitySet<Block> {
        let mut reaching = EntitySet::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in self.loops.order().iter().rev() {
                if function.insts_of(block).any(|inst| inst.op == op)
                    || function.blocks[block].terminator.targets().any(|target| reaching.contains(target))
                {
                    changed |= reaching.insert(block);
                }
            }
        }
        reaching
    }
}

/// Whether the members are the result of a ballot in the same block, as with CUDA's `__activemask()`.
fn names_converged_lanes(function: &Function, block: Block, collective: &InstData) -> bool {
    let source = |&value: &Value| if let View::Convert(_, from) = function.view(value)? { Some(from) } else { None };
    let members = std::iter::successors(collective.members(), source).last();
    function.insts_of(block).any(|inst| matches!(inst.view(), View::Ballot { .. }) && Some(inst.result()) == members)
}
