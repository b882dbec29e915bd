//! What a kernel's pointers point to. Few languages keep that in a signature, so it is told from the accesses.

use std::collections::{HashMap, HashSet};

use crosswarp_ir::analysis::Cfg;
use crosswarp_ir::{Convert, Function, InstData, IntOp, Op, Type, Value};
use crosswarp_passes::{Facts, flatten, optimize};

use crate::{DefaultFloatMode, KernelInfo, ScalarType};

/// How a kernel accesses the memory that one of its parameters points to.
#[derive(Clone, Debug, Default)]
pub struct Pointee(Vec<Use>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Use {
    element: Type,
    /// Of the whole access, which may be a vector.
    bytes: u32,
    /// Integers that are not computed with may be the bits of anything.
    is_number: bool,
}

impl KernelInfo<'_> {
    /// One for each parameter. This optimises the kernel, so keep the result.
    pub fn pointees(self) -> Vec<Pointee> {
        let _mode = DefaultFloatMode::enter();
        let count = self.params().len();
        if count == 0 || self.obstacles().next().is_some() {
            return vec![Pointee::default(); count];
        }
        let mut function = flatten(self.module.ir(), self.id);
        optimize(&mut function, &Facts::new(self.module.ir(), self.id));
        let flow = Flow::new(&function);
        function.params().iter().take(count).map(|&param| flow.pointee(param)).collect()
    }
}

impl Pointee {
    /// The type that the kernel seems to take the elements for, unless it is not seen to access any.
    pub fn likely_type(&self) -> Option<ScalarType> {
        Some(match self.0.iter().max_by_key(|access| access.is_number)?.element {
            Type::I1 | Type::I8 => ScalarType::U8,
            Type::I16 | Type::BF16 => ScalarType::I16,
            Type::I32 => ScalarType::I32,
            Type::F16 => ScalarType::F16,
            Type::F32 => ScalarType::F32,
            Type::F64 => ScalarType::F64,
            Type::I64 => ScalarType::I64,
        })
    }

    /// What the kernel would mistake elements of `ty` for, if none of its accesses suits them.
    pub fn mistakes(&self, ty: ScalarType) -> Option<ScalarType> {
        self.likely_type().filter(|_| !self.0.iter().any(|access| access.suits(ty.ir())))
    }
}

impl Use {
    fn suits(self, ty: Type) -> bool {
        let covers_one = self.bytes >= ty.bytes();
        match (self.is_number, self.element.is_float()) {
            (false, _) => covers_one,
            (true, true) => self.element == ty,
            // A 32-bit machine computes with the halves of a wide integer.
            (true, false) => covers_one && !ty.is_float() && self.element.bytes() <= ty.bytes(),
        }
    }
}

/// Where each value of a function goes.
struct Flow<'a> {
    function: &'a Function,
    users: HashMap<Value, Vec<&'a InstData>>,
    passed_to: HashMap<Value, Vec<Value>>,
}

impl<'a> Flow<'a> {
    fn new(function: &'a Function) -> Self {
        let mut flow = Self { function, users: HashMap::new(), passed_to: HashMap::new() };
        for block in Cfg::new(function).order().iter().map(|&block| &function.blocks[block]) {
            for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
                inst.args.iter().for_each(|&arg| flow.users.entry(arg).or_default().push(inst));
            }
            for edge in block.terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.block].params) {
                    flow.passed_to.entry(arg).or_default().push(param);
                }
            }
        }
        flow
    }

    fn pointee(&self, param: Value) -> Pointee {
        let (mut accesses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![param]);
        while let Some(address) = pending.pop() {
            if self.function.ty(address) != Type::I64 || !seen.insert(address) {
                continue;
            }
            pending.extend(self.passed_to.get(&address).into_iter().flatten());
            for inst in self.users(address) {
                match inst.op {
                    Op::Int(IntOp::Add) | Op::Select | Op::ToGeneric(_) => pending.extend(&inst.results),
                    Op::Int(IntOp::Sub) if inst.args[0] == address => pending.extend(&inst.results),
                    _ => accesses.extend(self.access(inst, address).filter(|access| !accesses.contains(access))),
                }
            }
        }
        Pointee(accesses)
    }

    fn access(&self, inst: &InstData, address: Value) -> Option<Use> {
        let access = inst.op.access().filter(|_| inst.args[1] == address)?;
        let mut readers = inst.results.iter().flat_map(|&element| self.users(element)).peekable();
        let is_integer = readers.peek().is_some() && readers.all(|reader| takes_integers(reader.op));
        // Hosts have no bf16, and keep its bits in integers.
        let is_float = access.ty.is_float() && access.ty != Type::BF16;
        Some(Use { element: access.ty, bytes: access.bytes(), is_number: is_float || is_integer })
    }

    fn users(&self, value: Value) -> impl Iterator<Item = &'a InstData> {
        self.users.get(&value).into_iter().flatten().copied()
    }
}

/// Masks, shifts and comparisons are left out, as they are also applied to the bits of floats.
fn takes_integers(op: Op) -> bool {
    use IntOp::{Add, DivS, DivU, Mul, RemS, RemU, Sub};
    matches!(
        op,
        Op::Int(Add | Sub | Mul | DivS | DivU | RemS | RemU)
            | Op::Convert(Convert::SignExtend | Convert::SignedToFloat(_) | Convert::UnsignedToFloat(_), _)
    )
}
