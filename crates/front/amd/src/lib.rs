//! Reads AMD's assembly for the gfx9 family.
//!
//! The code describes a wave of 64 lanes, and is lifted to the program of one lane:
//!
//! - `syntax` sorts the text into instructions, variables and descriptors;
//! - `abi` knows what a launch puts in registers and memory;
//! - `wave` holds one lane's view of the registers, and follows the control flow;
//! - `waits` finds the uses of loads that nothing has waited for, which a checker reports;
//! - `isa` is the table of instructions;
//! - `fold` turns masks back into conditions and branches, and register pairs into 64-bit values.

#![forbid(unsafe_code)]

mod abi;
mod fold;
mod isa;
mod program;
mod syntax;
mod waits;
mod wave;
mod words;

use crosswarp_front_asm::Refusal;
use crosswarp_ir::{Diagnostic, Module, Sources};

pub use isa::instructions;

use abi::Target;
use program::Program;

/// Reads the file called `name`. An instruction that cannot run is no error: it stops the kernels that reach it.
///
/// # Errors
/// If the text is not assembly for an HSA target of the gfx9 family, or does not describe its kernels.
pub fn read(name: &str, text: &str) -> Result<Module, Diagnostic> {
    let mut sources = Sources::default();
    let file = sources.add(name, Some(text.into()));
    let assembly = syntax::parse(file, text, &mut sources)?;
    let (span, target) =
        assembly.target.ok_or_else(|| Diagnostic::new(format!("{name} names no processor with `.amdgcn_target`")))?;
    let target = Target::parse(target).map_err(|why| sources.diagnose(span, why))?;
    let interfaces = abi::interfaces(&assembly, &sources)?;
    let (mut module, lifted) = Program::new(&assembly, &interfaces, sources).lift(&interfaces, target);
    fold::run(&mut module, &lifted);
    Ok(module)
}
