//! Tunes occupancy: how many groups share a multiprocessor.
//!
//! More groups hide more latency, but those that walk through memory in loops also push each other's data out of the
//! caches before it is used again. Which weighs more is found by timing the launches that a program makes anyway.

use std::time::Duration;

/// A shorter launch has little to gain, and its time is too uncertain.
const SHORTEST: Duration = Duration::from_micros(500);
/// Two times differ if one is so many times the other.
const MARGIN: f64 = 1.05;
/// A limit that has been chosen must prove itself again after so many launches.
const PERIOD: u32 = 64;

/// The search for one kernel on one grid. A limit of `None` is the hardware's own.
#[derive(Debug)]
pub struct Search {
    /// The limit that was quickest, and the last time that it took.
    best: Option<(Option<u32>, Duration)>,
    /// The limits that are still to be tried, the next one last.
    untried: Vec<u32>,
    launches: u32,
}

impl Search {
    /// A multiprocessor can hold `most` groups.
    pub fn new(most: u32) -> Self {
        let fewer = |&groups: &u32| groups.checked_sub((groups / 4).max(1)).filter(|&groups| groups > 0);
        let mut untried: Vec<u32> = std::iter::successors(fewer(&most), fewer).collect();
        untried.reverse();
        Self { best: None, untried, launches: 0 }
    }

    /// The limit for the next launch.
    pub fn limit(&self) -> Option<u32> {
        let (best, time) = self.best?;
        match self.untried.last() {
            Some(&next) if time >= SHORTEST && self.launches.is_multiple_of(2) => Some(next),
            _ => best.filter(|_| self.launches % PERIOD != PERIOD - 1),
        }
    }

    /// Takes note of a launch with that limit. Trials alternate with the best, since launches differ in their work.
    pub fn record(&mut self, time: Duration) {
        let limit = self.limit();
        self.launches = self.launches.wrapping_add(1);
        match self.best {
            Some((best, known)) if best != limit => {
                self.untried.pop();
                if time > known.mul_f64(MARGIN) {
                    self.untried.clear();
                } else if limit.is_none() || time.mul_f64(MARGIN) < known {
                    self.best = Some((limit, time));
                }
            }
            _ => self.best = Some((limit, time)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limits of 200 launches, whose microseconds depend on their number and their limit.
    fn limits(micros: impl Fn(u32, Option<u32>) -> u64) -> Vec<Option<u32>> {
        let mut search = Search::new(6);
        let launch = |number| {
            let limit = search.limit();
            search.record(Duration::from_micros(micros(number, limit)));
            limit
        };
        (0..200).map(launch).collect()
    }

    #[test]
    fn the_quickest_limit_is_kept() {
        let limits = limits(|_, limit| if limit == Some(3) { 2300 } else { 3000 });
        assert_eq!(limits.iter().rposition(|&limit| limit == Some(2)), Some(8));
        assert!(limits.iter().filter(|&&limit| limit == Some(3)).count() >= 188);
    }

    #[test]
    fn a_kernel_that_loses_by_a_limit_loses_once_and_a_short_one_never() {
        assert_eq!(limits(|_, limit| if limit.is_some() { 1200 } else { 1000 }).iter().flatten().count(), 1);
        assert_eq!(limits(|_, _| 100).iter().flatten().count(), 0);
    }

    #[test]
    fn a_limit_that_won_by_luck_is_dropped() {
        let limits = limits(|number, limit| if number == 2 { 600 } else { 1000 + 200 * u64::from(limit.is_some()) });
        assert!(limits[3].is_some() && limits[PERIOD as usize..].iter().all(Option::is_none));
    }
}
