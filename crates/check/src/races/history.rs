//! The accesses that are remembered for each byte.
//!
//! Memory is kept in pages of cells. A page's cells are as wide as the narrowest access to it, and it has records only
//! for the kinds of access that it has had. While each thread keeps to its own element of a row, a page only lists the rows.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::order::Distance;
use crate::Action;

const PAGE_BYTES: u64 = 1024;
const KEPT_PAGES: usize = 64;
const WIDEST_CELL: u32 = 4;
const MOST_ROWS: usize = 32;

/// An access. From the lowest bits up: the low part of its origin's number, the index of its thread, its time, and the
/// rest of that number. So the top 16 bits are nearly always zero. Zero is none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Record(u64);

impl Record {
    const ORIGIN_BITS: u32 = 18;
    const THREAD_SHIFT: u32 = 12;
    const TIME_SHIFT: u32 = 26;
    const REST_SHIFT: u32 = 58;

    /// `None` if the origin or the time is too large to keep. Times start at 1.
    #[inline]
    pub fn new(time: u64, thread: u32, origin: usize) -> Option<Self> {
        let fits = origin >> Self::ORIGIN_BITS == 0 && time >> (Self::REST_SHIFT - Self::TIME_SHIFT) == 0;
        let (rest, low) = (origin as u64 >> Self::THREAD_SHIFT, origin as u64 % (1 << Self::THREAD_SHIFT));
        let bits = rest << Self::REST_SHIFT | time << Self::TIME_SHIFT | u64::from(thread) << Self::THREAD_SHIFT | low;
        fits.then_some(Self(bits))
    }

    /// That of a later thread.
    #[inline]
    pub fn of_lane(self, lane: usize) -> Self {
        Self(self.0 + ((lane as u64) << Self::THREAD_SHIFT))
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.0 == 0
    }

    /// Whether it is none, or of the same thread as `other`, `since` their group has run.
    #[inline]
    fn is_own(self, other: Self, since: u64) -> bool {
        self.is_none() || self.thread() == other.thread() && self.time() >= since
    }

    #[inline]
    pub fn time(self) -> u64 {
        (self.0 % (1 << Self::REST_SHIFT)) >> Self::TIME_SHIFT
    }

    #[inline]
    pub fn thread(self) -> u32 {
        (self.0 as u32 % (1 << Self::TIME_SHIFT)) >> Self::THREAD_SHIFT
    }

    #[inline]
    pub fn origin(self) -> usize {
        ((self.0 >> Self::REST_SHIFT << Self::THREAD_SHIFT) | (self.0 % (1 << Self::THREAD_SHIFT))) as usize
    }
}

/// A record for each cell of a page. Each part takes memory only once it has had something other than zero.
#[derive(Default)]
pub struct Records {
    low: Box<[[u8; 6]]>,
    high: Box<[u16]>,
}

impl Records {
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Record {
        let Some(&[a, b, c, d, e, f]) = self.low.get(cell) else { return Record(0) };
        let high = if cell < self.high.len() { u64::from(self.high[cell]) << 48 } else { 0 };
        Record(u64::from(u32::from_le_bytes([a, b, c, d])) | u64::from(u16::from_le_bytes([e, f])) << 32 | high)
    }

    /// The page has so many `cells`.
    #[inline(always)]
    pub fn set(&mut self, cell: usize, cells: usize, record: Record) {
        let ([a, b, c, d, e, f, ..], high) = (record.0.to_le_bytes(), (record.0 >> 48) as u16);
        if self.low.is_empty() && !record.is_none() {
            self.low = zeros(cells);
        }
        if self.high.is_empty() && high != 0 {
            self.high = zeros(cells);
        }
        if let Some(place) = self.low.get_mut(cell) {
            *place = [a, b, c, d, e, f];
        }
        if let Some(place) = self.high.get_mut(cell) {
            *place = high;
        }
    }
}

#[derive(Default)]
pub struct History {
    pages: IndexMap<u64, Page, FxBuildHasher>,
    /// The index of the page that was used last.
    recent: usize,
}

#[derive(Default)]
pub struct Page {
    /// A cell has two to the power of this many bytes.
    shift: u32,
    /// It may have records.
    is_used: bool,
    /// Only a page with no records has any. They do not overlap.
    rows: Vec<Row>,
    pub writes: Records,
    pub reads: [Records; 2],
    /// Atomic writes and updates.
    pub atomics: [Records; 2],
}

