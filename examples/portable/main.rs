//! A CUDA C++ kernel that takes a struct of pointers becomes OpenCL C, and both run.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use bytemuck::cast_slice;
use clap::{Parser, value_parser};
use crosswarp::{Arg, Buffer, Device, Error, Language, Launch, Module, Result};
use crosswarp_examples::{Report, Target, progress};
use itertools::{Itertools, iproduct};

/// The pointers in the struct, and how many of them the kernel is told to follow.
const ARRAYS: usize = 8;
const USED: usize = 7;
const UNTOUCHED: f32 = -1.0;

/// Translates a kernel that takes a struct of pointers to OpenCL C, and runs both.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    target: Target,
    /// Elements in each array
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    size: u32,
    /// Where to write the OpenCL C
    #[arg(long, value_name = "FILE", default_value = "portable.cl")]
    output: PathBuf,
}

/// How a kernel is given the struct.
#[derive(Clone, Copy)]
enum Convention {
    /// By value.
    Cuda,
    /// In a buffer, as in the OpenCL C that Coriander makes of CUDA. Each buffer comes with its own address, and the
    /// kernel reaches every array from the first. One thread does all the work.
    Coriander,
}

fn main() -> ExitCode {
    crosswarp_examples::main(run)
}

fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (device, length) = (options.target.device()?, options.size);
    let bar = progress("translating and running", 4);
    let source = options.target.module_or("bounded_array.cu", include_str!("bounded_array.cu"))?;
    let convention = if source.language() == Language::OpenCl { Convention::Coriander } else { Convention::Cuda };
    bar.inc(1);
    let from_source = fill(&device, &source, convention, length)?;
    bar.inc(1);

    let translation = source.to_opencl(&[(source.only_kernel()?, Some(convention.launch(length)))])?;
    fs::write(&options.output, &translation.text).map_err(|error| Error::io("write", &options.output, &error))?;
    let translated = Module::from_text("translation.cl", &translation.text)?;
    bar.inc(1);
    let from_translation = fill(&device, &translated, convention, length)?;
    drop(bar);

    let expected = iproduct!(0..ARRAYS, 0..=length as usize)
        .map(|(i, j)| if i < USED && j < length as usize { (124 + i + j) as f32 } else { UNTOUCHED });
    let lines = translation.text.lines().count();
    report.note(format!("wrote {lines} lines of OpenCL C to {}", options.output.display()));
    let mistakes = expected.zip(&from_source).filter(|(expected, got)| expected != *got).count();
    report.check(mistakes == 0, format!("the source gets {mistakes} of {} elements wrong", from_source.len()));
    let differences = from_source.iter().zip(&from_translation).filter(|(a, b)| a.to_bits() != b.to_bits()).count();
    report.check(differences == 0, format!("the translation differs from it in {differences}"));
    Ok(())
}

/// Runs a kernel on fresh arrays, each one element longer than it is told, and gives their contents.
fn fill(device: &Device, module: &Module, convention: Convention, length: u32) -> Result<Vec<f32>> {
    let blank = vec![UNTOUCHED; length as usize + 1];
    let arrays: Vec<Buffer> = (0..ARRAYS).map(|_| device.upload(&blank)).try_collect()?;
    let pointers = arrays.iter().map(Buffer::address).collect_vec();
    let counts = [USED as u32, length].map(Arg::from);
    let table;
    let args = match convention {
        Convention::Cuda => [&[Arg::Bytes(cast_slice(&pointers))][..], &counts].concat(),
        Convention::Coriander => {
            table = device.upload(&pointers)?;
            let buffers = [&arrays[0], &table].map(|buffer| [buffer.into(), buffer.address().into()]);
            let (offset_in_table, scratch) = (0.into(), Arg::Local(4));
            [buffers.as_flattened(), &[offset_in_table], &counts, &[scratch]].concat()
        }
    };
    device.load(module)?.only_kernel()?.launch(convention.launch(length), &args)?;
    arrays.iter().map(Buffer::to_vec::<f32>).flatten_ok().collect()
}

impl Convention {
    fn launch(self, length: u32) -> Launch {
        match self {
            Self::Cuda => Launch::new(length.div_ceil(256), 256),
            Self::Coriander => Launch::new(1, 1),
        }
    }
}
