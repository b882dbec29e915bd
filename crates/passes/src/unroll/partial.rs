//! Lets a loop take several turns at once while that many are left.

use crosswarp_ir::analysis::{Cfg, Dominators, Loops};
use crosswarp_ir::{Block, Copier, Edge, Function, Terminator};

use crate::{Counter, Pass, Pipeline};

/// Puts in front of a loop another, each turn of which is as many of the first as `factor` asks for, with no test
/// between them. It is asked about each loop that is a pure test of a [`Counter`] and one more block. Says whether
/// anything changed.
///
/// All lanes must take every branch together, or they would meet in other places than before.
pub fn unroll_partly(function: &mut Function, factor: impl FnMut(&Function, &[Block]) -> u32) -> bool {
    Pipeline::attempt(Pass::UnrollPartly, function, |function| run(function, factor))
}

fn run(function: &mut Function, mut factor: impl FnMut(&Function, &[Block]) -> u32) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let chosen = loops.loops.keys().filter_map(|inner| {
        let blocks: [Block; 2] = loops.blocks(inner).try_into().ok()?;
        let counter = Counter::of(function, &blocks).filter(|counter| counter.exiting == blocks[0])?;
        let is_plain = function.blocks[blocks[0]].insts.iter().all(|&inst| function.insts[inst].op.is_pure())
            && matches!(function.blocks[blocks[1]].terminator, Terminator::Jump(_));
        let turns = if is_plain { factor(function, &blocks) } else { 1 };
        let span = counter.step.unsigned_abs().checked_mul(turns.checked_sub(1)?.into())?;
        (1..1 << 30).contains(&span).then_some((blocks, counter, turns, span))
    });
    let mut chosen: Vec<_> = chosen.collect();
    // A loop may be entered straight from an earlier one, which must get the new edge before it is copied.
    chosen.sort_unstable_by_key(|(blocks, ..)| std::cmp::Reverse(loops.position(blocks[0])));
    for &(blocks @ [header, body], counter, turns, span) in &chosen {
        let copies = (0..turns).map(|_| {
            let mut copier = Copier::default();
            copier.copy(None, &blocks, function);
            copier
        });
        let copies: Vec<Copier> = copies.collect();
        let gate = copies[0].blocks[&header];
        for &from in cfg.predecessors(header).iter().filter(|&&from| from != body) {
            function.redirect(from, header, gate);
        }
        for (copy, next) in copies.iter().zip(copies.iter().cycle().skip(1)) {
            let (test, work) = (copy.blocks[&header], copy.blocks[&body]);
            function.redirect(work, test, next.blocks[&header]);
            let edges = function.blocks[test].terminator.edges();
            let Some(stay) = edges.iter().find(|edge| edge.block == work).cloned() else { continue };
            let rest = Edge::new(header, &function.blocks[test].params);
            let b = function.append_to(test);
            if test != gate {
                b.jump(stay);
                continue;
            }
            let value = copy.values[&counter.value];
            let (low, high) = if counter.step > 0 { (value, counter.bound) } else { (counter.bound, value) };
            b.branch(b.and(b.compare(counter.cond, low, high), b.gt_u(b.sub(high, low), span)), stay, rest);
        }
    }
    !chosen.is_empty()
}
