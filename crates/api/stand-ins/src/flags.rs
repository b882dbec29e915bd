//! The options with which NVIDIA's compilers put PTX into a cubin, where it is meant for debuggers.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

pub const NVCC_FLAGS: &str = "NVCC_APPEND_FLAGS";
pub const LINE_INFORMATION: &CStr = c"-lineinfo";

pub fn asks_for_debugging(option: &[u8]) -> bool {
    matches!(option, b"-G" | b"--device-debug")
}

/// The value for [`NVCC_FLAGS`] in place of `flags`, given nvcc's other options.
pub fn flags_that_keep_ptx(flags: &OsStr, others: &OsStr) -> OsString {
    let (flags, ours) = (flags.as_bytes(), LINE_INFORMATION.to_bytes());
    let has = |text: &[u8], wanted: &dyn Fn(&[u8]) -> bool| text.split(u8::is_ascii_whitespace).any(wanted);
    OsString::from_vec(if has(flags, &asks_for_debugging) || has(others.as_bytes(), &asks_for_debugging) {
        flags.split(|&byte| byte == b' ').filter(|&flag| flag != ours).collect::<Vec<_>>().join(&b' ')
    } else if has(flags, &|flag| flag == ours) {
        flags.to_vec()
    } else {
        [flags, ours].join(&b' ').trim_ascii_start().to_vec()
    })
}
