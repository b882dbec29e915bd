//! Each kind of fast path must refuse what the interpreter refuses, and blame the same thread.

use std::sync::Arc;
use std::time::Duration;

use crosswarp_runtime::Error;

use crate::{ROW_WALK, Test, WORDS};

#[test]
fn a_batch_of_loads_faults_at_the_first_element_outside() {
    let test = Test::new(
        "ahead = add.i32 i, n
        a = call @get(input, i)
        b = call @get(input, ahead)
        sum = add.i32 a, b
        call @put(out, i, sum)
        return",
    );
    test.passes(32, 64, 2048);
    assert!(test.fault(&test.launch(32, [64, 1, 1], 2049)).contains("thread (63, 0, 0) of group (31, 0, 0)"));
    assert!(test.fault(&test.launch(32, [64, 1, 1], -1)).contains("offset -4 of `input`"));
}

#[test]
fn a_store_faults_and_the_next_launch_runs() {
    let test = Test::new("to = add.i32 i, n \n call @put(out, to, 1) \n return");
    assert!(test.fault(&test.launch(64, [64, 1, 1], 1)).contains("out-of-bounds write"));
    assert_eq!(test.passes(64, 64, 0), vec![1; WORDS as usize]);
}

#[test]
fn a_gather_and_a_scatter_fault() {
    for access in ["x = call @get(out, to) \n call @put(out, i, x)", "call @put(out, to, 1)"] {
        let test = Test::new(&format!("index = call @get(input, i) \n to = add.i32 index, n \n {access} \n return"));
        for n in [3100, -2] {
            assert!(test.fault(&test.launch(8, [64, 1, 1], n)).contains("out-of-bounds"));
        }
    }
}

#[test]
fn a_stream_faults_in_the_iteration_that_leaves_its_buffer() {
    let test = Test::new(ROW_WALK);
    test.passes(1, 2, 3000);
    assert!(test.fault(&test.launch(1, [1, 1, 1], 5000)).contains("offset 16384 of `input`"));
}

#[test]
fn a_misaligned_vector_faults() {
    let test = Test::new(
        "skew = zero_extend.i32.i64 n
        base = add.i64 input, skew
        x = call @get(base, i)
        call @put(out, i, x)
        return",
    );
    for n in [0, 4, 8, 12] {
        test.passes(2, 64, n);
    }
    assert!(test.fault(&test.launch(2, [64, 1, 1], 2)).contains("misaligned"));
}

#[test]
fn only_active_lanes_fault_in_shared_memory() {
    let test = Test::new(
        "tile = address @tile
        offset = shl.i32 thread, 2
        shifted = add.i32 offset, 1000
        at = add.i32 tile, shifted
        active = lt_u.i32 thread, n
        store.shared.i32 at, thread if active
        call @put(out, i, 1)
        return",
    );
    test.passes(2, 64, 6);
    assert!(test.fault(&test.launch(2, [64, 1, 1], 7)).contains("thread (6, 0, 0)"));
}

#[test]
fn a_thread_in_a_padded_row_is_named_by_its_own_id() {
    let test = Test::new("to = add.i32 thread, n \n call @put(out, to, 1) \n return");
    assert!(test.fault(&test.launch(1, [24, 3, 1], WORDS as i32 - 50)).contains("thread (2, 2, 0)"));
}

#[test]
fn a_freed_buffer_is_forgotten() {
    let test = Test::new("x = call @get(input, i) \n call @put(out, i, x) \n return");
    let passing = test.memory.allocate("passing", 256, Default::default()).unwrap();
    let mut launch = test.launch(1, [64, 1, 1], 0);
    launch.args[0] = passing.address();
    test.agreed(&launch).unwrap();
    drop(passing);
    assert!(test.fault(&launch).contains("out-of-bounds read"));
}

#[test]
fn an_endless_loop_is_stopped() {
    let mut test = Test::new("jump again \n again: \n call @put(out, i, i) \n jump again");
    test.settings.timeout = Some(Duration::from_millis(50));
    assert!(matches!(test.run(&test.cpu, &test.launch(4, [64, 1, 1], 0)), Err(Error::TimedOut { .. })));
}

#[test]
fn a_panic_in_a_call_to_the_host_is_an_internal_error_and_the_next_launch_runs() {
    let mut test = Test::new(
        "format = call @at(out, 0)
        call @put(out, 0, 120)
        printed = service.print format, 0
        return",
    );
    let launch = test.launch(1, [32, 1, 1], 0);
    test.settings.print = Arc::new(|_| panic!("the sink is broken"));
    let Err(Error::Refused(error)) = test.run(&test.cpu, &launch) else { panic!("the launch should fail") };
    assert!(error.is_internal && error.message.ends_with("kernel `test`: the sink is broken"), "{error}");
    test.settings.print = Arc::new(|text| assert_eq!(text, b"x"));
    test.run(&test.cpu, &launch).unwrap();
}
