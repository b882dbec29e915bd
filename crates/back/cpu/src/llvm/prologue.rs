//! What a unit reads before it goes to where the vector resumes.

use std::mem::offset_of;

use crosswarp_ir::{Axis, Op, Special};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ops::*;
use super::text::{Reg, Ty};
use super::values::Values;
use super::{GROUP_X, VECTOR, WORKER};
use crate::abi::{Header, Input};
use crate::plan::Plan;
use crate::plan::units::Unit;

pub struct Prologue {
    /// The results of the operations that have no arguments.
    pub loaded: FxHashMap<Op, Reg>,
    pub shared_bytes: Reg,
    /// Points to the stop flag.
    pub stop: Reg,
}

impl Prologue {
    pub fn write(values: &Values<'_>, plan: &Plan, unit: &Unit) -> Self {
        let (w, function) = (values.w, values.function);
        let field = |ty: Ty, offset: usize| w.load_invariant(ty, w.offset(WORKER, offset));
        let table = field(Ty::POINTER, offset_of!(Header, inputs));
        let positions: FxHashMap<Input, usize> = plan.interface.inputs.iter().copied().zip(0..).collect();
        let input = |input, ty: Ty| w.load_invariant(ty, w.offset(table, positions[&input] * size_of::<u64>()));
        for &argument in &unit.inputs {
            let Input::Argument(index) = argument else { continue };
            values.define(function.params()[index], input(argument, values.ty(function.params()[index])));
        }
        let insts = unit.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        let loaded = insts.map(|&inst| function.insts[inst].op).unique().filter_map(|op| {
            let reg = match op {
                Op::Special(Special::ThreadIndex) => w.binary(Mul, VECTOR, i64::from(values.lanes)),
                Op::Special(Special::GroupId(Axis::X)) => GROUP_X,
                Op::Special(Special::GroupId(axis)) => field(Ty::I32, offset_of!(Header, group_id) + 4 * axis as usize),
                Op::Special(special) => input(Input::Special(special), Ty::of(special.ty())),
                Op::GlobalAddress(global) => input(Input::Address(global), Ty::I64),
                _ => return None,
            };
            Some((op, reg))
        });
        let known_bytes = plan.lowered.shared_bytes.map(|bytes| Ty::I32.constant(bytes.into()));
        Self {
            loaded: loaded.collect(),
            shared_bytes: known_bytes.unwrap_or_else(|| input(Input::SharedBytes, Ty::I32)),
            stop: field(Ty::POINTER, offset_of!(Header, stop)),
        }
    }
}
