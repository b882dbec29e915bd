//! Puts a spin hint in each loop that may be waiting for another tasklet to write plain memory.
//!
//! ```text
//! while (!flag) {}   =>   while (!flag) { spin_hint }
//! ```
//!
//! A DPU has no caches and interleaves its tasklets, so any load can poll. The IR promises that only to a loop that says
//! so. A needless hint costs time and changes no result.

use crosswarp_analysis::waiting::unmarked_waits;
use crosswarp_ir::{Function, Op, Scope};

pub fn mark_loops(function: &mut Function) {
    for block in unmarked_waits(function) {
        function.append_to(block).emit(Op::SpinHint(Scope::Group), &[], &[]);
    }
}
