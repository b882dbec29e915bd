//! From the syntax tree to IR.

mod accumulators;
mod address;
mod body;
mod budget;
mod function;
mod instr;
mod labels;
mod names;
mod operands;
mod params;
mod short_addresses;
mod special;
mod variables;

use crosswarp_ir::{Builder, File, Func, Kernel, Line, Module, Span};
use crosswarp_math::Library;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::address::Place;
pub use self::body::Body;
pub use self::budget::Budget;
pub use self::instr::Instr;
pub use self::names::{Binding, Locals, Register, Stack, Symbols};
pub use self::params::{MAX_WORDS, Param, coerce, word_types};
pub use self::special::{cluster_blocks, grid_workspace};
pub use self::variables::size as variable_size;
use crate::error::{Error, Problem};
use crate::runtime_function;
use crate::syntax::{self, Location, Unit};

/// Independent thread scheduling came with this architecture.
const FIRST_WITHOUT_LOCK_STEP: u32 = 70;

/// A unit whose own functions and variables have their places in a module, but no code or contents yet.
pub struct Declared<'u, 't> {
    unit: &'u Unit<'t>,
    symbols: Symbols,
    places: Places,
    budget: Budget,
    functions: Vec<(Func, &'u syntax::Function<'t>)>,
    variables: Vec<&'u syntax::Variable<'t>>,
}

impl<'u, 't> Declared<'u, 't> {
    /// `symbols` are the names that the unit can use without declaring them.
    pub fn new(
        module: &mut Module,
        mut symbols: Symbols,
        name: &str,
        text: &str,
        unit: &'u Unit<'t>,
    ) -> Result<Self, Error> {
        let (places, mut budget) = (Places::new(module, name, text, unit), Budget::for_text(text));
        let functions = declare_functions(module, &mut symbols, &mut budget, unit)?;
        let variables = variables::declare_own(module, &mut symbols, &unit.variables)?;
        Ok(Self { unit, symbols, places, budget, functions, variables })
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.symbols.get(name)
    }

    /// Translates the unit, with `exports` for what it only declares. Gives all the names that it then knows.
    pub fn define(mut self, module: &mut Module, math: &mut Library, exports: &Symbols) -> Result<Symbols, Error> {
        self.import(module, exports)?;
        let Self { unit, mut symbols, places, mut budget, functions, variables } = self;
        for variable in variables {
            let lookup = |name: &str| symbols.get(name).cloned();
            variables::initialize(module, variable, &lookup).map_err(|problem| problem.at(&variable.at))?;
        }
        let first_kernel = module.kernels.len();
        for (func, source) in functions {
            let mut function = module.functions[func].clone();
            let b = Builder::new(&mut function);
            b.set_span(places.span(source.at.start));
            let (symbols, locals, budget) = (&mut symbols, &mut Locals::default(), &mut budget);
            locals.may_fuse = !unit.is_debug;
            function::define(Body { b: &b, module, math, symbols, locals, budget, places: Some(&places) }, source)?;
            crosswarp_ir::ssa::promote_input(&mut function);
            module.functions[func] = function;
            if source.is_kernel {
                module.kernels.push(kernel(func, source, &places, unit)?);
            }
        }
        module.kernels.keys().skip(first_kernel).for_each(|id| refuse_tests_of_copies(module, id));
        Ok(symbols)
    }

    fn import(&mut self, module: &mut Module, exports: &Symbols) -> Result<(), Error> {
        let Self { unit, symbols, places, budget, .. } = self;
        for source in &unit.functions {
            if !symbols.contains_key(source.name) {
                let binding = match exports.get(source.name) {
                    Some(binding) => binding.clone(),
                    None => external(module, budget, places, source).map_err(|problem| problem.at(&source.at))?,
                };
                symbols.insert(source.name.into(), binding);
            }
        }
        for variable in &unit.variables {
            if !symbols.contains_key(variable.name) {
                let binding = match exports.get(variable.name) {
                    Some(&Binding::Global(global, space, _)) => {
                        Binding::Global(global, space, variables::element_bytes(variable))
                    }
                    _ => variables::declare(module, variable).map_err(|problem| problem.at(&variable.at))?,
                };
                symbols.insert(variable.name.into(), binding);
            }
        }
        Ok(())
    }
}

