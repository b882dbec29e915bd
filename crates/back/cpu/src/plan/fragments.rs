//! Gives the operands and results of matrix operations their slots in the frame, where the routines use them in place.
//!
//! There are far more of them than registers, and LLVM would copy them between stack slots at every call and loop. This is
//! register allocation on SSA form (Hack, Grund and Goos): values take a free slot in the order of their definitions. Those
//! that a product or an edge connects form a *web*, and prefer the same slot, which makes the copy between them vanish.

use crosswarp_analysis::{Cfg, Shapes};
use crosswarp_ir::{Block, Function, InstData, Matrix, Op, SecondaryMap, Value, View};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::demand::Demand;
use super::direct::Factor;
use super::liveness::visit_live_ins;
use super::schedule::Step;

#[derive(Default)]
pub struct Fragments {
    pub offsets: FxHashMap<Value, usize>,
    pub bytes: usize,
}

impl Fragments {
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        shapes: &Shapes,
        demand: &Demand,
        steps: &SecondaryMap<Block, Vec<Step>>,
        lanes: u32,
    ) -> Self {
        if !function.instructions().any(|inst| matches!(inst.op, Op::Matrix(_))) {
            return Self::default();
        }
        let webs = webs(function, cfg, shapes, demand);
        let mut live_in = SecondaryMap::<Block, Vec<Value>>::new();
        visit_live_ins(
            function,
            cfg,
            demand,
            |value| webs.contains_key(&value),
            |block, value| live_in[block].push(value),
        );
        let (fragments, preferred, slots, taken) = Default::default();
        let mut allocator = Allocator { function, demand, lanes, webs: &webs, fragments, preferred, slots, taken };
        for &block in cfg.order() {
            let edges = function.blocks[block].terminator.edges();
            let passed = edges.iter().flat_map(|edge| demand.passed(function, edge)).map(|(_, arg)| arg);
            let live_out = passed.chain(edges.iter().flat_map(|edge| live_in[edge.block].iter().copied()));
            allocator.block(block, &steps[block], &live_in[block], live_out.collect());
        }
        allocator.fragments
    }
}

/// Each old sum of a product with the result that replaces it.
fn updates(inst: &InstData) -> impl Iterator<Item = (Value, Value)> {
    let old = match inst.view() {
        View::Matrix { op: Matrix::Product(product), operands, .. } => product.split(operands).sums,
        _ => &[],
    };
    old.iter().copied().zip(inst.results.iter().copied())
}

/// The values that get a slot, each with the first member of its web.
fn webs(function: &Function, cfg: &Cfg, shapes: &Shapes, demand: &Demand) -> FxHashMap<Value, Value> {
    let edges = cfg.order().iter().flat_map(|&block| function.blocks[block].terminator.edges());
    let updates = function.insts_in(cfg.order()).flat_map(updates).collect_vec();
    let links = edges.flat_map(|edge| demand.passed(function, edge)).chain(updates.iter().copied());
    let neighbours = links.flat_map(|(a, b)| [(a, b), (b, a)]).into_group_map();
    let mut webs = FxHashMap::default();
    let tiles = function.insts_in(cfg.order()).filter(|inst| matches!(inst.op, Op::Matrix(Matrix::Tiles { .. })));
    let wanted = tiles.filter(|inst| inst.results.iter().any(|&tile| demand.value(tile)));
    let tiles = wanted.flat_map(|inst| &inst.results).copied();
    let ids = cfg.order().iter().flat_map(|&block| &function.blocks[block].insts);
    let held = ids.filter_map(|id| demand.direct.factors.get(id)).flatten().flat_map(Factor::held);
    for first in updates.iter().map(|&(_, new)| new).chain(tiles).chain(held) {
        let mut pending = vec![first];
        while let Some(value) = pending.pop() {
            if shapes.of(value).affine().is_none() && !webs.contains_key(&value) {
                webs.insert(value, first);
                pending.extend(neighbours.get(&value).into_iter().flatten());
            }
        }
    }
    webs
}

struct Allocator<'a> {
    function: &'a Function,
    demand: &'a Demand,
    lanes: u32,
    webs: &'a FxHashMap<Value, Value>,
    fragments: Fragments,
    /// The first slot of each web.
    preferred: FxHashMap<Value, usize>,
    /// The offset and the size of each slot.
    slots: Vec<(usize, usize)>,
    taken: FxHashSet<usize>,
}

impl Allocator<'_> {
    fn block(&mut self, block: Block, steps: &[Step], live_in: &[Value], live_out: FxHashSet<Value>) {
        let (function, demand, webs) = (self.function, self.demand, self.webs);
        let insts = steps.iter().filter_map(|&step| if let Step::Run(inst) = step { Some(inst) } else { None });
        let operands = |inst| demand.reads(function, inst).into_iter().filter(|value| webs.contains_key(value));
        let last_user: FxHashMap<Value, _> =
            insts.clone().flat_map(|inst| operands(inst).map(move |value| (value, inst))).collect();
        self.taken = live_in.iter().map(|value| self.fragments.offsets[value]).collect();
        function.blocks[block].params.iter().for_each(|&param| self.assign(param, None));
        for id in insts {
            let inst = &function.insts[id];
            let dying = operands(id).filter(|value| last_user[value] == id && !live_out.contains(value));
            let mut dying: FxHashSet<Value> = dying.collect();
            // A product still reads its other operands while it writes, so only a sum's own result can follow it.
            let heirs: FxHashMap<Value, Value> =
                updates(inst).filter(|(old, _)| dying.remove(old)).map(|(old, new)| (new, old)).collect();
            let is_product = demand.direct.factors.contains_key(&id);
            if !is_product {
                dying.drain().for_each(|value| self.release(value));
            }
            inst.results.iter().for_each(|&result| self.assign(result, heirs.get(&result).copied()));
            let unused =
                inst.results.iter().copied().filter(|it| !last_user.contains_key(it) && !live_out.contains(it));
            dying.into_iter().chain(unused).for_each(|value| self.release(value));
        }
    }

    fn assign(&mut self, value: Value, predecessor: Option<Value>) {
        let Some(&web) = self.webs.get(&value) else { return };
        let bytes = (self.lanes * self.function.ty(value).bytes()) as usize;
        let inherited = predecessor.map(|old| self.fragments.offsets[&old]);
        let fitting = self.slots.iter().filter(|&&(_, size)| size == bytes).map(|&(offset, _)| offset);
        let mut candidates = self.preferred.get(&web).copied().into_iter().chain(fitting);
        let offset =
            inherited.or_else(|| candidates.find(|offset| !self.taken.contains(offset))).unwrap_or_else(|| {
                self.slots.push((self.fragments.bytes, bytes));
                self.fragments.bytes += bytes;
                self.fragments.bytes - bytes
            });
        self.preferred.entry(web).or_insert(offset);
        self.taken.insert(offset);
        self.fragments.offsets.insert(value, offset);
    }

    fn release(&mut self, value: Value) {
        self.fragments.offsets.get(&value).into_iter().for_each(|offset| _ = self.taken.remove(offset));
    }
}
