//! [Located](crate::plan::direct) accesses, and the copies between them.

use crosswarp_analysis::{Forwarded, Offsets};
use crosswarp_ir::{Inst, MemoryOperands, OrBug, Space, Value, bug};

use super::bounds::{Guard, Indexed};
use super::copy::Copying;
use super::ops::*;
use super::routines::Routine;
use super::text::{Reg, Ty, Writer};
use super::unit::Emitter;
use super::{records, row};
use crate::abi::MARGIN;
use crate::plan::access::{Form, RangeCheck};
use crate::plan::address::{Address, Term};
use crate::plan::records::{BYTES, WORDS};

/// Each lane's bytes lie at an offset from `base`.
#[derive(Clone, Copy)]
pub struct Places {
    pub base: Reg,
    pub offsets: Spacing,
}

#[derive(Clone, Copy)]
pub enum Spacing {
    Stride(usize),
    /// A pointer to the lanes' offsets, and their type.
    Table(Reg, Ty),
}

impl Places {
    pub const fn strided(base: Reg, stride: usize) -> Self {
        Self { base, offsets: Spacing::Stride(stride) }
    }

    /// Offsets are as wide as the addresses of the space.
    pub fn listed(base: Reg, table: Reg, space: Space) -> Self {
        Self { base, offsets: Spacing::Table(table, Ty::of(space.address_type())) }
    }

    /// The inverse of [`Places::operands`]. Records that are in no space lie side by side.
    pub fn passed([base, table]: [Reg; 2], space: Option<Space>) -> Self {
        space.map_or(Self::strided(base, BYTES as usize), |space| Self::listed(base, table, space))
    }

    /// What a routine is given.
    pub fn operands(self) -> [Reg; 2] {
        [self.base, if let Spacing::Table(table, _) = self.offsets { table } else { Ty::POINTER.constant(0) }]
    }

    /// Those from a lane on.
    pub fn skipping(self, w: &Writer, lanes: Reg) -> Self {
        match self.offsets {
            Spacing::Stride(stride) => Self::strided(w.index(self.base, lanes, stride as u64), stride),
            Spacing::Table(table, ty) => {
                Self { offsets: Spacing::Table(w.index(table, lanes, ty.bytes() as u64), ty), ..self }
            }
        }
    }

    pub fn of_lane(self, w: &Writer, lane: usize) -> Reg {
        self.at(w, Ty::I64.constant(lane as i64))
    }

    pub fn at(self, w: &Writer, lane: Reg) -> Reg {
        let Self { base, offsets } = self.skipping(w, lane);
        if let Spacing::Table(entry, ty) = offsets { w.index(base, w.load(ty, entry), 1) } else { base }
    }
}

