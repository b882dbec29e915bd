//! Call graphs that would exhaust the host's stack or memory if they were simply inlined.

use std::fmt::Write;

use crosswarp_ir::{EntityRef, Function, KernelId, parse, verify_function};
use crosswarp_passes::{Target, flatten};

/// A kernel that calls the first of `depth` functions, each of which calls the next `calls` times.
fn flattened(depth: usize, calls: usize) -> Function {
    let mut text = "kernel @k(p: pointer) {\n call @f0(p)\n return\n}\n".to_owned();
    for level in 0..depth {
        let onward = format!(" call @f{}(p)\n", level + 1).repeat(calls);
        let own = " slot s size 256 align 8\n a = address s\n store.global.i32 p, a\n";
        writeln!(text, "fn @f{level}(p: i64) {{\n{own}{onward} return\n}}").unwrap();
    }
    writeln!(text, "fn @f{depth}(p: i64) {{\n return\n}}").unwrap();
    let function = flatten(&parse("calls", &text).unwrap(), KernelId::new(0), Target::CPU);
    verify_function(&function).unwrap();
    function
}

#[test]
fn a_tree_of_calls_grows_linearly() {
    for depth in [30, 60, 120, 240] {
        let size = flattened(depth, 2).insts.len();
        assert!(size < 4096 + 100 * depth, "{size} instructions at depth {depth}");
    }
}

#[test]
fn a_modest_tree_of_calls_needs_no_stack() {
    assert!(flattened(8, 2).slots.values().all(|slot| slot.name != "stack"));
}

#[test]
fn copies_of_a_function_share_its_slots() {
    assert_eq!(flattened(5, 3).slots.len(), 5);
}
