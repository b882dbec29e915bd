//! Global memory: named allocations whose device address is their host address, unless they are [`Remote`].

#![allow(unsafe_code)]

mod claim;
mod heap;
mod host;
mod mapping;
mod region;
mod remote;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;

pub use self::claim::physical_bytes;
pub use self::heap::Heap;
use self::host::HostBlock;
pub use self::region::{Region, RegionCache};
pub use self::remote::Remote;
use self::remote::RemoteBlock;
use crate::Place;

/// Every allocation starts at a multiple of this.
const ALIGNMENT: u64 = 256;

/// The global memory of one device. Clones share it.
#[derive(Clone, Default)]
pub struct Memory {
    table: Arc<RwLock<Table>>,
    heap: Heap,
    remote: Option<Arc<dyn Remote>>,
}

/// How an allocation is laid out and used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Kernels may not write it. The host still may.
    pub read_only: bool,
    /// Little of it will be touched, so it gets small pages and may be larger than the machine's memory.
    pub sparse: bool,
    /// Its middle lies on a multiple of 4 GiB, which exposes address arithmetic that drops a carry.
    pub straddles_4gib: bool,
    /// A power of two that the address is a multiple of, besides 256.
    pub align: u32,
    /// The address is a pointer for the host too, even if the device has memory of its own.
    pub on_host: bool,
}

