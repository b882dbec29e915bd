//! Where a vector keeps the values that live across a pause.

use crosswarp_back_lanes::{Homes, Shapes};
use crosswarp_ir::analysis::{Loop, Loops};
use crosswarp_ir::{Function, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pauses::{Pause, Reason};
use super::values::held_as;

/// The result of a loop is saved at each pause that it lives across, if there are no more than this.
const MOST_SAVES: usize = 4;

/// A value is stored where it is defined and loaded where it is used, unless it is rarely saved.
pub struct Frame {
    pub offsets: FxHashMap<Value, usize>,
    /// The values that change more often than the vector pauses. They stay in registers until it does.
    pub rarely_saved: FxHashSet<Value>,
    pub bytes: usize,
}

impl Frame {
    pub fn new(function: &Function, shapes: &Shapes, lanes: u32, pauses: &[Pause]) -> Self {
        let size = |value| held_as(function, shapes, lanes, value).bytes();
        let mut all: Vec<Value> = pauses.iter().flat_map(|pause| &pause.kept).copied().collect();
        // The largest first, so that each is aligned without padding.
        all.sort_unstable_by_key(|&value| (std::cmp::Reverse(size(value)), value));
        all.dedup();
        let mut frame = Self { offsets: FxHashMap::default(), rarely_saved: rarely_saved(function, pauses), bytes: 0 };
        for value in all {
            frame.offsets.insert(value, frame.bytes);
            frame.bytes += size(value);
        }
        frame
    }
}

fn rarely_saved(function: &Function, pauses: &[Pause]) -> FxHashSet<Value> {
    let loops = Loops::of(function);
    let homes = Homes::new(function, loops.order());
    let changing = |pause: &Pause, value| {
        let around = loops.innermost(pause.before);
        homes.of(function, value).is_some_and(|home| around.is_none_or(|inner| loops.contains(inner, home)))
    };
    let seldom = |pause: &&Pause| matches!(pause.reason, Reason::Waiting | Reason::Yield | Reason::Sweeping(2..));
    let between_pauses = pauses
        .iter()
        .filter(seldom)
        .flat_map(|pause| pause.kept.iter().copied().filter(|&value| changing(pause, value)));

    let pausing: FxHashSet<Loop> = pauses.iter().flat_map(|pause| loops.around(pause.before)).collect();
    let in_unbroken_loop = |value| {
        let inner = homes.of(function, value).and_then(|home| loops.innermost(home));
        inner.is_some_and(|inner| !pausing.contains(&inner))
    };
    let saves = pauses.iter().flat_map(|pause| &pause.kept).copied().counts();
    let results = saves.into_iter().filter(|&(value, saves)| saves <= MOST_SAVES && in_unbroken_loop(value));
    between_pauses.chain(results.map(|(value, _)| value)).collect()
}
