//! The pure operations, on scalars and vectors alike. None gives LLVM poison or a division that traps.

use crosswarp_ir::{Convert, FloatCond, FloatOp, Function, IntCond, IntOp, Op, Rounding, Type, UnaryOp, Value, bug};

use super::ops::*;
use super::text::{Element, Reg, Ty, Writer};
use super::wide;
use crate::machine::Machine;

/// An operand, its type in the IR, and its bits if it is a constant.
#[derive(Clone, Copy)]
pub struct Arg {
    pub reg: Reg,
    ty: Type,
    constant: Option<u64>,
}

impl Arg {
    pub fn of(function: &Function, value: Value, reg: Reg) -> Self {
        Self { reg, ty: function.ty(value), constant: function.bits_of(value) }
    }

    /// That of a pack.
    pub fn of_all(function: &Function, values: &[Value], reg: Reg) -> Self {
        let first = Self::of(function, values[0], reg);
        Self { constant: first.constant.filter(|_| values.iter().all(|&value| value == values[0])), ..first }
    }
}

pub fn pure(w: &Writer, machine: &Machine, op: Op, args: &[Arg]) -> Reg {
    match (op, args) {
        (Op::Unary(op), [a]) => unary(w, op, a.reg),
        (Op::Int(op), &[a, b]) => int(w, machine, op, a.reg, b),
        (Op::IntCompare(cond), [a, b]) => w.icmp(int_condition(cond), a.reg, b.reg),
        (Op::FloatCompare(cond), [a, b]) => w.fcmp(float_condition(cond), a.reg, b.reg),
        (Op::Select, &[a, b, c]) => w.select(a.reg, with_its_bits(w, b), with_its_bits(w, c)),
        (Op::Float(op, mode), _) => float(w, op, mode.rounding, args),
        // LLVM converts ARM's vectors by way of doubles, which would round twice.
        (Op::Convert(how @ (Convert::SignedToFloat(_) | Convert::UnsignedToFloat(_)), Type::F32), [a])
            if a.ty == Type::I64 && machine == Machine::NEON =>
        {
            convert(w, how, a.ty, Type::F32, rounded_to_odd(w, matches!(how, Convert::SignedToFloat(_)), a.reg))
        }
        (Op::Convert(how, to), [a]) => convert(w, how, a.ty, to, a.reg),
        (Op::ToGeneric(space), [a]) => w.binary(Or, w.cast(ZExt, a.reg, Ty::I64), space.window() as i64),
        _ => bug!("{op:?} should have been lowered"),
    }
}

/// LLVM takes a NaN that a program chooses for any NaN that arithmetic could give, and drops the choice.
fn with_its_bits(w: &Writer, arg: Arg) -> Reg {
    let is_nan = |bits: u64| match arg.reg.ty.element {
        Element::Float => f32::from_bits(bits as u32).is_nan(),
        Element::Double => f64::from_bits(bits).is_nan(),
        _ => false,
    };
    if arg.constant.is_some_and(is_nan) { w.intrinsic(ArithmeticFence, &[arg.reg]) } else { arg.reg }
}

fn unary(w: &Writer, op: UnaryOp, a: Reg) -> Reg {
    let zero_is_defined = Ty::I1.constant(0);
    match op {
        UnaryOp::LeadingZeros => w.intrinsic(Ctlz, &[a, zero_is_defined]),
        UnaryOp::TrailingZeros => w.intrinsic(Cttz, &[a, zero_is_defined]),
        UnaryOp::CountOnes => w.intrinsic(Ctpop, &[a]),
        UnaryOp::ReverseBits => w.intrinsic(Bitreverse, &[a]),
    }
}

fn int(w: &Writer, machine: &Machine, op: IntOp, a: Reg, b: Arg) -> Reg {
    let (opcode, bits) = (Binary::of(op), i64::from(a.ty.bits()));
    match op {
        IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor => w.binary(opcode, a, b.reg),
        IntOp::MinS | IntOp::MinU | IntOp::MaxS | IntOp::MaxU => w.binary(opcode, a, b.reg),
        IntOp::Shl | IntOp::ShrS | IntOp::ShrU => match b.constant {
            Some(count) => w.binary(opcode, a, count as i64 & (bits - 1)),
            None => w.binary(opcode, a, w.binary(And, b.reg, bits - 1)),
        },
        IntOp::MulHighS | IntOp::MulHighU if is_wide_vector(a) => wide::high_product(w, op, a, b.reg),
        IntOp::MulHighS | IntOp::MulHighU => {
            let widen = |x| w.cast(if op == IntOp::MulHighS { SExt } else { ZExt }, x, Ty::int(a.ty.bits() * 2));
            w.cast(Trunc, w.binary(LShr, w.binary(opcode, widen(a), widen(b.reg)), bits), a.ty)
        }
        IntOp::DivS | IntOp::DivU => w.select(w.icmp(Ne, b.reg, 0), quotient(w, machine, opcode, a, b), -1),
        IntOp::RemS | IntOp::RemU => w.binary(Sub, a, w.binary(Mul, quotient(w, machine, opcode, a, b), b.reg)),
    }
}

