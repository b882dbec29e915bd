//! The instruction set. Each operation lists its arguments in brackets.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Access, AtomicOp, Builder, Func, Global, Matrix, Order, Scope, Slot, Space, Type, Var};

/// An operation with its fixed attributes.
///
/// An operation with a `predicate` (an `i1`, always its first argument) does nothing where that is false, and its
/// results are then uninitialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[a]`, giving the same type.
    Unary(UnaryOp),
    /// `[a, b]` of one integer type, giving that type.
    Int(IntOp),
    /// `[a, b]` of one integer type, giving `i1`.
    IntCompare(IntCond),
    /// One to three arguments of one float type, giving that type.
    Float(FloatOp, FloatMode),
    /// `[a, b]` of one float type, giving `i1`.
    FloatCompare(FloatCond),
    /// `[condition, if_true, if_false]`.
    Select,
    /// `[a]`, giving the type named.
    Convert(Convert, Type),
    /// `[address]` in shared or private memory, giving the generic one. Truncation is the way back.
    ToGeneric(Space),

    Special(Special),
    /// The private address of a slot of the running function.
    SlotAddress(Slot),
    /// The address of a module variable in its own space.
    GlobalAddress(Global),
    /// An `i64`: [`Func::address`].
    FunctionAddress(Func),

    /// `[predicate, address]`, giving the elements.
    Load(Access),
    /// `[predicate, address, elements...]`.
    Store(Access),
    /// `[predicate, address, operands...]`, giving the old contents.
    Atomic(AtomicOp, Access),
    /// Orders the thread's accesses for the threads of the scope. Its order is not `Relaxed`.
    Fence(Order, Scope),
    /// Says that the loop around it may be waiting for a thread of the scope to write plain memory, so that its loads
    /// must be repeated and the others must get to run. It orders nothing.
    SpinHint(Scope),
    /// The group's other subgroups each run, in order, before this one goes on. It orders no memory, and a GPU, which
    /// schedules for itself, ignores it.
    Yield,

    /// Waits until every thread of the group that has not ended is at a barrier, this one or another.
    /// Orders memory within the group.
    Barrier,
    /// `[id, threads, vote]`: arrives at barrier `id` (an `i32`, modulo 16), which completes once `threads` (an `i32`)
    /// have arrived, or all that have not ended. A subgroup arrives together and counts in full. `threads` of 0 means
    /// the whole group, and [`Op::Barrier`] is `id` 0 with that count. With `wait`, stays until then and gives the
    /// number of threads whose `vote` was true, as an `i32`; without, gives nothing.
    NamedBarrier {
        set: BarrierSet,
        wait: bool,
    },
    /// `[members, operands...]`: an exchange within the subgroup. `members` is an `i64` with a bit for each lane,
    /// and may differ between lanes. A lane's *partners* are those of its members that it meets here.
    Collective(Collective, Meeting),
    /// `[predicate, operands...]`: works on matrices that the subgroup holds together.
    Matrix(Matrix),

    /// `[arguments...]`, giving the function's results.
    Call(Func),
    /// `[address, arguments...]`. Faults unless the address is that of a function with these arguments and results.
    CallIndirect,
    /// `[predicate, arguments...]`: work that the host does for the thread.
    Service(Service),
    /// `[predicate, detail]`: ends the launch with a fault. `detail` is an `i64`.
    Trap(Trap),
    /// `[arguments...]`: tells an observer what the source's own machine would do here. It has no other effect, and
    /// its result, if any, is its argument unless the observer gives another.
    Mark(Mark),

    /// Reads a variable. Exists only until [`ssa::promote`](crate::ssa::promote) has run.
    Get(Var),
    /// `[value]`: assigns a variable. Exists only until [`ssa::promote`](crate::ssa::promote) has run.
    Set(Var),
}

