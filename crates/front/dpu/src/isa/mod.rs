//! The instruction set: a table of mnemonics, and the decoding of operands by it.

mod conditions;
mod reference;
mod semantics;
mod table;

use std::sync::LazyLock;

use crosswarp_front_asm::{Cursor, Token};
use crosswarp_ir::Value;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::conditions::Class;
pub use self::conditions::{Condition, Outcome};
pub use self::reference::instruction_reference;
use self::table::{TABLE, UNSUPPORTED};
use crate::tasklet::{Register, Tasklet};

pub struct Row {
    name: &'static str,
    slots: &'static [Slot],
    conditions: Class,
    pub effect: Effect,
    summary: &'static str,
}

#[derive(Clone, Copy)]
pub enum Effect {
    Compute(Semantics),
    /// Acts on other tasklets, and may repeat until they have done something.
    Synchronise(Semantics),
    /// Reads the performance counter.
    Time(Semantics),
    /// Jumps if its first operand, less its second, meets the condition.
    Compare(Condition),
    Load(Semantics),
    /// Writes so many bytes at its first operand plus its second.
    Store(u32, fn(&Tasklet<'_>, &Inputs)),
    Act(fn(&Tasklet<'_>, &Inputs)),
    /// Goes to the sum of its operands.
    Call,
    Stop,
    Fault,
}

type Semantics = fn(&Tasklet<'_>, &Inputs) -> Outcome;

/// The values of an instruction's source operands. Those that it lacks are zero.
pub struct Inputs {
    pub values: [Value; 3],
    pub big_endian: bool,
    /// The first operand is an immediate, so the second is the one that conditions call the source.
    pub reversed: bool,
    /// The instruction repeats until its outcome is zero.
    pub retries: bool,
}

/// A place for an operand.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Slot {
    /// A result: a register or `zero`, or a pair after `.u` or `.s`.
    Rc,
    /// A pair for a result.
    Dc,
    /// A register or a number.
    A,
    B,
    /// The same, which may be left out.
    #[strum(to_string = "[b]")]
    MaybeB,
    /// A pair or a number.
    Db,
    /// A number.
    N,
}

pub struct Instruction {
    pub row: &'static Row,
    pub result: Destination,
    pub sources: Vec<Operand>,
    pub big_endian: bool,
    /// With no target, this is a set form.
    pub condition: Option<Condition>,
    pub target: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    None,
    Register(Register),
    Pair { high: Register, signed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Pair(Register),
    /// The tasklet's number, shifted left.
    Id(u32),
    /// A register that never changes.
    Fixed(u32),
    Immediate(i64),
}

impl Operand {
    pub fn constant(self) -> Option<u32> {
        match self {
            Self::Fixed(value) => Some(value),
            Self::Immediate(value) => Some(value as u32),
            _ => None,
        }
    }
}

/// What an expression is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Number,
    /// It is where the instruction goes.
    Target,
}

type Evaluate<'t, 'e> = &'e mut dyn FnMut(Cursor<'_, 't>, Role) -> Result<i64, String>;

impl Instruction {
    pub fn is(&self, name: &str) -> bool {
        self.row.name == name
    }

    pub fn inputs(&self, t: &Tasklet<'_>, address: u32) -> Inputs {
        let value = |index: usize| match self.sources.get(index).copied().unwrap_or(Operand::Fixed(0)) {
            Operand::Register(register) => t.read(register),
            Operand::Pair(high) => t.read_pair(high),
            Operand::Id(shift) => t.shl(t.id(), shift),
            Operand::Fixed(value) => t.word(value),
            Operand::Immediate(value) => t.word(value as u32),
        };
        Inputs {
            values: [0, 1, 2].map(value),
            big_endian: self.big_endian,
            reversed: matches!(self.sources[..], [Operand::Immediate(_), _]),
            retries: self.target == Some(address) && self.condition == Some(Condition::Nz),
        }
    }
}

/// Decodes an instruction, or gives `None` if there is no such mnemonic in the table.
pub fn decode<'t>(
    mnemonic: &str,
    operands: Cursor<'_, 't>,
    evaluate: Evaluate<'t, '_>,
) -> Result<Option<Instruction>, String> {
    static ROWS: LazyLock<FxHashMap<&str, &Row>> = LazyLock::new(|| TABLE.iter().map(|row| (row.name, row)).collect());
    let mnemonic = mnemonic.to_ascii_lowercase();
    let (stem, signed) = match mnemonic.rsplit_once('.') {
        Some((stem, suffix @ ("u" | "s"))) => (stem, Some(suffix == "s")),
        _ => (&*mnemonic, None),
    };
    let widens = |row: &Row| row.slots.first() == Some(&Slot::Rc) && !matches!(row.effect, Effect::Call);
    let Some(&row) = ROWS.get(stem).filter(|row| signed.is_none() || widens(row)) else { return Ok(None) };
    let decoded = decode_operands(row, signed, &operands.operands(), evaluate);
    decoded.map(Some).map_err(|why| format!("{why}; the form is `{}`", format!("{mnemonic} {}", row.form()).trim_end()))
}

pub fn why_unsupported(mnemonic: &str) -> String {
    let stem = mnemonic.split('.').next().unwrap_or_default();
    match UNSUPPORTED.iter().find(|(names, _)| names.contains(&stem)) {
        Some((_, why)) => format!("the instruction `{mnemonic}` is not supported: {why}"),
        None => format!("unknown instruction `{mnemonic}`"),
    }
}

impl Row {
    fn form(&self) -> String {
        let label = matches!(self.effect, Effect::Compare(_)).then_some("label".to_owned());
        self.slots.iter().map(Slot::to_string).chain(label).join(", ")
    }
}

fn decode_operands<'t>(
    row: &'static Row,
    signed: Option<bool>,
    mut texts: &[Cursor<'_, 't>],
    evaluate: Evaluate<'t, '_>,
) -> Result<Instruction, String> {
    let (result, sources) = (Destination::None, Vec::new());
    let mut decoded = Instruction { row, result, sources, big_endian: false, condition: None, target: None };
    if let [Cursor([Token::Sign("!"), Token::Name(order @ ("big" | "little"))]), rest @ ..] = texts
        && matches!(row.effect, Effect::Load(_) | Effect::Store(..))
    {
        (decoded.big_endian, texts) = (*order == "big", rest);
    }
    let is_variable = |&text: &Cursor<'_, 't>| register(text).is_some_and(|operand| operand.constant().is_none());
    let is_direct_call = matches!(row.effect, Effect::Call) && !texts.iter().skip(row.slots.len() - 2).any(is_variable);
    let role = if is_direct_call { Role::Target } else { Role::Number };
    for &slot in row.slots {
        let Some(&text) = texts.split_off_first() else {
            if slot == Slot::MaybeB {
                break;
            }
            return Err("too few operands".to_owned());
        };
        match (slot, register(text), signed) {
            (Slot::Rc, Some(Operand::Fixed(0)), None) => {}
            (Slot::Rc, Some(Operand::Register(register)), None) => decoded.result = Destination::Register(register),
            (Slot::Rc, Some(Operand::Pair(high)), Some(_)) | (Slot::Dc, Some(Operand::Pair(high)), _) => {
                decoded.result = Destination::Pair { high, signed: signed == Some(true) };
            }
            (Slot::Rc, _, None) => return Err(format!("`{text}` is not one of r0 to r23, or `zero`")),
            (Slot::Rc | Slot::Dc, ..) => return Err(format!("`{text}` is not one of the pairs d0, d2 to d22")),
            (_, None, _) | (Slot::N, ..) => decoded.sources.push(Operand::Immediate(number(text, role, evaluate)?)),
            (_, Some(operand), _) if matches!(operand, Operand::Pair(_)) == (slot == Slot::Db) => {
                decoded.sources.push(operand)
            }
            _ => return Err(format!("`{text}` has the wrong width")),
        }
    }
    let (condition, label) = match (row.effect, texts) {
        (Effect::Compare(condition), &[label]) => (Some(condition), Some(label)),
        (Effect::Compare(_), []) => return Err("too few operands".to_owned()),
        (_, []) => (None, None),
        (_, &[name, label]) if row.conditions != Class::None => {
            (Some(row.conditions.parse(&name.to_string())?), Some(label))
        }
        (Effect::Compute(_), &[name]) if row.slots[0] == Slot::Rc => {
            (Some(row.conditions.parse(&name.to_string())?), None)
        }
        (_, [_]) if row.conditions != Class::None => return Err("a condition needs a label here".to_owned()),
        _ => return Err("too many operands".to_owned()),
    };
    let target = label.map(|label| number(label, Role::Target, evaluate)).transpose()?;
    if condition != Some(Condition::False) {
        (decoded.condition, decoded.target) = (condition, target.map(|target| target as u32));
    }
    Ok(decoded)
}

fn number<'t>(text: Cursor<'_, 't>, role: Role, evaluate: Evaluate<'t, '_>) -> Result<i64, String> {
    let value = evaluate(text, role)?;
    (-1 << 31..1 << 32).contains(&value).then_some(value).ok_or_else(|| format!("{value} does not fit in 32 bits"))
}

fn register(operand: Cursor<'_, '_>) -> Option<Operand> {
    let [Token::Name(text)] = *operand.0 else { return None };
    Some(match text {
        "zero" => Operand::Fixed(0),
        "one" => Operand::Fixed(1),
        "lneg" => Operand::Fixed(u32::MAX),
        "mneg" => Operand::Fixed(1 << 31),
        "id" => Operand::Id(0),
        "id2" => Operand::Id(1),
        "id4" => Operand::Id(2),
        "id8" => Operand::Id(3),
        _ => {
            let (letter, digits) = text.split_at_checked(1)?;
            match (letter, digits.parse().ok().filter(|&number| number < Register::GENERAL)?) {
                ("r" | "R", number) => Operand::Register(Register(number)),
                ("d" | "D", number) if number % 2 == 0 => Operand::Pair(Register(number)),
                _ => return None,
            }
        }
    })
}
