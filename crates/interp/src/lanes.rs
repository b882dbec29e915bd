//! Sets of lanes, and loops over them.

use std::ops::{BitAnd, BitOr, Range, Sub};

/// Some lanes of a subgroup, a bit for each. Iterating gives their numbers, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub u64);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const MAX: usize = 64;

    /// Lanes 0 to `count - 1`, of which there are 1 to 64.
    #[inline(always)]
    pub fn first_n(count: usize) -> Self {
        Self(u64::MAX >> (Self::MAX - count))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// The lowest lane of a set that is not empty.
    #[inline(always)]
    pub fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    /// The lanes, if there are some, and none is missing between them.
    #[inline(always)]
    pub fn run(self) -> Option<Range<usize>> {
        let bits = self.0.checked_shr(self.0.trailing_zeros())?;
        (bits & bits.wrapping_add(1) == 0).then(|| self.lowest()..self.lowest() + bits.trailing_ones() as usize)
    }

    /// Calls `visit` on each lane of a subgroup of `width`, in a loop that vectorises if all are here.
    #[inline(always)]
    pub(crate) fn each(self, width: usize, mut visit: impl FnMut(usize)) {
        if self == Self::first_n(width) {
            for lane in 0..width {
                visit(lane);
            }
        } else {
            for lane in self {
                visit(lane);
            }
        }
    }

    /// Sets these lanes of a row.
    #[inline(always)]
    pub fn fill<T>(self, row: &mut [T], mut value: impl FnMut(usize) -> T) {
        self.each(
            row.len(),
            #[inline(always)]
            |lane| row[lane] = value(lane),
        );
    }

    /// Computes these lanes of `out` from themselves and three rows. `compute` may be given the words of other lanes too.
    #[inline(always)]
    pub(crate) fn blend(self, out: &mut [u64], rows: &[&[u64]; 3], compute: impl Fn(u64, [u64; 3]) -> u64) {
        blend(self, out, rows, compute);
    }

    #[inline(always)]
    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(self.into_iter().fold(0, |kept, lane| kept | u64::from(keep(lane)) << lane))
    }

    /// Those for which a row of `i1` is true.
    #[inline]
    pub fn where_true(self, row: &[u64]) -> Self {
        self & Self(low_bits(row))
    }

    /// Splits the set into the lanes that agree on `key`, by their lowest lanes.
    pub fn classes<K: PartialEq>(mut self, key: impl Fn(usize) -> K) -> impl Iterator<Item = (K, Self)> {
        std::iter::from_fn(move || {
            let first = key(self.into_iter().next()?);
            let class = self.filter(|lane| key(lane) == first);
            self = self - class;
            Some((first, class))
        })
    }
}

/// Lanes that are not running may hold anything, so only the lowest bit of each word counts.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn low_bits(row: &[u64]) -> u64 {
    row.iter().take(Lanes::MAX).enumerate().fold(0, |bits, (lane, word)| bits | (word & 1) << lane)
}

/// Baseline x86-64 has narrow vectors, and would call the C library for each fused multiply-add.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw+popcnt", "x86_64+avx2+fma+popcnt"))]
fn blend<F: Fn(u64, [u64; 3]) -> u64>(lanes: Lanes, out: &mut [u64], rows: &[&[u64]; 3], compute: F) {
    /// Fewer lanes than one in so many are quicker one by one.
    const SPARSE: usize = 4;
    const WARP: Lanes = Lanes(u32::MAX as u64);
    let (width, [a, b, c]) = (out.len(), *rows);
    // The loop for a whole warp unrolls, as its length is known.
    if let (Ok(out), Some(a), Some(b), Some(c), WARP) = (
        <&mut [u64; 32]>::try_from(&mut *out),
        a.first_chunk::<32>(),
        b.first_chunk::<32>(),
        c.first_chunk::<32>(),
        lanes,
    ) {
        for lane in 0..32 {
            out[lane] = compute(out[lane], [a[lane], b[lane], c[lane]]);
        }
        return;
    }
    let (a, b, c) = (&a[..width], &b[..width], &c[..width]);
    if lanes == Lanes::first_n(width) {
        for lane in 0..width {
            out[lane] = compute(out[lane], [a[lane], b[lane], c[lane]]);
        }
    } else if lanes.len() as usize * SPARSE < width {
        for lane in lanes {
            out[lane] = compute(out[lane], [a[lane], b[lane], c[lane]]);
        }
    } else {
        for lane in 0..width {
            let (old, others) = (out[lane], (lanes.0 >> lane & 1).wrapping_sub(1));
            out[lane] = old & others | compute(old, [a[lane], b[lane], c[lane]]) & !others;
        }
    }
}

impl IntoIterator for Lanes {
    type Item = usize;
    type IntoIter = Numbers;

    #[inline(always)]
    fn into_iter(self) -> Numbers {
        Numbers(self)
    }
}

pub struct Numbers(Lanes);

impl Iterator for Numbers {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lanes = self.0;
        self.0 = Lanes(lanes.0 & lanes.0.wrapping_sub(1));
        if lanes.is_empty() { None } else { Some(lanes.lowest()) }
    }
}

impl FromIterator<Self> for Lanes {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
