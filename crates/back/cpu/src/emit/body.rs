//! The blocks of one unit.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use crosswarp_ir::{Access, Block, Edge, Function, Inst, InstData, Op, SecondaryMap, Space, Terminator, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::agenda::{Step, agenda};
use super::arithmetic::{self, Arg};
use super::needs::Plan;
use super::prologue::Prologue;
use super::records::Loaded;
use super::streams::{self, Positions, StreamLoop};
use super::text::{Label, Reg, Ty, Writer};
use super::values::Values;
use super::{FRAME, GROUP, GROUP_X, Kernel, MEMBER, RESUME, TURN, VECTOR, WORKER, exchange, memory, row};
use crate::abi::{Bounds, Extent, Header, Site, Turn};

/// Writes the function that runs one vector through these blocks, from [`RESUME`] on, and gives where it resumes next.
/// Fails at an instruction that earlier passes should have removed.
pub(super) fn write_unit(w: &Writer, kernel: &Kernel<'_>, unit: usize, blocks: &[Block]) -> Result<(), Inst> {
    let (layout, lanes) = (&kernel.layout, kernel.lowered.geometry.lanes);
    let own =
        |start: usize, stride: usize| w.index(w.offset(GROUP, start), w.cast("zext", MEMBER, Ty::I64), stride as u64);
    w.define(TURN, format_args!("bitcast {} to ptr", own(0, size_of::<Turn>())));
    w.define(FRAME, format_args!("bitcast {} to ptr", own(layout.frames, layout.frame_stride)));
    let values = Values::new(w, kernel.function(), &kernel.shapes, lanes, &kernel.frame);
    let prologue = Prologue::write(&values, blocks, &kernel.needs, &kernel.inputs, kernel.lowered.shared_bytes);
    let stream_loops = kernel.stream_loops.iter().filter(|found| kernel.units[found.blocks[0]] == unit).collect_vec();
    stream_loops.iter().flat_map(|found| found.values.iter().sorted()).for_each(|&value| _ = values.variable(value));
    let mut labels = SecondaryMap::new();
    blocks.iter().for_each(|&block| labels[block] = w.label());
    let emitter = Emitter {
        shared: (w.offset(GROUP, layout.shared), prologue.shared_bytes),
        private: (own(layout.private, layout.private_stride), Ty::I32.constant(layout.private_bytes as i64)),
        labels: RefCell::new(labels),
        gates: stream_loops.iter().map(|found| (found.blocks[0], w.label())).collect(),
        untested: Cell::default(),
        gate_reads: RefCell::default(),
        positions: RefCell::default(),
        variables: RefCell::default(),
        open_batches: RefCell::default(),
        records: Loaded::default(),
        stopping: w.label(),
        w,
        kernel,
        values,
        prologue,
    };

    let places = || (1..).zip(&kernel.pauses);
    let resumed = places()
        .filter(|(_, pause)| kernel.units[pause.after] == unit)
        .map(|(place, pause)| (pause.after, (place, pause, w.label())));
    let resumed: FxHashMap<Block, _> = resumed.collect();
    let paused: FxHashMap<Block, _> = places().map(|(place, pause)| (pause.before, (place, pause))).collect();
    let start = (unit == 0).then(|| (0, emitter.labels.borrow()[Function::ENTRY]));
    let not_ready = w.label();
    w.switch(
        RESUME,
        start
            .into_iter()
            .chain(resumed.values().map(|&(place, _, label)| (place, label)).sorted_by_key(|&(place, _)| place)),
        not_ready,
    );
    w.start(not_ready);
    w.line(format_args!("ret {RESUME}"));
    w.start(emitter.stopping);
    emitter.leave(Turn::ENDED);

    for block in blocks {
        if let Some(&(_, pause, label)) = resumed.get(block) {
            w.start(label);
            emitter.resume(pause);
        }
        emitter.block(*block)?;
        match paused.get(block) {
            Some(&(place, pause)) => emitter.pause(pause, place),
            None => emitter.terminator(*block),
        }
    }
    stream_loops.into_iter().try_for_each(|found| emitter.untested_copy(found))
}

