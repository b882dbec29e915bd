//! Calls that a binding such as pyopencl cannot make. They go through the dispatch table, as the loader's do.

#![allow(unsafe_code, clippy::unwrap_used)]

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use opencl_sys::cl_icd::_cl_icd_dispatch as Table;
use opencl_sys::*;

/// Calls an entry of the table that `handle` points to.
macro_rules! call {
    ($handle:expr => $name:ident($($argument:expr),*)) => {
        // SAFETY: every handle has a table, and the tests pass valid pointers wherever a pointer is no handle.
        unsafe { (**$handle.cast::<*const Table>()).$name.unwrap()($($argument),*) }
    };
}

/// A new context, and its device.
fn context() -> (cl_context, cl_device_id) {
    let (mut platform, mut device) = (null_mut(), null_mut());
    // SAFETY: there is room for one platform.
    assert_eq!(unsafe { crosswarp_opencl::clIcdGetPlatformIDsKHR(1, &mut platform, null_mut()) }, CL_SUCCESS);
    assert_eq!(call!(platform => clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut())), CL_SUCCESS);
    (call!(device => clCreateContext(null(), 1, &device, None, null_mut(), null_mut())), device)
}

fn buffer(context: cl_context) -> cl_mem {
    call!(context => clCreateBuffer(context, 0, 256, null_mut(), null_mut()))
}

fn kernel(context: cl_context, source: &CStr) -> cl_kernel {
    let program = call!(context => clCreateProgramWithSource(context, 1, &mut source.as_ptr(), null(), null_mut()));
    assert_eq!(call!(program => clBuildProgram(program, 0, null(), null(), None, null_mut())), CL_SUCCESS);
    call!(program => clCreateKernel(program, c"k".as_ptr(), null_mut()))
}

#[test]
fn a_wrong_handle_is_an_error() {
    let (context, device) = context();
    let queue = call!(context => clCreateCommandQueue(context, device, 0, null_mut()));
    let kernel = kernel(context, c"kernel void k(global int *p) { *p = 1; }");
    let released = buffer(context);
    assert_eq!(call!(kernel => clSetKernelArg(kernel, 0, 8, (&raw const released).cast())), CL_SUCCESS);
    assert_eq!(call!(released => clReleaseMemObject(released)), CL_SUCCESS);
    assert_eq!(call!(queue => clEnqueueTask(queue, kernel, 0, null(), null_mut())), CL_INVALID_KERNEL_ARGS);

    for wrong in [released, context, 0x1230 as cl_mem] {
        assert_eq!(call!(released => clReleaseMemObject(wrong)), CL_INVALID_MEM_OBJECT);
        assert_eq!(call!(kernel => clSetKernelArg(kernel, 0, 8, (&raw const wrong).cast())), CL_INVALID_MEM_OBJECT);
        assert_eq!(
            call!(queue => clEnqueueMarkerWithWaitList(queue, 1, &wrong, null_mut())),
            CL_INVALID_EVENT_WAIT_LIST
        );
        assert_eq!(call!(queue => clFinish(wrong)), CL_INVALID_COMMAND_QUEUE);
        let name = c"clIcdGetPlatformIDsKHR".as_ptr();
        assert!(call!(queue => clGetExtensionFunctionAddressForPlatform(wrong, name)).is_null());
    }
}

#[test]
fn objects_last_while_a_command_needs_them() {
    static ENDED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    extern "C" fn note(_: *mut c_void, number: *mut c_void) {
        ENDED.lock().unwrap().push(number.addr());
    }
    let (context, device) = context();
    let (queue, buffer) = (call!(context => clCreateCommandQueue(context, device, 0, null_mut())), buffer(context));
    for number in [1_usize, 2] {
        assert_eq!(call!(buffer => clSetMemObjectDestructorCallback(buffer, Some(note), number as _)), CL_SUCCESS);
    }
    let gate = call!(context => clCreateUserEvent(context, null_mut()));
    let pattern = c"".as_ptr().cast();
    assert_eq!(
        call!(queue => clEnqueueFillBuffer(queue, buffer, pattern, 1, 0, 256, 1, &gate, null_mut())),
        CL_SUCCESS
    );
    assert_eq!(call!(buffer => clReleaseMemObject(buffer)), CL_SUCCESS);
    assert_eq!(call!(context => clReleaseContext(context)), CL_SUCCESS);
    assert_eq!(*ENDED.lock().unwrap(), [0; 0]);

    assert_eq!(call!(gate => clSetUserEventStatus(gate, CL_COMPLETE)), CL_SUCCESS);
    assert_eq!(call!(queue => clFinish(queue)), CL_SUCCESS);
    assert_eq!(*ENDED.lock().unwrap(), [2, 1]);
    // A binding retains what a query gives it, though the program has let go.
    assert_eq!(call!(context => clRetainContext(context)), CL_SUCCESS);
}

#[test]
fn threads_share_an_in_order_queue() {
    let (context, device) = context();
    let (queue, count) = (call!(context => clCreateCommandQueue(context, device, 0, null_mut())), buffer(context));
    let kernel = kernel(context, c"kernel void k(global int *count) { ++*count; }");
    assert_eq!(call!(kernel => clSetKernelArg(kernel, 0, 8, (&raw const count).cast())), CL_SUCCESS);
    let handles = [queue, kernel, count].map(|handle| handle as usize);
    let launch_and_read = |launches: u32| {
        let ([queue, kernel, count], mut seen) = (handles.map(|handle| handle as *mut c_void), 0_u32);
        for _ in 0..launches {
            assert_eq!(call!(queue => clEnqueueTask(queue, kernel, 0, null(), null_mut())), CL_SUCCESS);
        }
        let to = (&raw mut seen).cast();
        assert_eq!(call!(queue => clEnqueueReadBuffer(queue, count, 1, 0, 4, to, 0, null(), null_mut())), CL_SUCCESS);
        seen
    };
    let work = || (1..=100).for_each(|round| assert!(launch_and_read(5) >= 5 * round));
    std::thread::scope(|scope| {
        // Only those with a large stack run the commands that they wait for.
        for stack_bytes in [256 << 10, 256 << 10, 8 << 20, 8 << 20] {
            std::thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, work).unwrap();
        }
    });
    assert_eq!(launch_and_read(0), 2000);
}

#[test]
fn what_is_absent_says_so() {
    let (context, mut code) = (context().0, CL_SUCCESS);
    assert!(call!(context => clCreatePipe(context, 0, 4, 4, null(), &mut code)).is_null());
    assert_eq!(code, CL_INVALID_OPERATION);
    assert_eq!(call!(context => clRetainSampler(context)), CL_INVALID_SAMPLER);
}
