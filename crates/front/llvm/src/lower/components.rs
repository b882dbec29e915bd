//! Finds the loads and stores of a vector that stand for accesses to some of its components.
//!
//! clang compiles `v[i].y = x` to a load of the whole vector, an `insertelement` and a store of the whole vector. Run
//! as written, that undoes what other threads store to the other components. So a store leaves out the lanes that it
//! only puts back, and a load leaves out those that nothing uses, which the checker would take for a race. Both are
//! valid for any LLVM IR, provided that the thread itself writes nothing there in between. Each block is taken alone.

use cranelift_entity::{EntitySet, SecondaryMap};
use crosswarp_ir::{Order, Space};
use rustc_hash::FxHashMap;

use super::call::named_symbol;
use crate::ast::{Block, Call, Callee, Cast, Expr, Function, Item, Local, MemoryUse, Operand, Operation, Unit};
use crate::types::{Scalar, Ty};

/// A set of a vector's lanes, the first in bit 0.
pub type Lanes = u64;

/// Bounds the work on a long chain of insertions.
const MAX_INDICES: usize = 16;

/// What an instruction does in place of what it says.
pub enum Narrowed<'m> {
    /// Loads only these lanes.
    Load(Lanes),
    /// Stores only these lanes, and those that the indices name.
    Store(Lanes, Vec<&'m Operand<'m>>),
    /// An `extractelement` with a variable index loads its one element from here.
    Extract(&'m MemoryUse<'m>),
}

/// A load of a vector, and its position in the block.
#[derive(Clone, Copy)]
struct Load<'m> {
    position: usize,
    memory: &'m MemoryUse<'m>,
    space: Space,
}

/// A vector that is what a load gave, but for some lanes.
#[derive(Clone)]
struct Edited<'m> {
    load: Load<'m>,
    lanes: Lanes,
    /// The variable indices at which elements were inserted.
    indices: Vec<&'m Operand<'m>>,
}

pub struct Components<'m> {
    unit: &'m Unit<'m>,
    uses: SecondaryMap<Local, u32>,
    /// Pointers into an `alloca`, whatever their type.
    private: EntitySet<Local>,
}

impl<'m> Components<'m> {
    pub fn new(unit: &'m Unit<'m>, function: &'m Function<'m>) -> Self {
        let (mut uses, mut private) = (SecondaryMap::new(), EntitySet::new());
        for block in &function.blocks {
            let operands = block.instructions.iter().flat_map(|statement| statement.what.operands());
            let incoming = block.phis.iter().flat_map(|phi| phi.what.incoming.values());
            for name in operands.chain(incoming).chain(block.terminator.what.operand()).filter_map(Operand::local) {
                uses[name] += 1;
            }
            for statement in &block.instructions {
                let is_private = match &statement.what {
                    Operation::Alloca { .. } => true,
                    Operation::ElementPointer { base, .. } | Operation::Cast(Cast::AddrSpaceCast, base, _) => {
                        base.local().is_some_and(|name| private.contains(name))
                    }
                    _ => false,
                };
                private.extend(statement.result.filter(|_| is_private));
            }
        }
        Self { unit, uses, private }
    }

