//! Variables and their contents.

use super::expression::{Expression, Relocation};
use crate::Refusal;

/// The limit on the bytes that directives spell out, over the whole file. Zeros that end a variable are free.
const MAX_CONTENTS: usize = 256 << 20;

pub struct Variable<'a> {
    pub name: &'a str,
    pub writable: bool,
    pub align: u32,
    pub size: u64,
    /// The first bytes. The rest are zero.
    pub contents: Vec<u8>,
    pub pointers: Vec<Pointer<'a>>,
}

/// Eight bytes of a variable that hold an address.
pub struct Pointer<'a> {
    pub offset: u64,
    pub target: &'a str,
    pub addend: i64,
}

impl<'a> Variable<'a> {
    pub const fn new(name: &'a str, writable: bool, align: u32) -> Self {
        Self { name, writable, align, size: 0, contents: Vec::new(), pointers: Vec::new() }
    }

    pub fn append_integer(&mut self, width: usize, value: Expression<'a>, spent: &mut usize) -> Result<(), Refusal> {
        if let (8, Some((target, Relocation::Address))) = (width, value.symbol) {
            self.pointers.push(Pointer { offset: self.size, target, addend: value.number });
            return self.append(&[0; 8], 1, spent);
        }
        self.append(&value.as_number()?.to_le_bytes()[..width], 1, spent)
    }

    /// Adds `bytes`, `count` times. `spent` counts the bytes that all variables hold.
    pub fn append(&mut self, bytes: &[u8], count: u64, spent: &mut usize) -> Result<(), Refusal> {
        let too_large = || format!("variables hold more than the limit of {} MiB of data", MAX_CONTENTS >> 20);
        let added = count.checked_mul(bytes.len() as u64);
        let end = added.and_then(|added| self.size.checked_add(added)).ok_or_else(too_large)?;
        if bytes.iter().any(|&byte| byte != 0) {
            *spent = spent.saturating_add(end as usize - self.contents.len());
            if *spent > MAX_CONTENTS {
                return Err(too_large());
            }
            self.contents.resize(self.size as usize, 0);
            self.contents.extend(bytes.repeat(count as usize));
        }
        self.size = end;
        Ok(())
    }
}
