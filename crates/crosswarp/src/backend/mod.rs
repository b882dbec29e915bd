//! What each kind of device provides. The public types add names, ownership and the checking of arguments.

mod trial;

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_cache::Cache;
use crosswarp_device_cuda::{CudaProgram, Gpu};
use crosswarp_device_opencl::{OpenClDevice, OpenClProgram};
use crosswarp_interp::Interpreter;
use crosswarp_ir::{Diagnostic, Global, GlobalData, Module};
use crosswarp_runtime::{Allocation, Instance, Launch, Memory, Placement, Program, Settings, Workers};

use self::trial::Trials;
use crate::{BufferOptions, DeviceOptions, Error, ErrorKind, LoadOptions, Result, RunOptions};

pub const NAMES: [&str; 4] = ["cpu", "interp", "cuda", "opencl"];

/// Opens a device by one of the [`NAMES`], in any letter case. After `opencl`, a colon and a name pick the platform.
pub fn open(name: &str, options: &DeviceOptions) -> Result<(&'static str, Backend)> {
    let (kind, platform) = name.split_once(':').unzip();
    match NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(kind.unwrap_or(name))) {
        Some(name @ "opencl") => Ok((name, open_opencl(platform.unwrap_or(""), options)?)),
        Some(name @ "cpu") if platform.is_none() => Ok((name, open_cpu(options)?)),
        Some(name @ "interp") if platform.is_none() => Ok((name, open_interpreter(options)?)),
        Some(name @ "cuda") if platform.is_none() => Ok((name, open_cuda(options)?)),
        _ => {
            let error = Error::plain(ErrorKind::NotFound, format!("Crosswarp has no device `{name}`"));
            Err(error.with_notes(crate::suggest(name, NAMES)))
        }
    }
}

fn open_cpu(options: &DeviceOptions) -> Result<Backend> {
    let compiler = Compiler::new(options.cache.then(Cache::user).flatten())
        .map_err(|error| Error::plain(ErrorKind::Unavailable, error.to_string()))?;
    let [major, minor, patch] = compiler.llvm().version();
    let (cpu, path) = (compiler.cpu(), compiler.llvm().path().display());
    let engine = format!("vector code for {cpu} by LLVM {major}.{minor}.{patch} ({path})");
    let compiler = compiler.for_cores(workers(options).count());
    let load: Load = Box::new(move |instance| Box::new(CpuProgram::new(instance, compiler.clone())));
    Ok(Backend {
        interprets_small_launches: options.interprets_small_launches,
        ..Backend::on_host(options, &engine, load)
    })
}

fn open_interpreter(options: &DeviceOptions) -> Result<Backend> {
    let load: Load = Box::new(|instance| Box::new(Interpreter::new(instance)));
    Ok(Backend::on_host(options, "the reference interpreter", load))
}

fn open_cuda(options: &DeviceOptions) -> Result<Backend> {
    let gpu = Arc::new(Gpu::open().map_err(|diagnostic| Error::new(ErrorKind::Unavailable, diagnostic))?);
    let (description, memory, cached) = (gpu.description().to_owned(), Memory::remote(gpu.clone()), options.cache);
    let load: Load = Box::new(move |instance| Box::new(CudaProgram::new(instance, gpu.clone(), cached)));
    Ok(Backend::remote(description, memory, load))
}

/// `platform` is a part of the platform's name, or empty.
fn open_opencl(platform: &str, options: &DeviceOptions) -> Result<Backend> {
    let device = Arc::new(OpenClDevice::open(platform).map_err(|why| Error::new(ErrorKind::Unavailable, why))?);
    let (description, memory, cached) =
        (device.description().to_owned(), Memory::remote(device.clone()), options.cache);
    let load: Load = Box::new(move |instance| Box::new(OpenClProgram::new(instance, device.clone(), cached)));
    Ok(Backend::remote(description, memory, load))
}

fn workers(options: &DeviceOptions) -> Workers {
    options.threads.map_or_else(Workers::all_cores, Workers::new)
}

/// Makes a device's program of a module.
type Load = Box<dyn Fn(Arc<Instance>) -> Box<dyn Program> + Send + Sync>;

pub struct Backend {
    /// One line for people.
    pub description: String,
    pub memory: Memory,
    workers: Workers,
    interprets_small_launches: bool,
    load: Load,
}

