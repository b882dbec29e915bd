//! PTX inside another language's functions, as LLVM IR has it.

use crosswarp_ir::{AsmOperand, Builder, Diagnostic, Module, Value};
use crosswarp_math::Library;

use crate::lower::{self, Binding, Body, Budget, Locals, Register, Symbols};
use crate::syntax;

/// The module's names that inline assembly can use. The default knows none.
#[derive(Default)]
pub struct Preamble {
    symbols: Symbols,
}

impl Preamble {
    /// Notes the functions and variables that `module` has by now, and adds those of its module-level assembly.
    pub fn read(module: &mut Module, math: &mut Library, name: &str, text: &str) -> Result<Self, Diagnostic> {
        let functions = module.functions.iter().map(|(func, function)| (&function.name, Binding::Function(func)));
        let globals =
            module.globals.iter().map(|(global, data)| (&data.name, Binding::Global(global, data.storage.space(), 1)));
        let mut symbols = functions.chain(globals).map(|(name, binding)| (name.as_str().into(), binding)).collect();
        if !text.trim().is_empty() {
            symbols = syntax::parse_preamble(text)
                .and_then(|unit| {
                    lower::Declared::new(module, symbols, name, text, &unit)?.define(module, math, &Symbols::default())
                })
                .map_err(|error| error.diagnose(name, text))?;
        }
        Ok(Self { symbols })
    }
}

/// What one function's pieces of assembly leave to the next: the carry flag, declarations and open braces.
#[derive(Default)]
pub struct InlineAssembly {
    locals: Locals,
    emitted: u32,
}

impl InlineAssembly {
    /// Translates an LLVM assembly template at the builder's place and span, and gives its outputs in order.
    ///
    /// It may leave the builder in another block, and it uses variables, so promote the function afterwards. An
    /// instruction that is not supported is recorded in the function; a template that is not PTX is an error.
    pub fn emit(
        &mut self,
        b: &Builder<'_>,
        module: &mut Module,
        math: &mut Library,
        preamble: &Preamble,
        template: &str,
        operands: &[AsmOperand],
    ) -> Result<Vec<Value>, String> {
        self.emitted += 1;
        let text = expand(template, operands, self.emitted)?;
        let mut outputs = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let (ty, value) = match operand {
                AsmOperand::In(value) | AsmOperand::InOut(value) => (b.ty(value), value),
                AsmOperand::Out(ty) => (ty, b.uninit(ty)),
                AsmOperand::Immediate(_) => continue,
            };
            let register = Register::new(b, (ty, 1));
            b.set(register.0[0], value);
            if !matches!(operand, AsmOperand::In(_)) {
                outputs.push(register.0[0]);
            }
            self.locals.bind_operand(&register_name(index), register);
        }
        let (symbols, locals, budget) = (&preamble.symbols, &mut self.locals, &mut Budget::for_text(&text));
        let mut body = Body { b, module, math, symbols, locals, budget, places: None };
        syntax::parse_statements(&text)
            .and_then(|statements| body.statements(&statements))
            .map_err(|error| format!("in inline assembly: {}", error.message))?;
        Ok(outputs.into_iter().map(|var| b.get(var)).collect())
    }
}

fn register_name(index: usize) -> String {
    format!("%${index}")
}

/// Replaces `$N`, `${N}`, `${N:modifier}`, `${:uid}` and `$$`.
fn expand(template: &str, operands: &[AsmOperand], unique: u32) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        text += before;
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let key;
        (key, rest) = match after.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some(braced) => braced,
            None => after.split_at(if after.starts_with('$') { 1 } else { digits }),
        };
        let index = key.split(':').next().and_then(|number| number.parse::<usize>().ok());
        text += &match (key, index.and_then(|index| Some((index, operands.get(index)?)))) {
            ("$", _) => "$".to_owned(),
            (":uid", _) => unique.to_string(),
            (_, Some((_, AsmOperand::Immediate(value)))) => value.to_string(),
            (_, Some((index, _))) => register_name(index),
            (_, None) => return Err(format!("the inline assembly has no operand `${key}`")),
        };
    }
    // The last semicolon is often left out.
    Ok(text + rest + "\n;")
}
