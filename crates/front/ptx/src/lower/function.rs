//! A function's signature, prologue and end.

use crosswarp_ir::{Builder, Function, ParamKind, Type, Value};
use rustc_hash::FxHashSet;

use super::accumulators::Accumulators;
use super::names::Stack;
use super::params::{self, coerce, word_types};
use super::{Binding, Body, Budget, Param, Register};
use crate::error::{Error, Outcome};
use crate::syntax::{self, Instruction, StateSpace, Statement, StatementKind, Variable};

/// How much one call of a function can take with `alloca`.
const ALLOCA_BYTES: u32 = 16 << 10;

/// A function with the right types, and no code.
pub fn declare(source: &syntax::Function<'_>, budget: &mut Budget) -> Outcome<Function> {
    let signature = &source.signature;
    let params = if source.is_kernel {
        signature.params.iter().map(|param| Ok(params::kernel_kind(param)?.ty())).collect::<Outcome<_>>()?
    } else {
        word_types(&signature.params)?
    };
    let results = word_types(&signature.results)?;
    budget.spend(params.len() + results.len())?;
    Ok(Function::new(source.name, &params, &results))
}

pub fn same_types(a: &Function, b: &Function) -> bool {
    a.returns == b.returns && a.types(a.params()) == b.types(b.params())
}

/// Fills a function that [`declare`] made.
pub fn define(mut body: Body<'_, '_>, source: &syntax::Function<'_>) -> Result<(), Error> {
    let (b, statements) = (body.b, source.body.as_deref().unwrap_or_default());
    let addressed = addressed_names(instructions(statements));
    let short =
        addressed_names(instructions(statements).filter(|it| it.words.last().is_some_and(|ty| ty.ends_with("32"))));
    let mut incoming = b.function().params().to_vec().into_iter();
    for param in &source.signature.params {
        let in_memory = addressed.contains(param.name);
        if short.contains(param.name) && param.space == StateSpace::Param {
            body.locals.short_params.push(param.name.into());
        }
        let binding = if source.is_kernel {
            kernel_param(b, param, in_memory, &mut incoming)
        } else {
            formal(b, param, in_memory).inspect(|binding| binding.unpack(b, &mut incoming))
        };
        body.locals.bind(param.name, binding.map_err(|problem| problem.at(&param.at))?);
    }
    let mut results = Vec::new();
    for result in &source.signature.results {
        let binding = formal(b, result, addressed.contains(result.name)).map_err(|problem| problem.at(&result.at))?;
        body.locals.bind(result.name, binding.clone());
        results.push(binding);
    }
    body.locals.results = Some(results.clone());
    body.locals.accumulators = Accumulators::of(instructions(statements));
    if instructions(statements).any(|it| matches!(it.words[0], "alloca" | "stacksave" | "stackrestore")) {
        let stack = Stack { slot: b.add_slot("alloca", ALLOCA_BYTES, 16), top: b.add_var(Type::I32) };
        b.set(stack.top, b.add(b.slot_address(stack.slot), ALLOCA_BYTES));
        body.locals.stack = Some(stack);
    }
    body.statements(statements)?;
    params::leave(b, &results);
    Ok(())
}

fn instructions<'s, 't>(statements: &'s [Statement<'t>]) -> impl Iterator<Item = &'s Instruction<'t>> {
    statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Instruction(instruction) => Some(instruction),
        _ => None,
    })
}

/// The names whose address may be taken. A parameter among them must live in memory.
fn addressed_names<'s, 't: 's>(instructions: impl Iterator<Item = &'s Instruction<'t>>) -> FxHashSet<&'t str> {
    let moves = instructions.filter(|instruction| matches!(instruction.words[0], "mov" | "cvta"));
    moves.filter_map(|instruction| instruction.operands.get(1)?.base()).collect()
}

fn formal(b: &Builder<'_>, variable: &Variable<'_>, in_memory: bool) -> Outcome<Binding> {
    Ok(match variable.space {
        StateSpace::Reg => Binding::Register(Register::named(b, variable.name, Register::shape(variable))),
        _ => Binding::Param(Param::new(b, variable, in_memory)?),
    })
}

fn kernel_param(
    b: &Builder<'_>,
    variable: &Variable<'_>,
    in_memory: bool,
    incoming: &mut impl Iterator<Item = Value>,
) -> Outcome<Binding> {
    let value = incoming.next().unwrap_or_else(|| b.uninit(Type::I64));
    if let ParamKind::Bytes { size, .. } = params::kernel_kind(variable)? {
        return Ok(Binding::Param(Param::in_buffer(value, size)));
    }
    let binding = formal(b, variable, in_memory)?;
    binding.unpack(b, &mut std::iter::once(coerce(b, value, variable.ty.held_as())));
    Ok(binding)
}
