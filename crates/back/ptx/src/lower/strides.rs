//! A guess at how a value differs between neighbouring lanes. It steers cache hints only, so it may be wrong.

use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Axis, Convert, Def, Function, InstData, IntOp, Op, Special, Value};
use rustc_hash::FxHashMap;

use crate::WARP;

const LINE_BYTES: u32 = 128;

/// `None` for a value that follows no rule.
#[derive(Default)]
pub struct Strides(FxHashMap<Value, Option<i64>>);

impl Strides {
    /// A parameter is taken to be like the first argument that it is passed.
    pub fn guess(function: &Function) -> Self {
        let mut strides = Self::default();
        for &block in Cfg::new(function).order() {
            for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
                let stride = strides.of_result(function, inst);
                strides.0.extend(inst.results.iter().map(|&result| (result, stride)));
            }
            for edge in function.blocks[block].terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    let stride = strides.of(function, arg);
                    strides.0.entry(param).or_insert(stride);
                }
            }
        }
        strides
    }

    /// Whether a warp's accesses of so many bytes lie side by side, and are as long as a cache line together.
    pub fn fills_line(&self, address: Value, bytes: u32) -> bool {
        let stride = self.0.get(&address).copied().flatten();
        stride.is_some_and(|stride| stride.unsigned_abs() == bytes.into()) && bytes * WARP >= LINE_BYTES
    }

    fn of(&self, function: &Function, value: Value) -> Option<i64> {
        let is_uniform = matches!(function.def(value), Def::Const(_) | Def::Uninit | Def::Param(Function::ENTRY));
        if is_uniform { Some(0) } else { *self.0.get(&value)? }
    }

    fn of_result(&self, function: &Function, inst: &InstData) -> Option<i64> {
        let stride = |index: usize| self.of(function, inst.args[index]);
        let number = || function.bits_of(inst.args[1]).map(|bits| function.ty(inst.args[1]).signed(bits));
        let lane_bits = i64::from(WARP - 1);
        match inst.op {
            Op::Special(Special::ThreadId(Axis::X)) => Some(1),
            _ if (0..inst.args.len()).all(|index| stride(index) == Some(0)) => Some(0),
            Op::Convert(Convert::SignExtend | Convert::ZeroExtend | Convert::Truncate, _) => stride(0),
            Op::Int(IntOp::Add | IntOp::Or) => stride(0)?.checked_add(stride(1)?),
            Op::Int(IntOp::Sub) => stride(0)?.checked_sub(stride(1)?),
            Op::Int(IntOp::Mul) => stride(0)?.checked_mul(number()?),
            Op::Int(IntOp::Shl) => stride(0)?.checked_shl(number()? as u32),
            Op::Int(IntOp::And) if number()? & lane_bits == lane_bits => stride(0),
            Op::Int(IntOp::And) if number()? & lane_bits == 0 && stride(0)? == 1 => Some(0),
            Op::Int(IntOp::ShrS | IntOp::ShrU) if number()? >= WARP.ilog2().into() && stride(0)? == 1 => Some(0),
            // Mostly a clamp, which few lanes reach.
            Op::Int(IntOp::MinS | IntOp::MinU | IntOp::MaxS | IntOp::MaxU) => Some(stride(0)?.max(stride(1)?)),
            Op::Select => Some(stride(1)?.max(stride(2)?)),
            _ => None,
        }
    }
}
