//! The passes, on examples and on random code.

#![cfg(test)]

mod algebra;
mod large;
mod pipeline;
mod random_kernels;
mod snapshots;

use crosswarp_ir::Function;
use crosswarp_passes::*;

/// Runs a list of passes, such as `unroll, simplify`, on a flattened kernel.
fn apply_all(passes: &str, function: &mut Function, facts: &Facts) {
    for pass in passes.split(", ") {
        apply(pass, function, facts);
    }
}

fn apply(pass: &str, function: &mut Function, facts: &Facts) {
    match pass {
        "flatten" => straighten(function),
        "specialize" => specialize(function, facts),
        "promote_slots" => _ = promote_slots(function),
        "resolve_spaces" => _ = resolve_spaces(function),
        "split_generic" => split_generic(function),
        "simplify" => simplify(function, facts),
        "merge_loads" => _ = merge_loads(function),
        "unroll" => _ = unroll(function, facts, 2000),
        "unroll_partly" => _ = unroll_partly(function, |_, _| 3),
        "hoist" => _ = hoist(function),
        "optimize" => optimize(function, facts),
        _ => panic!("no pass is called {pass}"),
    }
}
