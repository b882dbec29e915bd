//! Statements that fault.
//!
//! All of a kernel's faults are in one thread, so the first in its program order is the one that a device must report.

use crosswarp_ir::{Access, AtomicOp, Space, Special, Trap, Type, Value};

use super::Generator;
use super::memory::Place;
use super::values::Spread;

/// Farther than any memory reaches, but still near its buffer.
const FAR: u32 = 1 << 20;

impl Generator<'_, '_> {
    pub(super) fn fault(&mut self) {
        let b = self.b;
        let mut is_due = b.eq(self.grid_index(), self.faulting_thread());
        if self.one_in(3) {
            is_due = b.and(is_due, self.condition(Spread::Any));
        }
        match self.rng.u32(..8) {
            0 => {
                let detail = b.resize_u(self.value(Type::I32), Type::I64);
                b.trap(self.pick(&[Trap::Abort, Trap::Unreachable, Trap::DivisionByZero]), is_due, detail);
            }
            1 if let Some(constants) = self.plan.constants => {
                let index = self.index(constants.bytes / 4);
                let place = self.element(constants, index, 4);
                let place = self.perhaps_generic(place);
                self.write(Access::new(place.space, Type::I32), is_due, place.address);
            }
            1..=4 => self.run_off_input(),
            _ => {
                let place = self.own_cell();
                self.miss_cell(place, is_due);
            }
        }
    }

    /// The first or the last, so that an affine index can fault there alone.
    fn faulting_thread(&self) -> u32 {
        if self.plan.recipe.seed.is_multiple_of(2) { 0 } else { self.plan.groups * self.plan.threads - 1 }
    }

    fn grid_index(&self) -> Value {
        self.b.add(self.b.mul(self.group(), self.plan.threads), self.b.special(Special::ThreadIndex))
    }

    /// Neighbouring threads read neighbouring elements, and the faulting one reads just outside. In a loop, they move
    /// towards that edge with each iteration.
    fn run_off_input(&mut self) {
        let (b, region, threads) = (self.b, self.plan.inputs[1], self.plan.groups * self.plan.threads);
        let counter = self.counter(Spread::Any);
        let ty = self.type_within((region.bytes / (threads + super::control::MAX_ITERATIONS)).max(4));
        let steps_left = counter.map_or(b.number(Type::I32, 0), |(done, _)| b.sub(b.number(Type::I32, 1), done));
        let predicate = counter.map_or(b.number(Type::I1, true), |(done, _)| b.le_u(done, 1));
        let index = match self.faulting_thread() {
            0 => b.add(b.sub(self.grid_index(), 1), steps_left),
            last => b.sub(b.add(self.grid_index(), region.bytes / ty.bytes() - last), steps_left),
        };
        let address = b.add(self.start(region), b.mul(b.resize_s(index, Type::I64), ty.bytes()));
        self.load(Access::new(Space::Global, ty), predicate, address);
    }

    /// An access to the thread's own cell that goes far out of bounds, or is misaligned.
    fn miss_cell(&mut self, place: Place, is_due: Value) {
        let (b, access) = (self.b, self.whole_access(place));
        let error = if access.align > 1 && self.rng.bool() { u32::from(access.align) / 2 } else { FAR };
        let address = b.select(is_due, b.add(place.address, error), place.address);
        let predicate = self.predicate();
        if self.rng.bool() { self.load(access, predicate, address) } else { self.write(access, predicate, address) }
    }

    fn write(&mut self, access: Access, predicate: Value, address: Value) {
        let elements = self.elements(access);
        if access.count == 1 && self.one_in(3) {
            self.b.atomic(AtomicOp::Exchange, self.atomic_access(access), predicate, address, &elements);
        } else {
            self.b.store(access, predicate, address, &elements);
        }
    }
}
