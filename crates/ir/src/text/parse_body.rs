//! Reading the body of a function. Operands are looked up at its end, so blocks may stand in any order.

use rustc_hash::FxHashMap;

use super::parse_module::{Declarations, declare};
use super::tokens::{Cursor, Result, Token};
use super::{literal, mnemonic};
use crate::analysis::{Cfg, check_nesting};
use crate::signature::{Signature, Types};
use crate::verify::{Place, check_body};
use crate::{Block, Edge, Func, Function, Inst, Op, Slot, SlotData, Symbol, Terminator, Type, Value, Values, Var, ssa};

pub(super) type Params<'t> = Vec<(Token<'t>, Type)>;

/// Reads from after the opening brace to the closing one.
pub(super) fn parse<'t>(
    declared: &Declarations<'t>,
    func: Func,
    params: &Params<'t>,
    mut cursor: Cursor<'t>,
) -> Result<Function> {
    let mut body = Body {
        declared,
        function: declared.module.functions[func].clone(),
        open: Some(Function::ENTRY),
        names: Names::default(),
        insts: Vec::new(),
        endings: Vec::new(),
        places: FxHashMap::default(),
    };
    for (index, &(name, _)) in params.iter().enumerate() {
        body.define(name, body.function.params()[index])?;
    }
    cursor.skip_blank_lines();
    while !cursor.at("}") {
        body.line(&mut cursor)?;
        cursor.expect("\n")?;
        cursor.skip_blank_lines();
    }
    body.expect_closed(cursor.peek(0))?;
    body.finish(cursor.peek(0))
}

pub(super) fn params<'t>(cursor: &mut Cursor<'t>) -> Result<Params<'t>> {
    cursor.parenthesised(typed_name)
}

fn typed_name<'t>(cursor: &mut Cursor<'t>) -> Result<(Token<'t>, Type)> {
    let name = cursor.word("a name")?;
    cursor.expect(":")?;
    Ok((name, cursor.parse("a type")?))
}

/// A name or a constant, with the type that stands before it.
#[derive(Clone, Copy)]
struct Operand<'t>(Option<Type>, Token<'t>);

fn operand<'t>(cursor: &mut Cursor<'t>) -> Result<Operand<'t>> {
    let first = cursor.word("a value")?;
    match first.text.parse() {
        Ok(ty) => Ok(Operand(Some(ty), cursor.word("a constant")?)),
        Err(_) => Ok(Operand(None, first)),
    }
}

/// A list of operands, which may be empty.
fn operands<'t>(cursor: &mut Cursor<'t>) -> Result<Vec<Operand<'t>>> {
    if cursor.at_word() && !cursor.at("if") { cursor.list(operand) } else { Ok(Vec::new()) }
}

type Target<'t> = (Token<'t>, Vec<Operand<'t>>);

fn target<'t>(cursor: &mut Cursor<'t>) -> Result<Target<'t>> {
    Ok((cursor.word("a block")?, cursor.parenthesised(operand)?))
}

/// A terminator whose names have not been looked up.
enum Ending<'t> {
    Jump(Target<'t>),
    Branch(Operand<'t>, [Target<'t>; 2]),
    Switch(Operand<'t>, Vec<Target<'t>>),
    Return(Vec<Operand<'t>>),
    Exit,
}

fn ending<'t>(cursor: &mut Cursor<'t>) -> Result<Ending<'t>> {
    let keyword = cursor.next();
    let mut choice = || {
        let condition = operand(cursor)?;
        cursor.expect(",")?;
        Ok((condition, cursor.list(target)?))
    };
    Ok(match keyword.text {
        "branch" => {
            let (condition, targets) = choice()?;
            Ending::Branch(condition, targets.try_into().map_err(|_| keyword.error("a branch has two edges"))?)
        }
        "switch" => choice().map(|(index, targets)| Ending::Switch(index, targets))?,
        "jump" => Ending::Jump(target(cursor)?),
        "return" => Ending::Return(operands(cursor)?),
        _ => Ending::Exit,
    })
}

#[derive(Default)]
struct Names<'t> {
    values: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    slots: FxHashMap<&'t str, Slot>,
    vars: FxHashMap<&'t str, Var>,
}

fn look_up<T: Copy>(names: &FxHashMap<&str, T>, name: Token<'_>, what: &str) -> Result<T> {
    names.get(name.text).copied().ok_or_else(|| name.error(format!("no {what} has this name")))
}

