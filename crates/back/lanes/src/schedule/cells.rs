//! Passes values between fragments through private memory.

use crosswarp_ir::{Access, Block, Builder, Def, Function, SecondaryMap, Slot, Space, Substitution, Type, Value};
use crosswarp_passes::spill;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::fragments::Heads;
use crate::tuning::REMATERIALISED_INSTRUCTIONS;

/// A spill slot, which holds one value.
#[derive(Clone, Copy)]
pub struct Cell {
    slot: Slot,
    ty: Type,
}

impl Cell {
    pub fn new(b: &Builder<'_>, ty: Type) -> Self {
        let bytes = ty.bytes().max(4);
        Self { slot: b.add_slot("waiting", bytes, bytes), ty }
    }

    /// A new cell with this value in it.
    pub fn holding(b: &Builder<'_>, value: Value) -> Self {
        let cell = Self::new(b, b.ty(value));
        cell.write(b, value);
        cell
    }

    pub fn write(self, b: &Builder<'_>, value: Value) {
        b.store(self.access(), true, b.slot_address(self.slot), &[b.resize_u(b.as_int(value), self.access().ty)]);
    }

    pub fn read(self, b: &Builder<'_>) -> Value {
        let word = b.load(self.access(), true, b.slot_address(self.slot))[0];
        b.bitcast(b.resize_u(word, self.ty.as_int()), self.ty)
    }

    fn access(self) -> Access {
        Access::new(Space::Private, if self.ty.bits() > 32 { Type::I64 } else { Type::I32 })
    }
}

/// Spills the values that pass between fragments. Removes the parameters of each head, and gives the cells that an edge
/// to it must write in their place.
pub fn demote(function: &mut Function, order: &[Block], heads: &Heads) -> SecondaryMap<Block, Vec<Cell>> {
    let costs = rematerialisation_costs(function, order);
    let starts = order.iter().copied().filter(|&block| heads[block] == Some(block)).collect_vec();
    let params = starts.iter().flat_map(|&head| function.blocks[head].params.clone()).collect_vec();
    let b = Builder::new(function);
    let cells: FxHashMap<Value, Cell> = params.into_iter().map(|param| (param, Cell::new(&b, b.ty(param)))).collect();

    let save = |b: &Builder<'_>, value| match cells.get(&value) {
        Some(&cell) => (value, Some(cell)),
        None if costs[value].is_some() => (value, None),
        None => (value, Some(Cell::holding(b, value))),
    };
    let restore = |b: &Builder<'_>, (value, cell): (Value, Option<Cell>)| {
        cell.map_or_else(|| rematerialise(b, value), |cell| cell.read(b))
    };
    spill(function, |home, user| heads[home].is_some() && heads[home] != heads[user], save, restore);

    let (mut passed, mut substitution) = (SecondaryMap::<Block, Vec<Cell>>::new(), Substitution::default());
    for head in starts {
        for param in std::mem::take(&mut function.blocks[head].params) {
            substitution.insert(param, function.prepend(head, |b| cells[&param].read(b)));
            passed[head].push(cells[&param]);
        }
    }
    substitution.apply(function);
    passed
}

/// For the values that are cheap and never change for a thread, how many instructions they take.
fn rematerialisation_costs(function: &Function, order: &[Block]) -> SecondaryMap<Value, Option<u32>> {
    let mut costs = SecondaryMap::<Value, Option<u32>>::new();
    for inst in function.insts_in(order).filter(|inst| inst.op.is_pure()) {
        let of_arg = |&arg: &Value| match function.def(arg) {
            Def::Const(_) | Def::Uninit | Def::Param(Function::ENTRY) => Some(0),
            _ => costs[arg],
        };
        let total = inst.args.iter().map(of_arg).sum::<Option<u32>>().map(|below| below + 1);
        costs[inst.result()] = total.filter(|&total| total <= REMATERIALISED_INSTRUCTIONS);
    }
    costs
}

fn rematerialise(b: &Builder<'_>, value: Value) -> Value {
    let Some(inst) = b.function().producer(value).cloned() else { return value };
    b.pure(inst.op, &inst.args.iter().map(|&arg| rematerialise(b, arg)).collect_vec(), b.ty(value))
}
