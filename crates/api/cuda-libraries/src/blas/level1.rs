//! BLAS level 1: vectors. A length that is not positive makes them empty, and so does such an increment where a
//! routine takes only one.

use crosswarp_api::abi::Result;

use super::array::{Array, Op, Operand};
use super::call::{Call, Pointer, routines};
use super::number::{self, Number, Stored, Type, Wide, typed};
use super::{Outcome, elementwise, givens};

/// A length, and the address and increment of `x`, or of `x` and `y`.
type One = (i64, u64, i64);
type Two = (i64, u64, i64, u64, i64);

fn one(call: Call, (n, x, incx): One) -> Operand {
    call.vector("x", x, if incx > 0 { n.max(0) as usize } else { 0 }, incx)
}

fn two(call: Call, (n, x, incx, y, incy): Two) -> [Operand; 2] {
    [call.vector("x", x, n.max(0) as usize, incx), call.vector("y", y, n.max(0) as usize, incy)]
}

fn total(parts: Vec<Wide>) -> Vec<Wide> {
    vec![parts.into_iter().sum()]
}

/// The sum of `term` over the real and imaginary parts of the elements.
fn sum_parts(x: &Array, ty: Type, term: impl Fn(f64) -> f64 + Sync) -> Outcome<f64> {
    let parts = typed!(ty, x.map_runs(&|rows, _| sum_run::<T>(&x.run(rows, 0), &term)))?;
    Ok(parts.into_iter().fold(0.0, |sum, part| sum + part))
}

fn sum_run<T: Number>(x: &[T], term: impl Fn(f64) -> f64) -> f64 {
    number::sum_pairs(x, x, |x, _| term(x.widen().re) + if T::TYPE.is_complex() { term(x.widen().im) } else { 0.0 })
}

fn asum(call: Call, x: One, result: Pointer) -> Result {
    let x = one(call, x);
    call.produce(&[(result, call.ty.real())], move || Ok(vec![sum_parts(&x.open(0)?, x.ty, f64::abs)?.into()]))
}

fn nrm2(call: Call, x: One, result: Pointer) -> Result {
    let x = one(call, x);
    call.produce(&[(result, call.ty.real())], move || {
        let array = x.open(0)?;
        let norm =
            |scale: f64| sum_parts(&array, x.ty, |part| (part * scale) * (part * scale)).map(|sum| sum.sqrt() / scale);
        // The squares of doubles can overflow or underflow where their norm does not.
        let norm = match norm(1.0)? {
            f64::INFINITY => norm(2f64.powi(-600))?,
            ..1e-140 => norm(2f64.powi(600))?,
            plain => plain,
        };
        Ok(vec![norm.into()])
    })
}

/// The index, from 1, of the first element whose size no other `beats`. NaNs are passed over.
fn extreme(call: Call, x: One, result: Pointer, beats: fn(&f64, &f64) -> bool) -> Result {
    fn find<T: Number>(x: &Array, beats: fn(&f64, &f64) -> bool) -> Outcome<Option<(usize, f64)>> {
        let size = |x: &T| T::of(x.widen().l1_norm()).widen().re;
        let bests = x.map_runs(&|rows, _| {
            let values = x.run(rows, 0);
            number::first_best(rows.clone().zip(values.iter().map(size)).filter(|(_, size)| !size.is_nan()), beats)
        })?;
        Ok(number::first_best(bests.into_iter().flatten(), beats))
    }
    let x = one(call, x);
    call.produce(&[(result, call.index)], move || {
        let best = typed!(x.ty, find::<T>(&x.open(0)?, beats))?;
        let index = best.map_or(x.layout.shape[0].min(1), |(index, _)| index + 1);
        Ok(vec![(index as f64).into()])
    })
}

fn dot(call: Call, op: Op, vectors: Two, result: Pointer) -> Result {
    let [x, y] = two(call, vectors);
    call.produce(&[(result, call.ty)], move || {
        let (x, y) = (x.with(op).open(0)?, y.open(0)?);
        typed!(call.ty, x.map_runs(&|rows, _| number::dot::<T>(&x.run(rows, 0), &y.run(rows, 0)).widen())).map(total)
    })
}

fn scal(call: Call, alpha: (Pointer, Type), x: One) -> Result {
    fn run<T: Number>(alpha: Wide, x: &Array) -> Outcome {
        x.fill(&|rows, _| {
            let mut values = x.run(rows, 0);
            number::scale(T::narrow(alpha), &mut values);
            values
        })
    }
    let (alpha, x) = (call.scalar(alpha.0, alpha.1)?, one(call, x));
    call.submit(move || typed!(x.ty, run::<T>(alpha.get()?, &x.open(0)?)))
}

fn axpy(call: Call, alpha: Pointer, vectors: Two) -> Result {
    let (alpha, [x, y]) = (call.scalar(alpha, call.ty.working())?, two(call, vectors));
    call.submit(move || typed!(x.ty, elementwise::add::<T>([(Wide::ONE, &y), (alpha.get()?, &x)], &y, 0)))
}

