//! Capturing the work of streams as a graph, and the calls that are refused meanwhile.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::{Graph, Node, Operation};
use crate::abi::{Error, Handle, Result};
use crate::context::Context;
use crate::status::{
    ILLEGAL_STATE, INVALID_VALUE, STREAM_CAPTURE_IMPLICIT, STREAM_CAPTURE_INVALIDATED, STREAM_CAPTURE_UNJOINED,
    STREAM_CAPTURE_UNMATCHED, STREAM_CAPTURE_UNSUPPORTED, STREAM_CAPTURE_WRONG_THREAD,
};
use crate::stream::Stream;

/// Whose captures make a thread's unsafe calls fail, as a `CUstreamCaptureMode`.
const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

static ACTIVE: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());
/// The length of [`ACTIVE`], which every launch asks for.
static ACTIVE_COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static THREAD_MODE: Cell<u32> = const { Cell::new(GLOBAL) };
}

pub struct Capture {
    pub graph: Handle<Graph>,
    pub id: usize,
    context: Handle<Context>,
    /// The ids of the stream and the thread in which it began.
    origin: (usize, usize),
    mode: u32,
    /// The nodes that the graph had before, if the program gave one.
    earlier_nodes: Option<HashSet<Handle<Node>>>,
    /// Whether one of its streams is ordered with the legacy stream.
    is_blocking: AtomicBool,
    has_ended: AtomicBool,
    is_invalid: AtomicBool,
}

/// A place in a capture: what is captured next there depends on these nodes.
#[derive(Clone)]
pub struct Frontier {
    pub capture: Arc<Capture>,
    pub nodes: Arc<[Handle<Node>]>,
}

fn this_thread() -> usize {
    THREAD_MODE.with(|mode| std::ptr::from_ref(mode).addr())
}

impl Capture {
    /// With the null handle for `graph`, it makes one.
    pub fn begin(stream: &Stream, graph: Handle<Graph>, nodes: Vec<Handle<Node>>, mode: u32) -> Result {
        INVALID_VALUE.unless(mode <= RELAXED)?;
        STREAM_CAPTURE_UNSUPPORTED.unless(!stream.is_legacy())?;
        ILLEGAL_STATE.unless(stream.capture().is_none())?;
        let earlier_nodes = if graph == Handle::NULL { None } else { Some(HashSet::from_iter(graph.get()?.nodes())) };
        INVALID_VALUE.unless(nodes.iter().all(|node| earlier_nodes.as_ref().is_some_and(|all| all.contains(node))))?;
        let (is_blocking, has_ended, is_invalid) = Default::default();
        let capture = Arc::new(Self {
            graph: if graph == Handle::NULL { Graph::create() } else { graph },
            id: Handle::<Self>::fresh().number(),
            context: stream.context,
            origin: (stream.id, this_thread()),
            mode,
            earlier_nodes,
            is_blocking,
            has_ended,
            is_invalid,
        });
        ACTIVE.lock().push(Arc::clone(&capture));
        ACTIVE_COUNT.fetch_add(1, Ordering::Relaxed);
        stream.join(Frontier { capture, nodes: nodes.into() });
        Ok(())
    }

    pub fn end(stream: &Stream) -> Result<Handle<Graph>> {
        let Frontier { capture, nodes } = stream.frontier().ok_or(ILLEGAL_STATE)?;
        if capture.origin.0 != stream.id {
            return Err(capture.invalidate(STREAM_CAPTURE_UNMATCHED));
        }
        capture.stop();
        let outcome = STREAM_CAPTURE_WRONG_THREAD
            .unless(capture.mode == RELAXED || capture.origin.1 == this_thread())
            .and(capture.health())
            .and_then(|()| STREAM_CAPTURE_UNJOINED.unless(capture.all_lead_to(&nodes)?));
        if outcome.is_err() && capture.earlier_nodes.is_none() {
            _ = capture.graph.remove();
        }
        outcome.map(|()| capture.graph)
    }

