//! Computes what a load would read from a table that never changes.
//!
//! ```text
//! literal table = [10, 13, 16, 19]
//! x = load table[i & 3]            =>    x = 10 + 3 * (i & 3)
//! ```
//!
//! [`Ranges`] must prove that every possible offset is aligned and inside the table, so no fault is lost, and each entry
//! at such an offset is checked against the formula.

use crosswarp_analysis::Cfg;
use crosswarp_analysis::ranges::{Known, Ranges, transfer};
use crosswarp_ir::{
    Access, Builder, Function, GlobalData, InstData, IntOp, MemoryOperands, Op, Space, Type, Value, View,
};

use crate::{Facts, Pass, Pipeline};

/// A load that could read more places than this stays.
const MAX_ENTRIES: u64 = 1024;
/// How many terms of an address are searched for the table.
const MAX_TERMS: usize = 6;

/// Replaces each load from a [literal](crosswarp_ir::Storage::Literal) by arithmetic, if it is surely inside it and
/// the entries that it could read are all equal, or integers in equal steps. Says whether there was any.
pub fn fold_tables(function: &mut Function, facts: &Facts) -> bool {
    Pipeline::attempt(Pass::FoldTables, function, |function| run(function, facts))
}

fn run(function: &mut Function, facts: &Facts) -> bool {
    let cfg = Cfg::new(function);
    if !function.insts_in(cfg.order()).any(|inst| table(inst, facts).is_some()) {
        return false;
    }
    let ranges = Ranges::new(function, facts);
    let mut changed = false;
    function.expand(|b, inst| {
        let View::Load(MemoryOperands { access, address, .. }) = inst.view() else { return None };
        let (table, terms) = split_address(&b.function(), address, facts).filter(|_| access.space == Space::Global)?;
        let known = |term| ranges.at(&b.function(), term, b.block());
        let sum = |sum, &term| transfer(Op::Int(IntOp::Add), &[sum, known(term)], Type::I64, facts);
        let offset = terms.iter().fold(Known::exactly(Type::I64, 0), sum);
        let lines: Vec<Line> =
            (0..access.count).map(|element| fit(table, access, element, offset)).collect::<Option<_>>()?;
        changed = true;
        let sum = terms.iter().fold(b.constant(Type::I64, offset.umin.wrapping_neg()), |sum, &term| b.add(term, sum));
        let index = b.shr_u(sum, spacing(offset).ilog2());
        Some(lines.into_iter().map(|line| line.at(b, index, access.ty)).collect())
    });
    changed
}

fn table<'f>(inst: &InstData, facts: &'f Facts) -> Option<&'f GlobalData> {
    let Op::GlobalAddress(global) = inst.op else { return None };
    facts.literals.get(&global)
}

/// The table that `address` is in, and the terms of its offset there.
fn split_address<'f>(function: &Function, address: Value, facts: &'f Facts) -> Option<(&'f GlobalData, Vec<Value>)> {
    let (mut pending, mut terms, mut found) = (vec![address], Vec::new(), None);
    while let Some(term) = pending.pop() {
        match function.producer(term) {
            Some(inst)
                if found.is_none()
                    && let Some(table) = table(inst, facts) =>
            {
                found = Some(table)
            }
            Some(inst) if inst.op == Op::Int(IntOp::Add) && pending.len() + terms.len() < MAX_TERMS => {
                pending.extend_from_slice(&inst.args);
            }
            _ => terms.push(term),
        }
    }
    Some((found?, terms))
}

/// The least distance between two values that `offset` can have.
fn spacing(offset: Known) -> u64 {
    1 << (offset.zeros | offset.ones).trailing_ones().min(63)
}

/// Entries whose bits are `first + step * index`.
struct Line {
    first: u64,
    step: u64,
}

impl Line {
    fn at(self, b: &Builder<'_>, index: Value, ty: Type) -> Value {
        if self.step == 0 {
            b.constant(ty, self.first)
        } else {
            b.add(b.mul(b.resize_u(index, ty), self.step), self.first)
        }
    }
}

/// The line through what one element of the access reads at each possible offset, if no such access faults.
fn fit(table: &GlobalData, access: Access, element: u8, offset: Known) -> Option<Line> {
    let (spacing, align, size) = (spacing(offset), u64::from(access.align), u64::from(access.ty.bytes()));
    let last = (offset.umax - offset.umin) / spacing;
    let inside = offset.umax.checked_add(access.bytes().into())? <= table.size;
    let aligned = u64::from(table.align) >= align && offset.trailing_zeros() >= align.ilog2();
    if !inside || !aligned || last >= MAX_ENTRIES || !(offset.umin ^ offset.ones).is_multiple_of(spacing) {
        return None;
    }
    let entry = |index: u64| {
        let start = offset.umin + index * spacing + u64::from(element) * size;
        let byte = |at: u64| table.contents.get(at as usize).copied().map_or(0, u64::from);
        (start..start + size).rev().fold(0, |bits, at| bits << 8 | byte(at))
    };
    let (first, mask) = (entry(0), access.ty.mask());
    let step = entry(last.min(1)).wrapping_sub(first) & mask;
    let straight = (0..=last).all(|index| entry(index) == first.wrapping_add(step.wrapping_mul(index)) & mask);
    (straight && (step == 0 || !access.ty.is_float())).then_some(Line { first, step })
}
