//! Runs the pure instructions behind an integer for some threads, at compile time.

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
        if let Some(sample) = self.samples.get(&value) {
            return sample.clone();
        }
        // This ends a cycle.
        self.samples.insert(value, None);
        let sample = match (self.function.bits_of(value), (self.given)(value)) {
            (Some(bits), _) => vec![bits; self.threads].into(),
            (_, Some(Given::Sample(sample))) => sample,
            (_, Some(Given::SameAs(other))) => self.of(other)?,
            _ => {
                let inst = self.function.producer(value).filter(|inst| inst.op.is_pure())?;
                let args = inst.args.iter().map(|&arg| self.of(arg)).collect::<Option<Vec<_>>>()?;
                let ty = self.function.ty(*inst.args.first()?);
                let of_thread = |thread| eval::pure(inst.op, ty, &args.iter().map(|arg| arg[thread]).collect_vec());
                (0..self.threads).map(of_thread).collect::<Option<_>>()?
            }
        };
        self.samples.insert(value, Some(Rc::clone(&sample)));
        Some(sample)
    }
}
