//! Loads, stores and atomics. Each has a fast path behind a [`Guard`], and leaves the rest to the host.

use std::mem::offset_of;

use crosswarp_analysis::Offsets;
use crosswarp_ir::{Access, AtomicOp, Inst, InstData, MemoryOperands, Op, OrBug, Order, Scope, Space, Value, bug};
use itertools::Itertools;

use super::atomic::Atomics;
use super::bounds::{Guard, Indexed};
use super::ops::*;
use super::text::{Label, Reg, Ty, Writer};
use super::unit::Emitter;
use super::{WORKER, lanewise, moves, permute, records, row, table, window};
use crate::abi::Header;
use crate::plan::access::{Form, Lanewise, Path, RangeCheck, Transfer};
use crate::plan::address::{Address, Term};
use crate::plan::batch::Batch;
use crate::plan::combining::Combined;
use crate::plan::demand::Addressing;
use crate::plan::strips::Lifetime;

/// One core runs a whole group, so only a fence for the device is more than a limit on LLVM.
pub fn fence(w: &Writer, scope: Scope) {
    let scope = if scope == Scope::Device { "" } else { "syncscope(\"singlethread\") " };
    w.line(format_args!("fence {scope}seq_cst"));
}

/// Writes the bounds check of a batch, and gives a pointer to the lowest byte that it reads.
pub fn check_batch(emitter: &Emitter<'_>, batch: &Batch, check: RangeCheck, prefetches: &[i64]) -> Reg {
    let (w, values, guard) = (emitter.w, &emitter.values, Guard::of(emitter, batch.first_load()));
    let lowest = w.binary(Add, values.guessed_sum(&batch.address, batch.predicate), batch.to_lowest());
    if check == RangeCheck::Proven {
        return guard.pointer(lowest);
    }
    prefetches.iter().for_each(|&distance| w.prefetch(guard.pointer(w.binary(Add, lowest, distance))));
    let (slow, join) = (w.label(), w.label());
    guard.expect_batch(batch, check, lowest, slow);
    let by_shadow = || {
        let index = batch.address.extended().map(|term| values.scalar(term.value));
        let (call, done) = (w.label(), w.label());
        w.branch(w.any(guard.mask()), call, done);
        w.start(call);
        emitter.call_host(guard.site, guard.mask(), &std::iter::once(lowest).chain(index).collect_vec());
        w.jump(done);
        w.start(done);
        vec![w.offset(w.load(Ty::POINTER, w.offset(WORKER, offset_of!(Header, shadow))), batch.shadow)]
    };
    values.merge(vec![guard.pointer(lowest)], slow, by_shadow, join)[0]
}

/// Writes a load, a store or an atomic, and gives its results.
pub fn access(emitter: &Emitter<'_>, id: Inst, memory: MemoryOperands<'_>) -> Vec<Reg> {
    let (w, plan) = (emitter.w, emitter.plan);
    let (this, access) = (Accessor::new(emitter, id), memory.access);
    this.keep_in_order();
    let results = match plan.accesses.forms[&id] {
        Form::Record { batch, start, byte } => vec![emitter.load_from_record(batch, start, byte, access.ty)],
        Form::Batched { batch, start, ref transfer } => {
            let lowest = w.offset(emitter.batch_starts[&batch], start as usize);
            this.at_offsets(transfer, lowest, &plan.demand.batches[batch].offsets)
        }
        Form::Located { ref address, ref narrow_index, ref range } => {
            emitter.locate(id, address, narrow_index.as_ref(), range.as_ref());
            plan.demand.direct.sources.get(&id).into_iter().for_each(|&source| emitter.copy(id, source));
            if plan.demand.direct.outlined.contains(id) { emitter.outlined(id, memory) } else { Vec::new() }
        }
        Form::Deferred => Vec::new(),
        Form::Combined { check, ref transfer } => {
            let combined = &plan.demand.combined[&id];
            Accessor { access: combined.access, data: &combined.data, ..this }.combined(combined, check, transfer)
        }
        Form::Alone { ref address, ref narrow_index, ref path } => this.alone(address, narrow_index.as_ref(), path),
    };
    this.keep_in_order();
    results
}

