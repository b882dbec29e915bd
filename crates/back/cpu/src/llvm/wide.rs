//! High products and quotients in vectors of 64-bit integers, which LLVM would compute lane by lane.

use crosswarp_ir::{IntOp, Type};

use super::ops::*;
use super::text::{Reg, Ty, Writer};

const LOW_HALF: i64 = 0xffff_ffff;
/// Scales a reciprocal down by more than four roundings can scale a quotient up.
const JUST_BELOW_ONE: f64 = 1.0 - 4.0 * f64::EPSILON;

pub fn high_product(w: &Writer, op: IntOp, a: Reg, b: Reg) -> Reg {
    let (low, high) = (|x| w.binary(And, x, LOW_HALF), |x| w.binary(LShr, x, 32));
    let plus_product = |sum, x, y: Reg| w.binary(Add, sum, w.binary(Mul, x, y));
    let first = plus_product(high(w.binary(Mul, low(a), low(b))), high(a), low(b));
    let second = plus_product(low(first), low(a), high(b));
    let unsigned = plus_product(w.binary(Add, high(first), high(second)), high(a), high(b));
    if op == IntOp::MulHighU {
        return unsigned;
    }
    [(a, b), (b, a)].into_iter().fold(unsigned, |sum, (x, y)| w.binary(Sub, sum, w.and(sign(w, x), y)))
}

/// `b` must not be 0. This pays only where vectors convert to doubles and back.
pub fn quotient(w: &Writer, signed: bool, a: Reg, b: Reg) -> Reg {
    if !signed {
        return unsigned_quotient(w, a, b);
    }
    let negated_if = |sign: Reg, x| w.binary(Sub, w.binary(Xor, x, sign), sign);
    let [x, y] = [a, b].map(|x| negated_if(sign(w, x), x));
    negated_if(sign(w, w.binary(Xor, a, b)), unsigned_quotient(w, x, y))
}

/// An estimate is never too high, and short by at most 1 and 2⁻⁴⁹ of the quotient. So after two, at most 1 is left.
fn unsigned_quotient(w: &Writer, a: Reg, b: Reg) -> Reg {
    let double = |x| w.cast(UiToFp, x, Ty::of(Type::F64));
    let divisor = double(b);
    let reciprocal = w.binary(FDiv, divisor.ty.constant(JUST_BELOW_ONE.to_bits() as i64), divisor);
    let (quotient, rest) = (0..2).fold((a.ty.constant(0), a), |(quotient, rest), _| {
        let estimate = w.cast(FpToUi, w.binary(FMul, double(rest), reciprocal), a.ty);
        (w.binary(Add, quotient, estimate), w.binary(Sub, rest, w.binary(Mul, estimate, b)))
    });
    w.binary(Add, quotient, w.cast(ZExt, w.icmp(Uge, rest, b), a.ty))
}

/// All ones if negative.
fn sign(w: &Writer, a: Reg) -> Reg {
    w.binary(AShr, a, 63)
}
