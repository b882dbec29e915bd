//! The few functions of the ICD loader that we call, as `CL/cl.h` declares them.

#![allow(unsafe_code, non_snake_case)]

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// Any object of OpenCL's.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

// SAFETY: every call is thread-safe except those that set a kernel's arguments, which we make under a lock.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

type In = *const c_void;
type Out = *mut c_void;
/// A `clGet...Info` function.
pub type Query = unsafe extern "system" fn(Handle, u32, usize, Out, *mut usize) -> i32;

macro_rules! api {
    ($($name:ident($($arg:ty),*) -> $result:ty;)*) => {
        pub struct Api {
            _library: Library,
            $(pub $name: unsafe extern "system" fn($($arg),*) -> $result,)*
        }

        impl Api {
            fn load() -> Result<Self, libloading::Error> {
                // SAFETY: the loader's initialisers do nothing to us, and the types are those of its header.
                unsafe {
                    let library = Library::new("libOpenCL.so.1")?;
                    Ok(Self { $($name: *library.get(stringify!($name))?,)* _library: library })
                }
            }
        }
    };
}

api! {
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
    pub fn get() -> Result<&'static Self, &'static libloading::Error> {
        static API: LazyLock<Result<Api, libloading::Error>> = LazyLock::new(Api::load);
        API.as_ref()
    }
}

/// An object that we must release.
pub struct Owned {
    pub handle: Handle,
    release: unsafe extern "system" fn(Handle) -> i32,
}

impl Owned {
    /// Takes what `make` gives, unless that leaves an error code.
    ///
    /// # Safety
    /// `release` must be the function for that kind of object.
    pub unsafe fn new(
        action: &str,
        release: unsafe extern "system" fn(Handle) -> i32,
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
        0 => return Ok(()),
        -4 | -6 => "there is not enough memory",
        -5 => "the device is out of resources, or a kernel made a bad access",
        -54 | -55 => "the group is too large for the device",
        -63 => "the grid is too large for the device",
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
