//! Reading a kernel's structure where the launch put it.
//!
//! A structure passed by value is the thread's own copy. If it is large or indexed, that copy would stay in private
//! memory, so where it is only read, the pointers into it are made global addresses instead.

use cranelift_entity::EntitySet;

use crate::ast::{Callee, Cast, Expr, Function, Local, Operand, Operation, Terminator, Unit};

/// A larger structure is not worth copying even if its fields could become registers.
const COPIED_BYTES: u64 = 256;

/// The parameter and all pointers made from it, if it is only read and is better not copied.
pub fn pointers(unit: &Unit<'_>, function: &Function<'_>, param: Local, bytes: u64) -> Option<EntitySet<Local>> {
    let mut pointers = EntitySet::new();
    pointers.insert(param);
    let mut indexed = false;
    let statements = || function.blocks.iter().flat_map(|block| &block.instructions);
    for statement in statements() {
        if let Some((source, result)) = derived_from(&statement.what).zip(statement.result)
            && is_among(source, &pointers)
        {
            pointers.insert(result);
            indexed |= statement.what.operands().skip(1).any(|index| index.literal().is_none());
        }
    }
    let only_reads = statements().all(|statement| {
        let derived =
            derived_from(&statement.what).filter(|_| statement.result.is_some_and(|name| pointers.contains(name)));
        let allowed = derived.or_else(|| read_through(unit, &statement.what));
        let is_allowed = |operand| allowed.is_some_and(|allowed| std::ptr::eq(allowed, operand));
        statement.what.operands().all(|operand| is_allowed(operand) || !is_among(operand, &pointers))
    });
    let flows_on = function.blocks.iter().any(|block| {
        let returned = if let Terminator::Return(value) = &block.terminator.what { value.as_ref() } else { None };
        let incoming = block.phis.iter().flat_map(|phi| phi.what.incoming.values());
        incoming.chain(returned).any(|value| is_among(value, &pointers))
    });
    (only_reads && !flows_on && (indexed || bytes > COPIED_BYTES)).then_some(pointers)
}

pub fn is_among(operand: &Operand<'_>, pointers: &EntitySet<Local>) -> bool {
    matches!(operand.expr, Expr::Local(name) if pointers.contains(name))
}

fn derived_from<'o, 'm>(operation: &'o Operation<'m>) -> Option<&'o Operand<'m>> {
    match operation {
        Operation::ElementPointer { base, .. } => Some(base),
        Operation::Cast(Cast::BitCast, pointer, to) if pointer.ty == *to => Some(pointer),
        _ => None,
    }
}

fn read_through<'o, 'm>(unit: &Unit<'_>, operation: &'o Operation<'m>) -> Option<&'o Operand<'m>> {
    match operation {
        Operation::Load(_, memory) => Some(&memory.pointer),
        Operation::Call(call) if let Callee::Value(Operand { expr: Expr::Symbol(sym), .. }) = call.callee => call
            .arguments
            .get(1)
            .filter(|_| unit.symbols[sym].name.starts_with("llvm.memcpy."))
            .map(|from| &from.operand),
        _ => None,
    }
}
