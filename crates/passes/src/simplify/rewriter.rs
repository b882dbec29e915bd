//! Value numbering: rebuilds each pure instruction through the [`rules`], reusing an equal value wherever one dominates.
//!
//! ```text
//! a = add x, y; b = add y, x       =>    a = add x, y      (uses of b become a)
//! ```
//!
//! Blocks are visited in dominator order, so operands are simplified before their uses. A pure operation on the same
//! operands gives the same value, and [`Ranges`] turns one with a single possible value into a constant.

use std::cell::{Cell, RefCell};

use crosswarp_analysis::Cfg;
use crosswarp_analysis::ranges::{Known, Ranges};
use crosswarp_ir::{
    Block, Builder, Convert, Def, EntitySet, Function, Inst, IntCond, IntOp, Op, Operand, Rounding, SecondaryMap,
    Substitution, Type, Value, Values, eval,
};
use rustc_hash::FxHashMap;

use super::control::take_only_edge;
use super::expr::Expr;
use super::rules;
use crate::Facts;

/// How many operations the rules may look at on behalf of one instruction. This also bounds their recursion.
const FUEL: u32 = 128;

/// Says whether it changed anything.
pub(super) fn rewrite(function: &mut Function, facts: &Facts) -> bool {
    let cfg = Cfg::new(function);
    let ranges = Ranges::new(function, facts);
    let order = ranges.dominators.preorder().to_vec();
    let mut rewriter = Rewriter {
        uses: function.use_counts(cfg.order()),
        addressing: addressing(function, &cfg),
        builder: Builder::new(function),
        facts,
        ranges: RefCell::new(ranges),
        numbers: RefCell::default(),
        wholes: RefCell::default(),
        substitution: Substitution::default(),
        fuel: Cell::new(0),
        in_address: false,
        changed: false,
    };
    for block in order {
        rewriter.rewrite_block(block);
    }
    rewriter.changed
}

/// The values that addresses are sums and multiples of.
fn addressing(function: &Function, cfg: &Cfg) -> EntitySet<Value> {
    let mut set = EntitySet::with_capacity(function.value_count());
    for inst in function.insts_in(cfg.order()).rev() {
        match inst.op {
            op if op.access().is_some() => _ = set.insert(inst.address()),
            Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl | IntOp::Or)
            | Op::Convert(..)
            | Op::ToGeneric(_)
                if set.contains(inst.result()) =>
            {
                set.extend(inst.args.iter().copied())
            }
            _ => {}
        }
    }
    set
}

/// A value, and a block at which it can be used.
type Placed = (Value, Block);

/// The rules inspect and build code through this. Whatever they build is simplified too.
pub(super) struct Rewriter<'f> {
    builder: Builder<'f>,
    facts: &'f Facts,
    ranges: RefCell<Ranges>,
    /// The last value computed by each operation.
    numbers: RefCell<FxHashMap<(Op, Values), Placed>>,
    /// The value that each low and high half were found to make.
    wholes: RefCell<FxHashMap<(Value, Value), Placed>>,
    substitution: Substitution,
    uses: SecondaryMap<Value, u32>,
    addressing: EntitySet<Value>,
    fuel: Cell<u32>,
    /// Whether the instruction being rewritten is part of an address.
    pub(super) in_address: bool,
    changed: bool,
}

