//! Copying and setting memory.

use crosswarp_api::abi::{Handle, In, Result};
use crosswarp_api::copy::{Copy2d, Copy3d, DEVICE, End, HOST, Transfer, UNIFIED};
use crosswarp_api::exports;
use crosswarp_api::fill::set;
use crosswarp_api::status::{INVALID_MEMCPY_DIRECTION, INVALID_VALUE};
use crosswarp_api::stream::Stream;

use crate::call::guard;
use crate::registry;

/// What a `cudaMemcpyKind` demands of the target and of the source.
fn memories(direction: u32) -> Result<[u32; 2]> {
    match direction {
        0 | 4 => Ok([UNIFIED, UNIFIED]),
        1 => Ok([DEVICE, UNIFIED]),
        2 => Ok([UNIFIED, DEVICE]),
        3 => Ok([DEVICE, DEVICE]),
        _ => Err(INVALID_MEMCPY_DIRECTION),
    }
}

/// Each end is an address and a pitch.
fn plane(to: [u64; 2], from: [u64; 2], width: u64, height: u64, direction: u32) -> Result<Transfer> {
    let end = |memory, [address, pitch]: [u64; 2]| End { memory, address, pitches: [pitch, 0] };
    let [to_memory, from_memory] = memories(direction)?;
    Transfer::new(end(to_memory, to), end(from_memory, from), [width, height, 1])
}

fn linear(to: u64, from: u64, bytes: u64, direction: u32) -> Result<Transfer> {
    plane([to, 0], [from, 0], bytes, 1, direction)
}

fn within(symbol: usize, offset: u64) -> Result<u64> {
    let (address, bytes) = registry::variable(symbol)?;
    INVALID_VALUE.unless(offset <= bytes).map(|()| address + offset)
}

/// Exports both forms of each copy: the one that waits, and the one that takes a stream last.
macro_rules! copies {
    ($($($now:ident)+, $($later:ident)+ ($($params:tt)*) => $transfer:expr;)*) => {$(exports! {
        $($now)+ [_ptds] ($($params)*) => $transfer?.now();
        $($later)+ [_ptsz] ($($params)*, stream: Handle<Stream>) => $transfer?.in_stream(stream);
    })*};
}

copies! {
    cuMemcpy, cuMemcpyAsync (to: u64, from: u64, bytes: u64) => Transfer::linear((UNIFIED, to), (UNIFIED, from), bytes);
    cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2 (to: u64, from: u64, bytes: u64) => Transfer::linear((DEVICE, to), (HOST, from), bytes);
    cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2 (to: u64, from: u64, bytes: u64) => Transfer::linear((HOST, to), (DEVICE, from), bytes);
    cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2 (to: u64, from: u64, bytes: u64) => Transfer::linear((DEVICE, to), (DEVICE, from), bytes);
    cuMemcpyPeer, cuMemcpyPeerAsync (to: u64, to_context: usize, from: u64, from_context: usize, bytes: u64) =>
        Transfer::linear((DEVICE, to), (DEVICE, from), bytes);
    cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2, cuMemcpy2DAsync_v2 (copy: In<Copy2d>) => copy.get()?.check();
    cuMemcpy3D_v2, cuMemcpy3DAsync_v2 (copy: In<Copy3d>) => copy.get()?.check();

    cudaMemcpy, cudaMemcpyAsync (to: u64, from: u64, bytes: u64, direction: u32) => linear(to, from, bytes, direction);
    cudaMemcpy2D, cudaMemcpy2DAsync (to: u64, to_pitch: u64, from: u64, from_pitch: u64, width: u64, height: u64, direction: u32) =>
        plane([to, to_pitch], [from, from_pitch], width, height, direction);
    cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync (symbol: usize, from: u64, bytes: u64, offset: u64, direction: u32) =>
        linear(within(symbol, offset)?, from, bytes, direction);
    cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync (to: u64, symbol: usize, bytes: u64, offset: u64, direction: u32) =>
        linear(to, within(symbol, offset)?, bytes, direction);
}

/// Exports the four forms of a fill with one type of element: a row or a plane, with or without a stream.
macro_rules! fills {
    ($($ty:ty: $($row:ident)+, $($row_later:ident)+, $($plane:ident)+, $($plane_later:ident)+;)*) => {$(exports! {
        $($row)+ [_ptds] (address: u64, value: u32, count: u64) => set(address, 0, value as $ty, [count, 1], None);
        $($row_later)+ [_ptsz] (address: u64, value: u32, count: u64, stream: Handle<Stream>) =>
            set(address, 0, value as $ty, [count, 1], Some(stream));
        $($plane)+ [_ptds] (address: u64, pitch: u64, value: u32, width: u64, height: u64) =>
            set(address, pitch, value as $ty, [width, height], None);
        $($plane_later)+ [_ptsz] (address: u64, pitch: u64, value: u32, width: u64, height: u64, stream: Handle<Stream>) =>
            set(address, pitch, value as $ty, [width, height], Some(stream));
    })*};
}

fills! {
    u8: cuMemsetD8_v2 cudaMemset, cuMemsetD8Async cudaMemsetAsync, cuMemsetD2D8_v2 cudaMemset2D, cuMemsetD2D8Async;
    u16: cuMemsetD16_v2, cuMemsetD16Async, cuMemsetD2D16_v2, cuMemsetD2D16Async;
    u32: cuMemsetD32_v2, cuMemsetD32Async, cuMemsetD2D32_v2, cuMemsetD2D32Async;
}
