//! Devices, their memory, and the modules on them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crosswarp::{BufferOptions, DeviceOptions, Module, ReadOptions, Source};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;

use crate::kernel::Kernel;
use crate::{call, call_interruptibly};

#[pyclass(frozen, module = "crosswarp._native")]
pub struct Device(crosswarp::Device);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, name: &str, threads: Option<NonZeroUsize>) -> PyResult<Self> {
        call(py, || crosswarp::Device::open_with(name, &DeviceOptions::default().with_threads(threads))).map(Self)
    }

    fn description(&self) -> String {
        self.0.description()
    }

    fn allocate(&self, py: Python<'_>, size: u64, name: &str, read_only: bool) -> PyResult<Buffer> {
        call(py, || self.0.allocate_with(size, &BufferOptions::named(name).read_only(read_only))).map(Buffer)
    }

    fn load(&self, py: Python<'_>, files: Vec<PathBuf>, options: Vec<String>) -> PyResult<Instance> {
        self.instance(py, call(py, || files.iter().map(Source::file).collect())?, options)
    }

    fn load_text(&self, py: Python<'_>, name: &str, text: &str, options: Vec<String>) -> PyResult<Instance> {
        self.instance(py, vec![call(py, || Source::new(name, text))?], options)
    }
}

impl Device {
    fn instance(&self, py: Python<'_>, sources: Vec<Source>, options: Vec<String>) -> PyResult<Instance> {
        let options = ReadOptions::default().with_compiler_options(options);
        let module = call_interruptibly(py, move || Module::read(&sources, &options))?;
        call(py, || self.0.load(&module)).map(Instance)
    }
}

#[pyclass(frozen, module = "crosswarp._native")]
pub struct Instance(crosswarp::Instance);

#[pymethods]
impl Instance {
    fn warnings(&self) -> &str {
        self.0.module().warnings()
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.0.module().kernels().map(|kernel| kernel.name()).collect()
    }

    fn kernel(&self, py: Python<'_>, name: &str) -> PyResult<Kernel> {
        call(py, || self.0.kernel(name)).map(Kernel::new)
    }

    fn variable(&self, py: Python<'_>, name: &str) -> PyResult<Buffer> {
        call(py, || self.0.variable(name)).map(Buffer)
    }

    fn scatter(&self, py: Python<'_>, name: &str, rows: &Buffer, groups: u64) -> PyResult<()> {
        call(py, || self.0.group_variable(name)?.scatter(&rows.0, groups))
    }

    fn gather(&self, py: Python<'_>, name: &str, rows: &Buffer, groups: u64) -> PyResult<()> {
        call(py, || self.0.group_variable(name)?.gather(&rows.0, groups))
    }
}

#[pyclass(frozen, from_py_object, module = "crosswarp._native")]
#[derive(Clone)]
pub struct Buffer(pub crosswarp::Buffer);

#[pymethods]
#[allow(unsafe_code)]
impl Buffer {
    fn address(&self) -> u64 {
        self.0.address()
    }

    fn size(&self) -> u64 {
        self.0.len()
    }

    fn write(&self, py: Python<'_>, source: PyBuffer<u8>) -> PyResult<()> {
        let bytes = source.as_slice_ptr().ok_or_else(|| PyBufferError::new_err("the bytes must be contiguous"))?;
        // SAFETY: `source` keeps the memory in place. As with NumPy's own copies, no other thread may write it now.
        let bytes = unsafe { bytes.as_ref() };
        call(py, || self.0.write(0, bytes))
    }

    fn read(&self, py: Python<'_>, target: PyBuffer<u8>) -> PyResult<()> {
        let bytes = target.as_slice_ptr().filter(|_| !target.readonly());
        let mut bytes = bytes.ok_or_else(|| PyBufferError::new_err("the bytes must be contiguous and writable"))?;
        // SAFETY: `target` keeps the writable memory in place. No other thread may use it now.
        let bytes = unsafe { bytes.as_mut() };
        call(py, || self.0.read(0, bytes))
    }
}
