//! Video instructions: arithmetic on chosen bytes and half-words, exact until it is saturated or merged.

use crosswarp_ir::{Builder, IntOp, Type, Value};

use super::Guard::Predicate;
use super::Row;
use super::bit_field::{field, with_field};
use super::compare::Relation;
use super::integer::{absolute, by_sign, clamp, resize};
use super::logic::CountMode;
use crate::error::{Outcome, invalid};
use crate::lower::Instr;
use crate::syntax::Operand;
use crate::types::Ty::{self, *};

pub(super) const ROWS: &[Row] = &[
    ("vadd", Predicate, |i| scalar(i, ADD)),
    ("vsub", Predicate, |i| scalar(i, SUBTRACT)),
    ("vabsdiff", Predicate, |i| scalar(i, Operation::Distance)),
    ("vmin", Predicate, |i| scalar(i, MIN)),
    ("vmax", Predicate, |i| scalar(i, MAX)),
    ("vshl", Predicate, |i| scalar(i, Operation::Shift(IntOp::Shl, i.parse()?))),
    ("vshr", Predicate, |i| scalar(i, Operation::Shift(IntOp::ShrS, i.parse()?))),
    ("vset", Predicate, |i| scalar(i, Operation::Compare(i.parse()?))),
    ("vmad", Predicate, multiply_add),
    ("vadd2", Predicate, |i| packed(i, 16, ADD)),
    ("vsub2", Predicate, |i| packed(i, 16, SUBTRACT)),
    ("vavrg2", Predicate, |i| packed(i, 16, Operation::Average)),
    ("vabsdiff2", Predicate, |i| packed(i, 16, Operation::Distance)),
    ("vmin2", Predicate, |i| packed(i, 16, MIN)),
    ("vmax2", Predicate, |i| packed(i, 16, MAX)),
    ("vset2", Predicate, |i| packed(i, 16, Operation::Compare(i.parse()?))),
    ("vadd4", Predicate, |i| packed(i, 8, ADD)),
    ("vsub4", Predicate, |i| packed(i, 8, SUBTRACT)),
    ("vavrg4", Predicate, |i| packed(i, 8, Operation::Average)),
    ("vabsdiff4", Predicate, |i| packed(i, 8, Operation::Distance)),
    ("vmin4", Predicate, |i| packed(i, 8, MIN)),
    ("vmax4", Predicate, |i| packed(i, 8, MAX)),
    ("vset4", Predicate, |i| packed(i, 8, Operation::Compare(i.parse()?))),
];

const WORDS: &[Ty] = &[U32, S32];
const ADD: Operation = Operation::Plain(IntOp::Add);
const SUBTRACT: Operation = Operation::Plain(IntOp::Sub);
const MIN: Operation = Operation::Plain(IntOp::MinS);
const MAX: Operation = Operation::Plain(IntOp::MaxS);

/// An operation on signed integers that are wide enough for its result.
#[derive(Clone, Copy)]
enum Operation {
    Plain(IntOp),
    Distance,
    Average,
    Shift(IntOp, CountMode),
    Compare(Relation),
}

impl Operation {
    /// The types of the result and of both sources.
    fn types(self, i: &Instr<'_, '_>) -> Outcome<[Ty; 3]> {
        Ok([if let Self::Compare(_) = self { U32 } else { i.ty(WORDS)? }, i.ty(WORDS)?, i.ty(WORDS)?])
    }

    fn apply(self, i: &Instr<'_, '_>, x: Value, y: Value) -> Outcome<Value> {
        let b = i.b;
        Ok(match self {
            Self::Plain(op) => b.int(op, x, y),
            Self::Distance => absolute(b, b.sub(x, y)),
            Self::Average => {
                // Halves round away from zero.
                let sum = b.add(x, y);
                b.shr_s(b.add(sum, b.resize_u(b.ge_s(sum, 0), b.ty(sum))), 1)
            }
            Self::Shift(op, mode) => b.int(op, x, mode.limit(b, y)),
            Self::Compare(relation) => {
                b.resize_u(relation.of_integers(b, true, x, y).ok_or_else(|| i.unknown_form())?, b.ty(x))
            }
        })
    }
}

/// An operand, and apart from it its selector.
fn selected<'t>(operand: &Operand<'t>) -> (Operand<'t>, Option<&'t str>) {
    match *operand {
        Operand::Name(name, selector) => (Operand::Name(name, None), selector),
        _ => (operand.clone(), None),
    }
}

/// The start and length of the bits that a scalar instruction's selector names.
fn part(selector: Option<&str>) -> Outcome<(u32, u32)> {
    match selector.map(str::as_bytes) {
        None => Ok((0, 32)),
        Some(&[b'b', index @ b'0'..=b'3']) => Ok((8 * u32::from(index - b'0'), 8)),
        Some(&[b'h', index @ b'0'..=b'1']) => Ok((16 * u32::from(index - b'0'), 16)),
        Some(_) => invalid("a selector here must be one of `.b0` to `.b3`, `.h0` and `.h1`"),
    }
}

/// The part that an operand selects, as an `i64`.
fn read_part(i: &Instr<'_, '_>, operand: &Operand<'_>, ty: Ty) -> Outcome<Value> {
    let (operand, selector) = selected(operand);
    let (start, length) = part(selector)?;
    Ok(resize(i.b, field(i.b, i.read(&operand, Type::I32)?, start, length, ty.is_signed()), ty, Type::I64))
}

