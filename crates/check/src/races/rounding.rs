//! Sums that several lanes each compute in another order.
//!
//! After `x += shuffle_xor(x, 4)`, lanes that differ in that bit hold the same sum, but a fused multiply-add rounds it
//! differently for each. Any of them is a right value, so they may all store it.

use crosswarp_ir::{Convert, Def, FloatOp, Function, IntOp, Op, Special, Value, View};
use rustc_hash::FxHashMap;

const DEEPEST: u32 = 64;

/// The bits of a lane's number that change nothing in a value but its rounding.
pub fn alike_bits(function: &Function, value: Value) -> u32 {
    search(function, value, DEEPEST, &mut FxHashMap::default())
}

fn search(function: &Function, value: Value, depth: u32, known: &mut FxHashMap<Value, u32>) -> u32 {
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else {
        let is_uniform = matches!(function.def(value), Def::Const(_)) || function.params().contains(&value);
        return if is_uniform { u32::MAX } else { 0 };
    };
    if let Some(&bits) = known.get(&value) {
        return bits;
    }
    let mut of = |value| search(function, value, depth - 1, known);
    let bits = match inst.op {
        Op::Float(FloatOp::Add | FloatOp::Fma, _)
            if let Some((flipped, source)) = inst.args.iter().find_map(|&arg| exchanged(function, arg, depth)) =>
        {
            flipped | of(source)
        }
        Op::Special(Special::ThreadIndex | Special::ThreadId(_)) => 0,
        op if op.is_pure() || matches!(op, Op::Load(_)) && inst.args.iter().all(|&arg| of(arg) == u32::MAX) => {
            inst.args.iter().fold(u32::MAX, |bits, &arg| bits & of(arg))
        }
        _ => 0,
    };
    known.insert(value, bits);
    bits
}

/// If the value comes from the lane whose number differs in certain bits: those, and what that lane gives.
fn exchanged(function: &Function, value: Value, depth: u32) -> Option<(u32, Value)> {
    match function.view(value)? {
        // Floats of 16 and 64 bits travel in words.
        View::Convert(Convert::Bitcast | Convert::Truncate | Convert::ZeroExtend, from)
        | View::Int(IntOp::Or | IntOp::Shl | IntOp::ShrU, from, _)
            if depth > 0 =>
        {
            exchanged(function, from, depth - 1)
        }
        View::Shuffle { value, mut lane, .. } => {
            if let Some(View::Select { if_true, .. }) = function.view(lane) {
                lane = if_true;
            }
            let View::Int(IntOp::Xor, _, flipped) = function.view(lane)? else { return None };
            Some((function.bits_of(flipped)? as u32, value))
        }
        _ => None,
    }
}
