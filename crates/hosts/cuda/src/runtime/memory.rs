//! Allocating, copying and setting memory.

use super::{forward, guard, registry};
use crate::abi::{Handle, Out, Result, entries, entry};
use crate::driver::copy::{DEVICE, End, Transfer, UNIFIED};
use crate::driver::memory::{self, Block, Kind};
use crate::driver::status::INVALID_MEMCPY_DIRECTION;
use crate::driver::status::INVALID_VALUE;
use crate::driver::stream::Stream;
use crate::driver::{fill, pointer};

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

/// A `cudaPointerAttributes`.
#[repr(C)]
pub struct Description {
    kind: u32,
    device: i32,
    on_device: u64,
    on_host: u64,
}

entries!(
    fn cudaMalloc(address: Out<u64>, bytes: u64) {
        if bytes == 0 { address.put(0) } else { memory::cuMemAlloc_v2(address, bytes) }
    }

    fn cudaMallocManaged(address: Out<u64>, bytes: u64, attachment: u32) {
        if bytes == 0 { address.put(0) } else { memory::cuMemAllocManaged(address, bytes, attachment) }
    }

    fn cudaMallocPitch(address: Out<u64>, pitch: Out<u64>, width: u64, height: u64) {
        memory::cuMemAllocPitch_v2(address, pitch, width, height, 4)
    }

    fn cudaMallocHost(address: Out<u64>, bytes: u64) {
        memory::cuMemAllocHost_v2(address, bytes)
    }

    #[per_thread(cudaMemcpy_ptds)]
    fn cudaMemcpy(to: u64, from: u64, bytes: u64, direction: u32) {
        linear(to, from, bytes, direction)?.now()
    }

    #[per_thread(cudaMemcpyAsync_ptsz)]
    fn cudaMemcpyAsync(to: u64, from: u64, bytes: u64, direction: u32, stream: Handle<Stream>) {
        linear(to, from, bytes, direction)?.in_stream(stream)
    }

    #[per_thread(cudaMemcpy2D_ptds)]
    fn cudaMemcpy2D(to: u64, to_pitch: u64, from: u64, from_pitch: u64, width: u64, height: u64, direction: u32) {
        plane([to, to_pitch], [from, from_pitch], width, height, direction)?.now()
    }

    #[per_thread(cudaMemcpy2DAsync_ptsz)]
    fn cudaMemcpy2DAsync(
        to: u64,
        to_pitch: u64,
        from: u64,
        from_pitch: u64,
        width: u64,
        height: u64,
        direction: u32,
        stream: Handle<Stream>,
    ) {
        plane([to, to_pitch], [from, from_pitch], width, height, direction)?.in_stream(stream)
    }

    #[per_thread(cudaMemcpyToSymbol_ptds)]
    fn cudaMemcpyToSymbol(symbol: usize, from: u64, bytes: u64, offset: u64, direction: u32) {
        cudaMemcpy(within(symbol, offset)?, from, bytes, direction)
    }

    #[per_thread(cudaMemcpyFromSymbol_ptds)]
    fn cudaMemcpyFromSymbol(to: u64, symbol: usize, bytes: u64, offset: u64, direction: u32) {
        cudaMemcpy(to, within(symbol, offset)?, bytes, direction)
    }

    #[per_thread(cudaMemcpyToSymbolAsync_ptsz)]
    fn cudaMemcpyToSymbolAsync(
        symbol: usize,
        from: u64,
        bytes: u64,
        offset: u64,
        direction: u32,
        stream: Handle<Stream>,
    ) {
        cudaMemcpyAsync(within(symbol, offset)?, from, bytes, direction, stream)
    }

    #[per_thread(cudaMemcpyFromSymbolAsync_ptsz)]
    fn cudaMemcpyFromSymbolAsync(
        to: u64,
        symbol: usize,
        bytes: u64,
        offset: u64,
        direction: u32,
        stream: Handle<Stream>,
    ) {
        cudaMemcpyAsync(to, within(symbol, offset)?, bytes, direction, stream)
    }

    #[per_thread(cudaMemset_ptds)]
    fn cudaMemset(address: u64, value: i32, bytes: u64) {
        fill::cuMemsetD8_v2(address, value as u8, bytes)
    }

    #[per_thread(cudaMemsetAsync_ptsz)]
    fn cudaMemsetAsync(address: u64, value: i32, bytes: u64, stream: Handle<Stream>) {
        fill::cuMemsetD8Async(address, value as u8, bytes, stream)
    }

    #[per_thread(cudaMemset2D_ptds)]
    fn cudaMemset2D(address: u64, pitch: u64, value: i32, width: u64, height: u64) {
        fill::cuMemsetD2D8_v2(address, pitch, value as u8, width, height)
    }

    fn cudaGetSymbolAddress(address: Out<u64>, symbol: usize) {
        address.put(registry::variable(symbol)?.0)
    }

    fn cudaGetSymbolSize(bytes: Out<u64>, symbol: usize) {
        bytes.put(registry::variable(symbol)?.1)
    }

    fn cudaPointerGetAttributes(out: Out<Description>, address: u64) {
        out.put(match Block::at(address).map(|block| block.kind) {
            None => Description { kind: 0, device: pointer::INVALID_DEVICE, on_device: 0, on_host: address },
            Some(Kind::Pinned | Kind::Registered) => {
                Description { kind: 1, device: 0, on_device: address, on_host: address }
            }
            Some(Kind::Device | Kind::Variable) => Description { kind: 2, device: 0, on_device: address, on_host: 0 },
            Some(Kind::Managed) => Description { kind: 3, device: 0, on_device: address, on_host: address },
        })
    }

    /// Releases 12 and 13 give this name different arguments after these. All are about where the memory should be.
    #[also(
        cudaMemPrefetchAsync_v2,
        cudaMemPrefetchAsync_ptsz,
        cudaMemPrefetchAsync_v2_ptsz,
        cudaMemAdvise,
        cudaMemAdvise_v2
    )]
    fn cudaMemPrefetchAsync(address: u64, bytes: u64) {
        pointer::hint(address, bytes)
    }
);

