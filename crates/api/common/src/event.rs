//! Events.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::abi::{Error, Handle, Object, Result};
use crate::capture::Capture;
use crate::context::Context;
use crate::status::{
    CAPTURED_EVENT, INVALID_HANDLE, INVALID_VALUE, NOT_READY, NOT_SUPPORTED, STREAM_CAPTURE_ISOLATION,
    STREAM_CAPTURE_MERGE,
};
use crate::stream::Stream;
use crate::timeline::{Completion, Timeline, Work};

const DISABLE_TIMING: u32 = 2;
const KNOWN_FLAGS: u32 = 7;

pub struct Event {
    timeline: Arc<Timeline>,
    is_timed: bool,
    record: Mutex<Record>,
}

#[derive(Clone)]
enum Record {
    None,
    After(Completion),
    In(Arc<Capture>),
}

impl Object for Event {
    const INVALID: Error = INVALID_HANDLE;
}

impl Event {
    pub fn create(flags: u32) -> Result<Handle<Self>> {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        let context = Context::current()?;
        let (timeline, is_timed) = (Arc::clone(&context.timeline), flags & DISABLE_TIMING == 0);
        Ok(Handle::fresh()
            .bind(Arc::new(Self { timeline, is_timed, record: Mutex::new(Record::None) }), context.handle))
    }

    pub fn record(&self, stream: &Stream, flags: u32) -> Result {
        refuse_external(flags)?;
        INVALID_HANDLE.unless(Arc::ptr_eq(&self.timeline, &stream.timeline))?;
        let record = match stream.capture() {
            Some(capture) => Record::In(capture),
            None => Record::After(stream.mark(Work::nothing(), None)?),
        };
        *self.record.lock() = record;
        Ok(())
    }

    /// A graph runs its nodes in the order in which they were captured, so waiting within a capture only joins it.
    pub fn hold_up(&self, stream: &Stream, flags: u32) -> Result {
        refuse_external(flags)?;
        let record = self.record.lock().clone();
        match (record, stream.capture()) {
            (Record::None, _) => Ok(()),
            (Record::After(completion), None) => stream.mark(Work::nothing(), Some(completion)).map(drop),
            (Record::After(_), Some(capture)) => Err(capture.invalidate(STREAM_CAPTURE_ISOLATION)),
            (Record::In(theirs), Some(own)) => STREAM_CAPTURE_MERGE.unless(Arc::ptr_eq(&theirs, &own)),
            (Record::In(capture), None) => {
                INVALID_VALUE.unless(!capture.has_ended() && !stream.is_legacy()).map(|()| stream.join(capture))
            }
        }
    }

    pub fn query(&self) -> Result {
        NOT_READY.unless(self.completion()?.is_none_or(|completion| completion.get().is_some()))?;
        self.timeline.wait_for(&[])
    }

    pub fn synchronize(&self) -> Result {
        self.timeline.wait_for(self.completion()?.as_slice())
    }

    pub fn milliseconds_to(&self, end: &Self) -> Result<f32> {
        let time = |event: &Self| {
            event.completion()?.filter(|_| event.is_timed).ok_or(INVALID_HANDLE)?.get().copied().ok_or(NOT_READY)
        };
        let (start, end) = (time(self)?, time(end)?);
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }

    fn completion(&self) -> Result<Option<Completion>> {
        match &*self.record.lock() {
            Record::None => Ok(None),
            Record::After(completion) => Ok(Some(completion.clone())),
            Record::In(_) => Err(CAPTURED_EVENT),
        }
    }
}

fn refuse_external(flags: u32) -> Result {
    match flags {
        0 => Ok(()),
        1 => Err(NOT_SUPPORTED.lacking("an external event in a graph")),
        _ => Err(INVALID_VALUE),
    }
}
