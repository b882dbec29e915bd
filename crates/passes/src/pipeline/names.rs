//! The name of every pass, whichever crate it is in. `CROSSWARP_DUMP` and internal errors spell them in snake case.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Pass {
    // The readers.
    Tidy,
    ResolveSpilledCallees,
    MasksToConditions,
    MergeConditions,
    BypassSelects,
    DropLaneReads,
    ResolveArguments,
    RejoinPairs,
    DropNanChecks,
    ReplaceIdioms,
    MarkWaits,
    RestoreDivergence,
    InlineOwnFunctions,
    Fuse,

    // This crate.
    Flatten,
    Specialize,
    Optimize,
    PromoteSlots,
    Simplify,
    ResolveSpaces,
    FoldTables,
    MergeLoads,
    Unroll,
    Hoist,
    SplitGeneric,
    PromoteAccesses,
    PredicateStores,
    UnrollPartly,
    Rotate,
    ExpandFloats,
    Compact,

    // The vectoriser.
    MergeGroups,
    SpreadIterations,
    DeriveIds,
    Predicate,
    Canonicalize,
    ScheduleLanes,
    Linearize,
    InterleavePrivate,

    // The CPU back end.
    HoldStores,
    Transpose,
    SplitUnits,
    InsertYields,
    Plan,
    WriteLlvm,

    // The GPU back ends.
    RequireWholeSubgroups,
    Converge,
    BroadcastLoads,
    FoldVotes,
    InsertSyncs,
    ExpandAtomics,
    SplitAccesses,
    DropHandles,
    MarkBarriers,
    Speculate,
    ExpandToGeneric,
    BindHost,
    PollStopFlag,
    LowerBarriers,
    LowerCollectives,
    LegalizeTypes,
    GuardArithmetic,
    VolatileSpinLoads,
    HardwareIds,
    PrintPtx,
    EmulateClock,
    YieldInWaits,
    PinLoads,
    PrintOpencl,
}
