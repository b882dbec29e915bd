//! Joins neighbouring groups along X into one, so that small groups fill a vector together.
//!
//! ```text
//! x = thread_id.x              =>     x = thread_id.x % 2                 // 16 groups that are 2 wide
//! g = group_id.x                      g = group_id.x * 16 + thread_id.x / 2
//!                                     exit unless g < grid_size.x
//! ```
//!
//! Groups may run in any order, and also at the same time. The kernel must use nothing that its group has to itself: no
//! shared memory, barrier or collective.

use crosswarp_ir::{Axis, Builder, Function, IntOp, Op, Special};
use crosswarp_passes::{Pass, Pipeline};
use smallvec::smallvec;

use crate::index_from_ids;

/// Makes the function one for groups that are `count` times as wide as `block`. `extent` gives the old groups along X.
pub fn merge_groups(function: &mut Function, block: [u32; 3], count: u32, extent: Special) {
    Pipeline::run(Pass::MergeGroups, function, |function| run(function, block, count, extent));
}

fn run(function: &mut Function, block: [u32; 3], count: u32, extent: Special) {
    let id = |b: &Builder<'_>, axis| match (axis, b.special(Special::ThreadId(axis))) {
        (Axis::X, wide) => b.int(IntOp::RemU, wide, block[0]),
        (_, id) => id,
    };
    let group = |b: &Builder<'_>| {
        let member = b.int(IntOp::DivU, b.special(Special::ThreadId(Axis::X)), block[0]);
        b.add(b.mul(b.special(Special::GroupId(Axis::X)), count), member)
    };
    function.expand(|b, inst| {
        Some(smallvec![match inst.op {
            Op::Special(Special::ThreadId(Axis::X)) => id(b, Axis::X),
            Op::Special(Special::ThreadIndex) => index_from_ids(b, block, |axis| id(b, axis)),
            Op::Special(Special::GroupId(Axis::X)) => group(b),
            _ => return None,
        }])
    });
    function.prologue(|b| {
        let (inside, beyond) = (b.add_block(), b.add_block());
        b.branch(b.lt_u(group(b), b.special(extent)), inside, beyond);
        b.switch_to(inside);
    });
}
