//! Replaces loads from the dispatch packet and the kernel's arguments by what they would find.
//!
//! ```text
//! x = load (segment + 8)   =>   x = the second parameter
//! ```
//!
//! Nothing writes that segment during a launch. If its address is used in any other way, the kernel gets a real copy.

use crosswarp_ir::{Builder, Function, Op, Order, SecondaryMap, Slot, Space, Value, eval};

use super::tidy;
use crate::abi::Segment;

/// The packet and the hidden arguments hold addresses in the segment, so one round can uncover loads for the next.
const MAX_ROUNDS: usize = 3;
/// Two places where the slot might lie. An address that moves with them is at a known offset.
const TRIAL_ADDRESSES: [u64; 2] = [0, 0x1_2340];

/// `slot` stands for the segment. Says whether the kernel needs a real copy there, and if so makes it write one.
pub fn resolve(function: &mut Function, segment: &Segment, slot: Slot) -> bool {
    for _ in 0..MAX_ROUNDS {
        if !replace_loads(function, segment, slot) {
            break;
        }
        tidy(function);
    }
    if !function.instructions().any(|inst| inst.op == Op::SlotAddress(slot)) {
        function.slots[slot].size = 0;
        return false;
    }
    let rest = function.split_block(Function::ENTRY, 0);
    let b = Builder::new(function);
    b.set_span(b.function().blocks[rest].terminator_span);
    segment.store(&b, slot);
    tidy(function);
    true
}

fn replace_loads(function: &mut Function, segment: &Segment, slot: Slot) -> bool {
    let trials = TRIAL_ADDRESSES.map(|start| evaluate(function, slot, start));
    let offset = |address: Value| {
        let [first, second] =
            [0, 1].map(|n| trials[n][address]?.checked_sub(Space::PRIVATE_WINDOW + TRIAL_ADDRESSES[n]));
        u32::try_from(first.filter(|_| first == second)?).ok()
    };
    let mut changed = false;
    function.expand(|b, inst| {
        let Op::Load(access) = inst.op else { return None };
        let start = offset(inst.address()).filter(|&start| start.saturating_add(access.bytes()) <= segment.bytes)?;
        changed = true;
        let element = |index: u32| segment.read(b, slot, start + index * access.ty.bytes(), access.ty);
        Some((0..access.count.into()).map(element).collect())
    });
    changed
}

/// The values that would be constants if the slot lay at `start`.
fn evaluate(function: &Function, slot: Slot, start: u64) -> SecondaryMap<Value, Option<u64>> {
    let mut known = SecondaryMap::<Value, Option<u64>>::new();
    for inst in function.instructions() {
        let args: Option<Vec<u64>> = inst.args.iter().map(|&arg| function.bits_of(arg).or(known[arg])).collect();
        match (inst.op, args.zip(inst.args.first())) {
            (Op::SlotAddress(own), _) if own == slot => known[inst.result()] = Some(start),
            (op, Some((args, &first))) if op.is_pure() => {
                known[inst.result()] = eval::pure(op, function.ty(first), &args)
            }
            _ => {}
        }
    }
    known
}

/// Where the arguments have a copy in private memory, any load may turn out to read that.
pub fn make_loads_generic(function: &mut Function) {
    for inst in function.insts.values_mut() {
        if let Op::Load(access) = &mut inst.op
            && access.space == Space::Global
            && access.order != Order::Invariant
        {
            access.space = Space::Generic;
        }
    }
}
