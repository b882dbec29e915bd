//! Writing a function. Ill-typed IR can be written too, so that it can be looked at.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use cranelift_entity::SecondaryMap;
use itertools::Itertools;

use super::print_module::{Symbols, span};
use super::{literal, mnemonic};
use crate::analysis::Loops;
use crate::signature::{Signature, Types, typed_argument};
use crate::{Block, Def, Edge, Function, Inst, Module, Op, Symbol, Terminator, Type, Value};

/// As in a [`Module`]'s text, but other functions and globals go by their numbers.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        FunctionText::new(self, None).write(f, &format_args!("@{}", literal::name(&self.name)))
    }
}

pub(crate) struct FunctionText<'a> {
    function: &'a Function,
    module: Option<&'a Module>,
    symbols: Cow<'a, Symbols>,
    loops: Loops,
    numbers: SecondaryMap<Value, Option<u32>>,
    renumbered: bool,
}

impl<'a> FunctionText<'a> {
    pub fn new(function: &'a Function, module: Option<&'a Module>) -> Self {
        Self::with_symbols(function, module, Cow::Owned(module.map(Symbols::new).unwrap_or_default()))
    }

    pub(super) fn with_symbols(function: &'a Function, module: Option<&'a Module>, symbols: Cow<'a, Symbols>) -> Self {
        let loops = Loops::of(function);
        let defined = loops.order().iter().map(|&block| &function.blocks[block]).flat_map(|block| {
            block.params.iter().chain(block.insts.iter().flat_map(|&inst| &function.insts[inst].results))
        });
        let mut numbers = SecondaryMap::new();
        defined.zip(0..).for_each(|(&value, number)| numbers[value] = Some(number));
        Self { function, module, symbols, loops, numbers, renumbered: true }
    }

    pub(super) fn write(mut self, f: &mut Formatter<'_>, name: &dyn Display) -> fmt::Result {
        self.renumbered = !f.alternate();
        let function = self.function;
        let span = |place| span(place, self.module.map(|module| &module.sources));
        write!(f, "fn {name}({})", self.params(Function::ENTRY))?;
        if !function.returns.is_empty() {
            write!(f, " -> {}", function.returns.iter().format(", "))?;
        }
        writeln!(f, " {{")?;
        for (slot, data) in &function.slots {
            let name = literal::string(data.name.as_bytes());
            writeln!(f, "    slot {slot} {name} size {} align {}", data.size, data.align)?;
        }
        for (var, ty) in &function.vars {
            writeln!(f, "    var {var}: {ty}")?;
        }
        for (place, why) in &function.unsupported {
            writeln!(f, "    unsupported {}{}", literal::string(why.as_bytes()), span(*place))?;
        }
        for &block in self.loops.order() {
            let data = &function.blocks[block];
            match block {
                Function::ENTRY => {}
                _ if data.params.is_empty() => writeln!(f, "{}:", self.label(block))?,
                _ => writeln!(f, "{}({}):{}", self.label(block), self.params(block), self.names(&data.params))?,
            }
            for &inst in &data.insts {
                let data = &function.insts[inst];
                writeln!(f, "    {}{}{}", self.inst(inst), span(data.span), self.names(&data.results))?;
            }
            writeln!(f, "    {}{}", self.terminator(block), span(data.terminator_span))?;
        }
        writeln!(f, "}}")
    }

    /// A comment with the source's names for the values. It is left out where equal programs must give equal text.
    fn names(&self, values: &[Value]) -> String {
        let named = values.iter().filter(|_| !self.renumbered).filter_map(|&value| {
            self.function.value_name(value).map(|name| format!(" // {value} is {}", literal::name(name)))
        });
        named.collect()
    }

