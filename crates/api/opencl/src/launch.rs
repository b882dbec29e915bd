//! Launching kernels.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crosswarp::check::Surroundings;
use crosswarp::{Arg, Call, Dim, Launch, limits};
use crosswarp_api as api;
use crosswarp_api::checking::Caller;
use opencl_sys::*;

use crate::arguments::{from_c, optional};
use crate::command::Order;
use crate::device::{self, GROUP_SIZE};
use crate::event::Event;
use crate::kernel::{Argument, Kernel};
use crate::object::Ref;
use crate::place::Place;
use crate::queue::Queue;
use crate::{Result, ahead, group_size, require};

/// Fewer work-items are likely to be interpreted.
const WORTH_COMPILING_AHEAD: usize = 4096;

/// An NDRange. The axes that it does not name have a size of 1.
#[derive(Clone, Copy)]
pub struct Range {
    axes: usize,
    offset: [usize; 3],
    global: [usize; 3],
    local: Option<[usize; 3]>,
}

from_c!((axes, offset, global, local): (cl_uint, *const usize, *const usize, *const usize) => Range {
    require((1..=3).contains(&axes), CL_INVALID_WORK_DIMENSION)?;
    let axes = axes as usize;
    let padded = |given, beyond| optional(axes, given).map(|it| [0, 1, 2].map(|axis| *it.get(axis).unwrap_or(&beyond)));
    let (offset, global) = (padded(offset, 0).unwrap_or_default(), padded(global, 1).unwrap_or_default());
    Ok(Self { axes, offset, global, local: padded(local, 1) })
});

impl Range {
    /// An empty range gives no launch.
    fn to_launch(self, kernel: &Kernel) -> Result<Option<Launch>> {
        let Self { axes, offset, global, local } = self;
        if global.contains(&0) {
            return Ok(None);
        }
        require((0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some()), CL_INVALID_GLOBAL_OFFSET)?;
        let required = kernel.required_group();
        // The checker interprets, and does not merge groups.
        let is_free = kernel.signature().ignores_groups && kernel.local_bytes() == 0 && !api::is_checking();
        let local = local.or(required).unwrap_or_else(|| group_size::choose(global, api::cores(), is_free));
        require(local.iter().all(|&size| size <= GROUP_SIZE), CL_INVALID_WORK_ITEM_SIZE)?;
        let fits = local.iter().product::<usize>() <= GROUP_SIZE
            && required.is_none_or(|required| required == local)
            && (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        require(fits, CL_INVALID_WORK_GROUP_SIZE)?;

        let grid = [0, 1, 2].map(|axis| (global[axis] / local[axis]) as u64);
        let is_within_limits = grid.iter().all(|&groups| groups <= limits::GRID_AXIS.into())
            && grid.into_iter().fold(1, u64::saturating_mul) <= limits::GRID_GROUPS;
        require(is_within_limits, CL_INVALID_GLOBAL_WORK_SIZE)?;
        let dim = |sizes: [u64; 3]| Dim::try_from(&sizes[..axes]).or(Err(CL_INVALID_GLOBAL_WORK_SIZE));
        let mut launch = Launch::new(dim(grid)?, dim(local.map(|size| size as u64))?);
        launch.global_offset = offset.map(|offset| offset as u64);
        Ok(Some(launch))
    }
}

/// An argument as it was when the kernel was enqueued.
type Given = Argument<Place>;

impl Given {
    fn new(argument: Option<&Argument>, queue: &Queue) -> Result<Self> {
        Ok(match argument.ok_or(CL_INVALID_KERNEL_ARGS)? {
            Argument::Buffer(buffer) => Self::Buffer(buffer.upgrade().ok_or(CL_INVALID_KERNEL_ARGS)?.place(queue)?),
            Argument::Image(memory, handle) => {
                Self::Image(memory.upgrade().ok_or(CL_INVALID_KERNEL_ARGS)?.any_place(queue)?, *handle)
            }
            Argument::Local(bytes) => Self::Local(*bytes),
            Argument::Bytes(bytes) => Self::Bytes(Arc::clone(bytes)),
        })
    }

