//! Threads that cannot tell run in another order, or in other vectors, than their subgroups would.

use crosswarp_runtime::{Launch, Program};

use crate::{ROW_WALK, Test, WORDS, describe, module};

#[test]
fn the_vectors_of_a_grid_stride_loop_interleave() {
    let test = Test::new(
        "groups = grid_size.x
        stride = mul.i32 groups, size
        jump head(i, 0)
    head(j: i32, sum: i32):
        more = lt_s.i32 j, n
        branch more, body, done
    body:
        x = call @get(input, j)
        total = add.i32 sum, x
        call @put(out, j, total)
        next = add.i32 j, stride
        jump head(next, total)
    done:
        return",
    );
    assert!(test.text([32, 1, 1]).contains("llvm.memset"), "there are no rounds");
    for (groups, threads) in [(3, 32), (70, 4), (5, 50)] {
        test.passes(groups, threads, WORDS as i32 - 7);
    }
    assert!(test.fault(&test.launch(3, [32, 1, 1], WORDS as i32 + 1)).contains("input"));
}

#[test]
fn vectors_lie_along_the_axis_that_memory_does() {
    let test = Test::new(
        "x = thread_id.x
        y = thread_id.y
        gy = group_id.y
        left = mul.i32 group, 8
        top = mul.i32 gy, 16
        row = add.i32 left, x
        column = add.i32 top, y
        start = mul.i32 row, 100
        index = add.i32 start, column
        shifted = add.i32 index, n
        value = call @get(input, shifted)
        marked = xor.i32 value, thread
        call @put(out, index, marked)
        return",
    );
    assert!(!test.text([8, 16, 1]).contains("llvm.masked.gather"));
    let launch = |n| Launch { grid: [3, 2, 1], ..test.launch(1, [8, 16, 1], n) };
    test.agreed(&launch(5)).unwrap();
    // Only the last thread of the last group is outside.
    assert!(test.fault(&launch(WORDS as i32 - 2331)).contains("input"));
}

fn exchange_in_a_tile(between: &str) -> String {
    format!(
        "x = thread_id.x
        y = thread_id.y
        start = mul.i32 y, 20
        cell = add.i32 start, x
        offset = shl.i32 cell, 2
        tile = address @tile
        own = add.i32 tile, offset
        value = call @get(input, thread)
        store.shared.i32 own, value
        {between}
        mirrored = sub.i32 152, offset
        other = add.i32 tile, mirrored
        found = load.shared.i32 other
        call @put(out, thread, found)
        return"
    )
}

#[test]
fn rows_that_share_only_across_barriers_get_lanes_of_their_own() {
    let [apart, tied] = ["barrier", ""].map(|between| Test::new(&exchange_in_a_tile(between)));
    assert!(!apart.text([19, 2, 1]).contains("llvm.x86") && !apart.text([19, 2, 1]).contains("llvm.masked.gather"));
    apart.agreed(&apart.launch(1, [19, 2, 1], 0)).unwrap();
    assert!(tied.text([19, 2, 1]).contains("llvm.masked.gather"));
    assert_eq!(describe(apart.cpu.instance().module(), [3, 2, 1]).lanes, 8);
}

#[test]
fn a_wave_of_gathers_runs_one_thread_at_a_time_and_still_reads_before_it_writes() {
    let wave = |body: &str| module("subgroup 64 padded lock_step", body);
    let in_place = ROW_WALK.replace(
        "call @put(out, i, total)",
        "next_cell = add.i32 i, 1 \n small = and.i32 total, 511 \n call @put(input, next_cell, small)",
    );
    assert_eq!(describe(&wave(&in_place), [64, 1, 1]).lanes, 1);
    let inputs_after = |on_cpu: bool| {
        let test = Test::of(wave(&in_place));
        test.run(if on_cpu { &test.cpu } else { &test.interpreter }, &test.launch(1, [64, 1, 1], 9)).unwrap();
        let mut bytes = vec![0; 400];
        test.input.read(0, &mut bytes).unwrap();
        bytes
    };
    assert_eq!(inputs_after(true), inputs_after(false));

    let rereads = ROW_WALK.replace("next = add", "call @put(out, j, total) \n next = add");
    assert_eq!(describe(&wave(&rereads), [64, 1, 1]).lanes, 64);
}

#[test]
fn a_vector_is_one_row_if_the_distance_between_rows_is_unknown() {
    let copy = |pitch: &str| {
        let body = format!(
            "x = thread_id.x \n y = thread_id.y \n start = mul.i32 y, {pitch} \n index = add.i32 start, x
            value = call @get(input, index) \n call @put(out, index, value) \n return"
        );
        module("", &body)
    };
    assert_eq!(["n", "100"].map(|pitch| describe(&copy(pitch), [16, 16, 1]).lanes), [16, 32]);
}
