//! The generator's own promises, that the comparisons notice a wrong result, and that `cpu` faults as `interp` does.

#![cfg(test)]

use std::collections::BTreeSet;

use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_ir::analysis::Loops;
use crosswarp_ir::{Function, IntOp, Op, Terminator, parse, verify};
use crosswarp_testing::{Case, Recipe, cases, check, check_device, check_pass, faulting_cases, regressions};

#[test]
fn kernels_verify_and_read_back_and_run_alike() {
    let read_back = |case: &Case, module: &mut crosswarp_ir::Module| {
        verify(module).unwrap();
        let text = case.module.to_string();
        *module = parse("generated.ir", &text).unwrap();
        assert!(module.to_string() == text);
    };
    check_pass(cases(0..150), read_back).unwrap();
}

/// Swapping the sides of each branch changes which lanes run first, and so shows a kernel that depends on that.
#[test]
fn results_do_not_depend_on_the_order_of_branches() {
    check_pass(cases(150..300), |_, module| module.functions.values_mut().for_each(swap_branches)).unwrap();
}

fn swap_branches(function: &mut Function) {
    for block in function.blocks.keys().collect::<Vec<_>>() {
        if let Terminator::Branch(condition, [first, second]) = function.blocks[block].terminator.clone() {
            let b = crosswarp_ir::Builder::at(function, block);
            b.branch(b.not(condition), second, first);
        }
    }
}

#[test]
fn a_seed_always_gives_the_same_case() {
    check(cases(0..10), |case| {
        let again = Recipe::new(case.recipe.seed).generate();
        if again.to_string() == case.to_string() && again.buffers == case.buffers {
            Ok(())
        } else {
            Err("differs".into())
        }
    })
    .unwrap();
}

#[test]
fn a_wrong_pass_is_caught_and_its_kernel_cut_down() {
    let failure = check_pass((0..100).map(|seed| Recipe::new(seed).generate()), |_, module| {
        let insts = module.functions.values_mut().flat_map(|function| function.insts.values_mut());
        insts.filter(|inst| inst.op == Op::Int(IntOp::ShrS)).for_each(|inst| inst.op = Op::Int(IntOp::ShrU));
    });
    let case = failure.unwrap_err().case;
    assert!(case.to_string().contains("shr_s"));
    assert!(case.to_string().len() < Recipe::new(case.recipe.seed).generate().to_string().len());
}

#[test]
fn every_kind_of_instruction_and_graph_occurs() {
    let (mut stems, mut irreducible) = (BTreeSet::new(), 0);
    for case in (0..150).map(|seed| Recipe::new(seed).generate()) {
        let functions = case.module.functions.values();
        irreducible += functions.filter(|function| !Loops::of(function).irreducible_edges().is_empty()).count();
        stems.extend(case.module.to_string().split([' ', '.', '\n']).map(str::to_owned));
    }
    let expected = "reverse_bits mul_high_s rem_s le_u ffma fsqrt fidentity funordered bf16 flush down sign_extend \
        float_to_float unsigned_to_float float_to_signed to_generic global_offset private compare_exchange float_add \
        fence barrier barrier_wait barrier_arrive sync ballot shuffle match reduce members converged call \
        call_indirect print trap switch exit dynamic_shared padded lock_step";
    assert_eq!(expected.split(' ').filter(|&stem| !stems.contains(stem)).collect::<Vec<_>>(), [""; 0]);
    assert!(irreducible > 5);
}

#[test]
fn every_kind_of_fault_occurs() {
    let recipes = (0..100).map(|seed| {
        let mut recipe = Recipe::new(seed);
        recipe.may_fault = true;
        recipe.generate()
    });
    let faults: Vec<String> = recipes.filter_map(|case| case.interpret(case.module.clone()).unwrap().fault).collect();
    assert!(faults.len() > 70);
    let kinds = ["out-of-bounds read", "out-of-bounds write", "misaligned", "read-only", "trap", "shared", "offset -"];
    assert_eq!(kinds.map(|kind| faults.iter().any(|fault| fault.contains(kind))), [true; _]);
}

#[test]
fn cpu_reports_the_interpreters_fault() {
    let compiler = Compiler::new(None).unwrap();
    check_device(faulting_cases(0..60), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

#[test]
fn cpu_passes_the_cases_that_once_failed() {
    let (compiler, cases) = (Compiler::new(None).unwrap(), regressions());
    assert!(!cases.is_empty());
    check_device(cases, |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

#[test]
fn a_case_reads_back_from_its_text() {
    for case in cases(0..10).chain(faulting_cases(0..10)) {
        let read: Case = case.to_string().parse().unwrap();
        assert!(read.to_string() == case.to_string() && read.buffers == case.buffers && read.launch == case.launch);
    }
}
