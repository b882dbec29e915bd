//! The common part of the runtime API of `cuda_runtime_api.h`, as calls of the driver API.
//!
//! NVIDIA's own runtime needs a private interface of its driver, so it cannot run on ours. The two APIs number their
//! errors alike, and share their streams, events and graphs.

mod device;
mod errors;
mod kernels;
mod memory;
mod properties;
mod registry;
mod streams;
mod unsupported;

use crate::abi::{Result, contain};
use crate::driver::{context, cuInit, status};

/// Gives the calling thread a context, if it has none.
pub fn enter() -> Result {
    cuInit(0)?;
    context::adopt_primary()
}

fn guard(body: impl FnOnce() -> Result) -> Result {
    errors::remember(enter().and_then(|()| contain(status::UNKNOWN, body)))
}

/// Exports functions that take the same arguments as one of the driver's. A second name is for per-thread streams.
macro_rules! forward {
    ($($name:ident $(, $per_thread:ident)? = $($target:ident)::+ ($($arg:ident: $ty:ty),*);)*) => {
        $crate::abi::entries!($($(#[per_thread($per_thread)])? fn $name($($arg: $ty),*) { $($target)::+($($arg),*) })*);
    };
}
use forward;
