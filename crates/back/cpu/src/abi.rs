//! What compiled code and the host agree on.
//!
//! The code is one function, `run(worker, group)`, which runs each ready vector of some groups. Its arguments
//! point to two blocks of memory. All of a group's state is in the second, so a group can be set aside between calls.

use std::ffi::{CStr, c_void};
use std::sync::atomic::AtomicBool;

use crosswarp_analysis::DistinctPairs;
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{Access, AtomicOp, Global, Op, Service, Space, Span, Special, Trap, Type, bug};
use serde::{Deserialize, Serialize};

use crate::mapping::Mapping;

pub const ENTRY: &CStr = c"run";
pub type Entry = unsafe extern "C" fn(worker: *mut u8, group: *mut u8);
/// Runs a [`Site`] for some lanes of a vector.
pub type HostCall = unsafe extern "C" fn(host: *mut c_void, site: u32, vector: u32, lanes: u64);

/// Every part of a block is aligned to this.
pub const ALIGN: usize = 64;
/// One operand of a host call: a value of its own type for each lane.
pub const ROW_BYTES: usize = 64 * 8;
/// A store has the most: its address and its elements. Results replace the operands from the second row on.
const ROWS: usize = 1 + Access::MAX_COUNT as usize;
/// Bytes on both sides of shared and private memory, for the idle lanes of a vector that is partly inside. They may read
/// them, and write back what they read.
pub const MARGIN: usize = 2048;

/// The start of the worker's block. [`Header::ROWS`] follow, then a [`Bounds`] for each site.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Header {
    pub call: HostCall,
    pub host: *mut c_void,
    pub stop: *const AtomicBool,
    pub inputs: *const u64,
    pub shadow: *mut u8,
    /// The first group to run. The code updates it before a host call.
    pub group_id: [u32; 3],
    /// The X past that of the last group to run.
    pub group_end: u32,
}

impl Header {
    pub const ROWS: usize = size_of::<Self>();

    pub const fn bounds(site: usize) -> usize {
        Self::ROWS + ROWS * ROW_BYTES + site * size_of::<Bounds>()
    }
}

/// The buffer that a site last accessed. It starts as zeros, which no address passes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Bounds {
    pub start: u64,
    /// How many aligned addresses there are at which the site's whole [`Extent::reach`] fits.
    pub vector_places: u64,
    /// How many addresses there are at which one lane's access fits.
    pub lane_places: u64,
}

/// A place in the code that may call the host, and what the host must do for it. The rows hold the operands that follow the predicate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Site {
    Access {
        extent: Extent,
        kind: AccessKind,
        access: Access,
        span: Span,
    },
    /// The host only checks the access. It answers with a word for each lane, which is 0 if the lane is idle or faults.
    Located {
        extent: Extent,
        writes: bool,
        span: Span,
    },
    Batch(ShadowCopy),
    Service {
        service: Service,
        span: Span,
    },
    Trap {
        trap: Trap,
        span: Span,
    },
}

impl Site {
    /// What its bounds check covers, if it has one.
    pub fn extent(&self) -> Option<Extent> {
        match *self {
            Self::Access { extent, .. } | Self::Located { extent, .. } | Self::Batch(ShadowCopy { extent, .. }) => {
                Some(extent)
            }
            Self::Service { .. } | Self::Trap { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AccessKind {
    Load,
    Store,
    Atomic(AtomicOp),
}

impl AccessKind {
    pub fn of(op: Op) -> Self {
        match op {
            Op::Load(_) => Self::Load,
            Op::Store(_) => Self::Store,
            Op::Atomic(op, _) => Self::Atomic(op),
            _ => bug!("{op:?} is no access"),
        }
    }
}

/// The memory that a site's bounds check covers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    pub space: Space,
    pub align: u8,
    pub lane_bytes: u64,
    /// The bytes from the start of the lowest lane's to the end of the highest's, if the addresses are affine.
    pub reach: u64,
}

/// Loads to be copied to the shadow. The operands are the lowest address and, with an `index`, that of the first load.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShadowCopy {
    pub extent: Extent,
    pub parts: Vec<Part>,
    /// How far above the lowest address each lane's bytes start.
    pub lanes: Vec<u64>,
    pub index: Option<Index>,
    pub shadow: usize,
}

/// A narrow integer in an address, which may wrap before it is extended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Index {
    pub ty: Type,
    pub signed: bool,
    pub scale: i64,
    /// From the first load's address in lane 0.
    pub to_lowest: i64,
}

impl Index {
    /// What wrapping adds to the address that lies `distance` above the lowest.
    pub fn correction(self, first: u64, distance: i64) -> i64 {
        let extend = |bits: u64| if self.signed { self.ty.signed(bits) } else { (bits & self.ty.mask()) as i64 };
        let unwrapped = extend(first) + (self.to_lowest + distance) / self.scale;
        (extend(unwrapped as u64) - unwrapped) * self.scale
    }
}

/// One load of a batch, among a lane's bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub span: Span,
    pub start: u64,
    /// How much of its distance from the first load is not added to the index, and so does not wrap with it.
    pub field: i64,
    pub bytes: u32,
}

