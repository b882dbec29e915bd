//! Finds the loads with which a wave waits for another.
//!
//! Within a group such a load has no mark in machine code. But a compiler would have moved any other load of a fixed
//! address out of a loop that writes nothing and meets nobody.

use crosswarp_ir::analysis::{Loop, Loops};
use crosswarp_ir::{Function, Op, Order, SecondaryMap, Space, Value};

/// Makes those loads volatile, so that they stay in their loop and let other waves run.
pub fn mark(function: &mut Function) {
    let loops = Loops::of(function);
    // For each value, the innermost loop in which it may change.
    let mut varies_in = SecondaryMap::<Value, Option<Loop>>::new();
    let mut is_busy = SecondaryMap::<Loop, bool>::new();
    let mut candidates = Vec::new();
    for &block in loops.order() {
        let Some(around) = loops.innermost(block) else { continue };
        function.blocks[block].params.iter().for_each(|&param| varies_in[param] = Some(around));
        for &inst in &function.blocks[block].insts {
            let data = &function.insts[inst];
            let varies =
                |value: Value| varies_in[value].is_some_and(|inner| loops.contains(around, loops.loops[inner].header));
            match data.op {
                Op::Load(access)
                    if access.space != Space::Private && access.order == Order::Plain && !varies(data.args[1]) =>
                {
                    candidates.push((inst, around));
                }
                Op::Store(access) if access.space != Space::Private => is_busy[around] = true,
                Op::Barrier => is_busy[around] = true,
                _ => {}
            }
            if !data.op.is_pure() || data.args.iter().any(|&arg| varies(arg)) {
                data.results.iter().for_each(|&result| varies_in[result] = Some(around));
            }
        }
    }
    for (inst, _) in candidates.into_iter().filter(|&(_, around)| !is_busy[around]) {
        function.insts[inst].op.access_mut().into_iter().for_each(|access| access.order = Order::Volatile);
    }
}
