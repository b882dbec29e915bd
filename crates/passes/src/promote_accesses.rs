//! Scalar promotion: keeps a place in memory in registers for the length of an inner loop.
//!
//! ```text
//! while i < n:                           sum = load if i < n, p
//!     x = load p                   =>    while i < n:
//!     store p, x + a[i]                      sum = sum + a[i]
//!                                        store if the loop ran, p, sum
//! ```
//!
//! The loop ends by itself and synchronises with nothing, so only a race could show the difference. No other access in
//! it overlaps the place, unless both only read. The first iteration is sure to make the accesses that now surround the
//! loop, so they fault exactly where the kernel would have.

use crosswarp_analysis::{Cfg, DistinctPairs, Dominators, Evolution, LoopBody, Loops, Origins, plus_constant};
use crosswarp_ir::{
    Access, Block, Builder, Function, Inst, InstData, Op, OrBug, Space, Substitution, Terminator, Type, Value, Values,
    Var, View, ssa,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Pass, Pipeline};

/// More would be spilled anyway.
const MAX_PLACES: usize = 16;
/// Each access is compared with all others.
const MAX_ACCESSES: usize = 128;

/// Says whether it changed anything, and adds to `needed` what it assumes of the launch. The kernel must not promise
/// lock-step, in which lanes may pass values through plain memory.
pub fn promote_accesses(function: &mut Function, origins: &Origins, needed: &mut DistinctPairs) -> bool {
    Pipeline::attempt(Pass::PromoteAccesses, function, |function| run(function, origins, needed))
}

