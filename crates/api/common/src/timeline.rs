//! The order of a context's work.
//!
//! The cores that run kernels are the program's own, so overlapping with it gains little, and handing work to another
//! thread costs more than a small launch. So the caller does the work itself, unless it has to wait for something, or
//! might wait for the caller. Only then does its stream get a thread.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Instant;

use crate::Pending;
use parking_lot::Mutex;

use crate::abi::{Error, Result, enter};
use crate::checking::order::{self, Clock, Task};
use crate::status::{OPERATING_SYSTEM, UNKNOWN};

/// How a piece of work went wrong.
#[derive(Clone, Copy)]
pub enum Failure {
    /// No more work is done, and every later call gives the error.
    Lasting(Error),
    /// The next call that waits for work gives the error, and that is all.
    Passing(Error),
}

/// Something that a stream does. A graph does it many times.
#[derive(Clone)]
pub struct Work {
    /// Is told whether all earlier work went well.
    task: Arc<dyn Fn(Result) -> Result<(), Failure> + Send + Sync>,
    may_wait: bool,
}

impl Work {
    /// Work that is left out after a failure.
    pub fn new(task: impl Fn() -> Result + Send + Sync + 'static) -> Self {
        Self::fallible(move || task().map_err(Failure::Lasting))
    }

    /// As [`Work::new`], for work that says how bad its failure is.
    pub fn fallible(task: impl Fn() -> Result<(), Failure> + Send + Sync + 'static) -> Self {
        Self { task: Arc::new(move |health| if health.is_ok() { task() } else { Ok(()) }), may_wait: false }
    }

    /// Work that is done after a failure too, and told how things stand.
    pub fn regardless(tell: impl Fn(Result) + Send + Sync + 'static) -> Self {
        let task = move |health| {
            tell(health);
            Ok(())
        };
        Self { task: Arc::new(task), may_wait: false }
    }

    pub fn nothing() -> Self {
        Self::new(|| Ok(()))
    }

    /// `held` lasts until the last part has run.
    pub fn sequence(parts: Vec<Self>, held: impl Send + Sync + 'static) -> Self {
        let may_wait = parts.iter().any(|part| part.may_wait);
        let task = move |mut health: Result| {
            let (mut outcome, _) = (Ok(()), &held);
            for part in &parts {
                if let Err(failure) = part.run(health) {
                    outcome = Err(failure);
                    if let Failure::Lasting(error) = failure {
                        health = Err(error);
                    }
                }
            }
            outcome
        };
        Self { task: Arc::new(task), may_wait }
    }

    pub(crate) fn run(&self, health: Result) -> Result<(), Failure> {
        (self.task)(health)
    }

    pub(crate) fn may_wait(&self) -> bool {
        self.may_wait
    }

    /// Says whether it might not end until the program or another stream has done something.
    pub fn waiting(self, may_wait: bool) -> Self {
        Self { may_wait, ..self }
    }
}

pub type Completion = Arc<OnceLock<End>>;

/// When a piece of work ended, and for the checker, what was ordered before it.
pub struct End {
    pub time: Instant,
    pub(crate) past: Clock,
}

impl End {
    pub(crate) fn after(past: Clock) -> Self {
        Self { time: Instant::now(), past }
    }
}

/// Which other streams one is ordered with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// All that are `Blocking`.
    Legacy,
    Blocking,
    NonBlocking,
}

/// One stream's part in a timeline: its place in the order, and the thread that does its deferred work.
pub struct Queue {
    name: Name,
    thread: Mutex<Option<mpsc::Sender<(Job, Pending)>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Name {
    id: usize,
    kind: Kind,
}

impl Name {
    fn follows(self, other: Self) -> bool {
        self == other
            || matches!((self.kind, other.kind), (Kind::Legacy, Kind::Blocking) | (Kind::Blocking, Kind::Legacy))
    }
}

impl Queue {
    pub const fn new(id: usize, kind: Kind) -> Self {
        Self { name: Name { id, kind }, thread: Mutex::new(None) }
    }

    pub const fn kind(&self) -> Kind {
        self.name.kind
    }

