//! Compiles kernels to vector code and runs them on all cores. Threads become lanes; groups are spread over the cores.
//!
//! | module | job | uses |
//! | --- | --- | --- |
//! | `machine` | describes processors, and holds every tuned number | |
//! | `abi` | what compiled code and the host agree on | |
//! | `plan` | decides what the code will be | `machine`, `abi` |
//! | `llvm` | writes a plan as LLVM IR | `machine`, `abi`, `plan` |
//! | `run` | runs compiled code | `machine`, `abi` |

mod abi;
mod compiler;
mod description;
mod llvm;
mod machine;
mod plan;
mod run;
mod variants;

use std::sync::Arc;
use std::time::Instant;

pub use compiler::Compiler;
pub use crosswarp_back_lanes::Form;
use crosswarp_ir::{Diagnostic, KernelId, Module, PrimaryMap};
use crosswarp_runtime::{Context, Error, Instance, Launch, Program, Stopped};
pub use description::Description;
pub use machine::{CPU_VARIABLE, Machine};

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

/// Describes the code for any launch with this block shape. This needs no LLVM, and works for any machine on any host.
pub fn describe(
    module: &Module,
    kernel: KernelId,
    block: [u32; 3],
    machine: &'static Machine,
) -> Result<Description, Diagnostic> {
    Description::new(module, kernel, &Assumptions::only_block(block).facts(module, kernel), machine)
}
