//! One device, with its context, its queue and its memory.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use crosswarp_back_opencl::{BUILD_OPTIONS, Hosted};
use crosswarp_ir::Diagnostic;
use crosswarp_runtime::Remote;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use crate::api::{self, Api, Handle, Owned, check};
use crate::choose::{Candidate, PLATFORM_ADVICE, choose};

const MEM_READ_WRITE: u64 = 1;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const KERNEL_EXEC_INFO_SVM_PTRS: u32 = 0x11b6;
const EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11d3;
/// What the runtime promises of an allocation's address. Drivers need not give it.
const ALIGN: u64 = 256;
const LONGEST_SLEEP: Duration = Duration::from_millis(5);
const ABANDONED: &str = "an earlier launch was left running, since OpenCL cannot stop one; open the device again";
static ZERO: u128 = 0;

pub struct OpenClDevice {
    api: &'static Api,
    pub(crate) chosen: Candidate,
    /// `None` once a launch has been left running, since OpenCL cannot stop one. Nothing is freed after that.
    session: Mutex<Option<Session>>,
}

struct Session {
    queue: Owned,
    context: Owned,
    /// The driver's address of each allocation. Any kernel may reach them all.
    allocations: BTreeSet<u64>,
}

pub(crate) struct Code {
    kernel: Owned,
    _program: Owned,
}

pub(crate) enum Argument {
    /// The low bytes of a number.
    Bits(u64, u32),
    /// Local memory of this size.
    Local(u32),
}

/// An NDRange.
pub(crate) struct Range {
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
}

impl OpenClDevice {
    /// Opens a device of a platform that has `platform` in its name, in any letter case. A GPU is preferred.
    pub fn open(platform: &str) -> Result<Self, Diagnostic> {
        let api = Api::get().map_err(|error| {
            let error = std::error::Error::source(error).unwrap_or(error);
            Diagnostic::new(format!("OpenCL's loader, libOpenCL.so.1, cannot be used: {error}"))
                .with_note(
                    "install it: `sudo apt install ocl-icd-libopencl1` on Debian and Ubuntu, `ocl-icd` elsewhere",
                )
                .with_note(format!("it needs a platform too: {PLATFORM_ADVICE}"))
        })?;
        let chosen = choose(api, platform)?;
        // SAFETY: the device is live, the lists are empty, and each object gets its own releasing function.
        let session = unsafe {
            let make = |code: &mut i32| (api.clCreateContext)(null(), 1, &chosen.handle, null(), null_mut(), code);
            let context = Owned::new("open the device", api.clReleaseContext, make).map_err(Diagnostic::new)?;
            let make =
                |code: &mut i32| (api.clCreateCommandQueueWithProperties)(context.handle, chosen.handle, null(), code);
            let queue = Owned::new("make a queue", api.clReleaseCommandQueue, make).map_err(Diagnostic::new)?;
            Session { queue, context, allocations: BTreeSet::new() }
        };
        Ok(Self { api, chosen, session: Mutex::new(Some(session)) })
    }

    pub fn description(&self) -> &str {
        &self.chosen.description
    }