fn copy(call: Call, vectors: Two) -> Result {
    let [x, y] = two(call, vectors);
    elementwise::copy(call, x, y)
}

/// Replaces each pair of elements by `map` of it.
fn map_pairs<T: Number>([x, y]: &[Operand; 2], map: impl Fn([T; 2]) -> [T; 2] + Sync) -> Outcome {
    let (x, y) = (x.open(0)?, y.open(0)?);
    x.fill(&|rows, _| {
        let (mut first, mut second) = (x.run(rows, 0), y.run(rows, 0));
        first.iter_mut().zip(&mut second).for_each(|(x, y)| [*x, *y] = map([*x, *y]));
        y.write(rows.start, 0, &second);
        first
    })
}

fn swap(call: Call, vectors: Two) -> Result {
    let vectors = two(call, vectors);
    call.submit(move || typed!(call.ty, map_pairs::<T>(&vectors, |[x, y]| [y, x])))
}

fn rotate<T: Number>(vectors: &[Operand; 2], rows: [[Wide; 2]; 2]) -> Outcome {
    let [[a, b], [c, d]] = rows.map(|row| row.map(T::narrow));
    map_pairs::<T>(vectors, |[x, y]| [a * x + b * y, c * x + d * y])
}

/// `sine` is the type of `s`. The cosine is real.
fn rot(call: Call, vectors: Two, [c, s]: [Pointer; 2], sine: Type) -> Result {
    let (vectors, c, s) = (two(call, vectors), call.scalar(c, sine.real())?, call.scalar(s, sine)?);
    call.submit(move || {
        let (c, s) = (c.get()?, s.get()?);
        typed!(call.ty, rotate::<T>(&vectors, [[c, s], [-s.conj(), c]]))
    })
}

/// The five numbers that describe a modified rotation.
fn parameters(call: Call, first: Pointer) -> [(Pointer, Type); 5] {
    std::array::from_fn(|index| (first.at(index * call.ty.bytes()), call.ty))
}

fn rotm(call: Call, vectors: Two, first: Pointer) -> Result {
    let vectors = two(call, vectors);
    let scalars = parameters(call, first).into_iter().map(|(pointer, ty)| call.scalar(pointer, ty));
    let scalars = scalars.collect::<Result<Vec<_>>>()?;
    call.submit(move || {
        let values = scalars.iter().map(|scalar| scalar.get()).collect::<Outcome<Vec<_>>>()?;
        let Some(rows) = givens::modified_matrix(std::array::from_fn(|index| values[index].re)) else { return Ok(()) };
        typed!(call.ty, rotate::<T>(&vectors, rows.map(|row| row.map(Wide::from))))
    })
}

impl Call {
    /// For an `Ex` routine, whose vectors all have one floating-point type.
    fn of_vectors(self, first: u32, others: &[u32]) -> Result<Self> {
        let ty = self.data_type(first)?;
        let is_float = matches!(ty.real(), Type::F16 | Type::BF16 | Type::F32 | Type::F64);
        self.allow_types(is_float && others.iter().all(|&other| other == first)).map(|()| self.of(ty))
    }

    /// Checks that a result has the real form of the vectors' type, and that the execution type is as precise as ours.
    fn with_real_result(self, result: u32, execution: u32) -> Result<Self> {
        let is_right =
            self.data_type(result)? == self.ty.real() && self.data_type(execution)?.real() == self.ty.working().real();
        self.allow_types(is_right).map(|()| self)
    }

    /// Checks that these are the type that the vectors are computed in.
    fn executed_as(self, codes: &[u32]) -> Result<Self> {
        self.allow_types(codes.iter().all(|&code| code == self.ty.working() as u32)).map(|()| self)
    }
}

