//! Loop-invariant code motion.
//!
//! ```text
//! loop:                                  preheader:
//!     step = mul n, m                        step = mul n, m
//!     i2 = add i, step             =>    loop:
//!                                            i2 = add i, step
//! ```
//!
//! A pure instruction cannot fault, so it may run where it would not have. A load can, so it moves only if it is marked
//! invariant and the header runs it before anything that could end or delay the thread.

use crosswarp_analysis::{Cfg, Dominators, Loop, Loops, Spaces, plus_constant};
use crosswarp_ir::{Function, Inst, InstData, IntOp, Op, Order, SecondaryMap, Value};

use crate::{Pass, Pipeline};

/// A longer block that only some iterations run is probably a slow path, and is left alone.
const MAX_SPECULATED: usize = 48;

/// Moves pure instructions, and the invariant loads that a loop starts with, before the outermost loop that they do
/// not depend on. Says whether it moved any.
pub fn hoist(function: &mut Function) -> bool {
    Pipeline::attempt(Pass::Hoist, function, run)
}

fn run(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let changed_in = Spaces::clobbered_in_loops(function, &loops);
    // The innermost loop that each value is defined in.
    let mut levels = SecondaryMap::<Value, Option<Loop>>::new();
    for (value, home) in function.defining_blocks(cfg.order()).iter() {
        levels[value] = home.and_then(|home| loops.innermost(home));
    }
    // The uses of each value, except as the address of an access that stays in its loop.
    let mut other_uses = function.use_counts(cfg.order());
    let stays = |inst: &&InstData| inst.op.access().is_some_and(|access| access.order != Order::Invariant);
    function.insts_in(cfg.order()).filter(stays).for_each(|access| other_uses[access.address()] -= 1);
    let mut moved = SecondaryMap::<Loop, Vec<Inst>>::new();
    for &block in loops.order().iter().filter(|&&block| loops.innermost(block).is_some()) {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let on_every_iteration = |around: Loop| {
            let last = cfg.predecessors(loops.loops[around].header).last();
            last.is_some_and(|&latch| dominators.dominates(block, latch))
        };
        let short = insts.len() <= MAX_SPECULATED;
        // Until something could end or delay the thread, a load in the header is sure to happen.
        let mut certain = loops.headed_by(block);
        insts.retain(|&inst| {
            let data = &function.insts[inst];
            // How many loops it may leave.
            let reach = match data.op {
                // An access adds a constant for free, and the sum would take a register throughout the loop.
                Op::Int(IntOp::Add)
                    if plus_constant(function, data.result()).is_some() && other_uses[data.result()] == 0 =>
                {
                    0
                }
                op if op.is_pure() => usize::MAX,
                Op::Load(access) if access.order == Order::Invariant => {
                    usize::from(certain.is_some_and(|headed| !changed_in[headed].may_alias(access.space)))
                }
                op => {
                    certain = certain.filter(|_| matches!(op, Op::Load(access) if !access.order.communicates()));
                    0
                }
            };
            let varies = |around: Loop| {
                let mut levels = data.args.iter().filter_map(|&arg| levels[arg]);
                levels.any(|level| loops.contains(around, loops.loops[level].header))
            };
            let left = loops
                .around(block)
                .take(reach)
                .take_while(|&around| !varies(around) && (short || on_every_iteration(around)));
            let Some(outermost) = left.last() else { return true };
            data.results.iter().for_each(|&result| levels[result] = loops.loops[outermost].parent);
            moved[outermost].push(inst);
            false
        });
        function.blocks[block].insts = insts;
    }
    let mut changed = false;
    for (left, insts) in moved.iter().filter(|(_, insts)| !insts.is_empty()) {
        let header = loops.loops[left].header;
        let entries = cfg.predecessors(header).iter().copied().filter(|&from| !loops.contains(left, from));
        let preheader = function.merge_edges(entries, header);
        function.blocks[preheader].insts.clone_from(insts);
        changed = true;
    }
    changed
}
