//! Starting the driver in a process.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::Result;
use crate::status::{NO_DEVICE, NOT_INITIALIZED};

static STARTED: Once = Once::new();
/// A process that is forked after the start has none of our threads. As on a GPU, it cannot use the driver.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

pub fn start() -> Result {
    crate::device().or(Err(NO_DEVICE))?;
    STARTED.call_once(watch_for_forks);
    NOT_INITIALIZED.unless(is_started())
}

pub fn is_started() -> bool {
    STARTED.is_completed() && !IS_FORKED.load(Ordering::Relaxed)
}

#[allow(unsafe_code)]
fn watch_for_forks() {
    extern "C" fn in_child() {
        IS_FORKED.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only sets a flag.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}
