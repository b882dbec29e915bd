//! Nodes that run graphs if, or for as long as, kernels say so.

use std::sync::Arc;

use crosswarp::{Buffer, BufferOptions};

use super::{Child, Graph};
use crate::abi::Result;
use crate::status::{INVALID_VALUE, NO_DEVICE, OUT_OF_MEMORY, UNKNOWN};
use crate::timeline::{Failure, Work};

const ASSIGN_DEFAULT: u32 = 1;

/// A number that kernels set. Its handle is its address.
pub struct Condition {
    value: Buffer,
    /// What each launch of its graph first sets it to.
    default: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    If,
    While,
    Switch,
}

#[derive(Clone)]
pub struct Conditional {
    pub(super) condition: Arc<Condition>,
    pub(super) form: Form,
    pub(super) bodies: Vec<Arc<Child>>,
    /// The program reads the handles of the bodies here.
    pub handles: Arc<[usize]>,
}

impl Condition {
    pub fn create(graph: &Graph, default: u32, flags: u32) -> Result<u64> {
        INVALID_VALUE.unless(flags <= ASSIGN_DEFAULT)?;
        let value = crate::device().or(Err(NO_DEVICE))?.allocate_with(4, &BufferOptions::named("a graph's condition"));
        let condition = Self { value: value.or(Err(OUT_OF_MEMORY))?, default: (flags != 0).then_some(default) };
        let address = condition.value.address();
        graph.conditions.lock().push(Arc::new(condition));
        Ok(address)
    }

    pub(super) fn resetting_work(self: &Arc<Self>) -> Option<Work> {
        let (value, default) = (self.value.clone(), self.default?);
        Some(Work::new(move || value.write(0, &[default]).or(Err(UNKNOWN))))
    }
}

impl Conditional {
    /// `form` is a `CUgraphConditionalNodeType`. The bodies start empty.
    pub fn new(graph: &Graph, condition: u64, form: u32, bodies: u32) -> Result<Self> {
        let form = match (form, bodies) {
            (0, 1 | 2) => Form::If,
            (1, 1) => Form::While,
            (2, 1..=0xffff) => Form::Switch,
            _ => return Err(INVALID_VALUE),
        };
        let condition = graph.conditions.lock().iter().find(|it| it.value.address() == condition).cloned();
        let bodies: Vec<_> = (0..bodies).map(|_| Arc::new(Child(Graph::create()))).collect();
        let handles = bodies.iter().map(|body| body.0.number()).collect();
        Ok(Self { condition: condition.ok_or(INVALID_VALUE)?, form, bodies, handles })
    }

    pub(super) fn work(&self) -> Result<Work> {
        let bodies = self.bodies.iter().map(|body| body.0.get()?.begin()).collect::<Result<Vec<_>>>()?;
        let (condition, form, may_wait) = (Arc::clone(&self.condition), self.form, bodies.iter().any(Work::may_wait));
        let run = move || loop {
            let mut value = [0u32];
            condition.value.read(0, &mut value).or(Err(Failure::Lasting(UNKNOWN)))?;
            let chosen = if form == Form::Switch { value[0] as usize } else { usize::from(value[0] == 0) };
            let Some(body) = bodies.get(chosen) else { return Ok(()) };
            body.run(Ok(()))?;
            if form != Form::While {
                return Ok(());
            }
        };
        Ok(Work::fallible(run).waiting(may_wait))
    }
}
