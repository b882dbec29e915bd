//! Where a buffer lies in the host's memory.
//!
//! The first buffers get a mapping each, gigabytes from the next. That costs pages and page tables however small the
//! buffer is, and Linux allows only about 65,000 mappings. So further ones are cut from large reservations, each with a
//! gap of at least its own size behind it. A reservation's addresses are used once, so a stale pointer finds nothing.

use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Placement;
use super::claim::Claim;
use super::mapping::{Mapping, page_bytes};
use crate::limits;

/// With so many mappings in the process, buffers start to share them.
const MAPPINGS_BEFORE_SHARING: usize = 2048;
const RESERVATION_BYTES: u64 = 1 << 30;
/// Larger buffers are too few to use up the mappings.
const LARGEST_SHARING: u64 = RESERVATION_BYTES / 64;
/// The least gap behind a buffer that has pages of its own, where it costs only page tables.
const PAGED_GAP: u64 = 256 << 10;

static CURSOR: Mutex<Cursor> =
    Mutex::new(Cursor { reservation: Weak::new(), unused: 0..0, page: Weak::new(), unused_in_page: 0..0 });

pub struct HostBlock {
    start: u64,
    _owner: Owner,
    _claim: Claim,
}

#[expect(dead_code, reason = "they are held to be dropped")]
enum Owner {
    Mapping(Box<Mapping>),
    Pages(Arc<Pages>),
}

impl HostBlock {
    pub fn new(size: u64, placement: Placement) -> Result<Self, String> {
        if size > limits::ALLOCATION_BYTES {
            return Err(format!("the limit is {} bytes", limits::ALLOCATION_BYTES));
        }
        let claim = Claim::new(if placement.sparse { 0 } else { size })?;
        let align = placement.alignment();
        let can_share = size <= LARGEST_SHARING && align <= page_bytes() && !placement.straddles_4gib;
        let (start, owner) = if can_share && Mapping::count() >= MAPPINGS_BEFORE_SHARING {
            CURSOR.lock().take(size, align).map(|(start, pages)| (start, Owner::Pages(pages)))?
        } else {
            Mapping::new(size, placement).map(|mapping| (mapping.start(), Owner::Mapping(Box::new(mapping))))?
        };
        Ok(Self { start, _owner: owner, _claim: claim })
    }

    pub fn start(&self) -> u64 {
        self.start
    }
}

/// Whole pages of a reservation, which go back to the system with the last buffer in them.
struct Pages {
    range: Range<u64>,
    _reservation: Arc<Mapping>,
}

impl Drop for Pages {
    fn drop(&mut self) {
        let Range { start, end } = self.range;
        // SAFETY: the pages are ours, and neither an allocation nor a pin refers to them any more.
        unsafe { libc::madvise(start as *mut _, (end - start) as usize, libc::MADV_DONTNEED) };
    }
}

/// The reservation that is being cut up, and the page that small buffers are sharing.
struct Cursor {
    reservation: Weak<Mapping>,
    unused: Range<u64>,
    page: Weak<Pages>,
    unused_in_page: Range<u64>,
}

impl Cursor {
    fn take(&mut self, size: u64, align: u64) -> Result<(u64, Arc<Pages>), String> {
        let with_gap = (2 * size).max(2 * super::ALIGNMENT);
        if with_gap > page_bytes() {
            return self.take_pages(size, size.max(PAGED_GAP)).map(|pages| (pages.range.start, pages));
        }
        let mut start = self.unused_in_page.start.next_multiple_of(align);
        let page = match self.page.upgrade().filter(|_| start + with_gap <= self.unused_in_page.end) {
            Some(page) => page,
            None => self.take_pages(page_bytes(), 0).inspect(|page| start = page.range.start)?,
        };
        (self.page, self.unused_in_page) = (Arc::downgrade(&page), start + with_gap..page.range.end);
        Ok((start, page))
    }

    fn take_pages(&mut self, size: u64, gap: u64) -> Result<Arc<Pages>, String> {
        let [size, gap] = [size, gap].map(|bytes| bytes.next_multiple_of(page_bytes()));
        let reservation = match self.reservation.upgrade().filter(|_| self.unused.start + size + gap <= self.unused.end)
        {
            Some(reservation) => reservation,
            None => {
                let placement = Placement { sparse: true, align: page_bytes() as u32, ..Placement::default() };
                let new = Arc::new(Mapping::new(RESERVATION_BYTES, placement)?);
                (self.reservation, self.unused) = (Arc::downgrade(&new), new.start()..new.start() + RESERVATION_BYTES);
                new
            }
        };
        let start = self.unused.start;
        self.unused.start += size + gap;
        Ok(Arc::new(Pages { range: start..start + size, _reservation: reservation }))
    }
}
