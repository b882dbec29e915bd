//! Binding arguments to a kernel, and running it.

use std::fmt;
use std::sync::Arc;

use crosswarp_ir::{KernelId, ParamKind, Type};
use crosswarp_runtime as runtime;
use itertools::Itertools;
use parking_lot::Mutex;

use crate::pointee::Pointees;
use crate::{
    Arg, Buffer, BufferOptions, DefaultFloatMode, Dim, Error, ErrorKind, Instance, KernelInfo, Launch, Result,
    RunOptions, type_name,
};

/// The alignment of a `local` pointer: that of OpenCL's widest type.
const LOCAL_ALIGN: u32 = 128;

/// A kernel of a loaded module.
#[derive(Clone)]
pub struct Kernel(Arc<LoadedKernel>);

struct LoadedKernel {
    instance: Instance,
    id: KernelId,
    /// Where dynamic shared memory starts.
    static_shared_bytes: u32,
    /// Memory that ended calls had for the parameters passed by value. Mapping more would cost microseconds.
    spare_copies: Mutex<Vec<Vec<Buffer>>>,
    pointees: Pointees,
}

/// A kernel with its launch shape and checked arguments, which can be run any number of times.
pub struct Call {
    kernel: Kernel,
    pub(crate) launch: runtime::Launch,
    /// The buffers among the arguments, kept alive.
    buffers: Vec<Buffer>,
    /// A buffer for each parameter that is passed by value.
    copies: Vec<Buffer>,
    /// The caller has given it banks, in place of the instance's.
    has_own_banks: bool,
}

impl Kernel {
    pub(crate) fn new(instance: &Instance, id: KernelId) -> Self {
        let static_shared_bytes = KernelInfo { module: instance.module(), id }.static_shared_bytes();
        Self(Arc::new(LoadedKernel {
            instance: instance.clone(),
            id,
            static_shared_bytes,
            spare_copies: Mutex::default(),
            pointees: Pointees::default(),
        }))
    }

