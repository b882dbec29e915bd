//! A *waterfall loop* calls a function once for each distinct set of arguments among the lanes, which makes them uniform in it.
//!
//! ```text
//! y = call f(x)          =>          for each lane left: u = shuffle x, lane; if x == u { y = call f(u) }
//! ```
//!
//! That suits a bulk copy, which one elected thread makes. Its loops then run on scalars, and not on vectors with one active lane.

use crosswarp_ir::{Builder, Func, Function, Op, Type, UnaryOp, ssa};
use itertools::Itertools;

/// A function with the signature of `callee`, whose parameters are integers.
pub(super) fn around(callee: Func, params: &[Type], returns: &[Type]) -> Function {
    let mut function = Function::new("waterfall", params, returns);
    let (own, b) = (function.params().to_vec(), &Builder::new(&mut function));
    let (left, results) = (b.add_var(Type::I64), returns.iter().map(|&ty| b.add_var(ty)).collect_vec());
    b.set(left, b.ballot(true));
    let turn = || {
        let leader = b.resize_u(b.unary(UnaryOp::TrailingZeros, b.get(left)), Type::I32);
        let args = own.iter().map(|&arg| b.shuffle(arg, leader)).collect_vec();
        let agrees = own.iter().zip(&args).fold(b.number(Type::I1, true), |all, (&x, &y)| b.and(all, b.eq(x, y)));
        b.set(left, b.and(b.get(left), b.not(b.ballot(agrees))));
        b.when(agrees, || {
            results.iter().zip(b.emit(Op::Call(callee), &args, returns)).for_each(|(&var, result)| b.set(var, result));
        });
    };
    b.repeat_while(|| b.ne(b.get(left), 0), turn);
    b.ret(&results.iter().map(|&var| b.get(var)).collect_vec());
    ssa::promote(&mut function);
    function
}
