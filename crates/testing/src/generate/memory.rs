//! Accesses that need no other thread: to inputs, to a thread's own cells, and atomics whose order does not matter.

use crosswarp_ir::{
    Access, AtomicOp, Convert, IntOp, Op, Order, Rounding, Scope, Service, Space, Special, Type, Value, Values,
};

use super::plan::{ALIGN, Base, Cells, Layout, Region, Totals};
use super::values::Spread;
use super::{Feature, Generator};

/// An address, and how many bytes from it on may be accessed. Both are multiples of the alignment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub space: Space,
    pub address: Value,
    pub bytes: u32,
}

/// Statements.
impl Generator<'_, '_> {
    pub(super) fn declare_private(&mut self) {
        if !self.plan.has(Feature::Private) {
            return;
        }
        for _ in 0..self.rng.u32(1..3) {
            let (cell_bytes, rows) = (self.plan.cell_bytes(&mut self.rng), self.rng.u32(1..5));
            let base = Base::Slot(self.b.add_slot("cells", cell_bytes * rows, ALIGN));
            let region = Region { base, space: Space::Private, bytes: cell_bytes * rows };
            let cells = Cells { region, cell_bytes, rows, layout: Layout::Alone };
            self.fill(cells);
            self.owned.push(cells);
        }
    }

    /// Gives all of the thread's cells a value.
    pub(super) fn fill(&mut self, cells: Cells) {
        for row in 0..cells.rows {
            let thread = self.thread();
            let place = self.cell(cells, thread, self.b.number(Type::I32, row));
            let access = self.whole_access(place);
            let elements = self.elements(access);
            self.b.store(access, true, place.address, &elements);
        }
    }

    /// Lanes whose predicate is false may be out of bounds.
    pub(super) fn read_input(&mut self) {
        let (b, region, ty) = (self.b, self.pick(&self.plan.inputs), self.any_type());
        let count = self.pick(&[1, 1, 1, 1, 2, 3, 4, (16 / ty.bytes()) as u8]);
        let mut access =
            Access { count, order: self.pick(&[Order::Plain, Order::Invariant]), ..Access::new(Space::Global, ty) };
        let length = region.bytes / access.bytes();
        let (index, predicate) = if self.rng.bool() {
            (self.index(length), self.predicate())
        } else {
            let index = b.sub(self.pattern().0, self.rng.u32(..3));
            (index, b.lt_u(index, length))
        };
        let mut place = self.element(region, index, access.bytes());
        if count.is_power_of_two() && self.rng.bool() {
            access.align = access.bytes().min(ALIGN) as u8;
        }
        place = self.perhaps_generic(place);
        self.load(Access { space: place.space, ..access }, predicate, place.address);
    }

    pub(super) fn access_own_cell(&mut self) {
        let place = self.own_cell();
        let (mut access, address) = self.part_of(place);
        if self.one_in(8) {
            access.order = Order::Volatile;
        }
        let predicate = self.predicate();
        let address = self.spoil_unless(predicate, address);
        if self.rng.bool() {
            self.load(access, predicate, address);
        } else {
            let elements = self.elements(access);
            self.b.store(access, predicate, address, &elements);
        }
    }

    pub(super) fn atomic_on_own_cell(&mut self) {
        use AtomicOp::*;
        let (b, place) = (self.b, self.own_cell());
        let plain = Access::new(place.space, self.type_within(place.bytes));
        let op = match plain.ty.is_float() {
            true => self.pick(&[Exchange, CompareExchange, FloatAdd, FloatAddFlush, FloatMin, FloatMax]),
            false => {
                self.pick(&[Exchange, CompareExchange, Add, And, Or, Xor, MinS, MinU, MaxS, MaxU, Increment, Decrement])
            }
        };
        let mut operands = self.elements(plain);
        if op == CompareExchange {
            let current = self.canonical(b.load(plain, true, place.address)[0]);
            operands.insert(0, b.select(self.condition(Spread::Any), current, self.elements(plain)[0]));
        }
        let predicate = self.predicate();
        let old = b.atomic(op, self.atomic_access(plain), predicate, place.address, &operands);
        self.consume(b.select(predicate, old, operands[0]));
        if plain.ty.is_float() {
            b.store(plain, true, place.address, &[self.canonical(b.load(plain, true, place.address)[0])]);
        }
    }

    pub(super) fn add_to_total(&mut self) {
        let (b, Totals { region, op, ty }) = (self.b, self.pick(&self.plan.totals));
        let operand = match op {
            // Sums of small whole numbers are exact.
            AtomicOp::FloatAdd | AtomicOp::FloatAddFlush => {
                b.convert(Convert::UnsignedToFloat(Rounding::Nearest), self.below(4, Spread::Any), ty)
            }
            AtomicOp::Increment | AtomicOp::Decrement => b.constant(ty, 100),
            _ => self.value(ty),
        };
        let index = self.index(region.bytes / ty.bytes());
        let place = self.element(region, index, ty.bytes());
        let place = self.perhaps_generic(place);
        let access = self.atomic_access(Access::new(place.space, ty));
        b.atomic(op, access, self.predicate(), place.address, &[operand]);
        if self.one_in(4) {
            let scope = self.pick(&[Scope::Subgroup, Scope::Group, Scope::Device]);
            b.emit(Op::Fence(self.pick(&[Order::AcquireRelease, Order::Sequential]), scope), &[], &[]);
        }
    }

