//! Tests that run the `crosswarp` command as a user does.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod check;
mod clang;
mod commands;
mod cuda_device;
mod data;
mod dpu;
mod faults;
mod files;
mod first_run;
mod job_file;
mod opencl;
mod pipeline;
mod profile;
mod ptx;

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The devices that need no accelerator.
const DEVICES: [&str; 2] = ["cpu", "interp"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap()
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crosswarp"));
    command.current_dir(folder).args(args).env("NO_COLOR", "1");
    command.env("CROSSWARP_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn crosswarp(folder: impl AsRef<Path>, args: &[&str]) -> Ran {
    command(folder.as_ref(), args).output().unwrap().into()
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// All that it wrote, unless it ended with `status` and wrote each of `mentions`.
    fn objection(&self, status: i32, mentions: &[impl AsRef<str>]) -> Option<String> {
        let output = format!("{}{}", self.stdout, self.stderr);
        let missing: Vec<&str> = mentions.iter().map(AsRef::as_ref).filter(|&word| !output.contains(word)).collect();
        (self.status != Some(status) || !missing.is_empty())
            .then(|| format!("wanted status {status}, got {:?}; missing {missing:?}\n{output}", self.status))
    }

    #[track_caller]
    fn check(self, status: i32, mentions: &[&str]) -> Self {
        let objection = self.objection(status, mentions);
        assert!(objection.is_none(), "{}", objection.unwrap_or_default());
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A folder with these files, and a copy of the kernels of `tests/jobs/format`.
fn scratch(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::copy(format_jobs().join("kernels.cwir"), folder.path().join("kernels.cwir")).unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn format_jobs() -> PathBuf {
    root().join("tests/jobs/format")
}

/// A `[[launch]]` table for one group.
fn launch(module: &str, kernel: &str, threads: u32, args: &str) -> String {
    format!("[[launch]]\nmodule = '{module}'\nkernel = '{kernel}'\ngrid = [1]\nblock = [{threads}]\nargs = [{args}]\n")
}