    /// Its name, parameters and resources.
    pub fn info(&self) -> KernelInfo<'_> {
        KernelInfo { module: self.0.instance.module(), id: self.0.id }
    }

    /// The loaded module that it is in.
    pub fn instance(&self) -> &Instance {
        &self.0.instance
    }

    /// Runs the kernel to its end: [`Kernel::bind`], then [`Call::run`].
    pub fn launch(&self, launch: Launch, args: &[Arg<'_>]) -> Result<()> {
        self.bind(launch, args)?.run()
    }

    /// Checks a launch and its arguments, without running or compiling anything.
    ///
    /// # Errors
    /// [`ErrorKind::Argument`], [`ErrorKind::Launch`] or [`ErrorKind::Unsupported`].
    pub fn bind(&self, launch: Launch, args: &[Arg<'_>]) -> Result<Call> {
        let _mode = DefaultFloatMode::enter();
        let params = self.info().params();
        if args.len() != params.len() {
            return Err(self.wrong_count(args.len()));
        }
        let Launch { grid, block, cluster, shared_bytes, global_offset } = launch;
        let launch = runtime::Launch {
            cluster: cluster.map(Dim::sizes),
            shared_bytes,
            global_offset,
            dimensions: launch.dimensions(),
            ..runtime::Launch::new(self.0.id, grid.sizes(), block.sizes(), Vec::with_capacity(args.len()))
        }
        .shaped_by(self.info().ir());
        let buffers = Vec::with_capacity(args.len());
        let mut call =
            Call { kernel: self.clone(), launch, buffers, copies: self.take_copies()?, has_own_banks: false };
        let mut copied = 0;
        for (index, (param, &arg)) in params.iter().zip(args).enumerate() {
            let bits = call.pass(arg, param.kind, &mut copied).map_err(|why| self.wrong_argument(index, &why))?;
            call.launch.args.push(bits);
        }
        let instance = &self.0.instance;
        if let Some(bank) = &instance.module().ir.bank {
            let banks = instance.banks().reserve(instance.device(), bank, call.launch.groups())?;
            call.launch.args.push(banks.address());
        }
        instance.loaded().check(&call.launch)?;
        Ok(call)
    }

    pub(crate) fn pointees(&self) -> &Pointees {
        &self.0.pointees
    }

    fn take_copies(&self) -> Result<Vec<Buffer>> {
        if let Some(spare) = self.0.spare_copies.lock().pop() {
            return Ok(spare);
        }
        let copies = self.info().params().iter().filter_map(|param| {
            let ParamKind::Bytes { size, align } = param.kind else { return None };
            let options = BufferOptions { align, ..BufferOptions::named(&param.name).read_only(true) };
            Some(self.0.instance.device().allocate_with(size.into(), &options))
        });
        copies.collect()
    }

    fn wrong_count(&self, given: usize) -> Error {
        let (name, params) = (self.info().name(), self.info().params());
        let plural = if params.len() == 1 { "" } else { "s" };
        let message = format!("kernel `{name}` takes {} argument{plural}, not {given}", params.len());
        let types = params.iter().map(|param| type_name(param.kind)).join(", ");
        Error::plain(ErrorKind::Argument(given.min(params.len())), message).with_notes([format!("it takes ({types})")])
    }

    fn wrong_argument(&self, index: usize, why: &str) -> Error {
        let (name, param) = (self.info().name(), &self.info().params()[index]);
        let message = format!("argument {} of kernel `{name}` ({}): {why}", index + 1, type_name(param.kind));
        Error::plain(ErrorKind::Argument(index), message).with_notes([format!("the parameter is `{}`", param.name)])
    }
}

impl Call {
    /// The kernel that it launches.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Has the groups of a module with banks use those from an offset in `banks`, which the caller has filled.
    #[doc(hidden)]
    #[must_use]
    pub fn with_banks(mut self, banks: &Buffer, offset: u64) -> Self {
        if self.instance().module().has_group_variables() {
            self.launch.args.pop();
            self.launch.args.push(banks.address() + offset);
            self.buffers.push(banks.clone());
            self.has_own_banks = true;
        }
        self
    }

    /// Runs the kernel to its end, with the default [`RunOptions`].
    pub fn run(&self) -> Result<()> {
        self.run_with(self.instance().device().default_run_options())
    }

    /// Runs the kernel to its end.
    ///
    /// # Errors
    /// [`ErrorKind::Fault`], [`ErrorKind::Cancelled`] or [`ErrorKind::TimedOut`]. The device is usable after each.
    pub fn run_with(&self, options: &RunOptions) -> Result<()> {
        let _mode = DefaultFloatMode::enter();
        let instance = self.instance();
        let Some(bank) = instance.module().ir.bank.as_ref().filter(|_| !self.has_own_banks) else {
            return instance.loaded().run(&self.launch, options);
        };
        // A larger launch may have moved the banks since this one was bound.
        let banks = instance.banks().take(instance.device(), bank, self.launch.groups())?;
        let mut launch = self.launch.clone();
        for (param, bits) in self.kernel.info().ir().params.iter().zip(&mut launch.args) {
            if param.kind == ParamKind::Banks {
                *bits = banks.address();
            }
        }
        instance.loaded().run(&launch, options)
    }

    /// Does now whatever compiling the first run would do.
    pub fn compile(&self) -> Result<()> {
        let _mode = DefaultFloatMode::enter();
        self.instance().loaded().compile(&self.launch)
    }

    /// As [`Call::compile`], within the timeout of `options` and under its control.
    pub fn compile_with(&self, options: &RunOptions) -> Result<()> {
        let (instance, launch) = (self.instance().clone(), self.launch.clone());
        options.limit(&format!("kernel `{}`", self.kernel.info().name()), move || instance.loaded().compile(&launch))?
    }

    pub(crate) fn instance(&self) -> &Instance {
        &self.kernel.0.instance
    }

    /// The bits that the kernel's function gets for an argument. `copied` counts those passed by value so far.
    fn pass(&mut self, arg: Arg<'_>, kind: ParamKind, copied: &mut usize) -> Result<u64, String> {
        if let Arg::Buffer(buffer, _) = arg {
            if buffer.device() != self.instance().device() {
                return Err("the buffer is on another device".to_owned());
            }
            self.buffers.push(buffer.clone());
        }
        match (kind, arg) {
            (ParamKind::Bytes { size, .. }, _) => {
                let copy = &self.copies[*copied];
                *copied += 1;
                arg.with_bytes(size, |bytes| copy.write(0, bytes))?.map_err(|error| error.message().to_owned())?;
                Ok(copy.address())
            }
            // PTX declares a local pointer as an integer.
            (ParamKind::Local | ParamKind::Int(Type::I32 | Type::I64), Arg::Local(bytes)) => {
                Ok(self.place_local(bytes).into())
            }
            (ParamKind::Local, _) => Err("give its size in bytes, as in { local = 1024 }".to_owned()),
            _ => arg.to_bits(kind),
        }
    }

    /// Adds to the dynamic shared memory. Sums saturate, so that the launch is then refused for its size.
    fn place_local(&mut self, bytes: u32) -> u32 {
        let dynamic_start = self.kernel.0.static_shared_bytes;
        let end = dynamic_start.saturating_add(self.launch.shared_bytes);
        let start = end.checked_next_multiple_of(LOCAL_ALIGN).unwrap_or(u32::MAX);
        self.launch.local_args.push((self.launch.args.len(), bytes));
        self.launch.shared_bytes = start.saturating_add(bytes) - dynamic_start;
        start
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if !self.copies.is_empty() {
            self.kernel.0.spare_copies.lock().push(std::mem::take(&mut self.copies));
        }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.info().name()).finish()
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.kernel).field(&self.launch).finish()
    }
}
