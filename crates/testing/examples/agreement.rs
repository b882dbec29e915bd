//! Compares random kernels on `cpu` with the interpreter, a line for each. `CROSSWARP_SEEDS=0..500` chooses them.
//!
//! An argument leaves out the kernels of more instructions than that, whose compiling takes most of the time.

#![allow(clippy::print_stdout, reason = "the report is the output")]

use std::process::ExitCode;

use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_testing::{cases, check_device};

fn main() -> Result<ExitCode, String> {
    let compiler = Compiler::new(None).map_err(|why| why.to_string())?;
    let largest =
        std::env::args().nth(1).map_or(Ok(usize::MAX), |text| text.parse()).map_err(|why| format!("{why}"))?;
    let mut status = ExitCode::SUCCESS;
    for case in cases(0..10_000) {
        let seed = case.recipe.seed;
        let size: usize = case.module.functions.values().map(|function| function.insts.len()).sum();
        if size > largest {
            continue;
        }
        match check_device([case], |instance| CpuProgram::new(instance, compiler.clone())) {
            Ok(()) => println!("seed {seed} agrees: {size} instructions"),
            Err(failure) => {
                println!("{failure:?}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
