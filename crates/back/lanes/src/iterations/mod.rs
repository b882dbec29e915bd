//! Loop vectorisation: gives a thread a whole vector, whose lanes run the iterations of its inner loops.
//!
//! ```text
//! while i < n:                    while n - i >= 32:
//!     sum += a[i]           =>        part += a[i + lane]
//!     i += 1                          i += 32
//!                                 sum += reduce.add part
//!                                 (the old loop, for the rest)
//! ```
//!
//! The result is again the function of a thread, in a group that is 32 times as wide. Outside those loops all lanes of a
//! vector compute and store the same, so the kernel must have no effect that shows when it is repeated. The lanes run
//! only iterations that the thread would, and [none depends on another](legality).

mod legality;
mod search;

use crosswarp_analysis::{Cfg, DistinctPairs, Dominators, LoopBody, Loops, Origins};
use crosswarp_ir::{
    Axis, Block, Builder, Collective, Copier, Edge, Function, IntCond, IntOp, Meeting, Op, OrBug, Space, Special,
    Substitution, Terminator, Value, Values, eval,
};
use crosswarp_passes::{Pass, Pipeline};
use itertools::Itertools;
use smallvec::smallvec;

use self::legality::{Carried, VectorLoop};
use crate::index_from_ids;

/// The loops of a function whose iterations can be lanes.
pub struct VectorLoops {
    loops: Vec<VectorLoop>,
    /// What that assumes of the launch.
    pub needed: DistinctPairs,
}

impl VectorLoops {
    pub fn find(function: &Function, origins: &Origins) -> Option<Self> {
        let is_repeatable = |op: Op| match op {
            Op::Load(access) | Op::Store(access) => !access.order.communicates() && access.space != Space::Private,
            op => op.is_pure() || matches!(op, Op::Trap(_) | Op::Barrier),
        };
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let nest = Loops::new(&cfg, &dominators);
        if !nest.irreducible_edges().is_empty() || !function.instructions().all(|inst| is_repeatable(inst.op)) {
            return None;
        }
        let mut needed = DistinctPairs::new();
        let innermost = nest.loops.keys().filter(|&inner| nest.is_innermost(inner));
        let bodies = innermost.map(|inner| LoopBody::new(function, nest.blocks(inner)));
        let loops = bodies.filter_map(|body| VectorLoop::new(&body, &cfg, &dominators, origins, &mut needed));
        let loops = loops.sorted_by_key(|found| nest.position(found.blocks[0])).collect_vec();
        (!loops.is_empty()).then_some(Self { loops, needed })
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.iter().any(|found| found.blocks.contains(&block))
    }

    /// The most iterations that any of them is known to have.
    pub fn longest(&self) -> Option<u64> {
        self.loops.iter().filter_map(|found| found.trip_count).max()
    }
}

/// Makes the function one for groups that are `lanes` times as wide as `block`.
pub fn spread_iterations(function: &mut Function, loops: &VectorLoops, block: [u32; 3], lanes: u32) {
    Pipeline::run(Pass::SpreadIterations, function, |function| {
        // An earlier loop may exit straight to a later one, so its edges are redirected before it is copied.
        let numbered = loops.loops.iter().rev().map(|found| add_vector_loop(function, found, lanes)).collect_vec();
        let id = |b: &Builder<'_>, axis| match (axis, b.special(Special::ThreadId(axis))) {
            (Axis::X, wide) => b.int(IntOp::DivU, wide, lanes),
            (_, id) => id,
        };
        function.expand(|b, inst| {
            Some(smallvec![match inst.op {
                Op::Special(Special::ThreadId(Axis::X)) => id(b, Axis::X),
                Op::Special(Special::ThreadIndex) if !numbered.contains(&inst.result()) =>
                    index_from_ids(b, block, |axis| id(b, axis)),
                _ => return None,
            }])
        });
    });
}

