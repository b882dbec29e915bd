//! Bitwise operations and shifts.

use crosswarp_analysis::ranges::low_bits;
use crosswarp_ir::IntOp::{self, *};
use crosswarp_ir::{Type, Value, eval};

use super::{arithmetic, halves};
use crate::simplify::expr::Expr::*;
use crate::simplify::rewriter::Rewriter;

pub(super) fn bitwise(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    match r.bits_of(b) {
        Some(c) => with_constant(r, op, a, c),
        None => with_value(r, op, a, b).or_else(|| with_value(r, op, b, a)),
    }
    .or_else(|| (op == Or).then(|| or_as_sum(r, a, b)).flatten())
}

fn with_constant(r: &Rewriter<'_>, op: IntOp, a: Value, c: u64) -> Option<Value> {
    let (ty, known) = (r.ty(a), r.known(a));
    // The bits of a sum that `c` keeps depend on these alone.
    let reach = low_bits(64 - c.leading_zeros());
    Some(match (op, r.expr(a)) {
        (Or | Xor, _) if c == 0 => a,
        (And, _) if known.possible() & !c == 0 => a,
        (Or, _) if c & !known.ones == 0 => a,
        (_, Imm(inner, x, d)) if inner == op => r.int(op, x, eval::int(op, ty, c, d)),
        (Xor, Not(x)) => r.int(Xor, x, !c),
        (Xor, _) if known.possible() & c == 0 => r.int(Or, a, c),
        (And, Imm(Or | Xor, x, d)) if c & d == 0 => r.int(And, x, c),
        (And, Imm(Add, x, d)) if reach & d == 0 => r.int(And, x, c),
        // Aligning an address that is a constant away from an aligned one.
        (And, Imm(Add, x, d))
            if let low = !c & ty.mask()
                && low & low.wrapping_add(1) == 0
                && r.known(x).possible() & low == 0 =>
        {
            r.int(Add, x, d & c)
        }
        (And, Bin(Or | Xor, x, y) | Bin(Or | Xor, y, x)) if r.known(y).possible() & c == 0 => r.int(And, x, c),
        (And, Bin(Add, x, y) | Bin(Add, y, x)) if r.known(y).possible() & reach == 0 => r.int(And, x, c),
        (And, Bin(Add, x, y) | Bin(Add, y, x)) if disjoint(r, x, y) && r.known(y).possible() & c == 0 => {
            r.int(And, x, c)
        }
        (And, Imm(ShrS, x, n)) if n < ty.bits().into() && c & !(ty.mask() >> n) == 0 => {
            r.int(And, r.int(ShrU, x, n), c)
        }
        (And, Sext(x)) if c <= r.ty(x).mask() => r.int(And, r.zext(x, ty), c),
        (And, _) if ty == Type::I64 && c == Type::I32.mask() => r.zext(r.trunc(a, Type::I32), ty),
        (And, Zext(x)) if ty == Type::I64 && r.ty(x) == Type::I32 => r.zext(r.int(And, x, c), ty),
        _ => return None,
    })
}

/// Tried with the operands either way round.
fn with_value(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    let ty = r.ty(a);
    Some(match (op, r.expr(a), r.expr(b)) {
        (And | Or, ..) if a == b => a,
        (Xor, ..) if a == b => r.constant(ty, 0),
        (_, Not(x), _) if x == b => r.constant(ty, if op == And { 0 } else { ty.mask() }),
        (Xor, Bin(Xor, x, y) | Bin(Xor, y, x), _) if y == b => x,
        (And, Bin(And, x, y), _) | (Or, Bin(Or, x, y), _) if x == b || y == b => a,
        (And, Bin(Or, x, y), _) | (Or, Bin(And, x, y), _) if x == b || y == b => b,
        (And, Not(x), Not(y)) if r.single_use(a) && r.single_use(b) => r.not(r.int(Or, x, y)),
        (Or, Not(x), Not(y)) if r.single_use(a) && r.single_use(b) => r.not(r.int(And, x, y)),
        (Xor, Not(x), Not(y)) => r.int(Xor, x, y),
        (And, ..) if r.known(a).possible() & !r.known(b).ones == 0 => a,
        (Or | Xor, ..) if let Some(merged) = merge_fields(r, a, b) => merged,
        (Or, ..) if let Some(whole) = halves::rejoin(r, a, b) => whole,
        (_, Zext(x), Zext(y)) if r.ty(x) == r.ty(y) => r.zext(r.int(op, x, y), ty),
        (_, Sext(x), Sext(y)) if r.ty(x) == r.ty(y) => r.sext(r.int(op, x, y), ty),
        _ => return None,
    })
}

fn disjoint(r: &Rewriter<'_>, a: Value, b: Value) -> bool {
    r.known(a).possible() & r.known(b).possible() == 0
}

/// Compilers write a sum as `or` where nothing carries. In an address, the sum is easier to follow.
fn or_as_sum(r: &Rewriter<'_>, a: Value, b: Value) -> Option<Value> {
    (r.in_address && r.ty(a) != Type::I1 && disjoint(r, a, b) && r.halves(a, b).is_none()).then(|| r.int(Add, a, b))
}

/// Two separate fields of one value, each still in its place, put together.
pub(super) fn merge_fields(r: &Rewriter<'_>, a: Value, b: Value) -> Option<Value> {
    let ((x, first), (y, second)) = (field(r, a)?, field(r, b)?);
    (x == y && first & second == 0).then(|| r.int(And, r.zext(x, r.ty(a)), first | second))
}

