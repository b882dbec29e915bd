//! Matrix products. The `gemm` crate multiplies; this cuts the result into tiles for the threads, and copies the
//! factors that it cannot take as they are.

#![allow(unsafe_code)]

use std::ops::Range;

use super::Outcome;
use super::array::{Array, Op, Operand, Scaled, zeros};
use super::layout::Layout;
use super::number::{self, Number, Wide};
use super::threads::{share, threads_for, work_of_product};

/// The rows and the columns of a part of a matrix.
pub type Part = [Range<usize>; 2];

/// The longest side of a tile that goes through scratch memory. It repays the copying of its factors.
const SCRATCH_SIDE: usize = 512;
const FEW_COLUMNS: usize = 128;
/// Sides are multiples of the widest kernel's.
const SIDE_UNIT: usize = 16;

/// A part of an array, not empty, as a strided matrix of `T`.
pub struct View<T> {
    start: *mut T,
    shape: [usize; 2],
    steps: [isize; 2],
    array: Array,
}

impl<T: Number> View<T> {
    pub fn in_place(array: &Array, part: &Part) -> Option<Self> {
        let (start, steps) = array.in_place(part)?;
        Some(Self { start, shape: [part[0].len(), part[1].len()], steps, array: array.clone() })
    }

    /// In place if it can be, or else of a copy.
    pub fn of(array: &Array, part: &Part) -> Outcome<Self> {
        if let Some(view) = Self::in_place(array, part) {
            return Ok(view);
        }
        let shape = [part[0].len(), part[1].len()];
        // The copy keeps the order of the elements in memory.
        let copy = match array.layout().is_transposed {
            true => {
                let values = array.with(Op::Transpose).load::<T>(&[part[1].clone(), part[0].clone()])?;
                Array::holding(values, [shape[1], shape[0]]).with(Op::Transpose)
            }
            false => Array::holding(array.load::<T>(part)?, shape),
        };
        Self::of(&copy, &copy.whole())
    }

    /// Makes this `alpha * a * b + beta * self`. It is not read if `beta` is zero.
    pub fn accumulate(&self, alpha: T, a: &Self, b: &Self, beta: T) {
        let ([m, n], k) = (self.shape, a.shape[1]);
        assert!(a.shape == [m, k] && b.shape == [k, n]);
        let [conjugate_a, conjugate_b] = [a, b].map(|view| T::TYPE.is_complex() && view.array.is_conjugated());
        // SAFETY: each view's array keeps all its elements alive, the shapes agree, and `gemm` takes every `Number`.
        #[rustfmt::skip]
        unsafe {
            gemm::gemm(
                m, n, k,
                self.start, self.steps[1], self.steps[0], !beta.is_zero(),
                a.start, a.steps[1], a.steps[0],
                b.start, b.steps[1], b.steps[0],
                beta, alpha, false, conjugate_a, conjugate_b, gemm::Parallelism::None,
            );
        };
    }
}

/// Cuts a product's result into tiles with sides of at most `longest`, and shares them among threads.
fn for_each_tile([m, n]: [usize; 2], k: usize, longest: usize, visit: &(dyn Fn(Part) -> Outcome + Sync)) -> Outcome {
    let work = work_of_product(m, n, k);
    let threads = threads_for(work);
    // Square tiles read the least of the factors.
    let grids = (1..=threads).filter(|&down| threads.is_multiple_of(down)).map(|down| [down, threads / down]);
    let [down, across] = grids.min_by_key(|&[down, across]| m / down + n / across).unwrap_or([1, 1]);
    let [height, width] =
        [m.div_ceil(down), n.div_ceil(across)].map(|side| side.next_multiple_of(SIDE_UNIT).clamp(1, longest));
    let down = m.div_ceil(height);
    let tile = |index: usize| {
        let (i, j) = (index % down * height, index / down * width);
        visit([i..m.min(i + height), j..n.min(j + width)])
    };
    share(down * n.div_ceil(width), work, &tile).map(drop)
}

fn multiply_tile<T: Number>(alpha: T, [a, b]: [&Array; 2], [rows, columns]: Part, beta: T, c: &View<T>) -> Outcome {
    let depth = 0..a.layout().shape[1];
    if !depth.is_empty() {
        c.accumulate(alpha, &View::of(a, &[rows, depth.clone()])?, &View::of(b, &[depth, columns])?, beta);
    }
    Ok(())
}

