//! What is settled before any code: the launch, the types and the memory.

use crosswarp_ir::eval::from_f64;
use crosswarp_ir::{
    AtomicOp, EntityRef, Global, GlobalData, KernelId, Module, Param, ParamKind, Rounding, Slot, Space, Storage, Type,
};
use crosswarp_runtime::Launch;
use fastrand::Rng;

use super::{Feature, Recipe, pick};
use crate::{Argument, Buffer, random_bits};

/// No access needs more.
pub(super) const ALIGN: u32 = 16;

/// Where a piece of memory starts. Every function takes the kernel's parameters first, so all can find it.
#[derive(Clone, Copy)]
pub(super) enum Base {
    Param(usize),
    Global(Global),
    Slot(Slot),
}

#[derive(Clone, Copy)]
pub(super) struct Region {
    pub base: Base,
    pub space: Space,
    pub bytes: u32,
}

/// Memory in which each thread has `rows` cells of its own.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    pub region: Region,
    pub cell_bytes: u32,
    pub rows: u32,
    pub layout: Layout,
}

/// Which cell of a row is a thread's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Contiguous,
    Reversed,
    Rotated(u32),
    /// A thread's cells lie together.
    Strided,
    /// The region is one thread's alone.
    Alone,
}

/// Memory that any thread may update with `op`, whose order makes no difference.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub region: Region,
    pub op: AtomicOp,
    pub ty: Type,
}

pub(super) struct Plan<'a> {
    pub recipe: &'a Recipe,
    pub launch: Launch,
    pub subgroup_size: u32,
    pub pads_subgroups: bool,
    /// In a group, padding included.
    pub threads: u32,
    pub groups: u32,
    /// The types that variables have, besides `i1`.
    pub types: Vec<Type>,
    pub params: Vec<Param>,
    pub arguments: Vec<Argument>,
    pub buffers: Vec<Buffer>,
    /// The parameters that are numbers.
    pub scalars: Vec<usize>,
    /// Memory that nothing writes.
    pub inputs: Vec<Region>,
    /// The input that is read-only, if there is one.
    pub constants: Option<Region>,
    pub owned: Vec<Cells>,
    pub totals: Vec<Totals>,
    /// A row of `i64` for each variable, then one for the digest.
    pub results: Option<Cells>,
    /// One for each statement that relies on lock-step, since the order of two such statements may be open.
    pub lock_step: Vec<Cells>,
    /// For each group, pairs of a lock and the `i32` that it guards.
    pub locks: Option<Region>,
    pub format: Option<Region>,
}

pub(super) const LOCKS: u32 = 3;

impl<'a> Plan<'a> {
    pub fn new(recipe: &'a Recipe, rng: &mut Rng, module: &mut Module) -> Self {
        let has = |feature| recipe.features.contains(&feature);
        let subgroup_size = if has(Feature::OtherSubgroups) { pick(rng, &[1, 64, 64, 32]) } else { 32 };
        let pads_subgroups = has(Feature::OtherSubgroups) && rng.bool();
        let launch = launch(rng, subgroup_size);
        let optional = [
            (Feature::Narrow, [Type::I8, Type::I16]),
            (Feature::Wide, [Type::I64, Type::F64]),
            (Feature::Halves, [Type::F16, Type::BF16]),
        ];
        let optional = optional.into_iter().filter(|&(feature, _)| has(feature)).flat_map(|(_, types)| types);
        let mut plan = Self {
            recipe,
            subgroup_size,
            pads_subgroups,
            threads: launch.threads().next_multiple_of(if pads_subgroups { subgroup_size } else { 1 }),
            groups: launch.groups() as u32,
            launch,
            types: [Type::I32, Type::I32, Type::I32, Type::F32, Type::F32].into_iter().chain(optional).collect(),
            params: Vec::new(),
            arguments: Vec::new(),
            buffers: Vec::new(),
            scalars: Vec::new(),
            inputs: Vec::new(),
            constants: None,
            owned: Vec::new(),
            totals: Vec::new(),
            results: None,
            lock_step: Vec::new(),
            locks: None,
            format: None,
        };
        plan.add_inputs(rng, module);
        plan.add_owned(rng, module);
        plan.add_cooperative(rng, module);
        plan
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.recipe.features.contains(&feature)
    }

