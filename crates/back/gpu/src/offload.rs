//! Kernels that a GPU cannot run are interpreted on the host, and the grids that they launch go to the GPU.

use std::sync::{Arc, OnceLock};

use crosswarp_interp::Interpreter;
use crosswarp_ir::{Diagnostic, KernelId, Op, PrimaryMap};
use crosswarp_runtime::{Context, Instance, Launch, Program, Stopped};

pub struct Offloaded<P> {
    device: P,
    host: Interpreter,
    needs_host: fn(Op) -> bool,
    is_on_host: PrimaryMap<KernelId, OnceLock<bool>>,
}

impl<P: Program> Offloaded<P> {
    /// `device` gets each kernel of `instance` that reaches no operation which `needs_host`.
    pub fn new(instance: Arc<Instance>, device: P, needs_host: fn(Op) -> bool) -> Self {
        let is_on_host = instance.module().kernels.keys().map(|_| OnceLock::new()).collect();
        Self { device, host: Interpreter::new(instance), needs_host, is_on_host }
    }

    fn runner(&self, kernel: KernelId) -> &dyn Program {
        let is_on_host = self.is_on_host[kernel].get_or_init(|| self.instance().module().uses(kernel, self.needs_host));
        if *is_on_host { &self.host } else { &self.device }
    }
}

impl<P: Program> Program for Offloaded<P> {
    fn instance(&self) -> &Instance {
        self.host.instance()
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.runner(launch.kernel).prepare(launch)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        self.runner(context.launch().kernel).run(context)
    }
}

/// Says that `action`, such as "compile", cannot be done to a kernel.
pub fn refusal(instance: &Instance, kernel: KernelId, action: &str, why: &str) -> Diagnostic {
    let (sources, kernel) = (&instance.module().sources, &instance.module().kernels[kernel]);
    sources.diagnose(kernel.span, format!("cannot {action} kernel `{}`: {why}", kernel.name))
}
