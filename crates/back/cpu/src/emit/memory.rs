//! Loads, stores and atomics. Each has a fast path behind a [`Guard`], and leaves the rest to the host.

use std::mem::offset_of;

use crosswarp_back_lanes::{Offsets, is_cold};
use crosswarp_ir::{Access, AtomicOp, Inst, InstData, Op, Order, Scope, Space, Type, Value};
use itertools::Itertools;

use super::address::{Address, Extension, spread};
use super::atomic::{self, Atomics};
use super::batch::{Batch, are_multiples};
use super::body::Emitter;
use super::bounds::{Guard, Indexed};
use super::table::Table;
use super::text::{Reg, Ty, Writer};
use super::window::Windows;
use super::{WORKER, lanewise, permute, records};
use crate::abi::{ALIGN, Extent, Header, Index, Part, ShadowCopy, Site};

/// Far enough ahead to cross into the next page, where the processor's own prefetching stops.
const PREFETCH_BYTES: u64 = 2048;

/// One core runs a whole group, so only a fence for the device is more than a limit on LLVM.
pub fn fence(w: &Writer, scope: Scope) {
    let scope = if scope == Scope::Device { "" } else { "syncscope(\"singlethread\") " };
    w.line(format_args!("fence {scope}seq_cst"));
}

/// Keeps an ordered load or store in its place. It goes on both sides.
pub fn order(w: &Writer, op: Op) {
    if let Op::Load(access) | Op::Store(access) = op
        && access.order.communicates()
    {
        fence(w, if access.order == Order::Sequential { access.scope } else { Scope::Subgroup });
    }
}

/// Tests a batch, unless a loop's gate has, and gives a pointer to the lowest byte that it reads.
pub fn open_batch(emitter: &Emitter<'_>, batch: &Batch, trusted: Option<Reg>) -> Reg {
    if let Some(lowest) = trusted {
        return lowest;
    }
    let (w, values) = (emitter.w, &emitter.values);
    let extent = batch.extent();
    let parts = batch.loads.iter().zip(&batch.fields).filter_map(|(&(inst, distance), &field)| {
        let inst = &values.function.insts[inst];
        Some(Part {
            span: inst.span,
            start: distance.abs_diff(batch.covered.start),
            field,
            bytes: inst.op.access()?.bytes(),
        })
    });
    let lanes = (0..values.lanes as usize).map(|lane| batch.offsets.at(lane).abs_diff(batch.offsets.least())).collect();
    let to_lowest = batch.covered.start + batch.offsets.least();
    let index = batch.address.extended().map(|term| {
        let (ty, signed) = (values.function.ty(term.value), term.extension == Extension::Sign);
        Index { ty, signed, scale: term.scale, to_lowest }
    });
    let site = emitter.add_site(
        batch.loads[0].0,
        Site::Batch(ShadowCopy { extent, parts: parts.collect(), lanes, index, shadow: batch.shadow }),
    );
    let guard = Guard { emitter, site, extent, predicate: batch.predicate };

    let first = batch.address.scalar(values, batch.address.terms.iter());
    let lowest = w.binary("add", first, to_lowest);
    if first.as_constant().is_some_and(|first| guard.is_surely_inside(first.wrapping_add(to_lowest))) {
        return guard.pointer(lowest);
    }
    if extent.space == Space::Global && batch.is_dense(values.lanes) {
        // The next vectors go on along the row. The highest load is the one that others have not brought in.
        let highest = w.offset(guard.pointer(lowest), (extent.lane_bytes + PREFETCH_BYTES) as usize);
        (0..=spread(&batch.offsets) as usize).step_by(ALIGN).for_each(|line| w.prefetch(w.offset(highest, line)));
    }
    let (slow, join) = (w.label(), w.label());
    let is_regular = batch.address.is_regular(values, batch.predicate, batch.steps.clone());
    let accesses = batch.loads.iter().filter_map(|&(inst, _)| values.function.insts[inst].op.access());
    let stray = accesses.map(|access| stray(access, &batch.offsets, values.lanes)).max().unwrap_or(0);
    guard.expect_vector(
        lowest,
        is_regular,
        stray,
        || w.binary("add", batch.address.vector(values), batch.covered.start),
        slow,
    );
    let fast = (guard.pointer(lowest), w.jump(join));
    w.start(slow);
    values.aside(|| {
        let index = batch.address.extended().map(|term| values.scalar(term.value));
        emitter.call_host(site, guard.mask(), &std::iter::once(lowest).chain(index).collect_vec());
    });
    let shadow = w.offset(w.load(Ty::POINTER, w.offset(WORKER, offset_of!(Header, shadow))), batch.shadow);
    let copied = (shadow, w.jump(join));
    w.start(join);
    w.phi(fast, copied)
}

