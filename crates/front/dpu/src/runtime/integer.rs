//! Integer arithmetic that the DPU has no instruction for.

use crosswarp_ir::Type::{I32, I64};
use crosswarp_ir::{IntOp, Trap, Type, UnaryOp, Value};

use super::float::split_type;
use super::{Routine, boxed};
use crate::tasklet::{Register, Tasklet};

pub fn find(name: &str) -> Option<Routine> {
    let quotient = |ty, signed| boxed(move |t| t.give(t.divide(ty, signed)[0]));
    let remainder = |ty, signed| boxed(move |t| t.give(t.divide(ty, signed)[1]));
    let both = |signed| boxed(move |t| (0..).zip(t.divide(I32, signed)).for_each(|(n, it)| t.write(Register(n), it)));
    match name {
        "__mulsi3" => boxed(|t| {
            let [a, b] = t.arguments(I32);
            // The SDK takes a step for each bit of the smaller factor.
            t.issue(t.add(t.max_u(t.bit_length(t.min_u(a, b)), 1), 6));
            t.give(t.mul(a, b));
        }),
        "__muldi3" => boxed(|t| {
            let [a, b] = t.arguments(I64);
            t.issue(123);
            t.give(t.mul(a, b));
        }),
        "__udiv32" => both(false),
        "__div32" => both(true),
        "__udivmodsi4" | "__divmodsi4" => {
            let signed = name == "__divmodsi4";
            boxed(move |t| {
                let [quotient, remainder] = t.divide(I32, signed);
                t.store_wram(t.argument(I32, 2), remainder);
                t.give(quotient);
            })
        }
        "__udivsi3" => quotient(I32, false),
        "__divsi3" => quotient(I32, true),
        "__udivdi3" => quotient(I64, false),
        "__divdi3" => quotient(I64, true),
        "__umodsi3" => remainder(I32, false),
        "__modsi3" => remainder(I32, true),
        "__umoddi3" => remainder(I64, false),
        "__moddi3" => remainder(I64, true),
        "__ashldi3" => shift(IntOp::Shl),
        "__lshrdi3" => shift(IntOp::ShrU),
        "__ashrdi3" => shift(IntOp::ShrS),
        _ => bit_routine(name),
    }
}

fn shift(op: IntOp) -> Option<Routine> {
    boxed(move |t| {
        t.issue(14);
        t.give(t.int(op, t.argument(I64, 0), t.resize_u(t.argument(I32, 2), I64)));
    })
}

fn bit_routine(name: &str) -> Option<Routine> {
    fn count(t: &Tasklet<'_>, op: UnaryOp, a: Value) -> Value {
        t.resize_u(t.unary(op, a), I32)
    }
    let (stem, ty) = split_type(name.strip_suffix('2')?).filter(|(_, ty)| !ty.is_float())?;
    let operation: fn(&Tasklet<'_>, Value) -> Value = match stem {
        "__clz" => |t, a| count(t, UnaryOp::LeadingZeros, a),
        "__ctz" => |t, a| count(t, UnaryOp::TrailingZeros, a),
        "__popcount" => |t, a| count(t, UnaryOp::CountOnes, a),
        "__parity" => |t, a| t.and(count(t, UnaryOp::CountOnes, a), 1),
        "__ffs" => |t, a| t.select(t.ne(a, 0), t.add(count(t, UnaryOp::TrailingZeros, a), 1), 0),
        "__bswap" => |t, a| t.reverse_bytes(a),
        _ => return None,
    };
    boxed(move |t| {
        t.issue(12);
        t.give(operation(t, t.argument(ty, 0)));
    })
}

impl Tasklet<'_> {
    fn bit_length(&self, a: Value) -> Value {
        self.sub(self.word(self.ty(a).bits()), self.resize_u(self.unary(UnaryOp::LeadingZeros, a), I32))
    }

    /// The quotient and the remainder of the first two arguments.
    fn divide(&self, ty: Type, signed: bool) -> [Value; 2] {
        let [a, b] = self.arguments(ty);
        self.trap(Trap::DivisionByZero, self.eq(b, 0), 0);
        let ops = if signed { [IntOp::DivS, IntOp::RemS] } else { [IntOp::DivU, IntOp::RemU] };
        let [quotient, remainder] = ops.map(|op| self.int(op, a, b));
        // The SDK takes a step for each bit of the quotient.
        let steps = self.bit_length(if signed { self.max_s(quotient, self.neg(quotient)) } else { quotient });
        let (fixed, each) = if ty == I32 { (8, 1) } else { (32, 20) };
        self.issue(self.add(self.mul(steps, each), fixed + if signed { 10 } else { 0 }));
        [quotient, remainder]
    }
}
