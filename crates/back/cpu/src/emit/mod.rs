//! Writes a vectorised function as LLVM IR. We decide what is a vector; LLVM selects instructions.

mod address;
mod agenda;
mod arithmetic;
mod atomic;
mod batch;
mod body;
mod bounds;
mod exchange;
mod frame;
mod group;
mod lanewise;
mod memory;
mod needs;
mod pauses;
mod permute;
mod progress;
mod prologue;
pub mod records;
mod resume;
mod streams;
mod sweeps;
mod table;
mod text;
mod units;
mod values;
mod wide;
pub mod window;

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::offset_of;

use crosswarp_analysis::waiting;
use crosswarp_back_lanes::{Guesses, Shapes};
use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Block, Diagnostic, Function, Inst, InstData, Module, Op, SecondaryMap, Space};
use crosswarp_passes::{Facts, Ranges};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::frame::Frame;
use self::group::Team;
use self::needs::Needs;
use self::pauses::Pause;
use self::permute::Permuter;
use self::streams::StreamLoop;
use self::text::{METADATA, Reg, Ty, Writer};
use crate::abi::{ENTRY, GroupLayout, Header, Input, Interface, ROW_BYTES, Site, Turns};
use crate::lower::{Lowered, ops};

const WORKER: Reg = Reg::named(Ty::POINTER, "worker");
const GROUP: Reg = Reg::named(Ty::POINTER, "group");
const GROUP_X: Reg = Reg::named(Ty::I32, "x");
/// The number of the running vector in its group.
const VECTOR: Reg = Reg::named(Ty::I32, "vector");
/// Its number in its [`Team`], and its places in the group's block.
const MEMBER: Reg = Reg::named(Ty::I32, "member");
const TURN: Reg = Reg::named(Ty::POINTER, "turn");
const FRAME: Reg = Reg::named(Ty::POINTER, "frame");
const RESUME: Reg = Reg::named(Ty::I32, "resume");

const ATTRIBUTES: &str = r#"nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm""#;

/// So many gathers of a kernel may be replaced by faster code, which is much longer to compile.
const EXPANSIONS: u32 = 64;

/// What the target has that LLVM would not use by itself.
#[derive(Clone, Copy)]
pub struct Features {
    pub avx512: bool,
}

impl Features {
    pub fn of_host() -> Self {
        Self { avx512: cfg_select! { target_arch = "x86_64" => is_x86_feature_detected!("avx512f"), _ => false } }
    }
}

/// What the units of a kernel share.
struct Kernel<'a> {
    lowered: &'a Lowered,
    cfg: Cfg,
    shapes: Shapes,
    needs: Needs,
    units: SecondaryMap<Block, usize>,
    pauses: Vec<Pause>,
    turns: Turns,
    /// Whether nothing lets the program tell in which order its threads run.
    any_order: bool,
    team: Team,
    stream_loops: Vec<StreamLoop>,
    frame: Frame,
    layout: GroupLayout,
    features: Features,
    permuter: Option<Permuter>,
    ranges: OnceCell<Ranges>,
    expansions_left: Cell<u32>,
    inputs: RefCell<Vec<Input>>,
    sites: RefCell<Vec<Site>>,
    site_indices: RefCell<FxHashMap<Inst, usize>>,
}

