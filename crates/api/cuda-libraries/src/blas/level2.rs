//! BLAS level 2: a matrix and vectors.

use crosswarp_api::abi::Result;

use self::Scheme::{Banded, Full, Packed};
use super::Outcome;
use super::array::{Array, Op, Operand, Place, zeros};
use super::call::{Call, Pointer, routines};
use super::general::submit_product;
use super::layout::Structure::{self, Hermitian, Symmetric};
use super::layout::{Layout, Storage};
use super::number::{self, Number, Type, Wide, typed};
use super::product::Product;
use super::solve::substitute;
use super::types::Types;

/// How a triangle is stored.
#[derive(Clone, Copy)]
pub enum Scheme {
    /// With its leading dimension.
    Full(i64),
    /// With the number of diagonals beside the main one, and its leading dimension.
    Banded(i64, i64),
    Packed,
}

/// The arguments that describe a square matrix of which a triangle is stored: fill mode, size, address and scheme.
pub struct Square(pub u32, pub i64, pub u64, pub Scheme);

impl Square {
    pub fn operand(self, call: Call, structure: Structure) -> Result<Operand> {
        let Self(fill, n, address, scheme) = self;
        let (is_upper, shape) = (call.is_upper(fill)?, call.sizes([n, n])?);
        let matrix = match scheme {
            Full(leading) => call.matrix("A", address, shape, leading)?,
            Banded(k, leading) => banded(call, address, shape, if is_upper { [0, k] } else { [k, 0] }, leading)?,
            Packed => Operand::new("AP", address, call.ty, Layout::new(shape, Storage::Packed { is_upper })),
        };
        Ok(matrix.triangle(is_upper, structure))
    }
}

fn banded(call: Call, address: u64, shape: [usize; 2], band: [i64; 2], leading: i64) -> Result<Operand> {
    let band = call.sizes(band)?;
    call.check_leading("A", leading, band[0] as i128 + band[1] as i128 + 1)?;
    Ok(Operand::new("A", address, call.ty, Layout::banded(shape, band, leading)))
}

fn vector(
    call: Call,
    name: &'static str,
    (place, increment): (impl Into<Place>, i64),
    length: usize,
) -> Result<Operand> {
    call.require(increment != 0, "an increment is zero")?;
    Ok(call.vector(name, place, length, increment))
}

/// `a * x`. It reads `a` once, as it is stored.
fn apply<T: Number>(a: &Array, x: &[T]) -> Outcome<Vec<T>> {
    let layout = a.layout();
    let mut y = zeros([layout.shape[0], 1])?;
    let stored = if layout.is_transposed { a.with(Op::Transpose) } else { a.clone() };
    for j in 0..stored.layout().shape[1] {
        let rows = stored.stored(j);
        let mut column = stored.run::<T>(&rows, j);
        match layout.is_transposed {
            true => y[j] = number::dot(&column, &x[rows.clone()]),
            false => number::axpy(x[j], &column, &mut y[rows.clone()]),
        }
        if layout.is_mirrored() {
            let others = layout.off_diagonal(j);
            let row = &mut column[others.start - rows.start..][..others.len()];
            if layout.structure == Hermitian {
                number::conjugate(row);
            }
            y[j] += number::dot(row, &x[others]);
        }
    }
    Ok(y)
}

/// `y = alpha * a * x + beta * y`, for a matrix that is not stored in full.
fn multiply(call: Call, a: Operand, [alpha, beta]: [Pointer; 2], x: (u64, i64), y: (u64, i64)) -> Result {
    fn run<T: Number>([a, x, y]: &[Operand; 3], alpha: Wide, beta: Wide) -> Outcome {
        let (a, old) = (a.open_scaled::<T>(alpha, 0)?, y.open_scaled::<T>(beta, 0)?);
        let product = a.array.map(|a| apply(&a, &x.open(0)?.load_all()?)).transpose()?;
        y.open(0)?.fill(&|rows, _| {
            let mut values = old.run(rows, 0);
            product.iter().for_each(|product| number::axpy(a.factor, &product[rows.clone()], &mut values));
            values
        })
    }
    let [m, n] = a.layout.shape;
    let operands = [a, vector(call, "x", x, n)?, vector(call, "y", y, m)?];
    let (alpha, beta) = (call.scalar(alpha, call.ty)?, call.scalar(beta, call.ty)?);
    if m == 0 || n == 0 {
        return Ok(());
    }
    call.submit(move || typed!(call.ty, run::<T>(&operands, alpha.get()?, beta.get()?)))
}

