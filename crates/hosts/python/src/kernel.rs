//! Kernels and their arguments.

use std::collections::HashMap;
use std::time::Duration;

use crosswarp::{
    Arg, Checker, Dim, Error, Finding, Launch, Number, ParamKind, RunOptions, Scalar, ScalarType, type_name,
};
use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::device::Buffer;
use crate::{call, call_interruptibly, launch, raise};

#[pyclass(frozen, module = "crosswarp._native")]
pub struct Kernel {
    kernel: crosswarp::Kernel,
    /// The answers of [`Kernel::mistakes`], so that a launch starts no thread to ask again.
    mistakes: Mutex<HashMap<(usize, ScalarType), Option<ScalarType>>>,
}

/// The `Argument` of `_native.pyi`.
#[derive(FromPyObject)]
enum Argument {
    Buffer(Buffer),
    Int(i128),
    Float(f64),
    Bytes(PyBackedBytes),
    Scalar(String, PyBackedBytes),
    Local { size: u32 },
}

/// The grid, the block and the bytes of dynamic shared memory.
type Shape = (Vec<u64>, Vec<u64>, u32);

#[pymethods]
impl Kernel {
    /// The name and type of each, and whether it is a struct passed by value.
    fn parameters(&self) -> Vec<(&str, String, bool)> {
        let params = self.kernel.info().params().iter();
        params
            .map(|param| (&*param.name, type_name(param.kind), matches!(param.kind, ParamKind::Bytes { .. })))
            .collect()
    }

    /// The type that the kernel would mistake an array of `ty` for, if any.
    fn mistakes(&self, py: Python<'_>, index: usize, ty: &str) -> PyResult<Option<String>> {
        let ty: ScalarType = ty.parse().map_err(|error| raise(py, &error))?;
        let (known, kernel) = (self.mistakes.lock().get(&(index, ty)).copied(), self.kernel.clone());
        let other = known.map_or_else(|| call_interruptibly(py, move || kernel.mistakes(index, ty)), Ok)?;
        self.mistakes.lock().insert((index, ty), other);
        Ok(other.map(|other| other.to_string()))
    }

    fn run(&self, py: Python<'_>, shape: Shape, args: Vec<Argument>, timeout: Option<f64>) -> PyResult<()> {
        self.launch(py, shape, &args, options(timeout)?)?.map_err(|error| raise(py, &error))
    }

    /// Each finding as JSON, and as text for people.
    fn check(
        &self,
        py: Python<'_>,
        shape: Shape,
        args: Vec<Argument>,
        timeout: Option<f64>,
    ) -> PyResult<Vec<(String, String)>> {
        let checker = Checker::new();
        match self.launch(py, shape, &args, options(timeout)?.with_checker(&checker))? {
            Err(error) if error.fault().and_then(Finding::of_fault).is_none() => return Err(raise(py, &error)),
            _ => {}
        }
        let describe = |finding: &Finding| Ok((serde_json::to_string(finding)?, finding.to_string()));
        let findings: serde_json::Result<_> = checker.findings().iter().map(describe).collect();
        findings.map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

impl Kernel {
    pub fn new(kernel: crosswarp::Kernel) -> Self {
        Self { kernel, mistakes: Mutex::default() }
    }

    fn launch(
        &self,
        py: Python<'_>,
        (grid, block, shared_bytes): Shape,
        args: &[Argument],
        options: RunOptions,
    ) -> PyResult<Result<(), Error>> {
        let bound = call(py, || {
            let shape = Launch::new(Dim::try_from(&*grid)?, Dim::try_from(&*block)?).with_shared_bytes(shared_bytes);
            self.kernel.bind(shape, &args.iter().map(Argument::to_arg).collect::<Result<Vec<_>, _>>()?)
        })?;
        launch::run(py, &bound, options)
    }
}

impl Argument {
    fn to_arg(&self) -> Result<Arg<'_>, Error> {
        Ok(match self {
            Self::Buffer(buffer) => Arg::from(&buffer.0),
            Self::Int(value) => Arg::Number(Number::Int(*value)),
            Self::Float(value) => Arg::Number(Number::Float(*value)),
            Self::Bytes(bytes) => Arg::Bytes(bytes),
            Self::Scalar(ty, bytes) => Arg::Value(Scalar::from_bytes(ty.parse()?, bytes)),
            Self::Local { size } => Arg::Local(*size),
        })
    }
}

fn options(timeout: Option<f64>) -> PyResult<RunOptions> {
    let _mode = crosswarp::DefaultFloatMode::enter();
    let timeout = timeout.map(Duration::try_from_secs_f64).transpose();
    Ok(RunOptions::default().with_timeout(timeout.map_err(|error| PyValueError::new_err(error.to_string()))?))
}
