//! Building, capturing and launching graphs.

use crosswarp_api::abi::{Handle, In, Out, Result};
use crosswarp_api::capture::Capture;
use crosswarp_api::context::Context;
use crosswarp_api::copy::Copy3d;
use crosswarp_api::exports;
use crosswarp_api::fill::fill;
use crosswarp_api::graph::{Executable, Graph, Node};
use crosswarp_api::status::INVALID_VALUE;
use crosswarp_api::stream::{HostFunction, Stream, host_work};
use crosswarp_api::timeline::Work;
use crosswarp_api::user_object::{self, UserObject};

use crate::call::guard;
use crate::function::Function;
use crate::launch::{self, Arguments, Shape};

/// A `CUDA_KERNEL_NODE_PARAMS`. In its second version, a `CUkernel` follows that stands in for a null function.
#[derive(Clone, Copy)]
#[repr(C)]
struct KernelNode {
    function: Handle<Function>,
    shape: Shape,
    arguments: Arguments,
}

fn kernel_work(node: In<KernelNode>, version: u32) -> Result<Work> {
    let KernelNode { function, shape, arguments } = node.get()?;
    let function = if function == Handle::NULL && version == 2 { node.at(1).cast().get()? } else { function };
    launch::prepare(&*Context::current()?, function, shape, arguments, false)
}

/// A `CUDA_MEMSET_NODE_PARAMS`.
#[derive(Clone, Copy)]
#[repr(C)]
struct FillNode {
    address: u64,
    pitch: u64,
    value: u32,
    element_bytes: u32,
    width: u64,
    height: u64,
}

fn fill_work(node: In<FillNode>) -> Result<Work> {
    let FillNode { address, pitch, value, element_bytes, width, height } = node.get()?;
    match element_bytes {
        1 => fill(address, pitch, value as u8, width, height),
        2 => fill(address, pitch, value as u16, width, height),
        4 => fill(address, pitch, value, width, height),
        _ => Err(INVALID_VALUE),
    }
}

/// A `CUDA_HOST_NODE_PARAMS`.
#[derive(Clone, Copy)]
#[repr(C)]
struct HostNode(HostFunction, usize);

/// Exports the functions that add a kind of node to a graph, and that replace one in an executable graph.
macro_rules! nodes {
    ($($add:ident $($replace:ident)? ($($params:tt)*) => $work:expr;)*) => {$(
        exports! {
            $add (out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, $($params)*) =>
                out.make(|| graph.get()?.add(&after.all(count)?, $work?));
        }
        nodes!(@replace [$($replace)?] ($($params)*) $work);
    )*};
    (@replace [] $params:tt $work:expr) => {};
    (@replace [$name:ident] ($($params:tt)*) $work:expr) => {
        exports! { $name (executable: Handle<Executable>, node: Node, $($params)*) => executable.get()?.replace(node, $work?); }
    };
}

nodes! {
    cuGraphAddEmptyNode () => Result::Ok(Work::nothing());
    cuGraphAddKernelNode cuGraphExecKernelNodeSetParams (new: In<KernelNode>) => kernel_work(new, 1);
    cuGraphAddKernelNode_v2 cuGraphExecKernelNodeSetParams_v2 (new: In<KernelNode>) => kernel_work(new, 2);
    cuGraphAddMemcpyNode cuGraphExecMemcpyNodeSetParams (copy: In<Copy3d>) => copy.get()?.check().map(|it| it.into_work());
    cuGraphAddMemsetNode cuGraphExecMemsetNodeSetParams (new: In<FillNode>) => fill_work(new);
    cuGraphAddHostNode (new: In<HostNode>) => new.get().and_then(|HostNode(function, data)| host_work(function, data));
}

/// The next node follows all of the graph's whatever it depends on, so the `lists` of dependencies are empty.
fn describe(
    stream: Handle<Stream>,
    status: Out<u32>,
    id: Out<usize>,
    graph: Out<Handle<Graph>>,
    lists: &[Out<usize>],
) -> Result {
    let capture = Stream::named(stream)?.capture();
    capture.iter().for_each(|capture| id.offer(capture.graph.number()));
    graph.offer(capture.as_ref().map_or(Handle::NULL, |capture| capture.graph));
    lists.iter().for_each(|out| out.offer(0));
    status.put(capture.map_or(0, |capture| if capture.health().is_ok() { 1 } else { 2 }))
}

