//! Making a C function of a Rust one: the one place where results become codes, and where unwinding stops.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crosswarp::DefaultFloatMode;
use opencl_sys::{
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_INVALID_KERNEL, CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int,
};

use crate::Result;
use crate::arguments::Out;
use crate::object::{Kind, Ref};
use crate::place::Address;

/// An entry of the dispatch table that runs a closure which captures nothing. The table's type gives the closure's.
macro_rules! c_function {
    (|$($param:ident),*| $body:expr) => {{
        #[allow(non_camel_case_types, clippy::too_many_arguments, clippy::type_complexity)]
        fn pointer_to<F, R, $($param),*>(_: F) -> Option<unsafe extern "C" fn($($param),*) -> R>
        where
            F: Copy + Fn($($param),*) -> R,
        {
            unsafe extern "C" fn call<F: Fn($($param),*) -> R, R, $($param),*>($($param: $param),*) -> R {
                const { assert!(size_of::<F>() == 0) };
                // SAFETY: `F` has no bytes, and `pointer_to` was given a value of it, which may be copied.
                (unsafe { std::mem::zeroed::<F>() })($($param),*)
            }
            Some(call::<F, R, $($param),*>)
        }
        pointer_to(|$($param),*| $body)
    }};
}

/// Calls a function with one argument for each group of C's parameters. Spaces join a group, and commas part them.
macro_rules! converting {
    ($function:path; $($($param:ident)+),*) => {
        $crate::boundary::guard(|| {
            // SAFETY: a program passes what OpenCL's specification demands, and the groups follow it.
            $function($(unsafe { $crate::arguments::FromC::from_c(($($param),+)) }?),*)
        })
    };
}

/// An entry that returns a code. A launch, a copy or a free starts with its name, under which failures are reported.
macro_rules! status {
    ($name:ident, $($rest:tt)*) => { status!(@ Some(stringify!($name)), $($rest)*) };
    (@ $name:expr, $function:path; $($($param:ident)+),*) => {
        c_function!(|$($($param),+),*| {
            $crate::boundary::reported($name, converting!($function; $($($param)+),*)).err().unwrap_or(opencl_sys::CL_SUCCESS)
        })
    };
    ($($rest:tt)*) => { status!(@ None, $($rest)*) };
}

/// An entry that returns a pointer, and has one more parameter for the code.
macro_rules! creation {
    ($name:ident, $($rest:tt)*) => { creation!(@ Some(stringify!($name)), $($rest)*) };
    (@ $name:expr, $function:path; $($($param:ident)+),*) => {
        c_function!(|$($($param,)+)* code| {
            let made = $crate::boundary::reported($name, converting!($function; $($($param)+),*));
            // SAFETY: the last parameter is null, or a place for the code.
            $crate::boundary::hand_over(made, unsafe { $crate::arguments::Out::new(code) })
        })
    };
    ($($rest:tt)*) => { creation!(@ None, $($rest)*) };
}

pub(crate) use {c_function, converting, creation, status};

/// A panic is a bug of ours, which has printed its message. It must not end the program.
pub fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let _mode = DefaultFloatMode::enter();
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(CL_OUT_OF_RESOURCES))
}

pub fn reported<T>(function: Option<&str>, outcome: Result<T>) -> Result<T> {
    // The failure of an earlier command has been reported already.
    if let (Some(function), &Err(code)) = (function, &outcome)
        && code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    {
        if code == CL_INVALID_KERNEL {
            crosswarp_api::launch_without_kernel();
        }
        crosswarp_api::failed_call(function, format_args!("error {code}"));
    }
    outcome
}

pub fn hand_over(made: Result<impl Made>, code: Out<cl_int>) -> *mut c_void {
    let (pointer, outcome) = made.map_or_else(|error| (std::ptr::null_mut(), Err(error)), Made::into_c);
    code.set(outcome.err().unwrap_or(CL_SUCCESS));
    pointer
}

/// What an entry can return a pointer to.
pub trait Made {
    fn into_c(self) -> (*mut c_void, Result);
}

impl<T: Kind> Made for Ref<T> {
    fn into_c(self) -> (*mut c_void, Result) {
        (self, Ok(())).into_c()
    }
}

/// An object may come with an error, as a program does that failed to link and has a log.
impl<T: Kind> Made for (Ref<T>, Result) {
    fn into_c(self) -> (*mut c_void, Result) {
        (self.0.give().pointer(), self.1)
    }
}

impl Made for Address {
    fn into_c(self) -> (*mut c_void, Result) {
        (self.pointer().cast(), Ok(()))
    }
}
