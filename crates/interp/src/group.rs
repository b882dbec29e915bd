//! Running one group: its subgroups get time slices, round robin.

use std::hash::BuildHasher;

use crosswarp_ir::{OrBug, Trap};
use crosswarp_runtime::barriers::{Barriers, Release};
use crosswarp_runtime::{FaultKind, Site, Stopped};
use rustc_hash::FxBuildHasher;

use crate::execute::{Executor, GroupState, SubgroupState, Suspend};
use crate::worker::Worker;

/// After so many rounds of polling global memory in which no thread ends, a group yields to other groups, although it
/// may be making progress.
const ROUNDS_BEFORE_YIELD: u32 = 512;

pub struct Group<'a> {
    state: GroupState,
    subgroups: Vec<SubgroupState<'a>>,
    /// Subgroups that have not ended.
    live: usize,
    barriers: Barriers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Ended,
    /// It has polled global memory for long.
    Polling,
    /// It will spin until somebody else changes global memory. `quiet` if it has itself changed nothing this time.
    Spinning {
        quiet: bool,
    },
}

impl<'a> Group<'a> {
    pub fn new(worker: &Worker<'a>, number: u64) -> Self {
        let grid = worker.grid;
        let starts = (0..grid.cluster.groups())
            .flat_map(|rank| (0..grid.threads).step_by(grid.width).map(move |first| (rank, first)));
        let subgroups: Vec<_> =
            starts.map(|(rank, first_thread)| SubgroupState::new(grid, rank, first_thread)).collect();
        let barriers = Barriers::new(grid.cluster, subgroups.len(), grid.width as u32);
        Self { state: GroupState::new(grid, number), live: subgroups.len(), subgroups, barriers }
    }

    /// Runs until the group ends or seems to wait for another.
    pub fn run(&mut self, worker: &mut Worker<'a>) -> Result<Outcome, Stopped> {
        let (mut cycle, mut quiet, mut rounds) = (CycleFinder::default(), true, 0);
        self.state.polled_global = false;
        self.forget_spinning();
        loop {
            let polled = self.run_round(worker)?;
            if self.live == 0 {
                worker.observe(|observer| observer.end_group(self.state.number));
                return Ok(Outcome::Ended);
            }
            if !polled {
                continue;
            }
            if std::mem::take(&mut self.state.changed) {
                (cycle, quiet) = (CycleFinder::default(), false);
                self.forget_spinning();
            }
            if cycle.repeats(|| FxBuildHasher.hash_one((&self.subgroups, &self.barriers))) {
                cycle = CycleFinder::default();
                if !self.try_other_lanes() {
                    let spinning = self.state.polled_global.then_some(Outcome::Spinning { quiet });
                    return spinning.ok_or_else(|| self.deadlock(worker));
                }
            }
            if std::mem::take(&mut self.state.has_progressed) {
                rounds = 0;
            }
            rounds += u32::from(self.state.polled_global);
            if rounds == ROUNDS_BEFORE_YIELD {
                return Ok(Outcome::Polling);
            }
        }
    }

    /// Gives each subgroup that can run a time slice, and tells whether any is in a loop that polls memory.
    fn run_round(&mut self, worker: &mut Worker<'a>) -> Result<bool, Stopped> {
        worker.grid.context.poll()?;
        let (mut ran, mut polled) = (false, false);
        for index in 0..self.subgroups.len() {
            let (before, rest) = self.subgroups.split_at_mut(index);
            let (subgroup, after) = rest.split_first_mut().or_bug("the index is in range");
            if !subgroup.can_run() {
                continue;
            }
            ran = true;
            match (Executor { worker, group: &mut self.state, subgroup, others: [before, after], tells_copies: true })
                .run()?
            {
                Suspend::Preempted => {}
                Suspend::Polled => polled = true,
                Suspend::Blocked => self.arrive(worker, index),
                Suspend::Ended => {
                    self.live -= 1;
                    self.barriers.end(index).into_iter().for_each(|release| self.release(worker, release));
                }
            }
        }
        if ran { Ok(polled) } else { Err(self.deadlock(worker)) }
    }

    fn arrive(&mut self, worker: &mut Worker<'a>, index: usize) {
        let subgroup = &mut self.subgroups[index];
        let Some(arrival) = subgroup.arrive(|number| self.barriers.barrier(index, number)) else { return };
        if !arrival.only_waits() {
            let barrier = self.barriers.barrier(index, arrival.number);
            worker.observe(|observer| observer.arrive(subgroup.name(&self.state), barrier));
        }
        match self.barriers.arrive(index, &arrival) {
            Some(release) if arrival.only_waits() => subgroup.release(release.barrier, release.votes),
            Some(release) => self.release(worker, release),
            None => {}
        }
    }

    fn release(&mut self, worker: &mut Worker<'a>, Release { barrier, subgroups, votes }: Release) {
        worker.observe(|observer| observer.release(self.state.number, barrier));
        self.subgroups[subgroups].iter_mut().for_each(|subgroup| subgroup.release(barrier, votes));
    }

    fn try_other_lanes(&mut self) -> bool {
        self.subgroups.iter_mut().fold(false, |any, subgroup| subgroup.schedule.try_other_lanes() | any)
    }

    fn forget_spinning(&mut self) {
        self.subgroups.iter_mut().for_each(|subgroup| subgroup.schedule.forget_spinning());
    }

    /// The memory that the group holds.
    pub fn bytes(&self) -> usize {
        self.state.shared.len() + self.subgroups.iter().map(SubgroupState::bytes).sum::<usize>()
    }

    pub fn deadlock(&self, worker: &Worker<'_>) -> Stopped {
        worker.grid.context.fault(self.culprit(worker), FaultKind::Trap(Trap::Deadlock, 0))
    }

    /// A thread that waits, one that spins if there is any.
    pub fn culprit(&self, worker: &Worker<'_>) -> Site {
        let spinning = self.subgroups.iter().filter(|subgroup| subgroup.schedule.has_ready());
        let mut sites = spinning.chain(&self.subgroups).filter_map(|subgroup| {
            let strand = subgroup.schedule.culprit()?;
            Some(subgroup.site(worker.grid, &self.state, strand.span(&worker.traces), strand.lanes.lowest()))
        });
        sites.next().or_bug("a group that is stuck has a thread that waits")
    }
}

/// Finds a state that comes round again, after Brent. A fingerprint costs several rounds, so after each mark it looks
/// only for a number of rounds that grows slowly.
#[derive(Default)]
struct CycleFinder {
    rounds: u64,
    mark: Option<u64>,
}

impl CycleFinder {
    fn repeats(&mut self, fingerprint: impl FnOnce() -> u64) -> bool {
        self.rounds += 1;
        let marks = self.rounds.ilog2();
        match self.rounds - (1 << marks) {
            0 if marks > 0 => self.mark = Some(fingerprint()),
            since_mark if since_mark <= marks.into() => return self.mark.is_some_and(|mark| mark == fingerprint()),
            _ => {}
        }
        false
    }
}
