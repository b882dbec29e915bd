//! Removes the calls that were not inlined.

use std::collections::BTreeMap;

use crosswarp_ir::{CALL_DEPTH, EntityRef, Func, Function, Op, SecondaryMap, Slot, SlotData, Space};

use super::dispatch::{self, Room};
use super::{Program, Target, callees, inline_calls};

/// Replaces each call in `root` by a [`dispatch`] loop for its callee, or, if the copies would cost more than `growth`,
/// all of `root` by one such loop.
pub(super) fn remove_calls(root: &mut Function, mut program: Program<'_>, target: Target, growth: usize) {
    let sites = callees(root);
    if !sites.is_empty() {
        let align = program.slots.values().map(|slot| slot.align.min(Space::PRIVATE_BYTES)).fold(8, u32::max);
        let stack = program.slots.push(SlotData { name: "stack".into(), size: 0, align });
        // Room for that many of the largest frame.
        let depth = (!program.graph.recursive.is_empty()).then_some(CALL_DEPTH);
        let mut room =
            Room { slots: &program.slots, stack, limit: target.stack_bytes, depth, is_vector: target.is_vector };
        let cost = |first: &[Func]| program.reached(first).into_keys().map(|func| program.costs[func]).sum::<usize>();
        let spend = |left: usize, &site: &Func| left.checked_sub(cost(&[site]));
        program.slots[stack].size = if sites.iter().try_fold(cost(&sites) + growth, spend).is_some() {
            let left = Space::PRIVATE_BYTES.saturating_sub(slot_bytes(root, &program).saturating_add(align));
            room.limit = room.limit.min(left);
            let mut loops = BTreeMap::new();
            for &func in &sites {
                loops.entry(func).or_insert_with(|| dispatch::build(func, &program.reached(&[func]), &room));
            }
            inline_calls(root, &program.graph.sources, |func| Some(&loops[&func].0));
            loops.values().map(|&(_, bytes)| bytes).fold(0, u32::max)
        } else {
            let (own, mut functions) = (Func::new(program.graph.sites.keys().count()), program.reached(&sites));
            functions.insert(own, root);
            let (whole, bytes) = dispatch::build(own, &functions, &room);
            *root = whole;
            bytes
        };
    }
    root.slots = program.slots;
}

/// At least what the slots that `function` uses take.
fn slot_bytes(function: &Function, program: &Program<'_>) -> u32 {
    let mut used = SecondaryMap::<Slot, u32>::new();
    for inst in function.instructions() {
        if let Op::SlotAddress(slot) = inst.op {
            used[slot] = program.slots[slot].size.saturating_add(program.slots[slot].align);
        }
    }
    used.values().copied().fold(0, u32::saturating_add)
}
