//! Tensor maps, and the routines that copy a box of a tensor through one.

mod map;

use crosswarp_ir::{Access, AtomicOp, Builder, Func, IntOp, Module, Space, Trap, Type, Value, Values, Var};
use itertools::Itertools;

pub use self::map::{ELEMENTS, Field, TensorMap};
use crate::instructions::{chunk, copy_loop, helper, operation, reduce_loop, swizzle, to_nearest_tf32};
use crate::types::Ty;

pub(crate) const REDUCTIONS: [&str; 8] = ["add", "min", "max", "inc", "dec", "and", "or", "xor"];
/// Each 16 bits of an element outside the tensor, where that is to be a NaN.
pub(crate) const OUTSIDE_NAN: u32 = 0x7ff7;
const CHUNK_BYTES: u32 = 16;
const SHARED_ALIGN: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Load,
    Store,
    /// One of the [`REDUCTIONS`].
    Reduce(&'static str),
}

/// A function that takes the box's shared address, the map's generic one, the coordinates, and for an im2col load the
/// offsets. It gives the bytes of the box.
pub(crate) fn routine(module: &mut Module, transfer: Transfer, rank: usize, is_im2col: bool) -> Func {
    let name = format!("%tensor.{transfer:?}.{rank}d{}", if is_im2col { ".im2col" } else { "" });
    let numbers = rank + if is_im2col && transfer == Transfer::Load { rank - 2 } else { 0 };
    let params = [vec![Type::I32, Type::I64], vec![Type::I32; numbers]].concat();
    helper(module, name, &params, &[Type::I32], |b, params| {
        let (coordinates, offsets) = params[2..].split_at(rank);
        let mut copier = Copier { b, map: params[1], transfer, is_im2col, rank, slice_bytes: b.number(Type::I32, 0) };
        if rank >= 3 {
            copier.slice_bytes = b.mul(copier.field(Field::InterleaveLayout, 0), CHUNK_BYTES);
        }
        vec![copier.copy_box(params[0], coordinates, offsets)]
    })
}

struct Copier<'a, 'f> {
    b: &'a Builder<'f>,
    map: Value,
    transfer: Transfer,
    is_im2col: bool,
    rank: usize,
    /// 0 unless the tensor is interleaved. A row of its box is then one slice of channels.
    slice_bytes: Value,
}

/// A dimension after the first. Together they count through the rows of a box as an odometer does.
struct Wheel {
    position: Var,
    step: Value,
    /// It goes back to `first` when it reaches `end`, and the next one turns.
    first: Value,
    end: Value,
    /// From the position to the coordinate.
    offset: Value,
    size: Value,
    stride: Value,
}

impl Copier<'_, '_> {
    /// Numbers are `i32`, and addresses `i64`.
    fn field(&self, field: Field, index: usize) -> Value {
        let (b, ty) = (self.b, field.ty());
        let value = b.load(Access::new(Space::Global, ty), true, b.add(self.map, field.offset(index) as u32))[0];
        let is_signed = matches!(field, Field::LowerCorner | Field::UpperCorner);
        if is_signed { b.resize_s(value, Type::I32) } else { b.resize_u(value, ty.max(Type::I32)) }
    }

    /// Counts dimensions from the channels on. An interleaved tensor has those last but one.
    fn along(&self, dimension: usize, of: impl Fn(usize) -> Value) -> Value {
        if self.rank < 3 || dimension + 1 == self.rank {
            return of(dimension);
        }
        let interleaved = dimension.checked_sub(1).unwrap_or(self.rank - 2);
        self.b.select(self.b.eq(self.slice_bytes, 0), of(dimension), of(interleaved))
    }

    fn size(&self, dimension: usize) -> Value {
        let (b, size) = (self.b, self.along(dimension, |it| self.field(Field::GlobalDim, it)));
        b.add(b.resize_u(b.sub(size, 1), Type::I64), 1)
    }

    fn stride(&self, dimension: usize, element_bytes: Value) -> Value {
        let first = || self.b.resize_u(self.b.max_u(element_bytes, self.slice_bytes), Type::I64);
        self.along(dimension, |it| it.checked_sub(1).map_or_else(first, |it| self.field(Field::GlobalStride, it)))
    }

    fn is_element(&self, element: Value, is_wanted: impl Fn(&str) -> bool) -> Value {
        let codes = ELEMENTS.iter().positions(|(name, _)| is_wanted(name)).fold(0_u32, |codes, code| codes | 1 << code);
        self.b.ne(self.b.and(self.b.shr_u(self.b.number(Type::I32, codes), element), 1), 0)
    }

