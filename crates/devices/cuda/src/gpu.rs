//! A context of our own on the first GPU, with its memory and its code.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use crosswarp_back_ptx::{Hosted, OLDEST_ARCHITECTURE, mailbox};
use crosswarp_ir::{Diagnostic, Space};
use crosswarp_runtime::Remote;
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};
use rustc_hash::FxHashMap;

use crate::api::{self, Api, Attribute, Handle, Status};

/// The first CUDA release that reads the PTX that we write, as the driver numbers it.
const OLDEST_DRIVER: i32 = 11_080;
/// Small reads fetch this much, which every allocation is a multiple of.
const LINE_BYTES: usize = 256;
const MAX_LINES: usize = 1 << 16;

pub struct Gpu {
    pub(crate) api: Api,
    context: Handle,
    pub(crate) kernels: Handle,
    copies: Handle,
    pub(crate) mailbox: mailbox::Addresses,
    pub(crate) limits: Limits,
    description: String,
    /// Held while a kernel runs, and for the calls that would wait for one.
    busy: ReentrantMutex<()>,
    /// What is to be released once no kernel runs.
    garbage: Mutex<Vec<Resource>>,
    /// Copies of memory, since services and the interpreter read a few bytes at a time.
    lines: Mutex<FxHashMap<u64, [u8; LINE_BYTES]>>,
    /// The end of each allocation in the host's memory, by its start.
    on_host: Mutex<BTreeMap<u64, u64>>,
    lost: OnceLock<Loss>,
}

pub(crate) struct Limits {
    pub architecture: u32,
    pub shared_bytes: u32,
    pub multiprocessor_shared_bytes: u32,
    /// The shared memory that the driver adds to each group.
    pub reserved_shared_bytes: u32,
    /// The stack that every resident thread can have in a quarter of the memory.
    pub stack_bytes: u32,
}

/// Why a context cannot be used any more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    Faulted,
    Abandoned,
}

enum Resource {
    Memory(u64),
    HostMemory(u64),
    Module(Handle),
}

/// A kernel that the driver has compiled.
pub(crate) struct Code {
    gpu: Arc<Gpu>,
    module: Handle,
    pub function: Handle,
}

impl Gpu {
    /// Says what is missing if there is no driver or no suitable GPU.
    pub fn open() -> Result<Self, Diagnostic> {
        let api = Api::load().map_err(|why| {
            let advice = "`cuda` needs an NVIDIA GPU and its driver, but no CUDA toolkit";
            Diagnostic::new(format!("cannot load NVIDIA's driver: {why}")).with_note(advice)
        })?;
        Self::with_api(api).map_err(|why| Diagnostic::new(format!("cannot use NVIDIA's driver: {why}")))
    }

    fn with_api(api: Api) -> Result<Self, String> {
        // SAFETY: each call gets handles that earlier ones gave, and room for what it writes.
        unsafe {
            api.check((api.init)(0))?;
            let (version, device) = (api.get(|out| (api.driver_version)(out))?, api.get(|out| (api.device)(out, 0))?);
            let attribute = |which| api.get(|out| (api.device_attribute)(out, which, device)).map(|value| value as u32);
            let architecture = 10 * attribute(Attribute::MajorVersion)? + attribute(Attribute::MinorVersion)?;
            let release = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
            if architecture < OLDEST_ARCHITECTURE || version < OLDEST_DRIVER {
                return Err(format!("this is sm_{architecture} with {release}; the oldest that do are sm_70 and 11.8"));
            }
            let mut name = [0; 256];
            api.check((api.device_name)(name.as_mut_ptr(), name.len() as i32, device))?;
            let threads = attribute(Attribute::Multiprocessors)? * attribute(Attribute::ThreadsPerMultiprocessor)?;
            let stack_bytes = api.get(|out| (api.device_bytes)(out, device))? / 4 / threads.max(1) as usize;
            let stack_bytes = stack_bytes.min(Space::PRIVATE_BYTES as usize / 2) as u32;
            let limits = Limits {
                architecture,
                shared_bytes: attribute(Attribute::SharedBytesPerBlock)?,
                multiprocessor_shared_bytes: attribute(Attribute::SharedBytesPerMultiprocessor)?,
                reserved_shared_bytes: attribute(Attribute::ReservedSharedBytesPerBlock)?,
                stack_bytes,
            };

            let context = api.get(|out| (api.create_context)(out, 0, device))?;
            api.get(|out| (api.pop_context)(out))?;
            let mut gpu = Self {
                api,
                context,
                kernels: Handle::default(),
                copies: Handle::default(),
                mailbox: mailbox::Addresses { words: 0, control: 0 },
                limits,
                description: format!("{} (sm_{architecture}), by the driver for {release}", api::text(&name)),
                busy: ReentrantMutex::new(()),
                garbage: Mutex::default(),
                lines: Mutex::default(),
                on_host: Mutex::default(),
                lost: OnceLock::new(),
            };
            let stream = |api: &Api| api.get(|out| (api.create_stream)(out, api::STREAM_NON_BLOCKING));
            (gpu.kernels, gpu.copies) = (gpu.enter(stream)?, gpu.enter(stream)?);
            // With unified addressing, the GPU knows this memory by the host's address.
            gpu.mailbox.words = gpu.enter(|api| {
                api.get(|out| (api.allocate_on_host)(out, 8 * mailbox::WORDS, api::HOST_ALLOC_DEVICE_MAP))
            })?;
            gpu.mailbox.control = gpu.allocate(mailbox::CONTROL_BYTES as u64)?;
            Ok(gpu)
        }
    }

