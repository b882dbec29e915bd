//! Hands the interpreter's events to the checks.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crosswarp_interp::{Event, Lanes, Observer, Source, Subgroup, Transfers, View};
use crosswarp_ir::{
    self as ir, BarrierSet, Collective, InstData, Line, Mark, Meeting, Module, Op, Queue, Service, Space, Span,
};
use crosswarp_runtime::{Context, Site};
use rustc_hash::FxHashMap;

use crate::accesses::Accesses;
use crate::barriers::{Arrivals, check_members};
use crate::copies::{Copies, Form};
use crate::parallel::Share;
use crate::races::{GroupRaces, Races, is_sink};
use crate::report::{Report, step};
use crate::surroundings::Warden;
use crate::values::{GroupTags, Tracker, Values};
use crate::{Action, Checker, Footprint, Kind};

/// A DMA engine ignores the bits of an address below this.
const DMA_ALIGN: u64 = 8;
const MOST_DMA_BYTES: u64 = 2048;

/// The observer of one grid.
pub struct Watcher {
    module: Arc<Module>,
    shape: Shape,
    report: Report,
    values: Values,
    races: Races,
    warden: Warden,
    keeps_going: bool,
    /// Present if other observers have some of the groups.
    share: Option<Share>,
    /// The bytes of global memory in the latest access.
    ranges: Vec<Range<u64>>,
    /// The group that the last event was about.
    group: Group,
    /// The others that have started and not ended.
    waiting: FxHashMap<u64, Group>,
}

/// How a group's threads form subgroups.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Lanes in a subgroup, which are a power of two.
    pub width: usize,
    /// Those of a group, with any padding.
    pub threads: usize,
    /// The groups of a cluster, which are checked as one.
    pub groups: usize,
}

impl Shape {
    pub fn subgroups(self) -> usize {
        self.groups * self.threads.div_ceil(self.width)
    }

    /// The threads of a subgroup.
    pub fn threads_of(self, subgroup: usize) -> Range<u32> {
        let (first, before) = (subgroup * self.width, subgroup % self.threads.div_ceil(self.width) * self.width);
        first as u32..(first + self.width.min(self.threads - before)) as u32
    }

    #[inline]
    pub fn subgroup_of(self, thread: u32) -> usize {
        thread as usize >> self.width.trailing_zeros()
    }
}

struct Group {
    /// `None` once it has ended.
    number: Option<u64>,
    tags: GroupTags,
    races: GroupRaces,
    arrivals: Arrivals,
    copies: Copies,
    footprint: Footprint,
}

impl Group {
    fn new(number: Option<u64>, shape: Shape, values: &Values, races: &Races) -> Self {
        let races = races.new_group(number.unwrap_or_default());
        Self {
            number,
            tags: values.new_group(),
            races,
            arrivals: Arrivals::new(shape.subgroups()),
            copies: Copies::default(),
            footprint: Footprint::default(),
        }
    }
}

impl Watcher {
    /// Its finding with this index, in the order in which they were made.
    pub fn finding(&self, index: usize) -> Option<&crate::Finding> {
        self.report.finding(index)
    }

    pub(crate) fn new(
        context: &Context<'_>,
        checker: Checker,
        is_incomplete: Arc<AtomicBool>,
        share: Option<Share>,
    ) -> Self {
        let (kernel, threads) = (context.kernel(), context.launch().threads());
        let threads = if kernel.pads_subgroups { threads.next_multiple_of(kernel.subgroup_size) } else { threads };
        let shape = Shape {
            width: if share.as_ref().is_some_and(Share::is_wide) { Lanes::MAX } else { kernel.subgroup_size as usize },
            threads: threads as usize,
            groups: context.cluster().groups() as usize,
        };
        let (values, races) =
            (Values::new(context, shape, &checker), Races::new(context, shape, is_incomplete, share.is_some()));
        let (module, group) = (Arc::clone(context.instance().module()), Group::new(None, shape, &values, &races));
        let (warden, keeps_going) = (Warden::new(Arc::clone(&checker.surroundings)), checker.keeps_going);
        let (report, (ranges, waiting)) = (Report::new(context, checker), Default::default());
        Self { module, shape, report, values, races, warden, keeps_going, share, ranges, group, waiting }
    }

    /// Makes the subgroup's group the current one, and gives the subgroup's index in it.
    #[inline]
    fn switch_to(&mut self, subgroup: Subgroup) -> usize {
        if self.group.number != Some(subgroup.group) {
            self.change_group(subgroup.group);
        }
        self.shape.subgroup_of(subgroup.first_thread)
    }

