//! Graphs, built node by node or captured from streams.
//!
//! A node can depend only on earlier ones, so a graph is a list that runs in order.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::context::Context;
use super::copy::Copy3d;
use super::fill::fill;
use super::function::Function;
use super::guard;
use super::launch::{self, Arguments, Shape};
use super::status::{
    ILLEGAL_STATE, INVALID_VALUE, STREAM_CAPTURE_INVALIDATED, STREAM_CAPTURE_UNMATCHED, STREAM_CAPTURE_UNSUPPORTED,
};
use super::stream::{Stream, host_work};
use super::timeline::{Completion, Work};
use super::user_object::Held;
use crate::abi::{Error, Handle, In, Object, Out, Result, entries};

/// Later nodes have greater handles.
pub type Node = Handle<Work>;
type Nodes = Mutex<BTreeMap<usize, Work>>;

#[derive(Default)]
pub struct Graph {
    nodes: Nodes,
    pub resources: Mutex<Held>,
}

/// A copy of a graph's nodes, to be launched.
pub struct Executable {
    nodes: Nodes,
    /// Each launch follows the one before, in whichever stream.
    last_launch: Mutex<Option<Completion>>,
}

impl Object for Graph {
    const INVALID: Error = INVALID_VALUE;
}

impl Object for Executable {
    const INVALID: Error = INVALID_VALUE;
}

impl Graph {
    fn instantiate(&self) -> Executable {
        let (mut nodes, resources) = (self.nodes.lock().clone(), self.resources.lock().clone());
        // A last node holds them, so that they outlast each launch too.
        let hold = move || {
            _ = &resources;
            Ok(())
        };
        nodes.insert(Node::fresh().number(), Work::new(hold));
        Executable { nodes: Mutex::new(nodes), last_launch: Mutex::default() }
    }

    fn add(&self, work: Work) -> Node {
        let (mut nodes, node) = (self.nodes.lock(), Node::fresh());
        nodes.insert(node.number(), work);
        node
    }
}

pub struct Capture {
    graph: Handle<Graph>,
    /// The id of the stream in which it began.
    origin: usize,
    has_ended: AtomicBool,
    is_spoilt: AtomicBool,
}

impl Capture {
    pub fn add(&self, work: Work) -> Result {
        self.health().and(self.graph.get()).map(|graph| _ = graph.add(work))
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    /// Notes that a call failed with `error`, so that the graph would be incomplete.
    pub fn spoil(&self, error: Error) -> Error {
        self.is_spoilt.store(true, Ordering::Relaxed);
        error
    }

    fn health(&self) -> Result {
        STREAM_CAPTURE_INVALIDATED.unless(!self.is_spoilt.load(Ordering::Relaxed))
    }
}

/// A `CUDA_KERNEL_NODE_PARAMS`. Only its second version has the `CUkernel` that stands in for a null function.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelNode {
    function: Handle<Function>,
    shape: Shape,
    arguments: Arguments,
}

fn kernel_work(node: In<KernelNode>) -> Result<Work> {
    let KernelNode { function, shape, arguments } = node.get()?;
    launch::prepare(&*Context::current()?, function, shape, arguments, false)
}

fn kernel_work_v2(node: In<KernelNode>) -> Result<Work> {
    match node.get()? {
        KernelNode { function, shape, arguments } if function == Handle::NULL => {
            launch::prepare(&*Context::current()?, node.at(1).cast().get()?, shape, arguments, false)
        }
        _ => kernel_work(node),
    }
}

/// A `CUDA_MEMSET_NODE_PARAMS`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FillNode {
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
pub struct HostNode {
    function: Option<extern "C" fn(usize)>,
    data: usize,
}

fn add(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, work: Work) -> Result {
    let graph = graph.get()?;
    INVALID_VALUE.unless(after.all(count)?.iter().all(|node| graph.nodes.lock().contains_key(&node.number())))?;
    out.make(|| Ok(graph.add(work)))
}

