//! A program that any OpenCL host can build.

use std::collections::BTreeSet;

use crosswarp_back_gpu::{LaunchShape, compile, name_variables};
use crosswarp_ir::{Diagnostic, Global, KernelId, Module, Space, Storage, Symbol};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::identifiers::Scope;
use crate::lower::{self, Lowered, Root};
use crate::print::{self, Linkage, Prelude, Printed};
use crate::{BUILD_OPTIONS, Extra, variables};

pub struct Translation {
    pub text: String,
    /// What to run for each launch that was asked for.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// The local size to launch it with, if only one will do.
    pub block: Option<[u32; 3]>,
    /// What follows the source's arguments.
    pub extras: Vec<Extra>,
    pub static_shared_bytes: u32,
    /// The parameters that do not take what the source's do.
    pub changed_params: Vec<String>,
}

/// Translates what `launches` need. A launch without a block may have any.
pub fn translate(module: &Module, launches: &[(KernelId, Option<[u32; 3]>)]) -> Result<Translation, Diagnostic> {
    let variants = launches.iter().copied().unique().collect_vec();
    let shape = |block| LaunchShape { block, dimensions: None, has_offsets: true };
    let lower = |&(id, block): &_| compile(module, id, || lower::lower(module, id, shape(block)));
    let lowered: Vec<Lowered> = variants.iter().map(lower).try_collect()?;

    let mut scope = Scope::new();
    let kernel_names = variants.iter().map(|&(id, _)| scope.claim(&module.kernels[id].name)).collect_vec();
    let names = name_variables(module, |name| scope.claim(name));
    let pointed_to = module.globals.values().flat_map(|data| &data.relocations).map(|it| it.symbol).collect_vec();
    let is_constant = |global: Global| {
        let data = &module.globals[global];
        let is_plain = data.relocations.is_empty() && !pointed_to.contains(&Symbol::Global(global));
        let is_only_read = lowered.iter().all(|kernel| kernel.roots.is_only_read(Root::Variable(global)));
        is_plain && is_only_read && (data.storage != Storage::Global || !data.contents.is_empty())
    };
    let constants: BTreeSet<Global> = names.keys().copied().filter(|&global| is_constant(global)).collect();

    let (mut prelude, mut kernels, mut entries) = (Prelude::default(), Vec::new(), FxHashMap::default());
    let mut used = BTreeSet::new();
    for ((&(id, block), lowered), name) in variants.iter().zip(&lowered).zip(kernel_names) {
        let linkage = Linkage::Alone { names: &names, constants: &constants };
        let printed =
            compile(module, id, || print::kernel(module, id, &name, lowered, linkage, scope.clone(), &mut prelude))?;
        kernels.push(advice(module, id, lowered, &printed) + &printed.text);
        used.extend(printed.variables);
        let (extras, changed_params) = (printed.extras, printed.changed_params.into_iter().map(|it| it.0).collect());
        let static_shared_bytes = lowered.shared.static_bytes;
        entries.insert(
            (id, block),
            Entry { name, block: lowered.group.physical, extras, static_shared_bytes, changed_params },
        );
    }

    let (used, targets) = with_targets(module, used);
    // Variables in global memory came with OpenCL C 2.0.
    let needs_version_2 = !used.is_subset(&constants);
    let declare = |&it: &Global| format!("extern {};\n", variables::head(&module.globals[it], "global", &names[&it]));
    let define = |&global: &Global| {
        let space = if constants.contains(&global) { "constant" } else { "global" };
        variables::define(module, global, space, &names).map_err(Diagnostic::new)
    };
    let variables = targets.iter().map(declare).map(Ok).chain(used.iter().map(define)).try_collect()?;
    let parts = [header(needs_version_2), prelude.to_string(), variables].into_iter().chain(kernels);
    let text = parts.filter(|part| !part.is_empty()).join("\n");
    Ok(Translation { text, entries: launches.iter().map(|launch| entries[launch].clone()).collect() })
}

/// Adds the variables whose addresses these start with. Gives all, and those.
fn with_targets(module: &Module, mut all: BTreeSet<Global>) -> (BTreeSet<Global>, BTreeSet<Global>) {
    let (mut pending, mut targets) = (all.iter().copied().collect_vec(), BTreeSet::new());
    while let Some(global) = pending.pop() {
        for relocation in &module.globals[global].relocations {
            if let Symbol::Global(target) = relocation.symbol
                && module.globals[target].storage.space() == Space::Global
            {
                targets.insert(target);
                pending.extend(all.insert(target).then_some(target));
            }
        }
    }
    (all, targets)
}

fn header(needs_version_2: bool) -> String {
    let version = if needs_version_2 { " -cl-std=CL2.0" } else { "" };
    format!(
        "// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.\n\
         // Build with: {BUILD_OPTIONS}{version}\n\
         // A kernel's global size is the source's grid times the local size. Where it follows addresses that are\n\
         // stored in memory or passed as integers, its buffers must be shared virtual memory.\n"
    )
}

/// How to launch a kernel, as comments.
fn advice(module: &Module, id: KernelId, lowered: &Lowered, printed: &Printed) -> String {
    let kernel = &module.kernels[id];
    let most = lowered.group.max_threads;
    let mut lines = vec![match lowered.group.physical {
        Some([x, y, z]) => format!("Launch with a local size of ({x}, {y}, {z})."),
        None if kernel.pads_subgroups => {
            format!("Launch with a multiple of {} work-items in a group, up to {most}.", kernel.subgroup_size)
        }
        None => format!("Launch with the source's block as the local size, up to {most} work-items."),
    }];
    lines.extend(printed.changed_params.iter().map(|(name, what)| format!("`{name}` takes {what}.")));
    let fixed = lowered.shared.static_bytes;
    lines.extend(printed.extras.iter().filter_map(|extra| match extra {
        Extra::Shared => Some(format!("`cw_memory` takes {fixed} bytes more than the dynamic shared memory.")),
        Extra::DynamicSharedBytes => Some("`cw_dynamic_bytes` takes the size of the dynamic shared memory.".into()),
        Extra::Variables | Extra::Log => None,
    }));
    if printed.requests.iter().any(|&(request, _)| request.is_fault()) {
        lines.push("A work-item that faults prints why, and ends.".into());
    }
    lines.iter().map(|line| format!("// {line}\n")).collect()
}
