//! `translate --to ptx`.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::{Ran, crosswarp, launch, root, scratch};

/// The jobs that PTX cannot express, with words of their refusal.
const REFUSED: &[(&str, &str)] = &[
    ("llvm/opencl-2.toml", "cannot print vectors"),
    ("runtime/device-runtime.toml", "cannot be translated"),
    ("runtime/parameter-space.toml", "cannot be translated"),
    ("runtime/shared-stream.toml", "streams.cu:36"),
];

/// `CROSSWARP_JOBS` names a folder to use in place of `tests/jobs`.
#[test]
fn every_job_passes_as_ptx() {
    let folder = root().join(std::env::var_os("CROSSWARP_JOBS").unwrap_or("tests/jobs".into()));
    let jobs = crosswarp_job::find_jobs(&folder).unwrap();
    let wrong = jobs.iter().filter_map(|job| Some(format!("{}: {}", job.display(), objection(job)?))).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

fn objection(job: &Path) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let translated = crosswarp(&folder, &["translate", job.to_str().unwrap(), "--to", "ptx", "-o", "."]);
    if let Some(&(_, words)) = REFUSED.iter().find(|(name, _)| job.ends_with(name)) {
        return translated.objection(2, &[words]);
    }
    let mut modules = translated.stdout.lines().filter(|name| name.ends_with(".ptx"));
    let passes = || crosswarp(&folder, &["test", ".", "--device", "interp", "--timeout", "300"]);
    (translated.objection(0, &[".ptx"]))
        .or_else(|| modules.find_map(|name| assemble(&folder.path().join(name)).objection(0, &[""])))
        .or_else(|| passes().objection(0, &["1 passed"]))
}

/// `scripts/test` puts `ptxas` on the path.
fn assemble(module: &Path) -> Ran {
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["-O0", "--compile-only", "-arch", "sm_80", "-o"]).arg(module.with_extension("o")).arg(module);
    ptxas.output().unwrap().into()
}

#[test]
fn a_module_is_translated_for_any_block() {
    let job = format!("[buffers]\nx = {{ type = 'i32', values = [5] }}\n{}", launch("kernels.ptx", "say", 2, "'x'"));
    let folder = scratch(&[("job.toml", &job)]);
    crosswarp(&folder, &["translate", "kernels.cwir", "--to", "ptx", "-o", "kernels.ptx"]).check(0, &[]);
    assemble(&folder.path().join("kernels.ptx")).check(0, &[]);
    assert_eq!(crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(0, &[]).stdout, "n = 5\nn = 5\n");
}

#[test]
fn what_ptx_cannot_express_is_refused_with_its_line() {
    let source = "kernel void show(float4 x) {\n    printf(\"%.1v4hlf\", x);\n}\n";
    let folder = scratch(&[("show.cl", source)]);
    crosswarp(&folder, &["translate", "show.cl", "--to", "ptx"]).check(2, &["show.cl:2", "cannot print vectors"]);
}

#[test]
fn a_stream_may_pass_through_shared_memory_but_not_to_another_block() {
    let source = "__global__ void child() {}
        extern \"C\" __global__ void parent(cudaStream_t *out) {
            __shared__ cudaStream_t stream;
            if (threadIdx.x == 0) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
            __syncthreads();
            child<<<1, 1, 0, stream>>>();
            PUBLISH;
        }";
    let (kept, published) = (source.replace("PUBLISH", ""), source.replace("PUBLISH", "out[threadIdx.x] = stream"));
    let folder = scratch(&[("kept.cu", &kept), ("published.cu", &published)]);
    crosswarp(&folder, &["translate", "kept.cu", "--to", "ptx"]).check(0, &["cudaLaunchDevice"]);
    crosswarp(&folder, &["translate", "published.cu", "--to", "ptx"]).check(2, &["published.cu:7", "another block"]);
}
