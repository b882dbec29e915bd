//! Loads, stores and atomics.
//!
//! The lowest lane's address picks a memory, and all the lanes whose addresses lie in it are checked and served together.
//! Mostly that is all of them.

use std::sync::atomic::{Ordering, fence};

use crosswarp_ir::{Access, AtomicOp, OrBug, Order, Space, eval};
use crosswarp_runtime::{Direction, Region, Stopped};

use super::Executor;
use crate::decode::Instruction;
use crate::schedule::Strand;
use crate::storage::{Private, STACK_START};
use crate::{Lanes, Survey};

const CHECKED: &str = "an access that has passed its bounds check lies in its region";

/// Evaluates `$body` with `$size` as a constant, so that each size gets its own loop.
macro_rules! by_size {
    ($bytes:expr, $size:ident => $body:expr) => {
        by_size!($bytes, $size, $body, 1 => 1, 2 => 2, 4 => 4, _ => 8)
    };
    ($bytes:expr, $size:ident, $body:expr, $($pattern:pat => $value:literal),*) => {
        match $bytes {
            $($pattern => {
                const $size: u32 = $value;
                $body
            })*
        }
    };
}

#[derive(Clone, Copy)]
enum Memory<'a> {
    Global(Region<'a>),
    Shared,
    Private,
}

impl<'a> Memory<'a> {
    /// The region, if another core could see the elements of this access apart and must not. Programs pass a flag and
    /// its value in one volatile vector of up to 16 bytes, which GPUs move as one.
    fn indivisible(self, access: Access) -> Option<Region<'a>> {
        let Self::Global(region) = self else { return None };
        (access.count > 1 && access.order.communicates() && access.bytes() <= 16).then_some(region)
    }
}

/// Lanes whose accesses are aligned and lie in one memory. In shared and private memory, the low half of an address is
/// the offset.
struct Batch<'a> {
    lanes: Lanes,
    memory: Memory<'a>,
    /// The address of the lowest lane.
    first: u64,
    /// The address, if they all have the same.
    common: Option<u64>,
    /// The size of each lane's access, if they are neighbours that follow each other in memory.
    stride: Option<u32>,
}

