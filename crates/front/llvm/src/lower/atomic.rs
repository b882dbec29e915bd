//! Atomic operations and fences.

use crosswarp_ir::{AtomicOp, Builder, IntOp, Op, Order, Scope, Type, Value, Values};

use super::bits::Bits;
use super::integer::Int;
use super::intrinsics::propagating_nan;
use super::memory::Location;
use super::operation::same_types;
use super::{Lowering, Result, invalid, mistyped, one, unsupported};
use crate::ast::{Atomicity, Operand, Update};
use crate::types::{Scalar, Ty};

/// Each target has its own names for scopes.
pub fn scope(name: &str) -> Scope {
    match name.trim_end_matches("-one-as") {
        "singlethread" | "wavefront" | "subgroup" => Scope::Subgroup,
        "workgroup" | "block" => Scope::Group,
        _ => Scope::Device,
    }
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn fence(&self, Atomicity { order, scope: name }: Atomicity<'_>) -> Result<Values> {
        if matches!(order, Order::Plain | Order::Relaxed) {
            return invalid("a fence must acquire or release");
        }
        Ok(self.b.emit(Op::Fence(order, scope(name)), &[], &[]))
    }

    pub(super) fn update(&mut self, update: Update, operand: &Operand<'m>, location: Location) -> Result<Values> {
        let b = self.b;
        let (scalar, count) = self.lanes(operand.ty)?;
        let on_floats = matches!(
            update,
            Update::Fadd | Update::Fsub | Update::Fmax | Update::Fmin | Update::Fmaximum | Update::Fminimum
        );
        if update != Update::Xchg && on_floats != matches!(scalar, Scalar::Float(_)) {
            return mistyped();
        }
        if count > 1 {
            // Each element is atomic alone, as on the hardware.
            let bytes = u64::from(scalar.bits(&self.unit.target) / 8);
            let lanes = self.floats(operand)?.into_iter().zip(0..);
            return lanes.map(|(x, lane)| update_cell(b, update, location.at(b, lane * bytes), x)).collect();
        }
        if on_floats {
            return Ok(one(update_cell(b, update, location, self.operand(operand)?[0])?));
        }
        let old = update_cell(b, update, location, self.atomic_operand(operand)?)?;
        self.atomic_result(operand.ty, old)
    }

    /// The old value, and whether it was the one expected.
    pub(super) fn compare_exchange(
        &mut self,
        operands: [&Operand<'m>; 2],
        location: Location,
    ) -> Result<(Values, Value)> {
        same_types(&operands)?;
        let (expected, new) = (self.atomic_operand(operands[0])?, self.atomic_operand(operands[1])?);
        let old = atomic(self.b, AtomicOp::CompareExchange, location, &[expected, new])?;
        Ok((self.atomic_result(operands[0].ty, old)?, self.b.eq(old, expected)))
    }

    /// The bits of an operand, as an integer that an atomic instruction can take.
    fn atomic_operand(&mut self, operand: &Operand<'m>) -> Result<Value> {
        let bits = self.bits(operand)?;
        match bits.len() {
            width @ (8 | 16 | 32 | 64) => Ok(bits.int(0, width).value()),
            width => unsupported(format!("atomic operations on {width} bits are not supported")),
        }
    }

    fn atomic_result(&self, ty: Ty, old: Value) -> Result<Values> {
        let (scalar, count) = self.lanes(ty)?;
        self.unpack(scalar, count, &Bits::new(self.b, [Int::of(self.b, old)]))
    }
}

fn atomic(b: &Builder<'_>, op: AtomicOp, location: Location, operands: &[Value]) -> Result<Value> {
    if matches!(location.order, Order::Invariant | Order::Plain | Order::Volatile) {
        return invalid("an atomic operation needs an ordering");
    }
    let ty = b.ty(operands[0]);
    let aligned = Location { align: ty.bytes(), ..location };
    Ok(b.atomic(op, aligned.access(ty, 1), location.predicate(b), location.address, operands))
}

fn update_cell(b: &Builder<'_>, update: Update, location: Location, x: Value) -> Result<Value> {
    let direct = |op, x| atomic(b, op, location, &[x]);
    let computed = |new: &dyn Fn(Value) -> Value| retry(b, location, b.ty(x), new);
    match update {
        Update::Xchg => direct(AtomicOp::Exchange, x),
        Update::Add => direct(AtomicOp::Add, x),
        Update::Sub => direct(AtomicOp::Add, b.neg(x)),
        Update::And => direct(AtomicOp::And, x),
        Update::Or => direct(AtomicOp::Or, x),
        Update::Xor => direct(AtomicOp::Xor, x),
        Update::Max => direct(AtomicOp::MaxS, x),
        Update::Min => direct(AtomicOp::MinS, x),
        Update::Umax => direct(AtomicOp::MaxU, x),
        Update::Umin => direct(AtomicOp::MinU, x),
        Update::UincWrap => direct(AtomicOp::Increment, x),
        Update::UdecWrap => direct(AtomicOp::Decrement, x),
        Update::Fadd => direct(AtomicOp::FloatAdd, x),
        Update::Fsub => direct(AtomicOp::FloatAdd, b.fneg(x)),
        Update::Fmax => direct(AtomicOp::FloatMax, x),
        Update::Fmin => direct(AtomicOp::FloatMin, x),
        Update::Nand => computed(&|old| b.not(b.and(old, x))),
        Update::UsubCond => computed(&|old| b.select(b.ge_u(old, x), b.sub(old, x), old)),
        Update::UsubSat => computed(&|old| b.sub(b.int(IntOp::MaxU, old, x), x)),
        Update::Fmaximum => computed(&|old| propagating_nan(b, [old, x], b.fmax(old, x))),
        Update::Fminimum => computed(&|old| propagating_nan(b, [old, x], b.fmin(old, x))),
    }
}

/// Offers a new value until no other thread has got in between. The first guess at the old one is zero.
fn retry(b: &Builder<'_>, location: Location, ty: Type, new: &dyn Fn(Value) -> Value) -> Result<Value> {
    let (attempt, done) = (b.add_block(), b.add_block());
    let expected = b.add_param(attempt, ty.as_int());
    b.jump(crosswarp_ir::Edge::new(attempt, &[b.constant(ty.as_int(), 0)]));
    b.switch_to(attempt);
    let found = atomic(b, AtomicOp::CompareExchange, location, &[expected, b.as_int(new(b.bitcast(expected, ty)))])?;
    b.branch(b.eq(found, expected), done, crosswarp_ir::Edge::new(attempt, &[found]));
    b.switch_to(done);
    Ok(b.bitcast(found, ty))
}
