//! Bytes that commands read and write. The device's memory is the host's, so one kind serves for both.

#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use crosswarp::BufferOptions;
use crosswarp_api::checking;
use opencl_sys::CL_INVALID_VALUE;

use crate::arguments::from_c;
use crate::{Result, require};

/// A pointer of the program's, which may be null. It has promised that the bytes which it names there stay valid.
#[derive(Clone, Copy)]
pub struct Address(usize);

from_c!(pointer: *mut c_void => Address { Ok(Self(pointer.expose_provenance())) });
from_c!(pointer: *const c_void => Address { Ok(Self(pointer.expose_provenance())) });

impl Address {
    pub fn get(self) -> usize {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn pointer(self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    /// All that may follow it. Only the parts that the program names may be used.
    pub fn onwards(self) -> Result<Place> {
        require(!self.is_null(), CL_INVALID_VALUE)?;
        Ok(Place { start: self.0, size: (isize::MAX as usize).saturating_sub(self.0), owner: None })
    }
}

/// A range of bytes, and what keeps them allocated. No Rust reference to them is ever made.
#[derive(Clone)]
pub struct Place {
    start: usize,
    size: usize,
    owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl Place {
    pub fn of(buffer: crosswarp::Buffer) -> Self {
        Self { start: buffer.address() as usize, size: buffer.len() as usize, owner: Some(Arc::new(buffer)) }
    }

    /// The same bytes of the program's, within the reach of kernels. Fails if the device has any of them already.
    pub fn adopted(&self, device: &crosswarp::Device, options: &BufferOptions<'_>) -> Option<Self> {
        // SAFETY: the program keeps the memory of a buffer until its destructor callback, which follows the last
        // command that uses it, and lets kernels write it unless the buffer is read-only.
        unsafe { device.adopt(self.address().pointer(), self.size as u64, options) }.ok().map(Self::of)
    }

    /// The same bytes, which `owner` must hold a place of.
    pub fn kept_by(&self, owner: Arc<dyn Any + Send + Sync>) -> Self {
        Self { start: self.start, size: self.size, owner: Some(owner) }
    }

    pub fn address(&self) -> Address {
        Address(self.start)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }

    pub fn addresses(&self) -> Range<u64> {
        self.start as u64..(self.start + self.size) as u64
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start.max(other.start) < self.range().end.min(other.range().end)
    }

    pub fn part(&self, offset: usize, size: usize) -> Result<Self> {
        Ok(Self { start: self.start_of(offset, size)?, size, owner: self.owner.clone() })
    }

    pub fn copy_from(&self, source: &Self) -> Result {
        self.copy_part(0, source, 0, self.size)
    }

    pub fn copy_part(&self, to: usize, source: &Self, from: usize, size: usize) -> Result {
        let (to, from) = (Address(self.start_of(to, size)?), Address(source.start_of(from, size)?));
        let bytes = |start: usize| start as u64..(start + size) as u64;
        checking::order::transfer(bytes(from.0), if to.0 == from.0 { 0..0 } else { bytes(to.0) });
        if to.0 != from.0 {
            // SAFETY: both ranges lie in their places.
            unsafe { to.pointer().copy_from(from.pointer(), size) };
            checking::copied(to.0 as u64, bytes(from.0));
        }
        Ok(())
    }

    pub fn fill(&self, pattern: &[u8]) {
        const BLOCK_BYTES: usize = 4096;
        checking::wrote(self.addresses());
        checking::order::transfer(0..0, self.addresses());
        let block = pattern.repeat(self.size.min(BLOCK_BYTES).div_ceil(pattern.len()));
        for start in self.range().step_by(block.len().max(1)) {
            let size = block.len().min(self.range().end - start);
            // SAFETY: the range lies in this place.
            unsafe { Address(start).pointer().copy_from_nonoverlapping(block.as_ptr(), size) };
        }
    }

    fn start_of(&self, offset: usize, size: usize) -> Result<usize> {
        require(offset.checked_add(size).is_some_and(|end| end <= self.size), CL_INVALID_VALUE)?;
        Ok(self.start + offset)
    }
}
