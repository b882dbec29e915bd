//! Keeping all buffers together within the machine's memory.

use std::sync::atomic::{AtomicU64, Ordering};

use super::mapping::page_bytes;

/// A share of the machine's memory. Buffers that together pass it would have the system end the process.
pub struct Claim(u64);

static CLAIMED: AtomicU64 = AtomicU64::new(0);

impl Claim {
    pub fn new(size: u64) -> Result<Self, String> {
        let (claim, others, limit) = (Self(size), CLAIMED.fetch_add(size, Ordering::Relaxed), physical_bytes());
        if size > limit {
            Err(format!("this machine has {limit} bytes of memory"))
        } else if size > 0 && others + size > limit {
            Err(format!("this machine has {limit} bytes of memory, and other buffers take {others}"))
        } else {
            Ok(claim)
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.fetch_sub(self.0, Ordering::Relaxed);
    }
}

/// The size of the machine's memory, which all buffers together must fit in.
pub fn physical_bytes() -> u64 {
    // SAFETY: `sysconf` only answers a question.
    (unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as u64).saturating_mul(page_bytes())
}
