//! The function of one unit: its blocks, their instructions, and the extra copies of its versioned loops.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::rc::Rc;

use crosswarp_ir::{
    Block, Edge, Function, Inst, InstData, IntCond, Op, SecondaryMap, Space, Terminator, Type, Value, View, bug,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{self, Arg};
use super::located::Places;
use super::ops::*;
use super::preheader::{self, Preheader};
use super::prologue::Prologue;
use super::routines::Routines;
use super::text::{Label, Reg, Ty, Writer};
use super::values::Values;
use super::{FRAME, GROUP, GROUP_X, MEMBER, RESUME, STATE, VECTOR, WORKER, exchange, memory, moves, row};
use crate::abi::{Bounds, Header, ROW_BYTES, VectorState};
use crate::plan::Plan;
use crate::plan::schedule::Step;
use crate::plan::units::Unit;
use crate::plan::versioning::VersionedLoop;

/// Writes the function that runs one vector through the unit, from [`RESUME`] on, and returns where it resumes next.
pub fn write(w: &Writer, routines: &Routines, plan: &Plan, unit: &Unit) {
    let layout = &plan.interface.group;
    let own =
        |start: usize, stride: usize| w.index(w.offset(GROUP, start), w.cast(ZExt, MEMBER, Ty::I64), stride as u64);
    w.define(STATE, format_args!("{Bitcast} {} to ptr", own(0, size_of::<VectorState>())));
    w.define(FRAME, format_args!("{Bitcast} {} to ptr", own(layout.frames, layout.frame_stride)));
    let values = Values::new(w, plan);
    let prologue = Prologue::write(&values, plan, unit);
    // Each copy of a loop defines its values again.
    unit.versioned.iter().flat_map(|of| of.values.iter().sorted()).for_each(|&value| _ = values.variable(value));
    let mut labels = SecondaryMap::new();
    unit.blocks.iter().for_each(|&block| labels[block] = w.label());
    let mut emitter = Emitter {
        shared: (w.offset(GROUP, layout.shared), prologue.shared_bytes),
        private: (own(layout.private, layout.private_stride), Ty::I32.constant(layout.private_bytes as i64)),
        preheaders: unit.versioned.iter().map(|of| (of.blocks[0], w.label())).collect(),
        unchecked: None,
        hoisted_bounds: FxHashMap::default(),
        batch_starts: FxHashMap::default(),
        passed: RefCell::default(),
        records: RefCell::default(),
        places: RefCell::default(),
        buffers: RefCell::default(),
        buffers_in_use: Cell::new(0),
        routines,
        stopping: w.label(),
        w,
        plan,
        values,
        labels,
        prologue,
    };

    let points = || (1..).zip(&plan.yields);
    let resumed = points().filter(|(_, point)| plan.unit_of[point.after] == unit.number);
    let resumed: FxHashMap<Block, _> =
        resumed.map(|(number, point)| (point.after, (number, point, w.label()))).collect();
    let yielding: FxHashMap<Block, _> = points().map(|(number, point)| (point.before, (number, point))).collect();
    let start = (unit.number == 0).then(|| (0, emitter.labels[Function::ENTRY]));
    let entries = resumed.values().map(|&(number, _, label)| (number, label)).sorted_by_key(|&(number, _)| number);
    let not_ready = w.label();
    w.switch(RESUME, start.into_iter().chain(entries), not_ready);
    w.start(not_ready);
    w.line(format_args!("ret {RESUME}"));
    w.start(emitter.stopping);
    emitter.leave(VectorState::ENDED);

    for block in &unit.blocks {
        if let Some(&(_, point, label)) = resumed.get(block) {
            w.start(label);
            emitter.resume(point);
        }
        emitter.block(*block);
        match yielding.get(block) {
            Some(&(number, point)) => emitter.suspend(point, number),
            None => emitter.terminator(*block),
        }
    }
    unit.versioned.iter().for_each(|of| emitter.unchecked_copies(of));
}

pub struct Emitter<'a> {
    pub w: &'a Writer,
    pub plan: &'a Plan,
    pub values: Values<'a>,
    pub labels: SecondaryMap<Block, Label>,
    prologue: Prologue,
    /// The preheader of each versioned loop, by its header.
    preheaders: FxHashMap<Block, Label>,
    /// The copy of a versioned loop that is being written.
    unchecked: Option<Unchecked<'a>>,
    /// The fields of [`Bounds`] that its preheader has read, by offset.
    hoisted_bounds: FxHashMap<usize, Reg>,
    /// A pointer to the lowest byte of each batch that has been checked.
    pub batch_starts: FxHashMap<usize, Reg>,
    /// The variable through which each block parameter is passed.
    passed: RefCell<FxHashMap<Value, Reg>>,
    /// The columns of the records that have been loaded: by batch, start and the bits of an element.
    pub records: RefCell<FxHashMap<(usize, u64, u32), Vec<Reg>>>,
    pub routines: &'a Routines,
    /// Those of the located accesses.
    pub places: RefCell<FxHashMap<Inst, Places>>,
    buffers: RefCell<Vec<Reg>>,
    pub buffers_in_use: Cell<usize>,
    /// The start and the size of each.
    shared: (Reg, Reg),
    private: (Reg, Reg),
    /// Where a vector goes when the launch is stopping.
    stopping: Label,
}

