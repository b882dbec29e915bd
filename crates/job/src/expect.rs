//! Comparing a buffer with what the job expects of it.

use crosswarp::{Diagnostic, Number, Result, Scalar};
use itertools::Itertools;

use crate::Job;
use crate::array::{DeviceArray, HostArray};
use crate::spec::{ExpectSpec, Name};

/// How many wrong elements a report lists, besides the worst.
const LISTED: usize = 5;
/// How many elements are decoded at a time.
const PIECE: usize = 1024;

pub struct Expectation<'a> {
    pub name: &'a Name,
    pub want: HostArray,
    tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy)]
struct Tolerance {
    relative: f64,
    absolute: f64,
}

#[derive(Clone, Copy)]
struct Pair {
    index: u64,
    got: Scalar,
    want: Scalar,
    distance: f64,
}

impl Job {
    pub(crate) fn expectation<'a>(
        &self,
        name: &'a Name,
        spec: &ExpectSpec,
        of: &DeviceArray,
    ) -> Result<Expectation<'a>> {
        let want = match (&spec.file, &spec.values) {
            (Some(file), None) => self.read_array(file)?,
            (None, Some(values)) => self.encode(of.layout.ty(), values)?,
            _ => return Err(self.invalid(name, "an expectation has either a `file` or `values`")),
        };
        if ![spec.rtol, spec.atol].into_iter().flatten().all(|bound| bound.is_finite() && bound >= 0.0) {
            return Err(self.invalid(name, "a tolerance is a finite number, from 0 up"));
        }
        let tolerance = Tolerance { relative: spec.rtol.unwrap_or(0.0), absolute: spec.atol.unwrap_or(0.0) };
        Ok(Expectation { name, want, tolerance: spec.rtol.or(spec.atol).map(|_| tolerance) })
    }
}

impl Expectation<'_> {
    /// A report, if `array` is not as expected.
    pub fn compare(&self, job: &Job, array: &DeviceArray) -> Result<Option<Diagnostic>> {
        let (name, layout) = (self.name, &array.layout);
        if !layout.holds_the_same_as(&self.want.layout) {
            let message = format!("`{name}` is {layout}, but is expected to be {}", self.want.layout);
            return Ok(Some(job.diagnose(name.span(), message)));
        }
        let (mut count, mut first, mut worst) = (0u64, Vec::new(), None::<Pair>);
        self.for_each_miss(array, |miss| {
            count += 1;
            if first.len() < LISTED {
                first.push(miss);
            }
            if worst.is_none_or(|worst| miss.distance.total_cmp(&worst.distance).is_gt()) {
                worst = Some(miss);
            }
        })?;
        let Some(worst) = worst else { return Ok(None) };

        let describe = |miss: &Pair| {
            let at = layout.coordinates(miss.index).iter().join(", ");
            format!("{name}[{at}] is {}, not {} (off by {:.3e})", miss.got, miss.want, miss.distance)
        };
        let message = format!("`{name}` is not as expected in {count} of {} elements", layout.elements());
        let mut report = job.diagnose(name.span(), message);
        report.notes.extend(first.iter().map(describe));
        if first.iter().all(|miss| miss.index != worst.index) {
            report.notes.push(format!("the worst: {}", describe(&worst)));
        }
        Ok(Some(report))
    }

    fn for_each_miss(&self, array: &DeviceArray, mut found: impl FnMut(Pair)) -> Result<()> {
        let (ty, size) = (array.layout.ty(), array.layout.ty().bytes());
        array.read_chunks(|offset, got| {
            let pieces = got.chunks(PIECE * size).zip(self.want.bytes[offset as usize..].chunks(PIECE * size));
            for (first, (got, want)) in (offset / size as u64..).step_by(PIECE).zip(pieces) {
                if want.starts_with(got) {
                    continue;
                }
                for (index, numbers) in ty.numbers(got).into_iter().zip(ty.numbers(want)).enumerate() {
                    let scalars = || [got, want].map(|bytes| Scalar::from_bytes(ty, &bytes[index * size..]));
                    if !self.tolerates(numbers)
                        && let [got, want] = scalars()
                        && got != want
                    {
                        found(Pair { index: first + index as u64, got, want, distance: distance(numbers) });
                    }
                }
            }
            Ok(())
        })
    }

    /// Whether the numbers match even if their bits differ.
    fn tolerates(&self, (got, want): (Number, Number)) -> bool {
        let (is_finite, magnitude) = match (got, want) {
            (Number::Float(got), Number::Float(want)) if got.is_nan() && want.is_nan() => return true,
            (Number::Float(got), Number::Float(want)) => (got.is_finite() && want.is_finite(), want.abs()),
            _ => (true, distance((want, Number::Int(0)))),
        };
        let is_near = |bounds: Tolerance| distance((got, want)) <= bounds.absolute + bounds.relative * magnitude;
        is_finite && self.tolerance.is_some_and(is_near)
    }
}

fn distance(numbers: (Number, Number)) -> f64 {
    match numbers {
        // Large integers that differ may round to the same float.
        (Number::Int(got), Number::Int(want)) => got.abs_diff(want) as f64,
        (got, want) => (got.to_f64() - want.to_f64()).abs(),
    }
}