    pub fn inst(&self, inst: Inst) -> impl Display {
        let function = self.function;
        let data = &function.insts[inst];
        fmt::from_fn(move |f| {
            if !data.results.is_empty() {
                write!(f, "{} = ", self.operands(&data.results, &[]))?;
            }
            let typed = match data.op {
                Op::CallIndirect => &data.results[..],
                op => typed_argument(op).and_then(|index| data.args.get(index..=index)).unwrap_or_default(),
            };
            mnemonic::write(f, data.op, &self.types(typed))?;

            let signature = Signature::of_inst(data, function, self.module).ok().flatten();
            let expected = signature.map(|signature| signature.args).unwrap_or_default();
            let from = |first: usize| self.operands(&data.args[first..], expected.get(first..).unwrap_or_default());
            match (data.op, &data.args[..]) {
                (Op::SlotAddress(slot), []) => write!(f, " {slot}"),
                (Op::GlobalAddress(global), []) => write!(f, " {}", self.symbols.name(Symbol::Global(global))),
                (Op::FunctionAddress(func), []) => write!(f, " {}", self.symbols.name(Symbol::Function(func))),
                (Op::Call(func), _) => write!(f, " {}({})", self.symbols.name(Symbol::Function(func)), from(0)),
                (Op::CallIndirect, &[address, ..]) => write!(f, " {}({})", self.operand(address, None), from(1)),
                (Op::Get(var), []) => write!(f, " {var}"),
                (Op::Set(var), _) => write!(f, " {var}, {}", from(0)),
                (op, &[predicate, ref rest @ ..]) if op.is_predicated() => {
                    write!(f, "{}{}", if rest.is_empty() { "" } else { " " }, from(1))?;
                    match (function.ty(predicate), function.def(predicate)) {
                        (Type::I1, Def::Const(1)) => Ok(()),
                        _ => write!(f, " if {}", self.operand(predicate, Some(Type::I1))),
                    }
                }
                (_, []) => Ok(()),
                _ => write!(f, " {}", from(0)),
            }
        })
    }

    pub fn terminator(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| {
            let terminator = &self.function.blocks[block].terminator;
            match terminator {
                Terminator::Jump(_) => f.write_str("jump "),
                Terminator::Branch(condition, _) => write!(f, "branch {}, ", self.operand(*condition, Some(Type::I1))),
                Terminator::Switch(index, _) => write!(f, "switch {}, ", self.operand(*index, Some(Type::I32))),
                Terminator::Return(values) if values.is_empty() => f.write_str("return"),
                Terminator::Return(values) => write!(f, "return {}", self.operands(values, &self.function.returns)),
                Terminator::Exit => f.write_str("exit"),
            }?;
            terminator.edges().iter().map(|edge| self.edge(edge)).format(", ").fmt(f)
        })
    }

    fn edge(&self, edge: &Edge) -> impl Display {
        fmt::from_fn(move |f| {
            let (label, expected) = (self.label(edge.block), self.types(&self.function.blocks[edge.block].params));
            if edge.args.is_empty() {
                label.fmt(f)
            } else {
                write!(f, "{label}({})", self.operands(&edge.args, &expected))
            }
        })
    }

    fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(
            move |f| if self.renumbered { write!(f, "block{}", self.loops.position(block)) } else { block.fmt(f) },
        )
    }

    fn params(&self, block: Block) -> impl Display {
        self.function.blocks[block].params.iter().format_with(", ", |&param, emit| {
            emit(&format_args!("{}: {}", self.operand(param, None), self.function.ty(param)))
        })
    }

    fn types(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.function.ty(value)).collect()
    }

    fn operands(&self, values: &[Value], expected: &[Type]) -> impl Display {
        values.iter().enumerate().map(|(index, &value)| self.operand(value, expected.get(index).copied())).format(", ")
    }

    /// A constant shows its type unless that is the one expected.
    fn operand(&self, value: Value, expected: Option<Type>) -> impl Display {
        fmt::from_fn(move |f| {
            let (ty, def) = (self.function.ty(value), self.function.def(value));
            if matches!(def, Def::Const(_) | Def::Uninit) && expected != Some(ty) {
                write!(f, "{ty} ")?;
            }
            match (def, self.numbers[value]) {
                (Def::Const(bits), _) => literal::constant(ty, bits).fmt(f),
                (Def::Uninit, _) => f.write_str("uninit"),
                _ if !self.renumbered => value.fmt(f),
                (_, Some(number)) => write!(f, "v{number}"),
                (_, None) => write!(f, "undefined_{value}"),
            }
        })
    }
}
