//! Questions and hints about memory.

use crate::call::guard;
use crosswarp_api::abi::{Handle, In, Out, Result};
use crosswarp_api::entries;
use crosswarp_api::memory::{Block, Kind};
use crosswarp_api::status::{INVALID_VALUE, NOT_FOUND, NOT_SUPPORTED};
use crosswarp_api::stream::Stream;

const HOST_MEMORY: u32 = 1;
const DEVICE_MEMORY: u32 = 2;
const SYNC_MEMOPS: u32 = 6;
/// The ordinal of no device.
const INVALID_DEVICE: i32 = -2;

/// Writes a `CUpointer_attribute` of `address`. Where no block holds that, it writes the attribute's empty value.
fn describe(out: Out<u8>, attribute: u32, address: u64, block: Option<&Block>) -> Result {
    let wide = |value: fn(&Block, u64) -> u64| out.cast().put(block.map_or(0, |block| value(block, address)));
    let narrow = |value: fn(&Block) -> u32| out.cast().put(block.map_or(0, value));
    // Programs pass a `bool` or a zeroed integer for these, and NVIDIA's driver writes one byte.
    let truth = |value: fn(&Block) -> bool| out.put(block.is_some_and(value).into());
    match attribute {
        1 => wide(|block, _| block.context.number() as u64),
        2 => narrow(|block| if block.is_on_host() { HOST_MEMORY } else { DEVICE_MEMORY }),
        3 => wide(|_, address| address),
        4 => wide(|block, address| if block.is_on_host() || block.kind == Kind::Managed { address } else { 0 }),
        SYNC_MEMOPS | 13 => truth(|_| true),
        7 | 20 => wide(|block, _| block.id),
        8 => narrow(|block| (block.kind == Kind::Managed).into()),
        9 => out.cast().put(block.map_or(INVALID_DEVICE, |_| 0)),
        10 | 15 | 21 => truth(|_| false),
        11 | 19 => wide(|block, _| block.buffer.address()),
        12 | 18 => wide(|block, _| block.buffer.len()),
        14 | 17 => wide(|_, _| 0),
        _ => Err(NOT_SUPPORTED.lacking(format_args!("pointer attribute {attribute}"))),
    }
}

/// Memory has only one place here, so a hint about where managed memory should be is met as it is.
fn hint(address: u64, bytes: u64) -> Result {
    let (block, _) = Block::holding(address, bytes.max(1))?;
    INVALID_VALUE.unless(matches!(block.kind, Kind::Managed | Kind::Variable))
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
    fn cuPointerGetAttribute(out: Out<u8>, attribute: u32, address: u64) {
        describe(out, attribute, address, Some(&*Block::at(address).ok_or(INVALID_VALUE)?))
    }

    fn cuPointerGetAttributes(count: u32, attributes: In<u32>, outs: In<Out<u8>>, address: u64) {
        let block = Block::at(address);
        let describe = |index| describe(outs.at(index).get()?, attributes.at(index).get()?, address, block.as_deref());
        (0..count as usize).try_for_each(describe)
    }

    fn cuPointerSetAttribute(_value: usize, attribute: u32, address: u64) {
        INVALID_VALUE.unless(attribute == SYNC_MEMOPS && Block::at(address).is_some())
    }

    fn cuMemGetAddressRange_v2(start: Out<u64>, bytes: Out<u64>, address: u64) {
        let block = Block::at(address).ok_or(NOT_FOUND)?;
        start.offer(block.buffer.address());
        bytes.offer(block.buffer.len());
        Ok(())
    }

    fn cudaPointerGetAttributes(out: Out<Description>, address: u64) {
        let (kind, device, on_device, on_host) = match Block::at(address).map(|block| block.kind) {
            None => (0, INVALID_DEVICE, 0, address),
            Some(Kind::Pinned | Kind::Registered) => (1, 0, address, address),
            Some(Kind::Device | Kind::Variable) => (2, 0, address, 0),
            Some(Kind::Managed) => (3, 0, address, address),
        };
        out.put(Description { kind, device, on_device, on_host })
    }

    /// Releases 12 and 13 give this name different arguments after these. All are about where the memory should be.
    #[also(cudaMemPrefetchAsync_v2)]
    #[per_thread(_ptsz)]
    fn cudaMemPrefetchAsync(address: u64, bytes: u64) {
        hint(address, bytes)
    }

    #[also(cuMemAdvise_v2, cudaMemAdvise, cudaMemAdvise_v2)]
    fn cuMemAdvise(address: u64, bytes: u64, advice: u32) {
        INVALID_VALUE.unless(matches!(advice, 1..=6))?;
        hint(address, bytes)
    }

    #[per_thread(_ptsz)]
    fn cuMemPrefetchAsync(address: u64, bytes: u64, _device: i32, stream: Handle<Stream>) {
        Stream::named(stream).and(hint(address, bytes))
    }

    #[per_thread(_ptsz)]
    fn cuMemPrefetchAsync_v2(address: u64, bytes: u64, _place: u64, _flags: u32, stream: Handle<Stream>) {
        Stream::named(stream).and(hint(address, bytes))
    }

    #[also(cudaStreamAttachMemAsync)]
    #[per_thread(_ptsz)]
    fn cuStreamAttachMemAsync(stream: Handle<Stream>, address: u64, bytes: u64, _flags: u32) {
        Stream::named(stream).and(hint(address, bytes))
    }
);
