//! What the libraries that `crosswarp exec` puts into a program share.
//!
//! The crate's root serves all of them: the process's device, the checker, and standard error, which is their only way
//! to tell the user more than an error code. The public modules are the model that CUDA and HIP have in common: contexts,
//! streams, events, memory and graphs, with [`abi`] to export them to C. OpenCL's queues have other semantics.

pub mod abi;
pub mod checking;
pub mod context;
pub mod event;
mod exit;
mod failures;
pub mod graph;
pub mod memory;
mod messages;
pub mod model;
mod printing;
pub mod recording;
mod start;
pub mod status;
pub mod stream;
mod tally;
pub mod timeline;

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::{LazyLock, Once};
use std::time::Duration;

use crosswarp::check::Surroundings;
use crosswarp::{Call, Control, Device, DeviceOptions, Error, ErrorKind, Result, RunOptions};

use crate::checking::Caller;
pub use crate::checking::is_checking;
pub use crate::exit::Pending;
pub use crate::failures::{
    asked_for_error, failed_call, failed_launch, launch_without_kernel, refused_code, refused_launch,
};
pub use crate::messages::{report, say_once};
use crate::model::Model;
pub use crate::start::{is_started, start};
use crate::tally::{Event, record};
pub use crate::tally::{TALLY_VARIABLE, Tally};

/// Has every launch compiled, however small, unless it is empty.
const COMPILE_VARIABLE: &str = "CROSSWARP_ALWAYS_COMPILE";

/// These have the values of `exec`'s options.
pub const THREADS_VARIABLE: &str = "CROSSWARP_THREADS";
pub const TIMEOUT_VARIABLE: &str = "CROSSWARP_TIMEOUT";

fn setting<T: FromStr>(variable: &str) -> Result<Option<T>> {
    let text = std::env::var(variable).ok().filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|_| Error::invalid(format!("{variable} cannot be `{text}`")))).transpose()
}

fn timeout() -> Result<Option<Duration>> {
    static TIMEOUT: LazyLock<Result<Option<Duration>>> = LazyLock::new(|| {
        let timeout = setting(TIMEOUT_VARIABLE)?.map(Duration::try_from_secs_f64).transpose();
        timeout.map_err(|error| Error::invalid(format!("{TIMEOUT_VARIABLE}: {error}")))
    });
    TIMEOUT.clone()
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// The process's device, which is mostly `cpu`. The checker needs no compiler, so under it this is the interpreter.
pub fn device() -> Result<&'static Device> {
    static DEVICE: LazyLock<Result<Device>> = LazyLock::new(|| {
        open().inspect_err(|error| {
            report(error);
            refused_code();
        })
    });
    DEVICE.as_ref().map_err(Error::clone)
}

fn open() -> Result<Device> {
    Model::requested().map_err(Error::invalid).and(timeout())?;
    let mut options = DeviceOptions::default().with_threads(setting(THREADS_VARIABLE)?);
    options.interprets_small_launches = !is_set(COMPILE_VARIABLE);
    let name = match is_on_gpu() {
        _ if is_checking() => "interp",
        // The other libraries compute in the device's memory with the host's own code.
        true if !Model::is_hip() => return Err(Error::invalid("only HIP programs can run with `--device cuda`")),
        true => "cuda",
        false => "cpu",
    };
    Device::open_with(name, &options)
}

/// Whether kernels run on an NVIDIA GPU, whose memory the host cannot address.
fn is_on_gpu() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| is_set(crosswarp::NVIDIA_DRIVER_VARIABLE) && !is_checking());
    *IS_ON
}

/// Runs a launch, under the checker if there is one, and reports what goes wrong.
pub fn run(call: &Call) -> Result<()> {
    run_within(call, Surroundings::default(), None)
}

/// The same, with what else the checker should know. A stream's work has its caller already.
pub fn run_within(call: &Call, surroundings: Surroundings, caller: Option<Caller>) -> Result<()> {
    run_printing(call, surroundings, caller, printing::print)
}

/// The same, where the kernel's text goes to `print`.
pub fn run_printing(
    call: &Call,
    surroundings: Surroundings,
    caller: Option<Caller>,
    print: impl Fn(&[u8]) + Send + Sync + 'static,
) -> Result<()> {
    static FIRST_LAUNCH: Once = Once::new();
    let options = RunOptions::default().with_control(&Control::never_cancelled()).with_print(print);
    let options = options.with_timeout(timeout()?);
    let run = |options| match is_checking() {
        true => checking::run(call, options, surroundings, caller),
        false => call.run_with(&options).inspect_err(report),
    };
    let outcome = match &*recording::REQUEST {
        Some(request) => request.record(call, options, run),
        None => run(options),
    };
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
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        let threads = setting(THREADS_VARIABLE).ok().flatten();
        threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    });
    *CORES
}

/// The size of the largest cache, or 0 if the system does not tell.
pub fn cache_bytes() -> u64 {
    let size = |index| {
        let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
        text.trim().strip_suffix('K')?.parse::<u64>().ok()
    };
    (0..).map_while(size).max().unwrap_or(0) << 10
}
