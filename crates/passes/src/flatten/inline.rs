//! Inlining: copies callees into their caller.
//!
//! ```text
//! y = call f(x)                    =>    (f's blocks, with x for its parameter; each return is `jump after(value)`)
//!                                        after(y):
//! ```
//!
//! The copy is entered only at the call and left only for `after`, so lanes part and reconverge as they did in the call.

use crosswarp_ir::{
    Copier, Edge, EntityRef, Func, Function, Inst, InstData, Op, PrimaryMap, Slot, SlotData, Sources, Span, Terminator,
    Values,
};
use rustc_hash::FxHashMap;

/// Replaces each direct call by the body that `choose` gives for its callee, if any. Calls in those bodies stay.
/// The spans of the copies get the call as their caller.
pub fn inline_calls<'m>(
    function: &mut Function,
    sources: &Sources,
    mut choose: impl FnMut(Func) -> Option<&'m Function>,
) {
    function.expand(|b, call| {
        let Op::Call(func) = call.op else { return None };
        let callee = choose(func)?;
        let after = b.add_block();
        let results: Values = callee.returns.iter().map(|&ty| b.add_param(after, ty)).collect();
        {
            let caller = &mut *b.function_mut();
            let first = caller.insts.len();
            let mut chains = FxHashMap::default();
            let mut inline = |span: &mut Span| match *span {
                Span::NOWHERE => *span = call.span,
                own => {
                    span.inlined_at =
                        *chains.entry(own.inlined_at).or_insert_with(|| sources.inlined(own, call.span).inlined_at)
                }
            };
            for block in Copier::copy_body(callee, &call.args, b.block(), caller) {
                inline(&mut caller.blocks[block].terminator_span);
                if let Terminator::Return(values) = &caller.blocks[block].terminator {
                    caller.blocks[block].terminator = Terminator::Jump(Edge::new(after, values));
                }
            }
            (first..caller.insts.len()).for_each(|index| inline(&mut caller.insts[Inst::new(index)].span));
            if !callee.slots.is_empty() {
                append_slots(&mut caller.slots, &callee.slots, caller.insts.values_mut().skip(first));
            }
            caller.unsupported.extend_from_slice(&callee.unsupported);
        }
        b.switch_to(after);
        Some(results)
    });
}

/// Adds the slots that `insts` name to the end of `all`, and renames them there.
pub(super) fn append_slots<'f>(
    all: &mut PrimaryMap<Slot, SlotData>,
    own: &PrimaryMap<Slot, SlotData>,
    insts: impl Iterator<Item = &'f mut InstData>,
) {
    for inst in insts {
        if let Op::SlotAddress(slot) = &mut inst.op {
            *slot = Slot::new(all.len() + slot.index());
        }
    }
    for slot in own.values() {
        all.push(slot.clone());
    }
}
