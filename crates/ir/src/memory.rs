//! Address spaces, and the ways to access them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Space {
    /// Buffers and module variables, constant ones included.
    Global,
    /// The group's memory, numbered from 0. See [`SharedLayout`](crate::SharedLayout). In a cluster it starts at the group's
    /// rank times [`Space::CLUSTER_PITCH`], and each group can reach that of the others.
    Shared,
    /// The thread's stack of [`Slot`](crate::Slot)s, at most [`Space::PRIVATE_BYTES`] long.
    Private,
    /// Shared or private memory inside their windows, else global memory.
    Generic,
}

impl Space {
    /// Where shared memory appears in the generic space. No host address is this high, and the low half is zero.
    pub const SHARED_WINDOW: u64 = 0x0100_0000_0000_0000;
    /// Where private memory appears in the generic space.
    pub const PRIVATE_WINDOW: u64 = 0x0200_0000_0000_0000;
    pub const CLUSTER_PITCH: u32 = 1 << 18;
    /// The limit on a thread's stack, as on NVIDIA's GPUs.
    pub const PRIVATE_BYTES: u32 = 512 << 10;

    #[inline]
    pub const fn address_type(self) -> Type {
        match self {
            Self::Global | Self::Generic => Type::I64,
            Self::Shared | Self::Private => Type::I32,
        }
    }

    pub const fn may_be_global(self) -> bool {
        matches!(self, Self::Global | Self::Generic)
    }

    /// What turns an address in this space into a generic one, when added.
    #[inline]
    pub const fn window(self) -> u64 {
        match self {
            Self::Global | Self::Generic => 0,
            Self::Shared => Self::SHARED_WINDOW,
            Self::Private => Self::PRIVATE_WINDOW,
        }
    }

    /// The space that a generic address falls in, and the address there.
    #[inline]
    pub const fn resolve(generic: u64) -> (Self, u64) {
        let offset = generic as u32 as u64;
        match generic - offset {
            Self::SHARED_WINDOW => (Self::Shared, offset),
            Self::PRIVATE_WINDOW => (Self::Private, offset),
            _ => (Self::Global, generic),
        }
    }
}

/// What an access promises about other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    /// A load of memory that nothing writes during the launch.
    Invariant,
    Plain,
    /// A plain store, which a GPU may complete as late as the [`Mark::AwaitQueue`](crate::Mark::AwaitQueue) that covers
    /// it. Other devices complete it at once.
    Asynchronous,
    /// Happens each time that it is reached, but is not atomic.
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Order {
    /// Whether a thread may use such an access to wait for, or signal, another.
    #[inline]
    pub const fn communicates(self) -> bool {
        !matches!(self, Self::Invariant | Self::Plain | Self::Asynchronous)
    }
}

/// The threads that an atomic access or a fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    Subgroup,
    /// With the other groups of its cluster.
    Group,
    Device,
}

/// One access to `count` consecutive, little-endian elements of `ty`, which is not `i1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub space: Space,
    pub ty: Type,
    /// From 1 to [`Access::MAX_COUNT`]. An atomic has one, or exchanges a pair of `i64` as one.
    pub count: u8,
    /// A power of two. An address that is no multiple of it faults.
    pub align: u8,
    pub order: Order,
    pub scope: Scope,
}

impl Access {
    pub const MAX_COUNT: u8 = 16;

    /// A plain, naturally aligned access to one element.
    pub const fn new(space: Space, ty: Type) -> Self {
        Self { space, ty, count: 1, align: ty.bytes() as u8, order: Order::Plain, scope: Scope::Device }
    }

    #[inline]
    pub const fn bytes(self) -> u32 {
        self.ty.bytes() * self.count as u32
    }
}

/// What an atomic instruction stores, given the `old` contents and its operand `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum AtomicOp {
    Exchange,
    /// Has a second operand, which is stored if `old` has the bits of `x`.
    CompareExchange,
    Add,
    And,
    Or,
    Xor,
    MinS,
    MinU,
    MaxS,
    MaxU,
    /// `old >= x ? 0 : old + 1`, unsigned.
    Increment,
    /// `old == 0 || old > x ? x : old - 1`, unsigned.
    Decrement,
    /// Rounds to nearest.
    FloatAdd,
    /// Rounds to nearest, and flushes as [`FloatMode::flush`](crate::FloatMode::flush) does.
    FloatAddFlush,
    FloatMin,
    FloatMax,
}