    #[cold]
    fn change_group(&mut self, number: u64) {
        self.races.clock.begin_slice(number);
        let new = || Group::new(Some(number), self.shape, &self.values, &self.races);
        let left = std::mem::replace(&mut self.group, self.waiting.remove(&number).unwrap_or_else(new));
        self.waiting.extend(left.number.map(|number| (number, left)));
    }

    #[inline(always)]
    fn tracker(&mut self, subgroup: Subgroup) -> (Tracker<'_>, &Module) {
        let index = self.switch_to(subgroup);
        (self.values.tracker(&mut self.group.tags, index, &mut self.report), &self.module)
    }

    fn check_mark(&mut self, event: &Event, view: &View<'_>, inst: &InstData, mark: Mark, subgroup: usize) {
        let lane = event.lanes.lowest();
        let (words, bits) = (|value| view.words(value), |value| view.words(value)[lane]);
        let queue = || bits(inst.args[0]).min(Queue::Products as u64) as usize;
        match mark {
            Mark::GroupBarrier | Mark::SubgroupBarrier => {
                self.group.arrivals.approach(event, subgroup, mark, view.position(), &mut self.report);
            }
            Mark::DmaIn | Mark::DmaOut => {
                let [near, far, _] = inst.operands().map(bits);
                let ends = [("working memory", near), ("the memory bank", far)];
                if let Some((memory, address)) = ends.into_iter().find(|(_, address)| address % DMA_ALIGN != 0) {
                    let action = if mark == Mark::DmaIn { Action::Read } else { Action::Write };
                    self.report.add(Kind::BadDma, step(event, lane, action), None, || {
                        let why = format!("is no multiple of {DMA_ALIGN}, so hardware rounds it down");
                        (format!("bad DMA: the address {address:#x} in {memory} {why}"), None)
                    });
                }
            }
            Mark::DmaLength => {
                let [bytes] = inst.operands().map(bits);
                if bytes % DMA_ALIGN != 0 || !(DMA_ALIGN..=MOST_DMA_BYTES).contains(&bytes) {
                    self.report.add(Kind::BadDma, step(event, lane, Action::Use), None, || {
                        let why = format!("is no multiple of {DMA_ALIGN} from {DMA_ALIGN} to {MOST_DMA_BYTES}");
                        (format!("bad DMA: the length {bytes} {why}, so hardware moves another"), None)
                    });
                }
            }
            Mark::Unawaited => {
                let (user, [number]) = (step(event, lane, Action::Use), inst.operands().map(|line| bits(line) as u32));
                let span = Span { line: event.span.line.map(|line| Line { number, ..line }), ..Span::NOWHERE };
                let describe = || ("a register is used with no wait for the load that fills it".to_owned(), None);
                self.report.add(Kind::MissingWait, user, Some((Site { span, ..user.0 }, Action::Read)), describe);
            }
            Mark::Drained => self.races.drain(&mut self.group.races, event),
            Mark::Assigned
            | Mark::Issue
            | Mark::Sleep
            | Mark::Wake
            | Mark::Cycles
            | Mark::Issued
            | Mark::Allocated
            | Mark::Image => {}
            Mark::AwaitQueue => {
                let (queue, pending) = (queue(), bits(inst.args[1]));
                // Products read too much to be remembered twice.
                let arrived =
                    self.group.copies.wait(event, queue, pending).into_iter().filter(|it| it.form != Form::Product);
                arrived.for_each(|piece| self.races.arrive(&mut self.group.races, piece));
            }
            Mark::Enqueue => self.group.copies.enqueue(event, queue()),
            Mark::CommitQueue => self.group.copies.commit(event, queue()),
            Mark::Fills => self.group.copies.fill(event, bits(inst.args[0])),
            Mark::Uses => {
                let [number, whether] = inst.operands();
                self.group.copies.use_registers(
                    event,
                    event.lanes.where_true(words(whether)),
                    bits(number),
                    &mut self.report,
                );
            }
            Mark::GroupCopy => self.group.copies.begin_together(event, inst.operands().map(words), &mut self.report),
            Mark::BulkCopy => self.group.copies.begin(event, Form::Bulk),
            Mark::CompleteOn => self.group.copies.complete_on(event, words(inst.operands::<1>()[0])),
            Mark::Passed => {
                let [barriers, whether] = inst.operands().map(words);
                event.lanes.where_true(whether).into_iter().for_each(|lane| self.group.copies.pass(barriers[lane]));
            }
            Mark::Orders => self.group.races.order.orders = bits(inst.operands::<1>()[0]),
            Mark::Index => {
                let [indices, lengths] = inst.operands().map(words);
                for lane in event.lanes.filter(|lane| indices[lane] >= lengths[lane]) {
                    self.report.add(Kind::OutOfBounds, step(event, lane, Action::Use), None, || {
                        let (index, length) = (indices[lane] as i64, lengths[lane]);
                        (format!("out-of-bounds index {index} into an array of {length} within a structure"), None)
                    });
                }
            }
        }
    }