/// One load of a batch, whose lowest byte is at `lowest`.
pub fn batched_load(
    emitter: &Emitter<'_>,
    inst: &InstData,
    access: Access,
    lowest: Reg,
    offsets: &Offsets,
) -> Vec<Reg> {
    Transfer { emitter, inst, access }.at_offsets(lowest, offsets)
}

/// Any access that is in no batch.
pub fn access(emitter: &Emitter<'_>, id: Inst, access: Access, address: &Address, trusted: Option<Reg>) -> Vec<Reg> {
    let (w, values) = (emitter.w, &emitter.values);
    let (inst, offsets) = (&values.function.insts[id], address.offsets.as_ref());
    let offsets = offsets.filter(|offsets| {
        are_multiples(offsets, access.align.into(), values.lanes) && !lanewise::is_indivisible(access)
    });
    let lane_bytes = access.bytes().into();
    let may_be_table = offsets.is_none() && matches!(inst.op, Op::Load(_));
    let table = may_be_table.then(|| Table::find(emitter.kernel, access, address)).flatten();
    let reach = table.as_ref().map_or(offsets.map_or(0, spread) + lane_bytes, |table| table.bytes);
    let extent = Extent { space: access.space, align: access.align, lane_bytes, reach };
    let site = emitter.add_site(id, Site::Access { extent, op: inst.op, access, span: inst.span });
    let guard = Guard { emitter, site, extent, predicate: inst.args[0] };
    let transfer = Transfer { emitter, inst, access };
    let by_host = || {
        emitter.call_host(site, guard.mask(), &[vec![address.vector(values)], transfer.operands()].concat());
        (0..inst.results.len()).map(|index| emitter.host_result(index, access.ty)).collect_vec()
    };
    if matches!(inst.op, Op::Atomic(op, _) if !atomic::is_in_line(op, access)) {
        return by_host();
    }

    let (slow, join) = (w.label(), w.label());
    if is_cold(access) {
        w.expect(w.none(guard.mask()), slow);
        let skipped = w.jump(join);
        w.start(slow);
        let (results, from_host) = (values.aside(by_host), w.jump(join));
        w.start(join);
        let merged =
            results.into_iter().map(|reg| w.phi((reg.ty.constant(0), skipped), (reg, from_host))).collect_vec();
        return merged
            .into_iter()
            .zip(&inst.results)
            .map(|(vector, &result)| transfer.narrowed(vector, result))
            .collect();
    }
    let as_vectors = |regs: Vec<Reg>| {
        regs.into_iter().map(|reg| if reg.ty.lanes.is_some() { reg } else { w.splat(reg, values.lanes) }).collect_vec()
    };
    // Ends the best path, and writes the next best at `otherwise`.
    let or_gathered = |best: Vec<Reg>, otherwise| {
        let done = w.label();
        let (best, from_best) = (as_vectors(best), w.jump(done));
        w.start(otherwise);
        let gathered = values.aside(|| transfer.gathered(&guard.expect_lanes(address, slow)));
        let from_gather = w.jump(done);
        w.start(done);
        best.into_iter().zip(gathered).map(|(a, b)| w.phi((a, from_best), (b, from_gather))).collect_vec()
    };
    // A guess is wrong at the edges of an image, which is too often for the host.
    let is_guess = address.terms.iter().any(|term| values.shapes.of(term.value).regular().is_none());
    let is_gatherable = matches!(inst.op, Op::Load(_)) && access.count == 1;
    let may_miss = offsets.is_some() && is_guess && is_gatherable && emitter.kernel.affords(1);
    let fast = match offsets {
        Some(offsets) => {
            let lowest = w.binary("add", address.scalar(values, address.terms.iter()), offsets.least());
            let known = values.shapes.of(inst.args[1]).regular().filter(|address| address.is_known(Type::I32));
            if let Some(lowest) = trusted {
                return values.aside(|| transfer.at_offsets(lowest, offsets));
            }
            if known.is_some_and(|known| guard.is_surely_inside(known.lane(0, 32) as i64 + offsets.least())) {
                return values.aside(|| transfer.at_offsets(guard.pointer(lowest), offsets));
            }
            let missed = if may_miss { w.label() } else { slow };
            guard.expect_vector(
                lowest,
                address.is_regular(values, guard.predicate, 0..=0),
                stray(access, offsets, values.lanes),
                || address.vector(values),
                missed,
            );
            let regular = values.aside(|| transfer.at_offsets(guard.pointer(lowest), offsets));
            if may_miss { or_gathered(regular, missed) } else { regular }
        }
        None if let Some(table) = table => {
            let start = table.start(values, address);
            if table.known_start(address).is_some_and(|start| guard.is_surely_inside(start)) {
                return table.load(values, guard.pointer(start));
            }
            // The buffer may be shorter than the index could be long.
            let partly = w.label();
            w.expect(guard.fits(start), partly);
            or_gathered(values.aside(|| table.load(values, guard.pointer(start))), partly)
        }
        None => {
            let places = guard.expect_lanes(address, slow);
            values.aside(|| transfer.by_lane(places))
        }
    };
    let fast = as_vectors(fast);
    let from_fast = w.jump(join);
    w.start(slow);
    let by_host = values.aside(by_host);
    let from_host = w.jump(join);
    w.start(join);
    let merged =
        fast.into_iter().zip(by_host).map(|(fast, slow)| w.phi((fast, from_fast), (slow, from_host))).collect_vec();
    merged.into_iter().zip(&inst.results).map(|(vector, &result)| transfer.narrowed(vector, result)).collect()
}

