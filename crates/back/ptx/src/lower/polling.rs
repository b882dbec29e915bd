//! Loops that may not end by themselves: other threads must get their turn, and the host must be able to stop them.

use crosswarp_ir::analysis::{Cfg, Loop, Loops};
use crosswarp_ir::{
    Access, Block, Builder, EntitySet, Function, IntOp, Op, Order, Space, Terminator, Type, Value, ssa,
};
use itertools::Itertools;

use super::prologue;

/// The flag is read once in so many turns.
const PERIOD: u32 = 1024;
/// How far back a condition is followed.
const DEPTH: u32 = 4;

/// Makes each loop that does not visibly count towards an end look at the flag at `stop_flag`, and end the thread.
pub fn poll_open_loops(function: &mut Function, stop_flag: u64) {
    let loops = Loops::of(function);
    let cfg = Cfg::new(function);
    let open = loops.loops.iter().filter(|&(inner, _)| !counts(function, &cfg, &loops, inner));
    let places = open.map(|(_, data)| data.header).chain(loops.irreducible_edges().iter().map(|&(_, to)| to));
    let places: Vec<Block> = places.collect();
    if places.is_empty() {
        return;
    }
    let (turns, end) = (function.vars.push(Type::I32), function.add_block());
    for block in places {
        let rest = function.split_block(block, 0);
        let b = Builder::at(function, block);
        let look = b.add_block();
        b.set(turns, b.add(b.get(turns), 1));
        b.branch(b.eq(b.and(b.get(turns), PERIOD - 1), 0), look, rest);
        b.switch_to(look);
        let access = Access { order: Order::Volatile, ..Access::new(Space::Global, Type::I32) };
        b.branch(b.ne(b.load(access, true, b.constant(Type::I64, stop_flag))[0], 0), end, rest);
    }
    prologue(function, |b| b.set(turns, 0));
    ssa::promote(function);
}

/// A spin hint says that a loop may be waiting on plain memory. PTX says so with volatile loads.
pub fn expose_plain_waits(function: &mut Function) {
    let loops = Loops::of(function);
    let is_hint = |&inst: &_| matches!(function.insts[inst].op, Op::SpinHint(_));
    let hinted = loops.order().iter().filter(|&&block| function.blocks[block].insts.iter().any(is_hint));
    let waiting = hinted.map(|&block| loops.innermost(block)).unique().collect_vec();
    for &block in waiting.into_iter().flat_map(|inner| inner.map_or(loops.order(), |inner| loops.blocks(inner))) {
        for &inst in &function.blocks[block].insts {
            if let Op::Load(Access { order: order @ Order::Plain, .. }) = &mut function.insts[inst].op {
                *order = Order::Volatile;
            }
        }
    }
}

/// Whether an exit compares a number that every turn steps.
fn counts(function: &Function, cfg: &Cfg, loops: &Loops, inner: Loop) -> bool {
    let header = loops.loops[inner].header;
    let latches = cfg.predecessors(header).iter().filter(|&&from| loops.contains(inner, from));
    let edges =
        latches.flat_map(|&latch| function.blocks[latch].terminator.edges()).filter(|edge| edge.block == header);
    let mut counters = EntitySet::new();
    for (index, &param) in function.blocks[header].params.iter().enumerate() {
        let steps = |next| {
            function.producer(next).is_some_and(|inst| {
                let is_step =
                    matches!(inst.op, Op::Int(IntOp::Add | IntOp::Sub | IntOp::Shl | IntOp::ShrU | IntOp::ShrS));
                is_step && inst.args.contains(&param)
            })
        };
        if edges.clone().all(|edge| steps(edge.args[index])) {
            counters.insert(param);
        }
    }
    loops.blocks(inner).iter().any(|&block| match &function.blocks[block].terminator {
        Terminator::Branch(condition, edges) => {
            edges.iter().any(|edge| !loops.contains(inner, edge.block))
                && follows(function, &counters, *condition, DEPTH)
        }
        _ => false,
    })
}

fn follows(function: &Function, counters: &EntitySet<Value>, value: Value, depth: u32) -> bool {
    let source = function.producer(value).filter(|inst| depth > 0 && inst.op.is_pure());
    counters.contains(value)
        || source.is_some_and(|inst| inst.args.iter().any(|&arg| follows(function, counters, arg, depth - 1)))
}
