//! The `cuda` device without a GPU. Under `exec`, the driver that it loads is Crosswarp's own, which reads its PTX
//! back.

use std::path::Path;

use crate::{Ran, crosswarp, launch, root, scratch};

fn on_stand_in(folder: impl AsRef<Path>, args: &[&str]) -> Ran {
    crosswarp(folder, &[&["exec", "--", env!("CARGO_BIN_EXE_crosswarp")], args, &["--device", "cuda"]].concat())
}

#[test]
fn jobs_pass() {
    // Between them: every space, the heap, launches through the mailbox, and a parent that runs on the host.
    let jobs = ["spaces.toml", "nested-launch.toml", "device-runtime.toml", "shared-stream.toml"];
    on_stand_in(root().join("tests/jobs/runtime"), &[&["test"], &jobs[..]].concat()).check(0, &["4 passed"]);
}

#[test]
fn a_thread_prints_through_the_mailbox() {
    let job = format!("[buffers]\nx = {{ type = 'i32', values = [5] }}\n{}", launch("kernels.cwir", "say", 2, "'x'"));
    assert_eq!(
        on_stand_in(scratch(&[("job.toml", &job)]), &["run", "job.toml"]).check(0, &[]).stdout,
        "n = 5\nn = 5\n"
    );
}

#[test]
fn a_trap_names_its_line_and_thread() {
    let module = "kernel @k() {\n t = thread_index\n is_third = eq.i32 t, 2\n trap.abort 7 if is_third\n return\n}";
    let folder = scratch(&[("k.cwir", module)]);
    let ran = on_stand_in(&folder, &["run", "k.cwir", "--grid", "1", "--block", "4"]);
    ran.check(1, &["trap with code 7", "k.cwir:4", "thread (2, 0, 0)"]);
}

#[test]
fn a_timeout_stops_a_loop_that_never_ends() {
    let folder = scratch(&[("k.cwir", "kernel @k() {\n jump again\nagain:\n jump again\n}")]);
    let ran = on_stand_in(&folder, &["run", "k.cwir", "--grid", "1", "--block", "1", "--timeout", "2"]);
    ran.check(1, &["did not end within"]);
}

#[test]
fn a_grid_that_no_gpu_has_is_refused() {
    let folder = scratch(&[("k.cwir", "kernel @k() {\n return\n}")]);
    on_stand_in(&folder, &["run", "k.cwir", "--grid", "1,70000", "--block", "1"]).check(2, &["at most 65535 groups"]);
}
