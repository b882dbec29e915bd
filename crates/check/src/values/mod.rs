//! Uninitialised values, and accesses outside the variable that their pointer came from.
//!
//! Every value and byte has a [`Tag`]. Nearly all are plain, and an instruction on those costs a few operations for the
//! whole subgroup.

mod heap;
mod matrix;
mod memory;
mod objects;
mod rules;
mod tags;

use std::ops::Range;
use std::sync::Arc;

use crosswarp_interp::{Event, Lanes, Source, Transfer, View};
use crosswarp_ir::{
    self as ir, Function, InstData, IntOp, Mark, Meeting, Module, Op, OrBug, Service, Space, Span, Value,
};
use crosswarp_runtime::{Context, Site};
use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use self::memory::is_copying_routine;
pub use self::objects::Objects;
use self::objects::{Name, Object, ObjectId};
use self::tags::{SharedTags, SubgroupTags, Tag, Tags};
use crate::observer::Shape;
use crate::report::{Report, step};
use crate::{Action, ByteSet, Checker, Kind, Shadow};

pub struct Values {
    pub objects: Objects,
    shape: Shape,
    shared_bytes: u32,
    origins: Origins,
    /// The lines that copy several pieces of memory, and so may be copying the padding between them.
    bulk_copies: FxHashSet<Span>,
    shadow: Arc<Mutex<Shadow>>,
    holes: ByteSet,
    /// Those of subgroups that have ended.
    spare: Vec<SubgroupTags>,
}

/// For each line and object, the first time that an uninitialised value came from there.
type Origins = IndexMap<(Span, Option<ObjectId>), Origin, FxBuildHasher>;

#[derive(Clone, Copy)]
struct Origin {
    site: Site,
    cause: Cause,
}

#[derive(Clone, Copy)]
enum Cause {
    Variable,
    /// At this generic address.
    Memory(u64),
    Shuffle,
}

pub struct GroupTags {
    shared: SharedTags,
    /// Each has no width until it starts.
    subgroups: Vec<SubgroupTags>,
}

impl Values {
    pub fn new(context: &Context<'_>, shape: Shape, checker: &Checker) -> Self {
        Self {
            objects: Objects::new(context, &checker.surroundings.parts),
            shape,
            shared_bytes: context.cluster().shared_span(context.shared_bytes()),
            origins: Origins::default(),
            bulk_copies: memory::bulk_copies(context),
            shadow: Arc::clone(&checker.shadow),
            holes: ByteSet::default(),
            spare: Vec::new(),
        }
    }

    pub fn new_group(&self) -> GroupTags {
        let subgroups = (0..self.shape.subgroups()).map(|_| SubgroupTags::default()).collect();
        GroupTags { shared: SharedTags::unset(self.shared_bytes), subgroups }
    }

    pub fn recycle(&mut self, group: &mut GroupTags, subgroup: usize) {
        group.subgroups[subgroup].clear();
        self.spare.push(std::mem::take(&mut group.subgroups[subgroup]));
    }

    #[inline(always)]
    pub fn tracker<'a>(&'a mut self, group: &'a mut GroupTags, subgroup: usize, report: &'a mut Report) -> Tracker<'a> {
        let subgroup = &mut group.subgroups[subgroup];
        if subgroup.width == 0 {
            subgroup.start(&mut self.spare, self.shape.width);
        }
        let tags = Tags { subgroup, shared: &mut group.shared, shadow: &self.shadow, holes: &mut self.holes };
        Tracker { tags, objects: &mut self.objects, origins: &mut self.origins, bulk_copies: &self.bulk_copies, report }
    }
}

/// Follows the values of one subgroup.
pub struct Tracker<'a> {
    tags: Tags<'a>,
    objects: &'a mut Objects,
    origins: &'a mut Origins,
    bulk_copies: &'a FxHashSet<Span>,
    report: &'a mut Report,
}

