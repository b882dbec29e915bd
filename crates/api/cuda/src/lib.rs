//! NVIDIA's driver and runtime APIs, on the `cpu` device. `crosswarp exec` offers this one library under their names
//! and those of the math libraries.
//!
//! NVIDIA's own runtime needs a private interface of its driver, so it cannot run on ours. The two APIs number their
//! errors alike and share their objects, so a module here has both: `cu` starts the driver's names, and `cuda` the
//! runtime's. What they have in common with HIP is in `crosswarp_api`.

#![allow(non_snake_case, reason = "the names are NVIDIA's")]
#![allow(clippy::too_many_arguments, reason = "so are the signatures")]

mod attributes;
mod call;
mod contexts;
mod copies;
mod device;
mod errors;
mod function;
mod graphs;
mod image;
mod launch;
mod link;
mod lookup;
mod memory;
mod module;
mod occupancy;
mod pointer;
mod properties;
mod registry;
mod streams;
mod symbols;
mod unsupported;

// It only exports functions.
use crosswarp_cuda_libraries as _;
