//! Loads whose index is known to stay within a small table. One bounds check covers all of it, and the lanes then pick
//! their entries from registers.

use crosswarp_analysis::Ranges;
use crosswarp_ir::{Access, Function, Value};

use super::address::{Extension, Term};
use crate::machine::tuning::{LARGEST_TABLE_BYTES, LARGEST_TABLE_ENTRY_BYTES};

pub struct Table {
    /// The one term of the address that differs between lanes, its least value and its scale.
    pub index: Value,
    pub least: i64,
    pub scale: i64,
    /// Whether entries are a multiple of two words apart.
    pub is_paired: bool,
    /// Whole words.
    pub bytes: u64,
}

impl Table {
    pub fn new(function: &Function, ranges: &Ranges, access: Access, term: &Term) -> Option<Self> {
        let scale = u64::try_from(term.scale).ok().filter(|scale| (1..=LARGEST_TABLE_BYTES).contains(scale))?;
        let known = ranges.of(function, term.value);
        let bytes = known.umax.checked_sub(known.umin)?.checked_mul(scale)?.checked_add(access.bytes().into())?;
        let spacing = 1u64 << (known.zeros | known.ones).trailing_ones().min(16);
        // No entry is misaligned if the first is not, and none straddles more words than it fills.
        let unit = u64::from(access.bytes().next_power_of_two().min(4).max(access.align.into()));
        let is_even = (spacing * scale).is_multiple_of(unit) && (known.umin ^ known.ones).is_multiple_of(spacing);
        let is_small = bytes <= LARGEST_TABLE_BYTES
            && access.bytes() <= LARGEST_TABLE_ENTRY_BYTES
            && (known.smin >= 0 || term.extension != Extension::Sign);
        (is_even && is_small && !access.order.communicates()).then(|| Self {
            index: term.value,
            least: known.umin as i64,
            scale: term.scale,
            is_paired: (spacing * scale).is_multiple_of(8),
            bytes: bytes.next_multiple_of(4),
        })
    }

    /// From the sum of the address's other terms to the first entry.
    pub fn offset(&self) -> i64 {
        self.least.wrapping_mul(self.scale)
    }
}
