//! Accesses, and meetings of threads.

use crosswarp_ir::{Access, AtomicOp, Collective, InstData, IntOp, Op, Order, Scope, Space, Type, Value};
use itertools::Itertools;

use super::arithmetic::integer;
use super::registers::bits_type;
use super::{Printer, SHARED_BASE};

impl Printer<'_> {
    pub(super) fn access(&self, inst: &InstData, access: Access) {
        let (guard, address) = (self.guard(inst.args[0]), self.location(inst.args[1], access.space));
        let list = |values: &[Value]| values.iter().map(|&value| self.register(value)).join(", ");
        let (results, operands) = (list(&inst.results), list(&inst.args[2..]));
        if !guard.is_empty() {
            inst.results
                .iter()
                .for_each(|&result| emit!(self, "mov.{} {}, 0", bits_type(access.ty), self.register(result)));
        }
        let order = if access.space == Space::Private { Order::Plain } else { access.order };
        if order == Order::Sequential {
            self.fence(&guard, order, access.scope);
        }
        let semantics = semantics(inst.op, order, access.scope);
        let space = match (access.space, inst.op) {
            (Space::Private, _) => ".local",
            (Space::Shared, _) => ".shared",
            (_, Op::Load(_)) if self.has_aggregates => "",
            _ if order == Order::Invariant => ".global.nc",
            _ => ".global",
        };
        let (vector, open, close) = match access.count {
            1 => (String::new(), "", ""),
            count => (format!(".v{count}"), "{", "}"),
        };
        // Rows that start off a line's boundary would otherwise reach memory in several small requests.
        let is_plain = space.starts_with(".global") && !order.communicates();
        let hint = if is_plain && self.strides.fills_line(inst.args[1], access.bytes()) { ".L2::128B" } else { "" };
        let bits = access.ty.bits();
        match inst.op {
            Op::Atomic(op, _) => {
                emit!(
                    self,
                    "{guard}atom{semantics}{space}.{}{bits} {results}, {address}, {operands}",
                    atomic(op, access.ty)
                );
            }
            Op::Load(_) => {
                emit!(self, "{guard}ld{semantics}{space}{hint}{vector}.b{bits} {open}{results}{close}, {address}")
            }
            _ => emit!(self, "{guard}st{semantics}{space}{vector}.b{bits} {address}, {open}{operands}{close}"),
        }
    }

    fn location(&self, address: Value, space: Space) -> String {
        let sum = self.function.producer(address).filter(|inst| inst.op == Op::Int(IntOp::Add));
        let displaced = sum.and_then(|sum| {
            let offset = self.ty(address).signed(self.constant(sum.args[1])?);
            // The hardware adds more bits than a 32-bit address has, so the sum must not depend on wrapping.
            (space == Space::Global && i32::try_from(offset).is_ok()).then_some((sum.args[0], offset))
        });
        match displaced {
            Some((base, offset)) => format!("[{}+{offset}]", self.register(base)),
            None if space == Space::Shared => {
                let register = self.registers.fresh(Type::I32);
                emit!(self, "add.s32 {register}, {SHARED_BASE}, {}", self.bits(address));
                format!("[{register}]")
            }
            None => format!("[{}]", self.register(address)),
        }
    }

    pub(super) fn fence(&self, guard: &str, order: Order, scope: Scope) {
        emit!(self, "{guard}fence.{}.{}", if order == Order::Sequential { "sc" } else { "acq_rel" }, scope_name(scope));
    }

    pub(super) fn named_barrier(&self, inst: &InstData, wait: bool) {
        let (id, threads, vote) = (self.bits(inst.args[0]), inst.args[1], inst.args[2]);
        let which = if self.constant(threads) == Some(0) { id } else { format!("{id}, {}", self.bits(threads)) };
        match inst.results.first().filter(|&&count| self.uses.any.contains(count) || self.constant(vote) != Some(0)) {
            Some(&count) => {
                emit!(self, "barrier.red.popc.u32 {}, {which}, {}", self.register(count), self.register(vote))
            }
            None => emit!(self, "barrier.{} {which}", if wait { "sync" } else { "arrive" }),
        }
    }

    pub(super) fn collective(&self, inst: &InstData, collective: Collective) {
        let members = self.resized(inst.args[0], Type::I32);
        let (Some(&result), Some(&operand)) = (inst.results.first(), inst.args.get(1)) else {
            return emit!(self, "bar.warp.sync {members}");
        };
        let (d, x) = (self.register(result), self.register(operand));
        let name = match collective {
            Collective::Shuffle => {
                return emit!(self, "shfl.sync.idx.b32 {d}, {x}, {}, 31, {members}", self.bits(inst.args[2]));
            }
            Collective::Reduce(op) => return emit!(self, "redux.sync.{} {d}, {x}, {members}", integer(op, Type::I32)),
            Collective::Match => format!("match.any.sync.{}", bits_type(self.ty(operand))),
            Collective::Ballot | Collective::Sync => "vote.sync.ballot.b32".to_owned(),
        };
        let lanes = self.registers.fresh(Type::I32);
        emit!(self, "{name} {lanes}, {x}, {members}");
        emit!(self, "cvt.u64.u32 {d}, {lanes}");
    }
}

fn semantics(op: Op, order: Order, scope: Scope) -> String {
    let is_atomic = matches!(op, Op::Atomic(..));
    let acquires =
        !matches!(op, Op::Store(_)) && matches!(order, Order::Acquire | Order::AcquireRelease | Order::Sequential);
    let releases =
        !matches!(op, Op::Load(_)) && matches!(order, Order::Release | Order::AcquireRelease | Order::Sequential);
    let name = match (order, acquires, releases) {
        (Order::Invariant | Order::Plain, ..) if !is_atomic => return String::new(),
        (Order::Volatile, ..) if !is_atomic => return ".volatile".to_owned(),
        (_, false, false) => "relaxed",
        (_, true, false) => "acquire",
        (_, false, true) => "release",
        (_, true, true) => "acq_rel",
    };
    format!(".{name}.{}", scope_name(scope))
}

fn scope_name(scope: Scope) -> &'static str {
    if scope == Scope::Device { "gpu" } else { "cta" }
}

/// The operation, and its type less the width.
fn atomic(op: AtomicOp, ty: Type) -> &'static str {
    match op {
        AtomicOp::Exchange => "exch.b",
        AtomicOp::CompareExchange => "cas.b",
        AtomicOp::Add => "add.u",
        AtomicOp::And => "and.b",
        AtomicOp::Or => "or.b",
        AtomicOp::Xor => "xor.b",
        AtomicOp::MinS => "min.s",
        AtomicOp::MinU => "min.u",
        AtomicOp::MaxS => "max.s",
        AtomicOp::MaxU => "max.u",
        AtomicOp::Increment => "inc.u",
        AtomicOp::Decrement => "dec.u",
        AtomicOp::FloatAdd if ty == Type::F16 => "add.noftz.f",
        AtomicOp::FloatAdd | AtomicOp::FloatAddFlush => "add.f",
        AtomicOp::FloatMin | AtomicOp::FloatMax => unreachable!("{op} is lowered"),
    }
}
