//! Streams and events.

use crosswarp_api::abi::{Handle, Out};
use crosswarp_api::context::Context;
use crosswarp_api::event::Event;
use crosswarp_api::stream::{Callback, HostFunction, Stream, host_work};
use crosswarp_api::{exports, fill};

use crate::call::guard;
use crate::device::Ordinal;

exports! {
    // A priority is clamped to the device's range, which has only 0.
    cuStreamCreate cuStreamCreateWithPriority cudaStreamCreateWithFlags cudaStreamCreateWithPriority
        (out: Out<Handle<Stream>>, flags: u32) => out.make(|| Stream::create(flags));
    cudaStreamCreate (out: Out<Handle<Stream>>) => out.make(|| Stream::create(0));
    cuStreamDestroy_v2 cuStreamDestroy cudaStreamDestroy (stream: Handle<Stream>) => stream.remove().map(drop);
    cuStreamSynchronize cudaStreamSynchronize [_ptsz] (stream: Handle<Stream>) => Stream::named(stream)?.synchronize();
    cuStreamQuery cudaStreamQuery [_ptsz] (stream: Handle<Stream>) => Stream::named(stream)?.query();

    cuStreamGetFlags cudaStreamGetFlags [_ptsz] (stream: Handle<Stream>, flags: Out<u32>) =>
        flags.put(Stream::named(stream)?.flags());
    cuStreamGetPriority cudaStreamGetPriority [_ptsz] (stream: Handle<Stream>, priority: Out<i32>) =>
        Stream::named(stream).and_then(|_| priority.put(0));
    cuStreamGetDevice [_ptsz] (stream: Handle<Stream>, device: Out<Ordinal>) =>
        Stream::named(stream).and_then(|_| device.put(Ordinal::ONLY));
    cuStreamGetId [_ptsz] (stream: Handle<Stream>, id: Out<usize>) => id.put(Stream::named(stream)?.id);
    cuStreamGetCtx [_ptsz] (stream: Handle<Stream>, context: Out<Handle<Context>>) => context.put(Stream::named(stream)?.context);
    cuStreamGetCtx_v2 [_ptsz] (stream: Handle<Stream>, context: Out<Handle<Context>>, green: Out<usize>) =>
        Stream::named(stream).map(|stream| context.offer(stream.context)).map(|()| green.offer(0));

    cuLaunchHostFunc cuLaunchHostFunc_v2 cudaLaunchHostFunc [_ptsz] (stream: Handle<Stream>, function: HostFunction, data: usize) =>
        Stream::named(stream)?.submit(host_work(function, data)?);
    cuStreamAddCallback cudaStreamAddCallback [_ptsz] (stream: Handle<Stream>, callback: Option<Callback>, data: usize, flags: u32) =>
        Stream::add_callback(stream, callback, data, flags);

    cuStreamWriteValue32 cuStreamWriteValue32_v2 [_ptsz] (stream: Handle<Stream>, address: u64, value: u32) =>
        fill::set(address, 0, value, [1, 1], Some(stream));
    cuStreamWriteValue64 cuStreamWriteValue64_v2 [_ptsz] (stream: Handle<Stream>, address: u64, value: u64) =>
        fill::set(address, 0, value, [1, 1], Some(stream));
    cuStreamWaitValue32 cuStreamWaitValue32_v2 [_ptsz] (stream: Handle<Stream>, address: u64, value: u32, condition: u32) =>
        fill::wait_for(stream, address, value, condition);
    cuStreamWaitValue64 cuStreamWaitValue64_v2 [_ptsz] (stream: Handle<Stream>, address: u64, value: u64, condition: u32) =>
        fill::wait_for(stream, address, value, condition);

    cuEventCreate cudaEventCreateWithFlags (out: Out<Handle<Event>>, flags: u32) => out.make(|| Event::create(flags));
    cudaEventCreate (out: Out<Handle<Event>>) => out.make(|| Event::create(0));
    cuEventDestroy_v2 cuEventDestroy cudaEventDestroy (event: Handle<Event>) => event.remove().map(drop);
    cuEventRecord cudaEventRecord [_ptsz] (event: Handle<Event>, stream: Handle<Stream>) =>
        event.get()?.record(&*Stream::named(stream)?, 0);
    cuEventRecordWithFlags [_ptsz] (event: Handle<Event>, stream: Handle<Stream>, flags: u32) =>
        event.get()?.record(&*Stream::named(stream)?, flags);
    cuStreamWaitEvent cudaStreamWaitEvent [_ptsz] (stream: Handle<Stream>, event: Handle<Event>, flags: u32) =>
        event.get()?.hold_up(&*Stream::named(stream)?, flags);
    cuEventQuery cudaEventQuery (event: Handle<Event>) => event.get()?.query();
    cuEventSynchronize cudaEventSynchronize (event: Handle<Event>) => event.get()?.synchronize();
    cuEventElapsedTime cuEventElapsedTime_v2 cudaEventElapsedTime cudaEventElapsedTime_v2
        (time: Out<f32>, start: Handle<Event>, end: Handle<Event>) => time.put(start.get()?.milliseconds_to(&*end.get()?)?);
}
