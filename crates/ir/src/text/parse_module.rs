//! Reading a module. Declarations come first, so that bodies may name what stands after them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::parse_body::{self, Params};
use super::tokens::{Cursor, Result, SymbolName, Token, tokenize};
use crate::verify::{check_global, check_kernel};
use crate::{
    Bank, BankPart, Diagnostic, File, Func, Function, Global, GlobalData, Kernel, Module, Param, ParamKind, Relocation,
    Sources, Span, Storage, Symbol, Type,
};

/// Reads the text form and verifies it. `name` is what errors call the text.
///
/// ```
/// let module = crosswarp_ir::parse("double.ir", "
///     kernel @double(data: pointer) {
///         x = load.global.f32 data
///         y = fmul.f32 x, 2.0
///         store.global.f32 data, y
///         return
///     }
/// ")?;
/// assert_eq!(module.kernels.len(), 1);
/// # Ok::<(), crosswarp_ir::Diagnostic>(())
/// ```
pub fn parse(name: &str, text: &str) -> std::result::Result<Module, Diagnostic> {
    read(name, text, |_, _| None)
}

/// As [`parse`], but a text that declares no `source` is its own, so that faults name its lines.
pub fn parse_as_source(name: &str, text: &str) -> std::result::Result<Module, Diagnostic> {
    read(name, text, |tokens, sources| {
        let declares = |line: &[Token<'_>]| matches!(line, [first, _, _] if first.text == "source");
        let is_compiled = tokens.split(|token| token.text == "\n").any(declares);
        (!is_compiled).then(|| sources.add(name, Some(text.into())))
    })
}

fn read(
    name: &str,
    text: &str,
    own_file: impl FnOnce(&[Token<'_>], &mut Sources) -> Option<File>,
) -> std::result::Result<Module, Diagnostic> {
    let module = tokenize(text).and_then(|tokens| {
        let mut reader = Reader::default();
        reader.declared.own_file = own_file(&tokens, &mut reader.declared.module.sources);
        let mut cursor = Cursor::new(&tokens);
        cursor.skip_blank_lines();
        while !cursor.is_empty() {
            reader.declaration(&mut cursor)?;
            cursor.expect("\n")?;
            cursor.skip_blank_lines();
        }
        reader.finish()
    });
    module.map_err(|error| Diagnostic::at(name, text, error.bytes, error.message))
}

/// The module so far, and the names in it.
#[derive(Default)]
pub(super) struct Declarations<'t> {
    pub module: Module,
    files: FxHashMap<&'t str, File>,
    /// The text itself, if it is the source.
    own_file: Option<File>,
    symbols: FxHashMap<SymbolName, Symbol>,
}

type Reference<'t> = (SymbolName, Token<'t>);

impl Declarations<'_> {
    pub fn span(&self, cursor: &mut Cursor<'_>) -> Result<Span> {
        let here = self.own_file.map(|file| Span::at(file, cursor.peek(0).line));
        Ok(cursor.span(&self.files, &self.module.sources)?.or(here.unwrap_or_default()))
    }

    pub fn symbol(&self, (name, token): &Reference<'_>) -> Result<Symbol> {
        self.symbols.get(name).copied().ok_or_else(|| token.error("no function or global has this name"))
    }

    pub fn function(&self, reference: &Reference<'_>) -> Result<Func> {
        match self.symbol(reference)? {
            Symbol::Function(func) => Ok(func),
            Symbol::Global(_) => Err(reference.1.error("expected a function")),
        }
    }
}

pub(super) fn declare<K: Eq + Hash, V>(names: &mut FxHashMap<K, V>, name: K, value: V, at: Token<'_>) -> Result<()> {
    names.insert(name, value).map_or(Ok(()), |_| Err(at.error("this name is defined twice")))
}

