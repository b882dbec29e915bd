//! Looking at the bits of a value.

use crosswarp_ir::eval::FloatFormat;
use crosswarp_ir::{Builder, Type, Value};

/// The class of signalling NaNs, for [`is_in_class`].
pub const SIGNALLING: u64 = 0x1;

/// Whether `x` is in a set of classes. From bit 0 these are the signalling and the quiet NaNs, and then, in the order
/// of their values, the infinities, normals, subnormals and zeros of each sign.
pub fn is_in_class(b: &Builder<'_>, [x, classes]: [Value; 2]) -> Value {
    const NAN: u64 = 0x3;
    const INFINITE: u64 = 0x204;
    const FINITE: u64 = 0x1f8;
    match b.bits_of(classes) {
        Some(NAN) => return b.is_nan(x),
        Some(INFINITE) => return b.feq(b.fabs(x), f64::INFINITY),
        Some(FINITE) => return b.flt(b.fabs(x), f64::INFINITY),
        _ => {}
    }
    let magnitude = b.as_int(b.fabs(x));
    let format = FloatFormat::of(b.ty(x));
    let infinity = format.infinity();
    let least_normal = format.min_normal();
    let count = |flag: Value| b.resize_u(flag, Type::I32);
    let [subnormal, normal, infinite] = [1, least_normal, infinity].map(|least| count(b.ge_u(magnitude, least)));
    let rank = b.add(b.add(subnormal, normal), infinite);
    let number = b.select(b.lt_s(b.as_int(x), 0), b.sub(b.constant(Type::I32, 5), rank), b.add(rank, 6));
    let class = b.select(b.is_nan(x), count(b.ge_u(magnitude, infinity + least_normal / 2)), number);
    b.resize_u(b.shr_u(classes, class), Type::I1)
}

/// What `v_perm_b32` gives: each byte of `selectors` chooses a byte of the result.
pub fn permute(b: &Builder<'_>, [high, low, selectors]: [Value; 3]) -> Value {
    let byte = |first: u32| b.shl(permuted_byte(b, high, low, b.and(b.shr_u(selectors, first), 0xff)), first);
    b.or(b.or(byte(0), byte(8)), b.or(byte(16), byte(24)))
}

/// Selectors 0 to 7 pick a byte, 8 to 11 the sign of a 16-bit part, 12 zeros, and the rest ones.
fn permuted_byte(b: &Builder<'_>, high: Value, low: Value, selector: Value) -> Value {
    let word = |bit: u32| b.select(b.eq(b.and(selector, bit), 0), low, high);
    let byte = b.shr_u(word(4), b.shl(selector, 3));
    let sign = b.shr_s(b.shl(word(2), b.shl(b.not(selector), 4)), 31);
    let constant = b.resize_s(b.ne(selector, 12), Type::I32);
    b.and(b.select(b.lt_u(selector, 8), byte, b.select(b.lt_u(selector, 12), sign, constant)), 0xff)
}