impl Backend {
    fn on_host(options: &DeviceOptions, engine: &str, load: Load) -> Self {
        let workers = workers(options);
        let description = match workers.count() {
            1 => format!("{engine}, on 1 thread"),
            threads => format!("{engine}, on {threads} threads"),
        };
        Self { description, memory: Memory::new(), workers, interprets_small_launches: false, load }
    }

    /// It has one worker, so that a kernel which is interpreted on the host never runs beside one on the device.
    fn remote(description: String, memory: Memory, load: Load) -> Self {
        Self { description, memory, workers: Workers::new(NonZeroUsize::MIN), interprets_small_launches: false, load }
    }

    /// Zeroed memory.
    pub fn allocate(&self, bytes: u64, options: &BufferOptions<'_>) -> Result<Arc<Allocation>> {
        let BufferOptions { name, read_only, across_4gib, align, sparse, on_host } = *options;
        let placement = Placement { read_only, straddles_4gib: across_4gib, align, sparse, on_host };
        match self.memory.allocate(name, bytes, placement) {
            Ok(allocation) => Ok(Arc::new(allocation)),
            Err(error) => Err(Error::plain(ErrorKind::OutOfMemory, error.to_string())),
        }
    }

    pub fn load(&self, module: &Arc<Module>, options: &LoadOptions<'_>) -> Result<Loaded> {
        let memory = options.heap.map_or_else(|| self.memory.clone(), |heap| self.memory.with_heap(heap));
        let existing = |data: &GlobalData| Some(Arc::clone(options.variables?.get(&data.name)?.allocation()));
        let instance = Instance::sharing(Arc::clone(module), &memory, &existing)
            .map_err(|diagnostic| Error::new(ErrorKind::Module, diagnostic))?;
        let instance = Arc::new(instance);
        let interpreter = Interpreter::new(Arc::clone(&instance));
        let trials = self.interprets_small_launches.then(|| Trials::new(module));
        let (program, workers) = ((self.load)(instance), self.workers.clone());
        Ok(Loaded { program, interpreter, for_checker: OnceLock::new(), trials, workers })
    }
}

/// A module on a device.
pub struct Loaded {
    program: Box<dyn Program>,
    /// Runs the launches that are watched, on the same memory.
    interpreter: Interpreter,
    /// A quicker one, if the module has unoptimised code.
    for_checker: OnceLock<Result<Option<Interpreter>, Diagnostic>>,
    trials: Option<Trials>,
    workers: Workers,
}

impl Loaded {
    /// The memory of a variable that is not in shared memory.
    pub fn variable(&self, global: Global) -> Option<Arc<Allocation>> {
        self.program.instance().variable(global).cloned()
    }

    pub fn memory(&self) -> &Memory {
        self.program.instance().memory()
    }

    /// Refuses a launch whose kernel or shape the device cannot run, without compiling anything.
    pub fn check(&self, launch: &Launch) -> Result<()> {
        let instance = self.program.instance();
        launch.validate(instance).map_err(|diagnostic| match instance.obstacle(launch.kernel) {
            Some(_) => Error::new(ErrorKind::Unsupported, diagnostic),
            None => Error::new(ErrorKind::Launch, diagnostic),
        })
    }

    /// Does ahead of time whatever compiling a checked launch needs.
    pub fn compile(&self, launch: &Launch) -> Result<()> {
        self.program.prepare(launch).map_err(|diagnostic| Error::new(ErrorKind::Unsupported, diagnostic))
    }

    pub fn run(&self, launch: &Launch, options: &RunOptions) -> Result<()> {
        let RunOptions { control, timeout, print, profiler, checker, runner } = options.printing_in_callers_mode();
        let settings = Settings { workers: self.workers.clone(), print, control, timeout };
        Ok(match (checker, profiler) {
            _ if let Some(runner) = runner => runner(&self.interpreter, launch, &settings),
            (Some(checker), _) => {
                let quicker = self.for_checker.get_or_init(|| crosswarp_check::prepare(self.interpreter.instance()));
                let quicker = quicker.as_ref().map_err(|bug| Error::new(ErrorKind::Internal, bug.clone()))?;
                checker.run(quicker.as_ref().unwrap_or(&self.interpreter), launch, &settings)
            }
            (None, Some(profiler)) => profiler.run(&self.interpreter, launch, &settings),
            (None, None) => {
                let tried = self
                    .trials
                    .as_ref()
                    .and_then(|trials| trials.run(&self.interpreter, &*self.program, launch, &settings));
                tried.unwrap_or_else(|| crosswarp_runtime::run(&*self.program, launch, &settings))
            }
        }?)
    }
}
