//! Code that was specialised for one launch must not serve another.

use std::sync::Arc;

use crosswarp_back_cpu::{Compiler, CpuProgram};
use crosswarp_cache::Cache;
use crosswarp_runtime::{Instance, Placement, Program};

use crate::{Test, module};

#[test]
fn changing_arguments_and_shapes_get_their_own_results() {
    let test = Test::new(
        "inside = lt_s.i32 i, 3000
        branch inside, work, done
    work:
        value = mul.i32 i, n
        call @put(out, i, value)
        jump done
    done:
        return",
    );
    for (groups, threads, n) in [(2, 64, 3), (2, 64, 5), (60, 64, 5), (1, 64, 3), (64, 64, 9), (3, 100, 9), (2, 64, 3)]
    {
        let expected = (0..crate::WORDS).map(|i| if i < (groups * threads).min(3000) { i * n } else { 0 });
        assert_eq!(test.passes(groups, threads, n as i32), expected.collect::<Vec<_>>());
    }
}

#[test]
fn an_argument_that_moves_to_a_shorter_buffer_is_checked_against_that() {
    let test = Test::new("x = call @get(input, i) \n y = add.i32 x, 1 \n call @put(out, i, y) \n return");
    let mut launch = test.launch(2, [64, 1, 1], 0);
    test.agreed(&launch).unwrap();
    let [enough, short] = [("enough", 512), ("short", 508)]
        .map(|(name, bytes)| test.memory.allocate(name, bytes, Placement::default()).unwrap());
    launch.args[0] = enough.address();
    assert_eq!(test.agreed(&launch).unwrap()[..128], [1; 128]);
    launch.args[0] = short.address();
    assert!(test.fault(&launch).contains("short"));
}

#[test]
fn the_cache_serves_only_the_same_module_and_launch_and_keeps_the_calls_to_a_fault() {
    let body = |term| format!("x = call @get(input, i) \n y = add.i32 x, {term} \n call @put(out, i, y) \n return");
    let (test, folder) = (Test::new(&body("n")), tempfile::tempdir().unwrap());
    let load = |term| {
        let instance = Instance::new(Arc::new(module("", &body(term))), &test.memory).unwrap();
        CpuProgram::new(Arc::new(instance), Compiler::new(Some(Cache::new(folder.path().into(), u64::MAX))).unwrap())
    };
    for launch in [test.launch(2, [64, 1, 1], 5), test.launch(65, [64, 1, 1], 5)] {
        let expected = test.run(&test.interpreter, &launch);
        for is_cached in [false, true] {
            let program = load("n");
            assert_eq!(program.is_compiled(&launch), is_cached);
            assert_eq!(test.run(&program, &launch), expected);
        }
        assert!(!load("5").is_compiled(&launch));
    }
    assert!(!load("n").is_compiled(&test.launch(2, [64, 1, 1], 6)));
}
