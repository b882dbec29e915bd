//! Facts about a function's control flow. Each holds until the function's edges change.

mod cfg;
mod dominators;
mod loops;
mod nesting;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopData, Loops};
pub(crate) use nesting::cycle_around_levels;
