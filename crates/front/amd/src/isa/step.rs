//! Instructions that are steps in the sequences with which compilers divide and take roots.
//!
//! Each is lifted to a call, which keeps it recognisable until folding has looked for those sequences.

use crosswarp_ir::{Builder, Value, Values};
use crosswarp_math::Routine;
use crosswarp_math::amd::{bits, divide};

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    /// `[operand, denominator, numerator]`, giving the scaled operand and whether the quotient must be scaled back.
    Scale,
    /// `[error, reciprocal, quotient, rescales]`.
    ScaleBack,
    /// `[quotient, denominator, numerator]`.
    FixUp,
    /// `[x, classes]`.
    Class,
    /// `[x]`, giving the mantissa and the exponent.
    Frexp,
    /// `[x, exponent]`.
    Ldexp,
}

impl Step {
    /// Computes the results from the parameters of the function that is being built.
    pub fn build(self, b: &Builder<'_>, call: impl Fn(Routine, &[Value]) -> Values) -> Values {
        fn params<const N: usize>(b: &Builder<'_>) -> [Value; N] {
            std::array::from_fn(|index| b.param(index))
        }
        let result = match self {
            Self::Scale => return Values::from_slice(&<[Value; 2]>::from(divide::scale(b, params(b)))),
            Self::Frexp => return call(Routine::Frexp, &params::<1>(b)),
            Self::Ldexp => return call(Routine::Ldexp, &params::<2>(b)),
            Self::ScaleBack => divide::scale_back(b, params(b)),
            Self::FixUp => divide::fix_up(b, params(b)),
            Self::Class => bits::is_in_class(b, params(b)),
        };
        Values::from_elem(result, 1)
    }
}
