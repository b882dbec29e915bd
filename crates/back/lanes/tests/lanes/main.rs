//! What the vectoriser makes of small kernels. The CPU back end's tests check that such code gives the right results.

#![cfg(test)]

use std::path::Path;

use crosswarp_analysis::{Facts, Shapes};
use crosswarp_back_lanes::{Geometry, Vectorized, vectorize};
use crosswarp_ir::{Collective, Function, KernelId, Meeting, Module, Op, verify_function};
use crosswarp_passes::{Target, compact, flatten, optimize, specialize, split_generic};
use crosswarp_testing::{cases, check, check_snapshots_of};

fn flattened(module: &Module, kernel: KernelId, block: [u32; 3]) -> Function {
    let (facts, mut function) =
        (Facts { block: Some(block), ..Facts::new(module, kernel) }, flatten(module, kernel, Target::CPU));
    specialize(&mut function, &facts);
    optimize(&mut function, &facts);
    split_generic(&mut function);
    function
}

#[test]
fn kernels_match_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lanes/snapshots");
    let vectorized = |module: &Module| {
        let (id, kernel) = module.kernels.iter().next().unwrap();
        let block = kernel.required_block.unwrap_or([64, 1, 1]);
        let Vectorized { mut function, form, .. } =
            vectorize(flattened(module, id, block), Geometry::aligned(32, block));
        compact(&mut function);
        format!("// {form}\n{function}")
    };
    check_snapshots_of(&folder, &folder, "ir", vectorized).unwrap_or_else(|why| panic!("{why}"));
}

#[test]
fn random_kernels_are_left_with_uniform_branches_and_collectives_of_the_whole_vector() {
    check(cases(0..60), |case| {
        let (kernel, block) = (case.launch.kernel, case.launch.block);
        let geometry = Geometry::packed(case.module.kernels[kernel].subgroup_size, block, case.launch.threads());
        let function = vectorize(flattened(&case.module, kernel, block), geometry).function;
        verify_function(&function).map_err(|flaw| flaw.to_string())?;
        assert!(Shapes::new(&function, geometry).branches_are_uniform(&function));
        for inst in function.instructions() {
            let Op::Collective(collective, meeting) = inst.op else { continue };
            assert!(!matches!(collective, Collective::Sync | Collective::Match) && meeting == Meeting::Converged);
            assert_eq!(function.bits_of(inst.members().unwrap()), Some(u64::MAX));
        }
        Ok(())
    })
    .unwrap();
}