    /// The thread ends once the stream is gone and its work done.
    fn hand_over(&self, job: Job) -> Result {
        let mut thread = self.thread.lock();
        let sender = match &*thread {
            Some(sender) => sender,
            None => {
                let (sender, jobs) = mpsc::channel();
                let builder = std::thread::Builder::new().name("crosswarp-stream".to_owned()).stack_size(STACK_BYTES);
                builder
                    .spawn(move || jobs.into_iter().for_each(|(job, _pending)| Job::run(job)))
                    .or(Err(OPERATING_SYSTEM))?;
                thread.insert(sender)
            }
        };
        sender.send((job, Pending::begin())).or(Err(UNKNOWN))
    }
}

/// That of a program's first thread, as this one runs its callbacks.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Timeline {
    /// The last work of each stream, unless that is known to have ended. Under the checker, the host must know.
    unfinished: Mutex<Vec<(Name, Completion)>>,
    lasting_failure: OnceLock<Error>,
    passing_failure: Mutex<Option<Error>>,
}

struct Job {
    timeline: Arc<Timeline>,
    after: Vec<Completion>,
    work: Work,
    completion: Completion,
    task: Option<Task>,
}

impl Job {
    fn run(self) {
        let run = || {
            self.after.iter().for_each(|earlier| order::follow(&earlier.wait().past));
            enter(Err(Failure::Lasting(UNKNOWN)), || self.work.run(self.timeline.health()))
        };
        let (outcome, past) = self.task.map_or_else(|| (run(), Clock::default()), |task| task.run(run));
        match outcome {
            Ok(()) => {}
            Err(Failure::Lasting(error)) => _ = self.timeline.lasting_failure.set(error),
            Err(Failure::Passing(error)) => *self.timeline.passing_failure.lock() = Some(error),
        }
        drop(self.work);
        self.completion.get_or_init(|| End::after(past));
    }
}

impl Timeline {
    /// Has `work` done after the stream's earlier work, and after `also`. Its own failure shows only in later calls.
    pub fn add(self: &Arc<Self>, queue: &Queue, work: Work, also: Option<Completion>) -> Result<Completion> {
        self.health()?;
        let (completion, task) = (Completion::default(), Task::new(queue.name.id));
        let mut unfinished = self.unfinished.lock();
        unfinished.retain(|(_, last)| matters(last));
        let earlier = unfinished.iter().filter(|&&(name, _)| queue.name.follows(name)).map(|(_, last)| last.clone());
        let after: Vec<_> = earlier.chain(also.filter(matters)).collect();
        let job = Job { timeline: Arc::clone(self), after, work, completion: completion.clone(), task };
        let (is_ready, is_checked) = (have_ended(&job.after), job.task.is_some());
        let own_job = if is_ready && !job.work.may_wait { Some(job) } else { queue.hand_over(job).map(|()| None)? };
        unfinished.retain(|&(name, _)| name != queue.name);
        unfinished.push((queue.name, completion.clone()));
        drop(unfinished);
        own_job.into_iter().for_each(Job::run);
        if is_ready && is_checked {
            order::let_end(|| completion.get().is_some());
        }
        Ok(completion)
    }

    /// The work that must end before the stream is idle. The legacy stream's includes that of the streams it follows.
    pub fn pending(&self, queue: &Queue) -> Vec<Completion> {
        self.pending_in(|name| name == queue.name || (queue.kind() == Kind::Legacy && queue.name.follows(name)))
    }

    /// Whether new work of the stream would have to wait.
    pub fn is_held_up(&self, queue: &Queue) -> bool {
        !have_ended(&self.pending_in(|name| queue.name.follows(name)))
    }

    /// Waits for all streams.
    pub fn drain(&self) {
        self.pending_in(|_| true).iter().for_each(|completion| order::await_clock(&completion.wait().past));
    }

    /// Waits for all streams, and tells how their work went.
    pub fn synchronize(&self) -> Result {
        self.drain();
        self.wait_for(&[])
    }

    pub fn wait_for(&self, completions: &[Completion]) -> Result {
        completions.iter().for_each(|completion| order::await_clock(&completion.wait().past));
        self.health().and_then(|()| self.passing_failure.lock().take().map_or(Ok(()), Err))
    }

    pub fn health(&self) -> Result {
        self.lasting_failure.get().map_or(Ok(()), |&error| Err(error))
    }

    fn pending_in(&self, counts: impl Fn(Name) -> bool) -> Vec<Completion> {
        let unfinished = self.unfinished.lock();
        unfinished.iter().filter(|(name, last)| counts(*name) && matters(last)).map(|(_, it)| it.clone()).collect()
    }
}

pub(crate) fn have_ended(completions: &[Completion]) -> bool {
    completions.iter().all(|completion| completion.get().is_some())
}

fn matters(completion: &Completion) -> bool {
    completion.get().is_none_or(|end| !order::is_awaited(&end.past))
}
