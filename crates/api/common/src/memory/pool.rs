//! Memory that is allocated and freed in a stream's order, from a pool or by a graph.
//!
//! Memory goes back to the system when it is freed. A pool only keeps the accounts that programs ask it for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::{Block, Kind, Source, add, forget, new_buffer, starting_at};
use crate::abi::{Error, Handle, Object, Result};
use crate::context::Context;
use crate::graph::Operation;
use crate::graph::capture::admit_unsafe_call;
use crate::status::{INVALID_VALUE, OUT_OF_MEMORY};
use crate::stream::Stream;
use crate::timeline::Work;

/// A pool's reserve is a multiple of this.
const GRANULE: u64 = 2 << 20;

pub static DEFAULT: LazyLock<Handle<Pool>> = LazyLock::new(|| Pool::create(Kind::Device, 0));
/// The one that allocations come from if they name none.
pub static CURRENT: LazyLock<Mutex<Handle<Pool>>> = LazyLock::new(|| Mutex::new(*DEFAULT));
/// It keeps the accounts of the memory of graphs.
pub static OF_GRAPHS: LazyLock<Handle<Pool>> = LazyLock::new(|| {
    let pool = Pool::create(Kind::Device, 0);
    pool.get().iter().for_each(|pool| pool.accounts.lock().release_threshold = u64::MAX);
    pool
});

pub struct Pool {
    handle: Handle<Self>,
    kind: Kind,
    most_bytes: u64,
    accounts: Mutex<Accounts>,
}

#[derive(Default)]
pub struct Accounts {
    /// The three kinds of reuse that the program has switched off.
    pub forbids_reuse: [bool; 3],
    pub release_threshold: u64,
    pub used: u64,
    pub most_used: u64,
    pub reserved: u64,
    pub most_reserved: u64,
}

/// A block's place in the accounts of a pool.
pub(super) struct Lease {
    pool: Arc<Pool>,
    bytes: u64,
    /// A graph's block keeps its address while it is free, for the next launch.
    is_in_graph: AtomicBool,
    is_allocated: AtomicBool,
}

/// The memory of an allocation node, for as long as any copy of that node lasts.
pub struct GraphMemory {
    pub address: u64,
    pub bytes: u64,
}

impl Object for Pool {
    const INVALID: Error = INVALID_VALUE;
}

impl Pool {
    /// A limit of 0 is none.
    pub fn create(kind: Kind, most_bytes: u64) -> Handle<Self> {
        let (handle, most_bytes) = (Handle::fresh(), if most_bytes == 0 { u64::MAX } else { most_bytes });
        handle.bind(Arc::new(Self { handle, kind, most_bytes, accounts: Mutex::default() }), Handle::<Self>::NULL)
    }

    /// Its blocks last until they are freed.
    pub fn destroy(handle: Handle<Self>) -> Result {
        INVALID_VALUE.unless(handle != *DEFAULT)?;
        let mut current = CURRENT.lock();
        if *current == handle {
            *current = *DEFAULT;
        }
        handle.remove().map(drop)
    }

    pub fn of(block: &Block) -> Handle<Self> {
        if let Source::Pool(lease) = &block.source { lease.pool.handle } else { Handle::NULL }
    }

    pub fn accounts(&self) -> parking_lot::MutexGuard<'_, Accounts> {
        let mut accounts = self.accounts.lock();
        let threshold = accounts.release_threshold;
        accounts.trim(threshold);
        accounts
    }

    pub fn allocate(self: &Arc<Self>, stream: &Stream, bytes: u64) -> Result<u64> {
        if bytes == 0 {
            return Ok(0);
        }
        if stream.capture().is_some() {
            let memory = GraphMemory::new(stream.context, bytes)?;
            return stream.submit(Operation::Allocate(Arc::clone(&memory))).map(|()| memory.address);
        }
        stream.admit().and_then(|()| admit_unsafe_call()).and(stream.timeline.health())?;
        let lease = self.lease(bytes, false);
        lease.start()?;
        add((self.kind, 0, Source::Pool(lease)), stream.context, |name| new_buffer(name, bytes, self.kind))
    }

    fn lease(self: &Arc<Self>, bytes: u64, is_in_graph: bool) -> Box<Lease> {
        Box::new(Lease { pool: Arc::clone(self), bytes, is_in_graph: is_in_graph.into(), is_allocated: false.into() })
    }
}

