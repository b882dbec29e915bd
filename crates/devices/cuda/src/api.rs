//! The few functions of the CUDA driver API that we call, as `cuda.h` declares them.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

pub use crosswarp_device::Handle;

#[must_use]
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub c_int);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const NOT_READY: Self = Self(600);
}

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Attribute {
    Multiprocessors = 16,
    ThreadsPerMultiprocessor = 39,
    MajorVersion = 75,
    MinorVersion = 76,
    SharedBytesPerMultiprocessor = 81,
    SharedBytesPerBlock = 97,
    ReservedSharedBytesPerBlock = 111,
}

/// Has the driver's path, for a process in which its name leads to a stand-in.
pub const DRIVER_VARIABLE: &str = "CROSSWARP_NVIDIA_DRIVER";

pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const HOST_ALLOC_DEVICE_MAP: c_uint = 2;
pub const JIT_ERROR_LOG: c_int = 5;
pub const JIT_ERROR_LOG_BYTES: c_int = 6;
pub const FUNCTION_MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
pub const FUNCTION_SHARED_PERCENT: c_int = 9;

crosswarp_device::api! {
    std::env::var_os(DRIVER_VARIABLE).unwrap_or_else(|| "libcuda.so.1".into());
    init = "cuInit"(c_uint) -> Status;
    error_string = "cuGetErrorString"(Status, &mut *const c_char) -> Status;
    driver_version = "cuDriverGetVersion"(&mut c_int) -> Status;
    device = "cuDeviceGet"(&mut c_int, c_int) -> Status;
    device_name = "cuDeviceGetName"(*mut u8, c_int, c_int) -> Status;
    device_attribute = "cuDeviceGetAttribute"(&mut c_int, Attribute, c_int) -> Status;
    device_bytes = "cuDeviceTotalMem_v2"(&mut usize, c_int) -> Status;
    create_context = "cuCtxCreate_v2"(&mut Handle, c_uint, c_int) -> Status;
    destroy_context = "cuCtxDestroy_v2"(Handle) -> Status;
    push_context = "cuCtxPushCurrent_v2"(Handle) -> Status;
    pop_context = "cuCtxPopCurrent_v2"(&mut Handle) -> Status;
    create_stream = "cuStreamCreate"(&mut Handle, c_uint) -> Status;
    query_stream = "cuStreamQuery"(Handle) -> Status;
    await_stream = "cuStreamSynchronize"(Handle) -> Status;
    allocate = "cuMemAlloc_v2"(&mut u64, usize) -> Status;
    allocate_on_host = "cuMemHostAlloc"(&mut u64, usize, c_uint) -> Status;
    free = "cuMemFree_v2"(u64) -> Status;
    free_on_host = "cuMemFreeHost"(u64) -> Status;
    fill = "cuMemsetD8Async"(u64, u8, usize, Handle) -> Status;
    copy_to_device = "cuMemcpyHtoDAsync_v2"(u64, *const u8, usize, Handle) -> Status;
    copy_to_host = "cuMemcpyDtoHAsync_v2"(*mut u8, u64, usize, Handle) -> Status;
    load_module = "cuModuleLoadDataEx"(&mut Handle, *const c_char, c_uint, *mut c_int, *mut usize) -> Status;
    unload_module = "cuModuleUnload"(Handle) -> Status;
    function = "cuModuleGetFunction"(&mut Handle, Handle, *const c_char) -> Status;
    set_function_attribute = "cuFuncSetAttribute"(Handle, c_int, c_int) -> Status;
    resident_groups = "cuOccupancyMaxActiveBlocksPerMultiprocessor"(&mut c_int, Handle, c_int, usize) -> Status;
    launch = "cuLaunchKernel"(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *const *const u64, *const c_void
    ) -> Status;
}

impl Api {
    /// The driver's own words for a failure.
    pub fn check(&self, status: Status) -> Result<(), String> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: on success, `text` is a static C string.
        unsafe {
            Err(match (self.error_string)(status, &mut text) {
                Status::SUCCESS => CStr::from_ptr(text).to_string_lossy().into_owned(),
                _ => format!("CUDA error {}", status.0),
            })
        }
    }

    /// Calls a function for the value that it writes.
    pub fn get<T: Default>(&self, call: impl FnOnce(&mut T) -> Status) -> Result<T, String> {
        let mut value = T::default();
        self.check(call(&mut value)).map(|()| value)
    }
}

/// The C string that the driver has written at the start of `bytes`.
pub fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}
