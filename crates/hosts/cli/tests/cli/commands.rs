//! What each command writes.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use crate::{DEVICES, Ran, command, crosswarp, format_jobs, launch, root, scratch};

#[test]
fn run_writes_every_buffer_inside_its_folder() {
    let buffers = "[buffers]\n'../up' = { type = 'i16', shape = [1, 2], values = [1, -2] }\n";
    let folder = scratch(&[("job.toml", &format!("{buffers}{}", launch("kernels.cwir", "nothing", 1, "")))]);
    crosswarp(&folder, &["run", "job.toml", "--device", "interp", "--out", "a/b"]).check(0, &[]);

    let written = folder.path().join("a/b").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect_vec();
    assert_eq!(written, [folder.path().join("a/b/..%2Fup.npy")]);
    let header = format!("{:117}\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (1,2,)}");
    let expected = [&b"\x93NUMPY\x01\x00\x76\x00"[..], header.as_bytes(), &[1, 0, 0xfe, 0xff]].concat();
    assert_eq!(fs::read(&written[0]).unwrap(), expected);
}

#[test]
fn no_output_replaces_an_input() {
    let job = format!("[buffers]\nx = {{ file = 'x.npy' }}\n{}", launch("kernels.cwir", "nothing", 1, ""));
    let folder = scratch(&[("job.toml", &job)]);
    fs::copy(format_jobs().join("scalar.npy"), folder.path().join("x.npy")).unwrap();
    crosswarp(&folder, &["run", "job.toml", "--device", "interp", "--out", "."]).check(2, &["would replace"]);
    crosswarp(&folder, &["translate", "job.toml", "--to", "ir", "-o", "."]).check(2, &["would replace"]);
    crosswarp(&folder, &["translate", "kernels.cwir", "--to", "ir", "-o", "./kernels.cwir"])
        .check(2, &["would replace"]);
}

