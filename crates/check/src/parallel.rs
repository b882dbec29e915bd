//! Checking a launch on all cores, in the hope that there is nothing to find.
//!
//! Each group is watched alone, by the usual rules. Between groups it is enough that none touches a byte that another writes.
//! At a finding or such a clash the launch is undone, and one observer watches it again.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crosswarp_analysis::waiting::{Writers, kernel_polls};
use crosswarp_interp::{Interpreter, Lanes, View};
use crosswarp_ir::{Mark, Module, Op, Scope, Service};
use crosswarp_runtime::{Context, Error, Launch, Program, Settings};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::accesses::Accesses;
use crate::observer::Watcher;
use crate::undo::{Originals, page_of};
use crate::{Action, ByteSet, Checker, Footprint, Shadow};

/// A launch of fewer groups gains too little.
const LEAST_GROUPS: u64 = 4;
/// Each further attempt knows of more buffers that the kernel both reads and writes.
const MOST_ATTEMPTS: usize = 4;

#[derive(Default)]
struct Attempt {
    shadow: Arc<Mutex<Shadow>>,
    /// The starts of the buffers that are written. Who reads the others need not be remembered.
    written: Mutex<FxHashSet<u64>>,
    /// Those of which not even the bytes that were read are listed. `None` if the host wants them all.
    unlisted: Option<Mutex<FxHashSet<u64>>>,
    originals: Originals,
    is_wide: bool,
    is_in_doubt: Arc<AtomicBool>,
    /// The doubt is about reads from before their buffer was known to be written.
    may_do_better: AtomicBool,
    /// What the workers that have ended did, and the uninitialised bytes that they stored.
    done: Mutex<(Footprint, ByteSet)>,
}

impl Attempt {
    fn check_unlisted(&self) {
        if self.unlisted.as_ref().is_some_and(|unlisted| !unlisted.lock().is_disjoint(&self.written.lock())) {
            self.may_do_better.store(true, Ordering::Relaxed);
            self.is_in_doubt.store(true, Ordering::Relaxed);
        }
    }
}

/// The launch's outcome, or `None` if it is still to be run.
pub fn attempt(
    checker: &Checker,
    interpreter: &Interpreter,
    launch: &Launch,
    settings: &Settings,
) -> Option<Result<(), Error>> {
    let (module, memory) = (interpreter.instance().module(), interpreter.instance().memory());
    let is_final =
        |op| matches!(op, Op::Service(service) if !matches!(service, Service::AssertionFailed | Service::IsArgument));
    if launch.groups() < LEAST_GROUPS
        || memory.is_remote()
        || module.uses(launch.kernel, is_final)
        || kernel_polls(module, launch.kernel, Writers::OutsideGroup)
    {
        return None;
    }
    let (memory, mut written, is_wide) = (memory.pin(), FxHashSet::default(), may_widen(module, launch));
    for _ in 0..MOST_ATTEMPTS {
        let (shadow, unlisted) =
            (Arc::clone(&checker.shadow), checker.surroundings.footprint.is_none().then(Mutex::default));
        let attempt = Arc::new(Attempt { shadow, written: written.into(), unlisted, is_wide, ..Attempt::default() });
        let findings = Arc::default();
        let watch = |context: &Context<'_>| {
            let share = Share::new(&attempt);
            let own = Checker { findings: Arc::clone(&findings), shadow: Arc::clone(&share.shadow), ..checker.clone() };
            Box::new(Watcher::new(context, own, Arc::clone(&attempt.is_in_doubt), Some(share))) as _
        };
        let outcome = crosswarp_runtime::run(&interpreter.observed_in(is_wide, &watch), launch, settings);
        let (mut footprint, holes) = std::mem::take(&mut *attempt.done.lock());
        footprint.writes.add(&footprint.signals);
        attempt.check_unlisted();
        let is_sound = !attempt.is_in_doubt.load(Ordering::Relaxed) && findings.lock().is_empty();
        if is_sound && !matches!(outcome, Err(Error::Fault(_))) {
            checker.shadow().overwrite(&footprint.writes, &holes);
            if let Some(mut wanted) = checker.surroundings.footprint.as_ref().map(Mutex::lock) {
                *wanted = Footprint { name: std::mem::take(&mut wanted.name), ..footprint };
            }
            return Some(outcome);
        }
        attempt.originals.restore(&memory, &footprint.writes);
        written = attempt.may_do_better.load(Ordering::Relaxed).then(|| attempt.written.lock().clone())?;
    }
    None
}

/// Whether two warps can run as one subgroup: neither the kernel nor a rule that would excuse it can tell.
fn may_widen(module: &Module, launch: &Launch) -> bool {
    let shows_subgroups = |op| match op {
        Op::Load(access) | Op::Store(access) => access.order.communicates(),
        Op::Atomic(_, access) => access.scope == Scope::Subgroup,
        Op::Mark(
            Mark::GroupBarrier | Mark::SubgroupBarrier | Mark::Orders | Mark::Index | Mark::Assigned | Mark::Image,
        ) => false,
        Op::Barrier | Op::Call(_) | Op::Service(_) | Op::Trap(_) => false,
        _ => !op.is_pure(),
    };
    let kernel = &module.kernels[launch.kernel];
    kernel.subgroup_size > 1
        && launch.threads().is_multiple_of(Lanes::MAX as u32)
        && !(kernel.promises_lock_step || kernel.pads_subgroups || launch.cluster.is_some())
        && !module.uses(launch.kernel, shows_subgroups)
}

