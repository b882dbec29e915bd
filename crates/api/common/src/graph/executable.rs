//! Graphs that have been instantiated.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Child, Graph, Node, Operation};
use crate::abi::{Error, Handle, Object, Result};
use crate::status::{INVALID_VALUE, NOT_SUPPORTED, STREAM_CAPTURE_UNSUPPORTED};
use crate::stream::Stream;
use crate::timeline::Completion;

const AUTO_FREE_ON_LAUNCH: u64 = 1;
const DEVICE_LAUNCH: u64 = 4;
const KNOWN_FLAGS: u64 = 15;

/// A copy of a graph, to be launched.
pub struct Executable {
    pub flags: u64,
    graph: Child,
    /// The program names its nodes by those of the graph that it was made from.
    by_original: HashMap<Handle<Node>, Handle<Node>>,
    /// Each launch follows the one before, in whichever stream.
    last_launch: Mutex<Option<Completion>>,
}

/// Why a graph cannot update an executable one.
pub enum Mismatch {
    /// With the first node that differs, if they have equally many.
    Topology(Handle<Node>),
    NodeType(Handle<Node>),
}

impl Object for Executable {
    const INVALID: Error = INVALID_VALUE;
}

impl Executable {
    pub fn create(original: &Graph, flags: u64) -> Result<Handle<Self>> {
        INVALID_VALUE.unless(flags & !KNOWN_FLAGS == 0)?;
        if flags & DEVICE_LAUNCH != 0 {
            return Err(NOT_SUPPORTED.lacking("launching a graph from a kernel"));
        }
        original.in_order()?;
        let graph = Child(original.duplicate()?);
        let by_original = graph.0.get()?.all_nodes()?.into_iter().map(|(node, data)| (data.original, node)).collect();
        Ok(Handle::new(Self { flags, graph, by_original, last_launch: Mutex::default() }))
    }

    pub fn node(&self, original: Handle<Node>) -> Result<Arc<Node>> {
        self.by_original.get(&original).ok_or(INVALID_VALUE)?.get()
    }

    pub fn launch(&self, stream: &Stream) -> Result {
        if let Some(capture) = stream.capture() {
            return Err(capture.invalidate(STREAM_CAPTURE_UNSUPPORTED));
        }
        let (graph, mut last_launch) = (self.graph.0.get()?, self.last_launch.lock());
        if self.flags & AUTO_FREE_ON_LAUNCH != 0 {
            for (_, data) in graph.all_nodes()? {
                if let Operation::Allocate(memory) = data.operation {
                    memory.free();
                }
            }
        }
        stream.admit()?;
        stream.mark(graph.begin()?, last_launch.clone()).map(|completion| *last_launch = Some(completion))
    }

    /// Takes the parameters of a graph of the same shape, whose nodes correspond in the order of their creation.
    pub fn update(&self, source: &Graph) -> Result<Result<(), Mismatch>> {
        let (own, mut changes) = (self.graph.0.get()?, Vec::new());
        if let Err(mismatch) = compare(&own, source, &mut changes)? {
            return Ok(Err(mismatch));
        }
        changes.into_iter().try_for_each(|(node, operation)| node.get()?.set_operation(operation))?;
        let resources = source.resources.lock().clone();
        drop(std::mem::replace(&mut *own.resources.lock(), resources));
        own.conditions.lock().clone_from(&source.conditions.lock());
        Ok(Ok(()))
    }
}

fn compare(own: &Graph, source: &Graph, changes: &mut Vec<(Handle<Node>, Operation)>) -> Result<Result<(), Mismatch>> {
    let (old, new) = (own.nodes.lock().clone(), source.nodes.lock().clone());
    if old.len() != new.len() {
        return Ok(Err(Mismatch::Topology(Handle::NULL)));
    }
    let twins: HashMap<_, _> = new.keys().zip(old.keys()).collect();
    for ((&node, old), (&theirs, new)) in old.iter().zip(&new) {
        if !new.dependencies.iter().map(|it| twins[it]).eq(&old.dependencies) {
            return Ok(Err(Mismatch::Topology(theirs)));
        }
        match (&old.operation, &new.operation) {
            (old, new) if old.kind() != new.kind() => return Ok(Err(Mismatch::NodeType(theirs))),
            // Its nodes are changed in place, so that the program can still name them.
            (Operation::Graph(old), Operation::Graph(new)) => {
                if let Err(mismatch) = compare(&*old.0.get()?, &*new.0.get()?, changes)? {
                    return Ok(Err(mismatch));
                }
            }
            (_, new) => changes.push((node, new.duplicate()?)),
        }
    }
    Ok(Ok(()))
}