struct Unchecked<'a> {
    of: &'a VersionedLoop,
    preheader: Rc<Preheader<'a>>,
    /// The variable that counts the iterations since the preheader.
    iterations: Reg,
    /// The block with the loop's exit test and how often that will pass, if the loop is sure to end in this copy.
    trip_count: Option<(Block, Reg)>,
    /// The header of the copy with checks.
    checked: Label,
}

impl<'a> Emitter<'a> {
    fn block(&mut self, block: Block) {
        let (w, plan, function) = (self.w, self.plan, self.values.function);
        w.start(self.labels[block]);
        self.values.start_block();
        let params = function.blocks[block].params.iter().filter(|_| block != Function::ENTRY);
        self.buffers_in_use.set(0);
        for &param in params.filter(|&param| plan.demand.value(*param) && !plan.frame.fragments.contains(param)) {
            match plan.packs.around(param) {
                Some(members) if members[0] != param => {}
                Some(members) => {
                    self.values.define_pack(members, w.load(self.values.pack_ty(members), self.passed_in(param)))
                }
                None => self.values.define(param, w.load(self.values.kept_ty(param), self.passed_in(param))),
            }
        }
        if plan.polls(block) && !self.preheaders.contains_key(&block) {
            self.poll();
        }
        self.empty_caches(block);
        for &step in &plan.steps[block] {
            match step {
                Step::Check(index) => {
                    let (batch, check) = (&plan.demand.batches[index], plan.accesses.batches[index]);
                    let checked = self.checked_by_preheader(batch.first_load());
                    let check = || memory::check_batch(self, batch, check, &plan.prefetches[index]);
                    self.batch_starts.insert(index, checked.unwrap_or_else(check));
                }
                Step::Strip(index) => self.values.strip(&plan.strips[index]),
                Step::Buffer(value) => self.values.buffer(value),
                Step::Fill(inst, lifetime) => memory::fill(self, inst, lifetime),
                Step::Receive(inst, image, start, lifetime) => {
                    moves::receive(&self.values, image, start, &function.insts[inst].results, lifetime)
                }
                Step::Discard(image) => self.values.discard(image),
                Step::Release(value) => self.values.release(value),
                Step::Run(inst)
                    if let &[result] = &function.insts[inst].results[..]
                        && let Some(members) = plan.packs.around(result) =>
                {
                    if members.last() == Some(&result) {
                        self.values.compute_pack(members);
                    }
                }
                Step::Run(inst) => {
                    let results = function.insts[inst].results.iter().zip(self.instruction(inst));
                    results.for_each(|(&result, reg)| self.values.define(result, reg));
                }
            }
        }
    }

    fn instruction(&self, id: Inst) -> Vec<Reg> {
        let (w, values) = (self.w, &self.values);
        let inst = &values.function.insts[id];
        match inst.view() {
            View::Load(memory) | View::Store(memory) | View::Atomic(_, memory)
                if memory.access.space != Space::Generic =>
            {
                return memory::access(self, id, memory);
            }
            View::Service { service, predicate, args } => {
                let operands = args.iter().map(|&arg| values.vector(arg));
                self.call_host(self.plan.accesses.sites[&id], values.vector(predicate), &operands.collect_vec());
                return service.signature().1.map(|ty| self.host_result(0, ty)).into_iter().collect();
            }
            View::Trap { predicate, detail, .. } => {
                let is_fine = w.none(values.vector(predicate));
                self.trap_unless(is_fine, self.plan.accesses.sites[&id], predicate, || values.vector(detail));
            }
            View::Matrix { op, predicate, operands } => self.matrix(id, op, predicate, operands),
            View::Nullary(Op::Fence(_, scope) | Op::SpinHint(scope)) => memory::fence(w, scope),
            // The yield point that follows does the work, if any is needed.
            View::Nullary(Op::Yield | Op::Barrier) | View::NamedBarrier { .. } => {}
            _ => return vec![self.computed(inst)],
        }
        Vec::new()
    }

    pub fn trap_unless(&self, is_fine: Reg, site: usize, predicate: Value, detail: impl FnOnce() -> Reg) {
        let (fail, go_on) = (self.w.label(), self.w.label());
        self.w.expect(is_fine, fail);
        let report = || {
            self.call_host(site, self.values.vector(predicate), &[detail()]);
            Vec::new()
        };
        self.values.merge(Vec::new(), fail, report, go_on);
    }

