//! Replaces divergent branches by masks, along the [`Routes`]. This is if-conversion, and uniform branches stay.
//!
//! ```text
//!          branch c, then, join(0)            x = load if c, address
//! then:    x = load address            =>     y = select c, x, 0
//!          jump join(x)
//! join(y):
//! ```
//!
//! Each block gets a variable for its mask and one for each parameter, and an edge adds its lanes to them. A lane is in
//! a block's mask exactly when its thread would run the block. Effects are predicated on the mask, and what other lanes
//! compute is discarded, which is safe since no pure operation can fault. Lanes keep their order of blocks, since a
//! vector always runs the earliest block at which any of them waits.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{
    Block, Builder, Edge, EntitySet, FloatOp, Function, Op, OrBug, SecondaryMap, Substitution, Terminator, Type, Value,
    Var, ssa,
};
use itertools::Itertools;

use crate::canonical::latch;
use crate::routes::{Route, Routes};
use crate::tuning::{ACCESS_WEIGHT, DIVISION_WEIGHT, WORTH_SKIPPING};
use crate::{Geometry, predicate};

pub fn run(function: &mut Function, routes: &Routes, geometry: Geometry) {
    let dominators = Dominators::new(&Cfg::new(function));
    let order = routes.loops.order();
    let plans = plan(function, routes, &dominators);
    let weights = weights(function, routes, &dominators);
    let original = function.clone();

    let b = Builder::new(function);
    let mut vars = SecondaryMap::<Block, Option<Vars>>::new();
    for &block in order {
        let params = original.blocks[block].params.iter().map(|&param| b.add_var(b.ty(param))).collect();
        vars[block] = Some(Vars { mask: b.add_var(Type::I1), params });
    }
    let end = b.add_block();
    let mut linearizer = Linearizer {
        b,
        original: &original,
        routes,
        geometry,
        vars,
        end,
        maybe_empty: EntitySet::new(),
        substitution: Substitution::default(),
    };
    for &block in order {
        linearizer.block(block, &plans[block], weights[block] > WORTH_SKIPPING);
    }
    let substitution = linearizer.substitution;
    substitution.apply(function);
    ssa::promote(function);
}

#[derive(Clone)]
struct Vars {
    mask: Var,
    params: Vec<Var>,
}

#[derive(Clone, Default)]
struct Plan {
    /// The blocks whose variables start afresh here. No route reaches them but through this block.
    opens: Vec<Block>,
    /// An earlier block whose lanes are exactly this one's.
    same_lanes: Option<Block>,
}

fn plan(function: &Function, routes: &Routes, dominators: &Dominators) -> SecondaryMap<Block, Plan> {
    let loops = &routes.loops;
    let furthest = |&block: &Block| {
        let targets = function.blocks[block].terminator.edges().iter().map(|edge| loops.position(edge.block));
        targets.max().unwrap_or(usize::MAX)
    };
    let furthest = loops.order().iter().map(furthest).collect_vec();
    let mut plans = SecondaryMap::<Block, Plan>::new();
    for (position, &block) in loops.order().iter().enumerate() {
        let Some(parent) = dominators.parent(block).filter(|_| loops.headed_by(block).is_none()) else { continue };
        if let Some(inner) =
            loops.innermost(block).filter(|&inner| routes.is_divergent(inner) && latch(loops, inner) == block)
        {
            plans[loops.loops[inner].header].opens.push(block);
            continue;
        }
        let left = loops.around(parent).take_while(|&inner| !loops.contains(inner, block)).last();
        let opener = left.and_then(|left| dominators.parent(loops.loops[left].header)).unwrap_or(parent);
        plans[opener].opens.push(block);
        let none_pass_by = furthest[loops.position(opener)..position].iter().all(|&target| target <= position);
        plans[block].same_lanes = none_pass_by.then_some(opener);
    }
    plans
}

/// Roughly the instructions in all that each block dominates. What must not run without a lane weighs most.
fn weights(function: &Function, routes: &Routes, dominators: &Dominators) -> SecondaryMap<Block, u32> {
    let mut weights = SecondaryMap::<Block, u32>::new();
    for &block in dominators.preorder().iter().rev() {
        let own = function.insts_of(block).map(|inst| match inst.op {
            Op::Float(FloatOp::Div | FloatOp::Sqrt, _) => DIVISION_WEIGHT,
            op if op.is_pure() => 1,
            Op::Load(_) | Op::Store(_) => ACCESS_WEIGHT,
            _ => u32::MAX,
        });
        let below = dominators.children(block).iter().map(|&child| weights[child]);
        weights[block] =
            own.chain(below).chain(routes.loops.headed_by(block).map(|_| u32::MAX)).fold(0, u32::saturating_add);
    }
    weights
}

struct Linearizer<'a> {
    b: Builder<'a>,
    original: &'a Function,
    routes: &'a Routes,
    geometry: Geometry,
    vars: SecondaryMap<Block, Option<Vars>>,
    /// Where a vector goes once all its lanes have ended.
    end: Block,
    maybe_empty: EntitySet<Block>,
    substitution: Substitution,
}

