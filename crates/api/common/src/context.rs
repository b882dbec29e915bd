//! Contexts, and each thread's stack of them.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, Weak};

use crosswarp::ir::Space;
use crosswarp::{Heap, limits};
use parking_lot::Mutex;

use crate::abi::{Error, Handle, Object, Result};
use crate::graph::capture;
use crate::memory;
use crate::status::{CONTEXT_IS_DESTROYED, INVALID_CONTEXT, INVALID_VALUE, OUT_OF_MEMORY, UNSUPPORTED_LIMIT};
use crate::stream::Stream;
use crate::timeline::Timeline;

const KNOWN_FLAGS: u32 = 0xff;
const HEAP_LIMIT: usize = 2;

/// For each `CUlimit`, what it starts as and the most that the device has. Only the heap keeps to its limit.
const LIMITS: [(u64, u64); 7] = [
    (1 << 10, Space::PRIVATE_BYTES as u64),
    (1 << 20, u64::MAX),
    (8 << 20, limits::ALLOCATION_BYTES),
    (2, limits::LAUNCH_DEPTH as u64),
    (2048, limits::PENDING_LAUNCHES as u64),
    (64, 128),
    (0, u64::MAX),
];

pub struct Context {
    pub handle: Handle<Self>,
    pub timeline: Arc<Timeline>,
    pub legacy_stream: Arc<Stream>,
    pub heap: Heap,
    pub cache_config: AtomicU32,
    flags: AtomicU32,
    limits: Mutex<[u64; LIMITS.len()]>,
}

impl Object for Context {
    const INVALID: Error = INVALID_CONTEXT;
}

static TIMELINES: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());

thread_local! {
    // These have no destructor, since programs free memory in theirs.
    static CURRENT: Cell<Handle<Context>> = const { Cell::new(Handle::NULL) };
    static ADOPTS_PRIMARY: Cell<bool> = const { Cell::new(false) };
    static BELOW: RefCell<Vec<Handle<Context>>> = const { RefCell::new(Vec::new()) };
}

impl Context {
    /// Makes one, and pushes it.
    pub fn create(flags: u32) -> Result<Handle<Self>> {
        Self::bind(Handle::fresh(), flags).inspect(|&handle| push(handle))
    }

    fn bind(handle: Handle<Self>, flags: u32) -> Result<Handle<Self>> {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        let timeline = Arc::<Timeline>::default();
        TIMELINES.lock().retain(|timeline| timeline.strong_count() > 0);
        TIMELINES.lock().push(Arc::downgrade(&timeline));
        let context = Self {
            handle,
            legacy_stream: Arc::new(Stream::legacy(handle, &timeline)),
            timeline,
            heap: Heap::new(LIMITS[HEAP_LIMIT].0),
            cache_config: 0.into(),
            flags: flags.into(),
            limits: Mutex::new(LIMITS.map(|(first, _)| first)),
        };
        Ok(handle.bind(Arc::new(context), Handle::<Self>::NULL))
    }

    /// Ends one that [`Context::create`] made, and pops it if it is current.
    pub fn destroy(handle: Handle<Self>) -> Result {
        INVALID_VALUE.unless(handle != Handle::NULL)?;
        INVALID_CONTEXT.unless(handle != *PRIMARY)?;
        Self::unbind(handle)?;
        if CURRENT.get() == handle {
            pop();
        }
        Ok(())
    }

    fn unbind(handle: Handle<Self>) -> Result {
        handle.remove()?.timeline.drain();
        handle.remove_owned();
        memory::free_all(handle);
        Ok(())
    }

    /// The calling thread's. As on a GPU, it gives nothing but the error once a kernel has faulted in it.
    pub fn current() -> Result<Arc<Self>> {
        Self::named(Handle::NULL).and_then(|context| context.timeline.health().map(|()| context))
    }

    /// The null handle names the calling thread's.
    pub fn named(handle: Handle<Self>) -> Result<Arc<Self>> {
        if handle == Handle::NULL && CURRENT.get() == Handle::NULL && ADOPTS_PRIMARY.get() {
            select_primary()?;
        }
        match CURRENT.get() {
            current if handle == Handle::NULL && current != Handle::NULL => current.get().or(Err(CONTEXT_IS_DESTROYED)),
            _ => handle.get(),
        }
    }

    /// Waits for the work of every context.
    pub fn drain_all() {
        let timelines: Vec<_> = TIMELINES.lock().iter().filter_map(Weak::upgrade).collect();
        timelines.iter().for_each(|timeline| timeline.drain());
    }

