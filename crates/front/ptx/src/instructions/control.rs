//! Branches, and the ends of functions and threads.

use crosswarp_ir::{Edge, Terminator, Trap, Type};

use super::Guard::{Branch, Predicate};
use super::Row;
use crate::error::{Outcome, invalid};
use crate::lower::Instr;
use crate::syntax::{Labelled, Operand};

pub(super) const ROWS: &[Row] = &[
    ("bra", Predicate, branch),
    ("brx.idx", Branch, |i| end_block(i, branch_by_index)),
    ("ret", Branch, |i| end_block(i, |i| i.operands::<0>().and_then(|_| i.leave()))),
    ("exit", Branch, |i| end_block(i, |i| i.operands::<0>().map(|_| i.b.terminate(Terminator::Exit)))),
    ("trap", Predicate, trap),
    ("brkpt", Predicate, trap),
];

/// Takes `.uni`, a promise that the warp does not part here, which we have no use for.
pub fn uniformity_hint(i: &Instr<'_, '_>) {
    i.flag("uni");
}

fn branch(i: &Instr<'_, '_>) -> Outcome {
    uniformity_hint(i);
    let [Operand::Name(label, None)] = i.operands()? else { return invalid("expected a label") };
    let (target, next) = (i.labels.block(label)?, i.b.add_block());
    match i.guard {
        Some(guard) => i.b.branch(guard, target, next),
        None => i.b.jump(target),
    }
    i.b.switch_to(next);
    Ok(())
}

/// What follows goes to a block that nothing reaches.
fn end_block(i: &Instr<'_, '_>, terminate: fn(&Instr<'_, '_>) -> Outcome) -> Outcome {
    uniformity_hint(i);
    terminate(i)?;
    i.b.switch_to(i.b.add_block());
    Ok(())
}

fn branch_by_index(i: &Instr<'_, '_>) -> Outcome {
    let (b, [index, list]) = (i.b, i.operands()?);
    let list = if let Operand::Name(name, None) = list { i.labels.labelled(name) } else { None };
    let Some(Labelled::Targets(labels)) = list else { return invalid("expected the label of a `.branchtargets` list") };
    let edges = labels.iter().map(|label| i.labels.block(label).map(Edge::from)).collect::<Outcome<Vec<_>>>()?;
    if edges.is_empty() {
        return invalid("the list of targets is empty");
    }
    let index = i.read(index, Type::I32)?;
    b.trap(Trap::BadCodeAddress, b.ge_u(index, edges.len() as u64), b.resize_u(index, Type::I64));
    b.terminate(Terminator::Switch(index, edges));
    Ok(())
}

fn trap(i: &Instr<'_, '_>) -> Outcome {
    let [] = i.operands()?;
    i.b.trap(Trap::Abort, i.predicate(), 0);
    Ok(())
}
