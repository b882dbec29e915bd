//! Loads whose lanes are known to stay within a small table. One test covers all of it, and they pick from registers.

use crosswarp_ir::{Access, Value};
use itertools::Itertools;

use super::Kernel;
use super::address::{Address, Extension};
use super::permute::{Permuter, TABLE};
use super::records::element_of_words;
use super::text::{Reg, Ty, Writer};
use super::values::Values;

/// Up to this size picking beats gathering. It allows for a last entry after 256 words.
const LARGEST: u64 = 9 * 4 * TABLE as u64;
const LARGEST_ENTRY: u32 = 8;

pub struct Table {
    permuter: Permuter,
    access: Access,
    /// The one term of the address that differs between lanes, its least value and its scale.
    index: Value,
    least: i64,
    scale: i64,
    /// Whether entries are a multiple of two words apart.
    is_paired: bool,
    /// Whole words.
    pub bytes: u64,
}

impl Table {
    pub fn find(kernel: &Kernel<'_>, access: Access, address: &Address) -> Option<Self> {
        let permuter = kernel.permuter?;
        let term = address.terms.iter().filter(|term| !kernel.shapes.of(term.value).is_uniform()).exactly_one().ok()?;
        let scale = u64::try_from(term.scale).ok().filter(|scale| (1..=LARGEST).contains(scale))?;
        let known = kernel.ranges().of(kernel.function(), term.value);
        let bytes = known.umax.checked_sub(known.umin)?.checked_mul(scale)?.checked_add(access.bytes().into())?;
        let spacing = 1u64 << (known.zeros | known.ones).trailing_ones().min(16);
        // No entry is misaligned if the first is not, and none straddles more words than it fills.
        let unit = u64::from(access.bytes().next_power_of_two().min(4).max(access.align.into()));
        let is_even = (spacing * scale).is_multiple_of(unit) && (known.umin ^ known.ones).is_multiple_of(spacing);
        let is_small = bytes <= LARGEST
            && access.bytes() <= LARGEST_ENTRY
            && (known.smin >= 0 || term.extension != Extension::Sign);
        (is_even && is_small && !access.order.communicates() && kernel.affords(1)).then(|| Self {
            permuter,
            access,
            index: term.value,
            least: known.umin as i64,
            scale: term.scale,
            is_paired: (spacing * scale).is_multiple_of(8),
            bytes: bytes.next_multiple_of(4),
        })
    }

    /// The address of the first entry.
    pub fn start(&self, values: &Values<'_>, address: &Address) -> Reg {
        let base = address.scalar(values, address.terms.iter().filter(|term| term.value != self.index));
        values.w.binary("add", base, self.least.wrapping_mul(self.scale))
    }

    /// The same, if it is a constant.
    pub fn known_start(&self, address: &Address) -> Option<i64> {
        (address.terms.len() == 1).then(|| self.least.wrapping_mul(self.scale))
    }

    /// The load's elements. `start` points to the table.
    pub fn load(&self, values: &Values<'_>, start: Reg) -> Vec<Reg> {
        let w = values.w;
        let index = w.binary("sub", values.vector(self.index), self.least);
        let index = w.cast(if index.ty.bits() > 32 { "trunc" } else { "zext" }, index, Ty::I32);
        let offsets = w.binary("mul", index, self.scale);
        let total = (self.bytes / 4) as u32;
        let pieces =
            (0..total).step_by(TABLE as usize).map(|first| piece(w, start, first, total - first)).collect_vec();
        let words = (0..self.access.bytes().div_ceil(4)).map(|word| {
            let picked = if self.is_paired {
                // Sorting the words first halves the pieces that each lane picks from.
                let column =
                    |pair: &[Reg]| w.shuffle(pair[0], pair[pair.len() - 1], (0..TABLE).map(|at| Some(2 * at + word)));
                self.permuter.pick(w, &pieces.chunks(2).map(column).collect_vec(), w.binary("lshr", offsets, 3))
            } else {
                self.permuter.pick(w, &pieces, w.binary("add", w.binary("lshr", offsets, 2), i64::from(word)))
            };
            if self.access.bytes() > 2 {
                picked
            } else {
                w.binary("lshr", picked, w.binary("shl", w.binary("and", offsets, 3), 3))
            }
        });
        let (words, ty) = (words.collect_vec(), self.access.ty);
        (0..self.access.count.into()).map(|index: u32| element_of_words(w, &words, index * ty.bytes(), ty)).collect()
    }
}

/// [`TABLE`] words from `first` on, of which no more than `left` are read.
fn piece(w: &Writer, start: Reg, first: u32, left: u32) -> Reg {
    let (ty, pointer) = (Ty::I32.times(TABLE), w.offset(start, first as usize * 4));
    if left >= TABLE {
        return w.load(ty, pointer);
    }
    let mask = w.vector(Ty::I1, (0..TABLE).map(|word| (word < left).into()));
    w.call(
        &format!("llvm.masked.load.{}.p0", ty.suffix()),
        Some(ty),
        &[pointer, Ty::I32.constant(1), mask, ty.constant(0)],
    )
}
