//! Running the steps of one subgroup.

mod access;
mod collective;
mod flow;
mod state;

use std::sync::atomic::{Ordering, fence};

use crosswarp_ir::{Mark, Op, Service, Space, Special, Trap};
use crosswarp_runtime::{FaultKind, Site, Stopped, ThreadMemory};
use smallvec::SmallVec;

pub use self::state::{GroupState, SubgroupState};
use crate::decode::{Instruction, Register, Step};
use crate::schedule::Strand;
use crate::storage::{Frame, Private, STACK_START};
use crate::worker::Worker;
use crate::{Event, Lanes, Observer, Reply, Transfers, View, arithmetic};

/// The calls and loop iterations in a subgroup's time slice.
const FUEL: u32 = 1024;

/// Why a subgroup's time slice is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspend {
    /// Its fuel is spent, or it has yielded.
    Preempted,
    /// It has finished an iteration of a loop that polls memory.
    Polled,
    /// Every lane waits at a barrier or a collective.
    Blocked,
    Ended,
}

/// What becomes of a strand after a step.
enum Flow {
    /// It goes on at the step that its frame names.
    Continue,
    /// It can go on, but others may come first.
    Reschedule,
    /// It can go on in the subgroup's next time slice.
    Suspend(Suspend),
    WaitAtBarrier,
    WaitAtCollective,
    Exit,
}

pub struct Executor<'e, 'a> {
    pub worker: &'e mut Worker<'a>,
    pub group: &'e mut GroupState,
    pub subgroup: &'e mut SubgroupState<'a>,
    /// The group's subgroups before and after it.
    pub others: [&'e [SubgroupState<'a>]; 2],
    /// An observer wants to know what the next jump passes on.
    pub tells_copies: bool,
}

