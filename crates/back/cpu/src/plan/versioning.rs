//! Loop versioning, which takes bounds checks out of scalar loops, where no vector shares their cost.
//!
//! Such a loop is written twice. Its preheader works out for how many iterations all of its *streams*, the addresses
//! that advance by a constant, stay inside their buffers, and runs that many in the copy without checks. If there are
//! none, one iteration of the checked copy runs instead. Both copies then come back to the preheader.
//!
//! A short counted loop has a third copy, for when it will end within those iterations. That needs only one counter.

use crosswarp_analysis::{Counter, Loop, LoopBody, Loops, stride};
use crosswarp_ir::{Block, Function, Inst, IntCond, IntOp, MemoryOperands, Op, Space, Value, View};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::demand::{Addressing, Demand};
use super::yields::YieldPoint;
use crate::machine::tuning::{LARGEST_COUNTED_LOOP, LARGEST_VERSIONED_LOOP};

pub struct VersionedLoop {
    /// The header is first.
    pub blocks: Vec<Block>,
    pub streams: Vec<Stream>,
    /// The values that it defines.
    pub values: FxHashSet<Value>,
    pub lookups: Vec<Lookup>,
    /// Set if there is to be a third copy.
    pub counter: Option<Counter>,
}

/// An access, or the first load of a batch.
pub struct Stream {
    pub inst: Inst,
    /// From the instruction's address to the lowest byte that its check covers.
    pub to_lowest: i64,
    /// The bytes that each iteration adds.
    pub step: i64,
}

/// An access, or the first load of a batch, at an invariant `base` plus an aligned `index * scale`. The preheader does
/// most of its check.
pub struct Lookup {
    pub inst: Inst,
    pub to_lowest: i64,
    pub base: Value,
    pub index: Value,
    pub scale: u64,
}

pub fn find(function: &Function, demand: &Demand, yields: &[YieldPoint]) -> Vec<VersionedLoop> {
    let loops = Loops::of(function);
    let outer = loops.loops.values().filter_map(|data| data.parent);
    let yielding = yields.iter().filter_map(|point| loops.innermost(point.before));
    let excluded: FxHashSet<Loop> = outer.chain(yielding).collect();
    let candidates = loops.loops.keys().filter(|inner| !excluded.contains(inner)).filter_map(|inner| {
        let blocks = loops.blocks(inner);
        let insts = blocks.iter().flat_map(|&block| &function.blocks[block].insts).copied().collect_vec();
        let body = LoopBody::new(function, blocks);
        let to_lowest = |inst: Inst| match *demand.addressing(inst)? {
            Addressing::Alone(_) => Some(0),
            Addressing::Batched(index, _) => {
                Some(&demand.batches[index]).filter(|batch| batch.first_load() == inst).map(|batch| batch.covered.start)
            }
        };
        let lookup = |&inst: &Inst| {
            let MemoryOperands { access, address, .. } = function.insts[inst].memory()?;
            if access.space != Space::Global || stride(&body, address).is_some() {
                return None;
            }
            let View::Int(IntOp::Add, a, b) = function.view(address)? else { return None };
            let (base, offset) = [(a, b), (b, a)].into_iter().find(|(base, _)| !body.defines(*base))?;
            let View::Int(IntOp::Shl, index, shift) = function.view(offset)? else { return None };
            let scale = 1 << function.bits_of(shift).filter(|&count| count < 16)?;
            (scale >= access.align.into()).then_some(Lookup { inst, to_lowest: to_lowest(inst)?, base, index, scale })
        };
        let stream = |&inst: &Inst| {
            let to_lowest = to_lowest(inst)?;
            let (align, step) =
                (function.insts[inst].op.access()?.align, stride(&body, function.insts[inst].address())?);
            (step % i64::from(align) == 0).then_some(Stream { inst, to_lowest, step })
        };
        let streams =
            insts.iter().take_while(|_| insts.len() <= LARGEST_VERSIONED_LOOP).filter_map(stream).collect_vec();
        streams.iter().any(|stream| stream.step > 0).then(|| {
            // A lookup that fails its check restarts the iteration in the checked copy, which must not repeat a store.
            let reads = |op: Op| op.is_pure() || matches!(op, Op::Load(access) if !access.order.communicates());
            let only_reads = function.insts_in(blocks).all(|inst| reads(inst.op));
            let meets_bound = |counter: &Counter| {
                let step = counter.step.unsigned_abs();
                step == 1 || step.is_power_of_two() && counter.cond == IntCond::Ne
            };
            let counter = Counter::of(function, blocks)
                .filter(|counter| insts.len() <= LARGEST_COUNTED_LOOP && meets_bound(counter));
            VersionedLoop {
                blocks: blocks.to_vec(),
                streams,
                values: blocks.iter().flat_map(|&block| function.definitions(block)).collect(),
                lookups: insts.iter().filter(|_| only_reads).filter_map(lookup).collect(),
                counter,
            }
        })
    });
    candidates.collect()
}
