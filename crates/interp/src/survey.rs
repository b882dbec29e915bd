//! Where the addresses of an access lie, so that its lanes need not be looked at one by one.

use std::cell::Cell;

use crate::Lanes;

/// How far below the first address the others may lie.
const REACH: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
pub struct Survey {
    pub least: u64,
    pub most: u64,
    /// It is as aligned as all the addresses are.
    pub any_bits: u32,
    /// Each lane's address is that of the one before it, plus the size of the access.
    pub is_dense: bool,
}

/// What an observer has surveyed at the present step.
#[derive(Default)]
pub struct Surveyed {
    lanes: Cell<Lanes>,
    survey: Cell<Survey>,
}

impl Surveyed {
    #[inline(always)]
    pub fn put(&self, lanes: Lanes, survey: Survey) {
        self.lanes.set(lanes);
        self.survey.set(survey);
    }

    #[inline(always)]
    pub fn clear(&self) {
        self.lanes.take();
    }

    /// `lanes` are not empty.
    #[inline(always)]
    pub fn take(&self, lanes: Lanes) -> Option<Survey> {
        (self.lanes.take() == lanes).then(|| self.survey.get())
    }
}

impl Survey {
    /// `None` if there is no lane, or the addresses lie gigabytes apart.
    #[inline(always)]
    pub(crate) fn new(lanes: Lanes, addresses: &[u64], bytes: u32) -> Option<Self> {
        let base = addresses.get(lanes.lowest())?.wrapping_sub(REACH.into());
        let Offsets { least, most, any_bits, far_bits, gaps } = match lanes.run() {
            Some(run) => survey(&addresses[run], base, bytes),
            None => survey_apart(lanes, addresses, base, bytes),
        };
        let [least, most] = [least, most].map(|offset| base.wrapping_add(offset.into()));
        (far_bits == 0 && least <= most).then_some(Self { least, most, any_bits, is_dense: gaps == 0 })
    }
}

/// A survey of the distances from a base. They have 32 bits, for which vectors have a minimum and a maximum.
struct Offsets {
    least: u32,
    most: u32,
    any_bits: u32,
    /// Not 0 if some distance has more bits.
    far_bits: u32,
    /// Not 0 unless each lane's bytes follow those of the last.
    gaps: u32,
}

fn survey_apart(lanes: Lanes, addresses: &[u64], base: u64, step: u32) -> Offsets {
    let (mut gathered, mut count) = ([0; Lanes::MAX], 0);
    for lane in lanes {
        (gathered[count], count) = (addresses[lane], count + 1);
    }
    survey(&gathered[..count], base, step)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn survey(addresses: &[u64], base: u64, step: u32) -> Offsets {
    // Mostly the addresses rise in equal steps, which is quicker to see.
    if let &[first, second, .., last] = addresses
        && let Ok(stride) = u16::try_from(second.wrapping_sub(first))
        && last.wrapping_sub(first) == u64::from(stride) * (addresses.len() as u64 - 1)
    {
        let steps = addresses.iter().zip(&addresses[1..]).map(|(before, after)| after.wrapping_sub(*before));
        if steps.fold(0, |wrong, it| wrong | it ^ u64::from(stride)) == 0 {
            let (most, stride) = (last.wrapping_sub(base) as u32, u32::from(stride));
            return Offsets { least: REACH, most, any_bits: first as u32 | stride, far_bits: 0, gaps: stride ^ step };
        }
    }
    let (mut least, mut most, mut any_bits, mut far_bits, mut gaps) = (u32::MAX, 0, 0, 0, 0);
    for (index, &address) in (0u32..).zip(addresses) {
        let offset = address.wrapping_sub(base);
        (least, most) = (least.min(offset as u32), most.max(offset as u32));
        (any_bits, far_bits) = (any_bits | (offset as u32).wrapping_add(base as u32), far_bits | offset);
        gaps |= offset as u32 ^ (REACH + index * step);
    }
    Offsets { least, most, any_bits, far_bits: (far_bits >> 32) as u32, gaps }
}
