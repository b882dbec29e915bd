//! Copying memory.

use std::sync::Arc;

use crate::abi::{Handle, Result};
use crate::memory::Block;
use crate::status::{INVALID_VALUE, NOT_SUPPORTED, OUT_OF_MEMORY};
use crate::stream::Stream;
use crate::timeline::Work;

/// What a call says that an address is, as a `CUmemorytype`.
pub const HOST: u32 = 1;
pub const DEVICE: u32 = 2;
pub const UNIFIED: u32 = 4;
const ARRAY: u32 = 3;

/// One end of a copy.
#[derive(Clone, Copy)]
pub struct End {
    pub memory: u32,
    pub address: u64,
    /// The bytes from one row to the next, and from one slice to the next.
    pub pitches: [u64; 2],
}

/// A copy of a box whose width is in bytes. Its ends have been checked as far as the memory is known.
pub struct Transfer {
    to: End,
    from: End,
    shape: [u64; 3],
    /// Those of the target and the source.
    blocks: [Option<Arc<Block>>; 2],
}

impl End {
    pub const fn new(memory: u32, address: u64) -> Self {
        Self { memory, address, pitches: [0; 2] }
    }

    /// The block that holds a box of this shape, unless that is in the program's own memory.
    pub fn block(self, [width, height, depth]: [u64; 3]) -> Result<Option<Arc<Block>>> {
        let [row, slice] = self.pitches;
        INVALID_VALUE.unless(self.address != 0 && (height == 1 || row >= width))?;
        let reach =
            row.saturating_mul(height - 1).saturating_add(slice.saturating_mul(depth - 1)).saturating_add(width);
        match self.memory {
            ARRAY => Err(NOT_SUPPORTED.lacking("a CUDA array")),
            HOST | UNIFIED if Block::at(self.address).is_none() => INVALID_VALUE.unless(reach < 1 << 48).map(|()| None),
            HOST | UNIFIED | DEVICE => Block::holding(self.address, reach).map(|(block, _)| Some(block)),
            _ => Err(INVALID_VALUE),
        }
    }

    fn row(self, y: u64, z: u64) -> u64 {
        self.address + y * self.pitches[0] + z * self.pitches[1]
    }
}

impl Transfer {
    pub fn new(to: End, from: End, shape: [u64; 3]) -> Result<Self> {
        if shape.contains(&0) {
            return Ok(Self { to, from, shape: [0; 3], blocks: [None, None] });
        }
        Ok(Self { to, from, shape, blocks: [to.block(shape)?, from.block(shape)?] })
    }

    pub fn linear((to_memory, to): (u32, u64), (from_memory, from): (u32, u64), bytes: u64) -> Result<Self> {
        Self::new(End::new(to_memory, to), End::new(from_memory, from), [bytes, 1, 1])
    }

    /// Returns when it is done. A copy within the device need not, and must not wait for a kernel that waits for us.
    pub fn now(self) -> Result {
        let stream = Stream::named(Handle::NULL)?;
        let is_within_device = self.blocks.iter().all(|block| block.as_ref().is_some_and(|block| block.is_on_device()));
        if is_within_device { stream.submit(self.into_work()) } else { stream.complete(self.into_work()) }
    }

    /// The program may reuse memory that is not pinned once the call returns. So a copy to it is awaited, and what is
    /// copied from it to the device is read at once.
    pub fn in_stream(self, stream: Handle<Stream>) -> Result {
        let stream = Stream::named(stream)?;
        match &self.blocks {
            [Some(_), Some(_)] => stream.submit(self.into_work()),
            _ if self.shape == [0; 3] => stream.submit(Work::nothing()),
            [Some(to), None] if !to.is_on_host() && stream.is_held_up() => stream.submit(self.staged()?),
            _ => stream.complete(self.into_work()),
        }
    }

    /// Reads the source now, and writes the target as work.
    fn staged(self) -> Result<Work> {
        let [width, height, depth] = self.shape;
        let mut stage = bytemuck::try_zeroed_vec::<u8>((width * height * depth) as usize).or(Err(OUT_OF_MEMORY))?;
        let end = End { memory: HOST, address: stage.as_mut_ptr() as u64, pitches: [width, width * height] };
        Self { to: end, blocks: [None, None], ..self }.run();
        let rest = Self { from: end, ..self };
        Ok(Work::new(move || {
            _ = &stage;
            rest.run();
            Ok(())
        }))
    }

    /// The work holds no memory while it is not running, since a graph may keep it for longer than the memory lasts.
    pub fn into_work(self) -> Work {
        let Self { to, from, shape, blocks } = self;
        let blocks = blocks.map(|block| block.as_ref().map(Arc::downgrade));
        Work::new(move || {
            let [to_block, from_block] = blocks.each_ref().map(|block| block.as_ref().map(Block::revive).transpose());
            Self { to, from, shape, blocks: [to_block?, from_block?] }.run();
            Ok(())
        })
    }

    #[allow(unsafe_code)]
    fn run(&self) {
        let [width, height, depth] = self.shape;
        for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
            // SAFETY: each end lies in a block that we keep alive, or in memory for which the program vouches.
            unsafe { std::ptr::copy(self.from.row(y, z) as *const u8, self.to.row(y, z) as *mut u8, width as usize) };
        }
    }
}

/// Half of a `CUDA_MEMCPY2D`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Plane {
    origin: [u64; 2],
    memory: u32,
    host: u64,
    device: u64,
    array: u64,
    pitch: u64,
}

/// Half of a `CUDA_MEMCPY3D`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Volume {
    origin: [u64; 3],
    level: u64,
    memory: u32,
    host: u64,
    device: u64,
    array: u64,
    reserved: u64,
    pitch: u64,
    height: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Copy2d {
    from: Plane,
    to: Plane,
    shape: [u64; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Copy3d {
    from: Volume,
    to: Volume,
    shape: [u64; 3],
}

fn end(memory: u32, [host, device]: [u64; 2], [x, y, z]: [u64; 3], pitch: u64, height: u64) -> End {
    let (start, slice) = (if memory == HOST { host } else { device }, pitch.saturating_mul(height));
    let address = [x, y.saturating_mul(pitch), z.saturating_mul(slice)].into_iter().fold(start, u64::saturating_add);
    End { memory, address, pitches: [pitch, slice] }
}

impl Copy2d {
    pub fn check(self) -> Result<Transfer> {
        let end = |it: Plane| end(it.memory, [it.host, it.device], [it.origin[0], it.origin[1], 0], it.pitch, 0);
        Transfer::new(end(self.to), end(self.from), [self.shape[0], self.shape[1], 1])
    }
}

impl Copy3d {
    pub fn check(self) -> Result<Transfer> {
        let end = |it: Volume| end(it.memory, [it.host, it.device], it.origin, it.pitch, it.height);
        Transfer::new(end(self.to), end(self.from), self.shape)
    }
}
