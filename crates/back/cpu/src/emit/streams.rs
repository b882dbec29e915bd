//! Takes the tests of evenly advancing addresses out of scalar loops, where no vector shares their cost.
//!
//! Such a loop is written twice. A *gate* works out for how many turns all of its streams stay inside their buffers,
//! and runs that many in the copy without tests. If there are none, one turn of the tested copy runs instead.
//! A short loop has a third copy, for when it will end within those turns. One count then serves for everything.

use crosswarp_ir::analysis::{Loop, Loops};
use crosswarp_ir::{Block, Convert, Def, EntitySet, Function, Inst, IntCond, IntOp, Op, Space, Value};
use crosswarp_passes::Counter;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{self, Arg};
use super::body::Emitter;
use super::bounds::Guard;
use super::needs::{Needs, Plan};
use super::pauses::Pause;
use super::progress::Progress;
use super::text::{Label, Reg, Ty};
use super::values::Values;

const LARGEST_LOOP: usize = 200;
/// In a longer loop, counting the turns costs too little for a third copy to pay.
const SHORT_LOOP: usize = 100;
/// The turns between two visits to the gate, which is where the untested copy notices a stop.
const MOST_TURNS: i64 = 1 << 12;
/// An index no further from 0 than this does not wrap in so many turns.
const SAFE_INDEX: i64 = 1 << 30;
/// A short loop ends before the processor sees its streams, and the next threads mostly go on where it stopped.
const PREFETCH_BYTES: [usize; 2] = [1024, 1088];

pub struct StreamLoop {
    /// The header is first.
    pub blocks: Vec<Block>,
    streams: Vec<Stream>,
    /// The values that it defines.
    pub values: FxHashSet<Value>,
    lookups: Vec<Lookup>,
    counter: Option<Counter>,
}

/// An access, or the first load of a batch.
struct Stream {
    inst: Inst,
    /// From the instruction's address to the lowest byte that its test covers.
    to_lowest: i64,
    /// The bytes that each turn adds.
    step: i64,
}

/// An access, or the first load of a batch, at a `base` that the loop keeps plus an aligned `index * scale`.
struct Lookup {
    inst: Inst,
    to_lowest: i64,
    base: Value,
    index: Value,
    scale: u64,
}

/// All that is left to test of a [`Lookup`]: that `index * scale + bias` is below `limit`.
struct ShortTest {
    base: Reg,
    index: Value,
    scale: u64,
    bias: Reg,
    limit: Reg,
}

/// What a gate has found out about the accesses of its loop.
#[derive(Default)]
pub struct Positions {
    /// For each stream, a pointer to its lowest byte at the gate, and its step.
    streams: FxHashMap<Inst, (Reg, i64)>,
    lookups: FxHashMap<Inst, ShortTest>,
}

impl Positions {
    /// A pointer to the lowest byte of an access, so many `turns` after the gate. If a lookup fails its test, the turn
    /// starts again at `tested`.
    pub fn pointer(&self, values: &Values<'_>, access: Inst, turns: Reg, tested: Label) -> Option<Reg> {
        let w = values.w;
        if let Some(&(start, step)) = self.streams.get(&access) {
            return Some(w.index(start, turns, step as u64));
        }
        let test = self.lookups.get(&access)?;
        let index = values.scalar(test.index);
        let place = w.binary("add", w.binary("mul", index, test.scale as i64), test.bias);
        w.expect(w.compare("icmp ult", place, test.limit), tested);
        Some(w.index(test.base, index, test.scale))
    }
}

