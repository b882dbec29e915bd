//! Tags on their way to and from memory.

use crosswarp_interp::{Lanes, Source};
use crosswarp_ir::{AtomicOp, Mark, Op, Space, Span, Symbol};
use crosswarp_runtime::Context;
use rustc_hash::FxHashSet;

use super::Tracker;
use super::objects::ObjectId;
use super::tags::Tag;
use crate::Kind;
use crate::accesses::Accesses;
use crate::report::step;

impl Tracker<'_> {
    /// Follows an access, and gives the lanes that keep within their bounds.
    pub fn access(&mut self, accesses: &Accesses<'_>) -> Lanes {
        let &Accesses { event, view, inst, access, operands, .. } = accesses;
        let pointer = view.source(operands.address);
        self.require(event, event.lanes, view.source(operands.predicate), 1, "whether memory is accessed");
        self.require(event, accesses.lanes, pointer, access.space.address_type().mask(), "an address");
        let bounded = accesses.lanes & self.tags.subgroup.tagged(pointer);
        let bounded = bounded - self.surely_inside(accesses, pointer);
        let lanes = accesses.lanes - bounded.filter(|lane| self.strays(accesses, lane));
        for &result in &inst.results {
            self.tags.subgroup.set_plain(view.source(result), event.lanes);
        }

        let (size, mask) = (access.ty.bytes() as usize, access.ty.mask());
        for element in 0..usize::from(access.count) {
            let result = inst.results.get(element).map(|&result| view.source(result));
            let operand = inst.args.get(2 + element).map(|&arg| view.source(arg));
            let is_plain = operand.is_none_or(|operand| (self.tags.subgroup.tagged(operand) & lanes).is_empty());
            if is_plain && access.space == Space::Global && self.tags.global.is_empty() {
                continue;
            }
            let offset = (element * size) as u64;
            let is_quiet = |lane| self.tags.shared.is_plain(accesses.address(lane).wrapping_add(offset), size);
            let lanes = if is_plain && access.space == Space::Shared { lanes - lanes.filter(is_quiet) } else { lanes };
            for lane in lanes {
                let address = accesses.address(lane).wrapping_add(offset);
                let mut old = Tag::default();
                if let Some(result) = result {
                    old = self.tags.load(lane, address, size);
                    if old.unset != 0 {
                        old = self.with_origin(
                            old,
                            event,
                            lane,
                            self.tags.subgroup.get(pointer, lane).object,
                            Some(address),
                        );
                    }
                    self.tags.subgroup.set(result, lane, old);
                }
                let Some(operand) = operand else { continue };
                let mut new = match (inst.op, self.tags.subgroup.get(operand, lane)) {
                    (Op::Store(_) | Op::Atomic(AtomicOp::Exchange, _), new) => new,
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
        (lanes & accesses.lanes).filter(|lane| object.holds(accesses.address(lane), bytes))
    }

    /// Reports a lane whose access is outside the object that its pointer came from.
    #[inline]
    fn strays(&mut self, accesses: &Accesses<'_>, lane: usize) -> bool {
        let Some(id) = self.object(accesses, lane) else { return false };
        let (object, address, bytes) = (self.objects.get(id), accesses.address(lane), accesses.access.bytes());
        let (action, is_freed) = (accesses.action, self.objects.is_freed(id));
        let is_inside = object.holds(address, bytes) && !is_freed;
        // An address in another space was not made by adding an offset to this pointer.
        if is_inside || Space::resolve(object.start).0 != accesses.space(lane) {
            return false;
        }
        self.report.add(Kind::OutOfBounds, step(accesses.event, lane, action), None, || {
            let what = format!("{action} of {bytes} byte{}", if bytes == 1 { "" } else { "s" });
            let message =
                if is_freed { format!("{what} in memory that was freed") } else { format!("out-of-bounds {what}") };
            (message, Some(self.objects.locate_in(id, address)))
        });
        true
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
            && self.object(accesses, lane).is_none();
        let is_alone = access.count == 1 && !self.bulk_copies.contains(&event.span.without_callers());
        is_visible && (tag.is_computed || is_alone && tag.unset == access.ty.mask())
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
    for symbol in context.module().reachable(context.kernel().function) {
        let Symbol::Function(func) = symbol else { continue };
        let function = &context.module().functions[func];
        for inst in function.blocks.values().flat_map(|block| &block.insts).map(|&inst| &function.insts[inst]) {
            let is_bulk = match inst.op {
                Op::Store(access) => access.space != Space::Private && !storing.insert(inst.span.without_callers()),
                Op::Call(_) | Op::Mark(Mark::DmaOut) => true,
                _ => false,
            };
            bulk.extend(is_bulk.then_some(inst.span.without_callers()));
        }
    }
    bulk
}
