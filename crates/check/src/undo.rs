//! Taking back what a launch has written.

use std::ops::Range;

use crosswarp_runtime::{Pinned, Region};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::ByteSet;
use crate::byte_set::PAGE_BYTES;

/// What pages held before the launch, by the first address of a buffer in each. A page of zeros takes no room.
/// Workers rarely meet in one shard.
#[derive(Default)]
pub struct Originals([Mutex<FxHashMap<u64, Box<[u64]>>>; 31]);

/// The part of a buffer that is in the page of an address.
pub fn page_of(buffer: &Range<u64>, address: u64) -> Range<u64> {
    let start = address / PAGE_BYTES * PAGE_BYTES;
    start.max(buffer.start)..(start + PAGE_BYTES).min(buffer.end)
}

impl Originals {
    /// Each worker calls this before it first writes to a page.
    pub fn keep(&self, region: Region<'_>, page: Range<u64>) {
        self.0[(page.start / PAGE_BYTES) as usize % self.0.len()].lock().entry(page.start).or_insert_with(|| {
            let (whole, rest) = ((page.end - page.start) as usize / 8, (page.end - page.start) % 8);
            let mut words = vec![0; whole + 1];
            region.load_row(page.start, 8, 8, &mut words[..whole]);
            words[whole] = (rest > 0).then(|| region.load(page.end - rest, rest as u32)).flatten().unwrap_or_default();
            if words.iter().all(|&word| word == 0) { Box::default() } else { words.into() }
        });
    }

    /// Restores only these bytes, since the host may have changed their neighbours.
    pub fn restore(&self, memory: &Pinned<'_>, written: &ByteSet) {
        for (start, words) in self.0.iter().flat_map(|shard| std::mem::take(&mut *shard.lock())) {
            let Some(region) = memory.find(start) else { continue };
            for address in written.runs(page_of(&(start..region.start() + region.size()), start)).into_iter().flatten()
            {
                let (word, byte) = (words.get((address - start) as usize / 8), (address - start) as usize % 8);
                region.store(address, 1, word.map_or(0, |word| word.to_le_bytes()[byte].into()));
            }
        }
    }
}
