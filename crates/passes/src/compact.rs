//! Frees the entities that are no longer part of a function, and numbers the rest in the order of the code.
//!
//! ```text
//! block7(v40): v93 = add v40, 1    =>    block1(v2): v3 = add v2, 1
//! ```
//!
//! It copies the reachable blocks one for one, so only numbers change. Slots that no instruction names are dropped.

use crosswarp_ir::{Copier, Function, Op, SecondaryMap, Slot};

use crate::{Pass, Pipeline};

/// Numbers blocks, instructions, values and slots afresh, in the order of the code. Unused slots go.
pub fn compact(function: &mut Function) {
    Pipeline::run(Pass::Compact, function, run);
}

fn run(function: &mut Function) {
    let mut fresh = Function::new(&function.name, &function.types(function.params()), &function.returns);
    let params = fresh.params().to_vec();
    Copier::copy_body(function, &params, Function::ENTRY, &mut fresh);
    let mut slots = SecondaryMap::<Slot, Option<Slot>>::new();
    for inst in fresh.insts.values_mut() {
        if let Op::SlotAddress(slot) = &mut inst.op {
            *slot = *slots[*slot].get_or_insert_with(|| fresh.slots.push(function.slots[*slot].clone()));
        }
    }
    fresh.vars = std::mem::take(&mut function.vars);
    fresh.var_names = std::mem::take(&mut function.var_names);
    fresh.unsupported = std::mem::take(&mut function.unsupported);
    *function = fresh;
}
