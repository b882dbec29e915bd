//! Running groups whose threads may wait, for each other or for other groups.

use std::time::{Duration, Instant};

use crosswarp_ir::Trap;
use crosswarp_runtime::{FaultKind, Site, Stopped};

use super::barriers::{Barriers, Status};
use super::block::Block;
use super::host::Host;
use super::worker::Worker;
use crate::abi::Turn;

/// The rounds that a group gets in each pass over the resident groups.
const ROUNDS: u32 = 8;
/// If no vector has ended for this long, and in so many passes, groups may be waiting for one that has not started.
/// Starting more too readily only adds to those that spin at a contended lock.
const STALL: (Duration, u32) = (Duration::from_micros(500), 4);
/// If no vector has ended for this long, the grid may be waiting for its children, or be stuck.
const LONG_STALL: Duration = Duration::from_millis(50);
/// The rounds within which a stuck group's state is expected to come round again.
const LONGEST_CYCLE: u32 = 64;
/// Bounds the groups that a worker holds at once.
const RESIDENT_BYTES: usize = 1 << 30;

/// The time since a vector last ended.
struct Stall {
    since: Instant,
    /// When more groups were last asked for, and the passes since then.
    admitted: Instant,
    passes: u32,
    /// The length at which to look for a cycle next.
    next_check: Duration,
}

impl Stall {
    fn new() -> Self {
        let now = Instant::now();
        Self { since: now, admitted: now, passes: 0, next_check: LONG_STALL }
    }
}

struct Resident {
    number: u64,
    block: Block,
    barriers: Barriers,
    vectors: usize,
}

impl Resident {
    fn turns(&mut self) -> (&mut [Turn], &mut Barriers) {
        // SAFETY: the block starts with a `Turn` for each vector, and the code is not running.
        (unsafe { std::slice::from_raw_parts_mut(self.block.start().cast::<Turn>(), self.vectors) }, &mut self.barriers)
    }

    fn live_vectors(&mut self) -> usize {
        self.turns().0.iter().filter(|turn| turn.resume != Turn::ENDED).count()
    }

    /// All that decides what the group does next, unless it uses a service or global memory.
    fn state(&mut self) -> (&[u8], &Barriers) {
        // These counts only space out the pauses, and would never repeat.
        self.turns().0.iter_mut().for_each(|turn| turn.waits = 0);
        // SAFETY: a block starts as zeros, and the code is not running.
        (unsafe { std::slice::from_raw_parts(self.block.start(), self.block.bytes()) }, &self.barriers)
    }
}

impl Worker<'_> {
    pub(super) fn run_interleaved(
        &mut self,
        groups: &mut impl Iterator<Item = u64>,
        host: &mut Host<'_>,
    ) -> Result<(), Stopped> {
        let most = RESIDENT_BYTES / self.interface.group.bytes(self.context.shared_bytes());
        let mut residents = Vec::new();
        let mut stall = Stall::new();
        loop {
            let may_need_more =
                self.interface.may_poll_global && stall.passes >= STALL.1 && stall.admitted.elapsed() > STALL.0;
            if residents.is_empty() || may_need_more {
                if may_need_more {
                    // The thread that they wait for may need this core.
                    std::thread::yield_now();
                }
                // Growing by a fraction keeps the passes before a grid-wide barrier opens linear in the grid.
                let wanted = if residents.len() <= most { 1 + residents.len() / 4 } else { 0 };
                residents.extend(groups.take(wanted).map(|number| self.admit(number)));
                (stall.admitted, stall.passes) = (Instant::now(), 0);
            }
            let Some(first) = residents.first_mut() else { return Ok(()) };
            let length = stall.since.elapsed();
            if length > LONG_STALL {
                self.context.hasten_children();
            }
            if length > stall.next_check {
                stall.next_check = 2 * length;
                self.check_for_cycle(host, first)?;
            }
            stall.passes = stall.passes.saturating_add(1);
            if self.pass(host, &mut residents)? {
                stall = Stall::new();
            }
        }
    }

    fn admit(&mut self, number: u64) -> Resident {
        let vectors = self.interface.geometry.vectors() as usize;
        Resident { number, block: self.new_group(), barriers: Barriers::default(), vectors }
    }

    /// Gives each group a few rounds, drops those that have ended, and tells whether any vector has.
    fn pass(&mut self, host: &mut Host<'_>, residents: &mut Vec<Resident>) -> Result<bool, Stopped> {
        let mut has_progressed = false;
        for resident in residents.iter_mut() {
            let before = resident.live_vectors();
            self.advance(host, resident, ROUNDS)?;
            has_progressed |= resident.live_vectors() < before;
        }
        if let Some(ended) = residents.extract_if(.., |resident| resident.live_vectors() == 0).last() {
            self.workspace.spare_group = Some(ended.block);
        }
        Ok(has_progressed)
    }

    /// Runs so many rounds, unless the group ends sooner.
    fn advance(&mut self, host: &mut Host<'_>, resident: &mut Resident, rounds: u32) -> Result<(), Stopped> {
        let id = self.context.launch().group_id(resident.number);
        for _ in 0..rounds {
            self.call(host, id, 1, &mut resident.block)?;
            let (turns, barriers) = resident.turns();
            match barriers.settle(turns, self.interface.geometry.lanes) {
                Status::Ready => {}
                Status::Ended => break,
                Status::Deadlock(vector) => return Err(self.deadlock(resident, vector)),
            }
        }
        Ok(())
    }

    /// Faults if the group comes back to the same state with nothing outside it involved, as it then always will.
    fn check_for_cycle(&mut self, host: &mut Host<'_>, resident: &mut Resident) -> Result<(), Stopped> {
        host.watch();
        let (bytes, barriers) = resident.state();
        let (bytes, barriers) = (bytes.to_vec(), barriers.clone());
        for _ in 0..LONGEST_CYCLE {
            self.advance(host, resident, 1)?;
            let ready = resident.turns().0.iter().position(|turn| turn.resume < Turn::WAITING);
            let Some(vector) = ready.filter(|_| !host.has_left_group) else { break };
            if resident.state() == (&bytes[..], &barriers) {
                return Err(self.deadlock(resident, vector));
            }
        }
        Ok(())
    }

    fn deadlock(&self, resident: &mut Resident, vector: usize) -> Stopped {
        let span = self.interface.pauses[(resident.turns().0[vector].resume % Turn::WAITING) as usize - 1];
        let site = Site { span, group: resident.number, thread: self.interface.thread(vector as u32, 0) };
        self.context.fault(site, FaultKind::Trap(Trap::Deadlock, 0))
    }
}
