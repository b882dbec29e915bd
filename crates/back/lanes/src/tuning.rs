//! The vectoriser's trade-offs, none of which changes a result. They are here, and not with a machine's, since the GPU
//! back ends use them too. They are estimates for a CPU, and no comparison with other values is on record.

/// Code up to this weight is cheaper to run with no active lane than to branch around.
pub const WORTH_SKIPPING: u32 = 12;
/// The weights of a division or square root, and of a load or store. Other pure instructions weigh 1.
pub const DIVISION_WEIGHT: u32 = 8;
pub const ACCESS_WEIGHT: u32 = 6;
/// A value that takes at most this many instructions is rematerialised instead of spilled, and so keeps its shape.
pub const REMATERIALISED_INSTRUCTIONS: u32 = 32;
/// The iterations for which a loop that carries state may hold up other lanes before it counts as waiting for them.
/// Until then its lanes stay together. From then on it yields in every iteration, or a lock would cost this per lane.
pub const SPIN_ITERATIONS: u32 = 256;
/// A kernel with more private accesses that may straddle two words is taken not to declare its alignments, as in a
/// debug build for AMD, and seldom to straddle.
pub const FEW_STRADDLING: usize = 64;
/// The most regions that are scheduled on their own, and the entries that are tried for each. Beyond those, the whole
/// function is scheduled.
pub const REGIONS: usize = 8;
pub const REGION_ENTRIES: usize = 16;
