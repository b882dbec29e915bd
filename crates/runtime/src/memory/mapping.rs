//! Anonymous mappings, placed far apart so that a wrong index finds nothing rather than a neighbour.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::Placement;
use crate::limits;

/// Addresses that Linux leaves alone: above a fixed executable's heap, and below a relocated one.
const ARENA: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;
const WIDEST_SPACING: u64 = 64 << 30;
const FOUR_GIB: u64 = 1 << 32;
const HUGE_PAGE: u64 = 2 << 20;
const ALIGNMENT: u64 = 256;

/// The address space belongs to the process, so every device shares this.
static PLOTS: Mutex<Plots> = Mutex::new(Plots { taken: BTreeMap::new(), cursor: ARENA.start, count: 0 });

pub struct Mapping {
    plot: Option<u64>,
    base: u64,
    length: usize,
    start: u64,
    _claim: Claim,
}

impl Mapping {
    pub fn new(size: u64, placement: Placement) -> Result<Self, String> {
        if size > limits::ALLOCATION_BYTES {
            return Err(format!("the limit is {} bytes", limits::ALLOCATION_BYTES));
        }
        let claim = Claim::new(if placement.sparse { 0 } else { size })?;
        let align = u64::from(placement.align).next_power_of_two().max(ALIGNMENT);
        // The system may ignore the hint, so there is room to find the right start wherever the mapping lands.
        let mut plots = PLOTS.lock();
        let lead = if placement.straddles_4gib { FOUR_GIB } else { plots.stagger() };
        let length = lead + align + size;
        let plot = plots.take(length);
        drop(plots);

        let mut mapping = Self { plot, base: 0, length: length as usize, start: 0, _claim: claim };
        mapping.base = map(plot.unwrap_or(0), mapping.length)?;
        mapping.start = if placement.straddles_4gib {
            let below = (size / 2).next_multiple_of(align);
            (mapping.base + below).next_multiple_of(FOUR_GIB) - below
        } else {
            (mapping.base + lead).next_multiple_of(align)
        };
        if size >= HUGE_PAGE {
            mapping.advise_pages(placement);
        }
        Ok(mapping)
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    #[cfg(target_os = "linux")]
    fn advise_pages(&self, placement: Placement) {
        let advice = if placement.sparse { libc::MADV_NOHUGEPAGE } else { libc::MADV_HUGEPAGE };
        // SAFETY: the range is ours, and this advice changes no contents. If it is refused, only speed is lost.
        unsafe { libc::madvise(self.base as *mut _, self.length, advice) };
    }

    #[cfg(not(target_os = "linux"))]
    fn advise_pages(&self, _: Placement) {}
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.base != 0 {
            // SAFETY: the range is ours, and neither an allocation nor a pin refers to it any more.
            unsafe { libc::munmap(self.base as *mut _, self.length) };
        }
        if let Some(plot) = self.plot {
            PLOTS.lock().taken.remove(&plot);
        }
    }
}

fn map(hint: u64, length: usize) -> Result<u64, String> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without `MAP_FIXED`, no existing mapping is touched.
    let base = unsafe { libc::mmap(hint as *mut _, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if base == libc::MAP_FAILED { Err(std::io::Error::last_os_error().to_string()) } else { Ok(base as u64) }
}

/// A share of the machine's memory. Buffers that together pass it would have the system end the process.
struct Claim(u64);

static CLAIMED: AtomicU64 = AtomicU64::new(0);

impl Claim {
    fn new(size: u64) -> Result<Self, String> {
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
    let [pages, page_size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    (pages as u64).saturating_mul(page_size as u64)
}

struct Plots {
    /// The start and end of each.
    taken: BTreeMap<u64, u64>,
    /// Goes round the arena, so that a freed address stays invalid for long.
    cursor: u64,
    count: u64,
}

impl Plots {
    /// An offset that keeps the same element of successive buffers out of the same cache sets.
    fn stagger(&mut self) -> u64 {
        self.count += 1;
        self.count * 21 % 256 * ALIGNMENT
    }

    /// The start of an unused range. Plots move closer together as the arena fills.
    fn take(&mut self, length: u64) -> Option<u64> {
        let arena = ARENA.end - ARENA.start;
        let spacing = WIDEST_SPACING.min(arena / (self.taken.len() as u64 * 5 / 4 + 1).next_power_of_two());
        for _ in 0..arena / spacing {
            let start = self.cursor.next_multiple_of(spacing);
            let (end, margin) = (start + length, spacing / 2);
            self.cursor = if end < ARENA.end { end } else { ARENA.start };
            let neighbour = self.taken.range(..end + margin).next_back();
            if end < ARENA.end && neighbour.is_none_or(|(_, &neighbour_end)| neighbour_end + margin <= start) {
                self.taken.insert(start, end);
                return Some(start);
            }
        }
        None
    }
}
