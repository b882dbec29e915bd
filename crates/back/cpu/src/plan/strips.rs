//! Strip-mining. Where a subgroup is many registers wide, a run of arithmetic becomes a loop over a few lanes at a time.
//!
//! ```text
//! a = fmul x, y; b = fadd a, z       =>       for each 8 of 64 lanes: load x, y, z; a = fmul x, y; store fadd a, z
//! ```
//!
//! Written for all lanes at once, each value would be spilled, and the code would outgrow the instruction cache. In a
//! *strip*, only what enters or leaves is in memory, in *buffers*. Loads and stores move those a register at a time.

use crosswarp_analysis::{Loops, Shapes};
use crosswarp_ir::{Block, EntitySet, Function, Inst, Op, SecondaryMap, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::demand::Demand;
use super::packs::Packs;
use super::permutations::Scatter;
use super::schedule::Step;
use crate::machine::Machine;
use crate::machine::tuning::{PARALLEL_INSTRUCTIONS, SHORTEST_STRIP, STRIP_LOOKAHEAD, STRIPPED_CODE, STRIPPED_SHARE};

pub struct Strip {
    pub insts: Vec<Inst>,
    /// The lanes of one iteration.
    pub lanes: u32,
    /// The results that are stored.
    pub outputs: FxHashMap<Value, Lifetime>,
    pub scatters: Vec<Scatter>,
}

/// How long a value needs its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// It is loaded from memory that does not change meanwhile, and which can serve as the buffer.
    Borrowed,
    Block,
    /// Other blocks use it.
    Lasting,
}

pub struct Miner<'a> {
    pub function: &'a Function,
    pub shapes: &'a Shapes,
    pub demand: &'a Demand,
    pub machine: &'a Machine,
    pub lanes: u32,
    /// The shared memory that no other vector can see.
    pub own_shared_bytes: u32,
}

/// A strip or a single step, with what it reads from outside.
pub(super) type Item = (Step, IndexSet<Value>);

