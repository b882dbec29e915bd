//! Services, and grids launched from the device.

use std::sync::Arc;

use crosswarp_runtime::{FaultKind, limits};
use parking_lot::Mutex;

use crate::Test;

#[test]
fn lanes_print_in_order_from_their_own_memory() {
    let text = r#"constant @format size 8 align 1 = "%d:%s "
    shared @name size 4 align 4
    kernel @k(out: pointer) {
        slot values size 16 align 8
        t = thread_index
        name = address @name
        store.shared.i32 name, 0x6968
        string = to_generic.shared name
        first = address values
        second = add.i32 first, 8
        store.private.i32 first, t
        store.private.i64 second, string
        format = address @format
        generic = to_generic.private first
        used = service.print format, generic
        call @put(out, t, used)
        return
    }"#;
    let (mut test, printed) = (Test::new(text, 1, 3), Arc::new(Mutex::new(Vec::new())));
    let sink = Arc::clone(&printed);
    test.settings.print = Arc::new(move |text| sink.lock().extend_from_slice(text));
    assert_eq!(test.run(), [2; 3]);
    assert_eq!(*printed.lock(), b"0:hi 1:hi 2:hi ");
}

#[test]
fn a_group_sees_what_its_awaited_children_wrote() {
    let text = "kernel @parent(out: pointer) {
        group = group_id.x
        wide = zero_extend.i32.i64 group
        offset = shl.i64 wide, 2
        own = add.i64 out, offset
        child = address @child
        arguments = service.argument_buffer 24
        store.global.i8 arguments, 3
        second = add.i64 arguments, 4
        store.global.i32.x2 second, 0, 5
        third = add.i64 arguments, 16
        store.global.i64 third, own
        launched = service.launch child, arguments, 10, 2, 1, 40, 1, 1, 0
        awaited = service.await_launches
        sum = load.global.i32 own
        codes = add.i32 launched, awaited
        doubled = add.i32 sum, sum
        result = add.i32 doubled, codes
        store.global.i32 own, result
        return
    }
    kernel @child(small: i8, pair: bytes size 8 align 4, sum: pointer) {
        a = zero_extend.i8.i32 small
        unused, b = load.global.i32.x2 pair
        product = mul.i32 a, b
        old = atomic.add.global.i32.relaxed sum, product
        return
    }";
    assert_eq!(Test::new(text, 7, 1).run(), [2 * 800 * 15; 7]);
    assert_eq!(Test::new(&text.replace("10, 2, 1", "0, 2, 1"), 1, 1).run(), [9], "CUDA's invalid configuration");
}

#[test]
fn launches_nest_up_to_the_limit() {
    let nested = |levels: u32, wait: &str| {
        let text = format!(
            "kernel @k(out: pointer) {{
                level = atomic.add.global.i32.relaxed out, 1
                deeper = lt_u.i32 level, {levels}
                branch deeper, launch, end
            launch:
                arguments = service.argument_buffer 8
                store.global.i64 arguments, out
                self = address @k
                code = service.launch self, arguments, 1, 1, 1, 1, 1, 1, 0
                {wait}
                jump end
            end:
                return
            }}"
        );
        Test::new(&text, 1, 1)
    };
    for (wait, limit) in [("", limits::LAUNCH_NESTING), ("awaited = service.await_launches", limits::LAUNCH_DEPTH)] {
        assert_eq!(nested(limit, wait).run(), [limit + 1]);
        assert!(matches!(nested(limit + 1, wait).fault().kind, FaultKind::Limit(_)));
    }
}
