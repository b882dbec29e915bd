//! Prints the IR as NVIDIA PTX.
//!
//! `lower` rewrites a kernel until each instruction is one that PTX has, and `print` spells those. [`translate`] gives
//! a module that stands alone. [`host`] gives one kernel for a host that owns its variables and serves it.

#![forbid(unsafe_code)]

mod hosted;
mod lower;
pub mod mailbox;
mod print;
mod standalone;
mod variables;

pub use crosswarp_back_gpu::{LaunchShape, Request};
pub use hosted::{Hosted, Hosting, host};
pub use standalone::{Entry, Translation, translate};

/// The oldest architecture that schedules the threads of a warp independently, which waiting needs.
pub const OLDEST_ARCHITECTURE: u32 = 70;
/// Nothing newer has an instruction that we use.
const NEWEST_ARCHITECTURE: u32 = 80;
const WARP: u32 = 32;

fn header(architecture: u32) -> String {
    let target = if architecture < NEWEST_ARCHITECTURE { OLDEST_ARCHITECTURE } else { NEWEST_ARCHITECTURE };
    format!(".version 7.8\n.target sm_{target}\n.address_size 64\n")
}
