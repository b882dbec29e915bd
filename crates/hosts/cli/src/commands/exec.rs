//! `crosswarp exec`.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use crosswarp::{Error, Result};
use crosswarp_api::checking::{KEEP_GOING_VARIABLE, SUPPRESS_VARIABLE};
use crosswarp_api::model::{MODEL_VARIABLE, Model};
use crosswarp_api::{TALLY_VARIABLE, THREADS_VARIABLE, TIMEOUT_VARIABLE, Tally};
use crosswarp_stand_ins::CHECK_VARIABLE;
use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::drivers;
use crate::findings::{self, FindingArgs};
use crate::options::parse_seconds;
use crate::recording::RecordingArgs;
use crate::status::Status;
use crate::terminal::{self, BAD, GOOD};

const INCOMPLETE: &str = "not all of the program's kernels could run";

/// Run an unmodified CUDA, HIP, OpenCL or UPMEM program, with this machine's CPU as its accelerator
#[derive(clap::Args)]
#[command(mut_group("findings", |group| group.requires("check")))]
pub struct Args {
    /// Run its kernels under the checker, and fail if that finds anything
    #[arg(long)]
    check: bool,
    /// Write the findings as one JSON object
    #[arg(long, value_name = "FILE", requires = "check")]
    json: Option<PathBuf>,
    #[command(flatten)]
    findings: FindingArgs,
    #[command(flatten)]
    recording: RecordingArgs,
    /// The GPU that the device claims to be, such as sm_90 or gfx1100 [default: what the program is built for, or sm_80 and gfx942]
    #[arg(long, value_name = "NAME", value_parser = |name: &str| Model::named(name).map(|model| model.name))]
    gpu: Option<&'static str>,
    /// Where kernels run; `cuda` is for HIP programs, on an NVIDIA GPU
    #[arg(long, value_name = "NAME", default_value = "cpu", value_parser = ["cpu", "cuda"])]
    device: String,
    /// How many threads run a launch [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Fail a launch that takes longer than this; compiling counts
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Gives the program's exit status.
pub fn run(args: &Args) -> Result<u8> {
    let folder = tempfile::Builder::new().prefix("crosswarp-exec-").tempdir();
    let folder = folder.map_err(|error| Error::io("make a folder in", &std::env::temp_dir(), &error))?;
    let (program, tally) = (Path::new(&args.command[0]), folder.path().join("tally"));
    let mut command = Command::new(program);
    command.args(&args.command[1..]);
    drivers::offer(folder.path(), &mut command)?;
    if args.device == "cuda" {
        drivers::keep_nvidia_driver(folder.path(), &mut command)?;
    }
    File::create(&tally).map_err(|error| Error::io("create", &tally, &error))?;
    command.env(TALLY_VARIABLE, &tally);
    command.envs(args.gpu.map(|name| (MODEL_VARIABLE, name)));
    command.envs(args.threads.map(|threads| (THREADS_VARIABLE, threads.to_string())));
    command.envs(args.timeout.map(|timeout| (TIMEOUT_VARIABLE, timeout.as_secs_f64().to_string())));
    command.envs(args.findings.suppressions()?.1.map(|text| (SUPPRESS_VARIABLE, text)));
    command.envs(args.findings.keep_going.then_some((KEEP_GOING_VARIABLE, "1")));
    args.recording.request(folder.path(), &mut command)?;
    // An `exec --check` further out covers this program too.
    let is_checking = args.check || crosswarp_api::is_checking();
    if is_checking {
        command.env(CHECK_VARIABLE, "1");
    }

    let status = supervise(&mut command).map_err(|error| Error::io("run", program, &error))?;
    // As a shell reports a signal.
    let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or_default() as u8;
    let tally = Tally::read(&tally).map_err(|error| Error::io("read", &tally, &error))?;
    args.recording.report(folder.path(), &tally.timings)?;
    let (own, errors) = (summarise(&tally, is_checking), Vec::from_iter(tally.is_incomplete.then_some(INCOMPLETE)));
    args.findings.write(&tally.findings, &errors)?;
    if let Some(path) = &args.json {
        let (findings, launches, completed) = (&tally.findings, tally.launches, !tally.is_incomplete);
        let report =
            serde_json::json!({ "findings": findings, "launches": launches, "completed": completed, "errors": errors });
        findings::write(path, &format!("{report:#}\n"))?;
    }
    Ok(if status == 0 { own as u8 } else { status })
}

fn summarise(tally: &Tally, is_checking: bool) -> Status {
    let status = match tally {
        Tally { is_incomplete: true, .. } => Status::Refused,
        Tally { findings, .. } if !findings.is_empty() => Status::Failed,
        _ => Status::Passed,
    };
    let launches = format!("{} launch{} checked", tally.launches, if tally.launches == 1 { "" } else { "es" });
    let parts = [
        is_checking.then_some(launches),
        (is_checking && (!tally.findings.is_empty() || !tally.is_incomplete))
            .then(|| terminal::count(tally.findings.len(), "finding")),
        tally.is_incomplete.then(|| INCOMPLETE.to_owned()),
    ];
    let (summary, style) = (parts.into_iter().flatten().join(", "), if status == Status::Passed { GOOD } else { BAD });
    if !summary.is_empty() {
        terminal::remark(format!("crosswarp: {style}{summary}{style:#}"));
    }
    status
}

/// Runs the program to its end, and passes on the signals that other processes send us. The terminal's reach it anyway.
fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    // A signal that we were told to ignore gets no handler, so that the program ignores it too.
    let passed_on = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().filter(|&it| !is_ignored(it));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(passed_on.chain([SIGCHLD]))?;
    let mut child: Child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        let from_processes = signals.wait().filter(|signal| signal.si_code <= 0 && signal.si_signo != SIGCHLD);
        for signal in from_processes.filter_map(|signal| Signal::from_named_raw(signal.si_signo)) {
            kill_process(Pid::from_child(&child), signal)?;
        }
    }
}

fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
