//! `gemm` in all its forms.

use crosswarp_api::abi::{In, Result};

use super::array::Place::{self, Listed, Strided};
use super::call::{Call, Pointer, routines};
use super::number::{Type, typed};
use super::product::Product;
use super::types::Types;

pub fn submit_product(
    call: Call,
    types: Types,
    product: Product,
    [alpha, beta]: [Pointer; 2],
    members: usize,
) -> Result {
    if members == 0 || product.d.layout.shape.contains(&0) {
        return Ok(());
    }
    let (alpha, beta) = (call.scalar(alpha, types.scale)?, call.scalar(beta, types.scale)?);
    call.submit_batch(members, product.work(), move |member| {
        typed!(types.sum, product.run::<T>(alpha.get()?, beta.get()?, member))
    })
}

/// The arguments of a batch of products.
struct Gemm {
    ops: [u32; 2],
    /// `m`, `n`, `k` and the number of members.
    sizes: [i64; 4],
    places: [Place; 3],
    leading: [i64; 3],
}

impl Gemm {
    fn check(&self, call: Call, types: Types) -> Result<(Product, usize)> {
        let Self { ops: [opa, opb], sizes, places: [a, b, c], leading: [lda, ldb, ldc] } = *self;
        let ([m, n, k, members], input) = (call.sizes(sizes)?, call.of(types.input));
        let a = input.matrix_with("A", a, call.op(opa)?, [m, k], lda)?;
        let b = input.matrix_with("B", b, call.op(opb)?, [k, n], ldb)?;
        let c = call.of(types.output).matrix("C", c, [m, n], ldc)?;
        Ok((Product::onto(a, b, c), members))
    }

    fn submit(&self, call: Call, types: Types, scalars: [Pointer; 2]) -> Result {
        let (product, members) = self.check(call, types)?;
        submit_product(call, types, product, scalars, members)
    }
}

/// Every algorithm that exists is the same one here.
fn named_types(call: Call, codes: [u32; 3], compute: u32, algorithm: i32) -> Result<Types> {
    call.require(matches!(algorithm, -1..=23 | 99..=115 | 999), "there is no such algorithm")?;
    call.types(codes, call.precision(compute)?)
}

/// Groups of batches. Every argument but `lists` is an array on the host, with an element for each group.
fn grouped(
    call: Call,
    types: Types,
    ops: [In<u32>; 2],
    integers: [In<u8>; 7],
    scalars: [Pointer; 2],
    lists: [u64; 3],
    groups: i64,
) -> Result {
    let [groups] = call.sizes([groups])?;
    if call.has_device_scalars {
        return Err(call.unsupported("the device's pointer mode"));
    }
    let is_given = ops.iter().all(|op| !op.is_null()) && integers.iter().all(|array| !array.is_null());
    call.require(is_given || groups == 0, "an array of arguments is null")?;
    let (mut batches, mut earlier) = (Vec::new(), 0_u64);
    for group in 0..groups {
        let integer =
            |index: usize| call.index.get(integers[index].at(group * call.index.bytes())).map(|it| it.re as i64);
        let gemm = Gemm {
            ops: [ops[0].at(group).get()?, ops[1].at(group).get()?],
            sizes: [integer(0)?, integer(1)?, integer(2)?, integer(3)?],
            places: lists.map(|list| Listed(list.wrapping_add(earlier.wrapping_mul(8)))),
            leading: [integer(4)?, integer(5)?, integer(6)?],
        };
        batches.push(gemm.check(call, types)?);
        earlier = earlier.wrapping_add(gemm.sizes[3] as u64);
    }
    batches.into_iter().enumerate().try_for_each(|(group, (product, members))| {
        submit_product(call, types, product, scalars.map(|array| array.at(group * types.scale.bytes())), members)
    })
}

