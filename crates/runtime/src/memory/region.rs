//! Checked access to an allocation from many threads at once.
//!
//! Every access is atomic, so kernels that race get some mixture of the values written and harm nothing else.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use parking_lot::Mutex;

use super::{Pinned, Remote};

/// The extent of an allocation that stays mapped for `'pin`. The default is empty.
#[derive(Clone, Copy, Default)]
pub struct Region<'pin> {
    start: u64,
    size: u64,
    /// The size, or 0. A flag would leave padding, whose copies stall the processor.
    writable_size: u64,
    remote: Option<&'pin Arc<dyn Remote>>,
}

/// Evaluates `$body` with `$cell` as the atomic integer of `$bytes` bytes at `$address`, or else `$otherwise`.
macro_rules! with_cell {
    ($address:ident, $bytes:ident, |$cell:ident| $body:expr, $otherwise:expr) => {
        with_cell!($address, $bytes, $cell, $body, $otherwise, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, 8 AtomicU64)
    };
    ($address:ident, $bytes:ident, $cell:ident, $body:expr, $otherwise:expr, $($width:literal $atomic:ident),*) => {
        match $bytes {
            $($width if $address.is_multiple_of($width) => {
                // SAFETY: the address is aligned, and the caller has checked that the region holds these bytes.
                let $cell = unsafe { $atomic::from_ptr($address as *mut _) };
                $body
            })*
            _ => $otherwise,
        }
    };
}

#[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "one body serves every width")]
impl<'pin> Region<'pin> {
    /// # Safety
    /// Unless it is remote, the range must stay mapped, readable and writable, for `'pin`.
    pub(super) unsafe fn new(start: u64, size: u64, writable: bool, remote: Option<&'pin Arc<dyn Remote>>) -> Self {
        Self { start, size, writable_size: if writable { size } else { 0 }, remote }
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether kernels may write it.
    #[inline]
    pub fn is_writable(&self) -> bool {
        self.writable_size != 0
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, bytes: u32) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset < self.size && u64::from(bytes) <= self.size - offset
    }

    /// The little-endian number in up to 8 bytes, or `None` if they are not all here.
    #[inline(always)]
    pub fn load(&self, address: u64, bytes: u32) -> Option<u64> {
        if !self.holds(address, bytes) {
            return None;
        }
        if let Some(remote) = self.remote {
            return remote.load(address, bytes);
        }
        with_cell!(address, bytes, |cell| Some(cell.load(Relaxed).into()), self.load_unaligned(address, bytes))
    }

    /// Writes up to 8 bytes, or gives `None` if they are not all here and writable.
    #[inline(always)]
    pub fn store(&self, address: u64, bytes: u32, bits: u64) -> Option<()> {
        if !(self.is_writable() && self.holds(address, bytes)) {
            return None;
        }
        if let Some(remote) = self.remote {
            return remote.store(address, bytes, bits);
        }
        with_cell!(address, bytes, |cell| cell.store(bits as _, Relaxed), self.store_unaligned(address, bytes, bits)?);
        Some(())
    }

    /// As [`Region::load`], for each of a row of numbers that lie `stride` bytes apart.
    #[inline(always)]
    pub fn load_row(&self, first: u64, stride: u32, bytes: u32, row: &mut [u64]) -> Option<()> {
        if !self.holds_row(first, stride, bytes, row.len()) {
            let mut places = row.iter_mut().zip((first..).step_by(stride as usize));
            return places.try_for_each(|(word, address)| self.load(address, bytes).map(|bits| *word = bits));
        }
        for (index, word) in row.iter_mut().enumerate() {
            // Rounding changes nothing, but shows the compiler that the address is aligned.
            let address = (first + index as u64 * u64::from(stride)) & !u64::from(bytes - 1);
            with_cell!(address, bytes, |cell| *word = cell.load(Relaxed).into(), return None);
        }
        Some(())
    }

    /// The same for [`Region::store`].
    #[inline(always)]
    pub fn store_row(&self, first: u64, stride: u32, bytes: u32, row: &[u64]) -> Option<()> {
        if !(self.is_writable() && self.holds_row(first, stride, bytes, row.len())) {
            let mut places = row.iter().zip((first..).step_by(stride as usize));
            return places.try_for_each(|(&bits, address)| self.store(address, bytes, bits));
        }
        for (index, &bits) in row.iter().enumerate() {
            let address = (first + index as u64 * u64::from(stride)) & !u64::from(bytes - 1);
            with_cell!(address, bytes, |cell| cell.store(bits as _, Relaxed), return None);
        }
        Some(())
    }