struct Body<'d, 't> {
    declared: &'d Declarations<'t>,
    function: Function,
    /// The block being read, until its terminator.
    open: Option<Block>,
    names: Names<'t>,
    /// Each instruction with the operands that follow those it has, and the types expected of all its arguments.
    insts: Vec<(Inst, Vec<Operand<'t>>, Types)>,
    endings: Vec<(Block, Ending<'t>)>,
    places: FxHashMap<Place, Token<'t>>,
}

impl<'t> Body<'_, 't> {
    fn line(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let first = cursor.peek(0);
        match (first.text, cursor.peek(1).text) {
            (_, ":" | "(") => self.label(cursor),
            (_, "=" | ",") => {
                let results = cursor.list(|cursor| cursor.word("a name"))?;
                cursor.expect("=")?;
                self.inst(cursor, &results)
            }
            ("slot" | "var" | "unsupported", _) => self.declaration(cursor),
            ("jump" | "branch" | "switch" | "return" | "exit", _) => {
                let block = self.open_block(first)?;
                self.endings.push((block, ending(cursor)?));
                self.function.blocks[block].terminator_span = self.declared.span(cursor)?;
                self.places.insert(Place::Terminator(block), first);
                self.open = None;
                Ok(())
            }
            _ => self.inst(cursor, &[]),
        }
    }

    fn open_block(&self, at: Token<'_>) -> Result<Block> {
        self.open.ok_or_else(|| at.error("expected a label, as the block before has ended"))
    }

    fn expect_closed(&self, at: Token<'_>) -> Result<()> {
        self.open.map_or(Ok(()), |_| Err(at.error("the block before this has no terminator")))
    }

    fn define(&mut self, name: Token<'t>, value: Value) -> Result<()> {
        if literal::is_constant(name.text) || name.text == "if" || name.text.parse::<Type>().is_ok() {
            return Err(name.error("this cannot be the name of a value"));
        }
        declare(&mut self.names.values, name.text, value, name)
    }

    fn label(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let name = cursor.word("a label")?;
        self.expect_closed(name)?;
        let block = self.function.add_block();
        declare(&mut self.names.blocks, name.text, block, name)?;
        for (name, ty) in params(cursor)? {
            let param = self.function.add_param(block, ty);
            self.define(name, param)?;
        }
        self.open = Some(block);
        cursor.expect(":")
    }

    fn declaration(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        match cursor.next().text {
            "slot" => {
                let label = cursor.word("a name")?;
                let name = if cursor.at_string() { cursor.name()? } else { label.text.to_owned() };
                let (size, align) = cursor.layout()?;
                let slot = self.function.slots.push(SlotData { name, size, align });
                declare(&mut self.names.slots, label.text, slot, label)
            }
            "var" => {
                let (name, ty) = typed_name(cursor)?;
                declare(&mut self.names.vars, name.text, self.function.vars.push(ty), name)
            }
            _ => {
                let why = cursor.name()?;
                self.function.unsupported.push((self.declared.span(cursor)?, why));
                Ok(())
            }
        }
    }

    fn inst(&mut self, cursor: &mut Cursor<'t>, results: &[Token<'t>]) -> Result<()> {
        let word = cursor.word("an instruction")?;
        let block = self.open_block(word)?;
        let (op, types) = match self.naming_op(word, cursor)? {
            Some(op) => (op, Types::new()),
            None => mnemonic::read(word.text).map_err(|message| word.error(message))?,
        };
        let ty = types.first().copied().unwrap_or(Type::I1);
        let signature = Signature::of(op, ty, &self.function, Some(&self.declared.module));
        let signature = signature.map_err(|why| word.error(why))?;
        let signature = signature.unwrap_or_else(|| Signature { args: [Type::I64][..].into(), results: types });
        if results.len() != signature.results.len() {
            return Err(word.error(format!("expected {} names for the results", signature.results.len())));
        }

        let mut written = operands(cursor)?;
        if matches!(op, Op::Call(_) | Op::CallIndirect) {
            written.extend(cursor.parenthesised(operand)?);
        }
        let mut args = Values::new();
        if op.is_predicated() && cursor.eat("if") {
            written.insert(0, operand(cursor)?);
        } else if op.is_predicated() {
            args.push(self.function.constant(Type::I1, 1));
        }
        let inst = self.function.add_inst(op, &args, &signature.results, self.declared.span(cursor)?);
        self.function.blocks[block].insts.push(inst);
        self.insts.push((inst, written, signature.args));
        self.places.insert(Place::Inst(inst), word);
        let values = self.function.insts[inst].results.clone();
        results.iter().zip(values).try_for_each(|(&name, value)| self.define(name, value))
    }

