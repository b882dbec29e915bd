//! The WRAM heap, which only grows until it is reset.

use crosswarp_ir::{Mark, Order, Trap, Type, Value};

use super::{ALLOCATORS, Routine, boxed};
use crate::memory::WRAM_BYTES;
use crate::tasklet::Tasklet;

pub fn find(name: &str) -> Option<Routine> {
    let [locked, unlocked, aligned] = ALLOCATORS;
    match name {
        "mem_reset" => boxed(|t| {
            t.issue(5);
            t.store_ordered(Order::Release, t.word(t.machine.wram.heap_pointer), t.heap_start());
            t.give(t.heap_start());
        }),
        _ if name == locked || name == unlocked => boxed(|t| t.allocate(t.word(8))),
        _ if name == aligned => boxed(|t| t.allocate(t.argument(Type::I32, 1))),
        _ => None,
    }
}

impl Tasklet<'_> {
    fn allocate(&self, align: Value) {
        self.issue(16);
        let bytes = self.argument(Type::I32, 0);
        let block_at =
            |end| self.and(self.add(self.max_u(end, self.heap_start()), self.sub(align, 1)), self.neg(align));
        let end = self.replace(Type::I32, self.word(self.machine.wram.heap_pointer), |end| {
            let block = block_at(end);
            let room = self.sub(self.word(WRAM_BYTES), self.min_u(block, WRAM_BYTES));
            self.fail(Trap::HeapFull, self.gt_u(bytes, room), bytes);
            self.add(block, bytes)
        });
        let block = block_at(end);
        self.give(self.mark(Mark::Allocated, &[block, bytes])[0]);
    }
}