impl Placement {
    fn alignment(self) -> u64 {
        u64::from(self.align).next_power_of_two().max(ALIGNMENT)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot allocate {size} bytes for `{name}`: {reason}")]
pub struct AllocationError {
    pub name: String,
    pub size: u64,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CopyError {
    #[error("{length} bytes at offset {offset} do not fit in `{name}`, which has {size} bytes")]
    OutOfRange { name: String, size: u64, offset: u64, length: usize },
    #[error("{0}")]
    Remote(String),
}

enum Backing {
    Host {
        _block: HostBlock,
    },
    Remote(RemoteBlock),
    /// The memory is somebody else's.
    Adopted,
}

struct Entry {
    name: String,
    size: u64,
    writable: bool,
    start: u64,
    backing: Backing,
}

struct Table {
    live: BTreeMap<u64, Arc<Entry>>,
    epoch: u64,
    /// The epoch in which each running launch began, oldest first.
    pins: Vec<u64>,
    /// What was freed under a running launch, with the last epoch in which it was live, oldest first.
    retired: VecDeque<(u64, Arc<Entry>)>,
}

impl Default for Table {
    fn default() -> Self {
        Self { live: BTreeMap::new(), epoch: new_epoch(), pins: Vec::new(), retired: VecDeque::new() }
    }
}

impl Table {
    fn release_retired(&mut self) {
        let oldest_pin = self.pins.first().copied().unwrap_or(u64::MAX);
        while self.retired.pop_front_if(|(epoch, _)| *epoch < oldest_pin).is_some() {}
    }
}

fn new_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Memory {
    pub fn new() -> Self {
        Self::default()
    }

    /// The memory of another device. Only the interpreter and services can use it from the host.
    pub fn remote(remote: Arc<dyn Remote>) -> Self {
        Self { remote: Some(remote), ..Self::default() }
    }

    pub fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    /// Zeroed memory. On the host it costs nothing until it is touched.
    pub fn allocate(&self, name: &str, size: u64, placement: Placement) -> Result<Allocation, AllocationError> {
        let placed = match &self.remote {
            Some(remote) => RemoteBlock::new(remote, size, placement).map(|it| (it.start(), Backing::Remote(it))),
            None => HostBlock::new(size, placement).map(|it| (it.start(), Backing::Host { _block: it })),
        };
        let (start, backing) = placed.map_err(|reason| AllocationError { name: name.to_owned(), size, reason })?;
        let entry = Arc::new(Entry { name: name.to_owned(), size, writable: !placement.read_only, start, backing });
        self.table.write().live.insert(entry.start, Arc::clone(&entry));
        Ok(Allocation { entry, table: Arc::clone(&self.table) })
    }

    /// Lets kernels reach memory that the process already has.
    ///
    /// # Safety
    /// The range must stay mapped, with no Rust reference to it, until the result is dropped and the launches that
    /// were running then have ended. Unless it is `read_only`, and never written through the result, it must be writable.
    pub unsafe fn adopt(
        &self,
        name: &str,
        start: u64,
        size: u64,
        read_only: bool,
    ) -> Result<Allocation, AllocationError> {
        let refusal = |reason: &str| AllocationError { name: name.to_owned(), size, reason: reason.to_owned() };
        let end =
            start.checked_add(size).filter(|_| size > 0).ok_or_else(|| refusal("the range is empty, or wraps"))?;
        if self.remote.is_some() {
            return Err(refusal("this device cannot reach the host's memory"));
        }
        let mut table = self.table.write();
        if table.live.range(..end).next_back().is_some_and(|(&at, entry)| at + entry.size.max(1) > start) {
            return Err(refusal("the device already has a part of it"));
        }
        let entry =
            Arc::new(Entry { name: name.to_owned(), size, writable: !read_only, start, backing: Backing::Adopted });
        table.live.insert(start, Arc::clone(&entry));
        Ok(Allocation { entry, table: Arc::clone(&self.table) })
    }

    /// Keeps every allocation that is live now, or made later, mapped for as long as the result lives.
    pub fn pin(&self) -> Pinned<'_> {
        let mut table = self.table.write();
        let epoch = table.epoch;
        table.pins.push(epoch);
        Pinned { memory: self, epoch }
    }

    /// Where `address` lies relative to the nearest allocation, unless all are too far away to have been meant.
    pub fn nearest(&self, address: u64) -> Option<Place> {
        const REACH: u64 = 32 << 30;
        let table = self.table.read();
        let below = table.live.range(..=address).next_back();
        let below = below.map(|(&start, entry)| ((address - start).saturating_sub(entry.size), entry));
        let above = table.live.range(address..).next().map(|(&start, entry)| (start - address, entry));
        let (distance, entry) = below.into_iter().chain(above).min_by_key(|&(distance, _)| distance)?;
        let offset = address.wrapping_sub(entry.start) as i64;
        (distance <= REACH).then(|| Place::Buffer { name: entry.name.clone(), size: entry.size, offset })
    }

    /// The name and the addresses of each allocation.
    pub fn allocations(&self) -> Vec<(String, std::ops::Range<u64>)> {
        self.table
            .read()
            .live
            .values()
            .map(|entry| (entry.name.clone(), entry.start..entry.start + entry.size))
            .collect()
    }

    /// Fills `bytes` from the allocation on the host that starts at `start`, and tells whether there is one so large.
    pub fn read(&self, start: u64, bytes: &mut [u8]) -> bool {
        let table = self.table.read();
        let is_live =
            self.remote.is_none() && table.live.get(&start).is_some_and(|entry| bytes.len() as u64 <= entry.size);
        if is_live {
            // SAFETY: the range lies in a mapping that the lock keeps live, and to which no Rust reference is ever made.
            unsafe { std::ptr::copy(start as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        }
        is_live
    }

    /// The same memory, for modules whose kernels allocate from `heap`.
    #[must_use]
    pub fn with_heap(&self, heap: &Heap) -> Self {
        Self { heap: heap.clone(), ..self.clone() }
    }

    /// Sets the heap aside now, for a device that cannot do so while a kernel runs. If that fails, so will requests.
    pub fn reserve_heap(&self) {
        self.heap.reserve(self);
    }

    pub(crate) fn heap(&self) -> &Heap {
        &self.heap
    }
}

/// A piece of global memory, which is freed when this is dropped.
///
/// Copying to or from bytes that a running kernel writes gives a mixture of old and new bytes, as on a GPU.
pub struct Allocation {
    entry: Arc<Entry>,
    table: Arc<RwLock<Table>>,
}

impl Allocation {
    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// The address of the first byte, as kernels know it.
    pub fn address(&self) -> u64 {
        self.entry.start
    }

    pub fn size(&self) -> u64 {
        self.entry.size
    }

    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), CopyError> {
        let source = self.address_of(offset, bytes.len())?;
        if let Backing::Remote(block) = &self.entry.backing {
            return block.remote().read(source, bytes).map_err(CopyError::Remote);
        }
        // SAFETY: the range lies in our mapping, to which no Rust reference is ever made.
        unsafe { std::ptr::copy(source as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), CopyError> {
        let target = self.address_of(offset, bytes.len())?;
        if let Backing::Remote(block) = &self.entry.backing {
            return block.remote().write(target, bytes).map_err(CopyError::Remote);
        }
        // SAFETY: as in `read`. The mapping is writable whatever kernels may do.
        unsafe { std::ptr::copy(bytes.as_ptr(), target as *mut u8, bytes.len()) };
        Ok(())
    }

    fn address_of(&self, offset: u64, length: usize) -> Result<u64, CopyError> {
        match offset.checked_add(length as u64) {
            Some(end) if end <= self.size() => Ok(self.address() + offset),
            _ => Err(CopyError::OutOfRange { name: self.name().to_owned(), size: self.size(), offset, length }),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let mut table = self.table.write();
        table.live.remove(&self.address());
        let last_epoch = std::mem::replace(&mut table.epoch, new_epoch());
        table.retired.push_back((last_epoch, Arc::clone(&self.entry)));
        table.release_retired();
    }
}

impl std::fmt::Debug for Allocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` ({} bytes at {:#x})", self.name(), self.size(), self.address())
    }
}

/// Memory as a running launch sees it: whatever it has found stays mapped, even if it is freed meanwhile.
pub struct Pinned<'m> {
    memory: &'m Memory,
    epoch: u64,
}

impl Pinned<'_> {
    /// The live allocation that holds the byte at `address`. This takes a lock; see [`RegionCache`].
    pub fn find(&self, address: u64) -> Option<Region<'_>> {
        let table = self.memory.table.read();
        let (&start, entry) = table.live.range(..=address).next_back()?;
        let remote = self.memory.remote.as_ref();
        // SAFETY: the entry is live, so its mapping outlasts this pin.
        (address - start < entry.size).then(|| unsafe { Region::new(start, entry.size, entry.writable, remote) })
    }

    /// Regions found under an earlier pin with the same epoch are still live. It is never 0, and no two memories
    /// share one.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        let mut table = self.memory.table.write();
        let position = table.pins.partition_point(|&epoch| epoch < self.epoch);
        table.pins.remove(position);
        table.release_retired();
    }
}
