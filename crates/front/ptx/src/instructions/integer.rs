//! Integer arithmetic.

use crosswarp_ir::{Builder, IntOp, Type, Value};

use super::Family;
use super::Guard::Predicate;
use super::bit_field::field;
use crate::error::Outcome;
use crate::lower::Instr;
use crate::types::INTEGERS;
use crate::types::Ty::{self, *};

pub(super) const FAMILY: Family = Family {
    title: "integer arithmetic",
    floats_only: false,
    rows: &[
        ("add", Predicate, |i| add_or_subtract(i, IntOp::Add)),
        ("sub", Predicate, |i| add_or_subtract(i, IntOp::Sub)),
        ("mul", Predicate, |i| multiply(i, 0)),
        ("mad", Predicate, |i| multiply(i, 1)),
        ("mul24", Predicate, |i| multiply_24(i, 0)),
        ("mad24", Predicate, |i| multiply_24(i, 1)),
        ("div", Predicate, divide),
        ("rem", Predicate, remainder),
        ("abs", Predicate, |i| unary(i, absolute)),
        ("neg", Predicate, |i| unary(i, |b, x| b.neg(x))),
        ("min", Predicate, |i| extremum(i, IntOp::MinS, IntOp::MinU)),
        ("max", Predicate, |i| extremum(i, IntOp::MaxS, IntOp::MaxU)),
        ("sad", Predicate, add_absolute_difference),
        ("dp4a", Predicate, |i| dot_product(i, 8, 0)),
        ("dp2a", Predicate, |i| dot_product(i, 16, i.choice(&[("lo", 0), ("hi", 16)])?)),
    ],
};

const WITH_PAIRS: &[Ty] = &[U16, U32, U64, S16, S32, S64, U16x2, S16x2];

pub const fn by_sign(ty: Ty, signed: IntOp, unsigned: IntOp) -> IntOp {
    if ty.is_signed() { signed } else { unsigned }
}

/// Truncates, or extends as the sign of `ty` says.
pub fn resize(b: &Builder<'_>, x: Value, ty: Ty, to: Type) -> Value {
    if ty.is_signed() { b.resize_s(x, to) } else { b.resize_u(x, to) }
}

/// Brings a value of type `from` into a range that includes zero.
pub fn clamp(b: &Builder<'_>, mut x: Value, from: Ty, (least, greatest): (i64, u64)) -> Value {
    if least > from.range().0 {
        x = b.max_s(x, least);
    }
    if greatest < from.range().1 {
        x = b.int(by_sign(from, IntOp::MinS, IntOp::MinU), x, greatest);
    }
    x
}

pub fn absolute(b: &Builder<'_>, x: Value) -> Value {
    b.max_s(x, b.neg(x))
}

/// A sum or difference, which saturates if it is an `.s32` with `.sat`.
pub fn sum(b: &Builder<'_>, op: IntOp, saturates: bool, x: Value, y: Value) -> Value {
    if !saturates {
        return b.int(op, x, y);
    }
    let exact = b.int(op, b.resize_s(x, Type::I64), b.resize_s(y, Type::I64));
    b.resize_s(clamp(b, exact, S64, S32.range()), Type::I32)
}

fn add_or_subtract(i: &Instr<'_, '_>, op: IntOp) -> Outcome {
    let ty = i.ty(WITH_PAIRS)?;
    if i.flag("cc") {
        return super::carry::add_or_subtract(i, op, ty, None, true);
    }
    let saturates = ty == S32 && i.flag("sat");
    i.map_lanes(ty, |[x, y]| sum(i.b, op, saturates, x, y))
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    Lo,
    Hi,
    Wide,
}

pub fn product(i: &Instr<'_, '_>, part: Part, ty: Ty, [x, y]: [Value; 2]) -> Outcome<Value> {
    let b = i.b;
    Ok(match part {
        Part::Lo => b.mul(x, y),
        Part::Hi => b.int(by_sign(ty, IntOp::MulHighS, IntOp::MulHighU), x, y),
        Part::Wide => {
            let wide = Type::int(2 * ty.element().bits()).ok_or_else(|| i.unknown_form())?;
            b.mul(resize(b, x, ty, wide), resize(b, y, ty, wide))
        }
    })
}