    fn wheel(&self, dimension: usize, coordinates: &[Value], offsets: &[Value], element_bytes: Value) -> Wheel {
        let (b, start, position) = (self.b, self.along(dimension, |it| coordinates[it]), self.b.add_var(Type::I32));
        let (size, number) = (self.size(dimension), |number: i32| b.number(Type::I32, number));
        let step = b.max_u(self.along(dimension, |it| self.field(Field::ElementStride, it)), 1);
        let (step, first, end) = match self.is_im2col {
            false => (step, start, b.add(start, self.along(dimension, |it| self.field(Field::BoxDim, it)))),
            true if dimension + 1 == coordinates.len() => (step, start, number(i32::MAX)),
            true => {
                let [lower, upper] = [Field::LowerCorner, Field::UpperCorner].map(|it| self.field(it, dimension - 1));
                (step, lower, b.add(b.resize_u(size, Type::I32), upper))
            }
        };
        b.set(position, start);
        let offset = offsets.get(dimension - 1).copied().unwrap_or(number(0));
        Wheel { position, step, first, end, offset, size, stride: self.stride(dimension, element_bytes) }
    }

    fn copy_box(&self, shared: Value, coordinates: &[Value], offsets: &[Value]) -> Value {
        let (b, element, width) = (self.b, self.field(Field::Element, 0), self.field(Field::SwizzleMode, 0));
        let (wide, number) = (|value| b.resize_s(value, Type::I64), |number: u32| b.number(Type::I32, number));
        let sizes = ELEMENTS.iter().rfold(0, |sizes, (_, bytes)| sizes << 2 | bytes.ilog2());
        let element_bytes = b.shl(number(1), b.and(b.shr_u(number(sizes), b.shl(element, 1)), 3));
        let (is_plain, channel) = (b.eq(self.slice_bytes, 0), wide(self.along(0, |it| coordinates[it])));
        let row_bytes = b.select(is_plain, b.mul(self.field(Field::BoxDim, 0), element_bytes), self.slice_bytes);
        let (base, channel_bytes) = (self.field(Field::GlobalAddress, 0), self.stride(0, element_bytes));
        let (row_start, row_end) = (b.mul(channel, channel_bytes), b.mul(self.size(0), channel_bytes));
        b.trap(Trap::Misaligned, b.ne(b.and(shared, SHARED_ALIGN - 1), 0), b.to_generic(Space::Shared, shared));
        b.trap(Trap::Misaligned, b.ne(b.and(row_start, CHUNK_BYTES - 1), 0), b.add(base, row_start));

        let wheels = (1..coordinates.len())
            .map(|dimension| self.wheel(dimension, coordinates, offsets, element_bytes))
            .collect_vec();
        let turns =
            |wheel: &Wheel| b.int(IntOp::DivU, b.add(b.sub(wheel.end, wheel.first), b.sub(wheel.step, 1)), wheel.step);
        let rows = if self.is_im2col {
            self.field(Field::BoxDim, 1)
        } else {
            wheels.iter().map(turns).fold(number(1), |a, c| b.mul(a, c))
        };
        let pitch = b.select(is_plain, b.max_u(row_bytes, b.shl(number(CHUNK_BYTES), width)), row_bytes);
        let last_row = wheels.iter().fold(base, |start, wheel| b.add(start, b.mul(b.sub(wheel.size, 1), wheel.stride)));
        let outside = b.mul(self.field(Field::FillMode, 0), OUTSIDE_NAN << 16 | OUTSIDE_NAN);
        let is_tf32 = self.is_element(element, |name| name.starts_with("tf32"));

        b.count(number(0), rows, 1, |row| {
            let (mut start, mut is_inside, mut turns) = (base, b.number(Type::I1, true), b.number(Type::I1, true));
            for wheel in &wheels {
                let (position, next) = (b.get(wheel.position), b.add(b.get(wheel.position), wheel.step));
                let (coordinate, wraps) = (wide(b.add(position, wheel.offset)), b.ge_s(next, wheel.end));
                (start, is_inside) =
                    (b.add(start, b.mul(coordinate, wheel.stride)), b.and(is_inside, b.lt_u(coordinate, wheel.size)));
                b.set(wheel.position, b.select(turns, b.select(wraps, wheel.first, next), position));
                turns = b.and(turns, wraps);
            }
            // The hardware writes the last chunk of a row whole. We do too, except past the end of the tensor.
            let is_padded = b.and(b.ne(start, last_row), self.transfer != Transfer::Load);
            let end = b.select(is_padded, b.and(b.add(row_end, CHUNK_BYTES - 1), -i64::from(CHUNK_BYTES)), row_end);
            let (end, in_shared) = (b.select(is_inside, end, 0), b.add(shared, b.mul(row, pitch)));
            let each_chunk = |copy: &dyn Fn(Value, Value)| {
                b.count(number(0), row_bytes, CHUNK_BYTES, |done| {
                    copy(b.add(row_start, wide(done)), swizzle(b, b.add(in_shared, done), width, number(0)));
                });
            };
            // Most rows lie inside the tensor, and get loops of their own that test nothing.
            let fits = b.and(b.lt_u(row_start, end), b.le_u(b.add(row_start, wide(row_bytes)), end));
            let is_whole = b.and(b.and(fits, b.eq(b.and(row_bytes, CHUNK_BYTES - 1), 0)), !self.reduces());
            let rounds = b.and(is_tf32, self.transfer == Transfer::Load);
            b.when(b.and(is_whole, b.not(rounds)), || {
                each_chunk(&|at, shared| self.copy_whole(shared, b.add(start, at)))
            });
            b.when(b.and(is_whole, rounds), || {
                each_chunk(&|at, shared| {
                    let words = b.load(chunk(Space::Global, CHUNK_BYTES as u8), true, b.add(start, at));
                    let rounded: Values = words.into_iter().map(|word| to_nearest_tf32(b, word)).collect();
                    b.store(chunk(Space::Shared, CHUNK_BYTES as u8), true, shared, &rounded);
                });
            });
            b.when(b.not(is_whole), || {
                each_chunk(&|at, shared| {
                    let inside =
                        b.select(b.lt_u(at, end), b.resize_u(b.min_u(b.sub(end, at), CHUNK_BYTES), Type::I32), 0);
                    self.copy_chunk(shared, b.add(start, at), inside, [element, outside, is_tf32]);
                });
            });
        });
        b.mul(rows, row_bytes)
    }

