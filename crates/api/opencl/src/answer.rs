//! Answering the `clGet...Info` functions.

#![allow(unsafe_code)]

use std::ffi::c_void;

use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_version};

use crate::arguments::{Out, from_c};
use crate::object::Handle;
use crate::{Result, require};

/// Where the program wants a value, and its size.
pub struct Answer {
    room: usize,
    value: *mut c_void,
    size: Out<usize>,
}

from_c!((room, value, size): (usize, *mut c_void, *mut usize) => Answer {
    Ok(Self { room, value, size: Out::new(size) })
});

impl Answer {
    pub fn is(self, value: impl Encode) -> Result {
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        if self.wants(bytes.len())? {
            // SAFETY: the program has promised this much room.
            unsafe { self.value.copy_from(bytes.as_ptr().cast(), bytes.len()) };
        }
        Ok(())
    }

    /// Answers with a binary. In the value's place is a pointer to room for it, or null.
    pub fn copy_binary(self, binary: &[u8]) -> Result {
        if self.wants(size_of::<*mut u8>())? {
            // SAFETY: there is room for the pointer, and the program has asked for the binary's size.
            unsafe {
                let target = self.value.cast::<*mut u8>().read_unaligned();
                if !target.is_null() {
                    target.copy_from(binary.as_ptr(), binary.len());
                }
            }
        }
        Ok(())
    }

    pub fn room(&self) -> usize {
        self.room
    }

    fn wants(&self, size: usize) -> Result<bool> {
        require(self.value.is_null() || size <= self.room, CL_INVALID_VALUE)?;
        self.size.set(size);
        Ok(!self.value.is_null())
    }
}

/// A value with a form in C.
pub trait Encode {
    fn encode(&self, bytes: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($ty:ty),*) => {
        $(impl Encode for $ty {
            fn encode(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_ne_bytes());
            }
        })*
    };
}

numbers!(u8, i32, u32, u64, usize);

impl Encode for bool {
    fn encode(&self, bytes: &mut Vec<u8>) {
        cl_bool::from(*self).encode(bytes);
    }
}

impl Encode for Handle {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.0.encode(bytes);
    }
}

impl Encode for &str {
    fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.bytes().chain([0]));
    }
}

impl Encode for String {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.as_str().encode(bytes);
    }
}

impl<T: Encode> Encode for &[T] {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.encode(bytes));
    }
}

/// An array without elements.
pub const NOTHING: &[u8] = &[];

/// A `cl_name_version`.
#[derive(Clone, Copy)]
pub struct Versioned(pub &'static str, pub cl_version);

impl Encode for Versioned {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.1.encode(bytes);
        bytes.extend(self.0.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE));
    }
}
