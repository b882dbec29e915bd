//! Graphs. A graph's nodes run one at a time, in an order that its edges allow.

pub mod capture;
pub mod conditional;
mod executable;
mod operation;
pub mod user_object;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use self::conditional::Condition;
pub use self::executable::{Executable, Mismatch};
pub use self::operation::Operation;
use self::user_object::Held;
use crate::abi::{Error, Handle, Object, Result};
use crate::status::INVALID_VALUE;
use crate::timeline::Work;

pub struct Graph {
    pub handle: Handle<Self>,
    /// Later nodes have greater handles.
    nodes: Mutex<BTreeMap<Handle<Node>, NodeData>>,
    conditions: Mutex<Vec<Arc<Condition>>>,
    resources: Mutex<Held>,
}

/// What a node's handle stands for.
pub struct Node {
    handle: Handle<Self>,
    graph: Weak<Graph>,
}

#[derive(Clone)]
struct NodeData {
    operation: Operation,
    dependencies: Vec<Handle<Node>>,
    /// The node that this one is a copy of, or null.
    original: Handle<Node>,
    is_enabled: bool,
}

/// A graph that ends with the node or the executable graph that holds it.
pub struct Child(pub Handle<Graph>);

impl Object for Graph {
    const INVALID: Error = INVALID_VALUE;
}

impl Object for Node {
    const INVALID: Error = INVALID_VALUE;
}

impl Graph {
    pub fn create() -> Handle<Self> {
        let (handle, (nodes, conditions, resources)) = (Handle::fresh(), Default::default());
        handle.bind(Arc::new(Self { handle, nodes, conditions, resources }), Handle::<Self>::NULL)
    }

    pub fn add(self: &Arc<Self>, dependencies: Vec<Handle<Node>>, operation: Operation) -> Result<Handle<Node>> {
        let mut nodes = self.nodes.lock();
        let known: BTreeSet<_> = dependencies.iter().filter(|node| nodes.contains_key(node)).collect();
        INVALID_VALUE.unless(known.len() == dependencies.len())?;
        let handle = self.new_node();
        nodes.insert(handle, NodeData { operation, dependencies, original: Handle::NULL, is_enabled: true });
        Ok(handle)
    }

    fn new_node(self: &Arc<Self>) -> Handle<Node> {
        let handle = Handle::fresh();
        handle.bind(Arc::new(Node { handle, graph: Arc::downgrade(self) }), Handle::<Self>::NULL)
    }

    pub fn duplicate(&self) -> Result<Handle<Self>> {
        let (copy, nodes) = (Self::create().get()?, self.nodes.lock().clone());
        let twins: HashMap<_, _> = nodes.keys().map(|&node| (node, copy.new_node())).collect();
        for (original, data) in nodes {
            let dependencies = data.dependencies.iter().map(|node| twins[node]).collect();
            let data = NodeData { operation: data.operation.duplicate()?, dependencies, original, ..data };
            copy.nodes.lock().insert(twins[&original], data);
        }
        copy.conditions.lock().clone_from(&self.conditions.lock());
        copy.resources.lock().clone_from(&self.resources.lock());
        Ok(copy.handle)
    }

    pub fn copy_of(&self, original: Handle<Node>) -> Result<Handle<Node>> {
        let nodes = self.nodes.lock();
        let found = nodes.iter().find(|(_, data)| data.original == original && original != Handle::NULL);
        found.map(|(&node, _)| node).ok_or(INVALID_VALUE)
    }

    pub fn nodes(&self) -> Vec<Handle<Node>> {
        self.nodes.lock().keys().copied().collect()
    }

    pub fn roots(&self) -> Vec<Handle<Node>> {
        self.nodes.lock().iter().filter(|(_, data)| data.dependencies.is_empty()).map(|(&node, _)| node).collect()
    }

    /// Each goes from a dependency to the node that depends on it.
    pub fn edges(&self) -> Vec<[Handle<Node>; 2]> {
        self.nodes.lock().iter().flat_map(|(&to, data)| data.dependencies.iter().map(move |&from| [from, to])).collect()
    }

    pub fn add_edge(&self, [from, to]: [Handle<Node>; 2]) -> Result {
        let mut nodes = self.nodes.lock();
        INVALID_VALUE.unless(from != to && nodes.contains_key(&from))?;
        let dependencies = &mut nodes.get_mut(&to).ok_or(INVALID_VALUE)?.dependencies;
        INVALID_VALUE.unless(!dependencies.contains(&from)).map(|()| dependencies.push(from))
    }

