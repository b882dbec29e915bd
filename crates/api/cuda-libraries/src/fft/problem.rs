//! What a plan is asked to compute, checked as cuFFT checks it.

use super::layout::{Layout, Spacing};
use super::{INVALID_SIZE, INVALID_TYPE, INVALID_VALUE, NOT_SUPPORTED};
use crosswarp_api::abi::{In, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Half,
    Bfloat16,
    Single,
    Double,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Complex,
    RealToComplex,
    ComplexToReal,
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub precision: Precision,
    pub form: Form,
}

impl Kind {
    /// From a `cufftType`.
    pub fn of_type(code: u32) -> Result<Self> {
        const DOUBLE: u32 = 0x40;
        let form = match code & !DOUBLE {
            0x29 => Form::Complex,
            0x2a => Form::RealToComplex,
            0x2c => Form::ComplexToReal,
            _ => return Err(INVALID_TYPE),
        };
        Ok(Self { precision: if code & DOUBLE == 0 { Precision::Single } else { Precision::Double }, form })
    }

    /// From the `cudaDataType` of the input, of the output and of the arithmetic.
    pub fn of_data(input: u32, output: u32, execution: u32) -> Result<Self> {
        let decode = |code| match code {
            0 | 4 => Ok((Precision::Single, code == 0)),
            1 | 5 => Ok((Precision::Double, code == 1)),
            2 | 6 => Ok((Precision::Half, code == 2)),
            14 | 15 => Ok((Precision::Bfloat16, code == 14)),
            _ => Err(INVALID_TYPE),
        };
        let ((precision, is_from_real), (output, is_to_real)) = (decode(input)?, decode(output)?);
        INVALID_TYPE.unless(output == precision && decode(execution)?.0 == precision)?;
        let form = match (is_from_real, is_to_real) {
            (false, false) => Form::Complex,
            (true, false) => Form::RealToComplex,
            (false, true) => Form::ComplexToReal,
            (true, true) => return Err(INVALID_TYPE),
        };
        Ok(Self { precision, form })
    }
}

/// The input's or the output's embedding, stride and distance, as 32-bit or 64-bit integers.
pub type Side<I> = (In<I>, I, I);

pub struct Problem {
    pub kind: Kind,
    pub sizes: Vec<usize>,
    pub batch: usize,
    /// Of the input and the output, unless they have the basic layout.
    spacings: Option<[Spacing; 2]>,
}

impl Problem {
    /// `code` is a `cufftType`.
    pub fn basic(code: u32, sizes: &[i32], batch: i32) -> Result<Self> {
        Self::new(Kind::of_type(code)?, sizes, batch)
    }

    /// With no embeddings, the layout is the basic one.
    pub fn advanced<I: Copy + Into<i64>>(
        kind: Kind,
        rank: i32,
        sizes: In<I>,
        sides: [Side<I>; 2],
        batch: I,
    ) -> Result<Self> {
        INVALID_VALUE.unless(matches!(rank, 1..=3) && sides[0].0.is_null() == sides[1].0.is_null())?;
        let extents = |array: In<I>| array.all(rank as usize).or(Err(INVALID_VALUE));
        let mut problem = Self::new(kind, &extents(sizes)?, batch)?;
        let spacing = |(embedding, stride, distance): Side<I>| {
            // The outermost extent locates nothing, nor does the distance in a batch of one.
            let inner =
                extents(embedding)?.into_iter().skip(1).map(|extent| extent.into().try_into().or(Err(INVALID_SIZE)));
            let embedding = [Ok(1)].into_iter().chain(inner).collect::<Result<_>>()?;
            let distance = if problem.batch == 1 { 0 } else { positive(distance).ok_or(INVALID_VALUE)? };
            Ok(Spacing { embedding, stride: positive(stride).ok_or(INVALID_VALUE)?, distance })
        };
        if !sides[0].0.is_null() {
            problem.spacings = Some([spacing(sides[0])?, spacing(sides[1])?]);
        }
        Ok(problem)
    }

    fn new<I: Copy + Into<i64>>(kind: Kind, sizes: &[I], batch: I) -> Result<Self> {
        let sizes: Vec<_> = sizes.iter().copied().map(positive).collect::<Option<_>>().ok_or(INVALID_SIZE)?;
        let is_narrow = matches!(kind.precision, Precision::Half | Precision::Bfloat16);
        NOT_SUPPORTED.unless(!is_narrow || sizes.iter().all(|size| size.is_power_of_two()))?;
        Ok(Self { kind, sizes, batch: positive(batch).ok_or(INVALID_SIZE)?, spacings: None })
    }

    /// Of the input and the output. In place, the basic layout pads a real array's rows to those of its spectrum.
    pub fn layouts(&self, is_in_place: bool) -> [Layout; 2] {
        let with_row = |length: fn(usize) -> usize| {
            let mut shape = self.sizes.clone();
            shape.last_mut().into_iter().for_each(|last| *last = length(*last));
            shape
        };
        [(0, Form::RealToComplex), (1, Form::ComplexToReal)].map(|(side, real_in)| {
            let is_real = self.kind.form == real_in;
            let shape =
                if is_real || self.kind.form == Form::Complex { self.sizes.clone() } else { with_row(|n| n / 2 + 1) };
            let basic =
                || Spacing::packed(if is_real && is_in_place { with_row(|n| 2 * (n / 2 + 1)) } else { shape.clone() });
            let spacing = self.spacings.as_ref().map_or_else(basic, |spacings| spacings[side].clone());
            Layout::new(shape, if is_real { 1 } else { 2 }, spacing)
        })
    }
}

fn positive(number: impl Into<i64>) -> Option<usize> {
    usize::try_from(number.into()).ok().filter(|&number| number > 0)
}
