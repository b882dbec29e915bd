//! Runs kernels on an NVIDIA GPU, through its driver, which is loaded at run time.
//!
//! The GPU's memory is a [`Remote`](crosswarp_runtime::Remote), so variables, the heap, services and faults are the
//! runtime's own. A running thread reaches them through a [`mailbox`](crosswarp_back_ptx::mailbox). A kernel that waits
//! for the grids that it launches is interpreted on the host, since current GPUs do not allow that wait.

mod api;
mod gpu;
mod launch;
mod occupancy;
mod program;

pub use crate::api::DRIVER_VARIABLE;
pub use gpu::Gpu;
pub use program::CudaProgram;
