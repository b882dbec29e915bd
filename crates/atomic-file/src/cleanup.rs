//! Removing unfinished files when the process is ended.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use parking_lot::Mutex;

const SIGNALS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// The files to remove, since a signal handler can take no lock. Whoever swaps a path out of its slot owns it.
static PATHS: [AtomicPtr<c_char>; 256] = [const { AtomicPtr::new(null_mut()) }; _];

/// The slots that are in use. The handlers are installed while there is any.
static TAKEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// While this lives, a file is removed at `exit`, and by those of [`SIGNALS`] that would end the process.
pub struct Cleanup {
    slot: usize,
}

impl Cleanup {
    pub fn new(path: &Path) -> io::Result<Self> {
        static AT_EXIT: Once = Once::new();
        // SAFETY: the function may run at any time.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(remove_all) });
        let (path, mut taken) = (CString::new(path.as_os_str().as_bytes())?, TAKEN.lock());
        let slot = (0..PATHS.len()).find(|slot| !taken.contains(slot));
        let slot = slot.ok_or_else(|| io::Error::other("too many files are being written at once"))?;
        PATHS[slot].store(path.into_raw(), SeqCst);
        taken.push(slot);
        replace_handlers(libc::SIG_DFL, own_handler());
        Ok(Self { slot })
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let mut taken = TAKEN.lock();
        let path = PATHS[self.slot].swap(null_mut(), SeqCst);
        if !path.is_null() {
            // SAFETY: it came from `into_raw`, and the swap has made it ours.
            drop(unsafe { CString::from_raw(path) });
        }
        taken.retain(|&slot| slot != self.slot);
        if taken.is_empty() {
            replace_handlers(own_handler(), libc::SIG_DFL);
        }
    }
}

/// Leaves alone a signal that the program ignores or handles itself.
fn replace_handlers(old: libc::sighandler_t, new: libc::sighandler_t) {
    for signal in SIGNALS {
        // SAFETY: `sigaction` is plain data, and both handlers are valid for any of these signals.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            if libc::sigaction(signal, null(), &mut current) == 0 && current.sa_sigaction == old {
                libc::signal(signal, new);
            }
        }
    }
}

fn own_handler() -> libc::sighandler_t {
    extern "C" fn remove_and_die(signal: c_int) {
        remove_all();
        // SAFETY: both calls are allowed in a signal handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    remove_and_die as *const () as libc::sighandler_t
}

extern "C" fn remove_all() {
    for path in PATHS.iter().map(|slot| slot.swap(null_mut(), SeqCst)).filter(|path| !path.is_null()) {
        // SAFETY: the swap has made this C string ours, and `unlink` is allowed in a signal handler.
        unsafe { libc::unlink(path) };
    }
}
