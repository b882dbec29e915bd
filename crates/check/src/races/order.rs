//! Happens-before.
//!
//! One clock serves the whole grid, and ticks only when threads synchronise. A barrier of a whole group, or a sync of a
//! whole subgroup, just notes the time. Only atomics, fences and syncs of some lanes need [`Knowledge`].

use std::ops::Range;

use crosswarp_interp::{Event, Lanes};
use crosswarp_ir::{Order, Scope};
use rustc_hash::FxHashMap;

use super::history::Record;
use super::knowledge::Knowledge;
use crate::observer::Shape;

#[derive(Default)]
pub struct Clock {
    pub now: u64,
    /// When each time slice of a group began, and its number. So a time tells which group ran.
    slices: Vec<(u64, u64)>,
}

impl Clock {
    pub fn begin_slice(&mut self, group: u64) {
        let now = self.tick();
        self.slices.push((now, group));
    }

    pub fn group_at(&self, time: u64) -> u64 {
        let slice = self.slices.partition_point(|&(start, _)| start <= time);
        self.slices[slice.saturating_sub(1)].1
    }

    /// Since when the same group has been running.
    #[inline]
    pub fn slice_start(&self) -> u64 {
        self.slices.last().map_or(u64::MAX, |&(start, _)| start)
    }

    /// Gives a time that is after all that has happened.
    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }
}

/// How an earlier access stands to a thread: ordered before it, or else how far away it was made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Ordered,
    SameSubgroup,
    SameGroup,
    OtherGroup,
}

/// The keys of [`Knowledge`] are a group's number, and one of these plus an index.
const THREAD: usize = 0;
const SUBGROUP: usize = 1 << 14;
const GROUP: usize = 2 << 14;

fn key(group: u64, part: usize) -> u64 {
    group << 16 | part as u64
}

/// What has been released at each address.
pub type Signals = FxHashMap<u64, Knowledge>;

/// A thread, or a subgroup in lock-step. Pairs are for the group and for the device.
#[derive(Clone, Default)]
struct Agent {
    known: Knowledge,
    /// What its last release fence lets a relaxed write pass on.
    released: [Knowledge; 2],
    /// What its relaxed reads have seen, and an acquire fence makes known.
    seen: [Knowledge; 2],
}

impl Agent {
    /// Fences carry over, as programs let one thread signal or wait for its whole group.
    fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        for level in 0..2 {
            self.released[level].join(&other.released[level]);
            self.seen[level].join(&other.seen[level]);
        }
    }
}

#[derive(Clone, Default)]
struct SubgroupOrder {
    live: Lanes,
    /// When all its lanes last met.
    met_at: u64,
    /// Lanes at a collective that orders memory, with their members.
    syncing: Vec<(Lanes, Lanes)>,
    will_wait: bool,
}

struct Arrival {
    barrier: u16,
    subgroup: usize,
    time: u64,
    waits: bool,
    /// All that the subgroup's threads knew, if any thread knew anything.
    agent: Option<Box<Agent>>,
}

pub struct GroupOrder {
    number: u64,
    shape: Shape,
    /// Threads whose indices agree above this many bits are one agent.
    agent_shift: u32,
    started_at: u64,
    /// When all its threads last met at a barrier that orders shared memory, and global memory.
    met_at: [u64; 2],
    /// Which of those two the next barrier orders, as bits.
    pub orders: u64,
    subgroups: Vec<SubgroupOrder>,
    /// Empty until one knows something.
    agents: Vec<Agent>,
    arrivals: Vec<Arrival>,
    signals: Signals,
}

impl GroupOrder {
    pub fn new(number: u64, shape: Shape, is_lock_step: bool, clock: &Clock) -> Self {
        let lanes = (0..shape.subgroups()).map(|subgroup| shape.threads_of(subgroup).len());
        Self {
            number,
            shape,
            agent_shift: if is_lock_step { shape.width.trailing_zeros() } else { 0 },
            started_at: clock.now,
            met_at: [0; 2],
            orders: u64::MAX,
            subgroups: lanes.map(|lanes| SubgroupOrder { live: Lanes::first_n(lanes), ..Default::default() }).collect(),
            agents: Vec::new(),
            arrivals: Vec::new(),
            signals: Signals::default(),
        }
    }

