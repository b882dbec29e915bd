//! Jumps, calls and returns.

use crosswarp_ir::{Func, Trap, View, bug};
use crosswarp_runtime::{Error, Stopped, limits};
use smallvec::SmallVec;

use super::{Executor, Flow, Suspend};
use crate::Lanes;
use crate::decode::{Instruction, Jump, Operand, Register, Step};
use crate::schedule::Strand;
use crate::storage::Frame;

impl<'a> Executor<'_, 'a> {
    #[inline]
    pub(super) fn jump(&mut self, strand: &mut Strand<'a>, jump: &Jump, writable: Lanes) -> Flow {
        for &(target, source) in &jump.moves {
            self.pass(writable, (&strand.frame, target), (&strand.frame, source));
        }
        self.go_to(strand, jump.target)
    }

    #[inline]
    fn pass(&mut self, lanes: Lanes, to: (&Frame<'_>, Register), from: (&Frame<'_>, Operand)) {
        self.subgroup.storage.registers.copy(lanes, to, from);
        if self.tells_copies {
            let (register, source) = (to.0.number(to.1), from.0.source(from.1));
            self.worker.observe(|observer| observer.copy(self.subgroup.name(self.group), lanes, register, source));
        }
    }

    #[inline]
    pub(super) fn go_to(&mut self, strand: &mut Strand<'a>, target: usize) -> Flow {
        let from = std::mem::replace(&mut strand.frame.step, target);
        if target > from {
            Flow::Continue
        } else if std::mem::take(&mut self.subgroup.has_polled) {
            Flow::Suspend(Suspend::Polled)
        } else {
            self.burn_fuel(Flow::Continue)
        }
    }

    fn burn_fuel(&mut self, flow: Flow) -> Flow {
        self.subgroup.fuel = self.subgroup.fuel.saturating_sub(1);
        if self.subgroup.fuel == 0 { Flow::Suspend(Suspend::Preempted) } else { flow }
    }

    #[inline]
    pub(super) fn branch(
        &mut self,
        strand: &mut Strand<'a>,
        condition: Operand,
        jumps: &[Jump; 2],
        writable: Lanes,
    ) -> Result<Flow, Stopped> {
        let taken = strand.lanes.where_true(self.subgroup.storage.registers.read(&strand.frame, condition));
        if taken == strand.lanes || taken.is_empty() {
            return Ok(self.jump(strand, &jumps[usize::from(taken.is_empty())], writable));
        }
        self.jump_apart(strand, &[(&jumps[0], taken), (&jumps[1], strand.lanes - taken)])
    }

    pub(super) fn switch(&mut self, strand: &mut Strand<'a>, index: Operand, jumps: &[Jump]) -> Result<Flow, Stopped> {
        let indices = self.subgroup.storage.registers.read(&strand.frame, index);
        let classes = strand.lanes.classes(|lane| (indices[lane] as usize).min(jumps.len() - 1));
        let ways: SmallVec<[_; 8]> = classes.map(|(index, lanes)| (&jumps[index], lanes)).collect();
        self.jump_apart(strand, &ways)
    }

    /// Has each set of lanes go its own way. The strand goes on as the last of them.
    fn part<W: Copy>(
        &mut self,
        strand: &mut Strand<'a>,
        ways: &[(W, Lanes)],
        go: impl Fn(&mut Self, &mut Strand<'a>, W) -> Result<Flow, Stopped>,
    ) -> Result<Flow, Stopped> {
        let mut outcome = Flow::Reschedule;
        for (index, &(way, lanes)) in ways.iter().enumerate() {
            strand.lanes = lanes;
            let mut copy = (index + 1 < ways.len()).then(|| strand.clone());
            if let suspend @ Flow::Suspend(_) = go(self, copy.as_mut().unwrap_or(strand), way)? {
                outcome = suspend;
            }
            if let Some(copy) = copy {
                self.subgroup.schedule.add(copy);
            }
        }
        Ok(outcome)
    }

    fn jump_apart(&mut self, strand: &mut Strand<'a>, ways: &[(&Jump, Lanes)]) -> Result<Flow, Stopped> {
        self.part(strand, ways, |this, part, jump| Ok(this.jump(part, jump, part.lanes)))
    }

    pub(super) fn call(&mut self, strand: &mut Strand<'a>, callee: Func, args: &[Operand]) -> Result<Flow, Stopped> {
        let grid = self.worker.grid;
        let code = grid.functions.function(callee).map_err(|why| grid.context.fail(Error::Refused(why)))?;
        let mut frame = Frame::enter(code, Some(&strand.frame))
            .filter(|_| strand.callers.len() < limits::CALL_DEPTH as usize)
            .ok_or_else(|| self.fault(strand, strand.lanes.lowest(), Trap::StackOverflow, 0))?;
        // A recursive call adds nothing to the chain, as in compiled code.
        let outer = strand.frames().rev().find(|outer| outer.code.func == callee);
        let traces = &self.worker.traces;
        frame.caller = outer.map_or_else(|| traces.caller(strand.span(traces)), |outer| outer.caller);
        self.subgroup.storage.make_room(&frame);
        for (&param, &arg) in code.params.iter().zip(args) {
            self.pass(strand.lanes, (&frame, param), (&strand.frame, arg));
        }
        let slots = frame.stack_start..frame.stack_end;
        self.worker.observe(|observer| observer.enter(self.subgroup.name(self.group), strand.lanes, slots));
        strand.callers.push(std::mem::replace(&mut strand.frame, frame));
        Ok(self.burn_fuel(Flow::Reschedule))
    }

    pub(super) fn call_indirect(
        &mut self,
        strand: &mut Strand<'a>,
        instruction: &Instruction,
    ) -> Result<Flow, Stopped> {
        let addresses = self.subgroup.storage.registers.read(&strand.frame, instruction.first());
        let ways: SmallVec<[_; 8]> = strand.lanes.classes(|lane| addresses[lane]).collect();
        self.part(strand, &ways, |this, part, address| match this.callee_at(&part.frame, address) {
            Some(callee) => this.call(part, callee, instruction.rest()),
            None => Err(this.fault(part, part.lanes.lowest(), Trap::BadCodeAddress, address)),
        })
    }

    /// The function at `address`, if it suits the indirect call that `frame` is at.
    fn callee_at(&self, frame: &Frame<'_>, address: u64) -> Option<Func> {
        let module = self.worker.grid.context.module();
        let func = module.function_at(address)?;
        let (caller, callee) = (&module.functions[frame.code.func], &module.functions[func]);
        let call = &caller.insts[frame.code.origins[frame.step].inst?.0];
        let View::CallIndirect { args, .. } = call.view() else { bug!("the step is no indirect call") };
        let args = args.iter().map(|&arg| caller.ty(arg));
        let results = call.results.iter().map(|&result| caller.ty(result));
        let suits = args.eq(callee.params().iter().map(|&param| callee.ty(param)));
        (suits && results.eq(callee.returns.iter().copied())).then_some(func)
    }

    pub(super) fn return_from_call(&mut self, strand: &mut Strand<'a>, values: &[Operand], writable: Lanes) -> Flow {
        let Some(caller) = strand.callers.pop() else { return self.exit(strand) };
        let callee = std::mem::replace(&mut strand.frame, caller);
        if let Step::Call { instruction, .. } = strand.step() {
            for (&result, &value) in instruction.results.iter().zip(values) {
                self.pass(writable, (&caller, result), (&callee, value));
            }
        }
        strand.frame.step += 1;
        Flow::Reschedule
    }

    pub(super) fn exit(&mut self, strand: &Strand<'a>) -> Flow {
        self.subgroup.schedule.live = self.subgroup.schedule.live - strand.lanes;
        (self.group.changed, self.group.has_progressed) = (true, true);
        self.worker.observe(|observer| observer.exit(self.subgroup.name(self.group), strand.lanes));
        Flow::Exit
    }
}