/// One worker's part of an attempt.
pub struct Share {
    attempt: Arc<Attempt>,
    /// Its own copy, for the buffers that it has met.
    shadow: Arc<Mutex<Shadow>>,
    buffers: BTreeMap<u64, Buffer>,
    recent: [Buffer; 8],
    kept_pages: FxHashSet<u64>,
    /// Since its last group ended.
    has_met_buffer: bool,
    /// What its groups that have ended did, and all reads of buffers that were not written.
    ended: Footprint,
}

#[derive(Clone, Default)]
struct Buffer {
    range: Range<u64>,
    is_written: bool,
    has_unknown_readers: bool,
}

impl Share {
    fn new(attempt: &Arc<Attempt>) -> Self {
        let shadow = Arc::new(Mutex::new(attempt.shadow.lock().with_heap_alone()));
        let (buffers, recent, kept_pages, ended) = Default::default();
        Self { attempt: Arc::clone(attempt), shadow, buffers, recent, kept_pages, has_met_buffer: false, ended }
    }

    pub fn is_wide(&self) -> bool {
        self.attempt.is_wide
    }

    pub fn doubt(&self) {
        self.attempt.is_in_doubt.store(true, Ordering::Relaxed);
    }

    pub fn is_in_doubt(&self) -> bool {
        self.attempt.is_in_doubt.load(Ordering::Relaxed)
    }

    /// Notes an access's bytes of global memory, and tells whether the threads of its `group` could race on them.
    #[inline]
    pub fn access(&mut self, accesses: &Accesses<'_>, mut ranges: &[Range<u64>], group: &mut Footprint) -> bool {
        let (writes, mut may_race) = (accesses.action != Action::Read, false);
        let set = match accesses.action {
            Action::Read => &mut group.reads,
            Action::Atomic if accesses.access.scope == Scope::Device => &mut group.signals,
            _ => &mut group.writes,
        };
        while let Some(first) = ranges.first() {
            let Some(Buffer { range: buffer, is_written, .. }) = self.buffer(accesses.view, first.start, writes) else {
                ranges = &ranges[1..];
                continue;
            };
            let inside;
            (inside, ranges) = ranges.split_at(ranges.iter().take_while(|it| buffer.contains(&it.start)).count());
            if writes {
                self.keep_originals(accesses.view, &buffer, inside);
            }
            if is_written {
                set.insert_all(inside);
            } else if self.attempt.unlisted.is_none() {
                self.ended.reads.insert_all(inside);
            }
            may_race |= is_written;
        }
        may_race
    }

    #[inline]
    fn buffer(&mut self, view: &View<'_>, address: u64, writes: bool) -> Option<Buffer> {
        match self.recent.iter().find(|buffer| buffer.range.contains(&address)) {
            Some(buffer) if buffer.is_written || !writes => Some(buffer.clone()),
            _ => self.meet_buffer(view, address, writes),
        }
    }

    #[cold]
    fn meet_buffer(&mut self, view: &View<'_>, address: u64, writes: bool) -> Option<Buffer> {
        let range = view.region(address).map(|region| region.start()..region.start() + region.size())?;
        let buffer = self.buffers.entry(range.start).or_insert_with(|| {
            self.shadow.lock().import(&self.attempt.shadow.lock(), range.clone());
            let is_written = writes || self.attempt.written.lock().contains(&range.start);
            self.attempt
                .unlisted
                .iter()
                .filter(|_| !is_written)
                .for_each(|unlisted| _ = unlisted.lock().insert(range.start));
            Buffer { range: range.clone(), is_written, has_unknown_readers: !is_written }
        });
        if writes {
            buffer.is_written = true;
            self.attempt.written.lock().insert(range.start);
        }
        self.has_met_buffer = true;
        let stale = self.recent.iter().position(|it| it.range == range).unwrap_or(self.recent.len() - 1);
        self.recent[..=stale].rotate_right(1);
        self.recent[0] = buffer.clone();
        Some(buffer.clone())
    }

    fn keep_originals(&mut self, view: &View<'_>, buffer: &Range<u64>, ranges: &[Range<u64>]) {
        let mut page = 0..0;
        for range in ranges {
            let mut address = if page.contains(&range.start) { page.end } else { range.start };
            while address < range.end.min(buffer.end) {
                page = page_of(buffer, address);
                if self.kept_pages.insert(page.start) {
                    view.region(address).into_iter().for_each(|it| self.attempt.originals.keep(it, page.clone()));
                }
                address = page.end;
            }
        }
    }

    pub fn end_group(&mut self, group: &mut Footprint) {
        std::mem::take(&mut self.has_met_buffer).then(|| self.attempt.check_unlisted());
        if let Some(address) = absorb(&mut self.ended, group) {
            let buffer = self.buffers.range(..=address).next_back();
            self.attempt
                .may_do_better
                .fetch_or(buffer.is_some_and(|(_, it)| it.has_unknown_readers), Ordering::Relaxed);
            self.doubt();
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let (all, holes) = &mut *self.attempt.done.lock();
        for written in [&self.ended.writes, &self.ended.signals] {
            holes.add(&self.shadow.lock().unwritten.intersection(written));
        }
        if absorb(all, &mut self.ended).is_some() {
            self.doubt();
        }
    }
}

/// Moves one footprint into another, and gives a byte on which they clash.
fn absorb(all: &mut Footprint, part: &mut Footprint) -> Option<u64> {
    let [ours, theirs] = [&*part, &*all].map(|it| [&it.reads, &it.signals, &it.writes]);
    let pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)];
    let clash = pairs.into_iter().find_map(|(a, b)| ours[a].first_common(theirs[b]));
    all.reads.take_from(&mut part.reads);
    all.signals.take_from(&mut part.signals);
    all.writes.take_from(&mut part.writes);
    clash
}
