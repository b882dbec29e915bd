//! Arithmetic that reads or writes the carry flag.
//!
//! As in the hardware, a subtraction adds the complement: it leaves the flag set when it does *not* borrow. Only a
//! chain that mixes additions and subtractions can tell.

use crosswarp_ir::{IntOp, Value};

use super::Guard::Predicate;
use super::Row;
use super::integer::{Part, product};
use crate::error::Outcome;
use crate::lower::Instr;
use crate::syntax::Operand;
use crate::types::Ty::{self, *};

pub(super) const ROWS: &[Row] = &[
    ("addc", Predicate, |i| add_or_subtract(i, IntOp::Add, i.parse()?, Some(flag(i)), i.flag("cc"))),
    ("subc", Predicate, |i| add_or_subtract(i, IntOp::Sub, i.parse()?, Some(flag(i)), i.flag("cc"))),
    ("madc", Predicate, |i| multiply_add(i, i.parse()?, i.parse()?, Some(flag(i)), i.flag("cc"))),
];

const TYPES: &[Ty] = &[U32, S32, U64, S64];

fn flag(i: &Instr<'_, '_>) -> Value {
    i.b.get(i.locals.carry(i.b))
}

pub fn add_or_subtract(i: &Instr<'_, '_>, op: IntOp, ty: Ty, carry: Option<Value>, sets_flag: bool) -> Outcome {
    i.ensure(TYPES.contains(&ty))?;
    let [d, x, y] = i.operands()?;
    link(i, d, op, i.read_all([x, y], ty.element())?, carry, sets_flag)
}

pub fn multiply_add(i: &Instr<'_, '_>, part: Part, ty: Ty, carry: Option<Value>, sets_flag: bool) -> Outcome {
    i.ensure(TYPES.contains(&ty) && part != Part::Wide)?;
    let [d, x, y, addend] = i.operands()?;
    let [x, y, addend] = i.read_all([x, y, addend], ty.element())?;
    link(i, d, IntOp::Add, [product(i, part, ty, [x, y])?, addend], carry, sets_flag)
}

/// One link of a chain.
fn link(
    i: &Instr<'_, '_>,
    d: &Operand<'_>,
    op: IntOp,
    [x, y]: [Value; 2],
    carry: Option<Value>,
    sets_flag: bool,
) -> Outcome {
    let b = i.b;
    let between_flag_and_overflow = |bit| if op == IntOp::Sub { b.not(bit) } else { bit };
    let overflows = |before, after| if op == IntOp::Sub { b.gt_u(after, before) } else { b.lt_u(after, before) };
    let partial = b.int(op, x, y);
    let result =
        carry.map_or(partial, |carry| b.int(op, partial, b.resize_u(between_flag_and_overflow(carry), b.ty(x))));
    if sets_flag {
        let first = overflows(x, partial);
        let either = if carry.is_some() { b.or(first, overflows(partial, result)) } else { first };
        i.assign(i.locals.carry(b), between_flag_and_overflow(either));
    }
    i.write(d, result)
}
