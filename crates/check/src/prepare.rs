//! The few optimisations that hide no bug. Unoptimised code mostly moves its variables about, and calls tiny functions.

use std::sync::Arc;

use crosswarp_interp::Interpreter;
use crosswarp_ir::{Diagnostic, Func, Function, Module, Op, PrimaryMap, catch_bug};
use crosswarp_passes::{
    compact, hoist, inline_calls, inline_cost, merge_values, promote_initialised_slots, straighten,
};
use crosswarp_runtime::Instance;

use crate::values::is_copying_routine;

/// How deep inlining goes.
const ROUNDS: usize = 4;
const LARGEST_CALLEE: usize = 256;
const LARGEST_CALLER: usize = 1 << 14;

/// An interpreter for the checker that is quicker than the module's own, if the module has variables in private memory.
pub fn prepare(instance: &Instance) -> Result<Option<Interpreter>, Diagnostic> {
    let optimized = || Interpreter::new(Arc::new(instance.with_module(optimize(Module::clone(instance.module())))));
    let has_slots = instance.module().functions.values().any(|function| !function.slots.is_empty());
    has_slots.then(|| catch_bug("the checker", optimized)).transpose()
}

fn optimize(mut module: Module) -> Module {
    let promote = |function: &mut Function| promote_initialised_slots(function).then(|| compact(function));
    readable(&mut module.functions).for_each(|function| _ = promote(function));
    for _ in 0..ROUNDS {
        let leaves: PrimaryMap<Func, _> = module.functions.values().map(|it| is_leaf(it).then(|| it.clone())).collect();
        for function in readable(&mut module.functions) {
            let mut room = LARGEST_CALLER.saturating_sub(function.insts.len());
            if function.instructions().any(|inst| matches!(inst.op, Op::Call(callee) if leaves[callee].is_some())) {
                inline_calls(function, &module.sources, |callee| {
                    room = room.checked_sub(inline_cost(leaves[callee].as_ref()?))?;
                    leaves[callee].as_ref()
                });
                straighten(function);
                promote(function);
            }
        }
    }
    for function in readable(&mut module.functions) {
        straighten(function);
        hoist(function);
        merge_values(function);
    }
    module
}

fn readable(functions: &mut PrimaryMap<Func, Function>) -> impl Iterator<Item = &mut Function> {
    functions.values_mut().filter(|function| function.unsupported.is_empty())
}

/// Slots rule a function out, since they are uninitialised anew at each call.
fn is_leaf(function: &Function) -> bool {
    function.unsupported.is_empty()
        && inline_cost(function) <= LARGEST_CALLEE
        && !function.instructions().any(|inst| matches!(inst.op, Op::SlotAddress(_) | Op::Call(_) | Op::CallIndirect))
        && !is_copying_routine(function)
}
