//! Loop rotation: moves the exit condition of a loop to its end, the only form that NVIDIA's assembler unrolls.
//!
//! ```text
//! while (i < n) { body }           =>    if (i < n) do { body } while (i < n)
//! ```
//!
//! The header is copied in front of the loop, so each path runs the same instructions. Only a pure header is copied, so
//! it does not matter which lanes run it together.

use crosswarp_analysis::{Cfg, Dominators, Loops};
use crosswarp_ir::{Block, Copier, EntitySet, Function, Terminator, ssa};

use crate::spill::spill_to_variables;
use crate::{Pass, Pipeline};

/// A longer header is not worth having twice.
const MAX_HEADER: usize = 12;

/// Rotates each innermost loop whose header exits, and says whether there was any.
pub fn rotate(function: &mut Function) -> bool {
    Pipeline::attempt(Pass::Rotate, function, run)
}

fn run(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut chosen: Vec<(Block, Vec<Block>)> = Vec::new();
    for (inner, data) in &loops.loops {
        let header = &function.blocks[data.header];
        let (latches, entries): (Vec<Block>, _) =
            cfg.predecessors(data.header).iter().partition(|&&from| loops.contains(inner, from));
        let header_exits = matches!(&header.terminator, Terminator::Branch(_, edges)
            if edges.iter().any(|edge| !loops.contains(inner, edge.block)));
        let is_cheap =
            header.insts.len() <= MAX_HEADER && header.insts.iter().all(|&inst| function.insts[inst].op.is_pure());
        let latch_only_jumps =
            matches!(latches[..], [latch] if function.blocks[latch].terminator.condition().is_none());
        if header_exits && is_cheap && latch_only_jumps && loops.is_innermost(inner) {
            chosen.push((data.header, entries));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let mut headers = EntitySet::new();
    headers.extend(chosen.iter().map(|&(header, _)| header));
    spill_to_variables(function, |home, user| headers.contains(home) && home != user);

    // A loop may be entered straight from an earlier header, whose copy must get the new edge too.
    chosen.sort_unstable_by_key(|&(header, _)| loops.position(header));
    for (header, entries) in chosen.into_iter().rev() {
        let mut copier = Copier::default();
        copier.copy(None, &[header], function);
        entries.into_iter().for_each(|from| function.redirect(from, header, copier.blocks[&header]));
    }
    ssa::promote(function);
    true
}