impl Tracker<'_> {
    pub fn argument(&mut self, index: usize, register: usize) {
        let (tag, subgroup) = (Tag::pointer(self.objects.param(index)), &mut *self.tags.subgroup);
        subgroup.set_plain(Source::Register(register), Lanes(u64::MAX));
        subgroup.fill(Source::Register(register), Lanes::first_n(subgroup.width), tag);
    }

    pub fn enter(&mut self, lanes: Lanes, slots: Range<u32>) {
        self.tags.subgroup.unset_private(lanes, slots);
    }

    #[inline]
    pub fn copy(&mut self, lanes: Lanes, register: usize, source: Source) {
        self.tags.subgroup.copy(lanes, Source::Register(register), source);
    }

    /// Tells those that have a tag in some of these lanes, unless none ever had.
    #[inline(always)]
    pub fn tagged_registers(&self, lanes: Lanes) -> Option<impl Fn(usize) -> bool> {
        let tags = &*self.tags.subgroup;
        tags.has_any().then_some(move |register| !(tags.tagged(Source::Register(register)) & lanes).is_empty())
    }

    /// Follows a transfer, and says so, if all that it moves is plain or only moves a pointer.
    #[inline(always)]
    pub fn skim(&mut self, lanes: Lanes, transfer: Transfer, op: Option<Op>) -> bool {
        let tags = &mut *self.tags.subgroup;
        let tagged = match transfer {
            Transfer::Compute { sources: [a, b, c], .. } => tags.tagged(a) | tags.tagged(b) | tags.tagged(c),
            Transfer::Load { address, bytes, .. } => tags.tagged_private(address as usize, bytes as usize),
            Transfer::Store { source, .. } | Transfer::Leave(source) => tags.tagged(source),
        };
        match transfer {
            Transfer::Compute { sources, register } if !(tagged & lanes).is_empty() => {
                return op.is_some_and(|op| self.moves_pointer(op, sources, Source::Register(register), lanes));
            }
            _ if !(tagged & lanes).is_empty() => return false,
            Transfer::Compute { register, .. } | Transfer::Load { register, .. } => {
                tags.set_plain(Source::Register(register), lanes);
            }
            Transfer::Store { address, bytes, .. } => tags.set_private_plain(lanes, address as usize, bytes as usize),
            Transfer::Leave(_) => {}
        }
        true
    }

    /// Follows an operation that gives an initialised pointer another form or offset, if that is what this is.
    #[inline]
    fn moves_pointer(&mut self, op: Op, [a, b, _]: [Source; 3], target: Source, lanes: Lanes) -> bool {
        let tags = &mut *self.tags.subgroup;
        let is_plain = |source| (tags.tagged(source) & lanes).is_empty();
        let pointer = match op {
            Op::Int(IntOp::Add) if is_plain(a) => b,
            Op::Int(IntOp::Add) if is_plain(b) => a,
            _ if rules::keeps_object(op) => a,
            _ => return false,
        };
        if let Some((object, _)) = tags.pointing(pointer).filter(|&(_, pointing)| (lanes - pointing).is_empty()) {
            tags.set_plain(target, lanes);
            tags.fill(target, lanes, Tag::pointer(Some(object)));
            return true;
        }
        let is_set = (lanes & tags.maybe_unset(pointer)).into_iter().all(|lane| tags.get(pointer, lane).unset == 0);
        is_set.then(|| tags.copy(lanes, target, pointer)).is_some()
    }

    pub fn branch(&mut self, event: &Event, view: &View<'_>) {
        if let Some(condition) = view.condition() {
            self.require(event, event.lanes, condition, u64::MAX, "a branch");
        }
    }

    /// Any instruction but an access.
    #[inline]
    pub fn instruction(&mut self, event: &Event, view: &View<'_>, function: &Function, inst: &InstData) {
        for &result in &inst.results {
            self.tags.subgroup.set_plain(view.source(result), event.lanes);
        }
        if inst.op == Op::Mark(Mark::Allocated) {
            let [addresses, sizes] = inst.operands().map(|arg| view.words(arg));
            for lane in event.lanes {
                self.allocate(view.source(inst.result()), lane, Space::SHARED_WINDOW + addresses[lane], sizes[lane]);
            }
            return;
        }
        match inst.view() {
            ir::View::Shuffle { meeting: Meeting::Members, members, lane: from, .. } => {
                let (members, sources) = (view.words(members), view.words(from));
                let absent = self.with_origin(Tag::UNSET, event, event.lanes.lowest(), None, Cause::Shuffle);
                let (target, width) = (view.source(inst.result()), self.tags.subgroup.width);
                let from = |lane: usize| sources[lane] as usize % width;
                let from =
                    |lane| if Lanes(members[lane]).contains(from(lane)) { Lanes(1 << from(lane)) } else { Lanes::NONE };
                self.tags
                    .subgroup
                    .shuffling
                    .extend(event.lanes.into_iter().map(|lane| (lane, target, from(lane), absent)));
            }
            ir::View::Service { service: Service::Free, predicate, args: &[address] } => {
                let lanes = event.lanes.where_true(view.words(predicate));
                lanes.into_iter().for_each(|lane| self.tags.shadow.lock().free(view.words(address)[lane]));
            }
            _ => {}
        }
        let tagged = inst.args.iter().map(|&arg| self.tags.subgroup.tagged(view.source(arg))).collect::<Lanes>();
        if !(tagged & event.lanes).is_empty() {
            self.tagged_instruction(event, view, function, inst, tagged & event.lanes);
        }
    }

    /// Lanes have exchanged their values. What one has read from a lane that took no part is uninitialised.
    pub fn meet(&mut self, met: Lanes) {
        let mut waiting = std::mem::take(&mut self.tags.subgroup.shuffling);
        for (lane, target, from, absent) in waiting.extract_if(.., |&mut (lane, ..)| met.contains(lane)) {
            if (from & met).is_empty() {
                self.tags.subgroup.set_plain(target, Lanes(1 << lane));
                self.tags.subgroup.set(target, lane, absent);
            }
        }
        self.tags.subgroup.shuffling = waiting;
    }

    fn tagged_instruction(
        &mut self,
        event: &Event,
        view: &View<'_>,
        function: &Function,
        inst: &InstData,
        lanes: Lanes,
    ) {
        let mut require = |lanes, value: Value, what| {
            self.require(event, lanes, view.source(value), function.ty(value).mask(), what);
        };
        match inst.view() {
            ir::View::CallIndirect { address, .. } => require(lanes, address, "which function is called"),
            ir::View::Trap { predicate, .. } => require(lanes, predicate, "a branch"),
            ir::View::Service { service, predicate, args } => {
                let enabled = lanes.where_true(view.words(predicate));
                require(lanes, predicate, "a branch");
                args.iter().for_each(|&arg| require(enabled, arg, "the argument of a call"));
                if let (Service::Free, &[address]) = (service, args) {
                    let source = view.source(address);
                    let blocks = enabled.into_iter().filter_map(|lane| self.tags.subgroup.get(source, lane).object);
                    blocks.for_each(|block| self.objects.free(block));
                }
            }
            ir::View::Ballot { members, vote: value, .. }
            | ir::View::Shuffle { members, value, .. }
            | ir::View::Match { members, value, .. }
            | ir::View::Reduce { members, value, .. } => self.exchange(event, view, inst, members, value),
            ir::View::Matrix { op, predicate, operands }
                if event.lanes.where_true(view.words(predicate)) == Lanes::first_n(op.layout().lanes()) =>
            {
                let sources = |values: &[Value]| values.iter().map(|&value| view.source(value)).collect::<Vec<_>>();
                matrix::propagate(self.tags.subgroup, op, &sources(operands), &sources(&inst.results));
            }
            _ if inst.op.is_pure()
                && let Some(&first) = inst.args.first() =>
            {
                let (op, ty, result) = (inst.op, function.ty(first), function.ty(inst.result()));
                let sources =
                    [0, 1, 2].map(|index| inst.args.get(index).map_or(Source::Constant, |&arg| view.source(arg)));
                let words = [0, 1, 2].map(|index| view.words(*inst.args.get(index).unwrap_or(&first)));
                let target = view.source(inst.result());
                // With a constant, all the lanes of one pointer fare alike.
                let alike = self.tags.subgroup.pointing(sources[0]).filter(|_| sources[1..] == [Source::Constant; 2]);
                let alike = alike.map_or(Lanes::NONE, |(_, pointing)| pointing & lanes);
                for lane in lanes - Lanes(alike.0 & alike.0.wrapping_sub(1)) {
                    let tags = sources.map(|source| self.tags.subgroup.get(source, lane));
                    let tag = rules::apply(op, ty, result, words.map(|words| words[lane]), tags);
                    // A value that is only chosen is not used yet, so a later line is a better origin.
                    let tag =
                        if op == Op::Select { tag } else { self.with_origin(tag, event, lane, None, Cause::Variable) };
                    self.tags.subgroup.fill(target, if alike.contains(lane) { alike } else { Lanes(1 << lane) }, tag);
                }
            }
            _ => {}
        }
    }

    /// Only the lanes that are at this same instruction pass their tags on.
    fn exchange(&mut self, event: &Event, view: &View<'_>, inst: &InstData, members: Value, value: Value) {
        let (subgroup, members) = (&mut *self.tags.subgroup, view.words(members));
        let (source, target) = (view.source(value), view.source(inst.result()));
        let unset = event.lanes.filter(|lane| subgroup.get(source, lane).unset != 0);
        for lane in event.lanes {
            let partners = Lanes(members[lane]) & event.lanes;
            let tag = if let ir::View::Shuffle { lane: from, .. } = inst.view() {
                let from = view.words(from)[lane] as usize % subgroup.width;
                if partners.contains(from) { subgroup.get(source, from) } else { Tag::default() }
            } else if let Some(first) = (partners & unset).into_iter().next() {
                let unset =
                    if matches!(inst.view(), ir::View::Ballot { .. }) { (partners & unset).0 } else { u64::MAX };
                Tag { unset, is_computed: true, object: None, ..subgroup.get(source, first) }
            } else {
                Tag::default()
            };
            subgroup.set(target, lane, tag);
        }
    }

    /// Bounds the address that an instruction has just given.
    pub fn note_address(&mut self, event: &Event, view: &View<'_>, module: &Module) {
        let function = &module.functions[event.function];
        let Some(inst) = event.inst.map(|(inst, _)| &function.insts[inst]) else { return };
        let Some(&result) = inst.results.first() else { return };
        let (target, addresses) = (view.source(result), view.words(result));
        let object = match inst.op {
            Op::GlobalAddress(global) => self.objects.variable(global, addresses[event.lanes.lowest()]),
            Op::SlotAddress(slot) => {
                let (start, size) =
                    (Space::PRIVATE_WINDOW + addresses[event.lanes.lowest()], function.slots[slot].size);
                self.objects.add(Object { name: Name::Slot(event.function, slot), start, size: size.into() })
            }
            Op::Service(Service::Allocate) => {
                let [_, bytes] = inst.operands();
                for lane in event.lanes.filter(|lane| addresses[lane] != 0) {
                    self.allocate(target, lane, addresses[lane], view.words(bytes)[lane]);
                }
                return;
            }
            _ => return,
        };
        self.tags.subgroup.fill(target, event.lanes, Tag::pointer(object));
    }

    fn allocate(&mut self, target: Source, lane: usize, address: u64, bytes: u64) {
        self.tags.subgroup.set(target, lane, Tag::pointer(self.objects.block(address, bytes)));
        self.tags.unset(address, bytes);
    }

    /// Reports the lanes in which any of these bits of a value is uninitialised.
    #[inline]
    fn require(&mut self, event: &Event, lanes: Lanes, source: Source, bits: u64, what: &str) {
        for lane in lanes & self.tags.subgroup.maybe_unset(source) {
            let tag = self.tags.subgroup.get(source, lane);
            if tag.unset & bits != 0 {
                self.complain(event, lane, tag, what);
            }
        }
    }

    #[cold]
    fn complain(&mut self, event: &Event, lane: usize, tag: Tag, what: &str) {
        let index = self.with_origin(tag, event, lane, None, Cause::Variable).origin as usize - 1;
        let (&(_, object), &Origin { site, cause }) = self.origins.get_index(index).or_bug("a tag has no origin");
        self.report.add(Kind::Uninitialized, step(event, lane, Action::Use), Some((site, Action::Origin)), || {
            let locate =
                |address| object.map(|id| self.objects.locate_in(id, address)).or_else(|| self.objects.locate(address));
            let (source, address) = match cause {
                Cause::Variable => ("a variable that was never set", None),
                Cause::Memory(address) => ("memory that nothing has written", Some(address)),
                Cause::Shuffle => ("a lane that takes no part in a shuffle", None),
            };
            (format!("an uninitialised value, from {source}, decides {what}"), address.and_then(locate))
        });
    }

    /// Makes this instruction the origin of uninitialised bits that have none yet.
    #[inline]
    fn with_origin(&mut self, tag: Tag, event: &Event, lane: usize, object: Option<ObjectId>, cause: Cause) -> Tag {
        if tag.unset == 0 || tag.origin != 0 {
            return tag;
        }
        let entry = self.origins.entry((event.span.without_callers(), object));
        let origin = entry.index() as u32 + 1;
        entry.or_insert(Origin { site: step(event, lane, Action::Origin).0, cause });
        Tag { origin, ..tag }
    }
}
