//! Groups the loads that lie at constant distances from one regular address, so that one test covers them all.
//!
//! If the test fails, the host copies what the active lanes may read into the worker's *shadow*, at the same distances.
//! Either way the code is left with one pointer, and the loads are plain ones with no branch between them.

use std::ops::{Range, RangeInclusive};

use crosswarp_back_lanes::{Offsets, Shapes};
use crosswarp_ir::{Access, Function, Inst, InstData, Op, Order, Space, Value};
use crosswarp_passes::plus_constant;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::address::{Address, Extension, spread};
use super::{lanewise, records};
use crate::abi::{ALIGN, Extent};

/// The shadow is only touched where a test fails, so its size costs address space alone.
const LONGEST_REACH: u64 = 16 << 20;
const LARGEST_SHADOW: usize = 256 << 20;
/// Keeps the work for each store constant.
const MOST_OPEN: usize = 128;

pub struct Batch {
    /// That of the first load.
    pub address: Address,
    pub predicate: Value,
    pub offsets: Offsets,
    /// The loads in order, each with its distance from the first.
    pub loads: Vec<(Inst, i64)>,
    /// The bytes around the first load's address that a lane's loads cover.
    pub covered: Range<i64>,
    /// What the loads add to the first one's index, if that is extended.
    pub steps: RangeInclusive<i64>,
    /// For each load, the part of its distance that is added after that, as the fields of a structure are.
    pub fields: Vec<i64>,
    /// Where its copy goes in the shadow.
    pub shadow: usize,
    first: Candidate,
    /// The shortest distance between two lanes that are not at one place.
    least_gap: u64,
}

/// A load's address as a `key` that the loads of a batch share, and a `step` in units of `scale` bytes.
#[derive(Clone)]
struct Candidate {
    key: Key,
    step: i64,
    scale: i64,
    /// The same address as a key that the fields of a structure share, and the bytes that this one adds.
    structure: Key,
    field: i64,
    bytes: i64,
    /// The most that `step` can differ within a batch.
    longest_step: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    terms: Vec<(Value, Extension, i64)>,
    predicate: Value,
    space: Space,
    order: Order,
    /// What all distances are multiples of.
    unit: u32,
    align: u8,
}

impl Candidate {
    fn new(function: &Function, shapes: &Shapes, inst: &InstData, access: Access, address: &Address) -> Option<Self> {
        let is_exact = address.terms.iter().all(|term| shapes.of(term.value).regular().is_some());
        let mut terms = address.terms.iter().map(|term| (term.value, term.extension, term.scale)).collect_vec();
        let constant =
            |&(value, _, scale): &(Value, Extension, i64)| Some((function.bits_of(value)? as i64).wrapping_mul(scale));
        let field = terms.iter().filter_map(constant).fold(0, i64::wrapping_add);
        let (value, extension, scale) = match &mut terms[..] {
            [only] => only,
            terms => terms.iter_mut().filter(|(value, ..)| !shapes.of(*value).is_uniform()).exactly_one().ok()?,
        };
        let (root, step) = peel(function, *value);
        *value = root;
        // Where an index wraps, addresses are not at their distances. Each element still has a place in the shadow.
        let unit =
            if *extension == Extension::None { access.align.into() } else { access.bytes().max(access.align.into()) };
        let (scale, longest_step) = (*scale, function.ty(root).mask() / 4);
        let variables =
            terms.iter().filter(|term| constant(term).is_none()).copied().sorted_by_key(|term| term.0).collect();
        let key =
            Key { terms, predicate: inst.args[0], space: access.space, order: access.order, unit, align: access.align };
        let structure = Key { terms: variables, ..key };
        let candidate = Self { key, step, scale, structure, field, bytes: access.bytes().into(), longest_step };
        (is_exact && scale != 0 && scale.unsigned_abs() <= LONGEST_REACH && !lanewise::is_indivisible(access))
            .then_some(candidate)
    }
}

impl Batch {
    /// The bytes from the lowest that any lane reads to the highest.
    pub fn reach(&self) -> u64 {
        spread(&self.offsets) + self.covered.end.abs_diff(self.covered.start)
    }

    /// Whether the lanes read neighbouring elements.
    pub fn is_dense(&self, lanes: u32) -> bool {
        lanes > 1 && (0..lanes as usize).all(|lane| self.offsets.at(lane) == lane as i64 * self.first.bytes)
    }

    /// Where among a lane's bytes the record starts that holds the load at `distance`, if other loads share it.
    pub fn record(&self, distance: i64, bytes: u32) -> Option<u64> {
        let (size, length) = (u64::from(records::BYTES), self.covered.end.abs_diff(self.covered.start));
        let last = length.checked_sub(size)?;
        let offset = |distance: i64| distance.abs_diff(self.covered.start);
        let start = |distance: i64| (offset(distance) / size * size).min(last);
        let within = offset(distance) - start(distance);
        let sharing = self.loads.iter().filter(|&&(_, other)| start(other) == start(distance)).count();
        (within.is_multiple_of(bytes.into()) && sharing > 1).then(|| start(distance))
    }

