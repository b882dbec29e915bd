//! Rewrites a kernel until each instruction is one that PTX has.
//!
//! The result is still well-typed IR, but it is only for printing, since some instructions now mean what PTX's do:
//!
//! - A shift, a division and a conversion of NaN are defined only where PTX's are; guards cover the rest.
//! - A thread's ids are the hardware's, and `ToGeneric` and `FunctionAddress` give the hardware's addresses.
//! - A collective is one of a warp. A `Shuffle` from a lane that is no partner gives anything.
//! - A named barrier counts votes only if one may be true or its result is used.
//! - Shared addresses below 0 are [`Shared::scratch`].

mod access;
mod arithmetic;
mod atomics;
mod barriers;
mod driver;
mod exchange;
mod group;
mod polling;
mod speculate;
mod strides;
mod wave;

use crosswarp_back_gpu::{LockStep, converge, insert_syncs};
pub use crosswarp_back_gpu::{instructions, physical_block};
use crosswarp_back_lanes::waiting_edges;
use crosswarp_ir::{
    Builder, Collective, Diagnostic, EntitySet, Func, Function, InstData, Kernel, KernelId, Meeting, Module, Op, Space,
    Span, Special, Type, Value,
};
use crosswarp_passes::{
    Facts, compact, expand_floats_except, flatten_with_stack, optimize, remove_dead_code, rotate, simplify, specialize,
    split_generic,
};
use smallvec::smallvec;

use self::group::Group;
pub use self::strides::Strides;
use crate::{Hosting, NEWEST_ARCHITECTURE, WARP, mailbox};

pub struct Options<'a> {
    pub architecture: u32,
    pub block: Option<[u32; 3]>,
    pub specials: Vec<(Special, u64)>,
    pub stack_bytes: u32,
    pub surroundings: Surroundings<'a>,
}

/// Who gives a kernel its variables and services.
#[derive(Clone, Copy)]
pub enum Surroundings<'a> {
    /// `children` are the functions of the kernels that can be launched from the device.
    Driver {
        children: &'a [Func],
    },
    Host(&'a Hosting<'a>),
}

pub struct Lowered {
    pub function: Function,
    /// The hardware's block, if only one will do.
    pub block: Option<[u32; 3]>,
    pub shared: Shared,
    /// Empty unless the GPU is known to take hints on how much to fetch.
    pub strides: Strides,
}

/// The shared memory in front of that which the source's launch asks for.
pub struct Shared {
    /// The first bytes are ours. The kernel's address 0 follows them.
    pub scratch: u32,
    pub bytes: u32,
    pub align: u32,
}

/// Why a line cannot be expressed.
type Refusal = (Span, String);

pub fn lower(module: &Module, id: KernelId, options: &Options<'_>) -> Result<Lowered, Diagnostic> {
    let kernel = &module.kernels[id];
    let lowered = match module.obstacles(id).next() {
        Some(obstacle) => Err(obstacle),
        None => run(module, id, options).map_err(|(span, why)| module.sources.diagnose(span.or(kernel.span), why)),
    };
    lowered.map_err(|diagnostic| diagnostic.with_note(format!("kernel `{}` reaches this line", kernel.name)))
}