fn run(function: &mut Function, origins: &Origins, needed: &mut DistinctPairs) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let mut chosen = Vec::new();
    for inner in loops.loops.keys().filter(|_| loops.irreducible_edges().is_empty()) {
        let blocks = loops.blocks(inner);
        if loops.is_innermost(inner) {
            let places = find(&LoopBody::new(function, blocks), &dominators, origins, needed);
            chosen.extend((!places.is_empty()).then_some((blocks, places)));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let mut promoted = FxHashMap::<Inst, Vec<Var>>::default();
    // A loop may be entered straight from the exit of an earlier one, whose stores must come first.
    chosen.sort_by_key(|(blocks, _)| std::cmp::Reverse(loops.position(blocks[0])));
    for (blocks, places) in &chosen {
        let entries = cfg.predecessors(blocks[0]).iter().copied().filter(|from| !blocks.contains(from));
        let preheader = function.merge_edges(entries, blocks[0]);
        let iterates = first_test(function, preheader, blocks);
        let exits = split_exits(function, blocks);
        for place in places {
            let vars = place.surround(function, preheader, &exits, iterates);
            promoted.extend(place.insts.iter().map(|&inst| (inst, vars.clone())));
        }
    }
    let mut substitution = Substitution::default();
    for &block in chosen.iter().flat_map(|(blocks, _)| *blocks) {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let b = Builder::at(function, block);
        for inst in insts {
            let data = b.function().insts[inst].clone();
            let Some((vars, memory)) = promoted.get(&inst).zip(data.memory()) else {
                b.place(inst);
                continue;
            };
            vars.iter().zip(memory.data).for_each(|(&var, &value)| b.set(var, value));
            vars.iter().zip(&data.results).for_each(|(&var, &result)| substitution.insert(result, b.get(var)));
        }
    }
    substitution.apply(function);
    ssa::promote(function);
    true
}

/// The accesses of a loop to one invariant address.
struct Place {
    base: Value,
    offset: i64,
    access: Access,
    /// In order.
    insts: Vec<Inst>,
    /// A store that every iteration makes.
    store: Option<Inst>,
}

fn find(body: &LoopBody<'_>, dominators: &Dominators, origins: &Origins, needed: &mut DistinctPairs) -> Vec<Place> {
    let function = body.function;
    let is_quiet = |inst: &InstData| match inst.op {
        Op::Load(access) | Op::Store(access) => !access.order.communicates(),
        op => op.is_pure() || matches!(op, Op::Trap(_)),
    };
    let insts =
        body.blocks.iter().flat_map(|&block| function.blocks[block].insts.iter().map(move |&inst| (block, inst)));
    let accesses = insts.filter(|&(_, inst)| function.insts[inst].memory().is_some()).collect_vec();
    if accesses.len() > MAX_ACCESSES || !function.insts_in(body.blocks).all(is_quiet) || !is_counted(body, dominators) {
        return Vec::new();
    }
    let tested_first = leading_test(function, body.blocks).map(|_| body.header());
    let ends = body.latches().chain(body.exiting_blocks().filter(|&block| Some(block) != tested_first)).collect_vec();
    let is_sure = |&(block, _): &(Block, Inst)| ends.iter().all(|&end| dominators.dominates(block, end));
    let is_store = |&(_, inst): &(Block, Inst)| matches!(function.insts[inst].op, Op::Store(_));
    let locate = |inst: Inst| {
        let memory = function.insts[inst].memory().or_bug("it is an access");
        (plus_constant(function, memory.address).unwrap_or((memory.address, 0)), memory.access)
    };

    let candidates = accesses.iter().map(|&(_, inst)| locate(inst)).unique();
    let places = candidates.filter_map(|key @ ((base, offset), access)| {
        let (own, others): (Vec<_>, Vec<_>) = accesses.iter().copied().partition(|&(_, inst)| locate(inst) == key);
        let store = own.iter().find(|found| is_store(found));
        // Warp-synchronous programs pass values between lanes through plain shared memory.
        let is_movable = !body.defines(base)
            && own.iter().all(|&(_, inst)| function.is_unconditional(&function.insts[inst]))
            && is_sure(&own[0])
            && store.is_none_or(|store| is_sure(store) && access.space == Space::Global);
        let mut assumed = DistinctPairs::new();
        let is_apart = |other: &(Block, Inst)| {
            let ((other_base, other_offset), other_access) = locate(other.1);
            let is_beside = || {
                let distance = other_offset.wrapping_sub(offset);
                (other_base, other_access.space, access.space) == (base, Space::Global, Space::Global)
                    && (distance >= access.bytes().into() || distance <= -i64::from(other_access.bytes()))
            };
            store.is_none() && !is_store(other)
                || is_beside()
                || origins.separate(&function.insts[own[0].1], &function.insts[other.1], &mut assumed)
        };
        (is_movable && others.iter().all(is_apart)).then(|| {
            needed.extend(assumed);
            let insts = own.iter().map(|&(_, inst)| inst).collect();
            Place { base, offset, access, insts, store: store.map(|&(_, inst)| inst) }
        })
    });
    places.take(MAX_PLACES).collect()
}

/// Whether the loop visibly ends, if only at a limit that it loads. Another may be waiting for a plain store.
fn is_counted(body: &LoopBody<'_>, dominators: &Dominators) -> bool {
    let test = body.function.blocks[body.header()].terminator.condition().and_then(|it| body.function.view(it));
    let steps = |value| body.evolution(value) == Evolution::Stepping;
    matches!(test, Some(View::IntCompare(_, a, b)) if steps(a) || steps(b)) || body.runs_out(dominators)
}

/// If the header does nothing but decide whether the loop goes on: its condition, and the outcome that does.
fn leading_test(function: &Function, blocks: &[Block]) -> Option<(Value, bool)> {
    let Terminator::Branch(condition, edges) = &function.blocks[blocks[0]].terminator else { return None };
    let [stays, other_stays] = edges.each_ref().map(|edge| blocks.contains(&edge.block));
    (stays != other_stays && function.insts_of(blocks[0]).all(|inst| inst.op.is_pure())).then_some((*condition, stays))
}

/// Computes in the preheader whether the loop gets past its header.
fn first_test(function: &mut Function, preheader: Block, blocks: &[Block]) -> Value {
    let Some((condition, stays)) = leading_test(function, blocks) else { return function.constant(Type::I1, 1) };
    let [inner, outer] = [blocks[0], preheader].map(|block| function.blocks[block].params.clone());
    let mut copies: FxHashMap<Value, Value> = inner.into_iter().zip(outer).collect();
    let insts = function.insts_of(blocks[0]).cloned().collect_vec();
    let b = function.append_to(preheader);
    for mut inst in insts {
        inst.args.iter_mut().for_each(|arg| *arg = copies.get(arg).copied().unwrap_or(*arg));
        copies.insert(inst.result(), b.emit_like(&inst)[0]);
    }
    b.xor(copies.get(&condition).copied().unwrap_or(condition), !stays)
}

fn split_exits(function: &mut Function, blocks: &[Block]) -> Vec<Block> {
    let leaving = |&block: &Block| {
        let targets = function.blocks[block].terminator.targets();
        targets.positions(|target| !blocks.contains(&target)).map(move |index| (block, index))
    };
    let edges = blocks.iter().flat_map(leaving).collect_vec();
    edges.into_iter().map(|(block, index)| function.split_edge(block, index)).collect()
}

impl Place {
    /// Writes the accesses before and after the loop, and gives the variables that hold the elements in between.
    fn surround(&self, function: &mut Function, preheader: Block, exits: &[Block], iterates: Value) -> Vec<Var> {
        let (first, store_span) = (function.insts[self.insts[0]].clone(), self.store.map(|it| function.insts[it].span));
        let b = Builder::at(function, preheader);
        b.set_span(first.span);
        let vars = (0..self.access.count).map(|_| b.add_var(self.access.ty)).collect_vec();
        let address = || b.add(self.base, b.constant(b.ty(self.base), self.offset as u64));
        let initial = match first.op {
            Op::Load(_) => b.load(self.access, iterates, address()),
            _ => vars.iter().map(|_| b.uninit(self.access.ty)).collect(),
        };
        vars.iter().zip(initial).for_each(|(&var, value)| b.set(var, value));
        for (&exit, span) in exits.iter().cartesian_product(store_span) {
            b.switch_to(exit);
            b.set_span(span);
            b.store(self.access, iterates, address(), &vars.iter().map(|&var| b.get(var)).collect::<Values>());
        }
        vars
    }
}
