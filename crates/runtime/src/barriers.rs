//! The count of arrivals at the barriers of the groups that run together.

use std::ops::Range;

use crosswarp_ir::BarrierSet;

use crate::Cluster;

/// The barriers of a group, by their [numbers](BarrierSet::first_number). The cluster's comes next.
const OF_GROUP: usize = BarrierSet::Cluster.first_number(false) as usize;

/// A subgroup's coming to a barrier.
pub struct Arrival {
    pub number: u8,
    /// The threads that complete the barrier, or 0 for all.
    pub quorum: u32,
    pub votes: u32,
}

impl Arrival {
    /// Whether the subgroup has been counted before, and now only waits for the cluster.
    pub fn only_waits(&self) -> bool {
        u32::from(self.number) == BarrierSet::Cluster.first_number(true)
    }
}

/// The subgroups in this range that wait at the barrier go on.
pub struct Release {
    /// Unique within the cluster.
    pub barrier: u16,
    pub subgroups: Range<usize>,
    pub votes: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Barriers {
    /// Those of each group, and then the cluster's.
    barriers: Vec<Barrier>,
    /// The subgroups of each group that have not ended.
    live: Vec<usize>,
    /// For each subgroup, a bit for each barrier that it has arrived at and that has not completed.
    attendance: Vec<u64>,
    /// The subgroups of one group.
    per_group: usize,
    lanes: u32,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Barrier {
    quorum: u32,
    threads: u32,
    votes: u32,
    /// The subgroups that have arrived and not ended.
    present: usize,
}

impl Barriers {
    pub fn new(cluster: Cluster, subgroups: usize, lanes: u32) -> Self {
        let groups = cluster.groups() as usize;
        let barriers = vec![Barrier::default(); groups * OF_GROUP + 1];
        Self {
            barriers,
            live: vec![subgroups / groups; groups],
            attendance: vec![0; subgroups],
            per_group: subgroups / groups,
            lanes,
        }
    }

    /// The barrier that has this number for a subgroup.
    pub fn barrier(&self, subgroup: usize, number: u8) -> u16 {
        let own = self.group_of(subgroup) * OF_GROUP + usize::from(number);
        (if usize::from(number) < OF_GROUP { own } else { self.barriers.len() - 1 }) as u16
    }

    pub fn arrive(&mut self, subgroup: usize, arrival: &Arrival) -> Option<Release> {
        let (index, bit) = (self.barrier(subgroup, arrival.number), 1 << usize::from(arrival.number).min(OF_GROUP));
        let is_present = self.attendance[subgroup] & bit != 0;
        if arrival.only_waits() {
            return (!is_present).then_some(Release { barrier: index, subgroups: subgroup..subgroup + 1, votes: 0 });
        }
        let barrier = &mut self.barriers[usize::from(index)];
        barrier.quorum = arrival.quorum;
        barrier.threads = barrier.threads.saturating_add(self.lanes);
        barrier.votes = barrier.votes.wrapping_add(arrival.votes);
        barrier.present += usize::from(!is_present);
        self.attendance[subgroup] |= bit;
        self.complete(subgroup, arrival.number)
    }

    /// Takes account of a subgroup that has ended, which others may have been waiting for.
    pub fn end(&mut self, subgroup: usize) -> Vec<Release> {
        let (group, attended) = (self.group_of(subgroup), std::mem::take(&mut self.attendance[subgroup]));
        self.live[group] -= 1;
        if self.attendance.iter().fold(attended, |all, bits| all | bits) == 0 {
            return Vec::new();
        }
        let leave = |number| {
            let index = self.barrier(subgroup, number);
            self.barriers[usize::from(index)].present -= (attended >> number & 1) as usize;
            self.complete(subgroup, number)
        };
        (0..=OF_GROUP as u8).filter_map(leave).collect()
    }

    fn complete(&mut self, subgroup: usize, number: u8) -> Option<Release> {
        let (index, size, group) = (self.barrier(subgroup, number), self.per_group, self.group_of(subgroup));
        let groups = if usize::from(number) < OF_GROUP { group..group + 1 } else { 0..self.live.len() };
        let barrier = &mut self.barriers[usize::from(index)];
        let has_quorum = barrier.quorum != 0 && barrier.threads >= barrier.quorum;
        let has_all = barrier.present > 0 && barrier.present == self.live[groups.clone()].iter().sum();
        (has_quorum || has_all).then(|| {
            let subgroups = groups.start * size..groups.end * size;
            self.attendance[subgroups.clone()].iter_mut().for_each(|attended| *attended &= !(1 << number));
            Release { barrier: index, subgroups, votes: std::mem::take(barrier).votes }
        })
    }

    fn group_of(&self, subgroup: usize) -> usize {
        // Mostly there is one, and dividing is slow.
        if subgroup < self.per_group { 0 } else { subgroup / self.per_group }
    }
}
