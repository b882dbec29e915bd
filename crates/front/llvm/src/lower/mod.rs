//! Turns the syntax tree into IR.
//!
//! An LLVM value becomes the list of scalars that [`Types::leaves`](crate::types::Types::leaves) describes. Each use
//! of a value is checked against the type written there, and against the place of its definition.

mod assembly;
mod atomic;
mod bits;
mod call;
mod cast;
mod components;
mod control;
mod debug;
mod dpu;
mod function;
mod in_place;
mod integer;
mod intrinsics;
mod kernel;
mod members;
mod memory;
mod operand;
mod operation;
mod places;
mod pointer;
mod short_pointer;
mod transfer;
mod variable;
mod vector;

use cranelift_entity::SecondaryMap;
use crosswarp_front_ptx::Preamble;
use crosswarp_ir::{self as ir, Builder, Diagnostic, Func, Module, SourceFile, Span, Type, Value, Values};
use crosswarp_math::Library;
use rustc_hash::FxHashMap;

use self::function::{Frame, Role};
use self::kernel::Annotations;
use self::places::Places;
use crate::FindSource;
use crate::ast::{self, Item, Sym, Unit};
use crate::types::{Scalar, Ty};

const MAX_VALUES: usize = 1 << 23;

pub fn run(
    unit: &Unit<'_>,
    file: SourceFile,
    find_source: Option<FindSource<'_>>,
    link_options: &[String],
) -> Outcome<Module> {
    let mut module = Module::default();
    let assembly_name = format!("{} (module asm)", file.name);
    let places = Places::new(unit, module.sources.files.push(file), find_source);
    let is_dpu = unit.target.family == crate::target::Family::Dpu;
    let runtime = is_dpu.then(|| dpu::link(unit, &mut module, link_options)).transpose()?;
    let mut context = Context {
        dpu: runtime.as_ref().map(|runtime| dpu::Dpu::new(unit, runtime)),
        unit,
        described: debug::Described::default(),
        preamble: Preamble::default(),
        module,
        math: Library::default(),
        places,
        annotations: kernel::annotations(unit),
        addresses: SecondaryMap::new(),
        called_kernels: FxHashMap::default(),
        provided: FxHashMap::default(),
        pending: Vec::new(),
        constant_bank: Vec::new(),
        required_subgroup_size: None,
        room_for_contents: variable::MAX_CONTENTS,
        values: 0,
        tests_spaces: unit.symbols.values().any(|symbol| symbol.name.starts_with("llvm.nvvm.isspacep.")),
    };
    context.required_subgroup_size = unit.symbols.keys().find_map(|sym| context.asked_subgroup_size(sym));
    context.required_subgroup_size.take_if(|size| !size.is_power_of_two() || *size > 64);
    if ir::debug::is_recording() {
        context.describe_module();
    }
    context.declare_symbols();
    context.lay_out_constant_bank();
    context.read_assembly(&assembly_name)?;
    context.initialize_variables()?;
    while let Some((sym, role, func)) = context.pending.pop() {
        context.module.functions[func] = context.function(sym, role)?;
    }
    if is_dpu {
        context.finish_dpu()?;
    }
    Ok(context.module)
}

/// The module that is being built.
struct Context<'m> {
    unit: &'m Unit<'m>,
    /// The names that inline assembly can use.
    preamble: Preamble,
    module: Module,
    math: Library,
    places: Places<'m>,
    annotations: FxHashMap<Sym, Annotations<'m>>,
    /// What each definition has become. The address of a kernel is that of its launched form.
    addresses: SecondaryMap<Sym, Option<ir::Symbol>>,
    /// Kernels in their second form, as functions that others call.
    called_kernels: FxHashMap<Sym, Func>,
    /// Functions from the `module asm` and the CUDA runtime.
    provided: FxHashMap<String, Func>,
    /// Functions that have no body yet.
    pending: Vec<(Sym, Role, Func)>,
    constant_bank: Vec<short_pointer::Banked>,
    /// What the first kernel that names a subgroup size asks for. All get it, since they share functions.
    required_subgroup_size: Option<u32>,
    room_for_contents: u64,
    /// How many the finished functions have.
    values: usize,
    /// Whether code asks which memory an address is in.
    tests_spaces: bool,
    described: debug::Described,
    dpu: Option<dpu::Dpu<'m>>,
}