pub fn find(function: &Function, needs: &Needs, pauses: &[Pause]) -> Vec<StreamLoop> {
    let loops = Loops::of(function);
    let mut excluded = EntitySet::<Loop>::new();
    let outer = loops.loops.values().filter_map(|data| data.parent);
    outer
        .chain(pauses.iter().filter_map(|pause| loops.innermost(pause.before)))
        .for_each(|inner| _ = excluded.insert(inner));
    let candidates = loops.loops.keys().filter(|&inner| !excluded.contains(inner)).filter_map(|inner| {
        let blocks = loops.blocks(inner);
        let insts = blocks.iter().flat_map(|&block| &function.blocks[block].insts).copied().collect_vec();
        let progress = Progress::new(function, blocks);
        let to_lowest = |inst: Inst| match *needs.plan(inst)? {
            Plan::Alone(_) => Some(0),
            Plan::Batched(index, _) => {
                Some(&needs.batches[index]).filter(|batch| batch.loads[0].0 == inst).map(|batch| batch.covered.start)
            }
        };
        let lookup = |&inst: &Inst| {
            let data = &function.insts[inst];
            let access = data
                .op
                .access()
                .filter(|access| access.space == Space::Global && progress.step(data.args[1]).is_none())?;
            let sum = function.producer(data.args[1]).filter(|sum| sum.op == Op::Int(IntOp::Add))?;
            let [base, offset] = [[0, 1], [1, 0]]
                .map(|order| order.map(|index| sum.args[index]))
                .into_iter()
                .find(|[base, _]| !progress.inside.contains(base))?;
            let shift = function.producer(offset).filter(|shift| shift.op == Op::Int(IntOp::Shl))?;
            let scale = 1 << function.bits_of(shift.args[1]).filter(|&count| count < 16)?;
            (scale >= access.align.into()).then_some(Lookup {
                inst,
                to_lowest: to_lowest(inst)?,
                base,
                index: shift.args[0],
                scale,
            })
        };
        let stream = |&inst: &Inst| {
            let to_lowest = to_lowest(inst)?;
            let (align, step) = (function.insts[inst].op.access()?.align, progress.step(function.insts[inst].args[1])?);
            (step % i64::from(align) == 0).then_some(Stream { inst, to_lowest, step })
        };
        let streams = insts.iter().take_while(|_| insts.len() <= LARGEST_LOOP).filter_map(stream).collect_vec();
        streams.iter().any(|stream| stream.step > 0).then(|| {
            // Only then can a turn start again.
            let only_reads = insts
                .iter()
                .map(|&inst| function.insts[inst].op)
                .all(|op| op.is_pure() || matches!(op, Op::Load(access) if !access.order.communicates()));
            let meets_bound = |counter: &Counter| {
                let step = counter.step.unsigned_abs();
                step == 1 || step.is_power_of_two() && counter.cond == IntCond::Ne
            };
            let counter =
                Counter::of(function, blocks).filter(|counter| insts.len() <= SHORT_LOOP && meets_bound(counter));
            StreamLoop {
                blocks: blocks.to_vec(),
                streams,
                values: progress.inside.clone(),
                lookups: insts.iter().filter(|_| only_reads).filter_map(lookup).collect(),
                counter,
            }
        })
    });
    candidates.collect()
}

/// Writes the gate's sums, and gives the turns that need no test, and where each stream is now.
pub fn safe_turns(emitter: &Emitter<'_>, stream_loop: &StreamLoop) -> (Reg, Positions) {
    let mut positions = Positions { lookups: short_tests(emitter, stream_loop), ..Positions::default() };
    let w = emitter.w;
    let mut gate = Gate { emitter, inside: &stream_loop.values, indices_are_safe: Reg::TRUE };
    let mut turns = Ty::I64.constant(MOST_TURNS);
    for stream in &stream_loop.streams {
        let inst = &emitter.values.function.insts[stream.inst];
        let Some((site, extent)) = emitter.site_of(stream.inst) else { return (Ty::I64.constant(0), positions) };
        let guard = Guard { emitter, site, extent, predicate: inst.args[0] };
        let lowest = w.binary("add", gate.now(inst.args[1]), stream.to_lowest);
        positions.streams.insert(stream.inst, (guard.pointer(lowest), stream.step));
        turns = w.intrinsic("umin", &[turns, guard.steps_inside(lowest, stream.step)]);
        for distance in PREFETCH_BYTES.into_iter().filter(|_| stream.step > 0 && extent.space == Space::Global) {
            w.prefetch(w.offset(guard.pointer(lowest), distance));
        }
    }
    (w.select(gate.indices_are_safe, turns, 0), positions)
}

