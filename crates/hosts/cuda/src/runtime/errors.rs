//! The runtime's own errors, and each thread's last one.

use std::cell::Cell;
use std::ffi::CStr;

use crate::abi::{Result, entry};
use crate::driver::status::{self, NOT_READY, Spelling};

const UNRECOGNIZED: &CStr = c"unrecognized error code";

thread_local! {
    static LAST: Cell<Result> = const { Cell::new(Ok(())) };
}

pub fn remember(outcome: Result) -> Result {
    if outcome.is_err_and(|error| error != NOT_READY) {
        LAST.set(outcome);
    }
    outcome
}

entry!(cudaGetLastError () { LAST.replace(Ok(())) });
entry!(cudaPeekAtLastError () { LAST.get() });

/// The name and the description.
fn spell(code: u32) -> [*const u8; 2] {
    match status::spelling(code) {
        Some(Spelling { runtime_name, description, .. }) => [runtime_name.as_ptr(), description.as_ptr().cast()],
        None => [UNRECOGNIZED.as_ptr().cast(); 2],
    }
}

entry!(cudaGetErrorName (code: u32) -> *const u8 { spell(code)[0] });
entry!(cudaGetErrorString (code: u32) -> *const u8 { spell(code)[1] });
