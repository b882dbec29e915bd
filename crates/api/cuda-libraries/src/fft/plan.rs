//! Running a batch of transforms on device memory.

use std::sync::Arc;

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustfft::FftDirection;

use super::layout::Layout;
use super::problem::{Form, Precision, Problem};
use super::transform::{GRAIN, Real, Transform};
use super::{ALLOC_FAILED, EXEC_FAILED, INVALID_VALUE};
use crate::library::{self, Region, StreamHandle};
use crosswarp_api::abi::Result;

pub trait Plan: Send + Sync {
    fn submit(self: Arc<Self>, stream: StreamHandle, input: u64, output: u64, direction: FftDirection) -> Result;
}

pub fn plan(problem: Problem) -> Result<Arc<dyn Plan>> {
    let elements = problem.sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size as u64));
    // Two arrays of complex doubles, and the tables.
    ALLOC_FAILED.unless(elements.saturating_mul(48) <= crosswarp_api::memory_bytes())?;
    Ok(match problem.kind.precision {
        Precision::Half => Typed::<f16>::new(problem),
        Precision::Bfloat16 => Typed::<bf16>::new(problem),
        Precision::Single => Typed::<f32>::new(problem),
        Precision::Double => Typed::<f64>::new(problem),
    })
}

/// A number as it is in memory.
trait Stored: Send + Sync + 'static {
    /// What it is transformed as.
    type Working: Real;

    fn read(batch: &Batch, member: usize, data: &mut [Self::Working]) -> Result;
    fn write(batch: &Batch, member: usize, data: &[Self::Working]) -> Result;
}

macro_rules! stored {
    (as_is: $($wide:ty),*; as_f32: $($narrow:ty),*) => {
        $(impl Stored for $wide {
            type Working = Self;

            fn read(batch: &Batch, member: usize, data: &mut [Self]) -> Result {
                batch.layout.read(&batch.region, member, data)
            }

            fn write(batch: &Batch, member: usize, data: &[Self]) -> Result {
                batch.layout.write(&batch.region, member, data)
            }
        })*
        $(impl Stored for $narrow {
            type Working = f32;

            fn read(batch: &Batch, member: usize, data: &mut [f32]) -> Result {
                let mut narrow = vec![Self::ZERO; data.len()];
                batch.layout.read(&batch.region, member, narrow.reinterpret_cast_mut())?;
                narrow.convert_to_f32_slice(data);
                Ok(())
            }

            fn write(batch: &Batch, member: usize, data: &[f32]) -> Result {
                let mut narrow = vec![Self::ZERO; data.len()];
                narrow.convert_from_f32_slice(data);
                batch.layout.write(&batch.region, member, narrow.reinterpret_cast())
            }
        })*
    };
}
stored!(as_is: f32, f64; as_f32: f16, bf16);

/// The input or the output of one execution.
struct Batch {
    layout: Layout,
    region: Region,
    addresses: std::ops::Range<u64>,
}

impl Batch {
    fn find<S>(address: u64, layout: Layout, members: usize) -> Result<Self> {
        let alignment = 2 * size_of::<S>() as u64;
        if !address.is_multiple_of(alignment) {
            return Err(INVALID_VALUE.because("cuFFT needs its data, real or not, aligned as a complex number is"));
        }
        let outside = || INVALID_VALUE.because("the data of a Fourier transform is not within one allocation");
        let bytes =
            layout.reach(members).and_then(|numbers| numbers.checked_mul(size_of::<S>())).ok_or_else(outside)? as u64;
        let region = Region::find(address, bytes).ok_or_else(outside)?;
        Ok(Self { layout, region, addresses: address..address + bytes })
    }

    /// Whether writing one array of `output` might change another of this batch.
    fn is_clobbered_by(&self, output: &Self) -> bool {
        let (from, to) = (&self.addresses, &output.addresses);
        let is_safe_in_place = from.start == to.start && self.layout.is_safe_in_place(&output.layout);
        from.start < to.end && to.start < from.end && !is_safe_in_place
    }
}

struct Typed<S: Stored> {
    problem: Problem,
    transform: Transform<S::Working>,
    /// Kept from one run to the next.
    arrays: Mutex<[Vec<S::Working>; 2]>,
}

impl<S: Stored> Typed<S> {
    fn new(problem: Problem) -> Arc<Self> {
        let transform = Transform::new(&problem.sizes, problem.kind.form != Form::Complex);
        Arc::new(Self { problem, transform, arrays: Mutex::default() })
    }

    fn run(&self, input: &Batch, output: &Batch, direction: FftDirection) -> Result {
        let (members, numbers) = (self.problem.batch, input.layout.numbers());
        // Where the arrays are in each other's way, all are read before any is written.
        let mut saved = Vec::new();
        if members > 1 && input.is_clobbered_by(output) {
            saved = bytemuck::try_zeroed_vec(members.saturating_mul(numbers)).or(Err(ALLOC_FAILED))?;
            saved.chunks_mut(numbers).enumerate().try_for_each(|(member, data)| S::read(input, member, data))?;
        }
        let transform = |[data, spare]: &mut [Vec<S::Working>; 2], member: usize| {
            data.resize(numbers, Default::default());
            match saved.chunks(numbers).nth(member) {
                Some(saved) => data.copy_from_slice(saved),
                None => S::read(input, member, data)?,
            }
            self.transform.run(data, spare, direction);
            S::write(output, member, data)
        };
        // A large array is shared among the cores by its own transform.
        if numbers < 4 * GRAIN && members.saturating_mul(numbers) >= 4 * GRAIN {
            (0..members)
                .into_par_iter()
                .with_min_len(GRAIN.div_ceil(numbers))
                .try_for_each_init(Default::default, transform)
        } else {
            let arrays = &mut *self.arrays.lock();
            (0..members).try_for_each(|member| transform(arrays, member))
        }
    }
}

impl<S: Stored> Plan for Typed<S> {
    fn submit(self: Arc<Self>, stream: StreamHandle, input: u64, output: u64, direction: FftDirection) -> Result {
        INVALID_VALUE.unless(match self.problem.kind.form {
            Form::Complex => true,
            Form::RealToComplex => direction == FftDirection::Forward,
            Form::ComplexToReal => direction == FftDirection::Inverse,
        })?;
        let ([from, to], members) = (self.problem.layouts(input == output), self.problem.batch);
        let (input, output) = (Batch::find::<S>(input, from, members)?, Batch::find::<S>(output, to, members)?);
        library::submit(stream, move || self.run(&input, &output, direction)).or(Err(EXEC_FAILED))
    }
}