fn run(module: &Module, id: KernelId, options: &Options<'_>) -> Result<Lowered, Refusal> {
    let kernel = &module.kernels[id];
    let facts = Facts {
        block: options.block.or(kernel.required_block),
        max_grid: Some([i32::MAX as u32; 3]),
        specials: options.specials.clone(),
        ..Facts::new(module, id)
    };
    let group = Group::new(kernel, facts.block)?;
    let mut function = flatten_with_stack(module, id, options.stack_bytes);
    specialize(&mut function, &facts);
    optimize(&mut function, &facts);
    split_generic(&mut function);
    barriers::mark(&mut function, group)?;

    let together = needs_to_converge(kernel, &function);
    if together {
        // Converging drops each `Sync`, since lock-step is meant to do its work.
        let syncs = instructions(&function).any(|inst| matches!(inst.op, Op::Collective(Collective::Sync, _)));
        let lock_step = if syncs && kernel.subgroup_size > 1 { LockStep::Everything } else { LockStep::of(kernel) };
        converge(&mut function, kernel.subgroup_size, facts.block);
        simplify(&mut function, &facts);
        insert_syncs(&mut function, lock_step);
    } else {
        if rotate(&mut function) {
            simplify(&mut function, &facts);
        }
        speculate::run(&mut function);
    }
    function.expand(|b, inst| {
        let Op::ToGeneric(space) = inst.op else { return None };
        Some(smallvec![b.add(b.resize_u(inst.args[0], Type::I64), space.window())])
    });
    match options.surroundings {
        Surroundings::Driver { children } => driver::adapt_services(&mut function, module, children)?,
        Surroundings::Host(hosting) => attach_to_host(&mut function, hosting),
    }
    barriers::lower(&mut function, group);
    let scratch = exchange::lower(&mut function, group, together, options.architecture);
    atomics::lower(&mut function);
    expand_floats_except(&mut function, arithmetic::has_float);
    access::split(&mut function, &facts);
    arithmetic::lower(&mut function, &facts);
    polling::expose_plain_waits(&mut function);
    group.use_hardware_ids(&mut function);
    remove_dead_code(&mut function);
    compact(&mut function);

    // 128 is what a `local` pointer is aligned to.
    let shared_variables = module.globals.values().filter(|data| data.storage.space() == Space::Shared);
    let align = shared_variables.map(|data| data.align).fold(128, u32::max);
    let scratch = scratch.next_multiple_of(align);
    let bytes = scratch.saturating_add(facts.shared.map_or(0, |layout| layout.static_bytes));
    let block = facts.block.map(|block| physical_block(kernel, block));
    let takes_hints = options.architecture >= NEWEST_ARCHITECTURE;
    let strides = if takes_hints { Strides::guess(&function) } else { Strides::default() };
    Ok(Lowered { function, block, shared: Shared { scratch, bytes, align }, strides })
}

/// PTX says only that named members meet, and only within a warp.
fn needs_to_converge(kernel: &Kernel, function: &Function) -> bool {
    let is_beyond_ptx = |inst: &InstData| match inst.op {
        Op::Collective(_, meeting) => meeting == Meeting::Converged || kernel.subgroup_size != WARP,
        _ => false,
    };
    // `ptxas` may hold the lane that has a lock at the end of the loop in which its neighbours wait for it.
    let waits = kernel.subgroup_size > 1 && !waiting_edges(function).is_empty();
    waits || instructions(function).any(is_beyond_ptx) || LockStep::of(kernel).matters_in(function)
}

fn attach_to_host(function: &mut Function, hosting: &Hosting<'_>) {
    let offsets = hosting.has_offsets.then(|| [(); 3].map(|()| function.add_param(Function::ENTRY, Type::I64)));
    function.expand(|b, inst| match inst.op {
        Op::GlobalAddress(global) => Some(smallvec![b.constant(Type::I64, (hosting.address_of)(global))]),
        Op::Special(Special::GlobalOffset(axis)) => Some(smallvec![offsets?[axis as usize]]),
        _ => None,
    });
    polling::poll_open_loops(function, hosting.mailbox.control + mailbox::STOP_FLAG);
}

/// The values that an instruction or a terminator reads.
pub fn used_values(function: &Function) -> EntitySet<Value> {
    let mut used = EntitySet::new();
    used.extend(instructions(function).flat_map(|inst| inst.args.iter().copied()));
    used.extend(function.blocks.values().flat_map(|block| block.terminator.uses()));
    used
}

/// Builds code that every thread runs first.
fn prologue(function: &mut Function, build: impl FnOnce(&Builder<'_>)) {
    let rest = function.split_block(Function::ENTRY, 0);
    let b = Builder::new(function);
    build(&b);
    b.jump(rest);
}
