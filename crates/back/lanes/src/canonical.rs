//! Puts control flow in the form that routing relies on.
//!
//! - An edge after which nothing more happens leads to an empty block of its own that ends the thread.
//! - A loop is entered from one block and repeated from one, its *latch*. Both are empty and only jump to the header.
//! - A block outside a loop that the loop has edges to has no others, and a value leaves only as its parameter.

use crosswarp_ir::analysis::{Cfg, Dominators, Loop, Loops};
use crosswarp_ir::{Block, Builder, Def, Edge, EntitySet, Function, SecondaryMap, Terminator, Value, Var, ssa};
use itertools::Itertools;

pub fn prepare(function: &mut Function) {
    isolate_endings(function);
    funnel_into_headers(function);
    funnel_exits(function);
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
        let acts = data.insts.iter().any(|&inst| function.insts[inst].op.has_effect());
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

/// Leads the edges from `sources` to `target` through one new block, and gives that.
pub fn funnel(function: &mut Function, sources: impl IntoIterator<Item = Block>, target: Block) -> Block {
    let middle = function.add_block();
    let params = function.blocks[target].params.clone();
    let args = params.into_iter().map(|param| function.add_param(middle, function.ty(param))).collect();
    function.blocks[middle].terminator = Terminator::Jump(Edge { block: target, args });
    for source in sources {
        function.blocks[middle].terminator_span = function.blocks[source].terminator_span;
        for edge in function.blocks[source].terminator.edges_mut().iter_mut().filter(|edge| edge.block == target) {
            edge.block = middle;
        }
    }
    middle
}

fn funnel_into_headers(function: &mut Function) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for (id, data) in &loops.loops {
        let (inside, outside): (Vec<Block>, _) =
            cfg.predecessors(data.header).iter().partition(|&&from| loops.contains(id, from));
        funnel(function, inside, data.header);
        funnel(function, outside, data.header);
    }
}

fn funnel_exits(function: &mut Function) {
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
            funnel(function, group.map(|(_, from)| from), target);
        }
    }
}

/// The block that defines each value of the reachable code. Constants have none.
pub struct Homes(SecondaryMap<crosswarp_ir::Inst, Option<Block>>);

impl Homes {
    pub fn new(function: &Function, blocks: &[Block]) -> Self {
        let mut homes = SecondaryMap::new();
        for &block in blocks {
            function.blocks[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
        }
        Self(homes)
    }

    pub fn of(&self, function: &Function, value: Value) -> Option<Block> {
        match function.def(value) {
            Def::Result(inst) => self.0[inst],
            Def::Param(block) => Some(block),
            Def::Const(_) | Def::Uninit => None,
        }
    }
}

pub fn uses(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let block = &function.blocks[block];
    block.insts.iter().flat_map(|&inst| function.insts[inst].args.iter().copied()).chain(block.terminator.uses())
}

pub fn map_uses(function: &mut Function, block: Block, mut map: impl FnMut(Value) -> Value) {
    let block = &mut function.blocks[block];
    for &inst in &block.insts {
        function.insts[inst].args.iter_mut().for_each(|arg| *arg = map(*arg));
    }
    block.terminator.map_uses(map);
}

/// Builds instructions in front of those that the block has.
pub fn prepend<T>(function: &mut Function, block: Block, build: impl FnOnce(&Builder<'_>) -> T) -> T {
    let rest = std::mem::take(&mut function.blocks[block].insts);
    let built = build(&Builder::at(function, block));
    function.blocks[block].insts.extend(rest);
    built
}

/// Lanes leave a loop at different turns, so each value that they take along must pass through a parameter.
fn close_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let homes = Homes::new(function, cfg.order());
    let left_between =
        |from: Block, to: Block| loops.around(from).take_while(|&inner| !loops.contains(inner, to)).collect_vec();

    let mut vars = SecondaryMap::<Value, Option<Var>>::new();
    let mut escaping = SecondaryMap::<Loop, Vec<(Value, Block, Var)>>::new();
    for &block in cfg.order() {
        let outside =
            |value| Some((value, homes.of(function, value).filter(|&home| !left_between(home, block).is_empty())?));
        let mut reads = rustc_hash::FxHashMap::default();
        for (value, home) in uses(function, block).filter_map(outside).unique().collect_vec() {
            let var = *vars[value].get_or_insert_with(|| {
                let b = Builder::at(function, home);
                let var = b.add_var(b.ty(value));
                b.set(var, value);
                var
            });
            left_between(home, block).into_iter().for_each(|left| escaping[left].push((value, home, var)));
            reads.insert(value, prepend(function, block, |b| b.get(var)));
        }
        map_uses(function, block, |value| reads.get(&value).copied().unwrap_or(value));
    }

    for &exit in cfg.order().iter().skip(1) {
        let sources = cfg.predecessors(exit);
        let carried = left_between(sources[0], exit).into_iter().flat_map(|left| &escaping[left]).unique();
        for &(value, _, var) in carried.filter(|&&(_, home, _)| dominators.dominates(home, exit)) {
            let param = function.add_param(exit, function.ty(value));
            prepend(function, exit, |b| b.set(var, param));
            for &source in sources {
                let arg = Builder::at(function, source).get(var);
                let edges = function.blocks[source].terminator.edges_mut();
                edges.iter_mut().filter(|edge| edge.block == exit).for_each(|edge| edge.args.push(arg));
            }
        }
    }
    ssa::promote(function);
}
