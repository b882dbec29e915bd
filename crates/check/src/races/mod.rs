//! Data races: two accesses to one byte, one of them a write, that nothing orders and that are not both atomic.

mod deferred;
mod history;
mod knowledge;
mod order;
mod rounding;
mod uses;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crosswarp_analysis::waiting::spin_loads;
use crosswarp_interp::{Event, Lanes};
use crosswarp_ir::{Function, Mark, Op, Order, Scope, Space, Span};
use crosswarp_runtime::{Context, Site};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::deferred::Deferred;
use self::history::{History, Record, Records};
use self::order::{Clock, Distance, GroupOrder, Signals};
pub use self::uses::is_sink;
use self::uses::{ByPlace, Coverage, Place, Reach, Uses};
use crate::accesses::Accesses;
use crate::copies::{Form, Piece};
use crate::observer::Shape;
use crate::report::{Report, Step, step};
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
    /// The number of the origin that each instruction had last, with its span.
    recent_origins: ByPlace<Option<(Span, usize)>>,
    /// Absent where each group is watched alone, and has its own.
    global: Option<History>,
    shared_bytes: u32,
    signals: Signals,
    uses: Uses,
    /// The findings that hold if a load's value is used, which is not known yet.
    doubts: Vec<(Clash, Rc<Reach>, Site)>,
    /// For each store that has raced with itself, its [`rounding::alike_bits`].
    alike: FxHashMap<Place, u32>,
    /// An access did not fit in a [`Record`], so its races are not known. All grids of a launch share this.
    is_incomplete: Arc<AtomicBool>,
}

pub struct GroupRaces {
    pub order: GroupOrder,
    shared: History,
    global: History,
    deferred: Deferred,
    coverage: Coverage,
}

/// Two accesses to one byte, the later first.
#[derive(Clone, Copy)]
struct Clash {
    steps: [Step; 2],
    address: u64,
    /// The earlier is a copy that has not been waited for.
    copy: Option<Form>,
}

impl Clash {
    fn report(self, objects: &Objects, report: &mut Report) {
        let [ours @ (_, action), theirs] = self.steps;
        let kind = if self.copy.is_some_and(|form| form != Form::OfGroup) { Kind::MissingWait } else { Kind::Race };
        report.add(kind, ours, Some(theirs), || {
            let message = match self.copy {
                Some(Form::Product) => format!(
                    "this {action} comes before the wait for an asynchronous product that reads the same memory"
                ),
                Some(_) if theirs.1 == Action::Read => {
                    format!("this {action} comes before the wait for an asynchronous copy from the same memory")
                }
                Some(_) => format!("this {action} comes before the wait for an asynchronous copy to the same memory"),
                None => format!("data race: nothing orders this {action} and another thread's {}", theirs.1),
            };
            (message, objects.locate(self.address))
        });
    }
}

