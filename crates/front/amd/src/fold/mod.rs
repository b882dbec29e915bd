//! Undoes what lifting a wave to one lane adds, so that the IR looks as if it had been written for one thread.
//!
//! No access to memory moves or goes, but for loads of the kernel's own arguments, so a checker sees them all.

mod calls;
mod conditions;
mod divergence;
mod formula;
mod idioms;
mod idle_lanes;
mod idle_path;
mod masks;
mod pairs;
mod params;
mod polling;
mod segment;
mod tidy;
mod uniform;

use crosswarp_ir::{EntitySet, Func, Function, Module, Op, Order, Space, Symbol, ssa};

use crate::program::Lifted;
use tidy::tidy;

pub fn run(module: &mut Module, lifted: &Lifted<'_>) {
    let kernels: Vec<Func> = module.kernels.values().map(|kernel| kernel.function).collect();
    let mut own = EntitySet::new();
    for &func in kernels.iter().chain(&lifted.functions) {
        own.insert(func);
        ssa::promote_input(&mut module.functions[func]);
        tidy(&mut module.functions[func]);
    }
    calls::inline(module, &lifted.functions, &kernels);

    let mut folded = EntitySet::new();
    for (&kernel, &(segment, slot)) in kernels.iter().zip(&lifted.segments) {
        fold_masks(&mut module.functions[kernel], &own);
        let is_copied = segment::resolve(&mut module.functions[kernel], segment, slot);
        finish(&mut module.functions[kernel], &own, lifted);
        divergence::restore(&mut module.functions[kernel], &|callee| !own.contains(callee));
        for symbol in module.reachable(kernel) {
            let Symbol::Function(func) = symbol else { continue };
            if func != kernel && own.contains(func) && folded.insert(func) {
                fold_masks(&mut module.functions[func], &own);
                finish(&mut module.functions[func], &own, lifted);
            }
            if is_copied {
                load_from_anywhere(&mut module.functions[func]);
            }
        }
    }
    // What is left of the others has been inlined wherever it is called.
    for &func in lifted.functions.iter().filter(|&&func| !folded.contains(func)) {
        module.functions[func] = Function::new(module.functions[func].name.clone(), &[], &[]);
    }
}

/// `own` has the functions that came from the code. Any other is a routine that works on each lane by itself.
fn fold_masks(function: &mut Function, own: &EntitySet<Func>) {
    masks::to_conditions(function);
    tidy(function);
    conditions::merge_equal(function);
    idle_lanes::bypass_selects(function, &|callee| !own.contains(callee));
    tidy(function);
    uniform::drop_lane_reads(function, &|callee| !own.contains(callee));
    tidy(function);
}

fn finish(function: &mut Function, own: &EntitySet<Func>, lifted: &Lifted<'_>) {
    pairs::rejoin(function);
    tidy(function);
    idioms::replace(function, &lifted.steps);
    tidy::remove_unused_calls(function, |callee| !own.contains(callee));
    polling::mark(function);
}

/// Where the arguments have a copy in private memory, any load may turn out to read that.
fn load_from_anywhere(function: &mut Function) {
    for inst in function.insts.values_mut() {
        if let Op::Load(access) = &mut inst.op
            && access.space == Space::Global
            && access.order != Order::Invariant
        {
            access.space = Space::Generic;
        }
    }
}
