//! Copies and fills that a kernel has queued.

use super::Caller;
use crate::{Context, Direction, Error, Region, Stopped};

/// Rows in global memory.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub start: u64,
    /// From the start of one row to that of the next.
    pub pitch: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Memory(Rows),
    Byte(u8),
}

pub(super) struct Transfer {
    pub to: Rows,
    pub from: Source,
    pub row_bytes: u64,
    pub rows: u64,
}

impl Transfer {
    /// Faults in the thread that asks for the transfer, unless each side lies within one buffer.
    pub fn check(&self, caller: &Caller<'_>) -> Result<(), Stopped> {
        let context = caller.context;
        let check = |Rows { start, pitch }, direction| {
            let last = start.saturating_add(pitch.saturating_mul(self.rows - 1)).saturating_add(self.row_bytes - 1);
            let region = context.memory().find(start);
            let region =
                region.filter(|region| direction == Direction::Read || region.is_writable()).unwrap_or_default();
            let outside = [start, last].into_iter().find(|&address| !region.holds(address, 1));
            outside.map_or(Ok(()), |address| Err(context.bad_access(caller.site, direction, address, 1, 1)))
        };
        match self.from {
            _ if self.is_empty() => return Ok(()),
            Source::Memory(rows) => check(rows, Direction::Read)?,
            Source::Byte(_) => {}
        }
        check(self.to, Direction::Write)
    }

    fn is_empty(&self) -> bool {
        self.rows == 0 || self.row_bytes == 0
    }

    pub fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        if self.is_empty() {
            return Ok(());
        }
        let find = |rows: Rows| context.memory().find(rows.start).unwrap_or_default();
        let target = find(self.to);
        let source = if let Source::Memory(rows) = self.from { find(rows) } else { Region::default() };
        for row in 0..self.rows {
            for offset in (0..self.row_bytes).step_by(size_of::<u64>()) {
                context.poll()?;
                let bytes = (self.row_bytes - offset).min(size_of::<u64>() as u64) as u32;
                let address = |rows: Rows| rows.start + row * rows.pitch + offset;
                // Regions move powers of two, so the end of a row goes byte by byte.
                let step = if bytes.is_power_of_two() { bytes } else { 1 };
                for part in (0..u64::from(bytes)).step_by(step as usize) {
                    let bits = match self.from {
                        Source::Memory(rows) => source.load(address(rows) + part, step),
                        Source::Byte(byte) => Some(u64::from_le_bytes([byte; 8])),
                    };
                    bits.and_then(|bits| target.store(address(self.to) + part, step, bits)).ok_or_else(|| {
                        let why = "cannot reach the memory of a copy or fill that a kernel queued";
                        context.fail(Error::Refused(crosswarp_ir::Diagnostic::new(why)))
                    })?;
                }
            }
        }
        Ok(())
    }
}