    pub fn param_types(&self) -> Vec<Type> {
        self.params.iter().map(|param| param.kind.ty()).collect()
    }

    fn add_inputs(&mut self, rng: &mut Rng, module: &mut Module) {
        for ty in [Type::I32, pick(rng, &self.types), pick(rng, &self.types)] {
            let kind = if ty.is_float() { ParamKind::Float(ty) } else { ParamKind::Signed(ty) };
            let index = self.param("number", kind, Argument::Bits(random_bits(rng, ty)));
            self.scalars.push(index);
        }
        for bytes in [rng.u32(1..40) * 64, 8192] {
            let contents = self.contents(rng, bytes);
            let input = self.buffer(rng, "input", ParamKind::Pointer, contents);
            self.inputs.push(input);
        }
        if rng.u32(..4) == 0 || self.recipe.may_fault {
            self.constants = Some(variable(module, "table", Storage::Constant, 256, self.contents(rng, 256)));
            self.inputs.extend(self.constants);
        }
        if rng.u32(..4) == 0 {
            let contents = self.contents(rng, 64);
            let input = self.buffer(rng, "aggregate", ParamKind::Bytes { size: 64, align: ALIGN }, contents);
            self.inputs.push(input);
        }
        if self.has(Feature::Services) {
            self.format = Some(variable(module, "format", Storage::Constant, 8, b"%x %d\n".to_vec()));
        }
    }

    fn add_owned(&mut self, rng: &mut Rng, module: &mut Module) {
        let rows = self.types.len() as u32 + 2;
        let region =
            self.buffer(rng, "results", ParamKind::Pointer, vec![0; (self.groups * self.threads * rows * 8) as usize]);
        self.results = Some(Cells { region, cell_bytes: 8, rows, layout: Layout::Contiguous });

        for _ in 0..rng.u32(1..3) {
            let cells = self.cells(rng, self.groups * self.threads, |plan, rng, bytes| {
                let contents = plan.contents(rng, bytes);
                plan.buffer(rng, "cells", ParamKind::Pointer, contents)
            });
            self.owned.push(cells);
            if rng.u32(..3) == 0 {
                let base =
                    Base::Param(self.param("alias", ParamKind::Pointer, Argument::Buffer(self.buffers.len() - 1)));
                self.owned.push(Cells { region: Region { base, ..cells.region }, ..cells });
            }
        }
        if [Feature::Shared, Feature::Barriers, Feature::DivergentBarriers].iter().any(|&feature| self.has(feature)) {
            for _ in 0..rng.u32(1..3) {
                let cells = self.cells(rng, self.threads, |plan, rng, bytes| plan.shared(rng, module, bytes));
                self.owned.push(cells);
            }
        }
    }

    fn add_cooperative(&mut self, rng: &mut Rng, module: &mut Module) {
        let mut zeros = |plan: &mut Self, rng: &mut Rng, name: &str, bytes: u32, copies: u32| match rng.bool() {
            true => plan.shared(rng, module, bytes),
            false => plan.buffer(rng, name, ParamKind::Pointer, vec![0; (bytes * copies) as usize]),
        };
        for _ in 0..if self.has(Feature::Atomics) { 3 } else { 0 } {
            use AtomicOp::*;
            let ty = pick(rng, &self.types);
            let op = match ty {
                Type::F16 | Type::BF16 => pick(rng, &[FloatMin, FloatMax]),
                Type::F32 | Type::F64 => pick(rng, &[FloatAdd, FloatAddFlush, FloatMin, FloatMax]),
                _ => pick(rng, &[Add, Add, Add, Or, Xor, MinS, MaxS, MaxU, Increment, Decrement]),
            };
            let bytes = ty.bytes() * pick(rng, &[1, 5, 16]);
            let region = zeros(self, rng, "totals", bytes, 1);
            self.totals.push(Totals { region, op, ty });
        }
        if self.has(Feature::Locks) {
            self.locks = Some(zeros(self, rng, "locks", LOCKS * 8, self.groups));
        }
        for _ in 0..if self.has(Feature::LockStep) { 4 } else { 0 } {
            let cell_bytes = pick(rng, &self.types).bytes();
            let region = self.shared(rng, module, self.threads * cell_bytes);
            self.lock_step.push(Cells { region, cell_bytes, rows: 1, layout: Layout::Contiguous });
        }
    }

