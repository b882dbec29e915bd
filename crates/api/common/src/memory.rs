//! Allocating memory. Every kind is the process's own, at one address for the host and for kernels.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crosswarp::{Buffer, BufferOptions};
use parking_lot::RwLock;

use crate::abi::{Handle, Result};
use crate::context::Context;
use crate::status::{
    HOST_MEMORY_ALREADY_REGISTERED, HOST_MEMORY_NOT_REGISTERED, ILLEGAL_ADDRESS, INVALID_VALUE, NO_DEVICE,
    NOT_SUPPORTED, OUT_OF_MEMORY,
};
use crate::stream::Stream;
use crate::timeline::Work;

/// Every allocation starts at a multiple of this, and so does each row of a pitched one.
pub const ALIGNMENT: u32 = 512;
const HOST_ALLOC_FLAGS: u32 = 7;
const REGISTER_FLAGS: u32 = 15;
const REGISTER_READ_ONLY: u32 = 8;
/// Programs that cut up a large allocation themselves count on it to start on a page, as it does on a GPU.
const LARGE_BYTES: u64 = 16 << 20;
const PAGE_BYTES: u32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    Managed,
    Pinned,
    Registered,
    /// A module's.
    Variable,
}

pub struct Block {
    pub buffer: Buffer,
    pub kind: Kind,
    pub flags: u32,
    pub context: Handle<Context>,
    pub id: u64,
}

static BLOCKS: RwLock<BTreeMap<u64, Arc<Block>>> = RwLock::new(BTreeMap::new());

impl Block {
    /// The one that holds the byte at `address`.
    pub fn at(address: u64) -> Option<Arc<Self>> {
        let blocks = BLOCKS.read();
        let (&start, block) = blocks.range(..=address).next_back()?;
        (address - start < block.buffer.len()).then(|| Arc::clone(block))
    }

    /// The one that holds all these bytes, and their offset in it.
    pub fn holding(address: u64, bytes: u64) -> Result<(Arc<Self>, u64)> {
        let block = Self::at(address).ok_or(INVALID_VALUE)?;
        let offset = address - block.buffer.address();
        INVALID_VALUE.unless(bytes <= block.buffer.len() - offset)?;
        Ok((block, offset))
    }

    /// The block that earlier work was given, for that work to run now.
    pub fn revive(block: &Weak<Self>) -> Result<Arc<Self>> {
        block.upgrade().ok_or_else(|| {
            crate::failed_call("a copy or a fill", "memory that had been freed");
            ILLEGAL_ADDRESS.because("a copy or a fill runs after its memory has been freed or unregistered")
        })
    }

    /// Whether the program can reach it only through calls.
    pub fn is_on_device(&self) -> bool {
        matches!(self.kind, Kind::Device | Kind::Variable)
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered)
    }
}

/// Makes a block, and gives its address. `make` gets the name by which faults know it.
fn add(kind: Kind, flags: u32, context: Handle<Context>, make: impl FnOnce(&str) -> Result<Buffer>) -> Result<u64> {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let id = COUNT.fetch_add(1, Ordering::Relaxed);
    let buffer = make(&format!("allocation {id}"))?;
    let address = buffer.address();
    BLOCKS.write().entry(address).or_insert_with(|| Arc::new(Block { buffer, kind, flags, context, id }));
    Ok(address)
}

/// Lets copies reach a module's variable, until [`forget_variable`].
pub fn add_variable(buffer: Buffer, context: Handle<Context>) -> Result<u64> {
    add(Kind::Variable, 0, context, |_| Ok(buffer))
}

/// One that contexts share is known for as long as the first of them lasts.
pub fn forget_variable(address: u64, context: Handle<Context>) {
    BLOCKS.write().extract_if(address..=address, |_, block| block.context == context).for_each(drop);
}

fn forget(address: u64) {
    BLOCKS.write().remove(&address);
}

pub(crate) fn free_all(context: Handle<Context>) {
    BLOCKS.write().retain(|_, block| block.context != context);
}

