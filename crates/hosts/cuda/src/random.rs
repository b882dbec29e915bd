//! The part of cuRAND's host API that draws pseudo-random numbers. Every kind of generator is PCG64.

use std::sync::Arc;

use crosswarp::Pod;
use parking_lot::Mutex;
use rand::distr::OpenClosed01;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::abi::{Error, Handle, Object, Out, Result, contain, entries, unsupported};
use crate::driver::memory::Block;
use crate::driver::status::UNKNOWN;
use crate::driver::stream::Stream;
use crate::driver::timeline::Work;

const NOT_INITIALIZED: Error = Error::new(101);
const TYPE_ERROR: Error = Error::new(103);
const OUT_OF_RANGE: Error = Error::new(104);
const LENGTH_NOT_MULTIPLE: Error = Error::new(105);
const LAUNCH_FAILURE: Error = Error::new(201);
const PREEXISTING_FAILURE: Error = Error::new(202);
const INITIALIZATION_FAILED: Error = Error::new(203);
const INTERNAL_ERROR: Error = Error::new(999);

const VERSION: i32 = 10300;
const DEFAULT_KIND: u32 = 100;
/// The numbers that are written at a time.
const CHUNK: u64 = 4096;

pub struct Generator(Mutex<Settings>);

struct Settings {
    seed: u64,
    offset: u64,
    /// Work that is still in a stream keeps the sequence that it was asked of.
    sequence: Arc<Mutex<Pcg64>>,
    stream: Handle<Stream>,
}

impl Object for Generator {
    const INVALID: Error = NOT_INITIALIZED;
}

fn sequence(seed: u64, offset: u64) -> Arc<Mutex<Pcg64>> {
    let mut sequence = Pcg64::seed_from_u64(seed);
    sequence.advance(offset.into());
    Arc::new(Mutex::new(sequence))
}

fn restart(generator: Handle<Generator>, change: impl FnOnce(&mut Settings)) -> Result {
    let generator = generator.get()?;
    let mut settings = generator.0.lock();
    change(&mut settings);
    settings.sequence = sequence(settings.seed, settings.offset);
    Ok(())
}

fn generate<T: Pod>(
    generator: Handle<Generator>,
    address: u64,
    count: u64,
    draw: impl Fn(&mut Pcg64) -> T + Send + Sync + 'static,
) -> Result {
    let generator = generator.get()?;
    let (sequence, stream) = {
        let settings = generator.0.lock();
        (Arc::clone(&settings.sequence), settings.stream)
    };
    if count == 0 {
        return Ok(());
    }
    let size = size_of::<T>() as u64;
    let outside = |_| LAUNCH_FAILURE.because("the random numbers would not be within one allocation");
    let (block, start) = Block::holding(address, count.saturating_mul(size)).map_err(outside)?;
    let work = Work::new(move || {
        let mut sequence = sequence.lock();
        let write = |first: u64| {
            let numbers: Vec<T> = (first..count.min(first + CHUNK)).map(|_| draw(&mut sequence)).collect();
            block.buffer.write(start + first * size, &numbers)
        };
        (0..count).step_by(CHUNK as usize).try_for_each(write).or(Err(UNKNOWN))
    });
    Stream::named(stream).and_then(|stream| stream.submit(work)).or(Err(PREEXISTING_FAILURE))
}

/// NVIDIA's generators make normal numbers in pairs, and refuse an odd count.
fn normal<T: Pod>(
    generator: Handle<Generator>,
    address: u64,
    count: u64,
    shape: impl Fn(f64) -> T + Send + Sync + 'static,
) -> Result {
    LENGTH_NOT_MULTIPLE.unless(count.is_multiple_of(2))?;
    generate(generator, address, count, move |sequence| shape(sequence.sample(StandardNormal)))
}

fn guard(body: impl FnOnce() -> Result) -> Result {
    crate::runtime::enter().or(Err(INITIALIZATION_FAILED))?;
    contain(INTERNAL_ERROR, body)
}

entries!(
    fn curandGetVersion(version: Out<i32>) {
        version.put(VERSION).or(Err(OUT_OF_RANGE))
    }

    fn curandCreateGenerator(out: Out<Handle<Generator>>, kind: u32) {
        match kind {
            DEFAULT_KIND => {}
            101 | 121 | 141 | 142 | 161 => {
                crosswarp_guest::say_once("cuRAND's numbers are PCG64's here, not those of the generator asked for")
            }
            200..=204 => return Err(TYPE_ERROR.lacking("a quasi-random generator")),
            _ => return Err(TYPE_ERROR),
        }
        let settings = Settings { seed: 0, offset: 0, sequence: sequence(0, 0), stream: Handle::NULL };
        out.make(|| Ok(Handle::new(Generator(Mutex::new(settings))))).or(Err(INITIALIZATION_FAILED))
    }

    fn curandDestroyGenerator(generator: Handle<Generator>) {
        generator.remove().map(drop)
    }

    fn curandSetPseudoRandomGeneratorSeed(generator: Handle<Generator>, seed: u64) {
        restart(generator, |settings| settings.seed = seed)
    }

    fn curandSetGeneratorOffset(generator: Handle<Generator>, offset: u64) {
        restart(generator, |settings| settings.offset = offset)
    }

    fn curandGenerateSeeds(generator: Handle<Generator>) {
        generator.get().map(drop)
    }

    fn curandSetStream(generator: Handle<Generator>, stream: Handle<Stream>) {
        generator.get().map(|generator| generator.0.lock().stream = stream)
    }

    fn curandGenerate(generator: Handle<Generator>, address: u64, count: u64) {
        generate(generator, address, count, Rng::random::<u32>)
    }

    fn curandGenerateUniform(generator: Handle<Generator>, address: u64, count: u64) {
        generate::<f32>(generator, address, count, |sequence| sequence.sample(OpenClosed01))
    }

    fn curandGenerateUniformDouble(generator: Handle<Generator>, address: u64, count: u64) {
        generate::<f64>(generator, address, count, |sequence| sequence.sample(OpenClosed01))
    }

    fn curandGenerateNormal(generator: Handle<Generator>, address: u64, count: u64, mean: f32, deviation: f32) {
        normal(generator, address, count, move |z| mean + deviation * z as f32)
    }

    fn curandGenerateNormalDouble(generator: Handle<Generator>, address: u64, count: u64, mean: f64, deviation: f64) {
        normal(generator, address, count, move |z| mean + deviation * z)
    }

    fn curandGenerateLogNormal(generator: Handle<Generator>, address: u64, count: u64, mean: f32, deviation: f32) {
        normal(generator, address, count, move |z| (mean + deviation * z as f32).exp())
    }

    fn curandGenerateLogNormalDouble(
        generator: Handle<Generator>,
        address: u64,
        count: u64,
        mean: f64,
        deviation: f64,
    ) {
        normal(generator, address, count, move |z| (mean + deviation * z).exp())
    }
);

/// cuRAND has no status for this.
fn refuse(name: &str) -> Error {
    TYPE_ERROR.lacking(name)
}

unsupported! { refuse:
    curandCreateGeneratorHost curandCreatePoissonDistribution curandDestroyDistribution curandGenerateLongLong
    curandGeneratePoisson curandGeneratePoissonMethod curandGetDirectionVectors32 curandGetDirectionVectors64
    curandGetProperty curandGetScrambleConstants32 curandGetScrambleConstants64 curandSetGeneratorOrdering
    curandSetQuasiRandomGeneratorDimensions
}
