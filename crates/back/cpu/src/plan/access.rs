//! Chooses the form and the bounds check of each access, and numbers the sites at which the code calls the host.

use std::cell::OnceCell;

use crosswarp_analysis::{Facts, Offsets, Ranges, Shapes};
use crosswarp_back_lanes::is_cold;
use crosswarp_ir::{Access, AtomicOp, Inst, InstData, MemoryOperands, Op, Space, Trap, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::Display;

use super::address::{Address, Term};
use super::batch::Batch;
use super::combining::Combined;
use super::demand::{Addressing, Demand};
use super::lower::Lowered;
use super::records;
use super::schedule::Step;
use super::table::Table;
use super::window::Windows;
use crate::abi::{AccessKind, Extent, MARGIN, Site};
use crate::machine::Machine;
use crate::machine::tuning::{ADDRESS_SOURCES, EXPANSION_BUDGET, INSERTS_COST, PERMUTES_FOR_ROWS};

#[derive(Default)]
pub struct Accesses {
    pub forms: FxHashMap<Inst, Form>,
    /// The bounds check of each batch.
    pub batches: Vec<RangeCheck>,
    /// The site of each instruction that may call the host. That of a batch is under its first load.
    pub sites: FxHashMap<Inst, usize>,
}

#[derive(Display)]
pub enum Form {
    /// A load whose lowest lane reads `start` bytes above the lowest byte of its batch.
    #[strum(to_string = "batch {batch} + {start}, {transfer}")]
    Batched { batch: usize, start: u64, transfer: Transfer },
    /// A load at `byte` of the [record](records) that each lane has at `start`. Other loads of the batch share it.
    #[strum(to_string = "batch {batch} + {start}, byte {byte} of a record")]
    Record { batch: usize, start: u64, byte: u32 },
    /// An access with a bounds check of its own. Where lanes are checked one by one, a `narrow_index` saves widening.
    #[strum(to_string = "{path}")]
    Alone { address: Address, narrow_index: Option<Term>, path: Path },
    /// A store that is [combined](super::combining) with a later one, and the last of those.
    #[strum(to_string = "combined with the next")]
    Deferred,
    #[strum(to_string = "combined, {transfer}, {check}")]
    Combined { check: RangeCheck, transfer: Transfer },
    /// One whose data is moved [directly](super::direct). Without a `range`, each lane is checked.
    #[strum(to_string = "located")]
    Located { address: Address, narrow_index: Option<Term>, range: Option<(Offsets, RangeCheck)> },
}

/// The fast path of an access. Whatever fails its bounds check is left to the host.
#[derive(Display)]
pub enum Path {
    #[strum(to_string = "by the host")]
    Host,
    #[strum(to_string = "by the host, if any lane is active")]
    Cold,
    /// A guess at the `offsets` is wrong at the edges of an image, which is too often for the host: such loads `retry`
    /// lane by lane.
    #[strum(to_string = "{transfer}, {check}, retry: {retry:?}")]
    Affine { offsets: Offsets, check: RangeCheck, transfer: Transfer, retry: Option<Lanewise> },
    /// It becomes a gather if the buffer is shorter than the range of the index.
    #[strum(to_string = "table, {check}")]
    Table { table: Table, check: RangeCheck },
    #[strum(to_string = "{0}, each lane checked")]
    Varying(Lanewise),
    /// The address of every lane, idle or not, is known to be inside.
    #[strum(to_string = "{0}, proven inside")]
    Inside(Lanewise),
}

/// A bounds check of all lanes at once, as one range of bytes.
#[derive(Clone, Copy, PartialEq, Eq, Display)]
pub enum RangeCheck {
    #[strum(to_string = "proven inside")]
    Proven,
    #[strum(to_string = "range checked")]
    Range,
    /// Idle lanes often stick out of shared or private memory, and may read its [`MARGIN`].
    #[strum(to_string = "range checked, else the active lanes")]
    RangeOrLanes,
}

/// How data moves when the lanes are at constant offsets from each other.
#[derive(Display)]
#[strum(serialize_all = "lowercase")]
pub enum Transfer {
    /// All lanes have one address, and make one access.
    Scalar,
    Windows(Windows),
    Records,
    /// A scalar load for each lane, idle ones too, which takes a third of a gather's time.
    Inserts,
    #[strum(to_string = "{0}")]
    Lanewise(Lanewise),
}

/// How data moves when each lane has an address of its own.
#[derive(Clone, Copy, Debug, Display)]
pub enum Lanewise {
    /// A gather, or a loop over the lanes.
    #[strum(to_string = "lanewise")]
    Elements,
    #[strum(to_string = "gathered records")]
    Records,
    /// So many permutes if the addresses turn out to be close together, and else a gather.
    #[strum(to_string = "{0} permutes or a gather")]
    Permutes(u32),
}

/// `steps` are those of the whole function. The budget goes to the accesses that come first.
pub fn choose<'s>(
    lowered: &Lowered,
    shapes: &Shapes,
    demand: &Demand,
    machine: &Machine,
    steps: impl Iterator<Item = &'s Step>,
) -> (Accesses, Vec<Site>) {
    let (function, lanes) = (&lowered.function, lowered.geometry.lanes);
    let (ranges, records) = Default::default();
    let mut chooser = Chooser { lowered, shapes, demand, machine, lanes, ranges, records, budget: EXPANSION_BUDGET };
    let batches = demand
        .batches
        .iter()
        .map(|batch| chooser.batch_check(batch, batch.loads.iter().map(|load| load.access)))
        .collect();
    let (mut accesses, mut sites) = (Accesses { batches, ..Accesses::default() }, Vec::new());
    for &step in steps {
        let (id, site) = match step {
            Step::Check(batch) => (demand.batches[batch].first_load(), demand.batches[batch].site(function, lanes)),
            Step::Strip(_) | Step::Buffer(_) | Step::Release(_) | Step::Receive(..) | Step::Discard(_) => continue,
            Step::Run(id) | Step::Fill(id, _) => {
                let inst @ &InstData { op, span, .. } = &function.insts[id];
                match (op, inst.memory().zip(demand.addressing(id))) {
                    (Op::Service(service), _) => (id, Site::Service { service, span }),
                    (Op::Trap(trap), _) => (id, Site::Trap { trap, span }),
                    (Op::Matrix(_), _) if demand.direct.checked.contains(id) => {
                        (id, Site::Trap { trap: Trap::PartialSubgroup, span })
                    }
                    (_, Some((memory, Addressing::Alone(address)))) if demand.direct.located.contains(id) => {
                        let (form, extent) = chooser.located(memory, address);
                        accesses.forms.insert(id, form);
                        (id, Site::Located { extent, writes: matches!(op, Op::Store(_)), span })
                    }
                    (_, Some((memory, Addressing::Alone(address)))) => {
                        let (form, extent) = match demand.combined.get(&id) {
                            Some(combined) => chooser.combined(id, combined),
                            None => chooser.alone(inst, memory, address),
                        };
                        accesses.forms.insert(id, form);
                        (id, Site::Access { extent, kind: AccessKind::of(op), access: memory.access, span })
                    }
                    (_, Some((memory, &Addressing::Batched(batch, distance)))) => {
                        let form = chooser.batched(inst, memory.access, batch, distance, accesses.batches[batch]);
                        accesses.forms.insert(id, form);
                        continue;
                    }
                    _ => continue,
                }
            }
        };
        accesses.sites.insert(id, sites.len());
        sites.push(site);
    }
    (accesses, sites)
}

