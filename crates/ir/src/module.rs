//! Modules: functions, variables, and the kernels that can be launched.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use serde::{Deserialize, Serialize};

use crate::{Bank, Diagnostic, Function, Op, Sources, Space, Span, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Func(u32);
entity_impl!(Func, "fn");

impl Func {
    const FIRST_ADDRESS: u64 = 0x0300_0000_0000_0000;
    /// C++ reads an odd pointer to a member function as virtual, so addresses are spaced.
    const SPACING: u64 = 16;

    /// The number that stands for the function in a pointer. It is the address of no memory.
    pub fn address(self) -> u64 {
        Self::FIRST_ADDRESS + u64::from(self.0) * Self::SPACING
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Global(u32);
entity_impl!(Global, "global");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KernelId(u32);
entity_impl!(KernelId, "kernel");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub sources: Sources,
    pub globals: PrimaryMap<Global, GlobalData>,
    pub functions: PrimaryMap<Func, Function>,
    pub kernels: PrimaryMap<KernelId, Kernel>,
    pub bank: Option<Bank>,
}

/// A module variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GlobalData {
    pub name: String,
    pub storage: Storage,
    pub size: u64,
    pub align: u32,
    /// The first bytes of a variable in global memory. The rest are zero.
    pub contents: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

impl GlobalData {
    /// A variable with no initial contents.
    pub fn new(name: impl Into<String>, storage: Storage, size: u64, align: u32) -> Self {
        Self { name: name.into(), storage, size, align, contents: Vec::new(), relocations: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, Hash)]
#[strum(serialize_all = "snake_case")]
pub enum Storage {
    /// Global memory that keeps its contents between launches.
    Global,
    /// Global memory that only the host may write.
    Constant,
    /// Global memory that nobody may write, so that its contents can be compiled in.
    Literal,
    /// Shared memory, uninitialised at the start of each group.
    Shared,
    /// The start of the shared memory whose size the launch gives.
    DynamicShared,
}

impl Storage {
    pub const fn space(self) -> Space {
        match self {
            Self::Global | Self::Constant | Self::Literal => Space::Global,
            Self::Shared | Self::DynamicShared => Space::Shared,
        }
    }
}

/// The eight bytes at `offset` start as the address of `symbol` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: Symbol,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(Global),
    Function(Func),
}

/// A function that can be launched, with one entry of `params` for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub name: String,
    pub function: Func,
    pub params: Vec<Param>,
    /// A power of two up to 64.
    pub subgroup_size: u32,
    /// Extra threads fill the last subgroup. They run like any other; their `ThreadIndex` tells them apart.
    pub pads_subgroups: bool,
    /// The source's target promises lock-step, so relying on it is no race.
    pub promises_lock_step: bool,
    pub required_block: Option<[u32; 3]>,
    /// The groups of a cluster, which a launch then need not name.
    pub required_cluster: Option<[u32; 3]>,
    /// A launch must have clusters, of whatever size.
    pub needs_clusters: bool,
    /// A launch gives its grid in clusters, and may give a group of one thread for the required size.
    pub counts_clusters: bool,
    pub max_threads: Option<u32>,
    /// What the source was compiled for, in its vendor's numbering: 80 for `sm_80`. It has no effect on a run, and the
    /// text form leaves it out.
    pub architecture: Option<u32>,
    pub span: Span,
}

impl Kernel {
    /// A kernel with subgroups of 32 and no demands on its launch.
    pub fn new(name: impl Into<String>, function: Func, params: Vec<Param>) -> Self {
        Self {
            name: name.into(),
            function,
            params,
            subgroup_size: 32,
            pads_subgroups: false,
            promises_lock_step: false,
            required_block: None,
            required_cluster: None,
            counts_clusters: false,
            needs_clusters: false,
            max_threads: None,
            architecture: None,
            span: Span::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
}

/// What the source declares a kernel's parameter to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParamKind {
    /// An integer whose sign the source does not reliably tell. One of 64 bits may be an address.
    Int(Type),
    Signed(Type),
    Unsigned(Type),
    Float(Type),
    /// Bits of no declared type, held in this integer type. 64 of them may be an address.
    Bits(Type),
    /// A global address.
    Pointer,
    /// The global address of the first [`Bank`], which the host supplies. It follows the caller's parameters.
    Banks,
    /// The shared address of a part of dynamic shared memory, whose size the launch gives.
    Local,
    /// An aggregate. The function gets the global address of a copy that it may only read.
    Bytes {
        size: u32,
        align: u32,
    },
}

impl ParamKind {
    /// The type of the function's parameter.
    pub const fn ty(self) -> Type {
        match self {
            Self::Int(ty) | Self::Signed(ty) | Self::Unsigned(ty) | Self::Float(ty) | Self::Bits(ty) => ty,
            Self::Pointer | Self::Banks | Self::Bytes { .. } => Type::I64,
            Self::Local => Type::I32,
        }
    }
}

/// Where the shared variables that a kernel reaches lie: from 0, in the module's order.
#[derive(Clone, Debug, Default)]
pub struct SharedLayout {
    pub offsets: SecondaryMap<Global, u32>,
    /// The size of the variables, padded so that dynamic shared memory can follow. Saturates.
    pub static_bytes: u32,
}

impl Module {
    /// The variable that equals `data`, which is added when it is first needed.
    pub fn intern_global(&mut self, data: GlobalData) -> Global {
        let known = self.globals.iter().rev().find_map(|(global, other)| (*other == data).then_some(global));
        known.unwrap_or_else(|| self.globals.push(data))
    }

    pub fn function_at(&self, address: u64) -> Option<Func> {
        let offset = address.checked_sub(Func::FIRST_ADDRESS).filter(|offset| offset % Func::SPACING == 0)?;
        let index = usize::try_from(offset / Func::SPACING).ok()?;
        (index < self.functions.len()).then(|| Func::new(index))
    }

    /// The functions and variables that running `root` can reach, by name or through an address; `root` is first.
    pub fn reachable(&self, root: Func) -> Vec<Symbol> {
        let mut found = vec![Symbol::Function(root)];
        let (mut functions, mut globals) = (EntitySet::new(), EntitySet::new());
        functions.insert(root);
        let mut next = 0;
        while let Some(&symbol) = found.get(next) {
            next += 1;
            found.extend(self.references(symbol).into_iter().filter(|&symbol| match symbol {
                Symbol::Function(func) => functions.insert(func),
                Symbol::Global(global) => globals.insert(global),
            }));
        }
        found
    }

    fn references(&self, symbol: Symbol) -> Vec<Symbol> {
        match symbol {
            Symbol::Global(global) => self.globals[global].relocations.iter().map(|entry| entry.symbol).collect(),
            Symbol::Function(func) => {
                let named = self.functions[func].instructions().filter_map(|inst| match inst.op {
                    Op::Call(func) | Op::FunctionAddress(func) => Some(Symbol::Function(func)),
                    Op::GlobalAddress(global) => Some(Symbol::Global(global)),
                    _ => None,
                });
                named.collect()
            }
        }
    }

    /// The functions that a kernel can reach, its own first.
    pub fn functions_of(&self, kernel: KernelId) -> impl Iterator<Item = &Function> {
        self.reachable(self.kernels[kernel].function).into_iter().filter_map(|symbol| match symbol {
            Symbol::Function(func) => Some(&self.functions[func]),
            Symbol::Global(_) => None,
        })
    }

    /// How many instructions those functions have.
    pub fn instructions(&self, kernel: KernelId) -> usize {
        self.functions_of(kernel).flat_map(|function| function.blocks.values()).map(|block| block.insts.len()).sum()
    }

    /// Whether a kernel can reach an operation that `is_wanted` accepts.
    pub fn uses(&self, kernel: KernelId, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.functions_of(kernel).any(|function| function.insts.values().any(|inst| is_wanted(inst.op)))
    }

    /// The reasons why a kernel cannot run, if any.
    pub fn obstacles(&self, kernel: KernelId) -> impl Iterator<Item = Diagnostic> {
        self.functions_of(kernel)
            .flat_map(|function| &function.unsupported)
            .map(|(span, why)| self.sources.diagnose(*span, why))
    }

    pub fn shared_layout(&self, kernel: KernelId) -> SharedLayout {
        let reached = self.reachable(self.kernels[kernel].function).into_iter().filter_map(|symbol| match symbol {
            Symbol::Global(global) => Some(global),
            Symbol::Function(_) => None,
        });
        let mut globals: Vec<Global> = reached.collect();
        globals.sort_unstable();
        let stored = |storage| globals.iter().copied().filter(move |&global| self.globals[global].storage == storage);
        let aligned = |offset: u32, align: u32| offset.checked_next_multiple_of(align).unwrap_or(u32::MAX);

        let mut layout = SharedLayout::default();
        let mut end = 0;
        for global in stored(Storage::Shared) {
            let data = &self.globals[global];
            layout.offsets[global] = aligned(end, data.align);
            end = layout.offsets[global].saturating_add(u32::try_from(data.size).unwrap_or(u32::MAX));
        }
        // Programs declare dynamic shared memory as bytes and then put vectors in it.
        let align = stored(Storage::DynamicShared).map(|global| self.globals[global].align.max(16)).max();
        layout.static_bytes = aligned(end, align.unwrap_or(1));
        for global in stored(Storage::DynamicShared) {
            layout.offsets[global] = layout.static_bytes;
        }
        layout
    }
}
