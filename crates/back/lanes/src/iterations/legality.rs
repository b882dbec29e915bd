//! Whether the iterations of a loop can run side by side.
//!
//! The loop counts up by one, and only its header leaves it. Each value that it carries is an induction variable, part of
//! a [`Search`], or an integer reduction or running sum, which any order of operations leaves the same. Each store goes to
//! a new place in every iteration, which no other iteration touches.

use crosswarp_analysis::{
    Cfg, Counter, DistinctPairs, Dominators, LoopBody, Origins, induction, plus_constant, stride,
};
use crosswarp_ir::{Block, Def, InstData, IntCond, IntOp, Op, Terminator, Type, Value, View, eval};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::search::Search;

/// Each store is compared with all other accesses.
const MAX_INSTRUCTIONS: usize = 500;

pub struct VectorLoop {
    /// The header is first.
    pub blocks: Vec<Block>,
    pub entries: Vec<Block>,
    pub latch: Block,
    /// The edge of the header that leads into the loop.
    pub staying_edge: usize,
    /// One for each parameter of the header.
    pub carried: Vec<Carried>,
    /// The loop goes on while the parameter at this position compares so with `bound`.
    pub counter: usize,
    pub cond: IntCond,
    pub bound: Value,
    pub trip_count: Option<u64>,
}

pub enum Carried {
    /// Each iteration adds this constant.
    Induction(i64),
    /// The loop only combines other values into it.
    Reduction(IntOp),
    /// Each iteration adds a term, and uses only the result, which is this value of this block.
    RunningSum((Block, Value)),
    Search(Search),
}

impl VectorLoop {
    pub fn new(
        body: &LoopBody<'_>,
        cfg: &Cfg,
        dominators: &Dominators,
        origins: &Origins,
        needed: &mut DistinctPairs,
    ) -> Option<Self> {
        let (function, header) = (body.function, &body.function.blocks[body.header()]);
        let Counter { exiting, value, bound, step, cond } = Counter::of(function, body.blocks)?;
        let latch = body.latches().exactly_one().ok()?;
        let Terminator::Jump(back_edge) = &function.blocks[latch].terminator else { return None };
        let insts = function.insts_in(body.blocks).collect_vec();
        if exiting != body.header() || step != 1 || insts.len() > MAX_INSTRUCTIONS {
            return None;
        }
        let searches =
            (0..header.params.len()).filter_map(|found| Search::new(body, &back_edge.args, value, found)).collect_vec();
        let carried = header.params.iter().zip(&back_edge.args).enumerate().map(|(at, (&param, &next))| {
            let search = searches.iter().find(|search| search.best == at || search.found == at);
            let stepping = induction(function, body.blocks, param).map(Carried::Induction);
            stepping
                .or(search.copied().map(Carried::Search))
                .or_else(|| reduction(body, param, next))
                .or_else(|| running_sum(body, dominators, latch, param, next))
        });
        let carried = carried.collect::<Option<_>>()?;
        let counter = header.params.iter().position(|&param| param == value)?;
        let mut assumed = DistinctPairs::new();
        insts.iter().all(|inst| is_independent(body, inst, &insts, origins, &mut assumed)).then_some(())?;
        needed.extend(assumed);

        let entries = cfg.predecessors(body.header()).iter().copied().filter(|&from| from != latch).collect_vec();
        let start = function.incoming(&entries)[value].iter().copied().exactly_one().ok();
        let distance = |start| match (function.bits_of(start), function.bits_of(bound)) {
            (Some(start), Some(bound)) => bound.checked_sub(start),
            _ => plus_constant(function, bound).filter(|&(root, _)| root == start)?.1.try_into().ok(),
        };
        let staying_edge = header.terminator.targets().position(|target| body.contains(target))?;
        let (blocks, trip_count) = (body.blocks.to_vec(), start.and_then(distance));
        Some(Self { blocks, entries, latch, staying_edge, carried, counter, cond, bound, trip_count })
    }
}

fn is_independent(
    body: &LoopBody<'_>,
    inst: &InstData,
    all: &[&InstData],
    origins: &Origins,
    assumed: &mut DistinctPairs,
) -> bool {
    let View::Store(store) = inst.view() else { return inst.op != Op::Barrier };
    let Some(step) = stride(body, store.address) else { return false };
    all.iter().all(|other| {
        other.memory().is_none_or(|memory| {
            match (memory.address, memory.access.space) == (store.address, store.access.space) {
                true => step >= memory.access.bytes().into(),
                false => origins.separate(inst, other, assumed),
            }
        })
    })
}

/// Follows `param` through the loop. Every value that it reaches must be a partial result, on the way to `next`.
fn reduction(body: &LoopBody<'_>, param: Value, next: Value) -> Option<Carried> {
    let function = body.function;
    let incoming = function.incoming(body.blocks);
    let (mut partial, mut ops) = (FxHashSet::from_iter([param]), Vec::new());
    for &block in body.blocks {
        let data = &function.blocks[block];
        for &joined in data.params.iter().filter(|_| block != body.header()) {
            if incoming[joined].iter().map(|arg| partial.contains(arg)).all_equal_value().ok()? {
                partial.insert(joined);
            }
        }
        for inst in function.insts_of(block) {
            let has = |value| partial.contains(&value);
            match inst.view() {
                _ if !inst.args.iter().any(|&arg| has(arg)) => continue,
                View::Int(IntOp::Sub, a, b) if has(a) && !has(b) => ops.push(IntOp::Add),
                View::Int(op, a, b) if has(a) != has(b) => ops.push(op),
                View::Select { condition, if_true, if_false } if !has(condition) && has(if_true) && has(if_false) => {}
                _ => return None,
            }
            partial.insert(inst.result());
        }
        if data.terminator.condition().is_some_and(|condition| partial.contains(&condition)) {
            return None;
        }
    }
    let mut others = function.blocks[body.header()].params.iter().filter(|&&other| other != param);
    let stays_apart = others.all(|&other| incoming[other].iter().all(|arg| !partial.contains(arg)));
    let (op, ty) = (ops.into_iter().all_equal_value().ok()?, function.ty(param));
    let is_associative = ty != Type::I1 && eval::reduce_identity(op, ty).is_some();
    (is_associative && stays_apart && partial.contains(&next)).then_some(Carried::Reduction(op))
}

fn running_sum(
    body: &LoopBody<'_>,
    dominators: &Dominators,
    latch: Block,
    param: Value,
    next: Value,
) -> Option<Carried> {
    let function = body.function;
    let (Def::Result(inst), Some(View::Int(IntOp::Add, a, b))) = (function.def(next), function.view(next)) else {
        return None;
    };
    let block = body.blocks.iter().copied().find(|&block| function.blocks[block].insts.contains(&inst))?;
    let is_only_use = (a == param || b == param) && uses(body, param) == 1;
    (is_only_use && dominators.dominates(block, latch)).then_some(Carried::RunningSum((block, next)))
}

/// How often the loop uses a value, not counting what its exits pass on.
pub fn uses(body: &LoopBody<'_>, value: Value) -> usize {
    let within = |&block: &Block| {
        let terminator = &body.function.blocks[block].terminator;
        let passed = terminator.edges().iter().filter(|edge| body.contains(edge.block)).flat_map(|edge| &edge.args);
        body.function.insts_of(block).flat_map(|inst| &inst.args).chain(passed).copied().chain(terminator.condition())
    };
    body.blocks.iter().flat_map(within).filter(|&used| used == value).count()
}
