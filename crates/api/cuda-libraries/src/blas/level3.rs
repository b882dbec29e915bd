//! BLAS level 3 for symmetric, Hermitian and triangular matrices.

use crosswarp_api::abi::Result;

use super::Outcome;
use super::array::{Op, Operand, Place};
use super::call::{Call, Pointer, routines};
use super::general::submit_product;
use super::layout::Structure::{self, Hermitian, Symmetric};
use super::number::{Number, Wide, typed};
use super::product::{self, Product};
use super::solve::solve;
use super::threads::work_of_product;
use super::types::Types;

/// A matrix's place and leading dimension.
type Matrix<P = u64> = (P, i64);

/// The square matrix that stands on one side of matrices of this shape.
fn square(
    call: Call,
    [side, fill]: [u32; 2],
    structure: Structure,
    shape: [usize; 2],
    a: Matrix<impl Into<Place>>,
) -> Result<Operand> {
    let n = shape[usize::from(call.is_right(side)?)];
    Ok(call.matrix("A", a.0, [n, n], a.1)?.triangle(call.is_upper(fill)?, structure))
}

fn symm(
    call: Call,
    structure: Structure,
    modes: [u32; 2],
    shape: [i64; 2],
    scalars: [Pointer; 2],
    [a, b, c]: [Matrix; 3],
) -> Result {
    let shape = call.sizes(shape)?;
    let a = square(call, modes, structure, shape, a)?;
    let (b, c) = (call.matrix("B", b.0, shape, b.1)?, call.matrix("C", c.0, shape, c.1)?);
    let product = if call.is_right(modes[0])? { Product::onto(b, a, c) } else { Product::onto(a, b, c) };
    submit_product(call, Types::of(call.ty), product, scalars, 1)
}

/// What is added to a triangle of C, where `'` is the transpose or the adjoint.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Update {
    /// `A * A'`
    Square,
    /// `A * B'`
    Product,
    /// `A * B' + B * A'`
    Sum,
}

impl Update {
    fn submit(
        self,
        call: Call,
        structure: Structure,
        [fill, op]: [u32; 2],
        sizes: [i64; 2],
        [alpha, beta]: [Pointer; 2],
        [a, b, c]: [Matrix; 3],
    ) -> Result {
        let ([n, k], op, is_hermitian) = (call.sizes(sizes)?, call.op(op)?, structure == Hermitian);
        let mirror = if is_hermitian { Op::Adjoint } else { Op::Transpose };
        // cuBLAS takes either transposing operation.
        let op = if op.transposes() { mirror } else { op };
        let (a, b) = (call.matrix_with("A", a.0, op, [n, k], a.1)?, call.matrix_with("B", b.0, op, [n, k], b.1)?);
        let c = call.matrix("C", c.0, [n, n], c.1)?.triangle(call.is_upper(fill)?, structure);
        let scale = |is_real: bool| if is_real { call.ty.real() } else { call.ty };
        let alpha = call.scalar(alpha, scale(is_hermitian && self == Self::Square))?;
        let beta = call.scalar(beta, scale(is_hermitian))?;
        call.submit(move || {
            let add = |alpha, a, b: Operand, beta| {
                typed!(call.ty, Product::onto(a, b.with(mirror), c).run::<T>(alpha, beta, 0))
            };
            let alpha = alpha.get()?;
            add(alpha, a, b, beta.get()?)?;
            if self == Self::Sum {
                add(if is_hermitian { alpha.conj() } else { alpha }, b, a, Wide::ONE)
            } else {
                Ok(())
            }
        })
    }
}

