//! The [`Pipeline`] that runs every transformation of the IR, and the passes that serve every back end.
//!
//! A back end calls [`flatten`], [`specialize`] and [`optimize`], in that order. Each of these passes is deterministic,
//! takes time close to linear, and keeps a kernel's results, its faults, and which lanes run together.
//!
//! # Writing a pass
//!
//! Give it a name in [`Pass`], and run it with [`Pipeline::run`]. The passes of this crate do that themselves, so they
//! are simply called. A printer is a [`Pipeline::stage`]. Put [`Pipeline::compile`] around all work on a kernel.
//!
//! ```
//! use crosswarp_ir::{OrBug, parse};
//! use crosswarp_passes::{Target, Facts, Pass, Pipeline, flatten, optimize};
//!
//! let module = parse("k.cwir", "kernel @k() {\n return\n}")?;
//! let (id, kernel) = module.kernels.iter().next().unwrap();
//! let error = Pipeline::compile(&kernel.name, || {
//!     let mut function = flatten(&module, id, Target::CPU);
//!     optimize(&mut function, &Facts::new(&module, id));
//!     Ok(Pipeline::run(Pass::Hoist, &mut function, |function| *function.params().first().or_bug("no parameter")))
//! });
//! assert_eq!(error.unwrap_err().message, "internal error in pass `hoist` for kernel `k`: no parameter");
//! # Ok::<(), crosswarp_ir::Diagnostic>(())
//! ```
//!
//! # Broken invariants
//!
//! Never substitute a value. [`bug!`](crosswarp_ir::bug), [`or_bug`](crosswarp_ir::OrBug::or_bug) and any panic unwind
//! to [`Pipeline::compile`]. Its diagnostic reaches the user as `ErrorKind::Internal`, even if it is passed on as a
//! refusal. Reading a module is caught likewise. For other work there is [`catch_bug`](crosswarp_ir::catch_bug).
//!
//! # Verifying and dumping
//!
//! Debug builds verify the function after each pass, and blame the pass for invalid IR. `CROSSWARP_DUMP=all`, or a list
//! such as `CROSSWARP_DUMP=flatten,unroll`, prints the function to standard error after those passes, and makes a
//! release build verify too.

#![forbid(unsafe_code)]

mod compact;
mod expand_floats;
mod expand_matrices;
mod flatten;
mod fold_tables;
mod fuse;
mod hoist;
mod merge_loads;
mod merge_values;
mod optimize;
mod pipeline;
mod predicate_stores;
mod promote_accesses;
mod promote_slots;
mod resolve_spaces;
mod rotate;
mod simplify;
mod specialize;
mod spill;
mod split_access;
mod unroll;

pub use compact::compact;
pub use crosswarp_analysis::Facts;
pub use expand_floats::{expand_floats, expand_floats_except};
pub use expand_matrices::{Checking, expand_matrices};
pub use flatten::{InlineBudget, Target, flatten, inline_calls, inline_cost};
pub use fold_tables::fold_tables;
pub use fuse::fuse;
pub use hoist::hoist;
pub use merge_loads::merge_loads;
pub use merge_values::merge_values;
pub use optimize::optimize;
pub use pipeline::{DUMP_VARIABLE, Pass, Pipeline};
pub use predicate_stores::predicate_stores;
pub use promote_accesses::promote_accesses;
pub use promote_slots::{promote_initialised_slots, promote_slots};
pub use resolve_spaces::resolve_spaces;
pub use rotate::rotate;
pub use simplify::{remove_dead_code, remove_dead_code_with, remove_redundant_params, simplify, straighten};
pub use specialize::specialize;
pub use spill::{spill, spill_to_variables};
pub use split_access::split_generic;
pub use unroll::{unroll, unroll_partly};
