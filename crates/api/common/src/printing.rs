//! What kernels print. It goes through the program's own buffer, so that the two stay in order.

#![allow(unsafe_code)]

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

/// As in C, a kernel does not fail because nobody reads what it prints.
pub fn print(text: &[u8]) {
    // SAFETY: the C library keeps `stdout` valid, and locks it in each call.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}
