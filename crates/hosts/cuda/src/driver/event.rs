//! Events.

use std::sync::Arc;

use parking_lot::Mutex;

use super::context::Context;
use super::graph::Capture;
use super::guard;
use super::status::{
    CAPTURED_EVENT, INVALID_HANDLE, INVALID_VALUE, NOT_READY, NOT_SUPPORTED, STREAM_CAPTURE_ISOLATION,
    STREAM_CAPTURE_MERGE,
};
use super::stream::Stream;
use super::timeline::{Completion, Timeline, Work};
use crate::abi::{Error, Handle, Object, Out, Result, entries};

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
    fn completion(&self) -> Result<Option<Completion>> {
        match &*self.record.lock() {
            Record::None => Ok(None),
            Record::After(completion) => Ok(Some(completion.clone())),
            Record::In(_) => Err(CAPTURED_EVENT),
        }
    }
}

entries!(
    fn cuEventCreate(out: Out<Handle<Event>>, flags: u32) {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        let context = Context::current()?;
        let (timeline, is_timed) = (Arc::clone(&context.timeline), flags & DISABLE_TIMING == 0);
        let event = Arc::new(Event { timeline, is_timed, record: Mutex::new(Record::None) });
        out.make(|| Ok(Handle::fresh().bind(event, context.handle)))
    }

    #[also(cuEventDestroy)]
    fn cuEventDestroy_v2(event: Handle<Event>) {
        event.remove().map(drop)
    }

    #[per_thread(cuEventRecord_ptsz)]
    fn cuEventRecord(event: Handle<Event>, stream: Handle<Stream>) {
        let (event, stream) = (event.get()?, Stream::named(stream)?);
        INVALID_HANDLE.unless(Arc::ptr_eq(&event.timeline, &stream.timeline))?;
        let record = match stream.capture() {
            Some(capture) => Record::In(capture),
            None => Record::After(stream.mark(Work::nothing(), None)?),
        };
        *event.record.lock() = record;
        Ok(())
    }

    #[per_thread(cuEventRecordWithFlags_ptsz)]
    fn cuEventRecordWithFlags(event: Handle<Event>, stream: Handle<Stream>, flags: u32) {
        refuse_external(flags)?;
        cuEventRecord(event, stream)
    }

    fn cuEventQuery(event: Handle<Event>) {
        let event = event.get()?;
        NOT_READY.unless(event.completion()?.is_none_or(|completion| completion.get().is_some()))?;
        event.timeline.wait_for(&[])
    }

    fn cuEventSynchronize(event: Handle<Event>) {
        let event = event.get()?;
        event.timeline.wait_for(event.completion()?.as_slice())
    }

    #[also(cuEventElapsedTime_v2)]
    fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle<Event>, end: Handle<Event>) {
        let time = |event: Handle<Event>| {
            let event = event.get()?;
            let completion = event.completion()?.filter(|_| event.is_timed).ok_or(INVALID_HANDLE)?;
            completion.get().copied().ok_or(NOT_READY)
        };
        let (start, end) = (time(start)?, time(end)?);
        milliseconds.put(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }

    /// A graph runs its nodes in the order in which they were captured, so waiting within a capture only joins it.
    #[per_thread(cuStreamWaitEvent_ptsz)]
    fn cuStreamWaitEvent(stream: Handle<Stream>, event: Handle<Event>, flags: u32) {
        refuse_external(flags)?;
        let (stream, record) = (Stream::named(stream)?, event.get()?.record.lock().clone());
        match (record, stream.capture()) {
            (Record::None, _) => Ok(()),
            (Record::After(completion), None) => stream.mark(Work::nothing(), Some(completion)).map(drop),
            (Record::After(_), Some(capture)) => Err(capture.spoil(STREAM_CAPTURE_ISOLATION)),
            (Record::In(theirs), Some(own)) => STREAM_CAPTURE_MERGE.unless(Arc::ptr_eq(&theirs, &own)),
            (Record::In(capture), None) => {
                INVALID_VALUE.unless(!capture.has_ended() && !stream.is_legacy())?;
                stream.join(capture);
                Ok(())
            }
        }
    }
);

fn refuse_external(flags: u32) -> Result {
    match flags {
        0 => Ok(()),
        1 => Err(NOT_SUPPORTED.lacking("an external event in a graph")),
        _ => Err(INVALID_VALUE),
    }
}
