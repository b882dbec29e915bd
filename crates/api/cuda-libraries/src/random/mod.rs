//! cuRAND's host API, with NVIDIA's numbers in NVIDIA's order.
//!
//! A `generator` holds the settings, and turns each call into a `Draw`. That takes 32-bit words from a source
//! (`subsequences`, `philox` or `sobol`), and a `distribution` turns the words into numbers.

mod distribution;
mod generator;
mod mrg;
mod philox;
mod sobol;
mod subsequences;
mod xorwow;

use parking_lot::Mutex;

use self::distribution::{Bits, Distribution, LogNormal, LongBits, Normal, Uniform};
use self::generator::{Generator, Place};
use crate::library::{self, Region, StreamHandle, Version};
use crosswarp_api::abi::{Error, Handle, Object, Out, Result};
use crosswarp_api::entries;
use crosswarp_api::unsupported;

const NOT_INITIALIZED: Error = Error::new(101);
const TYPE_ERROR: Error = Error::new(103);
const OUT_OF_RANGE: Error = Error::new(104);
const LENGTH_NOT_MULTIPLE: Error = Error::new(105);
const LAUNCH_FAILURE: Error = Error::new(201);
const PREEXISTING_FAILURE: Error = Error::new(202);
const INITIALIZATION_FAILED: Error = Error::new(203);
const INTERNAL_ERROR: Error = Error::new(999);

const VERSION: Version = Version([10, 3, 10]);

/// The values of `curandDirectionVectorSet_t`.
const VECTORS_32: u32 = 101;
const VECTORS_64: u32 = 103;

/// A `curandGenerator_t`.
type GeneratorHandle = Handle<Mutex<Generator>>;

impl Object for Generator {
    const INVALID: Error = NOT_INITIALIZED;
}

fn guard(_: &str, body: impl FnOnce() -> Result) -> Result {
    library::call([INITIALIZATION_FAILED, INTERNAL_ERROR], body)
}

fn create(out: Out<GeneratorHandle>, kind: u32, place: Place) -> Result {
    let generator = Generator::new(kind, place)?;
    out.make(|| Ok(Handle::new(Mutex::new(generator)))).or(Err(INITIALIZATION_FAILED))
}

fn generate<D: Distribution>(handle: GeneratorHandle, out: Out<D::Number>, count: usize, distribution: D) -> Result {
    let generator = handle.get()?;
    let mut generator = generator.lock();
    if count == 0 {
        return Ok(());
    }
    generator.admit::<D>(count)?;
    match generator.place {
        Place::Host => {
            let write = |first, numbers: &[D::Number]| out.at(first).put_all(numbers.iter().copied());
            generator.draw(count, distribution).run(write).or(Err(LAUNCH_FAILURE))
        }
        Place::Device(stream) => {
            let bytes = count.saturating_mul(size_of::<D::Number>());
            let outside = || LAUNCH_FAILURE.because("the random numbers would not be within one allocation");
            let address = out.as_input().address();
            let region = Region::find(address as u64, bytes as u64).ok_or_else(outside)?;
            let alignment = size_of::<D::Number>() * generator.multiple::<D>();
            if !address.is_multiple_of(alignment) {
                let reason =
                    format!("a GPU faults unless these random numbers start at a multiple of {alignment} bytes");
                return Err(LAUNCH_FAILURE.because(reason));
            }
            let draw = generator.draw(count, distribution);
            let task = move || draw.run(|first, numbers| region.write(first, numbers));
            library::submit(stream, task).or(Err(PREEXISTING_FAILURE))
        }
    }
}

/// Each set of direction vectors is followed by its scrambled form.
fn check_vectors(set: u32, plain: u32) -> Result {
    if set == plain + 1 {
        Err(OUT_OF_RANGE.lacking("a scrambled Sobol sequence"))
    } else {
        OUT_OF_RANGE.unless(set == plain)
    }
}

