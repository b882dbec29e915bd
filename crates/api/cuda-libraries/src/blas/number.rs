//! The types of elements in memory, the four that routines compute in, and the conversions between them.

use bytemuck::Pod;
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use num_complex::{Complex, Complex32, Complex64, ComplexFloat};
use num_traits::NumAssign;

use crosswarp_api::abi::{In, Out, Result};

/// Holds a scalar of any type.
pub type Wide = Complex64;

/// A `cudaDataType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub enum Type {
    F32 = 0,
    F64 = 1,
    F16 = 2,
    I8 = 3,
    C32 = 4,
    C64 = 5,
    CI8 = 7,
    U8 = 8,
    I32 = 10,
    BF16 = 14,
    I64 = 24,
}

/// An element as it is in memory.
pub trait Stored: Copy {
    fn widen(self) -> Wide;
    fn narrow(value: Wide) -> Self;
}

macro_rules! stored {
    ($($ty:ty: $x:ident => $widen:expr, $narrow:expr;)*) => {$(
        impl Stored for $ty {
            fn widen(self) -> Wide {
                let $x = self;
                $widen.into()
            }

            fn narrow($x: Wide) -> Self {
                $narrow
            }
        }
    )*};
}

stored! {
    f32: x => f64::from(x), x.re as f32;
    f64: x => x, x.re;
    f16: x => f64::from(x.to_f32()), f16::from_f32(x.re as f32);
    bf16: x => f64::from(x.to_f32()), bf16::from_f32(x.re as f32);
    i8: x => f64::from(x), x.re.round_ties_even() as i8;
    u8: x => f64::from(x), x.re as u8;
    i32: x => f64::from(x), x.re.round_ties_even() as i64 as i32;
    i64: x => x as f64, x.re as i64;
    Complex32: x => Wide::new(x.re.into(), x.im.into()), Complex::new(x.re as f32, x.im as f32);
    Complex64: x => x, x;
    Complex<i8>: x => Wide::new(x.re.into(), x.im.into()), Complex::new(x.re as i8, x.im as i8);
}

/// What a routine computes in.
pub trait Number: Stored + ComplexFloat + NumAssign + Pod + Send + Sync {
    const TYPE: Type;

    fn of(real: f64) -> Self {
        Self::narrow(real.into())
    }

    /// Division that does not overflow on the way.
    fn over(self, divisor: Self) -> Self {
        if !Self::TYPE.is_complex() {
            return self / divisor;
        }
        let (x, y) = (self.widen(), divisor.widen());
        Self::narrow(if y.norm_sqr().is_normal() { x / y } else { x.fdiv(y) })
    }
}

impl Number for f32 {
    const TYPE: Type = Type::F32;
}

impl Number for f64 {
    const TYPE: Type = Type::F64;
}

impl Number for Complex32 {
    const TYPE: Type = Type::C32;
}

impl Number for Complex64 {
    const TYPE: Type = Type::C64;
}

macro_rules! by_type {
    ($ty:expr, $alias:ident, $body:expr, $($pattern:pat => $rust:ty),*) => {
        match $ty {
            $($pattern => {
                type $alias = $rust;
                $body
            })*
        }
    };
}
pub(super) use by_type;

/// Evaluates `$body` with `T` as the [`Number`] in which elements of a [`Type`] are computed. Sums of integers are
/// exact in `f64`.
macro_rules! typed {
    ($ty:expr, $body:expr) => {{
        use $crate::blas::number::Type as Of;
        $crate::blas::number::by_type!($ty, T, $body,
            Of::F32 | Of::F16 | Of::BF16 => f32, Of::F64 | Of::I8 | Of::U8 | Of::I32 | Of::I64 => f64,
            Of::C32 | Of::CI8 => num_complex::Complex32, Of::C64 => num_complex::Complex64)
    }};
}
pub(super) use typed;

/// Evaluates `$body` with `S` as the [`Stored`] that a [`Type`] names.
macro_rules! as_stored {
    ($ty:expr, $body:expr) => {
        by_type!($ty, S, $body,
            Type::F32 => f32, Type::F64 => f64, Type::F16 => f16, Type::BF16 => bf16, Type::I8 => i8, Type::U8 => u8,
            Type::I32 => i32, Type::I64 => i64, Type::C32 => Complex32, Type::C64 => Complex64,
            Type::CI8 => Complex<i8>)
    };
}

