//! Giving up on work that cannot be stopped at any moment, such as a call of LLVM.
//!
//! The work gets a thread of its own. A caller that gives up *abandons* it, and it ends at its next stage.

#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::io::Write;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::RwLock;

use crate::DefaultFloatMode;

const POLL: Duration = Duration::from_millis(10);
/// How long abandoned work gets to end its child process and remove its files.
const GRACE: Duration = Duration::from_millis(100);
const STACK_BYTES: usize = 64 << 20;

/// Each thread that is inside another's compiler holds this for reading.
static COMPILERS: RwLock<()> = RwLock::new(());
/// The last process to abandon work. One that is forked from it has none of its threads.
static ABANDONING_PROCESS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IS_ABANDONED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// The result of `work`, or `None` soon after `gives_up` first holds. Fails if no thread can be started.
pub fn interruptible<T: Send + 'static>(
    mut gives_up: impl FnMut() -> bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<Option<T>> {
    let (running, ended) = mpsc::channel::<()>();
    let abandoned = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&abandoned);
    let builder = std::thread::Builder::new().name("crosswarp-compile".to_owned()).stack_size(STACK_BYTES);
    let thread = builder.spawn(move || {
        let (_running, _mode) = (running, DefaultFloatMode::enter());
        IS_ABANDONED.with(|cell| _ = cell.set(flag));
        work()
    })?;
    while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
        if gives_up() {
            abandoned.store(true, Ordering::SeqCst);
            if ended.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
                ABANDONING_PROCESS.store(std::process::id(), Ordering::SeqCst);
                // SAFETY: the handler takes nothing. It runs before the destructors that have been registered so far.
                unsafe { libc::atexit(wait_for_compilers) };
            }
            return Ok(None);
        }
    }
    Ok(Some(thread.join().unwrap_or_else(|panic| resume_unwind(panic))))
}

/// Whether this thread does [`interruptible`] work whose result nobody waits for.
pub fn is_abandoned() -> bool {
    IS_ABANDONED.with(|cell| cell.get().is_some_and(|flag| flag.load(Ordering::SeqCst)))
}

/// Calls a compiler that is written in C++, unless the work is abandoned. If it is abandoned later, `exit` waits for
/// the call, since it would destroy that compiler's static objects.
pub fn call_compiler<T>(call: impl FnOnce() -> T) -> Option<T> {
    let _inside = COMPILERS.read_recursive();
    (!is_abandoned()).then(call)
}

/// Ends the process at once if `exit` would wait for a compiler. No exit handler then runs.
pub fn exit_if_compiling(status: u8) {
    if COMPILERS.is_locked() {
        drop(std::io::stdout().flush());
        // SAFETY: any thread may end the process.
        unsafe { libc::_exit(status.into()) }
    }
}

extern "C" fn wait_for_compilers() {
    while ABANDONING_PROCESS.load(Ordering::SeqCst) == std::process::id() && COMPILERS.is_locked() {
        std::thread::sleep(POLL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caller_returns_while_the_work_is_stuck_and_the_work_then_skips_the_compiler() {
        let ((release, released), (report, reported)) = (mpsc::channel(), mpsc::channel());
        let work = move || released.recv().map(|()| report.send(call_compiler(|| "compiled")));
        assert!(interruptible(|| true, work).unwrap().is_none());
        release.send(()).unwrap();
        assert_eq!(reported.recv(), Ok(None));
        assert_eq!(interruptible(|| false, || call_compiler(|| 7)).unwrap(), Some(Some(7)));
    }
}
