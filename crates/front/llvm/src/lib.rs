//! Reads textual LLVM IR, from release 3.4 on, for the nvptx, amdgcn and spir targets.
//!
//! `parse` turns the text into the tree of `ast`, hiding how releases differ in syntax. `lower` turns that into
//! Crosswarp's IR, where every LLVM value is a list of scalars.

#![forbid(unsafe_code)]

mod ast;
mod lower;
mod parse;
mod signature;
mod target;
mod types;

use std::sync::Arc;

use crosswarp_ir::{AsmOperand, Builder, Diagnostic, Function, Module, SourceFile, Value};
use crosswarp_math::Library;

pub use crate::signature::{DeclaredParam, Signature};

/// Reads a module. Spans name its lines, and have the lines that debug information names as their origin.
pub fn read(name: &str, text: Arc<str>, ptx: &mut dyn Ptx) -> Result<Module, Diagnostic> {
    let unit = parse::run(name, &text)?;
    let file = SourceFile { name: name.to_owned(), text: Some(text.clone()) };
    lower::run(&unit, file, None, ptx)
}

/// Reads what a compiler made of the file `source`. Spans name only the lines that debug information names.
pub fn read_compiled(
    source: SourceFile,
    text: &str,
    find_source: FindSource<'_>,
    ptx: &mut dyn Ptx,
) -> Result<(Module, Vec<Signature>), Diagnostic> {
    let unit = parse::run(&format!("{} (as LLVM IR)", source.name), text)?;
    Ok((lower::run(&unit, source, Some(find_source), ptx)?, signature::all(&unit)))
}

/// Gives the file that debug information calls by a name, or `None` for a library whose code is blamed on its caller.
pub type FindSource<'a> = &'a dyn Fn(&str) -> Option<SourceFile>;

/// A PTX reader, for one module. It serves inline assembly, NVVM's intrinsics and the CUDA runtime's functions.
pub trait Ptx {
    /// Reads the `module asm`, which may be empty. Called first, with all variables and functions declared.
    fn read_preamble(
        &mut self,
        module: &mut Module,
        math: &mut Library,
        name: &str,
        text: &str,
    ) -> Result<(), Diagnostic>;

    /// Forgets the registers of the function before.
    fn start_function(&mut self);

    /// Appends a template in which `$N` is `operands[N]`. Gives the outputs, or says why it cannot run.
    fn emit(
        &mut self,
        builder: &Builder<'_>,
        module: &mut Module,
        math: &mut Library,
        template: &str,
        operands: &[AsmOperand],
    ) -> Result<Vec<Value>, String>;

    /// A function of the CUDA runtime. Its pointers are generic, and a `dim3` is three parameters.
    fn runtime_function(&self, module: &mut Module, name: &str) -> Option<Function>;
}
