//! Events: how far a command has come, and who waits for it.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crosswarp_api::checking::order::{self, Clock};
use itertools::Itertools;
use opencl_sys::*;
use parking_lot::{Condvar, Mutex};

use crate::answer::Answer;
use crate::arguments::{Callback, callback, from_c};
use crate::context::Context;
use crate::object::{Handle, Kind, Object, Ref};
use crate::queue::Queue;
use crate::{Result, host, require};

pub struct Event {
    pub context: Ref<Context>,
    /// A user's event has none.
    queue: Option<Ref<Queue>>,
    command_type: cl_command_type,
    state: Mutex<State>,
    ended: Condvar,
    /// For the checker, what has ended once this has.
    pub past: OnceLock<Clock>,
}

/// Is given the status that it asked for, or an error.
type Watcher = Box<dyn FnOnce(cl_int) + Send>;

#[derive(Default)]
struct State {
    /// Falls from `CL_QUEUED` to `CL_COMPLETE`, or to an error below that.
    status: cl_int,
    /// When it reached each status.
    times: [u64; 4],
    failure: Option<Failure>,
    watchers: Vec<(cl_int, Watcher)>,
}

/// Something that went wrong. The commands that it stops all share it.
#[derive(Clone, Default)]
pub struct Failure {
    is_known: Arc<AtomicBool>,
}

impl Failure {
    /// Whether the program has seen an error code for it.
    pub fn is_known(&self) -> bool {
        self.is_known.load(Ordering::SeqCst)
    }

    fn make_known(&self) {
        self.is_known.store(true, Ordering::SeqCst);
    }
}

impl Kind for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    pub fn new(
        context: &Ref<Context>,
        queue: Option<Ref<Queue>>,
        command_type: cl_command_type,
        status: cl_int,
    ) -> Ref<Self> {
        let state = Mutex::new(State { status, times: [host::now(); 4], ..State::default() });
        Object::new(Self {
            context: context.clone(),
            queue,
            command_type,
            state,
            ended: Condvar::new(),
            past: OnceLock::new(),
        })
    }

    /// Moves on to `status`, or restarts its clock. Tells whether the event had not ended before.
    pub fn advance(&self, status: cl_int, failure: Option<Failure>) -> bool {
        let mut state = self.state.lock();
        if state.status <= CL_COMPLETE {
            return false;
        }
        (state.status, state.failure) = (status, failure);
        state.times[status.max(CL_COMPLETE) as usize] = host::now();
        let due = state.watchers.extract_if(.., |(wanted, _)| status <= *wanted).collect_vec();
        drop(state);
        if status <= CL_COMPLETE {
            self.ended.notify_all();
        }
        due.into_iter().for_each(|(wanted, watcher)| watcher(if status < 0 { status } else { wanted }));
        true
    }

    /// Calls `watcher` once the event has reached `wanted` or failed, which may be now.
    pub fn watch(&self, wanted: cl_int, watcher: impl FnOnce(cl_int) + Send + 'static) {
        let mut state = self.state.lock();
        let status = state.status;
        if status > wanted {
            return state.watchers.push((wanted, Box::new(watcher)));
        }
        drop(state);
        watcher(if status < 0 { status } else { wanted });
    }

    pub fn failure(&self) -> Option<Failure> {
        self.state.lock().failure.clone()
    }

    /// Waits for the end. The program must be told of an error.
    pub fn wait(&self) -> Result {
        // In order, whatever is ready comes before this event's command, or is that command.
        if let Some(queue) = self.queue.as_ref().filter(|queue| queue.is_in_order()) {
            queue.schedule.ready.help(|| self.state.lock().status > CL_COMPLETE);
        }
        self.ended.wait_while(&mut self.state.lock(), |state| state.status > CL_COMPLETE);
        let status = self.status_for_program();
        require(status == CL_COMPLETE, status)
    }

    fn status_for_program(&self) -> cl_int {
        let state = self.state.lock();
        self.tell_program(&state);
        state.status
    }

    /// The program learns how far the command has come.
    fn tell_program(&self, state: &State) {
        state.failure.iter().for_each(Failure::make_known);
        self.past.get().filter(|_| state.status <= CL_COMPLETE).into_iter().for_each(order::await_clock);
    }
}

pub fn create_user_event(context: Ref<Context>) -> Result<Ref<Event>> {
    Ok(Event::new(&context, None, CL_COMMAND_USER, CL_SUBMITTED))
}

pub fn set_user_status(event: Ref<Event>, status: cl_int) -> Result {
    require(event.queue.is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    let failure = (status < 0).then(Failure::default).inspect(Failure::make_known);
    event.past.get_or_init(order::awaited);
    require(event.advance(status, failure), CL_INVALID_OPERATION)
}

pub fn wait_for_all(events: Vec<Ref<Event>>) -> Result {
    require(!events.is_empty(), CL_INVALID_VALUE)?;
    require(events.iter().map(|event| &event.context).all_equal(), CL_INVALID_CONTEXT)?;
    let failed = events.iter().filter(|event| event.wait().is_err()).count();
    require(failed == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

type StatusFunction = unsafe extern "C" fn(cl_event, cl_int, *mut c_void);

from_c!((function, data): (Option<StatusFunction>, *mut c_void) => Callback<(Handle, cl_int)> {
    let call = |function: StatusFunction, (event, status): (Handle, _), data| function(event.pointer(), status, data);
    callback(function, data, call)?.ok_or(CL_INVALID_VALUE)
});

pub fn set_callback(event: Ref<Event>, wanted: cl_int, callback: Callback<(Handle, cl_int)>) -> Result {
    require(matches!(wanted, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    let kept = event.clone();
    event.watch(wanted, move |status| {
        kept.tell_program(&kept.state.lock());
        callback((kept.handle(), status));
    });
    Ok(())
}

pub fn info(event: Ref<Event>, name: cl_event_info, answer: Answer) -> Result {
    match name {
        CL_EVENT_CONTEXT => answer.is(event.context.handle()),
        CL_EVENT_COMMAND_QUEUE => answer.is(event.queue.as_deref().map(Object::handle).unwrap_or_default()),
        CL_EVENT_COMMAND_TYPE => answer.is(event.command_type),
        CL_EVENT_COMMAND_EXECUTION_STATUS => answer.is(event.status_for_program()),
        CL_EVENT_REFERENCE_COUNT => answer.is(event.reference_count()),
        _ => Err(CL_INVALID_VALUE),
    }
}

pub fn profiling_info(event: Ref<Event>, name: cl_profiling_info, answer: Answer) -> Result {
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    };
    let state = event.state.lock();
    let is_profiled = event.queue.as_ref().is_some_and(|queue| queue.is_profiling());
    require(is_profiled && state.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    event.tell_program(&state);
    answer.is(state.times[status as usize])
}