    /// The instructions of `block` that change, by their positions.
    pub fn narrow(&self, block: &'m Block<'m>) -> FxHashMap<usize, Narrowed<'m>> {
        let mut narrowed = FxHashMap::default();
        if block.instructions.iter().any(|statement| self.load(0, &statement.what).is_some()) {
            self.narrow_stores(block, &mut narrowed);
            self.narrow_loads(block, &mut narrowed);
        }
        narrowed
    }

    /// Follows loaded vectors forwards, to the stores that put them back and the extractions at variable indices.
    fn narrow_stores(&self, block: &'m Block<'m>, narrowed: &mut FxHashMap<usize, Narrowed<'m>>) {
        let mut edits = FxHashMap::<Local, Vec<Edited<'m>>>::default();
        let mut last_writes = FxHashMap::<Space, usize>::default();
        for (position, statement) in block.instructions.iter().enumerate() {
            let is_current = |load: Load<'_>| {
                last_writes.iter().all(|(&space, &written)| written < load.position || !may_alias(space, load.space))
            };
            let edits_of = |operand: &Operand<'_>| {
                let found = operand.local().and_then(|name| edits.get(&name));
                found.into_iter().flatten().filter(|edited| is_current(edited.load)).cloned()
            };
            let is_changed = |edited: &Edited<'_>| edited.lanes != 0 || !edited.indices.is_empty();
            let mut found = Vec::new();
            match &statement.what {
                Operation::InsertElement([vector, _, index]) => {
                    found.extend(edits_of(vector).filter_map(|mut edited| {
                        match index.literal() {
                            Some(lane) => edited.lanes |= bit(lane),
                            None => edited.indices.push(index),
                        }
                        (edited.indices.len() <= MAX_INDICES).then_some(edited)
                    }));
                }
                Operation::Shuffle([first, second, mask]) => {
                    let count = self.count(first.ty).filter(|&count| self.count(mask.ty) == Some(count));
                    for (source, start) in count.into_iter().flat_map(|count| [(first, 0), (second, count)]) {
                        let moved = self.picks(mask).filter(|&(lane, pick)| pick != Some(start + lane));
                        let moved = moved.fold(0, |lanes, (lane, _)| lanes | bit(lane));
                        let shuffled = edits_of(source).map(|edited| Edited { lanes: edited.lanes | moved, ..edited });
                        found.extend(shuffled.filter(|edited| Some(edited.lanes.count_ones().into()) != count));
                    }
                }
                Operation::Store(value, memory) if is_divisible(memory) => {
                    let is_here = |edited: &Edited<'_>| is_same(&edited.load.memory.pointer, &memory.pointer);
                    // Of several loads from here, the earlier ones gave the new components.
                    let last = edits_of(value).filter(is_here).max_by_key(|edited| edited.load.position);
                    if let Some(edited) = last.filter(is_changed) {
                        narrowed.insert(position, Narrowed::Store(edited.lanes, edited.indices));
                    }
                }
                Operation::ExtractElement([vector, index]) if index.literal().is_none() => {
                    // A volatile load must not become several.
                    let is_only_use = vector.local().is_some_and(|name| self.uses[name] == 1);
                    let loads = edits_of(vector).filter(|edited| !is_changed(edited)).map(|edited| edited.load.memory);
                    let mut loads = loads.filter(|memory| is_only_use || memory.atomicity.order == Order::Plain);
                    narrowed.extend(loads.next().map(|memory| (position, Narrowed::Extract(memory))));
                }
                other => {
                    found.extend(self.load(position, other).map(|load| Edited { load, lanes: 0, indices: Vec::new() }))
                }
            }
            edits.extend(statement.result.filter(|_| !found.is_empty()).map(|name| (name, found)));
            last_writes.extend(self.written_space(&statement.what).map(|space| (space, position)));
        }
    }

    /// Follows the demand for lanes backwards, to the loads.
    fn narrow_loads(&self, block: &'m Block<'m>, narrowed: &mut FxHashMap<usize, Narrowed<'m>>) {
        // For each vector, how many of its uses are understood, and the lanes that those need.
        let mut demands = FxHashMap::<Local, (u32, Lanes)>::default();
        for (position, statement) in block.instructions.iter().enumerate().rev() {
            let known = statement.result.and_then(|name| demands.get(&name).filter(|it| it.0 == self.uses[name]));
            let wanted = known.map_or(Lanes::MAX, |&(_, lanes)| lanes);
            let mut demand = |operand: &Operand<'_>, lanes| {
                if let Some(name) = operand.local().filter(|_| self.count(operand.ty).is_some()) {
                    let (uses, all) = demands.entry(name).or_default();
                    (*uses, *all) = (*uses + 1, *all | lanes);
                }
            };
            match (&statement.what, narrowed.get(&position)) {
                (Operation::Store(value, _), Some(&Narrowed::Store(lanes, _))) => demand(value, lanes),
                (Operation::ExtractElement([vector, _]), Some(_)) => demand(vector, 0),
                (Operation::ExtractElement([vector, index]), None) => {
                    demand(vector, index.literal().map_or(Lanes::MAX, bit));
                }
                (Operation::InsertElement([vector, _, index]), _) => {
                    demand(vector, wanted & !index.literal().map_or(0, bit));
                }
                (Operation::Shuffle([first, second, mask]), _)
                    if let (Some(count), Some(_)) = (self.count(first.ty), self.count(mask.ty)) =>
                {
                    for (source, start) in [(first, 0), (second, count)] {
                        let picks = self.picks(mask).filter(|&(lane, _)| wanted & bit(lane) != 0);
                        let picks = picks.filter_map(|(_, pick)| pick?.checked_sub(start));
                        demand(source, picks.fold(0, |lanes, pick| lanes | bit(pick)));
                    }
                }
                (load @ Operation::Load(ty, _), _)
                    if self.load(position, load).is_some()
                        && self.count(*ty).is_some_and(|count| i64::from(wanted.trailing_ones()) < count) =>
                {
                    narrowed.insert(position, Narrowed::Load(wanted));
                }
                _ => {}
            }
        }
    }

    /// A load of a vector of whole bytes, from memory that other threads may write.
    fn load(&self, position: usize, operation: &'m Operation<'m>) -> Option<Load<'m>> {
        let Operation::Load(ty, memory) = operation else { return None };
        self.count(*ty).filter(|&count| count > 1)?;
        let (element, _) = self.unit.types.lanes(*ty)?;
        let Scalar::Pointer(number) = self.unit.types.scalar(memory.pointer.ty)? else { return None };
        let space = self.space(&memory.pointer);
        let is_shared = space != Space::Private && !self.unit.target.is_constant(number);
        let is_addressable = matches!(element, Scalar::Int(8 | 16 | 32 | 64) | Scalar::Float(_));
        (is_shared && is_addressable && is_divisible(memory)).then_some(Load { position, memory, space })
    }

    /// Where an instruction may write, or make the writes of other threads visible.
    fn written_space(&self, operation: &Operation<'_>) -> Option<Space> {
        match operation {
            Operation::Store(_, memory) if is_divisible(memory) => Some(self.space(&memory.pointer)),
            Operation::Load(_, memory) if is_divisible(memory) => None,
            Operation::Call(call) if self.leaves_memory_alone(call) => None,
            Operation::Store(..)
            | Operation::Load(..)
            | Operation::Update(..)
            | Operation::CompareExchange { .. }
            | Operation::Fence(_)
            | Operation::Call(_) => Some(Space::Generic),
            _ => None,
        }
    }

    /// True of the built-ins that compute a result from numbers, unless they synchronise threads.
    fn leaves_memory_alone(&self, call: &Call<'_>) -> bool {
        let Callee::Value(callee) = &call.callee else { return false };
        let Some(symbol) = named_symbol(callee).map(|sym| &self.unit.symbols[sym]) else { return false };
        let is_number = |ty| matches!(self.unit.types.lanes(ty), Some((Scalar::Int(_) | Scalar::Float(_), _)));
        let synchronises = ["bar", "sync", "work_group_", "sub_group_"].iter().any(|word| symbol.name.contains(word));
        symbol.name.starts_with("llvm.dbg.")
            || matches!(&symbol.item, Item::Function(function) if function.blocks.is_empty())
                && (!synchronises || symbol.name.contains("get_"))
                && is_number(call.result)
                && call.arguments.iter().all(|argument| is_number(argument.operand.ty))
    }

    fn space(&self, pointer: &Operand<'_>) -> Space {
        match self.unit.types.scalar(pointer.ty) {
            _ if pointer.local().is_some_and(|name| self.private.contains(name)) => Space::Private,
            Some(Scalar::Pointer(number)) => self.unit.target.space(number).unwrap_or(Space::Generic),
            _ => Space::Generic,
        }
    }

    /// A vector's length, if [`Lanes`] can hold it.
    fn count(&self, ty: Ty) -> Option<i64> {
        self.unit.types.lanes(ty).map(|(_, count)| count as i64).filter(|&count| count <= Lanes::BITS.into())
    }

    /// Each lane of a shuffle's result, with the lane that it takes unless it is undefined.
    fn picks(&self, mask: &Operand<'_>) -> impl Iterator<Item = (i64, Option<i64>)> {
        let pick = move |lane: i64| match &mask.expr {
            Expr::Aggregate(picks) => picks.get(lane as usize)?.literal(),
            Expr::Splat(pick) => pick.literal(),
            _ => mask.literal(),
        };
        (0..self.count(mask.ty).unwrap_or(0)).map(move |lane| (lane, pick(lane)))
    }
}

