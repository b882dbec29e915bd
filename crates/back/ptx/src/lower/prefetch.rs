//! Finds the loads that should ask the cache for whole lines. That is only a hint, so a wrong guess is harmless.

use crosswarp_analysis::{Guesses, Lanes, Shape, Shapes};
use crosswarp_ir::{Axis, EntitySet, Function, Module, Op, Special, Value};

use crate::WARP;

const LINE_BYTES: u32 = 128;

/// The addresses at which a warp's accesses probably lie side by side, and are together as long as a cache line.
pub fn coalesced_addresses(function: &Function, module: &Module) -> EntitySet<Value> {
    let lanes = Lanes::new(WARP);
    // A warp is taken to lie along X.
    let shapes = Shapes::with_rules(function, lanes, &|_, inst| match inst.op {
        Op::Special(Special::ThreadId(Axis::X)) => Some(Shape::thread_index(lanes)),
        Op::Special(Special::ThreadId(_)) => Some(Shape::UNIFORM),
        _ => None,
    });
    let (guesses, mut coalesced) = (Guesses::new(function, module, &shapes), EntitySet::new());
    let accesses = function.instructions().filter_map(|inst| inst.memory());
    for memory in accesses.filter(|memory| memory.access.bytes() * WARP >= LINE_BYTES) {
        let stride = i64::from(memory.access.bytes());
        if guesses.of(memory.address).is_some_and(|it| it.have_stride(stride) || it.have_stride(-stride)) {
            coalesced.insert(memory.address);
        }
    }
    coalesced
}
