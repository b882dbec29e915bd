//! Copying memory.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use crate::abi::{Handle, Result};
use crate::checking;
use crate::graph::Operation;
use crate::memory::{Block, Kind};
use crate::status::{ILLEGAL_ADDRESS, INVALID_VALUE, OUT_OF_MEMORY};
use crate::stream::Stream;
use crate::timeline::Work;

/// What a call says that an address is, as a `CUmemorytype`.
pub const HOST: u32 = 1;
pub const DEVICE: u32 = 2;
pub const UNIFIED: u32 = 4;
pub const ARRAY: u32 = 3;

/// One end of a copy.
#[derive(Clone, Copy)]
pub struct End {
    pub memory: u32,
    pub address: u64,
    /// The bytes from one row to the next, and from one slice to the next.
    pub pitches: [u64; 2],
}

/// A copy of a box whose width is in bytes. Its ends have been checked as far as the memory is known.
///
/// It holds no memory while it is not running, since a graph may keep it for longer than the memory lasts.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: End,
    pub from: End,
    pub shape: [u64; 3],
    /// The kind of memory at the target and at the source, unless that is the program's own.
    kinds: [Option<Kind>; 2],
}

impl End {
    pub const fn new(memory: u32, address: u64) -> Self {
        Self { memory, address, pitches: [0; 2] }
    }

    /// The place `origin` bytes, rows and slices into an array whose slices have `height` rows.
    pub fn within(memory: u32, start: u64, [x, y, z]: [u64; 3], pitch: u64, height: u64) -> Self {
        let slice = pitch.saturating_mul(height);
        let address =
            [x, y.saturating_mul(pitch), z.saturating_mul(slice)].into_iter().fold(start, u64::saturating_add);
        Self { memory, address, pitches: [pitch, slice] }
    }

    /// The block that holds a box of this shape, unless that is in the program's own memory.
    pub fn block(self, [width, height, depth]: [u64; 3]) -> Result<Option<Arc<Block>>> {
        let [row, slice] = self.pitches;
        INVALID_VALUE.unless(
            self.address != 0 && (height == 1 || row >= width) && (depth == 1 || slice >= row.saturating_mul(height)),
        )?;
        let reach =
            row.saturating_mul(height - 1).saturating_add(slice.saturating_mul(depth - 1)).saturating_add(width);
        match self.memory {
            HOST | UNIFIED if Block::at(self.address).is_none() => INVALID_VALUE.unless(reach < 1 << 48).map(|()| None),
            HOST | UNIFIED | DEVICE => Block::holding(self.address, reach).map(|(block, _)| Some(block)),
            _ => Err(INVALID_VALUE),
        }
    }

    /// The block that held the box when its work was made, for that work to run now.
    pub(super) fn still_there(self, shape: [u64; 3]) -> Result<Arc<Block>> {
        self.block(shape).ok().flatten().ok_or_else(|| {
            crate::failed_call("a copy or a fill", "memory that had been freed");
            ILLEGAL_ADDRESS.because("a copy or a fill runs after its memory has been freed or unregistered")
        })
    }

    pub(super) fn rows(self, shape @ [width, ..]: [u64; 3]) -> impl Iterator<Item = Range<u64>> {
        let [_, height, depth] = if shape.contains(&0) { [0; 3] } else { shape };
        let starts = (0..depth)
            .flat_map(move |z| (0..height).map(move |y| self.address + y * self.pitches[0] + z * self.pitches[1]));
        starts.map(move |start| start..start + width)
    }
}

impl Transfer {
    pub fn new(to: End, from: End, shape: [u64; 3]) -> Result<Self> {
        let kind = |end: End| Ok(if shape.contains(&0) { None } else { end.block(shape)?.map(|block| block.kind) });
        Ok(Self { to, from, shape, kinds: [kind(to)?, kind(from)?] })
    }

    pub fn linear((to_memory, to): (u32, u64), (from_memory, from): (u32, u64), bytes: u64) -> Result<Self> {
        Self::new(End::new(to_memory, to), End::new(from_memory, from), [bytes, 1, 1])
    }

