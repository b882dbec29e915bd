//! Data races: two accesses to one byte, one of them a write, that nothing orders and that are not both atomic.

mod history;
mod knowledge;
mod order;

use crosswarp_analysis::waiting::spin_loads;
use crosswarp_interp::{Event, Lanes};
use crosswarp_ir::{Function, Mark, Op, Order, Scope, Space, Span, Symbol};
use crosswarp_runtime::{Context, Site};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use self::history::{History, Record, Records};
use self::order::{Clock, Distance, GroupOrder, Signals};
use crate::accesses::Accesses;
use crate::observer::Shape;
use crate::report::{Report, step};
use crate::values::Objects;
use crate::{Action, Kind};

/// Later origins are told apart by their line alone, since a [`Record`] has few bits for their number.
const ORIGINS_WITH_CALLERS: usize = 2048;

pub struct Races {
    pub clock: Clock,
    shape: Shape,
    is_lock_step: bool,
    /// The kernel has a fence or a polling loop, so it may be using volatile accesses as relaxed atomics.
    signals_by_volatile: bool,
    /// It does that on a machine whose atomic stores are plain ones.
    signals_by_stores: bool,
    origins: IndexSet<Origin, FxBuildHasher>,
    global: History,
    signals: Signals,
}

pub struct GroupRaces {
    pub order: GroupOrder,
    shared: History,
}

/// What the accesses of one instruction have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    span: Span,
    action: Action,
    /// The threads with which it is atomic.
    scope: Option<Scope>,
    is_volatile: bool,
    /// It is a plain store that may have been an atomic one in the source.
    may_be_atomic: bool,
}

impl Origin {
    fn may_signal(self, reader: Self) -> bool {
        self.may_be_atomic && reader.scope.is_some() && reader.action != Action::Write
    }
}

impl Races {
    pub fn new(context: &Context<'_>, shape: Shape) -> Self {
        let (module, kernel) = (context.module(), context.kernel());
        let signals = |symbol| matches!(symbol, Symbol::Function(func) if fences_or_spins(&module.functions[func]));
        let signals_by_volatile = module.reachable(kernel.function).into_iter().any(signals);
        Self {
            clock: Clock::default(),
            shape,
            is_lock_step: kernel.promises_lock_step,
            signals_by_volatile,
            signals_by_stores: signals_by_volatile
                && module.uses(context.launch().kernel, |op| op == Op::Mark(Mark::Drained)),
            origins: IndexSet::default(),
            global: History::default(),
            signals: Signals::default(),
        }
    }

    pub fn new_group(&self, number: u64) -> GroupRaces {
        let order = GroupOrder::new(number, self.shape, self.is_lock_step, &self.clock);
        GroupRaces { order, shared: History::default() }
    }

    pub fn begin_slice(&mut self, group: u64) {
        self.clock.begin_slice(group);
    }

    /// A wave has waited for all its accesses, which is as good as a release fence.
    pub fn drain(&mut self, group: &mut GroupRaces, event: &Event) {
        if self.signals_by_stores {
            let lanes = if self.is_lock_step { Lanes(1 << event.lanes.lowest()) } else { event.lanes };
            group.order.fence(&mut self.clock, &Event { lanes, ..*event }, Order::Release, Scope::Device);
        }
    }

    /// The heap hands out memory, whose earlier owners are done with it.
    pub fn allocate(&mut self, address: u64, bytes: u64) {
        self.global.forget(address..address.saturating_add(bytes));
    }

    pub fn access(&mut self, group: &mut GroupRaces, accesses: &Accesses<'_>, objects: &Objects, report: &mut Report) {
        let &Accesses { event, access, action, .. } = accesses;
        if access.space == Space::Private {
            return;
        }
        let is_volatile = access.order == Order::Volatile;
        let is_atomic =
            action == Action::Atomic || access.order.communicates() && (!is_volatile || self.signals_by_volatile);
        let is_flag = access.space != Space::Shared && matches!(access.bytes(), 4 | 8);
        let may_be_atomic = self.signals_by_stores && action == Action::Write && is_flag;
        let span = if self.origins.len() < ORIGINS_WITH_CALLERS { event.span } else { event.span.without_callers() };
        let origin = Origin { span, action, scope: is_atomic.then_some(access.scope), is_volatile, may_be_atomic };
        let number = self.origins.insert_full(origin).0;

        for lane in accesses.lanes {
            let (thread, address) = (event.subgroup.first_thread + lane as u32, accesses.address(lane));
            let scope = match accesses.space(lane) {
                Space::Private => continue,
                Space::Shared => Scope::Group,
                Space::Global | Space::Generic => access.scope,
            };
            if is_atomic && action != Action::Write {
                group.order.read(&self.signals, thread, address, access.order, scope);
            }
            if let Some(record) = Record::new(self.clock.now, thread, number)
                && let Some((earlier, address)) = self.remember(group, accesses, lane, origin, record)
            {
                let Origin { span, action: theirs, .. } = self.origins[earlier.origin()];
                let other = Site { span, group: self.clock.group_at(earlier.time()), thread: earlier.thread() };
                report.add(Kind::Race, step(event, lane, action), Some((other, theirs)), || {
                    (
                        format!("data race: nothing orders this {action} and another thread's {theirs}"),
                        objects.locate(address),
                    )
                });
            }
            if is_atomic && action != Action::Read || may_be_atomic {
                group.order.write(&mut self.clock, &mut self.signals, thread, address, access.order, scope);
            }
        }
    }