/// A number that is the same throughout a launch. Each takes eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    Argument(usize),
    Special(Special),
    Address(Global),
    SharedBytes,
}

/// The group's block starts with one of these for each vector, all zeros at first.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct VectorState {
    /// Where the vector goes on: 0 for the start, else a yield point counted from 1. Any flag keeps it from running.
    pub resume: u32,
    /// The number of the barrier, as an [`Arrival`](crosswarp_runtime::barriers::Arrival) has it.
    pub barrier: u32,
    pub threads: u32,
    /// The vector's votes on arriving, and the barrier's on leaving.
    pub votes: u32,
    /// Counts the iterations of the loops that yield now and then.
    pub iterations: u32,
}

impl VectorState {
    /// Only within the code: the vector goes on at once, in another unit.
    pub const AT_ONCE: u32 = 1 << 27;
    pub const WAITING: u32 = 1 << 28;
    pub const ARRIVED: u32 = 1 << 29;
    pub const ENDED: u32 = 1 << 30;

    pub fn has_ended(&self) -> bool {
        self.resume == Self::ENDED
    }

    pub fn is_ready(&self) -> bool {
        self.resume < Self::WAITING
    }
}

/// Who decides which vector runs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scheduling {
    /// Each runs to its end.
    Once,
    /// The code runs each to its next yield, round after round.
    Rounds,
    /// The code returns after each round, and the host releases barriers or runs another group.
    Host,
}

/// Everything that the host needs to know to run the code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    pub geometry: Geometry,
    pub scheduling: Scheduling,
    pub sites: Vec<Site>,
    /// For each site, the argument that probably points into its buffer. That saves the first miss.
    pub origins: Vec<Option<usize>>,
    pub inputs: Vec<Input>,
    /// The source of each yield point.
    pub yields: Vec<Span>,
    /// Whether a group may wait for something outside it.
    pub may_poll_global: bool,
    /// Whether the order in which groups, and their vectors, run is ours to choose.
    pub any_order: bool,
    /// The groups along X whose vectors run round-robin.
    pub groups_together: u32,
    pub mapping: Mapping,
    /// What the code assumes of the launch's arguments.
    pub distinct: DistinctPairs,
    pub group: GroupLayout,
    pub shadow_bytes: usize,
    /// Not less than the code's stack frame.
    pub stack_bytes: usize,
}

impl Interface {
    /// Every span that it names.
    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let of_sites = self.sites.iter_mut().flat_map(|site| match site {
            Site::Batch(batch) => batch.parts.iter_mut().map(|part| &mut part.span).collect(),
            Site::Access { span, .. }
            | Site::Located { span, .. }
            | Site::Service { span, .. }
            | Site::Trap { span, .. } => vec![span],
        });
        of_sites.chain(&mut self.yields)
    }
}

/// Offsets in the group's block.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GroupLayout {
    /// For each vector, the values that are live across a yield.
    pub frames: usize,
    pub frame_stride: usize,
    /// The factors of matrix products that one vector unpacks for others.
    pub caches: usize,
    pub private: usize,
    /// The private memory of one vector.
    pub private_bytes: usize,
    /// 0 if vectors run one after another, and so can share theirs.
    pub private_stride: usize,
    pub shared: usize,
}

impl GroupLayout {
    /// For so many `vectors` at a time, which may be from several groups if they have no memory of their own.
    pub fn new(
        vectors: usize,
        lanes: u32,
        scheduling: Scheduling,
        frame_bytes: usize,
        cache_bytes: usize,
        thread_private_bytes: u32,
    ) -> Self {
        let frames = (vectors * size_of::<VectorState>()).next_multiple_of(ALIGN);
        let frame_stride = frame_bytes.next_multiple_of(ALIGN);
        let caches = frames + vectors * frame_stride;
        let private = caches + cache_bytes.next_multiple_of(ALIGN) + MARGIN;
        let private_bytes = thread_private_bytes as usize * lanes as usize;
        let padded = private_bytes.next_multiple_of(ALIGN);
        let private_stride = if scheduling == Scheduling::Once { 0 } else { padded };
        let shared = private + (vectors - 1) * private_stride + padded;
        Self { frames, frame_stride, caches, private, private_bytes, private_stride, shared }
    }

    pub fn bytes(&self, shared_bytes: u32) -> usize {
        self.shared + shared_bytes as usize + MARGIN
    }
}
