//! Command queues, and the commands that only order others.

use itertools::Itertools;
use opencl_sys::*;

use crate::answer::Answer;
use crate::arguments::{Out, Properties};
use crate::command::{Order, Schedule};
use crate::context::Context;
use crate::device::{self, Device};
use crate::event::Event;
use crate::object::{Handle, Kind, Object, Ref};
use crate::{Result, require};

/// Those that a queue may have.
pub const FLAGS: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub context: Ref<Context>,
    pub schedule: Schedule,
    flags: cl_command_queue_properties,
    properties: Properties,
}

impl Kind for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    pub fn is_profiling(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub fn is_in_order(&self) -> bool {
        self.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    pub fn require_context(&self, context: &Ref<Context>) -> Result {
        require(self.context == *context, CL_INVALID_CONTEXT)
    }
}

pub fn create(context: Ref<Context>, _: Ref<Device>, flags: cl_command_queue_properties) -> Result<Ref<Queue>> {
    new(context, flags, Properties::default())
}

pub fn create_with_properties(context: Ref<Context>, _: Ref<Device>, properties: Properties) -> Result<Ref<Queue>> {
    require(properties.pairs().map(|(name, _)| name).all_unique(), CL_INVALID_VALUE)?;
    let flags =
        properties.pairs().find(|&(name, _)| name == u64::from(CL_QUEUE_PROPERTIES)).map_or(0, |(_, flags)| flags);
    let is_valid = |(name, _)| match cl_uint::try_from(name) {
        Ok(CL_QUEUE_PROPERTIES) => true,
        Ok(CL_QUEUE_SIZE) => flags & CL_QUEUE_ON_DEVICE != 0,
        _ => false,
    };
    require(properties.pairs().all(is_valid), CL_INVALID_VALUE)?;
    new(context, flags, properties)
}

fn new(context: Ref<Context>, flags: cl_command_queue_properties, properties: Properties) -> Result<Ref<Queue>> {
    require(flags & !(FLAGS | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0, CL_INVALID_VALUE)?;
    require(flags & !FLAGS == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    Ok(Object::new(Queue { context, schedule: Schedule::start()?, flags, properties }))
}

pub fn info(queue: Ref<Queue>, name: cl_command_queue_info, answer: Answer) -> Result {
    match name {
        CL_QUEUE_CONTEXT => answer.is(queue.context.handle()),
        CL_QUEUE_DEVICE => answer.is(device::handle()),
        CL_QUEUE_REFERENCE_COUNT => answer.is(queue.reference_count()),
        CL_QUEUE_PROPERTIES => answer.is(queue.flags),
        CL_QUEUE_PROPERTIES_ARRAY => answer.is(&queue.properties.0[..]),
        CL_QUEUE_DEVICE_DEFAULT => answer.is(Handle::default()),
        // Only a queue on the device has a size.
        CL_QUEUE_SIZE => Err(CL_INVALID_COMMAND_QUEUE),
        _ => Err(CL_INVALID_VALUE),
    }
}

pub fn finish(queue: Ref<Queue>) -> Result {
    marker(queue, Order::default().blocking(true)).or(Err(CL_OUT_OF_RESOURCES))
}

pub fn marker(queue: Ref<Queue>, order: Order) -> Result {
    order.enqueue(&queue, CL_COMMAND_MARKER, |_| Ok(()))
}

pub fn barrier(queue: Ref<Queue>, order: Order) -> Result {
    order.enqueue(&queue, CL_COMMAND_BARRIER, |_| Ok(()))
}

pub fn plain_marker(queue: Ref<Queue>, event: Out<cl_event>) -> Result {
    require(event.is_wanted(), CL_INVALID_VALUE)?;
    marker(queue, Order { event: Some(event), ..Order::default() })
}

pub fn plain_barrier(queue: Ref<Queue>) -> Result {
    barrier(queue, Order::default())
}

pub fn wait_for_events(queue: Ref<Queue>, wait_list: Vec<Ref<Event>>) -> Result {
    require(!wait_list.is_empty(), CL_INVALID_VALUE)?;
    barrier(queue, Order { wait_list, ..Order::default() })
}