#[derive(Default)]
struct Reader<'t> {
    declared: Declarations<'t>,
    globals: Vec<(Global, Token<'t>)>,
    relocations: Vec<(Global, u64, Reference<'t>, i64)>,
    kernels: Vec<(Kernel, Reference<'t>)>,
    kernel_names: FxHashMap<String, ()>,
    bodies: Vec<(Func, Params<'t>, Cursor<'t>)>,
}

impl<'t> Reader<'t> {
    fn declaration(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        if cursor.eat("source") {
            let label = cursor.word("a name")?;
            let file = self.declared.module.sources.add(cursor.name()?, None);
            declare(&mut self.declared.files, label.text, file, label)
        } else if cursor.eat("fn") {
            let (name, params) = (cursor.symbol()?, parse_body::params(cursor)?);
            let returns = if cursor.eat("->") { cursor.list(|cursor| cursor.parse("a type"))? } else { Vec::new() };
            self.function(cursor, name, params, &returns)
        } else if cursor.eat("kernel") {
            self.kernel(cursor)
        } else if cursor.eat("bank") {
            let (size, max_groups) = (keyed(cursor, "size")?, keyed(cursor, "groups")?);
            self.declared.module.bank = Some(Bank { size, max_groups, parts: Vec::new() });
            Ok(())
        } else if cursor.eat("part") {
            self.bank_part(cursor)
        } else {
            let storage = cursor.parse("`fn`, `kernel`, `source` or a kind of storage")?;
            self.global(cursor, storage)
        }
    }

    fn function(
        &mut self,
        cursor: &mut Cursor<'t>,
        name: Reference<'t>,
        params: Params<'t>,
        returns: &[Type],
    ) -> Result<()> {
        let (name, token) = name;
        let types: Vec<Type> = params.iter().map(|&(_, ty)| ty).collect();
        let func = self.declared.module.functions.push(Function::new(&name.0, &types, returns));
        declare(&mut self.declared.symbols, name, Symbol::Function(func), token)?;
        cursor.expect("{")?;
        self.bodies.push((func, params, *cursor));
        while !cursor.is_empty() && !cursor.at("}") {
            cursor.next();
        }
        cursor.expect("}")
    }

    fn global(&mut self, cursor: &mut Cursor<'t>, storage: Storage) -> Result<()> {
        let (name, token) = cursor.symbol()?;
        let (size, align) = cursor.layout()?;
        let contents = if cursor.eat("=") { cursor.bytes()? } else { Vec::new() };
        let data = GlobalData { name: name.0.clone(), storage, size, align, contents, relocations: Vec::new() };
        let global = self.declared.module.globals.push(data);
        self.globals.push((global, token));
        while cursor.eat(",") {
            let offset = cursor.parse("an offset")?;
            cursor.expect(":")?;
            let target = cursor.symbol()?;
            let addend = if cursor.at_word() { cursor.parse("a number to add")? } else { 0 };
            self.relocations.push((global, offset, target, addend));
        }
        declare(&mut self.declared.symbols, name, Symbol::Global(global), token)
    }

    fn bank_part(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let token = cursor.peek(0);
        let (name, offset, size) = (cursor.name()?, keyed(cursor, "at")?, keyed(cursor, "size")?);
        let contents = if cursor.eat("=") { cursor.bytes()? } else { Vec::new() };
        let part = BankPart { name, offset, size, contents };
        let bank = self.declared.module.bank.as_mut().filter(|bank| bank.holds(&part));
        bank.ok_or_else(|| token.error("a part lies within a bank that is declared before it"))?.parts.push(part);
        Ok(())
    }

    fn kernel(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let name = cursor.symbol()?;
        declare(&mut self.kernel_names, name.0.0.clone(), (), name.1)?;
        let params = cursor.parenthesised(|cursor| {
            let (token, name) = (cursor.peek(0), cursor.name()?);
            cursor.expect(":")?;
            Ok((token, Param { name, kind: param_kind(cursor)? }))
        })?;
        let values = params.iter().map(|(token, param)| (*token, param.kind.ty())).collect();
        let params = params.into_iter().map(|(_, param)| param).collect();
        let mut kernel = Kernel::new(&name.0.0, self.declared.module.functions.next_key(), params);
        while cursor.at_word() {
            let attribute = cursor.next();
            let mut count = || cursor.parse("a number of threads");
            match attribute.text {
                "subgroup" => kernel.subgroup_size = count()?,
                "padded" => kernel.pads_subgroups = true,
                "lock_step" => kernel.promises_lock_step = true,
                "clustered" => kernel.needs_clusters = true,
                "counts_clusters" => kernel.counts_clusters = true,
                "cluster" => kernel.required_cluster = Some([count()?, count()?, count()?]),
                "block" => kernel.required_block = Some([count()?, count()?, count()?]),
                "max_threads" => kernel.max_threads = Some(count()?),
                _ => return Err(attribute.error("unknown attribute of a kernel")),
            }
        }
        kernel.span = self.declared.span(cursor)?;
        if cursor.eat("=") {
            self.kernels.push((kernel, cursor.symbol()?));
            return Ok(());
        }
        self.kernels.push((kernel, name.clone()));
        self.function(cursor, name, values, &[])
    }

    fn finish(self) -> Result<Module> {
        let mut declared = self.declared;
        for (global, offset, target, addend) in self.relocations {
            let relocation = Relocation { offset, symbol: declared.symbol(&target)?, addend };
            declared.module.globals[global].relocations.push(relocation);
        }
        for (global, token) in self.globals {
            check_global(&declared.module.globals[global], &declared.module).map_err(|why| token.error(why))?;
        }
        for (func, params, cursor) in self.bodies {
            declared.module.functions[func] = parse_body::parse(&declared, func, &params, cursor)?;
        }
        for (mut kernel, target) in self.kernels {
            kernel.function = declared.function(&target)?;
            if declared.module.bank.is_some() {
                kernel.mark_banks_param();
            }
            check_kernel(&kernel, &declared.module).map_err(|why| target.1.error(why))?;
            declared.module.kernels.push(kernel);
        }
        Ok(declared.module)
    }
}

/// A number after a keyword.
fn keyed<T: std::str::FromStr>(cursor: &mut Cursor<'_>, keyword: &str) -> Result<T> {
    cursor.expect(keyword)?;
    cursor.parse("a number")
}

fn param_kind(cursor: &mut Cursor<'_>) -> Result<ParamKind> {
    let word = cursor.word("a kind of parameter")?;
    Ok(match word.text {
        "signed" => ParamKind::Signed(cursor.parse("a type")?),
        "unsigned" => ParamKind::Unsigned(cursor.parse("a type")?),
        "bits" => ParamKind::Bits(cursor.parse("a type")?),
        "pointer" => ParamKind::Pointer,
        "local" => ParamKind::Local,
        "bytes" => cursor.layout().map(|(size, align)| ParamKind::Bytes { size, align })?,
        text => match text.parse::<Type>().map_err(|_| word.error("expected a kind of parameter"))? {
            ty if ty.is_float() => ParamKind::Float(ty),
            ty => ParamKind::Int(ty),
        },
    })
}
