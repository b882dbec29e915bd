//! Starting the process again with another environment, before any of its code has run.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStringExt;
use std::{env, fs};

/// Where this returns, it has failed, and the process goes on as it is.
pub fn with_variable(variable: &str, value: &OsStr) -> Option<()> {
    let program = CString::new(env::current_exe().ok()?.into_os_string().into_vec()).ok()?;
    let line = fs::read("/proc/self/cmdline").ok()?;
    let words = line.split_inclusive(|&byte| byte == 0).map(|word| CStr::from_bytes_with_nul(word).map(CStr::as_ptr));
    let words: Vec<_> = words.chain([Ok(std::ptr::null())]).collect::<Result<_, _>>().ok()?;
    // SAFETY: the process has one thread, and the list of C strings ends in null. Unlike `Command`, this leaves the
    // handling of signals as it is.
    unsafe {
        env::set_var(variable, value);
        libc::execv(program.as_ptr(), words.as_ptr());
    }
    None
}
