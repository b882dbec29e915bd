//! Contexts, and each thread's stack of them.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use crosswarp::ir::Space;
use crosswarp::{Heap, limits};
use parking_lot::Mutex;

use super::device::Ordinal;
use super::status::{
    CONTEXT_IS_DESTROYED, INVALID_CONTEXT, INVALID_VALUE, NOT_SUPPORTED, OUT_OF_MEMORY, UNSUPPORTED_LIMIT,
};
use super::stream::Stream;
use super::timeline::Timeline;
use super::{guard, memory};
use crate::abi::{Error, Handle, In, Object, Out, Result, entries};

/// The version that NVIDIA's driver gives for every context of the 64-bit API.
const API_VERSION: u32 = 3020;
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
    (0, 0),
];

pub struct Context {
    pub handle: Handle<Self>,
    pub timeline: Arc<Timeline>,
    pub legacy_stream: Arc<Stream>,
    pub heap: Heap,
    flags: AtomicU32,
    limits: Mutex<[u64; LIMITS.len()]>,
    cache_config: AtomicU32,
}

impl Object for Context {
    const INVALID: Error = INVALID_CONTEXT;
}

thread_local! {
    // It has no destructor, since programs free memory in theirs.
    static CURRENT: Cell<Handle<Context>> = const { Cell::new(Handle::NULL) };
    static BELOW: RefCell<Vec<Handle<Context>>> = const { RefCell::new(Vec::new()) };
}

impl Context {
    fn create(handle: Handle<Self>, flags: u32) -> Result<Handle<Self>> {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        let timeline = Arc::<Timeline>::default();
        let context = Self {
            handle,
            legacy_stream: Arc::new(Stream::legacy(handle, &timeline)),
            timeline,
            heap: Heap::new(LIMITS[HEAP_LIMIT].0),
            flags: flags.into(),
            limits: Mutex::new(LIMITS.map(|(first, _)| first)),
            cache_config: 0.into(),
        };
        Ok(handle.bind(Arc::new(context), Handle::<Self>::NULL))
    }

    fn destroy(handle: Handle<Self>) -> Result {
        // A fault of its kernels ends with it.
        _ = handle.remove()?.timeline.synchronize();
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
        match CURRENT.get() {
            current if handle == Handle::NULL && current != Handle::NULL => current.get().or(Err(CONTEXT_IS_DESTROYED)),
            _ => handle.get(),
        }
    }
}

fn push(handle: Handle<Context>) {
    let below = CURRENT.replace(handle);
    if below != Handle::NULL {
        _ = BELOW.try_with(|stack| stack.borrow_mut().push(below));
    }
}

fn pop() -> Handle<Context> {
    CURRENT.replace(BELOW.try_with(|stack| stack.borrow_mut().pop()).ok().flatten().unwrap_or(Handle::NULL))
}

/// The device's own context. It keeps its handle when it is reset.
static PRIMARY: LazyLock<Handle<Context>> = LazyLock::new(Handle::fresh);
static PRIMARY_USE: Mutex<PrimaryUse> = Mutex::new(PrimaryUse { retained: 0, flags: 0 });

struct PrimaryUse {
    retained: u32,
    flags: u32,
}

fn retain_primary() -> Result<Handle<Context>> {
    let mut primary = PRIMARY_USE.lock();
    if primary.retained == 0 {
        Context::create(*PRIMARY, primary.flags)?;
    }
    primary.retained += 1;
    Ok(*PRIMARY)
}

/// Makes the primary context the calling thread's. The runtime API, which does this, never releases it.
pub fn select_primary() -> Result {
    static RETAINED: LazyLock<Result<Handle<Context>>> = LazyLock::new(retain_primary);
    RETAINED.map(|primary| CURRENT.set(primary))
}

/// What the runtime API does before each call.
pub fn adopt_primary() -> Result {
    if CURRENT.get() == Handle::NULL { select_primary() } else { Ok(()) }
}

/// The parts of a `CUctxCreateParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Creation {
    affinities: usize,
    affinity_count: i32,
    graphics: usize,
}

