//! cuBLASLt's product and its transform.

mod algorithm;
mod descriptor;
mod epilogue;

use crosswarp_api::abi::Result;

use self::descriptor::{Descriptor, LAYOUT, MATMUL, Opaque, TRANSFORM, layout, matmul, transform};
use self::epilogue::Epilogue;
use super::array::{Op, Operand, Place, zeros};
use super::call::{Call, Pointer, Scalar, routines};
use super::layout::{Layout, Storage, Tile};
use super::number::{Number, Type, Wide, typed};
use super::product::Product;
use super::threads::work_of_elements;
use super::types::Types;
use super::{Outcome, elementwise};
use crate::library::StreamHandle;

/// An address, and the descriptor of its layout.
type Matrix = (u64, Opaque);

/// The operand, and the members of its batch.
fn operand(call: Call, name: &'static str, (address, opaque): Matrix) -> Result<(Operand, usize)> {
    let descriptor = LAYOUT.read(opaque)?;
    let [rows, columns, members] =
        call.sizes([layout::ROWS, layout::COLUMNS, layout::MEMBERS].map(|it| descriptor.integer(it)))?;
    let leading = descriptor.integer(layout::LEADING);
    let tiled =
        |tile: Tile| (Layout::new([rows, columns], Storage::Tiled { tile, step: leading }), tile.elements(rows));
    let (layout, least) = match descriptor.code(layout::ORDER) {
        0 => (Layout::dense([rows, columns], leading), rows as i128),
        1 => (Layout::dense([columns, rows], leading).transposed(), columns as i128),
        2 => tiled(Tile::Col32),
        3 => tiled(Tile::Col32Rows8),
        4 => tiled(Tile::Col32Rows32),
        order => return Err(call.invalid(format_args!("{order} is not an order"))),
    };
    if rows > 0 && columns > 0 {
        call.check_leading(name, leading, least)?;
    }
    if descriptor.integer(layout::PLANE_OFFSET) != 0 {
        return Err(call.unsupported("a complex matrix in two planes"));
    }
    let place = match descriptor.code(layout::BATCH_MODE) {
        0 => Place::Strided(address, descriptor.integer(layout::STRIDE)),
        1 => Place::Listed(address),
        mode => return Err(call.invalid(format_args!("{mode} is not a batch mode"))),
    };
    Ok((Operand::new(name, place, call.data_type(descriptor.code(layout::TYPE))?, layout), members))
}

/// An operand of a batch of so many members, after `op`.
fn input(call: Call, name: &'static str, matrix: Matrix, op: u32, members: usize) -> Result<Operand> {
    let (operand, own_members) = operand(call, name, matrix)?;
    call.require(own_members == members, "the matrices have batches of different sizes")?;
    Ok(operand.with(call.op(op)?))
}

/// An alpha or a beta.
#[derive(Clone, Copy)]
enum Factor {
    Common(Scalar),
    ByRow(Operand),
}

impl Factor {
    fn by_row<T: Number>(&self, rows: usize, member: usize) -> Outcome<Vec<T>> {
        match self {
            Self::Common(scalar) => zeros([rows, 1]).and_then(|mut values| {
                values.fill(T::narrow(scalar.get()?));
                Ok(values)
            }),
            Self::ByRow(vector) => vector.open(member)?.load_all(),
        }
    }
}

/// A product whose descriptors have been checked.
struct Matmul {
    descriptor: Descriptor,
    types: Types,
    product: Product,
    members: usize,
    epilogue: Epilogue,
}

impl Matmul {
    fn new(call: Call, descriptor: Opaque, [a, b, c, d]: [Matrix; 4]) -> Result<Self> {
        let descriptor = MATMUL.read(descriptor)?;
        // A product that has no use for C may leave out its layout.
        let c = if c.1.is_null() { (c.0, d.1) } else { c };
        let (d, members) = operand(call, "D", d)?;
        let a = input(call, "A", a, descriptor.code(matmul::OP_A), members)?;
        let b = input(call, "B", b, descriptor.code(matmul::OP_B), members)?;
        let c = input(call, "C", c, Op::None as u32, members)?;
        let ([m, n], k) = (d.layout.shape, a.layout.shape[1]);
        call.require(
            [a, b, c].map(|it| it.layout.shape) == [[m, k], [k, n], [m, n]],
            "the shapes of the matrices do not agree",
        )?;
        if descriptor.code(matmul::OP_C) != 0 || descriptor.code(matmul::FILL_MODE) != 2 {
            return Err(call.unsupported("a C that is transposed or triangular"));
        }
        let scales = [
            matmul::A_SCALE,
            matmul::B_SCALE,
            matmul::C_SCALE,
            matmul::D_SCALE,
            matmul::D_OUT_SCALE,
            matmul::AUX_SCALE,
        ];
        let others = [matmul::D_MAXIMUM, matmul::AUX_MAXIMUM, matmul::IN_COUNTERS, matmul::OUT_COUNTERS];
        if scales.into_iter().chain(others).any(|attribute| descriptor.address(attribute) != 0) {
            return Err(
                call.invalid("pointers to a matrix's scale, maximum or counters are for FP8, which is not supported")
            );
        }
        let [compute, scale] = [matmul::COMPUTE_TYPE, matmul::SCALE_TYPE].map(|it| descriptor.code(it));
        let types = types(call, [compute, scale], [a, b, c, d].map(|it| it.ty as u32))?;
        let epilogue = Epilogue::new(call, &descriptor, &d)?;
        Ok(Self { descriptor, types, product: Product { a, b, c, d }, members, epilogue })
    }

