//! Lets the lanes of a vector wait for each other, by giving each a program counter, `pc`, of its own.
//!
//! A [`Region`] is cut wherever a lane may have to wait, into *fragments* that have one entry each and keep their inner
//! branches and loops. A dispatcher loop runs the earliest fragment that has lanes ready. The result is reducible, and
//! masks alone can run it.
//!
//! ```text
//! spin: x = load.relaxed flag           top:  next = reduce.min pc
//!       branch x, rest, spin      =>          if pc == next: switch next, [spin, rest]
//!                                       spin: x = load.relaxed flag
//!                                             pc = x ? rest : spin + PARKED
//!                                             jump top
//! ```
//!
//! Each thread still runs its own blocks in its own order, with the values that pass between fragments spilled to its
//! private memory. A lane that may be waiting *parks*, and runs again only when all others have parked or ended, so none
//! starves. If all are parked at synchronisation points that cannot complete, that is a deadlock, and it traps.

mod cells;
mod fragments;
mod region;
mod sync;

use crosswarp_analysis::{Cfg, Loops};
use crosswarp_ir::{
    Block, Builder, Collective, Edge, Function, IntOp, Meeting, SecondaryMap, Span, Substitution, Terminator, Trap,
    Type, Value, Var, ssa,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::cells::Cell;
use self::fragments::ParkingEdge;
pub use self::region::{Region, split_at_barriers};
use self::sync::{Kind, SyncPoint};
use crate::tuning::SPIN_ITERATIONS;

/// Added to the `pc` of a lane that lets all others go first.
const PARKED: u32 = 1 << 30;
/// The `pc` of a lane that has ended.
const ENDED: u32 = u32::MAX;

/// A deadlock is blamed on `cause`.
pub fn run(function: &mut Function, region: Region, cause: Span) {
    let start = region.split_entry(function);
    let waits = fragments::isolate_waits(function, &region.blocks(function, Cfg::new(function).order()));
    let loops = Loops::of(function);
    let blocks = region.blocks(function, loops.order());
    let mut parking = fragments::parking_edges(function, &loops);
    parking.retain(|edge| blocks.contains(&edge.to));
    let cuts = waits.iter().map(|wait| wait.after).chain(parking.iter().map(|edge| edge.to)).chain([start]);
    let heads = fragments::heads(function, &loops, &blocks, cuts.collect());

    // Synchronisation points come first, so that lanes go on from them before any others run ahead.
    let mut points = Vec::new();
    let mut point_of = FxHashMap::default();
    let visits = waits.iter().map(|wait| {
        let (kind, span) = (Kind::of(function, &function.insts[wait.inst]), function.insts[wait.inst].span);
        *point_of.entry(kind.clone()).or_insert_with(|| {
            points.push(SyncPoint::new(&Builder::new(function), points.len() as u32, kind, span));
            points.len() - 1
        })
    });
    let visits = visits.collect_vec();
    let fragments = blocks.iter().copied().filter(|&block| heads[block] == Some(block));
    let targets = points.iter().map(|point| point.block).chain(fragments).collect_vec();
    let mut pcs = SecondaryMap::<Block, u32>::new();
    (0..).zip(&targets).for_each(|(pc, &target)| pcs[target] = pc);

    let mut substitution = Substitution::default();
    for (wait, point) in waits.iter().zip(visits.into_iter().map(|index| &points[index])) {
        point.replace(function, wait, std::mem::replace(&mut pcs[wait.after], point.pc), &mut substitution);
    }
    substitution.apply(function);
    let params = cells::demote(function, loops.order(), &heads);

    let b = Builder::at(function, region.entry);
    // A cycle with several entries can come to its counter without passing an edge that resets it.
    let counter = |head| (head, Cell::holding(&b, b.number(Type::I32, 0)));
    let iterations = parking.iter().map(|edge| edge.to).unique().map(counter).collect();
    let (pc, live, done) = (b.add_var(Type::I32), b.add_var(Type::I64), b.add_block());
    let dispatcher = Dispatcher { b, pc, live, done, pcs, params, parking, iterations };
    for block in [region.entry].into_iter().chain(blocks) {
        let edges = dispatcher.b.function().blocks[block].terminator.edges().to_vec();
        if edges.is_empty() {
            dispatcher.end(block);
        }
        for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| heads[edge.block] == Some(edge.block)) {
            dispatcher.cut(block, index, edge);
        }
    }
    let live = dispatcher.build(region.entry, &targets, points.len() as u32, cause);
    points.iter().for_each(|point| point.build(&dispatcher.b, dispatcher.pc, live, dispatcher.done));
    ssa::promote(function);
}

