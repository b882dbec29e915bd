//! Sharing out a grid's groups, and keeping them resident when they wait for each other.

use std::time::{Duration, Instant};

use crosswarp_runtime::{Cluster, Context, Error, FaultKind, RegionCache, Stopped};
use parking_lot::Mutex;

use crate::decode::{Code, KernelCode};
use crate::group::{Group, Outcome};
use crate::schedule::WaitingLoops;
use crate::storage::Storage;
use crate::survey::Surveyed;
use crate::trace::Traces;
use crate::{NewObserver, Observer};

/// The most groups that can wait at once for groups that have not started.
pub const RESIDENT_GROUPS: usize = 4096;
/// The most bytes of registers, private and shared memory that those groups hold.
pub const RESIDENT_BYTES: usize = 1 << 30;
/// How long a grid in which everybody spins is given, in case the host or another launch is about to change memory.
const GRACE: Duration = Duration::from_secs(1);

pub fn run_grid(
    context: &Context<'_>,
    functions: &KernelCode,
    new_observer: Option<&NewObserver<'_>>,
) -> Result<(), Stopped> {
    let grid = &Grid::new(context, functions)?;
    context.spread(context.workers(), 1, &|groups| {
        let observer = new_observer.map(|new| new(context));
        let mut worker = Worker {
            grid,
            regions: RegionCache::new(context.memory()),
            is_counted: observer.as_ref().is_some_and(|observer| observer.counts()),
            observer,
            surveyed: Surveyed::default(),
            spare: Vec::new(),
            waiting_loops: WaitingLoops::default(),
            traces: Traces::new(&context.module().sources),
        };
        grid.detector.lock().change(|detector| detector.workers += 1);
        let outcome = worker.run(&mut groups.flatten());
        grid.detector.lock().change(|detector| detector.workers -= 1);
        outcome
    })
}

/// What the workers share.
pub struct Grid<'a> {
    pub context: &'a Context<'a>,
    pub functions: &'a KernelCode,
    pub entry: &'a Code,
    /// Lanes in a subgroup.
    pub width: usize,
    /// Threads in a group, with any padding.
    pub threads: usize,
    pub cluster: Cluster,
    /// Those of one group.
    pub shared_bytes: u32,
    /// For each axis, the id of every lane of a group.
    pub thread_ids: [Vec<u64>; 3],
    detector: Mutex<SpinDetector>,
}

impl<'a> Grid<'a> {
    fn new(context: &'a Context<'a>, functions: &'a KernelCode) -> Result<Self, Stopped> {
        let (kernel, launch) = (context.kernel(), context.launch());
        let entry = functions.entry().map_err(|why| context.fail(Error::Refused(why)))?;
        let padded = launch.threads().next_multiple_of(functions.width as u32);
        let ids: Vec<_> = (0..padded).map(|thread| launch.thread_id(thread)).collect();
        Ok(Self {
            context,
            functions,
            entry,
            width: functions.width,
            threads: if kernel.pads_subgroups { padded } else { launch.threads() } as usize,
            cluster: context.cluster(),
            shared_bytes: context.shared_bytes(),
            thread_ids: [0, 1, 2].map(|axis| ids.iter().map(|id| id[axis].into()).collect()),
            detector: Mutex::default(),
        })
    }
}

/// Detects a deadlock of the grid: when every group of every worker spins.
///
/// A worker counts as spinning once all its groups have spun, changing nothing, wholly within one generation. Anything
/// else that a worker with waiting groups does starts a new generation.
#[derive(Default)]
struct SpinDetector {
    generation: u64,
    workers: usize,
    spinning: usize,
    /// When the last worker was counted.
    all_spinning_since: Option<Instant>,
    /// Groups that workers hold beyond one each.
    extra_groups: usize,
}

impl SpinDetector {
    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        (self.generation, self.spinning, self.all_spinning_since) = (self.generation + 1, 0, None);
        change(self);
    }

    /// Counts a worker, once, that spun from `generation` until now. Tells for how long all have been spinning.
    fn count(&mut self, generation: u64, counted_in: &mut Option<u64>) -> Option<Duration> {
        if generation == self.generation && counted_in.replace(generation) != Some(generation) {
            self.spinning += 1;
        }
        (self.spinning == self.workers).then(|| self.all_spinning_since.get_or_insert_with(Instant::now).elapsed())
    }
}

