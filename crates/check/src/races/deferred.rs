//! Reads of shared memory that are not in the history yet.
//!
//! Between two barriers most of it is only read. Such a read races with nothing so far, and is just logged. It goes into
//! the history if a write to its zone follows before the next barrier.

use std::ops::Range;

use crosswarp_interp::Lanes;
use crosswarp_ir::Space;

use super::history::Record;

/// Beyond so many, reads are not deferred.
const MOST_READS: usize = 1 << 14;

/// Shared memory is cut into 64 zones, so that a word is a set of them.
#[derive(Default)]
pub struct Deferred {
    zone_shift: u32,
    written: u64,
    read: u64,
    reads: Vec<Read>,
    offsets: Vec<u32>,
}

struct Read {
    zones: u64,
    /// That of lane 0.
    record: Record,
    bytes: u32,
    lanes: Lanes,
    /// Where the offset of lane 0 is.
    start: usize,
}

impl Deferred {
    pub fn new(shared_bytes: u32) -> Self {
        Self { zone_shift: shared_bytes.div_ceil(64).next_power_of_two().ilog2(), ..Self::default() }
    }

    /// All zones, if the extent is not known.
    #[inline]
    pub fn zones(&self, extent: Option<Range<u64>>) -> u64 {
        let zone = |address: u64| ((address - Space::SHARED_WINDOW) >> self.zone_shift).min(63);
        extent.map_or(u64::MAX, |extent| u64::MAX << zone(extent.start) & u64::MAX >> (63 - zone(extent.end - 1)))
    }

    /// Logs a read, and says so, if it cannot race with an earlier access.
    #[inline]
    pub fn read(&mut self, zones: u64, record: Record, bytes: u32, lanes: Lanes, addresses: &[u64]) -> bool {
        let is_safe = zones & self.written == 0 && self.reads.len() < MOST_READS;
        if is_safe {
            self.reads.push(Read { zones, record, bytes, lanes, start: self.offsets.len() });
            self.offsets.extend(addresses.iter().map(|&address| address as u32));
            self.read |= zones;
        }
        is_safe
    }

    /// Hands over the reads that a write might race with: the record of lane 0, the size, the lanes and their offsets.
    #[inline]
    pub fn write(&mut self, zones: u64, mut remember: impl FnMut(Record, u32, Lanes, &[u32])) {
        if self.read & zones & !self.written != 0 {
            for Read { record, bytes, lanes, start, .. } in self.reads.extract_if(.., |read| read.zones & zones != 0) {
                remember(record, bytes, lanes, &self.offsets[start..]);
            }
        }
        self.written |= zones;
    }

    /// A barrier has ordered all accesses so far.
    pub fn clear(&mut self) {
        (self.written, self.read) = (0, 0);
        self.reads.clear();
        self.offsets.clear();
    }
}
