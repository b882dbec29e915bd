//! Fourier transforms of packed arrays in one to three dimensions, unnormalised as cuFFT's are.

use std::sync::Arc;

use bytemuck::Pod;
use num_complex::Complex;
use rayon::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

/// A core takes at least so many elements, so a small transform stays on the caller's thread.
pub const GRAIN: usize = 1 << 15;
/// The columns and rows that are transposed at a time.
const BAND: usize = 64;
const RUN: usize = 8;

pub trait Real: FftNum + Pod + Default {}
impl Real for f32 {}
impl Real for f64 {}

/// The complex transforms along some axes of an array.
struct Axes<T> {
    /// The array's extents, the fastest last.
    shape: Vec<usize>,
    /// For each axis, its forward and inverse transform, unless it is left as it is.
    plans: Vec<Option<[Arc<dyn Fft<T>>; 2]>>,
}

pub struct Transform<T> {
    axes: Axes<T>,
    /// Where one side is real, the transforms of its rows.
    rows: Option<Rows<T>>,
}

struct Rows<T> {
    forward: Arc<dyn RealToComplex<T>>,
    inverse: Arc<dyn ComplexToReal<T>>,
}

impl<T: Real> Transform<T> {
    /// A real array's spectrum has just over half of each row, as the rest follows from it.
    pub fn new(sizes: &[usize], is_real: bool) -> Self {
        let (mut shape, mut planner) = (sizes.to_vec(), FftPlanner::new());
        let mut both_ways = |size| [planner.plan_fft_forward(size), planner.plan_fft_inverse(size)];
        let complex_axes = sizes.len() - usize::from(is_real);
        let plans =
            sizes.iter().enumerate().map(|(axis, &size)| (axis < complex_axes && size > 1).then(|| both_ways(size)));
        let rows = shape.last_mut().filter(|_| is_real).map(|size| {
            let (length, mut planner) = (std::mem::replace(size, *size / 2 + 1), RealFftPlanner::new());
            Rows { forward: planner.plan_fft_forward(length), inverse: planner.plan_fft_inverse(length) }
        });
        Self { axes: Axes { shape, plans: plans.collect() }, rows }
    }

    /// Transforms `data`, whose complex numbers are pairs, with the help of `spare`. The result is left in `data`.
    pub fn run(&self, data: &mut Vec<T>, spare: &mut Vec<T>, direction: FftDirection) {
        match (&self.rows, direction) {
            (None, _) => self.axes.run(data, spare, direction),
            (Some(Rows { forward, .. }), FftDirection::Forward) => {
                map_rows(
                    (data, forward.len()),
                    (spare, 2 * forward.complex_len()),
                    forward.get_scratch_len(),
                    |from, to, scratch| {
                        _ = forward.process_with_scratch(from, bytemuck::cast_slice_mut(to), scratch);
                    },
                );
                self.axes.run(data, spare, direction);
            }
            (Some(Rows { inverse, .. }), FftDirection::Inverse) => {
                self.axes.run(data, spare, direction);
                map_rows(
                    (data, 2 * inverse.complex_len()),
                    (spare, inverse.len()),
                    inverse.get_scratch_len(),
                    |from, to, scratch| {
                        // It objects to imaginary parts that a real array's spectrum cannot have, and ignores them.
                        _ = inverse.process_with_scratch(bytemuck::cast_slice_mut(from), to, scratch);
                    },
                );
            }
        }
    }
}

impl<T: Real> Axes<T> {
    /// Each round transforms the rows and then rotates the axes, so that every transform sees consecutive elements.
    fn run(&self, data: &mut Vec<T>, spare: &mut Vec<T>, direction: FftDirection) {
        for (&size, plans) in self.shape.iter().zip(&self.plans).rev() {
            if let Some(plans) = plans {
                let plan = &plans[usize::from(direction == FftDirection::Inverse)];
                share(bytemuck::cast_slice_mut(data), size, |_, rows| plan.process(rows));
            }
            if size > 1 && 2 * size < data.len() {
                spare.resize(data.len(), T::default());
                transpose::<Complex<T>>(bytemuck::cast_slice(data), bytemuck::cast_slice_mut(spare), size);
                std::mem::swap(data, spare);
            }
        }
    }
}

/// Gives `work` runs of whole `unit`s, each with the number of its first.
fn share<T: Send>(data: &mut [T], unit: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let units = GRAIN.div_ceil(unit);
    if data.len() < 2 * units * unit {
        return work(0, data);
    }
    data.par_chunks_mut(units * unit).enumerate().for_each(|(index, run)| work(index * units, run));
}

/// Replaces each row of `data` with one of another length.
fn map_rows<T: Real>(
    (data, from_length): (&mut Vec<T>, usize),
    (spare, to_length): (&mut Vec<T>, usize),
    scratch_length: usize,
    map: impl Fn(&mut [T], &mut [T], &mut [Complex<T>]) + Sync,
) {
    spare.resize(data.len() / from_length * to_length, T::default());
    share(spare, to_length, |first, rows| {
        let (mut from, mut scratch) = (vec![T::default(); from_length], vec![Complex::default(); scratch_length]);
        for (to, source) in rows.chunks_mut(to_length).zip(data[first * from_length..].chunks(from_length)) {
            from.copy_from_slice(source);
            map(&mut from, to, &mut scratch);
        }
    });
    std::mem::swap(data, spare);
}

fn transpose<T: Copy + Send + Sync>(from: &[T], to: &mut [T], width: usize) {
    let height = from.len() / width;
    share(to, BAND * height, |first, bands| {
        for (band, left) in bands.chunks_mut(BAND * height).zip((first * BAND..).step_by(BAND)) {
            let (columns, whole) = (band.len() / height, height - height % RUN);
            for top in (0..whole).step_by(RUN) {
                move_rows::<T, RUN>(
                    std::array::from_fn(|row| &from[(top + row) * width + left..][..columns]),
                    band,
                    top,
                );
            }
            (whole..height).for_each(|top| move_rows([&from[top * width + left..][..columns]], band, top));
        }
    });
}

/// Each column of `rows` goes to a row of `band`, from element `top` on.
#[inline(always)]
fn move_rows<T: Copy, const N: usize>(rows: [&[T]; N], band: &mut [T], top: usize) {
    let columns = rows[0].len();
    for (x, column) in (0..columns).zip(band.chunks_exact_mut(band.len() / columns)) {
        column[top..top + N].copy_from_slice(&std::array::from_fn::<T, N, _>(|row| rows[row][x]));
    }
}
