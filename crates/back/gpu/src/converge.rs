//! Keeps the lanes of a subgroup together on hardware that does not.
//!
//! ```text
//! branch odd, then, done                store.shared p, x if odd
//! then: store.shared p, x       =>      sync.members -1
//! done: y = load.shared q               y = load.shared q
//! ```
//!
//! The vectoriser turns divergent branches into predicates, so every lane runs every instruction, in the order that the
//! IR defines. A `Sync` between accesses that may conflict then gives the hardware's lanes that order too.

use crosswarp_analysis::{Cfg, Facts, Shapes};
use crosswarp_back_lanes::{Geometry, derive_ids_from_index, unify_control};
use crosswarp_ir::{EntitySet, Function, Kernel, Type, Value, View};
use crosswarp_passes::{Pass, Pipeline, simplify};

use crate::Prepared;
use crate::lock_step::{LockStep, insert_syncs};

/// Stands for the size of a group that is not known: it has several subgroups.
const MANY_THREADS: u32 = 1 << 16;

/// Whether one lane's access may have to follow another's although no barrier says so.
pub fn relies_on_lock_step(kernel: &Kernel, function: &Function) -> bool {
    !LockStep::of(kernel).hazards(function).is_empty()
}

/// Makes all threads of a subgroup take every branch together. The only collectives left are `Sync`, `Ballot`,
/// `Shuffle` and `Reduce` over the whole subgroup.
///
/// The target must give zero for what is uninitialised, the results of a load whose predicate is false included. If
/// the last subgroup is not full, a `Shuffle` may name a lane that is missing from it.
pub fn converge(kernel: &Kernel, Prepared { function, facts, group }: &mut Prepared) {
    // The kernel's own `Sync`s are dropped, and they may be ordering any accesses.
    let has_syncs = function.instructions().any(|inst| matches!(inst.view(), View::Sync { .. }));
    let lock_step = if has_syncs && group.lanes > 1 { LockStep::Everything } else { LockStep::of(kernel) };
    let threads = group.block.map_or(MANY_THREADS, |_| group.max_threads.next_multiple_of(group.lanes));
    let geometry = Geometry::packed(group.lanes, group.block.unwrap_or([threads, 1, 1]), threads);
    Pipeline::run(Pass::Converge, function, |function| {
        if group.block.is_some() {
            derive_ids_from_index(function, geometry);
            simplify(function, &Facts::default());
        }
        unify_control(function, geometry);
    });
    Pipeline::run(Pass::BroadcastLoads, function, |function| broadcast_loads(function, geometry));
    simplify(function, facts);
    if group.is_whole && Pipeline::attempt(Pass::FoldVotes, function, |function| fold_votes(function, group.lanes)) {
        simplify(function, facts);
    }
    Pipeline::run(Pass::InsertSyncs, function, |function| insert_syncs(function, lock_step));
}

/// The vectoriser takes a load from one address to be uniform. On a GPU it is not, if some lanes skip it or another
/// thread writes there meanwhile. Where a branch depends on one, all lanes load, and take the first lane's value.
fn broadcast_loads(function: &mut Function, geometry: Geometry) {
    let (shapes, deciding, original) = (Shapes::new(function, geometry), branch_inputs(function), function.clone());
    function.expand(|b, inst| {
        let View::Load(load) = inst.view() else { return None };
        let result = *inst.results.iter().find(|&&it| deciding.contains(it) && shapes.of(it).is_uniform())?;
        let is_partial = !shapes.of(original.producer(result)?.predicate()?).is_uniform();
        let may_change = load.access.order.communicates();
        (is_partial || may_change).then(|| {
            let predicate = if is_partial { b.ne(b.ballot(load.predicate), 0) } else { load.predicate };
            let loaded = b.load(load.access, predicate, load.address).into_iter();
            loaded.map(|value| if may_change { b.shuffle(value, 0) } else { value }).collect()
        })
    });
}

/// The values that the conditions of branches are computed from within a lane.
fn branch_inputs(function: &Function) -> EntitySet<Value> {
    let cfg = Cfg::new(function);
    let (incoming, mut found) = (function.incoming(cfg.order()), EntitySet::new());
    let mut pending: Vec<Value> =
        cfg.order().iter().filter_map(|&it| function.blocks[it].terminator.condition()).collect();
    while let Some(value) = pending.pop() {
        match function.view(value) {
            _ if !found.insert(value) => {}
            Some(View::Load(load)) => pending.push(load.address),
            Some(View::Shuffle { lane, .. }) => pending.push(lane),
            _ if function.producer(value).is_some_and(|inst| !inst.op.is_pure()) => {}
            _ => pending.extend(function.inputs(&incoming, value)),
        }
    }
    found
}

/// Where every lane is present, a constant vote has a constant result. Says whether there was one.
fn fold_votes(function: &mut Function, lanes: u32) -> bool {
    let mut changed = false;
    function.expand(|b, inst| {
        let View::Ballot { vote, .. } = inst.view() else { return None };
        let votes = b.bits_of(vote)? * (u64::MAX >> (64 - lanes));
        changed = true;
        Some([b.constant(Type::I64, votes)].into_iter().collect())
    });
    changed
}
