//! Makes volatile the loads with which a wave waits for another, so that they stay in their loop and it yields.
//!
//! ```text
//! do { x = load flag } while (x == 0)   =>   do { x = load.volatile flag } while (x == 0)
//! ```
//!
//! Within a group such a load has no mark in machine code, but a compiler would have hoisted any other invariant load.
//! Marking one needlessly changes no result.

use crosswarp_analysis::waiting::spin_loads;
use crosswarp_ir::{Access, Function, Op, Order};

pub fn mark(function: &mut Function) {
    for load in spin_loads(function).into_iter().filter(|load| load.is_hoistable && load.access.order == Order::Plain) {
        function.insts[load.inst].op = Op::Load(Access { order: Order::Volatile, ..load.access });
    }
}
