//! Calls.

use crosswarp_ir::{Op, Type, Value};

use super::Guard::Branch;
use super::Row;
use super::control::uniformity_hint;
use crate::error::{Outcome, invalid, unsupported};
use crate::lower::{Binding, Instr, MAX_WORDS, coerce, word_types};
use crate::syntax::{Labelled, Operand};

pub(super) const ROWS: &[Row] = &[("call", Branch, call)];

/// The types of the words passed and returned.
type Signature = (Vec<Type>, Vec<Type>);

fn call(i: &Instr<'_, '_>) -> Outcome {
    uniformity_hint(i);
    let (results, rest) = leading_list(i.all_operands()?);
    let [callee @ Operand::Name(name, None), rest @ ..] = rest else { return invalid("expected a function to call") };
    let (arguments, rest) = leading_list(rest);
    check_size(i, results.iter().chain(arguments))?;
    let results = results.iter().map(|result| holder(i, result)).collect::<Outcome<Vec<_>>>()?;
    let result_types: Vec<Type> = results.iter().flat_map(|result| result.word_types(i.b)).collect();

    let (op, mut args, declared) = match (i.binding(name)?, rest) {
        (Binding::Function(func), []) => (Op::Call(func), Vec::new(), Some(i.signature(func))),
        (Binding::Register(_), [Operand::Name(targets, None)]) => {
            (Op::CallIndirect, vec![i.read(callee, Type::I64)?], prototype(i, targets)?)
        }
        _ => return invalid("expected a function, or a register and a prototype"),
    };
    let (params, returns) = declared.map_or((None, result_types.clone()), |(params, returns)| (Some(params), returns));
    let words = words(i, arguments, params.as_deref())?;
    let word_types: Vec<Type> = words.iter().map(|&word| i.b.ty(word)).collect();
    let params = params.unwrap_or_else(|| word_types.clone());
    // Numba declares a result for C functions that have none, and NVIDIA's linker lets it.
    if !agree(&word_types, &params) || !(results.is_empty() || returns.is_empty() || agree(&result_types, &returns)) {
        return unsupported(format!("this call does not match the declaration of `{name}`"));
    }
    args.extend(words.into_iter().zip(params).map(|(word, ty)| coerce(i.b, word, ty)));
    let unset = result_types.iter().skip(returns.len()).map(|&ty| i.b.uninit(ty));
    let mut returned = i.b.emit(op, &args, &returns).into_iter().chain(unset);
    results.iter().for_each(|result| result.unpack(i.b, &mut returned));
    Ok(())
}

fn check_size<'a>(i: &Instr<'_, '_>, operands: impl Iterator<Item = &'a Operand<'a>>) -> Outcome {
    let mut words = 0;
    for holder in operands.filter_map(|operand| holder(i, operand).ok()) {
        words += holder.word_types(i.b).len();
        if words > MAX_WORDS {
            return invalid(format!("a call may pass {MAX_WORDS} words at most"));
        }
    }
    Ok(())
}

fn leading_list<'a, 't>(operands: &'a [Operand<'t>]) -> (&'a [Operand<'t>], &'a [Operand<'t>]) {
    match operands {
        [Operand::List(list), rest @ ..] => (list, rest),
        _ => (&[], operands),
    }
}

/// A function that came from another language may take floats and narrow integers where PTX passes words.
fn agree(words: &[Type], declared: &[Type]) -> bool {
    words.iter().map(|word| word.bits()).eq(declared.iter().map(|ty| ty.bits().max(32)))
}

fn holder(i: &Instr<'_, '_>, operand: &Operand<'_>) -> Outcome<Binding> {
    match operand {
        Operand::Name(name, None) if let binding @ (Binding::Register(_) | Binding::Param(_)) = i.binding(name)? => {
            Ok(binding)
        }
        _ => invalid("expected a register or a parameter"),
    }
}

/// The signature that an indirect call states, unless it only names a table of functions.
fn prototype(i: &Instr<'_, '_>, name: &str) -> Outcome<Option<Signature>> {
    Ok(match i.labels.labelled(name) {
        Some(Labelled::Prototype(it)) => Some((word_types(&it.params)?, word_types(&it.results)?)),
        Some(Labelled::Targets(functions)) if let Some(first) = functions.first() => match i.binding(first)? {
            Binding::Function(func) => Some(i.signature(func)),
            _ => return invalid(format!("`{first}` is not a function")),
        },
        _ => i.binding(name).map(|_| None)?,
    })
}

fn words(i: &Instr<'_, '_>, arguments: &[Operand<'_>], params: Option<&[Type]>) -> Outcome<Vec<Value>> {
    let mut words = Vec::new();
    for argument in arguments {
        match (argument, params.and_then(|params| params.get(words.len()))) {
            (Operand::Number(_), Some(&ty)) => {
                words.push(coerce(i.b, i.read(argument, ty)?, if ty.bits() < 32 { Type::I32 } else { ty }))
            }
            (Operand::Number(_), None) => return unsupported("this constant argument has no declared type"),
            _ => words.extend(holder(i, argument)?.pack(i.b)),
        }
    }
    Ok(words)
}