    /// One line for people.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Runs `work` with our context current, and then restores the thread's own.
    pub(crate) fn enter<T>(&self, work: impl FnOnce(&Api) -> Result<T, String>) -> Result<T, String> {
        match self.lost.get() {
            Some(Loss::Faulted) => return Err("the driver has closed the GPU after a kernel's fault".into()),
            Some(Loss::Abandoned) => return Err("the GPU is still running a kernel that could not be stopped".into()),
            None => {}
        }
        // SAFETY: the context lives as long as `self`.
        self.api.check(unsafe { (self.api.push_context)(self.context) })?;
        let result = work(&self.api);
        // SAFETY: this undoes the push.
        let _ = unsafe { (self.api.pop_context)(&mut Handle::default()) };
        result
    }

    /// Waits until no other thread's kernel runs, and keeps it so.
    pub(crate) fn reserve(&self) -> ReentrantMutexGuard<'_, ()> {
        self.busy.lock()
    }

    pub(crate) fn lose(&self, loss: Loss) {
        self.lost.get_or_init(|| loss);
    }

    pub(crate) fn words(&self) -> &[AtomicU64; mailbox::WORDS] {
        // SAFETY: the memory is aligned, lives as long as the context, and is otherwise touched only by the GPU.
        unsafe { &*(self.mailbox.words as *const _) }
    }

    /// To be called whenever a kernel may have written memory.
    pub(crate) fn invalidate_lines(&self) {
        self.lines.lock().clear();
    }

    pub(crate) fn compile(self: &Arc<Self>, ptx: &str) -> Result<Code, String> {
        let c_string = |text| CString::new(text).map_err(|error| error.to_string());
        let (ptx, entry) = (c_string(ptx)?, c_string(Hosted::ENTRY)?);
        let _busy = self.reserve();
        let mut log = vec![0_u8; 4096];
        let mut keys = [api::JIT_ERROR_LOG, api::JIT_ERROR_LOG_BYTES];
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        // SAFETY: the strings and the log outlive the calls, and there are as many values as keys.
        self.enter(|api| unsafe {
            let load =
                |out: &mut Handle| (api.load_module)(out, ptx.as_ptr(), 2, keys.as_mut_ptr(), values.as_mut_ptr());
            let module = api.get(load).map_err(|why| format!("{why}\n{}", api::text(&log)))?;
            let mut code = Code { gpu: Arc::clone(self), module, function: Handle::default() };
            code.function = api.get(|out| (api.function)(out, module, entry.as_ptr()))?;
            let most = self.limits.shared_bytes as i32;
            api.check((api.set_function_attribute)(code.function, api::FUNCTION_MAX_DYNAMIC_SHARED_BYTES, most))?;
            Ok(code)
        })
    }

    /// Releasing waits for a running kernel, which may be waiting for this thread.
    fn release(&self, resource: Option<Resource>) {
        self.garbage.lock().extend(resource);
        let Some(_busy) = (!self.busy.is_owned_by_current_thread()).then(|| self.busy.try_lock()).flatten() else {
            return;
        };
        self.invalidate_lines();
        for resource in std::mem::take(&mut *self.garbage.lock()) {
            // SAFETY: its owner is gone, and no kernel runs. If this fails, the context's end releases it.
            drop(self.enter(|api| unsafe {
                api.check(match resource {
                    Resource::Memory(address) => (api.free)(address),
                    Resource::HostMemory(address) => (api.free_on_host)(address),
                    Resource::Module(module) => (api.unload_module)(module),
                })
            }));
        }
    }

    /// Starts a copy or a fill, and waits for it.
    fn transfer(&self, start: impl FnOnce(&Api) -> Status) -> Result<(), String> {
        // SAFETY: the stream lives as long as the context.
        self.enter(|api| api.check(start(api)).and_then(|()| api.check(unsafe { (api.await_stream)(self.copies) })))
    }

    /// The process may change such memory at any time, so it has no lines.
    fn is_on_host(&self, address: u64, bytes: usize) -> bool {
        self.on_host
            .lock()
            .range(..=address)
            .next_back()
            .is_some_and(|(_, &end)| address.saturating_add(bytes as u64) <= end)
    }

    fn download(&self, address: u64, bytes: &mut [u8]) -> Result<(), String> {
        // SAFETY: `bytes` outlives the copy, and the driver checks the GPU's side.
        self.transfer(|api| unsafe { (api.copy_to_host)(bytes.as_mut_ptr(), address, bytes.len(), self.copies) })
    }
}

