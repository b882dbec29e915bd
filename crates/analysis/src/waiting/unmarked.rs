//! Waiting in code that does not say which of its loads poll.

use crosswarp_ir::{Access, Block, Function, Inst, Op, SecondaryMap, Space, Value, View};
use itertools::Itertools;

use crate::{Cfg, Dominators, Loop, LoopBody, Loops};

/// How far back an exit condition is followed.
const DEPTH: u32 = 6;

/// A load in a loop that stores nothing that another thread could see, and so has little to do but wait.
#[derive(Clone, Copy, Debug)]
pub struct SpinLoad {
    pub inst: Inst,
    pub access: Access,
    /// Its address is invariant and the loop has no barrier, so a compiler would have hoisted it unless it polls.
    pub is_hoistable: bool,
}

/// Each such load, judged by its innermost loop. This is evidence that a loop *does* wait, for callers that a wrong
/// "yes" harms.
pub fn spin_loads(function: &Function) -> Vec<SpinLoad> {
    let loops = Loops::of(function);
    // For each value, the innermost loop in which it may change.
    let mut varies_in = SecondaryMap::<Value, Option<Loop>>::new();
    let [mut stores, mut has_barrier] = [(); 2].map(|()| SecondaryMap::<Loop, bool>::new());
    let mut loads = Vec::new();
    for &block in loops.order() {
        let Some(around) = loops.innermost(block) else { continue };
        function.blocks[block].params.iter().for_each(|&param| varies_in[param] = Some(around));
        for &inst in &function.blocks[block].insts {
            let data = &function.insts[inst];
            let varies =
                |value| varies_in[value].is_some_and(|inner| loops.contains(around, loops.loops[inner].header));
            match data.op {
                Op::Load(access) if access.space != Space::Private => {
                    loads.push((around, inst, access, varies(data.address())));
                }
                Op::Store(access) if access.space != Space::Private => stores[around] = true,
                Op::Barrier => has_barrier[around] = true,
                _ => {}
            }
            if !data.op.is_pure() || data.args.iter().any(|&arg| varies(arg)) {
                data.results.iter().for_each(|&result| varies_in[result] = Some(around));
            }
        }
    }
    let idle = loads.into_iter().filter(|&(around, ..)| !stores[around]);
    idle.map(|(around, inst, access, varies)| SpinLoad { inst, access, is_hoistable: !varies && !has_barrier[around] })
        .collect()
}

/// The blocks that need an [`Op::SpinHint`] on a machine where any load or call can poll: one in each loop that reads
/// memory, unless it [runs out](LoopBody::runs_out) and no exit tests a fixed address.
pub fn unmarked_waits(function: &Function) -> Vec<Block> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let reads = |blocks| {
        function.insts_in(blocks).any(|inst| match inst.op {
            Op::Load(access) => !access.order.communicates(),
            op => matches!(op, Op::Call(_)),
        })
    };
    let reading = loops.loops.keys().map(|inner| loops.blocks(inner)).filter(|blocks| reads(blocks));
    let waiting = reading.map(|blocks| LoopBody::new(function, blocks)).filter(|body| {
        let mut conditions = body.exiting_blocks().filter_map(|block| function.blocks[block].terminator.condition());
        // Even a loop with a limit on its iterations should see the flag that it polls.
        conditions.any(|condition| rereads(body, condition, DEPTH)) || !body.runs_out(&dominators)
    });
    let irreducible = if reads(loops.order()) { loops.irreducible_edges() } else { &[] };
    waiting.map(|body| body.header()).chain(irreducible.iter().map(|&(from, _)| from)).unique().collect()
}

/// Whether the value comes from a call, or from a load of an invariant address.
fn rereads(body: &LoopBody<'_>, value: Value, depth: u32) -> bool {
    let mut operands = body.function.producer(value).into_iter().flat_map(|inst| &inst.args);
    match body.view(value, depth) {
        Some(View::Load(load)) => body.is_invariant(load.address),
        Some(View::Call(..)) => true,
        Some(_) => operands.any(|&arg| rereads(body, arg, depth - 1)),
        None => false,
    }
}
