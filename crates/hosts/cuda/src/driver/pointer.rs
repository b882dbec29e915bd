//! Questions and hints about memory.

use super::guard;
use super::memory::{Block, Kind};
use super::status::{INVALID_VALUE, NOT_FOUND, NOT_SUPPORTED};
use super::stream::Stream;
use crate::abi::{Handle, In, Out, Result, entries};

const HOST_MEMORY: u32 = 1;
const DEVICE_MEMORY: u32 = 2;
const SYNC_MEMOPS: u32 = 6;
/// The ordinal of no device.
pub const INVALID_DEVICE: i32 = -2;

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
pub fn hint(address: u64, bytes: u64) -> Result {
    let (block, _) = Block::holding(address, bytes.max(1))?;
    INVALID_VALUE.unless(matches!(block.kind, Kind::Managed | Kind::Variable))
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

    #[also(cuMemAdvise_v2)]
    fn cuMemAdvise(address: u64, bytes: u64, advice: u32) {
        INVALID_VALUE.unless(matches!(advice, 1..=6))?;
        hint(address, bytes)
    }

    #[per_thread(cuMemPrefetchAsync_ptsz)]
    fn cuMemPrefetchAsync(address: u64, bytes: u64, _device: i32, stream: Handle<Stream>) {
        Stream::named(stream).and(hint(address, bytes))
    }

    #[per_thread(cuMemPrefetchAsync_v2_ptsz)]
    fn cuMemPrefetchAsync_v2(address: u64, bytes: u64, _place: u64, _flags: u32, stream: Handle<Stream>) {
        Stream::named(stream).and(hint(address, bytes))
    }

    #[per_thread(cuStreamAttachMemAsync_ptsz)]
    fn cuStreamAttachMemAsync(stream: Handle<Stream>, address: u64, bytes: u64, _flags: u32) {
        Stream::named(stream).and(hint(address, bytes))
    }
);
