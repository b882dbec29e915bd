//! Decides how the threads of a group meet.
//!
//! OpenCL C's only way for threads to wait for each other is a barrier that the whole group reaches together.

use crosswarp_back_gpu::instructions;
use crosswarp_back_lanes::{self as lanes, Geometry, unify_control, waiting_edges};
use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{
    Access, Axis, Block, Builder, Collective, Function, InstData, Meeting, Op, Order, Service, Special, Terminator,
    Type, Value, Values,
};
use crosswarp_passes::straighten;
use itertools::Itertools;
use smallvec::smallvec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The whole group reaches each meeting, if there is any, so each is a barrier.
    Direct,
    /// The group takes turns of one loop. In each, a thread goes on from where it paused to its next meeting.
    Turns,
}

/// Adds a meeting to each loop that may wait for another thread. `moves_as_one` says that no branch parts the group.
pub fn arrange(function: &mut Function, moves_as_one: bool) -> Form {
    straighten(function);
    if !moves_as_one {
        pause_while_waiting(function);
    }
    if has_tangled_exchanges(function) {
        return Form::Turns;
    }
    let meets = instructions(function).any(is_meeting);
    let stays_together = moves_as_one && !instructions(function).any(is_fault);
    if !meets || stays_together || meets_together(function) { Form::Direct } else { Form::Turns }
}

/// Makes the loads of a kernel that has meetings volatile, so that no compiler moves one past a barrier.
pub fn pin_loads(function: &mut Function) {
    if instructions(function).any(is_meeting) {
        for inst in function.insts.values_mut() {
            if let Op::Load(Access { order: order @ Order::Plain, .. }) = &mut inst.op {
                *order = Order::Volatile;
            }
        }
    }
}

/// Whether exchanges follow a branch in a way that PoCL cannot be given as barriers. It miscompiles masked stores
/// between those, and its time doubles with every few more blocks of them.
fn has_tangled_exchanges(function: &Function) -> bool {
    const MAX_BLOCKS: usize = 6;
    let cfg = Cfg::new(function);
    let insts = |&block: &Block| function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]);
    let later = &cfg.order()[1..];
    let exchanging =
        later.iter().filter(|block| insts(block).any(|inst| matches!(inst.op, Op::Collective(..)))).count();
    let is_masked = |inst: &InstData| inst.op.is_predicated() && function.bits_of(inst.args[0]).is_none();
    exchanging > MAX_BLOCKS || exchanging > 0 && later.iter().flat_map(insts).any(is_masked)
}

fn is_meeting(inst: &InstData) -> bool {
    matches!(inst.op, Op::Barrier | Op::NamedBarrier { .. } | Op::Collective(..))
}

fn is_fault(inst: &InstData) -> bool {
    matches!(inst.op, Op::Trap(_) | Op::Service(Service::AssertionFailed))
}

fn pause_while_waiting(function: &mut Function) {
    for (from, to) in waiting_edges(function) {
        let edges = function.blocks[from].terminator.edges();
        for index in edges.iter().positions(|edge| edge.block == to).collect_vec() {
            let pause = function.split_edge(from, index);
            Builder::at(function, pause).collective(Collective::Sync, Meeting::Members, -1, &[]);
        }
    }
}

/// Asks the vectoriser, of a copy that stands for the whole group as one vector: every meeting is a barrier, and
/// whatever may differ between subgroups varies in no known way.
fn meets_together(function: &Function) -> bool {
    let mut copy = function.clone();
    // No thread may end while others have a barrier ahead, so all end at one.
    let end = copy.add_block();
    copy.expand(|b, inst| {
        let anything = |&result: &Value| {
            let ty = b.ty(result);
            b.bitcast(b.resize_u(b.special(Special::ThreadId(Axis::X)), ty.as_int()), ty)
        };
        if is_fault(inst) {
            let rest = b.add_block();
            b.branch(inst.args[0], end, rest);
            b.switch_to(rest);
        } else if is_meeting(inst) {
            b.emit(Op::Barrier, &[], &[]);
        }
        match inst.op {
            Op::NamedBarrier { .. } => Some(smallvec![b.special(Special::GroupId(Axis::X))]),
            Op::Load(access) if !access.order.communicates() && b.bits_of(inst.args[0]).is_some() => None,
            op if op == Op::Special(Special::ThreadIndex) || !op.is_pure() => {
                Some(inst.results.iter().map(anything).collect::<Values>())
            }
            _ => None,
        }
    });
    for &block in Cfg::new(&copy).order().iter().filter(|&&block| block != end) {
        if copy.blocks[block].terminator.edges().is_empty() {
            copy.blocks[block].terminator = Terminator::Jump(end.into());
        }
    }
    let barrier = copy.add_inst(Op::Barrier, &[], &[] as &[Type], Default::default());
    copy.blocks[end].insts.push(barrier);
    let form = unify_control(&mut copy, Geometry::packed(2, [4, 1, 1], 4));
    !matches!(form, lanes::Form::Scheduled(..))
}
