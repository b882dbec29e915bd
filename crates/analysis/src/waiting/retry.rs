//! Loops that build an atomic update from compare-and-swap. One repeats only because another thread has made
//! progress, so it never waits.

use crosswarp_ir::{AtomicOp, Convert, Def, IntCond, Terminator, Value, View};
use itertools::Itertools;

use crate::LoopBody;
use crate::induction::passed_to;

/// Copies of a value are followed this far.
const COPIES: usize = 8;

/// Whether each iteration tries to replace what was last seen at one address, and the loop ends if that succeeds.
pub(super) fn is_retry(body: &LoopBody<'_>) -> bool {
    let &LoopBody { function, blocks, .. } = body;
    // Every iteration runs the blocks up to the first branch.
    let Some(last) = blocks.iter().position(|&block| function.blocks[block].terminator.condition().is_some()) else {
        return false;
    };
    let always = || function.insts_in(&blocks[..=last]);
    let swaps = always().filter_map(|inst| match inst.view() {
        View::Atomic(AtomicOp::CompareExchange, memory) => Some((inst, memory.address, *memory.data.first()?)),
        _ => None,
    });
    let Ok((swap, address, expected)) = swaps.exactly_one() else { return false };
    let (expected, found) = (original(body, expected), swap.result());

    let Terminator::Branch(condition, edges) = &function.blocks[blocks[last]].terminator else { return false };
    let Some(View::IntCompare(cond @ (IntCond::Eq | IntCond::Ne), a, b)) = function.view(*condition) else {
        return false;
    };
    let ends_on_success = [[found, expected], [expected, found]].contains(&[original(body, a), original(body, b)])
        && !body.contains(edges[usize::from(cond == IntCond::Ne)].block);
    let is_reloaded = always().any(|inst| {
        matches!(inst.view(), View::Load(load) if load.address == address) && inst.results[..] == [expected]
    });
    let is_carried = function.def(expected) == Def::Param(body.header())
        && passed(body, expected).is_some_and(|arg| original(body, arg) == found);
    ends_on_success && !body.defines(address) && function.is_unconditional(swap) && (is_reloaded || is_carried)
}

/// The value of this iteration that `value` is a copy of.
fn original(body: &LoopBody<'_>, value: Value) -> Value {
    let copied = |&value: &Value| match (body.function.def(value), body.function.view(value)) {
        (Def::Param(block), _) if block != body.header() && body.contains(block) => passed(body, value),
        (_, Some(View::Convert(Convert::Bitcast, from))) => Some(from),
        _ => None,
    };
    std::iter::successors(Some(value), copied).take(COPIES).fold(value, |_, copy| copy)
}

/// What the loop's edges pass to a parameter, if they agree.
fn passed(body: &LoopBody<'_>, param: Value) -> Option<Value> {
    passed_to(body.function, body.blocks, param).all_equal_value().ok()
}
