//! Releases the vectors that wait at barriers, in the groups whose code leaves that to the host.

use crate::abi::Turn;

const BARRIERS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Barrier {
    arrivals: u32,
    threads: u32,
    votes: u32,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Barriers([Barrier; BARRIERS]);

pub enum Status {
    Ready,
    Ended,
    /// No vector can go on, and this one has not ended.
    Deadlock(usize),
}

/// Marks a vector whose arrival has been counted.
const COUNTED: u32 = Turn::WAITING | Turn::ARRIVED;

impl Barriers {
    /// Counts the arrivals of the last round, and lets those go on whose barrier is complete.
    pub fn settle(&mut self, turns: &mut [Turn], lanes: u32) -> Status {
        let live = turns.iter().filter(|turn| turn.resume != Turn::ENDED).count() as u32;
        for index in 0..turns.len() {
            let turn = &mut turns[index];
            let waits = match turn.resume & COUNTED {
                Turn::WAITING => true,
                Turn::ARRIVED => false,
                _ => continue,
            };
            let id = turn.barrier as usize % BARRIERS;
            turn.resume = if waits { turn.resume | COUNTED } else { turn.resume & !COUNTED };
            let barrier = &mut self.0[id];
            *barrier =
                Barrier { arrivals: barrier.arrivals + 1, threads: turn.threads, votes: barrier.votes + turn.votes };
            if barrier.threads != 0 && barrier.arrivals * lanes >= barrier.threads {
                self.release(id, turns);
            }
        }
        for id in 0..BARRIERS {
            if live > 0 && self.0[id].arrivals >= live {
                self.release(id, turns);
            }
        }
        match turns.iter().position(|turn| turn.resume != Turn::ENDED) {
            None => Status::Ended,
            Some(_) if turns.iter().any(|turn| turn.resume < Turn::WAITING) => Status::Ready,
            Some(vector) => Status::Deadlock(vector),
        }
    }

    fn release(&mut self, id: usize, turns: &mut [Turn]) {
        let votes = std::mem::take(&mut self.0[id]).votes;
        for turn in
            turns.iter_mut().filter(|turn| turn.resume & COUNTED == COUNTED && turn.barrier as usize % BARRIERS == id)
        {
            *turn = Turn { resume: turn.resume & !COUNTED, votes, ..*turn };
        }
    }
}
