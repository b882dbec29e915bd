//! Tensor-core instructions, and asynchronous copies.

use crosswarp_analysis::Forwarded;
use crosswarp_ir::{Format, InstData, Mark, MemoryOperands, OrBug, Product, Space, Summation, Type, Value};
use itertools::Itertools;

use super::arithmetic::rounding;
use super::{Printer, SHARED_BASE};
use crate::lower::native_shape;

impl Printer<'_> {
    fn list(&self, values: impl IntoIterator<Item = Value>) -> String {
        format!("{{{}}}", values.into_iter().map(|value| self.register(value)).join(", "))
    }

    fn loaded(&self, source: Forwarded) -> MemoryOperands<'_> {
        self.function.insts[source.load].memory().or_bug("a load is an access")
    }

    pub(super) fn product(&self, inst: &InstData, product: Product, predicate: Value, operands: &[Value]) {
        let ((m, k), operands) = (native_shape(product).or_bug("the product was not lowered"), product.split(operands));
        let (rows, depth) = (usize::from(product.rows), usize::from(product.depth));
        // PTX lists the tiles of the left factor column by column.
        let left =
            self.list((0..depth).cartesian_product(0..rows).map(|(along, down)| operands.left[down * depth + along]));
        let [right, old, new] =
            [operands.right, operands.sums, &inst.results].map(|values| self.list(values.iter().copied()));
        let sum =
            if product.left.sum_type() == Type::I32 { "s32".to_owned() } else { product.left.sum_type().to_string() };
        let (before, after) = match (product.summation, product.left) {
            (Summation::Saturating, _) => (".satfinite".to_owned(), ""),
            (Summation::Rounded(mode), _) => (format!(".{}", rounding(mode)), ""),
            (Summation::Xor, _) => (String::new(), ".xor.popc"),
            (Summation::Plain, Format::B1) => (String::new(), ".and.popc"),
            (Summation::Plain, _) => (String::new(), ""),
        };
        let (guard, types) = (self.guard(predicate), format!("{sum}.{}.{}.{sum}", product.left, product.right));
        emit!(self, "{guard}mma.sync.aligned.m{m}n8k{k}.row.col{before}.{types}{after} {new}, {left}, {right}, {old}");
    }

    pub(super) fn tiles(&self, inst: &InstData, transposed: bool, predicate: Value, source: Forwarded) {
        let (load, address) = (self.loaded(source), self.registers.fresh(Type::I32));
        let count = inst
            .results
            .iter()
            .rposition(|&tile| self.used.contains(tile))
            .map_or(1, |last| (last + 1).next_power_of_two());
        // Every lane's address must be valid.
        emit!(self, "mov.b32 {address}, {SHARED_BASE}");
        emit!(self, "{}add.s32 {address}, {SHARED_BASE}, {}", self.guard(load.predicate), self.bits(load.address));
        let (guard, tiles) = (self.guard(predicate), self.list(inst.results[..count].iter().copied()));
        let transposition = if transposed { ".trans" } else { "" };
        emit!(self, "{guard}ldmatrix.sync.aligned.m8n8.x{count}{transposition}.shared.b16 {tiles}, [{address}]");
    }

    pub(super) fn copy_async(&self, store: MemoryOperands<'_>, source: Forwarded) {
        let (load, bytes, read) = (self.loaded(source), store.access.bytes(), self.registers.fresh(Type::I32));
        emit!(self, "mov.b32 {read}, {bytes}");
        for condition in source.condition.into_iter().chain([load.predicate]).unique() {
            emit!(self, "selp.b32 {read}, {read}, 0, {}", self.register(condition));
        }
        let (to, from) = (self.location(store.address, Space::Shared), self.location(load.address, Space::Global));
        let level = if bytes == 16 { "cg" } else { "ca" };
        emit!(self, "{}cp.async.{level}.shared.global {to}, {from}, {bytes}, {read}", self.guard(store.predicate));
    }

    pub(super) fn mark(&self, mark: Mark, args: &[Value]) {
        match (mark, args) {
            // Waiting for more than is asked is always right.
            (Mark::AwaitQueue, &[_, pending]) => {
                emit!(self, "cp.async.wait_group {}", self.constant(pending).unwrap_or(0))
            }
            _ => emit!(self, "cp.async.commit_group"),
        }
    }
}