pub(super) struct Emitter<'a> {
    pub w: &'a Writer,
    pub kernel: &'a Kernel<'a>,
    pub values: Values<'a>,
    pub labels: RefCell<SecondaryMap<Block, Label>>,
    prologue: Prologue,
    /// The gate in front of the header of each loop that has streams.
    gates: FxHashMap<Block, Label>,
    /// The loop whose untested copy is being written.
    untested: Cell<Option<Untested<'a>>>,
    /// The fields of [`Bounds`] that the gate of that copy has read, by offset.
    gate_reads: RefCell<FxHashMap<usize, Reg>>,
    positions: RefCell<Positions>,
    /// The variable through which each block parameter is passed.
    variables: RefCell<FxHashMap<Value, Reg>>,
    /// The lowest byte of each batch that has been tested.
    open_batches: RefCell<FxHashMap<usize, Reg>>,
    pub records: Loaded,
    shared: (Reg, Reg),
    private: (Reg, Reg),
    /// Where a vector goes when the launch is stopping.
    stopping: Label,
}

#[derive(Clone, Copy)]
struct Untested<'a> {
    of: &'a StreamLoop,
    /// The variable with the turns since the gate.
    turns: Reg,
    limit: Limit,
    /// The header of the copy with tests.
    tested: Label,
}

#[derive(Clone, Copy)]
enum Limit {
    /// It goes back to the gate after so many turns.
    Turns(Reg),
    /// The test at the end of this block passes so often, and then the loop ends.
    Repeats(Block, Reg),
}

impl<'a> Emitter<'a> {
    fn block(&self, block: Block) -> Result<(), Inst> {
        let (w, values, function) = (self.w, &self.values, self.values.function);
        w.start(self.labels.borrow()[block]);
        values.start_block();
        for &param in function.blocks[block]
            .params
            .iter()
            .filter(|&&param| block != Function::ENTRY && self.kernel.needs.value(param))
        {
            values.define(param, w.load(values.ty(param), self.variable(param)));
        }
        // At the end of a turn, the test would part the turn's loads from the arithmetic that LLVM sinks below it.
        let cfg = &self.kernel.cfg;
        let repeats = cfg.predecessors(block).iter().any(|&from| cfg.position(block) <= cfg.position(from));
        if repeats && !self.gates.contains_key(&block) {
            self.poll();
        }
        for step in agenda(function, &self.kernel.needs, block) {
            match step {
                Step::Test(index) => {
                    let batch = &self.kernel.needs.batches[index];
                    let lowest = memory::open_batch(self, batch, self.trusted(batch.loads[0].0));
                    self.open_batches.borrow_mut().insert(index, lowest);
                }
                Step::Write(inst) => {
                    let results = self.instruction(inst).ok_or(inst)?;
                    function.insts[inst]
                        .results
                        .iter()
                        .zip(results)
                        .for_each(|(&result, reg)| values.define(result, reg));
                }
            }
        }
        Ok(())
    }

