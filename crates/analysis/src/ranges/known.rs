//! What is known about one value.

use crosswarp_ir::{IntCond, Type};

/// Bits that are known, and inclusive bounds under both readings of the sign. Each part is as tight as the others
/// make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub ty: Type,
    pub zeros: u64,
    pub ones: u64,
    pub umin: u64,
    pub umax: u64,
    pub smin: i64,
    pub smax: i64,
}

/// The least and the greatest of some numbers.
pub type Bounds = (i128, i128);

/// The lowest `count` bits.
pub const fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

impl Known {
    pub const fn any(ty: Type) -> Self {
        let smin = ty.signed(ty.sign_bit());
        Self { ty, zeros: 0, ones: 0, umin: 0, umax: ty.mask(), smin, smax: !smin }
    }

    pub const fn exactly(ty: Type, bits: u64) -> Self {
        let signed = ty.signed(bits);
        Self { ty, zeros: !bits & ty.mask(), ones: bits, umin: bits, umax: bits, smin: signed, smax: signed }
    }

    /// The numbers from `least` to `greatest`, each wrapped to the type.
    pub fn between(ty: Type, least: i128, greatest: i128) -> Self {
        let mut known = Self::any(ty);
        if !greatest.checked_sub(least).is_some_and(|span| (0..=ty.mask().into()).contains(&span)) {
            return known;
        }
        let (first, last) = (least as u64 & ty.mask(), greatest as u64 & ty.mask());
        if first <= last {
            (known.umin, known.umax) = (first, last);
        }
        if ty.signed(first) <= ty.signed(last) {
            (known.smin, known.smax) = (ty.signed(first), ty.signed(last));
        }
        known.tightened().unwrap_or(known)
    }

    pub fn with_bits(ty: Type, zeros: u64, ones: u64) -> Self {
        let known = Self { zeros: zeros & ty.mask(), ones: ones & ty.mask(), ..Self::any(ty) };
        known.tightened().unwrap_or(known)
    }

    pub const fn constant(self) -> Option<u64> {
        if self.umin == self.umax { Some(self.umin) } else { None }
    }

    pub const fn is_non_negative(self) -> bool {
        self.smin >= 0
    }

    /// The bits that may be set.
    pub const fn possible(self) -> u64 {
        !self.zeros & self.ty.mask()
    }

    /// How many of the lowest bits are zero.
    pub const fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Whether truncating to `narrow` and extending with zeros gives the value back.
    pub const fn fits_unsigned(self, narrow: Type) -> bool {
        self.umax <= narrow.mask()
    }

    /// Whether truncating to `narrow` and extending the sign gives the value back.
    pub const fn fits_signed(self, narrow: Type) -> bool {
        let limits = Self::any(narrow);
        limits.smin <= self.smin && self.smax <= limits.smax
    }

    pub fn unsigned(self) -> Bounds {
        (self.umin.into(), self.umax.into())
    }

    pub fn signed(self) -> Bounds {
        (self.smin.into(), self.smax.into())
    }

    /// What holds for a value that is one or the other.
    pub fn union(self, other: Self) -> Self {
        Self {
            ty: self.ty,
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            smin: self.smin.min(other.smin),
            smax: self.smax.max(other.smax),
        }
    }

    /// What holds for a value of which both are true. They contradict only in code that never runs.
    pub fn intersection(self, other: Self) -> Self {
        let both = Self {
            ty: self.ty,
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            umin: self.umin.max(other.umin),
            umax: self.umax.min(other.umax),
            smin: self.smin.max(other.smin),
            smax: self.smax.min(other.smax),
        };
        if both == self { self } else { both.tightened().unwrap_or(self) }
    }

    /// Like [`Known::union`], but a bound that moves goes all the way, so that loops settle quickly.
    pub fn widened(self, other: Self) -> Self {
        let (both, any) = (self.union(other), Self::any(self.ty));
        if both == self {
            return self;
        }
        let steady = low_bits((both.zeros | both.ones).trailing_ones().min(self.ty.bits() - 1));
        let floor = if both.is_non_negative() { 0 } else { any.smin };
        let wide = Self {
            zeros: both.zeros & steady,
            ones: both.ones & steady,
            smin: if both.smin < self.smin { floor } else { self.smin },
            smax: if both.smax > self.smax { any.smax } else { self.smax },
            ..any
        };
        wide.tightened().unwrap_or(any).union(both)
    }

    /// The outcome of comparing with `other`, if there is only one.
    pub fn compare(self, cond: IntCond, other: Self) -> Option<bool> {
        let decide = |always: bool, never: bool| (always || never).then_some(always);
        match cond {
            IntCond::Eq => decide(
                self.constant().is_some() && self.constant() == other.constant(),
                (self.ones & other.zeros | self.zeros & other.ones) != 0
                    || self.umin.max(other.umin) > self.umax.min(other.umax)
                    || self.smin.max(other.smin) > self.smax.min(other.smax),
            ),
            IntCond::Ne => self.compare(IntCond::Eq, other).map(|equal| !equal),
            IntCond::LtU => decide(self.umax < other.umin, self.umin >= other.umax),
            IntCond::LeU => decide(self.umax <= other.umin, self.umin > other.umax),
            IntCond::LtS => decide(self.smax < other.smin, self.smin >= other.smax),
            IntCond::LeS => decide(self.smax <= other.smin, self.smin > other.smax),
        }
    }

    /// Lets each part narrow the others. Gives `None` if no value is left.
    fn tightened(mut self) -> Option<Self> {
        let (ty, sign) = (self.ty, self.ty.sign_bit());
        self.umin = self.umin.max(self.ones);
        self.umax = self.umax.min(self.possible());
        self.smin = self.smin.max(ty.signed(self.ones | sign & self.possible()));
        self.smax = self.smax.min(ty.signed(self.possible() & (!sign | self.ones)));
        if (self.umin ^ self.umax) & sign == 0 {
            self.smin = self.smin.max(ty.signed(self.umin));
            self.smax = self.smax.min(ty.signed(self.umax));
        }
        if (self.smin < 0) == (self.smax < 0) {
            self.umin = self.umin.max(self.smin as u64 & ty.mask());
            self.umax = self.umax.min(self.smax as u64 & ty.mask());
        }
        let common = !low_bits(64 - (self.umin ^ self.umax).leading_zeros()) & ty.mask();
        self.ones |= self.umin & common;
        self.zeros |= !self.umin & common;
        (self.umin <= self.umax && self.smin <= self.smax && self.zeros & self.ones == 0).then_some(self)
    }
}
