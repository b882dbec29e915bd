//! Every number of the CPU back end that trades one cost against another. None of them changes a result.
//!
//! Most were chosen for AVX-512 on two cores: of an AMD EPYC (Zen 5), or for filling, prefetching and sharing a launch, of
//! an Intel Xeon (Ice Lake). Only [`SMALL_KERNEL`] was chosen for AVX2. A number that another
//! [`Machine`](super::Machine) needs to differ becomes a field there.
//!
//! Few were compared with other values. So each section names the benchmarks whose plans depend on it, which are the
//! ones to run after a change, or says that none does.

use std::time::Duration;

// The width and direction of vectors. Benchmarks: `spmv` runs one thread at a time, and those in `shapes` take the other
// choices. The cycle counts are estimates.

/// A kernel with more instructions gets one register for each value instead of two, to compile faster.
pub const LARGE_KERNEL: usize = 2000;
/// So does one with a loop that carries this many words: two registers for each would spill.
pub const CROWDED_LOOP: u32 = 12;
/// Up to so many instructions, a kernel gets so many lanes whatever the registers hold, as checking and addressing cost
/// the same for any width. With AVX2 on a Zen 3, `pixels` and `random` take a third less time than with 16 lanes, while
/// the longer `dmi` and `lonevector` would take more.
pub const SMALL_KERNEL: usize = 250;
pub const SMALL_KERNEL_LANES: u32 = 32;
/// A kernel whose loops only sum what they load gets so many. A plain matrix product then takes half the time.
pub const WIDEST_LANES: u32 = 64;
/// The rows of memory that the lanes of a vector walk along at once.
pub const MOST_STREAMS: u32 = 16;
/// The trip count that the cost model assumes for every loop.
pub const ASSUMED_ITERATIONS: f64 = 16.0;
/// Cycles for each thread: to gather an element or a record, for a vector instruction, and for a scalar one.
pub const GATHER_CYCLES: f64 = 3.5;
pub const VECTOR_CYCLES: f64 = 1.0 / 16.0;
pub const SCALAR_CYCLES: f64 = 1.0 / 3.0;
/// The same for strided accesses. Loads often become records, while stores go lane by lane.
pub const STRIDED_LOAD_CYCLES: f64 = 2.0;
pub const STRIDED_STORE_CYCLES: f64 = 5.0;
/// In a loop over a range of its own in each lane, a gather serves about this share of them.
pub const STAYING_SHARE: f64 = 2.0 / 3.0;
/// The instructions in the bounds check of a scalar access.
pub const CHECK_INSTRUCTIONS: f64 = 4.0;
/// A cache line that is stored to costs as much as this many that are loaded, since misses of loads overlap.
pub const STORE_WEIGHT: f64 = 4.0;
/// Vectors take another direction or width if their accesses then touch this many times fewer cache lines.
pub const WORTH_RESHAPING: f64 = 2.0;
/// Below this many cache lines for each lane and access, no other direction is tried.
pub const FEW_LINES: f64 = 1.0 / 8.0;
/// Another way to fill a vector must be estimated to take less than this share of the time.
pub const WORTH_REFILLING: f64 = 0.8;
/// The scheduled form takes about so many times as long as its instructions suggest.
pub const SCHEDULED_SLOWDOWN: f64 = 4.0;
/// In a group of at most so many threads, a loop of unknown length is taken to be long. Else it must have so many
/// iterations to be vectorised.
pub const FEW_THREADS: u32 = 4;
pub const LONG_LOOP: u64 = 128;
/// Each round of scalar promotion can make more addresses invariant.
pub const PROMOTION_ROUNDS: usize = 3;
/// A row of fewer threads is too short to be a vector of its own.
pub const SHORTEST_ROW: u32 = 4;

// The forms of accesses. Benchmarks: all but `spmv` use windows and batches, `pixels` a table, `nearest` records, `dmi`
// permutes, and `histogram` a loop over lanes.