    /// Prints two numbers from the heap.
    pub(super) fn service(&mut self) {
        let (b, Some(format)) = (self.b, self.plan.format) else { return };
        let predicate = b.and(self.condition(Spread::Any), self.condition(Spread::Any));
        let values = b.service(Service::Allocate, predicate, &[b.constant(Type::I64, 8)])[0];
        let pair = Access { count: 2, ..Access::new(Space::Generic, Type::I32) };
        b.store(pair, predicate, values, &self.elements(pair));
        let count = b.service(Service::Print, predicate, &[self.start(format), values])[0];
        self.observe(b.select(predicate, count, 0));
        b.service(Service::Free, predicate, &[values]);
    }

    pub(super) fn write_results(&mut self) {
        for (row, (var, _)) in (1..).zip(self.vars.clone()) {
            self.write_result(row, self.b.get(var));
        }
        self.write_digest();
    }

    pub(super) fn write_digest(&mut self) {
        self.write_result(0, self.b.get(self.digest));
    }

    fn write_result(&mut self, row: u32, value: Value) {
        let (b, Some(results)) = (self.b, self.plan.results) else { return };
        let thread = b.special(Special::ThreadIndex);
        let place = self.cell(results, thread, b.number(Type::I32, row));
        let value = if b.ty(value) == Type::I1 { b.resize_u(value, Type::I32) } else { self.canonical(value) };
        b.store(Access::new(place.space, b.ty(value)), true, place.address, &[value]);
    }
}

/// Accesses.
impl Generator<'_, '_> {
    pub(super) fn input(&mut self, ty: Type, spread: Spread) -> Value {
        let region = self.pick(&self.plan.inputs);
        let length = region.bytes / ty.bytes();
        let index = match spread {
            Spread::Uniform => self.b.int(IntOp::RemU, self.b.add(self.group(), self.rng.u32(..)), length),
            Spread::Any => self.index(length),
        };
        self.b.load(Access::new(Space::Global, ty), true, self.element(region, index, ty.bytes()).address)[0]
    }

    pub(super) fn load(&mut self, access: Access, predicate: Value, address: Value) {
        for element in self.b.load(access, predicate, address) {
            self.consume(self.b.select(predicate, element, 0));
        }
    }

    pub(super) fn elements(&mut self, access: Access) -> Values {
        let element = |this: &mut Self| {
            let value = this.value(access.ty);
            this.canonical(value)
        };
        (0..access.count).map(|_| element(self)).collect()
    }

    pub(super) fn predicate(&mut self) -> Value {
        if self.one_in(3) { self.condition(Spread::Any) } else { self.b.constant(Type::I1, 1) }
    }

    /// Now and then, an address that would fault where the predicate is false.
    fn spoil_unless(&mut self, predicate: Value, address: Value) -> Value {
        if self.one_in(3) { self.b.select(predicate, address, self.pick(&[-1, 0x7000_0001])) } else { address }
    }

    pub(super) fn atomic_access(&mut self, plain: Access) -> Access {
        use Order::*;
        let order = self.pick(&[Relaxed, Relaxed, Acquire, Release, AcquireRelease, Sequential]);
        let scope = if plain.space == Space::Shared && self.rng.bool() { Scope::Group } else { Scope::Device };
        Access { order, scope, ..plain }
    }

    pub(super) fn type_within(&mut self, bytes: u32) -> Type {
        let fitting: Vec<Type> = self.plan.types.iter().copied().filter(|ty| ty.bytes() <= bytes).collect();
        self.pick(&fitting)
    }

    pub(super) fn whole_access(&mut self, place: Place) -> Access {
        let fitting = |ty: &Type| (1..=Access::MAX_COUNT.into()).contains(&(place.bytes / ty.bytes()));
        let ty = self.pick(&self.plan.types.iter().copied().filter(fitting).collect::<Vec<_>>());
        let align = self.pick(&[ty.bytes(), place.bytes.min(ALIGN)]) as u8;
        Access { count: (place.bytes / ty.bytes()) as u8, align, ..Access::new(place.space, ty) }
    }

    /// All of the place, or one element of it, which may be unaligned.
    pub(super) fn part_of(&mut self, place: Place) -> (Access, Value) {
        if !self.one_in(3) {
            return (self.whole_access(place), place.address);
        }
        let mut access = Access::new(place.space, self.type_within(place.bytes));
        if self.one_in(4) {
            access.align = 1;
        }
        let offset = self.rng.u32(..=place.bytes - access.bytes());
        (access, self.b.add(place.address, offset - offset % u32::from(access.align)))
    }
}

