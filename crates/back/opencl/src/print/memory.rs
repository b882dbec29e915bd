//! Loads, stores, atomics and fences.

use crosswarp_ir::{
    Access, AtomicOp, Convert, InstData, IntOp, MemoryOperands, Op, Order, Space, Type, Value, View, bug,
};
use itertools::Itertools;

use super::syntax::{Expr, Stmt, signed_name, type_name};
use super::values::literal;
use super::{Need, Printer};
use crate::lower::Root;

impl Printer<'_> {
    pub(super) fn access(&mut self, inst: &InstData, memory: MemoryOperands<'_>, out: &mut Vec<Stmt>) {
        use Order::{Acquire, AcquireRelease, Release, Sequential};
        let MemoryOperands { access, address, data, .. } = memory;
        out.extend(self.fence(matches!(access.order, Release | AcquireRelease | Sequential)));
        let predicate = self.predicate(inst);
        let operands = data.iter().map(|&arg| self.values.get(arg)).collect_vec();
        let vector = format!("{}{}", type_name(access.ty), access.count);
        let guarded = |expr: Expr, zero: Expr| match predicate.clone() {
            Some(predicate) => predicate.choose(expr, zero),
            None => expr,
        };
        match (inst.op, &inst.results[..]) {
            (Op::Atomic(op, _), &[result]) => {
                let call = self.atomic(op, access, address, operands);
                match self.values.is_used(result) {
                    true => out.push(self.values.define(result, None, &guarded(call, literal(access.ty, 0)))),
                    false => when(predicate, vec![Stmt::Simple(call.to_string())], out),
                }
            }
            (_, []) => {
                let value = match &operands[..] {
                    [only] => only.clone(),
                    _ => Expr::call(
                        &format!("({vector})"),
                        &operands.into_iter().map(|it| exactly(it, access.ty)).collect_vec(),
                    ),
                };
                when(predicate, vec![Stmt::Simple(format!("{} = {value}", self.place(access, address)))], out);
            }
            (_, &[result]) => {
                let loaded = guarded(self.place(access, address), literal(access.ty, 0));
                out.push(self.values.define(result, None, &loaded));
            }
            (_, results) => {
                let loaded = guarded(self.place(access, address), Expr::atom(format!("({vector})(0)")));
                let name = self.values.fresh_name();
                out.push(Stmt::Simple(format!("{vector} {name} = {loaded}")));
                for (index, &result) in results.iter().enumerate() {
                    let element = Expr::atom(format!("{name}.s{index:x}"));
                    if self.values.is_used(result) {
                        self.values.compute(result, element, !self.yields_before_use(result), out);
                    }
                }
            }
        }
        out.extend(self.fence(matches!(access.order, Acquire | AcquireRelease | Sequential)));
    }

    pub(super) fn fence(&mut self, is_needed: bool) -> Option<Stmt> {
        is_needed.then(|| Stmt::Simple(self.prelude.call("cw_fence", &[], &[]).to_string()))
    }

    /// The condition of a predicated instruction, unless it always holds.
    pub(super) fn predicate(&mut self, inst: &InstData) -> Option<Expr> {
        inst.predicate().filter(|_| !self.function.is_unconditional(inst)).map(|it| self.values.get(it))
    }

    fn place(&mut self, access: Access, address: Value) -> Expr {
        let pointee = self.prelude.memory_type(access);
        match self.element(access, address) {
            Some((array, index)) => {
                let array = self.values.get(array).without_cast("ulong").cast(&format!("global {pointee} *"));
                array.index(&self.values.raw(index).without_cast("long").without_cast("ulong"))
            }
            None => self.pointer(access.space, access.order.communicates(), &pointee, address).prefix("*"),
        }
    }

    /// The parameter and the widened index, if the address is that of an element of an array in global memory.
    fn element(&self, access: Access, address: Value) -> Option<(Value, Value)> {
        let View::Int(IntOp::Add, a, b) = self.values.look_through(address)? else { return None };
        let root = self.lowered.roots.of(address).filter(|root| !self.homes.contains_key(root));
        let Some(Root::Param(param)) = root.filter(|_| !access.order.communicates()) else { return None };
        let array = self.function.params()[param];
        let offset = if a == array { b } else { (b == array).then_some(a)? };
        let View::Int(IntOp::Shl, index, shift) = self.values.look_through(offset)? else { return None };
        let is_scaled = self.function.bits_of(shift) == Some(access.bytes().ilog2().into());
        let is_widened =
            matches!(self.function.view(index)?, View::Convert(Convert::SignExtend | Convert::ZeroExtend, _));
        (is_scaled && is_widened).then_some((array, index))
    }

    fn pointer(&mut self, space: Space, is_volatile: bool, pointee: &str, address: Value) -> Expr {
        let offset = self.values.get(address);
        let home = self.lowered.roots.of(address).and_then(|root| self.homes.get(&root));
        let from = |start: &str, offset: Expr| Expr::atom(start).binary("+", offset);
        let (space, address) = match (space, home) {
            (Space::Shared, _) => {
                self.needs.insert(Need::Shared);
                ("local", from("cw_shared", if self.has_local_params() { self.values.signed(address) } else { offset }))
            }
            (Space::Private, _) => {
                self.needs.insert(Need::Private);
                ("private", from("cw_private", offset))
            }
            (_, Some((space, start))) => (*space, from(start, offset)),
            (_, None) => ("global", offset),
        };
        address.cast(&format!("{}{space} {pointee} *", if is_volatile { "volatile " } else { "" }))
    }

    fn atomic(&mut self, op: AtomicOp, access: Access, address: Value, operands: Vec<Expr>) -> Expr {
        let (ty, is_signed) = (access.ty, matches!(op, AtomicOp::MinS | AtomicOp::MaxS));
        let name = match op {
            AtomicOp::Exchange => "xchg",
            AtomicOp::CompareExchange => "cmpxchg",
            AtomicOp::And => "and",
            AtomicOp::Or => "or",
            AtomicOp::Xor => "xor",
            AtomicOp::MinS | AtomicOp::MinU => "min",
            AtomicOp::MaxS | AtomicOp::MaxU => "max",
            AtomicOp::Add => "add",
            _ => bug!("{op} was not lowered"),
        };
        if ty == Type::I64 {
            let is_basic = matches!(name, "xchg" | "cmpxchg" | "add");
            self.prelude.enable(if is_basic { "cl_khr_int64_base_atomics" } else { "cl_khr_int64_extended_atomics" });
        }
        let pointer =
            self.pointer(access.space, true, if is_signed { signed_name(ty) } else { type_name(ty) }, address);
        let operands = operands.into_iter().map(|operand| if is_signed { operand.signed(ty) } else { operand });
        let prefix = if ty == Type::I64 { "atom" } else { "atomic" };
        Expr::call(&format!("{prefix}_{name}"), &[pointer].into_iter().chain(operands).collect_vec())
    }
}

/// A narrow integer may be held in a wider type, which a vector literal does not take.
fn exactly(value: Expr, ty: Type) -> Expr {
    if ty.bits() < 32 { value.cast(type_name(ty)) } else { value }
}

/// Appends `body` under a condition, sharing the last statement's if that is the same.
pub fn when(condition: Option<Expr>, body: Vec<Stmt>, out: &mut Vec<Stmt>) {
    match (condition, out.last_mut()) {
        (None, _) => out.extend(body),
        (Some(new), Some(Stmt::If(old, then, otherwise)))
            if new.text() == old.text() && otherwise.is_empty() && then.iter().all(is_store) =>
        {
            then.extend(body);
        }
        (Some(condition), _) => out.push(Stmt::If(condition, body, Vec::new())),
    }
}

fn is_store(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Simple(text) if text.starts_with(['*', '(']))
}