/// The text of a module with the function [`ENTRY`], and how to call it.
pub fn emit(module: &Module, mut lowered: Lowered, features: Features) -> Result<(String, Interface), Diagnostic> {
    let geometry = lowered.geometry;
    let mut units = units::assign(&mut lowered.function, geometry);
    let ops = ops(&lowered.function);
    let signals =
        |op: Op| op.access().is_some_and(|access| access.order.communicates() && access.space == Space::Global);
    let is_silent = !ops.iter().any(|&op| matches!(op, Op::Service(_)) || signals(op));
    let ties_group = |&op: &Op| match op {
        Op::Barrier | Op::Yield => geometry.vectors() > 1,
        op => matches!(op, Op::NamedBarrier { .. }) || op.access().is_some_and(|access| access.space == Space::Shared),
    };
    let by_rows = is_silent && !lowered.may_wait && !ops.iter().any(ties_group);
    let sweeps = if by_rows { sweeps::edges(module, &lowered) } else { FxHashMap::default() };
    let (mut pauses, turns) = pauses::isolate(&mut lowered, &mut units, &sweeps);
    let function = &lowered.function;
    let (cfg, shapes) = (Cfg::new(function), Shapes::new(function, geometry));
    let guesses = Guesses::new(function, module, &shapes);
    let needs = Needs::new(function, &cfg, &shapes, &guesses, geometry.lanes);
    // Where a row of threads goes down a column of memory, the next rows of the group need the same cache lines.
    let mut insts = cfg.order().iter().flat_map(|&block| &function.blocks[block].insts);
    let team = if !sweeps.is_empty() {
        Team::along_x(geometry, sweeps::VECTORS)
    } else if by_rows && !insts.any(|&inst| window::is_strided(&guesses, &function.insts[inst], geometry.lanes)) {
        Team::along_x(geometry, 1)
    } else {
        Team::whole_group(geometry)
    };
    pauses::find_kept(function, &cfg, &needs, &mut pauses);
    let frame = Frame::new(function, &shapes, geometry.lanes, &pauses);
    let kernel = Kernel {
        any_order: is_silent && turns != Turns::Host,
        layout: GroupLayout::new(team.vectors(), geometry.lanes, turns, frame.bytes, lowered.private_bytes),
        ranges: OnceCell::new(),
        expansions_left: Cell::new(EXPANSIONS),
        stream_loops: if geometry.lanes == 1 { streams::find(function, &needs, &pauses) } else { Vec::new() },
        permuter: Permuter::new(features.avx512, geometry.lanes),
        inputs: RefCell::default(),
        sites: RefCell::default(),
        site_indices: RefCell::default(),
        lowered: &lowered,
        team,
        features,
        cfg,
        shapes,
        needs,
        units,
        pauses,
        turns,
        frame,
    };
    let text = kernel.text().map_err(|inst| {
        let InstData { op, span, .. } = function.insts[inst];
        module.sources.diagnose(span, format!("internal error: the CPU back end cannot write {op:?}"))
    })?;
    Ok((text, kernel.interface()))
}

impl Kernel<'_> {
    fn function(&self) -> &Function {
        &self.lowered.function
    }

    fn ranges(&self) -> &Ranges {
        self.ranges.get_or_init(|| Ranges::new(self.function(), &Facts::default()))
    }

    /// Takes some of the [`EXPANSIONS`], if that many are left.
    fn affords(&self, expansions: u32) -> bool {
        self.expansions_left.get().checked_sub(expansions).map(|left| self.expansions_left.set(left)).is_some()
    }

    fn text(&self) -> Result<String, Inst> {
        let w = Writer::default();
        let resume_units = [0].into_iter().chain(self.pauses.iter().map(|pause| self.units[pause.after])).collect_vec();
        w.begin(format_args!("void @{}({WORKER}, {GROUP}) {ATTRIBUTES}", ENTRY.to_string_lossy()));
        group::write(&w, self.lowered.geometry, self.turns, self.team, &resume_units);

        let units = self.cfg.order().iter().copied().into_group_map_by(|&block| self.units[block]);
        let inlining = if units.len() == 1 { "alwaysinline" } else { "noinline" };
        for (unit, blocks) in units.into_iter().sorted() {
            let params = [WORKER, GROUP, GROUP_X, VECTOR, MEMBER, RESUME].into_iter().format(", ");
            w.begin(format_args!("internal i32 @unit{unit}({params}) {inlining} {ATTRIBUTES}"));
            body::write_unit(&w, self, unit, &blocks)?;
        }
        write_host_call(&w);
        Ok(w.finish() + METADATA)
    }

    /// How often values are mentioned in the unit that has the most. Each mention could need a place on the stack.
    fn most_mentions(&self) -> usize {
        let function = self.function();
        let mut counts = FxHashMap::<usize, usize>::default();
        for &block in self.cfg.order() {
            let data = &function.blocks[block];
            let mentions =
                data.insts.iter().map(|&inst| function.insts[inst].args.len() + function.insts[inst].results.len());
            *counts.entry(self.units[block]).or_default() +=
                mentions.sum::<usize>() + data.params.len() + data.terminator.uses().count();
        }
        self.pauses.iter().for_each(|pause| *counts.entry(self.units[pause.after]).or_default() += pause.kept.len());
        counts.into_values().max().unwrap_or(0)
    }

    fn interface(self) -> Interface {
        let (function, geometry) = (&self.lowered.function, self.lowered.geometry);
        Interface {
            geometry,
            turns: self.turns,
            pauses: self.pauses.iter().map(|pause| pause.span(function)).collect(),
            may_poll_global: waiting::function_polls(function, waiting::Writers::OutsideGroup),
            any_order: self.any_order,
            groups_together: self.team.groups,
            is_transposed: self.lowered.is_transposed,
            group: self.layout,
            shadow_bytes: self
                .needs
                .batches
                .iter()
                .map(|batch| batch.shadow + batch.reach() as usize)
                .max()
                .unwrap_or(0),
            stack_bytes: self.most_mentions() * geometry.lanes as usize * size_of::<u64>(),
            sites: self.sites.into_inner(),
            inputs: self.inputs.into_inner(),
        }
    }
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