/// Accesses of neighbouring threads, to elements that follow each other. Its records are those of the first.
#[derive(Clone, Copy)]
struct Row {
    /// In the page.
    start: u16,
    end: u16,
    /// An element has two to the power of this many bytes.
    shift: u8,
    write: Record,
    read: Record,
}

impl History {
    /// Adds the reads or writes of a row of elements, and says so, if each has only been touched by its own thread, `since` its
    /// group has run. If not, it may have added some.
    #[inline]
    pub fn add_row(&mut self, action: Action, mut first: Record, since: u64, bytes: u32, row: Range<u64>) -> bool {
        let (shift, mut address) = (bytes.trailing_zeros(), row.start);
        if !bytes.is_power_of_two() || shift > WIDEST_CELL || address % (1 << shift) != 0 {
            return false;
        }
        while address < row.end {
            let (offset, length) = (address % PAGE_BYTES, (row.end - address).min(PAGE_BYTES - address % PAGE_BYTES));
            let (start, end, page) = (offset as u16, (offset + length) as u16, self.find(address / PAGE_BYTES));
            let index = page.rows.iter().position(|row| row.start < end && start < row.end).unwrap_or(page.rows.len());
            if page.is_used || index == MOST_ROWS {
                return false;
            } else if index == page.rows.len() {
                page.rows.push(Row { start, end, shift: shift as u8, write: Record(0), read: Record(0) });
            }
            let old = &mut page.rows[index];
            let is_own = |it: Record| it.is_own(first, since);
            if (old.start, old.end, old.shift) != (start, end, shift as u8) || !is_own(old.write) || !is_own(old.read) {
                return false;
            }
            *(if action == Action::Read { &mut old.read } else { &mut old.write }) = first;
            (address, first) = (address + length, first.of_lane(length as usize >> shift));
        }
        true
    }

    /// Calls `visit` with each cell of the bytes, and with its address.
    #[inline(always)]
    pub fn visit(&mut self, address: u64, bytes: u32, mut visit: impl FnMut(&mut Page, usize, u64)) {
        let shift = (address | u64::from(bytes)).trailing_zeros().min(WIDEST_CELL);
        let (mut address, end) = (address, address.saturating_add(bytes.into()));
        while address < end {
            let page = self.page(address / PAGE_BYTES);
            if shift < page.shift {
                page.narrow(shift);
            }
            visit(page, (address % PAGE_BYTES) as usize >> page.shift, address);
            address = address.saturating_add(1 << page.shift);
        }
    }

    /// Adds the read or write of each lane whose one cell has only been touched by its own thread, `since` its group has run.
    /// Gives those lanes. `first` is the record of lane 0.
    #[inline]
    pub fn add_unrivalled(
        &mut self,
        action: Action,
        first: Record,
        since: u64,
        bytes: u32,
        lanes: impl Iterator<Item = (usize, u64)>,
    ) -> u64 {
        let (mut lanes, mut added) = (lanes.peekable(), 0);
        while let Some(&(_, address)) = lanes.peek() {
            let (number, shift) = (address / PAGE_BYTES, bytes.trailing_zeros());
            let page = self.page(number);
            if shift < page.shift {
                page.narrow(shift);
            }
            let (cells, fits) = (page.cells(), 1 << page.shift == bytes && page.atomics[0].low.is_empty());
            let Page { writes, reads: [older, newer], .. } = page;
            while let Some((lane, address)) = lanes.next_if(|(_, address)| address / PAGE_BYTES == number) {
                let (cell, record) = ((address % PAGE_BYTES) as usize >> shift, first.of_lane(lane));
                let is_own = |it: Record| it.is_own(record, since);
                let is_alone = is_own(writes.get(cell)) && is_own(older.get(cell)) && newer.get(cell).is_none();
                if fits && address % (1 << shift) == 0 && is_alone {
                    if action == Action::Read { &mut *older } else { &mut *writes }.set(cell, cells, record);
                    added |= 1 << lane;
                }
            }
        }
        added
    }

    /// Forgets all accesses, and keeps the memory of a few pages.
    pub fn clear(&mut self) {
        self.pages.truncate(KEPT_PAGES);
        self.pages.values_mut().for_each(|page| page.rows.clear());
        for records in self.pages.values_mut().filter(|page| page.is_used).flat_map(Page::emptied) {
            records.low.fill([0; 6]);
            records.high.fill(0);
        }
    }