routines! { call:
    ["Is" F32, "Id" F64, "Ic" C32, "Iz" C64] "amax_v2" (n: Int, x: u64, incx: Int, result: Pointer)
        => extreme(call, (n, x, incx), result, f64::gt);
    ["Is" F32, "Id" F64, "Ic" C32, "Iz" C64] "amin_v2" (n: Int, x: u64, incx: Int, result: Pointer)
        => extreme(call, (n, x, incx), result, f64::lt);
    ["S" F32, "D" F64, "Sc" C32, "Dz" C64] "asum_v2" (n: Int, x: u64, incx: Int, result: Pointer)
        => asum(call, (n, x, incx), result);
    ["S" F32, "D" F64, "Sc" C32, "Dz" C64] "nrm2_v2" (n: Int, x: u64, incx: Int, result: Pointer)
        => nrm2(call, (n, x, incx), result);
    ["Sdot" F32, "Ddot" F64, "Cdotu" C32, "Zdotu" C64] "_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int,
        result: Pointer)
        => dot(call, Op::None, (n, x, incx, y, incy), result);
    complex "dotc_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int, result: Pointer)
        => dot(call, Op::Conjugate, (n, x, incx, y, incy), result);
    all "scal_v2" (n: Int, alpha: Pointer, x: u64, incx: Int) => scal(call, (alpha, call.ty), (n, x, incx));
    ["Cs" C32, "Zd" C64] "scal_v2" (n: Int, alpha: Pointer, x: u64, incx: Int)
        => scal(call, (alpha, call.ty.real()), (n, x, incx));
    all "axpy_v2" (n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int)
        => axpy(call, alpha, (n, x, incx, y, incy));
    all "copy_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int) => copy(call, (n, x, incx, y, incy));
    all "swap_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int) => swap(call, (n, x, incx, y, incy));
    all "rot_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int, c: Pointer, s: Pointer)
        => rot(call, (n, x, incx, y, incy), [c, s], call.ty);
    ["Cs" C32, "Zd" C64] "rot_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int, c: Pointer, s: Pointer)
        => rot(call, (n, x, incx, y, incy), [c, s], call.ty.real());
    real "rotm_v2" (n: Int, x: u64, incx: Int, y: u64, incy: Int, parameters: Pointer)
        => rotm(call, (n, x, incx, y, incy), parameters);

    untyped "IamaxEx" (n: Int, x: u64, tx: u32, incx: Int, result: Pointer)
        => extreme(call.of_vectors(tx, &[])?, (n, x, incx), result, f64::gt);
    untyped "IaminEx" (n: Int, x: u64, tx: u32, incx: Int, result: Pointer)
        => extreme(call.of_vectors(tx, &[])?, (n, x, incx), result, f64::lt);
    untyped "AsumEx" (n: Int, x: u64, tx: u32, incx: Int, result: Pointer, tr: u32, execution: u32)
        => asum(call.of_vectors(tx, &[])?.with_real_result(tr, execution)?, (n, x, incx), result);
    untyped "Nrm2Ex" (n: Int, x: u64, tx: u32, incx: Int, result: Pointer, tr: u32, execution: u32)
        => nrm2(call.of_vectors(tx, &[])?.with_real_result(tr, execution)?, (n, x, incx), result);
    untyped "DotEx" (n: Int, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int, result: Pointer, tr: u32,
        execution: u32)
        => dot(call.of_vectors(tx, &[ty, tr])?.executed_as(&[execution])?, Op::None, (n, x, incx, y, incy), result);
    untyped "DotcEx" (n: Int, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int, result: Pointer, tr: u32,
        execution: u32)
        => dot(call.of_vectors(tx, &[ty, tr])?.executed_as(&[execution])?, Op::Conjugate, (n, x, incx, y, incy),
            result);
    untyped "ScalEx" (n: Int, alpha: Pointer, ta: u32, x: u64, tx: u32, incx: Int, execution: u32) => {
        let (call, ta) = (call.of_vectors(tx, &[])?.executed_as(&[execution])?, call.data_type(ta)?);
        call.allow_types([call.ty.working(), call.ty.working().real()].contains(&ta))?;
        scal(call, (alpha, ta), (n, x, incx))
    };
    untyped "AxpyEx" (n: Int, alpha: Pointer, ta: u32, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int,
        execution: u32)
        => axpy(call.of_vectors(tx, &[ty])?.executed_as(&[ta, execution])?, alpha, (n, x, incx, y, incy));
    untyped "CopyEx" (n: Int, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int)
        => copy(call.of_vectors(tx, &[ty])?, (n, x, incx, y, incy));
    untyped "SwapEx" (n: Int, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int)
        => swap(call.of_vectors(tx, &[ty])?, (n, x, incx, y, incy));
    untyped "RotEx"
    (n: Int, x: u64, tx: u32, incx: Int, y: u64, ty: u32, incy: Int, c: Pointer, s: Pointer, ts: u32,
        execution: u32) => {
        let (call, sine) = (call.of_vectors(tx, &[ty])?.executed_as(&[execution])?, call.data_type(ts)?);
        call.allow_types([call.ty, call.ty.real()].contains(&sine))?;
        rot(call, (n, x, incx, y, incy), [c, s], sine)
    };
}

routines! { call narrow:
    all "rotg_v2" (a: Pointer, b: Pointer, c: Pointer, s: Pointer) => {
        let all = [(a, call.ty), (b, call.ty), (c, call.ty.real()), (s, call.ty)];
        call.derive(&all[..2], &all, if call.ty.is_complex() { givens::complex } else { givens::real })
    };
    real "rotmg_v2" (d1: Pointer, d2: Pointer, x1: Pointer, y1: Pointer, first: Pointer) => {
        let (inputs, parameters) = ([d1, d2, x1, y1].map(|pointer| (pointer, call.ty)), parameters(call, first));
        call.derive(&[&inputs[..], &parameters].concat(), &[&inputs[..3], &parameters].concat(), givens::modified)
    };
}
