//! Tags on their way to and from memory.

use std::ops::Range;

use crosswarp_interp::{Lanes, Source};
use crosswarp_ir::{AtomicOp, Function, Mark, Op, Space, Span};
use crosswarp_runtime::Context;
use rustc_hash::FxHashSet;

use super::objects::{Name, Object, ObjectId};
use super::tags::Tag;
use super::{Cause, Tracker};
use crate::Kind;
use crate::accesses::Accesses;
use crate::report::step;

impl Tracker<'_> {
    /// Follows an access, and gives the lanes that keep within their bounds. `ranges` are its bytes of global memory.
    pub fn access(&mut self, accesses: &Accesses<'_>, ranges: &[Range<u64>]) -> Lanes {
        let &Accesses { event, view, inst, access, operands, .. } = accesses;
        let pointer = view.source(operands.address);
        self.require(event, event.lanes, view.source(operands.predicate), 1, "whether memory is accessed");
        self.require(event, accesses.lanes, pointer, access.space.address_type().mask(), "an address");
        let bounded = accesses.lanes & self.tags.subgroup.tagged(pointer);
        let bounded = bounded - self.surely_inside(accesses, pointer);
        let mut lanes = accesses.lanes - bounded.filter(|lane| self.strays(accesses, lane));
        for &result in &inst.results {
            self.tags.subgroup.set_plain(view.source(result), event.lanes);
        }

        if !ranges.is_empty() {
            let shadow = &mut *self.tags.shadow.lock();
            lanes = lanes - self.outside_blocks(shadow, accesses, lanes);
            let is_set = |&value| (self.tags.subgroup.maybe_unset(view.source(value)) & lanes).is_empty();
            let is_plain = accesses.extent_in(Space::Global).is_some() && operands.data.iter().all(is_set);
            if is_plain && self.tags.move_plain(shadow, ranges, !inst.results.is_empty()) {
                return lanes;
            }
        }
        if accesses.extent_in(Space::Shared).is_some_and(|extent| self.tags.shared.are_plain(extent))
            && operands.data.iter().all(|&it| (self.tags.subgroup.tagged(view.source(it)) & lanes).is_empty())
        {
            return lanes;
        }

        let (size, mask) = (access.ty.bytes() as usize, access.ty.mask());
        for element in 0..usize::from(access.count) {
            let result = inst.results.get(element).map(|&result| view.source(result));
            let operand = operands.data.get(element).map(|&arg| view.source(arg));
            let is_plain = operand.is_none_or(|operand| (self.tags.subgroup.tagged(operand) & lanes).is_empty());
            let offset = (element * size) as u64;
            if is_plain && result.is_none() && accesses.extent_in(Space::Shared).is_some() {
                lanes.into_iter().for_each(|lane| self.tags.shared.set_plain(accesses.address(lane) + offset, size));
                continue;
            }
            let is_quiet = |lane| self.tags.shared.is_plain(accesses.address(lane).wrapping_add(offset), size);
            let lanes = if is_plain && access.space == Space::Shared { lanes - lanes.filter(is_quiet) } else { lanes };
            for lane in lanes {
                let address = accesses.address(lane).wrapping_add(offset);
                let mut old = Tag::default();
                if let Some(result) = result {
                    old = self.tags.load(lane, address, size);
                    if old.unset != 0 {
                        old = self.with_origin(old, event, lane, self.object(accesses, lane), Cause::Memory(address));
                    }
                    self.tags.subgroup.set(result, lane, old);
                }
                let Some(operand) = operand else { continue };
                let mut new = match (inst.op, self.tags.subgroup.get(operand, lane)) {
                    (Op::Store(_) | Op::Atomic(AtomicOp::Exchange, _), new) => new,
                    // A bit that the operand decides no longer depends on what was there.
                    (Op::Atomic(op @ (AtomicOp::And | AtomicOp::Or), _), new) if new.unset == 0 => {
                        let bits = view.words(operands.data[element])[lane];
                        Tag { unset: old.unset & if op == AtomicOp::And { bits } else { !bits }, object: None, ..old }
                    }
                    (_, new) => combine(old, new),
                };
                new.unset &= mask;
                if new.unset != 0 && self.is_output(accesses, lane, new) {
                    self.complain(event, lane, new, "an output");
                    new = Tag::default();
                }
                self.tags.store(lane, address, size, new);
            }
        }
        lanes
    }

    /// The lanes that point into one live object, and stay in it.
    #[inline]
    fn surely_inside(&self, accesses: &Accesses<'_>, pointer: Source) -> Lanes {
        let Some((id, lanes)) = self.tags.subgroup.pointing(pointer).filter(|&(id, _)| !self.objects.is_freed(id))
        else {
            return Lanes::NONE;
        };
        let (object, bytes) = (self.objects.get(id), accesses.access.bytes());
        if accesses.extent.as_ref().is_some_and(|(it, _)| object.holds(it.start, 1) && object.holds(it.end - 1, 1)) {
            return lanes;
        }
        (lanes & accesses.lanes).filter(|lane| object.holds(accesses.address(lane), bytes))
    }

    /// Reports a lane whose access is outside the object that its pointer came from.
    #[inline]
    fn strays(&mut self, accesses: &Accesses<'_>, lane: usize) -> bool {
        let Some(id) = self.object(accesses, lane) else { return false };
        let (object, address, bytes) = (self.objects.get(id), accesses.address(lane), accesses.access.bytes());
        let is_freed = self.objects.is_freed(id);
        let is_inside = object.holds(address, bytes) && !is_freed;
        // An address in another space was not made by adding an offset to this pointer.
        if is_inside || Space::resolve(object.start).0 != accesses.space(lane) {
            return false;
        }
        self.report_stray(accesses, lane, object, is_freed);
        true
    }

    pub(super) fn report_stray(&mut self, accesses: &Accesses<'_>, lane: usize, object: Object, is_freed: bool) {
        self.report.add(Kind::OutOfBounds, step(accesses.event, lane, accesses.action), None, || {
            let message = if is_freed {
                format!("{accesses} in memory that was freed")
            } else {
                format!("out-of-bounds {accesses}")
            };
            (message, Some(self.objects.offset_in(object, accesses.address(lane))))
        });
    }

    #[inline]
    fn object(&self, accesses: &Accesses<'_>, lane: usize) -> Option<ObjectId> {
        self.tags.subgroup.get(accesses.view.source(accesses.operands.address), lane).object
    }

    /// Whether storing these uninitialised bits makes them a result, and is not just copying the holes in a struct.
    fn is_output(&self, accesses: &Accesses<'_>, lane: usize, tag: Tag) -> bool {
        let &Accesses { event, access, .. } = accesses;
        // With no line it is no store of the program's own, and the host cannot read the heap.
        let is_visible = accesses.space(lane) == Space::Global
            && event.span != Span::default()
            && self.object(accesses, lane).is_none_or(|id| matches!(self.objects.get(id).name, Name::Param(_)));
        // Between buffers whose state is followed, a copy is only that.
        let origin = self.origins.get_index((tag.origin as usize).wrapping_sub(1)).map(|(_, origin)| origin.cause);
        let is_moved = matches!(origin, Some(Cause::Memory(from)) if Space::resolve(from).0 == Space::Global)
            && self.tags.shadow.lock().follows(accesses.address(lane));
        let is_alone = access.count == 1 && !self.bulk_copies.contains(&event.span.without_callers());
        is_visible && (tag.is_computed || is_alone && !is_moved && tag.unset == access.ty.mask())
    }
}

