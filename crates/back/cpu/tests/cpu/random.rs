//! Random kernels, for each machine.

use std::io::Write;

use crosswarp_back_cpu::{Compiler, CpuProgram, Machine, describe};
use crosswarp_libllvm::{Llvm, Target};
use crosswarp_testing::{cases, check, check_device};

#[test]
fn random_kernels_give_the_interpreters_bits() {
    let compiler = Compiler::new(None).unwrap();
    check_device(cases(0..100), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn so_does_code_for_avx2() {
    let compiler = Compiler::new(None).unwrap().limited_to_avx2().unwrap();
    check_device(cases(100..130), |instance| CpuProgram::new(instance, compiler.clone())).unwrap();
}

/// The other tests run code for AVX-512 only if the host has it. If not, this one says so.
#[test]
#[cfg(target_arch = "x86_64")]
fn code_for_avx512_compiles_on_any_host() {
    if Machine::host().name != Machine::AVX512.name {
        // Unlike `eprintln!`, this is shown for a test that passes.
        writeln!(std::io::stderr(), "\nwarning: this processor lacks AVX-512, so code for it is compiled but NOT RUN")
            .unwrap();
    }
    let target = Target { cpu: Machine::AVX512.name.into(), features: String::new() };
    check(cases(130..136), |case| {
        let code = describe(&case.module, case.launch.kernel, case.launch.block, Machine::AVX512).unwrap();
        let object = Llvm::get().unwrap().compile(&code.llvm_text().unwrap(), c"mem2reg", &target, &|| false);
        object.map(drop).map_err(|why| why.to_string())
    })
    .unwrap();
}
