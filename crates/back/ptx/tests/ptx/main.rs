//! Random kernels keep their results when they are printed and read back, and NVIDIA's assembler accepts them.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crosswarp_back_ptx::{Hosting, LaunchShape, Translation, host, mailbox, translate};
use crosswarp_check::Kind;
use crosswarp_ir::{Module, Op, Special, verify};
use crosswarp_testing::{Case, Feature, cases_with, check, check_snapshots};

#[test]
fn a_kernel_for_one_block_keeps_its_results() {
    check(cases(0..30), |case| reads_back(case, shape(case))).unwrap();
}

#[test]
fn a_kernel_for_any_block_keeps_its_results() {
    let needs_no_padding = |case: &Case| {
        let kernel = &case.module.kernels[case.launch.kernel];
        !kernel.pads_subgroups || case.launch.threads().is_multiple_of(kernel.subgroup_size)
    };
    check(cases(100..120).filter(needs_no_padding), |case| reads_back(case, LaunchShape::default())).unwrap();
}

/// A GPU leaves old data in private memory, where the interpreter has zeros. Seed 315 enters a cycle at its side.
#[test]
fn a_kernel_relies_on_nothing_uninitialised() {
    let cases = cases_with(310..320, |feature| feature != Feature::LaneOrder).filter(Case::suits_warp_barriers);
    let verdict = check(cases, |case| {
        let (Translation { text, entries }, mut case) = (translation(case, shape(case))?, case.clone());
        case.launch.block = entries[0].block.unwrap_or(case.launch.block);
        case.launch.global_offset = [0; 3];
        let unset = case.findings(read(&text)?)?.into_iter().find(|finding| finding.kind == Kind::Uninitialized);
        unset.map_or(Ok(()), |finding| Err(finding.to_string()))
    });
    verdict.unwrap();
}

#[test]
fn ptxas_accepts_a_module_that_stands_alone() {
    check(cases(200..206), |case| assemble(&translation(case, LaunchShape::default())?.text, "sm_70")).unwrap();
}

#[test]
fn ptxas_accepts_a_hosted_kernel() {
    let verdict = check(cases(300..306), |case| {
        let hosting = Hosting {
            architecture: 90,
            shape: LaunchShape { has_offsets: case.recipe.seed.is_multiple_of(2), ..shape(case) },
            stack_bytes: 4096,
            address_of: &|_| 1 << 40,
            mailbox: mailbox::Addresses { words: 1 << 41, control: 1 << 42 },
        };
        assemble(&host(&case.module, case.launch.kernel, &hosting).map_err(|why| why.to_string())?.text, "sm_90")
    });
    verdict.unwrap();
}

#[test]
fn modules_give_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ptx/snapshots");
    let print = |module: &Module| {
        let launches: Vec<_> = module.kernels.keys().map(|id| (id, LaunchShape::default())).collect();
        translate(module, &launches).unwrap().text
    };
    check_snapshots(&folder, "ptx", print).unwrap_or_else(|why| panic!("{why}"));
}

fn cases(seeds: Range<u64>) -> impl Iterator<Item = Case> {
    crosswarp_testing::cases(seeds).filter(Case::suits_warp_barriers)
}

fn shape(case: &Case) -> LaunchShape {
    LaunchShape { block: Some(case.launch.block), dimensions: Some(case.launch.dimensions), has_offsets: false }
}

fn translation(case: &Case, shape: LaunchShape) -> Result<Translation, String> {
    translate(&case.module, &[(case.launch.kernel, shape)]).map_err(|why| why.to_string())
}

fn reads_back(case: &Case, shape: LaunchShape) -> Result<(), String> {
    // A launch of PTX has no offsets, and without a shape it names the axes that it needs.
    let mut case = case.clone();
    case.launch.global_offset = [0; 3];
    if shape.block.is_none() && case.module.uses(case.launch.kernel, |op| op == Op::Special(Special::Dimensions)) {
        let axes = (0..3).rfind(|&axis| case.launch.block[axis] > 1 || case.launch.grid[axis] > 1);
        case.launch.dimensions = axes.map_or(1, |last| last as u32 + 1);
    }
    let expected = case.interpret(case.module.clone())?;
    let Translation { text, entries } = translation(&case, shape)?;
    case.launch.block = entries[0].block.unwrap_or(case.launch.block);
    let outcome = read(&text).and_then(|module| case.interpret(module));
    outcome.and_then(|got| got.compare(&expected)).map_err(|why| format!("{why}\nin:\n{text}"))
}

fn read(text: &str) -> Result<Module, String> {
    let module = crosswarp_front_ptx::read("case.ptx", text).map_err(|why| why.to_string())?;
    verify(&module).map_err(|why| why.to_string())?;
    Ok(module)
}

/// `scripts/test` puts `ptxas` on the path.
fn assemble(text: &str, architecture: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.ptx"), text).unwrap();
    let mut ptxas = Command::new("ptxas");
    ptxas.current_dir(&folder).args(["-O0", "--warning-as-error", "-arch", architecture, "case.ptx"]);
    let output = ptxas.output().map_err(|why| format!("cannot run ptxas, which scripts/test installs: {why}"))?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| format!("{}\nin:\n{text}", String::from_utf8_lossy(&output.stderr)))
}
