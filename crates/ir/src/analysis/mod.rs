//! Facts about a function's control flow. Each holds until the function's edges change.

mod cfg;
mod dominators;
mod loops;
mod nesting;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopData, Loops};
pub use nesting::{LOOP_DEPTH, check_nesting};
