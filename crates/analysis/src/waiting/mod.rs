//! May this wait on another thread?
//!
//! There is one definition. An instruction [*polls*](polls) if a loop can use it to see what another thread writes
//! meanwhile: a volatile or atomic load, or an atomic update, whose result is used; a fence; or an [`Op::SpinHint`].
//! A loop [*may wait*](waiting_loops) if it polls, its exit depends on memory, and it is not a compare-and-swap retry.
//! Whoever runs such a loop must let other threads run. A wrong "yes" costs time, and a wrong "no" hangs.
//!
//! Machine code does not mark its polling loads. [`spin_loads`] and [`unmarked_waits`] find them, so that its reader
//! can mark them and all other code needs only the definition above.

mod retry;
mod unmarked;

use crosswarp_ir::{Block, EntitySet, Function, InstData, KernelId, Module, Op, Scope, Value};
use rustc_hash::FxHashSet;

pub use self::unmarked::{SpinLoad, spin_loads, unmarked_waits};
use crate::{Cfg, Loop, LoopBody, Loops};

/// Whose writes a thread may be waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writers {
    Anyone,
    /// Other groups, other launches and the host, which reach only global memory.
    OutsideGroup,
}

/// Whether the instruction polls. `is_used` tells whether a value has a use.
pub fn polls(inst: &InstData, writers: Writers, is_used: impl Fn(Value) -> bool) -> bool {
    let reads = |space: crosswarp_ir::Space| {
        (writers == Writers::Anyone || space.may_be_global()) && inst.results.iter().any(|&result| is_used(result))
    };
    match inst.op {
        Op::Load(access) => access.order.communicates() && reads(access.space),
        Op::Atomic(_, access) => reads(access.space),
        Op::SpinHint(scope) => writers == Writers::Anyone || scope == Scope::Device,
        // Whatever its scope, programs use it to have a plain load repeated.
        Op::Fence(..) => true,
        _ => false,
    }
}

/// Whether the blocks poll, and use among themselves what they see.
pub fn polls_in(function: &Function, blocks: &[Block], writers: Writers) -> bool {
    let mut candidates = function.insts_in(blocks).filter(|inst| polls(inst, writers, |_| true)).peekable();
    candidates.peek().is_some() && {
        let used: FxHashSet<Value> = blocks.iter().flat_map(|&block| function.uses(block)).collect();
        candidates.any(|inst| polls(inst, writers, |value| used.contains(&value)))
    }
}

pub fn function_polls(function: &Function, writers: Writers) -> bool {
    polls_in(function, Cfg::new(function).order(), writers)
}

/// Whether any function that the kernel reaches polls. Before inlining, the loop may be in a caller, so this is all
/// that can be said about whether the kernel may wait.
pub fn kernel_polls(module: &Module, kernel: KernelId, writers: Writers) -> bool {
    module.functions_of(kernel).any(|function| function_polls(function, writers))
}

/// The loops that may wait, in a function without calls.
pub fn waiting_loops<'a>(function: &'a Function, loops: &'a Loops) -> impl Iterator<Item = Loop> + 'a {
    loops.loops.keys().filter(|&inner| {
        polls_in(function, loops.blocks(inner), Writers::Anyone)
            && exit_depends_on_memory(function, loops, inner)
            && !retry::is_retry(&LoopBody::new(function, loops.blocks(inner)))
    })
}

/// The back edges of those loops. In a function that polls, every irreducible edge counts too.
pub fn waiting_edges(function: &Function) -> Vec<(Block, Block)> {
    let loops = Loops::of(function);
    let mut edges = Vec::new();
    for inner in waiting_loops(function, &loops) {
        let body = LoopBody::new(function, loops.blocks(inner));
        edges.extend(body.latches().map(|latch| (latch, body.header())));
    }
    if polls_in(function, loops.order(), Writers::Anyone) {
        edges.extend(loops.irreducible_edges());
    }
    edges
}

/// Follows data and control dependence from every access, since a polled value may pass through plain memory.
fn exit_depends_on_memory(function: &Function, loops: &Loops, inner: Loop) -> bool {
    let mut dependent = EntitySet::<Value>::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        // Blocks before this position are taken to be control dependent on a dependent branch.
        let mut controlled_until = 0;
        for &block in loops.blocks(inner) {
            for inst in function.insts_of(block) {
                if inst.op.access().is_some() || inst.args.iter().any(|&arg| dependent.contains(arg)) {
                    inst.results.iter().for_each(|&result| changed |= dependent.insert(result));
                }
            }
            let terminator = &function.blocks[block].terminator;
            let is_controlled = loops.position(block) < controlled_until
                || terminator.condition().is_some_and(|value| dependent.contains(value));
            for edge in terminator.edges() {
                if is_controlled && !loops.contains(inner, edge.block) {
                    return true;
                }
                if is_controlled {
                    let repeats = edge.block == loops.loops[inner].header;
                    controlled_until =
                        controlled_until.max(if repeats { usize::MAX } else { loops.position(edge.block) });
                }
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= (is_controlled || dependent.contains(arg)) && dependent.insert(param);
                }
            }
        }
    }
    false
}
