//! Solving triangular systems.

use super::Outcome;
use super::array::{Array, Op, Scaled};
use super::number::{self, Number};
use super::product::View;
use super::threads::{share, threads_for, work_of_product};

/// The unknowns that are found by substitution, between products.
const BLOCK: usize = 32;
/// The most right-hand sides that a thread takes at once.
const PANEL: usize = 256;

/// The indices below `count`, in the order in which substitution finds the unknowns of a triangle.
fn in_order(count: usize, is_upper: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| if is_upper { count - 1 - index } else { index })
}

/// Replaces each column of `x` by the solution of `a * solution = column`. It reads `a` once, as it is stored.
pub fn substitute<T: Number>(a: &Array, x: &mut [T]) {
    let layout = a.layout();
    let (n, stored) = (layout.shape[0], if layout.is_transposed { a.with(Op::Transpose) } else { a.clone() });
    for j in in_order(n, layout.is_upper()) {
        let (diagonal, rows) = (stored.run::<T>(&(j..j + 1), j)[0], stored.layout().off_diagonal(j));
        let column = stored.run::<T>(&rows, j);
        for x in x.chunks_mut(n) {
            if layout.is_transposed {
                x[j] = (x[j] - number::dot(&column, &x[rows.clone()])).over(diagonal);
            } else {
                x[j] = x[j].over(diagonal);
                number::axpy(-x[j], &column, &mut x[rows.clone()]);
            }
        }
    }
}

/// As [`substitute`], with most of the work in products.
fn solve_panel<T: Number>(a: &Array, x: &Array) -> Outcome {
    let ([n, width], is_upper) = (x.layout().shape, a.layout().is_upper());
    for index in in_order(n.div_ceil(BLOCK), is_upper) {
        let block = index * BLOCK..n.min((index + 1) * BLOCK);
        let corner = Array::holding(a.load::<T>(&[block.clone(), block.clone()])?, [block.len(); 2]);
        let found = [block.clone(), 0..width];
        let mut values = x.load::<T>(&found)?;
        substitute(&corner.triangle(is_upper, a.layout().structure), &mut values);
        values.chunks(block.len()).enumerate().for_each(|(column, values)| x.write(block.start, column, values));
        let rest = if is_upper { 0..block.start } else { block.end..n };
        if !rest.is_empty() {
            let (factor, found) = (View::of(a, &[rest.clone(), block])?, View::of(x, &found)?);
            View::of(x, &[rest, 0..width])?.accumulate(-T::one(), &factor, &found, T::one());
        }
    }
    Ok(())
}

/// Replaces `b`, which is not empty, by the solution of `a * solution = alpha * b`.
pub fn solve<T: Number>(a: &Scaled<T>, b: &Array) -> Outcome {
    let Scaled { factor: alpha, array: Some(a) } = a else { return b.fill(&|rows, _| vec![T::zero(); rows.len()]) };
    let [n, columns] = b.layout().shape;
    let work = work_of_product(n, columns, n);
    let width = columns.div_ceil(threads_for(work)).min(PANEL);
    let panel = |index: usize| {
        let columns = index * width..columns.min((index + 1) * width);
        let mut values = b.load::<T>(&[0..n, columns.clone()])?;
        number::scale(*alpha, &mut values);
        let x = Array::holding(values, [n, columns.len()]);
        solve_panel::<T>(a, &x)?;
        x.load_all::<T>().map(|values| b.store(columns.start, &values))
    };
    share(columns.div_ceil(width), work, &panel).map(drop)
}