    /// The operations that name a function, global, slot or variable.
    fn naming_op(&self, word: Token<'t>, cursor: &mut Cursor<'t>) -> Result<Option<Op>> {
        Ok(Some(match word.text {
            "address" if cursor.at("@") => match self.declared.symbol(&cursor.symbol()?)? {
                Symbol::Global(global) => Op::GlobalAddress(global),
                Symbol::Function(func) => Op::FunctionAddress(func),
            },
            "address" => Op::SlotAddress(look_up(&self.names.slots, cursor.next(), "slot")?),
            "call" => Op::Call(self.declared.function(&cursor.symbol()?)?),
            "get" => Op::Get(look_up(&self.names.vars, cursor.next(), "variable")?),
            "set" => {
                let var = look_up(&self.names.vars, cursor.next(), "variable")?;
                cursor.expect(",")?;
                Op::Set(var)
            }
            _ => return Ok(None),
        }))
    }

    fn finish(mut self, end: Token<'t>) -> Result<Function> {
        for (inst, operands, expected) in std::mem::take(&mut self.insts) {
            let values = self.values(&operands, &expected[self.function.insts[inst].args.len()..])?;
            self.function.insts[inst].args.extend(values);
        }
        for (block, ending) in std::mem::take(&mut self.endings) {
            self.function.blocks[block].terminator = self.terminator(ending)?;
        }
        // Checking takes longer the deeper that loops nest.
        check_nesting(&Cfg::new(&self.function)).map_err(|(_, why)| end.error(why))?;
        check_body(&self.function, Some(&self.declared.module))
            .map_err(|flaw| self.places.get(&flaw.place).unwrap_or(&end).error(flaw.message))?;
        ssa::promote_input(&mut self.function);
        Ok(self.function)
    }

    fn terminator(&mut self, ending: Ending<'t>) -> Result<Terminator> {
        Ok(match ending {
            Ending::Jump(target) => Terminator::Jump(self.edge(&target)?),
            Ending::Branch(condition, [first, second]) => {
                Terminator::Branch(self.value(condition, Some(Type::I1))?, [self.edge(&first)?, self.edge(&second)?])
            }
            Ending::Switch(index, targets) => {
                let edges = targets.iter().map(|target| self.edge(target)).collect::<Result<_>>()?;
                Terminator::Switch(self.value(index, Some(Type::I32))?, edges)
            }
            Ending::Return(operands) => Terminator::Return(self.values(&operands, &self.function.returns.clone())?),
            Ending::Exit => Terminator::Exit,
        })
    }

    fn edge(&mut self, (name, operands): &Target<'t>) -> Result<Edge> {
        let block = look_up(&self.names.blocks, *name, "block")?;
        let params = self.function.blocks[block].params.iter().take(operands.len());
        let expected: Types = params.map(|&param| self.function.ty(param)).collect();
        Ok(Edge { block, args: self.values(operands, &expected)? })
    }

    fn values(&mut self, operands: &[Operand<'t>], expected: &[Type]) -> Result<Values> {
        operands.iter().enumerate().map(|(index, &operand)| self.value(operand, expected.get(index).copied())).collect()
    }

    fn value(&mut self, Operand(stated, word): Operand<'t>, expected: Option<Type>) -> Result<Value> {
        if !literal::is_constant(word.text) {
            let value = look_up(&self.names.values, word, "value")?;
            let found = self.function.ty(value);
            return match stated.or(expected) {
                Some(ty) if ty != found => Err(word.error(format!("expected {ty}, found {found}"))),
                _ => Ok(value),
            };
        }
        let ty = stated.or(expected).ok_or_else(|| word.error("one operand too many, or a constant with no type"))?;
        if word.text == "uninit" {
            return Ok(self.function.uninit(ty));
        }
        let bits = literal::read_constant(ty, word.text).ok_or_else(|| word.error(format!("this is no {ty}")))?;
        Ok(self.function.constant(ty, bits))
    }
}
