//! Virtual memory: ranges of addresses, into which the program maps pieces of memory itself.
//!
//! A reservation is a buffer of a device that runs nothing. Copies and libraries use that, so they can cross from one
//! piece to the next. Kernels can reach a piece once it is a buffer of their own device too. What is not mapped is
//! ordinary untouched memory, so that no mistake of the program's ends in a signal.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use crosswarp::{Buffer, BufferOptions, Device};
use parking_lot::Mutex;

use super::{Block, Kind, Source, add, forget, starting_at};
use crate::abi::{Error, Handle, Object, Result};
use crate::context::Context;
use crate::status::{INVALID_VALUE, NO_DEVICE, OUT_OF_MEMORY};

/// Every size, offset and address is a multiple of this.
pub const GRANULE: u64 = 2 << 20;
/// A `CUmemAccess_flags`.
const READ: u32 = 1;
const READ_AND_WRITE: u32 = 3;

/// All pieces lie in one file, as a process may have few descriptors. No offset is used twice.
static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and a descriptor that the call gives is ours alone.
    unsafe {
        Some(libc::memfd_create(c"crosswarp".as_ptr(), libc::MFD_CLOEXEC))
            .filter(|&fd| fd >= 0)
            .map(|fd| File::from_raw_fd(fd))
    }
});
static FILE_END: Mutex<u64> = Mutex::new(0);
static CREATED_BYTES: AtomicU64 = AtomicU64::new(0);

pub(super) fn created_bytes() -> u64 {
    CREATED_BYTES.load(Ordering::Relaxed)
}

/// Memory with no address yet. It lasts while it has a handle or is mapped.
pub struct Piece {
    handle: Handle<Self>,
    offset: u64,
    bytes: u64,
    /// The program's own references.
    references: Mutex<u32>,
    /// The program reads them back.
    pub properties: [u64; 4],
}

#[derive(Default)]
pub(super) struct Reservation(Mutex<BTreeMap<u64, Mapping>>);

struct Mapping {
    piece: Arc<Piece>,
    bytes: u64,
    access: u32,
    for_kernels: Option<Buffer>,
}

impl Object for Piece {
    const INVALID: Error = INVALID_VALUE;
}

fn are_whole(numbers: &[u64]) -> Result {
    INVALID_VALUE.unless(numbers.iter().all(|number| number.is_multiple_of(GRANULE)))
}

impl Piece {
    pub fn create(bytes: u64, properties: [u64; 4]) -> Result<Handle<Self>> {
        are_whole(&[bytes]).and(INVALID_VALUE.unless(bytes > 0))?;
        OUT_OF_MEMORY.unless(bytes <= super::free_bytes())?;
        let mut end = FILE_END.lock();
        FILE.as_ref().and_then(|file| file.set_len(*end + bytes).ok()).ok_or(OUT_OF_MEMORY)?;
        let (handle, offset) = (Handle::fresh(), *end);
        *end += bytes;
        CREATED_BYTES.fetch_add(bytes, Ordering::Relaxed);
        Ok(handle.bind(
            Arc::new(Self { handle, offset, bytes, references: Mutex::new(1), properties }),
            Handle::<Self>::NULL,
        ))
    }

    /// A further reference to the one that is mapped at `address`.
    pub fn retain_at(address: u64) -> Result<Handle<Self>> {
        let piece = with_mapping_at(address, |_, mapping| Arc::clone(&mapping.piece))?;
        *piece.references.lock() += 1;
        Ok(piece.handle.bind(piece, Handle::<Self>::NULL))
    }

    pub fn release(&self) -> Result {
        let mut references = self.references.lock();
        *references = references.checked_sub(1).ok_or(INVALID_VALUE)?;
        if *references == 0 { self.handle.remove().map(drop) } else { Ok(()) }
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        CREATED_BYTES.fetch_sub(self.bytes, Ordering::Relaxed);
        if let Some(file) = &*FILE {
            let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
            // SAFETY: it only discards bytes of our own file, which nothing maps any more.
            unsafe { libc::fallocate(file.as_raw_fd(), mode, self.offset as i64, self.bytes as i64) };
        }
    }
}

impl Reservation {
    pub(super) fn is_accessible(&self, range: Range<u64>) -> bool {
        let (mappings, mut reached) = (self.0.lock(), range.start);
        while reached < range.end {
            match mappings.range(..=reached).next_back() {
                Some((start, it)) if it.access != 0 && start + it.bytes > reached => reached = start + it.bytes,
                _ => return false,
            }
        }
        true
    }
}

pub fn reserve(bytes: u64, align: u64) -> Result<u64> {
    static IDLE_DEVICE: LazyLock<Option<Device>> = LazyLock::new(|| Device::open("interp").ok());
    are_whole(&[bytes]).and(INVALID_VALUE.unless(bytes > 0 && (align == 0 || align.is_power_of_two())))?;
    let (device, align) =
        (IDLE_DEVICE.as_ref().ok_or(NO_DEVICE)?, u32::try_from(align.max(GRANULE)).or(Err(OUT_OF_MEMORY))?);
    add((Kind::Reserved, 0, Source::Reservation(Box::default())), Handle::NULL, |name| {
        device.allocate_with(bytes, &BufferOptions::named(name).aligned(align).sparse(true)).or(Err(OUT_OF_MEMORY))
    })
}