/// Puts the vector loop in front of the old one, and gives the `ThreadIndex` by which it numbers its lanes.
fn add_vector_loop(function: &mut Function, found: &VectorLoop, lanes: u32) -> Value {
    let (header, old_params) = (found.blocks[0], function.blocks[found.blocks[0]].params.clone());
    let preheader = function.merge_edges(found.entries.iter().copied(), header);
    let mut copier = Copier::default();
    copier.copy(None, &found.blocks, function);
    let (body, latch) = (copier.blocks[&header], copier.blocks[&found.latch]);
    let stays = function.blocks[body].terminator.edges()[found.staying_edge].clone();
    function.blocks[body].terminator = Terminator::Jump(stays);
    let passed = function.blocks[latch].terminator.edges()[0].args.clone();
    let initial = function.blocks[preheader].params.clone();

    let b = function.append_to(preheader);
    let (test, enter, done) = (b.add_block(), b.add_block(), b.add_block());
    let state: Values = old_params.iter().map(|&param| b.add_param(test, b.ty(param))).collect();
    let each = |value: &dyn Fn(usize, &Carried) -> Value| -> Values {
        found.carried.iter().enumerate().map(|(index, carried)| value(index, carried)).collect()
    };
    let index = b.special(Special::ThreadIndex);
    let lane = b.and(index, lanes - 1);
    let identity = |op, like| b.constant(b.ty(like), eval::reduce_identity(op, b.ty(like)).or_bug("it is a reduction"));
    let starts = each(&|at, carried| match *carried {
        Carried::Reduction(op) => identity(op, initial[at]),
        _ => initial[at],
    });
    b.jump(Edge::new(test, &starts));

    b.switch_to(test);
    let (counter, bound) = (state[found.counter], found.bound);
    let is_below = if found.cond == IntCond::Ne { b.ne(counter, bound) } else { b.compare(found.cond, counter, bound) };
    b.branch(b.and(is_below, b.ge_u(b.sub(bound, counter), lanes)), enter, done);

    b.switch_to(enter);
    let in_lanes = each(&|at, carried| match *carried {
        Carried::Induction(step) => b.add(state[at], b.mul(b.resize_u(lane, b.ty(state[at])), step)),
        _ => state[at],
    });
    b.jump(Edge::new(body, &in_lanes));

    b.switch_to(latch);
    let following = each(&|at, carried| match *carried {
        Carried::Induction(step) => b.add(state[at], step.wrapping_mul(lanes.into())),
        Carried::Reduction(_) | Carried::Search(_) => passed[at],
        Carried::RunningSum(_) => b.shuffle(passed[at], lanes - 1),
    });
    b.jump(Edge::new(test, &following));

    b.switch_to(done);
    let results = each(&|at, carried| match *carried {
        Carried::Reduction(op) => {
            b.int(op, initial[at], b.collective(Collective::Reduce(op), Meeting::Converged, -1, &[state[at]])[0])
        }
        Carried::Search(search) => {
            search.combine(&b, &state, initial[found.counter], lane, lanes)[usize::from(at == search.found)]
        }
        _ => state[at],
    });
    b.jump(Edge::new(header, &results));

    for (carried, param) in found.carried.iter().zip(old_params) {
        if let Carried::RunningSum((block, sum)) = *carried {
            scan(function, copier.blocks[&block], copier.values[&sum], copier.values[&param], lane, lanes);
        }
    }
    index
}

/// Makes `sum`, which is `before` plus a term, add the terms of all lanes up to its own.
fn scan(function: &mut Function, block: Block, sum: Value, before: Value, lane: Value, lanes: u32) {
    let position = function.insts_of(block).position(|inst| inst.results.contains(&sum)).or_bug("the sum is there");
    let rest = function.blocks[block].insts.split_off(position);
    let [first, second] = function.insts[rest[0]].operands();
    let b = function.append_to(block);
    let distances = (0..lanes.ilog2()).map(|power| 1_u32 << power);
    let prefix = distances.fold(if first == before { second } else { first }, |terms, distance| {
        b.add(terms, b.select(b.ge_u(lane, distance), b.shuffle(terms, b.sub(lane, distance)), 0))
    });
    let mut substitution = Substitution::default();
    substitution.insert(sum, b.add(before, prefix));
    function.blocks[block].insts.extend(&rest[1..]);
    substitution.apply(function);
}
