//! The memory that each group has to itself, such as a DPU's.

use std::fmt;

use bytemuck::Pod;
use crosswarp_ir::Bank;
use parking_lot::Mutex;

use crate::{Buffer, BufferOptions, Device, Error, ErrorKind, Instance, Result, names};

/// How much is copied at a time.
const CHUNK: u64 = 64 << 10;

/// A variable of which each group has its own, such as one in a DPU's WRAM or MRAM. It keeps its contents between
/// launches.
#[derive(Clone)]
pub struct GroupVariable {
    instance: Instance,
    name: String,
    offset: u64,
    size: u64,
}

impl Instance {
    /// A variable of a module that [has group variables](crate::Module::has_group_variables).
    pub fn group_variable(&self, name: &str) -> Result<GroupVariable> {
        let parts = self.module().ir.bank.iter().flat_map(|bank| &bank.parts).filter(|part| !part.name.is_empty());
        let part = names::find(self.module().name(), "variable", name, parts.map(|part| (part, part.name.as_str())))?;
        Ok(GroupVariable { instance: self.clone(), name: part.name.clone(), offset: part.offset, size: part.size })
    }
}

impl GroupVariable {
    /// Its size in bytes, in one group.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Fills `values` from the bytes that start at `offset` in a group's variable.
    pub fn read<T: Pod>(&self, group: u32, offset: u64, values: &mut [T]) -> Result<()> {
        let (banks, start) = self.locate(group.into(), offset, size_of_val(values) as u64)?;
        banks.read(start, values)
    }

    /// Copies `values` to the bytes that start at `offset` in a group's variable.
    pub fn write<T: Pod>(&self, group: u32, offset: u64, values: &[T]) -> Result<()> {
        let (banks, start) = self.locate(group.into(), offset, size_of_val(values) as u64)?;
        banks.write(start, values)
    }

    /// Cuts a buffer into a row for each group, and copies each to the start of that group's variable.
    pub fn scatter(&self, rows: &Buffer, groups: u64) -> Result<()> {
        self.each_row(rows, groups, |banks, start, row, bytes| banks.copy_range(start, rows, row, bytes))
    }

    /// The reverse of [`GroupVariable::scatter`].
    pub fn gather(&self, rows: &Buffer, groups: u64) -> Result<()> {
        self.each_row(rows, groups, |banks, start, row, bytes| rows.copy_range(row, banks, start, bytes))
    }

    fn each_row(&self, rows: &Buffer, groups: u64, copy: impl Fn(&Buffer, u64, u64, u64) -> Result<()>) -> Result<()> {
        let bytes = rows.len().checked_div(groups).filter(|bytes| bytes * groups == rows.len());
        let bytes = bytes.ok_or_else(|| Error::invalid(format!("{} bytes are not {groups} equal rows", rows.len())))?;
        (0..groups).rev().try_for_each(|group| {
            let (banks, start) = self.locate(group, 0, bytes)?;
            copy(&banks, start, group * bytes, bytes)
        })
    }

    fn locate(&self, group: u64, offset: u64, bytes: u64) -> Result<(Buffer, u64)> {
        let Self { instance, name, size, .. } = self;
        let Some(bank) = instance.module().ir.bank.as_ref().filter(|_| offset.saturating_add(bytes) <= *size) else {
            return Err(Error::invalid(format!(
                "{bytes} bytes at offset {offset} do not fit in `{name}`, which has {size}"
            )));
        };
        Ok((instance.banks().take(instance.device(), bank, group + 1)?, group * bank.size + self.offset + offset))
    }
}

impl fmt::Debug for GroupVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GroupVariable").field(&self.name).finish()
    }
}

/// The banks of as many groups as an instance has needed, in one sparse buffer.
#[derive(Default)]
pub(crate) struct Banks(Mutex<State>);

#[derive(Default)]
struct State {
    buffer: Option<Buffer>,
    /// How many banks have been given their first contents, and may have changed since.
    in_use: u64,
}

impl Banks {
    /// Makes room for so many groups, without touching any memory.
    pub fn reserve(&self, device: &Device, bank: &Bank, groups: u64) -> Result<Buffer> {
        self.0.lock().reserve(device, bank, groups)
    }

    /// The buffer, in which the first so many banks are ready for use.
    pub fn take(&self, device: &Device, bank: &Bank, groups: u64) -> Result<Buffer> {
        let mut state = self.0.lock();
        let buffer = state.reserve(device, bank, groups)?;
        for group in state.in_use..groups {
            bank.parts.iter().try_for_each(|part| buffer.write(group * bank.size + part.offset, &part.contents))?;
            state.in_use += 1;
        }
        Ok(buffer)
    }
}

impl State {
    fn reserve(&mut self, device: &Device, bank: &Bank, groups: u64) -> Result<Buffer> {
        if groups > bank.max_groups.into() {
            let message = format!("there are {groups} groups, and the module's limit is {}", bank.max_groups);
            return Err(Error::plain(ErrorKind::Launch, message));
        }
        let bytes = groups.saturating_mul(bank.size);
        if let Some(buffer) = self.buffer.as_ref().filter(|buffer| buffer.len() >= bytes) {
            return Ok(buffer.clone());
        }
        // Growing reads every bank that is in use, so it should be rare. Where spare banks are free, a second growth
        // takes all that can ever be needed. A GPU may have room for none.
        let options = BufferOptions { sparse: true, ..BufferOptions::named("the memory banks") };
        let allocate = |groups: u64| device.allocate_with(groups.saturating_mul(bank.size), &options);
        let growth = if device.has_sparse_memory() { bank.max_groups.into() } else { 2 };
        let ample = (self.in_use * growth).clamp(groups, bank.max_groups.into());
        let grown = allocate(ample).or_else(|error| if ample > groups { allocate(groups) } else { Err(error) })?;
        self.buffer.iter().try_for_each(|old| copy_sparsely(&grown, old, self.in_use * bank.size))?;
        Ok(self.buffer.insert(grown).clone())
    }
}

/// Copies into a buffer of zeros, and leaves untouched what would stay zero.
fn copy_sparsely(target: &Buffer, source: &Buffer, bytes: u64) -> Result<()> {
    let (mut chunk, zeros) = (vec![0u8; CHUNK as usize], vec![0u8; CHUNK as usize]);
    (0..bytes).step_by(CHUNK as usize).try_for_each(|offset| {
        let chunk = &mut chunk[..(bytes - offset).min(CHUNK) as usize];
        source.read(offset, chunk)?;
        if zeros.starts_with(chunk) { Ok(()) } else { target.write(offset, chunk) }
    })
}
