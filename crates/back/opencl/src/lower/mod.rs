//! Rewrites a kernel until OpenCL C can say each instruction.
//!
//! In the result, the only collectives are over whole subgroups whose threads take every branch together, and a `Sync`
//! is any place where the other threads of the group must get their turn.

mod meetings;
mod roots;

use crosswarp_back_gpu::{LockStep, converge, insert_syncs, instructions, physical_block, swap_atomic};
use crosswarp_back_lanes::{Geometry, derive_ids_from_index};
use crosswarp_ir::{
    Access, AtomicOp, Axis, Builder, Collective, Function, Kernel, KernelId, Module, Op, SecondaryMap, Service,
    SharedLayout, Slot, Space, Span, Special, Symbol, Trap, Type, Values, ssa,
};
use crosswarp_passes::{
    Facts, compact, expand_floats, flatten_with_stack, optimize, remove_dead_code, simplify, specialize, split_generic,
    straighten,
};
use smallvec::smallvec;

pub use self::meetings::{Form, pin_loads};
pub use self::roots::{Root, Roots};
use crate::{MAX_THREADS, Refusal};

/// What recursion may take of a thread's private memory, and of a whole group's.
const STACK_BYTES: u32 = 32 << 10;
const GROUP_STACK_BYTES: u32 = 2 << 20;
/// OpenCL has no clock. Ours advances by this much each time that it is read.
const CLOCK_STEP: u32 = 1000;

pub struct Lowered {
    pub function: Function,
    /// The local size, if only one will do.
    pub block: Option<[u32; 3]>,
    /// The work-items of a group, at most.
    pub threads: u32,
    pub form: Form,
    pub shared: SharedLayout,
    pub private: PrivateLayout,
    pub roots: Roots,
}

/// Where the slots lie in a thread's private memory.
#[derive(Default)]
pub struct PrivateLayout {
    pub offsets: SecondaryMap<Slot, Option<u32>>,
    pub bytes: u32,
    pub align: u32,
}

pub fn lower(
    module: &Module,
    id: KernelId,
    block: Option<[u32; 3]>,
    specials: Vec<(Special, u64)>,
) -> Result<Lowered, Refusal> {
    let kernel = &module.kernels[id];
    let mut functions = module.reachable(kernel.function).into_iter().filter_map(|symbol| match symbol {
        Symbol::Function(func) => Some(&module.functions[func]),
        Symbol::Global(_) => None,
    });
    if let Some(obstacle) = functions.find_map(|function| function.unsupported.first()) {
        return Err(obstacle.clone());
    }
    let block = block.or(kernel.required_block);
    if block.is_some_and(|block| !(1..=MAX_THREADS).contains(&block.into_iter().fold(1, u32::saturating_mul))) {
        return Err((kernel.span, format!("a block has from 1 to {MAX_THREADS} threads")));
    }
    // Shared variables keep their names, and get their addresses when printed.
    let facts = Facts { block, specials, shared: None, max_grid: Some([i32::MAX as u32; 3]), ..Facts::new(module, id) };
    let physical = block.map(|block| physical_block(kernel, block));
    let threads = physical.map(|block| block.iter().product()).or(kernel.max_threads).unwrap_or(MAX_THREADS);
    let threads = threads.clamp(1, MAX_THREADS);

    let mut function = flatten_with_stack(module, id, STACK_BYTES.min(GROUP_STACK_BYTES / threads));
    specialize(&mut function, &facts);
    optimize(&mut function, &facts);
    split_generic(&mut function);
    check(&function, block)?;
    replace_observations(&mut function);
    if block.is_none() && kernel.pads_subgroups {
        demand_whole_subgroups(&mut function, kernel);
    }
    let is_converged = keep_lock_step(&mut function, kernel, &facts);
    if let Some(block) = block.filter(|&block| Some(block) != physical) {
        derive_ids_from_index(&mut function, Geometry::packed(kernel.subgroup_size, block, threads));
    }
    let moves_as_one = threads == 1 || is_converged && threads <= kernel.subgroup_size;
    let form = meetings::arrange(&mut function, moves_as_one);

    function.expand(|b, inst| match inst.op {
        Op::Atomic(op, access) if !has_atomic(op, access) => Some(smallvec![swap_atomic(b, inst, Type::I32)?]),
        _ => None,
    });
    expand_floats(&mut function);
    split_odd_vectors(&mut function);
    remove_dead_code(&mut function);
    straighten(&mut function);
    compact(&mut function);
    let (private, roots) = (lay_out_slots(&function)?, Roots::new(&function));
    Ok(Lowered { function, block: physical, threads, form, shared: module.shared_layout(id), private, roots })
}