impl Miner<'_> {
    fn is_elementwise(&self, step: Step) -> Option<Inst> {
        let Step::Run(id) = step else { return None };
        let inst = &self.function.insts[id];
        let is_varying = matches!(inst.results[..], [result] if self.shapes.of(result).affine().is_none());
        (inst.op.is_pure() && is_varying && !matches!(inst.op, Op::Special(_))).then_some(id)
    }

    fn reads(&self, step: Step) -> Vec<Value> {
        step.inst(self.demand).map(|inst| self.demand.reads(self.function, inst)).unwrap_or_default()
    }

    pub(super) fn results(&self, step: Step) -> &[Value] {
        if let Step::Run(inst) = step { &self.function.insts[inst].results } else { &[] }
    }

    /// The registers that the results take, for all lanes.
    fn registers(&self, run: &[Inst]) -> usize {
        let words = run.iter().map(|&inst| self.function.ty(self.function.insts[inst].result()).bytes().div_ceil(4));
        (words.sum::<u32>() * self.lanes / self.machine.register_words) as usize
    }

    fn is_worth_it(&self, run: &[Inst]) -> bool {
        let registers = self.registers(run);
        registers >= SHORTEST_STRIP && registers * STRIPPED_SHARE >= run.len() * self.machine.registers as usize
    }

    /// Finds the runs that are worth a strip, and moves each together. A short loop is faster as it stands.
    pub fn gather(&self, steps: &mut SecondaryMap<Block, Vec<Step>>) -> Vec<(Block, Vec<Inst>)> {
        let (loops, mut runs) = (Loops::of(self.function), Vec::new());
        let size = |block: Block| {
            self.registers(&steps[block].iter().filter_map(|&step| self.is_elementwise(step)).collect_vec())
        };
        let sizes = loops.order().iter().map(|&block| (loops.innermost(block), size(block))).into_grouping_map().sum();
        for &block in loops.order().iter().filter(|&&block| sizes[&loops.innermost(block)] >= STRIPPED_CODE) {
            runs.extend(self.gather_in(&mut steps[block]).into_iter().map(|run| (block, run)));
        }
        runs
    }

    /// A run goes just before the first other step that needs one of its results.
    fn gather_in(&self, steps: &mut Vec<Step>) -> Vec<Vec<Inst>> {
        let (mut runs, mut moved) = (Vec::new(), FxHashMap::<Inst, usize>::default());
        let (mut run, mut pending) = (Vec::new(), FxHashSet::<Value>::default());
        for position in 0..=steps.len() {
            match steps.get(position).map(|&step| (step, self.is_elementwise(step))) {
                Some((_, Some(inst))) if moved.contains_key(&inst) => {}
                Some((step, Some(inst))) => {
                    run.push(inst);
                    pending.extend(self.results(step));
                }
                Some((step, None)) if !self.reads(step).iter().any(|value| pending.contains(value)) => {}
                _ => {
                    run.extend(self.ready(&steps[position..], &moved));
                    if self.is_worth_it(&run) {
                        moved.extend(run.iter().map(|&inst| (inst, position)));
                        runs.push(std::mem::take(&mut run));
                    }
                    run.clear();
                    pending.clear();
                }
            }
        }
        let place = |&(position, step): &(usize, Step)| match step {
            Step::Run(inst) if let Some(&before) = moved.get(&inst) => (before, false),
            _ => (position, true),
        };
        *steps = steps.iter().copied().enumerate().sorted_by_key(place).map(|(_, step)| step).collect();
        runs
    }

    /// The elementwise instructions among the next steps that could run before all of them.
    fn ready(&self, later: &[Step], moved: &FxHashMap<Inst, usize>) -> Vec<Inst> {
        let (mut ready, mut missing) = (Vec::new(), FxHashSet::default());
        for &step in later.iter().take(STRIP_LOOKAHEAD) {
            match self.is_elementwise(step) {
                Some(inst) if moved.contains_key(&inst) => {}
                Some(inst) if !self.function.insts[inst].args.iter().any(|arg| missing.contains(arg)) => {
                    ready.push(inst)
                }
                _ => missing.extend(self.results(step).iter().copied()),
            }
        }
        ready
    }

    /// Replaces the runs by strips, and adds the steps that fill and free their buffers.
    pub fn mine(
        &self,
        runs: Vec<(Block, Vec<Inst>)>,
        packs: &Packs,
        steps: &mut SecondaryMap<Block, Vec<Step>>,
    ) -> Vec<Strip> {
        let function = self.function;
        let is_packed =
            |&inst: &Inst| function.insts[inst].results.iter().any(|&result| packs.around(result).is_some());
        let runs = runs.into_iter().filter(|(_, run)| !run.iter().any(is_packed)).collect_vec();
        if runs.is_empty() {
            return Vec::new();
        }
        // A pack reads its operands only when its last member's turn comes.
        let mut escaping = EntitySet::new();
        for (block, own) in steps.iter() {
            let defined: FxHashSet<Value> = own.iter().flat_map(|&step| self.results(step)).copied().collect();
            escaping.extend(self.demand.uses_in(function, block).filter(|value| !defined.contains(value)));
            escaping.extend(function.blocks[block].terminator.uses());
            let packed = own.iter().filter(|step| matches!(step, Step::Run(inst) if is_packed(inst)));
            escaping.extend(packed.flat_map(|&step| self.reads(step)));
        }
        let mut strips = Vec::new();
        for (block, runs) in &runs.into_iter().chunk_by(|&(block, _)| block) {
            let mut items = self.items(&steps[block], runs.map(|(_, run)| run).collect(), &mut strips);
            let insts =
                steps[block].iter().filter_map(|&step| if let Step::Run(inst) = step { Some(inst) } else { None });
            for found in self.permutations(insts).iter().filter(|it| !it.loads.iter().any(is_packed)) {
                self.forward(found, &mut items, &mut strips);
            }
            steps[block] = self.with_buffers(&items, &escaping, &is_packed, &mut strips);
        }
        strips
    }

    fn items(&self, mut rest: &[Step], runs: Vec<Vec<Inst>>, strips: &mut Vec<Strip>) -> Vec<Item> {
        let mut starts: FxHashMap<Inst, Vec<Inst>> = runs.into_iter().map(|run| (run[0], run)).collect();
        let mut items = Vec::new();
        while let Some(&step) = rest.first() {
            let run = if let Step::Run(inst) = step { starts.remove(&inst) } else { None };
            let own;
            (own, rest) = rest.split_at(run.as_ref().map_or(1, Vec::len));
            let defined: FxHashSet<Value> = own.iter().flat_map(|&step| self.results(step)).copied().collect();
            let inputs = own.iter().flat_map(|&step| self.reads(step)).filter(|value| !defined.contains(value));
            items.push((if run.is_some() { Step::Strip(strips.len()) } else { step }, inputs.collect()));
            strips.extend(run.map(|insts| self.strip(insts)));
        }
        items
    }

    fn strip(&self, insts: Vec<Inst>) -> Strip {
        let data = || insts.iter().map(|&inst| &self.function.insts[inst]);
        let wide = data().filter(|inst| self.function.ty(inst.result()).bits() == u64::BITS).count();
        let mut depths = FxHashMap::<Value, usize>::default();
        for inst in data() {
            let deepest = inst.args.iter().filter_map(|arg| depths.get(arg).copied()).fold(0, usize::max);
            depths.insert(inst.result(), deepest + 1);
        }
        // A second register for each value hides the latency of a long chain.
        let is_chain = depths.values().any(|&depth| depth * PARALLEL_INSTRUCTIONS > insts.len());
        let lanes = self.machine.register_words << u32::from(is_chain) >> u32::from(2 * wide > insts.len());
        Strip { insts, lanes: lanes.min(self.lanes), outputs: FxHashMap::default(), scatters: Vec::new() }
    }
}
