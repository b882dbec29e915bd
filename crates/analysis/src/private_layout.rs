//! Where the slots of a function without calls lie in a thread's private memory.

use crosswarp_ir::{Function, Op, OrBug, SecondaryMap, Slot};

/// The slots lie in the order of their first use, each from the start of a word. Unused ones get no room.
pub struct PrivateLayout {
    offsets: SecondaryMap<Slot, Option<u64>>,
    /// May be more than [a thread has](crosswarp_ir::Space::PRIVATE_BYTES).
    pub bytes: u64,
    pub align: u32,
}

impl PrivateLayout {
    const WORD: u32 = 4;

    pub fn of(function: &Function) -> Self {
        let mut layout = Self { offsets: SecondaryMap::new(), bytes: 0, align: Self::WORD };
        for inst in function.instructions() {
            if let Op::SlotAddress(slot) = inst.op
                && layout.offsets[slot].is_none()
            {
                let data = &function.slots[slot];
                let offset = layout.bytes.next_multiple_of(data.align.max(Self::WORD).into());
                layout.offsets[slot] = Some(offset);
                (layout.bytes, layout.align) = (offset + u64::from(data.size), layout.align.max(data.align));
            }
        }
        layout
    }

    pub fn offset(&self, slot: Slot) -> u64 {
        self.offsets[slot].or_bug("a slot has no place in private memory")
    }
}
