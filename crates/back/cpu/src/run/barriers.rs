//! Releases the vectors that wait at barriers, in the groups whose code leaves that to the host.

use crosswarp_runtime::barriers::{Arrival, Attendance, BARRIERS, Barriers};

use crate::abi::VectorState;

#[derive(Clone, PartialEq, Eq)]
pub struct GroupBarriers {
    barriers: Barriers,
    /// That of each vector.
    attendance: Vec<Attendance>,
}

pub enum Status {
    Ready,
    Ended,
    /// No vector can go on, and this one has not ended.
    Deadlock(usize),
}

/// Marks a vector whose arrival has been counted.
const COUNTED: u32 = VectorState::WAITING | VectorState::ARRIVED;

impl GroupBarriers {
    pub fn new(vectors: usize) -> Self {
        Self { barriers: Barriers::default(), attendance: vec![Attendance::default(); vectors] }
    }

    /// Counts the arrivals of the last round, and lets those go on whose barrier is complete.
    pub fn settle(&mut self, states: &mut [VectorState], lanes: u32) -> Status {
        let mut live = states.len();
        for (_, attendance) in states.iter().zip(&mut self.attendance).filter(|(state, _)| state.has_ended()) {
            self.barriers.end(attendance);
            live -= 1;
        }
        for index in 0..states.len() {
            let state = &mut states[index];
            state.resume = match state.resume & COUNTED {
                VectorState::WAITING => state.resume | COUNTED,
                VectorState::ARRIVED => state.resume & !COUNTED,
                _ => continue,
            };
            let arrival = Arrival { id: state.barrier as u8 % BARRIERS, quorum: state.threads, votes: state.votes };
            self.barriers.arrive(&arrival, lanes, &mut self.attendance[index]);
            self.release_if_complete(arrival.id, live, states);
        }
        (0..BARRIERS).for_each(|id| self.release_if_complete(id, live, states));
        match states.iter().position(|state| !state.has_ended()) {
            None => Status::Ended,
            Some(_) if states.iter().any(VectorState::is_ready) => Status::Ready,
            Some(vector) => Status::Deadlock(vector),
        }
    }

    fn release_if_complete(&mut self, id: u8, live: usize, states: &mut [VectorState]) {
        let Some(votes) = self.barriers.complete(id, live) else { return };
        for (state, attendance) in states.iter_mut().zip(&mut self.attendance) {
            if attendance.leave(id) && state.resume & COUNTED == COUNTED && state.barrier as u8 % BARRIERS == id {
                *state = VectorState { resume: state.resume & !COUNTED, votes, ..*state };
            }
        }
    }
}