impl Emitter<'_> {
    /// Checks an access, and notes its places. Those of idle lanes can be read too.
    pub fn locate(
        &self,
        id: Inst,
        address: &Address,
        narrow_index: Option<&Term>,
        range: Option<&(Offsets, RangeCheck)>,
    ) {
        let (w, values, guard, buffer) = (self.w, &self.values, Guard::of(self, id), self.buffer());
        let (slow, join, space, ty) = (w.label(), w.label(), guard.extent.space, Ty::of(address.ty));
        let origin = guard.pointer(ty.constant(0));
        // It is in the margin of shared memory, or in the worker's own block.
        let harmless = match space {
            Space::Global => w.splat(w.cast(PtrToInt, row(w, 0), ty), values.lanes),
            _ => ty.times(values.lanes).constant(-(MARGIN as i64)),
        };
        let listed = |addresses| {
            w.store(addresses, buffer);
            vec![origin, buffer]
        };
        let fast = match range {
            Some((offsets, check)) => {
                let lowest = w.binary(Add, values.guessed_sum(address, guard.predicate), offsets.least());
                let table = self.table_of(offsets, ty);
                if *check == RangeCheck::Proven {
                    self.places.borrow_mut().insert(id, Places::listed(guard.pointer(lowest), table, space));
                    return;
                }
                let is_affine = values.is_affine(address, guard.predicate, 0..=0);
                guard.expect_range(*check, lowest, is_affine, || values.addresses(address), slow);
                vec![guard.pointer(lowest), table]
            }
            None => {
                let Indexed { base, indices, scale } = guard.expect_lanes(address, narrow_index, slow);
                let addresses = match space {
                    Space::Global => w.cast(PtrToInt, w.index(base, indices, scale), ty),
                    _ => indices,
                };
                listed(values.aside(|| w.select(guard.mask(), addresses, harmless)))
            }
        };
        let by_host = || {
            let addresses = values.addresses(address);
            self.call_host(guard.site, guard.mask(), &[addresses]);
            let is_found = w.load(Ty::I32.times(values.lanes), row(w, 1));
            listed(w.select(w.icmp(Ne, is_found, 0), addresses, harmless))
        };
        let merged = values.merge(fast, slow, by_host, join);
        self.places.borrow_mut().insert(id, Places::listed(merged[0], merged[1], space));
    }

    fn table_of(&self, offsets: &Offsets, ty: Ty) -> Reg {
        self.w.table(ty, offsets.above_least(self.values.lanes).map(|distance| distance as i64))
    }

    /// Whether a located access has passed its range check, and so has the places that were planned.
    pub fn is_in_range(&self, id: Inst) -> Reg {
        match (&self.plan.accesses.forms[&id], self.places.borrow()[&id].offsets) {
            (Form::Located { range: Some((offsets, _)), .. }, Spacing::Table(table, ty)) => {
                self.w.icmp(Eq, table, self.table_of(offsets, ty))
            }
            _ => bug!("{id} has no range"),
        }
    }

    /// Follows the locating of an outlined access, and gives its results.
    pub fn outlined(&self, id: Inst, MemoryOperands { access, predicate, data, .. }: MemoryOperands<'_>) -> Vec<Reg> {
        let (w, lanes, places) = (self.w, self.values.lanes, self.places.borrow()[&id]);
        if data.is_empty() {
            let (words, ty) = (w.buffer(BYTES as usize * lanes as usize), Ty::of(access.ty).times(lanes));
            let [base, table] = places.operands();
            self.routines.call(w, Routine::Words { lanes, space: access.space }, &[base, table, words]);
            return (0..WORDS as usize).map(|word| w.load(ty, w.offset(words, word * ty.bytes()))).collect();
        }
        let (lines, mask) = (self.as_lines(data), w.ballot(self.values.vector(predicate)));
        let copy = Copying { lanes, bytes: BYTES, spaces: [None, Some(access.space)] };
        self.call_copy(id, copy, [lines, places], [mask; 2]);
        Vec::new()
    }

    /// Lays each lane's four words side by side in memory.
    pub fn as_lines(&self, words: &[Value]) -> Places {
        let (w, lanes) = (self.w, self.values.lanes);
        let buffer = w.buffer(BYTES as usize * lanes as usize);
        for (index, vector) in words.iter().map(|&word| self.values.vector(word)).enumerate() {
            w.store(vector, w.offset(buffer, index * vector.ty.bytes()));
        }
        self.routines.call(w, Routine::Lines { lanes }, &[buffer]);
        Places::strided(buffer, BYTES as usize)
    }

    /// Follows the locating of a store.
    pub fn copy(&self, store: Inst, Forwarded { load, condition }: Forwarded) {
        let (w, values, places) = (self.w, &self.values, self.places.borrow());
        let [from, to] =
            [load, store].map(|inst| values.function.insts[inst].memory().or_bug("a copy is two accesses"));
        let reading =
            condition.into_iter().fold(values.vector(from.predicate), |mask, it| w.and(mask, values.vector(it)));
        let [reading, writing] = [reading, values.vector(to.predicate)].map(|mask| w.ballot(mask));
        let copy = Copying {
            lanes: values.lanes,
            bytes: to.access.bytes(),
            spaces: [from, to].map(|it| Some(it.access.space)),
        };
        self.call_copy(store, copy, [places[&load], places[&store]], [reading, writing]);
    }

    fn call_copy(&self, store: Inst, copy: Copying, [from, to]: [Places; 2], masks: [Reg; 2]) {
        let stride = Ty::I64.constant(self.plan.copy_strides.get(&store).copied().unwrap_or(0));
        let args = [&from.operands()[..], &to.operands(), &masks, &[stride]].concat();
        self.routines.call(self.w, Routine::Copy(copy, self.plan.coalesced.get(&store).cloned()), &args);
    }
}

/// The body of [`Routine::Lines`].
pub fn write_lines(w: &Writer, words: Reg, lanes: u32) {
    let all = w.load(Ty::I32.times(WORDS * lanes), words);
    w.store(w.shuffle(all, all, (0..WORDS * lanes).map(|at| Some(at % WORDS * lanes + at / WORDS))), words);
}

/// The body of [`Routine::Words`].
pub fn write_words(w: &Writer, lines: Places, words: Reg, lanes: u32) {
    w.store(w.concatenate(records::load(w, Ty::I32, lanes, |lane| lines.of_lane(w, lane)).into_iter()), words);
}
