//! Writing a module.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{FunctionText, literal};
use crate::{Bank, GlobalData, Kernel, Module, ParamKind, Sources, Span, Symbol};

/// Text that [`parse`](crate::parse) reads back. Values and blocks are numbered afresh, so that equal programs give
/// equal text; `{:#}` keeps their own numbers.
impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let symbols = Symbols::new(self);
        for (file, source) in &self.sources.files {
            writeln!(f, "source {file} {}", literal::string(source.name.as_bytes()))?;
        }
        for (global, data) in &self.globals {
            write_global(f, Symbol::Global(global), data, &symbols)?;
        }
        self.bank.iter().try_for_each(|bank| write_bank(f, bank))?;
        for kernel in self.kernels.values() {
            write_kernel(f, kernel, &symbols)?;
        }
        let mut first = self.sources.files.is_empty() && self.globals.is_empty() && self.kernels.is_empty();
        for (func, function) in &self.functions {
            f.write_str(if std::mem::take(&mut first) { "" } else { "\n" })?;
            let text = FunctionText::with_symbols(function, Some(self), std::borrow::Cow::Borrowed(&symbols));
            text.write(f, &symbols.name(Symbol::Function(func)))?;
        }
        Ok(())
    }
}

/// A distinct name for each function and global: its own, then `#` and a number if that is taken.
#[derive(Clone, Default)]
pub(super) struct Symbols(FxHashMap<Symbol, String>);

impl Symbols {
    pub fn new(module: &Module) -> Self {
        let globals = module.globals.iter().map(|(global, data)| (Symbol::Global(global), &data.name));
        let functions = module.functions.iter().map(|(func, data)| (Symbol::Function(func), &data.name));
        let mut counts = FxHashMap::<&str, u32>::default();
        let named = globals.chain(functions).map(|(symbol, name)| {
            match *counts.entry(name).and_modify(|count| *count += 1).or_default() {
                0 => (symbol, format!("@{}", literal::name(name))),
                count => (symbol, format!("@{}#{count}", literal::name(name))),
            }
        });
        Self(named.collect())
    }

    pub fn name(&self, symbol: Symbol) -> impl Display {
        fmt::from_fn(move |f| match (self.0.get(&symbol), symbol) {
            (Some(name), _) => f.write_str(name),
            (None, Symbol::Global(global)) => write!(f, "@{global}"),
            (None, Symbol::Function(func)) => write!(f, "@{func}"),
        })
    }
}

fn write_global(f: &mut Formatter<'_>, symbol: Symbol, data: &GlobalData, symbols: &Symbols) -> fmt::Result {
    write!(f, "{} {} size {} align {}", data.storage, symbols.name(symbol), data.size, data.align)?;
    if !data.contents.is_empty() {
        write!(f, " = {}", literal::string(&data.contents))?;
    }
    for entry in &data.relocations {
        write!(f, ", {}: {} {:+}", entry.offset, symbols.name(entry.symbol), entry.addend)?;
    }
    writeln!(f)
}

fn write_bank(f: &mut Formatter<'_>, bank: &Bank) -> fmt::Result {
    writeln!(f, "bank size {} groups {}", bank.size, bank.max_groups)?;
    bank.parts.iter().try_for_each(|part| {
        write!(f, "part {} at {} size {}", literal::string(part.name.as_bytes()), part.offset, part.size)?;
        if !part.contents.is_empty() {
            write!(f, " = {}", literal::string(&part.contents))?;
        }
        writeln!(f)
    })
}

fn write_kernel(f: &mut Formatter<'_>, kernel: &Kernel, symbols: &Symbols) -> fmt::Result {
    let params = kernel.params.iter().map(|param| format!("{}: {}", literal::name(&param.name), kind(param.kind)));
    write!(f, "kernel @{}({}) subgroup {}", literal::name(&kernel.name), params.format(", "), kernel.subgroup_size)?;
    f.write_str(if kernel.pads_subgroups { " padded" } else { "" })?;
    f.write_str(if kernel.promises_lock_step { " lock_step" } else { "" })?;
    f.write_str(if kernel.needs_clusters { " clustered" } else { "" })?;
    f.write_str(if kernel.counts_clusters { " counts_clusters" } else { "" })?;
    if let Some([x, y, z]) = kernel.required_block {
        write!(f, " block {x} {y} {z}")?;
    }
    if let Some([x, y, z]) = kernel.required_cluster {
        write!(f, " cluster {x} {y} {z}")?;
    }
    if let Some(threads) = kernel.max_threads {
        write!(f, " max_threads {threads}")?;
    }
    writeln!(f, "{} = {}", span(kernel.span, None), symbols.name(Symbol::Function(kernel.function)))
}

fn kind(kind: ParamKind) -> impl Display {
    fmt::from_fn(move |f| match kind {
        ParamKind::Int(ty) | ParamKind::Float(ty) => ty.fmt(f),
        ParamKind::Signed(ty) => write!(f, "signed {ty}"),
        ParamKind::Unsigned(ty) => write!(f, "unsigned {ty}"),
        ParamKind::Bits(ty) => write!(f, "bits {ty}"),
        ParamKind::Pointer | ParamKind::Banks => f.write_str("pointer"),
        ParamKind::Local => f.write_str("local"),
        ParamKind::Bytes { size, align } => write!(f, "bytes size {size} align {align}"),
    })
}

/// A span with a space before it, or nothing if it names no place. Only its sources know its callers.
pub(super) fn span(span: Span, sources: Option<&Sources>) -> impl Display {
    let lines = |span: Span| {
        let line = span.line.map(|line| format!("{}:{}", line.file, line.number));
        let origin = span.origin.map(|line| format!("from {}:{}", line.file, line.number));
        line.iter().chain(&origin).join(" ")
    };
    fmt::from_fn(move |f| {
        let callers = sources.into_iter().flat_map(|sources| sources.callers(span));
        match span.without_callers() {
            Span::NOWHERE => Ok(()),
            own => write!(f, " [{}]", [own].into_iter().chain(callers).map(lines).format(" in ")),
        }
    })
}