    /// Whether all the numbers of a row are aligned, and in this process's memory.
    #[inline(always)]
    fn holds_row(&self, first: u64, stride: u32, bytes: u32, count: usize) -> bool {
        let last = u64::from(stride).checked_mul(count.saturating_sub(1) as u64).and_then(|it| first.checked_add(it));
        self.remote.is_none()
            && (first | u64::from(stride)).is_multiple_of(bytes.into())
            && self.holds(first, bytes)
            && last.is_some_and(|last| self.holds(last, bytes))
    }

    /// Atomically replaces a naturally aligned number with `change` of it, and gives the old one.
    #[inline]
    pub fn update(&self, address: u64, bytes: u32, change: impl Fn(u64) -> u64) -> Option<u64> {
        if !(self.is_writable() && self.holds(address, bytes)) {
            return None;
        }
        if let Some(remote) = self.remote {
            let _guard = stripe(address).lock();
            let old = remote.load(address, bytes)?;
            return remote.store(address, bytes, change(old)).map(|()| old);
        }
        with_cell!(address, bytes, |cell| Some(cell.update(SeqCst, SeqCst, |old| change(old.into()) as _).into()), None)
    }

    /// As [`Region::load`], for up to 16 bytes. If they are aligned, it sees all of a [`Region::store_whole`] or none.
    pub fn load_whole(&self, address: u64, bytes: u32) -> Option<u128> {
        let _guard = (bytes > 8).then(|| stripe(address).lock());
        let low = self.load(address, bytes.min(8))?;
        let high = if bytes > 8 { self.load(address + 8, bytes - 8)? } else { 0 };
        Some(u128::from(high) << 64 | u128::from(low))
    }

    /// As [`Region::store`], for up to 16 bytes.
    pub fn store_whole(&self, address: u64, bytes: u32, bits: u128) -> Option<()> {
        let _guard = (bytes > 8).then(|| stripe(address).lock());
        self.store(address, bytes.min(8), bits as u64)?;
        if bytes > 8 { self.store(address + 8, bytes - 8, (bits >> 64) as u64) } else { Some(()) }
    }

    /// As [`Region::update`], for 16 bytes.
    pub fn update_pair(&self, address: u64, change: impl FnOnce(u128) -> u128) -> Option<u128> {
        let _guard = stripe(address).lock();
        let old = u128::from(self.load(address + 8, 8)?) << 64 | u128::from(self.load(address, 8)?);
        let new = change(old);
        self.store(address, 8, new as u64)?;
        self.store(address + 8, 8, (new >> 64) as u64).map(|()| old)
    }

    #[inline(never)]
    fn load_unaligned(&self, address: u64, bytes: u32) -> Option<u64> {
        (0..bytes.into()).rev().try_fold(0, |bits: u64, byte: u64| Some(bits << 8 | self.load(address + byte, 1)?))
    }

    #[inline(never)]
    fn store_unaligned(&self, address: u64, bytes: u32, bits: u64) -> Option<()> {
        (address..)
            .zip(bits.to_le_bytes())
            .take(bytes as usize)
            .try_for_each(|(at, byte)| self.store(at, 1, byte.into()))
    }
}

/// The lock that stands in for a 16-byte atomic, which Rust lacks, or for a remote one.
fn stripe(address: u64) -> &'static Mutex<()> {
    static STRIPES: [Mutex<()>; 256] = [const { Mutex::new(()) }; _];
    &STRIPES[(address / 16) as usize % STRIPES.len()]
}

/// A prime, since allocations start near multiples of a large power of two.
const CACHE_SLOTS: usize = 61;

/// The regions that one worker has met lately, which it finds again without a lock.
pub struct RegionCache<'pin> {
    memory: &'pin Pinned<'pin>,
    recent: [Region<'pin>; CACHE_SLOTS],
}

impl<'pin> RegionCache<'pin> {
    pub fn new(memory: &'pin Pinned<'pin>) -> Self {
        Self { memory, recent: [Region::default(); _] }
    }

    /// The allocation that holds the byte at `address`.
    #[inline]
    pub fn find(&mut self, address: u64) -> Option<Region<'pin>> {
        let slot = &mut self.recent[(address >> 30) as usize % CACHE_SLOTS];
        if !slot.holds(address, 1) {
            *slot = self.memory.find(address)?;
        }
        Some(*slot)
    }
}
