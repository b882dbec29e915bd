//! A program may exit with work pending on our threads, and LLVM must not be torn down under that.

#![allow(unsafe_code)]

use std::sync::Once;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(10);

static PROCESS: AtomicU32 = AtomicU32::new(0);
static PENDING: AtomicUsize = AtomicUsize::new(0);

/// While one lives, the process waits a while before it exits. The device must be open, so that LLVM ends after that.
pub struct Pending(());

impl Pending {
    pub fn begin() -> Self {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            PROCESS.store(std::process::id(), Ordering::Relaxed);
            // SAFETY: the C library calls the function no later than this library is unloaded.
            unsafe { libc::atexit(wait) };
        });
        PENDING.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        PENDING.fetch_sub(1, Ordering::SeqCst);
    }
}

extern "C" fn wait() {
    // A forked process has none of the threads that would do the work.
    if std::process::id() != PROCESS.load(Ordering::Relaxed) {
        return;
    }
    let deadline = Instant::now() + LONGEST_WAIT;
    while PENDING.load(Ordering::SeqCst) > 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    if PENDING.load(Ordering::SeqCst) > 0 && crate::is_checking() {
        crate::say_once("the program ended before its launches had been checked; have it wait for them");
        crate::refused_launch();
    }
}
