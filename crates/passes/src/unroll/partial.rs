//! Unrolls a counted loop by a factor, and keeps the original for the remainder.
//!
//! ```text
//! while (i < n) { f(i++) }         =>    while (i < n && n - i > 1) { f(i++); f(i++) }
//!                                        while (i < n) { f(i++) }
//! ```
//!
//! The guard proves that the exit conditions between the copies would all hold. It compares the distance to the bound,
//! which cannot overflow.

use crosswarp_analysis::{Cfg, Counter, Dominators, Loops};
use crosswarp_ir::{Block, Copier, Edge, Function, Terminator};

use crate::{Pass, Pipeline};

/// `factor` is asked about each loop of two blocks: a pure header that checks a [`Counter`], and a body. Says whether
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
        let iterations = if is_plain { factor(function, &blocks) } else { 1 };
        let span = counter.step.unsigned_abs().checked_mul(iterations.checked_sub(1)?.into())?;
        (1..1 << 30).contains(&span).then_some((blocks, counter, iterations, span))
    });
    let mut chosen: Vec<_> = chosen.collect();
    // A loop may be entered straight from an earlier one, which must get the new edge before it is copied.
    chosen.sort_unstable_by_key(|(blocks, ..)| std::cmp::Reverse(loops.position(blocks[0])));
    for &(blocks @ [header, body], counter, iterations, span) in &chosen {
        let copies = (0..iterations).map(|_| {
            let mut copier = Copier::default();
            copier.copy(None, &blocks, function);
            copier
        });
        let copies: Vec<Copier> = copies.collect();
        let guard = copies[0].blocks[&header];
        for &from in cfg.predecessors(header).iter().filter(|&&from| from != body) {
            function.redirect(from, header, guard);
        }
        for (copy, next) in copies.iter().zip(copies.iter().cycle().skip(1)) {
            let (check, work) = (copy.blocks[&header], copy.blocks[&body]);
            function.redirect(work, check, next.blocks[&header]);
            let edges = function.blocks[check].terminator.edges();
            let Some(stay) = edges.iter().find(|edge| edge.block == work).cloned() else { continue };
            let rest = Edge::new(header, &function.blocks[check].params);
            let b = function.append_to(check);
            if check != guard {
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