fn replace(executable: Handle<Executable>, node: Node, work: Work) -> Result {
    executable.get()?.nodes.lock().get_mut(&node.number()).map(|old| *old = work).ok_or(INVALID_VALUE)
}

entries!(
    fn cuGraphCreate(out: Out<Handle<Graph>>, flags: u32) {
        INVALID_VALUE.unless(flags == 0)?;
        out.make(|| Ok(Handle::new(Graph::default())))
    }

    fn cuGraphDestroy(graph: Handle<Graph>) {
        graph.remove().map(drop)
    }

    fn cuGraphAddEmptyNode(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize) {
        add(out, graph, after, count, Work::nothing())
    }

    fn cuGraphAddKernelNode(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, node: In<KernelNode>) {
        add(out, graph, after, count, kernel_work(node)?)
    }

    fn cuGraphAddKernelNode_v2(
        out: Out<Node>,
        graph: Handle<Graph>,
        after: In<Node>,
        count: usize,
        node: In<KernelNode>,
    ) {
        add(out, graph, after, count, kernel_work_v2(node)?)
    }

    fn cuGraphAddMemcpyNode(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, copy: In<Copy3d>) {
        add(out, graph, after, count, copy.get()?.check()?.into_work())
    }

    fn cuGraphAddMemsetNode(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, node: In<FillNode>) {
        add(out, graph, after, count, fill_work(node)?)
    }

    fn cuGraphAddHostNode(out: Out<Node>, graph: Handle<Graph>, after: In<Node>, count: usize, node: In<HostNode>) {
        let HostNode { function, data } = node.get()?;
        add(out, graph, after, count, host_work(function, data)?)
    }

    /// With no array, it only counts them.
    fn cuGraphGetNodes(graph: Handle<Graph>, out: Out<usize>, count: Out<usize>) {
        let nodes: Vec<usize> = graph.get()?.nodes.lock().keys().copied().collect();
        let room = if out.is_null() { nodes.len() } else { count.as_input().get()? };
        (0..room).for_each(|index| out.at(index).offer(nodes.get(index).copied().unwrap_or(0)));
        count.put(room.min(nodes.len()))
    }

    /// Its flags and its log are about failures and features that cannot arise here.
    #[also(cuGraphInstantiate, cuGraphInstantiate_v2)]
    fn cuGraphInstantiateWithFlags(out: Out<Handle<Executable>>, graph: Handle<Graph>) {
        out.make(|| Ok(Handle::new(graph.get()?.instantiate())))
    }

    #[also(cuGraphInstantiateWithParams_ptsz)]
    fn cuGraphInstantiateWithParams(out: Out<Handle<Executable>>, graph: Handle<Graph>, report: Out<usize>) {
        // After the flags and a stream come the node at fault and the result.
        let outcome = cuGraphInstantiateWithFlags(out, graph);
        report.at(2).put(0).and(report.at(3).cast::<u32>().put(outcome.is_err().into())).and(outcome)
    }

    fn cuGraphExecDestroy(executable: Handle<Executable>) {
        executable.remove().map(drop)
    }

    fn cuGraphExecKernelNodeSetParams(executable: Handle<Executable>, node: Node, new: In<KernelNode>) {
        replace(executable, node, kernel_work(new)?)
    }

    fn cuGraphExecKernelNodeSetParams_v2(executable: Handle<Executable>, node: Node, new: In<KernelNode>) {
        replace(executable, node, kernel_work_v2(new)?)
    }

    fn cuGraphExecMemcpyNodeSetParams(executable: Handle<Executable>, node: Node, copy: In<Copy3d>) {
        replace(executable, node, copy.get()?.check()?.into_work())
    }

    fn cuGraphExecMemsetNodeSetParams(executable: Handle<Executable>, node: Node, new: In<FillNode>) {
        replace(executable, node, fill_work(new)?)
    }

    #[per_thread(cuGraphUpload_ptsz)]
    fn cuGraphUpload(executable: Handle<Executable>, stream: Handle<Stream>) {
        executable.get().and(Stream::named(stream)).map(drop)
    }

    #[per_thread(cuGraphLaunch_ptsz)]
    fn cuGraphLaunch(executable: Handle<Executable>, stream: Handle<Stream>) {
        let (executable, stream) = (executable.get()?, Stream::named(stream)?);
        let work = Work::sequence(executable.nodes.lock().values().cloned().collect());
        if stream.capture().is_some() {
            return stream.submit(work);
        }
        let mut last_launch = executable.last_launch.lock();
        stream.mark(work, last_launch.clone()).map(|completion| *last_launch = Some(completion))
    }

    /// The mode only says which unsafe calls are refused meanwhile, and none is unsafe here.
    #[also(cuStreamBeginCapture_v2)]
    #[per_thread(cuStreamBeginCapture_ptsz, cuStreamBeginCapture_v2_ptsz)]
    fn cuStreamBeginCapture(stream: Handle<Stream>) {
        let stream = Stream::named(stream)?;
        STREAM_CAPTURE_UNSUPPORTED.unless(!stream.is_legacy())?;
        ILLEGAL_STATE.unless(stream.capture().is_none())?;
        let (has_ended, is_spoilt) = Default::default();
        stream.join(Arc::new(Capture {
            graph: Handle::new(Graph::default()),
            origin: stream.id,
            has_ended,
            is_spoilt,
        }));
        Ok(())
    }

    #[per_thread(cuStreamEndCapture_ptsz)]
    fn cuStreamEndCapture(stream: Handle<Stream>, out: Out<Handle<Graph>>) {
        let stream = Stream::named(stream)?;
        let capture = stream.capture().ok_or(ILLEGAL_STATE)?;
        STREAM_CAPTURE_UNMATCHED.unless(capture.origin == stream.id)?;
        capture.has_ended.store(true, Ordering::Relaxed);
        out.offer(Handle::NULL);
        capture.health().and_then(|()| out.put(capture.graph)).inspect_err(|_| _ = capture.graph.remove())
    }

    #[per_thread(cuStreamGetCaptureInfo_ptsz)]
    fn cuStreamGetCaptureInfo(stream: Handle<Stream>, status: Out<u32>, id: Out<usize>) {
        Stream::named(stream)?.capture().inspect(|capture| id.offer(capture.graph.number()));
        cuStreamIsCapturing(stream, status)
    }

    /// The next node follows all of the graph's whatever it depends on, so no dependency is listed.
    #[per_thread(cuStreamGetCaptureInfo_v2_ptsz)]
    fn cuStreamGetCaptureInfo_v2(
        stream: Handle<Stream>,
        status: Out<u32>,
        id: Out<usize>,
        graph: Out<Handle<Graph>>,
        nodes: Out<usize>,
        count: Out<usize>,
    ) {
        graph.offer(Stream::named(stream)?.capture().map_or(Handle::NULL, |capture| capture.graph));
        [nodes, count].into_iter().for_each(|out| out.offer(0));
        cuStreamGetCaptureInfo(stream, status, id)
    }

    #[per_thread(cuStreamGetCaptureInfo_v3_ptsz)]
    fn cuStreamGetCaptureInfo_v3(
        stream: Handle<Stream>,
        status: Out<u32>,
        id: Out<usize>,
        graph: Out<Handle<Graph>>,
        nodes: Out<usize>,
        edges: Out<usize>,
        count: Out<usize>,
    ) {
        edges.offer(0);
        cuStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count)
    }

    #[per_thread(cuStreamIsCapturing_ptsz)]
    fn cuStreamIsCapturing(stream: Handle<Stream>, status: Out<u32>) {
        status.put(Stream::named(stream)?.capture().map_or(0, |capture| if capture.health().is_ok() { 1 } else { 2 }))
    }
);
