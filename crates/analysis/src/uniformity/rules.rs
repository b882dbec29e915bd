//! The shape of an instruction's results, from those of its operands.

use crosswarp_ir::{Convert, Function, InstData, IntCond, IntOp, Op, OrBug, Space, Special, Type, View, eval};
use smallvec::SmallVec;

use super::affine::low_bits;
use super::{Affine, Offsets, Shape, Shapes};

impl Shapes {
    pub(super) fn of_results(&self, function: &Function, inst: &InstData) -> Shape {
        let uniform = |value| self.of(value).is_uniform();
        let is_uniform = match inst.view() {
            View::Nullary(Op::Special(Special::ThreadIndex)) => return Shape::thread_index(self.lanes),
            View::Nullary(Op::Special(Special::ThreadId(_))) => false,
            _ if inst.op.is_pure() => return self.of_pure(function, inst).map_or(Shape::Varying, Shape::Affine),
            View::Load(load) => matches!(load.access.space, Space::Global | Space::Shared) && uniform(load.address),
            View::Ballot { members, .. } | View::Reduce { members, .. } => uniform(members),
            View::Shuffle { members, lane, .. } => uniform(members) && uniform(lane),
            View::NamedBarrier { .. } => true,
            _ => false,
        };
        Shape::uniform_if(is_uniform || self.lanes.count == 1)
    }

    fn of_pure(&self, function: &Function, inst: &InstData) -> Option<Affine> {
        let args: SmallVec<[&Affine; 3]> = inst.args.iter().map(|&arg| self.of(arg).affine()).collect::<Option<_>>()?;
        let Some(&first) = inst.args.first() else { return Some(Affine::UNIFORM) };
        let (from, to) = (function.ty(first), function.ty(inst.result()));
        let lanes = args.iter().map(|arg| arg.offsets.lanes()).max()?;
        let typed = || args.iter().zip(inst.args.iter().map(|&arg| function.ty(arg)));

        let derived = if to.is_float() {
            None
        } else if typed().all(|(arg, ty)| arg.is_known(ty)) {
            Some(Affine::from_lanes(to, lanes, 64, |lane| {
                let bits = typed().map(|(arg, ty)| arg.lane(lane, ty.bits()));
                eval::pure(inst.op, from, &bits.collect::<SmallVec<[u64; 3]>>()).or_bug("a pure operation has a value")
            }))
        } else {
            match (inst.op, &args[..]) {
                (Op::Int(op), [a, b]) => arithmetic(op, to, a, b).or_else(|| bitwise(op, to, lanes, a, b)),
                (Op::IntCompare(cond), [a, b]) => compares_alike(cond, lanes, a, b).then_some(Affine::UNIFORM),
                (Op::Convert(how, _), [a]) => resized(how, from, to, a),
                (Op::Select, [condition, a, b]) if condition.offsets.are_zero() => a.meet(b),
                _ => None,
            }
        };
        derived.or((lanes == 1).then_some(Affine::UNIFORM))
    }
}

fn arithmetic(op: IntOp, ty: Type, a: &Affine, b: &Affine) -> Option<Affine> {
    let sum = |sign: i64| {
        let low = a.low.wrapping_add(b.low.wrapping_mul(sign as u64));
        Affine::new(ty, a.offsets.plus(ty, sign, &b.offsets), a.known.min(b.known), low)
    };
    match op {
        IntOp::Add => Some(sum(1)),
        IntOp::Sub => Some(sum(-1)),
        IntOp::Mul => product(ty, a, b).or_else(|| product(ty, b, a)),
        IntOp::Shl => product(ty, a, &Affine::constant(ty, eval::int(op, ty, 1, b.as_constant(ty)?))),
        IntOp::DivU | IntOp::RemU => {
            // The divisor's multiples are multiples of this power of two, so none falls between the lanes.
            let bits = b.trailing_zeros().min(a.known);
            let offsets = if op == IntOp::RemU { a.offsets.clone() } else { Offsets::ZERO };
            let known = if op == IntOp::RemU { bits } else { 0 };
            (b.offsets.are_zero() && a.splits_at(bits)).then(|| Affine::new(ty, offsets, known, a.low))
        }
        _ => None,
    }
}

fn product(ty: Type, a: &Affine, factor: &Affine) -> Option<Affine> {
    let offsets = match factor.as_constant(ty) {
        Some(factor) => a.offsets.times(ty, factor as i64),
        None => (a.offsets.are_zero() && factor.offsets.are_zero()).then_some(Offsets::ZERO)?,
    };
    let known = (a.known + factor.trailing_zeros()).min(factor.known + a.trailing_zeros());
    Some(Affine::new(ty, offsets, known, a.low.wrapping_mul(factor.low)))
}

/// Where the lanes differ only in known low bits, the operation can be done on those.
fn bitwise(op: IntOp, ty: Type, lanes: u32, a: &Affine, b: &Affine) -> Option<Affine> {
    let bits = a.known.min(b.known);
    let on_low_bits =
        |known| Affine::from_lanes(ty, lanes, known, |lane| eval::int(op, ty, a.lane(lane, bits), b.lane(lane, bits)));
    let splits = a.splits_at(bits) && b.splits_at(bits);
    match op {
        IntOp::And => {
            let mask = b.as_constant(ty).or(a.as_constant(ty));
            let cleared = mask.map_or(0, |mask| (mask & !low_bits(bits)).trailing_zeros());
            let zeros = if lanes == 1 { a.trailing_zeros().max(b.trailing_zeros()) } else { 0 };
            (splits || cleared == 64).then(|| on_low_bits(bits.max(cleared).max(zeros)))
        }
        IntOp::Or | IntOp::Xor => splits.then(|| on_low_bits(bits)),
        IntOp::ShrU | IntOp::ShrS => {
            let count = b.as_constant(ty)? as u32 % ty.bits();
            let shifted = |lane| a.lane(lane, a.known) >> count;
            a.splits_at(a.known).then(|| Affine::from_lanes(ty, lanes, a.known.saturating_sub(count), shifted))
        }
        _ => None,
    }
}

/// The high bits, which all lanes share, decide a comparison unless they are equal. Then the low ones must agree.
fn compares_alike(cond: IntCond, lanes: u32, a: &Affine, b: &Affine) -> bool {
    let bits = a.known.min(b.known).min(63);
    let outcome = |lane| eval::compare(cond, Type::I64, a.lane(lane, bits), b.lane(lane, bits));
    let equal_differences = matches!(cond, IntCond::Eq | IntCond::Ne) && a.offsets == b.offsets;
    equal_differences
        || a.splits_at(bits) && b.splits_at(bits) && (1..lanes as usize).all(|lane| outcome(lane) == outcome(0))
}

fn resized(how: Convert, from: Type, to: Type, a: &Affine) -> Option<Affine> {
    let keeps_offsets = match how {
        Convert::Truncate => true,
        Convert::ZeroExtend | Convert::SignExtend => a.splits_at(a.known.min(from.bits() - 1)),
        _ => false,
    };
    keeps_offsets.then(|| Affine::new(to, a.offsets.times(to, 1), a.known, a.low))
}
