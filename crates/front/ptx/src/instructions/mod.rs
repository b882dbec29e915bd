//! The instruction table. Each family has a file, which starts with its rows.

mod atomic;
mod barrier;
mod bit_field;
mod bulk;
mod call;
mod carry;
mod cluster;
mod compare;
mod control;
mod convert;
mod copy;
mod float;
mod fragment;
mod hint;
mod image;
mod integer;
mod launch_control;
mod logic;
mod matrix;
mod matrix_memory;
mod mbarrier;
mod memory;
mod microscaling;
mod minifloat;
mod moves;
mod quad_pair;
mod sparsity;
mod video;
mod warp;
mod warpgroup;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::atomic::operation;
pub use self::bulk::{helper, reduce_loop};
pub use self::convert::to_nearest_tf32;
pub use self::copy::{chunk, copy_loop};
pub use self::warpgroup::swizzle;
use crate::error::{Outcome, invalid, unsupported};
use crate::lower::Instr;
use crate::types::Ty;

/// The family whose rows apply only to instructions that name a float type.
const FLOATS: &str = "floating-point arithmetic";

/// Each family's title and rows. Where two share an opcode, the one for floats must come first.
const FAMILIES: &[(&str, &[Row])] = &[
    (FLOATS, float::ROWS),
    ("integer arithmetic", integer::ROWS),
    ("carry chains, with `.cc` of the above", carry::ROWS),
    ("logic and shifts", logic::ROWS),
    ("bit fields", bit_field::ROWS),
    ("comparison and selection", compare::ROWS),
    ("conversions", convert::ROWS),
    ("video", video::ROWS),
    ("moves and addresses", moves::ROWS),
    ("loads and stores", memory::ROWS),
    ("asynchronous copies", copy::ROWS),
    ("bulk copies and tensor maps", bulk::ROWS),
    ("textures and surfaces", image::ROWS),
    ("atomics and fences", atomic::ROWS),
    ("barriers", barrier::ROWS),
    ("barriers in memory", mbarrier::ROWS),
    ("clusters of blocks", cluster::ROWS),
    ("launch control, which never cancels a cluster", launch_control::ROWS),
    ("warps", warp::ROWS),
    ("tensor cores", matrix::ROWS),
    ("control flow", control::ROWS),
    ("calls", call::ROWS),
    ("hints, which do nothing", hint::ROWS),
];

/// The rest of PTX's opcodes, by what they are for.
const LACKING: &[(&str, &[&str])] = &[
    ("texture references", &["istypep"]),
    ("the tensor cores of sm_100", &["tcgen05"]),
    ("multicast memory", &["multimem"]),
];

type Translate = fn(&Instr<'_, '_>) -> Outcome;

/// An opcode with any modifiers that must follow it at once, how it treats a guard, and its translation.
type Row = (&'static str, Guard, Translate);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// The translation always runs, and its writes and accesses heed [`Instr::guard`].
    Predicate,
    /// The translation is skipped by a branch.
    Branch,
}

pub struct Found {
    /// How many of the instruction's words the row names.
    pub words: usize,
    pub guard: Guard,
    pub translate: Translate,
}

/// The row that matches most of an instruction's leading words.
pub fn find(words: &[&str]) -> Outcome<Found> {
    static BY_OPCODE: LazyLock<FxHashMap<&str, Vec<(bool, &Row)>>> = LazyLock::new(|| {
        let mut map = FxHashMap::<_, Vec<_>>::default();
        for (title, row) in FAMILIES.iter().flat_map(|&(title, rows)| rows.iter().map(move |row| (title, row))) {
            map.entry(row.0.split('.').next().unwrap_or_default()).or_default().push((title == FLOATS, row));
        }
        map.values_mut().for_each(|rows| rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.0.len())));
        map
    });
    let opcode = words[0];
    let Some(rows) = BY_OPCODE.get(opcode) else {
        return match LACKING.iter().find(|(_, opcodes)| opcodes.contains(&opcode)) {
            Some((purpose, _)) => unsupported(format!("`{opcode}` is not supported: it is for {purpose}")),
            None => invalid(format!("`{opcode}` is not a PTX instruction")),
        };
    };
    let names_float = || words.iter().any(|word| word.parse().is_ok_and(Ty::is_float));
    let found = rows.iter().find_map(|&(floats_only, &(name, guard, translate))| {
        let count = name.split('.').count();
        let matches = name.split('.').eq(words.iter().take(count).copied()) && (!floats_only || names_float());
        matches.then_some(Found { words: count, guard, translate })
    });
    found.map_or_else(|| unsupported(format!("`{}` is not a supported form of `{opcode}`", words.join("."))), Ok)
}

/// The opcodes that can run and those that cannot, as Markdown tables.
pub fn instruction_table() -> String {
    let line = |title: &str, opcodes: &[&str]| format!("| {title} | `{}` |\n", opcodes.join("` `"));
    let supported = FAMILIES.iter().map(|(title, rows)| line(title, &rows.iter().map(|row| row.0).collect::<Vec<_>>()));
    let lacking = LACKING.iter().map(|(purpose, opcodes)| line(purpose, opcodes));
    format!(
        "| family | supported |\n| --- | --- |\n{}\n| purpose | not supported |\n| --- | --- |\n{}",
        supported.collect::<String>(),
        lacking.collect::<String>()
    )
}
