//! Code that was specialised for one launch must not serve another.

use crosswarp_runtime::Placement;

use crate::Test;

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
