//! From a kernel to the function of one vector.

use crosswarp_back_lanes::{Form, Geometry, Vectorized, vectorize, waiting_edges};
use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Function, Kernel, KernelId, Module, Op};
use crosswarp_passes::{Facts, expand_floats, flatten, optimize, rotate, simplify, specialize, split_generic};

use crate::emit::{Features, records};
use crate::variants::Assumptions;
use crate::{freedom, width};

/// Vectors lie along Y if their accesses then touch this many times fewer cache lines.
const WORTH_TRANSPOSING: f64 = 2.0;
/// Dense floats touch so many, which nothing improves on.
const FEW_LINES: f64 = 2.0;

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

pub fn lower(module: &Module, id: KernelId, assumptions: &Assumptions, features: Features) -> Lowered {
    let kernel = &module.kernels[id];
    let facts = assumptions.facts(module, id);
    let mut function = flatten(module, id);
    specialize(&mut function, &facts);
    optimize(&mut function, &facts);
    split_generic(&mut function);

    let may_wait = !waiting_edges(&function).is_empty();
    let block = assumptions.block;
    let threads = block.iter().product::<u32>().next_multiple_of(facts.padding.unwrap_or(1));
    let Candidate { mut function, geometry, vectorized, is_transposed } =
        choose(module, kernel, function, block, threads, features);
    records::unroll_walks(module, &mut function, geometry);
    if geometry.lanes == 1 && rotate(&mut function) {
        simplify(&mut function, &Facts::default());
    }
    // Last, since simplifying may narrow an operation to 16 bits again.
    expand_floats(&mut function);
    let static_bytes = facts.shared.map_or(0, |layout| layout.static_bytes);
    let shared_bytes = assumptions.dynamic_shared_bytes().map(|dynamic| static_bytes + dynamic);
    Lowered {
        function,
        geometry,
        form: vectorized.form,
        private_bytes: vectorized.private_bytes,
        may_wait,
        is_transposed,
        shared_bytes,
    }
}

/// One way to make vectors of a kernel's threads.
struct Candidate {
    function: Function,
    geometry: Geometry,
    vectorized: Vectorized,
    is_transposed: bool,
}

impl Candidate {
    fn new(mut function: Function, geometry: Geometry) -> Self {
        let vectorized = vectorize(&mut function, geometry);
        Self { function, geometry, vectorized, is_transposed: false }
    }

    fn lines_touched(&self, module: &Module) -> f64 {
        width::lines_touched(module, &self.function, self.geometry)
    }
}

fn choose(
    module: &Module,
    kernel: &Kernel,
    function: Function,
    block: [u32; 3],
    threads: u32,
    features: Features,
) -> Candidate {
    let packed = |function, lanes| Candidate::new(function, Geometry::packed(lanes, block, threads));
    if kernel.subgroup_size == 1 {
        return packed(function, 1);
    }
    let (vector, scalar) = if freedom::has_any_width(&function, kernel) {
        let vector = along_best_axis(module, &function, block, width::preferred(&function, threads, features));
        // Each thread would have to pause at each barrier.
        (vector, Some(function).filter(|function| !ops(function).contains(&Op::Barrier)))
    } else {
        let scalar = freedom::with_stores_held_back(&function);
        (packed(function, kernel.subgroup_size), scalar)
    };
    match scalar {
        Some(scalar) if width::prefers_scalar(module, &scalar, &vector.function, vector.geometry) => packed(scalar, 1),
        _ => vector,
    }
}

fn along_best_axis(module: &Module, function: &Function, block @ [x, y, z]: [u32; 3], lanes: u32) -> Candidate {
    let along_x = Candidate::new(function.clone(), Geometry::aligned(lanes, block));
    let lines = if y > 1 { along_x.lines_touched(module) } else { 0.0 };
    let transposed = (lines > WORTH_TRANSPOSING * FEW_LINES).then(|| freedom::transposed(function, block)).flatten();
    let along_y = transposed.map(|function| Candidate {
        is_transposed: true,
        ..Candidate::new(function, Geometry::aligned(lanes, [y, x, z]))
    });
    along_y.filter(|along_y| WORTH_TRANSPOSING * along_y.lines_touched(module) < lines).unwrap_or(along_x)
}

/// The operations of the code that can be reached.
pub fn ops(function: &Function) -> Vec<Op> {
    let cfg = Cfg::new(function);
    cfg.order().iter().flat_map(|&block| &function.blocks[block].insts).map(|&inst| function.insts[inst].op).collect()
}
