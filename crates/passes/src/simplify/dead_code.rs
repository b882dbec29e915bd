//! Dead-code elimination: removes what no effect depends on.
//!
//! ```text
//! a = add x, 1; b = load p         =>    b = load p
//! ```
//!
//! Liveness spreads backwards from effects and terminators, so dead cycles go too. An unused load stays, as it may fault.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{BlockData, EntitySet, Function, Op, Value};

/// Removes unused instructions and block parameters, cycles of them too, and empties unreachable blocks.
pub fn remove_dead_code(function: &mut Function) {
    remove_dead_code_with(function, Op::has_effect);
}

/// The same, for a caller that knows more about which operations have an effect, such as which calls do.
pub fn remove_dead_code_with(function: &mut Function, has_effect: impl Fn(Op) -> bool) {
    let cfg = Cfg::new(function);
    let incoming = function.incoming(cfg.order());
    let effects = function.insts_in(cfg.order()).filter(|inst| has_effect(inst.op));
    let mut pending: Vec<Value> = effects.flat_map(|inst| &inst.args).copied().collect();
    pending.extend(cfg.order().iter().flat_map(|&block| function.blocks[block].terminator.operands()));
    let mut live = EntitySet::with_capacity(function.value_count());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(function.inputs(&incoming, value));
        }
    }

    function.retain_params(&cfg, |param| live.contains(param));
    for (block, data) in function.blocks.iter_mut() {
        if cfg.position(block).is_none() {
            *data = BlockData::default();
        }
        data.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            has_effect(inst.op) || inst.results.iter().any(|&result| live.contains(result))
        });
    }
}
