//! The table of routines.

use crosswarp_ir::{Builder, FloatOp, Rounding, Type, Value};
use strum::{Display, EnumString, VariantArray};

use crate::number::{Bundle, Float, Int};
use crate::{bessel, erf, exact, exp, gamma, inverse_trig, log, power, root, trig};

/// Reads the parameters of the function being built, and gives its results.
pub(crate) type Build = for<'a> fn(&'a Builder<'a>) -> Vec<Value>;

pub(crate) enum Body {
    Instruction(FloatOp, Rounding),
    /// Built for `f32` and `f64`. Narrower floats go through `f32`.
    Formula(Build),
    /// Built for `f64`, which narrower floats go through.
    Double(Build),
    /// Built for each float type, since the result depends on the format.
    AnyWidth(Build),
}

/// Gives the next parameter at each call.
fn params(b: &Builder<'_>) -> impl FnMut() -> Value {
    let mut indices = 0..;
    move || b.param(indices.next().unwrap_or_default())
}

/// A row is a name, the parameters and results (`Float` or `Int`), and a [`Body`]. A `Vector` is a formula that takes
/// its parameters as one array.
macro_rules! routines {
    ($($(#[$meta:meta])* $name:ident($($param:ident),*) -> $($result:ident)* = $kind:ident $body:tt;)*) => {
        /// A function of C's or OpenCL's or CUDA's mathematics library. It parses from, and prints as, its name
        /// there. What C stores through a pointer is a further result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
        #[strum(serialize_all = "lowercase")]
        pub enum Routine {
            $($(#[$meta])* $name),*
        }

        impl Routine {
            /// The types of the arguments, where floats have the type `float`.
            pub fn params(self, float: Type) -> Vec<Type> {
                match self {
                    $(Self::$name => vec![$(routines!(@type $param float)),*]),*
                }
            }

            /// The types of the results, where floats have the type `float`.
            pub fn results(self, float: Type) -> Vec<Type> {
                match self {
                    $(Self::$name => vec![$(routines!(@type $result float)),*]),*
                }
            }

            pub(crate) fn body(self) -> Body {
                match self {
                    $(Self::$name => routines!(@body $kind $body $($param)*)),*
                }
            }
        }
    };
    (@type Float $float:ident) => { $float };
    (@type Int $float:ident) => { Type::I32 };
    (@body Instruction($op:ident, $rounding:ident) $($param:ident)*) => {
        Body::Instruction(FloatOp::$op, Rounding::$rounding)
    };
    (@body Vector($function:path) $($param:ident)*) => {
        Body::Formula(|b| {
            let mut next = params(b);
            $function([$($param::take(b, &mut next)),*]).values()
        })
    };
    (@body $kind:ident($function:path) $($param:ident)*) => {
        Body::$kind(|b| {
            let mut next = params(b);
            $function($($param::take(b, &mut next)),*).values()
        })
    };
}

routines! {
    Fabs(Float) -> Float = Instruction(Abs, Nearest);
    Sqrt(Float) -> Float = Instruction(Sqrt, Nearest);
    Fma(Float, Float, Float) -> Float = Instruction(Fma, Nearest);
    Fmin(Float, Float) -> Float = Instruction(Min, Nearest);
    Fmax(Float, Float) -> Float = Instruction(Max, Nearest);
    Floor(Float) -> Float = Instruction(Round, Down);
    Ceil(Float) -> Float = Instruction(Round, Up);
    Trunc(Float) -> Float = Instruction(Round, Zero);
    #[strum(to_string = "rint", serialize = "nearbyint", serialize = "roundeven")]
    Rint(Float) -> Float = Instruction(Round, Nearest);

    Round(Float) -> Float = Formula(exact::round);
    Copysign(Float, Float) -> Float = AnyWidth(Float::copysign);
    Fdim(Float, Float) -> Float = Formula(exact::fdim);
    Maxmag(Float, Float) -> Float = Formula(exact::maxmag);
    Minmag(Float, Float) -> Float = Formula(exact::minmag);
    Nextafter(Float, Float) -> Float = AnyWidth(exact::nextafter);
    /// The fraction, and the whole part towards zero.
    Modf(Float) -> Float Float = Formula(exact::modf);
    /// The fraction, and the floor.
    Fract(Float) -> Float Float = AnyWidth(exact::fract);
    Frexp(Float) -> Float Int = Formula(exact::frexp);
    #[strum(to_string = "ldexp", serialize = "scalbn")]
    Ldexp(Float, Int) -> Float = Formula(exact::ldexp);
    /// Gives the least `i32` for zero and NaN, as C on CUDA does, and the greatest for infinity.
    Ilogb(Float) -> Int = Formula(exact::ilogb);
    Logb(Float) -> Float = Formula(exact::logb);
    Fmod(Float, Float) -> Float = Formula(exact::fmod);
    Remainder(Float, Float) -> Float = Formula(exact::remainder);
    /// The remainder, and the sign and low seven bits of the quotient.
    Remquo(Float, Float) -> Float Int = Formula(exact::remquo);

    Exp(Float) -> Float = Formula(exp::exp);
    Exp2(Float) -> Float = Formula(exp::exp2);
    Exp10(Float) -> Float = Formula(exp::exp10);
    Expm1(Float) -> Float = Formula(exp::expm1);
    Sinh(Float) -> Float = Formula(exp::sinh);
    Cosh(Float) -> Float = Formula(exp::cosh);
    Tanh(Float) -> Float = Formula(exp::tanh);

    Log(Float) -> Float = Formula(log::log);
    Log2(Float) -> Float = Formula(log::log2);
    Log10(Float) -> Float = Formula(log::log10);
    Log1p(Float) -> Float = Formula(log::log1p);
    Asinh(Float) -> Float = Formula(log::asinh);
    Acosh(Float) -> Float = Formula(log::acosh);
    Atanh(Float) -> Float = Formula(log::atanh);

    Pow(Float, Float) -> Float = Formula(power::pow);
    #[strum(to_string = "pown", serialize = "powi")]
    Pown(Float, Int) -> Float = Formula(power::pown);
    Powr(Float, Float) -> Float = Formula(power::powr);
    Rootn(Float, Int) -> Float = Formula(power::rootn);
    Cbrt(Float) -> Float = Formula(power::cbrt);
    Rcbrt(Float) -> Float = Formula(power::rcbrt);

    Rsqrt(Float) -> Float = Formula(root::rsqrt);
    Hypot(Float, Float) -> Float = Vector(root::norm);
    Rhypot(Float, Float) -> Float = Vector(root::reciprocal_norm);
    #[strum(to_string = "norm3d", serialize = "len3")]
    Norm3d(Float, Float, Float) -> Float = Vector(root::norm);
    #[strum(to_string = "rnorm3d", serialize = "rlen3")]
    Rnorm3d(Float, Float, Float) -> Float = Vector(root::reciprocal_norm);
    #[strum(to_string = "norm4d", serialize = "len4")]
    Norm4d(Float, Float, Float, Float) -> Float = Vector(root::norm);
    #[strum(to_string = "rnorm4d", serialize = "rlen4")]
    Rnorm4d(Float, Float, Float, Float) -> Float = Vector(root::reciprocal_norm);
    /// OpenCL's `normalize`, for a vector that is filled up with zeros.
    Normalize4d(Float, Float, Float, Float) -> Float Float Float Float = Vector(root::normalize);

    Sin(Float) -> Float = Formula(trig::sin);
    Cos(Float) -> Float = Formula(trig::cos);
    Tan(Float) -> Float = Formula(trig::tan);
    Sincos(Float) -> Float Float = Formula(trig::sincos);
    Sinpi(Float) -> Float = Formula(trig::sinpi);
    Cospi(Float) -> Float = Formula(trig::cospi);
    Tanpi(Float) -> Float = Formula(trig::tanpi);
    Sincospi(Float) -> Float Float = Formula(trig::sincospi);

    Asin(Float) -> Float = Formula(inverse_trig::asin);
    Acos(Float) -> Float = Formula(inverse_trig::acos);
    Atan(Float) -> Float = Formula(inverse_trig::atan);
    Atan2(Float, Float) -> Float = Formula(inverse_trig::atan2);
    Asinpi(Float) -> Float = Formula(inverse_trig::asinpi);
    Acospi(Float) -> Float = Formula(inverse_trig::acospi);
    Atanpi(Float) -> Float = Formula(inverse_trig::atanpi);
    Atan2pi(Float, Float) -> Float = Formula(inverse_trig::atan2pi);

    Erf(Float) -> Float = Formula(erf::erf);
    Erfc(Float) -> Float = Formula(erf::erfc);
    Erfcx(Float) -> Float = Formula(erf::erfcx);
    Erfinv(Float) -> Float = Formula(erf::erfinv);
    Erfcinv(Float) -> Float = Formula(erf::erfcinv);
    #[strum(to_string = "normcdf", serialize = "ncdf")]
    Normcdf(Float) -> Float = Formula(erf::normcdf);
    #[strum(to_string = "normcdfinv", serialize = "ncdfinv")]
    Normcdfinv(Float) -> Float = Formula(erf::normcdfinv);

    Tgamma(Float) -> Float = Formula(gamma::tgamma);
    Lgamma(Float) -> Float = Formula(gamma::lgamma);
    /// The logarithm, and the sign of the gamma function: 0 at its poles.
    #[strum(to_string = "lgamma_r")]
    LgammaR(Float) -> Float Int = Formula(gamma::lgamma_r);

    J0(Float) -> Float = Double(bessel::j0);
    J1(Float) -> Float = Double(bessel::j1);
    Jn(Int, Float) -> Float = Double(bessel::jn);
    Y0(Float) -> Float = Double(bessel::y0);
    Y1(Float) -> Float = Double(bessel::y1);
    Yn(Int, Float) -> Float = Double(bessel::yn);
    #[strum(to_string = "cyl_bessel_i0", serialize = "i0")]
    I0(Float) -> Float = Double(bessel::i0);
    #[strum(to_string = "cyl_bessel_i1", serialize = "i1")]
    I1(Float) -> Float = Double(bessel::i1);
}

impl Routine {
    /// Looks up a name as C spells it: `sin` is for `f64`, and `sinf` for `f32`.
    pub fn from_c_name(name: &str) -> Option<(Self, Type)> {
        let double = name.parse().ok().map(|routine| (routine, Type::F64));
        double.or_else(|| Some((name.strip_suffix('f')?.parse().ok()?, Type::F32)))
    }
}
