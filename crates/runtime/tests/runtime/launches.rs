use std::num::NonZeroUsize;
use std::sync::Barrier;

use crosswarp_runtime::{Context, Error, Launch, Memory, Progress, Settings, Workers};
use parking_lot::Mutex;

use crate::{instance, launch, run};

fn on_workers(count: usize) -> Settings {
    Settings { workers: Workers::new(NonZeroUsize::new(count).unwrap()), ..Settings::default() }
}

#[test]
fn wrong_launches_are_refused_with_the_reason() {
    let text = "shared @tile size 16 align 4\nkernel @k(x: i8) max_threads 64 {\np = address @tile\nreturn\n}";
    let instance = instance(text, &Memory::new());
    let good = Launch { args: vec![255], ..launch(1) };
    assert_eq!(good.validate(&instance), Ok(()));
    for (launch, reason) in [
        (Launch { grid: [1, 0, 1], ..good.clone() }, "grid [1, 0, 1] has no groups"),
        (Launch { grid: [1 << 30; 3], ..good.clone() }, "too large"),
        (Launch { block: [0; 3], ..good.clone() }, "has no threads"),
        (Launch { block: [13, 5, 1], ..good.clone() }, "has 65 threads, and the limit is 64"),
        (Launch { block: [u32::MAX; 3], ..good.clone() }, "the limit is 64"),
        (Launch { shared_bytes: 1 << 20, ..good.clone() }, "needs 1048592 bytes of shared memory"),
        (Launch { args: vec![], ..good.clone() }, "arguments"),
        (Launch { args: vec![256], ..good.clone() }, "0x100 does not fit in `x`"),
    ] {
        let message = launch.validate(&instance).unwrap_err().message;
        assert!(message.starts_with("cannot launch kernel `k`") && message.contains(reason), "{message}");
    }
}

#[test]
fn every_worker_takes_part_and_each_group_is_handed_out_once_in_order() {
    let (settings, all_here, taken) = (on_workers(4), Barrier::new(4), Mutex::new(Vec::new()));
    for _ in 0..20 {
        let outcome = run(&Memory::new(), 1000, &settings, |context| {
            context.spread(usize::MAX, 7, &|groups| {
                all_here.wait();
                let own: Vec<u64> = groups.flatten().collect();
                assert!(own.is_sorted());
                taken.lock().extend(own);
                Ok(())
            })?;
            assert_eq!(settings.control.progress(), Progress { groups_done: 1000, groups: 1000 });
            Ok(())
        });
        assert_eq!(outcome, Ok(()));
        let mut taken = std::mem::take(&mut *taken.lock());
        taken.sort_unstable();
        assert!(taken.into_iter().eq(0..1000));
    }
}

#[test]
fn a_launch_does_not_wait_for_helpers_that_another_keeps_busy() {
    let (settings, memory, meeting) = (on_workers(2), Memory::new(), Barrier::new(3));
    let run_on_two = |work: &(dyn Fn() + Sync)| {
        let spread = |context: &Context<'_>| {
            context.spread(2, 1, &|_| {
                work();
                Ok(())
            })
        };
        assert_eq!(run(&memory, 2, &settings, spread), Ok(()));
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            run_on_two(&|| {
                meeting.wait();
                meeting.wait();
            })
        });
        meeting.wait();
        run_on_two(&|| {});
        meeting.wait();
    });
}

#[test]
fn a_cancellation_holds_until_resumed() {
    let (settings, memory) = (on_workers(1), Memory::new());
    let cancelled = run(&memory, 9, &settings, |context| {
        context.spread(1, 1, &|groups| {
            assert_eq!(groups.inspect(|_| settings.control.cancel()).count(), 1);
            Ok(())
        })
    });
    assert_eq!(cancelled, Err(Error::Cancelled));
    assert_eq!(run(&memory, 1, &settings, |_| Ok(())), Err(Error::Cancelled));
    settings.control.resume();
    assert_eq!(run(&memory, 1, &settings, |_| Ok(())), Ok(()));
}

#[test]
fn a_bug_in_one_worker_stops_the_others_with_an_internal_error() {
    let outcome = run(&Memory::new(), 2, &Settings::default(), |context| {
        context.spread(2, 1, &|groups| {
            if groups.next() == Some(0..1) {
                crosswarp_ir::bug!("lost");
            }
            loop {
                context.poll()?;
            }
        })
    });
    let diagnostic = outcome.unwrap_err().diagnostic();
    assert_eq!((diagnostic.is_internal, diagnostic.message.as_str()), (true, "internal error for kernel `k`: lost"));
}
