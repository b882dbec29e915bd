//! C's parameters as checked Rust values.
//!
//! Only [`FromC`] makes these from pointers, on the program's promise that they are what the specification demands.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};

use opencl_sys::*;

use crate::object::{Handle, Kind, Object, Ref};
use crate::{Result, require};

pub trait FromC<Raw>: Sized {
    /// # Safety
    /// `raw` is what a correct program may pass, and what is borrowed from it does not outlive the call.
    unsafe fn from_c(raw: Raw) -> Result<Self>;
}

/// Implements [`FromC`] with a body that may rely on its contract.
macro_rules! from_c {
    ($pattern:tt: $raw:ty => $ty:ty $body:block) => {
        from_c!([] $pattern: $raw => $ty $body);
    };
    ([$($generics:tt)*] $pattern:tt: $raw:ty => $ty:ty $body:block) => {
        impl<$($generics)*> $crate::arguments::FromC<$raw> for $ty {
            #[allow(unsafe_code, unsafe_op_in_unsafe_fn)]
            unsafe fn from_c($pattern: $raw) -> $crate::Result<Self> $body
        }
    };
}

pub(crate) use from_c;

from_c!(number: u32 => u32 { Ok(number) });
from_c!(number: i32 => i32 { Ok(number) });
from_c!(number: u64 => u64 { Ok(number) });
from_c!(number: usize => usize { Ok(number) });
from_c!(flag: cl_bool => bool { Ok(flag != CL_FALSE) });

/// A parameter that changes nothing.
pub struct Unused;

from_c!([Raw] _: Raw => Unused { Ok(Self) });

from_c!([T: Kind] handle: *mut c_void => Ref<T> { Object::find(Handle(handle.addr())) });
from_c!([T: Kind] handle: *mut c_void => Option<Ref<T>> { (!handle.is_null()).then(|| Ref::from_c(handle)).transpose() });
from_c!([T: Kind] (count, handles): (cl_uint, *const *mut c_void) => Vec<Ref<T>> {
    counted(count, handles)?.iter().map(|&handle| Ref::from_c(handle)).collect()
});

from_c!(text: *const c_char => Option<String> {
    Ok((!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned()))
});
from_c!(triple: *const usize => [usize; 3] { triple.cast::<Self>().as_ref().copied().ok_or(CL_INVALID_VALUE) });

/// An array that is null if, and only if, it is empty.
///
/// # Safety
/// Unless it is null, `items` points to so many values.
pub unsafe fn counted<'a, T>(count: cl_uint, items: *const T) -> Result<&'a [T]> {
    require(items.is_null() == (count == 0), CL_INVALID_VALUE)?;
    // SAFETY: passed on to the caller.
    Ok(unsafe { optional(count as usize, items) }.unwrap_or_default())
}

/// # Safety
/// As for [`counted`].
pub unsafe fn optional<'a, T>(count: usize, items: *const T) -> Option<&'a [T]> {
    let is_possible = !items.is_null() && std::alloc::Layout::array::<T>(count).is_ok();
    // SAFETY: passed on to the caller.
    is_possible.then(|| unsafe { std::slice::from_raw_parts(items, count) })
}

/// A size, and so many bytes unless their pointer is null.
pub struct Value<'a> {
    pub size: usize,
    pub bytes: Option<&'a [u8]>,
}

from_c!((size, bytes): (usize, *const c_void) => Value<'_> { Ok(Self { size, bytes: optional(size, bytes.cast()) }) });
from_c!((bytes, size): (*const c_void, usize) => Value<'_> { Self::from_c((size, bytes)) });

/// A list of names and values, with the 0 that ends it. It is empty if the pointer was null.
#[derive(Default)]
pub struct Properties(pub Vec<u64>);

from_c!(list: *const isize => Properties { Self::from_c(list.cast::<u64>()) });
from_c!(list: *const u64 => Properties {
    let pairs = (!list.is_null()).then(|| (0..).take_while(|&pair| *list.add(2 * pair) != 0).count());
    Ok(Self(pairs.and_then(|pairs| optional(2 * pairs + 1, list)).unwrap_or_default().to_vec()))
});

impl Properties {
    pub fn pairs(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.as_chunks().0.iter().map(|&[name, value]| (name, value))
    }
}

/// A place for a result, which the program may leave out.
pub struct Out<T>(*mut T);

from_c!([T] place: *mut T => Out<T> { Ok(Self::new(place)) });

impl<T> Out<T> {
    /// # Safety
    /// `place` is null, or can be written for as long as the result lives.
    pub unsafe fn new(place: *mut T) -> Self {
        Self(place)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: promised to `new`.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// Places for some handles, and for how many there are.
pub struct Listing {
    first: *mut *mut c_void,
    /// `None` if only the count is wanted.
    pub room: Option<usize>,
    pub count: Out<cl_uint>,
}

from_c!((room, first, count): (cl_uint, *mut *mut c_void, *mut cl_uint) => Listing {
    Ok(Self { first, room: (!first.is_null()).then_some(room as usize), count: Out::new(count) })
});

impl Listing {
    /// Takes as many handles as there is room for.
    pub fn fill(&self, handles: impl IntoIterator<Item = Handle>) {
        for (index, handle) in (0..self.room.unwrap_or(0)).zip(handles) {
            // SAFETY: the program has promised this much room.
            unsafe { self.first.add(index).write(handle.pointer()) };
        }
    }

    /// Lists the one platform or device, if it is there.
    pub fn answer_with(&self, only: Result<Handle>) -> Result {
        require(self.room.map_or(self.count.is_wanted(), |room| room > 0), CL_INVALID_VALUE)?;
        self.count.set(only.is_ok().into());
        self.fill(only);
        only.map(drop)
    }
}

/// A function of the program's, with the data that it is to be given.
pub type Callback<Args> = Box<dyn Fn(Args) + Send + Sync>;

/// The program's function runs in the floating-point mode in which it was handed over, and must be safe to call from
/// any thread. `data` is its own pointer, which we only hand back. Data without a function is an error.
pub fn callback<F: Copy + Send + Sync + 'static, Args: 'static>(
    function: Option<F>,
    data: *mut c_void,
    call: fn(F, Args, *mut c_void),
) -> Result<Option<Callback<Args>>> {
    let Some(function) = function else { return require(data.is_null(), CL_INVALID_VALUE).map(|()| None) };
    let (mode, data) = (crosswarp::FloatMode::of_caller(), data.expose_provenance());
    Ok(Some(Box::new(move |args| mode.call(|| call(function, args, std::ptr::with_exposed_provenance_mut(data))))))
}

type ObjectFunction = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

from_c!((function, data): (ObjectFunction, *mut c_void) => Option<Callback<Handle>> {
    callback(function, data, |function, object: Handle, data| function(object.pointer(), data))
});

/// Serves contexts and buffers.
pub fn set_destructor_callback<T: Kind>(object: Ref<T>, callback: Option<Callback<Handle>>) -> Result {
    let (callback, handle) = (callback.ok_or(CL_INVALID_VALUE)?, object.handle());
    object.when_dropped(move || callback(handle));
    Ok(())
}