impl Rewriter<'_> {
    fn rewrite_block(&mut self, block: Block) {
        self.builder.switch_to(block);
        let insts = std::mem::take(&mut self.builder.function_mut().blocks[block].insts);
        for inst in insts {
            self.rewrite_inst(inst);
        }
        let mut terminator = std::mem::take(&mut self.builder.function_mut().blocks[block].terminator);
        terminator.map_uses(|value| {
            let value = self.substitution.resolve(value);
            // What holds only here is left out, or equal arguments of two edges would come to differ.
            let known = self.ranges.borrow().of(&self.builder.function(), value);
            known.constant().map_or(value, |bits| self.constant(known.ty, bits))
        });
        let condition = terminator.condition().map(|condition| self.known(self.defined(condition)));
        self.changed |= take_only_edge(&mut terminator, condition);
        self.builder.function_mut().blocks[block].terminator = terminator;
    }

    fn rewrite_inst(&mut self, inst: Inst) {
        let mut data = self.builder.function().insts[inst].clone();
        for arg in &mut data.args {
            let known = self.known(self.substitution.resolve(*arg));
            *arg = known.constant().map_or(self.substitution.resolve(*arg), |bits| self.constant(known.ty, bits));
        }
        self.builder.set_span(data.span);
        if data.op.is_pure() {
            let result = data.result();
            self.fuel.set(FUEL);
            self.in_address = self.addressing.contains(result);
            let value = self.make_with(data.op, &data.args, self.ty(result), |args| {
                self.place(inst, args);
                result
            });
            self.replace(result, value);
        } else if data.predicate().is_some_and(|predicate| self.bits_of(self.defined(predicate)) == Some(0)) {
            self.changed = true;
            for result in data.results {
                self.replace(result, self.builder.uninit(self.ty(result)));
            }
        } else {
            if let (true, [predicate, others @ ..]) = (data.op.is_predicated(), data.args.as_mut_slice()) {
                others.iter_mut().for_each(|arg| *arg = self.assuming(*predicate, true, *arg));
            }
            self.place(inst, &data.args);
        }
    }

    fn place(&self, inst: Inst, args: &[Value]) {
        self.builder.function_mut().insts[inst].args = args.into();
        self.builder.place(inst);
    }

    fn replace(&mut self, old: Value, new: Value) {
        if old != new {
            self.substitution.insert(old, new);
            self.uses[new] += self.uses[old];
            self.changed = true;
        }
    }

    /// Zero for an uninitialised value, as the interpreter reads it.
    fn defined(&self, value: Value) -> Value {
        if self.builder.function().def(value) == Def::Uninit { self.constant(self.ty(value), 0) } else { value }
    }

    fn available(&self, placed: Option<&Placed>) -> Option<Value> {
        let &(value, home) = placed?;
        self.ranges.borrow().dominators.dominates(home, self.builder.block()).then_some(value)
    }

    pub(super) fn remember_whole(&self, low: Value, high: Value, whole: Value) {
        self.wholes.borrow_mut().insert((low, high), (whole, self.builder.block()));
    }

    pub(super) fn recall_whole(&self, low: Value, high: Value) -> Option<Value> {
        self.available(self.wholes.borrow().get(&(low, high)))
    }

    /// Says whether there was any left.
    pub(super) fn spend_fuel(&self) -> bool {
        self.fuel.replace(self.fuel.get().saturating_sub(1)) > 0
    }

    /// The simplest value for `op` on `args`.
    pub(super) fn make(&self, op: Op, args: &[Value], ty: Type) -> Value {
        self.make_with(op, args, ty, |args| self.builder.emit(op, args, &[ty])[0])
    }

    fn make_with(&self, op: Op, args: &[Value], ty: Type, emit: impl FnOnce(&[Value]) -> Value) -> Value {
        let mut args = Values::from(args);
        match (op, args.as_mut_slice()) {
            (Op::Convert(Convert::Bitcast | Convert::Truncate, _), [a]) if self.expr(*a) == Expr::Uninit => {
                return self.builder.uninit(ty);
            }
            (Op::Select, [condition, ..]) => *condition = self.defined(*condition),
            (_, args) => args.iter_mut().for_each(|arg| *arg = self.defined(*arg)),
        }
        if let [a, b, ..] = args.as_mut_slice()
            && commutes(op)
            && (self.bits_of(*a).is_some(), *a) > (self.bits_of(*b).is_some(), *b)
        {
            std::mem::swap(a, b);
        }
        let block = self.builder.block();
        let known = self.ranges.borrow().result(&self.builder.function(), self.facts, op, &args, ty, block);
        if let Some(bits) = known.constant() {
            return self.constant(ty, bits);
        }
        let key = (op, args);
        if let Some(value) = self.available(self.numbers.borrow().get(&key)) {
            return value;
        }
        if self.spend_fuel()
            && let Some(value) = rules::apply(self, op, &key.1, ty)
        {
            return value;
        }
        let value = emit(&key.1);
        self.ranges.borrow_mut().set(value, known);
        self.numbers.borrow_mut().insert(key, (value, block));
        value
    }
}

