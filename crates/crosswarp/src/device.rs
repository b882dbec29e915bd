//! Devices, and the modules loaded on them.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use bytemuck::Pod;

use crate::backend::{self, Backend, Loaded};
use crate::bank::Banks;
use crate::{Buffer, BufferOptions, DefaultFloatMode, Error, Heap, Kernel, Module, Result, RunOptions, names};

/// Something that runs kernels, with a memory of its own. Clones are the same device.
#[derive(Clone)]
pub struct Device(Arc<OpenDevice>);

struct OpenDevice {
    name: &'static str,
    backend: Backend,
    defaults: RunOptions,
}

/// How a device is opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// How many of the host's threads run a launch. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether compiled code is kept on disk between processes, as it is by default.
    pub cache: bool,
    /// Whether `cpu` interprets a kernel's first launches while they are too small to repay compiling. The results are
    /// the same. By default it compiles at once.
    pub interprets_small_launches: bool,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self { threads: None, cache: true, interprets_small_launches: false }
    }
}

impl DeviceOptions {
    /// The limit on [`DeviceOptions::threads`].
    pub const MAX_THREADS: usize = 4096;

    /// Sets [`DeviceOptions::threads`].
    #[must_use]
    pub fn with_threads(self, threads: impl Into<Option<NonZeroUsize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Turns [`DeviceOptions::cache`] off.
    #[must_use]
    pub fn without_cache(self) -> Self {
        Self { cache: false, ..self }
    }

    /// Turns [`DeviceOptions::interprets_small_launches`] on.
    #[must_use]
    pub fn interpreting_small_launches(self) -> Self {
        Self { interprets_small_launches: true, ..self }
    }
}

/// What a module shares with others when it is loaded.
#[derive(Clone, Copy, Default)]
pub struct LoadOptions<'a> {
    pub(crate) heap: Option<&'a Heap>,
    pub(crate) variables: Option<&'a HashMap<String, Buffer>>,
}

impl<'a> LoadOptions<'a> {
    /// Its kernels `malloc` from `heap`, which no other device may use, and not from the device's own.
    #[must_use]
    pub fn with_heap(self, heap: &'a Heap) -> Self {
        Self { heap: Some(heap), ..self }
    }

    /// Its variables of these exact names are these buffers of the device, which keep their contents.
    #[must_use]
    pub fn with_variables(self, variables: &'a HashMap<String, Buffer>) -> Self {
        Self { variables: Some(variables), ..self }
    }
}

