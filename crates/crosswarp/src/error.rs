//! What can go wrong, and how it is told.

use std::path::Path;
use std::{fmt, io};

use crosswarp_ir::Diagnostic;
use crosswarp_runtime::{self as runtime, Fault};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: its kind for programs, and a [`Diagnostic`] for people, which `Display` shows.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    diagnostic: Diagnostic,
    fault: Option<Box<Fault>>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A module is malformed, or too large.
    Module,
    /// The kernel needs something that the device cannot do.
    Unsupported,
    /// No kernel, variable or device has that name, or several do.
    NotFound,
    /// The argument with this index, from 0, is wrong, missing or one too many.
    Argument(usize),
    /// The grid, the block or the size of shared memory is wrong.
    Launch,
    /// Something else that the caller gave is wrong.
    Invalid,
    /// The device has no room.
    OutOfMemory,
    /// The device needs something that this machine lacks.
    Unavailable,
    /// The kernel went wrong while it ran. Its buffers may be partly written; the device is still usable,
    /// unless it is a GPU whose hardware found the fault. Then there is no [`Error::fault`].
    Fault,
    /// The launch was stopped through its [`Control`](crate::Control).
    Cancelled,
    /// The launch outlasted its [`RunOptions::timeout`](crate::RunOptions::timeout).
    TimedOut,
    /// A bug in Crosswarp.
    Internal,
}

impl Error {
    /// An error that quotes a file or has notes. A diagnostic that [is internal](Diagnostic::is_internal) decides the kind.
    pub fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        let kind = if diagnostic.is_internal { ErrorKind::Internal } else { kind };
        Self(Box::new(Details { kind, diagnostic, fault: None }))
    }

    /// An error that is only a message.
    pub fn plain(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::new(kind, Diagnostic::new(message))
    }

    /// An error of kind [`ErrorKind::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::plain(ErrorKind::Invalid, message)
    }

    /// A failure to `action` a file, as in "cannot read x.ptx".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::plain(ErrorKind::Io, format!("cannot {action} {}: {error}", path.display()))
    }

    /// Adds any number of notes below the message.
    #[must_use]
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.diagnostic_mut().notes.extend(notes);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the kernel did, and where, if the kind is [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        self.0.fault.as_deref()
    }

    /// The first line of the diagnostic.
    pub fn message(&self) -> &str {
        &self.diagnostic().message
    }

    /// The message, with the lines that it is about.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    /// Lets a caller add what it knows.
    pub fn diagnostic_mut(&mut self) -> &mut Diagnostic {
        &mut self.0.diagnostic
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        let mut diagnostic = error.diagnostic();
        if let runtime::Error::Fault(fault) = &error {
            diagnostic.notes.extend(crate::demangle(&fault.kernel).map(|name| format!("the kernel is `{name}`")));
        }
        let (kind, fault) = match error {
            runtime::Error::Refused(_) => (ErrorKind::Unsupported, None),
            runtime::Error::Fault(fault) => (ErrorKind::Fault, Some(fault)),
            runtime::Error::Device(_) => (ErrorKind::Fault, None),
            runtime::Error::Cancelled => (ErrorKind::Cancelled, None),
            runtime::Error::TimedOut { .. } => (ErrorKind::TimedOut, None),
        };
        let mut error = Self::new(kind, diagnostic);
        error.0.fault = fault;
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

/// Readable too, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}\n{self}", self.kind())
    }
}

impl std::error::Error for Error {}
