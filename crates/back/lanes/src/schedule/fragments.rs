//! Where the function is cut.

use crosswarp_analysis::waiting::{self, Writers};
use crosswarp_analysis::{Cfg, Loop, Loops};
use crosswarp_ir::{Block, Function, Inst, Meeting, Op, SecondaryMap};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::canonical::latch;

/// The head of each block's fragment. The blocks outside the region are in none.
pub type Heads = SecondaryMap<Block, Option<Block>>;

/// An instruction that waits for other lanes. It is the first in `after`, which only `before` leads to.
pub struct Wait {
    pub inst: Inst,
    pub before: Block,
    pub after: Block,
}

pub fn isolate_waits(function: &mut Function, blocks: &[Block]) -> Vec<Wait> {
    let mut waits = Vec::new();
    let waits_at = |op| matches!(op, Op::Barrier | Op::NamedBarrier { .. } | Op::Collective(_, Meeting::Members));
    for &block in blocks {
        for position in function.insts_of(block).positions(|inst| waits_at(inst.op)).collect_vec().into_iter().rev() {
            let inst = function.blocks[block].insts[position];
            // The operands are read in a block of their own, and the results are defined in the next.
            let before = function.split_block(block, position);
            let after = function.split_block(before, 0);
            waits.push(Wait { inst, before, after });
        }
    }
    waits
}

/// The back edge of a loop that may be waiting.
pub struct ParkingEdge {
    pub from: Block,
    pub to: Block,
    /// Whether each iteration is like the last, so that only another thread can end the loop.
    pub only_waits: bool,
    /// How many of the source's iterations one stands for. Compilers unroll a lock's loop up to 64 times.
    pub unrolling: u32,
}

pub fn parking_edges(function: &Function, loops: &Loops) -> Vec<ParkingEdge> {
    let stores = |inner| function.insts_in(loops.blocks(inner)).any(|inst| matches!(inst.op, Op::Store(_)));
    let natural = waiting::waiting_loops(function, loops).map(|inner| {
        let to = loops.loops[inner].header;
        let only_waits = function.blocks[to].params.is_empty() && !stores(inner);
        ParkingEdge { from: latch(loops, inner), to, only_waits, unrolling: unrolling(function, loops, inner) }
    });
    let irreducible =
        loops.irreducible_edges().iter().filter(|_| waiting::polls_in(function, loops.order(), Writers::Anyone));
    natural.chain(irreducible.map(|&(from, to)| ParkingEdge { from, to, only_waits: false, unrolling: 1 })).collect()
}

/// An estimate: each copy of a waiting loop's body has an exit, and an access that polls.
fn unrolling(function: &Function, loops: &Loops, inner: Loop) -> u32 {
    let blocks = || loops.blocks(inner).iter().map(|&block| &function.blocks[block]);
    let exits = blocks().flat_map(|data| data.terminator.edges()).filter(|edge| !loops.contains(inner, edge.block));
    let polls = function
        .insts_in(loops.blocks(inner))
        .filter(|inst| inst.memory().is_some() && waiting::polls(inst, Writers::Anyone, |_| true));
    exits.zip(polls).count().max(1) as u32
}

/// Besides at the `cuts`, a fragment starts wherever lanes should reconverge.
pub fn heads(function: &Function, loops: &Loops, blocks: &[Block], cuts: Vec<Block>) -> Heads {
    let cfg = Cfg::new(function);
    let starts: FxHashSet<Block> = loops.irreducible_edges().iter().map(|&(_, to)| to).chain(cuts).collect();
    let cut_loops: FxHashSet<Loop> = starts.iter().flat_map(|&cut| loops.around(cut)).collect();
    let mut heads = SecondaryMap::new();
    for &block in blocks {
        let sources =
            cfg.predecessors(block).iter().copied().filter(|&from| loops.position(from) < loops.position(block));
        let leaves_cut_loop =
            |from| loops.around(from).any(|inner| cut_loops.contains(&inner) && !loops.contains(inner, block));
        let is_head = starts.contains(&block)
            || loops.headed_by(block).is_some_and(|inner| cut_loops.contains(&inner))
            || sources.clone().any(leaves_cut_loop);
        let shared = sources.map(|from| heads[from]).all_equal_value().ok().flatten();
        heads[block] = shared.filter(|_| !is_head).or(Some(block));
    }
    heads
}
