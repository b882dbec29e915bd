//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crosswarp::{Control, Device, DeviceOptions, Dim, KernelInfo, Module, ReadOptions, Result, RunOptions, Source};

use crate::status::Status;
use crate::terminal;

/// How long Ctrl-C waits for work that cannot be cancelled, such as writing results.
const GRACE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// Where to run: `cpu` (compiled vector code), `interp` (the reference), `cuda` or `opencl[:PLATFORM]`;
    /// see `crosswarp devices`
    #[arg(short, long, default_value = "cpu")]
    device: String,
    /// How many threads run a launch [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    launch: LaunchArgs,
}

#[derive(clap::Args)]
pub struct LaunchArgs {
    /// Fail a launch, or the reading of a module, that takes longer than this; compiling counts
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

impl DeviceArgs {
    pub fn open(&self, options: DeviceOptions) -> Result<Device> {
        Device::open_with(&self.device, &options.with_threads(self.threads))
    }

    pub fn run_options(&self) -> RunOptions {
        self.launch.run_options()
    }
}

impl LaunchArgs {
    /// Also makes Ctrl-C cancel whatever runs with the result.
    pub fn run_options(&self) -> RunOptions {
        let control = Control::new();
        let options = RunOptions::default().with_control(&control).with_timeout(self.timeout);
        // Should this fail, Ctrl-C still ends the process, only without a word.
        drop(ctrlc::set_handler(move || {
            control.cancel();
            std::thread::sleep(GRACE);
            crosswarp::interrupt::exit_if_compiling(Status::Interrupted as u8);
            std::process::exit(Status::Interrupted as i32);
        }));
        options
    }
}

#[derive(clap::Args)]
pub struct ModuleArgs {
    /// The module's file, or its several files
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Only this kernel
    #[arg(short, long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The group shape to compile for, such as 256 or 16,16 [default: what the kernel requires, or 256]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_dim)]
    pub block: Option<Dim>,
    /// Options for the compiler of a source file, such as -DN=4
    #[arg(last = true, value_name = "COMPILER OPTIONS")]
    pub options: Vec<String>,
}

impl ModuleArgs {
    pub fn read(&self) -> Result<Module> {
        let sources = self.files.iter().map(Source::file).collect::<Result<Vec<_>>>()?;
        Module::read(&sources, &ReadOptions::default().with_compiler_options(&self.options)).inspect(terminal::warn)
    }

    pub fn block_for(&self, kernel: KernelInfo<'_>) -> Dim {
        let usual = kernel.ir().max_threads.unwrap_or(u32::MAX).min(256);
        self.block.or(kernel.ir().required_block.map(Dim::from)).unwrap_or(usual.into())
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn parse_dim(text: &str) -> Result<Dim, String> {
    let sizes = text.split([',', 'x']).map(|size| size.trim().parse()).collect::<Result<Vec<u64>, _>>();
    Dim::try_from(&*sizes.map_err(|error| error.to_string())?).map_err(|error| error.message().to_owned())
}
