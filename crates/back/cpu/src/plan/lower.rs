//! From a kernel to the function of one vector.

use crosswarp_analysis::waiting::waiting_edges;
use crosswarp_analysis::{DistinctPairs, Facts, Origins};
use crosswarp_back_lanes::{Form, Geometry, Vectorized};
use crosswarp_ir::{Function, KernelId, Module, OrBug, Special};
use crosswarp_passes::{
    Checking, Target, expand_floats, expand_matrices, flatten, hoist, optimize, predicate_stores, promote_accesses,
    rotate, simplify, specialize, split_generic,
};
use crosswarp_runtime::Cluster;

use super::fill::{Candidate, Filler};
use super::{cluster, products, records};
use crate::machine::Machine;
use crate::machine::tuning::PROMOTION_ROUNDS;
use crate::mapping::Mapping;

pub struct Lowered {
    pub function: Function,
    pub geometry: Geometry,
    pub mapping: Mapping,
    pub form: Form,
    pub private_bytes: u32,
    /// Whether any loop may wait for another thread. Masks hide what tells the harmless ones apart.
    pub may_wait: bool,
    /// The size of shared memory, if every launch has the same.
    pub shared_bytes: Option<u32>,
    pub least_shared_bytes: u32,
    /// What the function assumes of the launch's arguments.
    pub distinct: DistinctPairs,
}

pub fn lower(module: &Module, id: KernelId, facts: &Facts, machine: &Machine, cores: usize) -> Lowered {
    let kernel = &module.kernels[id];
    let mut function = flatten(module, id, Target { keeps_order: machine.keeps_order, ..Target::CPU });
    let block = facts.block.or_bug("code is always for one block shape");
    let cluster = Cluster::new(facts.cluster.flatten(), block.iter().product(), kernel.subgroup_size);
    if cluster.groups() > 1 {
        cluster::offset_shared_variables(module, &mut function);
    }
    specialize(&mut function, facts);
    optimize(&mut function, facts);
    split_generic(&mut function);
    expand_matrices(&mut function, Checking::Faults, |op, _| products::has_routine(op));
    products::merge(&mut function);

    let origins =
        |function: &Function| if facts.may_assume_distinct { Origins::new(function) } else { Origins::default() };
    let mut distinct = DistinctPairs::new();
    for _ in (0..PROMOTION_ROUNDS).filter(|_| !kernel.promises_lock_step) {
        let known = origins(&function);
        if !promote_accesses(&mut function, &known, &mut distinct) {
            break;
        }
        simplify(&mut function, facts);
        hoist(&mut function);
    }

    let may_wait = !waiting_edges(&function).is_empty();
    let filler = Filler { module, kernel, function: &function, origins: origins(&function), facts, machine, cores };
    let Candidate { vector: Vectorized { mut function, geometry, form, private_bytes }, mapping, needed } =
        if cluster.groups() > 1 { filler.of_cluster(cluster) } else { filler.best() };
    distinct.extend(needed);
    if geometry.lanes == mapping.thread_lanes && predicate_stores(&mut function) {
        simplify(&mut function, &Facts::default());
    }
    if records::unroll_walks(module, &mut function, geometry) || geometry.lanes == 1 && rotate(&mut function) {
        simplify(&mut function, &Facts::default());
    }
    // Last, since simplifying may narrow an operation to 16 bits again.
    expand_floats(&mut function);
    let static_bytes = facts.shared.as_ref().map_or(0, |layout| layout.static_bytes);
    let dynamic_bytes = facts.specials.iter().find(|&&(special, _)| special == Special::DynamicSharedBytes);
    let shared_bytes = dynamic_bytes.map(|&(_, bytes)| static_bytes + bytes as u32);
    let least_shared_bytes = shared_bytes.unwrap_or(static_bytes);
    Lowered { function, geometry, mapping, form, private_bytes, may_wait, shared_bytes, least_shared_bytes, distinct }
}
