//! What a launch's place in a program forbids it, and what it leaves for later work to avoid.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::accesses::Accesses;
use crate::report::{Report, step};
use crate::values::Objects;
use crate::{Action, ByteSet, Kind};

/// What the host knows about one launch.
#[derive(Default)]
pub struct Surroundings {
    /// The arguments that are a part of a buffer: the index of each, and its bytes.
    pub parts: Vec<(usize, u64)>,
    pub bans: Vec<Ban>,
    /// Earlier work that nothing orders before the launch.
    pub rivals: Vec<Arc<Footprint>>,
    /// Is filled with the launch's own accesses.
    pub footprint: Option<Mutex<Footprint>>,
}

/// Bytes that a launch must not read, or not write.
pub struct Ban {
    pub range: Range<u64>,
    pub of_writes: bool,
    /// It completes "a read of".
    pub what: &'static str,
}

/// The global memory that a piece of work has accessed.
#[derive(Clone, Default)]
pub struct Footprint {
    /// What the work is, as in "a copy in stream 3".
    pub name: String,
    pub reads: ByteSet,
    pub writes: ByteSet,
    /// What it accessed with atomics or as volatile, and so may have synchronised through.
    pub signals: ByteSet,
}

impl Footprint {
    /// A byte that one writes and the other accesses, unless they may have signalled to each other.
    pub fn conflict(&self, other: &Self) -> Option<u64> {
        let signals =
            |a: &Self, b: &Self| [&b.signals, &b.writes].iter().any(|it| a.signals.first_common(it).is_some());
        let pairs = [(&self.writes, &other.writes), (&self.writes, &other.reads), (&self.reads, &other.writes)];
        pairs.iter().find_map(|(a, b)| a.first_common(b)).filter(|_| !signals(self, other) && !signals(other, self))
    }
}

/// Holds one grid to its surroundings.
pub struct Warden {
    pub surroundings: Arc<Surroundings>,
    /// Those that have not signalled to it.
    rivals: Vec<Arc<Footprint>>,
}

impl Warden {
    pub fn new(surroundings: Arc<Surroundings>) -> Self {
        Self { rivals: surroundings.rivals.clone(), surroundings }
    }

    /// Adds an access to the launch's footprint, if that is wanted.
    pub fn record(&self, accesses: &Accesses<'_>, ranges: &[Range<u64>]) {
        if let Some(mut footprint) = self.surroundings.footprint.as_ref().map(Mutex::lock) {
            if accesses.action == Action::Read { &mut footprint.reads } else { &mut footprint.writes }
                .insert_all(ranges);
            accesses.is_signal().then(|| footprint.signals.insert_all(ranges));
        }
    }

    /// `ranges` are the access's bytes in global memory.
    pub fn access(&mut self, accesses: &Accesses<'_>, ranges: &[Range<u64>], objects: &Objects, report: &mut Report) {
        let (action, writes) = (accesses.action, accesses.action != Action::Read);
        let is_signal = accesses.is_signal();
        let first_in = |set: &ByteSet| ranges.iter().find_map(|range| set.first_in(range.clone()));
        let mut complain = |kind, address: u64, message: &dyn Fn() -> String| {
            let lanes = accesses.lanes.filter(|lane| accesses.bytes(lane).contains(&address));
            report
                .add(kind, step(accesses.event, lanes.lowest(), action), None, || (message(), objects.locate(address)));
        };
        for Ban { range: banned, of_writes, what } in &self.surroundings.bans {
            let common = ranges.iter().map(|range| range.start.max(banned.start)..range.end.min(banned.end));
            if let Some(address) = common.flatten().next().filter(|_| *of_writes == writes || action == Action::Atomic)
            {
                complain(Kind::ForbiddenAccess, address, &|| format!("{action} of {what}"));
            }
        }
        self.rivals.retain(|rival| {
            if is_signal && (first_in(&rival.signals).is_some() || !writes && first_in(&rival.writes).is_some()) {
                return false;
            }
            let read = || first_in(&rival.reads).filter(|_| writes).map(|address| (address, Action::Read));
            if let Some((address, theirs)) = first_in(&rival.writes).map(|it| (it, Action::Write)).or_else(read) {
                let message = || {
                    format!(
                        "race between streams or queues: nothing orders this {action} after the {theirs} by {}",
                        rival.name
                    )
                };
                complain(Kind::Race, address, &message);
            }
            true
        });
    }
}
