//! A kernel in AMD's GCN assembly squares a number of millions of bits.

mod convolution;
mod words;

use std::process::ExitCode;

use clap::{Parser, value_parser};
use convolution::{Convolver, WORDS};
use crosswarp::Result;
use crosswarp_examples::{Report, Target, progress};
use num_bigint::BigUint;
use words::Layout;

/// Any closer to a half, and some term may have been rounded the wrong way.
const SAFE_ERROR: f64 = 0.4;

/// Squares repeatedly modulo 2^p - 1 by weighted FFT, as the search for Mersenne primes does.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    target: Target,
    /// The exponent p
    #[arg(long, default_value_t = 4_999_999, value_parser = value_parser!(u32).range(1_000_000..=5_000_000))]
    size: u32,
    /// How many times to square
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    squarings: u32,
}

fn main() -> ExitCode {
    crosswarp_examples::main(run)
}

fn run(options: &Options, report: &mut Report) -> Result<()> {
    let &Options { size: p, squarings, .. } = options;
    let module = options.target.module_or("tail_mul.s", include_str!("tail_mul.s"))?;
    let convolver = Convolver::load(&options.target.device()?, &module)?;
    let layout = Layout::new(p, WORDS);

    // A small start, such as 3, would take some twenty squarings to reach the last word.
    let mut bytes = vec![0; p as usize / 8];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let start = BigUint::from_bytes_le(&bytes);

    let (mut words, mut worst) = (layout.split(&start), 0.0);
    for _ in progress("squaring by FFT", squarings).wrap_iter(0..squarings) {
        let error;
        (words, error) = layout.round(&convolver.square(&layout.weigh(&words))?);
        worst = error.max(worst);
    }
    let residue = layout.join(&words);
    let rounds = progress("squaring big integers", squarings).wrap_iter(0..squarings);
    let expected = rounds.fold(start, |number, _| reduce(&(&number * &number), p, &layout.modulus));

    let [ours, theirs] = [&residue, &expected].map(|number| number.iter_u64_digits().next().unwrap_or(0));
    report.note(format!("{squarings} squarings modulo 2^{p} - 1, in {WORDS} words"));
    report.check(worst < SAFE_ERROR, format!("no term was further than {worst:.2e} from a whole number"));
    let endings = format!("the residue ends in {ours:016x}, and that of big integers in {theirs:016x}");
    report.check(residue == expected, endings);
    Ok(())
}

/// A product of two residues, modulo 2^p - 1. As 2^p is 1, its high half adds to its low half.
fn reduce(product: &BigUint, p: u32, modulus: &BigUint) -> BigUint {
    let sum = (product >> p) + (product & modulus);
    if &sum >= modulus { sum - modulus } else { sum }
}