    /// Gives the lanes whose access is left out.
    #[inline]
    fn access(&mut self, accesses: &mut Accesses<'_>, subgroup: usize) -> Lanes {
        let Self { values, races, group, report, ranges, .. } = self;
        let unmapped = if self.keeps_going { accesses.unmapped() } else { Lanes::NONE };
        for lane in unmapped {
            let describe = || (format!("out-of-bounds {accesses}"), values.objects.locate(accesses.address(lane)));
            report.add(Kind::OutOfBounds, step(accesses.event, lane, accesses.action), None, describe);
        }
        accesses.exclude(unmapped);
        accesses.global_ranges(ranges);
        let mut may_race = true;
        match &mut self.share {
            _ if ranges.is_empty() => {}
            Some(share) => {
                may_race = share.access(accesses, ranges, &mut group.footprint) || accesses.extent.is_none();
                (share.is_in_doubt() || !report.is_empty()).then(|| (share.doubt(), accesses.view.cancel()));
            }
            None => self.warden.record(accesses, ranges),
        }
        let strays = accesses.lanes - values.tracker(&mut group.tags, subgroup, report).access(accesses, ranges);
        if !ranges.is_empty() {
            self.warden.access(accesses, ranges, &values.objects, report);
        }
        accesses.exclude(strays);
        if accesses.access.space != Space::Private {
            races.cover(&mut group.races, accesses.event, true, accesses.lanes);
            for early in group.copies.access(accesses) {
                accesses.exclude(Lanes(1 << early.0));
                races.early(accesses, early, &values.objects, report);
            }
            may_race.then(|| races.access(&mut group.races, accesses, &values.objects, report));
        }
        // Such a store would hit another variable, perhaps the counter of the loop that it is in.
        unmapped | strays.filter(|lane| accesses.action == Action::Write && accesses.space(lane) == Space::Private)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.races.stop(&self.values.objects, &mut self.report);
        for group in self.waiting.values_mut().chain([&mut self.group]) {
            self.share.iter_mut().for_each(|share| share.end_group(&mut group.footprint));
        }
    }
}

impl Observer for Watcher {
    fn counts(&self) -> bool {
        false
    }

    fn skim(&mut self, subgroup: Subgroup, lanes: Lanes, transfers: &mut Transfers<'_>) {
        let (mut tracker, module) = self.tracker(subgroup);
        loop {
            transfers.skip(tracker.tagged_registers(lanes));
            let Some((transfer, inst)) = transfers.peek() else { return };
            let function = &module.functions[transfers.function()];
            let is_wanted = matches!(inst, Some((inst, Op::Select)) if is_sink(function, &function.insts[inst]));
            if is_wanted || !tracker.skim(lanes, transfer, inst.map(|(_, op)| op)) {
                return;
            }
            transfers.advance();
        }
    }

