//! The few functions of the ICD loader that we call, as `CL/cl.h` declares them.

#![allow(unsafe_code, non_snake_case)]

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

pub use crosswarp_device::Handle;
use opencl_sys::*;

type In = *const c_void;
type Out = *mut c_void;
/// A `clGet...Info` function.
pub type Query = unsafe extern "C" fn(Handle, u32, usize, Out, *mut usize) -> i32;

// Every call is thread-safe except those that set a kernel's arguments, which we make under a lock.
crosswarp_device::api! {
    "libOpenCL.so.1";
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetPlatformInfo(Handle, u32, usize, Out, *mut usize) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, Out, *mut usize) -> i32;
    clCreateContext(In, u32, *const Handle, In, Out, *mut i32) -> Handle;
    clReleaseContext(Handle) -> i32;
    clCreateCommandQueueWithProperties(Handle, Handle, In, *mut i32) -> Handle;
    clReleaseCommandQueue(Handle) -> i32;
    clSVMAlloc(Handle, u64, usize, u32) -> Out;
    clSVMFree(Handle, Out) -> ();
    clEnqueueSVMMemcpy(Handle, u32, Out, In, usize, u32, In, *mut Handle) -> i32;
    clEnqueueSVMMemFill(Handle, Out, In, usize, usize, u32, In, *mut Handle) -> i32;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, In, Out) -> i32;
    clGetProgramBuildInfo(Handle, Handle, u32, usize, Out, *mut usize) -> i32;
    clReleaseProgram(Handle) -> i32;
    clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    clReleaseKernel(Handle) -> i32;
    clSetKernelArg(Handle, u32, usize, In) -> i32;
    clSetKernelExecInfo(Handle, u32, usize, In) -> i32;
    clEnqueueNDRangeKernel(Handle, Handle, u32, *const usize, *const usize, *const usize, u32, In, *mut Handle) -> i32;
    clGetEventInfo(Handle, u32, usize, Out, *mut usize) -> i32;
    clReleaseEvent(Handle) -> i32;
    clFlush(Handle) -> i32;
    clFinish(Handle) -> i32;
}

impl Api {
    /// The loader, which stays loaded, since drivers have threads of their own.
    pub fn get() -> Result<&'static Self, &'static String> {
        static API: LazyLock<Result<Api, String>> = LazyLock::new(Api::load);
        API.as_ref()
    }
}

/// An object that we must release.
pub struct Owned {
    pub handle: Handle,
    release: unsafe extern "C" fn(Handle) -> i32,
}

impl Owned {
    /// Takes what `make` gives, unless that leaves an error code.
    ///
    /// # Safety
    /// `release` must be the function for that kind of object.
    pub unsafe fn new(
        action: &str,
        release: unsafe extern "C" fn(Handle) -> i32,
        make: impl FnOnce(&mut i32) -> Handle,
    ) -> Result<Self, String> {
        let mut code = 0;
        let handle = make(&mut code);
        check(action, code).map(|()| Self { handle, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: we hold one reference, and this is its function.
        unsafe { (self.release)(self.handle) };
    }
}

pub fn check(action: &str, code: i32) -> Result<(), String> {
    let meaning = match code {
        CL_SUCCESS => return Ok(()),
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => "there is not enough memory",
        CL_OUT_OF_RESOURCES => "the device is out of resources, or a kernel made a bad access",
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => "the group is too large for the device",
        CL_INVALID_GLOBAL_WORK_SIZE => "the grid is too large for the device",
        _ => "the driver reports a failure",
    };
    Err(format!("OpenCL cannot {action}: {meaning} (error {code})"))
}

/// An answer of any length. `ask` takes room, and where to put the size needed.
pub fn answer(ask: impl Fn(usize, Out, *mut usize) -> i32) -> Vec<u8> {
    let mut size = 0;
    ask(0, std::ptr::null_mut(), &raw mut size);
    let mut bytes = vec![0; size];
    ask(size, bytes.as_mut_ptr().cast(), std::ptr::null_mut());
    bytes
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').trim().to_owned()
}

/// A property of a platform, a device or an event. It is empty if the driver does not know it.
///
/// # Safety
/// `query` must be the function for that kind of object, which must be live.
pub unsafe fn property(query: Query, object: Handle, name: u32) -> Vec<u8> {
    // SAFETY: `answer` gives room of the size that it states.
    answer(|size, room, needed| unsafe { query(object, name, size, room, needed) })
}