/// Addresses.
impl Generator<'_, '_> {
    /// One of the thread's cells, or one of two as a condition decides.
    pub(super) fn own_cell(&mut self) -> Place {
        let (b, first) = (self.b, self.some_own_cell());
        if self.one_in(4) {
            let second = self.some_own_cell();
            let (first, second) = match first.space == second.space {
                true => (first, second),
                false if self.plan.has(Feature::Generic) => (self.generic(first), self.generic(second)),
                false => return first,
            };
            let address = b.select(self.condition(Spread::Any), first.address, second.address);
            return Place { address, bytes: first.bytes.min(second.bytes), ..first };
        }
        self.perhaps_generic(first)
    }

    fn some_own_cell(&mut self) -> Place {
        let cells = self.owned[self.rng.usize(..self.owned.len())];
        let (thread, row) = (self.thread(), self.row(cells));
        self.cell(cells, thread, row)
    }

    pub(super) fn row(&mut self, cells: Cells) -> Value {
        match self.rng.u32(..4) {
            0 => self.below(cells.rows, Spread::Uniform),
            1 => self.index(cells.rows),
            _ => self.b.number(Type::I32, self.rng.u32(..cells.rows)),
        }
    }

    /// A cell of a thread of this group.
    pub(super) fn cell(&mut self, cells: Cells, thread: Value, row: Value) -> Place {
        let (b, threads) = (self.b, self.plan.threads);
        let column = match cells.layout {
            Layout::Alone => return self.element(cells.region, row, cells.cell_bytes),
            Layout::Contiguous | Layout::Strided => thread,
            Layout::Reversed => b.sub(b.number(Type::I32, threads - 1), thread),
            Layout::Rotated(by) => b.int(IntOp::RemU, b.add(thread, by), threads),
        };
        let (column, columns) = match cells.region.space {
            Space::Shared => (column, threads),
            _ => (b.add(b.mul(self.group(), threads), column), self.plan.groups * threads),
        };
        let index = match cells.layout {
            Layout::Strided => b.add(b.mul(column, cells.rows), row),
            _ => b.add(b.mul(row, columns), column),
        };
        self.element(cells.region, index, cells.cell_bytes)
    }

    /// Scales the index before or after widening it, as compilers do.
    pub(super) fn element(&mut self, region: Region, index: Value, bytes: u32) -> Place {
        let (b, ty) = (self.b, region.space.address_type());
        let shifts = bytes.is_power_of_two() && self.rng.bool();
        let scale = |index| if shifts { b.shl(index, bytes.ilog2()) } else { b.mul(index, bytes) };
        let offset = match self.rng.u32(..3) {
            0 => b.resize_u(scale(index), ty),
            1 => scale(b.resize_u(index, ty)),
            _ => scale(b.resize_s(index, ty)),
        };
        Place { space: region.space, address: b.add(self.start(region), offset), bytes }
    }

    pub(super) fn start(&self, region: Region) -> Value {
        match region.base {
            Base::Param(index) => self.b.param(index),
            Base::Global(global) => self.b.pure(Op::GlobalAddress(global), &[], region.space.address_type()),
            Base::Slot(slot) => self.b.slot_address(slot),
        }
    }

    pub(super) fn generic(&self, place: Place) -> Place {
        Place { space: Space::Generic, address: self.b.to_generic(place.space, place.address), ..place }
    }

    pub(super) fn perhaps_generic(&mut self, place: Place) -> Place {
        if self.plan.has(Feature::Generic) && self.rng.bool() { self.generic(place) } else { place }
    }

    /// An `i32` below `length`: a pattern, clamped or wrapped if it could go beyond.
    pub(super) fn index(&mut self, length: u32) -> Value {
        let (b, (index, most)) = (self.b, self.pattern());
        match self.rng.u32(..4) {
            0 if most < 1 << 30 => b.min_s(b.max_s(b.sub(index, self.rng.u32(1..4)), 0), length - 1),
            _ if most < length => index,
            1 => b.min_u(index, length - 1),
            2 => b.and(index, (1u32 << length.ilog2()) - 1),
            _ => b.int(IntOp::RemU, index, length),
        }
    }

    /// An index as kernels compute them, with the most that it can be.
    fn pattern(&mut self) -> (Value, u32) {
        let (b, (number, most), small) = (self.b, self.thread_number(), self.rng.u32(1..6));
        match self.rng.u32(..12) {
            0 => (self.value(Type::I32), u32::MAX),
            1 => (self.below(small * 8, Spread::Uniform), small * 8 - 1),
            2 => (b.mul(number, small), most * small),
            3 => (b.sub(b.number(Type::I32, most), number), most),
            4 => (b.int(IntOp::DivU, number, small), most / small),
            5 => (b.xor(number, small), most | 7),
            6 => (b.add(number, self.below(small * 8, Spread::Uniform)), most + small * 8 - 1),
            7 | 8 if let Some((iteration, iterations)) = self.counter(Spread::Any) => {
                let step = self.pick(&[1, most + 1]);
                (b.add(b.mul(iteration, step), number), iterations * step + most)
            }
            9 => (b.add(number, small), most + small),
            _ => (number, most),
        }
    }
}
