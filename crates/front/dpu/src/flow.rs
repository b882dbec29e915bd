//! Recovers functions from code that only has jumps.
//!
//! A function is all that its entry reaches without a call, so code that two functions jump to is part of both. A
//! jump through a register has a set of likely targets. To any other address it is a return, and the caller faults
//! unless that is the address after its call: a wrong guess is never a wrong result.
//!
//! Calls through a register share a *dispatcher* for their set of targets. It calls those that start a function, and
//! jumps to the others, so the labels of a jump table do not each get a copy of the code that follows them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crosswarp_ir::Diagnostic;
use itertools::Itertools;

use crate::isa::{Condition, Destination, Effect, Instruction, Operand};
use crate::link::{Code, Program};
use crate::tasklet::{Register, Registers};

/// The limit on instructions and edges in all functions together.
const MAX_SIZE: usize = 1 << 19;

pub type Functions = BTreeMap<Entry, Function>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    At(u32),
    /// The dispatcher for the addresses from this boundary to the next.
    Within(u32),
    /// The dispatcher for the addresses that the program takes.
    Taken,
}

#[derive(Default)]
pub struct Function {
    /// For a dispatcher, the targets that it jumps to and those that it calls.
    pub labels: Vec<u32>,
    pub starts: Vec<u32>,
    /// The ways on from each of its instructions.
    pub body: BTreeMap<u32, Exits>,
    /// The registers that it, or anything that it calls, reads or writes.
    pub touched: Registers,
    pub written: Registers,
    /// The bytes of stack that its deepest chain of calls takes, going round no recursion.
    pub stack_bytes: u32,
    /// Whether it may lead to a recursion.
    pub recurses: bool,
}

#[derive(Default)]
pub struct Exits {
    pub falls_through: bool,
    pub jumps: Vec<u32>,
    pub call: Option<Entry>,
}

pub fn recover(program: &Program) -> Result<Functions, Diagnostic> {
    let targets = Targets::new(program);
    let (mut functions, mut order, mut size) = (Functions::new(), Vec::new(), 0);
    // Each function that is open, with the callees that are yet to be visited.
    let mut stack = vec![(None, vec![Entry::At(program.start)])];
    while let Some((caller, callees)) = stack.last_mut() {
        match callees.pop() {
            Some(entry) if functions.contains_key(&entry) => {}
            Some(entry) => {
                let function = explore(&targets, entry, &mut size)?;
                stack.push((Some(entry), function.callees()));
                functions.insert(entry, function);
            }
            None => {
                order.extend(*caller);
                stack.pop();
            }
        }
    }
    summarise(&mut functions, &order);
    Ok(functions)
}

impl Function {
    fn callees(&self) -> Vec<Entry> {
        let dispatched = self.starts.iter().copied().map(Entry::At);
        self.body.values().filter_map(|exits| exits.call).chain(dispatched).unique().collect()
    }
}

fn explore(targets: &Targets<'_>, entry: Entry, size: &mut usize) -> Result<Function, Diagnostic> {
    let mut function = Function { touched: Registers::IMPLICIT, written: Registers::FLAGS, ..Function::default() };
    let mut pending = match entry {
        Entry::At(address) => vec![address],
        Entry::Within(boundary) => targets.dispatch(&mut function, targets.extent(boundary)),
        Entry::Taken => targets.dispatch(&mut function, targets.valid(&targets.program.taken.callable)),
    };
    while let Some(address) = pending.pop() {
        if function.body.contains_key(&address) {
            continue;
        }
        let exits = match targets.program.code.get(address as usize) {
            Some((Code::Instruction(instruction), _)) => {
                function.account(instruction);
                targets.exits(address, instruction)
            }
            Some((Code::Routine(_), _)) => {
                function.touched |= Registers::ARGUMENTS;
                function.written |= Registers::RESULTS;
                Exits::default()
            }
            _ => Exits::default(),
        };
        *size += 1 + exits.jumps.len();
        if *size > MAX_SIZE {
            return Err(Diagnostic::new(format!(
                "the program's functions have more than {MAX_SIZE} instructions and targets of jumps, which is the limit"
            )));
        }
        pending.extend(exits.jumps.iter().copied().chain(exits.falls_through.then(|| address + 1)));
        function.body.insert(address, exits);
    }
    Ok(function)
}

impl Function {
    fn account(&mut self, instruction: &Instruction) {
        self.written |= match instruction.result {
            Destination::None => Registers::NONE,
            Destination::Register(register) => Registers::of(register),
            Destination::Pair { high, .. } => Registers::pair(high),
        };
        self.touched |= self.written;
        for operand in &instruction.sources {
            match *operand {
                Operand::Register(register) => self.touched |= Registers::of(register),
                Operand::Pair(high) => self.touched |= Registers::pair(high),
                _ => {}
            }
        }
        self.stack_bytes = self.stack_bytes.max(stack_claim(instruction).unwrap_or(0));
    }
}

/// How many bytes above the stack pointer an instruction takes: by storing there, or by moving the pointer.
pub fn stack_claim(instruction: &Instruction) -> Option<u32> {
    let [Operand::Register(Register::STACK), Operand::Immediate(offset), ..] = instruction.sources[..] else {
        return None;
    };
    let offset = u32::try_from(offset as i32).ok()?;
    match instruction.row.effect {
        Effect::Store(bytes, _) => Some(offset + bytes),
        _ => (instruction.is("add") && instruction.result == Destination::Register(Register::STACK)).then_some(offset),
    }
}

