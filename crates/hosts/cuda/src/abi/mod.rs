//! Exporting functions to C.

mod handle;
mod pointer;

use std::cell::Cell;
use std::fmt::Display;
use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use self::handle::{Handle, Object};
pub use self::pointer::{In, Out, Text};
use crate::driver::status;

/// A status other than success, in the numbering of whichever library returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Error(NonZeroU32);

/// With no value, C sees this as an integer, and success as 0.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    pub const fn new(code: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(code - 1))
    }

    pub const fn code(self) -> u32 {
        self.0.get()
    }

    /// Fails with this unless `holds`.
    pub const fn unless(self, holds: bool) -> Result {
        if holds { Ok(()) } else { Err(self) }
    }

    /// Tells the user, once, why the program gets this.
    pub fn because(self, reason: impl Display) -> Self {
        crosswarp_guest::say_once(reason);
        self
    }

    /// Tells the user, once, that Crosswarp lacks `what`.
    pub fn lacking(self, what: impl Display) -> Self {
        self.because(format_args!("{what} is not supported"))
    }
}

/// Keeps a bug of ours from unwinding into C.
pub fn contain<E>(bug: E, body: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(bug))
}

/// Runs the body of an exported function. Only the call that the program made is reported, and not those within it.
pub fn called(name: &str, body: impl FnOnce() -> Result) -> Result {
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    if IS_INSIDE.replace(true) {
        return body();
    }
    let _mode = crosswarp::DefaultFloatMode::enter();
    let outcome = contain(status::UNKNOWN, body);
    IS_INSIDE.set(false);
    outcome.inspect_err(|&error| status::report_failed_call(name, error))
}

/// Exports functions whose bodies give a [`Result`], each run through the `guard` that is in scope.
///
/// A function may leave out last parameters that it has no use for, as in C the caller removes the arguments.
/// `#[also]` gives a function further names. Under the names of `#[per_thread]`, the null stream is the thread's own.
macro_rules! entries {
    ($(
        $(#[doc = $doc:literal])*
        $(#[also($($alias:ident),*)])?
        $(#[per_thread($($per_thread:ident),*)])?
        fn $name:ident $params:tt $body:block
    )*) => {$(
        $crate::abi::entry!($name $params { guard(|| $body) });
        $($($crate::abi::entry!($alias $params = $name);)*)?
        $($($crate::abi::entry!($per_thread $params = $name in $crate::driver::stream::per_thread);)*)?
    )*};
}

macro_rules! entry {
    ($name:ident ($($arg:ident: $ty:ty),* $(,)?) = $target:ident) => {
        $crate::abi::entry!($name ($($arg: $ty),*) { $target($($arg),*) });
    };
    ($name:ident ($($arg:ident: $ty:ty),* $(,)?) = $target:ident in $wrapper:path) => {
        $crate::abi::entry!($name ($($arg: $ty),*) { $wrapper(|| $target($($arg),*)) });
    };
    ($name:ident $params:tt $body:block) => {
        $crate::abi::entry!($name $params -> $crate::abi::Result { $crate::abi::called(stringify!($name), || $body) });
    };
    ($name:ident ($($arg:ident: $ty:ty),* $(,)?) -> $result:ty $body:block) => {
        // SAFETY: the name is NVIDIA's, whose library this one replaces.
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($arg: $ty),*) -> $result $body
    };
}

/// Exports functions that only fail, through `$refuse` of their name.
macro_rules! unsupported {
    ($refuse:path: $($name:ident)*) => {
        $($crate::abi::entry!($name () { Err($refuse(stringify!($name))) });)*
    };
}

pub(crate) use {entries, entry, unsupported};
