//! Runs the pure instructions behind an integer for some threads, at compile time.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use crosswarp_ir::{Function, Value, eval};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A number for each thread.
pub type Sample = Rc<[u64]>;

/// What stands in for a value.
pub enum Given {
    Sample(Sample),
    SameAs(Value),
}

pub struct Sampler<'a, F> {
    function: &'a Function,
    threads: usize,
    given: F,
    samples: FxHashMap<Value, Option<Sample>>,
}

impl<'a, F: Fn(Value) -> Option<Given>> Sampler<'a, F> {
    pub fn new(function: &'a Function, threads: usize, given: F) -> Self {
        Self { function, threads, given, samples: FxHashMap::default() }
    }

    /// It is `None` if the value depends on one that is neither given nor pure.
    pub fn of(&mut self, value: Value) -> Option<Sample> {
        // Each value is visited before its inputs, and again after them. Meanwhile it has no sample, which ends a cycle.
        let mut pending = vec![(value, false)];
        while let Some((value, has_inputs)) = pending.pop() {
            if has_inputs {
                self.samples.insert(value, self.compute(value));
            } else if let Entry::Vacant(entry) = self.samples.entry(value) {
                entry.insert(None);
                pending.push((value, true));
                pending.extend(self.inputs(value).into_iter().map(|input| (input, false)));
            }
        }
        self.samples[&value].clone()
    }

    fn inputs(&self, value: Value) -> Vec<Value> {
        match (self.given)(value) {
            Some(Given::Sample(_)) => Vec::new(),
            Some(Given::SameAs(other)) => vec![other],
            None => {
                self.function.producer(value).filter(|inst| inst.op.is_pure()).map_or(Vec::new(), |it| it.args.to_vec())
            }
        }
    }

    fn compute(&self, value: Value) -> Option<Sample> {
        match (self.function.bits_of(value), (self.given)(value)) {
            (Some(bits), _) => Some(vec![bits; self.threads].into()),
            (_, Some(Given::Sample(sample))) => Some(sample),
            (_, Some(Given::SameAs(other))) => self.samples[&other].clone(),
            _ => {
                let inst = self.function.producer(value).filter(|inst| inst.op.is_pure())?;
                let args = inst.args.iter().map(|arg| self.samples[arg].as_ref()).collect::<Option<Vec<_>>>()?;
                let ty = self.function.ty(*inst.args.first()?);
                let of_thread = |thread| eval::pure(inst.op, ty, &args.iter().map(|arg| arg[thread]).collect_vec());
                (0..self.threads).map(of_thread).collect()
            }
        }
    }
}
