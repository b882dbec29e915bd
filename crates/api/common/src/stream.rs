//! Streams.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use crosswarp::FloatMode;
use parking_lot::Mutex;

use crate::abi::{Error, Handle, Object, Result};
use crate::capture::Capture;
use crate::context::Context;
use crate::status::{INVALID_HANDLE, INVALID_VALUE, NOT_READY, STREAM_CAPTURE_UNSUPPORTED};
use crate::timeline::{Completion, Kind, Queue, Timeline, Work};

const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
const NON_BLOCKING: u32 = 1;

pub struct Stream {
    pub id: usize,
    pub timeline: Arc<Timeline>,
    pub context: Handle<Context>,
    queue: Queue,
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
        Self { id, timeline: Arc::clone(timeline), context, queue: Queue::new(id, kind), capture: Mutex::default() }
    }

    pub fn create(flags: u32) -> Result<Handle<Self>> {
        INVALID_VALUE.unless(flags <= NON_BLOCKING)?;
        let context = Context::current()?;
        let kind = if flags == NON_BLOCKING { Kind::NonBlocking } else { Kind::Blocking };
        Ok(Handle::fresh().bind(Arc::new(Self::new(context.handle, &context.timeline, kind)), context.handle))
    }

    pub(crate) fn legacy(context: Handle<Context>, timeline: &Arc<Timeline>) -> Self {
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

    pub fn flags(&self) -> u32 {
        if self.queue.kind() == Kind::NonBlocking { NON_BLOCKING } else { 0 }
    }

    pub fn is_legacy(&self) -> bool {
        self.queue.kind() == Kind::Legacy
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
        self.timeline.add(&self.queue, work, after)
    }

    /// Whether new work would wait for earlier work, and is not captured.
    pub fn is_held_up(&self) -> bool {
        self.capture().is_none() && self.timeline.is_held_up(&self.queue)
    }

    /// The capture that this stream is in.
    pub fn capture(&self) -> Option<Arc<Capture>> {
        self.capture.lock().clone().filter(|capture| !capture.has_ended())
    }

    pub fn join(&self, capture: Arc<Capture>) {
        *self.capture.lock() = Some(capture);
    }

    pub fn synchronize(&self) -> Result {
        self.timeline.wait_for(&self.pending()?)
    }

    pub fn query(&self) -> Result {
        NOT_READY.unless(self.pending()?.is_empty()).and_then(|()| self.timeline.wait_for(&[]))
    }

    /// Unlike a host function, a callback is called after a failure too, and told of it.
    pub fn add_callback(handle: Handle<Self>, callback: Option<Callback>, data: usize, flags: u32) -> Result {
        let (stream, callback) = (Self::named(handle)?, callback.filter(|_| flags == 0).ok_or(INVALID_VALUE)?);
        let mode = FloatMode::of_caller();
        stream.pending()?;
        stream.mark(Work::reporting(move |health| mode.call(|| callback(handle, health, data))), None).map(drop)
    }

    fn pending(&self) -> Result<Vec<Completion>> {
        match self.capture() {
            Some(capture) => Err(capture.invalidate(STREAM_CAPTURE_UNSUPPORTED)),
            None => Ok(self.timeline.pending(&self.queue)),
        }
    }
}

/// A `CUstreamCallback`.
pub type Callback = extern "C" fn(Handle<Stream>, Result, usize);
pub type HostFunction = Option<extern "C" fn(usize)>;

/// A call of the program's own code, which may take its locks.
pub fn host_work(function: HostFunction, data: usize) -> Result<Work> {
    let function = function.ok_or(INVALID_VALUE)?;
    let mode = FloatMode::of_caller();
    let call = move || {
        mode.call(|| function(data));
        Ok(())
    };
    Ok(Work::new(call).waiting(true))
}
