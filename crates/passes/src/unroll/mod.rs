//! Fully unrolls loops whose trip count is known.
//!
//! ```text
//! for (i = 0; i < 2; i++) f(i)     =>    f(0); f(1)
//! ```
//!
//! The iterations are peeled: each copy keeps the loop's exits, and the last leads to the loop itself. That is right
//! whatever the real trip count is, so a wrong estimate only costs code. [`simplify`](crate::simplify) then folds the
//! exits, and finds that the loop is never reached.

mod partial;
mod simulation;

use crosswarp_analysis::{Cfg, Dominators, Loop, Loops, Ranges};
use crosswarp_ir::{Block, Copier, Function, Op, SecondaryMap, Space, Value, ssa};
use rustc_hash::FxHashSet;

pub use self::partial::unroll_partly;
use self::simulation::Simulation;
use crate::spill::spill_to_variables;
use crate::{Facts, Pass, Pipeline};

/// How many instructions may be left of a loop once it is unrolled and folded.
const MAX_SIZE: usize = 400;
/// The same, for a [`Reward::Large`].
const MAX_REWARDING_SIZE: usize = 3000;
/// With no reward, a longer body would only cost compile time.
const SHORT_BODY: usize = 40;

/// Unrolls loops until that has added `budget` instructions, and says whether it unrolled any. Of a nest, it unrolls
/// one level, so that it should be called again after [`simplify`](crate::simplify).
pub fn unroll(function: &mut Function, facts: &Facts, budget: usize) -> bool {
    Pipeline::attempt(Pass::Unroll, function, |function| run(function, facts, budget))
}

fn run(function: &mut Function, facts: &Facts, budget: usize) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    if loops.loops.is_empty() {
        return false;
    }
    let chosen = choose(function, facts, &cfg, &loops, budget);
    if chosen.is_empty() {
        return false;
    }
    let mut owner = SecondaryMap::<Block, Option<Loop>>::new();
    for &(unrolled, _) in &chosen {
        loops.blocks(unrolled).iter().for_each(|&block| owner[block] = Some(unrolled));
    }
    spill_to_variables(function, |home, user| owner[home].is_some() && owner[home] != owner[user]);

    // A loop may be entered straight from an earlier one, whose copies must get the new edge too.
    for &(unrolled, iterations) in chosen.iter().rev() {
        let blocks = loops.blocks(unrolled);
        let mut entries = cfg.predecessors(blocks[0]).to_vec();
        entries.retain(|&from| !loops.contains(unrolled, from));
        peel(function, blocks, entries, iterations);
    }
    ssa::promote(function);
    true
}

/// Loops that do not contain each other, in the order of the code, with their trip counts.
fn choose(function: &Function, facts: &Facts, cfg: &Cfg, loops: &Loops, mut budget: usize) -> Vec<(Loop, usize)> {
    let ranges = Ranges::new(function, facts);
    let mut simulation = Simulation::new(function, facts, &ranges, cfg, loops);
    let mut chosen = Vec::new();
    let mut holds_chosen = SecondaryMap::<Loop, bool>::new();
    for (candidate, data) in &loops.loops {
        if holds_chosen[candidate] {
            continue;
        }
        let reward = reward(function, loops.blocks(candidate));
        let limit = if reward == Reward::Large { MAX_REWARDING_SIZE } else { MAX_SIZE };
        let Some(outcome) = simulation.run(candidate, limit, budget) else { continue };
        if reward == Reward::None && outcome.growth > SHORT_BODY * outcome.iterations.saturating_sub(1) {
            continue;
        }
        budget = budget.saturating_sub(outcome.growth);
        chosen.push((candidate, outcome.iterations));
        loops.around(data.header).for_each(|around| holds_chosen[around] = true);
    }
    chosen.sort_unstable_by_key(|&(unrolled, _)| loops.loops[unrolled].range.start);
    chosen
}

/// What unrolling may gain besides the loop's own instructions.
#[derive(Clone, Copy, PartialEq)]
enum Reward {
    None,
    /// Addresses get constant offsets.
    Small,
    /// A slot may become values, or the threads that meet at a barrier come to be a fixed distance apart.
    Large,
}

fn reward(function: &Function, blocks: &[Block]) -> Reward {
    // The values that depend on the loop's integer parameters.
    let params = function.blocks[blocks[0]].params.iter().copied();
    let mut counted: FxHashSet<Value> = params.filter(|&param| !function.ty(param).is_float()).collect();
    let (mut spaces, mut has_barrier) = (FxHashSet::default(), false);
    for data in blocks.iter().map(|&block| &function.blocks[block]) {
        for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
            has_barrier |= inst.op == Op::Barrier;
            spaces.extend(inst.memory().filter(|it| counted.contains(&it.address)).map(|it| it.access.space));
            if inst.op.is_pure() && inst.args.iter().any(|arg| counted.contains(arg)) {
                counted.insert(inst.result());
            }
        }
        for edge in data.terminator.edges() {
            for (&param, arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                counted.extend(counted.contains(arg).then_some(param));
            }
        }
    }
    if spaces.contains(&Space::Private) || has_barrier && spaces.contains(&Space::Shared) {
        Reward::Large
    } else if spaces.is_empty() {
        Reward::None
    } else {
        Reward::Small
    }
}

/// Puts `iterations` copies of a loop between it and the blocks that enter it.
fn peel(function: &mut Function, blocks: &[Block], mut entries: Vec<Block>, iterations: usize) {
    let header = blocks[0];
    for _ in 0..iterations {
        let mut copier = Copier::default();
        copier.copy(None, blocks, function);
        let first = copier.blocks[&header];
        entries.iter().for_each(|&from| function.redirect(from, header, first));
        entries = blocks.iter().map(|block| copier.blocks[block]).collect();
        entries.iter().for_each(|&from| function.redirect(from, first, header));
    }
}
