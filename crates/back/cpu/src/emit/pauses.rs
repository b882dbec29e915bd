//! The places where a vector leaves the code, mostly to give way to the others of its group, and what it must keep.

use crosswarp_back_lanes::waiting_edges;
use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Block, Function, Inst, Op, SecondaryMap, Span, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::Needs;
use crate::abi::Turns;
use crate::lower::Lowered;

/// A pause lies on the jump from one block to another, which has no parameters and no other predecessor.
pub struct Pause {
    pub before: Block,
    pub after: Block,
    pub reason: Reason,
    /// The values that live across it.
    pub kept: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The one instruction in the block before.
    Barrier(Inst),
    /// A turn of a loop that may be waiting, which pauses only now and then.
    Waiting,
    /// A turn of a loop that [sweeps](super::sweeps) memory, which pauses once in so many.
    Sweeping(u32),
    /// The one instruction in the block before is an [`Op::Yield`].
    Yield,
    NextUnit,
}

impl Pause {
    pub fn span(&self, function: &Function) -> Span {
        match self.reason {
            Reason::Barrier(inst) => function.insts[inst].span,
            Reason::Waiting | Reason::Sweeping(_) | Reason::Yield | Reason::NextUnit => {
                function.blocks[self.before].terminator_span
            }
        }
    }
}

/// Splits blocks at each pause, and puts the new ones in their units.
pub fn isolate(
    lowered: &mut Lowered,
    units: &mut SecondaryMap<Block, usize>,
    sweeps: &FxHashMap<(Block, Block), u32>,
) -> (Vec<Pause>, Turns) {
    let (function, geometry) = (&mut lowered.function, lowered.geometry);
    let waiting: FxHashSet<(Block, Block)> =
        lowered.may_wait.then(|| waiting_edges(function)).into_iter().flatten().collect();
    let mut pauses = Vec::new();
    for &block in Cfg::new(function).order() {
        let unit = units[block];
        let targets =
            function.blocks[block].terminator.edges().iter().map(|edge| (edge.block, units[edge.block])).collect_vec();
        let mut add = |function: &mut Function, before, position, reason, next_unit| {
            let after = function.split_block(before, position);
            (units[before], units[after]) = (unit, next_unit);
            pauses.push(Pause { before, after, reason, kept: Vec::new() });
            after
        };
        for (index, (target, next_unit)) in targets.into_iter().enumerate() {
            let mut edge = (block, index);
            let reasons = [
                waiting.contains(&(block, target)).then_some((Reason::Waiting, unit)),
                sweeps.get(&(block, target)).map(|&turns| (Reason::Sweeping(turns), unit)),
                (next_unit != unit).then_some((Reason::NextUnit, next_unit)),
            ];
            for (reason, next_unit) in reasons.into_iter().flatten() {
                let before = function.split_edge(edge.0, edge.1);
                edge = (add(function, before, 0, reason, next_unit), 0);
            }
        }
        let is_pause = |inst: &Inst| match function.insts[*inst].op {
            Op::Barrier | Op::Yield => geometry.vectors() > 1,
            op => matches!(op, Op::NamedBarrier { .. }),
        };
        for position in function.blocks[block].insts.iter().positions(is_pause).rev().collect_vec() {
            let (inst, before) = (function.blocks[block].insts[position], function.split_block(block, position));
            let reason = if function.insts[inst].op == Op::Yield { Reason::Yield } else { Reason::Barrier(inst) };
            add(function, before, 1, reason, unit);
        }
    }
    let turns = pauses.iter().map(|pause| match pause.reason {
        Reason::NextUnit => Turns::Once,
        Reason::Sweeping(_) => Turns::Rounds,
        Reason::Barrier(inst) if function.insts[inst].op == Op::Barrier => Turns::Rounds,
        Reason::Barrier(_) | Reason::Waiting | Reason::Yield => Turns::Host,
    });
    let turns = turns.max().unwrap_or(Turns::Once);
    (pauses, turns)
}

pub fn find_kept(function: &Function, cfg: &Cfg, needs: &Needs, pauses: &mut [Pause]) {
    if pauses.is_empty() {
        return;
    }
    let mut pause_before = SecondaryMap::<Block, Option<usize>>::new();
    pauses.iter().enumerate().for_each(|(index, pause)| pause_before[pause.after] = Some(index));
    let mut readers = SecondaryMap::<Value, Vec<Block>>::new();
    for &block in cfg.order() {
        needs.reads_in(function, block).for_each(|value| readers[value].push(block));
    }
    let mut live = SecondaryMap::<Block, Option<Value>>::new();
    for &home in cfg.order() {
        let data = &function.blocks[home];
        // The function's parameters are read before any vector starts, and a barrier's result after its pause.
        let params = data.params.iter().filter(|_| home != Function::ENTRY);
        let is_barrier = |inst: &&Inst| matches!(function.insts[**inst].op, Op::NamedBarrier { .. });
        let results = data
            .insts
            .iter()
            .flat_map(|inst| function.insts[*inst].results.iter().map(move |value| (value, is_barrier(&inst))));
        for (&value, after_pause) in params.map(|param| (param, false)).chain(results) {
            let home = if after_pause { cfg.successors(home)[0] } else { home };
            let mut pending = std::mem::take(&mut readers[value]);
            while let Some(block) = pending.pop() {
                if block != home && live[block].replace(value) != Some(value) {
                    pause_before[block].into_iter().for_each(|index| pauses[index].kept.push(value));
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
    }
}
