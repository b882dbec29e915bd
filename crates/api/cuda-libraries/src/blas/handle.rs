//! Handles and their settings, versions, and the names of statuses.

use std::ffi::{CStr, c_char};

use parking_lot::Mutex;

use crosswarp_api::abi::{Error, Handle, Object, Out, Result};
use crosswarp_api::context::Context;
use crosswarp_api::{export, exports};

use super::{INVALID_VALUE, NOT_INITIALIZED, guard};
use crate::library::{StreamHandle, Version};

/// A `cublasHandle_t`, which programs also use as a `cublasLtHandle_t`.
pub type BlasHandle = Handle<Mutex<State>>;

/// Only the stream and the pointer mode change what a routine does.
#[derive(Clone, Copy)]
pub struct State {
    pub stream: StreamHandle,
    pointer_mode: u32,
    atomics_mode: u32,
    math_mode: u32,
    sm_count_target: u32,
    emulation_strategy: u32,
}

impl State {
    pub const fn has_device_scalars(&self) -> bool {
        self.pointer_mode == 1
    }
}

impl Object for State {
    const INVALID: Error = NOT_INITIALIZED;
}

/// A math mode is a combination of flags.
const MATH_FLAGS: u32 = 31;

fn create(out: Out<BlasHandle>) -> Result {
    Context::current().or(Err(NOT_INITIALIZED))?;
    let stream = StreamHandle::NULL;
    let state =
        State { stream, pointer_mode: 0, atomics_mode: 0, math_mode: 0, sm_count_target: 0, emulation_strategy: 0 };
    out.make(|| Ok(Handle::new(Mutex::new(state)))).or(Err(INVALID_VALUE))
}

exports! {
    cublasCreate_v2 cublasLtCreate (out: Out<BlasHandle>) => create(out);
    cublasDestroy_v2 (handle: BlasHandle) => handle.remove().map(drop);
    cublasLtDestroy (handle: BlasHandle) => handle.remove().map(drop).or(Err(INVALID_VALUE));
    cublasSetWorkspace_v2 (handle: BlasHandle) => handle.get().map(drop);
}

macro_rules! settings {
    ($($get:ident $set:ident ($field:ident: $ty:ty) => $is_valid:expr;)*) => {$(
        exports! {
            $get (handle: BlasHandle, out: Out<$ty>) => out.put(handle.get()?.lock().$field).or(Err(INVALID_VALUE));
            $set (handle: BlasHandle, $field: $ty) => {
                let state = handle.get()?;
                INVALID_VALUE.unless($is_valid).map(|()| state.lock().$field = $field)
            };
        }
    )*};
}

settings! {
    cublasGetStream_v2 cublasSetStream_v2 (stream: StreamHandle) => true;
    cublasGetPointerMode_v2 cublasSetPointerMode_v2 (pointer_mode: u32) => pointer_mode <= 1;
    cublasGetAtomicsMode cublasSetAtomicsMode (atomics_mode: u32) => atomics_mode <= 1;
    cublasGetMathMode cublasSetMathMode (math_mode: u32) => math_mode <= MATH_FLAGS;
    cublasGetSmCountTarget cublasSetSmCountTarget (sm_count_target: u32) => sm_count_target.cast_signed() >= 0;
    cublasGetEmulationStrategy cublasSetEmulationStrategy (emulation_strategy: u32) => emulation_strategy <= 2;
}

/// Exports what tells a release's version, with `$suffix` after each name.
macro_rules! versions {
    ($suffix:literal, $major:literal, $minor:literal, $patch:literal) => {
        versions!(@library "cublas", $suffix, $major, $minor, $patch);
        versions!(@library "cublasLt", $suffix, $major, $minor, $patch);
        export!(concat!("cublasLtGetVersion", $suffix), () -> usize, 10000 * $major + 100 * $minor + $patch);
        export!(concat!("cublasGetVersion_v2", $suffix), (handle: BlasHandle, out: Out<i32>) -> Result,
            out.put(10000 * $major + 100 * $minor + $patch).or(Err(INVALID_VALUE)));
    };
    (@library $library:literal, $suffix:literal, $major:literal, $minor:literal, $patch:literal) => {
        export!(concat!($library, "GetCudartVersion", $suffix), () -> usize, 1000 * $major + 10 * $minor);
        export!(concat!($library, "GetProperty", $suffix), (property: u32, out: Out<i32>) -> Result,
            Version([$major, $minor, $patch]).property(property).and_then(|it| out.put(it).ok()).ok_or(INVALID_VALUE));
    };
}
versions!("", 13, 3, 0);
versions!("_r12", 12, 9, 2);

/// A status's name and its description.
fn describe(status: u32) -> [*const c_char; 2] {
    let texts: [&CStr; 2] = match status {
        0 => [c"CUBLAS_STATUS_SUCCESS", c"success"],
        1 => [c"CUBLAS_STATUS_NOT_INITIALIZED", c"the library was not initialized"],
        3 => [c"CUBLAS_STATUS_ALLOC_FAILED", c"memory could not be allocated"],
        7 => [c"CUBLAS_STATUS_INVALID_VALUE", c"an argument has an invalid value"],
        8 => [c"CUBLAS_STATUS_ARCH_MISMATCH", c"the device lacks a feature that the function needs"],
        11 => [c"CUBLAS_STATUS_MAPPING_ERROR", c"the device's memory could not be reached"],
        13 => [c"CUBLAS_STATUS_EXECUTION_FAILED", c"the function's work failed on the device"],
        14 => [c"CUBLAS_STATUS_INTERNAL_ERROR", c"the library had an internal error"],
        15 => [c"CUBLAS_STATUS_NOT_SUPPORTED", c"the function or its arguments are not supported"],
        16 => [c"CUBLAS_STATUS_LICENSE_ERROR", c"the function needs a licence"],
        _ => [c"<unknown>"; 2],
    };
    texts.map(CStr::as_ptr)
}

export!("cublasGetStatusName", (status: u32) -> *const c_char, describe(status)[0]);
export!("cublasLtGetStatusName", (status: u32) -> *const c_char, describe(status)[0]);
export!("cublasGetStatusString", (status: u32) -> *const c_char, describe(status)[1]);
export!("cublasLtGetStatusString", (status: u32) -> *const c_char, describe(status)[1]);