/// The loads of a kernel that may get a form which is faster than a gather, but much longer to compile.
pub const EXPANSION_BUDGET: u32 = 64;
/// What a strided load takes of that, if it is written as a load for each lane.
pub const INSERTS_COST: u32 = 4;
/// A window ends at a gap of more elements than this, or at any gap between runs of at least so many bytes.
pub const WIDEST_GAP: u32 = 8;
pub const WHOLE_RUN_BYTES: u64 = 32;
/// An access that needs more windows counts as strided.
pub const MOST_WINDOWS: usize = 8;
/// Up to this size, permuting a table beats gathering from it. It allows for a last entry after 256 words.
pub const LARGEST_TABLE_BYTES: u64 = 1152;
pub const LARGEST_TABLE_ENTRY_BYTES: u32 = 8;
/// The permutes that a gather tries first, if its addresses are computed from ids alone. That is enough for a dense
/// vector with gaps at the ends of rows, wherever it starts.
pub const PERMUTES_FOR_ROWS: u32 = 3;
/// The most instructions that a loop is unrolled to, so that an iteration reads a whole record.
pub const LARGEST_UNROLLED: usize = 400;
/// The unroll factor of a loop over the lanes of a full vector.
pub const UNROLLED_LANES: u32 = 4;
/// How far ahead dense loads prefetch: into the next page, where the processor's own prefetcher stops.
pub const PREFETCH_BYTES: u64 = 2048;
/// In a loop with a barrier or so many instructions, a batch prefetches its next iteration's lines, if they are so few.
pub const LONG_ITERATION: usize = 200;
pub const MOST_PREFETCHES: usize = 32;

/// A load at a clamped index becomes up to so many, if its address has at most so many steps. Two indices are
/// neighbours up to this distance.
pub const MOST_CLAMPED_LOADS: usize = 3;
pub const CLAMP_DEPTH: u32 = 10;
pub const NEIGHBOUR_DISTANCE: u64 = 16;
/// The most elements in a pack. Making one of a value that all its members share costs this much of a transposition.
pub const LONGEST_PACK: u32 = 256;
pub const REPEATING_COST: f64 = 0.5;

// Strips. Benchmarks: `tail_mul`, and the standard jobs as AMD's code.

/// Strips are for a loop, or the code outside all loops, whose arithmetic would take so many instructions.
pub const STRIPPED_CODE: usize = 1500;
/// A strip replaces at least so many, and on average so few of its values would fill the registers.
pub const SHORTEST_STRIP: usize = 96;
pub const STRIPPED_SHARE: usize = 4;
/// The loop that fills or empties buffers moves at least so many registers at a time. With 4, `tail_mul` takes an eighth
/// longer, and compiles in 0.6 of the time.
pub const MOVED_REGISTERS: u32 = 16;
/// A strip takes in what is ready among so many following steps.
pub const STRIP_LOOKAHEAD: usize = 512;
/// So many independent instructions keep a core busy.
pub const PARALLEL_INSTRUCTIONS: usize = 4;

// Copies and matrices. Benchmarks: those in `tiles`.

/// A load and a store become one copy if each lane moves so many bytes, in a vector of so many lanes.
pub const COPIED_BYTES: u32 = 16;
pub const COPYING_LANES: u32 = 8;
/// The rows in a block of a product's sums, where whole tiles can fill its width.
pub const BLOCK_ROWS: usize = 4;
/// Up to so many tiles of sums, a product spends enough on finding its lines to repay a second routine that knows their pitch.
pub const PITCHED_TILES: usize = 8;
/// The most that a group keeps of unpacked factors.
pub const FACTOR_CACHE_BYTES: usize = 128 << 10;

// Versioning of scalar loops. Benchmark: `spmv`.

