//! Runs the clean-ups in their order, until they find nothing more.
//!
//! Promoting slots, resolving spaces, folding tables and merging loads each expose work for the others, with `simplify`
//! between rounds. Unrolling waits until those have settled, so that it sees constant trip counts. Hoisting is last,
//! since it lengthens live ranges. Each is sound alone, so any order and any limit on rounds is too.

use crosswarp_ir::Function;

use crate::{
    Facts, Pass, Pipeline, compact, fold_tables, hoist, merge_loads, promote_slots, resolve_spaces, simplify, unroll,
};

/// Each round can make constants of the indices or trip counts that the next one needs.
const MAX_ROUNDS: usize = 16;
/// Unrolling stops once it has added this many instructions.
const MAX_GROWTH: usize = 8192;

/// Runs every clean-up on a [flattened](crate::flatten) kernel. Generic accesses may remain.
pub fn optimize(function: &mut Function, facts: &Facts) {
    Pipeline::run(Pass::Optimize, function, |function| run(function, facts));
}

fn run(function: &mut Function, facts: &Facts) {
    promote_slots(function);
    simplify(function, facts);
    let limit = function.size() + MAX_GROWTH;
    for _ in 0..MAX_ROUNDS {
        let promoted = promote_slots(function);
        let changed = (promoted | resolve_spaces(function) | fold_tables(function, facts) | merge_loads(function))
            || unroll(function, facts, limit.saturating_sub(function.size()));
        if !changed {
            break;
        }
        compact(function);
        simplify(function, facts);
    }
    if hoist(function) {
        simplify(function, facts);
    }
    compact(function);
}
