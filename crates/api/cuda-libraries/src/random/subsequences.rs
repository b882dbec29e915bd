//! cuRAND runs a generator on many threads, each on a subsequence of its own. Of *n* threads, thread *t* mod *n* has
//! turn *t*, and draws as many words as the turn takes.

use super::generator::Source;

/// The state of a generator that can skip ahead.
pub trait Recurrence: Copy + Send {
    /// The state that is `skipped` words past the seed's.
    fn new(seed: u64, skipped: u64) -> Self;

    /// The state at the same place in the next subsequence.
    fn jump(&self) -> Self;

    fn next(&mut self) -> u32;
}

pub struct Subsequences<R>(Vec<R>);

impl<R: Recurrence> Subsequences<R> {
    /// So many subsequences, after `offset` turns of one word.
    pub fn new(seed: u64, offset: u64, count: usize) -> Self {
        let first = R::new(seed, offset / count as u64);
        Self::mid_round(std::iter::successors(Some(first), |state| Some(state.jump())).take(count).collect(), offset)
    }

    /// Takes the turns of `offset` that are left over, given `states` after its whole rounds.
    pub fn mid_round(mut states: Vec<R>, offset: u64) -> Self {
        let ahead = offset % states.len() as u64;
        states[..ahead as usize].iter_mut().for_each(|state| _ = state.next());
        Self(states)
    }
}

impl<R: Recurrence> Source for Subsequences<R> {
    fn take(&mut self, first: u64, width: usize, words: &mut [u32]) {
        match width {
            1 => deal::<_, 1>(&mut self.0, first, words, |_, state| [state.next()]),
            2 => deal::<_, 2>(&mut self.0, first, words, |_, state| std::array::from_fn(|_| state.next())),
            _ => deal::<_, 4>(&mut self.0, first, words, |_, state| std::array::from_fn(|_| state.next())),
        }
    }
}

/// Fills `words` from the turns that start at `first`. `turn` is given a thread's number and its state.
pub fn deal<S, const WIDTH: usize>(
    states: &mut [S],
    first: u64,
    words: &mut [u32],
    turn: impl Fn(u32, &mut S) -> [u32; WIDTH],
) {
    let (mut thread, mut turns) = ((first % states.len() as u64) as usize, words.as_chunks_mut().0);
    while !turns.is_empty() {
        let (round, rest) = turns.split_at_mut(turns.len().min(states.len() - thread));
        for (index, (words, state)) in round.iter_mut().zip(&mut states[thread..]).enumerate() {
            *words = turn((thread + index) as u32, state);
        }
        (thread, turns) = (0, rest);
    }
}
