//! Finds the loops that may be waiting for another thread, which must then get its turn.

mod retry;

use crosswarp_ir::analysis::{Loop, Loops};
use crosswarp_ir::{Block, EntitySet, Function, InstData, Op, Value};
use rustc_hash::FxHashSet;

use crate::canonical::uses;

/// The edges that repeat such a loop.
pub fn waiting_edges(function: &Function) -> Vec<(Block, Block)> {
    let loops = Loops::of(function);
    let mut edges = Vec::new();
    for inner in waiting_loops(function, &loops) {
        let header = loops.loops[inner].header;
        let repeats =
            |block: &&Block| function.blocks[**block].terminator.edges().iter().any(|edge| edge.block == header);
        edges.extend(loops.blocks(inner).iter().filter(repeats).map(|&latch| (latch, header)));
    }
    if listens(function, loops.order()) {
        edges.extend(loops.irreducible_edges());
    }
    edges
}

/// The loops whose end depends on what other threads write.
pub fn waiting_loops<'a>(function: &'a Function, loops: &'a Loops) -> impl Iterator<Item = Loop> + 'a {
    loops.loops.keys().filter(|&inner| {
        listens(function, loops.blocks(inner))
            && ends_on_memory(function, loops, inner)
            && !retry::is_retry(function, loops, inner)
    })
}

fn insts<'a>(function: &'a Function, blocks: &'a [Block]) -> impl Iterator<Item = &'a InstData> {
    blocks.iter().flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst])
}

/// Whether the code asks to see what other threads write.
pub fn listens(function: &Function, blocks: &[Block]) -> bool {
    let used: FxHashSet<Value> = blocks.iter().flat_map(|&block| uses(function, block)).collect();
    insts(function, blocks).any(|inst| match inst.op {
        Op::Load(access) => access.order.communicates(),
        Op::Atomic(..) => used.contains(&inst.results[0]),
        op => matches!(op, Op::Fence(..) | Op::SpinHint(_)),
    })
}

fn ends_on_memory(function: &Function, loops: &Loops, inner: Loop) -> bool {
    let blocks = loops.blocks(inner);
    // What a thread hears may reach the exit through plain memory, so every load counts.
    let mut heard = EntitySet::<Value>::new();
    // Blocks between a branch on something heard and the furthest block that its paths may lead to.
    let mut swayed_until = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in blocks {
            for inst in insts(function, &[block]) {
                if inst.op.access().is_some() || inst.args.iter().any(|&arg| heard.contains(arg)) {
                    inst.results.iter().for_each(|&result| changed |= heard.insert(result));
                }
            }
            let terminator = &function.blocks[block].terminator;
            let swayed = loops.position(block) < swayed_until
                || terminator.condition().is_some_and(|value| heard.contains(value));
            for edge in terminator.edges() {
                if swayed && !loops.contains(inner, edge.block) {
                    return true;
                }
                if swayed {
                    let backwards =
                        loops.position(edge.block) <= loops.position(block) && edge.block == loops.loops[inner].header;
                    swayed_until = swayed_until.max(if backwards { usize::MAX } else { loops.position(edge.block) });
                }
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= (swayed || heard.contains(arg)) && heard.insert(param);
                }
            }
        }
        swayed_until = 0;
    }
    false
}