/// A source and a mask, such that `value` is the source, truncated or extended with zeros, under the mask.
fn field(r: &Rewriter<'_>, value: Value) -> Option<(Value, u64)> {
    const MAX_STEPS: usize = 6;
    // Throughout, `value` is `(source << moved) & mask`.
    let (mut source, mut moved, mut mask) = (value, 0_i32, r.ty(value).mask());
    let placed = |bits: u64, moved: i32| {
        if moved < 0 { bits.unbounded_shr(moved.unsigned_abs()) } else { bits.unbounded_shl(moved.unsigned_abs()) }
    };
    let mut found = None;
    for _ in 0..MAX_STEPS {
        let width = r.ty(source).bits().into();
        match r.expr(source) {
            Imm(And, x, c) => (source, mask) = (x, mask & placed(c, moved)),
            Imm(Shl, x, n) if n < width => (source, moved) = (x, moved + n as i32),
            Imm(ShrU, x, n) if n < width => (source, moved) = (x, moved - n as i32),
            Zext(x) | Trunc(x) => source = x,
            _ => break,
        }
        mask &= placed(r.ty(source).mask(), moved);
        if moved == 0 {
            found = Some((source, mask));
        }
    }
    found
}

pub(super) fn shift(r: &Rewriter<'_>, op: IntOp, a: Value, b: Value) -> Option<Value> {
    let last = u64::from(r.ty(a).bits() - 1);
    Some(match r.expr(b) {
        Const(0) => a,
        Const(n) if n > last => r.int(op, a, n & last),
        _ if op == ShrS && r.known(a).is_non_negative() => r.int(ShrU, a, b),
        Const(n) => return shift_by(r, op, a, n),
        Imm(And, n, mask) if mask & last == last => r.int(op, a, n),
        _ => return None,
    })
}

fn shift_by(r: &Rewriter<'_>, op: IntOp, a: Value, n: u64) -> Option<Value> {
    let ty = r.ty(a);
    let width = u64::from(ty.bits());
    // The type whose bits are left by a shift up and down again.
    let kept = Type::int((width - n) as u32).filter(|&kept| kept != Type::I1);
    let below = |x| r.known(x).umax >> n == 0;
    let aligned = |x| u64::from(r.known(x).trailing_zeros()) >= n;
    Some(match (op, r.expr(a)) {
        (_, Imm(Shl | ShrS | ShrU, _, m)) if m >= width => return None,
        (_, Imm(inner, x, m)) if inner == op && m + n < width => r.int(op, x, m + n),
        (ShrS, Imm(ShrS, x, _)) => r.int(ShrS, x, width - 1),
        (Shl, Imm(ShrU | ShrS, x, m)) if m == n => r.int(And, x, u64::MAX << n),
        (Shl, Imm(ShrS, x, m)) if m > n && u64::from(r.known(x).trailing_zeros()) >= m => r.int(ShrS, x, m - n),
        (Shl, Sext(x)) if n + u64::from(r.ty(x).bits()) >= width => r.int(Shl, r.zext(x, ty), n),
        (Shl, Zext(x)) if n == 32 && r.ty(x) == Type::I32 => return None,
        (Shl, _) => return arithmetic::scale(r, a, 1 << n),
        (ShrU, Imm(Shl, x, m)) if m >= n => r.int(And, r.int(Shl, x, m - n), ty.mask() >> n),
        (ShrU, Imm(Shl, x, m)) => r.int(And, r.int(ShrU, x, n - m), ty.mask() >> n),
        (ShrS, Imm(Shl, x, m))
            if m == n
                && let Some(kept) = kept =>
        {
            r.sext(r.trunc(x, kept), ty)
        }
        // A compiler's way to scale an `int` that it holds in 64 bits.
        (ShrS, Imm(Shl, x, 32)) if n < 32 => r.int(Shl, r.sext(r.trunc(x, Type::I32), ty), 32 - n),
        (ShrS, Imm(Add, x, c))
            if ty == Type::I64
                && n <= 32
                && c as u32 == 0
                && let Imm(Shl, x, 32) = r.expr(x) =>
        {
            r.int(Shl, r.sext(r.int(Add, r.trunc(x, Type::I32), c >> 32), ty), 32 - n)
        }
        (ShrU, Join(_, high)) if n >= 32 => r.zext(r.int(ShrU, high, n - 32), ty),
        (ShrS, Join(_, high)) if n >= 32 => r.sext(r.int(ShrS, high, n - 32), ty),
        (_, Bin(Or | Xor, x, y) | Bin(Or | Xor, y, x)) if below(y) => r.int(op, x, n),
        (_, Bin(Add, x, y) | Bin(Add, y, x)) if below(y) && aligned(x) => r.int(op, x, n),
        (_, Imm(Or | Xor, x, c)) if c >> n == 0 => r.int(op, x, n),
        (_, Imm(Add, x, c)) if c >> n == 0 && aligned(x) => r.int(op, x, n),
        (_, Imm(And, x, c)) if c | low_bits(n as u32) == ty.mask() => r.int(op, x, n),
        (ShrU, Zext(x)) if ty == Type::I64 && r.ty(x) == Type::I32 && n < 32 => r.zext(r.int(ShrU, x, n), ty),
        (ShrS, Sext(x)) if ty == Type::I64 && r.ty(x) == Type::I32 => r.sext(r.int(ShrS, x, n.min(31)), ty),
        _ => return None,
    })
}
