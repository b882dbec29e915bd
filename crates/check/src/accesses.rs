//! A load, a store or an atomic, as the checks see it.

use std::ops::Range;

use crosswarp_interp::{Event, Lanes, Source, Survey, View};
use crosswarp_ir::{Access, AtomicOp, InstData, MemoryOperands, Op, Space};

use crate::Action;
use crate::byte_set::joined;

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
    /// The generic addresses from the lowest byte to the highest, and the one memory that they are in.
    pub extent: Option<(Range<u64>, Space)>,
    /// No byte in between is left out.
    is_dense: bool,
    pub addresses: &'a [u64],
}

impl<'a> Accesses<'a> {
    #[inline(always)]
    pub fn new(event: &'a Event, view: &'a View<'a>, inst: &'a InstData, operands: MemoryOperands<'a>) -> Self {
        let action = match inst.op {
            Op::Load(_) => Action::Read,
            Op::Store(_) => Action::Write,
            _ => Action::Atomic,
        };
        let is_unconditional =
            view.source(operands.predicate) == Source::Constant && view.words(operands.predicate)[0] != 0;
        let lanes = if is_unconditional { event.lanes } else { event.lanes.where_true(view.words(operands.predicate)) };
        let (access, addresses) = (operands.access, view.words(operands.address));
        let mut accesses =
            Self { event, view, inst, access, operands, action, lanes, extent: None, is_dense: false, addresses };
        accesses.measure();
        accesses
    }

    #[inline(always)]
    fn measure(&mut self) -> Option<()> {
        let Survey { least, most, is_dense, .. } =
            self.view.survey(self.lanes, self.operands.address, self.access.bytes())?;
        let [start, last] = [least, most].map(|address| self.access.space.window().wrapping_add(address));
        let (end, space) = (last.checked_add(self.access.bytes().into())?, Space::resolve(start).0);
        self.is_dense = is_dense || least == most;
        self.extent = (start < end && Space::resolve(end - 1).0 == space).then_some((start..end, space));
        Some(())
    }

    /// The rest of the checks leave these lanes out.
    #[inline]
    pub fn exclude(&mut self, lanes: Lanes) {
        if !lanes.is_empty() {
            (self.lanes, self.extent) = (self.lanes - lanes, None);
        }
    }

    /// The lanes and their bytes, if they are neighbours that follow each other in memory.
    #[inline]
    pub fn row(&self) -> Option<(Range<usize>, Range<u64>)> {
        let (lanes, (bytes, _)) = (self.lanes.run()?, self.extent.as_ref()?);
        let is_row = self.is_dense && bytes.end - bytes.start == lanes.len() as u64 * u64::from(self.access.bytes());
        is_row.then_some((lanes, bytes.start..bytes.end))
    }

    /// Its extent, if that is in this memory.
    #[inline]
    pub fn extent_in(&self, space: Space) -> Option<Range<u64>> {
        self.extent.as_ref().filter(|extent| extent.1 == space).map(|(bytes, _)| bytes.start..bytes.end)
    }

    pub fn is_signal(&self) -> bool {
        self.action == Action::Atomic || self.access.order.communicates()
    }

    /// Whether a lane moves a counter on. Adding zero only polls it.
    #[inline]
    pub fn counts(&self, lane: usize) -> bool {
        matches!(self.inst.op, Op::Atomic(AtomicOp::Add | AtomicOp::Increment | AtomicOp::Decrement, _))
            && self.view.words(self.operands.data[0])[lane] != 0
    }

    /// A lane's address, as a generic one.
    #[inline]
    pub fn address(&self, lane: usize) -> u64 {
        self.access.space.window().wrapping_add(self.addresses[lane])
    }

    #[inline]
    pub fn bytes(&self, lane: usize) -> Range<u64> {
        self.address(lane)..self.address(lane).saturating_add(self.access.bytes().into())
    }

    /// Lists the bytes of global memory, with those of neighbouring lanes joined.
    #[inline]
    pub fn global_ranges(&self, ranges: &mut Vec<Range<u64>>) {
        ranges.clear();
        match &self.extent {
            Some((extent, Space::Global)) if self.is_dense => ranges.push(extent.start..extent.end),
            Some((_, Space::Shared | Space::Private)) => {}
            extent => {
                let lanes = if extent.is_some() {
                    self.lanes
                } else {
                    self.lanes.filter(|lane| self.space(lane) == Space::Global)
                };
                joined(lanes.into_iter().map(|lane| self.bytes(lane))).for_each(|range| ranges.push(range));
            }
        }
    }

    /// The lanes that would fault for being outside shared and global memory.
    pub fn unmapped(&self) -> Lanes {
        let is_mapped = |address| self.view.peek(address, 1).is_some();
        let is_outside = |lane| !is_mapped(self.address(lane)) || !is_mapped(self.bytes(lane).end - 1);
        self.lanes.filter(|lane| self.space(lane) != Space::Private && is_outside(lane))
    }

    #[inline]
    pub fn space(&self, lane: usize) -> Space {
        Space::resolve(self.address(lane)).0
    }

    /// Whether a lane's store leaves memory as the lanes before it have.
    pub fn changes_nothing(&self, lane: usize) -> bool {
        let is_earlier = |&other: &usize| other < lane && self.address(other) == self.address(lane);
        self.repeats(lane, self.lanes.into_iter().filter(is_earlier).last())
    }

    /// Whether memory holds what a lane stores, before any of them has.
    pub fn finds_own_value(&self, lane: usize) -> bool {
        self.repeats(lane, None)
    }

    fn repeats(&self, lane: usize, earlier: Option<usize>) -> bool {
        let (address, size) = (self.address(lane), self.access.ty.bytes());
        self.operands.data.iter().zip((0..).step_by(size as usize)).all(|(&element, offset)| {
            let words = self.view.words(element);
            let old = earlier.map(|other| words[other]);
            old.or_else(|| self.view.peek(address.wrapping_add(offset), size)) == Some(words[lane])
        })
    }
}

impl std::fmt::Display for Accesses<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {} byte{}", self.action, self.access.bytes(), if self.access.bytes() == 1 { "" } else { "s" })
    }
}