    fn to_arg(&self) -> Arg<'_> {
        match self {
            Self::Buffer(place) => Arg::Bits((place.address().get() as u64).into()),
            Self::Image(_, handle) => Arg::Bits((*handle).into()),
            Self::Local(bytes) => Arg::Local(device::padded(*bytes as usize) as u32),
            Self::Bytes(bytes) => Arg::Bytes(bytes),
        }
    }
}

pub fn range(queue: Ref<Queue>, kernel: Ref<Kernel>, range: Range, order: Order) -> Result {
    enqueue(&queue, &kernel, CL_COMMAND_NDRANGE_KERNEL, range, order)
}

pub fn task(queue: Ref<Queue>, kernel: Ref<Kernel>, order: Order) -> Result {
    let range = Range { axes: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    enqueue(&queue, &kernel, CL_COMMAND_TASK, range, order)
}

fn enqueue(queue: &Ref<Queue>, kernel: &Kernel, command_type: cl_command_type, range: Range, order: Order) -> Result {
    queue.require_context(&kernel.program.context)?;
    let given: Vec<_> =
        kernel.arguments.lock().iter().map(|it| Given::new(it.as_ref(), queue)).collect::<Result<_>>()?;
    let launch = range.to_launch(kernel)?;
    require(kernel.local_bytes() <= limits::SHARED_BYTES.into(), CL_OUT_OF_RESOURCES)?;
    // Only the first launch, so that the order of a kernel's variants, and so their cache keys, never depend on timing.
    if !kernel.was_enqueued.swap(true, Ordering::Relaxed)
        && range.global.into_iter().fold(1, usize::saturating_mul) >= WORTH_COMPILING_AHEAD
        && queue.schedule.is_busy()
        && !api::is_checking()
        && let Some(Ok(call)) = launch.map(|launch| bind(&kernel.code, launch, &given))
    {
        ahead::compile(call);
    }
    let (code, is_timed) = (kernel.code.clone(), queue.is_profiling());
    let (caller, mut surroundings) = (Caller::current(), Surroundings::default());
    for (index, argument) in kernel.arguments.lock().iter().enumerate().filter(|_| api::is_checking()) {
        if let Some(Argument::Buffer(buffer) | Argument::Image(buffer, _)) = argument {
            buffer.upgrade().iter().for_each(|buffer| buffer.restrict(index, &mut surroundings));
        }
    }
    let may_wait = api::is_checking() && code.info().may_wait();
    Order { may_wait, ..order }.enqueue(queue, command_type, move |event| {
        let Some(launch) = launch else { return Ok(()) };
        let call = prepare(&code, launch, &given, is_timed.then_some(event));
        call.and_then(|call| api::run_within(&call, surroundings, caller)).map_err(|error| {
            event.context.notify(&error);
            CL_OUT_OF_RESOURCES
        })
    })
}

fn bind(code: &crosswarp::Kernel, launch: Launch, given: &[Given]) -> crosswarp::Result<Call> {
    code.bind(launch, &given.iter().map(Given::to_arg).collect::<Vec<_>>())
}

fn prepare(
    code: &crosswarp::Kernel,
    launch: Launch,
    given: &[Given],
    timed: Option<&Event>,
) -> crosswarp::Result<Call> {
    let refuse = |error: &crosswarp::Error| {
        api::report(error);
        api::refused_launch();
    };
    let call = bind(code, launch, given).inspect_err(refuse)?;
    // Programs that tune themselves would take compiling for the kernel's own time.
    if let Some(event) = timed {
        call.compile().inspect_err(refuse)?;
        event.advance(CL_RUNNING, None);
    }
    Ok(call)
}