impl<'a> Executor<'_, 'a> {
    /// Runs the subgroup for one time slice.
    pub fn run(&mut self) -> Result<Suspend, Stopped> {
        if !std::mem::replace(&mut self.subgroup.has_started, true) {
            self.start()?;
        }
        self.subgroup.fuel = FUEL;
        while let Some(mut strand) = self.subgroup.schedule.take() {
            let flow = self.run_strand(&mut strand)?;
            let schedule = &mut self.subgroup.schedule;
            match flow {
                Flow::Continue | Flow::Reschedule => schedule.add(strand),
                Flow::Suspend(why) => {
                    schedule.add(strand);
                    if why == Suspend::Polled {
                        schedule.count_poll(self.subgroup.polled_address, &mut self.worker.waiting_loops);
                    }
                    return Ok(why);
                }
                Flow::WaitAtBarrier => schedule.at_barrier.push(strand),
                Flow::WaitAtCollective => {
                    schedule.at_collective.push(strand);
                    self.complete_collectives();
                }
                Flow::Exit => self.complete_collectives(),
            }
        }
        if !self.subgroup.schedule.live.is_empty() {
            return Ok(Suspend::Blocked);
        }
        self.worker.spare.push(std::mem::take(&mut self.subgroup.storage));
        Ok(Suspend::Ended)
    }

    fn start(&mut self) -> Result<(), Stopped> {
        let (grid, subgroup) = (self.worker.grid, &mut *self.subgroup);
        let Some(frame) = Frame::enter(grid.entry, None) else {
            let site = subgroup.site(grid, self.group, grid.context.kernel().span, 0);
            return Err(grid.context.fault(site, FaultKind::Trap(Trap::StackOverflow, 0)));
        };
        subgroup.storage = self.worker.spare.pop().unwrap_or_default();
        subgroup.storage.reset(grid.width);
        subgroup.storage.make_room(&frame);
        let name = subgroup.name(self.group);
        for (index, (&param, &bits)) in grid.entry.params.iter().zip(&grid.context.launch().args).enumerate() {
            subgroup.storage.registers.write(&frame, param).fill(bits);
            self.worker.observe(|observer| observer.argument(name, index, frame.number(param)));
        }
        self.worker
            .observe(|observer| observer.enter(name, subgroup.schedule.live, frame.stack_start..frame.stack_end));
        subgroup.schedule.add(Strand { lanes: subgroup.schedule.live, frame, callers: Vec::new() });
        Ok(())
    }

    /// Runs steps for as long as the strand stays whole, in one call, and ahead of all others.
    fn run_strand(&mut self, strand: &mut Strand<'a>) -> Result<Flow, Stopped> {
        let horizon = self.subgroup.schedule.horizon(strand);
        let writable = self.writable(strand.lanes);
        // How many of the next steps need no event.
        let mut quiet = if self.worker.observer.is_some() { 0 } else { usize::MAX };
        loop {
            let mut step = strand.step();
            if quiet == 0 {
                quiet = self.skim(strand, step, horizon);
            }
            if quiet > 0 && matches!(step, Step::Compute { .. }) {
                let most = quiet.min(horizon.saturating_sub(strand.frame.step + 1));
                let count = self.subgroup.storage.registers.compute_run(&strand.frame, most, writable);
                (strand.frame.step, quiet) = (strand.frame.step + count, quiet - count);
                step = strand.step();
            }
            let flow = if quiet == 0 {
                self.execute_observed(strand, step, writable)
            } else {
                quiet -= 1;
                self.execute(strand, step, writable)
            };
            match flow? {
                Flow::Continue if strand.frame.step < horizon => {}
                flow => return Ok(flow),
            }
        }
    }

    #[inline]
    fn skim(&mut self, strand: &Strand<'a>, step: &Step, horizon: usize) -> usize {
        self.tells_copies = true;
        let Some(mut transfers) = Transfers::new(&strand.frame, horizon) else {
            return usize::from(matches!(step, Step::Repeat { .. }));
        };
        self.worker.observe(|observer| observer.skim(self.subgroup.name(self.group), strand.lanes, &mut transfers));
        self.tells_copies = !transfers.has_skipped_copies;
        transfers.passed()
    }

    #[inline(never)]
    fn execute_observed(&mut self, strand: &mut Strand<'a>, step: &'a Step, writable: Lanes) -> Result<Flow, Stopped> {
        let (event, mut barred) = (self.event(strand, strand.lanes), Lanes::NONE);
        if self.worker.is_counted {
            self.worker.observe(|observer| observer.execute(&event));
        }
        self.show(strand, |observer, view| barred = observer.before(&event, view));
        if let Step::Load { instruction, .. } | Step::Store { instruction, .. } | Step::Atomic { instruction, .. } =
            step
            && !barred.is_empty()
        {
            let others = strand.lanes - barred;
            if !others.is_empty() {
                self.execute(&mut strand.with(others), step, others)?;
            }
            let registers = &mut self.subgroup.storage.registers;
            instruction.results.iter().for_each(|&result| barred.fill(registers.write(&strand.frame, result), |_| 0));
            strand.frame.step += 1;
            return Ok(Flow::Continue);
        }
        if let Step::LoadVariable(variable, _) | Step::StoreVariable(variable, _) = step {
            let addresses = self.subgroup.storage.registers.read(&strand.frame, variable.address);
            self.worker.observe(|observer| observer.access(&event, addresses));
        }
        let flow = self.execute(strand, step, writable)?;
        if let Some((_, Op::SlotAddress(_) | Op::GlobalAddress(_) | Op::Service(_))) = event.inst {
            self.show(strand, |observer, view| observer.after(&event, view));
        }
        Ok(flow)
    }

    fn show(&mut self, strand: &Strand<'a>, tell: impl FnOnce(&mut dyn Observer, &View<'_>)) {
        let (registers, context) = (&self.subgroup.storage.registers, self.worker.grid.context);
        let (subgroup, others, shared) = (&*self.subgroup, self.others, &self.group.shared);
        let Worker { observer: Some(observer), surveyed, .. } = &mut *self.worker else { return };
        surveyed.clear();
        tell(observer.as_mut(), &View { strand, registers, subgroup, others, shared, context, surveyed });
    }

    /// `lanes`, or the whole row if that is quicker and only lanes that have ended would lose by it.
    fn writable(&self, lanes: Lanes) -> Lanes {
        let width = self.worker.grid.width;
        let is_dense = lanes == self.subgroup.schedule.live && lanes.len() as usize * 2 >= width;
        if is_dense { Lanes::first_n(width) } else { lanes }
    }

    #[inline(always)]
    fn execute(&mut self, strand: &mut Strand<'a>, step: &'a Step, writable: Lanes) -> Result<Flow, Stopped> {
        let (frame, registers) = (&strand.frame, &mut self.subgroup.storage.registers);
        match *step {
            Step::Compute { row_loop, args, result } => registers.compute(frame, row_loop, args, result, writable),
            Step::Evaluate { op, ty, arity, args, result } => {
                let (out, others) = registers.split(frame, result);
                arithmetic::general(op, ty, arity, out, args.map(|arg| others.read(frame, arg)), strand.lanes);
            }
            Step::Special { special, result } => self.special(frame, special, result, writable),
            Step::SlotAddress { offset, result } => {
                writable.fill(registers.write(frame, result), |_| (frame.stack_start + offset).into());
            }
            Step::GlobalAddress { address, is_shared, result } => {
                let start = if is_shared { self.subgroup.rank * Space::CLUSTER_PITCH } else { 0 };
                writable.fill(registers.write(frame, result), |_| address + u64::from(start));
            }
            Step::LoadVariable(variable, result) => self.subgroup.storage.load(writable, frame, variable, result),
            Step::StoreVariable(variable, value) => self.subgroup.storage.store(writable, frame, variable, value),
            Step::Load { access, polls, ref instruction } => self.load(strand, access, polls, instruction)?,
            Step::Store { access, ref instruction } => self.store(strand, access, instruction)?,
            Step::Atomic { op, access, polls, ref instruction } => {
                self.atomic(strand, op, access, polls, instruction)?
            }
            Step::Fence { orders, polls_global } => {
                self.group.polled_global |= polls_global;
                self.subgroup.has_polled = true;
                if orders {
                    fence(Ordering::SeqCst);
                }
            }
            Step::Yield => {
                strand.frame.step += 1;
                return Ok(Flow::Suspend(Suspend::Preempted));
            }
            Step::Mark { ref instruction, .. } if !self.worker.is_counted && instruction.results.is_empty() => {}
            Step::Mark { mark, ref instruction } => {
                if self.mark(strand, mark, instruction) == Reply::Hold {
                    return Ok(Flow::Suspend(Suspend::Preempted));
                }
            }
            Step::Service { service, ref instruction } => self.service(strand, service, instruction)?,
            Step::Trap { trap, ref instruction } => self.trap(strand, trap, instruction)?,
            Step::Barrier { .. } => return Ok(Flow::WaitAtBarrier),
            Step::Collective { collective, meeting, ty, ref instruction } => {
                if !self.try_collective(strand, collective, meeting, ty, instruction) {
                    return Ok(Flow::WaitAtCollective);
                }
            }
            Step::Matrix { op, ref instruction } => self.matrix(strand, op, instruction)?,
            Step::Call { callee: Some(func), ref instruction } => return self.call(strand, func, &instruction.args),
            Step::Call { callee: None, ref instruction } => return self.call_indirect(strand, instruction),
            Step::Jump(ref jump) => return Ok(self.jump(strand, jump, writable)),
            Step::Branch(condition, ref jumps) => return self.branch(strand, condition, jumps, writable),
            Step::Switch(index, ref jumps) => return self.switch(strand, index, jumps),
            Step::Repeat { header } => return Ok(self.go_to(strand, header)),
            Step::Return(ref values) => return Ok(self.return_from_call(strand, values, writable)),
            Step::Exit => return Ok(self.exit(strand)),
        }
        strand.frame.step += 1;
        Ok(Flow::Continue)
    }

    fn special(&mut self, frame: &Frame<'_>, special: Special, result: Register, lanes: Lanes) {
        let (grid, first_thread) = (
            self.worker.grid,
            (self.subgroup.first_thread - self.subgroup.rank * self.worker.grid.cluster.pitch) as usize,
        );
        let out = self.subgroup.storage.registers.write(frame, result);
        let uniform = match special {
            Special::ThreadIndex => return lanes.fill(out, |lane| (first_thread + lane) as u64),
            Special::ThreadId(axis) => {
                let ids = &grid.thread_ids[axis as usize][first_thread..][..out.len()];
                return lanes.fill(out, |lane| ids[lane]);
            }
            Special::GroupId(axis) => grid.cluster.group_id(self.group.id, self.subgroup.rank)[axis as usize].into(),
            _ => grid.context.launch().special(special),
        };
        lanes.fill(out, |_| uniform);
    }

    fn service(&mut self, strand: &Strand<'a>, service: Service, instruction: &Instruction) -> Result<(), Stopped> {
        for lane in self.enabled(strand, instruction) {
            let (site, storage) = (self.site(strand, lane), &mut self.subgroup.storage);
            let args = instruction.args.iter().map(|&arg| storage.registers.read(&strand.frame, arg)[lane]);
            let args: SmallVec<[u64; 9]> = args.collect();
            let stack_end = strand.frame.stack_end;
            let memory = LaneMemory { shared: &self.group.shared, private: &storage.private, lane, stack_end };
            let answer = self.worker.grid.context.serve(site, service, &args, &memory)?;
            for &result in &instruction.results {
                storage.registers.write(&strand.frame, result)[lane] = answer;
            }
            self.group.changed = true;
        }
        Ok(())
    }

    fn mark(&mut self, strand: &Strand<'a>, mark: Mark, instruction: &Instruction) -> Reply {
        let (event, frame, mut reply) = (self.event(strand, strand.lanes), &strand.frame, Reply::Proceed);
        let registers = &mut self.subgroup.storage.registers;
        let mut args = SmallVec::<[u64; 4]>::new();
        instruction.args.iter().for_each(|&arg| args.push(registers.read(frame, arg)[strand.lanes.lowest()]));
        self.worker.observe(|observer| reply = observer.mark(&event, mark, &args));
        for &result in &instruction.results {
            match reply {
                Reply::Give(bits) => strand.lanes.fill(registers.write(frame, result), |_| bits),
                _ => registers.copy(strand.lanes, (frame, result), (frame, instruction.first())),
            }
        }
        // Lanes that are held back will do something yet, so the others do not spin in vain.
        self.group.changed |= reply == Reply::Hold;
        reply
    }

    fn trap(&mut self, strand: &Strand<'a>, trap: Trap, instruction: &Instruction) -> Result<(), Stopped> {
        let Some(lane) = self.enabled(strand, instruction).into_iter().next() else { return Ok(()) };
        let detail = self.subgroup.storage.registers.read(&strand.frame, instruction.first())[lane];
        Err(self.fault(strand, lane, trap, detail))
    }

    /// The lanes whose predicate is true. The others get zeros for results.
    #[inline]
    fn enabled(&mut self, strand: &Strand<'a>, instruction: &Instruction) -> Lanes {
        let Some(predicate) = instruction.predicate else { return strand.lanes };
        let registers = &mut self.subgroup.storage.registers;
        let enabled = strand.lanes.where_true(registers.read(&strand.frame, predicate));
        for &result in &instruction.results {
            (strand.lanes - enabled).fill(registers.write(&strand.frame, result), |_| 0);
        }
        enabled
    }

    fn site(&self, strand: &Strand<'_>, lane: usize) -> Site {
        self.subgroup.site(self.worker.grid, self.group, strand.span(&self.worker.traces), lane)
    }

    #[cold]
    fn fault(&self, strand: &Strand<'_>, lane: usize, trap: Trap, detail: u64) -> Stopped {
        self.worker.grid.context.fault(self.site(strand, lane), FaultKind::Trap(trap, detail))
    }

    #[inline]
    fn event(&self, strand: &Strand<'_>, lanes: Lanes) -> Event {
        let code = strand.frame.code;
        let (subgroup, span) = (self.subgroup.name(self.group), strand.span(&self.worker.traces));
        Event { subgroup, lanes, function: code.func, span, inst: code.origins[strand.frame.step].inst }
    }
}

struct LaneMemory<'m> {
    shared: &'m [u8],
    private: &'m Private,
    lane: usize,
    stack_end: u32,
}

impl ThreadMemory for LaneMemory<'_> {
    fn shared_byte(&self, address: u32) -> Option<u8> {
        self.shared.get(address as usize).copied()
    }

    fn private_byte(&self, address: u32) -> Option<u8> {
        (STACK_START..self.stack_end).contains(&address).then(|| self.private.load(self.lane, address, 1) as u8)
    }
}
