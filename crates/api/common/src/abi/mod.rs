//! Exporting functions to C.

mod handle;
mod pointer;

use std::fmt::Display;
use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crosswarp::DefaultFloatMode;

pub use self::handle::{Handle, Object};
pub use self::pointer::{In, Out, Text};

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
        crate::say_once(reason);
        self
    }

    /// Tells the user, once, that Crosswarp lacks `what`.
    pub fn lacking(self, what: impl Display) -> Self {
        self.because(format_args!("{what} is not supported"))
    }
}

/// Runs the body of an exported function, which a bug of ours ends with `bug`.
pub fn enter<T>(bug: T, body: impl FnOnce() -> T) -> T {
    let _mode = DefaultFloatMode::enter();
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(bug)
}

/// Exports functions that return a status. Each runs through the `guard(name, body)` that is in scope.
///
/// A row is `name alias... [suffix] (parameters) => result;`. Each name is exported with the suffix too, and then the
/// null stream is the calling thread's own. A row may leave out last parameters that it has no use for, as in C the
/// caller removes the arguments.
#[macro_export]
macro_rules! exports {
    ($($($name:ident)+ $([$suffix:ident])? ($($params:tt)*) => $body:expr;)*) => {
        $($crate::exports!(@names [$($name)+] [$($suffix)?] ($($params)*) $body);)*
    };
    (@names [$($name:ident)+] $suffix:tt $params:tt $body:expr) => {
        $($crate::exports!(@forms $name $suffix $params $body);)+
    };
    (@forms $name:ident [$($suffix:ident)?] $params:tt $body:expr) => {
        $crate::export!(stringify!($name), $params -> $crate::abi::Result, guard(stringify!($name), || $body));
        $($crate::export!(concat!(stringify!($name), stringify!($suffix)), $params -> $crate::abi::Result,
            guard(stringify!($name), || $crate::stream::per_thread(|| $body)));)?
    };
}

/// As [`exports`], for functions that are written out. `#[also]` lists further names, and `#[per_thread]` the suffix.
#[macro_export]
macro_rules! entries {
    ($(
        $(#[doc = $doc:literal])* $(#[also($($alias:ident),*)])? $(#[per_thread($suffix:ident)])?
        fn $name:ident ($($arg:ident: $ty:ty),* $(,)?) $body:block
    )*) => {$(
        $(#[doc = $doc])*
        pub fn $name($($arg: $ty),*) -> $crate::abi::Result $body
        $crate::exports! { $name $($($alias)*)? $([$suffix])? ($($arg: $ty),*) => $name($($arg),*); }
    )*};
}

/// Exports one function, with no guard.
#[macro_export]
macro_rules! export {
    ($name:expr, ($($arg:ident: $ty:ty),* $(,)?) -> $result:ty, $body:expr) => {
        const _: () = {
            // SAFETY: the name is the vendor's, whose library this one replaces.
            #[allow(unsafe_code, unused_variables, clippy::too_many_arguments, clippy::redundant_closure)]
            #[unsafe(export_name = $name)]
            extern "C" fn entry($($arg: $ty),*) -> $result {
                $body
            }
        };
    };
}

/// Exports functions that only fail, through `$refuse` of their name.
#[macro_export]
macro_rules! unsupported {
    ($refuse:path: $($name:ident)*) => {
        $($crate::export!(stringify!($name), () -> $crate::abi::Result, Err($refuse(stringify!($name))));)*
    };
}