    /// How an access, by a thread of any group, stands to what `thread` of this one does now.
    #[inline(always)]
    pub fn distance(&self, clock: &Clock, earlier: Record, thread: u32, is_shared: bool) -> Distance {
        if earlier.is_none() {
            return Distance::Ordered;
        }
        let (time, other) = (earlier.time(), earlier.thread());
        let is_own = time >= self.started_at && (clock.slice_start() <= time || clock.group_at(time) == self.number);
        let subgroup = self.shape.subgroup_of(other);
        let distance = if !is_own {
            Distance::OtherGroup
        } else if time < self.met_at[usize::from(!is_shared)] || (other ^ thread) >> self.agent_shift == 0 {
            return Distance::Ordered;
        } else if subgroup != self.shape.subgroup_of(thread) {
            Distance::SameGroup
        } else if time < self.subgroups[subgroup].met_at {
            return Distance::Ordered;
        } else {
            Distance::SameSubgroup
        };
        if !self.agents.is_empty() && self.is_known(clock, earlier, thread) { Distance::Ordered } else { distance }
    }

    /// Whether atomics, fences or syncs of some lanes have told the thread of an access.
    fn is_known(&self, clock: &Clock, earlier: Record, thread: u32) -> bool {
        let (known, time, other) = (&self.agents[self.agent_of(thread)].known, earlier.time(), earlier.thread());
        let parts = [GROUP, SUBGROUP + self.shape.subgroup_of(other), THREAD + other as usize];
        !known.is_empty() && parts.iter().any(|&part| time < known.time(key(clock.group_at(time), part)))
    }

    pub fn fence(&mut self, clock: &mut Clock, event: &Event, order: Order, scope: Scope) {
        for lane in event.lanes {
            let thread = event.subgroup.first_thread + lane as u32;
            if acquires(order) {
                let Agent { known, seen, .. } = self.agent(thread);
                seen[levels(scope)].iter().for_each(|seen| known.join(seen));
            }
            if releases(order) {
                let past = self.past(clock, thread);
                self.agent(thread).released[levels(scope)].iter_mut().for_each(|released| released.join(&past));
            }
        }
    }

    pub fn has_fenced(&self, thread: u32, scope: Scope) -> bool {
        self.agents.get(self.agent_of(thread)).is_some_and(|agent| !agent.released[levels(scope).end - 1].is_empty())
    }

    /// A thread reads an address in a way that can synchronise. `device` is for those that other groups can write.
    #[inline]
    pub fn read(&mut self, device: &Signals, thread: u32, address: u64, order: Order, scope: Scope) {
        if self.signals.is_empty() && device.is_empty() {
            return;
        }
        let signals = [self.signals.get(&address).cloned(), device.get(&address).cloned()];
        for (level, signal) in levels(scope).zip(signals) {
            let Some(signal) = signal else { continue };
            let Agent { known, seen, .. } = self.agent(thread);
            if acquires(order) { known } else { &mut seen[level] }.join(&signal);
        }
    }

    /// The same for a write.
    pub fn write(
        &mut self,
        clock: &mut Clock,
        device: &mut Signals,
        thread: u32,
        address: u64,
        order: Order,
        scope: Scope,
    ) {
        let released = match self.agents.get(self.agent_of(thread)) {
            _ if releases(order) => {
                let past = self.past(clock, thread);
                [past.clone(), past]
            }
            Some(agent) => agent.released.clone(),
            None => return,
        };
        for (level, signals) in levels(scope).zip([&mut self.signals, device]) {
            if !released[level].is_empty() {
                signals.entry(address).or_default().join(&released[level]);
            }
        }
    }

    /// Lanes come to a collective that orders memory.
    pub fn will_meet(&mut self, event: &Event, members: &[u64]) {
        let classes = event.lanes.classes(|lane| Lanes(members[lane])).map(|(members, lanes)| (lanes, members));
        self.subgroups[self.shape.subgroup_of(event.subgroup.first_thread)].syncing.extend(classes);
    }

    /// Lanes have met at some collective.
    pub fn meet(&mut self, clock: &mut Clock, subgroup: usize, met: Lanes) {
        if !self.agents.is_empty() {
            // One lane often waits for a flag, and tells the others with a shuffle or a vote.
            let first_thread = subgroup * self.shape.width;
            let threads = || met.into_iter().map(|lane| (first_thread + lane) as u32);
            let common = self.joined(threads());
            self.tell(threads(), &common);
        }
        let state = &mut self.subgroups[subgroup];
        let (live, leaving) = (state.live, state.syncing.extract_if(.., |&mut (lanes, _)| !(lanes & met).is_empty()));
        for (lanes, members) in leaving.collect::<Vec<_>>() {
            let first_thread = subgroup * self.shape.width;
            let threads = |lanes: Lanes| lanes.into_iter().map(move |lane| (first_thread + lane) as u32);
            let (partners, now) = (members & met, clock.tick());
            let mut common = self.joined(threads(partners));
            if partners == live {
                self.subgroups[subgroup].met_at = now;
            } else {
                threads(partners).for_each(|thread| common.known.learn(self.key(THREAD + thread as usize), now));
            }
            self.tell(threads(lanes), &common);
        }
    }