// The forms with `3m` in their names may save multiplications, and here do not.
routines! { call:
    ["Sgemm_v2" F32, "Dgemm_v2" F64, "Cgemm_v2" C32, "Zgemm_v2" C64, "Hgemm" F16, "Cgemm3m" C32, "Zgemm3m" C64] ""
    (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int, beta: Pointer,
        c: u64, ldc: Int)
        => Gemm { ops: [opa, opb], sizes: [m, n, k, 1], places: [a, b, c].map(Place::from), leading: [lda, ldb, ldc] }
            .submit(call, Types::of(call.ty), [alpha, beta]);
    ["Sgemm" F32, "Dgemm" F64, "Cgemm" C32, "Zgemm" C64, "Hgemm" F16, "Cgemm3m" C32] "Batched"
    (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int, beta: Pointer,
        c: u64, ldc: Int, members: Int)
        => Gemm { ops: [opa, opb], sizes: [m, n, k, members], places: [a, b, c].map(Listed), leading: [lda, ldb, ldc] }
            .submit(call, Types::of(call.ty), [alpha, beta]);
    ["Sgemm" F32, "Dgemm" F64, "Cgemm" C32, "Zgemm" C64, "Hgemm" F16, "Cgemm3m" C32] "StridedBatched"
    (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, sa: i64, b: u64, ldb: Int, sb: i64,
        beta: Pointer, c: u64, ldc: Int, sc: i64, members: Int) => {
        let places = [Strided(a, sa), Strided(b, sb), Strided(c, sc)];
        Gemm { ops: [opa, opb], sizes: [m, n, k, members], places, leading: [lda, ldb, ldc] }
            .submit(call, Types::of(call.ty), [alpha, beta])
    };
    real "gemmGroupedBatched" (opa: In<u32>, opb: In<u32>, m: In<u8>, n: In<u8>, k: In<u8>, alpha: Pointer, a: u64,
        lda: In<u8>, b: u64, ldb: In<u8>, beta: Pointer, c: u64, ldc: In<u8>, groups: Int, members: In<u8>) => {
        let integers = [m, n, k, members, lda, ldb, ldc];
        grouped(call, Types::of(call.ty), [opa, opb], integers, [alpha, beta], [a, b, c], groups)
    };

    ["Sgemm" F32, "Cgemm" C32, "Cgemm3m" C32] "Ex" (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer,
        a: u64, ta: u32, lda: Int, b: u64, tb: u32, ldb: Int, beta: Pointer, c: u64, tc: u32, ldc: Int) => {
        let types = call.types([ta, tb, tc], Type::F32)?;
        call.allow_types(types.scale == call.ty)?;
        Gemm { ops: [opa, opb], sizes: [m, n, k, 1], places: [a, b, c].map(Place::from), leading: [lda, ldb, ldc] }
            .submit(call, types, [alpha, beta])
    };
    untyped "GemmEx" (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, ta: u32, lda: Int,
        b: u64, tb: u32, ldb: Int, beta: Pointer, c: u64, tc: u32, ldc: Int, compute: u32, algorithm: i32)
        => Gemm { ops: [opa, opb], sizes: [m, n, k, 1], places: [a, b, c].map(Place::from), leading: [lda, ldb, ldc] }
            .submit(call, named_types(call, [ta, tb, tc], compute, algorithm)?, [alpha, beta]);
    untyped "GemmBatchedEx" (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, ta: u32, lda: Int,
        b: u64, tb: u32, ldb: Int, beta: Pointer, c: u64, tc: u32, ldc: Int, members: Int, compute: u32, algorithm: i32)
        => Gemm { ops: [opa, opb], sizes: [m, n, k, members], places: [a, b, c].map(Listed), leading: [lda, ldb, ldc] }
            .submit(call, named_types(call, [ta, tb, tc], compute, algorithm)?, [alpha, beta]);
    untyped "GemmStridedBatchedEx" (opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, ta: u32,
        lda: Int, sa: i64, b: u64, tb: u32, ldb: Int, sb: i64, beta: Pointer, c: u64, tc: u32, ldc: Int, sc: i64,
        members: Int, compute: u32, algorithm: i32) => {
        let places = [Strided(a, sa), Strided(b, sb), Strided(c, sc)];
        Gemm { ops: [opa, opb], sizes: [m, n, k, members], places, leading: [lda, ldb, ldc] }
            .submit(call, named_types(call, [ta, tb, tc], compute, algorithm)?, [alpha, beta])
    };
    untyped "GemmGroupedBatchedEx" (opa: In<u32>, opb: In<u32>, m: In<u8>, n: In<u8>, k: In<u8>, alpha: Pointer,
        a: u64, ta: u32, lda: In<u8>, b: u64, tb: u32, ldb: In<u8>, beta: Pointer, c: u64, tc: u32, ldc: In<u8>,
        groups: Int, members: In<u8>, compute: u32) => {
        let types = call.types([ta, tb, tc], call.precision(compute)?)?;
        grouped(call, types, [opa, opb], [m, n, k, members, lda, ldb, ldc], [alpha, beta], [a, b, c], groups)
    };
}