impl Linearizer<'_> {
    fn block(&mut self, block: Block, plan: &Plan, worth_skipping: bool) {
        let data = &self.original.blocks[block];
        self.b.switch_to(block);
        self.b.set_span(data.terminator_span);
        self.b.function_mut().blocks[block].insts.clear();
        let mask = self.enter(block, plan);
        if worth_skipping && self.maybe_empty.contains(block) {
            let body = self.b.add_block();
            self.b.branch(self.any(mask), body, self.next(block, &[]));
            self.b.switch_to(body);
            self.maybe_empty.remove(block);
        }
        for opened in plan.opens.iter().map(|&opened| self.vars(opened)) {
            self.b.set(opened.mask, false);
            for &param in &opened.params {
                let ty = self.b.function().vars[param];
                self.b.set(param, self.b.uninit(ty));
            }
        }
        for &inst in &data.insts {
            let inst_data = &self.original.insts[inst];
            self.b.set_span(inst_data.span);
            match predicate::instruction(&self.b, self.geometry, &self.routes.shapes, inst_data, mask) {
                Some(values) => {
                    inst_data.results.iter().zip(values).for_each(|(&old, new)| self.substitution.insert(old, new))
                }
                None => self.b.place(inst),
            }
        }
        self.b.set_span(data.terminator_span);
        self.leave(block, mask);
    }

    /// Reads the block's parameters, and gives its mask.
    fn enter(&mut self, block: Block, plan: &Plan) -> Value {
        let (b, vars) = (&self.b, self.vars(block).clone());
        if block == Function::ENTRY {
            b.set(vars.mask, self.geometry.occupied(b));
            return b.get(vars.mask);
        }
        let params = std::mem::take(&mut b.function_mut().blocks[block].params);
        params.iter().zip(&vars.params).for_each(|(&param, &var)| self.substitution.insert(param, b.get(var)));
        if let Some(earlier) = plan.same_lanes {
            b.set(vars.mask, b.get(self.vars(earlier).mask));
            if !self.maybe_empty.contains(earlier) {
                self.maybe_empty.remove(block);
            }
        }
        b.get(vars.mask)
    }

    fn leave(&mut self, block: Block, mask: Value) {
        let terminator = &self.original.blocks[block].terminator;
        let edges = terminator.edges();
        match self.routes.route(self.original, block) {
            Route::Together => {
                let mut direct = terminator.clone();
                let from = self.b.block();
                for edge in direct.edges_mut() {
                    let (hop, next) = (self.b.add_block(), self.next(block, &[edge.block]));
                    self.b.switch_to(hop);
                    self.send(edge, mask, self.routes.is_awaited(block, edge.block));
                    self.b.jump(next);
                    if next != edge.block || self.maybe_empty.contains(block) {
                        self.maybe_empty.insert(edge.block);
                    }
                    *edge = hop.into();
                }
                self.b.switch_to(from);
                self.b.terminate(direct);
            }
            Route::Apart => {
                let mut reached = rustc_hash::FxHashSet::default();
                for (index, edge) in edges.iter().enumerate() {
                    let joins = !reached.insert(edge.block) || self.routes.is_awaited(block, edge.block);
                    self.send(edge, self.b.and(mask, self.takes(terminator, index)), joins);
                    self.maybe_empty.insert(edge.block);
                }
                self.b.jump(self.next(block, &edges.iter().map(|edge| edge.block).collect_vec()));
            }
            Route::Thinned(kept) => {
                let mask = self.b.and(mask, self.takes(terminator, kept));
                self.send(&edges[kept], mask, false);
                self.b.branch(self.any(mask), edges[kept].block, self.end);
            }
            Route::Repeat(_) => {
                self.send(&edges[0], mask, false);
                self.b.branch(self.any(mask), edges[0].block, self.next(block, &[]));
            }
        }
    }

    /// Sends the lanes of `mask` along an edge. If it `joins` others that wait there, those keep their values.
    fn send(&self, edge: &Edge, mask: Value, joins: bool) {
        let (b, vars) = (&self.b, self.vars(edge.block));
        b.set(vars.mask, if joins { b.or(b.get(vars.mask), mask) } else { mask });
        for (&var, &arg) in vars.params.iter().zip(&edge.args) {
            b.set(var, if joins { b.select(mask, arg, b.get(var)) } else { arg });
        }
    }

    /// Whether a lane takes the edge at `index`.
    fn takes(&self, terminator: &Terminator, index: usize) -> Value {
        let b = &self.b;
        match *terminator {
            Terminator::Branch(condition, _) => b.xor(condition, index == 1),
            Terminator::Switch(choice, ref edges) if index + 1 < edges.len() => b.eq(choice, index as u32),
            Terminator::Switch(choice, _) => b.ge_u(choice, index as u32),
            _ => b.number(Type::I1, true),
        }
    }

    fn vars(&self, block: Block) -> &Vars {
        self.vars[block].as_ref().or_bug("every reachable block has a mask")
    }

    fn next(&self, block: Block, targets: &[Block]) -> Block {
        self.routes.next(block, targets).unwrap_or(self.end)
    }

    fn any(&self, mask: Value) -> Value {
        self.b.ne(self.b.ballot(mask), 0)
    }
}
