//! Counting, finding, extracting and permuting bits.

use crosswarp_ir::{Builder, IntOp, Type, UnaryOp, Value};

use super::Guard::Predicate;
use super::Row;
use super::integer::absolute;
use super::logic::{CountMode, shifted};
use crate::error::Outcome;
use crate::lower::Instr;
use crate::types::Ty::*;

pub(super) const ROWS: &[Row] = &[
    ("popc", Predicate, |i| unary(i, UnaryOp::CountOnes)),
    ("clz", Predicate, |i| unary(i, UnaryOp::LeadingZeros)),
    ("brev", Predicate, |i| unary(i, UnaryOp::ReverseBits)),
    ("bfind", Predicate, find_highest),
    ("fns", Predicate, find_nth),
    ("bfe", Predicate, extract),
    ("bfi", Predicate, insert),
    ("bmsk", Predicate, make_mask),
    ("szext", Predicate, extend),
    ("prmt", Predicate, permute),
];

/// A field that lies inside `x`, extended to all of its width.
pub fn field(b: &Builder<'_>, x: Value, start: u32, length: u32, signed: bool) -> Value {
    let [start, length] = [start, length].map(|count| b.number(Type::I32, count));
    variable_field(b, x, start, length, signed)
}

/// Bits of the field that lie beyond the value are zeros, or copies of the sign.
fn variable_field(b: &Builder<'_>, x: Value, start: Value, length: Value, signed: bool) -> Value {
    let ty = b.ty(x);
    if !signed {
        return b.and(shifted(b, IntOp::ShrU, x, start), low_mask(b, ty, length));
    }
    let above = b.sub(b.number(Type::I32, ty.bits()), b.min_u(b.add(start, length), ty.bits()));
    b.select(b.ne(length, 0), shifted(b, IntOp::ShrS, shifted(b, IntOp::Shl, x, above), b.add(above, start)), 0)
}

fn low_mask(b: &Builder<'_>, ty: Type, length: Value) -> Value {
    b.not(shifted(b, IntOp::Shl, b.number(ty, -1), length))
}

fn field_mask(b: &Builder<'_>, ty: Type, start: Value, length: Value) -> Value {
    shifted(b, IntOp::Shl, low_mask(b, ty, length), start)
}

/// `base`, with a field replaced by the low bits of `x`.
pub fn with_field(b: &Builder<'_>, base: Value, x: Value, start: Value, length: Value) -> Value {
    let ty = b.ty(base);
    let mask = field_mask(b, ty, start, length);
    b.or(b.and(base, b.not(mask)), b.and(b.shl(x, b.resize_u(start, ty)), mask))
}

fn unary(i: &Instr<'_, '_>, op: UnaryOp) -> Outcome {
    let ty = i.ty(&[B32, B64])?;
    let [d, x] = i.operands()?;
    let result = i.b.unary(op, i.read(x, ty.element())?);
    i.write(d, if op == UnaryOp::ReverseBits { result } else { i.b.resize_u(result, Type::I32) })
}

fn find_highest(i: &Instr<'_, '_>) -> Outcome {
    let (b, gives_shift, ty) = (i.b, i.flag("shiftamt"), i.ty(&[U32, U64, S32, S64])?);
    let [d, x] = i.operands()?;
    let (x, top) = (i.read(x, ty.element())?, ty.element().bits() - 1);
    let x = if ty.is_signed() { b.xor(x, b.shr_s(x, top)) } else { x };
    let zeros = b.resize_u(b.unary(UnaryOp::LeadingZeros, x), Type::I32);
    i.write(d, if gives_shift { b.select(b.ne(x, 0), zeros, -1) } else { b.sub(b.number(Type::I32, top), zeros) })
}

