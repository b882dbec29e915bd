//! The work that a grid queues: child grids, copies and fills.
//!
//! It runs one piece at a time, in the order of queuing, and a piece includes all the work that it queues in turn. That
//! satisfies every CUDA stream and event. Work starts when its group waits for it, when the grid seems to poll for its
//! results, or else after the grid. Work at the tail follows all the rest.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crosswarp_ir::{ParamKind, Trap};
use parking_lot::{Mutex, RwLock};

use super::transfer::Transfer;
use super::{Caller, Packed};
use crate::{Context, Error, FaultKind, Launch, Site, Stopped, limits};

const CUDA_SUCCESS: u64 = 0;
const CUDA_INVALID_CONFIGURATION: u64 = 9;

/// What one grid has queued and has not started.
#[derive(Default)]
pub struct Children {
    queue: Mutex<Queue>,
    /// Held for writing while work runs beside the grid, so that a group which waits for its work waits for that too.
    running: RwLock<()>,
    /// The grid makes no progress, so it may be polling for a child's result.
    is_wanted: AtomicBool,
}

#[derive(Default)]
struct Queue {
    /// Each piece has a number, which gives its order among those of all groups.
    by_group: BTreeMap<u64, Vec<(u64, Work)>>,
    tail: Vec<Work>,
    next_number: u64,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Ordinary,
    Tail,
}

pub(super) enum Work {
    /// `arguments` is a block of the heap, into which aggregate arguments point.
    Grid {
        launch: Launch,
        arguments: u64,
        depth: u32,
    },
    Transfer(Transfer),
}

impl Queue {
    /// Takes the ordinary work of all groups, the earliest last.
    fn take_ordinary(&mut self) -> Vec<Work> {
        let mut numbered: Vec<_> = std::mem::take(&mut self.by_group).into_values().flatten().collect();
        numbered.sort_unstable_by_key(|&(number, _)| number);
        self.count -= numbered.len();
        numbered.into_iter().rev().map(|(_, work)| work).collect()
    }
}

impl Children {
    /// All that is left once the grid has ended, the earliest last.
    pub fn take_all(&self) -> Stack {
        let mut queue = std::mem::take(&mut *self.queue.lock());
        let ordinary = queue.take_ordinary();
        Stack(queue.tail.into_iter().rev().chain(ordinary).collect())
    }
}

/// Work that is ready to run, the earliest last. A grid's own work replaces it here, so a chain of launches takes
/// neither recursion nor more memory.
pub struct Stack(Vec<Work>);

pub(super) fn launch(caller: &Caller<'_>, args: [u64; 9], stream: Stream) -> Result<u64, Stopped> {
    let [address, arguments, shape @ ..] = args;
    let [grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes] = shape.map(|number| number as u32);
    let (context, module) = (caller.context, caller.context.module());
    let function = module.function_at(address);
    let Some((id, kernel)) = module.kernels.iter().find(|(_, kernel)| Some(kernel.function) == function) else {
        return Err(caller.fault(FaultKind::Trap(Trap::BadCodeAddress, address)));
    };

    let mut packed = Packed::new(caller, arguments);
    let args = kernel.params.iter().map(|param| match param.kind {
        ParamKind::Bytes { size, align } => Ok(packed.skip(size, align)),
        kind => Ok(packed.read(kind.ty().bytes())? & kind.ty().mask()),
    });
    let args = args.collect::<Result<_, _>>()?;
    let launch =
        Launch { shared_bytes, ..Launch::new(id, [grid_x, grid_y, grid_z], [block_x, block_y, block_z], args) }
            .shaped_by(kernel);
    // Hardware answers a bad shape with a code, and programs rely on it for empty grids. Our own limits are faults,
    // since hardly any program reads the code.
    if let Err(why) = launch.validate(context.instance()) {
        context.free(arguments);
        let can_run = context.instance().obstacle(id).is_none();
        if !can_run {
            return Err(context.fail(Error::Refused(why)));
        }
        caller.exchange_error(CUDA_INVALID_CONFIGURATION);
        return Ok(CUDA_INVALID_CONFIGURATION);
    }
    // A tail launch takes its parent's place.
    let depth = context.depth + u32::from(stream == Stream::Ordinary);
    let queued = if depth > limits::LAUNCH_NESTING {
        let why = format!("launches from the device are nested beyond the depth limit of {}", limits::LAUNCH_NESTING);
        Err(caller.fault(FaultKind::Limit(why)))
    } else {
        enqueue(caller, Work::Grid { launch, arguments, depth }, stream)
    };
    queued.inspect_err(|_| _ = context.free(arguments))
}