/// Adds to each function what its callees do. In `order`, callees come first unless they recurse.
fn summarise(functions: &mut Functions, order: &[Entry]) {
    let mut finished = BTreeSet::new();
    for &entry in order {
        let (mut touched, mut written, mut deepest, mut recurses) = (Registers::NONE, Registers::NONE, 0, false);
        for called in functions[&entry].callees() {
            let callee = &functions[&called];
            if finished.contains(&called) {
                touched |= callee.touched;
                written |= callee.written;
                (deepest, recurses) = (deepest.max(callee.stack_bytes), recurses | callee.recurses);
            } else {
                (touched, written, recurses) = (Registers::GENERAL, Registers::GENERAL, true);
            }
        }
        finished.insert(entry);
        functions.entry(entry).and_modify(|function| {
            function.touched |= touched;
            function.written |= written;
            function.stack_bytes = function.stack_bytes.saturating_add(deepest);
            function.recurses = recurses;
        });
    }
}

/// Knows where instructions may go.
struct Targets<'p> {
    program: &'p Program,
    /// Where sections and functions start, as they are declared or called.
    boundaries: BTreeSet<u32>,
    /// The return addresses that the program sets without a call.
    links: Vec<u32>,
    /// The registers that calls leave their return addresses in, for each function that is called by name.
    link_registers: BTreeSet<(u32, u8)>,
}

impl<'p> Targets<'p> {
    fn new(program: &'p Program) -> Self {
        let mut targets = Self {
            program,
            boundaries: program.boundaries.clone(),
            links: Vec::new(),
            link_registers: BTreeSet::new(),
        };
        for (code, _) in &program.code {
            let Code::Instruction(instruction) = code else { continue };
            if matches!(instruction.row.effect, Effect::Call) {
                if let (Some(callee), Destination::Register(link)) = (fixed_target(instruction), instruction.result) {
                    targets.boundaries.insert(callee);
                    targets.link_registers.insert((callee, link.0));
                }
            } else if instruction.result == Destination::Register(Register::LINK) {
                targets.links.extend(targets.label_in(instruction));
            }
        }
        targets
    }

    fn exits(&self, address: u32, instruction: &Instruction) -> Exits {
        match instruction.row.effect {
            Effect::Fault => Exits::default(),
            Effect::Call if instruction.result == Destination::None => {
                Exits { jumps: self.jump_targets(address, instruction), ..Exits::default() }
            }
            Effect::Call => Exits { falls_through: true, jumps: Vec::new(), call: Some(self.callee(instruction)) },
            _ => Exits {
                falls_through: instruction.target.is_none() || instruction.condition != Some(Condition::True),
                jumps: instruction.target.into_iter().collect(),
                call: None,
            },
        }
    }

    fn callee(&self, call: &Instruction) -> Entry {
        match (fixed_target(call), self.label_in(call)) {
            (Some(target), _) => Entry::At(target),
            (None, Some(label)) => Entry::Within(self.extent(label).start),
            (None, None) => Entry::Taken,
        }
    }

    /// Makes `function` a dispatcher, and gives the addresses that it jumps to.
    fn dispatch(&self, function: &mut Function, targets: impl IntoIterator<Item = u32>) -> Vec<u32> {
        (function.starts, function.labels) = targets.into_iter().partition(|target| self.boundaries.contains(target));
        function.labels.clone()
    }

    fn jump_targets(&self, address: u32, jump: &Instruction) -> Vec<u32> {
        let (taken, extent) = (&self.program.taken, self.extent(address));
        let inner = extent.start + 1..extent.end.max(extent.start + 1);
        if let Some(target) = fixed_target(jump) {
            vec![target]
        } else if let Some(label) = self.label_in(jump) {
            self.extent(label).collect()
        } else if jump.sources[0] == Operand::Register(Register::LINK) {
            self.valid(&self.links)
        } else if let Operand::Register(link) = jump.sources[0]
            && self.link_registers.contains(&(extent.start, link.0))
        {
            self.valid(taken.in_data.range(inner))
        } else if taken.in_code.range(inner.clone()).next().is_some() {
            // The program may have done arithmetic on the label.
            extent.collect()
        } else if taken.in_data.range(inner).next().is_some() {
            self.valid(taken.in_data.range(extent))
        } else {
            self.valid(&taken.callable)
        }
    }

    /// A code address among the instruction's immediates.
    fn label_in(&self, instruction: &Instruction) -> Option<u32> {
        let immediates = instruction.sources.iter().filter(|operand| matches!(operand, Operand::Immediate(_)));
        immediates.filter_map(|operand| operand.constant()).find(|value| self.program.taken.in_code.contains(value))
    }

    /// The addresses between the boundaries around one.
    fn extent(&self, address: u32) -> Range<u32> {
        let limit = self.program.code.len() as u32;
        let start = self.boundaries.range(..=address).next_back().copied().unwrap_or(0);
        let end = self.boundaries.range(address.saturating_add(1)..).next().map_or(limit, |&end| end.min(limit));
        start..end
    }

    fn valid<'a>(&self, addresses: impl IntoIterator<Item = &'a u32>) -> Vec<u32> {
        addresses.into_iter().copied().filter(|&address| (address as usize) < self.program.code.len()).collect()
    }
}

/// Where a call or a jump goes, if no register has a say.
pub fn fixed_target(instruction: &Instruction) -> Option<u32> {
    instruction.sources.iter().try_fold(0u32, |sum, operand| Some(sum.wrapping_add(operand.constant()?)))
}