    pub fn will_wait(&mut self, subgroup: usize) {
        self.subgroups[subgroup].will_wait = true;
    }

    pub fn arrive(&mut self, clock: &mut Clock, subgroup: usize, barrier: u16) {
        let waits = std::mem::take(&mut self.subgroups[subgroup].will_wait);
        let agent = (!self.agents.is_empty()).then(|| Box::new(self.joined(self.shape.threads_of(subgroup))));
        self.arrivals.retain(|earlier| (earlier.subgroup, earlier.barrier) != (subgroup, barrier));
        self.arrivals.push(Arrival { barrier, subgroup, time: clock.tick(), waits, agent });
    }

    /// Tells whether that orders all accesses to shared memory.
    pub fn open(&mut self, clock: &mut Clock, barrier: u16) -> bool {
        let arrivals: Vec<_> = self.arrivals.extract_if(.., |arrival| arrival.barrier == barrier).collect();
        let waiters = || arrivals.iter().filter(|arrival| arrival.waits);
        let is_whole = waiters().count() == self.subgroups.iter().filter(|state| !state.live.is_empty()).count();
        let mut common = Agent::default();
        for arrival in &arrivals {
            arrival.agent.iter().for_each(|agent| common.join(agent));
            if !is_whole {
                common.known.learn(self.key(SUBGROUP + arrival.subgroup), arrival.time);
            }
        }
        let (orders, now) = (std::mem::replace(&mut self.orders, u64::MAX), clock.tick());
        (0..2).filter(|space| is_whole && orders >> space & 1 == 1).for_each(|space| self.met_at[space] = now);
        waiters().for_each(|arrival| self.tell(self.shape.threads_of(arrival.subgroup), &common));
        self.met_at[0] == now
    }

    /// Lanes end. Tells whether they were the last of their subgroup.
    pub fn end(&mut self, subgroup: usize, lanes: Lanes) -> bool {
        let live = &mut self.subgroups[subgroup].live;
        *live = *live - lanes;
        live.is_empty()
    }

    /// All that is ordered before what the thread does next.
    fn past(&mut self, clock: &mut Clock, thread: u32) -> Knowledge {
        let (mut past, now, subgroup) =
            (self.agent(thread).known.clone(), clock.tick(), self.shape.subgroup_of(thread));
        if self.agent_shift == 0 {
            past.learn(self.key(THREAD + thread as usize), now);
            past.learn(self.key(SUBGROUP + subgroup), self.subgroups[subgroup].met_at);
        } else {
            past.learn(self.key(SUBGROUP + subgroup), now);
        }
        past.learn(self.key(GROUP), self.met_at[0].max(self.met_at[1]));
        past
    }

    fn joined(&self, threads: impl Iterator<Item = u32>) -> Agent {
        let mut common = Agent::default();
        threads.map_while(|thread| self.agents.get(self.agent_of(thread))).for_each(|agent| common.join(agent));
        common
    }

    fn tell(&mut self, threads: impl Iterator<Item = u32>, common: &Agent) {
        if !(self.agents.is_empty() && common.known.is_empty()) {
            threads.for_each(|thread| self.agent(thread).join(common));
        }
    }

    #[inline]
    fn agent_of(&self, thread: u32) -> usize {
        thread as usize >> self.agent_shift
    }

    fn agent(&mut self, thread: u32) -> &mut Agent {
        let index = self.agent_of(thread);
        self.agents
            .resize_with(self.agent_of(self.shape.threads_of(self.shape.subgroups() - 1).end - 1) + 1, Agent::default);
        &mut self.agents[index]
    }

    fn key(&self, part: usize) -> u64 {
        key(self.number, part)
    }
}

/// The entries of an agent's pairs that a scope covers.
fn levels(scope: Scope) -> Range<usize> {
    0..if scope == Scope::Device { 2 } else { 1 }
}

fn acquires(order: Order) -> bool {
    matches!(order, Order::Acquire | Order::AcquireRelease | Order::Sequential)
}

fn releases(order: Order) -> bool {
    matches!(order, Order::Release | Order::AcquireRelease | Order::Sequential)
}
