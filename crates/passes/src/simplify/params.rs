//! Removes block parameters that always equal another value.
//!
//! ```text
//! jump loop(n)                           jump loop
//! loop(m): ...; jump loop(m)       =>    loop: ...; jump loop      (uses of m become n)
//! ```
//!
//! By induction over the edges taken, a parameter that receives only itself and one value holds that value. An
//! uninitialised argument may be taken to be that value too, if its definition dominates the block.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{Def, Function, Incoming, SecondaryMap, Substitution, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Each round sees through one more level of nested loops.
const MAX_ROUNDS: usize = 8;

/// Replaces parameters that receive one value only, or the same as another. Says whether there were any.
pub fn remove_redundant_params(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let incoming = function.incoming(cfg.order());
    let (dominators, homes) = (Dominators::new(&cfg), function.defining_blocks(cfg.order()));
    let mut substitution = Substitution::default();
    let mut changed = replace_copy_cycles(function, &cfg, &incoming, &mut substitution);
    for _ in 0..MAX_ROUNDS {
        let mut found = false;
        for &block in &cfg.order()[1..] {
            let mut twins = FxHashMap::default();
            for &param in &function.blocks[block].params {
                if substitution.resolve(param) != param {
                    continue;
                }
                // `None` stands for the parameter itself.
                let args =
                    incoming[param].iter().map(|&arg| Some(substitution.resolve(arg)).filter(|&arg| arg != param));
                let args: SmallVec<[Option<Value>; 4]> = args.collect();
                let mut defined = args.iter().flatten().copied().filter(|&arg| function.def(arg) != Def::Uninit);
                let only = match defined.next() {
                    None => args.iter().flatten().next().copied(),
                    Some(first) => {
                        let visible =
                            homes[first].is_none_or(|home| home != block && dominators.dominates(home, block));
                        (visible && defined.all(|arg| arg == first)).then_some(first)
                    }
                };
                let equal = only.unwrap_or_else(|| *twins.entry(args).or_insert(param));
                found |= equal != param;
                substitution.insert(param, equal);
            }
        }
        changed |= found;
        if !found {
            break;
        }
    }
    if changed {
        function.retain_params(&cfg, |param| substitution.resolve(param) == param);
        substitution.apply(function);
    }
    changed
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Sources {
    #[default]
    None,
    One(Value),
    Several,
}

/// Finds the parameters that only pass one value round among themselves, in cycles of any shape.
fn replace_copy_cycles(function: &Function, cfg: &Cfg, incoming: &Incoming, substitution: &mut Substitution) -> bool {
    let params = || cfg.order()[1..].iter().flat_map(|&block| &function.blocks[block].params).copied();
    let mut users = SecondaryMap::<Value, Values>::new();
    let mut pending = Vec::new();
    for param in params() {
        for &arg in &incoming[param] {
            if incoming[arg].is_empty() { pending.push((param, Sources::One(arg))) } else { users[arg].push(param) }
        }
    }
    let mut sources = SecondaryMap::<Value, Sources>::new();
    while let Some((param, new)) = pending.pop() {
        let merged = if [Sources::None, new].contains(&sources[param]) { new } else { Sources::Several };
        if std::mem::replace(&mut sources[param], merged) != merged {
            pending.extend(users[param].iter().map(|&user| (user, merged)));
        }
    }
    let mut changed = false;
    for param in params() {
        if let Sources::One(value) = sources[param] {
            substitution.insert(param, value);
            changed = true;
        }
    }
    changed
}
