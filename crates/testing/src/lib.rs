//! Random kernels and comparisons between devices, for tests.
//!
//! A seed gives a [`Case`]: a kernel with its launch and buffers. The kernel ends, does not fault and has no race,
//! and its results depend neither on NaN bits, nor on uninitialised values, nor on an order of threads that the IR
//! leaves open. So every device, and every pass, must give exactly the interpreter's bytes. In [`faulting_cases`]
//! one thread may fault, and a device must then report the interpreter's fault.
//!
//! ```
//! use crosswarp_testing::{cases, check_pass};
//!
//! check_pass(cases(0..3), |_case, _module| { /* Change the module. */ }).unwrap();
//! ```
//!
//! A failure is cut down to the statements that it needs, and is printed as a file for [`regressions`]. Set
//! `CROSSWARP_SEEDS` to `17` or `0..5000` to run other seeds than a test names.

#![forbid(unsafe_code)]

mod case;
mod check;
mod generate;
mod operands;
mod regression;
mod snapshots;

pub use case::{Argument, Buffer, Case, Outcome};
pub use check::{Failure, cases, cases_with, check, check_device, check_pass, faulting_cases, seeds};
pub use generate::{Feature, Recipe};
pub use operands::{FLOAT_TYPES, INT_TYPES, ROUNDINGS, random_bits};
pub use regression::regressions;
pub use snapshots::{check_snapshots, check_snapshots_of};
