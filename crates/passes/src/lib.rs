//! Transformations of the IR that serve every back end.
//!
//! A back end calls [`flatten`], [`specialize`] and [`optimize`], in that order. Every pass is deterministic, takes
//! time close to linear, and keeps each result, each fault and each meeting of lanes of a kernel.

#![forbid(unsafe_code)]

mod compact;
mod counter;
mod edit;
mod effects;
mod expand_floats;
mod facts;
mod flatten;
mod fold_tables;
mod fuse;
mod hoist;
mod merge_loads;
mod optimize;
mod promote_slots;
mod ranges;
mod resolve_spaces;
mod rotate;
mod simplify;
mod specialize;
mod spill;
mod split_access;
mod unroll;

pub use compact::compact;
pub use counter::{Counter, induction, plus_constant};
pub use expand_floats::{expand_floats, expand_floats_except};
pub use facts::Facts;
pub use flatten::{InlineBudget, flatten, flatten_with_stack, inline_calls, inline_cost};
pub use fold_tables::fold_tables;
pub use fuse::fuse;
pub use hoist::hoist;
pub use merge_loads::merge_loads;
pub use optimize::optimize;
pub use promote_slots::promote_slots;
pub use ranges::{Known, Ranges};
pub use resolve_spaces::resolve_spaces;
pub use rotate::rotate;
pub use simplify::{remove_dead_code, remove_redundant_params, simplify, straighten};
pub use specialize::specialize;
pub use split_access::split_generic;
pub use unroll::{unroll, unroll_partly};
