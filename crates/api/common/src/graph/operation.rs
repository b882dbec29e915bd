//! What a stream can be asked to do. In a graph, each is a node.

use std::any::Any;
use std::sync::Arc;

use super::conditional::Conditional;
use super::{Child, Graph};
use crate::abi::{Handle, Result};
use crate::event::Event;
use crate::memory::copy::Transfer;
use crate::memory::fill::Fill;
use crate::memory::pool::GraphMemory;
use crate::status::INVALID_VALUE;
use crate::stream::HostCall;
use crate::timeline::Work;

#[derive(Clone, strum::IntoStaticStr)]
pub enum Operation {
    /// With whatever its API needs to describe it. The work of a library or on a stream's flags has nothing.
    Kernel(Work, Option<Arc<dyn Any + Send + Sync>>),
    Copy(Transfer),
    Fill(Fill),
    Host(HostCall),
    Graph(Arc<Child>),
    Empty,
    Wait(Handle<Event>),
    Record(Handle<Event>),
    Allocate(Arc<GraphMemory>),
    Free(u64),
    Conditional(Conditional),
}

impl From<Work> for Operation {
    fn from(work: Work) -> Self {
        Self::Kernel(work, None)
    }
}

impl Operation {
    /// A node that runs a copy of `graph`.
    pub fn child(graph: &Graph) -> Result<Self> {
        graph.duplicate().map(|copy| Self::Graph(Arc::new(Child(copy))))
    }

    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// Its `CUgraphNodeType`.
    pub const fn kind(&self) -> u32 {
        match self {
            Self::Kernel(..) => 0,
            Self::Copy(_) => 1,
            Self::Fill(_) => 2,
            Self::Host(_) => 3,
            Self::Graph(_) => 4,
            Self::Empty => 5,
            Self::Wait(_) => 6,
            Self::Record(_) => 7,
            Self::Allocate(_) => 10,
            Self::Free(_) => 11,
            Self::Conditional(_) => 13,
        }
    }

    pub(super) fn children(&self) -> &[Arc<Child>] {
        match self {
            Self::Graph(child) => std::slice::from_ref(child),
            Self::Conditional(conditional) => &conditional.bodies,
            _ => &[],
        }
    }

    /// A clone that later changes to this one's graphs do not reach.
    pub(super) fn duplicate(&self) -> Result<Self> {
        let copy = |child: &Arc<Child>| Ok(Arc::new(Child(child.0.get()?.duplicate()?)));
        Ok(match self {
            Self::Graph(child) => Self::Graph(copy(child)?),
            Self::Conditional(it) => Self::Conditional(Conditional {
                bodies: it.bodies.iter().map(copy).collect::<Result<_>>()?,
                ..it.clone()
            }),
            other => other.clone(),
        })
    }

    /// The work for one run. Events and memory change their state now, as they do when a stream is given such work.
    pub(crate) fn begin(&self) -> Result<Work> {
        Ok(match self {
            Self::Kernel(work, _) => work.clone(),
            Self::Copy(transfer) => transfer.work(),
            Self::Fill(fill) => fill.work(),
            Self::Host(call) => call.work(),
            Self::Graph(child) => child.0.get()?.begin()?,
            Self::Empty => Work::nothing(),
            Self::Wait(event) => event.get().or(Err(INVALID_VALUE))?.waiting_work(),
            Self::Record(event) => event.get().or(Err(INVALID_VALUE))?.recording_work(),
            Self::Allocate(memory) => memory.allocate().map(|()| Work::nothing())?,
            Self::Free(address) => crate::memory::pool::freeing_work(*address)?,
            Self::Conditional(conditional) => conditional.work()?,
        })
    }
}
