//! Times gpuowl's `tailMul` on `cpu` against the same transforms and products written with `rustfft`:
//! `cargo bench -p crosswarp-front-amd --bench tail_mul -- JOB.toml`.
//!
//! The job launches the kernel once, on buffers called `in`, `a` and `out`. Each holds 512 lines of 256 complex
//! numbers: an FFT of a real signal that lacks its last pass. The kernel finishes both transforms, multiplies the
//! spectra, conjugates, and does the first pass of the way back.

#![allow(clippy::print_stdout)]

use std::error::Error;
use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crosswarp::{Device, ReadOptions, RunOptions};
use crosswarp_job::{Job, Session};
use rayon::prelude::*;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

const LINES: usize = 512;
const LENGTH: usize = 256;
const ROUNDS: usize = 9;
const RUNS: usize = 41;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let path =
        std::env::args().skip(1).find(|arg| !arg.starts_with("--")).ok_or("name the job's file, by its full path")?;
    let (job, device) = (Job::load(path)?, Device::open("cpu")?);
    let session = Session::new(&job, &job.load_modules(&device, &ReadOptions::default())?, &device)?;
    session.run(&RunOptions::default())?;
    if let Some(report) = session.compare()?.pop() {
        return Err(report.into());
    }
    let folder = tempfile::tempdir()?;
    session.save(folder.path())?;
    let [x, y, from_kernel] = ["in", "a", "out"].map(|name| read(&folder.path().join(name).with_extension("npy")));
    let (x, y, from_kernel) = (x?, y?, from_kernel?);

    let (plan, mut out) = (Plan::new(), vec![Complex64::ZERO; LINES * LENGTH]);
    plan.multiply(&x, &y, &mut out);
    let difference = out.iter().zip(&from_kernel).map(|(ours, theirs)| (ours - theirs).norm()).fold(0.0, f64::max);
    if difference > 1e-9 {
        return Err(format!("the kernel and rustfft differ by {difference:e}").into());
    }

    // Rounds alternate, so that a change in the machine's load falls on both.
    let (mut kernel, mut native) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        kernel.push(median_time(|| Ok(session.run(&RunOptions::default())?))?);
        native.push(median_time(|| {
            plan.multiply(&x, &y, &mut out);
            Ok(())
        })?);
    }
    let (kernel, native) = (median(kernel), median(native));
    println!(
        "{}, and rustfft on {} threads; they agree within {difference:.1e}",
        device.description(),
        rayon::current_num_threads()
    );
    println!("tailMul {kernel:.2?}, rustfft {native:.2?}, ratio {:.2}", kernel.div_duration_f64(native));
    Ok(())
}

fn read(path: &Path) -> Outcome<Vec<Complex64>> {
    let numbers: Vec<f64> = npyz::NpyFile::new(std::io::BufReader::new(std::fs::File::open(path)?))?.into_vec()?;
    if numbers.len() != 2 * LINES * LENGTH {
        return Err(format!("{} does not hold {LINES} lines of {LENGTH} complex numbers", path.display()).into());
    }
    Ok(numbers.chunks_exact(2).map(|pair| Complex64::new(pair[0], pair[1])).collect())
}

fn median_time(mut work: impl FnMut() -> Outcome<()>) -> Outcome<Duration> {
    let time = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    Ok(median((0..RUNS).map(time).collect::<Outcome<_>>()?))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

struct Plan {
    fft: Arc<dyn Fft<f64>>,
    /// Frequency `line + LINES * point` has the product of these two as its root of unity.
    line_roots: Vec<Complex64>,
    point_roots: Vec<Complex64>,
}

type Line = [Complex64; LENGTH];

impl Plan {
    fn new() -> Self {
        let roots = |count, order: usize| (0..count).map(|k| Complex64::cis(-TAU * k as f64 / order as f64)).collect();
        let fft = FftPlanner::new().plan_fft_forward(LENGTH);
        Self { fft, line_roots: roots(LINES, LINES * LENGTH), point_roots: roots(LENGTH, LENGTH) }
    }

    /// Frequency k needs N - k too, so line g goes with line 512 - g. Lines 0 and 256 each go with themselves.
    fn multiply(&self, x: &[Complex64], y: &[Complex64], out: &mut [Complex64]) {
        // Line 256m + c of the output starts at 512c + 256m.
        let (low, mut high): (Vec<_>, Vec<_>) =
            out.chunks_exact_mut(2 * LENGTH).map(|two| two.split_at_mut(LENGTH)).unzip();
        high[1..].reverse();
        let workspace = || ([[Complex64::ZERO; LENGTH]; 4], vec![Complex64::ZERO; self.fft.get_inplace_scratch_len()]);
        low.into_par_iter().zip(high).enumerate().for_each_init(
            workspace,
            |(spectra, scratch), (line, (first, second))| {
                let partner = if line == 0 { LINES / 2 } else { LINES - line };
                for (spectrum, (input, line)) in
                    spectra.iter_mut().zip([(x, line), (y, line), (x, partner), (y, partner)])
                {
                    gather(input, line, spectrum);
                    self.fft.process_with_scratch(spectrum, scratch);
                }
                let [x, y, x_partner, y_partner] = &*spectra;
                for (point, root) in self.point_roots.iter().enumerate() {
                    let mirror = LENGTH - 1 - point;
                    if line == 0 {
                        let own = (LENGTH - point) % LENGTH;
                        first[point] = product([x[point], x[own]], [y[point], y[own]], *root)[0];
                        let pair = |spectrum: &Line| [spectrum[point], spectrum[mirror]];
                        second[point] = product(pair(x_partner), pair(y_partner), root * self.line_roots[partner])[0];
                    } else {
                        [first[point], second[mirror]] = product(
                            [x[point], x_partner[mirror]],
                            [y[point], y_partner[mirror]],
                            root * self.line_roots[line],
                        );
                    }
                }
                self.fft.process_with_scratch(first, scratch);
                self.fft.process_with_scratch(second, scratch);
            },
        );
    }
}

/// Point j of line 256m + c is element 16384(c / 32) + 512(j / 8) + 256m + 8(c % 32) + j % 8.
fn gather(input: &[Complex64], line: usize, points: &mut Line) {
    let (m, c) = (line / 256, line % 256);
    let runs = input[16384 * (c / 32) + 256 * m + 8 * (c % 32)..].chunks(512);
    points.chunks_exact_mut(8).zip(runs).for_each(|(points, run)| points.copy_from_slice(&run[..8]));
}

/// Four times the conjugated product at k and N - k, of two real signals that were transformed as complex pairs.
fn product(x: [Complex64; 2], y: [Complex64; 2], root: Complex64) -> [Complex64; 2] {
    // The transform of the even samples, and i times that of the odd ones.
    let [(x_even, x_odd), (y_even, y_odd)] = [x, y].map(|[here, there]| (here + there.conj(), here - there.conj()));
    let (even, odd) = (x_even * y_even - root * x_odd * y_odd, x_even * y_odd + x_odd * y_even);
    [(even + odd).conj(), even - odd]
}
