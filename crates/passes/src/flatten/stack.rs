//! Removes the calls that were not inlined.

use std::collections::BTreeMap;

use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{CALL_DEPTH, EntityRef, Func, Function, Op, SecondaryMap, Slot, SlotData, Space};

use super::machine::{self, Room};
use super::{MAX_GROWTH, Program, callees, inline_calls};
use crate::edit;

/// Replaces each call in `root` by a [`machine`] for its callee, or, if those would be too much code, all of `root`
/// by one machine.
pub(super) fn remove_calls(root: &mut Function, mut program: Program, stack_bytes: u32) {
    let sites = callees(root);
    if !sites.is_empty() {
        let align = program.slots.values().map(|slot| slot.align.min(Space::PRIVATE_BYTES)).fold(8, u32::max);
        let stack = program.slots.push(SlotData { name: "stack".into(), size: 0, align });
        // Room for that many of the largest frame.
        let depth = (!program.recursive.is_empty()).then_some(CALL_DEPTH);
        let mut room = Room { slots: &program.slots, stack, limit: stack_bytes, depth };
        let code: usize = reached(&program, &sites).into_keys().map(|func| program.sizes[func]).sum();
        program.slots[stack].size = if code.saturating_mul(sites.len() - 1) <= MAX_GROWTH {
            let left = Space::PRIVATE_BYTES.saturating_sub(slot_bytes(root, &program).saturating_add(align));
            room.limit = room.limit.min(left);
            let mut machines = BTreeMap::new();
            for &func in &sites {
                machines.entry(func).or_insert_with(|| machine::build(func, &reached(&program, &[func]), &room));
            }
            inline_calls(root, |func| Some(&machines[&func].0));
            machines.values().map(|&(_, bytes)| bytes).fold(0, u32::max)
        } else {
            let (own, mut functions) = (Func::new(program.sites.keys().count()), reached(&program, &sites));
            functions.insert(own, root);
            let (whole, bytes) = machine::build(own, &functions, &room);
            *root = whole;
            bytes
        };
    }
    root.slots = program.slots;
}

fn reached<'p>(program: &'p Program, first: &[Func]) -> BTreeMap<Func, &'p Function> {
    let (mut reached, mut pending) = (BTreeMap::new(), first.to_vec());
    while let Some(func) = pending.pop() {
        if let Some(function) = &program.finished[func]
            && reached.insert(func, function).is_none()
        {
            pending.extend(callees(function));
        }
    }
    reached
}

/// At least what the slots that `function` uses take.
fn slot_bytes(function: &Function, program: &Program) -> u32 {
    let mut used = SecondaryMap::<Slot, u32>::new();
    for inst in edit::instructions(function, &Cfg::new(function)) {
        if let Op::SlotAddress(slot) = inst.op {
            used[slot] = program.slots[slot].size.saturating_add(program.slots[slot].align);
        }
    }
    used.values().copied().fold(0, u32::saturating_add)
}
