//! Turning a function into steps.
//!
//! Steps lie in the order in which lanes must run them, so the lanes at the lowest step go first. Back edges lead to an
//! extra jump after the loop's last block, which makes lanes that take one wait for the rest of that iteration.

mod moves;
mod registers;
mod step;

use std::sync::{Arc, OnceLock};

use crosswarp_analysis::Loops;
use crosswarp_analysis::waiting::{self, Writers};
use crosswarp_ir::{
    BarrierSet, Block, Def, Diagnostic, Edge, Func, Function, Inst, InstData, KernelId, MemoryOperands, Op, PrimaryMap,
    SecondaryMap, Slot, Space, Span, Terminator, Type, Value, View, bug, catch_bug,
};
use crosswarp_runtime::Instance;
use rustc_hash::FxHashMap;

use self::registers::Assignment;
pub use self::step::{Code, Instruction, Jump, Operand, Origin, Register, Step, Touched, Variable};
use crate::{arithmetic, skim};

/// The functions of a module as one kernel runs them. Each is decoded at its first call.
pub struct KernelCode {
    instance: Arc<Instance>,
    kernel: KernelId,
    /// Lanes in a subgroup.
    pub width: usize,
    functions: PrimaryMap<Func, OnceLock<Box<Result<Code, Diagnostic>>>>,
}

impl KernelCode {
    pub fn new(instance: Arc<Instance>, kernel: KernelId, width: usize) -> Self {
        let functions = instance.module().functions.keys().map(|_| OnceLock::new()).collect();
        Self { instance, kernel, width, functions }
    }

    pub fn entry(&self) -> Result<&Code, Diagnostic> {
        self.function(self.instance.module().kernels[self.kernel].function)
    }

    pub fn function(&self, func: Func) -> Result<&Code, Diagnostic> {
        let code = self.functions[func].get_or_init(|| {
            let subject = format!("kernel `{}`", self.instance.module().kernels[self.kernel].name);
            Box::new(catch_bug(subject, || decode(&self.instance, self.kernel, self.width, func)).flatten())
        });
        code.as_ref().as_ref().map_err(Clone::clone)
    }
}

fn decode(instance: &Instance, kernel: KernelId, width: usize, func: Func) -> Result<Code, Diagnostic> {
    let module = instance.module();
    let function = &module.functions[func];
    // A pointer that another kernel stored can lead to a function that the launch's check did not reach.
    if let Some((span, why)) = function.unsupported.first() {
        return Err(module.sources.diagnose(*span, why));
    }
    let loops = Loops::of(function);
    let assignment = registers::assign(function, &loops);
    let (slots, stack_bytes) = lay_out_slots(function);
    let code = Code {
        func,
        steps: Vec::new(),
        origins: Vec::new(),
        touched: Vec::new(),
        constants: vec![0; width],
        operands: SecondaryMap::with_default(Operand::UNINIT),
        params: function.params().iter().map(|&param| assignment.register(param)).collect(),
        registers: assignment.count as usize,
        stack_bytes,
        stack_align: function.slots.values().map(|slot| slot.align).fold(1, u32::max),
    };
    let (starts, latches) = place_blocks(function, &loops);
    let constants = FxHashMap::default();
    Ok(Decoder {
        instance,
        kernel,
        width,
        function,
        loops: &loops,
        assignment,
        slots,
        starts,
        latches,
        constants,
        code,
    }
    .run())
}

/// The offset of each slot in the frame, and the frame's size, which saturates.
fn lay_out_slots(function: &Function) -> (PrimaryMap<Slot, u32>, u32) {
    let mut end = 0_u32;
    let offsets = function.slots.values().map(|slot| {
        let offset = end.checked_next_multiple_of(slot.align).unwrap_or(u32::MAX);
        end = offset.saturating_add(slot.size);
        offset
    });
    (offsets.collect(), end)
}

/// The headers of the loops that end with `block`, from the innermost outwards.
fn loops_ending(loops: &Loops, block: Block) -> impl Iterator<Item = Block> {
    loops.ending_at(block).map(|inner| loops.loops[inner].header)
}

