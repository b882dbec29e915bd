//! The pure operations, on scalars and vectors alike. None gives LLVM poison or a division that traps.

use crosswarp_ir::{Convert, FloatCond, FloatOp, IntCond, IntOp, Op, Rounding, Type, UnaryOp};

use super::text::{Element, Reg, Ty, Writer};
use super::{Features, wide};

const FALSE: i64 = 0;

/// An operand, and its bits if it is a constant.
#[derive(Clone, Copy)]
pub struct Arg {
    pub reg: Reg,
    pub constant: Option<u64>,
}

/// `from` is the type of the first argument. Gives `None` for what is not arithmetic, or should have been expanded.
pub fn pure(w: &Writer, features: Features, op: Op, from: Type, args: &[Arg]) -> Option<Reg> {
    let a = args.first()?.reg;
    Some(match (op, args) {
        (Op::Unary(op), _) => unary(w, op, a),
        (Op::Int(op), &[_, b]) => int(w, features, op, a, b),
        (Op::IntCompare(cond), [_, b]) => w.compare(int_condition(cond), a, b.reg),
        (Op::FloatCompare(cond), [_, b]) => w.compare(float_condition(cond), a, b.reg),
        (Op::Select, &[_, b, c]) => w.select(a, with_its_bits(w, b), with_its_bits(w, c)),
        (Op::Float(op, mode), _) => float(w, op, mode.rounding, from, args)?,
        (Op::Convert(how, to), _) => convert(w, how, from, to, a),
        (Op::ToGeneric(space), _) => w.binary("or", w.cast("zext", a, Ty::I64), space.window() as i64),
        _ => return None,
    })
}

/// LLVM takes a NaN that a program chooses for any NaN that arithmetic could give, and drops the choice.
fn with_its_bits(w: &Writer, arg: Arg) -> Reg {
    let is_nan = |bits: u64| match arg.reg.ty.element {
        Element::Float => f32::from_bits(bits as u32).is_nan(),
        Element::Double => f64::from_bits(bits).is_nan(),
        _ => false,
    };
    if arg.constant.is_some_and(is_nan) { w.intrinsic("arithmetic.fence", &[arg.reg]) } else { arg.reg }
}

fn unary(w: &Writer, op: UnaryOp, a: Reg) -> Reg {
    let zero_is_defined = Ty::I1.constant(FALSE);
    match op {
        UnaryOp::LeadingZeros => w.intrinsic("ctlz", &[a, zero_is_defined]),
        UnaryOp::TrailingZeros => w.intrinsic("cttz", &[a, zero_is_defined]),
        UnaryOp::CountOnes => w.intrinsic("ctpop", &[a]),
        UnaryOp::ReverseBits => w.intrinsic("bitreverse", &[a]),
    }
}

/// The name that LLVM's instruction, intrinsic or reduction has for the operation.
pub fn int_name(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "add",
        IntOp::Sub => "sub",
        IntOp::Mul | IntOp::MulHighS | IntOp::MulHighU => "mul",
        IntOp::DivS | IntOp::RemS => "sdiv",
        IntOp::DivU | IntOp::RemU => "udiv",
        IntOp::And => "and",
        IntOp::Or => "or",
        IntOp::Xor => "xor",
        IntOp::Shl => "shl",
        IntOp::ShrS => "ashr",
        IntOp::ShrU => "lshr",
        IntOp::MinS => "smin",
        IntOp::MinU => "umin",
        IntOp::MaxS => "smax",
        IntOp::MaxU => "umax",
    }
}