    /// Memory of a row's size, which lasts until the block ends.
    pub fn buffer(&self) -> Reg {
        let (mut buffers, index) = (self.buffers.borrow_mut(), self.buffers_in_use.get());
        self.buffers_in_use.set(index + 1);
        if index == buffers.len() {
            buffers.push(self.w.buffer(ROW_BYTES));
        }
        buffers[index]
    }

    /// A pointer to the access's lowest byte, if this is the copy of a loop whose preheader has checked it.
    pub fn checked_by_preheader(&self, access: Inst) -> Option<Reg> {
        let copy = self.unchecked.as_ref()?;
        copy.preheader.pointer(&self.values, access, self.w.load(Ty::I64, copy.iterations), copy.checked)
    }

    fn computed(&self, inst: &InstData) -> Reg {
        let values = &self.values;
        match (inst.op, &inst.results[..]) {
            (Op::Collective(..), _) => exchange::collective(values, self.plan.machine, inst.view()),
            (op @ (Op::Special(_) | Op::GlobalAddress(_)), _) => self.prologue.loaded[&op],
            (Op::IntCompare(IntCond::Ne), _)
                if let Some(View::Ballot { vote, .. }) = values.function.view(inst.args[0])
                    && values.function.bits_of(inst.args[1]) == Some(0)
                    && let Some(mask) = values.in_this_block(vote) =>
            {
                self.w.any(mask)
            }
            (op, &[result]) if op.is_pure() => {
                let arg = |(index, &value): (usize, &Value)| {
                    let is_uniform_choice = values.is_uniform_choice(op, index, value);
                    let reg = if is_uniform_choice { values.scalar(value) } else { values.as_held_by(value, result) };
                    Arg::of(values.function, value, reg)
                };
                arithmetic::pure(self.w, self.plan.machine, op, &inst.args.iter().enumerate().map(arg).collect_vec())
            }
            (op, _) => bug!("{op:?} should have been lowered"),
        }
    }

    fn terminator(&self, block: Block) {
        let (w, values) = (self.w, &self.values);
        let terminator = &values.function.blocks[block].terminator;
        let sides = terminator.edges().iter().map(|_| w.label()).collect_vec();
        match (terminator, sides.split_last()) {
            (Terminator::Branch(_, edges), _)
                if let Some(Unchecked { of, iterations, trip_count: Some((test, count)), .. }) = self.unchecked
                    && test == block =>
            {
                let stays = usize::from(!of.blocks.contains(&edges[0].block));
                // The back edge shares this sum, and so is left empty.
                let (taken, all) = (w.binary(Add, w.load(Ty::I64, iterations), 1), w.binary(Add, count, 1));
                w.branch(w.icmp(Ult, taken, all), sides[stays], sides[1 - stays]);
            }
            (Terminator::Branch(condition, _), _) => w.branch(values.scalar(*condition), sides[0], sides[1]),
            (Terminator::Switch(choice, _), Some((&default, cases))) => {
                w.switch(values.scalar(*choice), cases.iter().copied().enumerate(), default)
            }
            (_, Some((&only, _))) => _ = w.jump(only),
            (_, None) => self.leave(VectorState::ENDED),
        }
        for (edge, side) in terminator.edges().iter().zip(sides) {
            w.start(side);
            values.aside(|| self.follow(block, edge));
        }
    }

    fn follow(&self, from: Block, edge: &Edge) {
        let (w, sums) = (self.w, &self.plan.sums_by_rows);
        self.regroup(sums.leaving.get(&(from, edge.block)), false);
        let (frame, passed) = (&self.plan.frame, self.plan.demand.passed(self.values.function, edge));
        let moved = passed.filter(|&(param, arg)| !frame.fragments.contains(&param) || !frame.shares_slot(param, arg));
        let (fragments, others): (Vec<_>, Vec<_>) = moved.partition(|(param, _)| frame.fragments.contains(param));
        let read = |&(param, arg): &(Value, Value)| (param, self.values.as_kept_by(arg, param));
        let write = |(param, reg)| w.store_volatile(reg, w.offset(FRAME, frame.offsets[&param]));
        let args: FxHashMap<Value, Value> = others.iter().copied().collect();
        let read_whole = |pair @ &(param, _): &(Value, Value)| match self.plan.packs.around(param) {
            Some(members) if members[0] != param => None,
            Some(members) => {
                Some((param, self.values.side_by_side(&members.iter().map(|member| args[member]).collect_vec())))
            }
            None => Some(read(pair)),
        };
        others
            .iter()
            .filter_map(read_whole)
            .collect_vec()
            .into_iter()
            .for_each(|(param, reg)| w.store(reg, self.passed_in(param)));
        // Those that lie in the slot of another are read first.
        let overwritten: FxHashSet<usize> = fragments.iter().map(|(param, _)| frame.offsets[param]).collect();
        let (in_the_way, safe): (Vec<_>, Vec<_>) = fragments
            .into_iter()
            .partition(|(_, arg)| frame.offsets.get(arg).is_some_and(|at| overwritten.contains(at)));
        in_the_way.iter().map(read).collect_vec().into_iter().chain(safe.iter().map(read)).for_each(write);
        self.regroup(sums.entering.get(&(from, edge.block)), true);
        let Some(copy) = self.unchecked.as_ref().filter(|copy| copy.of.blocks[0] == edge.block) else {
            w.jump(self.preheaders.get(&edge.block).copied().unwrap_or(self.labels[edge.block]));
            return;
        };
        let iterations = w.binary(Add, w.load(Ty::I64, copy.iterations), 1);
        w.store(iterations, copy.iterations);
        if copy.trip_count.is_none() {
            w.expect(w.icmp(Ne, iterations, copy.preheader.safe_iterations), self.preheaders[&edge.block]);
        }
        w.jump(self.labels[edge.block]);
    }

