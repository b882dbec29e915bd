//! Copying vectors and matrices between the host and the device.

use crosswarp_api::abi::Result;
use crosswarp_api::exports;
use crosswarp_api::memory::copy::{DEVICE, End, Transfer, UNIFIED};

use super::{INVALID_VALUE, MAPPING_ERROR, guard};
use crate::library::StreamHandle;

/// The kinds of memory at the source and at the target.
const SET: [u32; 2] = [UNIFIED, DEVICE];
const GET: [u32; 2] = [DEVICE, UNIFIED];

/// Each end is an address and a leading dimension. A vector is a matrix of one row. With no stream, the call waits.
fn copy(
    memories: [u32; 2],
    [rows, columns, size]: [i64; 3],
    ends: [(u64, i64); 2],
    stream: Option<StreamHandle>,
) -> Result {
    INVALID_VALUE.unless(size > 0 && ends.iter().all(|&(_, leading)| leading > 0))?;
    MAPPING_ERROR.unless(rows >= 0 && columns >= 0)?;
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let bytes = |elements: i64| (elements as u64).saturating_mul(size as u64);
    let [from, to] = [0, 1].map(|end| End { pitches: [bytes(ends[end].1), 0], ..End::new(memories[end], ends[end].0) });
    let shape = match ends.iter().all(|&(_, leading)| leading == rows) {
        true => [bytes(rows.saturating_mul(columns)), 1, 1],
        false => [bytes(rows), columns as u64, 1],
    };
    let transfer = Transfer::new(to, from, shape).map_err(|_| {
        MAPPING_ERROR
            .because("a vector or matrix that cuBLAS is to copy does not fit its allocation or leading dimension")
    })?;
    stream.map_or_else(|| transfer.now(), |stream| transfer.in_stream(stream)).or(Err(MAPPING_ERROR))
}

macro_rules! transfers {
    ($($int:ident $memories:ident: $vector:ident $vector_async:ident $matrix:ident $matrix_async:ident;)*) => {$(
        transfers!($int $memories $vector $matrix);
        transfers!($int $memories $vector_async $matrix_async stream);
    )*};
    ($int:ident $memories:ident $vector:ident $matrix:ident $($stream:ident)?) => {
        exports! {
            $vector (n: $int, size: $int, x: u64, incx: $int, y: u64, incy: $int $(, $stream: StreamHandle)?)
                => copy($memories, [1, n, size].map(i64::from), [(x, incx.into()), (y, incy.into())],
                    None$(.or(Some($stream)))?);
            $matrix (m: $int, n: $int, size: $int, a: u64, lda: $int, b: u64, ldb: $int $(, $stream: StreamHandle)?)
                => copy($memories, [m, n, size].map(i64::from), [(a, lda.into()), (b, ldb.into())],
                    None$(.or(Some($stream)))?);
        }
    };
}

transfers! {
    i32 SET: cublasSetVector cublasSetVectorAsync cublasSetMatrix cublasSetMatrixAsync;
    i32 GET: cublasGetVector cublasGetVectorAsync cublasGetMatrix cublasGetMatrixAsync;
    i64 SET: cublasSetVector_64 cublasSetVectorAsync_64 cublasSetMatrix_64 cublasSetMatrixAsync_64;
    i64 GET: cublasGetVector_64 cublasGetVectorAsync_64 cublasGetMatrix_64 cublasGetMatrixAsync_64;
}
