//! The loops of [strips](crate::plan::strips), and the buffers of what enters and leaves them.

use std::collections::hash_map::Entry;

use crosswarp_ir::{Def, OrBug, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arithmetic::{self, Arg};
use super::counted::Counted;
use super::text::{Reg, Ty};
use super::values::Values;
use super::window::merge;
use crate::plan::permutations::{Image, Scatter};
use crate::plan::strips::{Lifetime, Strip};

#[derive(Default)]
pub struct Buffers {
    held: FxHashMap<Value, (Reg, Owner)>,
    images: FxHashMap<Image, Reg>,
    /// By their size.
    free: FxHashMap<usize, Vec<Reg>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// The memory goes back to `free`.
    Pool,
    /// The value keeps it, in all the blocks of the unit.
    Value,
    /// It is a part of the frame, or of shared memory.
    Other,
}

impl Values<'_> {
    /// A mask is stored as words.
    fn stored_ty(&self, value: Value, lanes: u32) -> Ty {
        let ty = self.function.ty(value);
        Ty::of(if ty == Type::I1 { Type::I32 } else { ty }).times(lanes)
    }

    fn store_lanes(&self, reg: Reg, pointer: Reg) {
        self.w.store(if reg.ty.bits() == 1 { self.w.words(reg) } else { reg }, pointer);
    }

    fn load_lanes(&self, value: Value, lanes: u32, pointer: Reg) -> Reg {
        let stored = self.w.load(self.stored_ty(value, lanes), pointer);
        if self.function.ty(value) == Type::I1 { self.w.mask_of(stored) } else { stored }
    }

    /// A value that lives in the frame is used there, if it has the same form.
    fn in_place(&self, value: Value) -> Option<Reg> {
        self.in_frame(value).filter(|_| self.ty(value) == self.stored_ty(value, self.lanes))
    }

    /// Gives the value memory, for the caller to fill and then [`Values::settle`].
    pub fn allocate(&self, value: Value, lifetime: Lifetime) -> Reg {
        let (mut buffers, bytes) = (self.buffers.borrow_mut(), self.stored_ty(value, self.lanes).bytes());
        let place = match self.in_place(value) {
            Some(home) => (home, Owner::Other),
            None if lifetime == Lifetime::Lasting && !self.has_slot(value) => (self.w.buffer(bytes), Owner::Value),
            None => (buffers.free.entry(bytes).or_default().pop().unwrap_or_else(|| self.w.buffer(bytes)), Owner::Pool),
        };
        buffers.held.insert(value, place);
        place.0
    }

    /// Copies the value to where later yields look for it, if that is not its buffer.
    pub fn settle(&self, value: Value) {
        if self.has_slot(value) && self.in_place(value).is_none() {
            self.define(value, self.buffered(value).or_bug("the value has been given a buffer"));
        }
    }

    pub fn borrow(&self, value: Value, memory: Reg) {
        self.buffers.borrow_mut().held.insert(value, (memory, Owner::Other));
    }

    pub fn put(&self, value: Value, reg: Reg, lifetime: Lifetime) {
        self.store_lanes(
            if reg.ty.lanes.is_none() { self.w.splat(reg, self.lanes) } else { reg },
            self.allocate(value, lifetime),
        );
        self.settle(value);
    }

    pub fn buffer(&self, value: Value) {
        if self.buffer_of(value).is_none() {
            let reg = self.in_place(value).is_none().then(|| self.vector(value));
            let pointer = self.allocate(value, Lifetime::Block);
            reg.into_iter().for_each(|reg| self.store_lanes(reg, pointer));
        }
        self.forget(value);
    }

    pub fn release(&self, value: Value) {
        let Buffers { held, free, .. } = &mut *self.buffers.borrow_mut();
        if let Entry::Occupied(entry) = held.entry(value)
            && entry.get().1 != Owner::Value
            && let (pointer, Owner::Pool) = entry.remove()
        {
            free.entry(self.stored_ty(value, self.lanes).bytes()).or_default().push(pointer);
        }
    }

    pub fn buffer_of(&self, value: Value) -> Option<Reg> {
        self.buffers.borrow().held.get(&value).map(|&(pointer, _)| pointer)
    }

    pub fn buffered(&self, value: Value) -> Option<Reg> {
        Some(self.load_lanes(value, self.lanes, self.buffer_of(value)?))
    }

    pub fn image(&self, image: Image) -> Reg {
        let Buffers { images, free, .. } = &mut *self.buffers.borrow_mut();
        let allocate = || free.entry(image.bytes).or_default().pop().unwrap_or_else(|| self.w.buffer(image.bytes));
        *images.entry(image).or_insert_with(allocate)
    }

    pub fn discard(&self, image: Image) {
        let Buffers { images, free, .. } = &mut *self.buffers.borrow_mut();
        free.entry(image.bytes).or_default().extend(images.remove(&image));
    }

    pub fn strip(&self, &Strip { ref insts, lanes, ref outputs, ref scatters }: &Strip) {
        let (w, function) = (self.w, self.function);
        let each = Counted::open(w, Ty::I64.constant(0));
        let part = |value, pointer| w.index(pointer, each.counter, self.stored_ty(value, 1).bytes() as u64);
        let read = |value| match function.def(value) {
            Def::Uninit => Ty::of(function.ty(value)).times(lanes).constant(0),
            _ if self.is_uniform(value) => w.splat(self.scalar(value), lanes),
            _ => {
                self.load_lanes(value, lanes, part(value, self.buffer_of(value).or_bug("a strip's input has a buffer")))
            }
        };
        let (mut regs, mut scatters) = (FxHashMap::<Value, Reg>::default(), scatters.iter().collect_vec());
        for inst in insts.iter().map(|&inst| &function.insts[inst]) {
            let arg = |(index, &value): (usize, &Value)| {
                let is_uniform_choice = self.is_uniform_choice(inst.op, index, value);
                let reg = if is_uniform_choice {
                    self.scalar(value)
                } else {
                    *regs.entry(value).or_insert_with(|| read(value))
                };
                Arg::of(function, value, reg)
            };
            let args = inst.args.iter().enumerate().map(arg).collect_vec();
            let (result, reg) = (inst.result(), arithmetic::pure(w, w.machine, inst.op, &args));
            regs.insert(result, reg);
            if let Some(&lifetime) = outputs.get(&result) {
                self.store_lanes(reg, part(result, self.allocate(result, lifetime)));
            }
            for ready in scatters.extract_if(.., |it| it.sources.iter().all(|(value, _)| regs.contains_key(value))) {
                self.scatter(ready, each.counter, |value| regs[&value]);
            }
        }
        for rest in scatters {
            self.scatter(rest, each.counter, |value| *regs.entry(value).or_insert_with(|| read(value)));
        }
        each.close(w, lanes, Ty::I64.constant(self.lanes.into()));
        let results = insts.iter().map(|&inst| function.insts[inst].result());
        results.filter(|result| outputs.contains_key(result)).for_each(|result| self.settle(result));
    }

    fn scatter(
        &self,
        &Scatter { image, ref sources, ref starts }: &Scatter,
        first_lane: Reg,
        mut reg_of: impl FnMut(Value) -> Reg,
    ) {
        let (w, lanes) = (self.w, self.lanes as usize / starts.len());
        let lanes_of = |value| sources.iter().map(|&(of, lane)| (of == value).then_some(lane)).collect();
        let register =
            merge(w, sources.iter().map(|&(value, _)| value).unique().map(|value| (reg_of(value), lanes_of(value))));
        // Distances from the first iteration's place are mostly the same for all of a strip's stores.
        let distances =
            starts.iter().flat_map(|&start| std::iter::repeat_n(i64::from(start) - i64::from(starts[0]), lanes));
        let distance = w.load_invariant(Ty::I32, w.index(w.table(Ty::I32, distances), first_lane, 4));
        let size = register.ty.scalar().bytes();
        w.store(register, w.offset(w.index(self.image(image), distance, size as u64), starts[0] as usize * size));
    }
}
