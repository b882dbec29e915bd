//! The preheader of a [versioned loop](crate::plan::versioning), which checks many iterations at once.

use crosswarp_ir::{Block, Convert, Def, Inst, IntCond, Op, Space, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arithmetic::{self, Arg};
use super::bounds::Guard;
use super::ops::*;
use super::text::{Label, Reg, Ty};
use super::unit::Emitter;
use super::values::Values;
use crate::machine::tuning::STREAM_PREFETCH_BYTES;
use crate::plan::versioning::{Lookup, VersionedLoop};

/// The most iterations between two visits to the preheader, which is where the unchecked copy polls the stop flag.
const MOST_ITERATIONS: i64 = 1 << 12;
/// An index no further from 0 than this does not wrap in so many iterations, even with the longest step.
const SAFE_INDEX: i64 = 1 << 30;

/// All that is left to check of a [`Lookup`]: that `index * scale + bias` is below `limit`.
struct ShortCheck<'a> {
    lookup: &'a Lookup,
    base: Reg,
    bias: Reg,
    limit: Reg,
}

pub struct Preheader<'a> {
    /// How many iterations need no check of their streams.
    pub safe_iterations: Reg,
    /// For each stream, a pointer to its lowest byte in the first of those, and its step.
    streams: FxHashMap<Inst, (Reg, i64)>,
    lookups: FxHashMap<Inst, ShortCheck<'a>>,
}

impl<'a> Preheader<'a> {
    pub fn write(emitter: &Emitter<'_>, of: &'a VersionedLoop) -> Self {
        let (w, lookups) = (emitter.w, short_checks(emitter, of));
        let mut next = NextIteration { emitter, of, indices_are_safe: Reg::TRUE };
        let (mut iterations, mut streams) = (Ty::I64.constant(MOST_ITERATIONS), FxHashMap::default());
        for stream in &of.streams {
            let (guard, inst) = (Guard::of(emitter, stream.inst), &emitter.values.function.insts[stream.inst]);
            let lowest = w.binary(Add, next.value(inst.address()), stream.to_lowest);
            streams.insert(stream.inst, (guard.pointer(lowest), stream.step));
            iterations = w.binary(UMin, iterations, guard.steps_inside(lowest, stream.step));
            if stream.step > 0 && guard.extent.space == Space::Global {
                STREAM_PREFETCH_BYTES.into_iter().for_each(|ahead| w.prefetch(w.offset(guard.pointer(lowest), ahead)));
            }
        }
        Self { safe_iterations: w.select(next.indices_are_safe, iterations, 0), streams, lookups }
    }

    /// A pointer to the lowest byte of a stream or a lookup, so many `iterations` after the preheader. If a lookup
    /// fails its check, the iteration starts again at `checked`.
    pub fn pointer(&self, values: &Values<'_>, access: Inst, iterations: Reg, checked: Label) -> Option<Reg> {
        let w = values.w;
        if let Some(&(start, step)) = self.streams.get(&access) {
            return Some(w.index(start, iterations, step as u64));
        }
        let &ShortCheck { lookup, base, bias, limit } = self.lookups.get(&access)?;
        let index = values.scalar(lookup.index);
        w.expect(w.icmp(Ult, w.binary(Add, w.binary(Mul, index, lookup.scale as i64), bias), limit), checked);
        Some(w.index(base, index, lookup.scale))
    }
}

/// Writes the loop-invariant part of each lookup's check, and gives the rest.
fn short_checks<'a>(emitter: &Emitter<'_>, of: &'a VersionedLoop) -> FxHashMap<Inst, ShortCheck<'a>> {
    // Lookups in one table share the bounds of the first.
    let mut tables = FxHashMap::default();
    let check = |lookup: &'a Lookup| {
        let guard = Guard::of(emitter, lookup.inst);
        let key = (lookup.base, lookup.to_lowest, guard.extent.align, guard.extent.reach);
        let (base, (bias, limit)) = *tables.entry(key).or_insert_with(|| {
            let base = emitter.w.binary(Add, emitter.values.scalar(lookup.base), lookup.to_lowest);
            (guard.pointer(base), guard.around(base))
        });
        (lookup.inst, ShortCheck { lookup, base, bias, limit })
    };
    of.lookups.iter().map(check).collect()
}

/// For a counted loop, the block with its exit test, and how often that will let the loop go on. The number is huge if
/// it cannot be told.
pub fn trip_count(emitter: &Emitter<'_>, of: &VersionedLoop) -> Option<(Block, Reg)> {
    let (w, counter) = (emitter.w, of.counter?);
    let mut next = NextIteration { emitter, of, indices_are_safe: Reg::TRUE };
    let [value, bound] = [counter.value, counter.bound].map(|value| next.value(value));
    let (low, high) = if counter.step > 0 { (value, bound) } else { (bound, value) };
    let distance = match counter.cond {
        IntCond::LtS => w.select(w.icmp(Slt, low, high), w.binary(Sub, high, low), 0),
        IntCond::LtU => w.intrinsic(UsubSat, &[high, low]),
        _ => w.binary(Sub, high, low),
    };
    // Rotating makes it huge if the counter would step over its bound.
    let shift = distance.ty.constant(counter.step.trailing_zeros().into());
    Some((counter.exiting, w.cast(ZExt, w.intrinsic(Fshr, &[distance, distance, shift]), Ty::I64)))
}

/// Computes ahead of time what values that advance by a constant will be in the coming iteration.
struct NextIteration<'a, 'e> {
    emitter: &'a Emitter<'e>,
    of: &'a VersionedLoop,
    /// Whether each index that has been extended is a [`SAFE_INDEX`].
    indices_are_safe: Reg,
}

impl NextIteration<'_, '_> {
    fn value(&mut self, value: Value) -> Reg {
        let (w, values, plan) = (self.emitter.w, &self.emitter.values, self.emitter.plan);
        let inst = match values.function.def(value) {
            _ if !self.of.values.contains(&value) || !plan.demand.value(value) => return values.scalar(value),
            Def::Result(inst) => &values.function.insts[inst],
            _ => return w.load(values.ty(value), self.emitter.passed_in(value)),
        };
        let args = inst.args.iter().map(|&arg| Arg::of(values.function, arg, self.value(arg))).collect_vec();
        if let (Op::Convert(how @ (Convert::ZeroExtend | Convert::SignExtend), _), [index]) = (inst.op, &args[..]) {
            let lifted = w.binary(Add, index.reg, if how == Convert::SignExtend { SAFE_INDEX } else { 0 });
            self.indices_are_safe = w.and(self.indices_are_safe, w.icmp(Sge, lifted, 0));
        }
        arithmetic::pure(w, plan.machine, inst.op, &args)
    }
}