/// What the accesses of one instruction have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    span: Span,
    /// Absent for the arrival of a copy.
    place: Option<Place>,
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
    pub fn new(context: &Context<'_>, shape: Shape, is_incomplete: Arc<AtomicBool>, groups_apart: bool) -> Self {
        let (module, kernel) = (context.module(), context.launch().kernel);
        let signals_by_volatile = module.functions_of(kernel).any(fences_or_spins);
        Self {
            clock: Clock::default(),
            shape,
            is_lock_step: context.kernel().promises_lock_step,
            signals_by_volatile,
            signals_by_stores: signals_by_volatile && module.uses(kernel, |op| op == Op::Mark(Mark::Drained)),
            origins: IndexSet::default(),
            recent_origins: ByPlace::default(),
            global: (!groups_apart).then(History::default),
            shared_bytes: context.cluster().shared_span(context.shared_bytes()),
            signals: Signals::default(),
            uses: Uses::new(context.instance().module()),
            doubts: Vec::new(),
            alike: FxHashMap::default(),
            is_incomplete,
        }
    }

    pub fn new_group(&self, number: u64) -> GroupRaces {
        let order = GroupOrder::new(number, self.shape, self.is_lock_step, &self.clock);
        let (shared, global, coverage) = Default::default();
        GroupRaces { order, shared, global, deferred: Deferred::new(self.shared_bytes), coverage }
    }

    pub fn open(&mut self, group: &mut GroupRaces, barrier: u16) {
        if group.order.open(&mut self.clock, barrier) {
            group.deferred.clear();
            group.shared.clear();
        }
    }

    /// Shared memory is about to be written there.
    #[inline]
    fn catch_up(&self, group: &mut GroupRaces, extent: Option<Range<u64>>) {
        let GroupRaces { order, shared, deferred, .. } = group;
        deferred.write(deferred.zones(extent), |first, bytes, lanes, offsets| {
            let (since, address) = (self.clock.slice_start(), |lane| Space::SHARED_WINDOW + u64::from(offsets[lane]));
            let is_row = |run: &Range<usize>| offsets[run.clone()].windows(2).all(|it| it[1] == it[0] + bytes);
            if let Some(run) = lanes.run().filter(is_row) {
                let row = address(run.start)..address(run.end - 1) + u64::from(bytes);
                if shared.add_row(Action::Read, first.of_lane(run.start), since, bytes, row) {
                    return;
                }
            }
            let addresses = lanes.into_iter().map(|lane| (lane, address(lane)));
            for lane in lanes - Lanes(shared.add_unrivalled(Action::Read, first, since, bytes, addresses)) {
                let record = first.of_lane(lane);
                let distance = |earlier| order.distance(&self.clock, earlier, record.thread(), true);
                shared.visit(address(lane), bytes, |page, cell, _| page.add(Action::Read, cell, record, distance));
            }
        });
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
        self.global.iter_mut().for_each(|history| history.forget(address..address.saturating_add(bytes)));
    }

    /// Lanes take one side of a select, or make an access.
    #[inline]
    pub fn cover(&mut self, group: &mut GroupRaces, event: &Event, side: bool, lanes: Lanes) {
        let subgroup = self.shape.subgroup_of(event.subgroup.first_thread);
        place(event).into_iter().for_each(|place| self.uses.cover(&mut group.coverage, subgroup, (place, side), lanes));
    }

    /// A copy has been waited for, so for other threads it happens now.
    pub fn arrive(&mut self, group: &mut GroupRaces, Piece { range, step: (site, action), .. }: Piece) {
        let span = site.span.without_callers();
        let origin = Origin { span, place: None, action, scope: None, is_volatile: false, may_be_atomic: false };
        let Some(record) = Record::new(self.clock.now, site.thread, self.origins.insert_full(origin).0) else { return };
        let is_shared = Space::resolve(range.start).0 == Space::Shared;
        let history = if is_shared {
            self.catch_up(group, Some(range.clone()));
            &mut group.shared
        } else {
            self.global.as_mut().unwrap_or(&mut group.global)
        };
        let distance = |earlier| group.order.distance(&self.clock, earlier, site.thread, is_shared);
        history.visit(range.start, (range.end - range.start) as u32, |page, cell, _| {
            page.add(action, cell, record, distance)
        });
    }

    /// A lane's access meets a copy that is under way.
    pub fn early(
        &mut self,
        accesses: &Accesses<'_>,
        (lane, copy, address): (usize, Piece, u64),
        objects: &Objects,
        report: &mut Report,
    ) {
        let clash =
            Clash { steps: [step(accesses.event, lane, accesses.action), copy.step], address, copy: Some(copy.form) };
        self.judge(clash, [place(accesses.event), None], objects, report);
    }

    pub fn end_group(&mut self, number: u64, group: &mut GroupRaces, objects: &Objects, report: &mut Report) {
        if self.global.is_none() && self.doubts.is_empty() {
            return;
        }
        self.uses.end_group(number, std::mem::take(&mut group.coverage));
        for (clash, reach, reader) in std::mem::take(&mut self.doubts) {
            self.settle(clash, reach, reader, objects, report);
        }
    }

    /// The grid has stopped, so what is still in doubt may have mattered.
    pub fn stop(&mut self, objects: &Objects, report: &mut Report) {
        self.doubts.drain(..).for_each(|(clash, ..)| clash.report(objects, report));
    }

    /// Reports a clash, unless it is with a load that decides nothing.
    #[cold]
    fn judge(&mut self, clash: Clash, places: [Option<Place>; 2], objects: &Objects, report: &mut Report) {
        let reader = (0..2).find(|&side| clash.steps[side].1 == Action::Read);
        let Some((side, reach)) = reader.and_then(|side| Some((side, self.uses.reach(places[side]?)))) else {
            return clash.report(objects, report);
        };
        match clash.steps[1 - side].1 {
            Action::Atomic if reach.is_guess => {}
            _ if reach.escapes => clash.report(objects, report),
            _ => self.settle(clash, reach, clash.steps[side].0, objects, report),
        }
    }

    fn settle(&mut self, clash: Clash, reach: Rc<Reach>, reader: Site, objects: &Objects, report: &mut Report) {
        let (subgroup, lane) = (self.shape.subgroup_of(reader.thread), reader.thread as usize % self.shape.width);
        match self.uses.has_used(Rc::clone(&reach), reader.group, subgroup, lane) {
            Some(true) => clash.report(objects, report),
            Some(false) => {}
            None => self.doubts.push((clash, reach, reader)),
        }
    }

    /// Whether two threads store the same sum: as lanes of one subgroup, or of two that repeat each other's work.
    fn only_rounds(&mut self, accesses: &Accesses<'_>, clash: Clash, theirs: Origin, earlier: Record) -> bool {
        let ([(ours, _), (other, _)], data, width) = (clash.steps, accesses.operands.data, self.shape.width as u32);
        let is_same_store = accesses.action == Action::Write && theirs.place == place(accesses.event);
        let Some(place) = theirs.place.filter(|_| is_same_store) else { return false };
        let function = &self.uses.module.functions[place.0];
        let alike = || data.iter().fold(u32::MAX, |bits, &value| bits & rounding::alike_bits(function, value));
        let alike = *self.alike.entry(place).or_insert_with(alike) % width;
        let (lane, twin) = ((ours.thread % width) as usize, (other.thread % width) as usize);
        let is_at_once = earlier.time() == self.clock.now && ours.thread / width == other.thread / width;
        let has_twin = || {
            accesses.lanes.contains(twin)
                && accesses.address(twin) == accesses.address(lane)
                && accesses.finds_own_value(twin)
        };
        (lane ^ twin) as u32 & !alike == 0 && (is_at_once || has_twin())
    }

    pub fn access(&mut self, group: &mut GroupRaces, accesses: &Accesses<'_>, objects: &Objects, report: &mut Report) {
        let &Accesses { event, access, action, .. } = accesses;
        let is_volatile = access.order == Order::Volatile;
        let is_atomic =
            action == Action::Atomic || access.order.communicates() && (!is_volatile || self.signals_by_volatile);
        let is_flag = access.space != Space::Shared && matches!(access.bytes(), 4 | 8);
        let may_be_atomic = self.signals_by_stores && action == Action::Write && is_flag;
        let span = if self.origins.len() < ORIGINS_WITH_CALLERS { event.span } else { event.span.without_callers() };
        let origin = Origin {
            span,
            place: place(event),
            action,
            scope: is_atomic.then_some(access.scope),
            is_volatile,
            may_be_atomic,
        };
        let (number, mut rivals) = (self.number_of(origin), Vec::new());
        let Some(first) = Record::new(self.clock.now, event.subgroup.first_thread, number) else {
            return self.is_incomplete.store(true, Ordering::Relaxed);
        };
        let extent = accesses.extent_in(Space::Shared);
        if action != Action::Read {
            (access.space != Space::Global && extent.is_some() == accesses.extent.is_some())
                .then(|| self.catch_up(group, extent));
        } else if !is_atomic && extent.is_some() {
            let zones = group.deferred.zones(extent);
            if group.deferred.read(zones, first, access.bytes(), accesses.lanes, accesses.addresses) {
                return;
            }
        }

        let is_signal = is_atomic && action != Action::Read || may_be_atomic;
        let lanes =
            if is_atomic || is_signal { accesses.lanes } else { self.remember_unrivalled(group, accesses, first) };
        // A thread that ignores what an update read cannot rely on what came before, and its clock would grow with the grid.
        let learns = match action {
            Action::Atomic => origin.place.is_none_or(|place| !self.uses.reach(place).is_empty()),
            _ => is_atomic && action == Action::Read,
        };
        for lane in lanes {
            let (thread, address) = (event.subgroup.first_thread + lane as u32, accesses.address(lane));
            let scope = match accesses.space(lane) {
                Space::Private => continue,
                Space::Shared => Scope::Group,
                Space::Global | Space::Generic => access.scope,
            };
            // CUDA's guide lets the group with the last ticket go on with no second fence, and reset the counter.
            let takes_ticket = learns && accesses.counts(lane) && group.order.has_fenced(thread, scope);
            if learns {
                let order = if takes_ticket { Order::Acquire } else { access.order };
                group.order.read(&self.signals, thread, address, order, scope);
            }
            match Record::new(self.clock.now, thread, number) {
                Some(record) => self.remember(group, accesses, lane, (origin, record), takes_ticket, &mut rivals),
                None => self.is_incomplete.store(true, Ordering::Relaxed),
            }
            while let Some((earlier, address)) = rivals.pop() {
                let theirs = self.origins[earlier.origin()];
                let other =
                    Site { span: theirs.span, group: self.clock.group_at(earlier.time()), thread: earlier.thread() };
                let clash = Clash { steps: [step(event, lane, action), (other, theirs.action)], address, copy: None };
                if !self.only_rounds(accesses, clash, theirs, earlier) {
                    self.judge(clash, [origin.place, theirs.place], objects, report);
                }
            }
            if is_signal {
                group.order.write(&mut self.clock, &mut self.signals, thread, address, access.order, scope);
            }
        }
    }

    #[inline(always)]
    fn number_of(&mut self, origin: Origin) -> usize {
        let mut spare = None;
        let recent = origin.place.map_or(&mut spare, |(func, inst)| &mut self.recent_origins[func][inst]);
        match *recent {
            Some((span, number)) if span == origin.span => number,
            _ => recent.insert((origin.span, self.origins.insert_full(origin).0)).1,
        }
    }

    /// Adds the plain accesses to cells that no other thread has touched, and gives the other lanes.
    #[inline]
    fn remember_unrivalled(&mut self, group: &mut GroupRaces, accesses: &Accesses<'_>, first: Record) -> Lanes {
        let history = match accesses.extent {
            Some((_, Space::Shared)) => &mut group.shared,
            Some((_, Space::Global)) => self.global.as_mut().unwrap_or(&mut group.global),
            _ => return accesses.lanes,
        };
        let (action, since, bytes) = (accesses.action, self.clock.slice_start(), accesses.access.bytes());
        if let Some((lanes, row)) = accesses.row()
            && history.add_row(action, first.of_lane(lanes.start), since, bytes, row)
        {
            return Lanes::NONE;
        }
        let lanes = accesses.lanes.into_iter().map(|lane| (lane, accesses.address(lane)));
        let added = history.add_unrivalled(action, first, since, bytes, lanes);
        accesses.lanes - Lanes(added)
    }

    /// Adds a lane's access to the history. Lists the earlier ones that it races with, and where.
    #[inline]
    fn remember(
        &mut self,
        group: &mut GroupRaces,
        accesses: &Accesses<'_>,
        lane: usize,
        (origin, record): (Origin, Record),
        follows_updates: bool,
        races: &mut Vec<(Record, u64)>,
    ) {
        let is_shared = accesses.space(lane) == Space::Shared;
        let history = if is_shared { &mut group.shared } else { self.global.as_mut().unwrap_or(&mut group.global) };
        let distance = |earlier: Record| group.order.distance(&self.clock, earlier, record.thread(), is_shared);
        let conflicts = |earlier: Record| {
            let theirs = self.origins[earlier.origin()];
            let both_store = origin.action == Action::Write && theirs.action == Action::Write;
            let is_signal = origin.may_signal(theirs) || theirs.may_signal(origin);
            let are_atomic = is_signal || are_atomic([origin, theirs], distance(earlier), is_shared);
            !(are_atomic || both_store && accesses.changes_nothing(lane))
        };
        let farthest = if is_shared && self.shape.groups == 1 { Scope::Group } else { Scope::Device };
        let is_atomic_with_itself = origin.scope >= Some(farthest) && !origin.is_volatile;
        let list =
            if origin.action == Action::Write && origin.scope.is_some() { Action::Atomic } else { origin.action };

        history.visit(
            accesses.address(lane),
            accesses.access.bytes(),
            #[inline(always)]
            |page, cell, address| {
                let pair = |lists: &[Records; 2]| [lists[0].get(cell), lists[1].get(cell)];
                let ([atomic, other_atomic], reads) = (pair(&page.atomics), pair(&page.reads));
                let rivals = [page.writes.get(cell), atomic, other_atomic, reads[0], reads[1]];
                for &earlier in &rivals[..if list == Action::Read { 3 } else { 5 }] {
                    if !(is_atomic_with_itself && earlier.origin() == record.origin())
                        && distance(earlier) != Distance::Ordered
                        && conflicts(earlier)
                        && races.iter().all(|it| it.0 != earlier)
                    {
                        races.push((earlier, address));
                    }
                }
                page.add(
                    list,
                    cell,
                    record,
                    |earlier| if follows_updates { Distance::Ordered } else { distance(earlier) },
                );
            },
        );
    }
}

fn place(event: &Event) -> Option<Place> {
    event.inst.map(|(inst, _)| (event.function, inst))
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
