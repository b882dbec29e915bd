//! Loops that may not end by themselves: they must see what other threads write, and the host must be able to stop
//! them.
//!
//! ```text
//! header: ...     =>     header: count += 1
//!                                if count % 1024 == 0 and load.volatile stop_flag: exit
//!                                ...
//! ```
//!
//! The flag is raised only when the launch has already failed, so ending a thread early then changes no result. Making
//! a load volatile only forbids optimisations.

use crosswarp_analysis::{Cfg, Dominators, LoopBody, Loops};
use crosswarp_ir::{Access, Block, Builder, Function, Op, Order, Space, Type, ssa};
use itertools::Itertools;

/// The flag is read once in so many iterations.
const PERIOD: u32 = 1024;

/// Makes each loop that does not visibly run out read the flag at `stop_flag`, and end the thread if it is raised.
pub fn poll_stop_flag(function: &mut Function, stop_flag: u64) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let open = loops.loops.iter().filter(|&(it, _)| !LoopBody::new(function, loops.blocks(it)).runs_out(&dominators));
    let places = open.map(|(_, data)| data.header).chain(loops.irreducible_edges().iter().map(|&(_, to)| to));
    let places: Vec<Block> = places.collect();
    if places.is_empty() {
        return;
    }
    let (count, end) = (function.vars.push(Type::I32), function.add_block());
    for block in places {
        let rest = function.split_block(block, 0);
        let b = Builder::at(function, block);
        let poll = b.add_block();
        b.set(count, b.add(b.get(count), 1));
        b.branch(b.eq(b.and(b.get(count), PERIOD - 1), 0), poll, rest);
        b.switch_to(poll);
        let access = Access { order: Order::Volatile, ..Access::new(Space::Global, Type::I32) };
        b.branch(b.ne(b.load(access, true, b.constant(Type::I64, stop_flag))[0], 0), end, rest);
    }
    function.prologue(|b| b.set(count, 0));
    ssa::promote(function);
}

/// A spin hint says that a loop may be waiting on plain memory. PTX says so with volatile loads.
pub fn make_spin_loads_volatile(function: &mut Function) {
    let loops = Loops::of(function);
    let has_hint = |&&block: &&Block| function.insts_of(block).any(|inst| matches!(inst.op, Op::SpinHint(_)));
    let hinted = loops.order().iter().filter(has_hint);
    let waiting = hinted.map(|&block| loops.innermost(block)).unique().collect_vec();
    for &block in waiting.into_iter().flat_map(|inner| inner.map_or(loops.order(), |inner| loops.blocks(inner))) {
        for &inst in &function.blocks[block].insts {
            if let Op::Load(Access { order: order @ Order::Plain, .. }) = &mut function.insts[inst].op {
                *order = Order::Volatile;
            }
        }
    }
}