/// A scalar parameter whose address is taken is copied to private memory, where `isspacep.param` would not know it.
fn refuse_tests_of_copies(module: &mut Module, id: crosswarp_ir::KernelId) {
    let Kernel { function, ref params, span, .. } = module.kernels[id];
    let has_copy =
        module.functions[function].slots.values().any(|slot| params.iter().any(|param| param.name == slot.name));
    if has_copy && module.uses(id, |op| op == crosswarp_ir::Op::Service(crosswarp_ir::Service::IsArgument)) {
        let why = "`isspacep.param` is not supported in a kernel that takes the address of a scalar parameter";
        module.functions[function].unsupported.push((span, why.into()));
    }
}

/// Binds the names of the functions that have a body, and gives those.
fn declare_functions<'u, 't>(
    module: &mut Module,
    symbols: &mut Symbols,
    budget: &mut Budget,
    unit: &'u Unit<'t>,
) -> Result<Vec<(Func, &'u syntax::Function<'t>)>, Error> {
    let (mut definitions, mut defined) = (Vec::new(), FxHashSet::default());
    for source in unit.functions.iter().filter(|source| source.body.is_some()) {
        if !defined.insert(source.name) {
            return Err(Error::new(&source.at, format!("`{}` is defined twice", source.name)));
        }
        let empty = function::declare(source, budget).map_err(|problem| problem.at(&source.at))?;
        let func = match symbols.get(source.name) {
            // The language around inline assembly may have declared what is defined here.
            Some(&Binding::Function(func)) if function::same_types(&module.functions[func], &empty) => func,
            _ => module.functions.push(empty.clone()),
        };
        module.functions[func] = empty;
        symbols.insert(source.name.into(), Binding::Function(func));
        definitions.push((func, source));
    }
    for alias in &unit.aliases {
        let target = symbols.get(alias.target).cloned();
        let missing = || Error::new(&alias.at, format!("the function `{}` is not defined", alias.target));
        symbols.insert(alias.name.into(), target.ok_or_else(missing)?);
    }
    Ok(definitions)
}

/// A function without a body is one that the driver supplies, or else blocks those that refer to it.
fn external(
    module: &mut Module,
    budget: &mut Budget,
    places: &Places,
    source: &syntax::Function<'_>,
) -> Result<Binding, Problem> {
    let mut stub = function::declare(source, budget)?;
    if let Some(supplied) =
        runtime_function(module, source.name).filter(|supplied| function::same_types(supplied, &stub))
    {
        return Ok(Binding::Function(module.functions.push(supplied)));
    }
    stub.unsupported.push((places.span(source.at.start), names::undefined(source.name)));
    Ok(Binding::Undefined(Some(module.functions.push(stub))))
}

fn kernel(func: Func, source: &syntax::Function<'_>, places: &Places, unit: &Unit<'_>) -> Result<Kernel, Error> {
    let params = source.signature.params.iter().map(|param| {
        let kind = params::kernel_kind(param).map_err(|problem| problem.at(&param.at))?;
        Ok(crosswarp_ir::Param { name: param.name.to_owned(), kind })
    });
    Ok(Kernel {
        promises_lock_step: unit.architecture.is_some_and(|number| number < FIRST_WITHOUT_LOCK_STEP),
        required_block: source.required_block,
        required_cluster: source.required_cluster,
        needs_clusters: source.needs_clusters,
        counts_clusters: source.counts_clusters,
        max_threads: source.largest_block.map(|shape| shape.into_iter().fold(1, u32::saturating_mul)),
        architecture: unit.architecture,
        span: places.span(source.at.start),
        ..Kernel::new(source.name, func, params.collect::<Result<_, _>>()?)
    })
}

/// Turns places in the text, and those that `.loc` names, into lines.
pub struct Places {
    file: File,
    line_ends: Vec<usize>,
    origins: FxHashMap<u64, File>,
}

impl Places {
    fn new(module: &mut Module, name: &str, text: &str, unit: &Unit<'_>) -> Self {
        Self {
            file: module.sources.add(name, Some(text.into())),
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
            origins: unit.files.iter().map(|(number, path)| (*number, module.sources.add(path, None))).collect(),
        }
    }

    fn span(&self, offset: usize) -> Span {
        Span::at(self.file, self.line_ends.partition_point(|&end| end < offset) as u32 + 1)
    }

    /// Line 0 is how compilers say that there is none.
    fn origin(&self, Location { file, line: number, .. }: Location) -> Span {
        let origin = self.origins.get(&file).filter(|_| number > 0).map(|&file| Line { file, number });
        Span { origin, ..Span::NOWHERE }
    }
}