    fn cells(&mut self, rng: &mut Rng, owners: u32, place: impl FnOnce(&mut Self, &mut Rng, u32) -> Region) -> Cells {
        let (cell_bytes, rows) = (self.cell_bytes(rng), rng.u32(1..4));
        let rotated = Layout::Rotated(rng.u32(..self.threads));
        let layout = pick(rng, &[Layout::Contiguous, Layout::Contiguous, Layout::Reversed, Layout::Strided, rotated]);
        Cells { region: place(self, rng, owners * rows * cell_bytes), cell_bytes, rows, layout }
    }

    pub fn cell_bytes(&self, rng: &mut Rng) -> u32 {
        pick(rng, &self.types).bytes() * pick(rng, &[1, 1, 1, 2, 4])
    }

    fn shared(&mut self, rng: &mut Rng, module: &mut Module, bytes: u32) -> Region {
        if rng.u32(..3) > 0 {
            return variable(module, "tile", Storage::Shared, bytes, Vec::new());
        }
        let offset = self.launch.shared_bytes.next_multiple_of(ALIGN);
        self.launch.shared_bytes = offset + bytes;
        if offset == 0 {
            // The kernel always names this one, which aligns all of dynamic shared memory.
            return Region { bytes, ..variable(module, "dynamic", Storage::DynamicShared, 0, Vec::new()) };
        }
        let base = Base::Param(self.param("local", ParamKind::Local, Argument::Local(offset)));
        Region { base, space: Space::Shared, bytes }
    }

    fn buffer(&mut self, rng: &mut Rng, name: &str, kind: ParamKind, bytes: Vec<u8>) -> Region {
        let index = self.param(name, kind, Argument::Buffer(self.buffers.len()));
        let region = Region { base: Base::Param(index), space: Space::Global, bytes: bytes.len() as u32 };
        self.buffers.push(Buffer { name: self.params[index].name.clone(), bytes, straddles_4gib: rng.u32(..16) == 0 });
        region
    }

    fn param(&mut self, name: &str, kind: ParamKind, argument: Argument) -> usize {
        self.params.push(Param { name: format!("{name}{}", self.params.len()), kind });
        self.arguments.push(argument);
        self.params.len() - 1
    }

    /// Words that each hold numbers of one of the types.
    fn contents(&self, rng: &mut Rng, length: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        while bytes.len() < length as usize {
            let ty = pick(rng, &self.types);
            for _ in 0..8 / ty.bytes() {
                let ordinary = ty.is_float() && rng.bool();
                let bits = if ordinary {
                    from_f64(ty, Rounding::Nearest, rng.f64() * 8.0 - 4.0)
                } else {
                    random_bits(rng, ty)
                };
                bytes.extend_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
            }
        }
        bytes.truncate(length as usize);
        bytes
    }
}

fn variable(module: &mut Module, name: &str, storage: Storage, bytes: u32, contents: Vec<u8>) -> Region {
    let name = format!("{name}{}", module.globals.len());
    let data = GlobalData { name, storage, size: bytes.into(), align: ALIGN, contents, relocations: Vec::new() };
    Region { base: Base::Global(module.globals.push(data)), space: storage.space(), bytes }
}

fn launch(rng: &mut Rng, subgroup_size: u32) -> Launch {
    let block = match rng.u32(..6) {
        _ if subgroup_size == 1 => [rng.u32(1..9), rng.u32(1..4), 1],
        0 | 1 => [pick(rng, &[32, 64, 64, 96, 128]), 1, 1],
        2 => [rng.u32(1..140), 1, 1],
        3 => [pick(rng, &[2, 4, 8, 16, 32]), pick(rng, &[2, 4]), pick(rng, &[1, 1, 2])],
        4 => [rng.u32(1..20), rng.u32(1..8), 1],
        _ => [rng.u32(1..8), rng.u32(1..6), rng.u32(1..5)],
    };
    let grid = pick(rng, &[[1, 1, 1], [2, 1, 1], [3, 1, 1], [5, 1, 1], [2, 2, 1], [1, 2, 2]]);
    let global_offset = [(); 3].map(|()| if rng.u32(..4) == 0 { rng.u64(..1 << 40) } else { 0 });
    Launch { global_offset, ..Launch::new(KernelId::new(0), grid, block, Vec::new()) }
}
