//! Having nvcc keep PTX.
//!
//! `exec` sets the variable for all processes, so that compiler caches see it. Here it is corrected for one run of nvcc:
//! a script may have replaced it, and `-lineinfo` must not meet `-G`, which keeps PTX too.

use std::env;

use crosswarp_stand_ins::{NVCC_FLAGS, flags_that_keep_ptx};

use crate::restart;

pub fn keep_ptx() {
    if !env::current_exe().is_ok_and(|program| program.ends_with("nvcc")) {
        return;
    }
    let [before, after] = ["NVCC_PREPEND_FLAGS", NVCC_FLAGS].map(|name| env::var_os(name).unwrap_or_default());
    let others = env::args_os().chain([before]).collect::<Vec<_>>().join(" ".as_ref());
    let flags = flags_that_keep_ptx(&after, &others);
    if flags != after {
        restart::with_variable(NVCC_FLAGS, &flags);
    }
}