impl Accounts {
    pub fn trim(&mut self, kept_bytes: u64) {
        let needed = self.used.max(kept_bytes).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX);
        self.reserved = self.reserved.min(needed);
    }
}

impl Lease {
    fn start(&self) -> Result {
        let mut accounts = self.pool.accounts.lock();
        let used = accounts.used.saturating_add(self.bytes);
        OUT_OF_MEMORY.unless(used <= self.pool.most_bytes.min(crate::memory_bytes()))?;
        INVALID_VALUE.unless(!self.is_allocated.swap(true, Ordering::Relaxed))?;
        let reserved = accounts.reserved.max(used.next_multiple_of(GRANULE));
        let (most_used, most_reserved) = (accounts.most_used.max(used), accounts.most_reserved.max(reserved));
        *accounts = Accounts { used, most_used, reserved, most_reserved, ..*accounts };
        Ok(())
    }

    fn end(&self) -> Result {
        INVALID_VALUE.unless(self.is_allocated.swap(false, Ordering::Relaxed))?;
        self.pool.accounts.lock().used -= self.bytes;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        _ = self.end();
    }
}

impl GraphMemory {
    pub fn new(context: Handle<Context>, bytes: u64) -> Result<Arc<Self>> {
        INVALID_VALUE.unless(bytes > 0)?;
        let source = Source::Pool(OF_GRAPHS.get()?.lease(bytes, true));
        add((Kind::Device, 0, source), context, |name| new_buffer(name, bytes, Kind::Device))
            .map(|address| Arc::new(Self { address, bytes }))
    }

    fn with_lease(&self, visit: impl FnOnce(&Lease) -> Result) -> Result {
        match &starting_at(self.address, &[Kind::Device])?.source {
            Source::Pool(lease) => visit(lease),
            _ => Err(INVALID_VALUE),
        }
    }

    /// It fails if an earlier launch's allocation has not been freed.
    pub(crate) fn allocate(&self) -> Result {
        self.with_lease(Lease::start)
    }

    pub(crate) fn free(&self) {
        _ = self.with_lease(Lease::end);
    }
}

/// Memory that is still allocated outlives its graph.
impl Drop for GraphMemory {
    fn drop(&mut self) {
        _ = self.with_lease(|lease| {
            lease.is_in_graph.store(false, Ordering::Relaxed);
            if !lease.is_allocated.load(Ordering::Relaxed) {
                forget(self.address);
            }
            Ok(())
        });
    }
}

/// Ends a block's lease, if it has one, and tells whether a graph keeps the block.
pub(super) fn give_back(block: &Block) -> Result<bool> {
    let Source::Pool(lease) = &block.source else { return Ok(false) };
    lease.end().map(|()| lease.is_in_graph.load(Ordering::Relaxed))
}

const FREEABLE: &[Kind] = &[Kind::Device, Kind::Managed, Kind::Pinned];

/// A graph can free only what a graph allocated.
pub fn freeing_node(address: u64) -> Result<Operation> {
    INVALID_VALUE.unless(Pool::of(&*starting_at(address, FREEABLE)?) == *OF_GRAPHS).map(|()| Operation::Free(address))
}

pub fn free(stream: &Stream, address: u64) -> Result {
    match address {
        0 => Ok(()),
        _ if stream.capture().is_some() => stream.submit(freeing_node(address)?),
        _ => stream.submit(Operation::Free(address)),
    }
}

pub(crate) fn freeing_work(address: u64) -> Result<Work> {
    let is_kept = give_back(&*starting_at(address, FREEABLE)?)?;
    Ok(if is_kept { Work::nothing() } else { Work::regardless(move |_| forget(address)) })
}