pub(super) fn enqueue(caller: &Caller<'_>, work: Work, stream: Stream) -> Result<u64, Stopped> {
    let queue = &mut *caller.context.children.queue.lock();
    if caller.context.backlog + queue.count >= limits::PENDING_LAUNCHES {
        let why = format!("more launches from the device are pending than the limit of {}", limits::PENDING_LAUNCHES);
        return Err(caller.fault(FaultKind::Limit(why)));
    }
    match stream {
        Stream::Ordinary => queue.by_group.entry(caller.site.group).or_default().push((queue.next_number, work)),
        Stream::Tail => queue.tail.push(work),
    }
    queue.next_number += 1;
    queue.count += 1;
    Ok(CUDA_SUCCESS)
}

impl Context<'_> {
    /// A device calls this while all that it can run of the grid is waiting on memory. The grid's children then start
    /// beside it. Gives whether there are any, and so whether memory may yet change.
    pub fn hasten_children(&self) -> bool {
        let children = &self.children;
        let is_queued = !children.queue.lock().by_group.is_empty();
        children.is_wanted.fetch_or(is_queued, Ordering::Relaxed);
        (is_queued || children.running.is_locked_exclusive()) && self.runs_children_early()
    }

    /// Runs the ordinary work that is queued, if the grid [wants](Self::hasten_children) it.
    pub(crate) fn run_wanted_children(&self) {
        if self.children.is_wanted.swap(false, Ordering::Relaxed) {
            let _running = self.children.running.write();
            let stack = Stack(self.children.queue.lock().take_ordinary());
            // A failure has raised the stop flag, which the grid will see.
            _ = self.drain(stack, self.waiting_ancestors + 1, Ok(()));
        }
    }

    pub(super) fn await_children(&self, site: Site) -> Result<u64, Stopped> {
        let _running = self.children.running.read_recursive();
        let mut queue = self.children.queue.lock();
        let awaited = queue.by_group.remove(&site.group).unwrap_or_default();
        queue.count -= awaited.len();
        drop(queue);
        let outcome = if self.waiting_ancestors >= limits::LAUNCH_DEPTH && !awaited.is_empty() {
            let why = format!("grids wait for their children beyond the depth limit of {}", limits::LAUNCH_DEPTH);
            Err(self.fault(site, FaultKind::Limit(why)))
        } else {
            Ok(())
        };
        let stack = Stack(awaited.into_iter().rev().map(|(_, work)| work).collect());
        self.drain(stack, self.waiting_ancestors + 1, outcome).map(|()| CUDA_SUCCESS)
    }

    /// Runs work for as long as all goes well, and frees the arguments of every grid.
    pub(crate) fn drain(
        &self,
        Stack(mut stack): Stack,
        waiting_ancestors: u32,
        mut outcome: Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        while let Some(work) = stack.pop() {
            outcome = outcome.and_then(|()| self.poll());
            match work {
                Work::Transfer(transfer) => outcome = outcome.and_then(|()| transfer.run(self)),
                Work::Grid { launch, arguments, depth } => {
                    let child = self.child(&launch, depth, waiting_ancestors, self.backlog + stack.len());
                    outcome = outcome.and_then(|()| child.run_grid());
                    stack.append(&mut child.children.take_all().0);
                    self.free(arguments);
                }
            }
        }
        outcome
    }
}
