//! Finds the sequences with which compilers divide and take square roots, and puts one operation in their place.
//!
//! ```text
//! div_fixup(div_fmas(..Newton steps on div_scale(a, b)..), b, a)   =>   a / b
//! ```
//!
//! They exist to refine the hardware's approximations, and to keep those away from denormals. Every step and operand must
//! match. All but one give the correctly rounded result. The short division is within 2.5 units of it, by an amount that
//! depends on the hardware.

use crosswarp_ir::{
    Builder, Convert, FloatCond, FloatMode, FloatOp, Func, Function, InstData, IntOp, Op, Type, Value, Values, eval,
};
use rustc_hash::FxHashMap;

use crate::isa::Step;
use crate::words;

pub fn replace(function: &mut Function, steps: &FxHashMap<Func, Step>) {
    function.expand(|b, inst| {
        let idiom = Matcher { f: &b.function(), steps }.idiom(inst)?;
        Some(Values::from_elem(idiom.build(b), 1))
    });
}

enum Idiom {
    Quotient(Value, Value, FloatMode),
    /// A constant over a value.
    Inverse(f64, Value),
    Root(Value),
}

impl Idiom {
    fn build(self, b: &Builder<'_>) -> Value {
        match self {
            Self::Quotient(numerator, denominator, mode) => b.float(FloatOp::Div, mode, &[numerator, denominator]),
            Self::Inverse(numerator, denominator) => b.fdiv(b.number(b.ty(denominator), numerator), denominator),
            Self::Root(x) => b.sqrt(x),
        }
    }
}

pub struct Matcher<'a> {
    pub f: &'a Function,
    pub steps: &'a FxHashMap<Func, Step>,
}