/// Each array comes with its leading dimension or increment. `output` is the type of `y`, if it has its own.
fn gemv(
    call: Call,
    output: Option<Type>,
    op: u32,
    [m, n, members]: [i64; 3],
    scalars: [Pointer; 2],
    [a, x, y]: [(Place, i64); 3],
) -> Result {
    let [m, n, members] = call.sizes([m, n, members])?;
    let a = call.matrix("A", a.0, [m, n], a.1)?.with(call.op(op)?);
    let [rows, columns] = a.layout.shape;
    let output = output.unwrap_or(call.ty);
    let product = Product::onto(a, vector(call, "x", x, columns)?, vector(call.of(output), "y", y, rows)?);
    submit_product(call, Types::of(call.ty.working()), product, scalars, if columns == 0 { 0 } else { members })
}

#[derive(Clone, Copy)]
enum Triangular {
    Multiply,
    Solve,
}

impl Triangular {
    /// Replaces `x` by `a * x`, or by the solution for it.
    fn submit(self, call: Call, a: Square, [op, diagonal]: [u32; 2], x: (u64, i64)) -> Result {
        let a = a.operand(call, call.diagonal(diagonal)?)?.with(call.op(op)?);
        let x = vector(call, "x", x, a.layout.shape[0])?;
        call.submit(move || typed!(call.ty, self.run::<T>(&a.open(0)?, &x.open(0)?)))
    }

    fn run<T: Number>(self, a: &Array, x: &Array) -> Outcome {
        let mut values = x.load_all::<T>()?;
        match self {
            Self::Multiply => values = apply(a, &values)?,
            Self::Solve => substitute(a, &mut values),
        }
        x.store(0, &values);
        Ok(())
    }
}

/// Adds `alpha * x * transpose(y)` to `a` for each term.
fn add_outer_products<T: Number>(a: &Operand, terms: &[(Wide, Operand, Operand)]) -> Outcome {
    if a.layout.shape.contains(&0) || terms[0].0 == Wide::ZERO {
        return Ok(());
    }
    let load = |vector: &Operand| vector.open(0)?.load_all::<T>();
    let terms =
        terms.iter().map(|(alpha, x, y)| Ok((T::narrow(*alpha), load(x)?, load(y)?))).collect::<Outcome<Vec<_>>>()?;
    let a = a.open(0)?;
    a.fill(&|rows, column| {
        let mut values = a.run(rows, column);
        terms.iter().for_each(|(alpha, x, y)| number::axpy(*alpha * y[column], &x[rows.clone()], &mut values));
        values
    })
}

fn ger(call: Call, op: Op, shape: [i64; 2], alpha: Pointer, [x, y, a]: [(u64, i64); 3]) -> Result {
    let [m, n] = call.sizes(shape)?;
    let (x, y, a) = (vector(call, "x", x, m)?, vector(call, "y", y, n)?.with(op), call.matrix("A", a.0, [m, n], a.1)?);
    let alpha = call.scalar(alpha, call.ty)?;
    call.submit(move || typed!(call.ty, add_outer_products::<T>(&a, &[(alpha.get()?, x, y)])))
}

/// An update of rank 1, or with `y` of rank 2, that keeps the structure of `a`.
fn update(call: Call, structure: Structure, a: Square, alpha: Pointer, x: (u64, i64), y: Option<(u64, i64)>) -> Result {
    let a = a.operand(call, structure)?;
    let (n, is_hermitian) = (a.layout.shape[0], structure == Hermitian);
    let (x, y) = (vector(call, "x", x, n)?, y.map(|y| vector(call, "y", y, n)).transpose()?);
    let alpha = call.scalar(alpha, if is_hermitian && y.is_none() { call.ty.real() } else { call.ty })?;
    call.submit(move || {
        let alpha = alpha.get()?;
        let (op, mirrored) = if is_hermitian { (Op::Conjugate, alpha.conj()) } else { (Op::None, alpha) };
        let terms = y.map_or(vec![(alpha, x, x.with(op))], |y| vec![(alpha, x, y.with(op)), (mirrored, y, x.with(op))]);
        typed!(call.ty, add_outer_products::<T>(&a, &terms))
    })
}

routines! { call:
    all "gemv_v2" (op: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int, beta: Pointer, y: u64,
        incy: Int)
        => gemv(call, None, op, [m, n, 1], [alpha, beta], [(a.into(), lda), (x.into(), incx), (y.into(), incy)]);
    all "gbmv_v2" (op: u32, m: Int, n: Int, below: Int, above: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int,
        beta: Pointer, y: u64, incy: Int) => {
        let a = banded(call, a, call.sizes([m, n])?, [below, above], lda)?.with(call.op(op)?);
        multiply(call, a, [alpha, beta], (x, incx), (y, incy))
    };
    ["Sger" F32, "Dger" F64, "Cgeru" C32, "Zgeru" C64] "_v2"
    (m: Int, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64, lda: Int)
        => ger(call, Op::None, [m, n], alpha, [(x, incx), (y, incy), (a, lda)]);
    complex "gerc_v2" (m: Int, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64, lda: Int)
        => ger(call, Op::Conjugate, [m, n], alpha, [(x, incx), (y, incy), (a, lda)]);
}

