use std::time::Duration;

use crosswarp_ir::{Diagnostic, Trap};
use crosswarp_runtime::{Direction, Error, FaultKind, Place};

use crate::Test;

fn kind_of(body: &str) -> FaultKind {
    let text = format!(
        "shared @tile size 16 align 4
        constant @fixed size 4 align 4
        kernel @k(out: pointer) {{
            slot own size 8 align 4
            mine = address own
            tile = address @tile
            fixed = address @fixed
            put = address @put
            {body}
            return
        }}
        fn @endless(n: i32) {{
            call @endless(n)
            return
        }}
        fn @greedy() {{
            slot big size 600000 align 1
            return
        }}"
    );
    Test::new(&text, 2, 40).fault().kind
}

#[test]
fn a_fault_names_the_kernel_line_thread_and_buffer_and_the_device_goes_on() {
    let text = "source file0 \"k.cu\"
    kernel @shift(out: pointer) {
        t = thread_index
        next = add.i32 t, 3
        call @put(out, next, t) [file0:12]
        return
    }";
    let mut test = Test::new(text, 1, 40);
    let Diagnostic { message, excerpts, notes, .. } = test.fault().diagnostic();
    assert_eq!(message, "kernel `shift` faulted: out-of-bounds write of 4 bytes");
    assert_eq!((excerpts[0].file.as_str(), excerpts[0].line), ("k.cu", 12));
    assert_eq!(notes[0], "in thread (37, 0, 0) of group (0, 0, 0)");
    assert_eq!(notes[1], "the address is at offset 160 of `out`, which has 160 bytes");
    test.launch.block[0] = 37;
    assert_eq!(test.run()[39], 36);
}

#[test]
fn bad_accesses_fault_in_every_space() {
    let is_outside = |body| matches!(kind_of(body), FaultKind::OutOfBounds { direction: Direction::Read, .. });
    assert!(is_outside("x = load.global.i32 0"));
    assert!(is_outside("x = load.generic.i64 -8"));
    assert!(is_outside("at = sub.i64 out, 4\nx = load.global.i32 at"));
    assert!(is_outside("x, y = load.global.i32.x2 fixed"));
    assert!(is_outside("at = add.i32 tile, 12\nx, y = load.shared.i32.x2 at"));
    assert!(is_outside("at = add.i32 mine, 8\nx = load.private.i8 at"));
    assert!(is_outside("x = load.private.i8 0"));
    assert!(is_outside("at = to_generic.shared tile\nx = load.global.i32 at"));
    assert!(matches!(kind_of("store.global.i32 fixed, 1"), FaultKind::ReadOnly { .. }));
    assert!(matches!(kind_of("at = add.i64 out, 4\nx = load.global.i64 at"), FaultKind::Misaligned { align: 8, .. }));
}

#[test]
fn a_shared_fault_names_the_variable() {
    let text = "shared @tile size 16 align 4
    kernel @k(out: pointer) {
        t = thread_index
        tile = address @tile
        at = add.i32 tile, t
        store.shared.i8 at, 1
        return
    }";
    let fault = Test::new(text, 1, 32).fault();
    assert_eq!(fault.thread, [16, 0, 0]);
    assert_eq!(fault.place, Some(Place::Shared { size: 16, offset: 16, variable: Some(("tile".to_owned(), 16)) }));
}

#[test]
fn traps_and_bad_calls_fault() {
    assert_eq!(kind_of("trap.abort 7"), FaultKind::Trap(Trap::Abort, 7));
    assert_eq!(kind_of("call @endless(0)"), FaultKind::Trap(Trap::StackOverflow, 0));
    assert_eq!(kind_of("call @greedy()"), FaultKind::Trap(Trap::StackOverflow, 0));
    assert_eq!(kind_of("at = or.i64 5, 0\ncall_indirect at()"), FaultKind::Trap(Trap::BadCodeAddress, 5));
    assert!(matches!(kind_of("call_indirect put(i32 1)"), FaultKind::Trap(Trap::BadCodeAddress, _)));
}

const ENDLESS: &str = "kernel @k(out: pointer) {
    group = group_id.x
    fails = eq.i32 group, 2
    trap.abort 1 if fails
    jump again
again:
    jump again
}";

#[test]
fn an_endless_kernel_is_stopped_by_a_timeout_a_cancellation_or_another_groups_fault() {
    let mut test = Test::new(ENDLESS, 2, 64);
    test.settings.timeout = Some(Duration::from_millis(20));
    assert!(matches!(test.try_run(), Err(Error::TimedOut { .. })));

    test.settings.timeout = None;
    std::thread::scope(|scope| {
        let running = scope.spawn(|| test.try_run());
        while test.settings.control.progress().groups == 0 {
            std::thread::yield_now();
        }
        test.settings.control.cancel();
        assert_eq!(running.join().unwrap(), Err(Error::Cancelled));
    });

    assert_eq!(Test::new(ENDLESS, 3, 64).fault().group, [2, 0, 0]);
}
