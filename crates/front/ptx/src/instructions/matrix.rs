//! Tensor-core products. Each lane fetches the lines that it needs by shuffles.

use crosswarp_ir::{Convert, FloatMode, FloatOp, IntOp, Rounding, Type, UnaryOp, Value, Values};
use rustc_hash::FxHashMap;

use super::Guard::Branch;
use super::Row;
use super::float::ROUNDINGS;
use super::fragment::{Element, Fragment, Role, Shape, gather_warp, holder};
use super::integer::sum;
use super::matrix_memory::{self, Direction, by_rows, opaque_length, synchronizes};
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
    ("ldmatrix", Branch, |i| matrix_memory::tiles(i, Direction::Load)),
    ("stmatrix", Branch, |i| matrix_memory::tiles(i, Direction::Store)),
    ("movmatrix", Branch, matrix_memory::transpose),
];

fn mma(i: &Instr<'_, '_>) -> Outcome {
    i.ensure((by_rows(i)?, by_rows(i)?) == (true, false))?;
    let types = [(); 4].map(|()| i.take(Element::named));
    let [Some(d), Some(a), Some(b), Some(c)] = types else { return Err(i.unknown_form()) };
    multiply(i, [d, a, b, c], Fragment::registers)
}

fn wmma(i: &Instr<'_, '_>) -> Outcome {
    // A fragment is the same however its matrix lay in memory.
    let _ = (by_rows(i)?, by_rows(i)?);
    match [(); 4].map(|()| i.take(Element::named)) {
        [Some(d), Some(a), Some(b), Some(c)] => multiply(i, [d, a, b, c], opaque_length),
        [Some(d), Some(c), None, None] => multiply(i, [d, Element::F16, Element::F16, c], opaque_length),
        _ => Err(i.unknown_form()),
    }
}

/// `d = a * b + c`, where `length` tells how many registers an operand lists.
fn multiply(i: &Instr<'_, '_>, types: [Element; 4], length: fn(Fragment) -> usize) -> Outcome {
    synchronizes(i)?;
    let shape = i.take(Shape::named).ok_or_else(|| i.unknown_form())?;
    let fragment = |role, element| Fragment::new(role, shape, element).ok_or_else(|| i.unknown_form());
    let (d, c) = (fragment(Role::Accumulator, types[0])?, fragment(Role::Accumulator, types[3])?);
    let (a, b) = (fragment(Role::A, types[1])?, fragment(Role::B, types[2])?);
    i.ensure([a, b].iter().all(|&it| it.registers() <= length(it)))?;
    let arithmetic = Arithmetic::new(i, types)?;
    let [d_operand, a_operand, b_operand, c_operand] = i.operands()?;
    let read = |operand, it: Fragment| i.read_vector(operand, it.element.register(), length(it));
    let (a_registers, b_registers, c_registers) = (read(a_operand, a)?, read(b_operand, b)?, read(c_operand, c)?);
    let factors = ((a, a_registers), (b, b_registers));
    let ((a, a_registers), (b, b_registers)) = if shape.is_transposed() { (factors.1, factors.0) } else { factors };

    let (line, run) = gather_warp(i);
    let rows = fetch_lines(i, a, &a_registers, line);
    let columns = [0, 1].map(|index| fetch_lines(i, b, &b_registers, i.b.add(i.b.shl(run, 1), index)));
    let addends = c_registers.into_iter().flat_map(|register| c.element.unpack(i, register));
    let places =
        c.tiles().into_iter().flat_map(|(row, column)| columns.iter().map(move |lines| (row, &lines[&column])));
    let sums = places.zip(addends).map(|((row, column), addend)| arithmetic.dot(i, &rows[&row], column, addend));
    let sums: Values = sums.collect();
    if d.element != Element::F16 {
        return i.write_vector(d_operand, &sums, Ty::B32);
    }
    let halves: Values = sums.iter().map(|&x| i.b.convert(Convert::Float(Rounding::Nearest), x, Type::F16)).collect();
    i.write_vector(d_operand, &halves.chunks(2).map(|pair| i.join(pair)).collect::<Values>(), Ty::B32)
}

/// All elements of the line that lies `line` into a tile, by the first line of the tile.
fn fetch_lines(i: &Instr<'_, '_>, fragment: Fragment, registers: &[Value], line: Value) -> FxHashMap<u32, Vec<Value>> {
    let holders = [0, 1, 2, 3].map(|run| holder(i.b, line, run));
    let mut lines = FxHashMap::<u32, Vec<Value>>::default();
    for ((first_line, _), &register) in fragment.tiles().into_iter().zip(registers) {
        let elements = holders.iter().flat_map(|&lane| fragment.element.unpack(i, i.b.shuffle(register, lane)));
        lines.entry(first_line).or_default().extend(elements);
    }
    lines
}

#[derive(Clone, Copy)]
enum Arithmetic {
    Single,
    Double(Rounding),
    Integer {
        saturates: bool,
    },
    /// Counts the ones after this operation.
    Bits(IntOp),
}

impl Arithmetic {
    fn new(i: &Instr<'_, '_>, types @ [d, a, b, c]: [Element; 4]) -> Outcome<Self> {
        let accumulates = |element| matches!(element, Element::F16 | Element::F32 | Element::F64 | Element::S32);
        let agree = a.bits() == b.bits() && types.iter().all(|element| element.sum_type() == a.sum_type());
        i.ensure(agree && accumulates(c) && accumulates(d))?;
        Ok(match a.sum_type() {
            Type::F32 => Self::Single,
            Type::F64 => Self::Double(i.option(ROUNDINGS).unwrap_or_default()),
            _ if a.bits() > 1 => Self::Integer { saturates: i.flag("satfinite") },
            _ => i.require("popc").and(i.choice(&[("xor", IntOp::Xor), ("and", IntOp::And)])).map(Self::Bits)?,
        })
    }

    fn dot(self, i: &Instr<'_, '_>, row: &[Value], column: &[Value], addend: Value) -> Value {
        let b = i.b;
        let pairs = row.iter().copied().zip(column.iter().copied());
        match self {
            // The hardware sums the products in a wide register. Adding the accumulator last comes closest.
            Self::Single => {
                b.fadd(pairs.skip(1).fold(b.fmul(row[0], column[0]), |total, (x, y)| b.fma(x, y, total)), addend)
            }
            Self::Double(rounding) => {
                let mode = FloatMode::rounded(rounding);
                pairs.fold(addend, |total, (x, y)| b.float(FloatOp::Fma, mode, &[x, y, total]))
            }
            Self::Integer { saturates } => {
                let products = pairs.skip(1).fold(b.mul(row[0], column[0]), |total, (x, y)| b.add(total, b.mul(x, y)));
                sum(b, IntOp::Add, saturates, products, addend)
            }
            Self::Bits(op) => {
                pairs.fold(addend, |total, (x, y)| b.add(total, b.unary(UnaryOp::CountOnes, b.int(op, x, y))))
            }
        }
    }
}
