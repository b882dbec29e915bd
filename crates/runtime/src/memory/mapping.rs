//! Anonymous mappings, placed far apart so that a wrong index finds nothing rather than a neighbour.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use super::{ALIGNMENT, Placement};

/// Addresses that Linux leaves alone: above a fixed executable's heap, and below a relocated one.
const ARENA: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;
const WIDEST_SPACING: u64 = 64 << 30;
const FOUR_GIB: u64 = 1 << 32;
const HUGE_PAGE: u64 = 2 << 20;

/// The address space belongs to the process, so every device shares this.
static PLOTS: Mutex<Plots> = Mutex::new(Plots { taken: BTreeMap::new(), cursor: ARENA.start, count: 0 });

pub struct Mapping {
    plot: Option<u64>,
    base: u64,
    length: usize,
    start: u64,
}

impl Mapping {
    pub fn new(size: u64, placement: Placement) -> Result<Self, String> {
        let align = placement.alignment();
        // The system may ignore the hint, so there is room to find the right start wherever the mapping lands.
        let mut plots = PLOTS.lock();
        let lead = if placement.straddles_4gib { FOUR_GIB } else { plots.stagger() };
        let length = lead + align + size;
        let plot = plots.take(length);
        drop(plots);

        let mut mapping = Self { plot, base: 0, length: length as usize, start: 0 };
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

    /// How many there are in the process.
    pub fn count() -> usize {
        PLOTS.lock().taken.len()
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

pub fn page_bytes() -> u64 {
    // SAFETY: `sysconf` only answers a question.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

fn map(hint: u64, length: usize) -> Result<u64, String> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without `MAP_FIXED`, no existing mapping is touched.
    let base = unsafe { libc::mmap(hint as *mut _, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if base == libc::MAP_FAILED { Err(std::io::Error::last_os_error().to_string()) } else { Ok(base as u64) }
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