    fn factors(&self, call: Call, [alpha, beta]: [Pointer; 2]) -> Result<[Factor; 2]> {
        let (mode, scale) = (self.descriptor.code(matmul::POINTER_MODE), self.types.scale);
        let common =
            |pointer| Call { has_device_scalars: mode == 1, ..call }.scalar(pointer, scale).map(Factor::Common);
        let by_row = |name, pointer: Pointer, stride| {
            let place = Place::Strided(pointer.as_input().address() as u64, stride);
            Factor::ByRow(call.of(scale).vector(name, place, self.product.d.layout.shape[0], 1))
        };
        let alphas = by_row("alpha", alpha, self.descriptor.integer(matmul::ALPHA_STRIDE));
        match mode {
            0 | 1 => Ok([common(alpha)?, common(beta)?]),
            2 => Ok([alphas, by_row("beta", beta, 0)]),
            3 => Ok([alphas, Factor::Common(Scalar::Known(Wide::ZERO))]),
            4 => Ok([alphas, common(beta)?]),
            _ => Err(call.invalid(format_args!("{mode} is not a pointer mode"))),
        }
    }

    fn submit(self, call: Call, scalars: [Pointer; 2]) -> Result {
        let factors = self.factors(call, scalars)?;
        self.epilogue.check_pointers(call, &self.descriptor)?;
        let Self { types, product, members, epilogue, .. } = self;
        let [rows, columns] = product.d.layout.shape;
        call.submit_batch(if rows == 0 || columns == 0 { 0 } else { members }, product.work(), move |member| {
            typed!(
                types.sum,
                match factors {
                    [Factor::Common(alpha), Factor::Common(beta)] if epilogue.is_empty() => {
                        product.run::<T>(alpha.get()?, beta.get()?, member)
                    }
                    [alpha, beta] =>
                        epilogue.run::<T>(&product, [alpha.by_row(rows, member)?, beta.by_row(rows, member)?], member),
                }
            )
        })
    }
}

/// Beside the types of `cublasGemmEx`, integer sums may be scaled by floats into bytes.
fn types(call: Call, [compute, scale]: [u32; 2], [a, b, c, d]: [u32; 4]) -> Result<Types> {
    let (precision, scale) = (call.precision(compute)?, call.data_type(scale)?);
    call.data_type(a).and(call.data_type(b))?;
    call.require(a == b, "A and B have different types")?;
    let types = match precision == Type::I32 && [a, b, c] == [Type::I8 as u32; 3] {
        true => Types { scale: Type::F32, sum: precision, ..Types::of(Type::I8) },
        false => call.types([a, b, c], precision)?,
    };
    call.allow_types(c == d)?;
    call.require(scale == types.scale, "the type of alpha and beta does not suit the others").map(|()| types)
}

/// `C = alpha * op(A) + beta * op(B)`, in any types and orders. A term that has no layout is zero.
fn transform(call: Call, descriptor: Opaque, scalars: [Pointer; 2], [a, b, c]: [Matrix; 3]) -> Result {
    let descriptor = TRANSFORM.read(descriptor)?;
    let call = Call { has_device_scalars: descriptor.code(transform::POINTER_MODE) == 1, ..call };
    let (scale, (c, members)) = (call.data_type(descriptor.code(transform::SCALE_TYPE))?, operand(call, "C", c)?);
    let term = |name, matrix: Matrix, op, factor: Pointer| {
        if matrix.1.is_null() || factor.is_null() {
            return Ok((Scalar::Known(Wide::ZERO), c));
        }
        let operand = input(call, name, matrix, descriptor.code(op), members)?;
        call.require(operand.layout.shape == c.layout.shape, "the shapes of the matrices do not agree")?;
        call.allow_types([operand.ty, c.ty].iter().all(|ty| ty.is_complex() == scale.is_complex()))?;
        Ok((call.scalar(factor, scale)?, operand))
    };
    let ((alpha, a), (beta, b)) =
        (term("A", a, transform::OP_A, scalars[0])?, term("B", b, transform::OP_B, scalars[1])?);
    // Integers of 32 bits do not fit in a float.
    let working = if c.ty == Type::I32 { Type::F64 } else { scale };
    call.submit_batch(members, work_of_elements(c.layout.shape), move |member| {
        typed!(working, elementwise::add::<T>([(alpha.get()?, &a), (beta.get()?, &b)], &c, member))
    })
}

routines! { call narrow:
    untyped "LtMatmul" (descriptor: Opaque, alpha: Pointer, a: u64, la: Opaque, b: u64, lb: Opaque, beta: Pointer,
        c: u64, lc: Opaque, d: u64, ld: Opaque, _algorithm: Opaque, _workspace: u64, _bytes: usize,
            stream: StreamHandle)
        => Matmul::new(call, descriptor, [(a, la), (b, lb), (c, lc), (d, ld)])?
            .submit(Call { stream, ..call }, [alpha, beta]);
    untyped "LtMatrixTransform" (descriptor: Opaque, alpha: Pointer, a: u64, la: Opaque, beta: Pointer, b: u64,
        lb: Opaque, c: u64, lc: Opaque, stream: StreamHandle)
        => transform(Call { stream, ..call }, descriptor, [alpha, beta], [(a, la), (b, lb), (c, lc)]);
}