impl<'a> Executor<'_, 'a> {
    pub(super) fn load(
        &mut self,
        strand: &Strand<'a>,
        access: Access,
        polls: bool,
        instruction: &Instruction,
    ) -> Result<(), Stopped> {
        let (frame, size) = (&strand.frame, access.ty.bytes());
        let mut pending = self.enabled(strand, instruction);
        if access.order == Order::Sequential {
            fence(Ordering::SeqCst);
        }
        while !pending.is_empty() {
            let batch = self.next_batch(strand, &mut pending, access, Direction::Read, instruction)?;
            self.note_poll(polls, &batch);
            let storage = &mut self.subgroup.storage;
            if let Some(region) = batch.memory.indivisible(access) {
                for lane in batch.lanes {
                    let address = storage.registers.read(frame, instruction.first())[lane];
                    let mut bits = region.load_whole(address, access.bytes()).or_bug(CHECKED);
                    for &result in &instruction.results {
                        storage.registers.write(frame, result)[lane] = bits as u64 & access.ty.mask();
                        bits >>= access.ty.bits();
                    }
                }
                continue;
            }
            for (offset, &result) in (0..).step_by(size as usize).zip(&instruction.results) {
                let (out, others) = storage.registers.split(frame, result);
                let addresses = others.read(frame, instruction.first());
                by_size!(size, SIZE => batch.load::<SIZE>(&self.group.shared, &storage.private, addresses, offset, out));
            }
        }
        if access.order.communicates() {
            fence(Ordering::Acquire);
        }
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        strand: &Strand<'a>,
        access: Access,
        instruction: &Instruction,
    ) -> Result<(), Stopped> {
        let (frame, size) = (&strand.frame, access.ty.bytes());
        let mut pending = self.enabled(strand, instruction);
        if access.order.communicates() {
            fence(Ordering::Release);
        }
        while !pending.is_empty() {
            let batch = self.next_batch(strand, &mut pending, access, Direction::Write, instruction)?;
            let is_visible = !matches!(batch.memory, Memory::Private);
            self.group.changed |= is_visible;
            let (storage, shared) = (&mut self.subgroup.storage, &mut self.group.shared);
            let addresses = storage.registers.read(frame, instruction.first());
            if let Some(region) = batch.memory.indivisible(access) {
                for lane in batch.lanes {
                    let elements = instruction.rest().iter().map(|&arg| storage.registers.read(frame, arg)[lane]);
                    let bits = elements.rfold(0, |bits, element| bits << access.ty.bits() | u128::from(element));
                    region.store_whole(addresses[lane], access.bytes(), bits);
                }
                continue;
            }
            let mut store = |part: &Batch<'_>| {
                for (offset, &element) in (0..).step_by(size as usize).zip(instruction.rest()) {
                    let values = storage.registers.read(frame, element);
                    by_size!(size, SIZE => part.store::<SIZE>(shared, &mut storage.private, addresses, offset, values));
                }
            };
            // Where accesses overlap in part, the highest lane wins only if each finishes before the next starts.
            if access.count > 1 && u32::from(access.align) < access.bytes() && is_visible {
                batch
                    .lanes
                    .into_iter()
                    .for_each(|lane| store(&Batch { lanes: Lanes(1 << lane), stride: None, ..batch }));
            } else {
                store(&batch);
            }
        }
        if access.order == Order::Sequential {
            fence(Ordering::SeqCst);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        strand: &Strand<'a>,
        op: AtomicOp,
        access: Access,
        polls: bool,
        instruction: &Instruction,
    ) -> Result<(), Stopped> {
        let (frame, size) = (&strand.frame, access.ty.bytes());
        let access = Access { align: access.align.max(size as u8), ..access };
        let mut pending = self.enabled(strand, instruction);
        while !pending.is_empty() {
            let batch = self.next_batch(strand, &mut pending, access, Direction::Write, instruction)?;
            self.note_poll(polls, &batch);
            if access.count == 2 {
                self.exchange_pairs(strand, op, &batch, instruction);
                continue;
            }
            let (storage, shared) = (&mut self.subgroup.storage, &mut self.group.shared);
            let (out, others) = storage.registers.split(frame, instruction.results[0]);
            let [addresses, first, second] = instruction.operands().map(|arg| others.read(frame, arg));
            for lane in batch.lanes {
                let address = addresses[lane];
                let change = |old| eval::atomic(op, access.ty, old, [first[lane], second[lane]]);
                let old = match batch.memory {
                    Memory::Global(region) => region.update(address, size, change).or_bug(CHECKED),
                    Memory::Shared => by_size!(size, SIZE => {
                        let old = load_shared::<SIZE>(shared, address);
                        store_shared::<SIZE>(shared, address, change(old));
                        old
                    }),
                    Memory::Private => {
                        let old = storage.private.load(lane, address as u32, size);
                        storage.private.store(lane, address as u32, size, change(old));
                        old
                    }
                };
                self.group.changed = self.group.changed || change(old) != old;
                out[lane] = old;
            }
        }
        Ok(())
    }

    fn exchange_pairs(&mut self, strand: &Strand<'a>, op: AtomicOp, batch: &Batch<'a>, instruction: &Instruction) {
        let (frame, storage, shared) = (&strand.frame, &mut self.subgroup.storage, &mut self.group.shared);
        for lane in batch.lanes {
            let argument = |index: usize| storage.registers.read(frame, instruction.args[index])[lane];
            let (address, change) = (argument(0), |old| eval::exchange_pair(op, old, |index| argument(1 + index)));
            let mut update = |offset: u64, bits: Option<u64>| match batch.memory {
                Memory::Shared => {
                    bits.into_iter().for_each(|bits| store_shared::<8>(shared, address + offset, bits));
                    load_shared::<8>(shared, address + offset)
                }
                _ => {
                    bits.into_iter().for_each(|bits| storage.private.store(lane, (address + offset) as u32, 8, bits));
                    storage.private.load(lane, (address + offset) as u32, 8)
                }
            };
            let old = if let Memory::Global(region) = batch.memory {
                region.update_pair(address, change).or_bug(CHECKED)
            } else {
                let old = u128::from(update(8, None)) << 64 | u128::from(update(0, None));
                [0, 8].into_iter().for_each(|offset| _ = update(offset, Some((change(old) >> (8 * offset)) as u64)));
                old
            };
            self.group.changed |= change(old) != old;
            for (&result, bits) in instruction.results.iter().zip([old, old >> 64]) {
                storage.registers.write(frame, result)[lane] = bits as u64;
            }
        }
    }

    fn note_poll(&mut self, polls: bool, batch: &Batch<'_>) {
        if polls && !matches!(batch.memory, Memory::Private) {
            (self.subgroup.has_polled, self.subgroup.polled_address) = (true, batch.first);
            self.group.polled_global |= matches!(batch.memory, Memory::Global(_));
        }
    }

    /// Takes from `pending` its lowest lane, which faults if its access is bad, and the others that can go with it.
    #[inline(always)]
    fn next_batch(
        &mut self,
        strand: &Strand<'a>,
        pending: &mut Lanes,
        access: Access,
        direction: Direction,
        instruction: &Instruction,
    ) -> Result<Batch<'a>, Stopped> {
        let addresses = self.subgroup.storage.registers.read(&strand.frame, instruction.first());
        let (first, bytes, align) = (addresses[pending.lowest()], access.bytes(), u32::from(access.align));
        let (space, window) = match access.space {
            Space::Generic => (Space::resolve(first).0, Space::resolve(first).0.window()),
            space => (space, 0),
        };
        let (memory, start, size) = match space {
            Space::Shared => {
                let grid = self.worker.grid;
                (Memory::Shared, window + grid.cluster.shared_start(first - window), grid.shared_bytes.into())
            }
            Space::Private => {
                (Memory::Private, window + u64::from(STACK_START), (strand.frame.stack_end - STACK_START).into())
            }
            Space::Global | Space::Generic => {
                let region = self.worker.regions.find(first);
                let region =
                    region.filter(|region| direction == Direction::Read || region.is_writable()).unwrap_or_default();
                (Memory::Global(region), region.start(), region.size())
            }
        };

        // Sizes are far below 2^63, so an offset is good if neither it nor the room after it has the top bit set.
        let (last, misalignment) = (size.wrapping_sub(bytes.into()), u64::from(align - 1));
        let overrun = |address: u64| address.wrapping_sub(start) | last.wrapping_sub(address.wrapping_sub(start));
        let is_good = |overrun: u64, address: u64| overrun >> 63 == 0 && address & misalignment == 0;
        if !is_good(overrun(first), first) || size < bytes.into() {
            let (site, generic) = (self.site(strand, pending.lowest()), access.space.window().wrapping_add(first));
            return Err(self.worker.grid.context.bad_access(site, direction, generic, bytes, align));
        }
        let survey = self
            .worker
            .surveyed
            .take(*pending)
            .or_else(|| Survey::new(*pending, addresses, bytes))
            .filter(|survey| is_good(overrun(survey.least) | overrun(survey.most), survey.any_bits.into()));
        let lanes = match survey {
            Some(_) => *pending,
            None => pending.filter(|lane| is_good(overrun(addresses[lane]), addresses[lane])),
        };
        *pending = *pending - lanes;

        if self.worker.is_counted {
            let event = self.event(strand, lanes);
            self.worker.observe(|observer| observer.access(&event, addresses));
        }
        let common = survey.is_some_and(|survey| survey.least == survey.most).then_some(first);
        let stride = survey.is_some_and(|survey| survey.is_dense && lanes.run().is_some()).then_some(bytes);
        Ok(Batch { lanes, memory, first, common, stride })
    }
}