    fn instruction(&self, id: Inst) -> Option<Vec<Reg>> {
        let (w, values) = (self.w, &self.values);
        let inst = &values.function.insts[id];
        let serve = |site| {
            let args = inst.args.iter().map(|&arg| values.vector(arg)).collect_vec();
            self.call_host(self.add_site(id, site), args[0], &args[1..]);
        };
        match inst.op {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) if access.space != Space::Generic => {
                memory::order(w, inst.op);
                let results = self.access(id, access)?;
                memory::order(w, inst.op);
                return Some(results);
            }
            Op::Service(service) => {
                serve(Site::Service { service, span: inst.span });
                return Some(service.signature().1.map(|ty| self.host_result(0, ty)).into_iter().collect());
            }
            Op::Trap(trap) => {
                let (fail, go_on) = (w.label(), w.label());
                w.expect(w.none(values.vector(inst.args[0])), fail);
                w.jump(go_on);
                w.start(fail);
                values.aside(|| serve(Site::Trap { trap, span: inst.span }));
                w.jump(go_on);
                w.start(go_on);
            }
            Op::Fence(_, scope) | Op::SpinHint(scope) => memory::fence(w, scope),
            Op::Yield | Op::Barrier | Op::NamedBarrier { .. } => {}
            _ => return Some(vec![self.computed(inst)?]),
        }
        Some(Vec::new())
    }

    fn access(&self, id: Inst, access: Access) -> Option<Vec<Reg>> {
        Some(match *self.kernel.needs.plan(id)? {
            Plan::Alone(ref address) => memory::access(self, id, access, address, self.trusted(id)),
            Plan::Batched(index, distance) => {
                let (batch, lowest) = (&self.kernel.needs.batches[index], *self.open_batches.borrow().get(&index)?);
                if let Some(element) = self.load_from_record(index, distance, access, lowest) {
                    return Some(vec![element]);
                }
                let lowest = self.w.offset(lowest, distance.abs_diff(batch.covered.start) as usize);
                memory::batched_load(self, &self.values.function.insts[id], access, lowest, &batch.offsets)
            }
        })
    }

    /// A pointer to the access's lowest byte, if the gate of the loop being written has tested it.
    fn trusted(&self, access: Inst) -> Option<Reg> {
        let copy = self.untested.get()?;
        self.positions.borrow().pointer(&self.values, access, self.w.load(Ty::I64, copy.turns), copy.tested)
    }

    fn computed(&self, inst: &InstData) -> Option<Reg> {
        let (w, values) = (self.w, &self.values);
        match inst.op {
            Op::Collective(collective, _) => {
                exchange::collective(values, self.kernel.permuter, collective, &inst.args[1..])
            }
            Op::Special(_) | Op::GlobalAddress(_) => self.prologue.loaded.get(&inst.op).copied(),
            op => {
                let result = *inst.results.first()?;
                let arg = |(index, &value): (usize, &Value)| {
                    let is_one_choice = op == Op::Select && index == 0 && values.is_uniform(value);
                    let reg = if is_one_choice { values.scalar(value) } else { values.as_held_by(value, result) };
                    Arg { reg, constant: values.function.bits_of(value) }
                };
                arithmetic::pure(
                    w,
                    self.kernel.features,
                    op,
                    values.function.ty(*inst.args.first()?),
                    &inst.args.iter().enumerate().map(arg).collect_vec(),
                )
            }
        }
    }

    fn terminator(&self, block: Block) {
        let (w, values) = (self.w, &self.values);
        let terminator = &values.function.blocks[block].terminator;
        let sides = terminator.edges().iter().map(|_| w.label()).collect_vec();
        match (terminator, sides.split_last()) {
            (Terminator::Branch(_, edges), _)
                if let Some(Untested { of, turns, limit: Limit::Repeats(test, repeats), .. }) = self.untested.get()
                    && test == block =>
            {
                let stays = usize::from(!of.blocks.contains(&edges[0].block));
                // The back edge shares this sum, and so is left empty.
                let (taken, all) = (w.binary("add", w.load(Ty::I64, turns), 1), w.binary("add", repeats, 1));
                w.branch(w.compare("icmp ult", taken, all), sides[stays], sides[1 - stays]);
            }
            (Terminator::Branch(condition, _), _) => w.branch(values.scalar(*condition), sides[0], sides[1]),
            (Terminator::Switch(choice, _), Some((&default, cases))) => {
                w.switch(values.scalar(*choice), cases.iter().copied().enumerate(), default)
            }
            (_, Some((&only, _))) => _ = w.jump(only),
            (_, None) => self.leave(Turn::ENDED),
        }
        for (edge, side) in terminator.edges().iter().zip(sides) {
            w.start(side);
            values.aside(|| self.follow(edge));
        }
    }

    fn follow(&self, edge: &Edge) {
        let w = self.w;
        for (param, arg) in self.kernel.needs.passed(self.values.function, edge) {
            w.store(self.values.as_held_by(arg, param), self.variable(param));
        }
        let (label, gate) = (self.labels.borrow()[edge.block], self.gates.get(&edge.block).copied());
        if let Some((copy, gate)) = self.untested.get().filter(|copy| copy.of.blocks[0] == edge.block).zip(gate) {
            let turns = w.binary("add", w.load(Ty::I64, copy.turns), 1);
            w.store(turns, copy.turns);
            if let Limit::Turns(limit) = copy.limit {
                w.expect(w.compare("icmp ne", turns, limit), gate);
            }
            w.jump(label);
            return;
        }
        w.jump(gate.unwrap_or(label));
    }

    fn poll(&self) {
        let stop = self.w.value(Ty::I8, format_args!("load volatile i8, {}", self.prologue.stop));
        self.w.expect(self.w.compare("icmp eq", stop, 0), self.stopping);
    }

    /// Writes the gate and the untested copies of a loop whose blocks have been written once.
    fn untested_copy(&self, of: &'a StreamLoop) -> Result<(), Inst> {
        let (w, header) = (self.w, of.blocks[0]);
        let tested = self.labels.borrow()[header];
        w.start(self.gates[&header]);
        self.values.start_block();
        self.poll();
        self.gate_reads.take();
        let sites = of
            .blocks
            .iter()
            .flat_map(|&block| &self.values.function.blocks[block].insts)
            .filter_map(|&inst| self.site_of(inst));
        let fields = sites.flat_map(|(site, _)| {
            [offset_of!(Bounds, start), offset_of!(Bounds, vector_places)].map(|field| Header::bounds(site) + field)
        });
        self.gate_reads.replace(fields.map(|offset| (offset, self.bound(offset))).collect());
        let (turns, (safe, positions), counting) = (w.variable(Ty::I64), streams::safe_turns(self, of), w.label());
        self.positions.replace(positions);
        w.store(Ty::I64.constant(0), turns);
        let write = |limit| {
            of.blocks.iter().for_each(|&block| self.labels.borrow_mut()[block] = w.label());
            w.jump(self.labels.borrow()[header]);
            self.untested.set(Some(Untested { of, turns, limit, tested }));
            of.blocks.iter().try_for_each(|&block| self.block(block).map(|()| self.terminator(block)))
        };
        if let Some((test, repeats)) = streams::repeats_left(self, of) {
            w.expect(w.compare("icmp ult", repeats, safe), counting);
            write(Limit::Repeats(test, repeats))?;
            w.start(counting);
        }
        w.expect(w.compare("icmp ne", safe, 0), tested);
        write(Limit::Turns(safe))
    }

    pub fn site_of(&self, inst: Inst) -> Option<(usize, Extent)> {
        let site = *self.kernel.site_indices.borrow().get(&inst)?;
        match self.kernel.sites.borrow().get(site)? {
            Site::Access { extent, .. } => Some((site, *extent)),
            Site::Batch(batch) => Some((site, batch.extent)),
            Site::Service { .. } | Site::Trap { .. } => None,
        }
    }

    pub fn variable(&self, param: Value) -> Reg {
        *self.variables.borrow_mut().entry(param).or_insert_with(|| self.w.variable(self.values.ty(param)))
    }

    /// The start and the size of shared or private memory.
    pub fn memory(&self, space: Space) -> (Reg, Reg) {
        if space == Space::Shared { self.shared } else { self.private }
    }

    pub fn add_site(&self, inst: Inst, site: Site) -> usize {
        let mut sites = self.kernel.sites.borrow_mut();
        *self.kernel.site_indices.borrow_mut().entry(inst).or_insert_with(|| {
            sites.push(site);
            sites.len() - 1
        })
    }

    /// A field of a site's bounds, given by its offset in the worker's block.
    pub fn bound(&self, offset: usize) -> Reg {
        self.gate_reads
            .borrow()
            .get(&offset)
            .copied()
            .unwrap_or_else(|| self.w.load(Ty::I64, self.w.offset(WORKER, offset)))
    }

    pub fn call_host(&self, site: usize, mask: Reg, operands: &[Reg]) {
        let w = self.w;
        operands.iter().enumerate().for_each(|(index, &operand)| w.store(operand, row(w, index)));
        let lanes = w.cast("zext", w.bits(mask), Ty::I64);
        w.line(format_args!("call preserve_mostcc void @host({WORKER}, i32 {site}, {GROUP_X}, {VECTOR}, {lanes})"));
    }

    pub fn host_result(&self, index: usize, ty: Type) -> Reg {
        self.w.load(Ty::of(ty).times(self.values.lanes), row(self.w, 1 + index))
    }
}
