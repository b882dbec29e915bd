//! What the machine says of itself.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::time::Instant;

/// The clock of profiling and of the timers, in nanoseconds.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Programs take 0 for a time that was not measured.
    START.elapsed().as_nanos() as u64 + 1
}

/// The clock of the first core, or 0 if the system does not tell.
pub fn megahertz() -> u32 {
    let text = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let stated = text.lines().find_map(|line| line.strip_prefix("cpu MHz")?.split_once(':')?.1.trim().parse().ok());
    stated.map_or(0, |megahertz: f64| megahertz as u32)
}

/// The size of this thread's stack, or 0 if the system does not tell.
pub fn stack_bytes() -> usize {
    fn ask() -> usize {
        let (mut attributes, mut bytes) = (MaybeUninit::uninit(), 0);
        // SAFETY: the attributes are used only once they have been filled in.
        unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        bytes
    }
    thread_local!(static BYTES: usize = ask());
    BYTES.with(|&bytes| bytes)
}
