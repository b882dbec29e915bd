//! The module's variables, at program scope.

use crosswarp_back_gpu::Initializer;
use crosswarp_ir::{Global, GlobalData, Module};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Defines a variable in `space`. One that holds addresses is an array of `ulong`, any other of `uchar`.
pub fn define(
    module: &Module,
    global: Global,
    space: &str,
    names: &FxHashMap<Global, String>,
) -> Result<String, String> {
    let data = &module.globals[global];
    let elements = if data.relocations.is_empty() {
        data.contents.iter().map(u8::to_string).collect_vec()
    } else {
        words(data, names)?
    };
    let rows = elements.chunks(if data.relocations.is_empty() { 20 } else { 4 }).map(|row| row.join(", "));
    let contents = if elements.is_empty() { "0".to_owned() } else { format!("\n    {}\n", rows.format(",\n    ")) };
    Ok(format!("{} = {{{contents}}};\n", head(data, space, &names[&global])))
}

pub fn head(data: &GlobalData, space: &str, name: &str) -> String {
    let (element, bytes) = if data.relocations.is_empty() { ("uchar", 1) } else { ("ulong", 8) };
    let (length, align) = (data.size.max(1).div_ceil(bytes.into()), data.align.max(bytes));
    format!("{space} {element} {name}[{length}] __attribute__((aligned({align})))")
}

fn words(data: &GlobalData, names: &FxHashMap<Global, String>) -> Result<Vec<String>, String> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let Initializer { bytes, addresses } = Initializer::of(data);
    let mut words = bytes.chunks(8).map(|bytes| format!("{:#x}ul", number(bytes))).collect_vec();
    for (start, target, addend) in addresses {
        let name = names.get(&target).filter(|_| start.is_multiple_of(8));
        let name =
            name.ok_or_else(|| format!("OpenCL C cannot express the address at byte {start} of `{}`", data.name))?;
        words[start / 8] = format!("(ulong)((global uchar *){name} + {addend})");
    }
    Ok(words)
}