pub fn int(w: &Writer, features: Features, op: IntOp, a: Reg, b: Arg) -> Reg {
    let (name, bits) = (int_name(op), i64::from(a.ty.bits()));
    match op {
        IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor => w.binary(name, a, b.reg),
        IntOp::MinS | IntOp::MinU | IntOp::MaxS | IntOp::MaxU => w.intrinsic(name, &[a, b.reg]),
        IntOp::Shl | IntOp::ShrS | IntOp::ShrU => match b.constant {
            Some(count) => w.binary(name, a, count as i64 & (bits - 1)),
            None => w.binary(name, a, w.binary("and", b.reg, bits - 1)),
        },
        IntOp::MulHighS | IntOp::MulHighU if is_wide_vector(a) => wide::high_product(w, op, a, b.reg),
        IntOp::MulHighS | IntOp::MulHighU => {
            let widen = |x| w.cast(if op == IntOp::MulHighS { "sext" } else { "zext" }, x, Ty::int(a.ty.bits() * 2));
            w.cast("trunc", w.binary("lshr", w.binary(name, widen(a), widen(b.reg)), bits), a.ty)
        }
        IntOp::DivS | IntOp::DivU => w.select(w.compare("icmp ne", b.reg, 0), quotient(w, features, name, a, b), -1),
        IntOp::RemS | IntOp::RemU => w.binary("sub", a, w.binary("mul", quotient(w, features, name, a, b), b.reg)),
    }
}

fn is_wide_vector(a: Reg) -> bool {
    a.ty.bits() == 64 && a.ty.lanes.is_some_and(|lanes| lanes >= 4)
}

/// Divides by 1 where the division would trap.
fn quotient(w: &Writer, features: Features, name: &str, a: Reg, b: Arg) -> Reg {
    let signed = name == "sdiv";
    let mut traps = w.compare("icmp eq", b.reg, 0);
    if signed {
        let least = w.compare("icmp eq", a, i64::MIN >> (64 - a.ty.bits()));
        traps = w.binary("or", traps, w.and(least, w.compare("icmp eq", b.reg, -1)));
    }
    let divisor = w.select(traps, a.ty.constant(1), b.reg);
    if is_wide_vector(a) && features.avx512 && !b.constant.is_some_and(u64::is_power_of_two) {
        return wide::quotient(w, signed, a, divisor);
    }
    if a.ty.lanes.is_none() || a.ty.bits() > 32 || b.constant.is_some() {
        return w.binary(name, a, divisor);
    }
    // Processors divide no integer vectors. A double's quotient of 32-bit numbers never rounds up to a whole one.
    let (there, back) = if signed { ("sitofp", "fptosi") } else { ("uitofp", "fptoui") };
    let double = |x| w.cast(there, x, Ty::of(Type::F64));
    w.cast(back, w.binary("fdiv", double(a), double(divisor)), a.ty)
}

fn int_condition(cond: IntCond) -> &'static str {
    match cond {
        IntCond::Eq => "icmp eq",
        IntCond::Ne => "icmp ne",
        IntCond::LtS => "icmp slt",
        IntCond::LtU => "icmp ult",
        IntCond::LeS => "icmp sle",
        IntCond::LeU => "icmp ule",
    }
}

fn float_condition(cond: FloatCond) -> &'static str {
    match cond {
        FloatCond::Eq => "fcmp oeq",
        FloatCond::Ne => "fcmp one",
        FloatCond::Lt => "fcmp olt",
        FloatCond::Le => "fcmp ole",
        FloatCond::Unordered => "fcmp uno",
    }
}

fn float(w: &Writer, op: FloatOp, rounding: Rounding, ty: Type, args: &[Arg]) -> Option<Reg> {
    let a = args[0].reg;
    Some(match (op, args) {
        (FloatOp::Add, [_, b]) => w.binary("fadd", a, b.reg),
        (FloatOp::Sub, [_, b]) => w.binary("fsub", a, b.reg),
        (FloatOp::Mul, [_, b]) => w.binary("fmul", a, b.reg),
        (FloatOp::Div, [_, b]) => w.binary("fdiv", a, b.reg),
        (FloatOp::Fma, [_, b, c]) => w.intrinsic("fma", &[a, b.reg, c.reg]),
        (FloatOp::Sqrt, _) => w.intrinsic("sqrt", &[a]),
        (FloatOp::Neg, _) => w.value(a.ty, format_args!("fneg {a}")),
        (FloatOp::Abs, _) => w.intrinsic("fabs", &[a]),
        (FloatOp::Min | FloatOp::Max, &[_, b]) => extreme(w, op, ty, a, b),
        (FloatOp::Round, _) => w.intrinsic(rounding_name(rounding), &[a]),
        (FloatOp::Identity, _) => a,
        _ => return None,
    })
}

