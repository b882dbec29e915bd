//! Copying and filling memory.
//!
//! A short transfer is written out in the cells of the type that it probably moves, so that the passes can keep that
//! value in registers. Any other is a loop.

use crosswarp_ir::{Builder, Type, Value, Values};

use super::Lowering;
use super::memory::{Cell, Location, cover};
use crate::types::{Ty, container};

/// The most bytes, and the most cells, that are moved with no loop.
const UNROLLED_BYTES: u64 = 512;
const UNROLLED_CELLS: usize = 128;

impl Lowering<'_, '_> {
    /// Copies between ranges that are the same or apart. `bytes` is an `i64`.
    pub(super) fn copy(&self, to: Location, from: Location, bytes: Value, hint: Option<Ty>) {
        let b = self.b;
        match self.unrolled(bytes, to.align.min(from.align), hint) {
            Some(cells) => to.write(b, &cells, &from.read(b, &cells)),
            None => each_cell(b, bytes, to.align.min(from.align), |offset, ty| copy_cell(b, to, from, offset, ty)),
        }
    }

    /// Copies between ranges that may overlap.
    pub(super) fn copy_overlapping(&self, to: Location, from: Location, bytes: Value, hint: Option<Ty>) {
        let b = self.b;
        if self.unrolled(bytes, to.align.min(from.align), hint).is_some() {
            return self.copy(to, from, bytes, hint);
        }
        let downwards = b.gt_u(b.to_generic(to.space, to.address), b.to_generic(from.space, from.address));
        each_cell(b, bytes, to.align.min(from.align), |offset, ty| {
            let mirrored = b.sub(b.sub(bytes, ty.bytes()), offset);
            // Mirrored cells are aligned only if the length is.
            let whole = b.bits_of(bytes).is_some_and(|bytes| bytes % u64::from(ty.bytes()) == 0);
            let [to, from] = [to, from].map(|place| Location { align: if whole { place.align } else { 1 }, ..place });
            copy_cell(b, to, from, b.select(downwards, mirrored, offset), ty);
        });
    }

    pub(super) fn fill(&self, to: Location, byte: Value, bytes: Value, hint: Option<Ty>) {
        let b = self.b;
        let repeated = |ty: Type| b.bitcast(b.mul(b.resize_u(byte, ty.as_int()), u64::MAX / 0xff), ty);
        match self.unrolled(bytes, to.align, hint) {
            Some(cells) => to.write(b, &cells, &cells.iter().map(|&(_, ty)| repeated(ty)).collect::<Values>()),
            None => each_cell(b, bytes, to.align, |offset, ty| {
                to.advanced(b, offset, ty.bytes().into()).write(b, &[(0, ty)], &[repeated(ty)]);
            }),
        }
    }

    /// Cells for every byte of a short transfer, padding included.
    fn unrolled(&self, bytes: Value, align: u32, hint: Option<Ty>) -> Option<Vec<Cell>> {
        let bytes = self.b.bits_of(bytes).filter(|&bytes| bytes <= UNROLLED_BYTES)?;
        let small = hint.filter(|&ty| self.layout(ty).is_ok_and(|layout| layout.size <= UNROLLED_BYTES));
        let typed = small.and_then(|ty| self.cells(ty).ok()).unwrap_or_default();
        let (mut cells, mut end) = (Vec::new(), 0);
        for (offset, ty) in typed.into_iter().take_while(|&(offset, ty)| offset + u64::from(ty.bytes()) <= bytes) {
            cells.extend(cover(end, offset, align.min(4)).chain([(offset, ty)]));
            end = offset + u64::from(ty.bytes());
        }
        cells.extend(cover(end, bytes, 4));
        (cells.len() <= UNROLLED_CELLS).then_some(cells)
    }
}

fn copy_cell(b: &Builder<'_>, to: Location, from: Location, offset: Value, ty: Type) {
    let [to, from] = [to, from].map(|place| place.advanced(b, offset, ty.bytes().into()));
    to.write(b, &[(0, ty)], &from.read(b, &[(0, ty)]));
}

/// Loops over the aligned words of a range, and then over the bytes that remain.
fn each_cell(b: &Builder<'_>, bytes: Value, align: u32, body: impl Fn(Value, Type)) {
    let word = container(align.min(4) * 8);
    let words_end = b.and(bytes, -i64::from(word.bytes()));
    b.count(b.number(Type::I64, 0), words_end, word.bytes(), |offset| body(offset, word));
    if word != Type::I8 && words_end != bytes {
        b.count(words_end, bytes, 1, |offset| body(offset, Type::I8));
    }
}
