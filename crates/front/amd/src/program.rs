//! The module as a whole: its kernels, the functions that they reach, and the addresses of its symbols.

use std::cell::{Cell, RefCell};

use crosswarp_ir::{
    Builder, EntityRef, Func, Function, Global, GlobalData, Kernel, Module, Op, Relocation, Slot, Sources, Space, Span,
    Storage, Symbol, Type, Value, Values,
};
use crosswarp_math::amd::hostcall;
use crosswarp_math::{Library, Routine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::{self, Interface, Segment, Services, Target};
use crate::isa::Step;
use crate::syntax::{A0, Assembly, EXEC, M0, Place, Register, Term, V0, VCC};
use crate::wave::{Bases, Mode, Wave};
use crate::{Refusal, waits, words};

/// Code is lifted again for each mode and each function that reaches it, but on average no more often than this.
const MAX_COPIES: usize = 64;
/// Compilers widen loads of constants, and libclc reads past a table, so constants are padded to a cache line.
const CONSTANT_GRANULE: u64 = 64;

pub struct Program<'a> {
    pub assembly: &'a Assembly<'a>,
    pub target: Target,
    pub services: Services,
    /// Those that any instruction may touch, in order, less `exec`.
    pub registers: Vec<Register>,
    pub mode_of_functions: Mode,
    /// Whether a flat address may lie in scratch.
    pub names_private_aperture: bool,
    /// For each instruction that uses a load too early, the line of that load.
    pub unawaited: FxHashMap<usize, u32>,
    pub drains: FxHashSet<usize>,
    pub branch_targets: FxHashSet<usize>,
    instructions_left: Cell<usize>,
    module: RefCell<Module>,
    library: RefCell<Library>,
    steps: RefCell<FxHashMap<(Step, Type), Func>>,
    server: Cell<Option<Func>>,
    /// By the index of their first instruction.
    functions: RefCell<FxHashMap<usize, Func>>,
    waiting: RefCell<Vec<(usize, Func)>>,
    /// The cells of the global offset table, by what they point to.
    cells: RefCell<FxHashMap<(Symbol, i64), Global>>,
}

/// What folding needs to know of a module that has just been lifted.
pub struct Lifted<'a> {
    /// For each kernel, its segment and the slot that would hold a copy.
    pub segments: Vec<(&'a Segment, Slot)>,
    /// The functions that came from the code. The rest are kernels, steps and routines of the library.
    pub functions: Vec<Func>,
    pub steps: FxHashMap<Func, Step>,
    /// The one routine that has effects.
    pub server: Option<Func>,
    pub lanes: u32,
}