/// `gemm` packs the factor that runs down the result's columns, and is slow to pack a transposed one. With few columns
/// to repay that, as when a model's weights meet a few tokens, a transposed result has it pack the other factor.
fn is_faster_transposed(a: &Array, [m, n]: [usize; 2]) -> bool {
    a.layout().is_transposed && (2..=FEW_COLUMNS).contains(&n) && m >= 2 * n.max(SIDE_UNIT)
}

/// Takes rows of one column of a product, and their values.
pub type Finish<'a, T> = dyn Fn(&Range<usize>, usize, &mut [T]) + Sync + 'a;

/// Hands `finish` those elements of `a * b` that a result of this layout stores.
pub fn for_each_run<T: Number>(factors: [&Array; 2], result: &Layout, finish: &Finish<T>) -> Outcome {
    for_each_tile(result.shape, factors[0].layout().shape[1], SCRATCH_SIDE, &|[rows, columns]| {
        if columns.clone().all(|column| result.stored(&rows, column).is_empty()) {
            return Ok(());
        }
        let shape = [rows.len(), columns.len()];
        let sums = match is_faster_transposed(factors[0], shape) {
            true => Array::holding(zeros::<T>(shape)?, [shape[1], shape[0]]).with(Op::Transpose),
            false => Array::holding(zeros::<T>(shape)?, shape),
        };
        multiply_tile(T::one(), factors, [rows.clone(), columns.clone()], T::zero(), &View::of(&sums, &sums.whole())?)?;
        for (index, column) in columns.enumerate() {
            let stored = result.stored(&rows, column);
            finish(&stored, column, &mut sums.run(&(stored.start - rows.start..stored.end - rows.start), index));
        }
        Ok(())
    })
}

/// Makes `d`, which is not empty, `alpha * a * b + c`. The factors' common side is not empty either.
pub fn multiply<T: Number>(alpha: T, factors: [&Array; 2], c: &Scaled<T>, d: &Array) -> Outcome {
    let is_in_place = |array: &Array| array.in_place::<T>(&array.whole()).is_some();
    let is_direct = is_in_place(d) && c.array.as_ref().is_none_or(|c| c.is_same(d));
    if is_direct && !is_faster_transposed(factors[0], d.layout().shape) {
        let longest = if factors.into_iter().all(is_in_place) { usize::MAX } else { SCRATCH_SIDE };
        return for_each_tile(d.layout().shape, factors[0].layout().shape[1], longest, &|tile| {
            multiply_tile(alpha, factors, tile.clone(), c.factor, &View::of(d, &tile)?)
        });
    }
    for_each_run(factors, d.layout(), &|rows, column, values| {
        number::scale(alpha, values);
        c.add_to(rows, column, values);
        d.write(rows.start, column, values);
    })
}

/// `D = alpha * A * B + beta * C`.
#[derive(Clone, Copy)]
pub struct Product {
    pub a: Operand,
    pub b: Operand,
    pub c: Operand,
    pub d: Operand,
}

impl Product {
    pub const fn onto(a: Operand, b: Operand, c: Operand) -> Self {
        Self { a, b, c, d: c }
    }

    pub fn work(&self) -> usize {
        let [m, n] = self.d.layout.shape;
        work_of_product(m, n, self.a.layout.shape[1])
    }

    /// Touches only the arrays that BLAS does.
    pub fn run<T: Number>(&self, alpha: Wide, beta: Wide, member: usize) -> Outcome {
        if self.d.layout.shape.contains(&0) {
            return Ok(());
        }
        let (c, d) = (self.c.open_scaled::<T>(beta, member)?, self.d.open(member)?);
        if alpha == Wide::ZERO || self.a.layout.shape[1] == 0 {
            let is_unchanged = c.factor.is_one() && c.array.as_ref().is_some_and(|c| c.is_same(&d));
            return if is_unchanged { Ok(()) } else { d.fill(&|rows, column| c.run(rows, column)) };
        }
        multiply(T::narrow(alpha), [&self.a.open(member)?, &self.b.open(member)?], &c, &d)
    }
}
