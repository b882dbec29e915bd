//! Memory on a device.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use crosswarp_runtime::Allocation;

use crate::{Device, Error, ErrorKind, Result};

/// Bytes in a device's global memory. Clones are the same bytes, which are freed with the last clone.
///
/// A copy to or from bytes that a running kernel writes gives a mixture of old and new ones, as on a GPU.
#[derive(Clone)]
pub struct Buffer(Arc<(Device, Arc<Allocation>)>);

/// How a buffer is made.
#[derive(Clone, Copy, Debug)]
pub struct BufferOptions<'a> {
    pub(crate) name: &'a str,
    pub(crate) read_only: bool,
    pub(crate) across_4gib: bool,
    pub(crate) align: u32,
    /// Little of it will be touched.
    pub(crate) sparse: bool,
    pub(crate) on_host: bool,
}

impl Default for BufferOptions<'_> {
    fn default() -> Self {
        Self::named("an unnamed buffer")
    }
}

impl<'a> BufferOptions<'a> {
    /// The options of a plain buffer that faults call by `name`. Its address is a multiple of 256.
    pub fn named(name: &'a str) -> Self {
        Self { name, read_only: false, across_4gib: false, align: 1, sparse: false, on_host: false }
    }

    /// Whether it is a fault for a kernel to write the buffer. The host always may.
    #[must_use]
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Whether little of it will be touched. On the host it may then be larger than the machine's memory.
    #[must_use]
    pub fn sparse(self, sparse: bool) -> Self {
        Self { sparse, ..self }
    }

    /// Whether its address must be a pointer that the process can use too. On `cuda` it is then in the host's memory, which is
    /// slow for kernels.
    #[must_use]
    pub fn on_host(self, on_host: bool) -> Self {
        Self { on_host, ..self }
    }

    /// A power of two that its address is a multiple of, besides 256.
    #[must_use]
    pub fn aligned(self, align: u32) -> Self {
        Self { align, ..self }
    }

    /// Whether its middle lies on a multiple of 4 GiB, which exposes address arithmetic that drops a carry.
    #[must_use]
    pub fn across_4gib(self, across_4gib: bool) -> Self {
        Self { across_4gib, ..self }
    }
}

impl Buffer {
    pub(crate) fn new(device: &Device, allocation: Arc<Allocation>) -> Self {
        Self(Arc::new((device.clone(), allocation)))
    }

    /// The device whose kernels can reach it.
    pub fn device(&self) -> &Device {
        &self.0.0
    }

    /// The address that kernels know its first byte by, to be stored in other buffers.
    pub fn address(&self) -> u64 {
        self.allocation().address()
    }

    /// Its size in bytes.
    pub fn len(&self) -> u64 {
        self.allocation().size()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `values` from the bytes that start at `offset`.
    pub fn read<T: Pod>(&self, offset: u64, values: &mut [T]) -> Result<()> {
        self.allocation()
            .read(offset, bytemuck::cast_slice_mut(values))
            .map_err(|error| Error::invalid(error.to_string()))
    }

    /// Copies `values` to the bytes that start at `offset`.
    pub fn write<T: Pod>(&self, offset: u64, values: &[T]) -> Result<()> {
        self.allocation().write(offset, bytemuck::cast_slice(values)).map_err(|error| Error::invalid(error.to_string()))
    }

    /// The whole contents, which must be a whole number of values.
    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        let (bytes, size) = (self.len(), size_of::<T>() as u64);
        if bytes.checked_rem(size) != Some(0) {
            return Err(Error::invalid(format!("{bytes} bytes are not a whole number of {size}-byte values")));
        }
        let mut values = bytemuck::try_zeroed_vec((bytes / size) as usize)
            .map_err(|()| Error::plain(ErrorKind::OutOfMemory, format!("the host has no room for {bytes} bytes")))?;
        self.read(0, &mut values)?;
        Ok(values)
    }

    /// Copies the first `bytes` of `source`, which may be on another device, to the start of this buffer.
    pub fn copy_from(&self, source: &Self, bytes: u64) -> Result<()> {
        if bytes > self.len().min(source.len()) {
            let (from, to) = (source.len(), self.len());
            return Err(Error::invalid(format!("cannot copy {bytes} bytes from a buffer of {from} to one of {to}")));
        }
        self.copy_range(0, source, 0, bytes)
    }

    pub(crate) fn copy_range(&self, to: u64, source: &Self, from: u64, bytes: u64) -> Result<()> {
        const CHUNK: u64 = 256 << 10;
        let mut chunk = vec![0u8; bytes.min(CHUNK) as usize];
        (0..bytes).step_by(CHUNK as usize).try_for_each(|offset| {
            let chunk = &mut chunk[..(bytes - offset).min(CHUNK) as usize];
            source.read(from + offset, chunk)?;
            self.write(to + offset, chunk)
        })
    }

    pub(crate) fn allocation(&self) -> &Arc<Allocation> {
        &self.0.1
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes at {:#x})", self.len(), self.address())
    }
}
