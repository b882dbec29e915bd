//! `crosswarp bench`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crosswarp::{DeviceOptions, ReadOptions, Result, RunOptions};
use crosswarp_job::{Job, Session};
use serde::Serialize;

use crate::options::DeviceArgs;
use crate::progress;
use crate::status::Status;
use crate::terminal::{self, say, say_json};

const LEAST_PASSES: usize = 7;
const MOST_PASSES: usize = 1001;
/// Short passes are repeated until they have taken this long together.
const LEAST_TIME: Duration = Duration::from_millis(250);

/// Time a job's compiling and its launches
#[derive(clap::Args)]
pub struct Args {
    /// The job file
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
    /// How many passes over the launches to time [default: 7, or more if they are short]
    #[arg(long, value_name = "N")]
    passes: Option<NonZeroUsize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    device: &'a str,
    compile_seconds: f64,
    run_seconds: f64,
    fastest_seconds: f64,
    slowest_seconds: f64,
    passes: usize,
    launches: u64,
    failed_expectations: usize,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = args.device.run_options().with_print(|_| {});
    let job = Job::load(&args.job)?;
    let device = args.device.open(DeviceOptions::default().without_cache())?;
    let (instances, reading) =
        timed(|| job.load_modules(&device, &ReadOptions::default().with_limits(&options).without_cache()))?;
    let session = Session::with_limits(&job, &instances, &device, &options)?;
    let ((), compiling) = timed(|| session.compile(&options))?;

    // The first run has fresh buffers, so it is the one to compare. It is also the warm-up.
    progress::run(&session, &options)?;
    let mismatches = session.compare()?;
    mismatches.iter().for_each(terminal::report);

    let times = time_passes(&session, &options, args.passes)?;
    let (passes, compile) = (times.len(), reading + compiling);
    let (fastest, median, slowest) = (times[0], (times[(passes - 1) / 2] + times[passes / 2]) / 2, times[passes - 1]);
    if args.json {
        say_json(&Report {
            device: device.name(),
            compile_seconds: compile.as_secs_f64(),
            run_seconds: median.as_secs_f64(),
            fastest_seconds: fastest.as_secs_f64(),
            slowest_seconds: slowest.as_secs_f64(),
            passes,
            launches: session.launches(),
            failed_expectations: mismatches.len(),
        })?;
    } else {
        say(format!("device   {}: {}", device.name(), device.description()))?;
        say(format!("compile  {compile:.2?} with a cold cache"))?;
        say(format!("run      {median:.2?}, the median of {passes} (from {fastest:.2?} to {slowest:.2?})"))?;
    }
    Ok(Status::of_mismatches(&mismatches))
}

/// The time of each pass, sorted. There is at least one.
fn time_passes(session: &Session<'_>, options: &RunOptions, passes: Option<NonZeroUsize>) -> Result<Vec<Duration>> {
    let (least, most) = passes.map_or((LEAST_PASSES, MOST_PASSES), |passes| (passes.get(), passes.get()));
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < least || (times.len() < most && start.elapsed() < LEAST_TIME) {
        times.push(timed(|| session.run(options))?.1);
    }
    times.sort_unstable();
    Ok(times)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}