/// Writes the parts of the other tests that every turn would repeat, and gives the rest of each.
fn short_tests(emitter: &Emitter<'_>, stream_loop: &StreamLoop) -> FxHashMap<Inst, ShortTest> {
    // Lookups in one table share the bounds of the first.
    let mut tables = FxHashMap::default();
    let test = |lookup: &Lookup| {
        let (site, extent) = emitter.site_of(lookup.inst)?;
        let guard = Guard { emitter, site, extent, predicate: emitter.values.function.insts[lookup.inst].args[0] };
        let (base, (bias, limit)) =
            *tables.entry((lookup.base, lookup.to_lowest, extent.align, extent.reach)).or_insert_with(|| {
                let base = emitter.w.binary("add", emitter.values.scalar(lookup.base), lookup.to_lowest);
                (guard.pointer(base), guard.around(base))
            });
        Some((lookup.inst, ShortTest { base, index: lookup.index, scale: lookup.scale, bias, limit }))
    };
    stream_loop.lookups.iter().filter_map(test).collect()
}

/// For a short loop, the block with its test, and how often that will pass. The number is huge if it cannot be told.
pub fn repeats_left(emitter: &Emitter<'_>, stream_loop: &StreamLoop) -> Option<(Block, Reg)> {
    let (w, counter) = (emitter.w, stream_loop.counter?);
    let mut gate = Gate { emitter, inside: &stream_loop.values, indices_are_safe: Reg::TRUE };
    let [value, bound] = [counter.value, counter.bound].map(|value| gate.now(value));
    let (low, high) = if counter.step > 0 { (value, bound) } else { (bound, value) };
    let distance = match counter.cond {
        IntCond::LtS => w.select(w.compare("icmp slt", low, high), w.binary("sub", high, low), 0),
        IntCond::LtU => w.intrinsic("usub.sat", &[high, low]),
        _ => w.binary("sub", high, low),
    };
    // Rotating makes it huge if the counter would step over its bound.
    let shift = distance.ty.constant(counter.step.trailing_zeros().into());
    Some((counter.exiting, w.cast("zext", w.intrinsic("fshr", &[distance, distance, shift]), Ty::I64)))
}

struct Gate<'a, 'e> {
    emitter: &'a Emitter<'e>,
    inside: &'a FxHashSet<Value>,
    indices_are_safe: Reg,
}

impl Gate<'_, '_> {
    /// What a value that has a step will be in the coming turn.
    fn now(&mut self, value: Value) -> Reg {
        let (w, values) = (self.emitter.w, &self.emitter.values);
        let inst = match values.function.def(value) {
            _ if !self.inside.contains(&value) || !self.emitter.kernel.needs.value(value) => {
                return values.scalar(value);
            }
            Def::Result(inst) => &values.function.insts[inst],
            _ => return w.load(values.ty(value), self.emitter.variable(value)),
        };
        let args = inst
            .args
            .iter()
            .map(|&arg| Arg { reg: self.now(arg), constant: values.function.bits_of(arg) })
            .collect_vec();
        if let Op::Convert(how @ (Convert::ZeroExtend | Convert::SignExtend), _) = inst.op {
            let lifted = w.binary("add", args[0].reg, if how == Convert::SignExtend { SAFE_INDEX } else { 0 });
            self.indices_are_safe = w.and(self.indices_are_safe, w.compare("icmp sge", lifted, 0));
        }
        arithmetic::pure(w, self.emitter.kernel.features, inst.op, values.function.ty(inst.args[0]), &args)
            .unwrap_or(args[0].reg)
    }
}
