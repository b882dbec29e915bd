//! The driver API of `cuda.h`.

pub mod attributes;
pub mod context;
pub mod copy;
pub mod device;
pub mod event;
pub mod fill;
pub mod function;
pub mod graph;
pub mod image;
pub mod launch;
mod link;
mod lookup;
pub mod memory;
pub mod module;
pub mod occupancy;
pub mod pointer;
pub mod status;
pub mod stream;
pub mod timeline;
mod unsupported;
mod user_object;

pub use self::lookup::{VERSION, cuInit};
use crate::abi::{Result, contain};

/// For every call that must follow `cuInit`.
fn guard(body: impl FnOnce() -> Result) -> Result {
    status::NOT_INITIALIZED.unless(lookup::is_initialized())?;
    contain(status::UNKNOWN, body)
}