/// Writes a load whose results go to the buffers of [strips](super::strips).
pub fn fill(emitter: &Emitter<'_>, id: Inst, lifetime: Lifetime) {
    let (values, inst) = (&emitter.values, &emitter.values.function.insts[id]);
    let memory = inst.memory().or_bug("it is a load");
    match emitter.plan.accesses.forms[&id] {
        Form::Batched { batch, start, transfer: Transfer::Windows(ref windows) }
            if !memory.access.order.communicates() =>
        {
            let lowest = emitter.w.offset(emitter.batch_starts[&batch], start as usize);
            moves::load(values, &windows.positions, lowest, &inst.results, lifetime);
        }
        _ => inst
            .results
            .iter()
            .zip(access(emitter, id, memory))
            .for_each(|(&result, reg)| values.put(result, reg, lifetime)),
    }
}

struct Accessor<'a, 'e> {
    emitter: &'a Emitter<'e>,
    id: Inst,
    inst: &'a InstData,
    access: Access,
    predicate: Value,
    data: &'a [Value],
}

impl<'a, 'e> Accessor<'a, 'e> {
    fn new(emitter: &'a Emitter<'e>, id: Inst) -> Self {
        let inst = &emitter.values.function.insts[id];
        let MemoryOperands { access, predicate, data, .. } = inst.memory().or_bug("it is an access");
        Self { emitter, id, inst, access, predicate, data }
    }

    fn by_host(&self, address: &Address) -> Vec<Reg> {
        let operands = [vec![self.emitter.values.addresses(address)], self.operands()].concat();
        self.emitter.call_host(self.emitter.plan.accesses.sites[&self.id], self.mask(), &operands);
        (0..self.inst.results.len()).map(|index| self.emitter.host_result(index, self.access.ty)).collect()
    }

    fn combined(
        &self,
        combined @ Combined { batch, .. }: &Combined,
        check: RangeCheck,
        transfer: &Transfer,
    ) -> Vec<Reg> {
        let (w, values, guard) = (self.emitter.w, &self.emitter.values, Guard::of(self.emitter, self.id));
        let lowest = w.binary(Add, values.guessed_sum(&batch.address, batch.predicate), batch.to_lowest());
        let store = || values.aside(|| self.at_offsets(transfer, guard.pointer(lowest), &batch.offsets));
        if check == RangeCheck::Proven {
            return store();
        }
        let (slow, join) = (w.label(), w.label());
        guard.expect_batch(batch, check, lowest, slow);
        let by_host = |id| match self.emitter.plan.demand.addressing(id) {
            Some(Addressing::Alone(address)) => Self::new(self.emitter, id).by_host(address),
            _ => bug!("a store has an address of its own"),
        };
        values.merge(store(), slow, || combined.stores().flat_map(by_host).collect(), join)
    }

    /// An ordered load or store has a fence on both sides.
    fn keep_in_order(&self) {
        let Access { order, scope, space, .. } = self.access;
        if order.communicates() && !matches!(self.inst.op, Op::Atomic(..)) {
            // Kernels also signal through volatile and relaxed accesses, on the strength of what their GPUs do.
            let is_weak = !self.emitter.plan.machine.keeps_order && !matches!(space, Space::Shared | Space::Private);
            let scope = match order {
                _ if is_weak => Scope::Device,
                Order::Sequential => scope,
                _ => Scope::Subgroup,
            };
            fence(self.emitter.w, scope);
        }
    }

