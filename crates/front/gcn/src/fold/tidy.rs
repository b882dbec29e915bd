//! The few local rules that the other folds depend on. Unlike the simplifier, they keep what is uninitialised so.

use crosswarp_ir::{Builder, Convert, Func, Function, InstData, IntOp, Op, Type, Value, Values};
use crosswarp_passes::{remove_dead_code, remove_dead_code_with, remove_redundant_params, straighten};

use crate::words;

/// Each round sees through one more level of block parameters.
const MAX_ROUNDS: usize = 8;

pub fn tidy(function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        remove_dead_code(function);
        let mut changed = remove_redundant_params(function);
        function.expand(|b, inst| rewrite(b, inst).inspect(|_| changed = true));
        straighten(function);
        if !changed {
            break;
        }
    }
    remove_dead_code(function);
}

/// Drops the calls of functions without effects whose results nothing needs.
pub fn remove_unused_calls(function: &mut Function, is_pure: impl Fn(Func) -> bool) {
    remove_dead_code_with(function, |op| if let Op::Call(callee) = op { !is_pure(callee) } else { op.has_effect() });
}

fn rewrite(b: &Builder<'_>, inst: &InstData) -> Option<Values> {
    let types = || inst.results.iter().map(|&result| b.ty(result));
    if inst.op.is_predicated() && b.bits_of(inst.args[0]) == Some(0) {
        return Some(types().map(|ty| b.uninit(ty)).collect());
    }
    if inst.op == Op::CallIndirect {
        let Op::FunctionAddress(callee) = b.function().producer(inst.args[0])?.op else { return None };
        return Some(b.emit(Op::Call(callee), &inst.args[1..], &types().collect::<Vec<_>>()));
    }
    Some(Values::from_elem(equal_value(b, inst, types().next()?)?, 1))
}

fn equal_value(b: &Builder<'_>, inst: &InstData, ty: Type) -> Option<Value> {
    let is_foldable = inst.op.is_pure() && !inst.args.is_empty() && !matches!(inst.op, Op::ToGeneric(_));
    if is_foldable && inst.args.iter().all(|&arg| b.bits_of(arg).is_some()) {
        return Some(b.pure(inst.op, &inst.args, ty));
    }

    let f = &*b.function();
    match (inst.op, &inst.args[..]) {
        (Op::Select, &[condition, x, y]) => {
            f.bits_of(condition).map(|bit| [y, x][bit as usize]).or((x == y).then_some(x))
        }
        (Op::IntCompare(_), _) => words::any_vote(f, inst.results[0]).filter(|&vote| f.bits_of(vote).is_some()),
        (Op::Int(op), &[x, y]) => {
            let rejoined = words::half_pair(f, op, x, y).and_then(|[low, high]| words::split_from(f, low, high));
            let commutes = matches!(op, IntOp::Add | IntOp::And | IntOp::Or | IntOp::Xor);
            rejoined.or_else(|| with_constant(f, op, x, y)).or_else(|| with_constant(f, op, y, x).filter(|_| commutes))
        }
        (Op::Convert(Convert::Bitcast, _), &[x]) => words::converted(f, x, Convert::Bitcast, ty),
        (Op::Convert(Convert::Truncate, Type::I32), &[x]) => match words::with_constant(f, x, IntOp::ShrU, 32) {
            Some(whole) => words::joined_from(f, whole).map(|[_, high]| high),
            None => words::joined_from(f, x).map(|[low, _]| low),
        },
        _ => None,
    }
}

fn with_constant(f: &Function, op: IntOp, x: Value, constant: Value) -> Option<Value> {
    let (bits, ones) = (f.bits_of(constant)?, f.ty(x).mask());
    match op {
        IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor | IntOp::Shl | IntOp::ShrU if bits == 0 => Some(x),
        IntOp::And if bits == ones => Some(x),
        IntOp::And if bits == 0 => Some(constant),
        IntOp::Or if bits == ones => Some(constant),
        _ => None,
    }
}
