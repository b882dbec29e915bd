//! Source files: finding clang, its cache, and what it emits for each target.

use std::fs;
use std::process::Command;

use crosswarp_front_clang::{Clang, PATH_VARIABLE};
use itertools::iproduct;

use crate::{Ran, command, crosswarp, launch, root, scratch};

#[test]
fn one_kernel_gives_one_answer_for_every_target() {
    let source = root().join("tests/jobs/llvm/portable");
    let job = fs::read_to_string(source.join("job.toml")).unwrap().replace("options =", "#");
    let targets = ["spir64", "nvptx64--nvidiacl", "amdgcn-amd-amdhsa"];
    for (target, (level, form, module)) in iproduct!(targets, [("-O0", "-S", "kernel.ll"), ("-O3", "-c", "kernel.bc")])
    {
        let folder = scratch(&[("job.toml", &job.replace("kernel.cl", module))]);
        let mut clang = Command::new(Clang::find().unwrap().path());
        clang.args(["-target", target, level, form, "-g", "-emit-llvm", "-nogpulib", "-DSCALE=11", "-Dinline=static"]);
        assert!(
            clang.arg(source.join("kernel.cl")).arg("-o").arg(folder.path().join(module)).status().unwrap().success()
        );
        let objection = crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).objection(0, &[""]);
        assert_eq!(objection, None, "{target} {level}");
    }
}

#[test]
fn without_clang_only_source_files_are_refused() {
    let folder = scratch(&[("k.cl", "kernel void k() {}"), ("k.ll", "define ptx_kernel void @k() { ret void }")]);
    let run = |args: &[&str]| -> Ran {
        command(folder.path(), args).env("PATH", folder.path()).env_remove(PATH_VARIABLE).output().unwrap().into()
    };
    run(&["inspect", "k.cl"]).check(2, &["clang 15 or later", "apt install clang"]);
    run(&["devices"]).check(0, &["apt install clang"]);
    run(&["inspect", "k.ll"]).check(0, &["kernel k"]);
}

#[test]
fn the_cache_follows_included_files() {
    let job = launch("k.cl", "k", 1, "") + "options = ['-I', 'far']";
    let source = "#include \"word.h\"\nkernel void k() { printf(WORD); }";
    let folder = scratch(&[("job.toml", &job), ("k.cl", source)]);
    fs::create_dir(folder.path().join("far")).unwrap();
    // The last hides the others, since it lies beside the source.
    for (path, word) in [("far/word.h", "first"), ("far/word.h", "second"), ("word.h", "third")] {
        fs::write(folder.path().join(path), format!("#define WORD \"{word}\"")).unwrap();
        for _cold_then_warm in 0..2 {
            crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(0, &[word]);
        }
    }
}

#[test]
fn an_odd_file_name_stays_text() {
    let name = "-a \"b\\ é?.CL";
    let folder = scratch(&[(name, "\u{feff}kernel void k() {\r\n  missing;\r\n}")]);
    crosswarp(&folder, &["inspect", &format!("./{name}")]).check(2, &[&format!("{name}:2:3: error")]);
}

#[test]
fn a_component_of_a_vector_is_accessed_alone() {
    let source = root().join("tests/jobs/opencl/components");
    crosswarp(&source, &["check", "job.toml"]).check(0, &[]);
    let job = fs::read_to_string(source.join("job.toml")).unwrap().replace("kernel.cl", "kernel.ll");
    for (target, level) in iproduct!(["spir64", "nvptx64--nvidiacl", "amdgcn-amd-amdhsa"], ["-O0", "-O2"]) {
        let folder = scratch(&[("job.toml", &job)]);
        let mut clang = Command::new(Clang::find().unwrap().path());
        clang.args(["-target", target, level, "-S", "-emit-llvm", "-nogpulib", "-w"]).arg(source.join("kernel.cl"));
        assert!(clang.arg("-o").arg(folder.path().join("kernel.ll")).status().unwrap().success());
        let objection = crosswarp(&folder, &["check", "job.toml"]).objection(0, &[""]);
        assert_eq!(objection, None, "{target} {level}");
    }
}

#[test]
fn a_whole_vector_is_still_accessed_whole() {
    for (body, status) in [
        ("int2 v = *y; if (i == 0) v.x = 1; else v.y = 1; *y = v;", 1),
        ("if (i == 0) y->x = 1; else y[1] = *y;", 1),
        ("if (i == 0) y->x = 1; else y[1].x = (*y)[i / 64];", 1),
        ("if (i == 0) y->x = 1; else y[1].x = (*y)[i / 32];", 0),
    ] {
        let source = format!("kernel void k(global int2 *y) {{ int i = get_local_id(0); if (i % 32) return; {body} }}");
        let folder = scratch(&[("k.cl", &source)]);
        crosswarp(&folder, &["check", "k.cl", "--grid", "1", "--block", "64", "y=i32:4"]).check(status, &[]);
    }
}

#[test]
fn a_sampler_that_reads_no_image_is_no_obstacle() {
    let source = "constant sampler_t edge = CLK_FILTER_NEAREST;
        int seven(sampler_t unused) { return 7; }
        kernel void k(global int *y, sampler_t given) { *y = seven(edge) + seven(given); }";
    let folder = scratch(&[("k.cl", source)]);
    crosswarp(&folder, &["run", "k.cl", "--grid", "1", "--block", "1", "y=i32:1", "0"]).check(0, &["[14]"]);
}

#[test]
fn clang_runs_where_children_are_ignored() {
    let folder = scratch(&[("good.cl", "kernel void k() {}"), ("bad.cl", "kernel void k() { missing; }")]);
    for (file, status, mention) in [("good.cl", 0, "kernel k"), ("bad.cl", 2, "undeclared identifier")] {
        let mut ignoring = Command::new("bash");
        ignoring.args(["-c", "trap '' CHLD; exec \"$0\" inspect $1", env!("CARGO_BIN_EXE_crosswarp"), file]);
        ignoring.current_dir(&folder).env("CROSSWARP_CACHE", "").env(PATH_VARIABLE, Clang::find().unwrap().path());
        Ran::from(ignoring.output().unwrap()).check(status, &[mention]);
    }
}
