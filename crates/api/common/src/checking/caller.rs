//! Where in the program a call was made.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use backtrace::{Backtrace, BacktraceFrame, BacktraceSymbol};
use crosswarp::check::is_library;

/// The starts of the names of functions that nvcc and its headers put between the program and us.
const WRAPPERS: [&str; 5] = ["__device_stub__", "__wrapper__device_stub", "cuda", "cudaError", "__cuda"];
/// Those of an interpreter, whose own lines would not help.
const INTERPRETERS: [&str; 4] = ["Py", "_Py", "ffi_", "cfunction_"];

/// A stack, whose symbols are only looked up for a finding.
#[derive(Clone)]
pub struct Caller(Arc<Backtrace>);

/// The start of the program or library that has this address.
pub fn object_at(address: usize) -> usize {
    // SAFETY: `Dl_info` is only pointers, and `dladdr` takes any address.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(std::ptr::without_provenance(address), &mut info);
        info.dli_fbase.addr()
    }
}

impl Caller {
    /// Only under the checker.
    pub fn current() -> Option<Self> {
        super::is_checking().then(|| Self(Arc::new(Backtrace::new_unresolved())))
    }

    /// The program's line if it has debug information, and else its function. The host's function for a `kernel` has the
    /// same name as that.
    pub(super) fn describe(&self, kernel: &str) -> Option<String> {
        let mut trace = Backtrace::clone(&self.0);
        trace.resolve();
        let name = |symbol: &BacktraceSymbol| {
            let name = symbol.name().map(|name| format!("{name:#}")).unwrap_or_default();
            crosswarp::as_written(&name)
        };
        let own = object_at((object_at as *const c_void).addr());
        let theirs = trace.frames().iter().skip_while(|frame| object_at(frame.ip().addr()) == own);
        let symbols: Vec<_> = theirs.flat_map(BacktraceFrame::symbols).collect();
        if symbols.iter().any(|symbol| INTERPRETERS.iter().any(|start| name(symbol).starts_with(start))) {
            return None;
        }
        let kernel = kernel.split(['(', '<']).next()?;
        symbols.into_iter().find_map(|symbol| {
            let (name, file) = (name(symbol), symbol.filename().map(|path| path.to_string_lossy()));
            let function = name.split(['(', '<']).next()?.rsplit(' ').next()?;
            let is_wrapper =
                function.is_empty() || function == kernel || WRAPPERS.iter().any(|it| function.starts_with(it));
            match file.zip(symbol.lineno()) {
                _ if is_wrapper => None,
                Some((file, line)) => (!is_library(&file)).then(|| format!("at {file}:{line}")),
                None => Some(format!("in `{function}`")),
            }
        })
    }
}
