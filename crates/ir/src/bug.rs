//! Internal errors.
//!
//! A broken invariant must stop the work, and never become a value. [`bug!`](crate::bug) and [`OrBug::or_bug`] unwind
//! to the nearest [`catch_bug`], which gives a [`Diagnostic`] that [is internal](Diagnostic::is_internal). A panic ends
//! the same way, so plain indexing is safe too. Code that C or a compiled kernel calls must catch for itself.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::Diagnostic;

/// Stops with an internal error. The arguments are those of `format!`.
#[macro_export]
macro_rules! bug {
    ($($why:tt)+) => { $crate::Bug::raise(format!($($why)+)) };
}

pub trait OrBug<T> {
    /// The value, or else an internal error that says which invariant is broken.
    fn or_bug(self, why: &str) -> T;
}

impl<T> OrBug<T> for Option<T> {
    #[inline]
    fn or_bug(self, why: &str) -> T {
        self.unwrap_or_else(|| bug!("{why}"))
    }
}

/// Runs `work`, and turns a bug or a panic in it into an error. `subject` is such as "kernel `k`".
pub fn catch_bug<T>(subject: impl Display, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let Bug { why, pass, mut notes } = Bug::from(payload);
        let pass = pass.map_or_else(String::new, |pass| format!(" in pass `{pass}`"));
        notes.push("this is a bug in Crosswarp".into());
        Diagnostic { notes, is_internal: true, ..Diagnostic::new(format!("internal error{pass} for {subject}: {why}")) }
    })
}

/// An internal error on its way to [`catch_bug`].
pub struct Bug {
    pub why: String,
    /// The innermost pass that was running.
    pub pass: Option<&'static str>,
    pub notes: Vec<String>,
}

impl Bug {
    #[cold]
    pub fn raise(why: String) -> ! {
        Self { why, pass: None, notes: Vec::new() }.resume()
    }

    /// Unwinds without running the panic hook, which may be the host program's.
    pub fn resume(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

impl From<Box<dyn Any + Send>> for Bug {
    fn from(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let why = text.unwrap_or("a panic").to_owned();
        payload.downcast().map_or(Self { why, pass: None, notes: Vec::new() }, |bug| *bug)
    }
}