/// What one thread of the host keeps from group to group.
pub struct Worker<'a> {
    pub grid: &'a Grid<'a>,
    pub regions: RegionCache<'a>,
    pub observer: Option<Box<dyn Observer + 'a>>,
    /// There is an observer, and it [counts](Observer::counts).
    pub is_counted: bool,
    pub surveyed: Surveyed,
    /// The storage of subgroups that have ended.
    pub spare: Vec<Storage>,
    pub waiting_loops: WaitingLoops,
    pub traces: Traces<'a>,
}

impl<'a> Worker<'a> {
    #[inline]
    pub fn observe(&mut self, tell: impl FnOnce(&mut dyn Observer)) {
        if let Some(observer) = &mut self.observer {
            tell(observer.as_mut());
        }
    }

    fn run(&mut self, numbers: &mut dyn Iterator<Item = u64>) -> Result<(), Stopped> {
        while let Some(number) = numbers.next() {
            let mut group = Group::new(self, number);
            if group.run(self)? != Outcome::Ended {
                self.interleave(vec![group], numbers)?;
            }
        }
        Ok(())
    }

    /// Runs groups that wait for others until all have ended, starting more if nothing else would help.
    fn interleave(
        &mut self,
        mut resident: Vec<Group<'a>>,
        numbers: &mut dyn Iterator<Item = u64>,
    ) -> Result<(), Stopped> {
        let detector = &self.grid.detector;
        detector.lock().change(|_| {});
        let mut counted_in = None;
        while !resident.is_empty() {
            let (generation, before) = (detector.lock().generation, resident.len());
            let (mut quiet, mut polling) = (true, false);
            for mut group in std::mem::take(&mut resident) {
                let outcome = group.run(self)?;
                quiet &= outcome == Outcome::Spinning { quiet: true };
                polling |= outcome == Outcome::Polling;
                resident.extend((outcome != Outcome::Ended).then_some(group));
            }
            if !quiet {
                detector.lock().change(|detector| detector.extra_groups -= before - resident.len().max(1));
                if polling && resident.len() == before && !self.admit(1, &mut resident, numbers) {
                    self.grid.context.hasten_children();
                }
                continue;
            }
            let all_spinning_for = detector.lock().count(generation, &mut counted_in);
            match all_spinning_for {
                None => std::thread::yield_now(),
                Some(_) if self.admit(before, &mut resident, numbers) => {}
                Some(_) if self.grid.context.hasten_children() => {
                    detector.lock().change(|_| {});
                    std::thread::sleep(GRACE / 1000);
                }
                Some(time) if time < GRACE => std::thread::sleep(GRACE / 1000),
                Some(_) => return Err(self.give_up(&resident[0], numbers)),
            }
        }
        Ok(())
    }

    /// Starts up to `count` more groups, and tells whether it started any.
    fn admit(&self, count: usize, resident: &mut Vec<Group<'a>>, numbers: &mut dyn Iterator<Item = u64>) -> bool {
        let Some(limit) = resident.first().map(resident_limit) else { return false };
        let mut detector = self.grid.detector.lock();
        let room = limit.saturating_sub(detector.workers + detector.extra_groups);
        let before = resident.len();
        resident.extend(numbers.take(count.min(room)).map(|number| Group::new(self, number)));
        let admitted = resident.len() - before;
        if admitted > 0 {
            detector.change(|detector| detector.extra_groups += admitted);
        }
        admitted > 0
    }

    fn give_up(&self, waiting: &Group<'_>, numbers: &mut dyn Iterator<Item = u64>) -> Stopped {
        if numbers.next().is_none() {
            return waiting.deadlock(self);
        }
        let limit = resident_limit(waiting);
        let text = format!("deadlock: {limit} groups wait, and no more of this size can be resident at once");
        self.grid.context.fault(waiting.culprit(self), FaultKind::Limit(text))
    }
}

/// How many groups like this one can be resident.
fn resident_limit(group: &Group<'_>) -> usize {
    (RESIDENT_BYTES / group.bytes().max(1)).clamp(1, RESIDENT_GROUPS)
}