#[test]
fn test_counts_jobs_and_passes_over_other_toml() {
    let good = launch("kernels.cwir", "nothing", 1, "");
    let folder = scratch(&[("good.TOML", &good), ("a<&>.toml", "[[launch"), ("Cargo.toml", "[package]")]);
    let ran = crosswarp(&folder, &["test", ".", "--device", "interp", "--junit", "reports/junit.xml"]).check(2, &[]);
    assert!(ran.stdout.ends_with("1 passed, 1 failed\n"), "{ran:?}");
    let xml = fs::read_to_string(folder.path().join("reports/junit.xml")).unwrap();
    assert!(xml.contains(r#"tests="2" failures="0" errors="1""#) && xml.contains("a&lt;&amp;&gt;.toml"), "{xml}");

    crosswarp(scratch(&[]), &["test", ".", "--device", "interp"]).check(2, &["no job file"]);
    crosswarp(&folder, &["test", "good.TOML", "absent", "--device", "interp"]).check(2, &["cannot read absent"]);
}

#[test]
fn bench_compares_a_fresh_run_and_prints_only_json() {
    for device in DEVICES {
        let args = ["bench", "symbols.toml", "--json", "--passes", "3", "--threads", "1", "--device", device];
        let report = crosswarp(format_jobs(), &args).check(0, &[]).json();
        assert_eq!([&report["passes"], &report["launches"], &report["failed_expectations"]], [3, 6, 0]);
        assert!(report["compile_seconds"].as_f64().unwrap() > 0.0 && report["run_seconds"].as_f64().unwrap() > 0.0);
    }
    let args = ["bench", "tests/inputs/wrong-expectation/job.toml", "--passes", "1", "--device", "interp"];
    crosswarp(root(), &args).check(1, &["`result`", "median"]);
}

#[test]
fn inspect_shows_parameters_and_what_cannot_run() {
    let report = crosswarp(format_jobs(), &["inspect", "kernels.cwir", "--kernel", "locals", "--json"]).json();
    let kernel = report["kernels"].as_array().unwrap().iter().exactly_one().unwrap();
    assert_eq!(kernel["parameters"][1], json!({ "name": "a", "type": "local pointer" }));
    assert_eq!(kernel["shared_bytes"], 4);

    let module = "tests/inputs/unsupported-instruction-in-unused-kernel/module.ptx";
    crosswarp(root(), &["inspect", module]).check(0, &["PTX, 2 kernels", "kernel scale_add", "cannot run"]);
}

#[test]
fn inspect_tells_how_a_kernel_is_vectorised() {
    let cpu = |file: &str, kernel| {
        let report = crosswarp(root(), &["inspect", file, "--kernel", kernel, "--block", "32,2", "--json"]).json();
        report["kernels"][0]["cpu"].clone()
    };
    let copy = cpu("tests/jobs/format/kernels.cwir", "copy");
    assert_eq!((&copy["form"], &copy["block"]), (&json!("uniform"), &json!([32, 2, 1])));
    assert_eq!(cpu("examples/mandelbrot/mandelbrot.ptx", "draw")["form"], "masked");
    let lock = cpu("tests/jobs/format/kernels.cwir", "wait");
    assert_eq!(
        (&lock["form"], &lock["reason"]["file"]),
        (&json!("scheduled"), &json!("tests/jobs/format/kernels.cwir"))
    );
}

#[test]
fn without_llvm_cpu_says_so_and_the_rest_works() {
    let run = |args| Ran::from(command(&format_jobs(), args).env("CROSSWARP_LLVM", "absent.so").output().unwrap());
    assert_eq!(run(&["run", "symbols.toml"]).check(2, &["absent.so", "LLVM"]).stdout, "");
    run(&["devices"]).check(0, &["unavailable"]);
    run(&["run", "symbols.toml", "--device", "interp"]).check(0, &[]);
    run(&["translate", "kernels.cwir", "--to", "llvm", "--kernel", "copy"]).check(0, &["define ", " x i32>"]);
}

#[test]
fn translate_follows_the_target_and_its_plan_can_be_dumped() {
    let run = |cpu| {
        let mut command = command(&format_jobs(), &["translate", "kernels.cwir", "--to", "llvm", "--kernel", "copy"]);
        Ran::from(command.env("CROSSWARP_CPU", cpu).env("CROSSWARP_DUMP", "derive_ids,plan").output().unwrap())
    };
    run("x86-64-v3").check(0, &["IR after derive_ids", "x86-64-v3: 32 lanes", "<32 x i32>"]);
    run("pentium").check(2, &["CROSSWARP_CPU is `pentium`"]);
}

#[test]
fn llvm_is_written_for_each_launch_of_a_job() {
    let (folder, job) = (scratch(&[]), root().join("examples/mandelbrot/job.toml"));
    let ran = crosswarp(&folder, &["translate", job.to_str().unwrap(), "--to", "llvm", "-o", "out"]).check(0, &[]);
    assert_eq!(ran.stdout, "out/draw-60x1x1.ll\nout/show-1x1x1.ll\n");
    assert!(fs::read_to_string(folder.path().join("out/draw-60x1x1.ll")).unwrap().contains(" x float>"));

    let args = ["translate", "kernels.cwir", "--to", "llvm", "--kernel", "copy", "--block", "65536,65536"];
    crosswarp(&folder, &args).check(2, &["the limit is 1024"]);
}

#[test]
fn devices_lists_each() {
    crosswarp(root(), &["devices"]).check(0, &DEVICES);
    crosswarp(format_jobs(), &["run", "symbols.toml", "--device", "intrep"]).check(2, &["did you mean `interp`?"]);
}

#[test]
fn a_translated_job_passes_on_its_own() {
    for job in [root().join("examples/mandelbrot/job.toml"), format_jobs().join("contents.toml")] {
        let folder = scratch(&[]);
        crosswarp(&folder, &["translate", job.to_str().unwrap(), "--to", "ir", "-o", "out"]).check(0, &[".cwir"]);
        crosswarp(&folder, &["test", "out", "--device", "interp"]).check(0, &["1 passed"]);
    }
}

#[test]
fn one_kernel_is_translated_with_what_it_reaches() {
    let job = launch("say.cwir", "say", 1, "'x'");
    let folder = scratch(&[("job.toml", &format!("[buffers]\nx = {{ type = 'i32', values = [5] }}\n{job}"))]);
    crosswarp(&folder, &["translate", "kernels.cwir", "--to", "ir", "--kernel", "say", "-o", "say.cwir"]).check(0, &[]);
    let report = crosswarp(&folder, &["inspect", "say.cwir", "--json"]).json();
    assert_eq!(report["variables"], json!([{ "name": "format", "storage": "constant", "bytes": 8 }]));
    assert_eq!(crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(0, &[]).stdout, "n = 5\n");
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let runs: [(&[&str], i32); 4] = [
        (&["translate", "kernels.cwir", "--to", "ir"], 0),
        (&["inspect", "kernels.cwir"], 0),
        (&["run", "symbols.toml", "--device", "interp"], 0),
        (&["run", "absent.toml"], 2),
    ];
    for (args, expected) in runs {
        let (_, writer) = std::io::pipe().unwrap();
        let status = command(&format_jobs(), args).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(expected), "{args:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command(&format_jobs(), &["run", "symbols.toml", "--device", "interp"]).stdout(full).output();
    Ran::from(output.unwrap()).check(2, &["cannot write standard output"]);
}
