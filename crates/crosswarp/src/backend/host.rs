//! The devices whose memory, services and faults are those of the host's runtime.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_cache::Cache;
use crosswarp_device_cuda::{CudaProgram, Gpu};
use crosswarp_device_opencl::{OpenClDevice, OpenClProgram};
use crosswarp_interp::Interpreter;
use crosswarp_ir::{Global, GlobalData, Module};
use crosswarp_runtime::{Allocation, Instance, Launch, Memory, Placement, Program, Settings, Workers};

use super::trial::Trials;
use super::{Backend, Loaded};
use crate::{BufferOptions, DeviceOptions, Error, ErrorKind, LoadOptions, Result, RunOptions};

pub fn open_cpu(options: &DeviceOptions) -> Result<Box<dyn Backend>> {
    let compiler = Compiler::new(options.cache.then(Cache::user).flatten())
        .map_err(|error| Error::plain(ErrorKind::Unavailable, error.to_string()))?;
    let [major, minor, patch] = compiler.llvm().version();
    let (cpu, path) = (compiler.cpu(), compiler.llvm().path().display());
    let engine = format!("vector code for {cpu} by LLVM {major}.{minor}.{patch} ({path})");
    let load = move |instance| Box::new(CpuProgram::new(instance, compiler.clone())) as _;
    Ok(Box::new(Host { holds_trials: options.interprets_small_launches, ..Host::new(options, engine, load) }))
}

pub fn open_interpreter(options: &DeviceOptions) -> Result<Box<dyn Backend>> {
    let load = |instance| Box::new(Interpreter::new(instance)) as _;
    Ok(Box::new(Host::new(options, "the reference interpreter".to_owned(), load)))
}

pub fn open_cuda(options: &DeviceOptions) -> Result<Box<dyn Backend>> {
    let gpu = Arc::new(Gpu::open().map_err(|diagnostic| Error::new(ErrorKind::Unavailable, diagnostic))?);
    let (description, memory, cached) = (gpu.description().to_owned(), Memory::remote(gpu.clone()), options.cache);
    let load = move |instance| Box::new(CudaProgram::new(instance, gpu.clone(), cached)) as Box<dyn Program>;
    Ok(Box::new(Host::remote(description, memory, load)))
}

/// `platform` is a part of the platform's name, or empty.
pub fn open_opencl(platform: &str, options: &DeviceOptions) -> Result<Box<dyn Backend>> {
    let device = Arc::new(OpenClDevice::open(platform).map_err(|why| Error::new(ErrorKind::Unavailable, why))?);
    let (description, memory, cached) =
        (device.description().to_owned(), Memory::remote(device.clone()), options.cache);
    let load = move |instance| Box::new(OpenClProgram::new(instance, device.clone(), cached)) as Box<dyn Program>;
    Ok(Box::new(Host::remote(description, memory, load)))
}

struct Host<F> {
    description: String,
    memory: Memory,
    workers: Workers,
    holds_trials: bool,
    load: F,
}

impl<F> Host<F> {
    fn new(options: &DeviceOptions, engine: String, load: F) -> Self {
        let workers = options.threads.map_or_else(Workers::all_cores, Workers::new);
        let description = match workers.count() {
            1 => format!("{engine}, on 1 thread"),
            threads => format!("{engine}, on {threads} threads"),
        };
        Self { description, memory: Memory::new(), workers, holds_trials: false, load }
    }

    /// It has one worker, so that a kernel which is interpreted on the host never runs beside one on the device.
    fn remote(description: String, memory: Memory, load: F) -> Self {
        Self { description, memory, workers: Workers::new(NonZeroUsize::MIN), holds_trials: false, load }
    }
}

impl<F: Fn(Arc<Instance>) -> Box<dyn Program> + Send + Sync> Backend for Host<F> {
    fn description(&self) -> String {
        self.description.clone()
    }

    fn memory(&self) -> &Memory {
        &self.memory
    }

    fn allocate(&self, bytes: u64, options: &BufferOptions<'_>) -> Result<Arc<Allocation>> {
        let BufferOptions { name, read_only, across_4gib, align, sparse } = *options;
        let placement = Placement { read_only, straddles_4gib: across_4gib, align, sparse };
        match self.memory.allocate(name, bytes, placement) {
            Ok(allocation) => Ok(Arc::new(allocation)),
            Err(error) => Err(Error::plain(ErrorKind::OutOfMemory, error.to_string())),
        }
    }

    fn load(&self, module: &Arc<Module>, options: &LoadOptions<'_>) -> Result<Box<dyn Loaded>> {
        let memory = options.heap.map_or_else(|| self.memory.clone(), |heap| self.memory.with_heap(heap));
        let existing = |data: &GlobalData| Some(Arc::clone(options.variables?.get(&data.name)?.allocation()));
        let instance = Instance::sharing(Arc::clone(module), &memory, &existing)
            .map_err(|diagnostic| Error::new(ErrorKind::Module, diagnostic))?;
        let instance = Arc::new(instance);
        let interpreter = Interpreter::new(Arc::clone(&instance));
        let trials = self.holds_trials.then(|| Trials::new(module));
        Ok(Box::new(HostProgram { program: (self.load)(instance), interpreter, trials, workers: self.workers.clone() }))
    }
}

struct HostProgram {
    program: Box<dyn Program>,
    /// Runs the launches that are watched, on the same memory.
    interpreter: Interpreter,
    trials: Option<Trials>,
    workers: Workers,
}

impl Loaded for HostProgram {
    fn variable(&self, global: Global) -> Option<Arc<Allocation>> {
        self.program.instance().variable(global).cloned()
    }

    fn check(&self, launch: &Launch) -> Result<()> {
        let instance = self.program.instance();
        launch.validate(instance).map_err(|diagnostic| match instance.obstacle(launch.kernel) {
            Some(_) => Error::new(ErrorKind::Unsupported, diagnostic),
            None => Error::new(ErrorKind::Launch, diagnostic),
        })
    }

    fn compile(&self, launch: &Launch) -> Result<()> {
        self.program.prepare(launch).map_err(|diagnostic| Error::new(ErrorKind::Unsupported, diagnostic))
    }

    fn run(&self, launch: &Launch, options: &RunOptions) -> Result<()> {
        let RunOptions { control, timeout, print, profiler, checker } = options.printing_in_callers_mode();
        let settings = Settings { workers: self.workers.clone(), print, control, timeout };
        Ok(match (checker, profiler) {
            (Some(checker), _) => checker.run(&self.interpreter, launch, &settings),
            (None, Some(profiler)) => profiler.run(&self.interpreter, launch, &settings),
            (None, None) => {
                let tried = self.trials.as_ref().and_then(|trials| trials.run(&self.interpreter, launch, &settings));
                tried.unwrap_or_else(|| crosswarp_runtime::run(&*self.program, launch, &settings))
            }
        }?)
    }
}
