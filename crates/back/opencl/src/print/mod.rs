//! Spells a lowered kernel.

mod arithmetic;
mod control;
mod format;
mod meetings;
mod memory;
mod prelude;
mod services;
mod signature;
mod syntax;
mod values;

use std::collections::BTreeSet;

use crosswarp_ir::{Block, Function, Global, InstData, Kernel, KernelId, Module, Op, Span, Type, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::Outline;
pub use self::prelude::Prelude;
use self::syntax::{Stmt, Writer};
use self::values::Values;
use crate::identifiers::Scope;
use crate::lower::{Form, Lowered, Root};
use crate::{Extra, Refusal, Request};

/// Who gives a kernel its variables, and hears what it has to say.
#[derive(Clone, Copy)]
pub enum Linkage<'a> {
    /// The program defines the variables, `constants` in the `constant` space.
    Alone {
        names: &'a FxHashMap<Global, String>,
        constants: &'a BTreeSet<Global>,
    },
    Host,
}

#[derive(Default)]
pub struct Printed {
    pub text: String,
    pub extras: Vec<Extra>,
    pub requests: Vec<(Request, Span)>,
    pub record_words: u32,
    /// The variables at program scope that it names.
    pub variables: BTreeSet<Global>,
    /// The parameters that do not take what the source's do, and what they take.
    pub changed_params: Vec<(String, String)>,
}

pub fn kernel(
    module: &Module,
    id: KernelId,
    name: &str,
    lowered: &Lowered,
    linkage: Linkage<'_>,
    names: Scope,
    prelude: &mut Prelude,
) -> Result<Printed, Refusal> {
    let function = &lowered.function;
    if crosswarp_back_gpu::instructions(function).flat_map(|inst| &inst.args).any(|&arg| function.ty(arg) == Type::F64)
    {
        prelude.enable("cl_khr_fp64");
    }
    let mut printer = Printer {
        module,
        kernel: &module.kernels[id],
        lowered,
        function,
        linkage,
        prelude,
        values: Values::new(function, names),
        outline: &Outline::new(function),
        homes: FxHashMap::default(),
        needs: BTreeSet::new(),
        targets: FxHashSet::default(),
        pauses: 0,
        showing: None,
        has_ballots: false,
        printed: Printed { record_words: services::record_words(lowered), ..Printed::default() },
    };
    let mut params = printer.source_params();
    let mut body = printer.body()?;
    if lowered.form == Form::Turns {
        body = printer.in_turns(body);
    }
    let top = printer.memories(&mut params).into_iter().chain(printer.values.declarations());
    let top: String = top.map(|line| format!("    {line};\n")).collect();
    let head = printer.head(name, &params);

    let text = format!("{head}{top}{}", if top.is_empty() { "" } else { "\n" });
    let mut writer = Writer { text, declared: &printer.values.declared(), targets: &printer.targets };
    writer.block(1, &body);
    Ok(Printed { text: writer.text + "}\n", ..printer.printed })
}

/// Something that the body names, and that is declared only then.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Shared,
    DynamicSharedBytes,
    Variables,
    Log,
    Private,
    Shown,
}

struct Printer<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    lowered: &'a Lowered,
    function: &'a Function,
    linkage: Linkage<'a>,
    prelude: &'a mut Prelude,
    values: Values<'a>,
    outline: &'a Outline,
    /// The roots that are not in global memory after all, with their space and start. Their addresses count from 0.
    homes: FxHashMap<Root, (&'static str, String)>,
    needs: BTreeSet<Need>,
    /// The labels that something goes to.
    targets: FxHashSet<String>,
    pauses: u32,
    /// What the subgroup showed at its last meeting, and in which block.
    showing: Option<(Block, Value)>,
    has_ballots: bool,
    printed: Printed,
}

impl Printer<'_> {
    fn instruction(&mut self, inst: &InstData, out: &mut Vec<Stmt>) -> Result<(), Refusal> {
        match inst.op {
            op if op.is_pure() => self.compute(inst, out),
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => self.access(inst, access, out),
            Op::Fence(..) => out.extend(self.fence(true)),
            Op::SpinHint(_) | Op::Yield => {}
            Op::Barrier | Op::NamedBarrier { .. } | Op::Collective(..) => self.meet(inst, out),
            Op::Trap(trap) => self.request(Request::Trap(trap), inst, out)?,
            Op::Service(service) => self.request(Request::Service(service), inst, out)?,
            op => return Err((inst.span, format!("OpenCL C cannot express {op:?}"))),
        }
        Ok(())
    }

    fn head(&self, name: &str, params: &[String]) -> String {
        let size =
            self.lowered.block.map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n"));
        let list = params.join(", ");
        let list =
            if name.len() + list.len() > 100 { format!("\n    {}\n", params.iter().join(",\n    ")) } else { list };
        format!("{}kernel void {name}({list}) {{\n", size.unwrap_or_default())
    }
}
