//! Functions, and the entities in them.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Op, Span, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A piece of private memory that each call of the function gets, uninitialised.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// Something that can be assigned many times, such as a register. [`ssa::promote`](crate::ssa::promote) turns
/// variables into values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "var");

pub type Values = SmallVec<[Value; 4]>;

/// Where a value comes from. Constants belong to no block, and equal ones are one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    Result(Inst),
    Param(Block),
    Const(u64),
    /// What a variable holds before it is assigned. The interpreter reads zero; a pass may choose any value.
    Uninit,
}

#[derive(Clone, Debug, Hash)]
pub struct InstData {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub span: Span,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    pub terminator_span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SlotData {
    pub name: String,
    pub size: u32,
    pub align: u32,
}

/// A jump to `block`, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub block: Block,
    pub args: Values,
}

impl Edge {
    pub fn new(block: Block, args: &[Value]) -> Self {
        Self { block, args: args.into() }
    }
}

impl From<Block> for Edge {
    fn from(block: Block) -> Self {
        Self::new(block, &[])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the `i1` is true, else the second.
    Branch(Value, [Edge; 2]),
    /// Takes the edge that the `i32` numbers, or the last one if it is beyond them.
    Switch(Value, Vec<Edge>),
    /// Returning from the kernel's own function ends the thread.
    Return(Values),
    /// Ends the thread, however deep in calls it is.
    #[default]
    Exit,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Exit => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Exit => &mut [],
        }
    }

    /// The value that chooses between the edges.
    pub fn condition(&self) -> Option<Value> {
        match self {
            Self::Branch(condition, _) | Self::Switch(condition, _) => Some(*condition),
            _ => None,
        }
    }

    /// Every value read, those on edges included.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let returned = if let Self::Return(values) = self { values.as_slice() } else { &[] };
        let passed = self.edges().iter().flat_map(|edge| &edge.args);
        self.condition().into_iter().chain(returned.iter().chain(passed).copied())
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(condition, _) | Self::Switch(condition, _) => *condition = map(*condition),
            Self::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            Self::Jump(_) | Self::Exit => {}
        }
        for value in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args) {
            *value = map(*value);
        }
    }
}

/// The arenas only grow. A block that the entry does not reach, or an instruction in no block, is not part of the
/// function, and may refer to anything.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub returns: Vec<Type>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub vars: PrimaryMap<Var, Type>,
    /// What the source calls a variable. [`ssa::promote`](crate::ssa::promote) hands the name on to its values.
    pub var_names: FxHashMap<Var, Arc<str>>,
    /// What could not be read, and why. No kernel that reaches this function runs.
    pub unsupported: Vec<(Span, String)>,
    values: PrimaryMap<Value, (Type, Def)>,
    constants: FxHashMap<(Type, Def), Value>,
    value_names: FxHashMap<Value, Arc<str>>,
}

impl Function {
    /// The block whose parameters are the function's. No edge leads to it.
    pub const ENTRY: Block = Block(0);

    pub fn new(name: impl Into<String>, params: &[Type], returns: &[Type]) -> Self {
        let mut function = Self {
            name: name.into(),
            returns: returns.to_vec(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            vars: PrimaryMap::new(),
            var_names: FxHashMap::default(),
            value_names: FxHashMap::default(),
            unsupported: Vec::new(),
            values: PrimaryMap::new(),
            constants: FxHashMap::default(),
        };
        let entry = function.add_block();
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].params
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].0
    }

    #[inline]
    pub fn def(&self, value: Value) -> Def {
        self.values[value].1
    }

    /// One more than the index of the last value.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The bits of a constant.
    #[inline]
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        if let Def::Const(bits) = self.def(value) { Some(bits) } else { None }
    }

    /// The instruction that gives `value`.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<&InstData> {
        if let Def::Result(inst) = self.def(value) { Some(&self.insts[inst]) } else { None }
    }

    /// The source's variable that the value was first assigned to, if that is known. A rewritten value may lose it.
    pub fn value_name(&self, value: Value) -> Option<&Arc<str>> {
        self.value_names.get(&value)
    }

    /// Names a value that has no name yet. Constants are shared, and get none.
    pub fn name_value(&mut self, value: Value, name: Option<Arc<str>>) {
        if let (Some(name), Def::Result(_) | Def::Param(_)) = (name, self.def(value)) {
            self.value_names.entry(value).or_insert(name);
        }
    }

    /// The constant with the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(ty, Def::Const(bits & ty.mask()))
    }

    pub fn uninit(&mut self, ty: Type) -> Value {
        self.intern(ty, Def::Uninit)
    }

    fn intern(&mut self, ty: Type, def: Def) -> Value {
        *self.constants.entry((ty, def)).or_insert_with(|| self.values.push((ty, def)))
    }

    /// An empty block that ends the thread.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push((ty, Def::Param(block)));
        self.blocks[block].params.push(value);
        value
    }

    /// An instruction that is in no block yet.
    pub fn add_inst(&mut self, op: Op, args: &[Value], results: &[Type], span: Span) -> Inst {
        let inst = self.insts.next_key();
        let results = results.iter().map(|&ty| self.values.push((ty, Def::Result(inst)))).collect();
        self.insts.push(InstData { op, args: args.into(), results, span })
    }

    /// Moves the instructions from `position` on, and the terminator, to a new block, which `block` then jumps to.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let tail = self.add_block();
        let head = &mut self.blocks[block];
        let insts = head.insts.split_off(position);
        let terminator = std::mem::replace(&mut head.terminator, Terminator::Jump(tail.into()));
        self.blocks[tail] = BlockData { params: Vec::new(), insts, terminator, terminator_span: head.terminator_span };
        tail
    }

    /// Puts a new, empty block on an edge of `block`. The new block passes the edge's arguments.
    pub fn split_edge(&mut self, block: Block, index: usize) -> Block {
        let middle = self.add_block();
        let edge = std::mem::replace(&mut self.blocks[block].terminator.edges_mut()[index], middle.into());
        self.blocks[middle].terminator = Terminator::Jump(edge);
        self.blocks[middle].terminator_span = self.blocks[block].terminator_span;
        middle
    }
}
