//! Files as they really come: oddly named, pasted from a web page, damaged, or interrupted while they are written.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crosswarp_front_clang::Clang;
use rustix::process::{Pid, Signal, kill_process};

use crate::{command, crosswarp, launch, root, scratch};

/// A module in each language: its extension, the language, and its text.
fn modules() -> Vec<(&'static str, &'static str, String)> {
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    let source = |kernel| format!("// Sets the first element of its one argument to 1.\n{kernel} {{\n  *y = 1;\n}}\n");
    vec![
        ("ptx", "PTX", read("examples/mandelbrot/mandelbrot.ptx")),
        ("llir", "LLVM IR", read("tests/jobs/llvm/buffers.llir")),
        (
            "amdgcn",
            "AMD GCN",
            read("tests/jobs/gcn/divide_f32.s").replace("amdgcn-amd-amdhsa--", "amdgpu9.06-amd-amdhsa-unknown-"),
        ),
        ("s", "UPMEM DPU", read("tests/jobs/dpu/arithmetic.s")),
        ("cwir", "Crosswarp IR", read("tests/jobs/format/kernels.cwir")),
        ("cl", "OpenCL C", source("kernel void k(global int *y)")),
        ("cu", "CUDA C++", source("__global__ void k(int *y)")),
    ]
}

#[test]
fn the_contents_tell_the_language_where_the_name_does_not() {
    for (extension, language, text) in modules() {
        let is_source = matches!(extension, "cl" | "cu");
        let other = if is_source { "module.txt" } else { "module.S" };
        for name in ["module", other, &format!("module.{}", extension.to_uppercase())] {
            crosswarp(scratch(&[(name, &text)]), &["inspect", name]).check(0, &[language]);
        }
    }
}

#[test]
fn a_pasted_file_is_recognised() {
    let job = format!("# A job whose one launch does nothing.\n{}", launch("kernels.cwir", "nothing", 1, ""));
    for (extension, _, text) in modules().into_iter().chain([("toml", "", job)]) {
        let numbered: String = text.lines().zip(1..).map(|(line, number)| format!("{number}\t{line}\n")).collect();
        let between: String = text.lines().zip(1..).map(|(line, number)| format!("{number}\n{line}\n")).collect();
        for (pasted, cause) in [
            (format!("My first kernel\n\n{numbered}"), "line numbers"),
            (format!("My first kernel\n{between}"), "line numbers"),
            (format!("```\n{text}```\n"), "Markdown"),
            (text.replace('\n', " "), "line breaks"),
        ] {
            let (name, verb) = (format!("file.{extension}"), if extension == "toml" { "run" } else { "inspect" });
            crosswarp(scratch(&[(&name, &pasted)]), &[verb, &name]).check(2, &[cause, "web page"]);
        }
    }
}

#[test]
fn damaged_bitcode_is_read_or_refused() {
    let folder = scratch(&[("k.cl", "kernel void k(global float *y) { y[get_global_id(0)] *= 2; }")]);
    let mut clang = Command::new(Clang::find().unwrap().path());
    clang.args(["-target", "spir64", "-g", "-c", "-emit-llvm", "k.cl"]).current_dir(&folder);
    assert!(clang.status().unwrap().success());
    let sound = fs::read(folder.path().join("k.bc")).unwrap();
    let mut refused = 0;
    for bit in (32..sound.len() * 8).step_by(61) {
        let mut bytes = sound.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let read = crosswarp::Module::read(&[crosswarp::Source::new("k.bc", bytes).unwrap()], &Default::default());
        refused +=
            usize::from(read.inspect_err(|error| assert_eq!(error.kind(), crosswarp::ErrorKind::Module)).is_err());
    }
    assert!(refused > 0);
}

#[test]
fn an_interrupted_output_leaves_nothing() {
    const BYTES: u64 = 200_000_000;
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let folder = scratch(&[(
            "job.toml",
            &format!("buffers.y = {{ type = 'u8', shape = [{BYTES}] }}\n{}", launch("kernels.cwir", "nothing", 1, "")),
        )]);
        let out = folder.path().join("out");
        let mut child = command(folder.path(), &["run", "job.toml", "-d", "interp", "--out", "out"]).spawn().unwrap();
        let is_writing = || fs::read_dir(&out).is_ok_and(|mut entries| entries.next().is_some());
        while !is_writing() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&child), signal).unwrap();
        }
        child.wait().unwrap();
        for entry in fs::read_dir(&out).unwrap().flatten() {
            assert!(entry.file_name() == "y.npy" && entry.metadata().unwrap().len() > BYTES, "{entry:?}");
        }
    }
}