    fn alone(&self, address: &Address, narrow_index: Option<&Term>, path: &Path) -> Vec<Reg> {
        let (w, values, guard) = (self.emitter.w, &self.emitter.values, Guard::of(self.emitter, self.id));
        let types = || self.inst.results.iter().map(|_| Ty::of(self.access.ty).times(values.lanes));
        let by_host = || self.by_host(address);
        let (slow, join) = (w.label(), w.label());
        let places = || guard.expect_lanes(address, narrow_index, slow);
        let or_else = |best: Vec<Reg>, missed: Label, lanewise: Lanewise| {
            let (done, gather) = (w.label(), || self.lanewise(lanewise, &places()));
            values.merge(self.as_vectors(best), missed, gather, done)
        };
        let fast = match *path {
            Path::Host => return by_host(),
            Path::Cold => {
                w.expect(w.none(self.mask()), slow);
                // With no active lane, the results are uninitialised.
                types().map(|ty| ty.constant(0)).collect()
            }
            Path::Affine { ref offsets, check, ref transfer, retry } => {
                let lowest = w.binary(Add, values.guessed_sum(address, guard.predicate), offsets.least());
                let from = |lowest| values.aside(|| self.at_offsets(transfer, lowest, offsets));
                match self.emitter.checked_by_preheader(self.id) {
                    Some(lowest) => return from(lowest),
                    None if check == RangeCheck::Proven => return from(guard.pointer(lowest)),
                    None => {}
                }
                let missed = if retry.is_some() { w.label() } else { slow };
                let is_affine = values.is_affine(address, guard.predicate, 0..=0);
                guard.expect_range(check, lowest, is_affine, || values.addresses(address), missed);
                let results = from(guard.pointer(lowest));
                match retry {
                    Some(lanewise) => or_else(results, missed, lanewise),
                    None => results,
                }
            }
            Path::Table { ref table, check } => {
                let start = w.binary(Add, values.base(address), table.offset());
                let load = || table::load(values, table, self.access, guard.pointer(start));
                if check == RangeCheck::Proven {
                    return load();
                }
                let missed = w.label();
                w.expect(guard.fits(start), missed);
                or_else(values.aside(load), missed, Lanewise::Elements)
            }
            Path::Inside(lanewise) => {
                let (base, indices) = (guard.pointer(Ty::I32.constant(0)), values.addresses(address));
                let is_gather =
                    matches!((lanewise, self.inst.op), (Lanewise::Elements | Lanewise::Records, Op::Load(_)));
                let mask = if is_gather { self.mask().ty.constant(-1) } else { self.mask() };
                let results = self.among(mask, lanewise, &Indexed { base, indices, scale: 1 });
                return results
                    .into_iter()
                    .zip(&self.inst.results)
                    .map(|(vector, &result)| self.narrowed(vector, result))
                    .collect();
            }
            Path::Varying(lanewise) => {
                let places = places();
                values.aside(|| self.lanewise(lanewise, &places))
            }
        };
        let merged = values.merge(self.as_vectors(fast), slow, by_host, join);
        merged.into_iter().zip(&self.inst.results).map(|(vector, &result)| self.narrowed(vector, result)).collect()
    }

