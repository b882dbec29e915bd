//! Redundant load elimination.
//!
//! ```text
//! a = load.global p                      a = load.global p
//! store.shared q, a                =>    store.shared q, a
//! b = load.global p                      (uses of b become a)
//! ```
//!
//! A load repeats another if that dominates it, has the same address and the same predicate or none, and no write can
//! lie between them. The first has then faulted wherever the second would. Each space has a version, which anything
//! that may [clobber](Spaces::clobbered_by) it advances; two loads must see the same version.
//!
//! Lanes see each other's stores, also from the other side of a branch. So a store lies between two loads if it does in
//! [`Loops::order`], whether or not one thread can reach all three. Stored values are not forwarded to loads.

use crosswarp_analysis::{Cfg, Dominators, Loops, Spaces};
use crosswarp_ir::{Access, Block, EntitySet, Function, Inst, MemoryOperands, Space, Substitution, Type, Value, View};
use rustc_hash::FxHashMap;

use crate::{Pass, Pipeline};

/// Removes each load that repeats one that dominates it, where memory cannot have changed. Says whether there was any.
pub fn merge_loads(function: &mut Function) -> bool {
    Pipeline::attempt(Pass::MergeLoads, function, run)
}

fn run(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let in_loop = Spaces::clobbered_in_loops(function, &loops);
    let mut reentered = EntitySet::new();
    reentered.extend(loops.irreducible_edges().iter().flat_map(|&(from, to)| [from, to]));

    let mut versions = Versions([Space::Global, Space::Shared, Space::Private].map(|space| (space, 0)));
    let mut earlier = FxHashMap::<(Access, Value, Value, u32), (Inst, Block)>::default();
    let mut substitution = Substitution::default();
    let mut changed = false;
    let always = function.constant(Type::I1, 1);
    for &block in loops.order() {
        let cycle = if reentered.contains(block) { Spaces::ALL } else { Spaces::NONE };
        versions.advance(cycle | loops.headed_by(block).map_or(Spaces::NONE, |headed| in_loop[headed]));
        function.blocks[block].insts.retain(|&inst| {
            let data = &function.insts[inst];
            versions.advance(Spaces::clobbered_by(data.op));
            let View::Load(MemoryOperands { access, predicate, address, .. }) = data.view() else { return true };
            let key = |predicate| (access, predicate, substitution.resolve(address), versions.seen_by(access));
            let mut found = [predicate, always].into_iter().filter_map(|predicate| earlier.get(&key(predicate)));
            let Some(&(first, _)) = found.find(|&&(_, home)| dominators.dominates(home, block)) else {
                earlier.insert(key(predicate), (inst, block));
                return true;
            };
            data.results
                .iter()
                .zip(&function.insts[first].results)
                .for_each(|(&old, &new)| substitution.insert(old, new));
            changed = true;
            false
        });
        // Lanes that have left a loop wait while the others iterate.
        versions.advance(loops.ending_at(block).fold(cycle, |spaces, around| spaces | in_loop[around]));
    }
    substitution.apply(function);
    changed
}

/// How often each space may have changed so far.
struct Versions([(Space, u32); 3]);

impl Versions {
    fn advance(&mut self, clobbered: Spaces) {
        self.0.iter_mut().for_each(|(space, version)| *version += u32::from(clobbered.may_alias(*space)));
    }

    fn seen_by(&self, access: Access) -> u32 {
        let read = self.0.iter().filter(|(space, _)| Spaces::of(access.space).may_alias(*space));
        read.map(|(_, version)| version).sum()
    }
}