/// The most instructions in a loop that gets a copy without bounds checks.
pub const LARGEST_VERSIONED_LOOP: usize = 200;
/// The most in one that also gets a copy with a single counter. In longer loops a second counter costs little.
pub const LARGEST_COUNTED_LOOP: usize = 100;
/// A short loop ends before the processor detects its streams, and the next threads mostly go on where it stopped.
pub const STREAM_PREFETCH_BYTES: [usize; 2] = [1024, 1088];

// The order of vectors and groups. Benchmarks: `stencil.llvm` interleaves its vectors, and `stencil` runs in bands.

/// So many vectors interleave a loop that jumps through memory. Dense floats then fill a page.
pub const INTERLEAVED_VECTORS: u32 = 32;
/// The instructions between two yields in such a loop, and how many an access counts for.
pub const TIME_SLICE: u32 = 160;
pub const TIME_SLICE_ACCESS_WEIGHT: u32 = 6;
/// A band of groups has about this many threads in each plane, so that a few planes stay in a core's own cache.
pub const BAND_THREADS: u64 = 8192;
/// Each worker gets about this many chunks of groups, which balances the load and keeps neighbours on one core.
pub const CHUNKS_PER_WORKER: u64 = 32;
/// A launch that is expected to be shorter than this stays on one core until it has taken so long, in so many chunks.
pub const WORTH_SHARING: Duration = Duration::from_micros(12);
pub const BRIEF_CHUNKS_PER_WORKER: u64 = 2;
/// The most groups in a chunk, so that the progress of a launch shows.
pub const LARGEST_CHUNK: u64 = 4096;
/// A loop's result stays in a register, and is spilled at each yield that it lives across, up to this many yields.
pub const MOST_SPILLS: usize = 4;

// Compile time. Benchmarks: `bitonic`, and the generated kernels of 5,000 to 50,000 instructions, have several units.

/// The weight at which a unit ends, and that of an instruction which may call the host. Others weigh 1.
pub const UNIT_WEIGHT: u32 = 1500;
pub const VECTOR_ACCESS_WEIGHT: u32 = 12;
pub const SCALAR_ACCESS_WEIGHT: u32 = 3;
/// The edges to a block with more predecessors are merged before they leave their unit.
pub const MANY_PREDECESSORS: usize = 16;
/// How deep an address is followed through sums, and how many values are visited to find its sources.
pub const ADDRESS_DEPTH: u32 = 6;
pub const ADDRESS_SOURCES: usize = 64;
/// The most batches that can still take loads at any point in a block.
pub const MOST_OPEN_BATCHES: usize = 128;

// Threads that wait for each other. No benchmark depends on these, and no measurement is on record.

/// A loop that may be waiting yields once in so many iterations. It must be a power of two.
pub const SPIN_ITERATIONS: u32 = 64;
/// The same for a vector of one thread, whose yield saves little.
pub const SCALAR_SPIN_ITERATIONS: u32 = 8;
/// The rounds that a group runs before the next resident group does.
pub const RESIDENT_ROUNDS: u32 = 8;
/// If no vector has ended for this long, and in so many passes, groups may be waiting for one that has not started.
/// Starting more too readily only adds to those that spin at a contended lock.
pub const STALL: (Duration, u32) = (Duration::from_micros(500), 4);
/// If no vector has ended for this long, the grid may be waiting for its children, or be deadlocked.
pub const LONG_STALL: Duration = Duration::from_millis(50);
/// The rounds within which the state of a deadlocked group is expected to repeat.
pub const LONGEST_CYCLE: u32 = 64;
/// Bounds the memory of the groups that one worker holds at once.
pub const RESIDENT_BYTES: usize = 1 << 30;

// Specialising. No benchmark depends on these, and no measurement is on record.

/// After so many variants for one block shape, the next assumes nothing else.
pub const SPECIALISED_VARIANTS: usize = 3;
/// The variants that are kept for each kernel.
pub const KEPT_VARIANTS: usize = 64;
/// A variant is specialised again once it has run for this long, and for so many times its compile time.
pub const RECOMPILE_AFTER: (Duration, u32) = (Duration::from_millis(200), 4);
