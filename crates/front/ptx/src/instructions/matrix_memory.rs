//! Moving matrices between memory and a warp's registers.

use crosswarp_ir::{Access, Space, Type, Value, Values};

use super::fragment::{Element, Fragment, Role, Shape, gather_warp, holder};
use super::memory::space;
use crate::error::Outcome;
use crate::lower::Instr;
use crate::syntax::Operand;
use crate::types::Ty;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

impl Direction {
    /// The registers and the address, in that order.
    fn sort<'a>(self, [first, second]: &'a [Operand<'a>; 2]) -> [&'a Operand<'a>; 2] {
        if self == Self::Load { [first, second] } else { [second, first] }
    }
}

pub fn synchronizes(i: &Instr<'_, '_>) -> Outcome {
    // Early versions of PTX leave it out.
    i.flag("aligned");
    i.require("sync")
}

pub fn by_rows(i: &Instr<'_, '_>) -> Outcome<bool> {
    i.choice(&[("row", true), ("col", false)])
}

/// How many registers `wmma` has for a fragment. Those of `f16` factors repeat to make eight.
pub fn opaque_length(fragment: Fragment) -> usize {
    if fragment.role != Role::Accumulator && fragment.element == Element::F16 { 8 } else { fragment.registers() }
}

/// Moves pieces of `ty` between `addresses` and registers, of which the operand lists `length`.
fn transfer(
    i: &Instr<'_, '_>,
    direction: Direction,
    (registers, length): (&Operand<'_>, usize),
    access: Access,
    addresses: &[Value],
) -> Outcome {
    let (b, register) = (i.b, if access.ty == Type::I64 { Type::I64 } else { Type::I32 });
    if direction == Direction::Store {
        let pieces = i.read_vector(registers, register, length)?.into_iter().flat_map(|x| i.split(x, access.ty));
        addresses.iter().zip(pieces).for_each(|(&address, piece)| b.store(access, true, address, &[piece]));
        return Ok(());
    }
    let pieces: Values = addresses.iter().map(|&address| b.load(access, true, address)[0]).collect();
    let loaded: Values =
        pieces.chunks((register.bits() / access.ty.bits()) as usize).map(|part| i.join(part)).collect();
    i.write_vector(registers, &loaded.iter().copied().cycle().take(length).collect::<Values>(), Ty::B32)
}

/// `wmma.load` and `wmma.store`.
pub fn fragment(i: &Instr<'_, '_>, role: Role, direction: Direction) -> Outcome {
    synchronizes(i)?;
    let (b, space, shape) = (i.b, space(i), i.take(Shape::named).ok_or_else(|| i.unknown_form())?);
    let lines_are_columns = role == Role::B || (role == Role::Accumulator && shape.is_transposed());
    let lines_are_contiguous = by_rows(i)? != lines_are_columns;
    let fragment = i.take(Element::named).and_then(|element| Fragment::new(role, shape, element));
    let fragment = fragment.filter(|it| it.registers() <= opaque_length(*it)).ok_or_else(|| i.unknown_form())?;
    let bits = fragment.element.bits();
    let piece = if lines_are_contiguous { Some(fragment.element.register()) } else { Type::int(bits) };
    let piece = piece.filter(|&piece| piece != Type::I1).ok_or_else(|| i.unknown_form())?;
    let (operands, stride) = i.operands_or_one_more()?;
    let [registers, base] = direction.sort(operands);
    let (space, base) = i.memory(base, space)?;
    let usual_stride = b.number(Type::I32, if lines_are_contiguous { fragment.length } else { fragment.lines });
    let stride = stride.map_or(Ok(usual_stride), |stride| i.read(stride, Type::I32))?;

    let (line, run) = gather_warp(i);
    let widen = |count| b.resize_u(count, b.ty(base));
    let bytes = |elements| if bits < 8 { b.shr_u(elements, (8 / bits).ilog2()) } else { b.mul(elements, bits / 8) };
    let mut addresses = Vec::new();
    for (first_line, start) in fragment.tiles() {
        for index in (0..fragment.run()).step_by((piece.bits() / bits) as usize) {
            let (line, at) = (b.add(line, first_line), b.add(b.mul(run, fragment.run()), start + index));
            let (major, minor) = if lines_are_contiguous { (line, at) } else { (at, line) };
            addresses.push(b.add(base, bytes(b.add(b.mul(widen(major), widen(stride)), widen(minor)))));
        }
    }
    transfer(i, direction, (registers, opaque_length(fragment)), Access::new(space, piece), &addresses)
}

fn expect_tile_of_halves(i: &Instr<'_, '_>) -> Outcome {
    synchronizes(i).and(i.require("m8n8")).and(i.require("b16"))
}

/// `ldmatrix` and `stmatrix`: each lane gives the address of one row of one tile.
pub fn tiles(i: &Instr<'_, '_>, direction: Direction) -> Outcome {
    expect_tile_of_halves(i)?;
    let (b, space, transposes, count) = (i.b, space(i), i.flag("trans"), i.choice(&[("x1", 1), ("x2", 2), ("x4", 4)])?);
    let [registers, row] = direction.sort(i.operands()?);
    // A generic address must be in shared memory too.
    let row = b.resize_u(i.memory(row, space)?.1, Type::I32);
    let (line, run) = gather_warp(i);
    let address = |tile: u32, line, half| b.add(b.shuffle(row, b.add(line, 8 * tile)), b.shl(half, 1));
    let first = b.shl(run, 1);
    let (piece, places) = match transposes {
        true => (Type::I16, vec![(first, line), (b.add(first, 1), line)]),
        false => (Type::I32, vec![(line, first)]),
    };
    let addresses = (0..count).flat_map(|tile| places.iter().map(move |&(line, half)| address(tile, line, half)));
    let access = Access::new(Space::Shared, piece);
    transfer(i, direction, (registers, count as usize), access, &addresses.collect::<Values>())
}

pub fn transpose(i: &Instr<'_, '_>) -> Outcome {
    expect_tile_of_halves(i).and(i.require("trans"))?;
    let (b, [d, x]) = (i.b, i.operands()?);
    let x = i.read(x, Type::I32)?;
    let (line, run) = gather_warp(i);
    let halves = [0, 1].map(|index| {
        let pair = b.shuffle(x, holder(b, b.add(b.shl(run, 1), index), b.shr_u(line, 1)));
        b.resize_u(b.shr_u(pair, b.shl(line, 4)), Type::I16)
    });
    i.write(d, i.join(&halves))
}
