//! The answers for small loops.

#![cfg(test)]

use crosswarp_analysis::waiting::{Writers, function_polls, spin_loads, unmarked_waits, waiting_edges};
use crosswarp_analysis::{Cfg, Counter, Dominators, LoopBody, Loops};
use crosswarp_ir::{Function, parse};

/// A loop that runs `body`, which defines `next` unless that is `i + 1`, and repeats while `again` holds.
fn looping(body: &str) -> Function {
    let step = if body.contains("next =") { "" } else { "next = add.i32 i, 1; " };
    let text = format!(
        "fn @f(p: i64, s: i32, n: i32) {{; jump loop(n); loop(i: i32):; {step}{body}; branch again, loop(next), done; \
        done:; return; }}"
    );
    parse("loop", &text.replace("; ", "\n")).unwrap().functions.into_iter().next().unwrap().1
}

#[test]
fn a_loop_waits_if_it_polls_and_its_exit_depends_on_memory() {
    for (body, waits) in [
        ("x = load.global.i32.volatile p; again = eq.i32 x, 0", true),
        ("x = atomic.exchange.shared.i32.acquire s, 1; again = ne.i32 x, 0", true),
        ("x = load.global.i32 p; fence.sequential.device; again = eq.i32 x, 0", true),
        ("x = load.shared.i32 s; spin_hint.group; again = eq.i32 x, 0", true),
        ("x = load.shared.i32 s; fence.relaxed.group; again = eq.i32 x, 0", true),
        ("x = load.global.i32 p; again = eq.i32 x, 0", false),
        ("x = load.global.i32.volatile p; store.shared.i32 s, x; again = lt_u.i32 i, 9", false),
        ("unused = atomic.add.global.i32.relaxed p, 1; x = load.shared.i32 s; again = eq.i32 x, 0", false),
        (
            "new = mul.i32 i, 3; next = atomic.compare_exchange.global.i32.relaxed p, i, new; again = ne.i32 next, i",
            false,
        ),
    ] {
        assert_eq!(!waiting_edges(&looping(body)).is_empty(), waits, "{body}");
    }
}

#[test]
fn only_global_memory_shows_writers_outside_the_group() {
    for (poll, is_outside) in [
        ("x = load.generic.i32.acquire p", true),
        ("x = load.shared.i32.volatile s", false),
        ("x = load.global.i32 p; spin_hint.group", false),
        ("x = load.global.i32 p; spin_hint.device", true),
    ] {
        let function = looping(&format!("{poll}; again = eq.i32 x, 0"));
        assert!(function_polls(&function, Writers::Anyone), "{poll}");
        assert_eq!(function_polls(&function, Writers::OutsideGroup), is_outside, "{poll}");
    }
}

#[test]
fn plain_loads_poll_in_machine_code_unless_the_loop_runs_out() {
    for (body, waits, is_hoistable) in [
        ("x = load.shared.i32 s; again = eq.i32 x, 0", true, true),
        ("x = load.shared.i32 s; barrier; again = eq.i32 x, 0", true, false),
        ("x = load.shared.i32 s; clear = eq.i32 x, 0; more = lt_u.i32 i, 9; again = and.i1 clear, more", true, true),
        ("x = load.shared.i32 i; again = ne.i32 x, 0", false, false),
        ("x = load.shared.i32 s; store.shared.i32 i, x; again = lt_u.i32 i, 9", false, false),
    ] {
        let function = looping(body);
        assert_eq!(!unmarked_waits(&function).is_empty(), waits, "{body}");
        assert_eq!(spin_loads(&function).iter().any(|load| load.is_hoistable), is_hoistable, "{body}");
    }
}

#[test]
fn a_loop_runs_out_if_it_steps_towards_a_limit() {
    for (body, runs_out, step) in [
        ("again = lt_u.i32 next, s", true, Some(1)),
        ("next = add.i32 i, -4; again = lt_s.i32 s, next", true, Some(-4)),
        ("next = add.i32 s, i; again = lt_u.i32 next, 99", true, None),
        ("next = shr_u.i32 i, 1; again = ne.i32 next, 0", true, None),
        ("next = add.i32 i, 0; again = lt_u.i32 next, s", false, None),
        ("next = load.shared.i32 s; again = lt_u.i32 next, 9", false, None),
        ("x = load.shared.i32 s; a = eq.i32 x, 0; b = lt_u.i32 i, 9; again = and.i1 a, b", true, None),
        ("x = load.shared.i32 s; a = eq.i32 x, 0; b = lt_u.i32 i, 9; again = or.i1 a, b", false, None),
    ] {
        let function = looping(body);
        let loops = Loops::of(&function);
        let blocks = loops.blocks(loops.loops.keys().next().unwrap());
        let dominators = Dominators::new(&Cfg::new(&function));
        assert_eq!(LoopBody::new(&function, blocks).runs_out(&dominators), runs_out, "{body}");
        assert_eq!(Counter::of(&function, blocks).map(|counter| counter.step), step, "{body}");
    }
}
