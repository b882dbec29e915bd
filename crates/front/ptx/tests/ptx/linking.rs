use crosswarp_front_ptx::link;
use crosswarp_ir::{Diagnostic, Module, verify};

fn linked(bodies: &[&str]) -> Result<Module, Diagnostic> {
    let texts = bodies.iter().map(|body| format!(".version 8.0\n.target sm_80\n.address_size 64\n{body}"));
    let texts: Vec<String> = texts.collect();
    let files: Vec<_> = ["a.ptx", "b.ptx", "c.ptx"].into_iter().zip(texts.iter().map(String::as_str)).collect();
    link(&files).inspect(|module| verify(module).unwrap())
}

const CALLER: &str = ".extern .func f(); .visible .entry k() { call f; }";

#[test]
fn a_file_sees_only_what_another_makes_visible() {
    for (callee, obstacles) in [(".visible .func f() {}", 0), (".weak .func f() {}", 0), (".func f() {}", 1)] {
        let module = linked(&[CALLER, callee]).unwrap();
        assert_eq!(module.obstacles(module.kernels.keys().next().unwrap()).count(), obstacles, "{callee}");
    }
}

#[test]
fn a_caller_may_expect_a_result_that_is_never_given() {
    let caller = ".extern .func (.param .b32 r) f(); .entry k() { .param .b32 r; call (r), f; }";
    let module = linked(&[caller, ".visible .func f() {}"]).unwrap();
    assert_eq!(module.obstacles(module.kernels.keys().next().unwrap()).count(), 0);
}

#[test]
fn the_strongest_definition_wins_and_then_the_largest() {
    let sizes = |bodies| linked(bodies).unwrap().globals.values().map(|data| data.size).collect::<Vec<_>>();
    assert_eq!(sizes(&[".weak .global .u8 x[9];", ".visible .global .u8 x[2];", ".common .global .u8 x[7];"]), [2]);
    assert_eq!(sizes(&[".common .global .u8 x[3];", ".common .global .u8 x[5];", ".extern .global .u8 x[];"]), [5]);
    assert_eq!(sizes(&[".global .u8 x[3];", ".visible .global .u8 x[5];"]), [3, 5]);
    assert_eq!(linked(&[".weak .entry k() {}", ".weak .entry k() {}"]).unwrap().kernels.len(), 1);
}

#[test]
fn two_visible_definitions_are_refused_at_the_second() {
    for body in [".visible .func f() {}", ".entry f() {}"] {
        let error = linked(&[body, body]).unwrap_err();
        assert_eq!((error.message.as_str(), error.excerpts[0].file.as_str()), ("`f` is defined in a.ptx too", "b.ptx"));
    }
}

#[test]
fn the_device_runtime_among_the_files_is_replaced_by_ours() {
    let theirs = ".extern .func __cuda_syscall_cnpLaunch(); .visible .entry helper() {}
        .visible .func (.param .b32 r) cudaGetLastError() { call __cuda_syscall_cnpLaunch; }";
    let caller = "// It only mentions __cuda_syscall_cnp.
        .extern .func (.param .b32 r) cudaGetLastError(); .entry k() { .param .b32 r; call (r), cudaGetLastError; }";
    let module = linked(&[caller, theirs]).unwrap();
    let kernels: Vec<_> = module.kernels.iter().collect();
    let [(id, kernel)] = kernels[..] else { panic!("{kernels:?}") };
    assert_eq!((kernel.architecture, module.obstacles(id).count()), (Some(80), 0));
}