impl<'m> Context<'m> {
    fn declare_symbols(&mut self) {
        let mut symbols: Vec<_> = self.unit.symbols.iter().collect();
        symbols.sort_by_key(|(_, symbol)| symbol.line);
        for (sym, symbol) in symbols {
            self.addresses[sym] = match &symbol.item {
                Item::Variable(_) if self.dpu.is_some() => None,
                Item::Variable(variable) => self.declare_variable(&symbol.name, variable).map(ir::Symbol::Global),
                Item::Function(function) if function.blocks.is_empty() => None,
                Item::Function(function) if self.is_kernel(sym, function) => {
                    Some(ir::Symbol::Function(self.declare_kernel(sym, function)))
                }
                Item::Function(_) => Some(ir::Symbol::Function(self.declare_function(sym, Role::Called))),
                Item::Alias(_) | Item::Undefined => None,
            };
        }
    }

    fn declare_function(&mut self, sym: Sym, role: Role) -> Func {
        let func = self.module.functions.push(self.empty_function(sym, role));
        self.pending.push((sym, role, func));
        func
    }

    fn read_assembly(&mut self, name: &str) -> Outcome<()> {
        if self.unit.target.family != crate::target::Family::Nvptx {
            return Ok(());
        }
        let ours = self.module.functions.len();
        self.preamble = Preamble::read(&mut self.module, &mut self.math, name, &self.unit.assembly)?;
        let added = self.module.functions.iter().skip(ours);
        self.provided.extend(added.map(|(func, function)| (function.name.clone(), func)));
        Ok(())
    }

    fn definition(&self, sym: Sym) -> Option<&'m ast::Function<'m>> {
        match &self.unit.symbols[sym].item {
            Item::Function(function) if !function.blocks.is_empty() => Some(function),
            _ => None,
        }
    }

    fn leaves(&self, ty: Ty) -> Result<&'m [Type]> {
        self.unit.types.leaves(ty, &self.unit.target).map_err(Problem::Unsupported)
    }

    fn diagnose(&self, span: Span, message: String) -> Diagnostic {
        self.module.sources.diagnose(span, message)
    }
}

/// Appends to one function.
struct Lowering<'a, 'm> {
    cx: &'a mut Context<'m>,
    unit: &'m Unit<'m>,
    b: &'a Builder<'a>,
    frame: Frame<'m>,
    tasklet: Option<crosswarp_front_dpu::compiled::Frame<'a>>,
}

impl<'a, 'm> Lowering<'a, 'm> {
    fn new(cx: &'a mut Context<'m>, b: &'a Builder<'a>) -> Self {
        Self { unit: cx.unit, cx, b, frame: Frame::default(), tasklet: None }
    }

    /// Refuses a module that has grown too large. One line of wide vectors can become very many.
    fn check_size(&self) -> Result<()> {
        if self.cx.values + self.b.function().value_count() > MAX_VALUES {
            return invalid(format!("a module is limited to {MAX_VALUES} scalar values"));
        }
        Ok(())
    }

    fn layout(&self, ty: Ty) -> Result<&'m crate::types::Layout> {
        self.unit.types.layout(ty).map_err(Problem::Unsupported)
    }

    fn lanes(&self, ty: Ty) -> Result<(Scalar, usize)> {
        self.cx.leaves(ty)?;
        self.unit.types.lanes(ty).map_or_else(|| invalid("expected a scalar or a vector"), Ok)
    }
}

enum Problem {
    /// The text is not valid LLVM IR, so the module is refused.
    Invalid(String),
    /// Kernels that reach this cannot run.
    Unsupported(String),
    /// It needs the result of something unsupported, which has been reported.
    Consequent,
}

/// The result of a step whose problems have been blamed on their lines.
type Outcome<T> = std::result::Result<T, Diagnostic>;

type Result<T> = std::result::Result<T, Problem>;

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Problem::Invalid(message.into()))
}

fn unsupported<T>(message: impl Into<String>) -> Result<T> {
    Err(Problem::Unsupported(message.into()))
}

fn mistyped<T>() -> Result<T> {
    invalid("the types do not fit the operation")
}

/// The leaves of a scalar.
fn one(value: Value) -> Values {
    Values::from_elem(value, 1)
}
