//! The text form, which `docs/internals/ir.md` describes.

mod literal;
mod mnemonic;
mod parse_body;
mod parse_module;
mod print_function;
mod print_module;
mod tokens;

pub use parse_module::{parse, parse_as_source};
pub(crate) use print_function::FunctionText;