/// Reading an operand takes at most so many steps: joining halves, changing the type, and its modifiers.
const READ_DEPTH: u32 = 6;
const FLUSH: FloatMode = FloatMode { flush: true, ..FloatMode::EXACT };

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl Matcher<'_> {
    fn idiom(&self, inst: &InstData) -> Option<Idiom> {
        let step = if let Op::Call(func) = inst.op { self.steps.get(&func) } else { None };
        match (step, inst.op, &inst.args[..]) {
            (Some(Step::FixUp), _, &[quotient, denominator, numerator]) => {
                self.long_division(quotient, denominator, numerator)
            }
            (Some(Step::Ldexp), _, &[mantissa, exponent]) => self.short_division(mantissa, exponent),
            (_, Op::Convert(Convert::Bitcast, Type::F32), &[bits]) => self.root(bits).map(Idiom::Root),
            _ => None,
        }
    }

    /// Scales both operands, refines a reciprocal and a quotient by Newton's method, and scales back.
    fn long_division(&self, quotient: Value, denominator: Value, numerator: Value) -> Option<Idiom> {
        let mode = if self.unflushed(quotient) == quotient { FloatMode::EXACT } else { FLUSH };
        let (denominator, numerator) = (self.unflushed(denominator), self.unflushed(numerator));
        let [remainder, reciprocal, estimate, rescales] = self.step(self.unflushed(quotient), Step::ScaleBack, 0)?;
        let [negated, _, dividend] = self.exact(remainder, FloatOp::Fma)?;
        let [divisor] = self.exact(negated, FloatOp::Neg)?;
        for (scaled, index, operand) in [(divisor, 0, denominator), (dividend, 0, numerator), (rescales, 1, numerator)]
        {
            let sources: [Value; 3] = self.step(scaled, Step::Scale, index)?;
            require(sources.iter().zip([operand, denominator, numerator]).all(|(&a, b)| self.same(a, b)))?;
        }
        // `[x, target]` of `target - divisor * x`.
        let error = |value| {
            let [negated, x, target] = self.exact(value, FloatOp::Fma)?;
            require(self.exact(negated, FloatOp::Neg)? == [divisor]).map(|()| [x, target])
        };
        // `[x, target]` of `x + factor * (target - divisor * x)`, where the factor is `x` if none is given.
        let refined = |value, factor: Option<Value>| {
            let [a, b, x] = self.exact(value, FloatOp::Fma)?;
            let (_, other) = [(a, b), (b, a)].into_iter().find(|&(one, _)| one == factor.unwrap_or(x))?;
            error(other).filter(|&[inner, _]| inner == x)
        };
        require(error(remainder)? == [estimate, dividend])?;

        // Single precision refines the quotient once more, and double precision the reciprocal.
        let (mut product, mut guess) = (estimate, reciprocal);
        let is_single = self.f.ty(quotient) == Type::F32;
        if is_single {
            product = refined(estimate, Some(reciprocal)).filter(|&[_, target]| target == dividend)?[0];
        }
        for _ in 0..if is_single { 1 } else { 2 } {
            guess = refined(guess, None).filter(|&[_, target]| self.number(target) == Some(1.0))?[0];
        }
        require([[dividend, reciprocal], [reciprocal, dividend]].contains(&self.exact(product, FloatOp::Mul)?))?;
        require(self.inverted(guess)? == divisor).map(|()| Idiom::Quotient(numerator, denominator, mode))
    }

    /// Multiplies one mantissa by the reciprocal of the other, and subtracts the exponents.
    fn short_division(&self, mantissa: Value, exponent: Value) -> Option<Idiom> {
        let (factor, reciprocal) = match self.exact(mantissa, FloatOp::Mul) {
            Some([a, b]) if self.inverted(b).is_some() => (Some(a), b),
            Some([a, b]) => (Some(b), a),
            None => (None, mantissa),
        };
        let [above, below] = words::arguments(self.f, exponent, Op::Int(IntOp::Sub))?;
        let split = |mantissa, exponent| {
            let ([x], [same]) = (self.step(mantissa, Step::Frexp, 0)?, self.step(exponent, Step::Frexp, 1)?);
            require(self.same(self.magnitude(x), self.magnitude(same))).map(|()| x)
        };
        let denominator = split(self.inverted(reciprocal)?, below)?;
        let Some(power) = self.f.bits_of(above) else {
            return Some(Idiom::Quotient(split(factor?, above)?, denominator, FloatMode::EXACT));
        };
        let numerator = factor.map_or(Some(1.0), |factor| self.number(factor))? * 2_f64.powi(power as i32);
        require(f64::from(numerator as f32) == numerator && numerator.is_normal())
            .map(|()| Idiom::Inverse(numerator, denominator))
    }

    /// Scales a small operand up, tries the two neighbours of an approximate root, and scales back.
    fn root(&self, bits: Value) -> Option<Value> {
        const ZEROS_AND_INFINITY: u64 = 0x260;
        let select = |value| words::arguments::<3>(self.f, self.float_or_bits(value), Op::Select);
        let times = |value, factor: f64| {
            let [a, b] = self.exact(self.float_or_bits(value), FloatOp::Mul)?;
            [(a, b), (b, a)].into_iter().find(|&(_, b)| self.number(b) == Some(factor)).map(|(a, _)| a)
        };
        let [is_special, scaled, result] = select(bits)?;
        let [tested, classes] = self.step(is_special, Step::Class, 0)?;
        require(self.f.bits_of(classes) == Some(ZEROS_AND_INFINITY) && self.same(tested, scaled))?;
        let ([is_small, raised, x], [was_small, lowered, refined]) = (select(scaled)?, select(result)?);
        let [compared, limit] = words::arguments(self.f, is_small, Op::FloatCompare(FloatCond::Lt))?;
        require(is_small == was_small && self.same(compared, x) && self.number(limit) == Some(2_f64.powi(-96)))?;
        require(self.same(times(raised, 2_f64.powi(32))?, x) && self.same(times(lowered, 2_f64.powi(-16))?, refined))?;

        let [goes_up, above, rest] = select(refined)?;
        let [goes_down, below, root] = select(rest)?;
        let [operand] = self.exact(self.unflushed(self.float_or_bits(root)), FloatOp::Sqrt)?;
        let [zero_below, error_above] = words::arguments(self.f, goes_up, Op::FloatCompare(FloatCond::Lt))?;
        let [error_below, zero_above] = words::arguments(self.f, goes_down, Op::FloatCompare(FloatCond::Le))?;
        for (neighbour, step, error, zero) in
            [(above, 1, error_above, zero_below), (below, u32::MAX, error_below, zero_above)]
        {
            let [a, b] = words::arguments(self.f, neighbour, Op::Int(IntOp::Add))?;
            require(
                [(a, b), (b, a)].iter().any(|&(a, b)| self.same(a, root) && self.f.bits_of(b) == Some(step.into())),
            )?;
            let [negated, factor, square] = self.exact(error, FloatOp::Fma)?;
            require(self.same(self.exact::<1>(negated, FloatOp::Neg)?[0], neighbour) && self.same(factor, root))?;
            require(self.same(square, scaled) && self.number(zero) == Some(0.0))?;
        }
        require(self.same(self.unflushed(operand), scaled)).map(|()| compared)
    }

    /// The arguments of the step that gives `value` as its result number `index`.
    pub fn step<const N: usize>(&self, value: Value, step: Step, index: usize) -> Option<[Value; N]> {
        let inst = self.f.producer(value).filter(|inst| inst.results.get(index) == Some(&value))?;
        let Op::Call(func) = inst.op else { return None };
        require(self.steps.get(&func) == Some(&step))?;
        inst.args.as_slice().try_into().ok()
    }

    fn exact<const N: usize>(&self, value: Value, op: FloatOp) -> Option<[Value; N]> {
        words::arguments(self.f, value, Op::Float(op, FloatMode::EXACT))
    }

    pub fn number(&self, value: Value) -> Option<f64> {
        self.f.bits_of(value).map(|bits| eval::to_f64(self.f.ty(value), bits))
    }

    /// What `v_rcp` was applied to.
    fn inverted(&self, value: Value) -> Option<Value> {
        let [one, x] = self.exact(self.unflushed(value), FloatOp::Div)?;
        require(self.number(one) == Some(1.0)).map(|()| self.unflushed(x))
    }

    fn without(&self, mut value: Value, is_skipped: impl Fn(Op) -> bool) -> Value {
        for _ in 0..READ_DEPTH {
            let Some(inst) = self.f.producer(value).filter(|inst| is_skipped(inst.op)) else { break };
            [value] = inst.operands();
        }
        value
    }

    fn unflushed(&self, value: Value) -> Value {
        self.without(value, |op| op == Op::Float(FloatOp::Identity, FLUSH))
    }

    fn magnitude(&self, value: Value) -> Value {
        self.without(value, |op| matches!(op, Op::Float(FloatOp::Neg | FloatOp::Abs, _)))
    }

    /// The value as it was computed, which may be a float or its bits.
    fn float_or_bits(&self, value: Value) -> Value {
        self.without(value, |op| matches!(op, Op::Convert(Convert::Bitcast, _)))
    }

    /// Whether two reads of an operand are sure to have given the same bits.
    pub fn same(&self, a: Value, b: Value) -> bool {
        self.same_within(self.float_or_bits(a), self.float_or_bits(b), READ_DEPTH)
    }

    fn same_within(&self, a: Value, b: Value, depth: u32) -> bool {
        let same_steps = |(a, b): (&InstData, &InstData)| {
            a.op == b.op
                && a.op.is_pure()
                && a.args.iter().zip(&b.args).all(|(&a, &b)| self.same_within(a, b, depth - 1))
        };
        a == b || depth > 0 && self.f.producer(a).zip(self.f.producer(b)).is_some_and(same_steps)
    }
}
