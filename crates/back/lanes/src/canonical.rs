//! Puts control flow in the form that linearising relies on: loop-simplify form, and loop-closed SSA.
//!
//! - An edge after which nothing more happens leads to an empty block of its own that ends the thread.
//! - A loop has one preheader and one latch. Both are empty and only jump to the header.
//! - Its exits are dedicated: they have no predecessor outside it. A value leaves only as the parameter of an exit.
//!
//! ```text
//! head: x = ...                     head:    x = ...
//!       branch c, head, done   =>            branch c, latch, done(x)
//! done: use x                       latch:   jump head
//!                                   done(y): use y
//! ```
//!
//! It only adds empty blocks and copies, and drops code that has no effect, so each thread does what it did.

use crosswarp_analysis::{Cfg, Dominators, Loop, Loops};
use crosswarp_ir::{Block, Builder, EntitySet, Function, SecondaryMap, Terminator, Value, Var, ssa};
use itertools::Itertools;

pub fn run(function: &mut Function) {
    isolate_endings(function);
    add_preheaders_and_latches(function);
    dedicate_exits(function);
    close_loops(function);
}

/// Whether lanes that come to the block only end there.
pub fn is_ending(function: &Function, block: Block) -> bool {
    let block = &function.blocks[block];
    block.insts.is_empty() && block.terminator == Terminator::Exit
}

pub fn latch(loops: &Loops, of: Loop) -> Block {
    loops.order()[loops.loops[of].range.end - 1]
}

fn isolate_endings(function: &mut Function) {
    let mut idle = EntitySet::new();
    for &block in Cfg::new(function).order().iter().rev() {
        let data = &function.blocks[block];
        let acts = function.insts_of(block).any(|inst| inst.op.has_effect());
        if !acts && data.terminator.edges().iter().all(|edge| idle.contains(edge.block)) && block != Function::ENTRY {
            idle.insert(block);
            continue;
        }
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut().iter_mut().filter(|edge| idle.contains(edge.block)) {
            *edge = function.add_block().into();
        }
        function.blocks[block].terminator = terminator;
    }
}

fn add_preheaders_and_latches(function: &mut Function) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for (id, data) in &loops.loops {
        let (inside, outside): (Vec<Block>, _) =
            cfg.predecessors(data.header).iter().partition(|&&from| loops.contains(id, from));
        function.merge_edges(inside, data.header);
        function.merge_edges(outside, data.header);
    }
}

fn dedicate_exits(function: &mut Function) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for &target in cfg.order() {
        let left = |from: Block| loops.innermost(from).filter(|&inner| !loops.contains(inner, target));
        let sources = cfg.predecessors(target);
        if sources.iter().map(|&from| left(from)).all_equal() {
            continue;
        }
        let leaving = sources.iter().filter_map(|&from| Some((left(from)?, from))).sorted();
        for (_, group) in &leaving.chunk_by(|&(inner, _)| inner) {
            function.merge_edges(group.map(|(_, from)| from), target);
        }
    }
}

/// Lanes leave a loop in different iterations, so each value that they take along must pass through a parameter.
fn close_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let homes = function.defining_blocks(cfg.order());
    let left_between =
        |from: Block, to: Block| loops.around(from).take_while(|&inner| !loops.contains(inner, to)).collect_vec();

    let mut vars = SecondaryMap::<Value, Option<Var>>::new();
    let mut escaping = SecondaryMap::<Loop, Vec<(Value, Block, Var)>>::new();
    for &block in cfg.order() {
        let outside = |value| Some((value, homes[value].filter(|&home| !left_between(home, block).is_empty())?));
        let mut reads = rustc_hash::FxHashMap::default();
        for (value, home) in function.uses(block).filter_map(outside).unique().collect_vec() {
            let var = *vars[value].get_or_insert_with(|| {
                let b = Builder::at(function, home);
                let var = b.add_var(b.ty(value));
                b.set(var, value);
                var
            });
            left_between(home, block).into_iter().for_each(|left| escaping[left].push((value, home, var)));
            reads.insert(value, function.prepend(block, |b| b.get(var)));
        }
        function.map_uses(block, |value| reads.get(&value).copied().unwrap_or(value));
    }

    for &exit in cfg.order().iter().skip(1) {
        let sources = cfg.predecessors(exit);
        let carried = left_between(sources[0], exit).into_iter().flat_map(|left| &escaping[left]).unique();
        for &(value, _, var) in carried.filter(|&&(_, home, _)| dominators.dominates(home, exit)) {
            let param = function.add_param(exit, function.ty(value));
            function.prepend(exit, |b| b.set(var, param));
            for &source in sources {
                let arg = Builder::at(function, source).get(var);
                let edges = function.blocks[source].terminator.edges_mut();
                edges.iter_mut().filter(|edge| edge.block == exit).for_each(|edge| edge.args.push(arg));
            }
        }
    }
    ssa::promote(function);
}
