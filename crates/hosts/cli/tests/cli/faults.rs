//! Kernels that go wrong, or never end.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{DEVICES, Ran, command, crosswarp, launch, scratch};

const RUNAWAY: &str = r#"constant @line size 9 align 1 = "started\0a"

kernel @spin() {
    line = address @line
    n = service.print line, 0
    jump again
again:
    jump again
}

fn @deeper(n: i32) -> i32 {
    next = add.i32 n, 1
    a = call @deeper(next)
    b = call @deeper(a)
    return b
}

kernel @recurse(to: pointer) {
    n = call @deeper(0)
    store.global.i32 to, n
    return
}
"#;

fn jobs() -> TempDir {
    let buffers = "[buffers]\nlong = { type = 'i32', shape = [64] }\nshort = { type = 'i32', shape = [37] }\n";
    let job = |module, kernel, threads, args| format!("{buffers}{}", launch(module, kernel, threads, args));
    scratch(&[
        ("runaway.cwir", RUNAWAY),
        ("overrun.toml", &job("kernels.cwir", "copy", 38, "'short', 'long'")),
        ("sound.toml", &job("kernels.cwir", "copy", 37, "'short', 'long'")),
        ("spin.toml", &job("runaway.cwir", "spin", 1, "")),
        ("recurse.toml", &job("runaway.cwir", "recurse", 1, "'long'")),
    ])
}

#[test]
fn a_fault_names_the_kernel_line_thread_and_buffer() {
    let mentions =
        ["kernel `copy`", "kernels.cwir:20", "store.global.i32 target, word", "thread (37, 0, 0)", "148 of `short`"];
    for device in DEVICES {
        crosswarp(jobs(), &["run", "overrun.toml", "--device", device]).check(1, &mentions);
    }
}

#[test]
fn the_device_is_usable_after_each_kind_of_failure() {
    for device in DEVICES {
        let args = ["test", "overrun.toml", "recurse.toml", "sound.toml", "--device", device];
        crosswarp(jobs(), &args).check(1, &["stack overflow", "ok     sound.toml", "1 passed, 2 failed"]);
    }
}

#[test]
fn a_timeout_ends_an_endless_kernel() {
    for device in DEVICES {
        crosswarp(jobs(), &["run", "spin.toml", "--device", device, "--timeout", "0.05"]).check(1, &["`spin`", "50ms"]);
    }
}

#[test]
fn ctrl_c_ends_an_endless_kernel() {
    let folder = jobs();
    for device in DEVICES {
        let mut command = command(folder.path(), &["run", "spin.toml", "--device", device, "--timeout", "300"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "started\n");
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        Ran::from(child.wait_with_output().unwrap()).check(130, &[]);
    }
}

#[test]
fn a_timeout_ends_a_compiler_that_would_not() {
    let folder = tempfile::tempdir().unwrap();
    let macros: String = (1..60).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let source = format!("#define M0\n{macros}kernel void k() {{ M59 }}\n");
    std::fs::write(folder.path().join("endless.cl"), source).unwrap();
    let args = ["run", "endless.cl", "--grid", "1", "--block", "1", "--timeout", "0.3"];
    crosswarp(folder.path(), &args).check(1, &["reading endless.cl did not end within its timeout of 300ms"]);
}
