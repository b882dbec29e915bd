use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_testing::{cases, check_device};

#[test]
fn random_kernels_give_the_interpreters_bits() {
    let compiler = Compiler::new(None).unwrap();
    check_device(cases(0..100), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

/// Its reduction has members that were loaded, and differ between lanes, in a group with a partial subgroup.
#[test]
fn so_does_a_kernel_that_once_did_not() {
    let compiler = Compiler::new(None).unwrap();
    check_device(cases(14228..14229), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn so_does_code_for_avx2() {
    let compiler = Compiler::new(None).unwrap().limited_to_avx2().unwrap();
    check_device(cases(100..130), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}
