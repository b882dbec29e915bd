//! One kernel, for a host that owns its variables and answers it through a [`mailbox`](crate::mailbox).

use crosswarp_ir::analysis::Loops;
use crosswarp_ir::{
    Axis, Diagnostic, Function, Global, InstData, KernelId, Module, Op, Service, Space, Span, Special, Trap,
};

use crate::lower::{self, Options, Surroundings};
use crate::print::{self, Linkage, SharedMemory};
use crate::{Shape, mailbox};

/// The GPU, and the launches that the code is for.
pub struct Hosting<'a> {
    /// Such as 90.
    pub architecture: u32,
    pub shape: Shape,
    /// Whether the three global offsets follow the kernel's arguments. Otherwise they are 0.
    pub has_offsets: bool,
    /// The most that recursion may take of a thread's private memory.
    pub stack_bytes: u32,
    pub address_of: &'a dyn Fn(Global) -> u64,
    pub mailbox: mailbox::Addresses,
}

/// A module with one entry. Each parameter takes the bits that the kernel's function does.
pub struct Hosted {
    pub text: String,
    /// The block to launch it with.
    pub block: [u32; 3],
    /// What to add to the launch's dynamic shared memory.
    pub shared_bytes: u32,
    /// What each number in the mailbox stands for.
    pub requests: Vec<(Request, Span)>,
    /// It loads global memory in a loop, and can tell neither how many groups run at once nor how much shared memory
    /// it is given.
    pub may_be_thinned: bool,
}

impl Hosted {
    pub const ENTRY: &str = "kernel";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Service(Service),
    Trap(Trap),
}

pub fn host(module: &Module, id: KernelId, hosting: &Hosting<'_>) -> Result<Hosted, Diagnostic> {
    let (kernel, Shape { block, dimensions }) = (&module.kernels[id], hosting.shape);
    let offsets = Axis::ALL.into_iter().filter(|_| !hosting.has_offsets).map(|axis| (Special::GlobalOffset(axis), 0));
    let options = Options {
        architecture: hosting.architecture,
        block: Some(block),
        specials: offsets.chain([(Special::Dimensions, dimensions.into())]).collect(),
        stack_bytes: hosting.stack_bytes,
        surroundings: Surroundings::Host(hosting),
    };
    let lowered = lower::lower(module, id, &options)?;
    let shared = SharedMemory { name: "group_memory".to_owned(), is_dynamic: true };
    let printed = print::entry(kernel, Hosted::ENTRY, &lowered, &shared, Linkage::Host);
    let routine = if printed.requests.is_empty() { String::new() } else { mailbox::routine(hosting.mailbox) };
    Ok(Hosted {
        text: [crate::header(hosting.architecture), routine, printed.text].join("\n"),
        block: lower::physical_block(kernel, block),
        shared_bytes: lowered.shared.bytes,
        requests: printed.requests,
        may_be_thinned: loads_in_loop(&lowered.function) && lower::instructions(&lowered.function).all(is_solitary),
    })
}

fn loads_in_loop(function: &Function) -> bool {
    let loops = Loops::of(function);
    let looping = loops.order().iter().filter(|&&block| loops.innermost(block).is_some());
    let mut ops = looping.flat_map(|&block| &function.blocks[block].insts).map(|&inst| function.insts[inst].op);
    ops.any(|op| matches!(op, Op::Load(access) if access.space == Space::Global))
}

fn is_solitary(inst: &InstData) -> bool {
    match inst.op {
        Op::Load(access) => !access.order.communicates(),
        Op::Atomic(..) | Op::Fence(..) | Op::SpinHint(_) | Op::Special(Special::DynamicSharedBytes) => false,
        _ => true,
    }
}