/// Writes a product of two operands, plus any operand after them.
fn multiply_add(i: &Instr<'_, '_>, ty: Ty, addends: usize, product: impl Fn([Value; 2]) -> Outcome<Value>) -> Outcome {
    let saturates = ty == S32 && addends > 0 && i.flag("sat");
    let ([d, x, y], addend) = i.operands_and(addends)?;
    let mut result = product(i.read_all([x, y], ty.element())?)?;
    i.ensure(!saturates || i.b.ty(result) == Type::I32)?;
    if let [addend] = addend {
        result = sum(i.b, IntOp::Add, saturates, result, i.read(addend, i.b.ty(result))?);
    }
    i.write(d, result)
}

fn multiply(i: &Instr<'_, '_>, addends: usize) -> Outcome {
    let (part, ty) = (i.parse()?, i.ty(INTEGERS)?);
    if addends > 0 && i.flag("cc") {
        return super::carry::multiply_add(i, part, ty, None, true);
    }
    multiply_add(i, ty, addends, |factors| product(i, part, ty, factors))
}

fn multiply_24(i: &Instr<'_, '_>, addends: usize) -> Outcome {
    let (b, is_high, ty) = (i.b, i.choice(&[("lo", false), ("hi", true)])?, i.ty(&[U32, S32])?);
    multiply_add(i, ty, addends, |factors| {
        let factors = factors.map(|factor| field(b, factor, 0, 24, ty.is_signed()));
        if !is_high {
            return product(i, Part::Lo, ty, factors);
        }
        Ok(b.resize_u(b.shr_u(product(i, Part::Wide, ty, factors)?, 16), Type::I32))
    })
}

fn divide(i: &Instr<'_, '_>) -> Outcome {
    let ty = i.ty(INTEGERS)?;
    i.map_lanes(ty, |[x, y]| i.b.int(by_sign(ty, IntOp::DivS, IntOp::DivU), x, y))
}

/// The hardware's remainder by zero, like its quotient, has all bits set.
fn remainder(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty, [d, x, y]) = (i.b, i.ty(INTEGERS)?, i.operands()?);
    let [x, y] = i.read_all([x, y], ty.element())?;
    i.write(d, b.select(b.ne(y, 0), b.int(by_sign(ty, IntOp::RemS, IntOp::RemU), x, y), -1))
}

fn unary(i: &Instr<'_, '_>, compute: fn(&Builder<'_>, Value) -> Value) -> Outcome {
    let ty = i.ty(&[S16, S32, S64])?;
    let [d, x] = i.operands()?;
    i.write(d, compute(i.b, i.read(x, ty.element())?))
}

fn extremum(i: &Instr<'_, '_>, signed: IntOp, unsigned: IntOp) -> Outcome {
    let ty = i.ty(WITH_PAIRS)?;
    let rectifies = ty.is_signed() && i.flag("relu");
    i.map_lanes(ty, |[x, y]| {
        let picked = i.b.int(by_sign(ty, signed, unsigned), x, y);
        if rectifies { i.b.max_s(picked, 0) } else { picked }
    })
}

fn add_absolute_difference(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty) = (i.b, i.ty(INTEGERS)?);
    let [d, x, y, addend] = i.operands()?;
    let [x, y, addend] = i.read_all([x, y, addend], ty.element())?;
    let greater = b.int(by_sign(ty, IntOp::MaxS, IntOp::MaxU), x, y);
    let lesser = b.int(by_sign(ty, IntOp::MinS, IntOp::MinU), x, y);
    i.write(d, b.add(b.sub(greater, lesser), addend))
}

/// Multiplies the pieces of `bits` bits in one word with the bytes of another, from bit `start` on.
fn dot_product(i: &Instr<'_, '_>, bits: u32, start: u32) -> Outcome {
    let (b, x_type, y_type) = (i.b, i.ty(&[U32, S32])?, i.ty(&[U32, S32])?);
    let [d, x, y, addend] = i.operands()?;
    let [x, y, addend] = i.read_all([x, y, addend], Type::I32)?;
    let term = |index| {
        b.mul(
            field(b, x, index * bits, bits, x_type.is_signed()),
            field(b, y, start + index * 8, 8, y_type.is_signed()),
        )
    };
    i.write(d, (0..32 / bits).fold(addend, |total, index| b.add(total, term(index))))
}
