//! Handing out the groups of a launch to workers.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Instant;

use crate::control::Counter;
use crate::workers::thread_number;
use crate::{Context, Stopped};

/// Workers with shares of their own would otherwise contend for nothing but the count of finished groups.
const UNREPORTED_RUNS: u32 = 7;

/// What a worker does with its groups.
pub type Work<'a> = &'a (dyn Fn(&mut Groups<'_>) -> Result<(), Stopped> + Sync);

/// The numbers of the groups that no worker has taken yet. A device that merges groups has fewer than the launch.
pub struct Supply {
    shares: Box<[Share]>,
    count: u64,
    chunk: u64,
}

/// A stretch of the numbers, which is taken in ascending order.
struct Share {
    next: Counter,
    end: u64,
}

impl Supply {
    /// So many groups, at least one, in ascending runs of `chunk`.
    pub fn new(count: u64, chunk: u64) -> Self {
        Self::in_shares(count, chunk, 1)
    }

    /// The same, where each of so many workers starts on a share of its own, and then helps with the others. It has the
    /// same share in each launch, so its cache may still hold the data.
    pub fn in_shares(count: u64, chunk: u64, workers: usize) -> Self {
        let chunk = chunk.clamp(1, count);
        let length = count.div_ceil(workers as u64).next_multiple_of(chunk);
        let share = |start: u64| Share { next: Counter(start.into()), end: count.min(start + length) };
        Self { shares: (0..count.div_ceil(length)).map(|index| share(index * length)).collect(), count, chunk }
    }

    pub fn chunks_left(&self) -> usize {
        let left = self.shares.iter().map(|share| share.end.saturating_sub(share.next.0.load(Ordering::Relaxed)));
        usize::try_from(left.sum::<u64>().div_ceil(self.chunk)).unwrap_or(usize::MAX)
    }

    fn take(&self, index: usize) -> Option<Range<u64>> {
        let Share { next, end } = &self.shares[index % self.shares.len()];
        let claim = |start: u64| (start < *end).then(|| start + self.chunk);
        let start = next.0.try_update(Ordering::Relaxed, Ordering::Relaxed, claim).ok()?;
        Some(start..(*end).min(start + self.chunk))
    }
}

/// One worker's part of a [`Supply`]. It ends early when the launch is stopping.
pub struct Groups<'a> {
    context: &'a Context<'a>,
    supply: &'a Supply,
    /// The shares that it has not yet found empty.
    shares: Range<usize>,
    deadline: Option<Instant>,
    /// The last run, which counts as done when the worker asks for more.
    taken: Option<Range<u64>>,
    /// The runs that are done but not yet reported, and the launch's groups in them.
    unreported: (u32, u64),
}

impl<'a> Groups<'a> {
    pub(crate) fn new(context: &'a Context<'a>, supply: &'a Supply, deadline: Option<Instant>) -> Self {
        let own = thread_number();
        Self { context, supply, shares: own..own + supply.shares.len(), deadline, taken: None, unreported: (0, 0) }
    }

    /// How many of the launch's groups come before this number.
    fn in_launch(&self, number: u64) -> u64 {
        match self.context.launch().groups() {
            groups if groups == self.supply.count => number,
            groups => (u128::from(number) * u128::from(groups) / u128::from(self.supply.count)) as u64,
        }
    }
}

impl Iterator for Groups<'_> {
    type Item = Range<u64>;

    fn next(&mut self) -> Option<Range<u64>> {
        if let Some(done) = self.taken.take() {
            let (runs, groups) = self.unreported;
            self.unreported = (runs + 1, groups + self.in_launch(done.end) - self.in_launch(done.start));
            if self.supply.shares.len() == 1 || runs == UNREPORTED_RUNS {
                self.context.count_done(std::mem::take(&mut self.unreported).1);
            }
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return None;
            }
        }
        self.context.poll().ok()?;
        while self.taken.is_none() && !self.shares.is_empty() {
            self.taken = self.supply.take(self.shares.start);
            self.shares.start += usize::from(self.taken.is_none());
        }
        self.taken.clone()
    }
}

impl Drop for Groups<'_> {
    fn drop(&mut self) {
        self.context.count_done(self.unreported.1);
    }
}

#[cfg(test)]
mod tests {
    use super::Supply;

    #[test]
    fn shares_hand_out_each_group_once() {
        for (count, chunk, workers) in [(1, 8, 4), (7, 1, 16), (100, 7, 3), (4096, 64, 2)] {
            let supply = &Supply::in_shares(count, chunk, workers);
            let runs = (0..workers).flat_map(|share| std::iter::from_fn(move || supply.take(share)));
            assert!(runs.flatten().eq(0..count));
            assert_eq!(supply.chunks_left(), 0);
        }
    }
}
