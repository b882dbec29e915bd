//! Streams, events and graphs.

use super::{forward, guard};
use crate::abi::{Handle, Out, entries};
use crate::driver::event::{self, Event};
use crate::driver::graph::{self, Executable, Graph};
use crate::driver::stream::{self, Callback, Stream};

entries!(
    fn cudaStreamCreate(out: Out<Handle<Stream>>) {
        stream::cuStreamCreate(out, 0)
    }

    fn cudaEventCreate(out: Out<Handle<Event>>) {
        event::cuEventCreate(out, 0)
    }
);

forward! {
    cudaStreamCreateWithFlags = stream::cuStreamCreate (out: Out<Handle<Stream>>, flags: u32);
    cudaStreamCreateWithPriority = stream::cuStreamCreateWithPriority (out: Out<Handle<Stream>>, flags: u32, priority: i32);
    cudaStreamDestroy = stream::cuStreamDestroy_v2 (stream: Handle<Stream>);
    cudaStreamSynchronize, cudaStreamSynchronize_ptsz = stream::cuStreamSynchronize (stream: Handle<Stream>);
    cudaStreamQuery, cudaStreamQuery_ptsz = stream::cuStreamQuery (stream: Handle<Stream>);
    cudaStreamGetFlags, cudaStreamGetFlags_ptsz = stream::cuStreamGetFlags (stream: Handle<Stream>, flags: Out<u32>);
    cudaStreamGetPriority, cudaStreamGetPriority_ptsz = stream::cuStreamGetPriority (stream: Handle<Stream>, out: Out<i32>);
    cudaStreamAddCallback, cudaStreamAddCallback_ptsz =
        stream::cuStreamAddCallback (stream: Handle<Stream>, callback: Option<Callback>, data: usize, flags: u32);
    cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz =
        stream::cuLaunchHostFunc (stream: Handle<Stream>, function: Option<extern "C" fn(usize)>, data: usize);

    cudaEventCreateWithFlags = event::cuEventCreate (out: Out<Handle<Event>>, flags: u32);
    cudaEventDestroy = event::cuEventDestroy_v2 (event: Handle<Event>);
    cudaEventRecord, cudaEventRecord_ptsz = event::cuEventRecord (event: Handle<Event>, stream: Handle<Stream>);
    cudaEventQuery = event::cuEventQuery (event: Handle<Event>);
    cudaEventSynchronize = event::cuEventSynchronize (event: Handle<Event>);
    cudaEventElapsedTime = event::cuEventElapsedTime (time: Out<f32>, start: Handle<Event>, end: Handle<Event>);
    cudaEventElapsedTime_v2 = event::cuEventElapsedTime (time: Out<f32>, start: Handle<Event>, end: Handle<Event>);
    cudaStreamWaitEvent, cudaStreamWaitEvent_ptsz =
        event::cuStreamWaitEvent (stream: Handle<Stream>, event: Handle<Event>, flags: u32);

    cudaStreamBeginCapture, cudaStreamBeginCapture_ptsz = graph::cuStreamBeginCapture (stream: Handle<Stream>);
    cudaStreamEndCapture, cudaStreamEndCapture_ptsz = graph::cuStreamEndCapture (stream: Handle<Stream>, out: Out<Handle<Graph>>);
    cudaStreamIsCapturing, cudaStreamIsCapturing_ptsz = graph::cuStreamIsCapturing (stream: Handle<Stream>, status: Out<u32>);
    cudaGraphInstantiate = graph::cuGraphInstantiateWithFlags (out: Out<Handle<Executable>>, graph: Handle<Graph>);
    cudaGraphInstantiateWithFlags = graph::cuGraphInstantiateWithFlags (out: Out<Handle<Executable>>, graph: Handle<Graph>);
    cudaGraphLaunch, cudaGraphLaunch_ptsz = graph::cuGraphLaunch (executable: Handle<Executable>, stream: Handle<Stream>);
    cudaGraphGetNodes = graph::cuGraphGetNodes (graph: Handle<Graph>, out: Out<usize>, count: Out<usize>);
    cudaGraphDestroy = graph::cuGraphDestroy (graph: Handle<Graph>);
    cudaGraphExecDestroy = graph::cuGraphExecDestroy (executable: Handle<Executable>);
}