/// The set of one lane, which is empty if there can be no such lane.
fn bit(lane: i64) -> Lanes {
    u32::try_from(lane).ok().and_then(|lane| Lanes::checked_shl(1, lane)).unwrap_or(0)
}

fn is_divisible(memory: &MemoryUse<'_>) -> bool {
    matches!(memory.atomicity.order, Order::Plain | Order::Volatile)
}

fn may_alias(a: Space, b: Space) -> bool {
    a == b || a == Space::Generic || b == Space::Generic
}

/// Whether two addresses are written alike.
fn is_same(a: &Operand<'_>, b: &Operand<'_>) -> bool {
    a.ty == b.ty
        && match (&a.expr, &b.expr) {
            (Expr::Local(a), Expr::Local(b)) => a == b,
            (Expr::Symbol(a), Expr::Symbol(b)) => a == b,
            (Expr::Operation(a), Expr::Operation(b)) => {
                let is_same_kind = match (&**a, &**b) {
                    (Operation::ElementPointer { element: a, .. }, Operation::ElementPointer { element: b, .. }) => {
                        a == b
                    }
                    (Operation::Cast(a, ..), Operation::Cast(b, ..)) => a == b,
                    _ => false,
                };
                is_same_kind
                    && a.operands().count() == b.operands().count()
                    && a.operands().zip(b.operands()).all(|(a, b)| is_same(a, b))
            }
            _ => a.literal().is_some() && a.literal() == b.literal(),
        }
}
