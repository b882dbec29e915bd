//! Finds the loops that may be waiting for another tasklet to write plain memory.
//!
//! A DPU has no caches and interleaves its tasklets, so `while (!flag);` works with any load. The IR promises that
//! only to a loop that says so, here with a spin hint. Most loops visibly end by themselves, and get none.

use crosswarp_ir::analysis::{Cfg, Dominators, Loop, Loops};
use crosswarp_ir::{Block, Def, Function, IntOp, Op, Scope, Value};
use itertools::Itertools;

/// How far back an expression is followed.
const DEPTH: u32 = 6;

pub fn mark_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let mut waiting = Vec::new();
    for (inner, data) in &loops.loops {
        let latches =
            cfg.predecessors(data.header).iter().copied().filter(|&from| loops.contains(inner, from)).collect();
        let study = Study { function, loops: &loops, dominators: &dominators, inner, header: data.header, latches };
        waiting.extend(study.may_wait().then_some(data.header));
    }
    if reads_memory(function, loops.order()) {
        waiting.extend(loops.irreducible_edges().iter().map(|&(from, _)| from));
    }
    for block in waiting.into_iter().unique() {
        let span = function.blocks[block].terminator_span;
        let fence = function.add_inst(Op::SpinHint(Scope::Group), &[], &[], span);
        function.blocks[block].insts.push(fence);
    }
}

fn reads_memory(function: &Function, blocks: &[Block]) -> bool {
    let insts = blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    insts.map(|&inst| function.insts[inst].op).any(|op| match op {
        Op::Load(access) => !access.order.communicates(),
        op => matches!(op, Op::Call(_)),
    })
}

struct Study<'a> {
    function: &'a Function,
    loops: &'a Loops,
    dominators: &'a Dominators,
    inner: Loop,
    header: Block,
    latches: Vec<Block>,
}

/// How a value changes from one turn to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    Still,
    /// By the same amount each time.
    Steady,
    Unknown,
}

impl Study<'_> {
    fn may_wait(&self) -> bool {
        let blocks = self.loops.blocks(self.inner);
        if !reads_memory(self.function, blocks) {
            return false;
        }
        let insts = blocks.iter().flat_map(|&block| &self.function.blocks[block].insts);
        let inside = insts.flat_map(|&inst| self.function.insts[inst].results.iter().copied()).collect();
        let values = Values { study: self, inside };
        // Even a loop with a limit on its turns should see the flag that it polls.
        let exits = blocks.iter().filter_map(|&block| Some((block, self.exit_condition(block)?)));
        let polls = exits.clone().any(|(_, condition)| values.polls(condition, DEPTH));
        let on_every_turn = |block| self.latches.iter().all(|&latch| self.dominators.dominates(block, latch));
        polls || !exits.into_iter().any(|(block, condition)| values.runs_out(condition, DEPTH) && on_every_turn(block))
    }

    fn exit_condition(&self, block: Block) -> Option<Value> {
        let terminator = &self.function.blocks[block].terminator;
        terminator
            .condition()
            .filter(|_| terminator.edges().iter().any(|edge| !self.loops.contains(self.inner, edge.block)))
    }
}

struct Values<'a> {
    study: &'a Study<'a>,
    /// The results of the loop's instructions.
    inside: rustc_hash::FxHashSet<Value>,
}

impl Values<'_> {
    /// The operation and arguments of a value that the loop computes.
    fn parts(&self, value: Value, depth: u32) -> Option<(Op, &[Value])> {
        let inst = self.study.function.producer(value).filter(|_| depth > 0 && self.inside.contains(&value))?;
        Some((inst.op, &inst.args))
    }

    /// Whether the value comes from a call, or from a load of one place.
    fn polls(&self, value: Value, depth: u32) -> bool {
        match self.parts(value, depth) {
            Some((Op::Load(_), args)) => self.motion(args[1], DEPTH) == Motion::Still,
            Some((Op::Call(_), _)) => true,
            Some((_, args)) => args.iter().any(|&arg| self.polls(arg, depth - 1)),
            None => false,
        }
    }

    /// Whether the condition compares a counter with a limit, or scans memory, which has an end.
    fn runs_out(&self, condition: Value, depth: u32) -> bool {
        match self.parts(condition, depth) {
            Some((Op::IntCompare(_), &[a, b])) if self.combined(a, b, DEPTH) == Motion::Steady => true,
            Some((Op::IntCompare(_) | Op::Convert(..), args)) => args.iter().any(|&arg| self.runs_out(arg, depth - 1)),
            Some((Op::Int(IntOp::Xor | IntOp::Sub), &[a, b])) => self.is_still(b, DEPTH) && self.runs_out(a, depth - 1),
            Some((Op::Load(_), args)) => self.motion(args[1], DEPTH) == Motion::Steady,
            _ => false,
        }
    }

    fn is_still(&self, value: Value, depth: u32) -> bool {
        let Study { function, loops, inner, .. } = *self.study;
        match (function.def(value), self.parts(value, depth)) {
            (Def::Param(block), _) => !loops.contains(inner, block),
            (_, Some((op, args))) => op.is_pure() && args.iter().all(|&arg| self.is_still(arg, depth - 1)),
            (_, None) => !self.inside.contains(&value),
        }
    }

    fn motion(&self, value: Value, depth: u32) -> Motion {
        match self.parts(value, depth) {
            _ if self.is_still(value, depth) => Motion::Still,
            Some((Op::Int(IntOp::Add | IntOp::Sub), &[a, b])) => self.combined(a, b, depth - 1),
            _ if self.is_counter(value) => Motion::Steady,
            _ => Motion::Unknown,
        }
    }

    fn combined(&self, a: Value, b: Value, depth: u32) -> Motion {
        match (self.motion(a, depth), self.motion(b, depth)) {
            (Motion::Still, motion) | (motion, Motion::Still) => motion,
            _ => Motion::Unknown,
        }
    }

    /// Whether every turn adds a constant other than zero to this parameter of the header.
    fn is_counter(&self, value: Value) -> bool {
        let Study { function, header, ref latches, .. } = *self.study;
        let Some(index) = function.blocks[header].params.iter().position(|&param| param == value) else { return false };
        let edges = latches.iter().flat_map(|&latch| function.blocks[latch].terminator.edges());
        let steps = edges.filter(|edge| edge.block == header).map(|edge| match self.parts(edge.args[index], 1)? {
            (op @ Op::Int(IntOp::Add | IntOp::Sub), &[from, step]) if from == value => {
                Some((op, function.bits_of(step)?))
            }
            _ => None,
        });
        matches!(steps.into_iter().all_equal_value(), Ok(Some((_, 1..))))
    }
}
