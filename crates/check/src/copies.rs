//! Asynchronous copies and products. The interpreter makes them at once, so the bytes that a GPU might not have written or read
//! yet are noted here.

use std::ops::Range;

use crosswarp_interp::{Event, Lanes};
use crosswarp_ir::{Order, Queue, Space};
use rustc_hash::FxHashMap;

use crate::accesses::Accesses;
use crate::report::{Report, Step, step};
use crate::{Action, ByteSet, Kind};

const STORES: usize = Queue::Stores as usize;
const PRODUCTS: usize = Queue::Products as usize;

/// The copies of a group that have not been waited for.
#[derive(Default)]
pub struct Copies {
    in_flight: ByteSet,
    /// The shared memory that they have yet to read.
    sources: ByteSet,
    threads: FxHashMap<u32, Thread>,
    /// By the shared address of the barrier that they complete on.
    signalling: FxHashMap<u64, Vec<Piece>>,
    /// The arguments of each copy that the whole group makes, as the first thread gave them.
    of_group: Vec<([u64; 4], Step)>,
}

#[derive(Default)]
struct Thread {
    /// What its accesses are now a part of.
    making: Option<Form>,
    /// That of stores also holds the work that is in no queue yet.
    queues: [Sets; 3],
    /// For the first thread of a subgroup, the numbers of the registers that its products fill, with their sets.
    filling: Vec<(u64, u64, Step)>,
    group_copies: usize,
}

#[derive(Default)]
struct Sets {
    pieces: Vec<Piece>,
    committed: u64,
}

impl Sets {
    fn add(&mut self, range: Range<u64>, step: Step, form: Form) {
        let follows = |last: &&mut Piece| {
            (last.range.end, last.step.1, last.form, last.set) == (range.start, step.1, form, self.committed)
        };
        // A copy's loads and stores take turns.
        match self.pieces.iter_mut().rev().take(2).find(follows) {
            Some(last) => last.range.end = range.end,
            None => self.pieces.push(Piece { range, step, form, set: self.committed }),
        }
    }

    fn take_bulk(&mut self) -> Vec<Piece> {
        self.pieces.extract_if(.., |piece| piece.form == Form::Bulk).collect()
    }

    fn wait(&mut self, pending: u64) -> impl Iterator<Item = Piece> {
        let end = self.committed.saturating_sub(pending);
        self.pieces.extract_if(.., move |piece| piece.set < end)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Small,
    Bulk,
    OfGroup,
    Product,
}

#[derive(Clone)]
pub struct Piece {
    pub range: Range<u64>,
    pub step: Step,
    pub form: Form,
    set: u64,
}

fn threads(event: &Event, lanes: Lanes) -> impl Iterator<Item = (usize, u32)> {
    lanes.into_iter().map(|lane| (lane, event.subgroup.first_thread + lane as u32))
}

impl Copies {
    /// Notes the accesses that belong to a copy. Gives the lanes that meet an earlier copy, and where.
    #[inline]
    pub fn access(&mut self, accesses: &Accesses<'_>) -> Vec<(usize, Piece, u64)> {
        let (mut early, is_small) = (Vec::new(), accesses.access.order == Order::Asynchronous);
        if self.threads.is_empty() && !is_small || accesses.access.space == Space::Private {
            return early;
        }
        for (lane, number) in threads(accesses.event, accesses.lanes) {
            let range = accesses.bytes(lane);
            let making = is_small.then_some(Form::Small).or_else(|| self.threads.get(&number)?.making);
            let is_read = accesses.action == Action::Read;
            // A tensor copy rounds its elements where it has put them.
            let is_own = |piece: &Piece| piece.form == Form::Bulk && piece.range.contains(&range.start);
            if is_read
                && making == Some(Form::Bulk)
                && self.in_flight.contains(range.start)
                && self.threads[&number].queues[STORES].pieces.iter().rev().any(is_own)
            {
                continue;
            }
            let mut meet = |set: &ByteSet, action| {
                early.extend(
                    set.first_in(range.clone()).and_then(|at| Some((lane, self.piece_at(at, action)?.clone(), at))),
                );
            };
            if is_read || making.is_none() {
                meet(&self.in_flight, Action::Write);
            }
            if !is_read {
                meet(&self.sources, Action::Read);
            }
            if let Some(form) = making
                && (accesses.action == Action::Write || is_read && accesses.space(lane) == Space::Shared)
            {
                if is_read { &mut self.sources } else { &mut self.in_flight }.insert(range.clone());
                let step = step(accesses.event, lane, accesses.action);
                self.threads.entry(number).or_default().queues[STORES].add(range, step, form);
            }
        }
        early
    }