fn check(function: &Function, block: Option<[u32; 3]>) -> Result<(), Refusal> {
    let threads = block.map_or(MAX_THREADS, |block| block.iter().product());
    for inst in instructions(function) {
        let is_everyone = |count| count == 0 || count >= u64::from(threads);
        let why = match inst.op {
            Op::Service(Service::Allocate | Service::Free) => "OpenCL C has no `malloc` and no `free`",
            Op::Service(Service::ExchangeError | Service::IsArgument) => {
                "OpenCL C has nothing like CUDA's device runtime; the `opencl` device runs such a kernel on the host"
            }
            Op::Service(service) if service == Service::ArgumentBuffer || service.uses_queue() => {
                "OpenCL C cannot launch a grid and wait for it; the `opencl` device runs such a kernel on the host"
            }
            Op::NamedBarrier { wait } if !wait || !function.bits_of(inst.args[1]).is_some_and(is_everyone) => {
                "OpenCL C has no barrier for a part of a group, and none that does not wait"
            }
            _ => continue,
        };
        return Err((inst.span, why.into()));
    }
    Ok(())
}

/// Drops marks, and gives each thread a clock.
fn replace_observations(function: &mut Function) {
    let start = function.split_block(Function::ENTRY, 0);
    let b = Builder::new(function);
    let clock = b.add_var(Type::I64);
    b.set(clock, 0);
    b.jump(start);
    function.expand(|b, inst| match inst.op {
        Op::Mark(_) => Some(Values::from_slice(&inst.args[..inst.results.len()])),
        Op::Service(Service::Clock) => {
            b.set(clock, b.add(b.get(clock), CLOCK_STEP));
            Some(smallvec![b.get(clock)])
        }
        _ => None,
    });
    ssa::promote(function);
}

/// Nobody can add the threads that should fill the last subgroup.
fn demand_whole_subgroups(function: &mut Function, kernel: &Kernel) {
    let start = function.split_block(Function::ENTRY, 0);
    let b = Builder::new(function);
    b.set_span(kernel.span);
    let [x, y, z] = Axis::ALL.map(|axis| b.special(Special::GroupSize(axis)));
    b.trap(Trap::NoSuchThread, b.ne(b.and(b.mul(b.mul(x, y), z), kernel.subgroup_size - 1), 0), 0);
    b.jump(start);
}

/// Makes the threads of each subgroup move together, if they can tell. Says whether it did.
fn keep_lock_step(function: &mut Function, kernel: &Kernel, facts: &Facts) -> bool {
    let syncs = instructions(function).any(|inst| matches!(inst.op, Op::Collective(Collective::Sync, _)));
    // Converging drops the kernel's own `Sync`s, which may be ordering any accesses.
    let lock_step = if syncs { LockStep::Everything } else { LockStep::of(kernel) };
    let can_tell =
        instructions(function).any(|inst| matches!(inst.op, Op::Collective(..))) || lock_step.matters_in(function);
    if can_tell {
        converge(function, kernel.subgroup_size, facts.block);
        let is_whole = |block: [u32; 3]| block.iter().product::<u32>().is_multiple_of(kernel.subgroup_size);
        if kernel.pads_subgroups || facts.block.is_some_and(is_whole) {
            simplify(function, facts);
            fold_known_votes(function, kernel.subgroup_size);
        }
        simplify(function, facts);
        insert_syncs(function, lock_step);
    }
    can_tell
}

/// Where every lane is present, a constant vote needs no meeting.
fn fold_known_votes(function: &mut Function, lanes: u32) {
    function.expand(|b, inst| {
        let Op::Collective(Collective::Ballot, _) = inst.op else { return None };
        Some(smallvec![b.constant(Type::I64, b.bits_of(inst.args[1])? * (u64::MAX >> (64 - lanes)))])
    });
}

fn has_atomic(op: AtomicOp, access: Access) -> bool {
    let is_word = matches!(access.ty, Type::I32 | Type::I64);
    is_word && access.space != Space::Private && !matches!(op, AtomicOp::Increment | AtomicOp::Decrement)
}

/// A vector has a power of two of elements. Any other access is made element by element.
fn split_odd_vectors(function: &mut Function) {
    function.expand(|b, inst| {
        let access = inst.op.access().filter(|access| !access.count.is_power_of_two())?;
        let element = Access { count: 1, align: access.align.min(access.ty.bytes() as u8), ..access };
        let mut loaded = Values::new();
        for index in 0..u32::from(access.count) {
            let address = b.add(inst.args[1], index * access.ty.bytes());
            match inst.args.get(2 + index as usize) {
                Some(&value) => b.store(element, inst.args[0], address, &[value]),
                None => loaded.extend(b.load(element, inst.args[0], address)),
            }
        }
        Some(loaded)
    });
}

fn lay_out_slots(function: &Function) -> Result<PrivateLayout, Refusal> {
    let mut layout = PrivateLayout { align: 16, ..PrivateLayout::default() };
    for inst in instructions(function) {
        let Op::SlotAddress(slot) = inst.op else { continue };
        if layout.offsets[slot].is_none() {
            let data = &function.slots[slot];
            let offset = u64::from(layout.bytes).next_multiple_of(data.align.into());
            let end = (offset + u64::from(data.size)).next_multiple_of(8);
            if end > Space::PRIVATE_BYTES.into() {
                return Err(too_much_private_memory(inst.span));
            }
            layout.offsets[slot] = Some(offset as u32);
            (layout.bytes, layout.align) = (end as u32, layout.align.max(data.align));
        }
    }
    Ok(layout)
}

fn too_much_private_memory(span: Span) -> Refusal {
    (span, format!("a thread has at most {} bytes of private memory", Space::PRIVATE_BYTES))
}