/// A triangular matrix and those beside it, all transposed if it is on their right, so that it is on their left.
fn on_the_left<const N: usize>(
    call: Call,
    [side, fill, op, diagonal]: [u32; 4],
    shape: [i64; 2],
    a: Matrix<Place>,
    others: [(&'static str, Matrix<Place>); N],
) -> Result<(Operand, Vec<Operand>)> {
    let (shape, turn) = (call.sizes(shape)?, if call.is_right(side)? { Op::Transpose } else { Op::None });
    let a = square(call, [side, fill], call.diagonal(diagonal)?, shape, a)?.with(call.op(op)?).with(turn);
    let others =
        others.into_iter().map(|(name, (place, leading))| Ok(call.matrix(name, place, shape, leading)?.with(turn)));
    Ok((a, others.collect::<Result<_>>()?))
}

fn trmm(call: Call, modes: [u32; 4], shape: [i64; 2], alpha: Pointer, matrices: [Matrix; 3]) -> Result {
    fn run<T: Number>(alpha: Wide, a: &Operand, b: &Operand, c: &Operand) -> Outcome {
        let (a, nothing, c) = (a.open_scaled::<T>(alpha, 0)?, c.open_scaled(Wide::ZERO, 0)?, c.open(0)?);
        let Some(triangle) = &a.array else { return c.fill(&|rows, column| nothing.run(rows, column)) };
        // C may be B.
        product::multiply(a.factor, [triangle, &b.open(0)?.copied::<T>()?], &nothing, &c)
    }
    let [a, b, c] = matrices.map(|(address, leading)| (address.into(), leading));
    let (a, others) = on_the_left(call, modes, shape, a, [("B", b), ("C", c)])?;
    let alpha = call.scalar(alpha, call.ty)?;
    let members = usize::from(!shape.contains(&0));
    call.submit_batch(members, 0, move |_| typed!(call.ty, run::<T>(alpha.get()?, &a, &others[0], &others[1])))
}

fn trsm(call: Call, modes: [u32; 4], [m, n, members]: [i64; 3], alpha: Pointer, [a, b]: [Matrix<Place>; 2]) -> Result {
    let (a, others) = on_the_left(call, modes, [m, n], a, [("B", b)])?;
    let (b, alpha, [members]) = (others[0], call.scalar(alpha, call.ty)?, call.sizes([members])?);
    let [rows, columns] = b.layout.shape;
    call.submit_batch(if m == 0 || n == 0 { 0 } else { members }, work_of_product(rows, columns, rows), move |member| {
        typed!(call.ty, solve::<T>(&a.open_scaled(alpha.get()?, member)?, &b.open(member)?))
    })
}

macro_rules! mirrored {
    ($structure:ident, $prefixes:tt $mm:literal $rk:literal $r2k:literal $rkx:literal) => {
        routines! { call:
            $prefixes $mm (side: u32, fill: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int,
                beta: Pointer, c: u64, ldc: Int)
                => symm(call, $structure, [side, fill], [m, n], [alpha, beta], [(a, lda), (b, ldb), (c, ldc)]);
            $prefixes $rk (fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, beta: Pointer, c: u64,
                ldc: Int)
                => Update::Square.submit(call, $structure, [fill, op], [n, k], [alpha, beta],
                    [(a, lda), (a, lda), (c, ldc)]);
            $prefixes $r2k (fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int,
                beta: Pointer, c: u64, ldc: Int)
                => Update::Sum.submit(call, $structure, [fill, op], [n, k], [alpha, beta],
                    [(a, lda), (b, ldb), (c, ldc)]);
            $prefixes $rkx (fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int,
                beta: Pointer, c: u64, ldc: Int)
                => Update::Product.submit(call, $structure, [fill, op], [n, k], [alpha, beta],
                    [(a, lda), (b, ldb), (c, ldc)]);
        }
    };
}
mirrored!(Symmetric, all "symm_v2" "syrk_v2" "syr2k_v2" "syrkx");
mirrored!(Hermitian, complex "hemm_v2" "herk_v2" "her2k_v2" "herkx");

routines! { call:
    all "trmm_v2" (side: u32, fill: u32, op: u32, diagonal: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int,
        b: u64, ldb: Int, c: u64, ldc: Int)
        => trmm(call, [side, fill, op, diagonal], [m, n], alpha, [(a, lda), (b, ldb), (c, ldc)]);
    all "trsm_v2" (side: u32, fill: u32, op: u32, diagonal: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int,
        b: u64, ldb: Int)
        => trsm(call, [side, fill, op, diagonal], [m, n, 1], alpha, [(a.into(), lda), (b.into(), ldb)]);
    all "trsmBatched" (side: u32, fill: u32, op: u32, diagonal: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int,
        b: u64, ldb: Int, members: Int)
        => trsm(call, [side, fill, op, diagonal], [m, n, members], alpha,
            [(Place::Listed(a), lda), (Place::Listed(b), ldb)]);
}
