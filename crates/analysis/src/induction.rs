//! How values change from one iteration of a loop to the next, and whether that ends the loop.
//!
//! A loop is given as its blocks, with the header first, as [`Loops::blocks`](crate::Loops::blocks) has them.

use crosswarp_ir::{Block, Def, Function, IntCond, IntOp, Terminator, Type, Value, View};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Dominators;

/// How far back an expression is followed.
const DEPTH: u32 = 6;

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evolution {
    Invariant,
    /// It follows an induction variable: one that every iteration adds an invariant to, or shifts by one.
    Stepping,
    Unknown,
}

/// One loop, with the loops inside it.
pub struct LoopBody<'a> {
    pub function: &'a Function,
    pub blocks: &'a [Block],
    members: FxHashSet<Block>,
    defined: FxHashSet<Value>,
}

impl<'a> LoopBody<'a> {
    pub fn new(function: &'a Function, blocks: &'a [Block]) -> Self {
        let defined = blocks.iter().flat_map(|&block| function.definitions(block)).collect();
        Self { function, blocks, members: blocks.iter().copied().collect(), defined }
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    pub fn defines(&self, value: Value) -> bool {
        self.defined.contains(&value)
    }

    /// The blocks with an edge to the header.
    pub fn latches(&self) -> impl Iterator<Item = Block> {
        self.blocks
            .iter()
            .copied()
            .filter(|&block| self.function.blocks[block].terminator.targets().contains(&self.header()))
    }

    /// The blocks with an edge out of the loop.
    pub fn exiting_blocks(&self) -> impl Iterator<Item = Block> {
        let exits = |&block: &Block| self.function.blocks[block].terminator.targets().any(|to| !self.contains(to));
        self.blocks.iter().copied().filter(exits)
    }

    /// Whether the value is defined outside the loop, or computed purely from such values.
    pub fn is_invariant(&self, value: Value) -> bool {
        self.is_invariant_within(value, DEPTH)
    }

    pub fn evolution(&self, value: Value) -> Evolution {
        self.evolution_within(value, DEPTH)
    }

    /// Whether the loop visibly ends by itself: every iteration compares a stepping value with a limit, or tests an
    /// element of memory that it scans. This is a guess, which ignores steps that miss their limit.
    pub fn runs_out(&self, dominators: &Dominators) -> bool {
        self.exiting_blocks().any(|block| match &self.function.blocks[block].terminator {
            Terminator::Branch(condition, [if_true, _]) => {
                self.becomes(*condition, !self.contains(if_true.block), DEPTH)
                    && self.latches().all(|latch| dominators.dominates(block, latch))
            }
            _ => false,
        })
    }

    /// The instruction of the loop that gives `value`, unless the search has gone deep enough.
    pub(crate) fn view(&self, value: Value, depth: u32) -> Option<View<'a>> {
        self.function.view(value).filter(|_| depth > 0 && self.defines(value))
    }

    fn is_invariant_within(&self, value: Value, depth: u32) -> bool {
        !self.defines(value)
            || self.function.producer(value).is_some_and(|inst| {
                depth > 0 && inst.op.is_pure() && inst.args.iter().all(|&arg| self.is_invariant_within(arg, depth - 1))
            })
    }

    fn evolution_within(&self, value: Value, depth: u32) -> Evolution {
        match self.view(value, depth) {
            _ if self.is_invariant_within(value, depth) => Evolution::Invariant,
            Some(View::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl, a, b)) => self.combined(a, b, depth - 1),
            Some(View::Convert(_, a)) => self.evolution_within(a, depth - 1),
            Some(View::Int(IntOp::ShrU | IntOp::ShrS, a, b)) if self.is_invariant(b) => {
                self.evolution_within(a, depth - 1)
            }
            _ if self.is_induction_variable(value) => Evolution::Stepping,
            _ => Evolution::Unknown,
        }
    }

    fn combined(&self, a: Value, b: Value, depth: u32) -> Evolution {
        match (self.evolution_within(a, depth), self.evolution_within(b, depth)) {
            (Evolution::Invariant, other) | (other, Evolution::Invariant) => other,
            _ => Evolution::Unknown,
        }
    }

    fn is_induction_variable(&self, param: Value) -> bool {
        use IntOp::{Add, Shl, ShrS, ShrU, Sub};
        let step = |next| match self.function.view(next)? {
            View::Int(op @ (Add | Sub | Shl | ShrS | ShrU), from, step) if from == param => Some((op, step)),
            View::Int(Add, step, from) if from == param => Some((Add, step)),
            _ => None,
        };
        self.function.def(param) == Def::Param(self.header())
            && matches!(passed_to(self.function, self.blocks, param).map(step).all_equal_value(),
                Ok(Some((_, step))) if self.is_invariant(step) && self.function.bits_of(step) != Some(0))
    }

    /// Whether stepping makes `condition` equal `truth` in the end.
    fn becomes(&self, condition: Value, truth: bool, depth: u32) -> bool {
        let becomes = |value, truth| self.becomes(value, truth, depth - 1);
        let is_flag = self.function.ty(condition) == Type::I1;
        match self.view(condition, depth) {
            Some(View::IntCompare(_, a, b)) if self.combined(a, b, DEPTH) == Evolution::Stepping => true,
            Some(View::Int(op @ (IntOp::And | IntOp::Or), a, b)) if is_flag && truth == (op == IntOp::Or) => {
                becomes(a, truth) || becomes(b, truth)
            }
            Some(View::IntCompare(_, a, b)) => becomes(a, truth) || becomes(b, truth),
            Some(View::Convert(_, a)) => becomes(a, truth),
            Some(View::Int(IntOp::Xor | IntOp::Sub, a, b)) => self.is_invariant(b) && becomes(a, !truth),
            Some(View::Load(load)) => self.evolution(load.address) == Evolution::Stepping,
            _ => false,
        }
    }
}