impl Op {
    /// Whether the result follows from the arguments and the thread alone, so that the instruction may be
    /// repeated, moved or dropped freely.
    pub const fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Unary(_)
                | Self::Int(_)
                | Self::IntCompare(_)
                | Self::Float(..)
                | Self::FloatCompare(_)
                | Self::Select
                | Self::Convert(..)
                | Self::ToGeneric(_)
                | Self::Special(_)
                | Self::SlotAddress(_)
                | Self::GlobalAddress(_)
                | Self::FunctionAddress(_)
        )
    }

    /// Whether the instruction must stay although nothing uses its results. A load must, since it may fault.
    pub const fn has_effect(self) -> bool {
        !self.is_pure() && !matches!(self, Self::Collective(_, Meeting::Converged) | Self::Get(_))
    }

    /// Whether the first argument is a predicate.
    pub const fn is_predicated(self) -> bool {
        matches!(
            self,
            Self::Load(_) | Self::Store(_) | Self::Atomic(..) | Self::Matrix(_) | Self::Service(_) | Self::Trap(_)
        )
    }

    #[inline]
    pub const fn access(self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    pub const fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }
}

/// The barriers among which an [`Op::NamedBarrier`] chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BarrierSet {
    Named,
    /// Sixteen more, for what a source's instructions do implicitly.
    Spare,
    /// One for all groups of a cluster, whatever the `id`. With `wait` a subgroup does not arrive, but stays until the barrier
    /// has completed after its last arrival.
    Cluster,
}

impl BarrierSet {
    /// A barrier's number is this, plus its `id` under [`BarrierSet::id_mask`]. Waiting for the cluster has one of its own.
    pub const fn first_number(self, wait: bool) -> u32 {
        match self {
            Self::Named => 0,
            Self::Spare => 16,
            Self::Cluster => 32 + wait as u32,
        }
    }

    pub const fn id_mask(self) -> u32 {
        if matches!(self, Self::Cluster) { 0 } else { 15 }
    }
}

/// Operations on the bits of an integer. The counts of zeros give the type's width for 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ReverseBits,
}

/// Integer arithmetic, which wraps. `S` reads the operands as signed, `U` as unsigned.
///
/// Shift counts are taken modulo the width. Division truncates; `x / 0` has all bits set and `x % 0` is `x`.
/// On `i1` there are only `And`, `Or` and `Xor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    MulHighS,
    MulHighU,
    DivS,
    DivU,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    MinS,
    MinU,
    MaxS,
    MaxU,
}

impl AtomicOp {
    /// The associative operation on integers that it applies, if any.
    #[inline]
    pub const fn reduction(self) -> Option<IntOp> {
        Some(match self {
            Self::Add => IntOp::Add,
            Self::And => IntOp::And,
            Self::Or => IntOp::Or,
            Self::Xor => IntOp::Xor,
            Self::MinS => IntOp::MinS,
            Self::MinU => IntOp::MinU,
            Self::MaxS => IntOp::MaxS,
            Self::MaxU => IntOp::MaxU,
            _ => return None,
        })
    }
}

/// Integer comparisons. Swap the operands for "greater".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum IntCond {
    Eq,
    Ne,
    LtS,
    LtU,
    LeS,
    LeU,
}

/// Float comparisons, all false if an operand is NaN, except `Unordered`. Negate one to be true there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FloatCond {
    Eq,
    Ne,
    Lt,
    Le,
    Unordered,
}

/// IEEE 754 operations, correctly rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// `a * b + c`, rounded once.
    Fma,
    Sqrt,
    /// Flips the sign bit, even of a NaN.
    Neg,
    /// Clears the sign bit, even of a NaN.
    Abs,
    /// `minimumNumber`: a NaN loses to a number, and -0 is below +0.
    Min,
    /// `maximumNumber`.
    Max,
    /// The whole number in the direction of the rounding mode.
    Round,
    /// The argument as it is, so that only [`FloatMode::flush`] acts.
    Identity,
}