struct Chooser<'a> {
    lowered: &'a Lowered,
    shapes: &'a Shapes,
    demand: &'a Demand,
    machine: &'a Machine,
    lanes: u32,
    ranges: OnceCell<Ranges>,
    /// The records that batches load: by batch, start, and whether their elements have eight bytes.
    records: FxHashSet<(usize, u64, bool)>,
    /// What is left of the [`EXPANSION_BUDGET`].
    budget: u32,
}

impl Chooser<'_> {
    fn alone(&mut self, inst: &InstData, memory: MemoryOperands<'_>, address: &Address) -> (Form, Extent) {
        let MemoryOperands { access, predicate, .. } = memory;
        let (lane_bytes, is_load) = (access.bytes().into(), matches!(inst.op, Op::Load(_)));
        let is_usable = |offsets: &Offsets| offsets.are_multiples(access.align.into()) && !is_indivisible(access);
        let offsets = address.offsets.clone().filter(is_usable);
        let table = (is_load && offsets.is_none()).then(|| self.table(access, address)).flatten();
        let reach =
            table.as_ref().map_or(offsets.as_ref().map_or(0, Offsets::spread) + lane_bytes, |table| table.bytes);
        let extent = Extent { space: access.space, align: access.align, lane_bytes, reach };
        let narrow_index = address.narrow_index(self.shapes, access.align).cloned();
        let path = match (offsets, table) {
            _ if matches!(inst.op, Op::Atomic(op, _) if !is_native(op, access)) => Path::Host,
            _ if is_cold(access) => Path::Cold,
            (Some(offsets), _) => {
                let retries = !address.is_exact(self.shapes) && is_load && access.count == 1 && self.spend(1);
                // In a tile of shared memory, most vectors have an edge.
                let is_in_tile = access.space == Space::Shared && self.may_permute(access);
                let retry = retries.then_some(if is_in_tile {
                    Lanewise::Permutes(PERMUTES_FOR_ROWS)
                } else {
                    Lanewise::Elements
                });
                let check = match address.is_exact(self.shapes) && self.stays_inside(memory) {
                    true => RangeCheck::Proven,
                    false => self.range_check(extent, predicate, address, offsets.least(), &offsets, [access]),
                };
                Path::Affine { transfer: self.transfer(inst, access, &offsets, check), offsets, check, retry }
            }
            (None, Some(table)) => {
                let is_proven = address.terms.len() == 1 && self.is_inside(extent, table.offset());
                Path::Table { table, check: if is_proven { RangeCheck::Proven } else { RangeCheck::Range } }
            }
            (None, None) => {
                let pieces = self.permutes(memory.address);
                // Comparing wide addresses only pays where they are likely to be close together.
                let has_usable_indices = narrow_index.as_ref().map_or(address.ty == Type::I32 || pieces > 1, |index| {
                    index.scale <= i64::from(access.align.min(4))
                });
                let lanewise = match is_load && has_usable_indices && self.may_permute(access) {
                    true => Lanewise::Permutes(pieces),
                    false => self.lanewise(inst, access),
                };
                if self.stays_inside(memory) { Path::Inside(lanewise) } else { Path::Varying(lanewise) }
            }
        };
        (Form::Alone { address: address.clone(), narrow_index, path }, extent)
    }

    fn combined(&mut self, id: Inst, combined @ Combined { batch, access, .. }: &Combined) -> (Form, Extent) {
        if combined.stores().last() != Some(id) {
            return (Form::Deferred, batch.extent());
        }
        let check = self.batch_check(batch, [*access]);
        let transfer = self.transfer(&self.lowered.function.insts[id], *access, &batch.offsets, check);
        (Form::Combined { check, transfer }, batch.extent())
    }

    fn located(&self, MemoryOperands { access, .. }: MemoryOperands<'_>, address: &Address) -> (Form, Extent) {
        let is_usable = |offsets: &Offsets| offsets.are_multiples(access.align.into()) && address.is_exact(self.shapes);
        let (offsets, lane_bytes) = (address.offsets.clone().filter(is_usable), access.bytes().into());
        let reach = offsets.as_ref().map_or(0, Offsets::spread) + lane_bytes;
        let extent = Extent { space: access.space, align: access.align, lane_bytes, reach };
        let range = offsets.map(|offsets| {
            let is_inside = |first: i64| self.is_inside(extent, first.wrapping_add(offsets.least()));
            let is_proven = address.constant(self.shapes).is_some_and(is_inside);
            (offsets, if is_proven { RangeCheck::Proven } else { RangeCheck::Range })
        });
        let narrow_index = address.narrow_index(self.shapes, access.align).cloned();
        (Form::Located { address: address.clone(), narrow_index, range }, extent)
    }

    fn batched(&mut self, inst: &InstData, access: Access, index: usize, distance: i64, check: RangeCheck) -> Form {
        let batch = &self.demand.batches[index];
        let start = distance.abs_diff(batch.covered.start);
        // Records are loaded for idle lanes too, which the check always covers only in global memory.
        let may_share = access.space == Space::Global && access.count == 1 && self.lanes >= records::WORDS;
        if may_share
            && !batch.offsets.are_zero()
            && Windows::new(access, &batch.offsets, self.lanes).is_none()
            && let Some(record) = batch.record(distance, access.bytes())
            && let key = (index, record, access.bytes() == 8)
            && (self.records.contains(&key) || self.spend(1))
        {
            self.records.insert(key);
            return Form::Record { batch: index, start: record, byte: (start - record) as u32 };
        }
        Form::Batched { batch: index, start, transfer: self.transfer(inst, access, &batch.offsets, check) }
    }

    fn batch_check(&self, batch: &Batch, accesses: impl IntoIterator<Item = Access>) -> RangeCheck {
        let mut operands = batch.loads.iter().map(|load| self.lowered.function.insts[load.inst].memory());
        if operands.all(|memory| memory.is_some_and(|memory| self.stays_inside(memory))) {
            return RangeCheck::Proven;
        }
        self.range_check(batch.extent(), batch.predicate, &batch.address, batch.to_lowest(), &batch.offsets, accesses)
    }

    /// The check of `accesses` whose lowest byte is `to_lowest` from `address` in lane 0.
    fn range_check(
        &self,
        extent: Extent,
        predicate: Value,
        address: &Address,
        to_lowest: i64,
        offsets: &Offsets,
        accesses: impl IntoIterator<Item = Access>,
    ) -> RangeCheck {
        if address.constant(self.shapes).is_some_and(|first| self.is_inside(extent, first.wrapping_add(to_lowest))) {
            return RangeCheck::Proven;
        }
        // One private address in all lanes is inside for all of them or for none.
        let is_row = extent.space == Space::Private && extent.reach == u64::from(self.lanes) * extent.lane_bytes;
        // Windows are read whole, whereas gathers keep to their mask.
        let passes_margin =
            |access| offsets.spread() > MARGIN as u64 && Windows::new(access, offsets, self.lanes).is_some();
        let is_final = extent.space == Space::Global || is_row || self.shapes.of(predicate).is_uniform();
        if is_final || accesses.into_iter().any(passes_margin) { RangeCheck::Range } else { RangeCheck::RangeOrLanes }
    }

    /// Whether the whole extent from a constant address on is aligned, and inside a memory of known size.
    fn is_inside(&self, extent: Extent, lowest: i64) -> bool {
        let size = match extent.space {
            Space::Shared => Some(self.lowered.least_shared_bytes),
            Space::Private => Some(self.lowered.private_bytes * self.lanes),
            Space::Global | Space::Generic => None,
        };
        let is_aligned = lowest >= 0 && lowest % i64::from(extent.align) == 0;
        is_aligned && size.is_some_and(|size| lowest as u64 + extent.reach <= size.into())
    }

    /// Whether that holds for every address that a lane can have.
    fn stays_inside(&self, MemoryOperands { access, address, .. }: MemoryOperands<'_>) -> bool {
        let (Access { space, align, .. }, bytes) = (access, access.bytes().into());
        matches!(space, Space::Shared | Space::Private) && {
            let known = self.ranges().of(&self.lowered.function, address);
            known.trailing_zeros() >= align.ilog2()
                && self.is_inside(Extent { space, align: 1, lane_bytes: bytes, reach: bytes }, known.umax as i64)
        }
    }

    fn ranges(&self) -> &Ranges {
        let positions = self.lowered.geometry.vectors() * self.lanes;
        let facts = || Facts { block: Some([positions, 1, 1]), ..Facts::default() };
        self.ranges.get_or_init(|| Ranges::new(&self.lowered.function, &facts()))
    }

    fn transfer(&mut self, inst: &InstData, access: Access, offsets: &Offsets, check: RangeCheck) -> Transfer {
        match (inst.op, Windows::new(access, offsets, self.lanes)) {
            (Op::Atomic(op, _), _) if !self.combines(inst, op, access) => Transfer::Lanewise(Lanewise::Elements),
            _ if offsets.are_zero() => Transfer::Scalar,
            (Op::Load(_), Some(windows)) => Transfer::Windows(windows),
            (Op::Store(_), Some(windows)) if !windows.has_overlap => Transfer::Windows(windows),
            _ => match self.lanewise(inst, access) {
                Lanewise::Records if access.space == Space::Global => Transfer::Records,
                Lanewise::Elements if self.may_insert(inst, access, offsets, check) => Transfer::Inserts,
                lanewise => Transfer::Lanewise(lanewise),
            },
        }
    }

    /// Whether the atomics of all lanes on one address are faster as one. That saves locks in global memory, and
    /// elsewhere the loop over lanes, which is needed anyway if the results are used.
    fn combines(&self, inst: &InstData, op: AtomicOp, access: Access) -> bool {
        let is_global = access.space == Space::Global;
        let is_used = inst.results.iter().any(|&result| self.demand.value(result));
        self.lanes > 1
            && if op.reduction().is_some() { is_global || !is_used } else { is_global && op == AtomicOp::FloatAdd }
    }

    fn lanewise(&mut self, inst: &InstData, access: Access) -> Lanewise {
        let count = records::count(access, self.lanes).filter(|_| matches!(inst.op, Op::Load(_)));
        if count.is_some_and(|count| self.spend(count)) { Lanewise::Records } else { Lanewise::Elements }
    }

    fn table(&mut self, access: Access, address: &Address) -> Option<Table> {
        let index = address.only_varying(self.shapes).filter(|_| self.machine.permutes(self.lanes))?;
        Table::new(&self.lowered.function, self.ranges(), access, index).filter(|_| self.spend(1))
    }

    /// Without masks a gather is written in the same way, and takes as long to compile.
    fn may_insert(&mut self, inst: &InstData, access: Access, offsets: &Offsets, check: RangeCheck) -> bool {
        let may_read_idle = check != RangeCheck::RangeOrLanes || offsets.spread() <= MARGIN as u64;
        matches!(inst.op, Op::Load(_))
            && access.count == 1
            && may_read_idle
            && (!self.machine.has_masks || self.spend(INSERTS_COST))
    }

    fn may_permute(&self, access: Access) -> bool {
        access.bytes() <= 4 && !is_indivisible(access) && self.machine.permutes(self.lanes)
    }

    /// Lanes whose address is computed from their ids, such as a flat index cut into rows, mostly follow each other.
    /// Those that index by data are close only in a small table.
    fn permutes(&self, address: Value) -> u32 {
        let mut sources = vec![address];
        for next in 0..ADDRESS_SOURCES {
            let Some(&value) = sources.get(next) else { return PERMUTES_FOR_ROWS };
            let Some(inst) = self.lowered.function.producer(value).filter(|inst| inst.op.is_pure()) else { break };
            for &arg in inst.args.iter().filter(|&&arg| self.shapes.of(arg).affine().is_none()) {
                if !sources.contains(&arg) {
                    sources.push(arg);
                }
            }
        }
        1
    }

    /// Takes `cost` from the budget, if that much is left.
    fn spend(&mut self, cost: u32) -> bool {
        self.budget.checked_sub(cost).map(|left| self.budget = left).is_some()
    }
}

/// Whether another core must see a lane's elements change together, as a flag with its value.
pub fn is_indivisible(access: Access) -> bool {
    access.count > 1 && access.order.communicates() && access.space == Space::Global
}

/// Whether the processor has the atomic operation.
fn is_native(op: AtomicOp, access: Access) -> bool {
    let has_type = !matches!(access.ty, Type::F16 | Type::BF16) && u32::from(access.align) >= access.ty.bytes();
    has_type
        && access.count == 1
        && (op.reduction().is_some()
            || matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange | AtomicOp::FloatAdd))
}
