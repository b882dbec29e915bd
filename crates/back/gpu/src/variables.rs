//! The variables in global memory. Constant ones lie there too, since the IR gives them global addresses.

use crosswarp_ir::{Global, GlobalData, Module, Space, Symbol};
use rustc_hash::FxHashMap;

/// Has `claim` give each of them an identifier.
pub fn name_variables(module: &Module, mut claim: impl FnMut(&str) -> String) -> FxHashMap<Global, String> {
    let declared = module.globals.iter().filter(|(_, data)| data.storage.space() == Space::Global);
    declared.map(|(global, data)| (global, claim(&data.name))).collect()
}

/// What a variable starts as.
pub struct Initializer {
    /// The first bytes, with room for the addresses. The rest are zero.
    pub bytes: Vec<u8>,
    /// The offset of each address that only the target's loader knows, with its variable and addend.
    pub addresses: Vec<(usize, Global, i64)>,
}

impl Initializer {
    pub fn of(data: &GlobalData) -> Self {
        let (mut bytes, mut addresses) = (data.contents.clone(), Vec::new());
        for relocation in &data.relocations {
            let (start, addend) = (relocation.offset as usize, relocation.addend);
            bytes.resize(bytes.len().max(start + 8), 0);
            match relocation.symbol {
                // The code has no calls left, and only compares with these numbers.
                Symbol::Function(func) => {
                    bytes[start..][..8].copy_from_slice(&func.address().wrapping_add_signed(addend).to_le_bytes());
                }
                Symbol::Global(target) => addresses.push((start, target, addend)),
            }
        }
        Self { bytes, addresses }
    }
}