/// How far from an active lane's place memory may be read. Windows are read whole; gathers keep to their mask.
fn stray(access: Access, offsets: &Offsets, lanes: u32) -> u64 {
    Windows::new(access, offsets, lanes).map_or(0, |_| spread(offsets))
}

/// Moves the data of an instruction whose addresses have passed their test.
struct Transfer<'a, 'e> {
    emitter: &'a Emitter<'e>,
    inst: &'a InstData,
    access: Access,
}

impl Transfer<'_, '_> {
    fn at_offsets(&self, lowest: Reg, offsets: &Offsets) -> Vec<Reg> {
        let (w, values, predicate) = (self.emitter.w, &self.emitter.values, self.inst.args[0]);
        let element = |index: usize| w.offset(lowest, index * self.access.ty.bytes() as usize);
        let always = values.function.bits_of(predicate) == Some(1);
        match (self.inst.op, Windows::new(self.access, offsets, values.lanes)) {
            (Op::Load(_), _) if offsets.are_zero() => {
                (0..self.inst.results.len()).map(|index| w.load(Ty::of(self.access.ty), element(index))).collect()
            }
            (Op::Store(_), _) if offsets.are_zero() => {
                let (store, done) = (w.label(), w.label());
                w.branch(
                    if values.is_uniform(predicate) { values.scalar(predicate) } else { w.any(self.mask()) },
                    store,
                    done,
                );
                w.start(store);
                self.inst.args[2..]
                    .iter()
                    .enumerate()
                    .for_each(|(index, &value)| w.store(self.of_last_lane(value), element(index)));
                w.jump(done);
                w.start(done);
                Vec::new()
            }
            (Op::Atomic(op, _), _) if offsets.are_zero() => vec![self.atomics(op, &self.operands()).together(lowest)],
            (Op::Load(_), Some(windows)) => windows.load(w, lowest),
            (Op::Store(_), Some(windows)) if !windows.has_overlap => {
                windows.store(w, lowest, &self.operands(), (!always).then(|| self.mask()));
                Vec::new()
            }
            (Op::Load(access), None) if access.space == Space::Global && self.takes_records() => {
                let distance = |lane| offsets.at(lane).abs_diff(offsets.least()) as usize;
                records::elements(w, access, values.lanes, |lane| w.offset(lowest, distance(lane)))
            }
            _ => {
                let distances = (0..values.lanes as usize).map(|lane| offsets.at(lane) - offsets.least());
                let places = Indexed { base: lowest, indices: w.vector(Ty::I32, distances), scale: 1 };
                self.lanewise(&places)
            }
        }
    }

