//! Moves arithmetic into the types that PTX computes in, and guards it where PTX's results differ from the IR's.
//!
//! ```text
//! div_s.i8 a, b     =>     truncate(select(b != 0, div_s.i32(sign_extend a, sign_extend b), -1))
//! shl.i32 a, n      =>     shl.i32 a, n & 31
//! ```
//!
//! Each guard spells out what the IR defines anyway, so simplifying afterwards would remove it.

use crosswarp_analysis::{Facts, Ranges};
use crosswarp_ir::{
    Builder, Convert, FloatOp, Function, InstData, IntCond, IntOp, Op, Rounding, Type, UnaryOp, Value, View,
};
use smallvec::smallvec;

/// Whether PTX has a float operation whose first argument is a `ty`.
pub fn has_float(op: Op, ty: Type) -> bool {
    use FloatOp::*;
    match (op, ty) {
        (_, Type::BF16 | Type::I1) | (Op::Convert(_, Type::BF16), _) | (Op::Float(Identity, _), _) => false,
        (Op::Float(Neg | Abs, mode), Type::F32) | (Op::Float(_, mode), Type::F64) => !mode.flush,
        (Op::Float(Add | Sub | Mul | Fma, mode), Type::F16) => !mode.flush && mode.rounding == Rounding::Nearest,
        (Op::Float(..), Type::F16) => false,
        _ => true,
    }
}

pub fn legalize_types(function: &mut Function) {
    function.expand(|b, inst| Some(smallvec![widen(b, inst)?]));
}

pub fn guard(function: &mut Function, facts: &Facts) {
    let ranges = Ranges::new(function, facts);
    function.expand(|b, inst| {
        let View::Int(op, a, x) = inst.view() else { return None };
        let known = ranges.at(&b.function(), x, b.block());
        let width = b.ty(a).bits();
        Some(smallvec![match op {
            IntOp::Shl | IntOp::ShrS | IntOp::ShrU if known.umax >= width.into() => b.int(op, a, b.and(x, width - 1)),
            IntOp::DivS | IntOp::DivU if known.umin == 0 => b.select(b.ne(x, 0), b.int(op, a, x), -1),
            IntOp::RemS | IntOp::RemU if known.umin == 0 => b.select(b.ne(x, 0), b.int(op, a, x), a),
            _ => return None,
        }])
    });
}

/// Integers of 8 and 16 bits are only moved and converted, and predicates only combined.
fn widen(b: &Builder<'_>, inst: &InstData) -> Option<Value> {
    let (&first, &result) = inst.args.first().zip(inst.results.first())?;
    let (from, to) = (b.ty(first), b.ty(result));
    let is_narrow = from < Type::I32;
    let extend = |value, signed| if signed { b.resize_s(value, Type::I32) } else { b.resize_u(value, Type::I32) };
    Some(match (inst.op, &inst.args[..]) {
        (Op::Select, &[condition, x, y]) if to == Type::I1 => b.or(b.and(condition, x), b.and(b.not(condition), y)),
        (Op::Convert(Convert::Truncate, Type::I1), _) => low_bit(b, first),
        (Op::Convert(how @ (Convert::FloatToSigned | Convert::FloatToUnsigned), _), _) => to_integer(b, how, first, to),
        (Op::IntCompare(cond), &[x, y]) if is_narrow => {
            let signed = matches!(cond, IntCond::LtS | IntCond::LeS);
            b.compare(cond, extend(x, signed), extend(y, signed))
        }
        (Op::Int(op), &[x, y]) if is_narrow && from != Type::I1 => {
            use IntOp::*;
            let signed = matches!(op, MulHighS | DivS | RemS | ShrS | MinS | MaxS);
            let (x, y) = (extend(x, signed), extend(y, signed));
            let wide = match op {
                MulHighS | MulHighU => b.shr_u(b.mul(x, y), to.bits()),
                Shl | ShrS | ShrU => b.int(op, x, b.and(y, to.bits() - 1)),
                _ => b.int(op, x, y),
            };
            b.resize_u(wide, to)
        }
        (Op::Unary(op), _) if is_narrow => {
            let (x, spare) = (extend(first, false), 32 - to.bits());
            let wide = match op {
                UnaryOp::LeadingZeros => b.sub(b.unary(op, x), spare),
                UnaryOp::TrailingZeros => trailing_zeros(b, b.or(x, 1 << to.bits())),
                UnaryOp::CountOnes => b.unary(op, x),
                UnaryOp::ReverseBits => b.shr_u(b.unary(op, x), spare),
            };
            b.resize_u(wide, to)
        }
        (Op::Unary(UnaryOp::TrailingZeros), _) => trailing_zeros(b, first),
        _ => return None,
    })
}

fn low_bit(b: &Builder<'_>, value: Value) -> Value {
    b.ne(b.and(b.resize_u(value, Type::I32), 1), 0)
}

fn trailing_zeros(b: &Builder<'_>, value: Value) -> Value {
    b.unary(UnaryOp::LeadingZeros, b.unary(UnaryOp::ReverseBits, value))
}

fn to_integer(b: &Builder<'_>, how: Convert, float: Value, to: Type) -> Value {
    let wide = to.max(Type::I32);
    let mut whole = b.convert(how, float, wide);
    // With 64 bits on either side, PTX makes NaN the sign bit.
    if wide == Type::I64 || b.ty(float) == Type::F64 {
        whole = b.select(b.is_nan(float), b.constant(wide, 0), whole);
    }
    let largest = (to.mask() >> 1) as i64;
    let clamped = match how {
        _ if to == wide => return whole,
        Convert::FloatToSigned => b.max_s(b.min_s(whole, largest), !largest),
        _ => b.min_u(whole, to.mask()),
    };
    if to == Type::I1 { low_bit(b, clamped) } else { b.resize_u(clamped, to) }
}