impl Remote for Gpu {
    fn allocate(&self, bytes: u64) -> Result<u64, String> {
        self.release(None);
        let _busy = self.reserve();
        let bytes = (bytes as usize).checked_next_multiple_of(LINE_BYTES).ok_or("out of memory")?;
        // SAFETY: the call writes only the address.
        let address = self.enter(|api| api.get(|out| unsafe { (api.allocate)(out, bytes) }))?;
        // SAFETY: these are the bytes that were just allocated.
        self.transfer(|api| unsafe { (api.fill)(address, 0, bytes, self.copies) }).map(|()| address)
    }

    fn allocate_on_host(&self, bytes: u64) -> Result<u64, String> {
        self.release(None);
        let (_busy, flags) = (self.reserve(), api::HOST_ALLOC_DEVICE_MAP);
        // SAFETY: the call writes only the address, and then those bytes are ours.
        let address = self.enter(|api| unsafe {
            let address = api.get(|out| (api.allocate_on_host)(out, bytes as usize, flags))?;
            (address as *mut u8).write_bytes(0, bytes as usize);
            Ok(address)
        })?;
        self.on_host.lock().insert(address, address + bytes);
        Ok(address)
    }

    fn free(&self, address: u64) {
        let is_on_host = self.on_host.lock().remove(&address).is_some();
        self.release(Some(if is_on_host { Resource::HostMemory(address) } else { Resource::Memory(address) }));
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), String> {
        let offset = address as usize % LINE_BYTES;
        if bytes.is_empty() {
            return Ok(());
        } else if self.is_on_host(address, bytes.len()) {
            // SAFETY: the bytes lie in an allocation, which the caller keeps.
            unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, bytes.len()) };
            return Ok(());
        } else if offset + bytes.len() > LINE_BYTES {
            return self.download(address, bytes);
        }
        let (mut lines, start) = (self.lines.lock(), address - offset as u64);
        if !lines.contains_key(&start) {
            let mut line = [0; LINE_BYTES];
            self.download(start, &mut line)?;
            if lines.len() == MAX_LINES {
                lines.clear();
            }
            lines.insert(start, line);
        }
        bytes.copy_from_slice(&lines[&start][offset..offset + bytes.len()]);
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), String> {
        let Some(last) = bytes.len().checked_sub(1) else { return Ok(()) };
        if self.is_on_host(address, bytes.len()) {
            // SAFETY: the bytes lie in an allocation, which the caller keeps.
            unsafe { (address as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
            return Ok(());
        }
        let mut lines = self.lines.lock();
        if last < LINE_BYTES {
            for end in [address, address + last as u64] {
                lines.remove(&(end - end % LINE_BYTES as u64));
            }
        } else {
            lines.clear();
        }
        // SAFETY: `bytes` outlives the copy, and the driver checks the GPU's side.
        self.transfer(|api| unsafe { (api.copy_to_device)(address, bytes.as_ptr(), bytes.len(), self.copies) })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.gpu.release(Some(Resource::Module(self.module)));
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Destroying the context may wait for the kernel. The end of the process does not.
        if self.lost.get() != Some(&Loss::Abandoned) {
            // SAFETY: nothing that belongs to the context is left.
            let _ = unsafe { (self.api.destroy_context)(self.context) };
        }
    }
}
