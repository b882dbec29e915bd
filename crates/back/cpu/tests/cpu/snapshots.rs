//! The plan and the LLVM IR of small kernels, for each machine. They need no LLVM, and are the same on any host.

use std::path::{Path, PathBuf};

use crosswarp_back_cpu::{Description, Machine, describe};
use crosswarp_ir::Module;
use crosswarp_testing::check_snapshots_of;

use crate::KERNEL;

const MACHINES: [(&str, &Machine); 2] = [("avx512", Machine::AVX512), ("avx2", Machine::AVX2)];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cpu/snapshots")
}

fn code(module: &Module, machine: &'static Machine) -> Description {
    describe(module, KERNEL(), [64, 1, 1], machine).unwrap()
}

#[test]
fn plans_match_their_snapshots() {
    let plans = |module: &Module| MACHINES.map(|(_, machine)| code(module, machine).plan_text()).join("\n");
    check_snapshots_of(&folder(), &folder(), "plan", plans).unwrap_or_else(|why| panic!("{why}"));
}

#[test]
fn llvm_text_matches_its_snapshots() {
    let outcomes = MACHINES.map(|(name, machine)| {
        check_snapshots_of(&folder(), &folder().join(name), "ll", |module| code(module, machine).llvm_text().unwrap())
    });
    outcomes.into_iter().for_each(|outcome| outcome.unwrap_or_else(|why| panic!("{why}")));
}
