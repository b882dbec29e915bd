//! Prints the IR as OpenCL C that needs no sub-groups.
//!
//! `lower` rewrites a kernel until OpenCL C can say each instruction, and `print` spells it. [`translate`] gives a
//! program that stands alone. [`host`] gives one kernel for a host that owns its variables and reads its log.

#![forbid(unsafe_code)]

mod hosted;
mod identifiers;
mod lower;
mod print;
mod standalone;
mod variables;

pub use crosswarp_back_gpu::Request;
pub use hosted::{Extra, Hosted, host, log};
pub use standalone::{Entry, Translation, translate};

/// What every program must be built with. Without it, `float` division and square root may be inexact.
pub const BUILD_OPTIONS: &str = "-cl-fp32-correctly-rounded-divide-sqrt";