/// The first step of each block, and for each loop's header the step that jumps back to it.
fn place_blocks(function: &Function, loops: &Loops) -> (SecondaryMap<Block, usize>, SecondaryMap<Block, usize>) {
    let (mut starts, mut latches, mut next) = (SecondaryMap::new(), SecondaryMap::new(), 0);
    for &block in loops.order() {
        starts[block] = next;
        next += function.blocks[block].insts.len() + 1;
        for header in loops_ending(loops, block) {
            latches[header] = next;
            next += 1;
        }
    }
    (starts, latches)
}

struct Decoder<'a> {
    instance: &'a Instance,
    kernel: KernelId,
    width: usize,
    function: &'a Function,
    loops: &'a Loops,
    assignment: Assignment,
    slots: PrimaryMap<Slot, u32>,
    starts: SecondaryMap<Block, usize>,
    latches: SecondaryMap<Block, usize>,
    constants: FxHashMap<u64, Operand>,
    code: Code,
}

impl Decoder<'_> {
    fn run(mut self) -> Code {
        for &block in self.loops.order() {
            let data = &self.function.blocks[block];
            for &inst in &data.insts {
                let step = self.instruction(inst);
                self.push(step, Some(inst), self.function.insts[inst].span);
            }
            let step = self.terminator(block);
            self.push(step, None, data.terminator_span);
            for header in loops_ending(self.loops, block) {
                self.push(Step::Repeat { header: self.starts[header] }, None, data.terminator_span);
            }
        }
        skim::list_runs(&mut self.code);
        self.code
    }

    fn push(&mut self, step: Step, inst: Option<Inst>, span: Span) {
        let inst = inst.map(|inst| (inst, self.function.insts[inst].op));
        self.code.steps.push(step);
        self.code.origins.push(Origin { inst, span, run_end: 0, touched: 0, touched_end: 0 });
    }

    fn instruction(&mut self, inst: Inst) -> Step {
        let data = &self.function.insts[inst];
        let type_of = |index: usize| data.args.get(index).map_or(Type::I1, |&arg| self.function.ty(arg));
        let (first_type, operand_type) = (type_of(0), type_of(1));
        let mut instruction = Instruction {
            predicate: None,
            args: data.args.iter().map(|&arg| self.operand(arg)).collect(),
            results: data.results.iter().map(|&result| self.assignment.register(result)).collect(),
        };
        for &value in data.args.iter().chain(&data.results) {
            self.code.operands[value] = self.operand(value);
        }
        if data.op.is_predicated() {
            let predicate = instruction.args.remove(0);
            instruction.predicate = (!self.function.is_unconditional(data)).then_some(predicate);
        }
        let polls = waiting::polls(data, Writers::Anyone, |result| self.assignment.is_used(result));
        // Only steps that have a result read this.
        let result = instruction.results.first().copied().unwrap_or_default();
        let copy = |source| Step::Compute { row_loop: arithmetic::COPY, args: [source; 3], result };
        if let Some(variable) = self.variable(data) {
            return match instruction.args[..] {
                [_, value] => Step::StoreVariable(variable, value),
                _ => Step::LoadVariable(variable, result),
            };
        }
        match data.op {
            Op::Special(special) => Step::Special { special, result },
            Op::SlotAddress(slot) => Step::SlotAddress { offset: self.slots[slot], result },
            Op::GlobalAddress(global) => {
                let is_shared = self.instance.module().globals[global].storage.space() == Space::Shared;
                Step::GlobalAddress { address: self.instance.address(self.kernel, global), is_shared, result }
            }
            Op::FunctionAddress(func) => copy(self.constant(func.address())),
            Op::Load(access) => Step::Load { access, polls, instruction },
            Op::Store(access) => Step::Store { access, instruction },
            Op::Atomic(op, access) => Step::Atomic { op, access, polls, instruction },
            op @ (Op::Fence(..) | Op::SpinHint(_)) => Step::Fence {
                orders: matches!(op, Op::Fence(..)),
                polls_global: waiting::polls(data, Writers::OutsideGroup, |_| true),
            },
            Op::Yield => Step::Yield,
            Op::Mark(mark) => Step::Mark { mark, instruction },
            Op::Barrier => {
                instruction.args = [self.constant(0); 3].into_iter().collect();
                Step::Barrier { set: BarrierSet::Named, waits: true, instruction }
            }
            Op::NamedBarrier { set, wait } => Step::Barrier { set, waits: wait, instruction },
            Op::Collective(collective, meeting) => {
                Step::Collective { collective, meeting, ty: operand_type, instruction }
            }
            Op::Matrix(op) => Step::Matrix { op, instruction },
            Op::Call(func) => Step::Call { callee: Some(func), instruction },
            Op::CallIndirect => Step::Call { callee: None, instruction },
            Op::Service(service) => Step::Service { service, instruction },
            Op::Trap(trap) => Step::Trap { trap, instruction },
            Op::Get(_) | Op::Set(_) => bug!("a variable is not yet in SSA form"),
            op @ (Op::Unary(_)
            | Op::Int(_)
            | Op::IntCompare(_)
            | Op::Float(..)
            | Op::FloatCompare(_)
            | Op::Select
            | Op::Convert(..)
            | Op::ToGeneric(_)) => {
                let (arity, args) = (instruction.args.len(), instruction.operands());
                match arithmetic::specialised(op, first_type) {
                    Some(row_loop) => Step::Compute { row_loop, args, result },
                    None => Step::Evaluate { op, ty: first_type, arity, args, result },
                }
            }
        }
    }

    /// The variable that an instruction loads or stores, if that cannot fault. Unoptimised code does little else.
    fn variable(&mut self, inst: &InstData) -> Option<Variable> {
        let (View::Load(memory) | View::Store(memory)) = inst.view() else { return None };
        let MemoryOperands { access, address, .. } = memory;
        let slot = self.function.slot_at(address)?;
        let (data, bytes) = (&self.function.slots[slot], access.bytes());
        let is_whole = access.count == 1 && bytes == data.size && bytes.max(access.align.into()) <= data.align;
        let is_plain = access.space == Space::Private && !access.order.communicates();
        (is_whole && is_plain && self.function.is_unconditional(inst)).then(|| Variable {
            offset: self.slots[slot],
            bytes,
            address: self.operand(address),
        })
    }

    fn terminator(&mut self, block: Block) -> Step {
        match &self.function.blocks[block].terminator {
            Terminator::Jump(edge) => Step::Jump(self.jump(block, edge)),
            Terminator::Branch(condition, edges) => {
                Step::Branch(self.operand(*condition), edges.each_ref().map(|edge| self.jump(block, edge)))
            }
            Terminator::Switch(index, edges) => {
                Step::Switch(self.operand(*index), edges.iter().map(|edge| self.jump(block, edge)).collect())
            }
            Terminator::Return(values) => Step::Return(values.iter().map(|&value| self.operand(value)).collect()),
            Terminator::Exit => Step::Exit,
        }
    }

    fn jump(&mut self, from: Block, edge: &Edge) -> Jump {
        let mut copies = Vec::new();
        for (&param, &arg) in self.function.blocks[edge.block].params.iter().zip(&edge.args) {
            if self.assignment.is_used(param) {
                copies.push((self.assignment.register(param), self.operand(arg)));
            }
        }
        let is_back_edge = self.loops.headed_by(edge.block).is_some_and(|inner| self.loops.contains(inner, from));
        let target = if is_back_edge { self.latches[edge.block] } else { self.starts[edge.block] };
        Jump { moves: moves::in_sequence(&copies, Assignment::SPARE).into(), target }
    }

    fn operand(&mut self, value: Value) -> Operand {
        match self.function.def(value) {
            Def::Const(bits) => self.constant(bits),
            Def::Uninit => Operand::UNINIT,
            Def::Result(_) | Def::Param(_) => Operand::Register(self.assignment.register(value)),
        }
    }

    fn constant(&mut self, bits: u64) -> Operand {
        let (width, rows) = (self.width, &mut self.code.constants);
        *self.constants.entry(bits).or_insert_with(|| {
            let row = rows.len() / width;
            rows.resize(rows.len() + width, bits);
            Operand::Constant(row as u32)
        })
    }
}