impl Device {
    /// The names that [`Device::open`] knows, whether or not this machine can open them.
    pub fn names() -> impl Iterator<Item = &'static str> {
        backend::NAMES.into_iter()
    }

    /// Opens `cpu`, which compiles kernels to vector code, `interp`, the reference interpreter, `cuda`, the first
    /// NVIDIA GPU, or `opencl`. `opencl:NAME` picks the platform that has `NAME` in its name.
    ///
    /// # Errors
    /// [`ErrorKind::Unavailable`](crate::ErrorKind::Unavailable) if the device needs something that is not installed. The message says how to get it.
    pub fn open(name: &str) -> Result<Self> {
        Self::open_with(name, &DeviceOptions::default())
    }

    /// [`Device::open`] with options.
    pub fn open_with(name: &str, options: &DeviceOptions) -> Result<Self> {
        let _mode = DefaultFloatMode::enter();
        if options.threads.is_some_and(|threads| threads.get() > DeviceOptions::MAX_THREADS) {
            return Err(Error::invalid(format!("a device has at most {} threads", DeviceOptions::MAX_THREADS)));
        }
        let (name, backend) = backend::open(name, options)?;
        Ok(Self(Arc::new(OpenDevice {
            name,
            backend,
            defaults: RunOptions::default().with_control(&crate::Control::never_cancelled()),
        })))
    }

    /// One of [`Device::names`].
    pub fn name(&self) -> &str {
        self.0.name
    }

    /// One line about it, for people.
    pub fn description(&self) -> String {
        self.0.backend.description.clone()
    }

    /// Gives a module its variables on this device. Each load has variables of its own.
    pub fn load(&self, module: &Module) -> Result<Instance> {
        self.load_with(module, &LoadOptions::default())
    }

    /// [`Device::load`] with options.
    pub fn load_with(&self, module: &Module, options: &LoadOptions<'_>) -> Result<Instance> {
        let _mode = DefaultFloatMode::enter();
        for data in module.ir.globals.values() {
            let given = options.variables.and_then(|variables| variables.get(&data.name));
            if given.is_some_and(|buffer| buffer.device() != self || buffer.len() != data.size) {
                return Err(Error::invalid(format!(
                    "`{}` needs a buffer of {} bytes on this device",
                    data.name, data.size
                )));
            }
        }
        let loaded = self.0.backend.load(&module.ir, options)?;
        Ok(Instance(Arc::new(LoadedModule {
            device: self.clone(),
            module: module.clone(),
            loaded,
            banks: Banks::default(),
        })))
    }

    /// A buffer of zeros.
    pub fn allocate(&self, bytes: u64) -> Result<Buffer> {
        self.allocate_with(bytes, &BufferOptions::default())
    }

    /// [`Device::allocate`] with options.
    pub fn allocate_with(&self, bytes: u64, options: &BufferOptions<'_>) -> Result<Buffer> {
        Ok(Buffer::new(self, self.0.backend.allocate(bytes, options)?))
    }

    /// A buffer that is these `bytes` of the process's own memory. Only `cpu` and `interp` can have one, and on them
    /// every buffer's [address](Buffer::address) is a pointer that the process can use too.
    ///
    /// # Safety
    /// The bytes must stay allocated, with no Rust reference to them, for as long as the buffer lives or a launch that
    /// began in its life runs. They must be writable, unless the buffer is read-only and the host never writes it.
    #[allow(unsafe_code)]
    pub unsafe fn adopt(&self, start: *mut u8, bytes: u64, options: &BufferOptions<'_>) -> Result<Buffer> {
        // SAFETY: the caller promises the same.
        let adopted = unsafe { self.0.backend.memory.adopt(options.name, start as u64, bytes, options.read_only) };
        Ok(Buffer::new(self, Arc::new(adopted.map_err(|error| Error::invalid(error.to_string()))?)))
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.allocate(size_of_val(values) as u64)?;
        buffer.write(0, values)?;
        Ok(buffer)
    }

    /// Whether a sparse buffer costs only the pages that are touched.
    pub(crate) fn has_sparse_memory(&self) -> bool {
        !self.0.backend.memory.is_remote()
    }

    pub(crate) fn default_run_options(&self) -> &RunOptions {
        &self.0.defaults
    }
}

/// Two devices are equal if one is a clone of the other.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

/// A module on a device. Its variables keep their contents between launches.
#[derive(Clone)]
pub struct Instance(Arc<LoadedModule>);

struct LoadedModule {
    device: Device,
    module: Module,
    loaded: Loaded,
    banks: Banks,
}

impl Instance {
    /// The kernel that [`Module::kernel`] finds. Keep it: finding one costs more than launching it.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel::new(self, self.module().kernel(name)?.id))
    }

    /// The kernel of a module that has only one.
    pub fn only_kernel(&self) -> Result<Kernel> {
        Ok(Kernel::new(self, self.module().only_kernel()?.id))
    }

    /// Every kernel, in the source's order.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        self.module().kernels().map(|info| Kernel::new(self, info.id))
    }

    /// The name and memory of each variable that [`Instance::variable`] would give.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Buffer)> {
        let globals =
            self.module().ir.globals.iter().filter(|(_, data)| data.storage != crosswarp_ir::Storage::Literal);
        globals.filter_map(|(global, data)| {
            Some((&*data.name, Buffer::new(self.device(), self.loaded().variable(global)?)))
        })
    }

    /// The memory of a `__device__` or `__constant__` variable, which is named as a kernel is.
    pub fn variable(&self, name: &str) -> Result<Buffer> {
        let module = self.module();
        let globals = module.ir.globals.iter().map(|(global, data)| (global, data.name.as_str()));
        let global = names::find(module.name(), "variable", name, globals)?;
        if module.ir.globals[global].storage == crosswarp_ir::Storage::Literal {
            return Err(Error::invalid(format!("`{name}` is a private constant, which is compiled into the code")));
        }
        let storage = self.loaded().variable(global);
        let unreachable = || Error::invalid(format!("`{name}` is in shared memory, which only a kernel can reach"));
        Ok(Buffer::new(self.device(), storage.ok_or_else(unreachable)?))
    }

    /// What was loaded.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// Where it was loaded.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn banks(&self) -> &Banks {
        &self.0.banks
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.0.loaded
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Instance").field(self.module()).field(self.device()).finish()
    }
}
