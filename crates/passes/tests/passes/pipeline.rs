//! What the pipeline makes of a pass that goes wrong, and what inlining does to spans.

use crosswarp_ir::{Diagnostic, EntityRef, Function, KernelId, Module, Op, Terminator, bug, parse};
use crosswarp_passes::{Facts, Pass, Pipeline, Target, flatten, optimize};

const CALLS: &str = r#"
source f "k.cu"
kernel @k(p: pointer) {
    call @outer(p) [f:30]
    call @inner(p) [f:31]
    return
}
fn @outer(p: i64) {
    call @unplaced(p) [f:20]
    return
}
fn @unplaced(p: i64) {
    call @inner(p)
    return
}
fn @inner(p: i64) {
    slot total size 4 align 4
    at = address total
    t = thread_index
    store.private.i32 at, t
    x = load.private.i32 at
    store.global.i32 p, x [f:1 in f:10]
    return
}"#;

fn flattened() -> (Module, Function) {
    let module = parse("calls", CALLS).unwrap();
    let function = flatten(&module, KernelId::new(0), Target::CPU);
    (module, function)
}

fn failure(pass: impl FnOnce(&mut Function)) -> Diagnostic {
    let error = Pipeline::compile("k", || {
        Pipeline::run(Pass::Optimize, &mut flattened().1, |function| Pipeline::run(Pass::Hoist, function, pass));
        Ok(())
    });
    error.unwrap_err()
}

#[test]
fn a_bug_or_a_panic_names_the_innermost_pass_and_the_kernel() {
    for error in [failure(|_| bug!("lost {}", 7)), failure(|_| panic!("lost {}", 7))] {
        assert_eq!(error.message, "internal error in pass `hoist` for kernel `k`: lost 7");
        assert!(error.is_internal);
    }
}

#[test]
#[cfg(debug_assertions)]
fn invalid_ir_is_blamed_on_the_pass_that_made_it() {
    let error =
        failure(|function| function.blocks[Function::ENTRY].terminator = Terminator::Return(function.params().into()));
    assert!(error.message.starts_with("internal error in pass `hoist` for kernel `k`: invalid IR"), "{error}");
}

#[test]
fn a_refusal_is_not_internal() {
    assert_eq!(Pipeline::compile("k", || Err::<(), _>(Diagnostic::new("no"))), Err(Diagnostic::new("no")));
}

#[test]
fn inlining_extends_the_chain_of_calls() {
    let (module, mut function) = flattened();
    optimize(&mut function, &Facts::default());
    let stores = function.instructions().filter(|inst| matches!(inst.op, Op::Store(_)));
    let chains: Vec<_> = stores.map(|store| module.sources.caller_places(store.span).join(" ")).collect();
    assert_eq!(chains, ["k.cu:10 k.cu:20 k.cu:30", "k.cu:10 k.cu:31"]);
    assert!(module.to_string().contains("[file0:1 in file0:10]"));
}

#[test]
fn a_promoted_slot_gives_its_name_to_its_values() {
    let (_, mut function) = flattened();
    optimize(&mut function, &Facts::default());
    assert!(format!("{function:#}").contains("is total"), "{function:#}");
}