    pub fn remove_edge(&self, [from, to]: [Handle<Node>; 2]) -> Result {
        let mut nodes = self.nodes.lock();
        let dependencies = &mut nodes.get_mut(&to).ok_or(INVALID_VALUE)?.dependencies;
        dependencies.extract_if(.., |node| *node == from).next().map(drop).ok_or(INVALID_VALUE)
    }

    /// The nodes, each after its dependencies and else as early as it was added. It fails on a cycle.
    fn in_order(&self) -> Result<Vec<NodeData>> {
        let nodes = self.nodes.lock();
        if nodes.iter().all(|(node, data)| data.dependencies.iter().all(|earlier| earlier < node)) {
            return Ok(nodes.values().cloned().collect());
        }
        let mut awaited: HashMap<_, _> = nodes.iter().map(|(&node, data)| (node, data.dependencies.len())).collect();
        let mut dependents = HashMap::<_, Vec<_>>::new();
        for (&node, data) in nodes.iter() {
            data.dependencies.iter().for_each(|&earlier| dependents.entry(earlier).or_default().push(node));
        }
        let mut ready: BTreeSet<_> = nodes.keys().copied().filter(|node| awaited[node] == 0).collect();
        let mut order = Vec::new();
        while let Some(node) = ready.pop_first() {
            order.push(nodes[&node].clone());
            for later in dependents.remove(&node).unwrap_or_default() {
                if awaited.insert(later, awaited[&later] - 1) == Some(1) {
                    ready.insert(later);
                }
            }
        }
        INVALID_VALUE.unless(order.len() == nodes.len()).map(|()| order)
    }

    /// The work for one run.
    fn begin(&self) -> Result<Work> {
        let resets: Vec<_> = self.conditions.lock().iter().filter_map(Condition::resetting_work).map(Ok).collect();
        let nodes = self.in_order()?;
        let parts = resets.into_iter().chain(nodes.iter().filter(|it| it.is_enabled).map(|it| it.operation.begin()));
        Ok(Work::sequence(parts.collect::<Result<_>>()?, self.resources.lock().clone()))
    }

    /// Every node, those of the graphs within it included.
    fn all_nodes(&self) -> Result<Vec<(Handle<Node>, NodeData)>> {
        let mut all = Vec::from_iter(self.nodes.lock().clone());
        for child in all.iter().flat_map(|(_, data)| data.operation.children()).map(|it| it.0).collect::<Vec<_>>() {
            all.extend(child.get()?.all_nodes()?);
        }
        Ok(all)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.nodes.get_mut().keys().for_each(|node| _ = node.remove());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.0.remove();
    }
}

impl Node {
    pub fn graph(&self) -> Result<Arc<Graph>> {
        self.graph.upgrade().ok_or(INVALID_VALUE)
    }

    fn with<T>(&self, visit: impl FnOnce(&mut NodeData) -> T) -> Result<T> {
        self.graph()?.nodes.lock().get_mut(&self.handle).map(visit).ok_or(INVALID_VALUE)
    }

    pub fn operation(&self) -> Result<Operation> {
        self.with(|data| data.operation.clone())
    }

    /// The new operation must be of the same kind.
    pub fn set_operation(&self, new: Operation) -> Result {
        INVALID_VALUE.unless(self.operation()?.kind() == new.kind())?;
        // The old one is dropped with no lock held, as it may call the program.
        self.with(|data| std::mem::replace(&mut data.operation, new)).map(drop)
    }

    /// Only kernels, copies and fills can be switched off.
    pub fn is_enabled(&self) -> Result<bool> {
        self.with(|data| INVALID_VALUE.unless(data.operation.kind() <= 2).map(|()| data.is_enabled))?
    }

    pub fn set_enabled(&self, is_enabled: bool) -> Result {
        self.is_enabled().and_then(|_| self.with(|data| data.is_enabled = is_enabled))
    }

    pub fn dependencies(&self) -> Result<Vec<Handle<Self>>> {
        self.with(|data| data.dependencies.clone())
    }

    pub fn dependents(&self) -> Result<Vec<Handle<Self>>> {
        Ok(self.graph()?.edges().into_iter().filter(|&[from, _]| from == self.handle).map(|[_, to]| to).collect())
    }

    pub fn destroy(&self) -> Result {
        let graph = self.graph()?;
        let mut nodes = graph.nodes.lock();
        let removed = nodes.remove(&self.handle);
        nodes.values_mut().for_each(|data| data.dependencies.retain(|&node| node != self.handle));
        drop((nodes, removed));
        self.handle.remove().map(drop)
    }
}
