//! Conversions between types.

use crosswarp_ir::{Convert, IntOp, Rounding, Type, UnaryOp, Value, Values};

use super::bits::Bits;
use super::integer::Int;
use super::{Lowering, Result, mistyped, one};
use crate::ast::{Cast, Operand};
use crate::types::{Scalar, Ty, container};

pub const WIDEN: Convert = Convert::Float(Rounding::Nearest);

impl<'a, 'm> Lowering<'a, 'm> {
    pub(super) fn cast(&mut self, cast: Cast, operand: &Operand<'m>, to: Ty) -> Result<Values> {
        let ((from, from_count), (to, count)) = (self.lanes(operand.ty)?, self.lanes(to)?);
        let elements = self.elements(operand)?;
        if (cast, from, from_count) == (Cast::BitCast, to, count) {
            return Ok(elements.into_iter().flatten().collect());
        }
        // Before release 3.4 was final, a bitcast could change the address space.
        if cast == Cast::BitCast && !matches!((from, to), (Scalar::Pointer(_), Scalar::Pointer(_))) {
            let bits = self.pack(from, &elements)?;
            if bits.len() != to.bits(&self.unit.target) * count as u32 {
                return mistyped();
            }
            return self.unpack(to, count, &bits);
        }
        if from_count != count {
            return mistyped();
        }
        let lanes: Result<Vec<_>> =
            elements.into_iter().map(|leaves| self.cast_scalar(cast, from, leaves, to)).collect();
        Ok(lanes?.into_iter().flatten().collect())
    }

    fn cast_scalar(&self, cast: Cast, from: Scalar, leaves: Values, to: Scalar) -> Result<Values> {
        use Scalar::{Float, Pointer};
        let (b, first) = (self.b, leaves[0]);
        let int = Int { b, bits: from.bits(&self.unit.target), limbs: leaves };
        Ok(match (cast, from, to) {
            (Cast::Trunc | Cast::ZExt, Scalar::Int(_), Scalar::Int(bits)) => int.resize_u(bits).limbs,
            (Cast::SExt, Scalar::Int(_), Scalar::Int(bits)) => int.resize_s(bits).limbs,
            (Cast::FpTrunc | Cast::FpExt, Float(_), Float(ty)) => one(b.convert(WIDEN, first, ty)),
            (Cast::FpToSi | Cast::FpToUi, Float(_), Scalar::Int(bits)) => {
                self.float_to_int(first, cast == Cast::FpToSi, bits).limbs
            }
            (Cast::SiToFp | Cast::UiToFp, Scalar::Int(_), Float(ty)) => {
                one(int_to_float(&int, cast == Cast::SiToFp, ty))
            }
            (Cast::PtrToInt | Cast::PtrToAddr, Pointer(space), Scalar::Int(bits))
                if self.unit.target.is_resource(space) =>
            {
                int.resize_u(if cast == Cast::PtrToAddr { 48 } else { 128 }).resize_u(bits).limbs
            }
            (Cast::PtrToInt | Cast::PtrToAddr, Pointer(space), Scalar::Int(bits)) => {
                self.encode(from, &[self.with_one_null(space, first)])?.resize_u(bits).limbs
            }
            (Cast::IntToPtr, Scalar::Int(_), Pointer(_)) => {
                self.decode(to, &int.resize_u(to.bits(&self.unit.target)))?
            }
            (Cast::AddrSpaceCast | Cast::BitCast, Pointer(from), Pointer(to)) => {
                one(self.change_space(first, self.space(from)?, self.space(to)?)?)
            }
            _ => return mistyped(),
        })
    }

