//! What each kind of device provides. The public types add names, ownership and the checking of arguments.

mod host;
mod trial;

use std::sync::Arc;

use crosswarp_ir::{Global, Module};
use crosswarp_runtime::{Allocation, Launch, Memory};

use crate::{BufferOptions, DeviceOptions, LoadOptions, Result, RunOptions};

#[derive(Clone, Copy)]
pub enum Open {
    /// There is only one of its kind.
    Only(fn(&DeviceOptions) -> Result<Box<dyn Backend>>),
    /// What follows a colon in the name, or else nothing, picks one.
    Picked(fn(&str, &DeviceOptions) -> Result<Box<dyn Backend>>),
}

/// Every device, by name.
pub const DEVICES: &[(&str, Open)] = &[
    ("cpu", Open::Only(host::open_cpu)),
    ("interp", Open::Only(host::open_interpreter)),
    ("cuda", Open::Only(host::open_cuda)),
    ("opencl", Open::Picked(host::open_opencl)),
];

pub trait Backend: Send + Sync {
    /// One line for people.
    fn description(&self) -> String;

    fn memory(&self) -> &Memory;

    /// Zeroed memory.
    fn allocate(&self, bytes: u64, options: &BufferOptions<'_>) -> Result<Arc<Allocation>>;

    fn load(&self, module: &Arc<Module>, options: &LoadOptions<'_>) -> Result<Box<dyn Loaded>>;
}

/// A module on a device.
pub trait Loaded: Send + Sync {
    /// The memory of a variable that is not in shared memory.
    fn variable(&self, global: Global) -> Option<Arc<Allocation>>;

    /// Refuses a launch whose kernel or shape the device cannot run, without compiling anything.
    fn check(&self, launch: &Launch) -> Result<()>;

    /// Does ahead of time whatever compiling a checked launch needs.
    fn compile(&self, launch: &Launch) -> Result<()>;

    fn run(&self, launch: &Launch, options: &RunOptions) -> Result<()>;
}
