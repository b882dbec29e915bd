//! A kernel with all that it needs to run, and running it.

use std::fmt;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crosswarp_check::{Checker, Finding};
use crosswarp_interp::Interpreter;
use crosswarp_ir::{Diagnostic, Module, Op, Trap};
use crosswarp_runtime::{
    Context, Error, Fault, FaultKind, Instance, Launch, Memory, Place, Placement, Program, Settings, Stopped,
};

use crate::Recipe;

/// Far beyond what a case needs, so that a device that hangs fails instead.
const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub struct Case {
    pub recipe: Recipe,
    /// Has one kernel.
    pub module: Module,
    /// Without its `args`, which depend on where the buffers are put.
    pub launch: Launch,
    pub arguments: Vec<Argument>,
    pub buffers: Vec<Buffer>,
    /// The statements that the recipe could leave out, outer ones first.
    pub(crate) statements: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Bits(u64),
    /// The address of the buffer with this index.
    Buffer(usize),
    /// The shared address that lies so many bytes into dynamic shared memory.
    Local(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub name: String,
    pub bytes: Vec<u8>,
    pub straddles_4gib: bool,
}

/// What a run leaves behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub buffers: Vec<Buffer>,
    /// The text of each `printf` call, sorted.
    pub printed: Vec<Vec<u8>>,
    /// Its kind, line, thread and address, in words that do not depend on the device.
    pub fault: Option<String>,
}

impl Case {
    /// Runs `module`, which is the case's own or was made from it, on the device that `load` loads it on.
    pub fn run<P: Program>(&self, module: Module, load: impl FnOnce(Arc<Instance>) -> P) -> Result<Outcome, String> {
        self.run_in(&Memory::new(), module, load)
    }

    /// As [`Case::run`], in a device's own memory.
    pub fn run_in<P: Program>(
        &self,
        memory: &Memory,
        module: Module,
        load: impl FnOnce(Arc<Instance>) -> P,
    ) -> Result<Outcome, String> {
        let instance = Arc::new(Instance::new(Arc::new(module), memory).map_err(text)?);
        let allocate = |buffer: &Buffer| {
            let placement = Placement { straddles_4gib: buffer.straddles_4gib, ..Placement::default() };
            let allocation = memory.allocate(&buffer.name, buffer.bytes.len() as u64, placement).map_err(text)?;
            allocation.write(0, &buffer.bytes).map(|()| allocation).map_err(text)
        };
        let allocations = self.buffers.iter().map(allocate).collect::<Result<Vec<_>, _>>()?;
        let args = self.arguments.iter().map(|&argument| match argument {
            Argument::Bits(bits) => bits,
            Argument::Buffer(index) => allocations[index].address(),
            Argument::Local(offset) => (instance.shared_layout(self.launch.kernel).static_bytes + offset).into(),
        });
        let launch = Launch { args: args.collect(), ..self.launch.clone() };

        let (sender, printed) = mpsc::channel();
        let print = Arc::new(move |text: &[u8]| drop(sender.send(text.to_vec())));
        let settings = Settings { print, timeout: Some(TIMEOUT), ..Settings::default() };
        // Compiling comes first, as the timeout is for kernels that never end.
        let program = load(instance);
        program.prepare(&launch).map_err(text)?;
        let fault = match crosswarp_runtime::run(&program, &launch, &settings) {
            Err(Error::Fault(fault)) if self.recipe.may_fault => Some(describe(&fault)),
            other => other.map(|()| None).map_err(text)?,
        };

        let mut outcome = Outcome { buffers: self.buffers.clone(), printed: printed.try_iter().collect(), fault };
        outcome.printed.sort();
        for (buffer, allocation) in outcome.buffers.iter_mut().zip(&allocations) {
            allocation.read(0, &mut buffer.bytes).map_err(text)?;
        }
        Ok(outcome)
    }

    /// Whether its named barriers, if any, are for subgroups that are made of whole warps.
    pub fn suits_warp_barriers(&self) -> bool {
        let kernel = &self.module.kernels[self.launch.kernel];
        let is_warps = kernel.subgroup_size == 32 || kernel.subgroup_size == 64 && kernel.pads_subgroups;
        is_warps || !self.module.uses(self.launch.kernel, |op| matches!(op, Op::NamedBarrier { .. }))
    }

    /// Runs `module` on the interpreter.
    pub fn interpret(&self, module: Module) -> Result<Outcome, String> {
        self.run(module, Interpreter::new)
    }

    /// Runs `module` under the checker.
    pub fn findings(&self, module: Module) -> Result<Vec<Finding>, String> {
        let checker = Checker::new();
        self.run(module, |instance| Checked(Interpreter::new(instance), checker.clone()))?;
        Ok(checker.findings())
    }
}

struct Checked(Interpreter, Checker);

impl Program for Checked {
    fn instance(&self) -> &Instance {
        self.0.instance()
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.0.prepare(launch)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        let settings = Settings { print: Arc::new(|_| {}), ..Settings::default() };
        self.1.run(&self.0, context.launch(), &settings).map_err(|error| context.fail(error))
    }
}

impl Outcome {
    /// Says where this first differs from `expected`, if it does.
    pub fn compare(&self, expected: &Self) -> Result<(), String> {
        if self.fault != expected.fault {
            return Err(format!("the fault is {:?}, not {:?}", self.fault, expected.fault));
        } else if self.fault.is_some() {
            // How far the other threads came is left open.
            return Ok(());
        }
        for (got, expected) in self.buffers.iter().zip(&expected.buffers).filter(|(got, expected)| got != expected) {
            let words = got.bytes.chunks(4).zip(expected.bytes.chunks(4)).enumerate();
            let mut wrong = words.filter(|(_, (got, expected))| got != expected);
            if let Some((index, (got_word, expected_word))) = wrong.next() {
                let [got_word, expected_word] = [got_word, expected_word]
                    .map(|bytes| bytes.iter().rfold(0, |word, &byte| (word << 8) | u32::from(byte)));
                let (name, others) = (&got.name, wrong.count());
                return Err(format!(
                    "32-bit word {index} of `{name}` is {got_word:#x}, not {expected_word:#x}; {others} more differ"
                ));
            }
        }
        if self.printed == expected.printed { Ok(()) } else { Err("the printed text differs".into()) }
    }
}

/// Each device lays out private memory in its own way, and compiled code checks it with a trap, which has no direction.
fn describe(Fault { kind, span, group, thread, place, .. }: &Fault) -> String {
    let what = match (kind, place) {
        (FaultKind::OutOfBounds { .. }, Some(Place::Private { .. })) => {
            FaultKind::Trap(Trap::OutOfBounds, 0).to_string()
        }
        (FaultKind::Misaligned { .. }, Some(Place::Private { .. })) => FaultKind::Trap(Trap::Misaligned, 0).to_string(),
        (_, Some(Place::Private { .. }) | None) => kind.to_string(),
        (_, Some(place)) => format!("{kind} {place}"),
    };
    format!("{what}, at line {:?} in thread {thread:?} of group {group:?}", span.line.map(|line| line.number))
}

fn text(error: impl fmt::Display) -> String {
    error.to_string()
}
