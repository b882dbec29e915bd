//! Allocating memory. Every kind is the process's own, at one address for the host and for kernels.

pub mod copy;
pub mod fill;
pub mod mapped;
pub mod pool;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crosswarp::check::Location;
use crosswarp::{Buffer, BufferOptions};
use parking_lot::{Mutex, RwLock};

use self::mapped::Reservation;
use self::pool::Lease;
use crate::abi::{Handle, Result};
use crate::checking::{self, Caller};
use crate::context::Context;
use crate::graph::capture::admit_unsafe_call;
use crate::status::{
    HOST_MEMORY_ALREADY_REGISTERED, HOST_MEMORY_NOT_REGISTERED, INVALID_VALUE, NO_DEVICE, NOT_SUPPORTED, OUT_OF_MEMORY,
};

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
    /// A range of addresses, into which the program maps memory itself.
    Reserved,
}

impl Kind {
    /// Whether the program can reach it only through calls.
    pub fn is_on_device(self) -> bool {
        matches!(self, Self::Device | Self::Variable | Self::Reserved)
    }

    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }
}

pub struct Block {
    pub buffer: Buffer,
    pub kind: Kind,
    pub flags: u32,
    pub context: Handle<Context>,
    pub id: u64,
    /// Copies that wait are synchronous here whatever this says, but programs read it back.
    pub syncs_memory_operations: AtomicBool,
    /// Where the program wishes managed memory to be, oldest first.
    pub hints: Mutex<Vec<(Range<u64>, Hint)>>,
    source: Source,
    pub(crate) caller: Option<Caller>,
}

/// A location is a device's ordinal, or -1 for the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    ReadMostly(bool),
    Preferred(Option<i32>),
    AccessedBy(i32, bool),
    Prefetched(i32),
}

enum Source {
    Own,
    Pool(Box<Lease>),
    Reservation(Box<Reservation>),
}

static BLOCKS: RwLock<BTreeMap<u64, Arc<Block>>> = RwLock::new(BTreeMap::new());

impl Block {
    /// The one that holds the byte at `address`.
    pub fn at(address: u64) -> Option<Arc<Self>> {
        let blocks = BLOCKS.read();
        let (&start, block) = blocks.range(..=address).next_back()?;
        (address - start < block.buffer.len()).then(|| Arc::clone(block))
    }

    pub(crate) fn last_id() -> u64 {
        NEXT_ID.load(Ordering::Relaxed) - 1
    }

    pub(crate) fn all() -> Vec<Arc<Self>> {
        BLOCKS.read().values().cloned().collect()
    }

    /// The one that a finding calls so.
    pub(crate) fn named(quoted: &str) -> Option<Arc<Self>> {
        Self::all().into_iter().find(|block| quoted.trim_matches('`') == name(block.id))
    }

    pub fn range(&self) -> Range<u64> {
        self.buffer.address()..self.buffer.address() + self.buffer.len()
    }

    pub(crate) fn locate(&self, address: u64) -> Location {
        Location::new(format!("`{}`", name(self.id)), (address - self.buffer.address()) as i64, self.buffer.len())
    }

    /// The one that holds all these bytes, and their offset in it.
    pub fn holding(address: u64, bytes: u64) -> Result<(Arc<Self>, u64)> {
        let block = Self::at(address).ok_or(INVALID_VALUE)?;
        let offset = address - block.buffer.address();
        INVALID_VALUE.unless(bytes <= block.buffer.len() - offset)?;
        if let Source::Reservation(reservation) = &block.source {
            INVALID_VALUE.unless(reservation.is_accessible(address..address + bytes))?;
        }
        Ok((block, offset))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        checking::remove_block(self);
    }
}

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

fn name(id: u64) -> String {
    format!("allocation {id}")
}

/// Makes a block. `make` gets the name by which faults know it.
fn add(
    (kind, flags, source): (Kind, u32, Source),
    context: Handle<Context>,
    make: impl FnOnce(&str) -> Result<Buffer>,
) -> Result<u64> {
    let (id, (syncs_memory_operations, hints)) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), Default::default());
    let buffer = make(&name(id))?;
    let address = buffer.address();
    let block =
        Block { buffer, kind, flags, context, id, syncs_memory_operations, hints, source, caller: Caller::current() };
    checking::add_block(&block);
    BLOCKS.write().entry(address).or_insert_with(|| Arc::new(block));
    Ok(address)
}

