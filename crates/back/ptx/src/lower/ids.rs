//! Computes the source's ids from the hardware's registers.
//!
//! ```text
//! thread_index     =>     (thread_id.z * group_size.y + thread_id.y) * group_size.x + thread_id.x
//! thread_id.y      =>     thread_index / width % height, if the hardware's block is not the source's
//! ```
//!
//! Both blocks number their threads with x varying fastest, so a thread has the same index in each.

use crosswarp_back_gpu::Group;
use crosswarp_ir::{Axis, Builder, Function, IntOp, Op, Special, Type, Value};
use smallvec::smallvec;

pub fn use_hardware_ids(function: &mut Function, group: Group) {
    let reshaped = group.block.filter(|_| group.block != group.physical);
    function.expand(|b, inst| {
        Some(smallvec![match (inst.op, reshaped) {
            (Op::Special(Special::ThreadIndex), _) => index(b, group),
            (Op::Special(Special::ThreadId(axis)), Some(block)) => {
                let stride: u32 = block[..axis as usize].iter().product();
                let id = b.int(IntOp::DivU, index(b, group), stride);
                if axis == Axis::Z { id } else { b.int(IntOp::RemU, id, block[axis as usize]) }
            }
            (Op::Special(Special::Dimensions), _) => {
                let sizes = |axis| b.or(b.special(Special::GroupSize(axis)), b.special(Special::GridSize(axis)));
                let flat = b.select(b.eq(sizes(Axis::Y), 1), b.number(Type::I32, 1), 2);
                b.select(b.eq(sizes(Axis::Z), 1), flat, 3)
            }
            _ => return None,
        }])
    });
}

/// The hardware's threads in the block.
pub fn threads(b: &Builder<'_>, group: Group) -> Value {
    let [x, y, z] = Axis::ALL.map(|axis| size(b, group, axis));
    b.mul(b.mul(x, y), z)
}

fn size(b: &Builder<'_>, group: Group, axis: Axis) -> Value {
    group
        .physical
        .map_or_else(|| b.special(Special::GroupSize(axis)), |block| b.number(Type::I32, block[axis as usize]))
}

fn index(b: &Builder<'_>, group: Group) -> Value {
    let outer = [Axis::Z, Axis::Y, Axis::X].into_iter().fold(None, |outer, axis| {
        let (id, size) = (b.special(Special::ThreadId(axis)), size(b, group, axis));
        match outer {
            Some(outer) => Some(b.add(b.mul(outer, size), id)),
            None => (b.bits_of(size) != Some(1)).then_some(id),
        }
    });
    // A block of one thread has no axis to count along.
    outer.unwrap_or_else(|| b.number(Type::I32, 0))
}
