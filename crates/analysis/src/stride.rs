//! The constant by which an address advances from one iteration of a loop to the next.

use crosswarp_ir::{Convert, IntOp, Type, Value, View};

use crate::{LoopBody, induction};

/// The preheader of a versioned loop relies on this limit to show that no index wraps.
const LONGEST_STEP: i64 = 1 << 16;
/// Expressions are followed this deep.
const DEPTH: u32 = 8;

/// What each iteration adds to a value, as long as no index that is extended wraps.
pub fn stride(body: &LoopBody<'_>, value: Value) -> Option<i64> {
    step_within(body, value, LONGEST_STEP, DEPTH)
}

/// The same with far longer steps, for hints, which may be wrong.
pub fn likely_stride(body: &LoopBody<'_>, value: Value) -> Option<i64> {
    step_within(body, value, 1 << 30, DEPTH)
}

fn step_within(body: &LoopBody<'_>, value: Value, longest: i64, depth: u32) -> Option<i64> {
    let function = body.function;
    let of = |operand| step_within(body, operand, longest, depth.checked_sub(1)?);
    let constant = |operand| function.bits_of(operand).filter(|&bits| bits <= longest as u64);
    let step = match function.view(value) {
        _ if !body.defines(value) => 0,
        None => induction(function, body.blocks, value)?,
        Some(View::Int(IntOp::Add, a, b)) => of(a)? + of(b)?,
        Some(View::Int(IntOp::Sub, a, b)) => of(a)? - of(b)?,
        Some(View::Int(IntOp::Mul, a, b)) => of(a)? * constant(b)? as i64,
        Some(View::Int(IntOp::Shl, a, b)) => of(a)? << constant(b).filter(|&count| count < longest.ilog2().into())?,
        Some(View::Convert(Convert::Truncate, a)) if function.ty(value) == Type::I32 => of(a)?,
        Some(View::Convert(Convert::ZeroExtend | Convert::SignExtend, a)) if function.ty(a) == Type::I32 => of(a)?,
        _ => return None,
    };
    (0..=longest).contains(&step).then_some(step)
}
