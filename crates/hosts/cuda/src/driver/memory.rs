//! Allocating memory. Every kind is the process's own, at one address for the host and for kernels.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crosswarp::{Buffer, BufferOptions};
use parking_lot::RwLock;

use super::attributes::PITCH_ALIGNMENT;
use super::context::Context;
use super::device::device;
use super::guard;
use super::status::{
    HOST_MEMORY_ALREADY_REGISTERED, HOST_MEMORY_NOT_REGISTERED, ILLEGAL_ADDRESS, INVALID_VALUE, NOT_SUPPORTED,
    OUT_OF_MEMORY,
};
use super::stream::Stream;
use super::timeline::Work;
use crate::abi::{Handle, Out, Result, entries};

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
            crosswarp_guest::failed_call("a copy or a fill", "memory that had been freed");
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

pub fn free_all(context: Handle<Context>) {
    BLOCKS.write().retain(|_, block| block.context != context);
}

fn allocate(out: Out<u64>, bytes: u64, kind: Kind, flags: u32) -> Result {
    let context = Context::current()?;
    INVALID_VALUE.unless(bytes > 0)?;
    let align = if bytes >= LARGE_BYTES { PAGE_BYTES } else { PITCH_ALIGNMENT };
    let allocate =
        |name: &str| device()?.allocate_with(bytes, &BufferOptions::named(name).aligned(align)).or(Err(OUT_OF_MEMORY));
    out.make(|| add(kind, flags, context.handle, allocate))
}

fn starting_at(address: u64, kinds: &[Kind]) -> Result<Arc<Block>> {
    BLOCKS.read().get(&address).filter(|block| kinds.contains(&block.kind)).cloned().ok_or(INVALID_VALUE)
}

/// Waits for the work that may still use the block, as a GPU does. A null pointer is left alone.
fn free(address: u64, kinds: &[Kind]) -> Result {
    if address == 0 {
        return Ok(());
    }
    let health = starting_at(address, kinds)?.context.get()?.timeline.synchronize();
    forget(address);
    health
}

fn host_block(address: u64) -> Result<Arc<Block>> {
    Block::at(address).filter(|block| block.is_on_host()).ok_or(INVALID_VALUE)
}

entries!(
    fn cuMemGetInfo_v2(free: Out<u64>, total: Out<u64>) {
        Context::current()?;
        let blocks = BLOCKS.read();
        let used: u64 = blocks.values().filter(|it| it.kind != Kind::Registered).map(|it| it.buffer.len()).sum();
        free.offer(crosswarp_guest::memory_bytes().saturating_sub(used));
        total.offer(crosswarp_guest::memory_bytes());
        Ok(())
    }

    fn cuMemAlloc_v2(address: Out<u64>, bytes: u64) {
        allocate(address, bytes, Kind::Device, 0)
    }

    fn cuMemAllocPitch_v2(address: Out<u64>, pitch: Out<u64>, width: u64, height: u64, element_bytes: u32) {
        INVALID_VALUE.unless(matches!(element_bytes, 4 | 8 | 16))?;
        let row = width.checked_next_multiple_of(PITCH_ALIGNMENT.into()).ok_or(OUT_OF_MEMORY)?;
        pitch.put(row)?;
        cuMemAlloc_v2(address, row.saturating_mul(height))
    }

    fn cuMemAllocManaged(address: Out<u64>, bytes: u64, attachment: u32) {
        INVALID_VALUE.unless(matches!(attachment, 1 | 2))?;
        allocate(address, bytes, Kind::Managed, attachment)
    }

    fn cuMemFree_v2(address: u64) {
        free(address, &[Kind::Device, Kind::Managed])
    }

    #[per_thread(cuMemAllocAsync_ptsz)]
    fn cuMemAllocAsync(address: Out<u64>, bytes: u64, stream: Handle<Stream>) {
        refuse_capture(stream)?;
        if bytes == 0 { address.put(0) } else { cuMemAlloc_v2(address, bytes) }
    }

    #[per_thread(cuMemFreeAsync_ptsz)]
    fn cuMemFreeAsync(address: u64, stream: Handle<Stream>) {
        if address != 0 {
            starting_at(address, &[Kind::Device])?;
        }
        refuse_capture(stream)?.submit(Work::new(move || {
            forget(address);
            Ok(())
        }))
    }

    fn cuMemAllocHost_v2(address: Out<u64>, bytes: u64) {
        cuMemHostAlloc(address, bytes, 0)
    }

    fn cuMemHostAlloc(address: Out<u64>, bytes: u64, flags: u32) {
        INVALID_VALUE.unless(flags & !HOST_ALLOC_FLAGS == 0)?;
        if bytes == 0 { address.put(0) } else { allocate(address, bytes, Kind::Pinned, flags) }
    }

    fn cuMemFreeHost(address: u64) {
        free(address, &[Kind::Pinned])
    }

    #[also(cuMemHostRegister)]
    fn cuMemHostRegister_v2(address: u64, bytes: u64, flags: u32) {
        let context = Context::current()?;
        INVALID_VALUE.unless(address != 0 && bytes > 0 && flags & !REGISTER_FLAGS == 0)?;
        add(Kind::Registered, flags, context.handle, |name| adopt(address, bytes, name, flags)).map(drop)
    }

    fn cuMemHostUnregister(address: u64) {
        starting_at(address, &[Kind::Registered]).or(Err(HOST_MEMORY_NOT_REGISTERED))?;
        free(address, &[Kind::Registered])
    }

    fn cuMemHostGetDevicePointer_v2(out: Out<u64>, address: u64, flags: u32) {
        INVALID_VALUE.unless(flags == 0)?;
        host_block(address)?;
        out.put(address)
    }

    fn cuMemHostGetFlags(flags: Out<u32>, address: u64) {
        flags.put(host_block(address)?.flags)
    }
);

#[allow(unsafe_code)]
fn adopt(address: u64, bytes: u64, name: &str, flags: u32) -> Result<Buffer> {
    let options = BufferOptions::named(name).read_only(flags & REGISTER_READ_ONLY != 0);
    // SAFETY: a program must keep its memory until it has unregistered it, and that waits for the launches.
    unsafe { device()?.adopt(address as *mut u8, bytes, &options) }.or(Err(HOST_MEMORY_ALREADY_REGISTERED))
}

fn refuse_capture(stream: Handle<Stream>) -> Result<Arc<Stream>> {
    let stream = Stream::named(stream)?;
    match stream.capture() {
        Some(capture) => Err(capture.spoil(NOT_SUPPORTED.lacking("allocating or freeing memory in a graph"))),
        None => Ok(stream),
    }
}
