//! Compares random kernels on a real GPU with the interpreter. `CROSSWARP_SEEDS=0..1000` chooses them.

#![allow(clippy::print_stdout, reason = "the report is the output")]

use std::process::ExitCode;
use std::sync::Arc;

use crosswarp_device_cuda::{CudaProgram, Gpu};
use crosswarp_runtime::Memory;
use crosswarp_testing::{Case, Feature, cases_with};

fn main() -> Result<ExitCode, String> {
    let gpu = Arc::new(Gpu::open().map_err(|why| why.to_string())?);
    // A GPU chooses its own order among lanes, and its barriers count only whole warps.
    let cases = cases_with(0..100, |feature| feature != Feature::LaneOrder).filter(Case::suits_warp_barriers);
    for case in cases {
        let load = |instance| CudaProgram::new(instance, gpu.clone(), true);
        let got = case.run_in(&Memory::remote(gpu.clone()), case.module.clone(), load);
        // It is not cut down, since after some faults the driver runs nothing more.
        if let Err(why) = got.and_then(|got| got.compare(&case.interpret(case.module.clone())?)) {
            println!("{case}\nseed {} fails: {why}", case.recipe.seed);
            return Ok(ExitCode::FAILURE);
        }
        println!("seed {} passes", case.recipe.seed);
    }
    Ok(ExitCode::SUCCESS)
}
