//! Watching a launch run.

use std::ops::Range;

use crosswarp_ir::{Func, Inst, Mark, Op, Span};
use crosswarp_runtime::Context;

use crate::{Lanes, Source, Transfers, View};

/// Makes the observer of one worker on one grid. That is dropped when the worker has no more groups.
pub type NewObserver<'a> = dyn Fn(&Context<'_>) -> Box<dyn Observer + 'a> + Sync + 'a;

/// Is told what one worker does, in order. A group stays with its worker, but groups that wait for each other are
/// interleaved on it. A cluster is shown as one group, whose threads [`Cluster::site`](crosswarp_runtime::Cluster::site) names.
#[allow(unused_variables)]
pub trait Observer {
    /// Passes over the transfers that it follows here, and wants no [`Event`] for.
    fn skim(&mut self, subgroup: Subgroup, lanes: Lanes, transfers: &mut Transfers<'_>) {}

    /// Whether it has a use for [`Observer::execute`], [`Observer::access`] and [`Observer::mark`].
    fn counts(&self) -> bool {
        true
    }

    /// Lanes are about to run an instruction or a terminator.
    fn execute(&mut self, event: &Event) {}

    /// Follows [`Observer::execute`], for an observer that looks at values. At an access, the lanes that it gives
    /// leave memory alone, and get zeros.
    fn before(&mut self, event: &Event, view: &View<'_>) -> Lanes {
        Lanes::NONE
    }

    /// An instruction that gives the address of a variable, or a service, has its results.
    fn after(&mut self, event: &Event, view: &View<'_>) {}

    /// A register takes the kernel's argument with this index.
    fn argument(&mut self, subgroup: Subgroup, index: usize, register: usize) {}

    /// A jump, a call or a return passes a value on.
    fn copy(&mut self, subgroup: Subgroup, lanes: Lanes, register: usize, source: Source) {}

    /// Lanes enter a function, the kernel's own included, whose slots lie at these private addresses.
    fn enter(&mut self, subgroup: Subgroup, lanes: Lanes, slots: Range<u32>) {}

    /// Threads end.
    fn exit(&mut self, subgroup: Subgroup, lanes: Lanes) {}

    /// The event's lanes, whose predicates are true, make an access that has passed its checks. `addresses` has an entry
    /// for each lane of the subgroup, in the access's space. One instruction reports each memory that it touches apart.
    fn access(&mut self, event: &Event, addresses: &[u64]) {}

    /// The event's lanes are at a mark, for which the lowest of them has these arguments.
    fn mark(&mut self, event: &Event, mark: Mark, args: &[u64]) -> Reply {
        Reply::Proceed
    }

    /// Lanes that were at a collective have exchanged their values.
    fn meet(&mut self, subgroup: Subgroup, lanes: Lanes) {}

    /// All the lanes of a subgroup that have not ended are at the barrier.
    fn arrive(&mut self, subgroup: Subgroup, barrier: u16) {}

    /// A barrier lets the subgroups that wait at it go on.
    fn release(&mut self, group: u64, barrier: u16) {}

    /// The group's last thread has ended.
    fn end_group(&mut self, group: u64) {}
}

/// What an observer makes of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Proceed,
    /// This is the mark's result.
    Give(u64),
    /// The group's other subgroups get a time slice, and then the lanes come to the mark again.
    Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subgroup {
    /// The group's number in its grid.
    pub group: u64,
    /// The index of the thread in lane 0.
    pub first_thread: u32,
}

/// Converged lanes at an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub subgroup: Subgroup,
    pub lanes: Lanes,
    pub function: Func,
    /// `None` at a terminator.
    pub inst: Option<(Inst, Op)>,
    /// The instruction's place, or that of the nearest call that has one, with the calls that led to it.
    pub span: Span,
}
