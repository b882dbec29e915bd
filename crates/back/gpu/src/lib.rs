//! What the back ends that print and run code for GPUs share.

#![forbid(unsafe_code)]

mod atomics;
mod block;
mod converge;
mod lock_step;
mod names;
mod offload;

pub use atomics::swap_atomic;
pub use block::{MAX_THREADS, physical_block};
pub use converge::converge;
use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Function, InstData};
pub use lock_step::{LockStep, insert_syncs};
pub use names::Names;
pub use offload::{Offloaded, refusal};

/// The reachable instructions.
pub fn instructions(function: &Function) -> impl Iterator<Item = &InstData> {
    let blocks = Cfg::new(function).order().to_vec();
    blocks.into_iter().flat_map(|block| &function.blocks[block].insts).map(|&inst| &function.insts[inst])
}
