//! Graphs. A node can depend only on earlier ones, so a graph is a list that runs in order.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::abi::{Error, Handle, Object, Result};
use crate::status::INVALID_VALUE;
use crate::stream::Stream;
use crate::timeline::{Completion, Work};
use crate::user_object::Held;

/// Later nodes have greater handles.
pub type Node = Handle<Work>;
type Nodes = Mutex<BTreeMap<usize, Work>>;

#[derive(Default)]
pub struct Graph {
    nodes: Nodes,
    pub(crate) resources: Mutex<Held>,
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
    pub fn add(&self, after: &[Node], work: Work) -> Result<Node> {
        let (mut nodes, node) = (self.nodes.lock(), Node::fresh());
        INVALID_VALUE.unless(after.iter().all(|earlier| nodes.contains_key(&earlier.number())))?;
        nodes.insert(node.number(), work);
        Ok(node)
    }

    pub fn nodes(&self) -> Vec<usize> {
        self.nodes.lock().keys().copied().collect()
    }

    pub fn instantiate(&self) -> Handle<Executable> {
        let (mut nodes, resources) = (self.nodes.lock().clone(), self.resources.lock().clone());
        // A last node holds them, so that they outlast each launch too.
        let hold = move || {
            _ = &resources;
            Ok(())
        };
        nodes.insert(Node::fresh().number(), Work::new(hold));
        Handle::new(Executable { nodes: Mutex::new(nodes), last_launch: Mutex::default() })
    }
}

impl Executable {
    pub fn replace(&self, node: Node, work: Work) -> Result {
        self.nodes.lock().get_mut(&node.number()).map(|old| *old = work).ok_or(INVALID_VALUE)
    }

    pub fn launch(&self, stream: &Stream) -> Result {
        let work = Work::sequence(self.nodes.lock().values().cloned().collect());
        if stream.capture().is_some() {
            return stream.submit(work);
        }
        let mut last_launch = self.last_launch.lock();
        stream.mark(work, last_launch.clone()).map(|completion| *last_launch = Some(completion))
    }
}
