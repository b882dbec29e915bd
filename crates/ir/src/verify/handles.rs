//! Checks that what a function refers to exists, and that each value is defined where it says.

use cranelift_entity::{EntityRef, EntitySet};

use super::check_span;
use crate::signature::require;
use crate::{Def, Function, Sources, Span, Value};

pub(super) fn check(function: &Function, sources: Option<&Sources>) -> Result<(), &'static str> {
    let span = |span: Span| sources.map_or(Ok(()), |sources| check_span(span, sources));
    let exists = |value: Value| require(value.index() < function.value_count(), "no such value");
    let mut defined = EntitySet::new();
    let mut define = |value: Value, def: Def| {
        exists(value)?;
        require(function.def(value) == def, "a value is defined elsewhere than it says")?;
        require(defined.insert(value), "a value is defined twice")
    };
    require(function.slots.values().all(|slot| slot.align.is_power_of_two()), "an alignment is a power of two")?;
    function.unsupported.iter().try_for_each(|&(place, _)| span(place))?;

    let (mut reached, mut placed) = (EntitySet::new(), EntitySet::new());
    let mut pending = vec![Function::ENTRY];
    while let Some(block) = pending.pop() {
        let data = function.blocks.get(block).ok_or("an edge leads to a block that does not exist")?;
        if !reached.insert(block) {
            continue;
        }
        data.params.iter().try_for_each(|&param| define(param, Def::Param(block)))?;
        for &inst in &data.insts {
            let data = function.insts.get(inst).ok_or("no such instruction")?;
            require(placed.insert(inst), "an instruction is in two places")?;
            data.args.iter().copied().try_for_each(exists)?;
            data.results.iter().try_for_each(|&result| define(result, Def::Result(inst)))?;
            span(data.span)?;
        }
        data.terminator.uses().try_for_each(exists)?;
        span(data.terminator_span)?;
        pending.extend(data.terminator.targets());
    }
    Ok(())
}
