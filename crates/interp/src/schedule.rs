//! Which lanes of a subgroup run next.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crosswarp_ir::{Func, Span};
use rustc_hash::FxHashSet;

use crate::Lanes;
use crate::decode::Step;
use crate::storage::Frame;
use crate::trace::Traces;

/// After so many iterations, a polling loop yields to the lanes that wait for it to end. One that provably only spins
/// yields sooner. Yielding parts lanes that would have reconverged, so it must not happen to ordinary loops.
const ITERATIONS_BEFORE_YIELD: u32 = 512;

/// The loops that have yielded after polling one address, as a lock's does. From then on they yield as soon as they poll
/// an address again, or each lane would cost as many iterations.
pub type WaitingLoops = FxHashSet<(Func, usize)>;

/// Converged lanes.
#[derive(Clone)]
pub struct Strand<'a> {
    pub lanes: Lanes,
    pub frame: Frame<'a>,
    /// Outermost first, each at its call.
    pub callers: Vec<Frame<'a>>,
}

impl<'a> Strand<'a> {
    pub fn step(&self) -> &'a Step {
        &self.frame.code.steps[self.frame.step]
    }

    /// The place of the step with the calls that led to it. A step that has none takes that of its call.
    #[inline]
    pub fn span(&self, traces: &Traces<'_>) -> Span {
        traces.span(self.frame.span(), &self.frame.caller)
    }

    /// A strand at the same place.
    pub fn with(&self, lanes: Lanes) -> Self {
        Self { lanes, ..self.clone() }
    }

    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'a>> {
        self.callers.iter().chain([&self.frame])
    }

    /// Orders strands: lanes inside a call come after those about to make it, and before those back from it.
    pub fn position(&self) -> impl Iterator<Item = (Func, usize)> {
        self.frames().map(|frame| (frame.code.func, frame.step))
    }
}

impl Hash for Strand<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.lanes.hash(state);
        self.position().for_each(|place| place.hash(state));
    }
}

/// Every lane that has not ended, except those running, is in one of the lists.
#[derive(Default)]
pub struct Schedule<'a> {
    pub live: Lanes,
    /// At different positions, the earliest last.
    ready: Vec<Strand<'a>>,
    /// Have yielded, until nobody else is ready.
    deferred: Vec<Strand<'a>>,
    /// At a collective, for its other members.
    pub at_collective: Vec<Strand<'a>>,
    /// At a barrier, for the rest of the subgroup and then for the group.
    pub at_barrier: Vec<Strand<'a>>,
    /// Lanes that could have run at each of the last so many iterations of a polling loop.
    passed_over: (Lanes, u32),
    /// The address that the last of those iterations polled, and how many of them polled the same as the one before.
    repeats: (u64, u32),
    /// Lanes that will spin until memory changes.
    spinning: Lanes,
}

impl<'a> Schedule<'a> {
    /// Lets a strand run, together with any lanes that are at the same place.
    pub fn add(&mut self, strand: Strand<'a>) {
        let order = |other: &Strand<'_>| -> Ordering {
            if strand.callers.is_empty() && other.callers.is_empty() {
                strand.frame.step.cmp(&other.frame.step)
            } else {
                strand.position().cmp(other.position())
            }
        };
        match self.ready.binary_search_by(order) {
            Ok(index) => self.ready[index].lanes = self.ready[index].lanes | strand.lanes,
            Err(index) => self.ready.insert(index, strand),
        }
    }

    /// Takes the strand that runs next.
    pub fn take(&mut self) -> Option<Strand<'a>> {
        self.recall_deferred();
        self.ready.pop()
    }

    /// The step of the running strand's function before which it must be added again, for others to run or join it.
    pub fn horizon(&self, running: &Strand<'_>) -> usize {
        let Some(next) = self.ready.last() else { return usize::MAX };
        let depth = running.callers.len();
        let mut theirs = next.position();
        let same_callers = running.position().take(depth).eq(theirs.by_ref().take(depth));
        match theirs.next() {
            Some((func, step)) if same_callers && func == running.frame.code.func => step,
            _ => usize::MAX,
        }
    }

    pub fn has_ready(&self) -> bool {
        !(self.ready.is_empty() && self.deferred.is_empty())
    }

    /// The strand to blame if the group can get no further.
    pub fn culprit(&self) -> Option<&Strand<'a>> {
        self.ready.last().or(self.deferred.first()).or(self.at_collective.first()).or(self.at_barrier.first())
    }

    /// Counts an iteration of a loop in which the earliest strand polled `address`.
    pub fn count_poll(&mut self, address: u64, waiting_loops: &mut WaitingLoops) {
        let others = self.ready.iter().rev().skip(1).chain(&self.deferred).map(|strand| strand.lanes).collect();
        let (lanes, iterations) = self.passed_over;
        self.passed_over = if (lanes & others).is_empty() { (others, 0) } else { (lanes & others, iterations + 1) };
        let is_repeat = self.repeats.0 == address;
        self.repeats = (address, if self.passed_over.1 == 0 { 0 } else { self.repeats.1 + u32::from(is_repeat) });
        let Some(Strand { frame, .. }) = self.ready.last() else { return };
        let place = (frame.code.func, frame.step);
        if self.passed_over.1 == ITERATIONS_BEFORE_YIELD && self.repeats.1 >= ITERATIONS_BEFORE_YIELD / 2 {
            waiting_loops.insert(place);
        }
        if self.passed_over.1 == ITERATIONS_BEFORE_YIELD || (self.repeats.1 > 0 && waiting_loops.contains(&place)) {
            self.yield_earliest();
        }
    }

    /// Given that the earliest strand only spins, lets other lanes run, if there are any not known to spin too.
    pub fn try_other_lanes(&mut self) -> bool {
        self.recall_deferred();
        self.spinning = self.spinning | self.ready.last().map_or(Lanes::NONE, |strand| strand.lanes);
        let untried = self.ready.iter().chain(&self.deferred).any(|strand| !(strand.lanes - self.spinning).is_empty());
        if untried {
            self.yield_earliest();
        }
        untried
    }

    /// Memory may have changed, so no lane is known to spin.
    pub fn forget_spinning(&mut self) {
        self.spinning = Lanes::NONE;
    }

    fn yield_earliest(&mut self) {
        self.deferred.extend(self.ready.pop());
        self.passed_over = (Lanes::NONE, 0);
    }

    fn recall_deferred(&mut self) {
        if self.ready.is_empty() {
            while let Some(strand) = self.deferred.pop() {
                self.add(strand);
            }
        }
    }
}

impl Hash for Schedule<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        [&self.ready, &self.deferred, &self.at_collective, &self.at_barrier].hash(state);
    }
}