forward! {
    cudaFree = memory::cuMemFree_v2 (address: u64);
    cudaFreeHost = memory::cuMemFreeHost (address: u64);
    cudaHostAlloc = memory::cuMemHostAlloc (address: Out<u64>, bytes: u64, flags: u32);
    cudaHostRegister = memory::cuMemHostRegister_v2 (address: u64, bytes: u64, flags: u32);
    cudaHostUnregister = memory::cuMemHostUnregister (address: u64);
    cudaHostGetDevicePointer = memory::cuMemHostGetDevicePointer_v2 (out: Out<u64>, address: u64, flags: u32);
    cudaHostGetFlags = memory::cuMemHostGetFlags (flags: Out<u32>, address: u64);
    cudaMemGetInfo = memory::cuMemGetInfo_v2 (free: Out<u64>, total: Out<u64>);
    cudaMallocAsync, cudaMallocAsync_ptsz = memory::cuMemAllocAsync (address: Out<u64>, bytes: u64, stream: Handle<Stream>);
    cudaFreeAsync, cudaFreeAsync_ptsz = memory::cuMemFreeAsync (address: u64, stream: Handle<Stream>);
    cudaStreamAttachMemAsync, cudaStreamAttachMemAsync_ptsz =
        pointer::cuStreamAttachMemAsync (stream: Handle<Stream>, address: u64, bytes: u64, flags: u32);
}

/// A `cudaChannelFormatDesc`. Only textures use one, but making it cannot fail.
#[repr(C)]
pub struct Channels([i32; 5]);

entry!(cudaCreateChannelDesc (x: i32, y: i32, z: i32, w: i32, kind: i32) -> Channels { Channels([x, y, z, w, kind]) });