    fn reduces(&self) -> bool {
        matches!(self.transfer, Transfer::Reduce(_))
    }

    /// The target and the source.
    fn places(&self, shared: Value, global: Value) -> [(Space, Value); 2] {
        let [shared, global] = [(Space::Shared, shared), (Space::Global, global)];
        if self.transfer == Transfer::Load { [shared, global] } else { [global, shared] }
    }

    fn copy_whole(&self, shared: Value, global: Value) {
        let [to, from] = self.places(shared, global);
        let pair = |space| Access { ty: Type::I64, count: 2, ..chunk(space, CHUNK_BYTES as u8) };
        self.b.store(pair(to.0), true, to.1, &self.b.load(pair(from.0), true, from.1));
    }

    /// The first so many bytes are `inside` the tensor.
    fn copy_chunk(&self, shared: Value, global: Value, inside: Value, [element, outside, is_tf32]: [Value; 3]) {
        let (b, [to, from]) = (self.b, self.places(shared, global));
        if let Transfer::Reduce(name) = self.transfer {
            return self.reduce_chunk(name, to, from, inside, element);
        }
        let (words, is_whole) = (chunk(Space::Shared, CHUNK_BYTES as u8), b.eq(inside, CHUNK_BYTES));
        b.when(is_whole, || self.copy_whole(shared, global));
        b.when(b.not(is_whole), || {
            if self.transfer == Transfer::Load {
                b.store(words, true, shared, &[outside; 4]);
            }
            copy_loop(b, to, from, inside, 1);
        });
        if self.transfer == Transfer::Load {
            b.when(is_tf32, || {
                let round = |(index, word): (u32, Value)| {
                    b.select(b.lt_u(b.number(Type::I32, 4 * index), inside), to_nearest_tf32(b, word), word)
                };
                b.store(words, true, shared, &(0..).zip(b.load(words, true, shared)).map(round).collect::<Values>());
            });
        }
    }

    fn reduce_chunk(&self, name: &str, to: (Space, Value), from: (Space, Value), bytes: Value, element: Value) {
        let reduction = |element: &str| {
            let ty: Ty = element
                .trim_start_matches('t')
                .trim_end_matches(".ftz")
                .parse()
                .ok()
                .filter(|ty: &Ty| ty.bytes() > 1)?;
            let op = operation(name, ty)?;
            Some((
                if op == AtomicOp::FloatAdd && element.ends_with(".ftz") { AtomicOp::FloatAddFlush } else { op },
                ty.element(),
            ))
        };
        let b = self.b;
        b.trap(Trap::Abort, self.is_element(element, |it| reduction(it).is_none()), 0);
        for (op, ty) in ELEMENTS.iter().filter_map(|(element, _)| reduction(element)).unique() {
            b.when(self.is_element(element, |it| reduction(it) == Some((op, ty))), || {
                reduce_loop(b, op, ty, to, from, bytes)
            });
        }
    }
}