/// No bytes give a null pointer.
pub fn allocate(bytes: u64, kind: Kind, flags: u32) -> Result<u64> {
    let context = Context::current()?;
    INVALID_VALUE.unless(match kind {
        Kind::Managed => matches!(flags, 1 | 2),
        _ => flags & !HOST_ALLOC_FLAGS == 0,
    })?;
    if bytes == 0 {
        return Ok(0);
    }
    let (device, align) =
        (crate::device().or(Err(NO_DEVICE))?, if bytes >= LARGE_BYTES { PAGE_BYTES } else { ALIGNMENT });
    add(kind, flags, context.handle, |name| {
        device.allocate_with(bytes, &BufferOptions::named(name).aligned(align)).or(Err(OUT_OF_MEMORY))
    })
}

/// The address and the pitch.
pub fn allocate_rows(width: u64, rows: u64) -> Result<(u64, u64)> {
    let pitch = width.checked_next_multiple_of(ALIGNMENT.into()).ok_or(OUT_OF_MEMORY)?;
    Ok((allocate(pitch.saturating_mul(rows), Kind::Device, 0)?, pitch))
}

fn starting_at(address: u64, kinds: &[Kind]) -> Result<Arc<Block>> {
    BLOCKS.read().get(&address).filter(|block| kinds.contains(&block.kind)).cloned().ok_or(INVALID_VALUE)
}

/// Waits for the work that may still use the block, as a GPU does. A null pointer is left alone.
pub fn free(address: u64, kinds: &[Kind]) -> Result {
    if address == 0 {
        return Context::current().map(drop);
    }
    let health = starting_at(address, kinds)?.context.get()?.timeline.synchronize();
    forget(address);
    health
}

pub fn allocate_in(stream: Handle<Stream>, bytes: u64) -> Result<u64> {
    refuse_capture(stream).and_then(|_| allocate(bytes, Kind::Device, 0))
}

pub fn free_in(stream: Handle<Stream>, address: u64) -> Result {
    if address != 0 {
        starting_at(address, &[Kind::Device])?;
    }
    refuse_capture(stream)?.submit(Work::new(move || {
        forget(address);
        Ok(())
    }))
}

#[allow(unsafe_code)]
pub fn register(address: u64, bytes: u64, flags: u32) -> Result {
    let (context, device) = (Context::current()?, crate::device().or(Err(NO_DEVICE))?);
    INVALID_VALUE.unless(address != 0 && bytes > 0 && flags & !REGISTER_FLAGS == 0)?;
    let adopt = |name: &str| {
        let options = BufferOptions::named(name).read_only(flags & REGISTER_READ_ONLY != 0);
        // SAFETY: a program must keep its memory until it has unregistered it, and that waits for the launches.
        unsafe { device.adopt(address as *mut u8, bytes, &options) }.or(Err(HOST_MEMORY_ALREADY_REGISTERED))
    };
    add(Kind::Registered, flags, context.handle, adopt).map(drop)
}

pub fn unregister(address: u64) -> Result {
    starting_at(address, &[Kind::Registered]).or(Err(HOST_MEMORY_NOT_REGISTERED))?;
    free(address, &[Kind::Registered])
}

pub fn host_block(address: u64) -> Result<Arc<Block>> {
    Block::at(address).filter(|block| block.is_on_host()).ok_or(INVALID_VALUE)
}

pub fn free_bytes() -> u64 {
    let used = BLOCKS.read().values().filter(|it| it.kind != Kind::Registered).map(|it| it.buffer.len()).sum();
    crate::memory_bytes().saturating_sub(used)
}

fn refuse_capture(stream: Handle<Stream>) -> Result<Arc<Stream>> {
    let stream = Stream::named(stream)?;
    match stream.capture() {
        Some(capture) => Err(capture.invalidate(NOT_SUPPORTED.lacking("allocating or freeing memory in a graph"))),
        None => Ok(stream),
    }
}
