//! The interpreter, which defines what the IR means.
//!
//! A function is decoded once into steps over *rows*: registers with a word for each lane. Each step runs for all the
//! converged lanes of a subgroup. From the outside in:
//!
//! - `worker` takes groups, keeps those that wait for others resident, and finds deadlocks between groups.
//! - `group` runs its subgroups round robin, completes barriers, and notices when they only spin.
//! - `schedule` says which lanes of a subgroup run next.
//! - `execute` runs their steps.

#![forbid(unsafe_code)]

mod arithmetic;
mod decode;
mod execute;
mod group;
mod lanes;
mod observer;
mod schedule;
mod skim;
mod storage;
mod survey;
mod trace;
mod view;
mod worker;

use std::sync::{Arc, OnceLock};

use crosswarp_ir::{Diagnostic, KernelId, PrimaryMap};
use crosswarp_runtime::{Context, Instance, Launch, Program, Stopped};

use crate::decode::KernelCode;
pub use crate::lanes::Lanes;
pub use crate::observer::{Event, NewObserver, Observer, Reply, Subgroup};
pub use crate::skim::{Transfer, Transfers};
pub use crate::survey::Survey;
pub use crate::view::{Source, View};
pub use crate::worker::{RESIDENT_BYTES, RESIDENT_GROUPS};

/// A verified module, ready to be interpreted. Run it with [`crosswarp_runtime::run`].
pub struct Interpreter {
    instance: Arc<Instance>,
    kernels: PrimaryMap<KernelId, OnceLock<KernelCode>>,
}

impl Interpreter {
    pub fn new(instance: Arc<Instance>) -> Self {
        let kernels = instance.module().kernels.keys().map(|_| OnceLock::new()).collect();
        Self { instance, kernels }
    }

    /// The same program, with each worker of each grid reporting to an observer of its own.
    pub fn observed<'a>(&'a self, new_observer: &'a NewObserver<'a>) -> impl Program + 'a {
        Observed { interpreter: self, new_observer }
    }

    fn code(&self, kernel: KernelId) -> &KernelCode {
        self.kernels[kernel].get_or_init(|| KernelCode::new(Arc::clone(&self.instance), kernel))
    }
}

impl Program for Interpreter {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.code(launch.kernel).function(self.instance.module().kernels[launch.kernel].function).map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        worker::run_grid(context, self.code(context.launch().kernel), None)
    }
}

struct Observed<'a> {
    interpreter: &'a Interpreter,
    new_observer: &'a NewObserver<'a>,
}

impl Program for Observed<'_> {
    fn instance(&self) -> &Instance {
        self.interpreter.instance()
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.interpreter.prepare(launch)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        worker::run_grid(context, self.interpreter.code(context.launch().kernel), Some(self.new_observer))
    }
}
