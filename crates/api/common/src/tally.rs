//! What became of a program's launches. Each of its processes adds to one file, from which `exec` takes its status.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use crate::messages::say_once;

/// Names the file, which gets a byte for each [`Event`].
pub const TALLY_VARIABLE: &str = "CROSSWARP_TALLY";

#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Event {
    /// Without the checker, only a process's first is recorded.
    Launch = b'L',
    /// One of the checker's, or a fault or a failed call under it.
    Finding = b'F',
    /// Work that a GPU would have done, and Crosswarp did not.
    RefusedWork = b'W',
    /// Code that a GPU would have loaded. The program may have other code to fall back on.
    RefusedCode = b'C',
}

pub(crate) fn record(event: Event) {
    static FILE: LazyLock<Option<OsString>> = LazyLock::new(|| std::env::var_os(TALLY_VARIABLE));
    let Some(path) = &*FILE else { return };
    // It is opened each time, since a program may close descriptors that it does not know.
    if let Err(error) = File::options().append(true).open(path).and_then(|mut file| file.write_all(&[event as u8])) {
        say_once(format_args!("cannot record a result in {}: {error}", path.display()));
    }
}

/// The results of a whole program.
pub struct Tally {
    /// It is exact under the checker.
    pub launches: usize,
    pub findings: usize,
    /// Whether Crosswarp left out work that a GPU would have done.
    pub is_incomplete: bool,
}

impl Tally {
    pub fn read(path: &Path) -> std::io::Result<Self> {
        let events = std::fs::read(path)?;
        let count = |event: Event| events.iter().filter(|&&byte| byte == event as u8).count();
        let launches = count(Event::Launch);
        let is_incomplete = count(Event::RefusedWork) > 0 || (count(Event::RefusedCode) > 0 && launches == 0);
        Ok(Self { launches, findings: count(Event::Finding), is_incomplete })
    }
}
