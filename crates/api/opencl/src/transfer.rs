//! Copying and filling a range of a buffer.

use opencl_sys::*;

use crate::arguments::Value;
use crate::buffer::Buffer;
use crate::command::Order;
use crate::device::BASE_ALIGN;
use crate::object::Ref;
use crate::place::Place;
use crate::queue::Queue;
use crate::{Result, require};

pub fn copy(
    queue: Ref<Queue>,
    source: Ref<Buffer>,
    target: Ref<Buffer>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    order: Order,
) -> Result {
    let (from, to) = (source.place(&queue)?, target.place(&queue)?);
    let (from, to) = (from.part(source_offset, size)?, to.part(target_offset, size)?);
    require(!from.overlaps(&to), CL_MEM_COPY_OVERLAP)?;
    order.enqueue(&queue, CL_COMMAND_COPY_BUFFER, move |_| to.copy_from(&from))
}

pub fn fill(
    queue: Ref<Queue>,
    buffer: Ref<Buffer>,
    pattern: Value<'_>,
    offset: usize,
    size: usize,
    order: Order,
) -> Result {
    let place = buffer.place(&queue)?.part(offset, size)?;
    enqueue_fill(&queue, CL_COMMAND_FILL_BUFFER, place, offset, &pattern, order)
}

/// `start` is what must be a multiple of the pattern's size.
pub fn enqueue_fill(
    queue: &Ref<Queue>,
    command_type: cl_command_type,
    place: Place,
    start: usize,
    pattern: &Value<'_>,
    order: Order,
) -> Result {
    let fits = |length: usize| {
        length.is_power_of_two() && [BASE_ALIGN, start, place.size()].iter().all(|it| it.is_multiple_of(length))
    };
    let pattern = pattern.bytes.filter(|bytes| fits(bytes.len())).ok_or(CL_INVALID_VALUE)?.to_vec();
    order.enqueue(queue, command_type, move |_| {
        place.fill(&pattern);
        Ok(())
    })
}

/// There is only one memory.
pub fn migrate(queue: Ref<Queue>, buffers: Vec<Ref<Buffer>>, flags: cl_mem_migration_flags, order: Order) -> Result {
    require(!buffers.is_empty(), CL_INVALID_VALUE)?;
    buffers.iter().try_for_each(|buffer| queue.require_context(&buffer.context))?;
    require_migration_flags(flags)?;
    order.enqueue(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, |_| Ok(()))
}

pub fn require_migration_flags(flags: cl_mem_migration_flags) -> Result {
    require(flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0, CL_INVALID_VALUE)
}