impl<'a> Program<'a> {
    pub fn new(
        assembly: &'a Assembly<'a>,
        target: Target,
        services: Services,
        kernels: &[Interface<'_>],
        sources: Sources,
    ) -> Self {
        let instructions = || assembly.code.iter().filter_map(|statement| statement.instruction.as_ref().ok());
        let terms = || instructions().flat_map(|inst| inst.all_operands()).map(|operand| &operand.term);
        let uses = |mnemonic| instructions().any(|inst| inst.mnemonic == mnemonic);

        let named =
            terms().filter_map(|term| if let Term::Registers(range) = term { Some(range.clone()) } else { None });
        let mut registers: std::collections::BTreeSet<Register> = named.flatten().chain([VCC, VCC + 1, M0]).collect();
        registers.retain(|&register| register & !1 != EXEC);
        if instructions().any(|inst| inst.mnemonic == "s_set_gpr_idx_on" || inst.mnemonic.starts_with("v_movrel")) {
            registers.extend(V0..registers.range(V0..A0).last().copied().unwrap_or(V0));
        }
        let is_aperture = |term: &Term<'_>| matches!(term, Term::Keyword("private_base" | "private_limit"));
        Self {
            assembly,
            target,
            services,
            registers: registers.into_iter().collect(),
            mode_of_functions: kernels.first().and_then(|kernel| kernel.mode.clone().ok()).unwrap_or(Mode::USUAL),
            names_private_aperture: uses("s_getreg_b32") || terms().any(is_aperture),
            branch_targets: terms().filter_map(|term| assembly.branch_target(term)).collect(),
            unawaited: waits::unawaited(assembly, target),
            drains: waits::drains(assembly, target),
            instructions_left: Cell::new(assembly.code.len().saturating_mul(MAX_COPIES)),
            module: RefCell::new(Module { sources, ..Module::default() }),
            library: RefCell::default(),
            steps: RefCell::default(),
            server: Cell::default(),
            functions: RefCell::default(),
            waiting: RefCell::default(),
            cells: RefCell::default(),
        }
    }

    pub fn lift<'k>(self, kernels: &'k [Interface<'_>]) -> (Module, Lifted<'k>) {
        self.add_variables();
        let segments = kernels.iter().map(|kernel| (&kernel.segment, self.lift_kernel(kernel))).collect();
        let mut functions = Vec::new();
        while let Some((entry, func)) = { self.waiting.borrow_mut().pop() } {
            let mut function = self.module.borrow().functions[func].clone();
            let builder = Builder::new(&mut function);
            let bases = Bases { scratch: builder.param(0), lds: builder.param(1) };
            Wave::new(builder, &self, bases, self.mode_of_functions).lift_function(entry);
            self.module.borrow_mut().functions[func] = function;
            functions.push(func);
        }
        let steps = self.steps.take().into_iter().map(|((step, _), func)| (func, step)).collect();
        (
            self.module.into_inner(),
            Lifted { segments, functions, steps, server: self.server.get(), lanes: self.target.lanes },
        )
    }

    /// Gives the slot that stands for the kernel's segment.
    fn lift_kernel(&self, kernel: &Interface<'_>) -> Slot {
        let (name, span) = (kernel.descriptor.name, kernel.descriptor.span);
        let types: Vec<Type> = kernel.params.iter().map(|param| param.kind.ty()).collect();
        let mut function = Function::new(name, &types, &[]);
        let b = Builder::new(&mut function);
        b.set_span(self.assembly.code.get(kernel.entry).map_or(span, |first| first.span));
        let lds = self.add_global(format!("{name}.lds"), Storage::Shared, kernel.lds_bytes.into(), Vec::new());
        let bases = Bases {
            scratch: b.slot_address(b.add_slot("scratch", kernel.scratch_bytes, 16)),
            lds: b.pure(Op::GlobalAddress(lds), &[], Type::I32),
        };
        let segment = b.add_slot("kernarg", kernel.segment.bytes, 16);
        let wave = Wave::new(b, self, bases, kernel.mode.clone().unwrap_or(Mode::USUAL));
        match kernel.mode.clone().and_then(|_| abi::initialise(&wave, kernel, segment)) {
            Ok(()) => wave.lift_kernel(kernel.entry),
            Err(why) => wave.function_mut().unsupported.push((span, why)),
        }
        drop(wave);
        let module = &mut *self.module.borrow_mut();
        module.kernels.push(Kernel {
            subgroup_size: self.target.lanes,
            pads_subgroups: true,
            promises_lock_step: true,
            required_block: kernel.required_block,
            max_threads: kernel.max_threads,
            span,
            ..Kernel::new(name, module.functions.push(function), kernel.params.clone())
        });
        segment
    }

    /// Each variable of the assembly becomes the global of the same index.
    fn add_variables(&self) {
        for variable in &self.assembly.variables {
            let (storage, granule) =
                if variable.writable { (Storage::Global, 1) } else { (Storage::Constant, CONSTANT_GRANULE) };
            let size = variable.size.checked_next_multiple_of(granule).unwrap_or(u64::MAX);
            let data = GlobalData::new(variable.name, storage, size, variable.align);
            self.module.borrow_mut().globals.push(GlobalData { contents: variable.contents.clone(), ..data });
        }
        for (index, variable) in self.assembly.variables.iter().enumerate() {
            let relocations = variable.pointers.iter().map(|pointer| {
                let resolved = self.resolve(pointer.target, pointer.addend);
                let (symbol, addend) = resolved.unwrap_or_else(|why| (self.obstacle(pointer.target, why), 0));
                Relocation { offset: pointer.offset, symbol, addend }
            });
            let relocations = relocations.collect();
            self.module.borrow_mut().globals[Global::new(index)].relocations = relocations;
        }
    }

    /// Something that stops each kernel that reaches it.
    fn obstacle(&self, name: &str, why: Refusal) -> Symbol {
        let mut function = Function::new(name, &[], &[]);
        function.unsupported.push((Span::default(), why));
        Symbol::Function(self.module.borrow_mut().functions.push(function))
    }

    fn add_global(&self, name: String, storage: Storage, size: u64, relocations: Vec<Relocation>) -> Global {
        self.module.borrow_mut().globals.push(GlobalData { relocations, ..GlobalData::new(name, storage, size, 16) })
    }

    fn place(&self, name: &str) -> Result<Place, Refusal> {
        self.assembly.labels.get(name).copied().ok_or_else(|| format!("`{name}` is not defined in this file"))
    }

    pub fn code_label(&self, name: &str) -> Result<usize, Refusal> {
        if let Place::Code(index) = self.place(name)? { Ok(index) } else { Err(format!("`{name}` is not code")) }
    }

    fn resolve(&self, name: &str, addend: i64) -> Result<(Symbol, i64), Refusal> {
        Ok(match self.place(name)? {
            Place::Data { variable, offset } => {
                (Symbol::Global(Global::new(variable)), addend.wrapping_add_unsigned(offset))
            }
            Place::Code(entry) => {
                let func = *self.functions.borrow_mut().entry(entry).or_insert_with(|| {
                    let state = self.state_types();
                    let function =
                        Function::new(name, &[&[Space::Private.address_type(); 2], &state[..]].concat(), &state);
                    let func = self.module.borrow_mut().functions.push(function);
                    self.waiting.borrow_mut().push((entry, func));
                    func
                });
                (Symbol::Function(func), addend)
            }
        })
    }

    pub fn address(&self, b: &Builder<'_>, name: &str, addend: i64) -> Result<Value, Refusal> {
        self.resolve(name, addend).map(|(symbol, addend)| address_of(b, symbol, addend))
    }

    /// The address of a cell that holds the address of `name`.
    pub fn cell(&self, b: &Builder<'_>, name: &str, offset: i64) -> Result<Value, Refusal> {
        let (symbol, addend) = self.resolve(name, 0)?;
        let cell = *self.cells.borrow_mut().entry((symbol, addend)).or_insert_with(|| {
            self.add_global(format!("{name}.got"), Storage::Constant, 8, vec![Relocation { offset: 0, symbol, addend }])
        });
        Ok(address_of(b, Symbol::Global(cell), offset))
    }

    /// What a load of 8 bytes finds, if `address` is that of a cell.
    pub fn contents_of_cell(&self, b: &Builder<'_>, address: Value) -> Option<Value> {
        let Op::GlobalAddress(global) = b.function().producer(address)?.op else { return None };
        let Relocation { symbol, addend, .. } = *self.module.borrow().globals[global].relocations.first()?;
        (self.cells.borrow().get(&(symbol, addend)) == Some(&global)).then(|| address_of(b, symbol, addend))
    }

    /// `exec`, SCC, then [`Self::registers`].
    pub fn state_types(&self) -> Vec<Type> {
        [if self.target.lanes == 32 { Type::I32 } else { Type::I64 }, Type::I1]
            .into_iter()
            .chain(self.registers.iter().map(|_| Type::I32))
            .collect()
    }

    pub fn last_vector_register(&self) -> Register {
        self.registers.iter().copied().rfind(|&register| register < A0).unwrap_or(V0)
    }

    pub fn spend_one_instruction(&self) -> Result<(), Refusal> {
        let left = self.instructions_left.get().checked_sub(1);
        let limit =
            || format!("the code runs in more modes, or as part of more functions, than the limit of {MAX_COPIES}");
        left.map(|left| self.instructions_left.set(left)).ok_or_else(limit)
    }

    pub fn call_step(&self, b: &Builder<'_>, step: Step, args: &[Value]) -> Values {
        let types: Vec<Type> = args.iter().map(|&arg| b.ty(arg)).collect();
        let func = *self.steps.borrow_mut().entry((step, types[0])).or_insert_with(|| {
            let mut function = Function::new(format!("gcn_{step}_{}", types[0]), &types, &[]);
            let inner = Builder::new(&mut function);
            let results = step.build(&inner, |routine, args| self.call_routine(&inner, routine, args));
            inner.ret(&results);
            function.returns = function.types(&results);
            self.module.borrow_mut().functions.push(function)
        });
        b.emit(Op::Call(func), args, &self.module.borrow().functions[func].returns)
    }

    /// Where `predicate` holds, answers the calls that wait in the hostcall buffer.
    pub fn serve_calls(&self, b: &Builder<'_>, predicate: Value) {
        let Some(buffer) = self.services.hostcall else { return };
        let server = self.server.get().unwrap_or_else(|| hostcall::server(&mut self.module.borrow_mut(), buffer));
        self.server.set(Some(server));
        b.emit(Op::Call(server), &[predicate], &[]);
    }

    pub fn call_routine(&self, b: &Builder<'_>, routine: Routine, args: &[Value]) -> Values {
        self.library.borrow_mut().call(&mut self.module.borrow_mut(), b, routine, args)
    }

    pub fn flushed_exp2(&self, b: &Builder<'_>, x: Value) -> Value {
        self.library.borrow_mut().flushed_exp2(&mut self.module.borrow_mut(), b, x)
    }
}

fn address_of(b: &Builder<'_>, symbol: Symbol, addend: i64) -> Value {
    let op = match symbol {
        Symbol::Global(global) => Op::GlobalAddress(global),
        Symbol::Function(func) => Op::FunctionAddress(func),
    };
    words::plus(b, b.pure(op, &[], Type::I64), b.number(Type::I64, addend))
}