fn is_wide_vector(a: Reg) -> bool {
    a.ty.bits() == 64 && a.ty.lanes.is_some_and(|lanes| lanes >= 4)
}

/// Divides by 1 where the division would trap.
fn quotient(w: &Writer, machine: &Machine, opcode: Binary, a: Reg, b: Arg) -> Reg {
    let signed = opcode == SDiv;
    let mut traps = w.icmp(Eq, b.reg, 0);
    if signed {
        let least = w.icmp(Eq, a, i64::MIN >> (64 - a.ty.bits()));
        traps = w.binary(Or, traps, w.and(least, w.icmp(Eq, b.reg, -1)));
    }
    let divisor = w.select(traps, a.ty.constant(1), b.reg);
    if is_wide_vector(a) && machine.converts_wide_integers && !b.constant.is_some_and(u64::is_power_of_two) {
        return wide::quotient(w, signed, a, divisor);
    }
    if a.ty.lanes.is_none() || a.ty.bits() > 32 || b.constant.is_some() {
        return w.binary(opcode, a, divisor);
    }
    // Processors divide no integer vectors. A double's quotient of 32-bit numbers never rounds up to a whole one.
    let (there, back) = if signed { (SiToFp, FpToSi) } else { (UiToFp, FpToUi) };
    let double = |x| w.cast(there, x, Ty::of(Type::F64));
    w.cast(back, w.binary(FDiv, double(a), double(divisor)), a.ty)
}

fn int_condition(cond: IntCond) -> IntPredicate {
    match cond {
        IntCond::Eq => Eq,
        IntCond::Ne => Ne,
        IntCond::LtS => Slt,
        IntCond::LtU => Ult,
        IntCond::LeS => Sle,
        IntCond::LeU => Ule,
    }
}

fn float_condition(cond: FloatCond) -> FloatPredicate {
    match cond {
        FloatCond::Eq => Oeq,
        FloatCond::Ne => One,
        FloatCond::Lt => Olt,
        FloatCond::Le => Ole,
        FloatCond::Unordered => Uno,
    }
}

fn float(w: &Writer, op: FloatOp, rounding: Rounding, args: &[Arg]) -> Reg {
    match (op, args) {
        (FloatOp::Add, [a, b]) => w.binary(FAdd, a.reg, b.reg),
        (FloatOp::Sub, [a, b]) => w.binary(FSub, a.reg, b.reg),
        (FloatOp::Mul, [a, b]) => w.binary(FMul, a.reg, b.reg),
        (FloatOp::Div, [a, b]) => w.binary(FDiv, a.reg, b.reg),
        (FloatOp::Fma, [a, b, c]) => w.intrinsic(Fma, &[a.reg, b.reg, c.reg]),
        (FloatOp::Sqrt, [a]) => w.intrinsic(Sqrt, &[a.reg]),
        (FloatOp::Neg, [a]) => w.value(a.reg.ty, format_args!("fneg {}", a.reg)),
        (FloatOp::Abs, [a]) => w.intrinsic(Fabs, &[a.reg]),
        (FloatOp::Min | FloatOp::Max, &[a, b]) => extreme(w, op, a.ty, a.reg, b),
        (FloatOp::Round, [a]) => w.intrinsic(rounder(rounding), &[a.reg]),
        (FloatOp::Identity, [a]) => a.reg,
        _ => bug!("{op:?} has {} arguments", args.len()),
    }
}

fn rounder(rounding: Rounding) -> Intrinsic {
    match rounding {
        Rounding::Nearest => Nearbyint,
        Rounding::Zero => RoundToZero,
        Rounding::Down => Floor,
        Rounding::Up => Ceil,
    }
}

