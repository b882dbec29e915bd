//! What is known about an operation's result, given what is known about its arguments.

use crosswarp_ir::{Convert, IntOp, Op, Type, UnaryOp, eval};
use smallvec::SmallVec;

use super::known::{Bounds, Known, low_bits};
use crate::Facts;

pub fn transfer(op: Op, args: &[Known], ty: Type, facts: &Facts) -> Known {
    let constants: Option<SmallVec<[u64; 3]>> = args.iter().map(|arg| arg.constant()).collect();
    if let Some(bits) = constants.zip(args.first()).and_then(|(bits, first)| eval::pure(op, first.ty, &bits)) {
        return Known::exactly(ty, bits);
    }
    let between = |(least, greatest)| Known::between(ty, least, greatest);
    match (op, args) {
        (Op::Int(op), &[a, b]) => int(op, a, b),
        (Op::IntCompare(cond), &[a, b]) => {
            a.compare(cond, b).map_or(Known::any(ty), |holds| Known::exactly(ty, holds.into()))
        }
        (Op::Select, &[condition, a, b]) => condition.constant().map_or(a.union(b), |bit| if bit == 0 { b } else { a }),
        (Op::Unary(UnaryOp::ReverseBits), &[a]) => {
            let reverse = |bits| eval::unary(UnaryOp::ReverseBits, ty, bits);
            Known::with_bits(ty, reverse(a.zeros), reverse(a.ones))
        }
        (Op::Unary(_), _) => between((0, ty.bits().into())),
        (Op::Convert(Convert::ZeroExtend, _), &[a]) => between(a.unsigned()).intersection(same_bits(a, ty)),
        (Op::Convert(Convert::SignExtend, _), &[a]) => between(a.signed()).intersection(same_bits(a, ty)),
        (Op::Convert(Convert::Truncate, _), &[a]) => {
            between(a.unsigned()).intersection(between(a.signed())).intersection(same_bits(a, ty))
        }
        (Op::ToGeneric(space), &[a]) => {
            Known::with_bits(ty, a.zeros | !(space.window() | a.ty.mask()), a.ones | space.window())
        }
        (Op::Special(special), _) => {
            let (least, greatest) = facts.bounds(special);
            between((least.into(), greatest.into()))
        }
        _ => Known::any(ty),
    }
}

fn same_bits(a: Known, ty: Type) -> Known {
    Known::with_bits(ty, a.zeros, a.ones)
}

/// The bounds of `op` on unbounded integers, given those of its operands.
pub fn exact_bounds(op: IntOp, a: Bounds, b: Bounds) -> Option<Bounds> {
    match op {
        IntOp::Add => Some((a.0 + b.0, a.1 + b.1)),
        IntOp::Sub => Some((a.0 - b.1, a.1 - b.0)),
        IntOp::Mul => {
            let corners = [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
            corners.into_iter().min().zip(corners.into_iter().max())
        }
        _ => None,
    }
}

fn int(op: IntOp, a: Known, b: Known) -> Known {
    use IntOp::*;
    let ty = a.ty;
    let bits = |zeros, ones| Known::with_bits(ty, zeros, ones);
    let unsigned = |least: u64, greatest: u64| Known::between(ty, least.into(), greatest.into());
    let signed = |least: i64, greatest: i64| Known::between(ty, least.into(), greatest.into());
    let count = b.constant().map(|count| count as u32 & (ty.bits() - 1));
    match (op, count) {
        (Add | Sub | Mul, _) => arithmetic(op, a, b),
        (And, _) => bits(a.zeros | b.zeros, a.ones & b.ones).intersection(unsigned(0, a.umax.min(b.umax))),
        (Or, _) => bits(a.zeros & b.zeros, a.ones | b.ones),
        (Xor, _) => bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros),
        (Shl, Some(n)) => {
            bits(a.zeros << n | low_bits(n), a.ones << n).intersection(arithmetic(Mul, a, Known::exactly(ty, 1 << n)))
        }
        (Shl, None) => bits(low_bits(a.trailing_zeros()), 0),
        (ShrU, Some(n)) => unsigned(a.umin >> n, a.umax >> n).intersection(bits(a.zeros >> n, a.ones >> n)),
        (ShrU, None) => unsigned(0, a.umax),
        (ShrS, Some(n)) => signed(a.smin >> n, a.smax >> n).intersection(bits(a.zeros >> n, a.ones >> n)),
        (ShrS, None) => signed(a.smin.min(0), a.smax.max(0)),
        (MulHighU, _) => unsigned(eval::int(op, ty, a.umin, b.umin), eval::int(op, ty, a.umax, b.umax)),
        (DivU, _) if b.umin > 0 => unsigned(a.umin / b.umax, a.umax / b.umin),
        (DivS, _) if b.smin > 0 => signed(a.smin.min(0) / b.smin, a.smax.max(0) / b.smin),
        (RemU, _) if b.umin > 0 => unsigned(0, a.umax.min(b.umax - 1)),
        (RemU, _) => unsigned(0, a.umax),
        (RemS, _) if b.smin > 0 => signed(a.smin.min(0).max(1 - b.smax), a.smax.max(0).min(b.smax - 1)),
        (RemS, _) => signed(a.smin.min(0), a.smax.max(0)),
        (MinU, _) => unsigned(a.umin.min(b.umin), a.umax.min(b.umax)).intersection(a.union(b)),
        (MaxU, _) => unsigned(a.umin.max(b.umin), a.umax.max(b.umax)).intersection(a.union(b)),
        (MinS, _) => signed(a.smin.min(b.smin), a.smax.min(b.smax)).intersection(a.union(b)),
        (MaxS, _) => signed(a.smin.max(b.smin), a.smax.max(b.smax)).intersection(a.union(b)),
        (MulHighS | DivU | DivS, _) => Known::any(ty),
    }
}

/// Addition, subtraction and multiplication, whose low bits follow from the operands' low bits.
fn arithmetic(op: IntOp, a: Known, b: Known) -> Known {
    let ty = a.ty;
    let settled = |x: Known| (x.zeros | x.ones).trailing_ones();
    let (low, result) = (low_bits(settled(a).min(settled(b))), eval::int(op, ty, a.ones, b.ones));
    let zeros = match op {
        IntOp::Mul => low_bits(a.trailing_zeros() + b.trailing_zeros()),
        IntOp::Add if a.possible() & b.possible() == 0 => a.zeros & b.zeros,
        _ => 0,
    };
    let bounds = [exact_bounds(op, a.unsigned(), b.unsigned()), exact_bounds(op, a.signed(), b.signed())];
    let bounds = bounds.into_iter().flatten().map(|(least, greatest)| Known::between(ty, least, greatest));
    bounds.fold(Known::with_bits(ty, !result & low | zeros, result & low), Known::intersection)
}