/// The tag of what an atomic operation leaves.
fn combine(old: Tag, operand: Tag) -> Tag {
    let blamed = [old, operand].into_iter().find(|tag| tag.unset != 0);
    blamed.map_or_else(Tag::default, |tag| Tag { unset: u64::MAX, is_computed: true, object: None, ..tag })
}

/// The lines that may be copying an aggregate: those with several stores, and those that a library routine or a DMA
/// stores for.
pub fn bulk_copies(context: &Context<'_>) -> FxHashSet<Span> {
    let (mut storing, mut bulk) = (FxHashSet::default(), FxHashSet::default());
    for function in context.module().functions_of(context.launch().kernel) {
        for inst in function.blocks.values().flat_map(|block| &block.insts).map(|&inst| &function.insts[inst]) {
            let is_bulk = match inst.op {
                Op::Store(access) => access.space != Space::Private && !storing.insert(inst.span.without_callers()),
                Op::Call(callee) => is_copying_routine(&context.module().functions[callee]),
                Op::Mark(Mark::DmaOut) => true,
                _ => false,
            };
            bulk.extend(is_bulk.then_some(inst.span.without_callers()));
        }
    }
    bulk
}

/// Whether a function with no lines of its own stores for its caller.
pub fn is_copying_routine(function: &Function) -> bool {
    let stores = |op| matches!(op, Op::Call(_)) || matches!(op, Op::Store(access) if access.space != Space::Private);
    function.instructions().any(|inst| inst.span == Span::NOWHERE && stores(inst.op))
}