    pub fn is_empty(self) -> bool {
        self.shape.contains(&0)
    }

    /// Returns when it is done. A copy within the device need not, and must not wait for a kernel that waits for us.
    pub fn now(self) -> Result {
        let stream = Stream::named(Handle::NULL)?;
        stream.refuse_capture()?;
        match self.kinds.iter().all(|kind| kind.is_some_and(Kind::is_on_device)) {
            true => stream.submit(Operation::Copy(self)),
            false => stream.complete(Operation::Copy(self)),
        }
    }

    /// The program may reuse memory that is not pinned once the call returns. So a copy to it is awaited, and what is
    /// copied from it to the device is read at once.
    pub fn in_stream(self, stream: Handle<Stream>) -> Result {
        let stream = Stream::named(stream)?;
        match self.kinds {
            _ if self.is_empty() => Ok(()),
            [Some(_), Some(_)] => stream.submit(Operation::Copy(self)),
            [Some(to), None] if !to.is_on_host() && stream.is_held_up() => stream.submit(self.staged()?),
            _ => stream.complete(Operation::Copy(self)),
        }
    }

    /// Reads the source now, and writes the target as work.
    fn staged(self) -> Result<Work> {
        let [width, height, depth] = self.shape;
        let mut stage = bytemuck::try_zeroed_vec::<u8>((width * height * depth) as usize).or(Err(OUT_OF_MEMORY))?;
        let end = End { memory: HOST, address: stage.as_mut_ptr() as u64, pitches: [width, width * height] };
        Self { to: end, ..self }.run(&[None, None])?;
        Ok(Work::sequence(vec![Self { from: end, ..self }.work()], stage))
    }

    pub(crate) fn work(self) -> Work {
        Work::new(move || {
            let hold = |end: End, kind: Option<Kind>| kind.map(|_| end.still_there(self.shape)).transpose();
            let blocks = [hold(self.to, self.kinds[0])?, hold(self.from, self.kinds[1])?];
            // The program's own memory is only in use while its call lasts.
            let rows = |end: End, kind: Option<Kind>| end.rows(self.shape).filter(move |_| kind.is_some());
            checking::touch("a copy", rows(self.from, self.kinds[1]), rows(self.to, self.kinds[0]), || {
                self.run(&blocks)
            })
        })
    }

    /// `blocks` hold the target and the source, unless that is the program's own memory.
    #[allow(unsafe_code)]
    fn run(&self, blocks: &[Option<Arc<Block>>; 2]) -> Result {
        let on_gpu = blocks.each_ref().map(|it| it.as_ref().filter(|it| crate::is_on_gpu() && it.kind.is_on_device()));
        let (buffers, bytes) = (on_gpu.map(|block| block.map(|block| &block.buffer)), self.shape[0] as usize);
        for (to, from) in self.to.rows(self.shape).zip(self.from.rows(self.shape)) {
            let (target, source) = (to.start as *mut u8, from.start as *const u8);
            // SAFETY: each end that is not on a GPU lies in a block that we keep alive, or in memory for which the
            // program vouches.
            let outcome = unsafe {
                match buffers {
                    [None, None] => {
                        std::ptr::copy(source, target, bytes);
                        Ok(())
                    }
                    [Some(into), None] => into.write(to.start - into.address(), slice::from_raw_parts(source, bytes)),
                    [None, Some(of)] => of.read(from.start - of.address(), slice::from_raw_parts_mut(target, bytes)),
                    [Some(into), Some(of)] => {
                        let mut stage = bytemuck::try_zeroed_vec::<u8>(bytes).or(Err(OUT_OF_MEMORY))?;
                        of.read(from.start - of.address(), &mut stage)
                            .and_then(|()| into.write(to.start - into.address(), &stage))
                    }
                }
            };
            outcome.inspect_err(crate::report).or(Err(ILLEGAL_ADDRESS))?;
            checking::copied(to.start, from);
        }
        Ok(())
    }
}
