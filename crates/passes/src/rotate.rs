//! Moves the test of a loop to its end, which is the only form that NVIDIA's assembler unrolls.

use crosswarp_ir::analysis::{Cfg, Dominators, Loops};
use crosswarp_ir::{Block, Builder, Copier, EntitySet, Function, Terminator, ssa};

use crate::spill::spill;
use crate::{Pass, Pipeline};

/// A longer test is not worth having twice.
const MAX_TEST: usize = 12;

/// Puts a copy of the test in front of each innermost loop that starts with one, and says whether there was any. The
/// test is pure, so it does not matter which lanes run it together.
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
        let tests_first = matches!(&header.terminator, Terminator::Branch(_, edges)
            if edges.iter().any(|edge| !loops.contains(inner, edge.block)));
        let is_cheap =
            header.insts.len() <= MAX_TEST && header.insts.iter().all(|&inst| function.insts[inst].op.is_pure());
        let just_repeats = matches!(latches[..], [latch] if function.blocks[latch].terminator.condition().is_none());
        let is_innermost = || loops.blocks(inner).iter().all(|&block| loops.innermost(block) == Some(inner));
        if tests_first && is_cheap && just_repeats && is_innermost() {
            chosen.push((data.header, entries));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let mut headers = EntitySet::new();
    headers.extend(chosen.iter().map(|&(header, _)| header));
    let save = |b: &Builder<'_>, value| {
        let var = b.add_var(b.ty(value));
        b.set(var, value);
        var
    };
    spill(function, |home, user| headers.contains(home) && home != user, save, |b, var| b.get(var));

    // A loop may be entered straight from an earlier test, whose copy must get the new edge too.
    chosen.sort_unstable_by_key(|&(header, _)| loops.position(header));
    for (header, entries) in chosen.into_iter().rev() {
        let mut copier = Copier::default();
        copier.copy(None, &[header], function);
        entries.into_iter().for_each(|from| function.redirect(from, header, copier.blocks[&header]));
    }
    ssa::promote(function);
    true
}