    /// Adds a lane's access to the history. Gives an earlier one that it races with, and where.
    #[inline]
    fn remember(
        &mut self,
        group: &mut GroupRaces,
        accesses: &Accesses<'_>,
        lane: usize,
        origin: Origin,
        record: Record,
    ) -> Option<(Record, u64)> {
        let is_shared = accesses.space(lane) == Space::Shared;
        let history = if is_shared { &mut group.shared } else { &mut self.global };
        let distance = |earlier: Record| group.order.distance(&self.clock, earlier, record.thread());
        let conflicts = |earlier: Record| {
            let theirs = self.origins[earlier.origin()];
            let both_store = origin.action == Action::Write && theirs.action == Action::Write;
            let is_signal = origin.may_signal(theirs) || theirs.may_signal(origin);
            let are_atomic = is_signal || are_atomic([origin, theirs], distance(earlier), is_shared);
            !(are_atomic || both_store && accesses.changes_nothing(lane))
        };
        let list =
            if origin.action == Action::Write && origin.scope.is_some() { Action::Atomic } else { origin.action };

        let mut race = None;
        history.visit(
            accesses.address(lane),
            accesses.access.bytes(),
            #[inline(always)]
            |page, cell, address| {
                let pair = |lists: &[Records; 2]| [lists[0].get(cell), lists[1].get(cell)];
                let ([atomic, other_atomic], reads) = (pair(&page.atomics), pair(&page.reads));
                let rivals = [page.writes.get(cell), atomic, other_atomic, reads[0], reads[1]];
                for &earlier in &rivals[..if list == Action::Read { 3 } else { 5 }] {
                    if race.is_none() && distance(earlier) != Distance::Ordered && conflicts(earlier) {
                        race = Some((earlier, address));
                    }
                }
                let cells = page.cells();
                let (lists, [first, second]) = match list {
                    Action::Read => (&mut page.reads, reads),
                    Action::Atomic => (&mut page.atomics, [atomic, other_atomic]),
                    _ => return page.writes.set(cell, cells, record),
                };
                // A barrier that orders the two accesses farthest apart orders all the others too.
                let kept = match [distance(first), distance(second)] {
                    [Distance::Ordered, Distance::Ordered] => [record, Record::default()],
                    [near, far] => [if near < far { second } else { first }, record],
                };
                lists[0].set(cell, cells, kept[0]);
                lists[1].set(cell, cells, kept[1]);
            },
        );
        race
    }
}

fn are_atomic(origins: [Origin; 2], distance: Distance, is_shared: bool) -> bool {
    let needed = match distance {
        // This is code that counts on lock-step.
        Distance::SameSubgroup if is_shared && origins.iter().all(|origin| origin.is_volatile) => return false,
        Distance::Ordered | Distance::SameSubgroup => Scope::Subgroup,
        Distance::SameGroup => Scope::Group,
        Distance::OtherGroup => Scope::Device,
    };
    origins.iter().all(|origin| origin.scope >= Some(needed))
}

/// Whether a function has a fence, or visibly spins on a volatile load.
fn fences_or_spins(function: &Function) -> bool {
    let has = |is_wanted: fn(Op) -> bool| function.instructions().any(|inst| is_wanted(inst.op));
    // A machine's coherent load is read as one that acquires.
    let is_machine = has(|op| op == Op::Mark(Mark::Drained));
    let is_volatile = |order| order == Order::Volatile || is_machine && order == Order::Acquire;
    has(|op| matches!(op, Op::Fence(..) | Op::SpinHint(_)))
        || spin_loads(function).iter().any(|load| is_volatile(load.access.order))
}
