//! Computes thread ids from the thread's [position](Geometry), so that their shapes follow from its shape.
//!
//! ```text
//! y = thread_id.y     =>     p = thread_index
//!                            y = div_u p, 16       // with a row pitch of 16
//! ```
//!
//! This inverts the layout that the geometry describes. Lanes at empty positions get ids too, but are masked off.

use crosswarp_ir::{Axis, Builder, Function, IntOp, Op, Special, Value};
use crosswarp_passes::{Pass, Pipeline};
use smallvec::smallvec;

use crate::Geometry;

pub fn derive_ids_from_index(function: &mut Function, geometry: Geometry) {
    Pipeline::run(Pass::DeriveIds, function, |function| run(function, geometry));
}

/// A thread's index in a group of this shape, given its id on each axis.
pub fn index_from_ids(b: &Builder<'_>, [width, height, _]: [u32; 3], id: impl Fn(Axis) -> Value) -> Value {
    b.add(b.mul(b.add(b.mul(id(Axis::Z), height), id(Axis::Y)), width), id(Axis::X))
}

fn run(function: &mut Function, geometry: Geometry) {
    let [width, height, _] = geometry.block;
    let id = |b: &Builder<'_>, stride: u32, extent: u32| -> Value {
        let id = b.int(IntOp::DivU, b.special(Special::ThreadIndex), stride);
        if stride.saturating_mul(extent) < geometry.positions { b.int(IntOp::RemU, id, extent) } else { id }
    };
    function.expand(|b, inst| {
        let row = geometry.row_pitch;
        Some(smallvec![match inst.op {
            Op::Special(Special::ThreadId(Axis::X)) => id(b, 1, row),
            Op::Special(Special::ThreadId(Axis::Y)) => id(b, row, height),
            Op::Special(Special::ThreadId(Axis::Z)) => id(b, row * height, u32::MAX),
            Op::Special(Special::ThreadIndex) if row > width =>
                b.add(b.mul(id(b, row, u32::MAX), width), id(b, 1, row)),
            _ => return None,
        }])
    });
}
