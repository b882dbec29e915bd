//! Work that device code puts in streams: launches, copies and fills.
//!
//! A grid's work runs in the order in which it was queued. That satisfies every stream and every event, so only the
//! tail-launch stream needs telling from the others.

use crosswarp_ir::Type::{I32, I64};
use crosswarp_ir::{Access, Builder, Service, Space, Type, Value, Values};

use super::errors::{INVALID_DIRECTION, INVALID_VALUE, fail_if};

/// The most bytes of arguments that a launch from the device can have.
const ARGUMENT_BYTES: u64 = 4096;
/// A kernel, its grid and block, and its bytes of dynamic shared memory.
pub const LAUNCH: [Type; 8] = [I64, I32, I32, I32, I32, I32, I32, I32];
/// `cudaStreamTailLaunch`.
const TAIL: u64 = 3;
/// `cudaStreamFireAndForget`.
const FIRE_AND_FORGET: u64 = 4;
/// `cudaMemcpyDeviceToDevice`, which only `cudaMemcpyDefault` follows.
const DEVICE_TO_DEVICE: u32 = 3;

/// `args` are those of [`Service::Launch`].
pub fn launch(b: &Builder<'_>, args: &[Value], stream: Value) -> Values {
    let is_tail = b.eq(stream, TAIL);
    let tail = b.service(Service::TailLaunch, is_tail, args)[0];
    let ordinary = b.service(Service::Launch, b.not(is_tail), args)[0];
    [b.select(is_tail, tail, ordinary)].into_iter().collect()
}

/// Where field `index` of [`LAUNCH`] waits between the two calls: behind the arguments.
fn field(b: &Builder<'_>, buffer: Value, index: usize) -> (Access, Value, Value) {
    (Access::new(Space::Global, LAUNCH[index]), b.ne(buffer, 0), b.add(buffer, ARGUMENT_BYTES + 8 * index as u64))
}

pub fn prepare_launch(b: &Builder<'_>, args: &[Value]) -> Values {
    let buffer = b.service(Service::ArgumentBuffer, true, &[b.number(I64, ARGUMENT_BYTES + 8 * LAUNCH.len() as u64)]);
    for (index, &arg) in args.iter().enumerate() {
        let (access, exists, address) = field(b, buffer[0], index);
        b.store(access, exists, address, &[arg]);
    }
    buffer
}

pub fn launch_prepared(b: &Builder<'_>, buffer: Value, stream: Value) -> Values {
    let load = |index| {
        let (access, exists, address) = field(b, buffer, index);
        b.select(exists, b.load(access, exists, address)[0], 0)
    };
    let mut args: Vec<Value> = (0..LAUNCH.len()).map(load).collect();
    args.insert(1, buffer);
    launch(b, &args, stream)
}

/// Records an event in a stream, or has the stream wait for one. Two of the streams take no events.
pub fn use_event(b: &Builder<'_>, stream: Value) -> Values {
    fail_if(b, b.or(b.eq(stream, TAIL), b.eq(stream, FIRE_AND_FORGET)), INVALID_VALUE)
}

/// `area` has the arguments of [`Service::QueueCopy`] but the last.
pub fn copy(b: &Builder<'_>, area: &[Value], kind: Value, stream: Value) -> Values {
    let is_valid = b.lt_u(b.sub(kind, DEVICE_TO_DEVICE), 2);
    queue(b, Service::QueueCopy, is_valid, area, stream);
    fail_if(b, b.not(is_valid), INVALID_DIRECTION)
}

/// `area` has the arguments of [`Service::QueueFill`] but the last.
pub fn fill(b: &Builder<'_>, area: &[Value], stream: Value) -> Values {
    queue(b, Service::QueueFill, b.number(Type::I1, true), area, stream);
    super::success(b)
}

fn queue(b: &Builder<'_>, service: Service, predicate: Value, area: &[Value], stream: Value) {
    b.service(service, predicate, &[area, &[b.resize_u(b.eq(stream, TAIL), I32)]].concat());
}
