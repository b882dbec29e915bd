//! Running a program's launches under the checker.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

use crosswarp::{Call, Checker, Finding, Result, RunOptions};
use parking_lot::Mutex;

use crate::messages::{report, say_once, show};

/// Turns the checker on, and names a file to which each process adds a line for each of its findings.
pub const FINDINGS_VARIABLE: &str = "CROSSWARP_FINDINGS";

static FINDINGS_FILE: LazyLock<Option<OsString>> =
    LazyLock::new(|| std::env::var_os(FINDINGS_VARIABLE).filter(|path| !path.is_empty()));

/// Whether launches run under the checker.
pub fn is_checking() -> bool {
    FINDINGS_FILE.is_some()
}

pub(crate) fn run(call: &Call, options: RunOptions) -> Result<()> {
    static CHECKER: LazyLock<Checker> = LazyLock::new(Checker::new);
    static SHOWN: Mutex<usize> = Mutex::new(0);

    let outcome = call.run_with(&options.with_checker(&CHECKER));
    let mut shown = SHOWN.lock();
    for finding in CHECKER.findings().iter().skip(*shown) {
        show(finding.diagnostic());
        record(finding);
        *shown += 1;
    }
    outcome.inspect_err(|error| {
        if error.fault().and_then(Finding::of_fault).is_none() {
            report(error);
        }
    })
}

fn record(finding: &Finding) {
    let Some(path) = &*FINDINGS_FILE else { return };
    let line = format!("{}\n", finding.kind);
    if let Err(error) = File::options().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes())) {
        say_once(format_args!("cannot record a finding in {}: {error}", path.display()));
    }
}
