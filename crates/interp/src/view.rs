//! What an observer can see of the lanes that are at a step.

use std::hash::BuildHasher;

use crosswarp_ir::{Func, Module, Space, Span, Value};
use crosswarp_runtime::{Context, Error, Region};
use rustc_hash::FxBuildHasher;

use crate::decode::Step;
use crate::execute::SubgroupState;
use crate::schedule::Strand;
use crate::storage::Registers;
use crate::survey::Surveyed;
use crate::{Lanes, Survey};

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One of the subgroup's registers, which are numbered through all the calls that a lane is inside.
    Register(usize),
    Constant,
    /// It is [`Def::Uninit`](crosswarp_ir::Def::Uninit).
    Uninit,
}

/// The values that it takes must be arguments or results of the event's instruction.
pub struct View<'v> {
    pub(crate) strand: &'v Strand<'v>,
    pub(crate) registers: &'v Registers,
    pub(crate) subgroup: &'v SubgroupState<'v>,
    pub(crate) others: [&'v [SubgroupState<'v>]; 2],
    pub(crate) shared: &'v [u8],
    pub(crate) context: &'v Context<'v>,
    pub(crate) surveyed: &'v Surveyed,
}

impl<'v> View<'v> {
    pub fn module(&self) -> &'v Module {
        self.context.module()
    }

    pub fn context(&self) -> &'v Context<'v> {
        self.context
    }

    /// How many calls the lanes are inside.
    pub fn depth(&self) -> usize {
        self.strand.callers.len()
    }

    /// The function of each of those and of the step, outermost first, with the place in it.
    pub fn calls(&self) -> impl Iterator<Item = (Func, Span)> {
        self.strand.frames().map(|frame| (frame.code.func, frame.span()))
    }

    /// A byte of the private memory of any of the group's threads.
    pub fn private_byte(&self, thread: u32, address: u32) -> Option<u8> {
        self.others
            .into_iter()
            .flatten()
            .chain([self.subgroup])
            .find_map(|subgroup| subgroup.private_byte(thread, address))
    }

    /// The allocation at an address of global memory.
    pub fn region(&self, address: u64) -> Option<Region<'v>> {
        self.context.memory().find(address)
    }

    /// Ends the launch soon, as cancelled.
    pub fn cancel(&self) {
        self.context.fail(Error::Cancelled);
    }

    /// The value's bits in each lane of the subgroup.
    #[inline]
    pub fn words(&self, value: Value) -> &'v [u64] {
        self.registers.read(&self.strand.frame, self.strand.frame.code.operands[value])
    }

    #[inline]
    pub fn source(&self, value: Value) -> Source {
        self.strand.frame.source(self.strand.frame.code.operands[value])
    }

    /// That of the step's access, for these lanes. The interpreter then need not make its own.
    #[inline(always)]
    pub fn survey(&self, lanes: Lanes, address: Value, bytes: u32) -> Option<Survey> {
        Survey::new(lanes, self.words(address), bytes).inspect(|&survey| self.surveyed.put(lanes, survey))
    }

    /// At a terminator, the value that chooses between its edges.
    pub fn condition(&self) -> Option<Source> {
        match *self.strand.step() {
            Step::Branch(condition, _) | Step::Switch(condition, _) => Some(self.strand.frame.source(condition)),
            _ => None,
        }
    }

    /// A fingerprint of the instruction and the calls that led to it.
    pub fn position(&self) -> u64 {
        self.strand.position().fold(0, |outer, place| FxBuildHasher.hash_one((outer, place)))
    }

    /// The 1, 2, 4 or 8 bytes at a generic address, if that is in shared or global memory.
    pub fn peek(&self, generic: u64, bytes: u32) -> Option<u64> {
        match Space::resolve(generic) {
            (Space::Shared, offset) => {
                let bytes = self.shared.get(offset as usize..)?.get(..bytes as usize)?;
                Some(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => self.region(generic)?.load(generic, bytes),
        }
    }
}
