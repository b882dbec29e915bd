//! Threads that wait for each other.

use crosswarp_ir::Trap;
use crosswarp_runtime::{Error, FaultKind};

use crate::{Test, module};

/// Each thread adds to a counter under one lock, and ends at once.
pub const LOCK: &str = "
    jump try
try:
    old = atomic.compare_exchange.global.i32.acquire out, 0, 1
    taken = ne.i32 old, 0
    branch taken, try, locked
locked:
    count = call @get(out, 1)
    more = add.i32 count, 1
    call @put(out, 1, more)
    ignored = atomic.exchange.global.i32.release out, 0
    return";

#[test]
fn lanes_take_turns_at_a_lock() {
    for size in [1, 32, 64] {
        assert_eq!(Test::of(module(&format!("subgroup {size}"), LOCK)).passes(3, 100, 0)[..2], [0, 300]);
    }
}

#[test]
fn a_group_waits_for_later_ones_on_one_core() {
    let test = Test::new(
        "ignored = atomic.add.global.i32.relaxed out, 1
        jump poll
    poll:
        arrived = load.global.i32.acquire out
        early = lt_u.i32 arrived, n
        branch early, poll, done
    done:
        to = add.i32 i, 1
        call @put(out, to, arrived)
        return",
    );
    assert_eq!(test.passes(20, 64, 1280)[..1281], [1280; 1281]);
}

#[test]
fn barriers_that_never_complete_are_a_deadlock() {
    // The halves of the group wait at different barriers: whole subgroups in one case, lanes in the other.
    for split in ["half = lt_u.i32 thread, 32", "half = truncate.i32.i1 thread"] {
        let test = Test::new(&format!(
            "{split} \n branch half, a, b \n a: \n barrier \n return \n b: \n votes = barrier_wait 1, 64, true \n return"
        ));
        let outcome = test.run(&test.cpu, &test.launch(1, [64, 1, 1], 0));
        assert!(
            matches!(outcome, Err(Error::Fault(fault)) if matches!(fault.kind, FaultKind::Trap(Trap::Deadlock, _)))
        );
    }
}

#[test]
fn polling_shared_memory_that_nobody_writes_is_a_deadlock() {
    let test = Test::new(
        "store.shared.i32 0, 0
        barrier
        jump poll
    poll:
        flag = load.shared.i32.volatile 0
        clear = eq.i32 flag, 0
        branch clear, poll, done
    done:
        return",
    );
    let launch = crosswarp_runtime::Launch { shared_bytes: 4, ..test.launch(2, [64, 1, 1], 0) };
    let outcome = test.run(&test.cpu, &launch);
    assert!(matches!(outcome, Err(Error::Fault(fault)) if matches!(fault.kind, FaultKind::Trap(Trap::Deadlock, _))));
}

#[test]
fn values_live_through_a_lock_between_two_barriers() {
    let locked = LOCK.replace("return", "barrier \n total = call @get(out, 1) \n y = add.i32 x, total");
    let test = Test::new(&format!(
        "x = call @get(input, i) \n barrier {locked} \n to = add.i32 i, 2 \n call @put(out, to, y) \n return"
    ));
    let expected = (0..100).map(|word| word * 7919 % 1000 + 100);
    assert_eq!(test.passes(1, 100, 0)[2..102], expected.collect::<Vec<_>>());
}