entries!(
    fn curandGetVersion(version: Out<i32>) {
        version.put(VERSION.number()).or(Err(OUT_OF_RANGE))
    }

    fn curandGetProperty(property: u32, value: Out<i32>) {
        value.put(VERSION.property(property).ok_or(OUT_OF_RANGE)?).or(Err(OUT_OF_RANGE))
    }

    fn curandCreateGenerator(out: Out<GeneratorHandle>, kind: u32) {
        create(out, kind, Place::Device(Handle::NULL))
    }

    fn curandCreateGeneratorHost(out: Out<GeneratorHandle>, kind: u32) {
        create(out, kind, Place::Host)
    }

    fn curandDestroyGenerator(generator: GeneratorHandle) {
        generator.remove().map(drop)
    }

    fn curandSetStream(generator: GeneratorHandle, stream: StreamHandle) {
        if let Place::Device(current) = &mut generator.get()?.lock().place {
            *current = stream;
        }
        Ok(())
    }

    fn curandSetPseudoRandomGeneratorSeed(generator: GeneratorHandle, seed: u64) {
        generator.get()?.lock().set_seed(seed)
    }

    fn curandSetGeneratorOffset(generator: GeneratorHandle, offset: u64) {
        generator.get()?.lock().set_offset(offset)
    }

    fn curandSetGeneratorOrdering(generator: GeneratorHandle, ordering: u32) {
        generator.get()?.lock().set_ordering(ordering)
    }

    fn curandSetQuasiRandomGeneratorDimensions(generator: GeneratorHandle, dimensions: u32) {
        generator.get()?.lock().set_dimensions(dimensions as usize)
    }

    fn curandGenerateSeeds(generator: GeneratorHandle) {
        generator.get().map(|generator| generator.lock().reseed())
    }

    fn curandGenerate(generator: GeneratorHandle, out: Out<u32>, count: usize) {
        generate(generator, out, count, Bits)
    }

    fn curandGenerateLongLong(generator: GeneratorHandle, out: Out<u64>, count: usize) {
        generate(generator, out, count, LongBits)
    }

    fn curandGenerateUniform(generator: GeneratorHandle, out: Out<f32>, count: usize) {
        generate(generator, out, count, Uniform::<f32>::default())
    }

    fn curandGenerateUniformDouble(generator: GeneratorHandle, out: Out<f64>, count: usize) {
        generate(generator, out, count, Uniform::<f64>::default())
    }

    fn curandGenerateNormal(generator: GeneratorHandle, out: Out<f32>, count: usize, mean: f32, deviation: f32) {
        generate(generator, out, count, Normal { mean, deviation })
    }

    fn curandGenerateNormalDouble(generator: GeneratorHandle, out: Out<f64>, count: usize, mean: f64, deviation: f64) {
        generate(generator, out, count, Normal { mean, deviation })
    }

    fn curandGenerateLogNormal(generator: GeneratorHandle, out: Out<f32>, count: usize, mean: f32, deviation: f32) {
        generate(generator, out, count, LogNormal(Normal { mean, deviation }))
    }

    fn curandGenerateLogNormalDouble(
        generator: GeneratorHandle,
        out: Out<f64>,
        count: usize,
        mean: f64,
        deviation: f64,
    ) {
        generate(generator, out, count, LogNormal(Normal { mean, deviation }))
    }

    fn curandGetDirectionVectors32(out: Out<*const [u32; 32]>, set: u32) {
        check_vectors(set, VECTORS_32)?;
        out.put(sobol::short_vectors().as_ptr()).or(Err(OUT_OF_RANGE))
    }

    fn curandGetDirectionVectors64(out: Out<*const [u64; 64]>, set: u32) {
        check_vectors(set, VECTORS_64)?;
        out.put(sobol::vectors(sobol::MAX_DIMENSIONS).as_ptr()).or(Err(OUT_OF_RANGE))
    }
);

/// cuRAND has no status for this.
fn refuse(name: &str) -> Error {
    TYPE_ERROR.lacking(name)
}

unsupported! { refuse:
    curandCreatePoissonDistribution curandDestroyDistribution curandGeneratePoisson curandGeneratePoissonMethod
    curandGetScrambleConstants32 curandGetScrambleConstants64
}