    fn before(&mut self, event: &Event, view: &View<'_>) -> Lanes {
        let subgroup = self.switch_to(event.subgroup);
        let Some((inst, op)) = event.inst else {
            self.tracker(event.subgroup).0.branch(event, view);
            return Lanes::NONE;
        };
        let function = &view.module().functions[event.function];
        let inst = &function.insts[inst];
        if let Some(operands) = inst.memory() {
            return self.access(&mut Accesses::new(event, view, inst, operands), subgroup);
        }
        if !matches!(op, Op::Mark(Mark::Orders | Mark::GroupBarrier | Mark::SubgroupBarrier) | Op::Barrier) {
            self.tracker(event.subgroup).0.instruction(event, view, function, inst);
        }
        let order = &mut self.group.races.order;
        if let (Op::Collective(_, Meeting::Members), Some(members)) = (op, inst.members()) {
            check_members(event, view.words(members), &mut self.report);
        }
        match op {
            Op::Select if is_sink(function, inst) => {
                let chosen = event.lanes.where_true(view.words(inst.operands::<3>()[0]));
                self.races.cover(&mut self.group.races, event, true, chosen);
                self.races.cover(&mut self.group.races, event, false, event.lanes - chosen);
            }
            Op::Collective(..) if let ir::View::Shuffle { lane: from, .. } = inst.view() => {
                let (from, mask) = (view.words(from), self.shape.width - 1);
                let distances = event.lanes.into_iter().map(|lane| Lanes(1 << ((lane ^ from[lane] as usize) & mask)));
                self.races.cover(&mut self.group.races, event, true, distances.collect());
            }
            Op::Collective(..) if matches!(inst.view(), ir::View::Reduce { .. } | ir::View::Ballot { .. }) => {
                self.races.cover(&mut self.group.races, event, true, Lanes::first_n(self.shape.width));
            }
            Op::Fence(ordering, scope) => order.fence(&mut self.races.clock, event, ordering, scope),
            // A subgroup learns from the cluster's barrier when that opens, which is no later than its wait ends.
            Op::NamedBarrier { set: BarrierSet::Cluster, wait } if !wait => order.will_wait(subgroup),
            Op::NamedBarrier { set: BarrierSet::Cluster, .. } => {}
            Op::Barrier | Op::NamedBarrier { wait: true, .. } => order.will_wait(subgroup),
            Op::Collective(Collective::Sync, _) if let Some(members) = inst.members() => {
                order.will_meet(event, view.words(members))
            }
            Op::Mark(mark) if mark != Mark::Issue => self.check_mark(event, view, inst, mark, subgroup),
            _ => {}
        }
        Lanes::NONE
    }

    fn after(&mut self, event: &Event, view: &View<'_>) {
        let (mut tracker, module) = self.tracker(event.subgroup);
        tracker.note_address(event, view, module);
        if let Some((inst, Op::Service(Service::Allocate | Service::ArgumentBuffer))) = event.inst {
            let inst = &module.functions[event.function].insts[inst];
            let [_, bytes] = inst.operands();
            let (addresses, sizes) = (view.words(inst.result()), view.words(bytes));
            for lane in event.lanes.filter(|lane| addresses[lane] != 0) {
                self.races.allocate(addresses[lane], sizes[lane]);
            }
        }
    }

    fn argument(&mut self, subgroup: Subgroup, index: usize, register: usize) {
        self.tracker(subgroup).0.argument(index, register);
    }

    fn copy(&mut self, subgroup: Subgroup, lanes: Lanes, register: usize, source: Source) {
        self.tracker(subgroup).0.copy(lanes, register, source);
    }

    fn enter(&mut self, subgroup: Subgroup, lanes: Lanes, slots: Range<u32>) {
        self.tracker(subgroup).0.enter(lanes, slots);
    }

    fn exit(&mut self, subgroup: Subgroup, lanes: Lanes) {
        let index = self.switch_to(subgroup);
        self.group.arrivals.end(subgroup.first_thread + lanes.lowest() as u32);
        if self.group.races.order.end(index, lanes) {
            self.values.recycle(&mut self.group.tags, index);
        }
    }

    fn meet(&mut self, subgroup: Subgroup, lanes: Lanes) {
        let index = self.switch_to(subgroup);
        self.tracker(subgroup).0.meet(lanes);
        self.group.races.order.meet(&mut self.races.clock, index, lanes);
    }

    fn arrive(&mut self, subgroup: Subgroup, barrier: u16) {
        let index = self.switch_to(subgroup);
        self.group.arrivals.arrive(index);
        self.group.races.order.arrive(&mut self.races.clock, index, barrier);
    }

    fn release(&mut self, group: u64, barrier: u16) {
        self.switch_to(Subgroup { group, first_thread: 0 });
        self.group.arrivals.open(&mut self.report);
        self.races.open(&mut self.group.races, barrier);
    }

    fn end_group(&mut self, group: u64) {
        self.switch_to(Subgroup { group, first_thread: 0 });
        self.group.copies.end(&mut self.report);
        self.races.end_group(group, &mut self.group.races, &self.values.objects, &mut self.report);
        self.share.iter_mut().for_each(|share| share.end_group(&mut self.group.footprint));
        self.group.number = None;
    }
}
