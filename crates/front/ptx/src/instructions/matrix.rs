//! The tensor-core products of one warp.

use crosswarp_ir::{Format, Layout, Matrix, Product, Rounding, Summation, Type, Value, Values};

use super::Guard::Branch;
use super::Row;
use super::float::ROUNDINGS;
use super::fragment::{Element, Fragment, LINES, Role, Shape, gather_warp};
use super::matrix_memory::{self, Direction, by_rows, opaque_length, synchronizes};
use super::{microscaling, quad_pair, sparsity, warpgroup};
use crate::error::Outcome;
use crate::lower::Instr;
use crate::types::Ty;

pub(super) const ROWS: &[Row] = &[
    ("mma", Branch, mma),
    ("wmma.mma", Branch, wmma),
    ("wmma.load.a", Branch, |i| matrix_memory::fragment(i, Role::A, Direction::Load)),
    ("wmma.load.b", Branch, |i| matrix_memory::fragment(i, Role::B, Direction::Load)),
    ("wmma.load.c", Branch, |i| matrix_memory::fragment(i, Role::Accumulator, Direction::Load)),
    ("wmma.store.d", Branch, |i| matrix_memory::fragment(i, Role::Accumulator, Direction::Store)),
    ("ldmatrix", Branch, matrix_memory::load),
    ("stmatrix", Branch, matrix_memory::store),
    ("movmatrix", Branch, matrix_memory::transpose),
    ("wgmma.mma_async", Branch, warpgroup::multiply),
    ("wgmma.fence", Branch, warpgroup::order),
    ("wgmma.commit_group", Branch, warpgroup::commit),
    ("wgmma.wait_group", Branch, warpgroup::wait),
];

fn mma(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i)?;
    let (layouts, shape) = ([by_rows(i)?, by_rows(i)?], i.take(Shape::named).ok_or_else(|| i.unknown_form())?);
    if let Some(kind) = microscaling::Kind::take(i) {
        i.ensure(layouts == [true, false])?;
        return microscaling::multiply(i, kind, shape);
    }
    let [Some(d), Some(a), Some(b), Some(c)] = [(); 4].map(|()| i.take(Element::named)) else {
        return Err(i.unknown_form());
    };
    if (shape, a, b) == (Shape(8, 8, 4), Element::F16, Element::F16) {
        return quad_pair::multiply(i, layouts, d, c);
    }
    i.ensure(layouts == [true, false])?;
    multiply(i, shape, [d, a, b, c], Fragment::registers)
}

fn wmma(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i)?;
    // A fragment is the same however its matrix lay in memory.
    let (_, _, shape) = (by_rows(i)?, by_rows(i)?, i.take(Shape::named).ok_or_else(|| i.unknown_form())?);
    match [(); 4].map(|()| i.take(Element::named)) {
        [Some(d), Some(a), Some(b), Some(c)] => multiply(i, shape, [d, a, b, c], opaque_length),
        [Some(d), Some(c), None, None] => multiply(i, shape, [d, Element::F16, Element::F16, c], opaque_length),
        _ => Err(i.unknown_form()),
    }
}

/// `d = a * b + c`, where `length` tells how many registers an operand lists.
fn multiply(i: &Instr<'_, '_>, shape: Shape, types: [Element; 4], length: fn(Fragment) -> usize) -> Outcome {
    let is_sparse = sparsity::is_named(i);
    let fragment = |role, shape, element| Fragment::new(role, shape, element).ok_or_else(|| i.unknown_form());
    let (d, c) = (fragment(Role::Accumulator, shape, types[0])?, fragment(Role::Accumulator, shape, types[3])?);
    let kept = Shape(shape.0, shape.1, if is_sparse { shape.2 / 2 } else { shape.2 });
    let (a, b) = (fragment(Role::A, kept, types[1])?, fragment(Role::B, shape, types[2])?);
    i.ensure([a, b].iter().all(|&it| it.registers() <= length(it)) && !(is_sparse && shape.0 != 16))?;
    let multiplier =
        if shape.is_transposed() { Multiplier::new(i, b, a, c, d) } else { Multiplier::new(i, a, b, c, d) }?;

    let ([d_operand, a_operand, b_operand, c_operand], rest) = i.operands_and(if is_sparse { 2 } else { 0 })?;
    let read = |operand, it: Fragment| i.read_vector(operand, it.element.register(), length(it));
    let (a_tiles, b_tiles) = (a.by_lines(&read(a_operand, a)?), b.by_lines(&read(b_operand, b)?));
    let (left, right) = if shape.is_transposed() { (b_tiles, a_tiles) } else { (a_tiles, b_tiles) };
    let sums = multiplier.sums(i, &read(c_operand, c)?);
    gather_warp(i);
    let positions =
        if let [metadata, selector] = rest { sparsity::positions(i, a, metadata, selector)? } else { Vec::new() };
    i.write_vector(d_operand, &multiplier.run(i, &[left, positions, right, sums].concat()), Ty::B32)
}

/// A product, with the way in which an instruction holds its sums.
pub struct Multiplier {
    pub product: Product,
    old: Fragment,
    new: Fragment,
}

impl Multiplier {
    /// Takes the modifiers that say how to sum. The product is sparse if the `right` factor is the longer.
    pub fn new(i: &Instr<'_, '_>, left: Fragment, right: Fragment, old: Fragment, new: Fragment) -> Outcome<Self> {
        let formats = left.element.format().zip(right.element.format()).ok_or_else(|| i.unknown_form())?;
        let summation = match formats.0 {
            Format::F64 => {
                i.option(ROUNDINGS).filter(|&it| it != Rounding::Nearest).map_or(Summation::Plain, Summation::Rounded)
            }
            Format::B1 => i.require("popc").and(i.choice(&[("xor", Summation::Xor), ("and", Summation::Plain)]))?,
            format if format.sum_type() == Type::I32 && i.flag("satfinite") => Summation::Saturating,
            _ => Summation::Plain,
        };
        let [rows, columns, depth] =
            [left.lines / LINES, right.lines / LINES, left.depth().min(255)].map(|tiles| tiles as u8);
        let product = Product {
            layout: Layout::Mma,
            rows,
            columns,
            depth,
            left: formats.0,
            right: formats.1,
            summation,
            is_sparse: left.length < right.length,
        };
        i.ensure(
            product.is_valid() && [old, new].iter().all(|it| it.element.sum_type() == Some(formats.0.sum_type())),
        )?;
        Ok(Self { product, old, new })
    }

    /// The old sums as the product takes them.
    pub fn sums(&self, i: &Instr<'_, '_>, registers: &[Value]) -> Vec<Value> {
        self.old.by_lines(&self.old.element.unpack_sums(i, registers, self.product.left.sum_type()))
    }

    /// Gives the registers of the result.
    pub fn run(&self, i: &Instr<'_, '_>, operands: &[Value]) -> Values {
        self.registers(i, &i.b.matrix(Matrix::Product(self.product), true, operands))
    }

    pub fn registers(&self, i: &Instr<'_, '_>, sums: &[Value]) -> Values {
        self.new.element.pack_sums(i, &self.new.by_registers(sums))
    }
}
