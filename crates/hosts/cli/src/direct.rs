//! A job of one launch, given on the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crosswarp::{Dim, Error, Result, ScalarType};
use crosswarp_job::Job;
use toml::{Table, Value};

use crate::options::parse_dim;

const FORMS: &str = "\
An argument of the kernel:
  1000, -2.5     a number
  x.npy          a buffer that holds this array; NAME=x.npy gives it another name
  y=f32:32x32    a buffer of zeros, with its name, type and shape
  f32:2.5        exactly these bits, for a parameter that declares no type
  local:4096     an OpenCL local pointer to so many bytes
  bytes:s.npy    the array's contents, as a struct passed by value";

#[derive(clap::Args)]
pub struct JobArgs {
    /// A job file, or else a module, which needs --grid and --block
    #[arg(value_name = "JOB.toml|MODULE")]
    file: PathBuf,
    /// The kernel's arguments: numbers, .npy files and more (see --help)
    #[arg(value_name = "ARG", requires = "grid", allow_negative_numbers = true, long_help = FORMS)]
    args: Vec<String>,
    /// The number of groups, such as 4 or 8,8
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_dim, requires = "block")]
    grid: Option<Dim>,
    /// The number of threads in a group
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_dim, requires = "grid")]
    block: Option<Dim>,
    /// The kernel, if the module has several
    #[arg(short, long, value_name = "NAME", requires = "grid")]
    kernel: Option<String>,
    /// Bytes of dynamic shared memory
    #[arg(long, value_name = "BYTES", requires = "grid")]
    shared: Option<u32>,
    /// Options for the compiler of a source file, such as -DN=4
    #[arg(last = true, value_name = "COMPILER OPTIONS", requires = "grid")]
    options: Vec<String>,
}

impl JobArgs {
    pub fn is_direct(&self) -> bool {
        self.grid.is_some()
    }

    pub fn load(&self) -> Result<Job> {
        let (Some(grid), Some(block)) = (self.grid, self.block) else {
            let advice = (!has_extension(&self.file, "toml"))
                .then(|| "this was read as a job file; to run a module, give --grid and --block".to_owned());
            return Job::load(&self.file).map_err(|error| error.with_notes(advice));
        };
        if has_extension(&self.file, "toml") {
            return Err(Error::invalid("--grid and --block go with a module; a job file gives its own"));
        }
        let mut buffers = Table::new();
        let args = self.args.iter().map(|text| argument(text, &mut buffers)).collect::<Result<Vec<_>>>()?;
        let mut lines = vec!["[buffers]".to_owned()];
        lines.extend(buffers.iter().map(|(name, buffer)| format!("{} = {buffer}", Value::from(name.as_str()))));
        lines.push(format!("[[launch]]\nmodule = {}", Value::from(&*self.file.to_string_lossy())));
        lines.extend(self.kernel.as_deref().map(|name| format!("kernel = {}", Value::from(name))));
        lines.push(format!("grid = {:?}\nblock = {:?}", given_sizes(grid), given_sizes(block)));
        lines.extend(self.shared.map(|bytes| format!("shared = {bytes}")));
        lines.push(format!("options = {}\nargs = [{}]", Value::from(self.options.clone()), args.join(", ")));
        Job::from_text("<command line>", lines.join("\n")).map(Job::with_strict_types)
    }
}

/// Writes out a number such as `-1e-3`, which clap would take for options.
pub fn without_exponent(arg: OsString) -> OsString {
    let negative = arg.to_str().filter(|text| text.starts_with('-') && text.contains(['e', 'E']));
    negative.and_then(|text| text.parse::<f64>().ok()).map_or(arg, |number| number.to_string().into())
}

pub fn given_sizes(dim: Dim) -> Vec<u32> {
    dim.sizes().into_iter().take(dim.axes() as usize).collect()
}

/// The argument as a job file spells it.
fn argument(text: &str, buffers: &mut Table) -> Result<String> {
    let spelt = match text.split_once(':') {
        Some(("bytes", buffer)) => Some(format!("{{ bytes = {} }}", declare(buffer, buffers)?)),
        Some((key, value)) if key == "local" || key.parse::<ScalarType>().is_ok() => {
            number(value).map(|value| format!("{{ {key} = {value} }}"))
        }
        _ => number(text),
    };
    spelt.map_or_else(|| declare(text, buffers), Ok)
}

/// TOML's own numbers end at 63 bits, and may not be spelt like `.5`.
fn number(text: &str) -> Option<String> {
    let integer = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16));
    integer.map(|value| value.to_string()).ok().or_else(|| Some(Value::Float(text.parse().ok()?).to_string()))
}

/// Adds the buffer that `text` describes, and gives its quoted name. Describing one twice passes it twice.
fn declare(text: &str, buffers: &mut Table) -> Result<String> {
    let unknown = || Error::invalid(format!("`{text}` is not a number or a buffer")).with_notes([FORMS.to_owned()]);
    let (name, buffer) = describe(text).ok_or_else(unknown)?;
    if buffers.insert(name.to_owned(), buffer.clone().into()).is_some_and(|earlier| earlier.as_table() != Some(&buffer))
    {
        return Err(Error::invalid(format!(
            "two buffers are called `{name}`: give one another name, as in b=FILE.npy"
        )));
    }
    Ok(Value::from(name).to_string())
}

fn describe(text: &str) -> Option<(&str, Table)> {
    let (name, contents) = match text.split_once('=').filter(|_| !Path::new(text).is_file()) {
        Some(named) => named,
        None => (Path::new(text).file_stem()?.to_str()?, text),
    };
    if has_extension(Path::new(contents), "npy") {
        return Some((name, Table::from_iter([("file".to_owned(), contents.into())])));
    }
    let (ty, shape) = contents.split_once(':').filter(|_| contents != text)?;
    let shape = shape.split(['x', ',']).map(|size| size.parse().ok()).collect::<Option<Vec<i64>>>()?;
    Some((name, Table::from_iter([("type".to_owned(), ty.into()), ("shape".to_owned(), shape.into())])))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
