//! The generic intrinsics on integers.

use crosswarp_ir::{IntCond, IntOp, OrBug, UnaryOp, Value, Values};

use crate::lower::bits::Bits;
use crate::lower::call::Builtin;
use crate::lower::integer::Int;
use crate::lower::{Lowering, Result, mistyped};
use crate::types::Scalar;

impl<'m> Lowering<'_, 'm> {
    pub(super) fn integer_intrinsic(&mut self, name: &str, call: &Builtin<'m>) -> Result<Option<Values>> {
        let signed = name.starts_with('s');
        let values = match name {
            "abs" => self.map_ints(call.operands()?, |[x]| x.abs().limbs),
            "ctlz" => self.map_ints(call.operands()?, |[x]| x.unary(UnaryOp::LeadingZeros).limbs),
            "cttz" => self.map_ints(call.operands()?, |[x]| x.unary(UnaryOp::TrailingZeros).limbs),
            "ctpop" => self.map_ints(call.operands()?, |[x]| x.unary(UnaryOp::CountOnes).limbs),
            "bitreverse" => self.map_ints(call.operands()?, |[x]| x.unary(UnaryOp::ReverseBits).limbs),
            "bswap" => self.map_ints(call.operands()?, |[x]| {
                Bits::new(x.b, (0..x.bits / 8).rev().map(|byte| x.field(byte * 8, 8))).int(0, x.bits).limbs
            }),
            "fshl" => self.map_ints(call.operands()?, |[high, low, count]| funnel_left(high, low, count).limbs),
            "fshr" => self.map_ints(call.operands()?, |[high, low, count]| funnel_right(high, low, count).limbs),
            "smin" | "smax" | "umin" | "umax" if let Some(op) = operation(name) => {
                self.map_ints(call.operands()?, |[x, y]| x.binary(op, y).limbs)
            }
            "scmp" | "ucmp" => {
                let (Scalar::Int(bits), _) = self.lanes(call.result)? else { return mistyped() };
                self.map_ints(call.operands()?, |[x, y]| {
                    let cond = if signed { IntCond::LtS } else { IntCond::LtU };
                    let [less, greater] =
                        [x.compare(cond, y), y.compare(cond, x)].map(|flag| Int::of(x.b, flag).resize_u(bits));
                    greater.sub(&less).limbs
                })
            }
            _ if let Some(op) = name.strip_suffix(".sat").and_then(signed_operation) => {
                self.map_ints(call.operands()?, |[x, y]| saturating(op, signed, x, y).limbs)
            }
            _ if let Some(op) = name.strip_suffix(".with.overflow").and_then(signed_operation) => {
                let mut flags = Values::new();
                let values = self.map_ints(call.operands()?, |[x, y]| {
                    let (result, overflowed) = overflowing(op, signed, x, y);
                    flags.push(overflowed);
                    result.limbs
                })?;
                Ok(values.into_iter().chain(flags).collect())
            }
            _ if let Some(op) = name.rsplit_once("vector.reduce.").and_then(|(_, name)| operation(name)) => {
                let lanes = self.ints(call.operands::<1>()?[0])?.into_iter();
                Ok(lanes.reduce(|x, y| x.binary(op, &y)).or_bug("a vector has a lane").limbs)
            }
            _ => return Ok(None),
        };
        values.map(Some)
    }
}

fn operation(name: &str) -> Option<IntOp> {
    Some(match name {
        "add" => IntOp::Add,
        "sub" => IntOp::Sub,
        "mul" => IntOp::Mul,
        "shl" => IntOp::Shl,
        "and" => IntOp::And,
        "or" => IntOp::Or,
        "xor" => IntOp::Xor,
        "smin" => IntOp::MinS,
        "smax" => IntOp::MaxS,
        "umin" => IntOp::MinU,
        "umax" => IntOp::MaxU,
        _ => return None,
    })
}

/// An operation that can overflow, named after an `s` or a `u`.
fn signed_operation(name: &str) -> Option<IntOp> {
    operation(name.strip_prefix(['s', 'u'])?)
        .filter(|op| matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl))
}

fn overflowing<'a>(op: IntOp, signed: bool, x: &Int<'a>, y: &Int<'a>) -> (Int<'a>, Value) {
    let (b, result) = (x.b, x.binary(op, y));
    let overflowed = match (op, signed) {
        (IntOp::Add, false) => result.lt_u(x),
        (IntOp::Add, true) => result.xor(x).and(&result.xor(y)).is_negative(),
        (IntOp::Sub, false) => x.lt_u(y),
        (IntOp::Sub, true) => result.xor(x).and(&x.xor(y)).is_negative(),
        (IntOp::Shl, _) => b.not(result.binary(if signed { IntOp::ShrS } else { IntOp::ShrU }, y).eq(x)),
        _ => {
            let widen = |int: &Int<'a>| int.resize(signed, 2 * x.bits);
            b.not(widen(x).binary(op, &widen(y)).eq(&widen(&result)))
        }
    };
    (result, overflowed)
}

fn saturating<'a>(op: IntOp, signed: bool, x: &Int<'a>, y: &Int<'a>) -> Int<'a> {
    let (result, overflowed) = overflowing(op, signed, x, y);
    let limit = match signed {
        true => x.sign_mask().select(x.is_negative(), &x.sign_mask().not()),
        false => x.like(if op == IntOp::Sub { 0 } else { -1 }),
    };
    limit.select(overflowed, &result)
}

/// A count modulo the width, and one less than what it leaves of the width.
fn funnel_counts<'a>(count: &Int<'a>) -> [Int<'a>; 2] {
    let last = count.like(i64::from(count.bits) - 1);
    let count = match count.bits.is_power_of_two() {
        true => count.and(&last),
        false => count.binary(IntOp::RemU, &count.like(count.bits.into())),
    };
    let rest = last.sub(&count);
    [count, rest]
}

fn funnel_left<'a>(high: &Int<'a>, low: &Int<'a>, count: &Int<'a>) -> Int<'a> {
    let [count, rest] = funnel_counts(count);
    high.shl(&count).or(&low.shr_u(&low.like(1)).shr_u(&rest))
}

pub fn funnel_right<'a>(high: &Int<'a>, low: &Int<'a>, count: &Int<'a>) -> Int<'a> {
    let [count, rest] = funnel_counts(count);
    low.shr_u(&count).or(&high.shl(&high.like(1)).shl(&rest))
}
