//! What the instructions compute, where a row of the table has no room for it.

use crosswarp_ir::{Type, Value};

use super::conditions::Adder;
use super::{Inputs, Outcome};
use crate::tasklet::{Register, Tasklet};

impl Inputs {
    /// The outcome of an operation on the first two operands.
    pub(super) fn apply(&self, operation: impl FnOnce(Value, Value) -> Value) -> Outcome {
        let [a, b, _] = self.values;
        Outcome::new(operation(a, b), a, b)
    }

    /// The outcome of `combine(x, shift(y, n))`, whose source is `y`.
    pub(super) fn shifted(&self, combine: impl FnOnce(Value, Value, Value) -> Value) -> Outcome {
        let [x, y, n] = self.values;
        Outcome::new(combine(x, y, n), y, n)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chain {
    First,
    /// It goes on from the carry flag.
    Next,
}

fn carry_in(t: &Tasklet<'_>, chain: Chain) -> Option<Value> {
    (chain == Chain::Next).then(|| t.read(Register::CARRY))
}

pub fn add(t: &Tasklet<'_>, inputs: &Inputs, chain: Chain) -> Outcome {
    let carry_in = carry_in(t, chain);
    let sum = |a, b| carry_in.into_iter().fold(t.add(a, b), |sum, carry| t.add(sum, t.resize_u(carry, Type::I32)));
    Outcome { adder: Some(Adder { subtracts: false, carry_in }), ..inputs.apply(sum) }
}

pub fn subtract(t: &Tasklet<'_>, inputs: &Inputs, chain: Chain) -> Outcome {
    let [a, b, _] = inputs.values;
    let outcome = difference(t, a, b, chain);
    if inputs.reversed { Outcome { source: b, ..outcome } } else { outcome }
}

/// `minuend` less the first operand.
pub fn subtract_from(t: &Tasklet<'_>, inputs: &Inputs, minuend: Value, chain: Chain) -> Outcome {
    Outcome { source: inputs.values[0], ..difference(t, minuend, inputs.values[0], chain) }
}

fn difference(t: &Tasklet<'_>, a: Value, b: Value, chain: Chain) -> Outcome {
    let carry_in = carry_in(t, chain);
    let result = carry_in.into_iter().fold(t.sub(a, b), |rest, carry| t.sub(rest, t.resize_u(t.not(carry), Type::I32)));
    Outcome { adder: Some(Adder { subtracts: true, carry_in }), ..Outcome::new(result, a, b) }
}

impl Outcome {
    /// That of a compare-and-jump.
    pub fn of_comparison(t: &Tasklet<'_>, inputs: &Inputs) -> Self {
        subtract(t, inputs, Chain::First)
    }
}

pub fn rotate_left(t: &Tasklet<'_>, a: Value, count: Value) -> Value {
    t.or(t.shl(a, count), t.shr_u(a, t.neg(count)))
}

/// The low bits of `a` as a word.
pub fn extend(t: &Tasklet<'_>, a: Value, from: Type, signed: bool) -> Value {
    let narrow = t.resize_u(a, from);
    if signed { t.resize_s(narrow, Type::I32) } else { t.resize_u(narrow, Type::I32) }
}

/// Which byte of a word the multiplier takes, and whether it is signed.
#[derive(Clone, Copy)]
pub struct Byte(pub u32, pub bool);

pub fn multiply(t: &Tasklet<'_>, inputs: &Inputs, first: Byte, second: Byte) -> Outcome {
    let byte = |word, Byte(index, signed)| extend(t, t.shr_u(word, 8 * index), Type::I8, signed);
    inputs.apply(|a, b| t.mul(byte(a, first), byte(b, second)))
}

/// The second operand of an instruction that takes a pair there, or an immediate to extend.
pub fn wide(t: &Tasklet<'_>, value: Value) -> Value {
    t.resize_s(value, Type::I64)
}

pub fn multiply_step(t: &Tasklet<'_>, inputs: &Inputs) -> Outcome {
    let [a, pair, shift] = inputs.values;
    let [product, multiplier] = t.halves(wide(t, pair));
    let product = t.select(t.ne(t.and(multiplier, 1), 0), t.add(product, t.shl(a, shift)), product);
    let multiplier = t.shr_u(multiplier, 1);
    Outcome { result: t.join_halves(product, multiplier), ..Outcome::new(multiplier, a, shift) }
}

pub fn divide_step(t: &Tasklet<'_>, inputs: &Inputs) -> Outcome {
    let [a, pair, shift] = inputs.values;
    let ([rest, quotient], divisor) = (t.halves(wide(t, pair)), t.shl(a, shift));
    let fits = t.ge_u(rest, divisor);
    let quotient = t.or(t.shl(quotient, 1), t.resize_u(fits, Type::I32));
    let rest = t.select(fits, t.sub(rest, divisor), rest);
    Outcome { result: t.join_halves(rest, quotient), ..Outcome::new(rest, a, shift) }
}

pub fn swap_halves(t: &Tasklet<'_>, inputs: &Inputs) -> Outcome {
    let [low, high] = t.halves(wide(t, inputs.values[0]));
    Outcome::quiet(t.join_halves(high, low))
}

pub fn load(t: &Tasklet<'_>, inputs: &Inputs, ty: Type, signed: bool) -> Outcome {
    let [base, offset, _] = inputs.values;
    let value = in_order(t, inputs, t.load_wram(ty, t.add(base, offset)));
    Outcome::quiet(if ty == Type::I64 { value } else { extend(t, value, ty, signed) })
}

pub fn store(t: &Tasklet<'_>, inputs: &Inputs, ty: Type, value: Value) {
    let [base, offset, _] = inputs.values;
    t.store_wram(t.add(base, offset), in_order(t, inputs, t.resize_s(value, ty)));
}

fn in_order(t: &Tasklet<'_>, inputs: &Inputs, value: Value) -> Value {
    if inputs.big_endian { t.reverse_bytes(value) } else { value }
}