pub fn unreserve(address: u64, bytes: u64) -> Result {
    INVALID_VALUE.unless(starting_at(address, &[Kind::Reserved])?.buffer.len() == bytes)?;
    with_mappings(address, |mappings, _| INVALID_VALUE.unless(mappings.is_empty())).map(|()| forget(address))
}

/// `visit` also gets the end of the reservation.
fn with_mappings<T>(address: u64, visit: impl FnOnce(&mut BTreeMap<u64, Mapping>, u64) -> Result<T>) -> Result<T> {
    let block = Block::at(address).ok_or(INVALID_VALUE)?;
    let Source::Reservation(reservation) = &block.source else { return Err(INVALID_VALUE) };
    visit(&mut reservation.0.lock(), block.buffer.address() + block.buffer.len())
}

fn with_mapping_at<T>(address: u64, visit: impl FnOnce(u64, &Mapping) -> T) -> Result<T> {
    with_mappings(address, |mappings, _| {
        let found = mappings.range(..=address).next_back().filter(|(start, it)| address - *start < it.bytes);
        found.map(|(&start, mapping)| visit(start, mapping)).ok_or(INVALID_VALUE)
    })
}

/// Where the mappings start that together are exactly this range.
fn tiling(address: u64, bytes: u64) -> Result<Vec<u64>> {
    let (mut starts, mut reached) = (Vec::new(), address);
    while reached - address < bytes {
        starts.push(reached);
        reached +=
            with_mappings(reached, |mappings, _| mappings.get(&reached).map(|it| it.bytes).ok_or(INVALID_VALUE))?;
    }
    INVALID_VALUE.unless(reached - address == bytes && bytes > 0).map(|()| starts)
}

/// With no piece, the range becomes untouched memory again.
///
/// # Safety
/// The range must lie in a reservation that outlasts the call.
unsafe fn replace_pages(address: u64, bytes: u64, piece: Option<&Piece>) -> Result {
    let (flags, file, offset) = match piece.zip(FILE.as_ref()) {
        Some((piece, file)) => (libc::MAP_SHARED, file.as_raw_fd(), piece.offset as i64),
        None => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1, 0),
    };
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the range stays readable and writable throughout, and no Rust reference to a buffer is ever made.
    let mapped =
        unsafe { libc::mmap(address as *mut _, bytes as usize, protection, flags | libc::MAP_FIXED, file, offset) };
    OUT_OF_MEMORY.unless(mapped != libc::MAP_FAILED)
}

pub fn map(address: u64, bytes: u64, piece: Arc<Piece>) -> Result {
    are_whole(&[address, bytes]).and(INVALID_VALUE.unless((1..=piece.bytes).contains(&bytes)))?;
    with_mappings(address, |mappings, end| {
        let is_free =
            mappings.range(..address + bytes).next_back().is_none_or(|(start, it)| start + it.bytes <= address);
        INVALID_VALUE.unless(bytes <= end - address && is_free)?;
        // SAFETY: the range lies in the reservation, which is being held.
        unsafe { replace_pages(address, bytes, Some(&piece)) }?;
        mappings.insert(address, Mapping { piece, bytes, access: 0, for_kernels: None });
        Ok(())
    })
}

/// Kernels that are still running may have found the memory, so it waits for them.
pub fn unmap(address: u64, bytes: u64) -> Result {
    let starts = tiling(address, bytes)?;
    Context::drain_all();
    starts.into_iter().try_for_each(|start| {
        with_mappings(start, |mappings, _| {
            let mapping = mappings.remove(&start).ok_or(INVALID_VALUE)?;
            // SAFETY: the range lies in the reservation, which is being held.
            unsafe { replace_pages(start, mapping.bytes, None) }
        })
    })
}

pub fn set_access(address: u64, bytes: u64, access: u32) -> Result {
    INVALID_VALUE.unless(matches!(access, 0 | READ | READ_AND_WRITE))?;
    let device = crate::device().or(Err(NO_DEVICE))?;
    let set = |start: u64, mapping: &mut Mapping| {
        if mapping.access != access {
            (mapping.access, mapping.for_kernels) = (access, None);
            let name = format!("the mapping at {start:#x}");
            let options = BufferOptions::named(&name).read_only(access == READ);
            // SAFETY: the reservation lasts until nothing is mapped in it, and unmapping waits for the launches.
            let adopt = || unsafe { device.adopt(start as *mut u8, mapping.bytes, &options) }.or(Err(INVALID_VALUE));
            mapping.for_kernels = (access != 0).then(adopt).transpose()?;
        }
        Ok(())
    };
    let mut starts = tiling(address, bytes)?.into_iter();
    starts.try_for_each(|start| {
        with_mappings(start, |mappings, _| set(start, mappings.get_mut(&start).ok_or(INVALID_VALUE)?))
    })
}

/// The addresses of the mapping at `address`, and what kernels may do with it.
pub fn describe(address: u64) -> Result<(Range<u64>, u32)> {
    with_mapping_at(address, |start, mapping| (start..start + mapping.bytes, mapping.access))
}
