//! Spells a lowered kernel.

mod arithmetic;
mod control;
mod format;
mod memory;
mod prelude;
mod services;
mod signature;
mod synchronization;
mod syntax;
mod values;

use std::collections::BTreeSet;

use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{Block, Function, Global, InstData, Kernel, KernelId, Module, Op, Span, Type, Value, View, bug};
use crosswarp_passes::{Pass, Pipeline};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::Outline;
pub use self::prelude::Prelude;
use self::syntax::{Stmt, Writer};
use self::values::Values;
use crate::identifiers::Scope;
use crate::lower::{Form, Lowered, Root, synchronizes};
use crate::{Extra, Request};

/// Who gives a kernel its variables, and serves its requests.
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
    if function.instructions().flat_map(|inst| &inst.args).any(|&arg| function.ty(arg) == Type::F64) {
        prelude.enable("cl_khr_fp64");
    }
    let printer = Printer {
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
        yields: 0,
        last_published: None,
        has_ballots: false,
        printed: Printed { record_words: services::record_words(lowered), ..Printed::default() },
    };
    Pipeline::stage(Pass::PrintOpencl, || printer.print(name))
}

/// Something that the body names, and that is declared only then.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Shared,
    DynamicSharedBytes,
    Variables,
    Log,
    Private,
    Published,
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
    yields: u32,
    /// What the subgroup published at its last synchronisation point, and in which block.
    last_published: Option<(Block, Value)>,
    has_ballots: bool,
    printed: Printed,
}

impl Printer<'_> {
    fn print(mut self, name: &str) -> Result<Printed, Refusal> {
        let mut params = self.source_params();
        let mut body = self.body()?;
        if self.lowered.form == Form::Coroutines {
            body = self.in_rounds(body);
        }
        let top = self.memories(&mut params).into_iter().chain(self.values.declarations());
        let top: String = top.map(|line| format!("    {line};\n")).collect();
        let text = format!("{}{top}{}", self.head(name, &params), if top.is_empty() { "" } else { "\n" });
        let mut writer = Writer { text, declared: &self.values.declared(), targets: &self.targets };
        writer.block(1, &body);
        Ok(Printed { text: writer.text + "}\n", ..self.printed })
    }

    fn instruction(&mut self, inst: &InstData, out: &mut Vec<Stmt>) -> Result<(), Refusal> {
        match inst.view() {
            _ if inst.op.is_pure() => self.compute(inst, out),
            _ if synchronizes(inst) => self.synchronize(inst, out),
            View::Load(memory) | View::Store(memory) | View::Atomic(_, memory) => self.access(inst, memory, out),
            View::Nullary(Op::Fence(..)) => out.extend(self.fence(true)),
            View::Nullary(Op::SpinHint(_) | Op::Yield) => {}
            View::Trap { trap, detail, .. } => self.request(Request::Trap(trap), inst, &[detail], out)?,
            View::Service { service, args, .. } => self.request(Request::Service(service), inst, args, out)?,
            _ => bug!("{:?} was not lowered", inst.op),
        }
        Ok(())
    }

    fn head(&self, name: &str, params: &[String]) -> String {
        let size = self
            .lowered
            .group
            .physical
            .map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n"));
        let list = params.join(", ");
        let list =
            if name.len() + list.len() > 100 { format!("\n    {}\n", params.iter().join(",\n    ")) } else { list };
        format!("{}kernel void {name}({list}) {{\n", size.unwrap_or_default())
    }
}
