//! The time that a DPU takes, after Gómez-Luna et al., "Benchmarking a New Paradigm" (arXiv 2105.03814).
//!
//! The model runs along with the program: a tasklet may go on only once its instruction has been issued to the
//! pipeline. So tasklets interleave as they would on a DPU, contend for locks, and can read the model's clock.

use std::ops::AddAssign;

pub const CYCLES_A_SECOND: u64 = 350_000_000;
/// The least cycles from one instruction of a tasklet to its next.
const REVOLUTION: u64 = 11;
/// The fixed cycles of a transfer from MRAM, and to it. Each further cycle moves two bytes.
const READ_LATENCY: u64 = 77;
const WRITE_LATENCY: u64 = 61;
/// The most instructions that one request issues, so that a launch stays quick to cancel.
const BURST: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Elapsed {
    pub cycles: u64,
    pub instructions: u64,
    /// Those in which a DMA was under way.
    pub dma_cycles: u64,
}

impl AddAssign for Elapsed {
    fn add_assign(&mut self, other: Self) {
        self.cycles += other.cycles;
        self.instructions += other.instructions;
        self.dma_cycles += other.dma_cycles;
    }
}

pub struct Pipeline {
    tasklets: Vec<Tasklet>,
    /// Its `cycles` is the first in which nothing has issued.
    now: Elapsed,
    dma_free_at: u64,
}

#[derive(Clone, Copy, Default)]
struct Tasklet {
    is_awake: bool,
    /// The first cycle in which it can issue.
    ready_at: u64,
    /// While it waits to issue instructions, how many are left.
    waiting_for: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Read,
    Write,
}

impl Pipeline {
    /// All start asleep.
    pub fn new(tasklets: u32) -> Self {
        Self { tasklets: vec![Tasklet::default(); tasklets as usize], now: Elapsed::default(), dma_free_at: 0 }
    }

    /// Tells whether a tasklet's next `count` instructions have issued. If not, others must run, and it asks again.
    pub fn issue(&mut self, tasklet: usize, count: u64) -> bool {
        self.wake(tasklet);
        self.tasklets[tasklet].waiting_for.get_or_insert(count);
        for _ in 0..BURST {
            let next = self.tasklets.iter_mut().filter(|other| other.is_awake).min_by_key(|other| other.ready_at);
            // Where the next in line has not said what it does next, time must stand still until it has.
            let Some(Tasklet { ready_at, waiting_for: Some(left @ 1..), .. }) = next else { break };
            let cycle = self.now.cycles.max(*ready_at);
            (*left, *ready_at) = (*left - 1, cycle + REVOLUTION);
            self.now.cycles = cycle + 1;
            self.now.instructions += 1;
        }
        self.tasklets[tasklet].waiting_for.take_if(|left| *left == 0).is_some()
    }

    /// One DMA runs at a time, and its tasklet waits for it.
    pub fn transfer(&mut self, tasklet: usize, direction: Direction, bytes: u64) {
        let latency = match direction {
            Direction::Read => READ_LATENCY,
            Direction::Write => WRITE_LATENCY,
        };
        let ready_at = &mut self.tasklets[tasklet].ready_at;
        let (issued_at, cycles) = (ready_at.saturating_sub(REVOLUTION), latency + bytes / 2);
        self.dma_free_at = self.dma_free_at.max(issued_at) + cycles;
        *ready_at = self.dma_free_at;
        self.now.dma_cycles += cycles;
    }

    pub fn is_awake(&self, tasklet: usize) -> bool {
        self.tasklets[tasklet].is_awake
    }

    pub fn sleep(&mut self, tasklet: usize) {
        self.tasklets[tasklet].is_awake = false;
    }

    pub fn wake(&mut self, tasklet: usize) {
        if let Some(tasklet) = self.tasklets.get_mut(tasklet).filter(|tasklet| !tasklet.is_awake) {
            (tasklet.is_awake, tasklet.ready_at) = (true, tasklet.ready_at.max(self.now.cycles));
        }
    }

    pub fn now(&self) -> Elapsed {
        self.now
    }

    /// The time at which every instruction so far is done.
    pub fn drained(&self) -> Elapsed {
        let cycles = self.tasklets.iter().map(|tasklet| tasklet.ready_at).fold(self.now.cycles, u64::max);
        Elapsed { cycles, ..self.now }
    }
}
