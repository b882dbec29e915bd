//! Streams.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use crosswarp::FloatMode;
use parking_lot::Mutex;

use super::context::Context;
use super::device::Ordinal;
use super::graph::Capture;
use super::guard;
use super::status::{INVALID_HANDLE, INVALID_VALUE, NOT_READY, STREAM_CAPTURE_UNSUPPORTED};
use super::timeline::{Completion, Kind, Lane, Timeline, Work};
use crate::abi::{Error, Handle, Object, Out, Result, entries};

const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
const NON_BLOCKING: u32 = 1;

pub struct Stream {
    pub id: usize,
    pub timeline: Arc<Timeline>,
    pub context: Handle<Context>,
    lane: Lane,
    capture: Mutex<Option<Arc<Capture>>>,
}

impl Object for Stream {
    const INVALID: Error = INVALID_HANDLE;
}

thread_local! {
    /// What the null handle stands for in the current call.
    static DEFAULT: Cell<usize> = const { Cell::new(LEGACY) };
    /// This thread's own stream in each context that it has used so.
    static OWN: RefCell<Vec<Arc<Stream>>> = const { RefCell::new(Vec::new()) };
}

/// Makes a call in which the null stream is the calling thread's own.
pub fn per_thread(call: impl FnOnce() -> Result) -> Result {
    let outer = DEFAULT.replace(PER_THREAD);
    let outcome = call();
    DEFAULT.set(outer);
    outcome
}

impl Stream {
    fn new(context: Handle<Context>, timeline: &Arc<Timeline>, kind: Kind) -> Self {
        let id = Handle::<Self>::fresh().number();
        Self { id, timeline: Arc::clone(timeline), context, lane: Lane::new(id, kind), capture: Mutex::default() }
    }

    pub fn legacy(context: Handle<Context>, timeline: &Arc<Timeline>) -> Self {
        Self::new(context, timeline, Kind::Legacy)
    }

    /// A stream that was created, or one of the current context's default ones.
    pub fn named(handle: Handle<Self>) -> Result<Arc<Self>> {
        match if handle == Handle::NULL { DEFAULT.get() } else { handle.number() } {
            LEGACY => Ok(Arc::clone(&Context::current()?.legacy_stream)),
            PER_THREAD => Context::current().map(|context| Self::own(&context)),
            _ => handle.get(),
        }
    }

    /// A thread that is ending has lost its own, and gets the legacy stream.
    fn own(context: &Context) -> Arc<Self> {
        let find = |own: &RefCell<Vec<Arc<Self>>>| {
            let mut own = own.borrow_mut();
            own.retain(|stream| stream.context.get().is_ok_and(|it| Arc::ptr_eq(&it.timeline, &stream.timeline)));
            own.iter().find(|stream| stream.context == context.handle).cloned().unwrap_or_else(|| {
                let new = Arc::new(Self::new(context.handle, &context.timeline, Kind::Blocking));
                own.push(Arc::clone(&new));
                new
            })
        };
        OWN.try_with(find).unwrap_or_else(|_| Arc::clone(&context.legacy_stream))
    }

    pub fn is_legacy(&self) -> bool {
        self.lane.kind() == Kind::Legacy
    }

    /// Has `work` done in its turn, or adds it to the graph that is being captured.
    pub fn submit(&self, work: Work) -> Result {
        match self.capture() {
            Some(capture) => capture.add(work),
            None => self.mark(work, None).map(drop),
        }
    }

    /// As [`Stream::submit`], and waits for it.
    pub fn complete(&self, work: Work) -> Result {
        match self.capture() {
            Some(capture) => capture.add(work),
            None => self.timeline.wait_for(&[self.mark(work, None)?]),
        }
    }

    pub fn mark(&self, work: Work, after: Option<Completion>) -> Result<Completion> {
        self.timeline.add(&self.lane, work, after)
    }

    /// Whether new work would wait for earlier work, and is not captured.
    pub fn is_held_up(&self) -> bool {
        self.capture().is_none() && self.timeline.is_held_up(&self.lane)
    }

    /// The capture that this stream is in.
    pub fn capture(&self) -> Option<Arc<Capture>> {
        self.capture.lock().clone().filter(|capture| !capture.has_ended())
    }

    pub fn join(&self, capture: Arc<Capture>) {
        *self.capture.lock() = Some(capture);
    }

    fn pending(&self) -> Result<Vec<Completion>> {
        match self.capture() {
            Some(capture) => Err(capture.spoil(STREAM_CAPTURE_UNSUPPORTED)),
            None => Ok(self.timeline.pending(&self.lane)),
        }
    }
}

