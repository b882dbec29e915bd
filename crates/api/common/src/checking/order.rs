//! Races between streams, and between the commands of OpenCL.
//!
//! Each stream has a vector clock, which events and the legacy stream pass on, and the host learns by waiting. Work that the
//! host has not waited for keeps its footprint, and later work that is not ordered after it must keep off that.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crosswarp::check::{ByteSet, Footprint, Kind};
use parking_lot::Mutex;

use super::{Caller, guard};

/// So many footprints are kept.
const MOST_UNAWAITED: usize = 256;
/// How long [`let_end`] waits.
const PATIENCE: Duration = Duration::from_secs(1);

/// For each stream, the number of its last task that has ended.
#[derive(Clone, Default)]
pub struct Clock(BTreeMap<usize, u64>);

impl Clock {
    pub fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|(&stream, &time)| _ = self.0.insert(stream, time.max(self.time(stream))));
    }

    fn time(&self, stream: usize) -> u64 {
        self.0.get(&stream).copied().unwrap_or(0)
    }
}

struct Ended {
    stream: usize,
    time: u64,
    footprint: Arc<Footprint>,
}

struct Program {
    host: Clock,
    /// All that has ended.
    device: Clock,
    unawaited: VecDeque<Ended>,
    /// What the host had waited for as it gave out each task. One that has not run yet can race with what has been awaited since.
    origins: VecDeque<Weak<Clock>>,
    /// For each chain of commands, the time of the last.
    chains: Vec<u64>,
}

static PROGRAM: Mutex<Program> = Mutex::new(Program {
    host: Clock(BTreeMap::new()),
    device: Clock(BTreeMap::new()),
    unawaited: VecDeque::new(),
    origins: VecDeque::new(),
    chains: Vec::new(),
});

/// What a stream has been given, and what is ordered before that.
#[derive(Clone)]
pub struct Task {
    stream: usize,
    past: Clock,
    caller: Option<Caller>,
    _origin: Arc<Clock>,
}

thread_local! {
    static RUNNING: RefCell<Option<Task>> = const { RefCell::new(None) };
    /// What the running command has copied and filled.
    static TRANSFERS: RefCell<Option<Footprint>> = const { RefCell::new(None) };
}

impl Task {
    /// Only under the checker.
    pub fn new(stream: usize) -> Option<Self> {
        let caller = Some(Caller::current()?);
        let mut program = PROGRAM.lock();
        let origin = Arc::new(program.host.clone());
        program.origins.push_back(Arc::downgrade(&origin));
        Some(Self { stream, past: Clock::clone(&origin), caller, _origin: origin })
    }

    /// A task that is in no stream. Only under the checker.
    pub fn of_command() -> Option<Self> {
        Self::new(0)
    }

    /// Runs such a task, which follows `past`. It joins a chain of commands that it follows, so that clocks stay short.
    pub fn run_command<T>(mut self, past: &Clock, work: impl FnOnce() -> T) -> (T, Clock) {
        self.past.join(past);
        let (mut program, time) = (PROGRAM.lock(), next_time());
        let (chains, stream) = (&mut program.chains, |chain| usize::MAX - chain);
        let followed = (0..chains.len()).find(|&chain| chains[chain] <= self.past.time(stream(chain)));
        let oldest = || (0..chains.len()).min_by_key(|&chain| chains[chain]).filter(|_| chains.len() == MOST_UNAWAITED);
        let chain = followed.or_else(oldest).unwrap_or(chains.len());
        chains.resize(chains.len().max(chain + 1), 0);
        (chains[chain], self.stream) = (time, stream(chain));
        drop(program);
        self.run_at(time, || {
            let transfers = Work::begin("a copy or fill");
            let outer = TRANSFERS.replace(transfers.footprint());
            let outcome = work();
            transfers.end(TRANSFERS.replace(outer).unwrap_or_default(), &[]);
            outcome
        })
    }

    /// Does the task's work, and gives all that is then known to have ended.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> (T, Clock) {
        self.run_at(next_time(), work)
    }

    fn run_at<T>(mut self, time: u64, work: impl FnOnce() -> T) -> (T, Clock) {
        self.past.0.insert(self.stream, time);
        let outer = RUNNING.replace(Some(self));
        let (outcome, past) = (work(), RUNNING.replace(outer).map(|task| task.past).unwrap_or_default());
        PROGRAM.lock().device.join(&past);
        (outcome, past)
    }
}

fn next_time() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Gives work that might wait for the program the time to end, so that work runs in the order in which it was given, and
/// findings are the same in every run. A program whose work does wait is held up only once.
pub fn let_end(has_ended: impl Fn() -> bool) {
    static HAS_WAITED_IN_VAIN: AtomicBool = AtomicBool::new(false);
    let start = Instant::now();
    while !has_ended() && !HAS_WAITED_IN_VAIN.fetch_or(start.elapsed() > PATIENCE, Ordering::Relaxed) {
        std::thread::sleep(start.elapsed() / 8);
    }
}

