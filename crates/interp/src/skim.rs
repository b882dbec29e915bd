//! The steps ahead that only move values about, which an observer can follow much faster than one event at a time.

use crosswarp_ir::{Func, Inst, Op};

use crate::Source;
use crate::decode::{Code, Jump, Operand, Register, Step, Touched, Variable};
use crate::storage::Frame;

/// What a step does with values.
#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    /// A register is computed from these alone.
    Compute {
        sources: [Source; 3],
        register: usize,
    },
    /// A whole scalar variable, at this private address, is loaded.
    Load {
        address: u32,
        bytes: u32,
        register: usize,
    },
    Store {
        address: u32,
        bytes: u32,
        source: Source,
    },
    /// The block ends, and this chooses the edge. No transfer follows.
    Leave(Source),
}

/// The transfers that converged lanes are about to make, in order. The observer passes over those that it has followed.
pub struct Transfers<'a> {
    frame: &'a Frame<'a>,
    position: usize,
    end: usize,
    /// It has passed over the end of the block, and need not be told what that copies.
    pub(crate) has_skipped_copies: bool,
}

impl<'a> Transfers<'a> {
    /// They end before the step `horizon`. `None` if the next step is no transfer.
    #[inline]
    pub(crate) fn new(frame: &'a Frame<'a>, horizon: usize) -> Option<Self> {
        let end = horizon.clamp(frame.step + 1, frame.code.steps.len());
        transfer(frame, &frame.code.steps[frame.step])?;
        Some(Self { frame, position: frame.step, end, has_skipped_copies: false })
    }

    pub(crate) fn passed(&self) -> usize {
        self.position - self.frame.step
    }

    pub fn function(&self) -> Func {
        self.frame.code.func
    }

    /// Passes over the computations and jumps, other than selects, that touch only registers of no interest. With `None`, all
    /// registers are such.
    #[inline(always)]
    pub fn skip(&mut self, is_of_interest: Option<impl Fn(usize) -> bool>) {
        if self.position == self.end {
            return;
        }
        let (code, origin) = (self.frame.code, &self.frame.code.origins[self.position]);
        let touched = &code.touched[origin.touched as usize..origin.touched_end as usize];
        let stop = is_of_interest.and_then(|test| touched.iter().find(|it| test(self.frame.number(it.register))));
        let position = self.end.min(stop.map_or(origin.run_end, |entry| entry.step) as usize);
        if position > self.position && code.origins[position - 1].inst.is_none() {
            (self.end, self.has_skipped_copies) = (position, true);
        }
        self.position = position;
    }

    /// The next transfer, and the instruction that it stands for.
    #[inline(always)]
    pub fn peek(&self) -> Option<(Transfer, Option<(Inst, Op)>)> {
        let step = self.frame.code.steps[..self.end].get(self.position)?;
        Some((transfer(self.frame, step)?, self.frame.code.origins[self.position].inst))
    }

    /// Passes over that transfer.
    #[inline(always)]
    pub fn advance(&mut self) {
        let is_last = self.frame.code.origins[self.position].inst.is_none();
        self.position += 1;
        self.end = if is_last { self.position } else { self.end };
    }
}

/// Finds the runs of steps that can be skipped, and the registers that they touch.
pub fn list_runs(code: &mut Code) {
    let mut start = 0;
    for (number, step) in code.steps.iter().enumerate() {
        let (inst, first) = (code.origins[number].inst, code.touched.len() as u32);
        let registers = touched(step, inst);
        let is_last = registers.is_none() || inst.is_none();
        let end = number + usize::from(registers.is_some());
        code.origins[number].touched = first;
        code.touched.extend(registers.into_iter().flatten().map(|register| Touched { register, step: number as u32 }));
        if is_last {
            for origin in &mut code.origins[start..=number] {
                (origin.run_end, origin.touched_end) = (end as u32, code.touched.len() as u32);
            }
            start = number + 1;
        }
    }
}

/// The registers that a step reads and writes, or `None` if it cannot be skipped.
fn touched(step: &Step, inst: Option<(Inst, Op)>) -> Option<Vec<Register>> {
    let moved = |jumps: &[Jump]| -> Vec<_> {
        jumps.iter().flat_map(|jump| &jump.moves).flat_map(|&(to, from)| [Operand::Register(to), from]).collect()
    };
    let mut operands = match step {
        _ if matches!(inst, Some((_, Op::Select))) => return None,
        Step::Compute { args, result, .. } | Step::Evaluate { args, result, .. } => {
            [&args[..], &[Operand::Register(*result)]].concat()
        }
        Step::Special { result, .. } => vec![Operand::Register(*result)],
        Step::Jump(jump) => moved(std::slice::from_ref(jump)),
        Step::Branch(condition, jumps) => [moved(jumps), vec![*condition]].concat(),
        _ => return None,
    };
    operands.dedup();
    let entry = |operand| match operand {
        Operand::Register(register) => Some(Some(register)),
        Operand::UNINIT => Some(None),
        Operand::Constant(_) => None,
    };
    operands.into_iter().filter_map(entry).collect()
}

#[inline(always)]
fn transfer(frame: &Frame<'_>, step: &Step) -> Option<Transfer> {
    Some(match *step {
        Step::Compute { args: [a, b, c], result, .. } | Step::Evaluate { args: [a, b, c], result, .. } => {
            let sources = [frame.source(a), frame.source(b), frame.source(c)];
            Transfer::Compute { sources, register: frame.number(result) }
        }
        Step::Special { result, .. } => {
            Transfer::Compute { sources: [Source::Constant; 3], register: frame.number(result) }
        }
        Step::LoadVariable(Variable { offset, bytes, .. }, result) => {
            Transfer::Load { address: frame.stack_start + offset, bytes, register: frame.number(result) }
        }
        Step::StoreVariable(Variable { offset, bytes, .. }, value) => {
            Transfer::Store { address: frame.stack_start + offset, bytes, source: frame.source(value) }
        }
        Step::Jump(_) => Transfer::Leave(Source::Constant),
        Step::Branch(condition, _) => Transfer::Leave(frame.source(condition)),
        _ => return None,
    })
}
