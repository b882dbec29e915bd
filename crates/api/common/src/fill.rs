//! Setting memory to a value, and waiting for it to hold one.

use std::sync::Arc;
use std::time::Duration;

use crosswarp::Pod;

use crate::abi::{Handle, Result};
use crate::copy::{DEVICE, End};
use crate::memory::Block;
use crate::status::{INVALID_VALUE, UNKNOWN};
use crate::stream::Stream;
use crate::timeline::Work;

/// The elements that are written at a time.
const CHUNK: u64 = 4096;
const POLLING_INTERVAL: Duration = Duration::from_micros(50);

/// Sets `height` rows of `width` elements.
pub fn fill<T: Pod + Send + Sync>(address: u64, pitch: u64, value: T, width: u64, height: u64) -> Result<Work> {
    let size = size_of::<T>() as u64;
    if width == 0 || height == 0 {
        return Ok(Work::nothing());
    }
    INVALID_VALUE.unless(address.is_multiple_of(size) && (height == 1 || pitch.is_multiple_of(size)))?;
    let end = End { pitches: [pitch, 0], ..End::new(DEVICE, address) };
    let block = end.block([width.saturating_mul(size), height, 1])?.ok_or(INVALID_VALUE)?;
    let (start, chunk) = (address - block.buffer.address(), vec![value; width.min(CHUNK) as usize]);
    let block = Arc::downgrade(&block);
    Ok(Work::new(move || {
        let block = Block::revive(&block)?;
        let mut pieces = (0..height).flat_map(|y| (0..width).step_by(CHUNK as usize).map(move |x| (x, y)));
        let write = |(x, y)| block.buffer.write(start + y * pitch + x * size, &chunk[..CHUNK.min(width - x) as usize]);
        pieces.try_for_each(write).or(Err(UNKNOWN))
    }))
}

/// With no stream it returns at once, unless the program could then read the memory without a further call.
pub fn set<T: Pod + Send + Sync>(
    address: u64,
    pitch: u64,
    value: T,
    [width, height]: [u64; 2],
    stream: Option<Handle<Stream>>,
) -> Result {
    let work = fill(address, pitch, value, width, height)?;
    match stream {
        None if Block::at(address).is_some_and(|block| !block.is_on_device()) => {
            Stream::named(Handle::NULL)?.complete(work)
        }
        _ => Stream::named(stream.unwrap_or(Handle::NULL))?.submit(work),
    }
}

/// `condition` is a `CUstreamWaitValue_flags`.
pub fn wait_for<T: Pod + Into<u64>>(stream: Handle<Stream>, address: u64, value: T, condition: u32) -> Result {
    let (bits, value) = (8 * size_of::<T>(), value.into());
    INVALID_VALUE.unless(condition <= 3 && address.is_multiple_of(size_of::<T>() as u64))?;
    let (block, offset) = Block::holding(address, size_of::<T>() as u64)?;
    let holds = move |now: u64| match condition {
        0 => now.wrapping_sub(value) >> (bits - 1) & 1 == 0,
        1 => now == value,
        2 => now & value != 0,
        _ => !(now | value) << (64 - bits) != 0,
    };
    let wait = move || {
        loop {
            let mut now = [T::zeroed()];
            block.buffer.read(offset, &mut now).or(Err(UNKNOWN))?;
            if holds(now[0].into()) {
                return Ok(());
            }
            std::thread::sleep(POLLING_INTERVAL);
        }
    };
    Stream::named(stream)?.submit(Work::new(wait).waiting(true))
}
