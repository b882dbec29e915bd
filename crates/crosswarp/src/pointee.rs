//! What a kernel's pointers point to. Few languages keep that in a signature, so it is told from the accesses.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Convert, Diagnostic, Function, InstData, IntOp, MemoryOperands, Op, Type, Value, View};
use crosswarp_passes::{Facts, Pipeline, Target, flatten, optimize, promote_slots};

use crate::{DefaultFloatMode, Error, ErrorKind, Kernel, KernelInfo, Result, ScalarType};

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
    /// One for each parameter. This optimises the kernel, so keep the result, or ask [`Kernel::mistakes`].
    pub fn pointees(self) -> Vec<Pointee> {
        // A launch reports what stops the kernel from compiling.
        self.optimized_pointees().unwrap_or_else(|_| vec![Pointee::default(); self.params().len()])
    }

    /// Only the accesses of the kernel's own function whose type is evident without optimising.
    fn evident_pointees(self) -> Found {
        Pipeline::compile(self.name(), || {
            let mut function = self.module.ir().functions[self.ir().function].clone();
            // Unoptimised code keeps its pointers in private memory.
            promote_slots(&mut function);
            Ok(Flow::new(&function).pointees(self.params().len(), Flow::evident_access))
        })
    }

    fn optimized_pointees(self) -> Found {
        let _mode = DefaultFloatMode::enter();
        if self.params().is_empty() || self.obstacles().next().is_some() {
            return Ok(vec![Pointee::default(); self.params().len()]);
        }
        Pipeline::compile(self.name(), || {
            let mut function = flatten(self.module.ir(), self.id, Target::CPU);
            optimize(&mut function, &Facts::new(self.module.ir(), self.id));
            Ok(Flow::new(&function).pointees(self.params().len(), Flow::access))
        })
    }
}

type Found = Result<Vec<Pointee>, Diagnostic>;

/// What has been found out about a kernel's pointers so far.
#[derive(Default)]
pub(crate) struct Pointees {
    evident: OnceLock<Found>,
    optimized: OnceLock<Found>,
}

impl Kernel {
    /// What the kernel would mistake elements of `ty` for, if its parameter at `index` pointed to them.
    ///
    /// Most kernels show at a glance that the type is right. The others are optimised once to find out.
    pub fn mistakes(&self, index: usize, ty: ScalarType) -> Result<Option<ScalarType>> {
        let (info, Pointees { evident, optimized }) = (self.info(), self.pointees());
        let known = |found: &OnceLock<Found>, find: fn(KernelInfo<'_>) -> Found| {
            let pointees: &Found = found.get_or_init(|| find(info));
            let pointees = pointees.as_ref().map_err(|why| Error::new(ErrorKind::Internal, why.clone()))?;
            Result::<_>::Ok(pointees.get(index).cloned())
        };
        if known(evident, |info| info.evident_pointees())?.is_none_or(|pointee| pointee.suits(ty)) {
            return Ok(None);
        }
        Ok(known(optimized, |info| info.optimized_pointees())?.and_then(|pointee| pointee.mistakes(ty)))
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
        self.likely_type().filter(|_| !self.suits(ty))
    }

    fn suits(&self, ty: ScalarType) -> bool {
        self.0.iter().any(|access| access.suits(ty.ir()))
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

type Classify<'a> = fn(&Flow<'a>, &InstData, MemoryOperands<'_>) -> Option<Use>;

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

    fn pointees(&self, count: usize, classify: Classify<'a>) -> Vec<Pointee> {
        self.function.params().iter().take(count).map(|&param| self.pointee(param, classify)).collect()
    }

    fn pointee(&self, param: Value, classify: Classify<'a>) -> Pointee {
        let (mut accesses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![param]);
        while let Some(address) = pending.pop() {
            if self.function.ty(address) != Type::I64 || !seen.insert(address) {
                continue;
            }
            pending.extend(self.passed_to.get(&address).into_iter().flatten());
            for inst in self.users(address) {
                match inst.view() {
                    View::Int(IntOp::Add, ..) | View::Select { .. } | View::ToGeneric(..) => {
                        pending.push(inst.result())
                    }
                    View::Int(IntOp::Sub, base, _) if base == address => pending.push(inst.result()),
                    _ if let Some(memory) = inst.memory().filter(|memory| memory.address == address) => {
                        accesses.extend(classify(self, inst, memory).filter(|access| !accesses.contains(access)));
                    }
                    _ => {}
                }
            }
        }
        Pointee(accesses)
    }

    /// The access, if it or an instruction next to it treats the elements as numbers of one type.
    fn evident_access(&self, inst: &InstData, MemoryOperands { access, data, .. }: MemoryOperands<'_>) -> Option<Use> {
        let readers = inst.results.iter().flat_map(|&element| self.users(element));
        let writers = data.iter().filter_map(|&element| self.function.producer(element));
        let mut types = readers.chain(writers).filter_map(|neighbour| match neighbour.view() {
            View::Convert(Convert::Bitcast, from) => {
                [from, neighbour.result()].map(|value| self.function.ty(value)).into_iter().find(|ty| ty.is_float())
            }
            _ => takes_integers(neighbour.op).then_some(access.ty),
        });
        let element = if access.ty.is_float() { access.ty } else { types.next()? };
        Some(Use { element, bytes: access.bytes(), is_number: true })
    }

    fn access(&self, inst: &InstData, MemoryOperands { access, .. }: MemoryOperands<'_>) -> Option<Use> {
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
