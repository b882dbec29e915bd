//! The bounds of the heap's blocks, which outlast the pointers that one grid has seen.

use crosswarp_interp::Lanes;
use crosswarp_runtime::Heap;

use super::Tracker;
use super::objects::{Name, Object};
use crate::Shadow;
use crate::accesses::Accesses;

impl Tracker<'_> {
    /// Reports the lanes that are in the heap, but in no block that is in use.
    #[inline]
    pub(super) fn outside_blocks(&mut self, shadow: &Shadow, accesses: &Accesses<'_>, lanes: Lanes) -> Lanes {
        if shadow.heap.is_empty() {
            return Lanes::NONE;
        }
        lanes.filter(|lane| {
            let address = accesses.address(lane);
            let Some((&start, block)) = shadow.heap.range(..=address).next_back() else { return false };
            let object = Object { name: Name::Block(0), start, size: block.size };
            let is_outside = (block.is_freed || !object.holds(address, accesses.access.bytes()))
                && self.objects.is_in(Heap::NAME, address);
            if is_outside {
                self.report_stray(accesses, lane, object, block.is_freed);
            }
            is_outside
        })
    }
}
