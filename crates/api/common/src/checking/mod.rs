//! Checking a whole program: its launches, and what it does to memory around them.
//!
//! Each function here does nothing unless the program runs under the checker.

mod caller;
pub(crate) mod exit;
pub(crate) mod guard;
pub mod order;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use crosswarp::check::{Footprint, Kind, Suppressions, Surroundings};
use crosswarp::{Call, Checker, Finding, Result, RunOptions};
use crosswarp_stand_ins::CHECK_VARIABLE;
use parking_lot::Mutex;

pub use self::caller::{Caller, object_at};
pub(crate) use self::guard::page_bytes;
use crate::memory::{self, Block};
use crate::messages::show;
use crate::tally;

/// Has the text of the user's suppressions.
pub const SUPPRESS_VARIABLE: &str = "CROSSWARP_SUPPRESS";
/// Has launches go on after an access out of bounds, unless it is empty.
pub const KEEP_GOING_VARIABLE: &str = "CROSSWARP_KEEP_GOING";

static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new().keeping_going(crate::is_set(KEEP_GOING_VARIABLE)));

static LAST_BLOCK_BEFORE_LAUNCH: AtomicU64 = AtomicU64::new(0);

/// Whether launches run under the checker.
pub fn is_checking() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| crate::is_set(CHECK_VARIABLE));
    *IS_ON
}

pub(crate) fn finding_count() -> usize {
    if is_checking() { CHECKER.findings().len() } else { 0 }
}

pub(crate) fn run(
    call: &Call,
    options: RunOptions,
    mut surroundings: Surroundings,
    caller: Option<Caller>,
) -> Result<()> {
    let (_lifted, kernel) = (guard::lift(), call.kernel().info().name());
    let name = format!("kernel `{}`", crosswarp::as_written(kernel));
    LAST_BLOCK_BEFORE_LAUNCH.store(Block::last_id(), Ordering::Relaxed);
    let work = order::Work::begin(&name);
    (surroundings.rivals, surroundings.footprint) = (work.rivals(), work.footprint().map(Mutex::new));
    let surroundings = Arc::new(surroundings);
    let outcome = call.run_with(&options.with_checker(&CHECKER.within(&surroundings)));
    CHECKER.add(
        outcome
            .as_ref()
            .err()
            .and_then(|error| error.fault())
            .map(Finding::of_any_fault)
            .filter(|it| it.kind == Kind::Trap),
    );
    publish(caller.or_else(order::caller).as_ref());
    if let Some(footprint) = &surroundings.footprint {
        work.end(std::mem::take(&mut footprint.lock()), &surroundings.rivals);
    }
    outcome.inspect_err(|error| _ = error.fault().is_none().then(|| crate::report(error)))
}

/// Reports what the host has done wrong.
pub(crate) fn find(kind: Kind, subject: &str, message: String, address: Option<u64>, caller: Option<&Caller>) {
    let mut finding = Finding::of_host(kind, subject, message);
    finding.memory = address.and_then(Block::at).zip(address).map(|(block, address)| block.locate(address));
    CHECKER.add([finding]);
    publish(caller);
}

/// Shows and records the findings that are new, all of which the caller's work has made.
fn publish(caller: Option<&Caller>) {
    static SUPPRESSIONS: LazyLock<Suppressions> =
        LazyLock::new(|| std::env::var(SUPPRESS_VARIABLE).ok().and_then(|text| text.parse().ok()).unwrap_or_default());
    static PUBLISHED: Mutex<usize> = Mutex::new(0);
    let mut published = PUBLISHED.lock();
    for mut finding in CHECKER.findings().into_iter().skip(*published) {
        *published += 1;
        if SUPPRESSIONS.cover(&finding) {
            continue;
        }
        let kernel = crosswarp::as_written(&finding.kernel);
        let block = finding.memory.as_ref().and_then(|memory| Block::named(&memory.name));
        let places = [
            ("the host's call is", caller),
            ("the memory was allocated", block.as_ref().and_then(|it| it.caller.as_ref())),
        ];
        finding.notes.extend(
            places.iter().filter_map(|(what, caller)| Some(format!("{what} {}", (*caller)?.describe(&kernel)?))),
        );
        show(finding.diagnostic());
        tally::record_finding(&finding);
    }
}

/// New memory that only the device's work can write.
pub fn follow(range: Range<u64>) {
    is_checking().then(|| CHECKER.shadow().follow(range));
}

/// The end of such memory.
pub fn release(start: u64) {
    is_checking().then(|| CHECKER.shadow().release(start));
}

pub fn wrote(range: Range<u64>) {
    is_checking().then(|| CHECKER.shadow().write(range));
}

pub fn copied(to: u64, from: Range<u64>) {
    if is_checking() {
        CHECKER.shadow().copy(to, from.clone());
        let unwritten = CHECKER.shadow().first_unwritten(from.clone());
        // Programs often fetch more than their kernels wrote, and some time copies of nothing in particular.
        if let Some(address) = unwritten
            && Block::at(to).is_none_or(|block| block.kind == memory::Kind::Pinned)
            && let Some(block) =
                Block::at(address).filter(|block| block.id <= LAST_BLOCK_BEFORE_LAUNCH.load(Ordering::Relaxed))
        {
            used("a copy to the host", from);
            crate::say_once(format_args!(
                "note: the host fetches bytes of {} that nothing has written",
                block.locate(address).name
            ));
        }
    }
}

/// Work other than a kernel depends on these bytes.
pub fn used(work: &str, range: Range<u64>) {
    let block = Block::at(range.start).filter(|_| is_checking() && !range.is_empty());
    if block.is_some_and(|block| CHECKER.shadow().is_all_unwritten(block.range())) {
        let message = format!("{work} reads an allocation that nothing has written");
        find(Kind::Uninitialized, "host", message, Some(range.start), order::caller().as_ref());
    }
}

pub(crate) fn add_block(block: &Block) {
    if is_checking() {
        order::forget(block.range());
        if block.kind == memory::Kind::Device {
            follow(block.range());
            guard::add(block.range());
            exit::report_at_exit();
        }
    }
}

pub(crate) fn remove_block(block: &Block) {
    if is_checking() {
        release(block.range().start);
        guard::remove(block.range());
    }
}

/// A client reaches the device's memory from the host, and has just written these bytes.
pub fn client_wrote(range: Range<u64>) {
    is_checking().then(guard::disable);
    wrote(range);
}

/// Lets `access` reach the device's memory, as part of a stream's work or for a library's call.
pub fn touch<T>(
    name: &str,
    reads: impl IntoIterator<Item = Range<u64>>,
    writes: impl IntoIterator<Item = Range<u64>>,
    access: impl FnOnce() -> T,
) -> T {
    if !is_checking() {
        return access();
    }
    let (_lifted, work) = (guard::lift(), order::Work::begin(name));
    if let Some(mut footprint) = work.footprint() {
        let Footprint { reads: read, writes: written, .. } = &mut footprint;
        reads.into_iter().for_each(|range| read.insert(range));
        writes.into_iter().for_each(|range| written.insert(range));
        work.end(footprint, &[]);
    }
    access()
}