const fn range(ty: Ty, bits: u32) -> (i64, u64) {
    let (least, greatest) = ty.range();
    (least >> (32 - bits), greatest >> (32 - bits))
}

fn merge(b: &Builder<'_>, base: Value, x: Value, start: u32, length: u32) -> Value {
    with_field(b, base, b.resize_u(x, Type::I32), b.number(Type::I32, start), b.number(Type::I32, length))
}

fn scalar(i: &Instr<'_, '_>, operation: Operation) -> Outcome {
    let (b, [ty, x_type, y_type], saturates) = (i.b, operation.types(i)?, i.flag("sat"));
    let second = i.option(&[("add", IntOp::Add), ("min", IntOp::MinS), ("max", IntOp::MaxS)]);
    let ([d, x, y], other) = i.operands_or_one_more()?;
    let (d, selector) = selected(d);
    let (start, length) = part(selector)?;
    let mut result = operation.apply(i, read_part(i, x, x_type)?, read_part(i, y, y_type)?)?;
    if saturates {
        result = clamp(b, result, S64, range(ty, length));
    }
    match (second, selector, other) {
        (None, None, None) => {}
        (Some(op), None, Some(other)) => result = b.int(op, result, read_part(i, other, ty)?),
        (None, Some(_), Some(other)) => result = merge(b, i.read(other, Type::I32)?, result, start, length),
        _ => return invalid("a fourth operand goes with either a second operation or a part of the destination"),
    }
    i.write(&d, b.resize_u(result, Type::I32))
}

fn multiply_add(i: &Instr<'_, '_>) -> Outcome {
    let (b, [_, x_type, y_type]) = (i.b, ADD.types(i)?);
    let (plus_one, saturates, scale) = (i.flag("po"), i.flag("sat"), i.option(&[("shr7", 7), ("shr15", 15)]));
    let [d, sources @ ..] = i.operands::<4>()?;
    let [(x, minus_x), (y, minus_y), (addend, minus_addend)] = sources.each_ref().map(|source| match source {
        Operand::Negated(inner) => (&**inner, true),
        _ => (source, false),
    });
    let signed = x_type.is_signed() || y_type.is_signed() || minus_x != minus_y || minus_addend;
    let (ty, wide) = if signed { (S32, S64) } else { (U32, U64) };
    let negated_if = |minus, value| if minus { b.neg(value) } else { value };
    let mut product = b.mul(read_part(i, x, x_type)?, read_part(i, y, y_type)?);
    if saturates && signed && (x_type, y_type) == (U32, U32) {
        // It must fit in 63 bits, and anything this large saturates anyway.
        product = b.min_u(product, 1_u64 << 62);
    }
    let mut result =
        b.add(negated_if(minus_x != minus_y, product), negated_if(minus_addend, read_part(i, addend, ty)?));
    if plus_one {
        result = b.add(result, 1);
    }
    if let Some(scale) = scale {
        result = b.int(by_sign(ty, IntOp::ShrS, IntOp::ShrU), result, scale);
    }
    if saturates {
        result = clamp(b, result, wide, ty.range());
    }
    i.write(d, b.resize_u(result, Type::I32))
}

/// The digits of a selector such as `.b7654`, lowest lane first, if they are all below `limit`.
fn digits(selector: &str, bits: u32, limit: u32) -> Outcome<Vec<u32>> {
    let digits = selector.strip_prefix(if bits == 8 { 'b' } else { 'h' }).filter(|digits| !digits.is_empty());
    let digits = digits.and_then(|digits| digits.chars().rev().map(|digit| digit.to_digit(limit)).collect());
    digits.map_or_else(|| invalid(format!("`.{selector}` is not a selector of this instruction")), Ok)
}

fn packed(i: &Instr<'_, '_>, bits: u32, operation: Operation) -> Outcome {
    let (b, [ty, x_type, y_type], lanes) = (i.b, operation.types(i)?, 32 / bits);
    let accumulates = i.flag("add");
    let saturates = !accumulates && i.flag("sat");
    let [d, x, y, other] = i.operands()?;
    let [(d, mask), (x, x_selector), (y, y_selector)] = [d, x, y].map(selected);
    let words = i.read_all([&x, &y], Type::I32)?;
    let pick = |selector: Option<&str>, first: u32, ty: Ty, lane: u32| {
        let index = match selector.map(|selector| digits(selector, bits, 2 * lanes)).transpose()? {
            None => first + lane,
            Some(digits) if digits.len() == lanes as usize => digits[lane as usize],
            Some(_) => return invalid(format!("a source's selector must have {lanes} digits")),
        };
        Ok(field(b, words[(index / lanes) as usize], index % lanes * bits, bits, ty.is_signed()))
    };
    let mut result = i.read(other, Type::I32)?;
    for lane in mask.map_or_else(|| Ok((0..lanes).collect()), |mask| digits(mask, bits, lanes))? {
        let value = operation.apply(i, pick(x_selector, 0, x_type, lane)?, pick(y_selector, lanes, y_type, lane)?)?;
        let value = if saturates { clamp(b, value, S32, range(ty, bits)) } else { value };
        result = if accumulates { b.add(result, value) } else { merge(b, result, value, lane * bits, bits) };
    }
    i.write(&d, result)
}
