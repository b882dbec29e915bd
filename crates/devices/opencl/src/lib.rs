//! Runs kernels on an OpenCL platform, through the ICD loader, which is loaded at run time.
//!
//! Buffers are shared virtual memory, so that their addresses can be stored and computed with. That memory is a
//! [`Remote`](crosswarp_runtime::Remote), so variables and faults are the runtime's own. A kernel that launches others
//! is interpreted on the host, and its children run on the device.

mod api;
mod choose;
mod device;
mod log;
mod program;

pub use device::OpenClDevice;
pub use program::OpenClProgram;
