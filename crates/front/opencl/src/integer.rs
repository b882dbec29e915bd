//! Integer functions, with those of `cl_khr_extended_bit_ops` and `cl_khr_integer_dot_product`.

use crosswarp_ir::{Builder, IntOp, Operand, Type, UnaryOp, Value};

use crate::Site;
use crate::argument::{Argument, alike, elementwise};

pub fn emit(site: &mut Site<'_, '_>, name: &str, args: &[Argument]) -> Option<Vec<Value>> {
    let first = args.first()?.integers()?;
    let integer = Integer { b: site.b, ty: first.ty, signed: first.signed };
    if let Some(name) = name.strip_prefix("bitfield_") {
        let (inputs, [offset, count]) = args.split_last_chunk()?;
        alike(inputs)?;
        let (offset, count) = (offset.index(site.b, first.ty)?, count.index(site.b, first.ty)?);
        elementwise(inputs, |operands| integer.bitfield(name, operands, offset, count))
    } else if let Some(form) = name.strip_prefix("dot") {
        Some(vec![dot(site.b, form, args)?])
    } else {
        alike(args)?;
        elementwise(args, |operands| integer.element(name, operands))
    }
}

/// Emits arithmetic for one of OpenCL's integer types.
#[derive(Clone, Copy)]
pub struct Integer<'a, 'f> {
    pub b: &'a Builder<'f>,
    pub ty: Type,
    pub signed: bool,
}

impl Integer<'_, '_> {
    fn element(self, name: &str, operands: &[Value]) -> Option<Value> {
        let b = self.b;
        Some(match (name, operands) {
            ("abs", &[x]) if self.signed => b.max_s(x, b.neg(x)),
            ("abs", &[x]) => x,
            ("abs_diff", &[x, y]) => b.sub(self.max(x, y), self.min(x, y)),
            ("add_sat", &[x, y]) => self.add_sat(x, y),
            ("sub_sat", &[x, y]) => self.sub_sat(x, y),
            ("hadd", &[x, y]) => b.add(b.and(x, y), self.shr(b.xor(x, y), 1)),
            ("rhadd", &[x, y]) => b.sub(b.or(x, y), self.shr(b.xor(x, y), 1)),
            ("max", &[x, y]) => self.max(x, y),
            ("min", &[x, y]) => self.min(x, y),
            ("clamp", &[x, low, high]) => self.min(self.max(x, low), high),
            ("clz", &[x]) => b.unary(UnaryOp::LeadingZeros, x),
            ("ctz", &[x]) => b.unary(UnaryOp::TrailingZeros, x),
            ("popcount", &[x]) => b.unary(UnaryOp::CountOnes, x),
            ("bit_reverse", &[x]) => b.unary(UnaryOp::ReverseBits, x),
            ("rotate", &[x, count]) => b.or(b.shl(x, count), b.shr_u(x, b.neg(count))),
            ("mul_hi", &[x, y]) => self.mul_hi(x, y),
            ("mad_hi", &[x, y, z]) => b.add(self.mul_hi(x, y), z),
            ("mad_sat", &[x, y, z]) => self.mad_sat(x, y, z),
            ("mul24", &[x, y]) => b.mul(x, y),
            ("mad24", &[x, y, z]) => b.add(b.mul(x, y), z),
            ("upsample", &[high, low]) => {
                let wide = Type::int(2 * self.ty.bits())?;
                b.or(b.shl(b.resize_u(high, wide), self.ty.bits()), b.resize_u(low, wide))
            }
            _ => return None,
        })
    }

    fn bitfield(self, name: &str, operands: &[Value], offset: Value, count: Value) -> Option<Value> {
        let b = self.b;
        // Shifts count modulo the width, which gets a full field right and an empty one wrong.
        let or_empty = |field: Value| b.select(b.ne(count, 0), field, 0);
        let at_top = |base: Value| b.shl(base, b.neg(b.add(offset, count)));
        Some(match (name, operands) {
            ("extract_signed", &[base]) => or_empty(b.shr_s(at_top(base), b.neg(count))),
            ("extract_unsigned", &[base]) => or_empty(b.shr_u(at_top(base), b.neg(count))),
            ("insert", &[base, field]) => {
                let mask = or_empty(b.shl(b.shr_u(b.number(self.ty, -1), b.neg(count)), offset));
                b.xor(base, b.and(b.xor(base, b.shl(field, offset)), mask))
            }
            _ => return None,
        })
    }

