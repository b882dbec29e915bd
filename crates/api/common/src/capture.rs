//! Capturing the work of streams as a graph.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::{Error, Handle, Result};
use crate::graph::Graph;
use crate::status::{ILLEGAL_STATE, STREAM_CAPTURE_INVALIDATED, STREAM_CAPTURE_UNMATCHED, STREAM_CAPTURE_UNSUPPORTED};
use crate::stream::Stream;
use crate::timeline::Work;

pub struct Capture {
    pub graph: Handle<Graph>,
    /// The id of the stream in which it began.
    origin: usize,
    has_ended: AtomicBool,
    is_invalid: AtomicBool,
}

impl Capture {
    pub fn begin(stream: &Stream) -> Result {
        STREAM_CAPTURE_UNSUPPORTED.unless(!stream.is_legacy())?;
        ILLEGAL_STATE.unless(stream.capture().is_none())?;
        let (has_ended, is_invalid) = Default::default();
        stream.join(Arc::new(Self { graph: Handle::new(Graph::default()), origin: stream.id, has_ended, is_invalid }));
        Ok(())
    }

    pub fn end(stream: &Stream) -> Result<Handle<Graph>> {
        let capture = stream.capture().ok_or(ILLEGAL_STATE)?;
        STREAM_CAPTURE_UNMATCHED.unless(capture.origin == stream.id)?;
        capture.has_ended.store(true, Ordering::Relaxed);
        capture.health().map(|()| capture.graph).inspect_err(|_| _ = capture.graph.remove())
    }

    pub(crate) fn add(&self, work: Work) -> Result {
        self.health().and(self.graph.get())?.add(&[], work).map(drop)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    /// Notes that a call failed with `error`, so that the graph would be incomplete.
    pub(crate) fn invalidate(&self, error: Error) -> Error {
        self.is_invalid.store(true, Ordering::Relaxed);
        error
    }

    pub fn health(&self) -> Result {
        STREAM_CAPTURE_INVALIDATED.unless(!self.is_invalid.load(Ordering::Relaxed))
    }
}
