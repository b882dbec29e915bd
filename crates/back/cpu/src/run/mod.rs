//! Running compiled code on all cores.

#![allow(unsafe_code)]

mod barriers;
mod block;
mod host;
mod order;
mod scheduler;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Instant;

use crosswarp_libllvm::Code;
use crosswarp_runtime::{Context, Groups, Launch, Pinned, Stopped, Supply, volume};
use parking_lot::Mutex;

use self::worker::{Worker, Workspace};
use crate::abi::{Entry, Input, Interface, Scheduling};
use crate::machine::tuning::{BRIEF_CHUNKS_PER_WORKER, CHUNKS_PER_WORKER, LARGEST_CHUNK, WORTH_SHARING};

/// For our own frames and those of the services.
const HOST_STACK_BYTES: usize = 512 << 10;

pub struct Executable {
    code: Code,
    interface: Interface,
    idle: Mutex<Vec<Workspace>>,
    /// Whether the last launch was too short to be worth sharing.
    was_brief: AtomicBool,
    has_run: AtomicBool,
}

impl Executable {
    pub fn new(code: Code, interface: Interface) -> Self {
        Self { code, interface, idle: Mutex::default(), was_brief: false.into(), has_run: false.into() }
    }

    /// Whether the arguments that the code takes to point into different buffers do.
    pub fn suits(&self, launch: &Launch, memory: &Pinned<'_>) -> bool {
        let buffer = |index: usize| memory.find(launch.args[index]).map(|region| region.start());
        self.interface.distinct.iter().all(|&(a, b)| buffer(a).zip(buffer(b)).is_some_and(|(a, b)| a != b))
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
        // SAFETY: the code was emitted with this type, and lives as long as `self`.
        let entry = unsafe { std::mem::transmute::<*const (), Entry>(self.code.entry()) };
        let stack_bytes = self.interface.stack_bytes + HOST_STACK_BYTES;
        let joined = AtomicU32::new(0);
        let work = |groups: &mut Groups<'_>| {
            joined.fetch_add(1, Ordering::Relaxed);
            let mut workspace = self.idle.lock().pop().unwrap_or_else(|| Workspace::new(&self.interface));
            let outcome = stacker::maybe_grow(stack_bytes, stack_bytes, || {
                Worker { context, interface: &self.interface, entry, inputs: &inputs, workspace: &mut workspace }
                    .run(groups)
            });
            self.idle.lock().push(workspace);
            outcome
        };

        let (count, workers) = (volume(self.interface.mapping.grid(launch.grid)), context.workers());
        if self.interface.scheduling == Scheduling::Host {
            // A group that may wait for the one before it should not have to wait for a whole chunk.
            return context.spread_supply(workers, &Supply::new(count, 1), &work);
        }
        let is_brief = self.was_brief.load(Ordering::Relaxed);
        // A first launch starts its groups in order, so that a fault which many have is found in the first of them.
        let has_shares = self.has_run.swap(true, Ordering::Relaxed) && self.interface.any_order && !is_brief;
        let chunk = self.chunk(count, workers as u64, is_brief);
        let supply = Supply::in_shares(count, chunk, if has_shares { workers } else { 1 });
        if workers == 1 || count == 1 {
            return context.spread_supply(1, &supply, &work);
        }
        let start = Instant::now();
        if is_brief {
            context.work_until(Some(start + WORTH_SHARING), &supply, &work);
            if supply.chunks_left() == 0 {
                return context.poll();
            }
        }
        context.spread_supply(workers, &supply, &work)?;
        self.was_brief.store(start.elapsed() * joined.into_inner() < 2 * WORTH_SHARING, Ordering::Relaxed);
        Ok(())
    }

    fn chunk(&self, groups: u64, workers: u64, is_brief: bool) -> u64 {
        let even = groups / (workers * if is_brief { BRIEF_CHUNKS_PER_WORKER } else { CHUNKS_PER_WORKER });
        even.min(LARGEST_CHUNK).max(u64::from(self.interface.groups_together).min(groups / workers / 2))
    }
}
