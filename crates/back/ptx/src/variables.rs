//! Declares the variables in global memory.

use crosswarp_back_gpu::Initializer;
use crosswarp_ir::{Diagnostic, Global, Module};
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub fn declare(module: &Module, names: &FxHashMap<Global, String>) -> Result<String, Diagnostic> {
    let head = |global| {
        let data = &module.globals[global];
        format!(".global .align {} .u8 {}[{}]", data.align, names[&global], data.size.max(1))
    };
    let (mut named_early, mut definitions) = (Vec::new(), String::new());
    for (global, data) in module.globals.iter().filter(|(global, _)| names.contains_key(global)) {
        let Initializer { bytes, addresses } = Initializer::of(data);
        let mut bytes = bytes.iter().map(u8::to_string).collect_vec();
        for (start, target, addend) in addresses {
            let refusal =
                || Diagnostic::new(format!("PTX cannot express the address at byte {start} of `{}`", data.name));
            let name = names.get(&target).ok_or_else(refusal)?;
            named_early.extend((target >= global).then_some(target));
            for (byte, shift) in bytes[start..].iter_mut().zip((0..64).step_by(8)) {
                *byte = format!("{:#X}(generic({name})+{addend})", 0xff_u64 << shift);
            }
        }
        let rows = bytes.chunks(24).map(|row| row.join(", ")).join(",\n\t");
        let initializer = if bytes.is_empty() { rows } else { format!(" = {{\n\t{rows}\n}}") };
        definitions += &format!(".visible {}{initializer};\n", head(global));
    }
    Ok(named_early.into_iter().unique().map(|global| format!(".extern {};\n", head(global))).join("") + &definitions)
}
