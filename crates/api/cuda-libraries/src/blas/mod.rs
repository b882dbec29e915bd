//! cuBLAS and cuBLASLt.
//!
//! An exported function checks its arguments, and describes each array as an [`array::Operand`]: where it is, the type
//! of its elements, and its [`layout::Layout`]. Its work in the stream then opens the operands, which checks them
//! against the allocations, and computes in one of four [`number::Number`] types. Reading and writing convert elements
//! and follow layouts, so a routine is written once for all of them.

mod array;
mod call;
mod elementwise;
mod general;
mod givens;
mod handle;
mod layout;
mod level1;
mod level2;
mod level3;
mod lt;
mod lu;
mod number;
mod product;
mod solve;
mod threads;
mod transfers;
mod types;
mod unsupported;

use crosswarp_api::abi::{Error, Result};

use crate::library;

const NOT_INITIALIZED: Error = Error::new(1);
const INVALID_VALUE: Error = Error::new(7);
const MAPPING_ERROR: Error = Error::new(11);
const EXECUTION_FAILED: Error = Error::new(13);
const INTERNAL_ERROR: Error = Error::new(14);
const NOT_SUPPORTED: Error = Error::new(15);

/// Why work in a stream failed: the driver's code, and the reason.
struct Fault(Error, String);

/// What work in a stream gives.
type Outcome<T = ()> = Result<T, Fault>;

fn guard(_: &str, body: impl FnOnce() -> Result) -> Result {
    library::call([NOT_INITIALIZED, INTERNAL_ERROR], body)
}
