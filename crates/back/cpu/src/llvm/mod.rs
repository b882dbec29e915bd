//! Writes a [`Plan`] as LLVM IR. The plan has decided what is a vector and how it is accessed; LLVM selects the
//! instructions and allocates registers.

mod address;
mod arithmetic;
mod atomic;
mod bounds;
mod copy;
mod counted;
mod entry;
mod exchange;
mod lanewise;
mod located;
mod masks;
mod matrix;
mod memory;
mod microkernel;
mod moves;
mod ops;
mod packs;
mod permute;
mod preheader;
mod prologue;
mod records;
mod reuse;
mod routines;
mod strips;
mod table;
mod text;
mod unit;
mod values;
mod wide;
mod window;
mod yields;

use std::mem::offset_of;

use itertools::Itertools;

use self::routines::Routines;
use self::text::{METADATA, Reg, Ty, Writer};
use crate::abi::{ENTRY, Header, ROW_BYTES};
use crate::plan::Plan;

const WORKER: Reg = Reg::named(Ty::POINTER, "worker");
const GROUP: Reg = Reg::named(Ty::POINTER, "group");
const GROUP_X: Reg = Reg::named(Ty::I32, "x");
/// The number of the running vector in its group.
const VECTOR: Reg = Reg::named(Ty::I32, "vector");
/// Its number in its tile, and its parts of the group's block.
const MEMBER: Reg = Reg::named(Ty::I32, "member");
const STATE: Reg = Reg::named(Ty::POINTER, "state");
const FRAME: Reg = Reg::named(Ty::POINTER, "frame");
const RESUME: Reg = Reg::named(Ty::I32, "resume");

const ATTRIBUTES: &str = r#"nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm""#;

/// Uses the stack at once. LLVM would otherwise move a prologue to where `r11` is live, which its loop that probes a large
/// frame overwrites.
fn pin_prologue(w: &Writer) {
    w.store_volatile(Ty::I8.constant(0), w.buffer(1));
}

/// The text of a module with the function [`ENTRY`].
pub fn write(plan: &Plan) -> String {
    let (w, routines) = (Writer::new(plan.machine), Routines::default());
    w.begin(format_args!("void @{}({WORKER}, {GROUP}) {ATTRIBUTES}", ENTRY.to_string_lossy()));
    pin_prologue(&w);
    entry::write(&w, plan);
    let inlining = if plan.units.len() == 1 { "alwaysinline" } else { "noinline" };
    for unit in &plan.units {
        let params = [WORKER, GROUP, GROUP_X, VECTOR, MEMBER, RESUME].into_iter().format(", ");
        w.begin(format_args!("internal i32 @unit{}({params}) {inlining} {ATTRIBUTES}", unit.number));
        if plan.units.len() > 1 {
            pin_prologue(&w);
        }
        unit::write(&w, &routines, plan, unit);
    }
    routines.write(&w);
    write_host_call(&w);
    w.finish() + METADATA
}

/// Host calls are rare, so what they all do is written once, and saving registers is left to it.
fn write_host_call(w: &Writer) {
    let (site, lanes) = (Reg::named(Ty::I32, "site"), Reg::named(Ty::I64, "lanes"));
    w.begin(format_args!(
        "internal preserve_mostcc void @host({WORKER}, {site}, {GROUP_X}, {VECTOR}, {lanes}) nounwind noinline cold"
    ));
    w.store(GROUP_X, w.offset(WORKER, offset_of!(Header, group_id)));
    let [call, host] =
        [offset_of!(Header, call), offset_of!(Header, host)].map(|at| w.load(Ty::POINTER, w.offset(WORKER, at)));
    w.line(format_args!("call void {}({host}, {site}, {VECTOR}, {lanes})", call.bare()));
    w.line(format_args!("ret void"));
}

/// The memory for one operand of a host call, which also serves as scratch.
fn row(w: &Writer, index: usize) -> Reg {
    w.offset(WORKER, Header::ROWS + index * ROW_BYTES)
}
