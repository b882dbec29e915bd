//! Sets of addresses.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub const PAGE_BYTES: u64 = 4096;
const WORDS: usize = PAGE_BYTES as usize / 64;
const FULL: [u64; WORDS] = [u64::MAX; WORDS];

/// A bit for each byte, except in pages that are full or empty.
#[derive(Clone, Default)]
pub struct ByteSet {
    pages: FxHashMap<u64, Page>,
}

#[derive(Clone)]
enum Page {
    Full,
    /// With how many bits are set.
    Part(u64, Box<[u64; WORDS]>),
}

impl Page {
    /// `None` if it has no member.
    fn new(words: [u64; WORDS]) -> Option<Self> {
        match count(&words) {
            0 => None,
            PAGE_BYTES => Some(Self::Full),
            members => Some(Self::Part(members, Box::new(words))),
        }
    }

    fn combine(&self, other: &Self, with: impl Fn(u64, u64) -> u64) -> Option<Self> {
        let (ours, theirs) = (self.words(), other.words());
        Self::new(std::array::from_fn(|index| with(ours[index], theirs[index])))
    }

    fn words(&self) -> &[u64; WORDS] {
        if let Self::Part(_, words) = self { words } else { &FULL }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+popcnt"))]
fn count(words: &[u64; WORDS]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

impl ByteSet {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn insert(&mut self, range: Range<u64>) {
        self.set(range, true);
    }

    /// Quicker than inserting each, where they are short and close together.
    pub(crate) fn insert_all(&mut self, mut ranges: &[Range<u64>]) {
        while let Some(first) = ranges.first() {
            let (number, start) = (first.start / PAGE_BYTES, first.start / PAGE_BYTES * PAGE_BYTES);
            let is_inside = |range: &&Range<u64>| range.start >= start && range.end - start <= PAGE_BYTES;
            let count = ranges.iter().take_while(is_inside).count();
            if count == 0 {
                self.insert(first.clone());
            } else {
                let page = self.pages.entry(number).or_insert_with(|| Page::Part(0, Box::new([0; WORDS])));
                if let Page::Part(members, words) = page {
                    for range in &ranges[..count] {
                        *members += add_bits(words, range.start - start..range.end - start);
                    }
                    if *members == PAGE_BYTES {
                        *page = Page::Full;
                    }
                }
            }
            ranges = &ranges[count.max(1)..];
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        other.pages.iter().for_each(|(&number, page)| self.add_page(number, page.clone()));
    }

    /// The same, and leaves `other` empty.
    pub(crate) fn take_from(&mut self, other: &mut Self) {
        other.pages.drain().for_each(|(number, page)| self.add_page(number, page));
    }

    fn add_page(&mut self, number: u64, new: Page) {
        match self.pages.get_mut(&number) {
            Some(Page::Full) => {}
            Some(Page::Part(members, words)) => {
                words.iter_mut().zip(new.words()).for_each(|(word, more)| *word |= more);
                *members = count(words);
                if *members == PAGE_BYTES {
                    self.pages.insert(number, Page::Full);
                }
            }
            None => _ = self.pages.insert(number, new),
        }
    }

    pub(crate) fn subtract(&mut self, other: &Self) {
        for (number, theirs) in &other.pages {
            let rest = self.pages.remove(number).and_then(|ours| ours.combine(theirs, |a, b| a & !b));
            self.pages.extend(rest.map(|page| (*number, page)));
        }
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let common =
            |(&number, page): (&u64, &Page)| Some((number, page.combine(other.pages.get(&number)?, |a, b| a & b)?));
        Self { pages: self.pages.iter().filter_map(common).collect() }
    }

    /// Adds the members that `other` has in a range.
    pub(crate) fn add_part(&mut self, other: &Self, range: Range<u64>) {
        for (number, within) in pieces(if other.is_empty() { 0..0 } else { range }, PAGE_BYTES) {
            let start = number * PAGE_BYTES;
            match other.pages.get(&number) {
                Some(page) if within == (0..PAGE_BYTES) => self.add_page(number, page.clone()),
                Some(_) => self.insert_all(&other.runs(start + within.start..start + within.end)),
                None => {}
            }
        }
    }

    pub fn remove(&mut self, range: Range<u64>) {
        if !self.is_empty() {
            self.set(range, false);
        }
    }

    fn set(&mut self, range: Range<u64>, is_member: bool) {
        for (number, within) in pieces(range, PAGE_BYTES) {
            let mut count = if is_member { PAGE_BYTES } else { 0 };
            if within != (0..PAGE_BYTES) {
                let page = match self.pages.get_mut(&number) {
                    Some(Page::Full) if is_member => continue,
                    None if !is_member => continue,
                    Some(page) => page,
                    None => self.pages.entry(number).or_insert(Page::Part(0, Box::new([0; WORDS]))),
                };
                if let Page::Full = page {
                    *page = Page::Part(PAGE_BYTES, Box::new(FULL));
                }
                if let Page::Part(members, words) = page {
                    for (index, mask) in masks(within) {
                        let new = if is_member { words[index] | mask } else { words[index] & !mask };
                        *members = *members + u64::from(new.count_ones()) - u64::from(words[index].count_ones());
                        words[index] = new;
                    }
                    count = *members;
                }
            }
            match count {
                0 => _ = self.pages.remove(&number),
                PAGE_BYTES => _ = self.pages.insert(number, Page::Full),
                _ => {}
            }
        }
    }

    /// The lowest member in a range.
    pub fn first_in(&self, range: Range<u64>) -> Option<u64> {
        pieces(if self.is_empty() { 0..0 } else { range }, PAGE_BYTES).find_map(|(number, within)| {
            let words = self.pages.get(&number)?.words();
            masks(within).find_map(|(index, mask)| lowest(number, index, words[index] & mask))
        })
    }

    pub fn contains(&self, address: u64) -> bool {
        self.first_in(address..address.saturating_add(1)).is_some()
    }

    /// The lowest address that is in both.
    pub fn first_common(&self, other: &Self) -> Option<u64> {
        let [few, many] = if self.pages.len() < other.pages.len() { [self, other] } else { [other, self] };
        let in_page = |(&number, page): (&u64, &Page)| {
            let pairs = page.words().iter().zip(many.pages.get(&number)?.words());
            let is_shared = pairs.clone().fold(0, |all, (a, b)| all | a & b) != 0;
            is_shared.then_some(pairs)?.enumerate().find_map(|(index, (a, b))| lowest(number, index, a & b))
        };
        few.pages.iter().filter_map(in_page).min()
    }

    /// The runs of members within a range, in order.
    pub fn runs(&self, range: Range<u64>) -> Vec<Range<u64>> {
        let in_page = |(number, within)| {
            let (words, start) = (self.pages.get(&number)?.words(), number * PAGE_BYTES);
            Some(masks(within).flat_map(move |(index, mask)| runs_in(words[index] & mask, start + 64 * index as u64)))
        };
        joined(pieces(range, PAGE_BYTES).filter_map(in_page).flatten()).collect()
    }

    /// The pages that have members, in no order.
    pub fn pages(&self) -> impl Iterator<Item = Range<u64>> {
        self.pages.keys().map(|number| number * PAGE_BYTES..(number + 1).saturating_mul(PAGE_BYTES))
    }
}

/// Sets a range of bits that is not empty, and tells how many are new.
#[inline]
fn add_bits(words: &mut [u64; WORDS], Range { start, end }: Range<u64>) -> u64 {
    let (mut new, last) = (0, (end - 1) / 64);
    for index in start / 64..last + 1 {
        let from_start = if index == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
        let to_end = if index == last { u64::MAX >> (63 - (end - 1) % 64) } else { u64::MAX };
        let added = from_start & to_end & !words[index as usize];
        if added != 0 {
            words[index as usize] |= added;
            new += u64::from(added.count_ones());
        }
    }
    new
}

/// The runs of set bits, where bit 0 stands for `start`.
fn runs_in(mut bits: u64, start: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let (first, carried) = (bits.trailing_zeros(), bits.wrapping_add(bits & bits.wrapping_neg()));
        bits &= carried;
        (first < u64::BITS).then(|| start + u64::from(first)..start + u64::from(carried.trailing_zeros()))
    })
}

/// Joins each range to the one before it, if it starts within that or at its end.
#[inline]
pub fn joined(ranges: impl Iterator<Item = Range<u64>>) -> impl Iterator<Item = Range<u64>> {
    ranges.coalesce(|last, next| match (last.start..=last.end).contains(&next.start) {
        true => Ok(last.start..last.end.max(next.end)),
        false => Err((last, next)),
    })
}

/// Cuts a range at the multiples of `unit`, and gives each unit's number and the part of it.
fn pieces(range: Range<u64>, unit: u64) -> impl Iterator<Item = (u64, Range<u64>)> {
    let numbers = if range.is_empty() { 0..0 } else { range.start / unit..range.end.div_ceil(unit) };
    numbers.map(move |it| (it, range.start.saturating_sub(it * unit)..(range.end - it * unit).min(unit)))
}

fn masks(range: Range<u64>) -> impl Iterator<Item = (usize, u64)> {
    pieces(range, 64).map(|(index, bits)| (index as usize, u64::MAX >> (64 - (bits.end - bits.start)) << bits.start))
}

fn lowest(page: u64, word: usize, bits: u64) -> Option<u64> {
    (bits != 0).then(|| page * PAGE_BYTES + 64 * word as u64 + u64::from(bits.trailing_zeros()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_list_of_flags() {
        let (mut rng, mut set, mut flags) = (fastrand::Rng::with_seed(1), ByteSet::default(), vec![false; 20000]);
        let mut range = || {
            let (start, bits) = (rng.u64(..10000), rng.u32(..14));
            start..start + rng.u64(..1 << bits)
        };
        for round in 0..1000 {
            let (changed, asked) = (range(), range());
            set.set(changed.clone(), round % 2 == 0);
            changed.for_each(|address| flags[address as usize] = round % 2 == 0);
            let members: Vec<u64> = asked.clone().filter(|&address| flags[address as usize]).collect();
            let mut other = ByteSet::default();
            other.insert(asked.clone());
            assert_eq!([set.first_in(asked.clone()), set.first_common(&other)], [members.first().copied(); 2]);
            let (mut rest, mut part) = (set.clone(), ByteSet::default());
            rest.subtract(&other);
            part.add_part(&set, asked.clone());
            assert_eq!(part.runs(0..20000), set.intersection(&other).runs(0..20000));
            assert_eq!(rest.first_in(asked.clone()), None);
            rest.take_from(&mut part);
            assert_eq!(rest.runs(0..20000), set.runs(0..20000));
            assert_eq!(set.runs(asked).into_iter().flatten().collect::<Vec<_>>(), members);
        }
    }
}