    pub fn least(self) -> i128 {
        if self.signed { -i128::from(self.ty.sign_bit()) } else { 0 }
    }

    pub fn greatest(self) -> i128 {
        self.least() + i128::from(self.ty.mask())
    }

    pub fn min(self, x: Value, y: impl Operand) -> Value {
        self.b.int(if self.signed { IntOp::MinS } else { IntOp::MinU }, x, y)
    }

    pub fn max(self, x: Value, y: impl Operand) -> Value {
        self.b.int(if self.signed { IntOp::MaxS } else { IntOp::MaxU }, x, y)
    }

    pub fn resize(self, x: Value, to: Type) -> Value {
        if self.signed { self.b.resize_s(x, to) } else { self.b.resize_u(x, to) }
    }

    fn shr(self, x: Value, count: impl Operand) -> Value {
        self.b.int(if self.signed { IntOp::ShrS } else { IntOp::ShrU }, x, count)
    }

    fn mul_hi(self, x: Value, y: Value) -> Value {
        self.b.int(if self.signed { IntOp::MulHighS } else { IntOp::MulHighU }, x, y)
    }

    /// Copies of the sign bit, or zero for an unsigned type.
    fn extension(self, x: Value) -> Value {
        if self.signed { self.b.shr_s(x, self.ty.bits() - 1) } else { self.b.constant(self.ty, 0) }
    }

    /// The end of the type's range on the side of `x`.
    fn limit_towards(self, x: Value) -> Value {
        self.b.xor(self.extension(x), self.greatest() as u64)
    }

    fn add_sat(self, x: Value, y: Value) -> Value {
        let b = self.b;
        if !self.signed {
            return b.add(b.min_u(x, b.not(y)), y);
        }
        let sum = b.add(x, y);
        b.select(b.lt_s(b.and(b.xor(sum, x), b.xor(sum, y)), 0), self.limit_towards(x), sum)
    }

    fn sub_sat(self, x: Value, y: Value) -> Value {
        let b = self.b;
        if !self.signed {
            return b.sub(b.max_u(x, y), y);
        }
        let difference = b.sub(x, y);
        b.select(b.lt_s(b.and(b.xor(x, y), b.xor(x, difference)), 0), self.limit_towards(x), difference)
    }

    fn mad_sat(self, x: Value, y: Value, z: Value) -> Value {
        let b = self.b;
        let low = b.add(b.mul(x, y), z);
        let carry = b.resize_u(b.lt_u(low, z), self.ty);
        let high = b.add(b.add(self.mul_hi(x, y), self.extension(z)), carry);
        b.select(b.eq(high, self.extension(low)), low, self.limit_towards(high))
    }
}

/// The dot product of four bytes, which come as a vector, or packed with their signedness in the name.
fn dot(b: &Builder<'_>, form: &str, args: &[Argument]) -> Option<Value> {
    let (saturates, form) = form.strip_prefix("_acc_sat").map_or((false, form), |rest| (true, rest));
    let widened = |side: usize| -> Option<Vec<Value>> {
        let (bytes, signed) = if form.is_empty() {
            let vector = args.get(side)?.vector().filter(|vector| vector.ty == Type::I8 && vector.values.len() == 4)?;
            (vector.values.clone(), vector.signed)
        } else {
            let signs = form.strip_prefix("_4x8packed_")?;
            ["uu_uint", "ss_int", "us_int", "su_int"].contains(&signs).then_some(())?;
            let packed = args.get(side)?.scalar(Type::I32)?;
            let bytes = (0..4).map(|byte| b.resize_u(b.shr_u(packed, 8 * byte), Type::I8));
            (bytes.collect(), signs[side..].starts_with('s'))
        };
        Some(bytes.into_iter().map(|byte| Integer { b, ty: Type::I8, signed }.resize(byte, Type::I32)).collect())
    };
    let products = widened(0)?.into_iter().zip(widened(1)?).map(|(x, y)| b.mul(x, y));
    let sum = products.reduce(|sum, product| b.add(sum, product))?;
    match (saturates, &args[2..]) {
        (false, []) => Some(sum),
        (true, [total]) => {
            Some(Integer { b, ty: Type::I32, signed: total.vector()?.signed }.add_sat(sum, total.scalar(Type::I32)?))
        }
        _ => None,
    }
}
