//! Facts about a function's control flow. Each holds until the function's edges change.
//!
//! They are here because the verifier, SSA construction and the IR's own meaning need them. Every other question about
//! a function is answered in `crosswarp-analysis`.

mod cfg;
mod dominators;
mod loops;
mod nesting;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopData, Loops};
pub use nesting::{LOOP_DEPTH, check_nesting};