/// A loop's only exit condition. Every iteration checks it, and it fails when `value` equals `bound`, if not before.
#[derive(Clone, Copy)]
pub struct Counter {
    /// The block that ends with the check.
    pub exiting: Block,
    pub value: Value,
    /// Defined outside the loop.
    pub bound: Value,
    /// What each iteration adds to `value`. It is not 0.
    pub step: i64,
    /// How `value` must compare with `bound` for the loop to go on: `Ne`, `LtS` or `LtU`. If it falls, they swap sides.
    pub cond: IntCond,
}

impl Counter {
    /// Unlike [`LoopBody::runs_out`], this is exact.
    pub fn of(function: &Function, blocks: &[Block]) -> Option<Self> {
        let body = LoopBody::new(function, blocks);
        let exiting = body.exiting_blocks().exactly_one().ok()?;
        if exiting != body.header() && body.latches().any(|latch| latch != exiting) {
            return None;
        }
        let Terminator::Branch(condition, [if_true, _]) = &function.blocks[exiting].terminator else { return None };
        let View::IntCompare(cond, a, b) = function.view(*condition)? else { return None };
        let (cond, low, high) = match (cond, body.contains(if_true.block)) {
            (IntCond::Ne | IntCond::LtS | IntCond::LtU, true) => (cond, a, b),
            (IntCond::Eq, false) => (IntCond::Ne, a, b),
            (IntCond::LeS, false) => (IntCond::LtS, b, a),
            (IntCond::LeU, false) => (IntCond::LtU, b, a),
            _ => return None,
        };
        [(low, high, 1), (high, low, -1)].into_iter().find_map(|(value, bound, direction)| {
            let step = induction(function, blocks, plus_constant(function, value).map_or(value, |(root, _)| root))?;
            let approaches = step.signum() == direction || cond == IntCond::Ne && step != 0;
            let counts = approaches && !body.defines(bound) && matches!(function.ty(value), Type::I32 | Type::I64);
            counts.then_some(Self { exiting, value, bound, step, cond })
        })
    }
}

/// The constant that every back edge adds to a parameter of the loop's header.
pub fn induction(function: &Function, blocks: &[Block], param: Value) -> Option<i64> {
    let added = |next| plus_constant(function, next).filter(|&(root, _)| root == param).map(|(_, step)| step);
    let is_carried = function.def(param) == Def::Param(*blocks.first()?);
    is_carried.then(|| passed_to(function, blocks, param).map(added).all_equal_value().ok()?)?
}

/// A sum as a value and a constant.
pub fn plus_constant(function: &Function, sum: Value) -> Option<(Value, i64)> {
    let View::Int(IntOp::Add, root, constant) = function.view(sum)? else { return None };
    Some((root, function.ty(sum).signed(function.bits_of(constant)?)))
}

/// What the edges from `blocks` pass to `param`.
pub(crate) fn passed_to<'a>(function: &'a Function, blocks: &'a [Block], param: Value) -> impl Iterator<Item = Value> {
    let edges = blocks.iter().flat_map(|&block| function.blocks[block].terminator.edges());
    let entering = edges.filter(move |edge| function.def(param) == Def::Param(edge.block));
    let pairs = entering.flat_map(|edge| function.blocks[edge.block].params.iter().zip(&edge.args));
    pairs.filter(move |&(&other, _)| other == param).map(|(_, &arg)| arg)
}
