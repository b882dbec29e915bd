//! The intermediate representation that every reader writes and every device runs.
//!
//! A [`Function`] is the program of one thread: typed SSA over scalars, in blocks with parameters. What each
//! instruction means is written beside it, in [`Op`]. These rules hold throughout:
//!
//! - **Nothing is undefined.** An instruction has one result for every input, or it faults. Only the bits of a NaN
//!   and the value of [`Def::Uninit`] or of uninitialised memory may differ between devices.
//! - **Threads form subgroups** of [`Kernel::subgroup_size`] consecutive thread indices. Lanes of a subgroup that are
//!   at the same instruction are *converged* and run in lock-step: all finish it before any starts the next. Where
//!   they write one address, the highest lane wins; their atomics happen in lane order.
//! - **Lanes that part meet again as early as they can.** The lanes at the earliest block of
//!   [`analysis::Loops::order`] run first, and those that take a back edge wait for the rest of that iteration.
//! - **Waiting is fair.** A thread that spins on an atomic or volatile access lets every other thread of its group,
//!   and every earlier group, run.
//! - **Addresses are integers** into one of the [`Space`]s. An access outside its space, or below its stated
//!   alignment, faults.
//!
//! To read an instruction, match on its [`View`], or take [`InstData::memory`] or [`InstData::operands`]. [`Function`]
//! has the methods that walk and edit it, and [`Builder`] appends to it. A broken invariant is a [`bug!`].

#![forbid(unsafe_code)]

pub mod analysis;
mod assembly;
mod bank;
mod bug;
mod builder;
pub mod debug;
mod diagnostic;
mod edit;
pub mod eval;
mod function;
mod hash;
pub mod mangling;
mod matrix;
mod memory;
mod module;
mod op;
mod signature;
mod source;
pub mod ssa;
mod substitution;
mod text;
mod types;
mod verify;
mod view;
mod walk;

pub use assembly::AsmOperand;
pub use bank::{Bank, BankPart};
pub use bug::{Bug, OrBug, catch_bug};
pub use builder::{Builder, Operand};
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use diagnostic::{Diagnostic, Excerpt};
pub use edit::Copier;
pub use function::{
    Block, BlockData, Def, Edge, Function, Inst, InstData, Slot, SlotData, Terminator, Value, Values, Var,
};
pub use matrix::{Format, Layout, Matrix, Product, ProductOperands, Summation};
pub use memory::{Access, AtomicOp, Order, Scope, Space};
pub use module::{
    Func, Global, GlobalData, Kernel, KernelId, Module, Param, ParamKind, Relocation, SharedLayout, Storage, Symbol,
};
pub use op::{
    Axis, BarrierSet, Collective, Convert, FloatCond, FloatMode, FloatOp, IntCond, IntOp, Mark, Meeting, Op, Queue,
    Rounding, Service, Special, Trap, UnaryOp,
};
pub use source::{CallSite, File, Line, SourceFile, Sources, Span};
pub use substitution::Substitution;
pub use text::{parse, parse_as_source};
pub use types::Type;
pub use verify::{verify, verify_function};
pub use view::{MemoryOperands, View};
pub use walk::Incoming;

/// Calls that a thread may be inside at once.
pub const CALL_DEPTH: u32 = 1024;
/// The variable through which the groups of a cooperative launch synchronise. It starts with two words: its size, which is 0 in
/// any other launch, and a counter.
pub const GRID_WORKSPACE: &str = "%grid_workspace";