entries!(
    fn cuCtxCreate_v2(out: Out<Handle<Context>>, flags: u32, device: Ordinal) {
        device.check()?;
        out.make(|| Context::create(Handle::fresh(), flags).inspect(|&handle| push(handle)))
    }

    fn cuCtxCreate_v3(out: Out<Handle<Context>>, _affinities: usize, count: i32, flags: u32, device: Ordinal) {
        if count != 0 {
            return Err(NOT_SUPPORTED.lacking("a context with an execution affinity"));
        }
        cuCtxCreate_v2(out, flags, device)
    }

    fn cuCtxCreate_v4(out: Out<Handle<Context>>, creation: In<Creation>, flags: u32, device: Ordinal) {
        match creation.get() {
            Ok(Creation { graphics: 1.., .. }) => Err(NOT_SUPPORTED.lacking("a context for graphics")),
            Ok(it) => cuCtxCreate_v3(out, it.affinities, it.affinity_count, flags, device),
            Err(_) => cuCtxCreate_v2(out, flags, device),
        }
    }

    #[also(cuCtxDestroy, cuCtxDetach)]
    fn cuCtxDestroy_v2(context: Handle<Context>) {
        INVALID_VALUE.unless(context != Handle::NULL)?;
        INVALID_CONTEXT.unless(context != *PRIMARY)?;
        Context::destroy(context)?;
        if CURRENT.get() == context {
            pop();
        }
        Ok(())
    }

    #[also(cuCtxPushCurrent)]
    fn cuCtxPushCurrent_v2(context: Handle<Context>) {
        context.get().map(|_| push(context))
    }

    #[also(cuCtxPopCurrent)]
    fn cuCtxPopCurrent_v2(out: Out<Handle<Context>>) {
        let popped = pop();
        out.offer(popped);
        INVALID_CONTEXT.unless(popped != Handle::NULL)
    }

    fn cuCtxSetCurrent(context: Handle<Context>) {
        if context == Handle::NULL {
            pop();
            return Ok(());
        }
        context.get().map(|_| CURRENT.set(context))
    }

    fn cuCtxGetCurrent(out: Out<Handle<Context>>) {
        out.put(CURRENT.get())
    }

    fn cuCtxGetDevice(device: Out<Ordinal>) {
        cuCtxGetDevice_v2(device, Handle::NULL)
    }

    fn cuCtxGetDevice_v2(device: Out<Ordinal>, context: Handle<Context>) {
        Context::named(context)?;
        device.put(Ordinal::ONLY)
    }

    fn cuCtxSynchronize() {
        cuCtxSynchronize_v2(Handle::NULL)
    }

    fn cuCtxSynchronize_v2(context: Handle<Context>) {
        Context::named(context)?.timeline.synchronize()
    }

    fn cuCtxGetId(context: Handle<Context>, id: Out<usize>) {
        id.put(Context::named(context)?.handle.number())
    }

    fn cuCtxGetApiVersion(context: Handle<Context>, version: Out<u32>) {
        Context::named(context)?;
        version.put(API_VERSION)
    }

    fn cuCtxGetFlags(flags: Out<u32>) {
        flags.put(Context::current()?.flags.load(Ordering::Relaxed))
    }

    fn cuCtxSetFlags(flags: u32) {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        Context::current().map(|context| context.flags.store(flags, Ordering::Relaxed))
    }

    fn cuCtxGetLimit(value: Out<u64>, limit: u32) {
        value.put(*Context::current()?.limits.lock().get(limit as usize).ok_or(UNSUPPORTED_LIMIT)?)
    }

    fn cuCtxSetLimit(limit: u32, value: u64) {
        let &(_, most) = LIMITS.get(limit as usize).ok_or(UNSUPPORTED_LIMIT)?;
        let most = if limit as usize == HEAP_LIMIT { most.min(crosswarp_guest::memory_bytes()) } else { most };
        if value > most {
            return Err(OUT_OF_MEMORY.because(format_args!("limit {limit} of a context can be {most} at most")));
        }
        let context = Context::current()?;
        if limit as usize == HEAP_LIMIT {
            context.timeline.synchronize()?;
            INVALID_VALUE.unless(context.heap.resize(value))?;
        }
        context.limits.lock()[limit as usize] = value;
        Ok(())
    }

    fn cuCtxGetCacheConfig(config: Out<u32>) {
        config.put(Context::current()?.cache_config.load(Ordering::Relaxed))
    }

    fn cuCtxSetCacheConfig(config: u32) {
        INVALID_VALUE.unless(config <= 3)?;
        Context::current().map(|context| context.cache_config.store(config, Ordering::Relaxed))
    }

    fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) {
        Context::current().map(|_| [least, greatest].into_iter().for_each(|priority| priority.offer(0)))
    }

    fn cuDevicePrimaryCtxRetain(out: Out<Handle<Context>>, device: Ordinal) {
        device.check()?;
        out.make(retain_primary)
    }

    #[also(cuDevicePrimaryCtxRelease)]
    fn cuDevicePrimaryCtxRelease_v2(device: Ordinal) {
        device.check()?;
        let mut primary = PRIMARY_USE.lock();
        primary.retained = primary.retained.checked_sub(1).ok_or(INVALID_CONTEXT)?;
        if primary.retained == 0 { Context::destroy(*PRIMARY) } else { Ok(()) }
    }

    #[also(cuDevicePrimaryCtxReset)]
    fn cuDevicePrimaryCtxReset_v2(device: Ordinal) {
        device.check()?;
        let mut primary = PRIMARY_USE.lock();
        primary.flags = 0;
        if primary.retained > 0 {
            Context::destroy(*PRIMARY)?;
            Context::create(*PRIMARY, 0)?;
        }
        Ok(())
    }

    #[also(cuDevicePrimaryCtxSetFlags)]
    fn cuDevicePrimaryCtxSetFlags_v2(device: Ordinal, flags: u32) {
        device.check().and(INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0))?;
        PRIMARY_USE.lock().flags = flags;
        PRIMARY.get().iter().for_each(|context| context.flags.store(flags, Ordering::Relaxed));
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(device: Ordinal, flags: Out<u32>, is_active: Out<i32>) {
        device.check()?;
        let primary = PRIMARY_USE.lock();
        flags.put(primary.flags)?;
        is_active.put((primary.retained > 0).into())
    }
);
