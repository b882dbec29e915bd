//! The notes at the top of PTX that Crosswarp wrote: what a launch must provide and PTX cannot declare.
//!
//! They are comments in the IR's text form, and hold the bank and each shared variable that is too large for PTX.

use crosswarp_ir::{self as ir, Diagnostic, Module, Op, Special, Storage, Symbol};
use smallvec::smallvec;

pub const PREFIX: &str = "// crosswarp: ";

/// Completes a module that was read from `text`. Other compilers' PTX has no notes.
pub fn apply(module: &mut Module, name: &str, text: &str) -> Result<(), Diagnostic> {
    let comments = text.lines().take_while(|line| line.starts_with("//"));
    // Other comments become empty lines, so that errors have the right line numbers.
    let notes: Vec<&str> = comments.map(|line| line.strip_prefix(PREFIX).unwrap_or("")).collect();
    let extra = ir::parse(name, &notes.join("\n"))?;
    for data in extra.globals.values().filter(|data| data.storage == Storage::Shared) {
        let mut declared = module.globals.iter().filter(|(_, it)| it.storage == Storage::DynamicShared);
        let Some((global, _)) = declared.find(|(_, it)| it.name == data.name) else { continue };
        module.globals[global] = data.clone();
        for func in module.kernels.values().map(|kernel| kernel.function).collect::<Vec<_>>() {
            if module.reachable(func).contains(&Symbol::Global(global)) {
                // On a GPU the variable counts as dynamic, and the code allows for that.
                module.functions[func].expand(|b, inst| {
                    let is_size = inst.op == Op::Special(Special::DynamicSharedBytes);
                    is_size.then(|| smallvec![b.add(b.special(Special::DynamicSharedBytes), data.size)])
                });
            }
        }
    }
    let Some(bank) = extra.bank else { return Ok(()) };
    module.bank = Some(bank);
    module.kernels.values_mut().for_each(ir::Kernel::mark_banks_param);
    ir::verify(module)
}
