//! What one reader hands to another, for assembly inside a language.

use crate::{Type, Value};

/// What `$N` in a template stands for.
#[derive(Clone, Copy, Debug)]
pub enum AsmOperand {
    In(Value),
    Out(Type),
    /// An output that starts with this value.
    InOut(Value),
    /// A number that is written into the text.
    Immediate(i64),
}
