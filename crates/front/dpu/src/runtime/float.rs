//! Soft-float, under libgcc's names, as the IR's own arithmetic.

use crosswarp_ir::Type::{F16, F32, F64, I32, I64};
use crosswarp_ir::{Convert, FloatCond, Rounding, Type, Value};

use super::{Routine, boxed};
use crate::tasklet::Tasklet;

const TYPES: [(&str, Type); 5] = [("hf", F16), ("sf", F32), ("df", F64), ("si", I32), ("di", I64)];

pub fn find(name: &str) -> Option<Routine> {
    let name = match name {
        "__gnu_h2f_ieee" => "extendhfsf2",
        "__gnu_f2h_ieee" => "truncsfhf2",
        _ => name.strip_prefix("__")?,
    };
    let (stem, ty) = split_type(name.strip_suffix(['2', '3']).unwrap_or(name))?;
    match split_type(stem) {
        Some((stem, from)) => conversion(stem, from, ty),
        None if ty == F32 || ty == F64 => arithmetic(stem, ty),
        None => None,
    }
}

/// Takes libgcc's name for a type off the end of a name.
pub fn split_type(name: &str) -> Option<(&str, Type)> {
    TYPES.into_iter().find_map(|(suffix, ty)| Some((name.strip_suffix(suffix)?, ty)))
}

fn conversion(stem: &str, from: Type, to: Type) -> Option<Routine> {
    let how = match (stem, from.is_float(), to.is_float()) {
        ("extend" | "trunc", true, true) if from != to => Convert::Float(Rounding::Nearest),
        ("float", false, true) => Convert::SignedToFloat(Rounding::Nearest),
        ("floatun", false, true) => Convert::UnsignedToFloat(Rounding::Nearest),
        ("fix", true, false) => Convert::FloatToSigned,
        ("fixuns", true, false) => Convert::FloatToUnsigned,
        _ => return None,
    };
    // The SDK converts 64-bit integers by way of double-precision arithmetic.
    let cost = match (from, to, how) {
        (_, I64, _) => 820,
        (I64, F64, Convert::SignedToFloat(_)) => 695,
        (I64, F64, _) => 210,
        (I64, ..) => 40,
        _ => 20,
    };
    boxed(move |t| {
        t.issue(cost);
        let result = t.as_int(t.convert(how, t.argument(from, 0), to));
        t.give(if to == F16 { t.resize_u(result, I32) } else { result });
    })
}

type Operation = fn(&Tasklet<'_>, Value, Value) -> Value;

fn arithmetic(stem: &str, ty: Type) -> Option<Routine> {
    // With the mean instructions that the SDK's takes, in single and in double precision.
    let (operation, costs): (Operation, [u32; 2]) = match stem {
        "add" => (|t, a, b| t.with_nan(t.fadd(a, b), a, b), [62, 99]),
        "sub" => (|t, a, b| t.with_nan(t.fsub(a, b), a, t.fneg(b)), [68, 106]),
        "mul" => (|t, a, b| t.with_nan(t.fmul(a, b), a, b), [167, 622]),
        "div" => (|t, a, b| t.with_nan(t.quotient(a, b), a, b), [983, 2044]),
        "neg" => (|t, a, _| t.fneg(a), [2, 2]),
        "unord" => (|t, a, b| t.resize_u(t.fcompare(FloatCond::Unordered, a, b), I32), [7, 14]),
        "cmp" | "eq" | "ne" | "lt" | "le" => (|t, a, b| t.order(a, b, 1), [13, 25]),
        "ge" | "gt" => (|t, a, b| t.order(a, b, -1), [12, 24]),
        _ => return None,
    };
    boxed(move |t| {
        let [a, b] = t.arguments(ty);
        t.issue(costs[usize::from(ty == F64)]);
        t.give(operation(t, a, b));
    })
}

impl Tasklet<'_> {
    /// The bits of `result`, with the NaN that the SDK gives: the first operand that is one, quieted, or the default.
    fn with_nan(&self, result: Value, a: Value, b: Value) -> Value {
        let quiet = if self.ty(a) == F32 { 0x7fc0_0000 } else { 0x7ff8_u64 << 48 };
        let operand = self.select(self.is_nan(a), self.as_int(a), self.select(self.is_nan(b), self.as_int(b), 0));
        self.select(self.is_nan(result), self.or(operand, quiet), self.as_int(result))
    }

    /// A quotient that is subnormal before it is rounded becomes zero.
    fn quotient(&self, a: Value, b: Value) -> Value {
        let least_normal = if self.ty(a) == F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let is_tiny = self.flt(self.fmul(self.fabs(a), 1.0 / least_normal), self.fabs(b));
        let quotient = self.fdiv(a, b);
        self.select(is_tiny, self.copysign(self.number(self.ty(a), 0.0), quotient), quotient)
    }

    /// -1, 0 or 1 as `a` is less than, equal to or greater than `b`.
    fn order(&self, a: Value, b: Value, if_unordered: i32) -> Value {
        let rest = self.select(self.fgt(a, b), self.word(1), if_unordered);
        self.select(self.flt(a, b), self.word(-1), self.select(self.feq(a, b), self.word(0), rest))
    }
}
