//! Setting memory to a value, and waiting for it to hold one.

use std::sync::Arc;
use std::time::Duration;

use crosswarp::Pod;

use super::copy::{DEVICE, End};
use super::guard;
use super::memory::Block;
use super::status::{INVALID_VALUE, UNKNOWN};
use super::stream::Stream;
use super::timeline::Work;
use crate::abi::{Handle, Result, entries};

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
fn set<T: Pod + Send + Sync>(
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
fn wait_for<T: Pod + Into<u64>>(stream: Handle<Stream>, address: u64, value: T, condition: u32) -> Result {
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

macro_rules! memsets {
    ($($ty:ty: $row:ident $own_row:ident, $row_async:ident $own_row_async:ident,
        $plane:ident $own_plane:ident, $plane_async:ident $own_plane_async:ident;)*) => {$(
        entries!(
            #[per_thread($own_row)]
            fn $row(address: u64, value: $ty, count: u64) {
                set(address, 0, value, [count, 1], None)
            }

            #[per_thread($own_row_async)]
            fn $row_async(address: u64, value: $ty, count: u64, stream: Handle<Stream>) {
                set(address, 0, value, [count, 1], Some(stream))
            }

            #[per_thread($own_plane)]
            fn $plane(address: u64, pitch: u64, value: $ty, width: u64, height: u64) {
                set(address, pitch, value, [width, height], None)
            }

            #[per_thread($own_plane_async)]
            fn $plane_async(address: u64, pitch: u64, value: $ty, width: u64, height: u64, stream: Handle<Stream>) {
                set(address, pitch, value, [width, height], Some(stream))
            }
        );
    )*};
}

memsets! {
    u8: cuMemsetD8_v2 cuMemsetD8_v2_ptds, cuMemsetD8Async cuMemsetD8Async_ptsz,
        cuMemsetD2D8_v2 cuMemsetD2D8_v2_ptds, cuMemsetD2D8Async cuMemsetD2D8Async_ptsz;
    u16: cuMemsetD16_v2 cuMemsetD16_v2_ptds, cuMemsetD16Async cuMemsetD16Async_ptsz,
        cuMemsetD2D16_v2 cuMemsetD2D16_v2_ptds, cuMemsetD2D16Async cuMemsetD2D16Async_ptsz;
    u32: cuMemsetD32_v2 cuMemsetD32_v2_ptds, cuMemsetD32Async cuMemsetD32Async_ptsz,
        cuMemsetD2D32_v2 cuMemsetD2D32_v2_ptds, cuMemsetD2D32Async cuMemsetD2D32Async_ptsz;
}

entries!(
    #[also(cuStreamWriteValue32)]
    #[per_thread(cuStreamWriteValue32_ptsz, cuStreamWriteValue32_v2_ptsz)]
    fn cuStreamWriteValue32_v2(stream: Handle<Stream>, address: u64, value: u32, _flags: u32) {
        set(address, 0, value, [1, 1], Some(stream))
    }

    #[also(cuStreamWriteValue64)]
    #[per_thread(cuStreamWriteValue64_ptsz, cuStreamWriteValue64_v2_ptsz)]
    fn cuStreamWriteValue64_v2(stream: Handle<Stream>, address: u64, value: u64, _flags: u32) {
        set(address, 0, value, [1, 1], Some(stream))
    }

    #[also(cuStreamWaitValue32)]
    #[per_thread(cuStreamWaitValue32_ptsz, cuStreamWaitValue32_v2_ptsz)]
    fn cuStreamWaitValue32_v2(stream: Handle<Stream>, address: u64, value: u32, condition: u32) {
        wait_for(stream, address, value, condition)
    }

    #[also(cuStreamWaitValue64)]
    #[per_thread(cuStreamWaitValue64_ptsz, cuStreamWaitValue64_v2_ptsz)]
    fn cuStreamWaitValue64_v2(stream: Handle<Stream>, address: u64, value: u64, condition: u32) {
        wait_for(stream, address, value, condition)
    }
);