    fn by_lane(&self, places: Indexed) -> Vec<Reg> {
        let (w, mask) = (self.emitter.w, self.mask());
        match (self.inst.op, self.emitter.kernel.permuter) {
            (Op::Load(access), Some(permuter)) if permuter.can_look_up(access, &places) => {
                let pieces = permute::pieces_for(&self.emitter.values, self.inst.args[1]);
                vec![permuter.look_up(w, Ty::of(access.ty), &places, mask, pieces, || self.lanewise(&places)[0])]
            }
            _ => self.lanewise(&places),
        }
    }

    fn lanewise(&self, places: &Indexed) -> Vec<Reg> {
        let (w, operands) = (self.emitter.w, self.operands());
        match self.inst.op {
            Op::Atomic(op, _) => vec![self.atomics(op, &operands).by_lane(places)],
            Op::Load(access) if self.takes_records() => records::gather(w, access, places, self.mask()),
            op => lanewise::access(w, op, self.access, places, self.mask(), &operands),
        }
    }

    /// A load in the shortest code.
    fn gathered(&self, places: &Indexed) -> Vec<Reg> {
        lanewise::access(self.emitter.w, self.inst.op, self.access, places, self.mask(), &[])
    }

    fn takes_records(&self) -> bool {
        records::count(self.access, self.emitter.values.lanes).is_some_and(|count| self.emitter.kernel.affords(count))
    }

    fn atomics<'o>(&'o self, op: AtomicOp, operands: &'o [Reg]) -> Atomics<'o> {
        let are_heard = self.emitter.kernel.needs.value(self.inst.results[0]);
        Atomics { w: self.emitter.w, op, access: self.access, mask: self.mask(), operands, are_heard }
    }

    fn mask(&self) -> Reg {
        self.emitter.values.vector(self.inst.args[0])
    }

    fn operands(&self) -> Vec<Reg> {
        self.inst.args[2..].iter().map(|&value| self.emitter.values.vector(value)).collect()
    }

    fn of_last_lane(&self, value: Value) -> Reg {
        let (w, values) = (self.emitter.w, &self.emitter.values);
        if values.is_uniform(value) {
            return values.scalar(value);
        }
        let idle_above = w.intrinsic("ctlz", &[w.cast("zext", w.bits(self.mask()), Ty::I64), Reg::TRUE]);
        w.extract(values.vector(value), w.binary("xor", idle_above, 63))
    }

    /// The host answers only the active lanes, so a uniform result is taken from the first of those.
    fn narrowed(&self, vector: Reg, result: Value) -> Reg {
        let (w, values) = (self.emitter.w, &self.emitter.values);
        if values.ty(result).lanes.is_some() {
            return vector;
        }
        let first = w.intrinsic("cttz", &[w.cast("zext", w.bits(self.mask()), Ty::I64), Ty::I1.constant(0)]);
        w.extract(vector, w.binary("and", first, i64::from(values.lanes) - 1))
    }
}
