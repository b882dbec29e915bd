//! Splits one access into several, of which each thread makes one.
//!
//! ```text
//! x = load.generic p               =>    a = load.shared low(p) if in_window
//!                                        b = load.global p if !in_window
//!                                        x = select in_window, a, b
//! ```
//!
//! The conditions exclude each other and cover every address, so the same access happens, or faults. A window that the
//! kernel never forms an address in is left out: such an address is then a global one outside every buffer.

use crosswarp_ir::{Builder, Function, InstData, OrBug, Space, Type, Value, Values};

use crate::resolve_spaces::reachable_windows;
use crate::{Pass, Pipeline};

/// Replaces each generic access of a [flattened](crate::flatten) kernel by a predicated access to every space that
/// it may fall in.
pub fn split_generic(function: &mut Function) {
    Pipeline::run(Pass::SplitGeneric, function, run);
}

fn run(function: &mut Function) {
    let windows = reachable_windows(function);
    function.expand(|b, inst| {
        let address = inst.memory().filter(|memory| memory.access.space == Space::Generic)?.address;
        let [offset, high] = b.halves(address);
        let in_window = |space: Space| Case { condition: b.eq(high, space.window() >> 32), space, address: offset };
        let mut cases: Vec<Case> = windows.iter().copied().map(in_window).collect();
        let condition = cases.iter().fold(b.constant(Type::I1, 1), |rest, case| b.and(b.not(case.condition), rest));
        cases.push(Case { condition, space: Space::Global, address });
        Some(split(b, inst, &cases))
    });
}

pub(crate) struct Case {
    pub(crate) condition: Value,
    pub(crate) space: Space,
    pub(crate) address: Value,
}

/// Repeats the access `inst` for each case, exactly one of which must hold, and gives its results.
pub(crate) fn split(b: &Builder<'_>, inst: &InstData, cases: &[Case]) -> Values {
    let predicate = inst.predicate().or_bug("an access has a predicate");
    let mut results = Values::new();
    for case in cases {
        let mut part = inst.clone();
        part.set_predicate(b.and(case.condition, predicate));
        part.set_address(case.space, case.address);
        let mut own = b.emit_like(&part);
        own.iter_mut().zip(results).for_each(|(own, other)| *own = b.select(case.condition, *own, other));
        results = own;
    }
    results
}