fn new_buffer(name: &str, bytes: u64, kind: Kind) -> Result<Buffer> {
    let align = if bytes >= LARGE_BYTES { PAGE_BYTES } else { ALIGNMENT };
    // The checker guards whole pages.
    let options =
        BufferOptions::named(name).aligned(if checking::is_checking() { checking::page_bytes() as u32 } else { align });
    crate::device()
        .or(Err(NO_DEVICE))?
        .allocate_with(bytes, &options.on_host(!kind.is_on_device()))
        .or(Err(OUT_OF_MEMORY))
}

/// Lets copies reach a module's variable, until [`forget_variable`].
pub fn add_variable(buffer: Buffer, context: Handle<Context>) -> Result<u64> {
    add((Kind::Variable, 0, Source::Own), context, |_| Ok(buffer))
}

/// One that contexts share is known for as long as the first of them lasts.
pub fn forget_variable(address: u64, context: Handle<Context>) {
    BLOCKS.write().extract_if(address..=address, |_, block| block.context == context).for_each(drop);
}

fn forget(address: u64) {
    let block = BLOCKS.write().remove(&address);
    drop(block);
}

pub(crate) fn free_all(context: Handle<Context>) {
    let blocks: Vec<_> = BLOCKS.write().extract_if(.., |_, block| block.context == context).collect();
    // The program may now reuse what it registered, which a running kernel of any context can still reach.
    if blocks.iter().any(|(_, block)| block.kind == Kind::Registered) {
        Context::drain_all();
    }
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
    admit_unsafe_call()?;
    add((kind, flags, Source::Own), context.handle, |name| new_buffer(name, bytes, kind))
}

/// The address and the pitch.
pub fn allocate_rows(width: u64, rows: u64) -> Result<(u64, u64)> {
    let pitch = width.checked_next_multiple_of(ALIGNMENT.into()).ok_or(OUT_OF_MEMORY)?;
    let address = allocate(pitch.saturating_mul(rows), Kind::Device, 0)?;
    Ok((address, if address == 0 { 0 } else { pitch }))
}

fn starting_at(address: u64, kinds: &[Kind]) -> Result<Arc<Block>> {
    BLOCKS.read().get(&address).filter(|block| kinds.contains(&block.kind)).cloned().ok_or(INVALID_VALUE)
}

/// Waits for the work that may still use the block, as a GPU does. A null pointer is left alone.
pub fn free(address: u64, kinds: &[Kind]) -> Result {
    if address == 0 {
        return Context::current().map(drop);
    }
    let block = starting_at(address, kinds)?;
    admit_unsafe_call()?;
    let is_kept = pool::give_back(&block)?;
    let health = block.context.get()?.timeline.synchronize();
    if !is_kept {
        forget(address);
    }
    health
}

#[allow(unsafe_code)]
pub fn register(address: u64, bytes: u64, flags: u32) -> Result {
    let (context, device) = (Context::current()?, crate::device().or(Err(NO_DEVICE))?);
    NOT_SUPPORTED.unless(!crate::is_on_gpu())?;
    INVALID_VALUE.unless(address != 0 && bytes > 0 && flags & !REGISTER_FLAGS == 0)?;
    INVALID_VALUE.unless(Block::at(address).is_none_or(|block| block.kind == Kind::Registered))?;
    admit_unsafe_call()?;
    let adopt = |name: &str| {
        let options = BufferOptions::named(name).read_only(flags & REGISTER_READ_ONLY != 0);
        // SAFETY: a program must keep its memory until it has unregistered it, and that waits for the launches.
        unsafe { device.adopt(address as *mut u8, bytes, &options) }.or(Err(HOST_MEMORY_ALREADY_REGISTERED))
    };
    add((Kind::Registered, flags, Source::Own), context.handle, adopt).map(drop)
}

pub fn unregister(address: u64) -> Result {
    Block::at(address).ok_or(HOST_MEMORY_NOT_REGISTERED)?;
    // Work of any context may use it: what is queued needs it, and what starts meanwhile can still reach it.
    admit_unsafe_call()?;
    Context::drain_all();
    let outcome = free(address, &[Kind::Registered]);
    Context::drain_all();
    outcome
}

pub fn host_block(address: u64) -> Result<Arc<Block>> {
    Block::at(address).filter(|block| block.kind.is_on_host()).ok_or(INVALID_VALUE)
}

pub fn free_bytes() -> u64 {
    let is_ours = |block: &&Arc<Block>| !matches!(block.kind, Kind::Registered | Kind::Reserved);
    let used: u64 = BLOCKS.read().values().filter(is_ours).map(|block| block.buffer.len()).sum();
    crate::memory_bytes().saturating_sub(used + mapped::created_bytes())
}