/// A `CUstreamCallback`.
pub type Callback = extern "C" fn(Handle<Stream>, Result, usize);

entries!(
    fn cuStreamCreate(out: Out<Handle<Stream>>, flags: u32) {
        INVALID_VALUE.unless(flags <= NON_BLOCKING)?;
        let context = Context::current()?;
        let kind = if flags == NON_BLOCKING { Kind::NonBlocking } else { Kind::Blocking };
        let stream = Arc::new(Stream::new(context.handle, &context.timeline, kind));
        out.make(|| Ok(Handle::fresh().bind(stream, context.handle)))
    }

    /// A priority is clamped to the device's range, which has only 0.
    fn cuStreamCreateWithPriority(out: Out<Handle<Stream>>, flags: u32, _priority: i32) {
        cuStreamCreate(out, flags)
    }

    #[also(cuStreamDestroy)]
    fn cuStreamDestroy_v2(stream: Handle<Stream>) {
        stream.remove().map(drop)
    }

    #[per_thread(cuStreamSynchronize_ptsz)]
    fn cuStreamSynchronize(stream: Handle<Stream>) {
        let stream = Stream::named(stream)?;
        stream.timeline.wait_for(&stream.pending()?)
    }

    #[per_thread(cuStreamQuery_ptsz)]
    fn cuStreamQuery(stream: Handle<Stream>) {
        let stream = Stream::named(stream)?;
        NOT_READY.unless(stream.pending()?.is_empty())?;
        stream.timeline.wait_for(&[])
    }

    #[per_thread(cuStreamGetFlags_ptsz)]
    fn cuStreamGetFlags(stream: Handle<Stream>, flags: Out<u32>) {
        flags.put(if Stream::named(stream)?.lane.kind() == Kind::NonBlocking { NON_BLOCKING } else { 0 })
    }

    #[per_thread(cuStreamGetPriority_ptsz)]
    fn cuStreamGetPriority(stream: Handle<Stream>, priority: Out<i32>) {
        Stream::named(stream)?;
        priority.put(0)
    }

    #[per_thread(cuStreamGetDevice_ptsz)]
    fn cuStreamGetDevice(stream: Handle<Stream>, device: Out<Ordinal>) {
        Stream::named(stream)?;
        device.put(Ordinal::ONLY)
    }

    #[per_thread(cuStreamGetId_ptsz)]
    fn cuStreamGetId(stream: Handle<Stream>, id: Out<usize>) {
        id.put(Stream::named(stream)?.id)
    }

    #[per_thread(cuStreamGetCtx_ptsz)]
    fn cuStreamGetCtx(stream: Handle<Stream>, context: Out<Handle<Context>>) {
        context.put(Stream::named(stream)?.context)
    }

    #[per_thread(cuStreamGetCtx_v2_ptsz)]
    fn cuStreamGetCtx_v2(stream: Handle<Stream>, context: Out<Handle<Context>>, green: Out<usize>) {
        green.offer(0);
        Stream::named(stream).map(|stream| context.offer(stream.context))
    }

    #[per_thread(cuLaunchHostFunc_ptsz)]
    fn cuLaunchHostFunc(stream: Handle<Stream>, function: Option<extern "C" fn(usize)>, data: usize) {
        Stream::named(stream)?.submit(host_work(function, data)?)
    }

    #[per_thread(cuLaunchHostFunc_v2_ptsz)]
    fn cuLaunchHostFunc_v2(stream: Handle<Stream>, function: Option<extern "C" fn(usize)>, data: usize, _how: u32) {
        cuLaunchHostFunc(stream, function, data)
    }

    /// Unlike a host function, it is called after a failure too, and told of it.
    #[per_thread(cuStreamAddCallback_ptsz)]
    fn cuStreamAddCallback(handle: Handle<Stream>, callback: Option<Callback>, data: usize, flags: u32) {
        let (stream, callback) = (Stream::named(handle)?, callback.filter(|_| flags == 0).ok_or(INVALID_VALUE)?);
        stream.pending()?;
        let mode = FloatMode::of_caller();
        stream.mark(Work::reporting(move |health| mode.call(|| callback(handle, health, data))), None).map(drop)
    }
);

/// A call of the program's own code, which may take its locks.
pub fn host_work(function: Option<extern "C" fn(usize)>, data: usize) -> Result<Work> {
    let function = function.ok_or(INVALID_VALUE)?;
    let mode = FloatMode::of_caller();
    let call = move || {
        mode.call(|| function(data));
        Ok(())
    };
    Ok(Work::new(call).waiting(true))
}
