//! The order in which a block's instructions are written.
//!
//! The bounds checks of batches come as early as they can, so that their branches do not cut the arithmetic into
//! pieces. LLVM would sink it into the last piece, and spill all that is loaded on the way.

use crosswarp_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::demand::{Addressing, Demand};
use super::permutations::Image;
use super::strips::Lifetime;

#[derive(Clone, Copy)]
pub enum Step {
    /// The bounds check of the batch with this index.
    Check(usize),
    Run(Inst),
    /// The [strip](super::strips) with this index, and the steps that give a value a buffer and take that back.
    Strip(usize),
    Buffer(Value),
    Release(Value),
    /// A load whose results go straight to buffers.
    Fill(Inst, Lifetime),
    /// A load of a [permutation](super::permutations), whose results lie in an image from this element on, and the image's end.
    Receive(Inst, Image, u32, Lifetime),
    Discard(Image),
}

impl Step {
    /// The instruction whose operands it reads.
    pub fn inst(self, demand: &Demand) -> Option<Inst> {
        match self {
            Self::Check(batch) => Some(demand.batches[batch].first_load()),
            Self::Run(inst) | Self::Fill(inst, _) => Some(inst),
            Self::Strip(_) | Self::Buffer(_) | Self::Release(_) | Self::Receive(..) | Self::Discard(_) => None,
        }
    }
}

pub fn of_block(function: &Function, demand: &Demand, block: Block) -> Vec<Step> {
    let (mut steps, mut deferred) = (Vec::new(), Vec::new());
    for &inst in function.blocks[block].insts.iter().filter(|&&inst| demand.inst(function, inst)) {
        let op = function.insts[inst].op;
        let batch = if let Some(&Addressing::Batched(index, _)) = demand.addressing(inst) { Some(index) } else { None };
        let can_sink =
            !op.has_effect() || batch.is_some() && matches!(op, Op::Load(access) if !access.order.communicates());
        if let Some(index) = batch.filter(|&index| demand.batches[index].first_load() == inst) {
            // A batch at the start of the shadow may overwrite those before it.
            let due = if can_sink && demand.batches[index].shadow > 0 {
                take_sources(function, demand, inst, &mut deferred)
            } else {
                std::mem::take(&mut deferred)
            };
            steps.extend(due.into_iter().map(Step::Run).chain([Step::Check(index)]));
        }
        deferred.push(inst);
        if !can_sink {
            steps.extend(deferred.drain(..).map(Step::Run));
        }
    }
    steps.into_iter().chain(deferred.into_iter().map(Step::Run)).collect()
}

/// Takes the instructions that `user` depends on, in order.
fn take_sources(function: &Function, demand: &Demand, user: Inst, deferred: &mut Vec<Inst>) -> Vec<Inst> {
    let mut wanted: FxHashSet<Value> = demand.operands(function, user).into_iter().collect();
    let is_wanted = |wanted: &FxHashSet<Value>, inst: Inst| {
        function.insts[inst].results.iter().any(|result| wanted.contains(result))
    };
    for &inst in deferred.iter().rev() {
        if is_wanted(&wanted, inst) {
            wanted.extend(demand.operands(function, inst));
        }
    }
    deferred.extract_if(.., |&mut inst| is_wanted(&wanted, inst)).collect()
}