impl FloatOp {
    pub const fn arity(self) -> usize {
        match self {
            Self::Sqrt | Self::Neg | Self::Abs | Self::Round | Self::Identity => 1,
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Min | Self::Max => 2,
            Self::Fma => 3,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Rounding {
    /// Ties go to even.
    #[default]
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    pub rounding: Rounding,
    /// Subnormal operands, and a result that is subnormal once rounded, become zeros of the same sign.
    pub flush: bool,
    /// The source lets this multiplication or addition become part of an `Fma`. Only the fusing pass reads it.
    pub fusable: bool,
}

impl FloatMode {
    /// Rounds to nearest, keeps subnormals, and is never fused.
    pub const EXACT: Self = Self::rounded(Rounding::Nearest);

    pub const fn rounded(rounding: Rounding) -> Self {
        Self { rounding, flush: false, fusable: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    /// To a narrower integer.
    Truncate,
    /// To a wider integer.
    ZeroExtend,
    /// To a wider integer.
    SignExtend,
    /// To another type of the same width.
    Bitcast,
    /// To another float type.
    Float(Rounding),
    SignedToFloat(Rounding),
    UnsignedToFloat(Rounding),
    /// Rounds towards zero and saturates. NaN gives 0.
    FloatToSigned,
    /// Rounds towards zero and saturates. NaN gives 0.
    FloatToUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// Facts about the thread and its launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Special {
    /// The thread's number in its group, with x varying fastest. Its lane is this modulo the subgroup size.
    ThreadIndex,
    ThreadId(Axis),
    GroupId(Axis),
    /// Threads in a group.
    GroupSize(Axis),
    /// Groups in the grid.
    GridSize(Axis),
    /// Groups in a cluster, or 0 in a launch without clusters. A group's *rank* is its number there, with x varying fastest.
    ClusterSize(Axis),
    /// What OpenCL adds to a global id.
    GlobalOffset(Axis),
    /// How many axes the launch named, from 1 to 3.
    Dimensions,
    DynamicSharedBytes,
}

impl Special {
    pub const fn ty(self) -> Type {
        match self {
            Self::GlobalOffset(_) => Type::I64,
            _ => Type::I32,
        }
    }
}

/// Which lanes meet at a collective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Meeting {
    /// Those that are converged. Nobody waits.
    Converged,
    /// The lane waits until each member has ended or waits too, at this instruction or another with the same
    /// collective and types.
    Members,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    /// No operand and no result: orders memory between the partners.
    Sync,
    /// `[vote]`, giving an `i64` with the bits of the partners whose vote is true.
    Ballot,
    /// `[value, lane]`, giving the value that `lane` (an `i32`, modulo the subgroup size) holds, or zero bits if
    /// that is no partner.
    Shuffle,
    /// `[value]`, an integer, giving an `i64` with the bits of the partners that hold the same.
    Match,
    /// `[value]`, giving the partners' values combined by `Add`, `And`, `Or`, `Xor`, a minimum or a maximum.
    /// With no partner, it gives the operation's identity.
    Reduce(IntOp),
}

/// Addresses given to a service are generic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Service {
    /// `[format, values]`, giving how many values were printed. The values lie one after another, naturally aligned,
    /// after C's promotions. An OpenCL vector is its elements, unpromoted.
    Print,
    /// `[message, file, line, function]`: faults with a failed assertion.
    AssertionFailed,
    /// `[bytes]`, giving the address of new global memory, or 0.
    Allocate,
    /// `[address]`.
    Free,
    /// Gives a count that never falls.
    Clock,
    /// `[bytes]`, giving global memory for the arguments of a `Launch`, which frees it.
    ArgumentBuffer,
    /// `[kernel, arguments, grid x, y, z, block x, y, z, shared bytes]`, giving CUDA's error code. `kernel` is a
    /// function address, and the arguments lie one after another, naturally aligned. The grid has ended by the
    /// group's next `AwaitLaunches`, or else by the end of the parent launch. It starts after the work that its parent
    /// queued before it, and a code other than 0 becomes the thread's last error.
    Launch,
    /// The same, but the grid starts only after the parent grid, all its other work and its earlier tail launches have
    /// ended. The parent launch is not over until then.
    TailLaunch,
    /// Waits for the work that this group has queued, except at the tail, and gives CUDA's error code.
    AwaitLaunches,
    /// `[to, its pitch, from, its pitch, bytes in a row, rows, at the tail]`: queues a copy within global memory, in
    /// order with the launches.
    QueueCopy,
    /// `[to, its pitch, byte, bytes in a row, rows, at the tail]`: queues a fill likewise.
    QueueFill,
    /// `[code]`: replaces the thread's last error, which starts as 0, and gives the old one.
    ExchangeError,
    /// `[address]`, giving 1 if it lies in an aggregate argument of the running kernel, else 0.
    IsArgument,
    /// Gives [`Service::HANDLE`] for a new stream or event. All of a grid's work is in one order, so they need no state.
    CreateHandle,
    /// Gives a number that is higher for each grid that starts.
    GridNumber,
}

impl Service {
    /// It is neither null nor one of CUDA's special streams.
    pub const HANDLE: u64 = 0x100;

    /// The types of the arguments after the predicate, and of the result.
    pub const fn signature(self) -> (&'static [Type], Option<Type>) {
        use Type::{I32, I64};
        match self {
            Self::Print => (&[I64, I64], Some(I32)),
            Self::AssertionFailed => (&[I64, I64, I32, I64], None),
            Self::Allocate | Self::ArgumentBuffer => (&[I64], Some(I64)),
            Self::Free => (&[I64], None),
            Self::Clock | Self::CreateHandle | Self::GridNumber => (&[], Some(I64)),
            Self::Launch | Self::TailLaunch => (&[I64, I64, I32, I32, I32, I32, I32, I32, I32], Some(I32)),
            Self::AwaitLaunches => (&[], Some(I32)),
            Self::QueueCopy => (&[I64, I64, I64, I64, I64, I64, I32], None),
            Self::QueueFill => (&[I64, I64, I32, I64, I64, I32], None),
            Self::ExchangeError => (&[I32], Some(I32)),
            Self::IsArgument => (&[I64], Some(I32)),
        }
    }

    pub const fn is_launch(self) -> bool {
        matches!(self, Self::Launch | Self::TailLaunch)
    }

    /// Whether it queues work that runs after the call, or waits for such work.
    pub const fn uses_queue(self) -> bool {
        self.is_launch() || matches!(self, Self::AwaitLaunches | Self::QueueCopy | Self::QueueFill)
    }
}

/// What a timing model or a checker must know of the source's machine, and the other instructions do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Mark {
    /// `[count]`: the thread issues so many of the machine's instructions.
    Issue,
    /// `[shared address, far address, bytes]`: a DMA into shared memory follows. The addresses are as the program
    /// gave them, before any rounding.
    DmaIn,
    /// The same, out of shared memory.
    DmaOut,
    /// `[bytes]`: the length that the program asked of the DMA that follows.
    DmaLength,
    /// The thread issues nothing until it is woken.
    Sleep,
    /// `[thread index]`.
    Wake,
    /// `[estimate]`, giving the cycles since the group started.
    Cycles,
    /// `[estimate]`, giving the instructions that the group has issued.
    Issued,
    /// `[shared address, bytes]`, giving the address: the program's own heap hands out this block, uninitialised.
    Allocated,
    /// `[line]`: the instruction uses a register that the load at this line of the same file may not have filled yet.
    Unawaited,
    /// The subgroup's earlier accesses have all finished. On a machine whose atomic stores are plain ones, that is how
    /// a release begins.
    Drained,
    /// Every thread of the group must come to the barrier that follows, so none may have ended.
    GroupBarrier,
    /// Every lane of the subgroup that has not ended must come to the barrier that follows, not to another.
    SubgroupBarrier,
    /// `[target, source, count, stride]`, alike in the whole group: the thread's stores up to its next
    /// [`Mark::CommitQueue`] are its share of a copy, and count as asynchronous.
    GroupCopy,
    /// The thread's accesses up to its next [`Mark::CompleteOn`] or [`Mark::Enqueue`] are work that it has handed to the
    /// hardware.
    BulkCopy,
    /// `[shared address]`: that copy is complete when a thread has passed the barrier there.
    CompleteOn,
    /// `[shared address, whether]`: the thread has passed the barrier there.
    Passed,
    /// `[queue]`: that work may read shared memory until the thread has waited for it, in this one of its [`Queue`]s.
    Enqueue,
    /// `[queue]`: the work in the queue since the last such mark forms a set.
    CommitQueue,
    /// `[queue, count]`: the thread waits until all such sets are complete, except the last so many.
    AwaitQueue,
    /// `[number]`: the subgroup's latest product fills the registers with this number.
    Fills,
    /// `[number, whether]`: one of those registers is used.
    Uses,
    /// `[spaces]`: the barrier that follows orders shared memory only if bit 0 is set, and global memory if bit 1 is.
    Orders,
    /// `[index, length]`: the access that follows is to this element of an array within a structure.
    Index,
    /// `[index, bits]`: the [source's variable](crate::debug) with this index now holds these bits.
    Assigned,
    /// An image is used. A kernel's argument may be its handle, with a format in [`Mark::FORMAT_BITS`].
    Image,
}

/// The kinds of asynchronous work that a thread commits and waits for apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// [Asynchronous](Order::Asynchronous) stores, which need no [`Mark::Enqueue`].
    Stores,
    BulkCopies,
    Products,
}

impl Queue {
    /// Emits [`Mark::CommitQueue`].
    pub fn commit(self, b: &Builder<'_>) {
        b.emit(Op::Mark(Mark::CommitQueue), &[b.number(Type::I32, self as u32)], &[]);
    }

