//! The printed text. The library's tests read it back, and run it on PoCL.

use std::path::Path;

use crosswarp_back_opencl::translate;
use crosswarp_ir::Module;
use crosswarp_testing::check_snapshots;

#[test]
fn modules_give_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opencl_c/snapshots");
    let print = |module: &Module| {
        let launches: Vec<_> = module.kernels.keys().map(|id| (id, None)).collect();
        translate(module, &launches).unwrap().text
    };
    check_snapshots(&folder, "cl", print).unwrap_or_else(|why| panic!("{why}"));
}
