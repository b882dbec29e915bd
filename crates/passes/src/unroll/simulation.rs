//! Abstract interpretation of a loop, an iteration at a time, to learn its trip count and its size once unrolled.

use crosswarp_analysis::ranges::{Known, Ranges, possible_edges, transfer};
use crosswarp_analysis::{Cfg, Loop, Loops};
use crosswarp_ir::{Block, Edge, Function, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Facts;

/// How many instructions all simulations of a function may run together.
const FUEL: usize = 400_000;
/// How many instructions the copies of one loop may have before they are folded.
const MAX_COPIED: usize = 20_000;

pub(super) struct Outcome {
    /// How often the header runs.
    pub(super) iterations: usize,
    /// How many more instructions there would be.
    pub(super) growth: usize,
}

pub(super) struct Simulation<'f> {
    function: &'f Function,
    facts: &'f Facts,
    ranges: &'f Ranges,
    cfg: &'f Cfg,
    loops: &'f Loops,
    fuel: usize,
    current: FxHashMap<Value, Known>,
    /// What the edges taken so far pass to the blocks that are yet to run.
    arriving: FxHashMap<Block, Vec<Known>>,
}

/// A loop that is being run.
struct Running {
    id: Loop,
    iterations: usize,
    /// Iterations in which no exit was ruled out.
    doubtful_iterations: usize,
    exit_ruled_out: bool,
}

impl Running {
    const fn new(id: Loop) -> Self {
        Self { id, iterations: 1, doubtful_iterations: 0, exit_ruled_out: false }
    }
}

impl<'f> Simulation<'f> {
    pub(super) fn new(
        function: &'f Function,
        facts: &'f Facts,
        ranges: &'f Ranges,
        cfg: &'f Cfg,
        loops: &'f Loops,
    ) -> Self {
        let (current, arriving) = Default::default();
        Self { function, facts, ranges, cfg, loops, fuel: FUEL, current, arriving }
    }

    /// Gives `None` unless the loop and all in it end after a known number of iterations, leaving at most `limit`
    /// instructions, and at most `budget` more than before.
    pub(super) fn run(&mut self, outer: Loop, limit: usize, budget: usize) -> Option<Outcome> {
        let (function, loops) = (self.function, self.loops);
        let size: usize = loops.blocks(outer).iter().map(|&block| function.blocks[block].insts.len() + 1).sum();
        let limit = limit.max(size).min(size + budget);
        self.enter(outer);
        let mut running = Vec::<Running>::new();
        let (mut position, mut left) = (loops.loops[outer].range.start, 0);
        loop {
            let block = loops.order()[position];
            self.fuel = self.fuel.checked_sub(1)?;
            if let Some(params) = self.arriving.remove(&block) {
                let entered = loops.headed_by(block).filter(|&id| running.last().is_none_or(|last| last.id != id));
                running.extend(entered.map(Running::new));
                left += self.run_block(block, params, running.last_mut()?)?;
            }
            position += 1;
            while let Some(last) = running.last_mut()
                && let data = &loops.loops[last.id]
                && data.range.end == position
            {
                if self.arriving.contains_key(&data.header) {
                    last.iterations += 1;
                    last.doubtful_iterations += usize::from(!std::mem::take(&mut last.exit_ruled_out));
                    position = data.range.start;
                } else if last.id == outer {
                    return (left <= limit)
                        .then_some(Outcome { iterations: last.iterations, growth: left.saturating_sub(size) });
                } else {
                    running.pop();
                }
            }
            // One doubtful iteration is the last of a loop whose threads start at different points.
            if left > limit
                || running.last()?.doubtful_iterations > 1
                || running.first()?.iterations * size > MAX_COPIED.max(2 * size)
            {
                return None;
            }
        }
    }

    fn enter(&mut self, entered: Loop) {
        (self.current, self.arriving) = Default::default();
        let header = self.loops.loops[entered].header;
        for &from in self.cfg.predecessors(header).iter().filter(|&&from| !self.loops.contains(entered, from)) {
            for edge in self.function.blocks[from].terminator.edges().iter().filter(|edge| edge.block == header) {
                self.take(from, edge);
            }
        }
    }

    /// Gives the number of instructions that would not fold.
    fn run_block(&mut self, block: Block, params: Vec<Known>, innermost: &mut Running) -> Option<usize> {
        let (function, data) = (self.function, &self.function.blocks[block]);
        self.fuel = self.fuel.checked_sub(data.insts.len() + params.len())?;
        self.current.extend(data.params.iter().copied().zip(params));
        let mut left = 0;
        for inst in function.insts_of(block) {
            if inst.op.is_pure() {
                let args: SmallVec<[Known; 3]> = inst.args.iter().map(|&arg| self.known(arg, block)).collect();
                let known = transfer(inst.op, &args, function.ty(inst.result()), self.facts);
                self.current.insert(inst.result(), known);
                left += usize::from(known.constant().is_none());
            } else {
                left += 1;
            }
        }
        let taken = possible_edges(&data.terminator, data.terminator.condition().map(|value| self.known(value, block)));
        for (index, edge) in data.terminator.edges().iter().enumerate() {
            if !taken.contains(&index) {
                innermost.exit_ruled_out |= !self.loops.contains(innermost.id, edge.block);
            } else if self.loops.position(edge.block) > self.loops.position(block)
                || self.ranges.dominators.dominates(edge.block, block)
            {
                self.take(block, edge);
            } else {
                return None;
            }
        }
        Some(left + usize::from(taken.len() > 1))
    }

    fn take(&mut self, from: Block, edge: &Edge) {
        let mut passed: Vec<Known> = edge.args.iter().map(|&arg| self.known(arg, from)).collect();
        if let Some(others) = self.arriving.get(&edge.block) {
            passed.iter_mut().zip(others).for_each(|(known, &other)| *known = known.union(other));
        }
        self.arriving.insert(edge.block, passed);
    }

    fn known(&self, value: Value, block: Block) -> Known {
        self.current.get(&value).copied().unwrap_or_else(|| self.ranges.at(self.function, value, block))
    }
}