fn rounding_name(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "nearbyint",
        Rounding::Zero => "trunc",
        Rounding::Down => "floor",
        Rounding::Up => "ceil",
    }
}

/// LLVM's own minimum and maximum leave the order of zeros open.
fn extreme(w: &Writer, op: FloatOp, ty: Type, a: Reg, b: Arg) -> Reg {
    let (beats, merge_signs, winning_zero) =
        if op == FloatOp::Min { ("fcmp olt", "or", ty.sign_bit()) } else { ("fcmp ogt", "and", 0) };
    let wins_ties = |bits: u64| bits != winning_zero ^ ty.sign_bit() && !crosswarp_ir::eval::to_f64(ty, bits).is_nan();
    if b.constant.is_some_and(wins_ties) {
        return w.select(w.compare(beats, a, b.reg), a, b.reg);
    }
    let b = b.reg;
    let unequal = w.select(w.compare("fcmp uno", b, b), a, w.select(w.compare(beats, a, b), a, b));
    let bits = |x: Reg| w.bitcast(x, x.ty.as_int());
    w.select(w.compare("fcmp oeq", a, b), w.bitcast(w.binary(merge_signs, bits(a), bits(b)), a.ty), unequal)
}

fn convert(w: &Writer, how: Convert, from: Type, to: Type, a: Reg) -> Reg {
    const HALF: Ty = Ty { element: Element::Half, lanes: None };
    let target = Ty::of(to);
    match how {
        Convert::Truncate => w.cast("trunc", a, target),
        Convert::ZeroExtend => w.cast("zext", a, target),
        Convert::SignExtend => w.cast("sext", a, target),
        Convert::Bitcast => w.cast("bitcast", a, target),
        Convert::Float(_) if from == Type::F16 => w.cast("fpext", w.cast("bitcast", a, HALF), target),
        Convert::Float(_) if to == Type::F16 => w.cast("bitcast", w.cast("fptrunc", a, HALF), target),
        Convert::Float(_) => w.cast(if from.bits() < to.bits() { "fpext" } else { "fptrunc" }, a, target),
        Convert::SignedToFloat(_) => w.cast("sitofp", a, target),
        Convert::UnsignedToFloat(_) => w.cast("uitofp", a, target),
        Convert::FloatToSigned | Convert::FloatToUnsigned => saturated(w, how == Convert::FloatToSigned, from, to, a),
    }
}

/// LLVM's saturating conversions go lane by lane.
fn saturated(w: &Writer, signed: bool, from: Type, to: Type, a: Reg) -> Reg {
    let float = |x: f64| crosswarp_ir::eval::from_f64(from, Rounding::Nearest, x) as i64;
    let (ty, magnitude) = (a.ty.with(Ty::of(to)), to.bits() - u32::from(signed));
    let limit = 2f64.powi(magnitude as i32);
    let (least, floor) = if signed { (to.sign_bit() as i64, -limit) } else { (0, 0.0) };
    let raised = w.select(w.compare("fcmp ogt", a, float(floor)), a, float(floor));
    let inside = w.cast(if signed { "fptosi" } else { "fptoui" }, raised, ty);
    let inside = if signed { w.select(w.compare("fcmp ord", a, a), inside, 0) } else { inside };
    w.select(w.compare("fcmp oge", a, float(limit)), ty.constant(!least), inside)
}
