//! Running commands, each when those that it waits for have ended.
//!
//! After a command has failed, those that follow in its queue fail too, until the program has seen an error code. So
//! one that never looks at events still cannot read wrong results unawares.

use std::collections::BTreeMap;
use std::sync::Arc;

use crosswarp_api::checking::order::{self, Clock, Task};
use opencl_sys::*;
use parking_lot::Mutex;

use crate::Result;
use crate::arguments::{FromC, Out, from_c};
use crate::backlog::{Backlog, has_stack_for_tasks};
use crate::boundary::guard;
use crate::event::{Event, Failure};
use crate::object::Ref;
use crate::queue::Queue;

/// When a command may run, and how the program learns of its end.
#[derive(Default)]
pub struct Order {
    pub wait_list: Vec<Ref<Event>>,
    pub event: Option<Out<cl_event>>,
    pub is_blocking: bool,
    /// Whether the command might not end until the program has gone on. Only the checker asks.
    pub may_wait: bool,
}

from_c!((count, list, event): (cl_uint, *const cl_event, *mut cl_event) => Order {
    let wait_list = FromC::from_c((count, list)).or(Err(CL_INVALID_EVENT_WAIT_LIST))?;
    Ok(Self { wait_list, event: Some(Out::new(event)).filter(Out::is_wanted), ..Self::default() })
});

type Work = Box<dyn FnOnce(&Event) -> Result + Send>;

struct Command {
    queue: Ref<Queue>,
    number: u64,
    event: Ref<Event>,
    wait_list: Vec<Ref<Event>>,
    /// Without a lock, a command could not be shared while it waits.
    work: Mutex<Work>,
    /// Present under the checker.
    task: Option<Task>,
    turn: Turn,
}

/// How a command stands to the others in its queue.
#[derive(Clone, Copy)]
struct Turn {
    follows_all: bool,
    precedes_all: bool,
}

/// The commands of a queue.
pub struct Schedule {
    pub ready: Backlog,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    count: u64,
    /// The events of the commands that have not ended, by number.
    open: BTreeMap<u64, Ref<Event>>,
    /// The last command that all later ones wait for.
    barrier: u64,
    failure: Option<Failure>,
    /// For the checker, what ended with the barriers so far, and with all the commands.
    barriers_past: Clock,
    past: Clock,
}

impl State {
    fn past_of(&self, turn: Turn) -> Clock {
        if turn.follows_all { &self.past } else { &self.barriers_past }.clone()
    }

    fn add_past(&mut self, turn: Turn, past: &Clock) {
        self.past.join(past);
        turn.precedes_all.then(|| self.barriers_past.join(past));
    }
}

impl Schedule {
    pub fn start() -> Result<Self> {
        Ok(Self { ready: Backlog::start().or(Err(CL_OUT_OF_RESOURCES))?, state: Mutex::default() })
    }

    pub fn is_busy(&self) -> bool {
        !self.state.lock().open.is_empty()
    }
}

impl Order {
    pub fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }

    pub fn require_context(&self, queue: &Queue) -> Result {
        self.wait_list.iter().try_for_each(|event| queue.require_context(&event.context))
    }

    pub fn enqueue(
        self,
        queue: &Ref<Queue>,
        command_type: cl_command_type,
        work: impl FnOnce(&Event) -> Result + Send + 'static,
    ) -> Result {
        self.require_context(queue)?;
        let event = Event::new(&queue.context, Some(queue.clone()), command_type, CL_QUEUED);
        let turn = Turn {
            follows_all: matches!(command_type, CL_COMMAND_MARKER | CL_COMMAND_BARRIER) && self.wait_list.is_empty(),
            precedes_all: queue.is_in_order() || command_type == CL_COMMAND_BARRIER,
        };
        let ((number, mut awaited), task) = (turn.take(queue, &event), Task::of_command());
        awaited.extend(self.wait_list.iter().cloned());
        let (wait_list, work) = (self.wait_list, Mutex::new(Box::new(work) as Work));

        // Whoever lets go of the command last starts it.
        let command =
            Arc::new(Command { queue: queue.clone(), number, event: event.clone(), wait_list, work, task, turn });
        for earlier in awaited {
            let command = Arc::clone(&command);
            earlier.watch(CL_COMPLETE, move |_| Arc::into_inner(command).map_or((), Command::submit));
        }
        match Arc::into_inner(command) {
            // Under the checker, commands run in the order in which they were given.
            Some(command) if self.is_blocking || command.task.is_some() && !self.may_wait && has_stack_for_tasks() => {
                event.advance(CL_SUBMITTED, None);
                command.run();
            }
            Some(command) if command.task.is_some() => {
                command.submit();
                order::let_end(|| !queue.schedule.state.lock().open.contains_key(&number));
            }
            Some(command) => command.submit(),
            None => {}
        }
        if self.is_blocking {
            event.wait()?;
        }
        self.event.iter().for_each(|place| place.set(event.give().pointer()));
        Ok(())
    }
}

impl Turn {
    /// The command's number, and the events of those before it that it follows unasked.
    fn take(self, queue: &Queue, event: &Ref<Event>) -> (u64, Vec<Ref<Event>>) {
        let mut state = queue.schedule.state.lock();
        let awaited = match self.follows_all && !queue.is_in_order() {
            true => state.open.values().cloned().collect(),
            false => state.open.get(&state.barrier).cloned().into_iter().collect(),
        };
        state.count += 1;
        let number = state.count;
        state.open.insert(number, event.clone());
        if self.precedes_all {
            state.barrier = number;
        }
        (number, awaited)
    }
}

impl Command {
    fn submit(self) {
        self.event.advance(CL_SUBMITTED, None);
        let queue = self.queue.clone();
        queue.schedule.ready.push(|| self.run());
    }

    fn run(self) {
        let Self { queue, number, event, wait_list, work, task, turn } = self;
        let state = &queue.schedule.state;
        let of_wait_list = wait_list.iter().find_map(|event| event.failure());
        let of_queue = state.lock().failure.clone().filter(|failure| !failure.is_known());
        let run = || match of_wait_list.or(of_queue) {
            // Not the failure's own code: pyopencl takes `CL_OUT_OF_RESOURCES` for a reason to try again in silence.
            Some(failure) => Err((CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, failure)),
            None => {
                event.advance(CL_RUNNING, None);
                guard(|| work.into_inner()(&event)).map_err(|code| (code, Failure::default()))
            }
        };
        let outcome = match task {
            Some(task) => {
                let mut past = state.lock().past_of(turn);
                wait_list.iter().filter_map(|event| event.past.get()).for_each(|theirs| past.join(theirs));
                let (outcome, past) = task.run_command(&past, run);
                state.lock().add_past(turn, event.past.get_or_init(|| past));
                outcome
            }
            None => run(),
        };
        drop(wait_list);
        let (status, failure) = outcome.err().unzip();
        if failure.as_ref().is_some_and(|failure| !failure.is_known()) {
            state.lock().failure.clone_from(&failure);
        }
        event.advance(status.unwrap_or(CL_COMPLETE), failure);
        state.lock().open.remove(&number);
    }
}
