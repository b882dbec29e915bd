//! A load, a store or an atomic, as the checks see it.

use crosswarp_interp::{Event, Lanes, View};
use crosswarp_ir::{Access, InstData, MemoryOperands, Op, Space};

use crate::Action;

/// The lanes of an event are about to access memory. Their addresses may yet fault.
pub struct Accesses<'a> {
    pub event: &'a Event,
    pub view: &'a View<'a>,
    pub inst: &'a InstData,
    pub access: Access,
    pub operands: MemoryOperands<'a>,
    pub action: Action,
    /// Those whose predicate is true.
    pub lanes: Lanes,
    addresses: &'a [u64],
}

impl<'a> Accesses<'a> {
    pub fn new(event: &'a Event, view: &'a View<'a>, inst: &'a InstData, operands: MemoryOperands<'a>) -> Self {
        let action = match inst.op {
            Op::Load(_) => Action::Read,
            Op::Store(_) => Action::Write,
            _ => Action::Atomic,
        };
        let lanes = event.lanes.where_true(view.words(operands.predicate));
        Self {
            event,
            view,
            inst,
            access: operands.access,
            operands,
            action,
            lanes,
            addresses: view.words(operands.address),
        }
    }

    /// A lane's address, as a generic one.
    #[inline]
    pub fn address(&self, lane: usize) -> u64 {
        self.access.space.window().wrapping_add(self.addresses[lane])
    }

    #[inline]
    pub fn space(&self, lane: usize) -> Space {
        Space::resolve(self.address(lane)).0
    }

    /// Whether a lane's store leaves memory as the lanes before it have.
    pub fn changes_nothing(&self, lane: usize) -> bool {
        let (address, size) = (self.address(lane), self.access.ty.bytes());
        let earlier = self.lanes.into_iter().filter(|&other| other < lane && self.address(other) == address).last();
        self.operands.data.iter().zip((0..).step_by(size as usize)).all(|(&element, offset)| {
            let words = self.view.words(element);
            let old = earlier.map(|other| words[other]);
            old.or_else(|| self.view.peek(address.wrapping_add(offset), size)) == Some(words[lane])
        })
    }
}
