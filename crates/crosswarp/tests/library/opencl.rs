//! Random kernels as OpenCL C, read back by our own reader and run by a real platform.

use std::sync::Arc;

use crosswarp::{ExtraArg, Launch, Module};
use crosswarp_device_opencl::{OpenClDevice, OpenClProgram};
use crosswarp_runtime::Memory;
use crosswarp_testing::{Argument, Case, Feature, cases_with, check};

/// The heap and barriers for a part of a group are refused.
fn is_expressible(feature: Feature) -> bool {
    !matches!(feature, Feature::Services | Feature::NamedBarriers)
}

#[test]
fn random_kernels_read_back() {
    check(cases_with(0..6, is_expressible), |case| {
        let module = Module::from_text("case.cwir", &case.module.to_string()).unwrap();
        let launch = Launch::new(1, case.launch.block);
        let translation = module.to_opencl(&[(module.only_kernel().unwrap(), Some(launch))]).unwrap();
        let (entry, mut changed) = (&translation.entries[0], case.clone());
        changed.launch.block = entry.block.unwrap_or(launch.block).sizes();
        for extra in &entry.extra_args {
            changed.arguments.push(match *extra {
                ExtraArg::Local(fixed) => {
                    let start = changed.launch.shared_bytes.next_multiple_of(128);
                    changed.launch.shared_bytes = start + fixed + case.launch.shared_bytes;
                    Argument::Local(start)
                }
                ExtraArg::SharedBytes => Argument::Bits(case.launch.shared_bytes.into()),
            });
        }
        let read_back = Module::from_text("case.cl", &translation.text).map_err(|error| error.to_string())?;
        let expected = case.interpret(module.ir().clone())?;
        let outcome = changed.interpret(read_back.ir().clone()).and_then(|got| got.compare(&expected));
        outcome.map_err(|why| format!("{why}\n{}", translation.text))
    })
    .unwrap();
}

#[test]
fn random_kernels_run_on_pocl() {
    let device = Arc::new(OpenClDevice::open("pocl").unwrap());
    let memory = Memory::remote(device.clone());
    let cases = cases_with(6..8, is_expressible).map(|mut case: Case| {
        // That would take 4 GiB of the device's memory.
        case.buffers.iter_mut().for_each(|buffer| buffer.straddles_4gib = false);
        case
    });
    check(cases, |case| {
        let load = |instance| OpenClProgram::new(instance, device.clone(), true);
        case.run_in(&memory, case.module.clone(), load)?.compare(&case.interpret(case.module.clone())?)
    })
    .unwrap();
}
