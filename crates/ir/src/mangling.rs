//! C++'s mangled names.

use cpp_demangle::{DemangleOptions, Symbol};

/// The C++ name, with its signature, that a mangled name stands for.
pub fn demangle(name: &str) -> Option<String> {
    demangle_with(name, &DemangleOptions::new().no_return_type())
}

/// Any symbol as its author wrote it.
pub fn as_written(name: &str) -> String {
    demangle(name).unwrap_or_else(|| name.to_owned())
}

pub fn demangle_with(name: &str, options: &DemangleOptions) -> Option<String> {
    // Without the prefix, a plain name such as `f` would be read as a mangled type.
    let symbol = Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?;
    symbol.demangle_with_options(options).ok()
}
