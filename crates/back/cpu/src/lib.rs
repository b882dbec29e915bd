//! Compiles kernels to vector code and runs them on all cores. Threads become lanes; groups are spread over the cores.

mod abi;
mod compiler;
mod emit;
mod freedom;
mod lower;
mod run;
mod variants;
mod width;

use std::sync::Arc;
use std::time::Instant;

pub use compiler::{CPU_VARIABLE, Compiler};
pub use crosswarp_back_lanes::Form;
use crosswarp_ir::{Diagnostic, KernelId, Module, PrimaryMap};
use crosswarp_runtime::{Context, Error, Instance, Launch, Program, Stopped};

use crate::emit::Features;
use crate::variants::{Assumptions, Variant, Variants};

/// A module on the CPU. A kernel is compiled when it is first launched.
#[derive(Clone)]
pub struct CpuProgram {
    instance: Arc<Instance>,
    compiler: Compiler,
    kernels: Arc<PrimaryMap<KernelId, Variants>>,
}

impl CpuProgram {
    pub fn new(instance: Arc<Instance>, compiler: Compiler) -> Self {
        let kernels = instance.module().kernels.keys().map(|_| Variants::default()).collect();
        Self { instance, compiler, kernels: Arc::new(kernels) }
    }

    fn variant(&self, launch: &Launch) -> Result<Arc<Variant>, Diagnostic> {
        self.kernels[launch.kernel].get(&self.compiler, self.instance.module(), launch)
    }
}

impl Program for CpuProgram {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.variant(launch).map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        let launch = context.launch();
        let variant = match self.kernels[launch.kernel].find(launch) {
            Some(variant) => variant,
            None => {
                let (program, launch) = (self.clone(), launch.clone());
                context.compile(move || program.variant(&launch))?.map_err(|why| context.fail(Error::Refused(why)))?
            }
        };
        let start = variant.is_watched().then(Instant::now);
        variant.executable.run(context)?;
        if let Some(steady) = start.and_then(|start| variant.note(context.module(), launch, start.elapsed())) {
            let (Self { instance, compiler, kernels }, launch) = (self.clone(), launch.clone());
            // The launch has ended, so it stands even if this is cut short.
            _ = context
                .compile(move || kernels[launch.kernel].specialize(&compiler, instance.module(), &launch, steady));
        }
        Ok(())
    }
}

/// How a kernel is vectorised.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// The threads in a vector.
    pub lanes: u32,
    pub form: Form,
}

/// Describes the code for any launch with this block shape.
pub fn describe(module: &Module, kernel: KernelId, block: [u32; 3]) -> Description {
    let lowered = lower::lower(module, kernel, &Assumptions::only_block(block), Features::of_host());
    Description { lanes: lowered.geometry.lanes, form: lowered.form }
}

/// The LLVM IR for any launch with this block shape. This needs no LLVM.
pub fn llvm_text(module: &Module, kernel: KernelId, block: [u32; 3]) -> Result<String, Diagnostic> {
    Ok(emit::emit(
        module,
        lower::lower(module, kernel, &Assumptions::only_block(block), Features::of_host()),
        Features::of_host(),
    )?
    .0)
}
