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
    /// For the kernel's own subgroups, and for the widest.
    kernels: PrimaryMap<KernelId, [OnceLock<KernelCode>; 2]>,
}

impl Interpreter {
    pub fn new(instance: Arc<Instance>) -> Self {
        let kernels = instance.module().kernels.keys().map(|_| Default::default()).collect();
        Self { instance, kernels }
    }

    /// The same program, with each worker of each grid reporting to an observer of its own.
    pub fn observed<'a>(&'a self, new_observer: &'a NewObserver<'a>) -> impl Program + 'a {
        self.observed_in(false, new_observer)
    }

    /// The same, in subgroups of [`Lanes::MAX`] if it `is_wide`. Those take fewer steps, and are only for kernels that cannot tell.
    pub fn observed_in<'a>(&'a self, is_wide: bool, new_observer: &'a NewObserver<'a>) -> impl Program + 'a {
        Observed { interpreter: self, new_observer, is_wide }
    }

    fn code(&self, kernel: KernelId, is_wide: bool) -> &KernelCode {
        let width = if is_wide { Lanes::MAX } else { self.instance.module().kernels[kernel].subgroup_size as usize };
        self.kernels[kernel][usize::from(is_wide)]
            .get_or_init(|| KernelCode::new(Arc::clone(&self.instance), kernel, width))
    }
}

impl Program for Interpreter {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.code(launch.kernel, false).entry().map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        worker::run_grid(context, self.code(context.launch().kernel, false), None)
    }
}

struct Observed<'a> {
    interpreter: &'a Interpreter,
    new_observer: &'a NewObserver<'a>,
    is_wide: bool,
}

impl Program for Observed<'_> {
    fn instance(&self) -> &Instance {
        self.interpreter.instance()
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.interpreter.code(launch.kernel, self.is_wide).entry().map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        worker::run_grid(context, self.interpreter.code(context.launch().kernel, self.is_wide), Some(self.new_observer))
    }
}
