//! Philox4x32-10, from Salmon, Moraes, Dror and Shaw's "Parallel random numbers: as easy as 1, 2, 3" (2011).
//!
//! The key is the seed. A counter's upper half is a thread's number, and its lower half counts that thread's blocks.

use super::generator::Source;
use super::subsequences::deal;

/// A turn makes four numbers, from one block or, for doubles, two.
pub const NUMBERS: usize = 4;
const THREADS: u64 = 65_536;

pub struct Philox {
    key: [u32; 2],
    /// Each thread's next block.
    counters: Vec<u64>,
}

impl Philox {
    /// The state after so many `turns` of one block.
    pub fn new(seed: u64, turns: u64) -> Self {
        let mut counters = vec![turns / THREADS; THREADS as usize];
        counters[..(turns % THREADS) as usize].fill(turns / THREADS + 1);
        Self { key: [seed as u32, (seed >> 32) as u32], counters }
    }
}

impl Source for Philox {
    fn take(&mut self, first: u64, width: usize, words: &mut [u32]) {
        let key = self.key;
        let next = |thread, counter: &mut u64| {
            *counter += 1;
            block(key, *counter - 1, thread)
        };
        match width {
            4 => deal(&mut self.counters, first, words, next),
            _ => deal::<_, 8>(&mut self.counters, first, words, |thread, counter| {
                bytemuck::cast([next(thread, counter), next(thread, counter)])
            }),
        }
    }

    fn peek(&mut self, turn: u64, words: &mut [u32]) {
        let thread = turn % THREADS;
        for (words, counter) in words.as_chunks_mut().0.iter_mut().zip(self.counters[thread as usize]..) {
            *words = block(self.key, counter, thread as u32);
        }
    }
}

#[inline(always)]
fn block(mut key: [u32; 2], counter: u64, thread: u32) -> [u32; 4] {
    let mut x = [counter as u32, (counter >> 32) as u32, thread, 0];
    for _ in 0..10 {
        let (p, q) = (u64::from(x[0]) * 0xd251_1f53, u64::from(x[2]) * 0xcd9e_8d57);
        x = [(q >> 32) as u32 ^ x[1] ^ key[0], q as u32, (p >> 32) as u32 ^ x[3] ^ key[1], p as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    x
}
