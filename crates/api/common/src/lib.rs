//! What the libraries that `crosswarp exec` puts into a program share.
//!
//! The crate's root serves all of them: the process's device, the checker, and standard error, which is their only way
//! to tell the user more than an error code. The public modules are the model that CUDA and HIP have in common: contexts,
//! streams, events, memory and graphs, with [`abi`] to export them to C. OpenCL's queues have other semantics.

pub mod abi;
pub mod capture;
mod checking;
pub mod context;
pub mod copy;
pub mod event;
mod exit;
mod failures;
pub mod fill;
pub mod graph;
pub mod memory;
mod messages;
mod printing;
mod start;
pub mod status;
pub mod stream;
mod tally;
pub mod timeline;
pub mod user_object;

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Once};

use crosswarp::{Call, Control, Device, DeviceOptions, Error, ErrorKind, Result, RunOptions};

pub use crate::checking::{CHECK_VARIABLE, is_checking};
pub use crate::exit::Pending;
pub use crate::failures::{failed_call, launch_without_kernel, refused_code, refused_launch};
pub use crate::messages::{report, say_once};
pub use crate::start::{is_started, start};
use crate::tally::{Event, record};
pub use crate::tally::{TALLY_VARIABLE, Tally};

/// Has every launch compiled, however small, unless it is empty.
const COMPILE_VARIABLE: &str = "CROSSWARP_ALWAYS_COMPILE";

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// The process's `cpu` device. The checker needs no compiler, so under it this is the interpreter.
pub fn device() -> Result<&'static Device> {
    static DEVICE: LazyLock<Result<Device>> = LazyLock::new(|| {
        let name = if is_checking() { "interp" } else { "cpu" };
        let mut options = DeviceOptions::default();
        options.interprets_small_launches = !is_set(COMPILE_VARIABLE);
        Device::open_with(name, &options).inspect_err(|error| {
            report(error);
            refused_code();
        })
    });
    DEVICE.as_ref().map_err(Error::clone)
}

/// Runs a launch, under the checker if there is one, and reports what goes wrong.
pub fn run(call: &Call) -> Result<()> {
    static FIRST_LAUNCH: Once = Once::new();
    let options = RunOptions::default().with_control(&Control::never_cancelled()).with_print(printing::print);
    let outcome =
        if is_checking() { checking::run(call, options) } else { call.run_with(&options).inspect_err(report) };
    match &outcome {
        Err(error) if error.kind() != ErrorKind::Fault => refused_launch(),
        _ if is_checking() => record(Event::Launch),
        _ => FIRST_LAUNCH.call_once(|| record(Event::Launch)),
    }
    outcome
}

/// The size of the device's memory.
pub fn memory_bytes() -> u64 {
    crosswarp::physical_bytes()
}

/// The threads that run a launch.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
    *CORES
}
