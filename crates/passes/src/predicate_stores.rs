//! If-converts a choice between two stores that depends on data, which a processor would often mispredict.
//!
//! ```text
//! if a[i] < a[j]: store p, x; i += 1           less = a[i] < a[j]
//! else:           store p, y; j += 1     =>    store if less, p, x
//!                                              store if !less, p, y
//! ```
//!
//! Each access happens, and faults, exactly when it did. The branch is left with empty sides, for `simplify` to remove.

use crosswarp_analysis::{Cfg, Loops};
use crosswarp_ir::{Block, Builder, Function, Op, Terminator, Value};

use crate::{Pass, Pipeline};

/// The instructions of one side.
const MAX_SPECULATED: usize = 16;

/// Says whether it changed anything.
pub fn predicate_stores(function: &mut Function) -> bool {
    Pipeline::attempt(Pass::PredicateStores, function, run)
}

fn run(function: &mut Function) -> bool {
    let (cfg, loops) = (Cfg::new(function), Loops::of(function));
    let mut changed = false;
    for &block in cfg.order().iter().filter(|&&block| loops.innermost(block).is_some()) {
        let Terminator::Branch(condition, edges) = function.blocks[block].terminator.clone() else { continue };
        let sides = edges.map(|edge| edge.block);
        let [first, second] = sides.map(|side| join_after(function, &cfg, side));
        if first.is_none() || first != second || !compares_loads(function, condition) {
            continue;
        }
        for (side, is_negated) in sides.into_iter().zip([false, true]) {
            let insts = std::mem::take(&mut function.blocks[side].insts);
            let b = Builder::at(function, block);
            for inst in insts {
                let old = b.function().insts[inst].predicate();
                if let Some(old) = old {
                    let new = b.and(old, b.xor(condition, is_negated));
                    b.function_mut().insts[inst].set_predicate(new);
                }
                b.place(inst);
            }
        }
        changed = true;
    }
    changed
}

/// Where the side of a branch leads, if it makes one plain store and little else.
fn join_after(function: &Function, cfg: &Cfg, side: Block) -> Option<Block> {
    let data = &function.blocks[side];
    let Terminator::Jump(edge) = &data.terminator else { return None };
    let is_plain =
        |op: Op| op.is_pure() || matches!(op, Op::Load(access) | Op::Store(access) if !access.order.communicates());
    let ops = || function.insts_of(side).map(|inst| inst.op);
    let is_simple = cfg.predecessors(side).len() == 1 && data.params.is_empty() && data.insts.len() <= MAX_SPECULATED;
    (is_simple && ops().all(is_plain) && ops().filter(|op| matches!(op, Op::Store(_))).count() == 1)
        .then_some(edge.block)
}

fn compares_loads(function: &Function, condition: Value) -> bool {
    let is_loaded = |&value: &Value| function.producer(value).is_some_and(|inst| matches!(inst.op, Op::Load(_)));
    function.producer(condition).is_some_and(|inst| inst.args.iter().any(is_loaded))
}
