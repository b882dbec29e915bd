//! Failures that a program only hears of as a code, which it may ignore.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::is_checking;
use crate::messages::write_once;
use crate::tally::{Event, record};

static HAS_REFUSED_CODE: AtomicBool = AtomicBool::new(false);

/// Notes that Crosswarp cannot load a module or a library that a GPU could.
pub fn refused_code() {
    if !HAS_REFUSED_CODE.swap(true, Ordering::Relaxed) {
        record(Event::RefusedCode);
    }
}

/// Notes that Crosswarp cannot run a launch that a GPU could.
pub fn refused_launch() {
    record(Event::RefusedWork);
}

/// Notes a launch of a kernel that does not exist. After [`refused_code`], that is our doing.
pub fn launch_without_kernel() {
    if HAS_REFUSED_CODE.load(Ordering::Relaxed) {
        refused_launch();
    }
}

/// Notes that a launch, a copy or a free failed as it would on a GPU. Under the checker that is a finding.
pub fn failed_call(function: &str, error: impl Display) {
    if is_checking() && write_once(format!("crosswarp: error: `{function}` failed with {error} [failed-call]\n")) {
        record(Event::Finding);
    }
}
