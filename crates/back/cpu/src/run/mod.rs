//! Running compiled code on all cores.

#![allow(unsafe_code)]

mod barriers;
mod block;
mod host;
mod order;
mod scheduler;
mod worker;

use crosswarp_libllvm::Code;
use crosswarp_runtime::{Context, Stopped};
use parking_lot::Mutex;

use self::worker::{Worker, Workspace};
use crate::abi::{Entry, Input, Interface, Scheduling};
use crate::machine::tuning::{CHUNKS_PER_WORKER, LARGEST_CHUNK};

/// For our own frames and those of the services.
const HOST_STACK_BYTES: usize = 512 << 10;

pub struct Executable {
    code: Code,
    interface: Interface,
    idle: Mutex<Vec<Workspace>>,
}

impl Executable {
    pub fn new(code: Code, interface: Interface) -> Self {
        Self { code, interface, idle: Mutex::default() }
    }

    pub fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        let launch = context.launch();
        let inputs = self.interface.inputs.iter().map(|&input| match input {
            Input::Argument(index) => launch.args[index],
            Input::Special(special) => launch.special(special),
            Input::Address(global) => context.instance().address(launch.kernel, global),
            Input::SharedBytes => context.shared_bytes().into(),
        });
        let inputs: Vec<u64> = inputs.collect();
        // A group that may wait for the one before it should not have to wait for a whole chunk.
        let even = launch.groups() / (context.workers() as u64 * CHUNKS_PER_WORKER);
        let together = u64::from(self.interface.groups_together).min(launch.groups() / context.workers() as u64 / 2);
        let chunk =
            if self.interface.scheduling == Scheduling::Host { 1 } else { even.min(LARGEST_CHUNK).max(together) };
        // SAFETY: the code was emitted with this type, and lives as long as `self`.
        let entry = unsafe { std::mem::transmute::<*const (), Entry>(self.code.entry()) };
        let stack_bytes = self.interface.stack_bytes + HOST_STACK_BYTES;
        context.spread(context.workers(), chunk, &|groups| {
            let mut workspace = self.idle.lock().pop().unwrap_or_else(|| Workspace::new(&self.interface));
            let outcome = stacker::maybe_grow(stack_bytes, stack_bytes, || {
                Worker { context, interface: &self.interface, entry, inputs: &inputs, workspace: &mut workspace }
                    .run(groups)
            });
            self.idle.lock().push(workspace);
            outcome
        })
    }
}
