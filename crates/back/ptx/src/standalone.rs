//! A module that any CUDA program can load.

use crosswarp_back_gpu::Names;
use crosswarp_ir::{Diagnostic, GlobalData, Kernel, KernelId, Module, Op, Special, Storage, Symbol};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lower::{self, Lowered, Options, Surroundings, physical_block};
use crate::print::{self, Linkage, SharedMemory};
use crate::{OLDEST_ARCHITECTURE, variables};

/// The driver reserves a thread's stack for every thread that the GPU can hold.
const STACK_BYTES: u32 = 32 << 10;
/// A kernel can declare only so much shared memory. Its launch must ask for more.
const MAX_STATIC_SHARED_BYTES: u32 = 48 << 10;

/// What is known of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub block: [u32; 3],
    /// How many axes the launch names.
    pub dimensions: u32,
}

pub struct Translation {
    pub text: String,
    /// What to run for each launch that was asked for.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// The block to launch it with, if that is not the source's.
    pub block: Option<[u32; 3]>,
}

/// Translates what `launches` need, and all of the module's variables. A launch without a shape may have any.
pub fn translate(module: &Module, launches: &[(KernelId, Option<Shape>)]) -> Result<Translation, Diagnostic> {
    let has_children =
        launches.iter().any(|&(id, _)| module.uses(id, |op| matches!(op, Op::Service(service) if service.is_launch())));
    let (variants, chosen) = choose_variants(module, launches, has_children);
    let mut names = Names::new("$", print::RESERVED.iter().copied());
    let entry_names = variants.iter().map(|&(id, _)| names.claim(&module.kernels[id].name)).collect_vec();
    let globals = module.globals.iter().filter(|(_, data)| variables::is_declared(data));
    let mut symbols: FxHashMap<_, _> =
        globals.map(|(id, data)| (Symbol::Global(id), names.claim(&data.name))).collect();
    let general = variants.iter().zip(&entry_names).filter(|((_, shape), _)| shape.is_none());
    let children = general.clone().map(|(&(id, _), _)| module.kernels[id].function).collect_vec();
    symbols.extend(general.map(|(&(id, _), name)| (Symbol::Function(module.kernels[id].function), name.clone())));

    let mut extra = Module { bank: module.bank.clone(), ..Module::default() };
    let (mut declarations, mut bodies, mut services) = (String::new(), String::new(), Vec::new());
    for (&(id, shape), name) in variants.iter().zip(&entry_names) {
        let kernel = &module.kernels[id];
        let offsets = crosswarp_ir::Axis::ALL.map(|axis| (Special::GlobalOffset(axis), 0));
        let dimensions = shape.map(|shape| (Special::Dimensions, shape.dimensions.into()));
        let options = Options {
            architecture: OLDEST_ARCHITECTURE,
            block: shape.map(|shape| shape.block),
            specials: offsets.into_iter().chain(dimensions).collect(),
            stack_bytes: STACK_BYTES,
            surroundings: Surroundings::Driver { children: &children },
        };
        let lowered = lower::lower(module, id, &options)?;
        let is_dynamic = !(1..=MAX_STATIC_SHARED_BYTES).contains(&lowered.shared.bytes);
        let shared = SharedMemory { name: names.claim(&format!("{name}_shared")), is_dynamic };
        if is_dynamic && lowered.shared.bytes > 0 {
            let (name, size, align) = (shared.name.clone(), lowered.shared.bytes.into(), lowered.shared.align);
            let (contents, relocations) = Default::default();
            extra.globals.push(GlobalData { name, storage: Storage::Shared, size, align, contents, relocations });
        }
        let linkage = Linkage::Driver { symbols: &symbols, names: &names };
        let printed = print::entry(kernel, name, &lowered, &shared, linkage);
        if has_children {
            declarations += &format!("{};\n", printed.signature);
        }
        bodies += &format!("\n{}{}", advice(kernel, &lowered, is_dynamic), printed.text);
        services.extend(printed.services);
    }
    let text = [
        format!("// Written by Crosswarp.\n{}", notes(&extra)),
        crate::header(OLDEST_ARCHITECTURE),
        print::files(module),
        services.into_iter().unique().filter_map(print::declaration).collect(),
        variables::declare(module, &symbols),
        declarations + bodies.trim_start_matches('\n'),
    ];
    let entries = chosen.into_iter().map(|index| {
        let (id, shape) = variants[index];
        let changed =
            |shape: Shape| Some(physical_block(&module.kernels[id], shape.block)).filter(|&it| it != shape.block);
        Entry { name: entry_names[index].clone(), block: shape.and_then(changed) }
    });
    Ok(Translation { text: text.iter().filter(|part| !part.is_empty()).join("\n"), entries: entries.collect() })
}

/// What a launch must provide and PTX cannot declare, as comments that the PTX reader understands.
fn notes(extra: &Module) -> String {
    extra.to_string().lines().map(|line| format!("// crosswarp: {line}\n")).collect()
}

type Variant = (KernelId, Option<Shape>);

/// The entries to print, and the index of the one that serves each launch. A kernel is compiled for its shape if it has
/// only one, or cannot run in it otherwise.
fn choose_variants(module: &Module, launches: &[Variant], has_children: bool) -> (Vec<Variant>, Vec<usize>) {
    let shapes = launches.iter().copied().into_group_map();
    let wanted = launches.iter().map(|&(id, shape)| {
        let is_only = !has_children && shapes[&id].iter().all_equal();
        (id, shape.filter(|shape| is_only || physical_block(&module.kernels[id], shape.block) != shape.block))
    });
    let wanted = wanted.collect_vec();
    let parents = launches.iter().filter(|_| has_children).map(|&(id, _)| module.kernels[id].function);
    let reached = parents.flat_map(|parent| module.reachable(parent)).collect_vec();
    let children = module.kernels.iter().filter(|(_, kernel)| reached.contains(&Symbol::Function(kernel.function)));
    let variants = wanted.iter().copied().chain(children.map(|(id, _)| (id, None))).unique().collect_vec();
    let indices: FxHashMap<Variant, usize> = variants.iter().copied().zip(0..).collect();
    (variants, wanted.iter().map(|variant| indices[variant]).collect())
}

/// What a launch must do differently from that of the source, as comments.
fn advice(kernel: &Kernel, lowered: &Lowered, is_dynamic: bool) -> String {
    let (lanes, bytes) = (kernel.subgroup_size, lowered.shared.bytes);
    let block = match lowered.block {
        Some(block) => Some(format!("// Launch with block {block:?}.\n")),
        None => kernel.pads_subgroups.then(|| format!("// Launch with a multiple of {lanes} threads in a block.\n")),
    };
    let shared = (is_dynamic && bytes > 0).then(|| format!("// Launch with {bytes} more bytes of shared memory.\n"));
    block.into_iter().chain(shared).collect()
}
