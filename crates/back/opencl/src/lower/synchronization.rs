//! Decides how the threads of a group synchronise, and makes each loop that may wait yield to the others.
//!
//! ```text
//! spin: v = load.volatile flag        spin: v = load.volatile flag
//!       branch v, done, spin    =>          branch v, done, again
//!                                     again: sync.members -1; jump spin
//! ```
//!
//! OpenCL C's only way for threads to wait for each other is a barrier that the whole group reaches together. Where
//! that cannot be shown, each thread becomes a coroutine that yields at its synchronisation points: see [`Form`].

use crosswarp_analysis::waiting::waiting_edges;
use crosswarp_analysis::{Cfg, Lanes, Shape};
use crosswarp_back_lanes::masks_suffice;
use crosswarp_ir::{
    Access, Builder, Collective, Function, InstData, Meeting, Op, Order, Service, Special, Terminator, View,
};
use crosswarp_passes::straighten;
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The whole group reaches each synchronisation point, if there is any, so each is a barrier.
    Direct,
    /// The group runs rounds of one loop. In each, a thread resumes where it yielded, and runs to the next such point.
    Coroutines,
}

/// `never_diverges` says that the whole group takes every branch together.
pub fn arrange(function: &mut Function, never_diverges: bool) -> Form {
    straighten(function);
    if !never_diverges {
        yield_in_waits(function);
    }
    let is_direct = !trips_pocl(function)
        && (!function.instructions().any(synchronizes)
            || never_diverges && !function.instructions().any(is_fault)
            || synchronizes_uniformly(function));
    if is_direct { Form::Direct } else { Form::Coroutines }
}

/// Makes the loads of a kernel that synchronises volatile, so that no compiler moves one past a barrier.
pub fn pin_loads(function: &mut Function) {
    if function.instructions().any(synchronizes) {
        for inst in function.insts.values_mut() {
            if let Op::Load(Access { order: order @ Order::Plain, .. }) = &mut inst.op {
                *order = Order::Volatile;
            }
        }
    }
}

/// Whether collectives follow a branch in a way that PoCL cannot be given as barriers. It miscompiles predicated stores
/// between those, and its compile time doubles with every few more blocks of them.
fn trips_pocl(function: &Function) -> bool {
    const MAX_BLOCKS: usize = 6;
    let cfg = Cfg::new(function);
    let later = &cfg.order()[1..];
    let blocks = later.iter().filter(|&&block| function.insts_of(block).any(|inst| inst.members().is_some())).count();
    let is_predicated = |inst: &InstData| inst.predicate().is_some_and(|it| function.bits_of(it).is_none());
    blocks > MAX_BLOCKS || blocks > 0 && function.insts_in(later).any(is_predicated)
}

pub fn synchronizes(inst: &InstData) -> bool {
    matches!(inst.op, Op::Barrier | Op::NamedBarrier { .. } | Op::Collective(..))
}

fn is_fault(inst: &InstData) -> bool {
    matches!(inst.op, Op::Trap(_) | Op::Service(Service::AssertionFailed))
}

fn yield_in_waits(function: &mut Function) {
    for (from, to) in waiting_edges(function) {
        for index in function.blocks[from].terminator.targets().positions(|target| target == to).collect_vec() {
            let latch = function.split_edge(from, index);
            Builder::at(function, latch).collective(Collective::Sync, Meeting::Members, -1, &[]);
        }
    }
}

/// Asks the vectoriser, with the whole group as its lanes: every synchronisation point is a barrier, and whatever may
/// differ between subgroups varies.
fn synchronizes_uniformly(function: &Function) -> bool {
    let mut copy = function.clone();
    // No thread may end while others have a barrier ahead, so all end at one.
    let end = copy.add_block();
    copy.expand(|b, inst| {
        if let Some(predicate) = inst.predicate().filter(|_| is_fault(inst)) {
            let rest = b.add_block();
            b.branch(predicate, end, rest);
            b.switch_to(rest);
        } else if synchronizes(inst) {
            b.emit(Op::Barrier, &[], &[]);
        }
        None
    });
    for &block in Cfg::new(&copy).order().iter().filter(|&&block| block != end) {
        if copy.blocks[block].terminator.edges().is_empty() {
            copy.blocks[block].terminator = Terminator::Jump(end.into());
        }
    }
    copy.append_to(end).emit(Op::Barrier, &[], &[]);
    masks_suffice(copy, Lanes::new(2), &|shapes, inst| match inst.view() {
        View::NamedBarrier { .. } => None,
        View::Load(load) if !load.access.order.communicates() && shapes.of(load.predicate).is_uniform() => None,
        _ => (inst.op == Op::Special(Special::ThreadIndex) || !inst.op.is_pure()).then_some(Shape::Varying),
    })
}
