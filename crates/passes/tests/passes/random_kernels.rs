//! The interpreter gives the same results for a random kernel before and after each pass.

use std::ops::Range;

use crosswarp_ir::{Op, Space};
use crosswarp_passes::{Facts, Target, flatten};
use crosswarp_testing::{Argument, Case, cases, check_pass};

#[test]
fn each_pass_alone() {
    let passes =
        ["flatten", "promote_slots", "resolve_spaces", "split_generic", "simplify", "merge_loads", "unroll", "hoist"];
    for (first, pass) in (0..).step_by(12).zip(passes) {
        check(first..first + 12, pass, |case| Facts::new(&case.module, case.launch.kernel));
    }
}

#[test]
fn the_pipeline_for_any_launch() {
    check(100..160, "optimize, split_generic, simplify", |case| Facts::new(&case.module, case.launch.kernel));
}

#[test]
fn the_pipeline_for_one_launch() {
    check(200..260, "specialize, optimize", |case| {
        let known = |argument: &Argument| if let Argument::Bits(bits) = *argument { Some(bits) } else { None };
        Facts {
            block: Some(case.launch.block),
            max_grid: Some(case.launch.grid),
            arguments: case.arguments.iter().map(known).collect(),
            // The interpreter lays out only the variables that are still named, so the names have to stay.
            shared: None,
            ..Facts::new(&case.module, case.launch.kernel)
        }
    });
}

fn check(seeds: Range<u64>, passes: &str, facts: fn(&Case) -> Facts) {
    let verdict = check_pass(cases(seeds), |case, module| {
        let mut function = flatten(module, case.launch.kernel, Target::CPU);
        crate::apply_all(passes, &mut function, &facts(case));
        crosswarp_passes::compact(&mut function);
        for op in function.insts.values().map(|inst| inst.op) {
            assert!(!matches!(op, Op::Call(_) | Op::CallIndirect | Op::FunctionAddress(_)));
            assert!(
                !passes.contains("split_generic") || op.access().is_none_or(|access| access.space != Space::Generic)
            );
        }
        module.functions[module.kernels[case.launch.kernel].function] = function;
    });
    verdict.unwrap_or_else(|failure| panic!("{passes}: {failure:?}"));
}
