//! The few local rules that the other passes depend on: constants, identities, and halves that were split and joined.
//!
//! ```text
//! join(low(x), high(x))   =>   x
//! ```
//!
//! Each rule is an identity on bits. The general simplifier cannot run yet: it would choose values for what is
//! uninitialised, and disturb the patterns that later passes match.

use crosswarp_ir::{Builder, Convert, Function, InstData, IntOp, Op, Type, Value, Values, View};
use crosswarp_passes::{Pass, Pipeline, remove_dead_code, remove_redundant_params, straighten};

use crate::words;

/// Each round sees through one more level of block parameters.
const MAX_ROUNDS: usize = 8;

pub fn tidy(function: &mut Function) {
    Pipeline::run(Pass::Tidy, function, run);
}

fn run(function: &mut Function) {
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

fn rewrite(b: &Builder<'_>, inst: &InstData) -> Option<Values> {
    let types = || inst.results.iter().map(|&result| b.ty(result));
    if inst.predicate().is_some_and(|predicate| b.bits_of(predicate) == Some(0)) {
        return Some(types().map(|ty| b.uninit(ty)).collect());
    }
    if let View::CallIndirect { address, args } = inst.view() {
        let Op::FunctionAddress(callee) = b.function().producer(address)?.op else { return None };
        return Some(b.emit(Op::Call(callee), args, &types().collect::<Vec<_>>()));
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
        (Op::IntCompare(_), _) => words::any_vote(f, inst.result()).filter(|&vote| f.bits_of(vote).is_some()),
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