    /// The bits that a scalar has in memory.
    pub(super) fn encode(&self, scalar: Scalar, leaves: &[Value]) -> Result<Int<'a>> {
        let (b, bits) = (self.b, scalar.bits(&self.unit.target));
        Ok(match scalar {
            Scalar::Int(_) => Int { b, bits, limbs: leaves.into() },
            Scalar::Float(_) => Int::of(b, b.as_int(leaves[0])),
            Scalar::Pointer(space) if self.unit.target.is_resource(space) => Int { b, bits, limbs: leaves.into() },
            Scalar::Pointer(space) if self.unit.target.is_short_constant(space) => Int::of(b, self.shorten(leaves[0])),
            Scalar::Pointer(_) => Int::of(b, self.toggle_bias(leaves[0])).resize_u(bits),
        })
    }

    pub(super) fn decode(&self, scalar: Scalar, bits: &Int<'a>) -> Result<Values> {
        let value = match scalar {
            Scalar::Int(_) => return Ok(bits.limbs.clone()),
            Scalar::Float(ty) => self.b.bitcast(bits.value(), ty),
            Scalar::Pointer(space) if self.unit.target.is_resource(space) => return Ok(bits.limbs.clone()),
            Scalar::Pointer(space) if self.unit.target.is_short_constant(space) => self.lengthen(bits.value()),
            Scalar::Pointer(space) => {
                self.toggle_bias(self.b.resize_u(bits.value(), self.space(space)?.address_type()))
            }
        };
        Ok(one(value))
    }

    /// The bits that a scalar or a vector has in memory.
    pub(super) fn bits(&mut self, operand: &Operand<'m>) -> Result<Bits<'a>> {
        let elements = self.elements(operand)?;
        self.pack(self.lanes(operand.ty)?.0, &elements)
    }

    pub(super) fn pack(&self, scalar: Scalar, elements: &[impl AsRef<[Value]>]) -> Result<Bits<'a>> {
        let ints: Result<Vec<_>> = elements.iter().map(|leaves| self.encode(scalar, leaves.as_ref())).collect();
        Ok(Bits::new(self.b, ints?))
    }

    pub(super) fn unpack(&self, scalar: Scalar, count: usize, bits: &Bits<'a>) -> Result<Values> {
        let width = scalar.bits(&self.unit.target);
        let mut leaves = Values::new();
        for lane in 0..count as u32 {
            leaves.extend(self.decode(scalar, &bits.int(lane * width, width))?);
        }
        Ok(leaves)
    }

    /// Rounds towards zero. Only widths of 32 and 64 bits saturate; GPUs convert to narrower ones by way of 32.
    pub(super) fn float_to_int(&self, x: Value, signed: bool, bits: u32) -> Int<'a> {
        let b = self.b;
        if bits <= 64 {
            let how = if signed { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
            return Int::of(b, b.convert(how, x, container(bits.max(32)))).resize_u(bits);
        }
        let double = Int::of(b, b.as_int(b.convert(WIDEN, x, Type::F64)));
        let significand = double.field(0, 52).resize_u(bits);
        let significand = significand.or(&significand.like(1 << 52));
        let exponent = double.field(52, 11).resize_u(bits);
        let exponent = exponent.sub(&exponent.like(1023 + 52));
        let lowered = significand.shr_u(&exponent.neg().min_u(&exponent.like(63)));
        lowered.select(exponent.is_negative(), &significand.shl(&exponent)).negate_if(double.is_negative())
    }
}

fn int_to_float(int: &Int<'_>, signed: bool, ty: Type) -> Value {
    let b = int.b;
    if int.bits <= 64 {
        let how = if signed { Convert::SignedToFloat } else { Convert::UnsignedToFloat };
        return b.convert(how(Rounding::Nearest), int.resize(signed, int.working_bits()).value(), ty);
    }
    if signed {
        let magnitude = int_to_float(&int.abs(), false, ty);
        return b.select(int.is_negative(), b.fneg(magnitude), magnitude);
    }
    // The top 64 bits round as the whole does, if the lowest of them tells whether any below is set.
    let excess = int.like(i64::from(int.bits) - 64).sub(&int.unary(UnaryOp::LeadingZeros));
    let excess = excess.binary(IntOp::MaxS, &int.like(0));
    let top = int.shr_u(&excess);
    let inexact = b.resize_u(b.not(top.shl(&excess).eq(int)), Type::I64);
    let rounded = b.convert(Convert::UnsignedToFloat(Rounding::Nearest), b.or(top.value(), inexact), ty);
    let scale = b.bitcast(b.shl(b.add(excess.value(), 1023), 52), Type::F64);
    b.convert(WIDEN, b.fmul(b.convert(WIDEN, rounded, Type::F64), scale), ty)
}