    /// Moves the data of lanes at `offsets` from each other, the lowest of which is at `lowest`.
    fn at_offsets(&self, transfer: &Transfer, lowest: Reg, offsets: &Offsets) -> Vec<Reg> {
        let (w, values, access) = (self.emitter.w, &self.emitter.values, self.access);
        let element = |index: usize| w.offset(lowest, index * access.ty.bytes() as usize);
        let (predicate, distances) = (self.predicate, offsets.above_least(values.lanes).collect_vec());
        match (transfer, self.inst.op) {
            (Transfer::Scalar, Op::Atomic(op, _)) => vec![self.atomics(op, &self.operands()).combined(lowest)],
            (Transfer::Scalar, Op::Store(_))
                if let &[value] = self.data
                    && values.is_uniform(predicate)
                    && values.is_uniform(value) =>
            {
                // A store that is predicated off goes to scratch memory, which saves a branch.
                let pointer = w.select(values.scalar(predicate), lowest, row(w, 0));
                w.store(values.scalar(value), pointer);
                Vec::new()
            }
            (Transfer::Scalar, Op::Store(_)) => {
                let (store, done) = (w.label(), w.label());
                let any = if values.is_uniform(predicate) { values.scalar(predicate) } else { w.any(self.mask()) };
                w.branch(any, store, done);
                w.start(store);
                for (index, &value) in self.data.iter().enumerate() {
                    w.store(self.of_last_lane(value), element(index));
                }
                w.jump(done);
                w.start(done);
                Vec::new()
            }
            (Transfer::Scalar, _) => {
                (0..access.count.into()).map(|index| w.load(Ty::of(access.ty), element(index))).collect()
            }
            (Transfer::Windows(windows), Op::Store(_)) => {
                let mask = (values.function.bits_of(predicate) != Some(1)).then(|| self.mask());
                window::Store { values, of: windows, access, lowest, data: self.data }.write(mask);
                Vec::new()
            }
            (Transfer::Windows(windows), _) if let Some(members) = values.packs.around(self.inst.results[0]) => {
                values.define_pack(members, window::load_packed(w, windows, access, lowest));
                Vec::new()
            }
            (Transfer::Windows(windows), _) => window::load(w, windows, access, lowest),
            (Transfer::Records, _) => {
                records::elements(w, access, values.lanes, |lane| w.offset(lowest, distances[lane] as usize))
            }
            (Transfer::Inserts, _) => {
                let loads =
                    distances.iter().map(|&distance| w.load(Ty::of(access.ty), w.offset(lowest, distance as usize)));
                vec![w.assemble(Ty::of(access.ty).times(values.lanes), loads)]
            }
            (&Transfer::Lanewise(lanewise), _) => {
                let indices = match offsets.are_zero() {
                    true => Ty::I32.times(values.lanes).constant(0),
                    false => w.vector(Ty::I32, distances.iter().map(|&distance| distance as i64)),
                };
                self.lanewise(lanewise, &Indexed { base: lowest, indices, scale: 1 })
            }
        }
    }

    fn lanewise(&self, how: Lanewise, places: &Indexed) -> Vec<Reg> {
        self.among(self.mask(), how, places)
    }

    fn among(&self, mask: Reg, how: Lanewise, places: &Indexed) -> Vec<Reg> {
        let (w, operands) = (self.emitter.w, self.operands());
        let elements =
            || lanewise::access(w, self.emitter.plan.machine, self.inst.op, self.access, places, mask, &operands);
        match (how, self.inst.op) {
            (_, Op::Atomic(op, _)) => vec![self.atomics(op, &operands).by_lane(places)],
            (Lanewise::Elements, _) => elements(),
            (Lanewise::Records, _) => records::gather(w, self.access, places, mask),
            (Lanewise::Permutes(pieces), _) => permute::look_up(w, self.access, places, mask, pieces, elements),
        }
    }

    fn atomics<'o>(&'o self, op: AtomicOp, operands: &'o [Reg]) -> Atomics<'o> {
        let is_used = self.inst.results.iter().any(|&result| self.emitter.plan.demand.value(result));
        Atomics { w: self.emitter.w, op, access: self.access, mask: self.mask(), operands, is_used }
    }

    fn mask(&self) -> Reg {
        self.emitter.values.vector(self.predicate)
    }

    fn operands(&self) -> Vec<Reg> {
        self.data.iter().map(|&value| self.emitter.values.vector(value)).collect()
    }

    fn as_vectors(&self, regs: Vec<Reg>) -> Vec<Reg> {
        let (w, lanes) = (self.emitter.w, self.emitter.values.lanes);
        regs.into_iter().map(|reg| if reg.ty.lanes.is_some() { reg } else { w.splat(reg, lanes) }).collect()
    }

    /// Of several stores to one address, that of the highest active lane stays.
    fn of_last_lane(&self, value: Value) -> Reg {
        let (w, values) = (self.emitter.w, &self.emitter.values);
        if values.is_uniform(value) {
            return values.scalar(value);
        }
        let idle_above = w.intrinsic(Ctlz, &[w.ballot(self.mask()), Reg::TRUE]);
        w.extract(values.vector(value), w.binary(Xor, idle_above, 63))
    }

    /// The host answers only the active lanes, so a uniform result is taken from the first of those.
    fn narrowed(&self, vector: Reg, result: Value) -> Reg {
        let values = &self.emitter.values;
        if values.ty(result).lanes.is_some() { vector } else { values.w.of_first_lane(vector, self.mask()) }
    }
}