struct Dispatcher<'f> {
    b: Builder<'f>,
    pc: Var,
    /// The lanes that have not ended.
    live: Var,
    /// Where lanes go once they have a new pc.
    done: Block,
    /// The pc that an edge to each head leads to.
    pcs: SecondaryMap<Block, u32>,
    params: SecondaryMap<Block, Vec<Cell>>,
    parking: Vec<ParkingEdge>,
    /// For each loop that may be waiting, the iterations in which it has held up other lanes, up to [`SPIN_ITERATIONS`].
    iterations: FxHashMap<Block, Cell>,
}

impl Dispatcher<'_> {
    /// Leads an edge to a head through the dispatcher.
    fn cut(&self, from: Block, index: usize, edge: &Edge) {
        let b = &self.b;
        let detour = b.function_mut().split_edge(from, index);
        b.switch_to(detour);
        self.params[edge.block].iter().zip(&edge.args).for_each(|(cell, &arg)| cell.write(b, arg));
        let mut pc = b.number(Type::I32, self.pcs[edge.block]);
        if let Some(iterations) = self.iterations.get(&edge.block) {
            let parking = self.parking.iter().find(|parking| (parking.from, parking.to) == (from, edge.block));
            let count = iterations.read(b);
            match parking {
                Some(parking) if parking.only_waits => pc = b.or(pc, PARKED),
                Some(parking) => {
                    let holds_up = b.ne(b.ballot(true), b.get(self.live));
                    let waits = b.ne(b.ballot(b.ge_u(count, SPIN_ITERATIONS)), 0);
                    let counted = b.select(holds_up, b.add(count, parking.unrolling), count);
                    iterations.write(b, b.select(waits, b.number(Type::I32, SPIN_ITERATIONS), counted));
                    pc = b.select(waits, b.or(pc, PARKED), pc);
                }
                None => iterations.write(b, b.select(b.ge_u(count, SPIN_ITERATIONS), count, 0)),
            }
        }
        b.set(self.pc, pc);
        b.jump(self.done);
    }

    /// A block that left the dispatcher's loop by itself would run only once all other lanes had left it too.
    fn end(&self, block: Block) {
        self.b.switch_to(block);
        self.b.set(self.pc, ENDED);
        self.b.jump(self.done);
    }

    /// Builds the loop, and gives the lanes that have not ended.
    fn build(&self, entry: Block, targets: &[Block], sync_points: u32, cause: Span) -> Value {
        let b = &self.b;
        let (top, switch) = (b.add_block(), b.add_block());
        // Whether any lane has got anywhere since all were last parked.
        let progress = b.add_var(Type::I1);
        b.set_span(cause);
        b.switch_to(entry);
        b.set(progress, true);
        let first = b.function().blocks[entry].terminator.edges()[0].block;
        b.switch_to(first);
        b.jump(top);
        b.switch_to(self.done);
        b.branch(b.eq(b.get(self.pc), ENDED), b.add_block(), top);

        b.switch_to(top);
        let live = b.ballot(true);
        b.set(self.live, live);
        let pc = b.get(self.pc);
        let least = b.collective(Collective::Reduce(IntOp::MinU), Meeting::Converged, -1, &[pc])[0];
        let all_parked = b.ge_u(least, PARKED);
        b.trap(Trap::Deadlock, b.and(all_parked, b.not(b.get(progress))), 0);
        let (next, unparked) = (b.and(least, !PARKED), b.and(pc, !PARKED));
        b.set(progress, b.or(b.and(b.get(progress), b.not(all_parked)), b.ge_u(next, sync_points)));
        b.set(self.pc, b.select(all_parked, unparked, pc));
        b.branch(b.eq(unparked, next), switch, self.done);

        b.switch_to(switch);
        b.terminate(Terminator::Switch(next, targets.iter().map(|&target| target.into()).collect()));
        live
    }
}
