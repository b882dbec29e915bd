//! `crosswarp test`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crosswarp::{Device, DeviceOptions, Diagnostic, Error, ReadOptions, Result, RunOptions};
use crosswarp_job::{Job, Session, find_jobs, write_whole};
use itertools::Itertools;
use parking_lot::Mutex;

use crate::options::DeviceArgs;
use crate::status::Status;
use crate::terminal::{BAD, GOOD, say};
use crate::{junit, progress};

/// How much of what a job prints is kept.
const PRINTED_BYTES: usize = 64 << 10;

/// Run many jobs, and count those that pass
#[derive(clap::Args)]
pub struct Args {
    /// Job files, and folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub struct Outcome {
    pub path: PathBuf,
    pub status: Status,
    pub problems: Vec<Diagnostic>,
    pub printed: String,
    pub time: Duration,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = args.device.run_options();
    let jobs = collect_jobs(&args.paths)?;
    let device = args.device.open(DeviceOptions::default())?;
    let mut outcomes = Vec::new();
    for path in jobs {
        let outcome = test(path, &device, &options);
        show(&outcome)?;
        if outcome.status == Status::Interrupted {
            return Ok(outcome.status);
        }
        outcomes.push(outcome);
    }
    let passed = outcomes.iter().filter(|outcome| outcome.status == Status::Passed).count();
    say(format!("{passed} passed, {} failed", outcomes.len() - passed))?;
    if let Some(path) = &args.junit {
        let folder = path.with_file_name(".");
        std::fs::create_dir_all(folder.components().as_path()).map_err(|error| Error::io("create", &folder, &error))?;
        write_whole(path, junit::render(device.name(), &outcomes).as_bytes())?;
    }
    Ok(outcomes.iter().map(|outcome| outcome.status).fold(Status::Passed, Status::max))
}

/// Finding no job is refused: it is likelier a slip than a success.
fn collect_jobs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = paths.iter().map(|path| find_jobs(path)).flatten_ok().collect::<Result<Vec<_>>>()?;
    if found.is_empty() {
        return Err(Error::invalid(format!(
            "no job file is under {}",
            paths.iter().map(|path| path.display()).join(", ")
        )));
    }
    Ok(found.into_iter().unique().collect())
}

fn test(path: PathBuf, device: &Device, options: &RunOptions) -> Outcome {
    let start = Instant::now();
    let printed = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&printed);
    let options = options.clone().with_print(move |text| {
        let mut kept = sink.lock();
        let room = PRINTED_BYTES - kept.len();
        kept.extend(text.iter().take(room));
    });
    let (status, problems) = match mismatches(&path, device, &options) {
        Ok(mismatches) => (Status::of_mismatches(&mismatches), mismatches),
        Err(error) => (Status::of(&error), vec![error.diagnostic().clone()]),
    };
    let printed = String::from_utf8_lossy(&printed.lock()).into_owned();
    Outcome { path, status, problems, printed, time: start.elapsed() }
}

fn mismatches(path: &Path, device: &Device, options: &RunOptions) -> Result<Vec<Diagnostic>> {
    let job = Job::load(path)?;
    let instances = job.load_modules(device, &ReadOptions::default().with_limits(options))?;
    let session = Session::with_limits(&job, &instances, device, options)?;
    progress::run(&session, options)?;
    session.compare()
}

fn show(outcome: &Outcome) -> Result<()> {
    let (style, word) = if outcome.status == Status::Passed { (GOOD, "ok") } else { (BAD, "FAILED") };
    say(format!("{style}{word:6}{style:#} {} ({:.1?})", outcome.path.display(), outcome.time))?;
    if outcome.status != Status::Passed && !outcome.printed.is_empty() {
        say(outcome.printed.trim_end())?;
    }
    outcome.problems.iter().try_for_each(|problem| say(problem.colored()))
}
