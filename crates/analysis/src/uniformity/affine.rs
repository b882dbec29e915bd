//! Values that are lane 0's plus a constant for each lane.

use std::rc::Rc;

use crosswarp_ir::Type;

/// What each lane adds to lane 0, wrapping in the value's type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Offsets(Option<Rc<[i64]>>);

impl Offsets {
    pub const ZERO: Self = Self(None);

    /// The differences between the values that `lane` gives.
    pub fn between(ty: Type, lanes: u32, lane: impl Fn(usize) -> u64) -> Self {
        let first = lane(0);
        let offsets = (0..lanes as usize).map(|index| ty.signed(lane(index).wrapping_sub(first)));
        Self(Some(offsets.collect::<Rc<[i64]>>()).filter(|offsets| offsets.iter().any(|&offset| offset != 0)))
    }

    pub fn are_zero(&self) -> bool {
        self.0.is_none()
    }

    pub fn at(&self, lane: usize) -> i64 {
        self.0.as_ref().map_or(0, |offsets| offsets[lane])
    }

    pub fn least(&self) -> i64 {
        self.all().fold(0, i64::min)
    }

    pub fn greatest(&self) -> i64 {
        self.all().fold(0, i64::max)
    }

    /// From the least to the greatest.
    pub fn spread(&self) -> u64 {
        self.greatest().abs_diff(self.least())
    }

    /// How far each lane is above the least.
    pub fn above_least(&self, lanes: u32) -> impl Iterator<Item = u64> {
        let least = self.least();
        (0..lanes as usize).map(move |lane| self.at(lane).abs_diff(least))
    }

    pub fn are_multiples(&self, unit: u32) -> bool {
        self.all().all(|offset| offset % i64::from(unit) == 0)
    }

    /// Whether each lane is `stride`, which is not 0, above the one before.
    pub fn have_stride(&self, stride: i64) -> bool {
        !self.are_zero() && (0..).zip(self.all()).all(|(lane, offset)| offset == lane * stride)
    }

    fn all(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|offsets| offsets.iter().copied())
    }

    /// `self + factor * other`.
    #[must_use]
    pub fn plus(&self, ty: Type, factor: i64, other: &Self) -> Self {
        let lanes = self.lanes().max(other.lanes());
        Self::between(ty, lanes, |lane| self.at(lane).wrapping_add(other.at(lane).wrapping_mul(factor)) as u64)
    }

    #[must_use]
    pub fn times(&self, ty: Type, factor: i64) -> Self {
        Self::ZERO.plus(ty, factor, self)
    }

    /// How many lanes it takes to tell the offsets.
    pub(super) fn lanes(&self) -> u32 {
        self.0.as_ref().map_or(1, |offsets| offsets.len() as u32)
    }
}

/// Lane 0 is found by running the instruction on lane 0 of its operands, so one scalar stands for the vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    pub offsets: Offsets,
    /// How many low bits of lane 0 are known. They show that no lane carries into the bits that are not.
    pub(super) known: u32,
    pub(super) low: u64,
}

pub(super) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

impl Affine {
    pub(super) const UNIFORM: Self = Self { offsets: Offsets::ZERO, known: 0, low: 0 };

    pub(super) fn new(ty: Type, offsets: Offsets, known: u32, low: u64) -> Self {
        let known = known.min(ty.bits());
        Self { offsets, known, low: low & low_bits(known) }
    }

    pub(super) fn constant(ty: Type, bits: u64) -> Self {
        Self::new(ty, Offsets::ZERO, ty.bits(), bits)
    }

    /// The value whose lanes have the low bits that `lane` gives, and all the same bits above.
    pub(super) fn from_lanes(ty: Type, lanes: u32, known: u32, lane: impl Fn(usize) -> u64) -> Self {
        Self::new(ty, Offsets::between(ty, lanes, &lane), known, lane(0))
    }

    /// Whether every bit of every lane is known.
    pub fn is_known(&self, ty: Type) -> bool {
        self.known == ty.bits()
    }

    /// The low `bits` of a lane. They must be known.
    pub fn lane(&self, lane: usize, bits: u32) -> u64 {
        self.low.wrapping_add_signed(self.offsets.at(lane)) & low_bits(bits)
    }

    pub(super) fn as_constant(&self, ty: Type) -> Option<u64> {
        (self.is_known(ty) && self.offsets.are_zero()).then_some(self.low)
    }

    /// Whether the low `bits` are known, and all lanes agree above them.
    pub(super) fn splits_at(&self, bits: u32) -> bool {
        let first = i128::from(self.low & low_bits(bits));
        bits <= self.known
            && first + i128::from(self.offsets.least()) >= 0
            && first + i128::from(self.offsets.greatest()) <= low_bits(bits).into()
    }

    pub(super) fn trailing_zeros(&self) -> u32 {
        self.low.trailing_zeros().min(self.known)
    }

    pub(super) fn meet(&self, other: &Self) -> Option<Self> {
        let known = self.known.min(other.known).min((self.low ^ other.low).trailing_zeros());
        (self.offsets == other.offsets).then(|| Self::new(Type::I64, self.offsets.clone(), known, self.low))
    }
}
