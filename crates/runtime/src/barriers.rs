//! The count of arrivals at a group's barriers.

pub const BARRIERS: u8 = 16;

/// A subgroup's coming to a barrier.
pub struct Arrival {
    pub id: u8,
    /// The threads that complete the barrier, or 0 for the whole group.
    pub quorum: u32,
    pub votes: u32,
}

/// The barriers, a bit for each, that a subgroup has arrived at and that have not completed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attendance(u16);

impl Attendance {
    /// Forgets a barrier, and tells whether the subgroup had arrived at it.
    pub fn leave(&mut self, id: u8) -> bool {
        let had_arrived = self.0 >> id & 1 != 0;
        self.0 &= !(1 << id);
        had_arrived
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Barriers([Barrier; BARRIERS as usize]);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Barrier {
    quorum: u32,
    threads: u32,
    votes: u32,
    /// The subgroups that have arrived and not ended.
    present: usize,
}

impl Barriers {
    pub fn arrive(&mut self, arrival: &Arrival, threads: u32, attendance: &mut Attendance) {
        let barrier = &mut self.0[usize::from(arrival.id)];
        barrier.quorum = arrival.quorum;
        barrier.threads = barrier.threads.saturating_add(threads);
        barrier.votes = barrier.votes.wrapping_add(arrival.votes);
        barrier.present += usize::from(!attendance.leave(arrival.id));
        attendance.0 |= 1 << arrival.id;
    }

    /// Takes account of a subgroup that has ended.
    pub fn end(&mut self, attendance: &mut Attendance) {
        while attendance.0 != 0 {
            let id = attendance.0.trailing_zeros() as u8;
            self.0[usize::from(id)].present -= usize::from(attendance.leave(id));
        }
    }

    /// If the barrier is complete, with `live` subgroups not ended, resets it and gives its votes.
    pub fn complete(&mut self, id: u8, live: usize) -> Option<u32> {
        let barrier = &mut self.0[usize::from(id)];
        let has_quorum = barrier.quorum != 0 && barrier.threads >= barrier.quorum;
        (has_quorum || (barrier.present == live && live > 0)).then(|| std::mem::take(barrier).votes)
    }
}