    fn poll(&self) {
        let stop = self.w.load_volatile(Ty::I8, self.prologue.stop);
        self.w.expect(self.w.icmp(Eq, stop, 0), self.stopping);
    }

    /// Writes the preheader and the other copies of a versioned loop whose checked copy has been written.
    fn unchecked_copies(&mut self, of: &'a VersionedLoop) {
        let (w, header, checked) = (self.w, of.blocks[0], self.labels[of.blocks[0]]);
        w.start(self.preheaders[&header]);
        self.values.start_block();
        self.poll();
        let insts = of.blocks.iter().flat_map(|&block| &self.values.function.blocks[block].insts);
        let sites = insts.filter(|inst| self.plan.accesses.forms.contains_key(inst));
        let fields = sites.filter_map(|inst| self.plan.accesses.sites.get(inst)).flat_map(|&site| {
            [offset_of!(Bounds, start), offset_of!(Bounds, vector_places)].map(|field| Header::bounds(site) + field)
        });
        self.hoisted_bounds = fields.map(|offset| (offset, w.load(Ty::I64, w.offset(WORKER, offset)))).collect();
        let (iterations, preheader, otherwise) = (w.variable(Ty::I64), Rc::new(Preheader::write(self, of)), w.label());
        w.store(Ty::I64.constant(0), iterations);
        let copy = |trip_count| Unchecked { of, preheader: Rc::clone(&preheader), iterations, trip_count, checked };
        if let Some((test, count)) = preheader::trip_count(self, of) {
            w.expect(w.icmp(Ult, count, preheader.safe_iterations), otherwise);
            self.write_copy(copy(Some((test, count))));
            w.start(otherwise);
        }
        w.expect(w.icmp(Ne, preheader.safe_iterations, 0), checked);
        self.write_copy(copy(None));
    }

    fn write_copy(&mut self, copy: Unchecked<'a>) {
        let blocks = &copy.of.blocks;
        blocks.iter().for_each(|&block| self.labels[block] = self.w.label());
        self.w.jump(self.labels[blocks[0]]);
        self.unchecked = Some(copy);
        for &block in blocks {
            self.block(block);
            self.terminator(block);
        }
    }

    /// The variable through which a block parameter is passed.
    pub fn passed_in(&self, param: Value) -> Reg {
        let ty =
            || self.plan.packs.around(param).map_or(self.values.kept_ty(param), |members| self.values.pack_ty(members));
        *self.passed.borrow_mut().entry(param).or_insert_with(|| self.w.variable(ty()))
    }

    /// The start and the size of shared or private memory.
    pub fn memory(&self, space: Space) -> (Reg, Reg) {
        if space == Space::Shared { self.shared } else { self.private }
    }

    /// A field of a site's bounds, given by its offset in the worker's block.
    pub fn bound(&self, offset: usize) -> Reg {
        let hoisted = self.hoisted_bounds.get(&offset).copied();
        hoisted.unwrap_or_else(|| self.w.load(Ty::I64, self.w.offset(WORKER, offset)))
    }

    pub fn call_host(&self, site: usize, mask: Reg, operands: &[Reg]) {
        let w = self.w;
        operands.iter().enumerate().for_each(|(index, &operand)| w.store(operand, row(w, index)));
        let lanes = w.ballot(mask);
        w.line(format_args!("call preserve_mostcc void @host({WORKER}, i32 {site}, {GROUP_X}, {VECTOR}, {lanes})"));
    }

    pub fn host_result(&self, index: usize, ty: Type) -> Reg {
        self.w.load(Ty::of(ty).times(self.values.lanes), row(self.w, 1 + index))
    }
}