/// LLVM's own minimum and maximum leave the order of zeros open.
fn extreme(w: &Writer, op: FloatOp, ty: Type, a: Reg, b: Arg) -> Reg {
    let (beats, merge_signs, winning_zero) = if op == FloatOp::Min { (Olt, Or, ty.sign_bit()) } else { (Ogt, And, 0) };
    let wins_ties = |bits: u64| bits != winning_zero ^ ty.sign_bit() && !crosswarp_ir::eval::to_f64(ty, bits).is_nan();
    if b.constant.is_some_and(wins_ties) {
        return w.select(w.fcmp(beats, a, b.reg), a, b.reg);
    }
    let b = b.reg;
    if w.machine.has_range && a.ty.bytes().is_multiple_of(4 * w.machine.register_words as usize) {
        return by_range(w, op, a, b);
    }
    let unequal = w.select(w.fcmp(Uno, b, b), a, w.select(w.fcmp(beats, a, b), a, b));
    let bits = |x: Reg| w.bitcast(x, x.ty.as_int());
    w.select(w.fcmp(Oeq, a, b), w.bitcast(w.binary(merge_signs, bits(a), bits(b)), a.ty), unequal)
}

/// `vrangeps` orders zeros and passes over a quiet NaN. Comparing an operand with itself first quiets it.
fn by_range(w: &Writer, op: FloatOp, a: Reg, b: Reg) -> Reg {
    const SIGN_OF_CHOICE: i64 = 4;
    const CURRENT_ROUNDING: i64 = 4;
    let length = w.machine.register_elements(a.ty.scalar().bytes() as u32);
    let name = if a.ty.bits() == 32 { RangeOfFloats } else { RangeOfDoubles };
    let [choice, rounding] =
        [SIGN_OF_CHOICE + i64::from(op == FloatOp::Max), CURRENT_ROUNDING].map(|it| Ty::I32.constant(it));
    let range = |a: Reg, b| w.call(name, &[], a.ty, &[a, b, choice, a, Ty::int(length).constant(-1), rounding]);
    let quiet_part = |of: Reg, start: u32| {
        let part = w.slice(of, start as usize, length as usize);
        if w.quiet.borrow().contains(&of) { part } else { range(part, part) }
    };
    let starts = (0..a.ty.count()).step_by(length as usize);
    let chosen = w.concatenate(starts.map(|start| range(quiet_part(a, start), quiet_part(b, start))));
    w.quiet.borrow_mut().insert(chosen);
    chosen
}

/// An integer that a double holds exactly, and that rounds to the same float as `a`.
fn rounded_to_odd(w: &Writer, signed: bool, a: Reg) -> Reg {
    const LOST: i64 = (1 << 11) - 1;
    let sticky = w.binary(And, w.binary(Or, a, w.binary(Add, w.binary(And, a, LOST), LOST)), !LOST);
    let is_exact = if signed { w.icmp(Ult, w.binary(Add, a, 1 << 53), 1 << 54) } else { w.icmp(Ult, a, 1 << 53) };
    w.select(is_exact, a, sticky)
}

fn convert(w: &Writer, how: Convert, from: Type, to: Type, a: Reg) -> Reg {
    const HALF: Ty = Ty { element: Element::Half, lanes: None };
    let target = Ty::of(to);
    match how {
        Convert::Truncate => w.cast(Trunc, a, target),
        Convert::ZeroExtend => w.cast(ZExt, a, target),
        Convert::SignExtend => w.cast(SExt, a, target),
        Convert::Bitcast => w.cast(Bitcast, a, target),
        Convert::Float(_) if from == Type::F16 => w.cast(FpExt, w.cast(Bitcast, a, HALF), target),
        Convert::Float(_) if to == Type::F16 => w.cast(Bitcast, w.cast(FpTrunc, a, HALF), target),
        Convert::Float(_) => w.cast(if from.bits() < to.bits() { FpExt } else { FpTrunc }, a, target),
        Convert::SignedToFloat(_) => w.cast(SiToFp, a, target),
        Convert::UnsignedToFloat(_) => w.cast(UiToFp, a, target),
        Convert::FloatToSigned | Convert::FloatToUnsigned => saturated(w, how == Convert::FloatToSigned, from, to, a),
    }
}

/// LLVM's saturating conversions go lane by lane.
fn saturated(w: &Writer, signed: bool, from: Type, to: Type, a: Reg) -> Reg {
    let float = |x: f64| crosswarp_ir::eval::from_f64(from, Rounding::Nearest, x) as i64;
    let (ty, magnitude) = (a.ty.with(Ty::of(to)), to.bits() - u32::from(signed));
    let limit = 2f64.powi(magnitude as i32);
    let (least, floor) = if signed { (to.sign_bit() as i64, -limit) } else { (0, 0.0) };
    let raised = w.select(w.fcmp(Ogt, a, float(floor)), a, float(floor));
    let inside = w.cast(if signed { FpToSi } else { FpToUi }, raised, ty);
    let inside = if signed { w.select(w.fcmp(Ord, a, a), inside, 0) } else { inside };
    w.select(w.fcmp(Oge, a, float(limit)), ty.constant(!least), inside)
}