    /// Forgets the accesses to some bytes.
    pub fn forget(&mut self, addresses: Range<u64>) {
        for number in addresses.start / PAGE_BYTES..addresses.end.div_ceil(PAGE_BYTES) {
            let Some(page) = self.pages.get_mut(&number) else { continue };
            page.spell_out();
            let offset = |address: u64| address.saturating_sub(number * PAGE_BYTES).min(PAGE_BYTES) as usize;
            let cells = offset(addresses.start) >> page.shift..offset(addresses.end).div_ceil(1 << page.shift);
            for records in page.lists() {
                cells.clone().for_each(|cell| records.set(cell, 0, Record::default()));
            }
        }
    }

    /// A page with a record for each cell.
    #[inline]
    fn page(&mut self, number: u64) -> &mut Page {
        let page = self.find(number);
        if !page.is_used {
            page.spell_out();
        }
        page
    }

    #[inline]
    fn find(&mut self, number: u64) -> &mut Page {
        if self.pages.get_index(self.recent).is_none_or(|(&recent, _)| recent != number) {
            let entry = self.pages.entry(number);
            self.recent = entry.index();
            entry.or_insert_with(|| Page { shift: WIDEST_CELL, ..Page::default() });
        }
        &mut self.pages[self.recent]
    }
}

impl Page {
    #[inline]
    pub fn cells(&self) -> usize {
        PAGE_BYTES as usize >> self.shift
    }

    /// Remembers an access in the list for its action.
    #[inline(always)]
    pub fn add(&mut self, action: Action, cell: usize, record: Record, distance: impl Fn(Record) -> Distance) {
        let cells = self.cells();
        let lists = match action {
            Action::Read => &mut self.reads,
            Action::Atomic => &mut self.atomics,
            _ => return self.writes.set(cell, cells, record),
        };
        let [first, second] = [lists[0].get(cell), lists[1].get(cell)];
        // A barrier that orders the two accesses farthest apart orders all the others too.
        let kept = match [distance(first), distance(second)] {
            [Distance::Ordered, Distance::Ordered] => [record, Record::default()],
            [near, far] => [if near < far { second } else { first }, record],
        };
        lists[0].set(cell, cells, kept[0]);
        lists[1].set(cell, cells, kept[1]);
    }

    /// Turns its rows into records.
    fn spell_out(&mut self) {
        self.is_used = true;
        if let Some(shift) = self.rows.iter().map(|row| row.shift.into()).min().filter(|&shift| shift < self.shift) {
            self.narrow(shift);
        }
        let (cells, shift) = (self.cells(), self.shift);
        for row in self.rows.drain(..) {
            let lists = [(&mut self.writes, row.write), (&mut self.reads[0], row.read)];
            for (records, first) in lists.into_iter().filter(|(_, first)| !first.is_none()) {
                for (index, cell) in (usize::from(row.start) >> shift..usize::from(row.end) >> shift).enumerate() {
                    records.set(cell, cells, first.of_lane(index << shift >> row.shift));
                }
            }
        }
    }

    fn emptied(&mut self) -> impl Iterator<Item = &mut Records> {
        self.is_used = false;
        self.lists()
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Records> {
        self.reads.iter_mut().chain(&mut self.atomics).chain([&mut self.writes])
    }

    #[cold]
    fn narrow(&mut self, shift: u32) {
        let parts = 1 << (std::mem::replace(&mut self.shift, shift) - shift);
        for records in self.lists() {
            *records = Records { low: split(&records.low, parts), high: split(&records.high, parts) };
        }
    }
}

#[cold]
fn zeros<T: Copy + Default>(cells: usize) -> Box<[T]> {
    vec![T::default(); cells].into()
}

fn split<T: Copy>(cells: &[T], parts: usize) -> Box<[T]> {
    (0..cells.len() * parts).map(|index| cells[index / parts]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_times_and_many_origins_are_kept() {
        let all = [(1, 0, 0), (1 << 26, 1023, 7), (5, 512, (1 << 18) - 1), ((1 << 32) - 1, 16383, 4096), (2, 3, 4095)];
        let mut records = Records::default();
        for (cell, (time, thread, origin)) in all.into_iter().enumerate() {
            records.set(cell, all.len(), Record::new(time, thread, origin).unwrap());
        }
        let kept = std::array::from_fn(|cell| records.get(cell)).map(|it| (it.time(), it.thread(), it.origin()));
        assert_eq!(kept, all);
    }
}