/// The batched forms of `gemv`, with the type of `y` if that is not the type of `A` and `x`.
macro_rules! gemv_batches {
    ($($prefixes:tt $output:expr;)*) => {$(routines! { call:
        $prefixes "gemvBatched" (op: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int,
            beta: Pointer, y: u64, incy: Int, members: Int) => {
            let arrays = [(a, lda), (x, incx), (y, incy)].map(|(list, step)| (Place::Listed(list), step));
            gemv(call, $output, op, [m, n, members], [alpha, beta], arrays)
        };
        $prefixes "gemvStridedBatched" (op: u32, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, sa: i64, x: u64,
            incx: Int, sx: i64, beta: Pointer, y: u64, incy: Int, sy: i64, members: Int) => {
            let arrays = [(Place::Strided(a, sa), lda), (Place::Strided(x, sx), incx), (Place::Strided(y, sy), incy)];
            gemv(call, $output, op, [m, n, members], [alpha, beta], arrays)
        };
    })*};
}

gemv_batches! {
    ["S" F32, "D" F64, "C" C32, "Z" C64, "HSH" F16, "TST" BF16] None;
    ["HSS" F16, "TSS" BF16] Some(Type::F32);
}

/// The routines for one structure: products in full, banded and packed storage, and updates in full and packed storage.
macro_rules! mirrored {
    ($structure:ident, $full:tt $mv:literal $r:literal $r2:literal,
        $rest:tt $bmv:literal $pmv:literal $pr:literal $pr2:literal) => {
        routines! { call:
            $full $mv (fill: u32, n: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int, beta: Pointer, y: u64,
                incy: Int)
                => multiply(call, Square(fill, n, a, Full(lda)).operand(call, $structure)?, [alpha, beta], (x, incx),
                    (y, incy));
            $rest $bmv (fill: u32, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int, beta: Pointer,
                y: u64, incy: Int) => {
                let a = Square(fill, n, a, Banded(k, lda)).operand(call, $structure)?;
                multiply(call, a, [alpha, beta], (x, incx), (y, incy))
            };
            $rest $pmv (fill: u32, n: Int, alpha: Pointer, a: u64, x: u64, incx: Int, beta: Pointer, y: u64, incy: Int)
                => multiply(call, Square(fill, n, a, Packed).operand(call, $structure)?, [alpha, beta], (x, incx),
                    (y, incy));
            $full $r (fill: u32, n: Int, alpha: Pointer, x: u64, incx: Int, a: u64, lda: Int)
                => update(call, $structure, Square(fill, n, a, Full(lda)), alpha, (x, incx), None);
            $rest $pr (fill: u32, n: Int, alpha: Pointer, x: u64, incx: Int, a: u64)
                => update(call, $structure, Square(fill, n, a, Packed), alpha, (x, incx), None);
            $full $r2 (fill: u32, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64, lda: Int)
                => update(call, $structure, Square(fill, n, a, Full(lda)), alpha, (x, incx), Some((y, incy)));
            $rest $pr2 (fill: u32, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64)
                => update(call, $structure, Square(fill, n, a, Packed), alpha, (x, incx), Some((y, incy)));
        }
    };
}
mirrored!(Symmetric, all "symv_v2" "syr_v2" "syr2_v2", real "sbmv_v2" "spmv_v2" "spr_v2" "spr2_v2");
mirrored!(Hermitian, complex "hemv_v2" "her_v2" "her2_v2", complex "hbmv_v2" "hpmv_v2" "hpr_v2" "hpr2_v2");

macro_rules! triangular {
    ($action:expr, $full:literal $banded:literal $packed:literal) => {
        routines! { call:
            all $full (fill: u32, op: u32, diagonal: u32, n: Int, a: u64, lda: Int, x: u64, incx: Int)
                => $action.submit(call, Square(fill, n, a, Full(lda)), [op, diagonal], (x, incx));
            all $banded (fill: u32, op: u32, diagonal: u32, n: Int, k: Int, a: u64, lda: Int, x: u64, incx: Int)
                => $action.submit(call, Square(fill, n, a, Banded(k, lda)), [op, diagonal], (x, incx));
            all $packed (fill: u32, op: u32, diagonal: u32, n: Int, a: u64, x: u64, incx: Int)
                => $action.submit(call, Square(fill, n, a, Packed), [op, diagonal], (x, incx));
        }
    };
}
triangular!(Triangular::Multiply, "trmv_v2" "tbmv_v2" "tpmv_v2");
triangular!(Triangular::Solve, "trsv_v2" "tbsv_v2" "tpsv_v2");