    pub fn extent(&self) -> Extent {
        let Key { space, align, .. } = self.first.key;
        Extent { space, align, lane_bytes: self.covered.end.abs_diff(self.covered.start), reach: self.reach() }
    }

    fn try_add(&mut self, inst: Inst, load: &Candidate) -> bool {
        let (step, field) = (load.step - self.first.step, load.field.wrapping_sub(self.first.field));
        if field.unsigned_abs() > LONGEST_REACH {
            return false;
        }
        let (distance, steps) =
            (step * load.scale + field, step.min(*self.steps.start())..=step.max(*self.steps.end()));
        let covered = self.covered.start.min(distance)..self.covered.end.max(distance + load.bytes);
        // An index may wrap anywhere. Whatever shares a place in the shadow must then still share its address.
        let has_fields = field != 0 || self.fields.iter().any(|&other| other != 0);
        let is_distinct = || {
            covered.end.abs_diff(covered.start) <= self.least_gap
                && self.loads.iter().zip(&self.fields).all(|(&(_, at), &other)| at != distance || other == field)
        };
        let fits = (!has_fields || is_distinct())
            && distance % i64::from(load.key.unit) == 0
            && steps.end().abs_diff(*steps.start()) <= load.longest_step
            && spread(&self.offsets) + covered.end.abs_diff(covered.start) <= LONGEST_REACH;
        if fits {
            (self.covered, self.steps) = (covered, steps);
            self.fields.push(field);
            self.loads.push((inst, distance));
        }
        fits
    }
}

pub fn are_multiples(offsets: &Offsets, unit: u32, lanes: u32) -> bool {
    (0..lanes as usize).all(|lane| offsets.at(lane) % i64::from(unit) == 0)
}

pub fn find(function: &Function, shapes: &Shapes, lanes: u32, insts: &[(Inst, Option<Address>)]) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    // By their key, and with `true` by that of their structure.
    let mut open = FxHashMap::<(Key, bool), usize>::default();
    // The batches since the last moment at which none was open. They need separate shadows.
    let (mut overlapping, mut shadow_bytes) = (0, 0);
    for (inst, address) in insts {
        let data = &function.insts[*inst];
        match data.op {
            Op::Load(access) if !access.order.communicates() => {}
            Op::Store(store) if !store.order.communicates() => {
                open.retain(|(key, _), _| key.order == Order::Invariant || key.space != store.space);
            }
            op if op.has_effect() => open.clear(),
            _ => {}
        }
        let (Op::Load(access), Some(address)) = (data.op, address) else { continue };
        let (Some(load), Some(offsets)) = (Candidate::new(function, shapes, data, access, address), &address.offsets)
        else {
            continue;
        };
        if spread(offsets) > LONGEST_REACH || !are_multiples(offsets, load.key.unit, lanes) {
            continue;
        }
        if open.is_empty() || open.len() > MOST_OPEN || shadow_bytes > LARGEST_SHADOW {
            open.clear();
            lay_out(&mut batches[overlapping..]);
            (overlapping, shadow_bytes) = (batches.len(), 0);
        }
        let keys = [(load.key.clone(), false), (load.structure.clone(), true)];
        let growth = keys.iter().filter_map(|key| open.get(key)).find_map(|&index| {
            let before = batches[index].reach();
            batches[index].try_add(*inst, &load).then(|| batches[index].reach() - before)
        });
        if let Some(growth) = growth {
            shadow_bytes += growth as usize;
            continue;
        }
        if !access.order.communicates() {
            open.extend(keys.map(|key| (key, batches.len())));
        }
        let places = (0..lanes as usize).map(|lane| offsets.at(lane)).sorted().dedup();
        shadow_bytes += (spread(offsets) + u64::from(access.bytes())) as usize;
        batches.push(Batch {
            address: address.clone(),
            predicate: data.args[0],
            offsets: offsets.clone(),
            loads: vec![(*inst, 0)],
            covered: 0..load.bytes,
            steps: 0..=0,
            fields: vec![0],
            shadow: 0,
            least_gap: places.tuple_windows().map(|(a, b)| b.abs_diff(a)).min().unwrap_or(u64::MAX),
            first: load,
        });
    }
    lay_out(&mut batches[overlapping..]);
    batches
}

fn lay_out(batches: &mut [Batch]) {
    let mut end = 0;
    for batch in batches {
        batch.shadow = end;
        end += (batch.reach() as usize).next_multiple_of(ALIGN);
    }
}

/// A value as another plus a small constant.
fn peel(function: &Function, address: Value) -> (Value, i64) {
    plus_constant(function, address).filter(|(_, distance)| distance.unsigned_abs() < 1 << 30).unwrap_or((address, 0))
}