    #[cold]
    fn piece_at(&self, address: u64, action: Action) -> Option<&Piece> {
        let sets = self.threads.values().flat_map(|thread| &thread.queues);
        let mut pieces = sets.flat_map(|sets| &sets.pieces).chain(self.signalling.values().flatten());
        pieces.find(|piece| piece.step.1 == action && piece.range.contains(&address))
    }

    fn complete(&mut self, piece: &Piece) {
        if piece.step.1 == Action::Read { &mut self.sources } else { &mut self.in_flight }.remove(piece.range.clone());
    }

    pub fn begin(&mut self, event: &Event, form: Form) {
        threads(event, event.lanes).for_each(|(_, number)| self.threads.entry(number).or_default().making = Some(form));
    }

    pub fn begin_together(&mut self, event: &Event, args: [&[u64]; 4], report: &mut Report) {
        self.begin(event, Form::OfGroup);
        for (lane, number) in threads(event, event.lanes) {
            let (own, count) = (
                (args.map(|row| row[lane]), step(event, lane, Action::Use)),
                &mut self.threads.entry(number).or_default().group_copies,
            );
            match self.of_group.get(*count) {
                Some(&(first, by)) if first != own.0 => report.add(Kind::BarrierDivergence, own.1, Some(by), || {
                    ("the threads of a group give different arguments to a copy that they make together".into(), None)
                }),
                Some(_) => {}
                None => self.of_group.push(own),
            }
            *count += 1;
        }
    }

    pub fn commit(&mut self, event: &Event, queue: usize) {
        for (_, number) in threads(event, event.lanes) {
            let thread = self.threads.entry(number).or_default();
            thread.making = None;
            thread.queues[queue].committed += 1;
        }
    }

    /// Gives the pieces that arrive.
    pub fn wait(&mut self, event: &Event, queue: usize, pending_sets: u64) -> Vec<Piece> {
        let mut arrived = Vec::new();
        for (_, number) in threads(event, event.lanes) {
            let Some(Thread { queues, filling, .. }) = self.threads.get_mut(&number) else { continue };
            arrived.extend(queues[queue].wait(pending_sets));
            if queue == PRODUCTS {
                filling.retain(|&(_, set, _)| set + pending_sets >= queues[PRODUCTS].committed);
            }
        }
        arrived.iter().for_each(|piece| self.complete(piece));
        arrived
    }

    /// Only reads stay under way, since programs rarely wait for what such work writes.
    pub fn enqueue(&mut self, event: &Event, queue: usize) {
        let form = if queue == PRODUCTS { Form::Product } else { Form::Bulk };
        for (_, number) in threads(event, event.lanes) {
            let Thread { making, queues, .. } = self.threads.entry(number).or_default();
            *making = None;
            for Piece { range, step, .. } in queues[STORES].take_bulk() {
                if step.1 == Action::Read { queues[queue].add(range, step, form) } else { self.in_flight.remove(range) }
            }
        }
    }

    pub fn fill(&mut self, event: &Event, registers: u64) {
        let Thread { queues, filling, .. } = self.threads.entry(event.subgroup.first_thread).or_default();
        filling.retain(|&(number, ..)| number != registers);
        filling.push((registers, queues[PRODUCTS].committed, step(event, event.lanes.lowest(), Action::Write)));
    }

    pub fn use_registers(&self, event: &Event, lanes: Lanes, registers: u64, report: &mut Report) {
        let mut filling = self.threads.get(&event.subgroup.first_thread).into_iter().flat_map(|thread| &thread.filling);
        if let Some(&(.., product)) = filling.find(|&&(number, ..)| number == registers && !lanes.is_empty()) {
            let describe = || ("a sum is used with no wait for the asynchronous product that makes it".into(), None);
            report.add(Kind::MissingWait, step(event, lanes.lowest(), Action::Use), Some(product), describe);
        }
    }

    pub fn complete_on(&mut self, event: &Event, barriers: &[u64]) {
        for (lane, number) in threads(event, event.lanes) {
            let thread = self.threads.entry(number).or_default();
            thread.making = None;
            self.signalling.entry(barriers[lane]).or_default().extend(thread.queues[STORES].take_bulk());
        }
    }

    pub fn pass(&mut self, barrier: u64) {
        self.signalling.remove(&barrier).into_iter().flatten().for_each(|piece| self.complete(&piece));
    }

    /// The group has ended.
    pub fn end(&self, report: &mut Report) {
        let unawaited = self
            .threads
            .values()
            .flat_map(|thread| &thread.queues[STORES].pieces)
            .filter(|it| it.form == Form::OfGroup);
        if let Some(piece) = unawaited.min_by_key(|piece| piece.step.0.thread) {
            report
                .add(Kind::MissingWait, piece.step, None, || ("a group ends with no wait for this copy".into(), None));
        }
    }
}
