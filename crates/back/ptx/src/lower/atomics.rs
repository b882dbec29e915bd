//! Replaces the atomics that PTX lacks by [loops around a compare-and-swap](swap_atomic).
//!
//! PTX's `f32` addition flushes subnormals in global memory, and keeps them in shared memory. An addition that wants
//! the other behaviour still uses it where the operand is so large that both give the same sum.

use crosswarp_back_gpu::swap_atomic;
use crosswarp_ir::{Access, AtomicOp, Function, MemoryOperands, Space, Type, View};
use smallvec::smallvec;

/// Adding a number this large neither leaves a subnormal `f32` nor is changed by one.
const BEYOND_SUBNORMALS: f64 = 1.0 / (1_u128 << 100) as f64;

pub fn expand(function: &mut Function) {
    function.expand(|b, inst| {
        let View::Atomic(op, atomic) = inst.view() else { return None };
        let MemoryOperands { access, predicate, address, data } = atomic;
        let by_swapping = |predicate| swap_atomic(b, op, MemoryOperands { predicate, ..atomic }, Type::I16);
        Some(smallvec![match (op, data) {
            _ if access.space == Space::Private => by_swapping(predicate),
            _ if is_native(op, access) => return None,
            (AtomicOp::FloatAdd | AtomicOp::FloatAddFlush, &[addend]) if access.ty == Type::F32 => {
                let is_large = b.fge(b.fabs(addend), BEYOND_SUBNORMALS);
                let fast = b.atomic(native_single_add(access.space), access, b.and(predicate, is_large), address, data);
                b.select(is_large, fast, by_swapping(b.and(predicate, b.not(is_large))))
            }
            _ => by_swapping(predicate),
        }])
    });
}

fn is_native(op: AtomicOp, access: Access) -> bool {
    use AtomicOp::*;
    match op {
        CompareExchange => access.ty.bits() >= 16,
        Increment | Decrement => access.ty == Type::I32,
        FloatAdd | FloatAddFlush if access.ty == Type::F32 => op == native_single_add(access.space),
        FloatAdd => matches!(access.ty, Type::F16 | Type::F64),
        FloatAddFlush | FloatMin | FloatMax => false,
        _ => access.ty.bits() >= 32,
    }
}

fn native_single_add(space: Space) -> AtomicOp {
    if space == Space::Global { AtomicOp::FloatAddFlush } else { AtomicOp::FloatAdd }
}
