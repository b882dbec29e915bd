//! `crosswarp exec`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use crosswarp::{Error, Result};
use crosswarp_guest::FINDINGS_VARIABLE;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::drivers;
use crate::status::Status;
use crate::terminal::{self, BAD, GOOD};

/// Run an unmodified CUDA or OpenCL program, with this machine's CPU as its accelerator
#[derive(clap::Args)]
pub struct Args {
    /// Run its kernels under the checker, and fail if that finds anything
    #[arg(long)]
    check: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Gives the program's exit status.
pub fn run(args: &Args) -> Result<u8> {
    let folder = tempfile::Builder::new().prefix("crosswarp-exec-").tempdir();
    let folder = folder.map_err(|error| Error::io("make a folder in", &std::env::temp_dir(), &error))?;
    let (program, findings) = (Path::new(&args.command[0]), folder.path().join("findings"));
    let mut command = Command::new(program);
    command.args(&args.command[1..]);
    drivers::offer(folder.path(), &mut command)?;
    if args.check {
        File::create(&findings).map_err(|error| Error::io("create", &findings, &error))?;
        command.env(FINDINGS_VARIABLE, &findings);
    }

    let status = supervise(&mut command).map_err(|error| Error::io("run", program, &error))?;
    // As a shell reports a signal.
    let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or_default() as u8;
    if !args.check {
        return Ok(status);
    }
    let found = fs::read_to_string(&findings).map_err(|error| Error::io("read", &findings, &error))?.lines().count();
    let style = if found == 0 { GOOD } else { BAD };
    terminal::remark(format!("crosswarp: {style}{}{style:#}", terminal::count(found, "finding")));
    Ok(if status == 0 && found > 0 { Status::Failed as u8 } else { status })
}

/// Runs the program to its end, and passes on the signals that other processes send us. The terminal's reach it anyway.
fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGCHLD])?;
    let mut child: Child = command.spawn()?;
    // Only now, so that the program inherits those that we were told to ignore.
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2]
        .into_iter()
        .try_for_each(|signal| signals.add_signal(signal))?;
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