    /// Waits for all its streams.
    pub fn synchronize(&self) -> Result {
        capture::admit_waiting_for(self.handle).and_then(|()| self.timeline.synchronize())
    }

    pub fn flags(&self) -> u32 {
        self.flags.load(Ordering::Relaxed)
    }

    pub fn set_flags(&self, flags: u32) -> Result {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0).map(|()| self.flags.store(flags, Ordering::Relaxed))
    }

    pub fn limit(&self, limit: u32) -> Result<u64> {
        self.limits.lock().get(limit as usize).copied().ok_or(UNSUPPORTED_LIMIT)
    }

    pub fn set_limit(&self, limit: u32, value: u64) -> Result {
        let is_heap = limit as usize == HEAP_LIMIT;
        let &(_, most) = LIMITS.get(limit as usize).ok_or(INVALID_VALUE)?;
        let most = if is_heap { most.min(crate::memory_bytes()) } else { most };
        if value > most {
            let error = if is_heap { OUT_OF_MEMORY } else { INVALID_VALUE };
            return Err(error.because(format_args!("limit {limit} of a context can be {most} at most")));
        }
        if is_heap {
            self.timeline.synchronize()?;
            INVALID_VALUE.unless(self.heap.resize(value))?;
        }
        self.limits.lock()[limit as usize] = value;
        Ok(())
    }
}

/// The top of the calling thread's stack, or the null handle.
pub fn top() -> Handle<Context> {
    CURRENT.get()
}

pub fn push(handle: Handle<Context>) {
    let below = CURRENT.replace(handle);
    if below != Handle::NULL {
        _ = BELOW.try_with(|stack| stack.borrow_mut().push(below));
    }
}

pub fn pop() -> Handle<Context> {
    CURRENT.replace(BELOW.try_with(|stack| stack.borrow_mut().pop()).ok().flatten().unwrap_or(Handle::NULL))
}

/// The null handle pops.
pub fn replace_top(handle: Handle<Context>) -> Result {
    if handle == Handle::NULL {
        pop();
        return Ok(());
    }
    handle.get().map(|_| CURRENT.set(handle))
}

/// The device's own context. It keeps its handle when it is reset.
static PRIMARY: LazyLock<Handle<Context>> = LazyLock::new(Handle::fresh);
static PRIMARY_USE: Mutex<PrimaryUse> = Mutex::new(PrimaryUse { retained: 0, flags: 0 });

#[derive(Clone, Copy)]
pub struct PrimaryUse {
    pub retained: u32,
    pub flags: u32,
}

pub fn primary_use() -> PrimaryUse {
    *PRIMARY_USE.lock()
}

pub fn retain_primary() -> Result<Handle<Context>> {
    let mut primary = PRIMARY_USE.lock();
    if primary.retained == 0 {
        Context::bind(*PRIMARY, primary.flags)?;
    }
    primary.retained += 1;
    Ok(*PRIMARY)
}

pub fn release_primary() -> Result {
    let mut primary = PRIMARY_USE.lock();
    primary.retained = primary.retained.checked_sub(1).ok_or(INVALID_CONTEXT)?;
    if primary.retained == 0 { Context::unbind(*PRIMARY) } else { Ok(()) }
}

pub fn reset_primary() -> Result {
    let mut primary = PRIMARY_USE.lock();
    primary.flags = 0;
    if primary.retained > 0 {
        Context::unbind(*PRIMARY)?;
        Context::bind(*PRIMARY, 0)?;
    }
    Ok(())
}

pub fn set_primary_flags(flags: u32) -> Result {
    INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
    PRIMARY_USE.lock().flags = flags;
    PRIMARY.get().iter().try_for_each(|context| context.set_flags(flags))
}

/// Retains the primary context for a runtime API, which never releases it.
pub fn hold_primary() -> Result<Handle<Context>> {
    static RETAINED: LazyLock<Result<Handle<Context>>> = LazyLock::new(retain_primary);
    *RETAINED
}

pub fn select_primary() -> Result {
    hold_primary().map(|primary| CURRENT.set(primary))
}

/// Makes a call of a runtime API, in which a thread that needs a context and has none gets the primary one.
pub fn adopting_primary<T>(call: impl FnOnce() -> T) -> T {
    let outer = ADOPTS_PRIMARY.replace(true);
    let outcome = call();
    ADOPTS_PRIMARY.set(outer);
    outcome
}
