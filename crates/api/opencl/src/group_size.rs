//! Choosing a work-group size when the program gives none.

use crosswarp::limits;

use crate::device::SUB_GROUP_SIZE;

/// Larger groups gain nothing, and cost cache where there are barriers.
const MOST_ITEMS: usize = 256;
/// So many groups for each core even out the load.
const GROUPS_FOR_EACH_CORE: usize = 4;

/// Sizes that divide `global`, which has no 0. A kernel that `is_free` cannot tell its groups apart. It gets groups of one,
/// which suit every range, and the compiler merges them along the best axis. For others X comes first.
pub fn choose(global: [usize; 3], cores: usize, is_free: bool) -> [usize; 3] {
    let items = global.into_iter().fold(1, usize::saturating_mul);
    if is_free && items <= limits::GRID_AXIS as usize {
        return [1; 3];
    }
    // Each shape is compiled anew, so similar ranges should get the same one.
    let mut room = (items / (cores * GROUPS_FOR_EACH_CORE)).clamp(SUB_GROUP_SIZE, MOST_ITEMS).next_power_of_two();
    global.map(|size| {
        let chosen = divisor(size, room);
        room /= chosen;
        chosen
    })
}

/// A power of two that fills whole vectors, or else the largest divisor that there is room for.
fn divisor(size: usize, room: usize) -> usize {
    let power = 1 << size.trailing_zeros().min(room.ilog2());
    if power >= SUB_GROUP_SIZE { power } else { (1..=room).rfind(|&it| size.is_multiple_of(it)).unwrap_or(1) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn groups_fill_vectors_and_cores() {
        let cases = [
            ([1 << 20, 1, 1], [256, 1, 1]),
            ([1_000_000, 1, 1], [64, 1, 1]),
            ([100_100, 1, 1], [220, 1, 1]),
            ([256, 1, 1], [32, 1, 1]),
            ([7, 1, 1], [7, 1, 1]),
            ([65_537, 1, 1], [1, 1, 1]),
            ([64, 1024, 1], [64, 4, 1]),
            ([1, 3, 4096], [1, 3, 64]),
        ];
        for (global, local) in cases {
            assert_eq!(super::choose(global, 2, false), local);
            assert_eq!(super::choose(global, 2, true), [1; 3]);
        }
    }
}