/// The running command, if there is one, reads and writes these bytes.
pub fn transfer(read: Range<u64>, written: Range<u64>) {
    TRANSFERS.with_borrow_mut(|footprint| {
        if let Some(Footprint { reads, writes, .. }) = footprint {
            reads.insert(read);
            writes.insert(written);
        }
    });
}

/// What the host has waited for.
pub fn awaited() -> Clock {
    PROGRAM.lock().host.clone()
}

pub fn caller() -> Option<Caller> {
    RUNNING.with_borrow(|task| task.as_ref()?.caller.clone())
}

/// What the running task is ordered after.
pub fn now() -> Clock {
    RUNNING.with_borrow(|task| task.as_ref().map(|task| task.past.clone())).unwrap_or_default()
}

/// The running task has waited for an event.
pub fn follow(past: &Clock) {
    if !past.0.is_empty() {
        RUNNING.with_borrow_mut(|task| task.iter_mut().for_each(|task| task.past.join(past)));
    }
}

/// It has waited for a value in memory, which any work may have set.
pub fn follow_everything() {
    let program = PROGRAM.lock();
    follow(&program.device);
    program.unawaited.iter().for_each(|ended| follow(&Clock([(ended.stream, ended.time)].into())));
}

/// The host has waited.
pub fn await_clock(past: &Clock) {
    if !past.0.is_empty() {
        let Program { host, unawaited, origins, .. } = &mut *PROGRAM.lock();
        host.join(past);
        while origins.pop_front_if(|origin| origin.strong_count() == 0).is_some() {}
        let oldest = origins.iter().find_map(Weak::upgrade);
        unawaited.retain(|ended| ended.time > oldest.as_deref().unwrap_or(host).time(ended.stream));
        let hidden = unawaited.iter().filter(|ended| ended.time > host.time(ended.stream));
        guard::set_unawaited(hidden.map(|ended| &ended.footprint));
    }
}

pub fn is_awaited(past: &Clock) -> bool {
    past.0.iter().all(|(&stream, &time)| time <= PROGRAM.lock().host.time(stream))
}

/// These addresses are given out again.
pub fn forget(range: Range<u64>) {
    let unawaited = &mut PROGRAM.lock().unawaited;
    if !unawaited.is_empty() {
        let mut bytes = ByteSet::default();
        bytes.insert(range);
        unawaited.retain(|it| {
            [&it.footprint.reads, &it.footprint.writes].iter().all(|set| set.first_common(&bytes).is_none())
        });
    }
}

/// One launch, copy or fill of a task. Outside a task it is nothing.
pub struct Work(Option<(Task, String)>);

impl Work {
    pub fn begin(name: &str) -> Self {
        Self(RUNNING.with_borrow(Clone::clone).map(|task| (task, name.to_owned())))
    }

    pub fn footprint(&self) -> Option<Footprint> {
        self.0.as_ref().map(|(_, name)| Footprint { name: name.clone(), ..Footprint::default() })
    }

    pub fn rivals(&self) -> Vec<Arc<Footprint>> {
        self.rivals_in(&PROGRAM.lock())
    }

    fn rivals_in(&self, program: &Program) -> Vec<Arc<Footprint>> {
        let is_rival =
            |ended: &&Ended| self.0.as_ref().is_some_and(|(task, _)| ended.time > task.past.time(ended.stream));
        program.unawaited.iter().filter(is_rival).map(|ended| Arc::clone(&ended.footprint)).collect()
    }

    /// Compares its footprint with those of the rivals that it has not been `checked` against.
    pub fn end(self, footprint: Footprint, checked: &[Arc<Footprint>]) {
        let is_empty = footprint.reads.is_empty() && footprint.writes.is_empty();
        let Some((Task { stream, past, caller, .. }, name)) = self.0.as_ref().filter(|_| !is_empty) else { return };
        let (mut program, footprint) = (PROGRAM.lock(), Arc::new(footprint));
        let rivals = self.rivals_in(&program);
        program.unawaited.push_back(Ended {
            stream: *stream,
            time: past.time(*stream),
            footprint: Arc::clone(&footprint),
        });
        if program.unawaited.len() > MOST_UNAWAITED {
            program.unawaited.pop_front();
        }
        guard::add_unawaited(&footprint);
        drop(program);
        for rival in rivals.iter().filter(|rival| !checked.iter().any(|it| Arc::ptr_eq(it, rival))) {
            if let Some(address) = footprint.conflict(rival) {
                let message = format!("race between streams or queues: nothing orders {name} and {}", rival.name);
                super::find(Kind::Race, "streams", message, Some(address), caller.as_ref());
            }
        }
    }
}
