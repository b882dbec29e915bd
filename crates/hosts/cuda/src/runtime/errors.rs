//! The runtime's own errors, and each thread's last one.

use std::cell::Cell;
use std::ffi::CStr;

use crate::abi::{Error, Handle, Result, entry};
use crate::driver::context::Context;
use crate::driver::status::{self, NOT_READY, Spelling};

pub const INVALID_CONFIGURATION: Error = Error::new(9);
pub const INVALID_SYMBOL: Error = Error::new(13);
pub const INVALID_MEMCPY_DIRECTION: Error = Error::new(21);
pub const MISSING_CONFIGURATION: Error = Error::new(52);
pub const INVALID_DEVICE_FUNCTION: Error = Error::new(98);

const OWN: &[(Error, &CStr, &CStr)] = &[
    (INVALID_CONFIGURATION, c"cudaErrorInvalidConfiguration", c"invalid configuration argument"),
    (INVALID_SYMBOL, c"cudaErrorInvalidSymbol", c"invalid device symbol"),
    (INVALID_MEMCPY_DIRECTION, c"cudaErrorInvalidMemcpyDirection", c"invalid direction for a copy"),
    (MISSING_CONFIGURATION, c"cudaErrorMissingConfiguration", c"a kernel was called without a launch configuration"),
    (INVALID_DEVICE_FUNCTION, c"cudaErrorInvalidDeviceFunction", c"invalid device function"),
];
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

/// A kernel's fault stays until the device is reset.
fn fault() -> Result {
    Context::named(Handle::NULL).map_or(Ok(()), |context| context.timeline.health())
}

entry!(cudaGetLastError () { LAST.replace(Ok(())).and_then(|()| fault()) });
entry!(cudaPeekAtLastError () { LAST.get().and_then(|()| fault()) });

/// The name and the description.
fn spell(code: u32) -> [*const u8; 2] {
    match (status::spelling(code), OWN.iter().find(|(error, ..)| error.code() == code)) {
        (Some(Spelling { runtime_name, description, .. }), _) => [runtime_name.as_ptr(), description.as_ptr().cast()],
        (None, Some(&(_, name, description))) => [name, description].map(|text| text.as_ptr().cast()),
        (None, None) => [UNRECOGNIZED.as_ptr().cast(); 2],
    }
}

entry!(cudaGetErrorName (code: u32) -> *const u8 { spell(code)[0] });
entry!(cudaGetErrorString (code: u32) -> *const u8 { spell(code)[1] });
