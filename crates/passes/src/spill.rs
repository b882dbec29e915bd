//! Passes values between blocks by other means than SSA, ahead of a change that would break dominance.
//!
//! ```text
//! a: x = ...                       =>    a: x = ...; set var, x
//! b: use x                               b: y = get var; use y
//! ```
//!
//! The definition dominates each use, so the last `set` before a `get` is that of the same definition.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Block, Builder, Function, Value};
use rustc_hash::FxHashMap;

/// Wherever `crosses(home, user)` holds for the block that defines a value and a block that uses it, the first ends
/// with `save` and the second starts with `restore`. Each value is saved once.
pub fn spill<Place: Copy>(
    function: &mut Function,
    crosses: impl Fn(Block, Block) -> bool,
    mut save: impl FnMut(&Builder<'_>, Value) -> Place,
    restore: impl Fn(&Builder<'_>, Place) -> Value,
) {
    let cfg = Cfg::new(function);
    let homes = function.defining_blocks(cfg.order());
    let mut places = FxHashMap::default();
    for &user in cfg.order() {
        let far = function.uses(user).filter_map(|value| Some((value, homes[value]?)));
        let far: Vec<(Value, Block)> = far.filter(|&(_, home)| crosses(home, user)).collect();
        if far.is_empty() {
            continue;
        }
        let insts = std::mem::take(&mut function.blocks[user].insts);
        let mut restored = FxHashMap::default();
        for (value, home) in far {
            let place = *places.entry(value).or_insert_with(|| save(&function.append_to(home), value));
            restored.entry(value).or_insert_with(|| restore(&function.append_to(user), place));
        }
        let restores = std::mem::replace(&mut function.blocks[user].insts, insts);
        function.map_uses(user, |value| restored.get(&value).copied().unwrap_or(value));
        function.blocks[user].insts.splice(..0, restores);
    }
}

/// Spills to variables, which [`ssa::promote`](crosswarp_ir::ssa::promote) makes values again after the change.
pub fn spill_to_variables(function: &mut Function, crosses: impl Fn(Block, Block) -> bool) {
    let save = |b: &Builder<'_>, value| {
        let var = b.add_var(b.ty(value));
        b.set(var, value);
        var
    };
    spill(function, crosses, save, |b, var| b.get(var));
}
