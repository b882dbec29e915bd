//! The start of lowering for any GPU: what is known of the launch, and the passes that do not depend on the target.

use crosswarp_analysis::Facts;
use crosswarp_ir::{Access, Axis, BarrierSet, Diagnostic, Function, Kernel, KernelId, Module, Op, Span, Special, Trap};
use crosswarp_passes::{Pass, Pipeline, Target, flatten, optimize, specialize, split_generic};

/// The threads of a block, at most.
pub const MAX_THREADS: u32 = 1024;
const MAX_BLOCK_Z: u32 = 64;

/// Why a line cannot be expressed.
pub type Refusal = (Span, String);

/// What a kernel is compiled for. What is `None` may be anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchShape {
    pub block: Option<[u32; 3]>,
    /// How many axes the launch names.
    pub dimensions: Option<u32>,
    /// Whether the global offsets may be other than 0.
    pub has_offsets: bool,
}

/// How the threads of a group lie in the hardware's block.
#[derive(Clone, Copy)]
pub struct Group {
    /// The subgroup size.
    pub lanes: u32,
    /// The source's block, if it is known.
    pub block: Option<[u32; 3]>,
    /// The [block that runs it](physical_block).
    pub physical: Option<[u32; 3]>,
    pub max_threads: u32,
    /// Whether every subgroup is known to have all its lanes.
    pub is_whole: bool,
}

/// A kernel as one optimised function, with no calls and no generic accesses.
pub struct Prepared {
    pub function: Function,
    pub facts: Facts,
    pub group: Group,
}

/// Runs a back end's work on a kernel that has no obstacle, and turns a refusal or a bug into a diagnostic.
pub fn compile<T>(module: &Module, id: KernelId, work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Diagnostic> {
    let kernel = &module.kernels[id];
    Pipeline::compile(&kernel.name, || {
        let done = match module.obstacles(id).next() {
            Some(obstacle) => Err(obstacle),
            None => work().map_err(|(span, why)| module.sources.diagnose(span.or(kernel.span), why)),
        };
        done.map_err(|diagnostic| diagnostic.with_note(format!("kernel `{}` reaches this line", kernel.name)))
    })
}

/// Whether no back end for a GPU has the operation.
pub fn needs_host(op: Op) -> bool {
    matches!(op, Op::NamedBarrier { set: BarrierSet::Cluster, .. } | Op::Atomic(_, Access { count: 2.., .. }))
}

/// `known` holds for any launch. `stack_bytes` gives what recursion may take of each of so many threads' private
/// memory.
pub fn prepare(
    module: &Module,
    id: KernelId,
    shape: LaunchShape,
    known: Facts,
    stack_bytes: impl FnOnce(u32) -> u32,
) -> Result<Prepared, Refusal> {
    let (kernel, block) = (&module.kernels[id], shape.block.or(known.block));
    if block.is_some_and(|block| !(1..=MAX_THREADS).contains(&threads(block))) {
        return Err((kernel.span, format!("a block has from 1 to {MAX_THREADS} threads")));
    }
    if kernel.required_cluster.is_some() || module.uses(id, needs_host) {
        let why = "clusters and atomics of 128 bits cannot be translated; a GPU device runs such a kernel on the host";
        return Err((kernel.span, why.into()));
    }
    let (lanes, physical) = (kernel.subgroup_size, block.map(|block| physical_block(kernel, block)));
    let max_threads = physical.map(threads).or(kernel.max_threads).unwrap_or(MAX_THREADS).clamp(1, MAX_THREADS);
    let is_whole = kernel.pads_subgroups || lanes == 1 || block.is_some() && max_threads % lanes == 0;
    let offsets = Axis::ALL.into_iter().filter(|_| !shape.has_offsets).map(|axis| (Special::GlobalOffset(axis), 0));
    let specials = offsets.chain(shape.dimensions.map(|axes| (Special::Dimensions, axes.into()))).collect();
    let facts = Facts { block, cluster: Some(None), specials, max_grid: Some([i32::MAX as u32; 3]), ..known };

    let gpu = Target { stack_bytes: stack_bytes(max_threads), is_vector: false, keeps_order: false };
    let mut function = flatten(module, id, gpu);
    specialize(&mut function, &facts);
    optimize(&mut function, &facts);
    split_generic(&mut function);
    if block.is_none() && is_whole && lanes > 1 {
        Pipeline::run(Pass::RequireWholeSubgroups, &mut function, |function| require_whole_subgroups(function, kernel));
    }
    Ok(Prepared { function, facts, group: Group { lanes, block, physical, max_threads, is_whole } })
}

/// The block that runs a group of this shape: the same one, unless it needs padding or the hardware lacks it.
pub fn physical_block(kernel: &Kernel, block: [u32; 3]) -> [u32; 3] {
    let threads = threads(block).min(MAX_THREADS);
    let padded = threads.next_multiple_of(if kernel.pads_subgroups { kernel.subgroup_size } else { 1 });
    if padded == threads && block[2] <= MAX_BLOCK_Z { block } else { [padded, 1, 1] }
}

fn threads(block: [u32; 3]) -> u32 {
    block.into_iter().fold(1, u32::saturating_mul)
}

/// Traps at the start unless the block is whole subgroups. Where the block is unknown, nobody adds the padding threads.
fn require_whole_subgroups(function: &mut Function, kernel: &Kernel) {
    function.prologue(|b| {
        b.set_span(kernel.span);
        let [x, y, z] = Axis::ALL.map(|axis| b.special(Special::GroupSize(axis)));
        b.trap(Trap::NoSuchThread, b.ne(b.and(b.mul(b.mul(x, y), z), kernel.subgroup_size - 1), 0), 0);
    });
}
