//! Choosing a work-group size when the program gives none.

use crate::device::SUB_GROUP_SIZE;

/// Larger groups gain nothing, and cost cache where there are barriers.
const MOST_ITEMS: usize = 256;
/// So many groups for each core even out the load.
const GROUPS_FOR_EACH_CORE: usize = 4;

/// Sizes that divide `global`, which has no 0. X comes first, since its work-items become the lanes of a vector.
pub fn choose(global: [usize; 3], cores: usize) -> [usize; 3] {
    let items = global.into_iter().fold(1, usize::saturating_mul);
    // Each shape is compiled anew, so similar ranges should get the same one.
    let mut room = (items / (cores * GROUPS_FOR_EACH_CORE)).clamp(SUB_GROUP_SIZE, MOST_ITEMS).next_power_of_two();
    global.map(|size| {
        let chosen = divisor(size, room);
        room /= chosen;
        chosen
    })
}

/// How much of a long X axis to launch on its own, if no size that fills a vector divides the whole.
pub fn even_part(size: usize) -> Option<usize> {
    let is_awkward = size > 4 * MOST_ITEMS && divisor(size, MOST_ITEMS) < SUB_GROUP_SIZE;
    is_awkward.then_some(size - size % MOST_ITEMS)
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
            assert_eq!(super::choose(global, 2), local);
        }
        assert_eq!([65_537, 65_536, 100_100, 257].map(super::even_part), [Some(65_536), None, None, None]);
    }
}