fn commutes(op: Op) -> bool {
    use IntOp::*;
    use crosswarp_ir::{FloatCond, FloatOp};
    matches!(
        op,
        Op::Int(Add | Mul | MulHighS | MulHighU | And | Or | Xor | MinS | MinU | MaxS | MaxU)
            | Op::IntCompare(IntCond::Eq | IntCond::Ne)
            | Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::Min | FloatOp::Max, _)
            | Op::FloatCompare(FloatCond::Eq | FloatCond::Ne | FloatCond::Unordered)
    )
}

/// Looking at values.
impl Rewriter<'_> {
    pub(super) fn expr(&self, value: Value) -> Expr {
        Expr::of(&self.builder.function(), value)
    }

    pub(super) fn halves(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        let function = self.builder.function();
        super::expr::halves(&function, a, b).or_else(|| super::expr::halves(&function, b, a))
    }

    pub(super) fn known(&self, value: Value) -> Known {
        self.ranges.borrow().at(&self.builder.function(), value, self.builder.block())
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        self.builder.ty(value)
    }

    pub(super) fn bits_of(&self, value: Value) -> Option<u64> {
        self.builder.bits_of(value)
    }

    /// Whether `value` probably dies with the instruction being rewritten. Only a guide to what pays.
    pub(super) fn single_use(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }
}

/// Building values.
impl Rewriter<'_> {
    pub(super) fn constant(&self, ty: Type, bits: u64) -> Value {
        self.builder.constant(ty, bits)
    }

    /// The bits of `number` as a float of type `ty`.
    pub(super) fn number(&self, ty: Type, number: f64) -> u64 {
        eval::from_f64(ty, Rounding::Nearest, number)
    }

    pub(super) fn int(&self, op: IntOp, a: Value, b: impl Operand) -> Value {
        let ty = self.ty(a);
        self.make(Op::Int(op), &[a, self.builder.number(ty, b)], ty)
    }

    pub(super) fn not(&self, a: Value) -> Value {
        self.int(IntOp::Xor, a, -1)
    }

    pub(super) fn neg(&self, a: Value) -> Value {
        self.int(IntOp::Sub, self.constant(self.ty(a), 0), a)
    }

    pub(super) fn compare(&self, cond: IntCond, a: Value, b: impl Operand) -> Value {
        self.make(Op::IntCompare(cond), &[a, self.builder.number(self.ty(a), b)], Type::I1)
    }

    pub(super) fn select(&self, condition: Value, a: Value, b: Value) -> Value {
        self.make(Op::Select, &[condition, a, b], self.ty(a))
    }

    pub(super) fn convert(&self, how: Convert, a: Value, to: Type) -> Value {
        if self.ty(a) == to { a } else { self.make(Op::Convert(how, to), &[a], to) }
    }

    /// Truncates, or extends in the way given.
    pub(super) fn resize(&self, extend: Convert, a: Value, to: Type) -> Value {
        self.convert(if self.ty(a).bits() < to.bits() { extend } else { Convert::Truncate }, a, to)
    }

    pub(super) fn zext(&self, a: Value, to: Type) -> Value {
        self.resize(Convert::ZeroExtend, a, to)
    }

    pub(super) fn sext(&self, a: Value, to: Type) -> Value {
        self.resize(Convert::SignExtend, a, to)
    }

    pub(super) fn trunc(&self, a: Value, to: Type) -> Value {
        self.convert(Convert::Truncate, a, to)
    }
}