exports! {
    cuGraphCreate (out: Out<Handle<Graph>>, flags: u32) =>
        out.make(|| INVALID_VALUE.unless(flags == 0).map(|()| Handle::new(Graph::default())));
    cuGraphDestroy cudaGraphDestroy (graph: Handle<Graph>) => graph.remove().map(drop);
    // With no array, it only counts them.
    cuGraphGetNodes cudaGraphGetNodes (graph: Handle<Graph>, out: Out<usize>, count: Out<usize>) => {
        let nodes = graph.get()?.nodes();
        let room = if out.is_null() { nodes.len() } else { count.as_input().get()? };
        (0..room).for_each(|index| out.at(index).offer(nodes.get(index).copied().unwrap_or(0)));
        count.put(room.min(nodes.len()))
    };

    // The flags and the log are about failures and features that cannot arise here.
    cuGraphInstantiate cuGraphInstantiate_v2 cuGraphInstantiateWithFlags cudaGraphInstantiate cudaGraphInstantiateWithFlags
        (out: Out<Handle<Executable>>, graph: Handle<Graph>) => out.make(|| Ok(graph.get()?.instantiate()));
    cuGraphInstantiateWithParams [_ptsz] (out: Out<Handle<Executable>>, graph: Handle<Graph>, report: Out<usize>) => {
        // After the flags and a stream come the node at fault and the result.
        let outcome = out.make(|| Ok(graph.get()?.instantiate()));
        report.at(2).put(0).and(report.at(3).cast::<u32>().put(outcome.is_err().into())).and(outcome)
    };
    cuGraphExecDestroy cudaGraphExecDestroy (executable: Handle<Executable>) => executable.remove().map(drop);
    cuGraphUpload [_ptsz] (executable: Handle<Executable>, stream: Handle<Stream>) =>
        executable.get().and(Stream::named(stream)).map(drop);
    cuGraphLaunch cudaGraphLaunch [_ptsz] (executable: Handle<Executable>, stream: Handle<Stream>) =>
        executable.get()?.launch(&*Stream::named(stream)?);

    // The mode only says which unsafe calls are refused meanwhile, and none is unsafe here.
    cuStreamBeginCapture cuStreamBeginCapture_v2 cudaStreamBeginCapture [_ptsz] (stream: Handle<Stream>) =>
        Capture::begin(&*Stream::named(stream)?);
    cuStreamEndCapture cudaStreamEndCapture [_ptsz] (stream: Handle<Stream>, out: Out<Handle<Graph>>) => {
        out.offer(Handle::NULL);
        out.put(Capture::end(&*Stream::named(stream)?)?)
    };
    cuStreamIsCapturing cudaStreamIsCapturing [_ptsz] (stream: Handle<Stream>, status: Out<u32>) =>
        describe(stream, status, Out::NULL, Out::NULL, &[]);
    cuStreamGetCaptureInfo [_ptsz] (stream: Handle<Stream>, status: Out<u32>, id: Out<usize>) =>
        describe(stream, status, id, Out::NULL, &[]);
    cuStreamGetCaptureInfo_v2 [_ptsz]
        (stream: Handle<Stream>, status: Out<u32>, id: Out<usize>, graph: Out<Handle<Graph>>, nodes: Out<usize>, count: Out<usize>) =>
        describe(stream, status, id, graph, &[nodes, count]);
    cuStreamGetCaptureInfo_v3 [_ptsz] (stream: Handle<Stream>, status: Out<u32>, id: Out<usize>, graph: Out<Handle<Graph>>,
        nodes: Out<usize>, edges: Out<usize>, count: Out<usize>) => describe(stream, status, id, graph, &[nodes, edges, count]);

    cuUserObjectCreate (out: Out<Handle<UserObject>>, data: usize, destroy: HostFunction, count: u32) =>
        out.make(|| user_object::create(data, destroy, count));
    cuUserObjectRetain (object: Handle<UserObject>, count: u32) => user_object::retain(object, count);
    cuUserObjectRelease (object: Handle<UserObject>, count: u32) => user_object::release(object, count);
    cuGraphRetainUserObject (graph: Handle<Graph>, object: Handle<UserObject>, count: u32, flags: u32) =>
        user_object::retain_in(&*graph.get()?, object, count, flags);
    cuGraphReleaseUserObject (graph: Handle<Graph>, object: Handle<UserObject>, count: u32) =>
        user_object::release_in(&*graph.get()?, object, count);
}
