//! Choosing an algorithm. There is one, which takes every product and needs no workspace.

use std::sync::atomic::{AtomicUsize, Ordering};

use crosswarp_api::abi::{Out, Result};
use crosswarp_api::{export, exports};

use super::descriptor::{ALGORITHM, Opaque, PREFERENCE, answer};
use super::{Matmul, types};
use crate::blas::call::routines;
use crate::blas::{INVALID_VALUE, guard};

const ALGORITHM_BYTES: usize = 64;

/// A `cublasLtMatmulHeuristicResult_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Choice {
    algorithm: [u8; ALGORITHM_BYTES],
    workspace_bytes: usize,
    status: u32,
    waves: f32,
    reserved: [i32; 4],
}

impl Choice {
    fn of(bytes: &[u8]) -> Self {
        let algorithm = std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
        Self { algorithm, workspace_bytes: 0, status: 0, waves: 1.0, reserved: [0; 4] }
    }
}

/// The value of a `cublasLtMatmulAlgoCapAttributes_t`.
fn capability(attribute: u32) -> Result<Vec<u8>> {
    let word = |value: u32| Ok(value.to_le_bytes().to_vec());
    match attribute {
        // Lists of tiles and of stages.
        6 | 13 => Ok(Vec::new()),
        // Batches of both kinds, a D that is not C, and the alignments.
        3 | 4 | 21 | 16..=19 => word(1),
        // Masks of all pointer modes, and of all epilogues.
        11 => word(0x1f),
        12 => word(0x3ff),
        // Of the numerical flags, fused multiply-add.
        15 => Ok(1_u64.to_le_bytes().to_vec()),
        0..=2 | 5 | 7 | 10 | 14 | 20 | 22 => word(0),
        _ => Err(INVALID_VALUE),
    }
}

routines! { call narrow:
    untyped "LtMatmulAlgoGetHeuristic" (descriptor: Opaque, a: Opaque, b: Opaque, c: Opaque, d: Opaque,
        preference: Opaque, room: Int, choices: Out<Choice>, count: Out<i32>) => {
        call.require(room > 0 && !choices.is_null() && !count.is_null(), "there is no room for an algorithm")?;
        count.put(0)?;
        PREFERENCE.read(preference)?;
        Matmul::new(call, descriptor, [a, b, c, d].map(|layout| (0, layout)))?;
        choices.put(Choice::of(&ALGORITHM.bytes(&[]))).and(count.put(1))
    };
    untyped "LtMatmulAlgoCheck"
    (descriptor: Opaque, a: Opaque, b: Opaque, c: Opaque, d: Opaque, algorithm: Opaque, choice: Out<Choice>) => {
        ALGORITHM.read(algorithm)?;
        Matmul::new(call, descriptor, [a, b, c, d].map(|layout| (0, layout)))?;
        choice.put(Choice::of(algorithm.as_input().bytes(ALGORITHM_BYTES)?)).or(Err(INVALID_VALUE))
    };
    untyped "LtMatmulAlgoGetIds"
    (compute: u32, scale: u32, a: u32, b: u32, c: u32, d: u32, room: Int, ids: Out<i32>, count: Out<i32>) => {
        call.require(room > 0 && !ids.is_null() && !count.is_null(), "there is no room for an algorithm")?;
        ids.put(0).and(count.put(types(call, [compute, scale], [a, b, c, d]).is_ok().into()))
    };
    untyped "LtMatmulAlgoInit" (compute: u32, scale: u32, a: u32, b: u32, c: u32, d: u32, id: Int,
        algorithm: Opaque) => {
        types(call, [compute, scale], [a, b, c, d])?;
        ALGORITHM.initialize(algorithm, ALGORITHM_BYTES, &[(0, id)])
    };
}

/// Is only kept to be read back.
static CACHE_CAPACITY: AtomicUsize = AtomicUsize::new(8192);

exports! {
    cublasLtMatmulAlgoCapGetAttribute (algorithm: Opaque, attribute: u32, out: Out<u8>, room: usize,
        written: Out<usize>)
        => ALGORITHM.read(algorithm).and_then(|_| answer(&capability(attribute)?, out, room, written));
    cublasLtHeuristicsCacheGetCapacity (out: Out<usize>)
        => out.put(CACHE_CAPACITY.load(Ordering::Relaxed)).or(Err(INVALID_VALUE));
    cublasLtHeuristicsCacheSetCapacity (capacity: usize) => {
        CACHE_CAPACITY.store(capacity, Ordering::Relaxed);
        Ok(())
    };
}

// It gives the mask of instructions that were disabled, and we disable none.
export!("cublasLtDisableCpuInstructionsSetMask", () -> u32, 0);
