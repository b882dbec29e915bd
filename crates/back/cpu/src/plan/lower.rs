//! From a kernel to the function of one vector.

use crosswarp_analysis::Facts;
use crosswarp_analysis::waiting::waiting_edges;
use crosswarp_back_lanes::{Form, Geometry, Vectorized, vectorize};
use crosswarp_ir::{Function, Kernel, KernelId, Module, Op, OrBug, Special};
use crosswarp_passes::{expand_floats, flatten, optimize, rotate, simplify, specialize, split_generic};

use super::{freedom, records, width};
use crate::machine::Machine;
use crate::machine::tuning::{FEW_LINES, SHORTEST_ROW, WORTH_RESHAPING};

pub struct Lowered {
    pub function: Function,
    pub geometry: Geometry,
    pub form: Form,
    pub private_bytes: u32,
    /// Whether any loop may wait for another thread. Masks hide what tells the harmless ones apart.
    pub may_wait: bool,
    /// Whether X and Y are exchanged, in the ids and in the geometry.
    pub is_transposed: bool,
    /// The size of shared memory, if every launch has the same.
    pub shared_bytes: Option<u32>,
}

pub fn lower(module: &Module, id: KernelId, facts: &Facts, machine: &Machine) -> Lowered {
    let kernel = &module.kernels[id];
    let mut function = flatten(module, id);
    specialize(&mut function, facts);
    optimize(&mut function, facts);
    split_generic(&mut function);

    let may_wait = !waiting_edges(&function).is_empty();
    let (vector, is_transposed) = choose(module, kernel, function, facts, machine);
    let Vectorized { mut function, geometry, form, private_bytes } = vector;
    if records::unroll_walks(module, &mut function, geometry) || geometry.lanes == 1 && rotate(&mut function) {
        simplify(&mut function, &Facts::default());
    }
    // Last, since simplifying may narrow an operation to 16 bits again.
    expand_floats(&mut function);
    let static_bytes = facts.shared.as_ref().map_or(0, |layout| layout.static_bytes);
    let dynamic_bytes = facts.specials.iter().find(|&&(special, _)| special == Special::DynamicSharedBytes);
    let shared_bytes = dynamic_bytes.map(|&(_, bytes)| static_bytes + bytes as u32);
    Lowered { function, geometry, form, private_bytes, may_wait, is_transposed, shared_bytes }
}

/// Vectorises in the way that suits the kernel best, and tells whether that exchanges X and Y.
fn choose(
    module: &Module,
    kernel: &Kernel,
    function: Function,
    facts: &Facts,
    machine: &Machine,
) -> (Vectorized, bool) {
    let block = facts.block.or_bug("code is always for one block shape");
    let threads = block.iter().product::<u32>().next_multiple_of(facts.padding.unwrap_or(1));
    let packed = |function, lanes| (vectorize(function, Geometry::packed(lanes, block, threads)), false);
    if kernel.subgroup_size == 1 {
        return packed(function, 1);
    }
    let (vector, scalar) = if freedom::has_any_width(&function, kernel) {
        let vector = best_shaped(module, &function, block, width::preferred(&function, threads, machine));
        // Each thread would have to yield at each barrier.
        (vector, Some(function).filter(|function| function.instructions().all(|inst| inst.op != Op::Barrier)))
    } else {
        let scalar = freedom::with_stores_held_back(&function);
        (packed(function, kernel.subgroup_size), scalar)
    };
    match scalar {
        Some(scalar) if width::prefers_scalar(module, &scalar, &vector.0) => packed(scalar, 1),
        _ => vector,
    }
}

/// Vectors lie along X and run on into the next rows, unless another shape suits memory much better.
fn best_shaped(module: &Module, function: &Function, block @ [x, y, z]: [u32; 3], lanes: u32) -> (Vectorized, bool) {
    let mut best = (vectorize(function.clone(), Geometry::aligned(lanes, block)), false);
    let mut lines = if y * z > 1 { width::lines_touched(module, &best.0) } else { 0.0 };
    // One row is affine even where the distance between rows is not known.
    let one_row = |width: u32| Some(width.next_power_of_two()).filter(|row| (SHORTEST_ROW..lanes).contains(row));
    for (is_transposed, lanes) in [(false, one_row(x)), (true, Some(lanes)), (true, one_row(y))] {
        let Some(lanes) = lanes.filter(|_| lines > FEW_LINES) else { continue };
        let oriented = if is_transposed { freedom::transposed(function, block) } else { Some(function.clone()) };
        let Some(oriented) = oriented else { break };
        let geometry = Geometry::aligned(lanes, if is_transposed { [y, x, z] } else { block });
        let other = vectorize(oriented, geometry);
        let touched = width::lines_touched(module, &other);
        if WORTH_RESHAPING * touched < lines {
            (best, lines) = ((other, is_transposed), touched);
        }
    }
    best
}
