//! Pointers that a C caller passes. Only it can make one, and it vouches that each is null or what its manual asks for.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::Result;
use crate::status::INVALID_VALUE;

/// Where the caller wants a result.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// What the caller gives to be read.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl<T> Out<T> {
    pub const NULL: Self = Self(std::ptr::null_mut());

    /// Nothing is made for a null pointer.
    pub fn make(self, make: impl FnOnce() -> Result<T>) -> Result {
        INVALID_VALUE.unless(!self.is_null())?;
        self.offer(make()?);
        Ok(())
    }

    pub fn put(self, value: T) -> Result {
        self.make(|| Ok(value))
    }

    /// For a result that the caller may leave out.
    pub fn offer(self, value: T) {
        if !self.is_null() {
            // SAFETY: the caller vouches for it.
            unsafe { self.0.write_unaligned(value) };
        }
    }

    /// Fills an array, for whose length the caller vouches too.
    pub fn put_all(self, values: impl IntoIterator<Item = T>) -> Result {
        values.into_iter().enumerate().try_for_each(|(index, value)| self.at(index).put(value))
    }

    /// Answers a query for a list: with no array, by its length; else with as much as `count` says there is room for.
    pub fn put_list(self, count: Out<usize>, values: &[T], padding: T) -> Result
    where
        T: Copy,
    {
        let room = if self.is_null() { values.len() } else { count.as_input().get()? };
        (0..room).for_each(|index| self.at(index).offer(values.get(index).copied().unwrap_or(padding)));
        count.put(room.min(values.len()))
    }

    pub fn at(self, index: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(index)) }
    }

    /// For a result whose type depends on another argument.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// For an argument that is read as well as written.
    pub fn as_input(self) -> In<T> {
        In(self.0)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl Out<u8> {
    /// Writes as much of `text` as fits in `room` bytes with its NUL, and gives how much that is.
    pub fn put_text(self, text: &str, room: usize) -> Result<usize> {
        let length = text.floor_char_boundary(room.checked_sub(1).ok_or(INVALID_VALUE)?);
        self.put_all(text.bytes().take(length).chain([0])).map(|()| length)
    }
}

impl<T> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    /// For what we keep on the program's behalf.
    ///
    /// # Safety
    /// It must be as good as the program's own pointer, for as long as the result is used.
    pub const unsafe fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn get(self) -> Result<T>
    where
        T: Copy,
    {
        INVALID_VALUE.unless(!self.is_null())?;
        // SAFETY: the caller vouches for it.
        Ok(unsafe { self.0.read_unaligned() })
    }

    /// The elements of an array, for whose length the caller vouches too.
    pub fn all(self, count: usize) -> Result<Vec<T>>
    where
        T: Copy,
    {
        (0..count).map(|index| self.at(index).get()).collect()
    }

    pub fn at(self, index: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(index)) }
    }

    /// For data whose type it tells itself, or another argument does.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn address(self) -> usize {
        self.0.addr()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl In<u8> {
    /// The result must not be kept beyond the call.
    pub fn bytes<'call>(self, count: usize) -> Result<&'call [u8]> {
        INVALID_VALUE.unless(!self.is_null() && isize::try_from(count).is_ok())?;
        // SAFETY: the caller vouches for so many bytes, until its call returns.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    pub fn text(self) -> Text {
        Text(self.0.cast())
    }
}

impl Text {
    /// The result must not be kept beyond the call.
    pub fn bytes<'call>(self) -> Result<&'call [u8]> {
        INVALID_VALUE.unless(!self.0.is_null())?;
        // SAFETY: the caller vouches for it, until its call returns.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn get(self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn path<'call>(self) -> Result<&'call Path> {
        Ok(Path::new(OsStr::from_bytes(self.bytes()?)))
    }
}

macro_rules! plain_data {
    ($($pointer:ident),*) => {$(
        impl<T> Clone for $pointer<T> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T> Copy for $pointer<T> {}
        // SAFETY: where a manual has us keep a pointer, the caller keeps it valid for all threads.
        unsafe impl<T> Send for $pointer<T> {}
        // SAFETY: as above.
        unsafe impl<T> Sync for $pointer<T> {}
    )*};
}
plain_data!(Out, In);