#[allow(unsafe_code)]
impl Type {
    pub fn bytes(self) -> usize {
        as_stored!(self, size_of::<S>())
    }

    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64 | Self::CI8)
    }

    pub const fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            Self::CI8 => Self::I8,
            real => real,
        }
    }

    pub fn working(self) -> Self {
        typed!(self, T::TYPE)
    }

    /// Reads a scalar on the host.
    pub fn get(self, source: In<u8>) -> Result<Wide> {
        as_stored!(self, source.cast::<S>().get().map(S::widen))
    }

    pub fn put(self, target: Out<u8>, value: Wide) -> Result {
        as_stored!(self, target.cast().put(S::narrow(value)))
    }

    /// Reads elements that are `step` apart. Those that need no conversion keep their bits.
    ///
    /// # Safety
    /// All must be readable and aligned, and none may be in `values`.
    pub unsafe fn gather<T: Number>(self, start: *const u8, step: isize, values: &mut [T]) {
        let count = values.len();
        // SAFETY: the caller vouches for each element.
        unsafe {
            match (self, T::TYPE, step) {
                (from, to, 1) if from == to => start.cast::<T>().copy_to(values.as_mut_ptr(), count),
                (from, to, _) if from == to => {
                    values.iter_mut().zip(0..).for_each(|(value, i)| *value = *start.cast::<T>().offset(i * step));
                }
                (Self::F16, Self::F32, 1) => std::slice::from_raw_parts(start.cast::<f16>(), count)
                    .convert_to_f32_slice(bytemuck::cast_slice_mut(values)),
                _ => as_stored!(self, {
                    for (value, i) in values.iter_mut().zip(0..) {
                        *value = T::narrow(start.cast::<S>().offset(i * step).read().widen());
                    }
                }),
            }
        }
    }

    /// The reverse of [`Type::gather`].
    ///
    /// # Safety
    /// All elements must be writable and aligned, and none may be in `values`.
    pub unsafe fn scatter<T: Number>(self, start: *mut u8, step: isize, values: &[T]) {
        let count = values.len();
        // SAFETY: the caller vouches for each element.
        unsafe {
            match (self, T::TYPE, step) {
                (to, from, 1) if from == to => start.cast::<T>().copy_from(values.as_ptr(), count),
                (to, from, _) if from == to => {
                    values.iter().zip(0..).for_each(|(&value, i)| *start.cast::<T>().offset(i * step) = value);
                }
                (Self::F16, Self::F32, 1) => std::slice::from_raw_parts_mut(start.cast::<f16>(), count)
                    .convert_from_f32_slice(bytemuck::cast_slice(values)),
                _ => as_stored!(self, {
                    for (value, i) in values.iter().zip(0..) {
                        start.cast::<S>().offset(i * step).write(S::narrow(value.widen()));
                    }
                }),
            }
        }
    }
}

/// Sums `term` over pairs, in several partial sums so that it vectorises.
pub fn sum_pairs<T: Copy, R: Number>(x: &[T], y: &[T], term: impl Fn(T, T) -> R) -> R {
    const LANES: usize = 16;
    let ((x_whole, x_rest), (y_whole, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [R::zero(); LANES];
    for (x, y) in x_whole.iter().zip(y_whole) {
        (0..LANES).for_each(|lane| sums[lane] += term(x[lane], y[lane]));
    }
    x_rest.iter().zip(y_rest).map(|(&x, &y)| term(x, y)).chain(sums).fold(R::zero(), |sum, part| sum + part)
}

pub fn dot<T: Number>(x: &[T], y: &[T]) -> T {
    sum_pairs(x, y, |x, y| x * y)
}

pub fn axpy<T: Number>(alpha: T, x: &[T], y: &mut [T]) {
    y.iter_mut().zip(x).for_each(|(y, &x)| *y += alpha * x);
}

pub fn scale<T: Number>(alpha: T, x: &mut [T]) {
    if !alpha.is_one() {
        x.iter_mut().for_each(|x| *x *= alpha);
    }
}

pub fn conjugate<T: Number>(x: &mut [T]) {
    x.iter_mut().for_each(|x| *x = x.conj());
}

/// The first of the places whose keys no other `beats`, and its key.
pub fn first_best(keys: impl Iterator<Item = (usize, f64)>, beats: fn(&f64, &f64) -> bool) -> Option<(usize, f64)> {
    keys.reduce(|best, next| if beats(&next.1, &best.1) { next } else { best })
}
