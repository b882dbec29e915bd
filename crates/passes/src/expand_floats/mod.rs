//! Rewrites the float operations that an ordinary target lacks, exactly and without branches.
//!
//! ```text
//! r = fadd.f16 a, b                =>    r = narrow(fadd.f32 widen(a), widen(b))
//! ```
//!
//! What remains is `f32` and `f64` arithmetic that rounds to nearest and keeps subnormals, `Round` in all four
//! modes, conversions from those two types to integers, and conversions to nearest between them, from `i32` and
//! `i64` to them, and between `f16` and `f32`. Otherwise `f16` and `bf16` values are only moved.
//!
//! Every other rounding starts from the nearest result and the sign of its error: see [`Rounded`].

mod convert;
mod error;
mod rounded;
#[cfg(test)]
mod tests;

use crosswarp_ir::eval::FloatFormat;
use crosswarp_ir::{Block, Builder, Convert, FloatMode, FloatOp, Function, Op, Rounding, Type, Value, Values, bug};
use rustc_hash::FxHashMap;

use self::convert::{change_type, from_int, is_half, widen};
use self::rounded::Rounded;
use crate::{Pass, Pipeline};

/// Leaves only the float operations that every target has. Results keep their bits, except for those of NaNs.
pub fn expand_floats(function: &mut Function) {
    expand_floats_except(function, |_, _| false);
}

/// As [`expand_floats`], for a target that also has each operation that `is_native` accepts, given the type of its
/// first argument.
pub fn expand_floats_except(function: &mut Function, is_native: impl Fn(Op, Type) -> bool) {
    Pipeline::run(Pass::ExpandFloats, function, |function| run(function, is_native));
}

fn run(function: &mut Function, is_native: impl Fn(Op, Type) -> bool) {
    let mut flusher = Flusher::default();
    function.expand(|b, inst| {
        let &first = inst.args.first()?;
        let from = b.ty(first);
        let result = match inst.op {
            op if is_native(op, from) => return None,
            Op::Float(op, mode) if mode.flush => flusher.arithmetic(b, op, mode.rounding, &inst.args),
            Op::Float(op, mode) => arithmetic(b, op, mode.rounding, &inst.args),
            Op::FloatCompare(cond) if is_half(from) => {
                let [x, y] = inst.operands().map(|operand| widen(b, operand));
                b.fcompare(cond, x, y)
            }
            Op::Convert(how @ (Convert::FloatToSigned | Convert::FloatToUnsigned), to) if is_half(from) => {
                b.convert(how, widen(b, first), to)
            }
            Op::Convert(Convert::Float(rounding), to) => change_type(b, rounding, first, to),
            Op::Convert(Convert::SignedToFloat(rounding), to) => from_int(b, convert::SIGNED, rounding, first, to),
            Op::Convert(Convert::UnsignedToFloat(rounding), to) => from_int(b, convert::UNSIGNED, rounding, first, to),
            _ => return None,
        };
        Some(Values::from_slice(&[result]))
    });
}

fn arithmetic(b: &Builder<'_>, op: FloatOp, rounding: Rounding, args: &[Value]) -> Value {
    let &[x, ..] = args else { bug!("{op} has no operand") };
    let ty = b.ty(x);
    match op {
        FloatOp::Identity => return x,
        FloatOp::Neg if is_half(ty) => return b.bitcast(b.xor(b.as_int(x), ty.sign_bit()), ty),
        FloatOp::Abs if is_half(ty) => return b.bitcast(b.and(b.as_int(x), !ty.sign_bit()), ty),
        _ => {}
    }
    let args: Values = args.iter().map(|&arg| widen(b, arg)).collect();
    let narrow = |rounding, wide| change_type(b, rounding, wide, ty);
    if op == FloatOp::Round {
        narrow(Rounding::Nearest, b.float(op, FloatMode::rounded(rounding), &args))
    } else if !rounds(op) || (rounding == Rounding::Nearest && !(is_half(ty) && op == FloatOp::Fma)) {
        // `f32` has over twice the digits of a 16-bit type, so only a fused operation can suffer from rounding twice.
        narrow(Rounding::Nearest, b.float(op, FloatMode::EXACT, &args))
    } else {
        let nearest = if rounding == Rounding::Down {
            favouring_minus_zero(b, op, &args)
        } else {
            b.float(op, FloatMode::EXACT, &args)
        };
        let rounded = Rounded::new(b, nearest, error::of(b, op, ty, &args, nearest));
        if is_half(ty) { narrow(rounding, rounded.odd(b)) } else { rounded.directed(b, rounding) }
    }
}

fn rounds(op: FloatOp) -> bool {
    matches!(op, FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Div | FloatOp::Fma | FloatOp::Sqrt)
}

/// The nearest result, except that terms which cancel give -0, as they do when rounding down.
fn favouring_minus_zero(b: &Builder<'_>, op: FloatOp, args: &[Value]) -> Value {
    match (op, args) {
        (FloatOp::Add, &[x, y]) => b.fneg(b.fsub(b.fneg(x), y)),
        (FloatOp::Sub, &[x, y]) => b.fneg(b.fsub(y, x)),
        (FloatOp::Fma, &[x, y, z]) => b.fneg(b.fma(b.fneg(x), y, b.fneg(z))),
        _ => b.float(op, FloatMode::EXACT, args),
    }
}

/// Flushes each value once in a block, and never one that cannot be subnormal.
#[derive(Default)]
struct Flusher {
    /// The flushed form of a value, and the block that computes it.
    flushed: FxHashMap<Value, (Value, Block)>,
}

impl Flusher {
    fn arithmetic(&mut self, b: &Builder<'_>, op: FloatOp, rounding: Rounding, args: &[Value]) -> Value {
        let args: Values = args.iter().map(|&arg| self.flush(b, arg)).collect();
        let result = arithmetic(b, op, rounding, &args);
        if rounds(op) && op != FloatOp::Sqrt {
            return self.flush(b, result);
        }
        self.flushed.insert(result, (result, b.block()));
        result
    }

    fn flush(&mut self, b: &Builder<'_>, value: Value) -> Value {
        match self.flushed.get(&value) {
            Some(&(flushed, block)) if flushed == value || block == b.block() => return flushed,
            _ => {}
        }
        let (ty, bits) = (b.ty(value), b.as_int(value));
        let is_small = b.eq(b.and(bits, FloatFormat::of(ty).infinity()), 0);
        let flushed = b.bitcast(b.select(is_small, b.and(bits, ty.sign_bit()), bits), ty);
        self.flushed.extend([value, flushed].map(|key| (key, (flushed, b.block()))));
        flushed
    }
}