impl Batch<'_> {
    /// Loads the element at `offset` from each lane's address.
    #[inline(always)]
    fn load<const SIZE: u32>(&self, shared: &[u8], private: &Private, addresses: &[u64], offset: u64, out: &mut [u64]) {
        match self.memory {
            Memory::Global(region) if let Some((stride, run)) = self.stride.zip(self.lanes.run()) => {
                region.load_row(self.first + offset, stride, SIZE, &mut out[run]).or_bug(CHECKED);
            }
            Memory::Shared if let Some((_, run)) = self.stride.zip(self.lanes.run()).filter(|it| it.0 == SIZE) => {
                let bytes = &shared[self.first as u32 as usize..][..run.len() * SIZE as usize];
                for (word, element) in out[run].iter_mut().zip(bytes.chunks_exact(SIZE as usize)) {
                    *word = load_shared::<SIZE>(element, 0);
                }
            }
            Memory::Global(region) => {
                self.gather(addresses, out, |address| region.load(address + offset, SIZE).or_bug(CHECKED))
            }
            Memory::Shared => self.gather(addresses, out, |address| load_shared::<SIZE>(shared, address + offset)),
            Memory::Private => match self.common.and_then(|address| private.field((address + offset) as u32, SIZE)) {
                Some(field) => private.load_row(self.lanes, field, out),
                None => self.lanes.fill(out, |lane| private.load(lane, (addresses[lane] + offset) as u32, SIZE)),
            },
        }
    }

    #[inline(always)]
    fn gather(&self, addresses: &[u64], out: &mut [u64], load: impl Fn(u64) -> u64) {
        let addresses = &addresses[..out.len()];
        match self.common.map(&load) {
            Some(bits) => self.lanes.fill(out, |_| bits),
            None => self.lanes.fill(out, |lane| load(addresses[lane])),
        }
    }

    /// Stores an element at `offset` from each lane's address.
    fn store<const SIZE: u32>(
        &self,
        shared: &mut [u8],
        private: &mut Private,
        addresses: &[u64],
        offset: u64,
        values: &[u64],
    ) {
        match self.memory {
            Memory::Global(region) if let Some((stride, run)) = self.stride.zip(self.lanes.run()) => {
                region.store_row(self.first + offset, stride, SIZE, &values[run]).or_bug(CHECKED);
            }
            Memory::Shared if let Some((_, run)) = self.stride.zip(self.lanes.run()).filter(|it| it.0 == SIZE) => {
                let bytes = &mut shared[self.first as u32 as usize..][..run.len() * SIZE as usize];
                for (&bits, element) in values[run].iter().zip(bytes.chunks_exact_mut(SIZE as usize)) {
                    store_shared::<SIZE>(element, 0, bits);
                }
            }
            Memory::Global(region) => self
                .scatter(addresses, values, |address, bits| region.store(address + offset, SIZE, bits).or_bug(CHECKED)),
            Memory::Shared => {
                self.scatter(addresses, values, |address, bits| store_shared::<SIZE>(shared, address + offset, bits))
            }
            Memory::Private => match self.common.and_then(|address| private.field((address + offset) as u32, SIZE)) {
                Some(field) => private.store_row(self.lanes, field, values),
                None => self.lanes.each(values.len(), |lane| {
                    private.store(lane, (addresses[lane] + offset) as u32, SIZE, values[lane])
                }),
            },
        }
    }

    #[inline(always)]
    fn scatter(&self, addresses: &[u64], values: &[u64], mut store: impl FnMut(u64, u64)) {
        let addresses = &addresses[..values.len()];
        match self.common {
            Some(address) => store(address, values[self.lanes.0.ilog2() as usize]),
            None => self.lanes.each(values.len(), |lane| store(addresses[lane], values[lane])),
        }
    }
}

#[inline(always)]
fn load_shared<const SIZE: u32>(shared: &[u8], address: u64) -> u64 {
    let (mut bytes, start) = ([0; 8], address as u32 as usize);
    bytes[..SIZE as usize].copy_from_slice(&shared[start..start + SIZE as usize]);
    u64::from_le_bytes(bytes)
}

#[inline(always)]
fn store_shared<const SIZE: u32>(shared: &mut [u8], address: u64, bits: u64) {
    let start = address as u32 as usize;
    shared[start..start + SIZE as usize].copy_from_slice(&bits.to_le_bytes()[..SIZE as usize]);
}