    fn session(&self) -> Result<MappedMutexGuard<'_, Session>, String> {
        MutexGuard::try_map(self.session.lock(), Option::as_mut).map_err(|_| ABANDONED.into())
    }

    pub(crate) fn compile(&self, text: &str) -> Result<Code, String> {
        let (api, device, context) = (self.api, self.chosen.handle, self.session()?.context.handle);
        let c_string = |text: String| CString::new(text).map_err(|error| error.to_string());
        // Some drivers print their warnings.
        let (options, entry) = (c_string(format!("{BUILD_OPTIONS} -w"))?, c_string(Hosted::ENTRY.into())?);
        // SAFETY: the context lives as long as `self`, and each pointer is to as much as the call is told.
        unsafe {
            let make = |code: &mut i32| (api.clCreateProgramWithSource)(context, 1, &text.as_ptr(), &text.len(), code);
            let program = Owned::new("take the program", api.clReleaseProgram, make)?;
            let code = (api.clBuildProgram)(program.handle, 1, &device, options.as_ptr(), null(), null_mut());
            check("build the program", code).map_err(|why| {
                let ask = |size, room, needed| {
                    (api.clGetProgramBuildInfo)(program.handle, device, PROGRAM_BUILD_LOG, size, room, needed)
                };
                format!("{why}\n{}", api::text(&api::answer(ask)))
            })?;
            let make = |code: &mut i32| (api.clCreateKernel)(program.handle, entry.as_ptr(), code);
            Ok(Code { kernel: Owned::new("find the kernel", api.clReleaseKernel, make)?, _program: program })
        }
    }

    /// Runs a kernel to its end, unless `gives_up` says so first.
    pub(crate) fn run(
        &self,
        code: &Code,
        args: &[Argument],
        range: &Range,
        gives_up: &dyn Fn() -> bool,
    ) -> Result<(), String> {
        let mut session = self.session.lock();
        let event = self.enqueue(session.as_ref().ok_or(ABANDONED)?, code.kernel.handle, args, range)?;
        let start = Instant::now();
        loop {
            // SAFETY: this is a live event.
            let status =
                unsafe { api::property(self.api.clGetEventInfo, event.handle, EVENT_COMMAND_EXECUTION_STATUS) };
            let status = i32::from_ne_bytes(status.try_into().map_err(|_| "OpenCL has lost the launch")?);
            if status <= 0 {
                return check("run the kernel", status);
            }
            if gives_up() {
                std::mem::forget(session.take());
                return Ok(());
            }
            // Waking is then late by a small part of the time taken.
            match start.elapsed() / 64 {
                sleep if sleep < Duration::from_micros(50) => std::thread::yield_now(),
                sleep => std::thread::sleep(sleep.min(LONGEST_SLEEP)),
            }
        }
    }

    fn enqueue(&self, session: &Session, kernel: Handle, args: &[Argument], range: &Range) -> Result<Owned, String> {
        let (api, queue) = (self.api, session.queue.handle);
        let reachable: Vec<u64> = session.allocations.iter().copied().collect();
        let [offset, global, local] = [&range.offset, &range.global, &range.local].map(|sizes| sizes.as_ptr());
        // SAFETY: the session's lock is held, and each pointer is to as much as the call is told. What the kernel then
        // accesses is its own affair, as with any use of OpenCL.
        unsafe {
            for (index, arg) in (0..).zip(args) {
                let (size, value) = match arg {
                    Argument::Bits(bits, bytes) => (*bytes.min(&8), std::ptr::from_ref(bits).cast()),
                    Argument::Local(bytes) => (*bytes, null()),
                };
                check("pass an argument", (api.clSetKernelArg)(kernel, index, size as usize, value))?;
            }
            if !reachable.is_empty() {
                let (size, list) = (size_of_val(&reachable[..]), reachable.as_ptr().cast());
                check("pass the buffers", (api.clSetKernelExecInfo)(kernel, KERNEL_EXEC_INFO_SVM_PTRS, size, list))?;
            }
            let event = Owned::new("launch the kernel", api.clReleaseEvent, |code| {
                let mut event = Handle::NULL;
                *code = (api.clEnqueueNDRangeKernel)(queue, kernel, 3, offset, global, local, 0, null(), &mut event);
                event
            })?;
            check("launch the kernel", (api.clFlush)(queue)).map(|()| event)
        }
    }

    /// # Safety
    /// Each address has so many bytes of the host's memory or of an allocation.
    unsafe fn copy(&self, to: *mut c_void, from: *const c_void, bytes: usize) -> Result<(), String> {
        let queue = &self.session()?.queue;
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the call blocks until the copy is done.
        check("copy", unsafe { (self.api.clEnqueueSVMMemcpy)(queue.handle, 1, to, from, bytes, 0, null(), null_mut()) })
    }
}

impl Remote for OpenClDevice {
    fn allocate(&self, bytes: u64) -> Result<u64, String> {
        let (api, mut session) = (self.api, self.session()?);
        let (context, queue) = (session.context.handle, session.queue.handle);
        let size = bytes.checked_next_multiple_of(ALIGN).and_then(|size| size.checked_add(ALIGN));
        let size = size.ok_or("no device has so much memory")? as usize;
        // SAFETY: the handles are live, and what is filled has just been allocated.
        unsafe {
            let start = (api.clSVMAlloc)(context, MEM_READ_WRITE, size, 0);
            if start.is_null() {
                return Err("the OpenCL device has no room for it".into());
            }
            let zero = (&raw const ZERO).cast();
            let code = (api.clEnqueueSVMMemFill)(queue, start, zero, size_of_val(&ZERO), size, 0, null(), null_mut());
            let cleared = check("clear it", code).and_then(|()| check("clear it", (api.clFinish)(queue)));
            cleared.inspect_err(|_| (api.clSVMFree)(context, start))?;
            session.allocations.insert(start as u64);
            Ok((start as u64).next_multiple_of(ALIGN))
        }
    }

    fn free(&self, address: u64) {
        let Ok(mut session) = self.session() else { return };
        if let Some(&start) = session.allocations.range(..=address).next_back() {
            session.allocations.remove(&start);
            // SAFETY: it is ours, and no command is running, as each holds the lock until it ends.
            unsafe { (self.api.clSVMFree)(session.context.handle, start as *mut c_void) };
        }
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), String> {
        // SAFETY: the runtime has checked that the range lies in an allocation.
        unsafe { self.copy(bytes.as_mut_ptr().cast(), address as *const c_void, bytes.len()) }
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), String> {
        // SAFETY: as in `read`.
        unsafe { self.copy(address as *mut c_void, bytes.as_ptr().cast(), bytes.len()) }
    }
}