    /// Emits [`Mark::AwaitQueue`].
    pub fn wait(self, b: &Builder<'_>, pending_sets: u64) {
        b.emit(Op::Mark(Mark::AwaitQueue), &[self as u64, pending_sets].map(|it| b.constant(Type::I32, it)), &[]);
    }
}

impl Mark {
    /// The bits of an image's handle that are no part of an address.
    pub const FORMAT_BITS: u64 = 0xffff_0000_0000_000f;

    /// The types of the arguments, and of the result.
    pub const fn signature(self) -> (&'static [Type], Option<Type>) {
        use Type::{I1, I32, I64};
        match self {
            Self::GroupCopy => (&[I64; 4], None),
            Self::BulkCopy | Self::Image => (&[], None),
            Self::Passed | Self::Uses => (&[I32, I1], None),
            Self::AwaitQueue => (&[I32, I32], None),
            Self::Assigned => (&[I32, I64], None),
            Self::Index => (&[I64, I64], None),
            Self::CompleteOn
            | Self::Enqueue
            | Self::CommitQueue
            | Self::Fills
            | Self::DmaLength
            | Self::Orders
            | Self::Issue
            | Self::Wake
            | Self::Unawaited => (&[I32], None),
            Self::DmaIn | Self::DmaOut => (&[I32, I32, I32], None),
            Self::Sleep | Self::Drained | Self::GroupBarrier | Self::SubgroupBarrier => (&[], None),
            Self::Allocated => (&[I32, I32], Some(I32)),
            Self::Cycles | Self::Issued => (&[I64], Some(I64)),
        }
    }
}

/// Why a kernel stops itself, and what the detail holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Trap {
    /// The source's own trap instruction, with its code or 0.
    Abort,
    /// Code that the source calls unreachable.
    Unreachable,
    /// Calls went too deep, or the stack is full. A program that keeps its own stack gives the size of that, else 0.
    StackOverflow,
    /// A call or jump to this address, which is not that of suitable code.
    BadCodeAddress,
    /// A read or write of this generic address, which is outside its memory.
    OutOfBounds,
    /// A read or write of this generic address, which is not aligned.
    Misaligned,
    /// Threads wait for each other, and none can go on.
    Deadlock,
    /// A DMA that passes the end of a memory. The detail is the generic address in shared memory, or else the offset
    /// in the far one.
    BadDma,
    /// The program's own heap has no room for so many bytes, or 0 if that is not known.
    HeapFull,
    DivisionByZero,
    /// The program names a thread with this index, which its group does not have.
    NoSuchThread,
    /// A grid-wide barrier in a launch that is not cooperative.
    NotCooperative,
    /// Only some lanes of a subgroup come to a [`Matrix`] operation.
    PartialSubgroup,
}
