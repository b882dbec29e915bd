//! Orders the arithmetic between matrix products so that few values are live at once.
//!
//! A tile compiler emits each operation for all of a thread's elements before the next, which suits 255 registers. Here each value
//! is computed when it is first needed, and an instruction runs early if that ends the life of an operand.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Def, Function, Inst, Matrix, Op, OrBug};
use crosswarp_passes::{Pass, Pipeline};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub fn reduce(function: &mut Function) {
    if function.instructions().any(|inst| matches!(inst.op, Op::Matrix(Matrix::Product(_)))) {
        Pipeline::run(Pass::ReducePressure, function, run);
    }
}

fn run(function: &mut Function) {
    for &block in Cfg::new(function).order() {
        let is_free = |inst: &Inst| !function.insts[*inst].op.has_effect();
        let runs = function.blocks[block].insts.chunk_by(|a, b| is_free(a) && is_free(b));
        function.blocks[block].insts = runs.flat_map(|run| Order::of(function, run)).collect();
    }
}

struct Order {
    /// The instructions of the run that each takes its operands from, and those that take theirs from it.
    sources: FxHashMap<Inst, Vec<Inst>>,
    users: FxHashMap<Inst, Vec<Inst>>,
    placed: IndexSet<Inst, FxBuildHasher>,
}

impl Order {
    fn of(function: &Function, run: &[Inst]) -> IndexSet<Inst, FxBuildHasher> {
        let mut users: FxHashMap<Inst, Vec<Inst>> = run.iter().map(|&inst| (inst, Vec::new())).collect();
        let mut sources = FxHashMap::default();
        for &inst in run {
            let producers = function.insts[inst]
                .args
                .iter()
                .filter_map(|&arg| if let Def::Result(it) = function.def(arg) { Some(it) } else { None });
            let own = producers.filter(|it| users.contains_key(it)).unique().collect_vec();
            own.iter().for_each(|&source| users.entry(source).or_default().push(inst));
            sources.insert(inst, own);
        }
        let mut pending = run.iter().copied().filter(|inst| users[inst].is_empty()).rev().collect_vec();
        let mut order = Self { sources, users, placed: IndexSet::default() };
        while let Some(&inst) = pending.last() {
            match order.missing_source(inst) {
                Some(source) => pending.push(source),
                None => {
                    pending.pop();
                    order.place(inst);
                }
            }
        }
        order.placed
    }

    fn missing_source(&self, inst: Inst) -> Option<Inst> {
        self.sources[&inst].iter().copied().find(|source| !self.placed.contains(source))
    }

    /// Also places what then becomes the last user of a value.
    fn place(&mut self, inst: Inst) {
        let mut ready = vec![inst];
        while let Some(inst) = ready.pop() {
            if !self.placed.insert(inst) {
                continue;
            }
            for source in &self.sources[&inst] {
                let users = self.users.entry(*source).or_default();
                users.remove(users.iter().position(|&user| user == inst).or_bug("it is a user"));
            }
            for value in self.sources[&inst].iter().chain([&inst]) {
                if let [last] = self.users[value][..]
                    && self.missing_source(last).is_none()
                {
                    ready.push(last);
                }
            }
        }
    }
}
