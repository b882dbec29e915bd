//! The worst error of each routine, against mpmath. `scripts/reference.py` writes the data and tells its format.

use std::io::{BufRead, Read};

use crosswarp_ir::Type;
use crosswarp_ir::eval::{self, FloatFormat};
use crosswarp_math::Routine;

use crate::machine::Machine;

/// Prints the table in `docs/reference/math.md`.
/// `CROSSWARP_MATH_REFERENCE` may name a larger file than the committed one.
#[test]
fn errors_are_within_their_bounds() {
    let committed = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/math/reference.bin");
    let data = std::fs::read(std::env::var_os("CROSSWARP_MATH_REFERENCE").unwrap_or(committed.into())).unwrap();
    let mut data = &data[..];
    let mut failures = Vec::new();
    while !data.is_empty() {
        let measured = [(); 2].map(|()| measure(&mut data));
        let [single, double] = &measured;
        let bound = bound(single.routine);
        println!("| `{}` | {:.2} | {:.2} | {bound} |", single.routine, single.error, double.error);
        failures.extend(measured.into_iter().filter(|worst| worst.error > bound));
    }
    assert!(failures.is_empty(), "{failures:?}");
}

/// In ULP: OpenCL's bound, or our own for what OpenCL lacks or leaves open. The rest are rounded correctly.
pub fn bound(routine: Routine) -> f64 {
    use Routine::*;
    match routine {
        Cbrt | Log1p | Rsqrt | Rcbrt => 2.0,
        Exp | Exp2 | Exp10 | Expm1 | Log | Log2 | Log10 | Norm3d | Norm4d => 3.0,
        Acos | Acosh | Asin | Asinh | Cos | Cosh | Cospi | Hypot | Sin | Sincos | Sincospi | Sinh | Sinpi => 4.0,
        Rhypot | Rnorm3d | Rnorm4d | Normalize4d => 4.0,
        Acospi | Asinpi | Atan | Atanh | Atanpi | Tan | Tanh => 5.0,
        Atan2 | Atan2pi | Tanpi | Erfcx | Erfinv | Erfcinv | Normcdf | Normcdfinv => 6.0,
        Lgamma | LgammaR | J0 | J1 | Y0 | Y1 | I0 | I1 => 8.0,
        Erf | Erfc | Pow | Pown | Powr | Rootn | Tgamma | Jn | Yn => 16.0,
        _ => 0.5,
    }
}

/// The error of `got` in ULP, if the exact result is `nearest` plus `rest` of its ULP.
pub fn error(routine: Routine, ty: Type, args: &[f64], got: f64, nearest: f64, rest: f64) -> f64 {
    // Infinity counts as the next float after the largest.
    let largest = eval::to_f64(ty, FloatFormat::of(ty).infinity() - 1);
    let [got_beyond, nearest_beyond] = [got, nearest].map(|x| if x.is_infinite() { x.signum() } else { 0.0 });
    let [got, nearest] = [got, nearest].map(|x| x.clamp(-largest, largest));
    let own = ((got - nearest) / ulp(ty, nearest) + got_beyond - nearest_beyond - rest).abs();
    let error = own * (ulp(ty, nearest) / ulp(ty, nearest.abs().max(amplitude(routine, args))));
    if error.is_nan() { f64::INFINITY } else { error }
}

pub fn ulp(ty: Type, x: f64) -> f64 {
    let format = FloatFormat::of(ty);
    libm::ldexp(1.0, libm::ilogb(x).clamp(1 - format.bias, format.bias) - format.fraction_bits as i32)
}

/// Where a function keeps crossing zero, errors are in ULP of no less than this.
fn amplitude(routine: Routine, args: &[f64]) -> f64 {
    let bessel = |order: f64, x: f64| if x.abs() > order.max(0.5) { x.abs().powf(-0.5) } else { 0.0 };
    match (routine, args) {
        (Routine::Lgamma | Routine::LgammaR, &[x]) if x < 0.0 => 1.0,
        (Routine::J0 | Routine::Y0, &[x]) => bessel(0.0, x),
        (Routine::J1 | Routine::Y1, &[x]) => bessel(1.0, x),
        (Routine::Jn | Routine::Yn, &[order, x]) => bessel(order, x),
        _ => 0.0,
    }
}

#[derive(Debug)]
#[expect(dead_code, reason = "a failure prints every field")]
struct Worst {
    routine: Routine,
    ty: Type,
    error: f64,
    args: Vec<f64>,
}

/// Reads and runs the records for one routine and type.
fn measure(data: &mut &[u8]) -> Worst {
    let mut header = String::new();
    data.read_line(&mut header).unwrap();
    let [name, ty, count] = header.split_whitespace().collect::<Vec<_>>()[..] else { panic!("bad header: {header}") };
    let (routine, ty): (Routine, Type) = (name.parse().unwrap(), ty.parse().unwrap());
    let machine = Machine::new(routine, ty);
    let mut read = |bytes: u32| {
        let mut bits = [0; 8];
        data.read_exact(&mut bits[..bytes as usize]).unwrap();
        u64::from_le_bytes(bits)
    };
    let records = (0..count.parse().unwrap()).map(|_: usize| {
        let args: Vec<f64> = routine.params(ty).iter().map(|_| eval::to_f64(ty, read(ty.bytes()))).collect();
        let (nearest, rest) = (eval::to_f64(ty, read(ty.bytes())), f64::from(read(1) as i8) / 250.0);
        Worst { routine, ty, error: error(routine, ty, &args, machine.run(&args)[0], nearest, rest), args }
    });
    records.max_by(|a, b| a.error.total_cmp(&b.error)).unwrap()
}
