//! The name of every pass, whichever crate it is in. `CROSSWARP_DUMP` and internal errors spell them in snake case.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Pass {
    // The readers.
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
    UnrollPartly,
    Rotate,
    ExpandFloats,
    Compact,

    // The vectoriser.

    // The CPU back end.

    // The GPU back ends.

    // The interpreter.
    Decode,
}