fn find_nth(i: &Instr<'_, '_>) -> Outcome {
    let b = i.b;
    i.ty(&[B32])?;
    let [d, mask, base, offset] = i.operands()?;
    let [mask, base, offset] = i.read_all([mask, base, offset], Type::I32)?;
    // A search downwards is one upwards in the reversed word.
    let downwards = b.lt_s(offset, 0);
    let mirrored = |position| b.select(downwards, b.xor(position, 31), position);
    let mask = b.select(downwards, b.unary(UnaryOp::ReverseBits, mask), mask);
    let reach = b.select(b.eq(offset, 0), b.number(Type::I32, 1), -1);
    let candidates = b.and(mask, shifted(b, IntOp::Shl, reach, mirrored(base)));
    let rank = b.max_u(absolute(b, offset), 1);
    let count_below = |position| b.unary(UnaryOp::CountOnes, b.and(candidates, low_mask(b, Type::I32, position)));
    let position = [16, 8, 4, 2, 1].into_iter().fold(b.number(Type::I32, 0), |position, step| {
        let further = b.add(position, step);
        b.select(b.lt_u(count_below(further), rank), further, position)
    });
    i.write(d, b.select(b.le_u(rank, b.unary(UnaryOp::CountOnes, candidates)), mirrored(position), -1))
}

/// Of a 32-bit field's start and length only the low byte counts. The hardware heeds all of a 64-bit field's.
fn bounds(b: &Builder<'_>, ty: Type, counts: [Value; 2]) -> [Value; 2] {
    counts.map(|count| if ty == Type::I32 { b.and(count, 0xff) } else { b.min_u(count, 0xff) })
}

fn extract(i: &Instr<'_, '_>) -> Outcome {
    let ty = i.ty(&[U32, U64, S32, S64])?;
    let [d, x, start, length] = i.operands()?;
    let [start, length] = bounds(i.b, ty.element(), i.read_all([start, length], Type::I32)?);
    i.write(d, variable_field(i.b, i.read(x, ty.element())?, start, length, ty.is_signed()))
}

fn insert(i: &Instr<'_, '_>) -> Outcome {
    let ty = i.ty(&[B32, B64])?.element();
    let [d, x, base, start, length] = i.operands()?;
    let [start, length] = bounds(i.b, ty, i.read_all([start, length], Type::I32)?);
    i.write(d, with_field(i.b, i.read(base, ty)?, i.read(x, ty)?, start, length))
}

fn make_mask(i: &Instr<'_, '_>) -> Outcome {
    let (b, mode) = (i.b, i.parse::<CountMode>()?);
    i.map_lanes(i.ty(&[B32])?, |[start, length]| field_mask(b, Type::I32, mode.limit(b, start), mode.limit(b, length)))
}

fn extend(i: &Instr<'_, '_>) -> Outcome {
    let (b, mode, ty) = (i.b, i.parse::<CountMode>()?, i.ty(&[U32, S32])?);
    i.map_lanes(ty, |[x, length]| variable_field(b, x, b.number(Type::I32, 0), mode.limit(b, length), ty.is_signed()))
}

/// The four selectors that each of `prmt`'s modes chooses from.
const PERMUTATIONS: &[(&str, u64)] = &[
    ("f4e", 0x6543_5432_4321_3210),
    ("b4e", 0x0123_7012_6701_5670),
    ("rc8", 0x3333_2222_1111_0000),
    ("ecl", 0x3333_3222_3211_3210),
    ("ecr", 0x3210_2210_1110_0000),
    ("rc16", 0x3232_1010_3232_1010),
];

fn permute(i: &Instr<'_, '_>) -> Outcome {
    let (b, mode) = (i.b, i.option(PERMUTATIONS));
    i.ty(&[B32])?;
    let [d, low, high, selector] = i.operands()?;
    let [low, high, mut selector] = i.read_all([low, high, selector], Type::I32)?;
    if let Some(selectors) = mode {
        let chosen = b.shr_u(b.number(Type::I64, selectors), b.resize_u(b.shl(selector, 4), Type::I64));
        selector = b.resize_u(chosen, Type::I32);
    }
    let byte = |index: u32| {
        let choice = b.shr_u(selector, 4 * index);
        let word = b.select(b.eq(b.and(choice, 4), 0), low, high);
        let start = b.shl(b.and(choice, 3), 3);
        let sign = || b.shr_s(b.shl(word, b.xor(start, 24)), 31);
        let spreads_sign = b.ne(b.and(choice, 8), 0);
        let source = match b.bits_of(spreads_sign) {
            Some(0) if b.bits_of(start) == Some((8 * index).into()) => return b.and(word, 0xff_u32 << (8 * index)),
            Some(0) => b.shr_u(word, start),
            _ => b.select(spreads_sign, sign(), b.shr_u(word, start)),
        };
        b.shl(b.and(source, 0xff), 8 * index)
    };
    i.write(d, (1..4).fold(byte(0), |result, index| b.or(result, byte(index))))
}
