//! Routines that make each element of a matrix from the same element of others.

use crosswarp_api::abi::Result;

use super::Outcome;
use super::array::{Op, Operand};
use super::call::{Call, Pointer, routines};
use super::layout::Structure;
use super::level2::{Scheme, Square};
use super::number::{Number, Wide, typed};

/// Makes `c` the sum of two multiples of arrays.
pub fn add<T: Number>([(alpha, a), (beta, b)]: [(Wide, &Operand); 2], c: &Operand, member: usize) -> Outcome {
    let (a, b) = (a.open_scaled::<T>(alpha, member)?, b.open_scaled::<T>(beta, member)?);
    c.open(member)?.fill(&|rows, column| {
        let mut values = a.run(rows, column);
        b.add_to(rows, column, &mut values);
        values
    })
}

pub fn copy(call: Call, from: Operand, to: Operand) -> Result {
    call.submit(move || typed!(call.ty, add::<T>([(Wide::ONE, &from), (Wide::ZERO, &from)], &to, 0)))
}

/// Makes `c` from `a` by multiplying each row by an element of `x`, or each column.
fn multiply_by_diagonal<T: Number>([a, x, c]: &[Operand; 3], by_column: bool) -> Outcome {
    let (a, x) = (a.open(0)?, x.open(0)?.load_all::<T>()?);
    c.open(0)?.fill(&|rows, column| {
        let mut values = a.run::<T>(rows, column);
        values.iter_mut().zip(rows.clone()).for_each(|(value, row)| *value *= x[if by_column { column } else { row }]);
        values
    })
}

routines! { call:
    all "geam" (opa: u32, opb: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, beta: Pointer, b: u64, ldb: Int,
        c: u64, ldc: Int) => {
        let shape = call.sizes([m, n])?;
        let term = |name, address, op, leading| {
            let op = call.op(op)?;
            let is_safe = address != c || (op == Op::None && leading == ldc) || shape.contains(&0);
            call.require(is_safe, "C is also a term that is transposed or has another leading dimension")?;
            call.matrix_with(name, address, op, shape, leading)
        };
        let (a, b, c) = (term("A", a, opa, lda)?, term("B", b, opb, ldb)?, call.matrix("C", c, shape, ldc)?);
        let (alpha, beta) = (call.scalar(alpha, call.ty)?, call.scalar(beta, call.ty)?);
        call.submit(move || typed!(call.ty, add::<T>([(alpha.get()?, &a), (beta.get()?, &b)], &c, 0)))
    };
    all "dgmm" (side: u32, m: Int, n: Int, a: u64, lda: Int, x: u64, incx: Int, c: u64, ldc: Int) => {
        let (shape, is_right) = (call.sizes([m, n])?, call.is_right(side)?);
        let x = call.vector("x", x, if shape.contains(&0) { 0 } else { shape[usize::from(is_right)] }, incx);
        let operands = [call.matrix("A", a, shape, lda)?, x, call.matrix("C", c, shape, ldc)?];
        call.submit(move || typed!(call.ty, multiply_by_diagonal::<T>(&operands, is_right)))
    };
}

/// A triangle in both of its forms: packed, and in a full matrix.
fn forms(call: Call, fill: u32, n: i64, packed: u64, full: u64, leading: i64) -> Result<(Operand, Operand)> {
    let form = |address, scheme| Square(fill, n, address, scheme).operand(call, Structure::Plain);
    Ok((form(packed, Scheme::Packed)?, form(full, Scheme::Full(leading))?))
}

routines! { call narrow:
    all "tpttr" (fill: u32, n: Int, ap: u64, a: u64, lda: Int)
        => forms(call, fill, n, ap, a, lda).and_then(|(packed, full)| copy(call, packed, full));
    all "trttp" (fill: u32, n: Int, a: u64, lda: Int, ap: u64)
        => forms(call, fill, n, ap, a, lda).and_then(|(packed, full)| copy(call, full, packed));
}