    /// Whether each captured node is one of `last`, or has another that depends on it.
    fn all_lead_to(&self, last: &[Handle<Node>]) -> Result<bool> {
        let graph = self.graph.get()?;
        let mut joined: HashSet<_> = graph.edges().into_iter().map(|[from, _]| from).collect();
        joined.extend(last.iter().chain(self.earlier_nodes.iter().flatten()));
        Ok(graph.nodes().iter().all(|node| joined.contains(node)))
    }

    fn stop(&self) {
        if !self.has_ended.swap(true, Ordering::Relaxed) {
            ACTIVE.lock().retain(|other| other.id != self.id);
            ACTIVE_COUNT.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// Gives it up if `stream`, which is ending, began it.
    pub(crate) fn abandon(&self, stream: usize) {
        if self.origin.0 == stream {
            self.stop();
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    pub(crate) fn note_blocking_stream(&self) {
        self.is_blocking.store(true, Ordering::Relaxed);
    }

    /// Notes that a call failed with `error`, so that the graph would be incomplete.
    pub fn invalidate(&self, error: Error) -> Error {
        self.is_invalid.store(true, Ordering::Relaxed);
        error
    }

    pub fn health(&self) -> Result {
        STREAM_CAPTURE_INVALIDATED.unless(!self.is_invalid.load(Ordering::Relaxed))
    }
}

impl Frontier {
    /// Adds a node here, and moves past it.
    pub(crate) fn add(&mut self, operation: Operation) -> Result {
        let node = self.capture.health().and(self.capture.graph.get())?.add(self.nodes.to_vec(), operation)?;
        self.nodes = Arc::new([node]);
        Ok(())
    }

    /// Has what follows depend on `nodes` too.
    pub fn merged(&self, nodes: &[Handle<Node>]) -> Self {
        let new = nodes.iter().filter(|node| !self.nodes.contains(node));
        Self { capture: Arc::clone(&self.capture), nodes: self.nodes.iter().chain(new).copied().collect() }
    }
}

fn active(applies: impl Fn(&Capture) -> bool) -> Vec<Arc<Capture>> {
    match ACTIVE_COUNT.load(Ordering::Relaxed) {
        0 => Vec::new(),
        _ => ACTIVE.lock().iter().filter(|capture| applies(capture)).cloned().collect(),
    }
}

fn refuse(captures: Vec<Arc<Capture>>, error: Error) -> Result {
    captures.iter().for_each(|capture| _ = capture.invalidate(error));
    error.unless(captures.is_empty())
}

fn blocking_in(context: Handle<Context>) -> Vec<Arc<Capture>> {
    active(|capture| capture.context == context && capture.is_blocking.load(Ordering::Relaxed))
}

/// Whether work in the legacy stream would have to wait for work that is only being captured.
pub fn holds_up_legacy_stream(context: Handle<Context>) -> bool {
    !blocking_in(context).is_empty()
}

pub(crate) fn admit_legacy_work(context: Handle<Context>) -> Result {
    refuse(blocking_in(context), STREAM_CAPTURE_IMPLICIT)
}

pub(crate) fn admit_waiting_for(context: Handle<Context>) -> Result {
    refuse(active(|capture| capture.context == context), STREAM_CAPTURE_UNSUPPORTED)
}

/// For a call such as an allocation, which takes effect now and would not be replayed with a graph.
pub fn admit_unsafe_call() -> Result {
    let mode = THREAD_MODE.get();
    let forbids = |capture: &Capture| match capture.origin.1 == this_thread() {
        true => mode != RELAXED && capture.mode != RELAXED,
        false => mode == GLOBAL && capture.mode == GLOBAL,
    };
    refuse(active(forbids), STREAM_CAPTURE_UNSUPPORTED)
}

pub fn exchange_thread_mode(mode: u32) -> Result<u32> {
    INVALID_VALUE.unless(mode <= RELAXED).map(|()| THREAD_MODE.replace(mode))
}
