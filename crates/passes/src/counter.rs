//! What a loop counts with.

use crosswarp_ir::{Block, Def, Function, IntCond, IntOp, Op, Terminator, Type, Value};
use itertools::Itertools;

/// A loop's only test. It runs on every turn, and fails when `value` equals `bound`, if not before.
#[derive(Clone, Copy)]
pub struct Counter {
    /// The block that ends with the test.
    pub test: Block,
    pub value: Value,
    /// Defined outside the loop.
    pub bound: Value,
    /// What each turn adds to `value`. It is not 0.
    pub step: i64,
    /// How `value` must compare with `bound` for the loop to go on: `Ne`, `LtS` or `LtU`. If it falls, they swap sides.
    pub cond: IntCond,
}

impl Counter {
    /// `blocks` are those of a loop, with the header first.
    pub fn of(function: &Function, blocks: &[Block]) -> Option<Self> {
        let targets = |block: Block| function.blocks[block].terminator.edges().iter().map(|edge| edge.block);
        let leaving = blocks.iter().filter(|&&block| targets(block).any(|target| !blocks.contains(&target)));
        let test = *leaving.exactly_one().ok()?;
        let mut latches = blocks.iter().filter(|&&block| targets(block).contains(&blocks[0]));
        if test != blocks[0] && latches.any(|&latch| latch != test) {
            return None;
        }
        let Terminator::Branch(condition, edges) = &function.blocks[test].terminator else { return None };
        let comparison = function.producer(*condition)?;
        let (Op::IntCompare(cond), &[a, b]) = (comparison.op, &comparison.args[..]) else { return None };
        let (cond, low, high) = match (cond, blocks.contains(&edges[0].block)) {
            (IntCond::Ne | IntCond::LtS | IntCond::LtU, true) => (cond, a, b),
            (IntCond::Eq, false) => (IntCond::Ne, a, b),
            (IntCond::LeS, false) => (IntCond::LtS, b, a),
            (IntCond::LeU, false) => (IntCond::LtU, b, a),
            _ => return None,
        };
        let is_inside = |value: Value| match function.def(value) {
            Def::Param(block) => blocks.contains(&block),
            Def::Result(inst) => blocks.iter().any(|&block| function.blocks[block].insts.contains(&inst)),
            Def::Const(_) | Def::Uninit => false,
        };
        [(low, high, 1), (high, low, -1)].into_iter().find_map(|(value, bound, direction)| {
            let step = induction(function, blocks, plus_constant(function, value).map_or(value, |(root, _)| root))?;
            let approaches = step.signum() == direction || cond == IntCond::Ne && step != 0;
            (approaches && !is_inside(bound) && matches!(function.ty(value), Type::I32 | Type::I64)).then_some(Self {
                test,
                value,
                bound,
                step,
                cond,
            })
        })
    }
}

/// The constant that every back edge of a loop adds to a parameter of its header, which is the first of `blocks`.
pub fn induction(function: &Function, blocks: &[Block], param: Value) -> Option<i64> {
    let position = function.blocks[blocks[0]].params.iter().position(|&other| other == param)?;
    let edges = blocks.iter().flat_map(|&block| function.blocks[block].terminator.edges());
    let mut added = edges.filter(|edge| edge.block == blocks[0]).map(|edge| {
        plus_constant(function, edge.args[position]).filter(|&(root, _)| root == param).map(|(_, step)| step)
    });
    added.all_equal_value().ok()?
}

/// A sum as a value and a constant.
pub fn plus_constant(function: &Function, sum: Value) -> Option<(Value, i64)> {
    let inst = function.producer(sum).filter(|inst| inst.op == Op::Int(IntOp::Add))?;
    Some((inst.args[0], function.ty(sum).signed(function.bits_of(inst.args[1])?)))
}
