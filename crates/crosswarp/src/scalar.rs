//! Numbers as the host gives them, and as a device holds them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crosswarp_ir::{Convert, Rounding, Type, eval};
use itertools::Itertools;

use crate::{DefaultFloatMode, Error, Result};

/// A number with no width: what a job file or a dynamic language gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Wide enough for both `i64` and `u64`.
    Int(i128),
    /// Any float.
    Float(f64),
}

impl Number {
    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => {
                let _mode = DefaultFloatMode::enter();
                value as f64
            }
            Self::Float(value) => value,
        }
    }

    /// The low bits of the number, if it is whole and within `range`.
    pub(crate) fn to_int(self, ty: Type, range: RangeInclusive<i128>) -> Option<u64> {
        let whole = match self {
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        };
        whole.filter(|value| range.contains(value)).map(|value| value as u64 & ty.mask())
    }

    /// The bits of the nearest float of type `ty`, unless a finite number would become infinite.
    pub(crate) fn to_float(self, ty: Type) -> Option<u64> {
        let nearest = Rounding::Nearest;
        let bits = match self {
            // Going through `f64` would round twice.
            Self::Int(value) if let Ok(value) = i64::try_from(value) => {
                eval::convert(Convert::SignedToFloat(nearest), Type::I64, ty, value as u64)
            }
            _ => eval::from_f64(ty, nearest, self.to_f64()),
        };
        (eval::to_f64(ty, bits).is_finite() == self.to_f64().is_finite()).then_some(bits)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

pub(crate) fn signed_range(ty: Type) -> RangeInclusive<i128> {
    -i128::from(ty.sign_bit())..=i128::from(ty.mask() >> 1)
}

pub(crate) fn unsigned_range(ty: Type) -> RangeInclusive<i128> {
    0..=ty.mask().into()
}

/// The type of an array's elements, or of a [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names are Rust's own")]
pub enum ScalarType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl ScalarType {
    /// Every type.
    pub const ALL: [Self; 11] = {
        use ScalarType::*;
        [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    /// The size of a value.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.ir().bytes() as usize
    }

    /// The values of an integer type, or `None` for a float.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Some(signed_range(self.ir())),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some(unsigned_range(self.ir())),
            Self::F16 | Self::F32 | Self::F64 => None,
        }
    }

    /// The values of an array's little-endian bytes, exactly. This is much quicker than a [`Scalar`] for each.
    pub fn numbers(self, bytes: &[u8]) -> Vec<Number> {
        let _mode = DefaultFloatMode::enter();
        let bits = |element: &[u8]| element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks_exact(self.bytes()).map(|element| self.number(bits(element))).collect()
    }

    #[inline]
    fn number(self, bits: u64) -> Number {
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Number::Int(self.ir().signed(bits).into()),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Number::Int(bits.into()),
            Self::F16 | Self::F32 | Self::F64 => Number::Float(eval::to_f64(self.ir(), bits)),
        }
    }

    pub(crate) const fn ir(self) -> Type {
        match self {
            Self::I8 | Self::U8 => Type::I8,
            Self::I16 | Self::U16 => Type::I16,
            Self::I32 | Self::U32 => Type::I32,
            Self::I64 | Self::U64 => Type::I64,
            Self::F16 => Type::F16,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
        }
    }
}

impl FromStr for ScalarType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || Error::invalid(format!("`{name}` is not one of the types {}", Self::ALL.iter().join(" ")));
        Self::ALL.into_iter().find(|ty| ty.to_string() == name).ok_or_else(unknown)
    }
}

/// A value of one [`ScalarType`]. Two are equal if their types and bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    ty: ScalarType,
    bytes: [u8; 8],
}

impl Scalar {
    /// `number` as a `ty`. A float type takes the nearest value.
    ///
    /// # Errors
    /// If the number is out of the type's range, or has a fraction that an integer type would lose.
    pub fn new(ty: ScalarType, number: Number) -> Result<Self> {
        let _mode = DefaultFloatMode::enter();
        let bits = ty.range().map_or_else(|| number.to_float(ty.ir()), |range| number.to_int(ty.ir(), range));
        let bits = bits.ok_or_else(|| Error::invalid(format!("{number} does not fit {ty}")))?;
        Ok(Self { ty, bytes: bits.to_le_bytes() })
    }

    /// The value whose little-endian bytes start `bytes`. Missing ones are zero.
    pub fn from_bytes(ty: ScalarType, bytes: &[u8]) -> Self {
        let mut scalar = Self { ty, bytes: [0; 8] };
        let length = ty.bytes().min(bytes.len());
        scalar.bytes[..length].copy_from_slice(&bytes[..length]);
        scalar
    }

    /// The value's type.
    pub fn ty(self) -> ScalarType {
        self.ty
    }

    /// The value's bits, with zeros above.
    #[inline]
    pub fn bits(self) -> u64 {
        u64::from_le_bytes(self.bytes)
    }

    /// The value's little-endian bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.ty.bytes()]
    }

    /// The value, exactly.
    pub fn number(self) -> Number {
        let _mode = DefaultFloatMode::enter();
        self.ty.number(self.bits())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let _mode = DefaultFloatMode::enter();
        match (self.ty, self.number()) {
            (ScalarType::F16 | ScalarType::F32, Number::Float(value)) => write!(f, "{:?}", value as f32),
            (_, number) => number.fmt(f),
        }
    }
}

macro_rules! scalars_from {
    ($($rust:ty => $ty:ident),*) => {$(
        impl From<$rust> for Scalar {
            fn from(value: $rust) -> Self {
                Self::from_bytes(ScalarType::$ty, &value.to_le_bytes())
            }
        }
    )*};
}
scalars_from!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64);
scalars_from!(f32 => F32, f64 => F64);
