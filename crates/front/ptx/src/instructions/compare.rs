//! Comparison and selection.

use crosswarp_ir::{Builder, FloatCond, IntCond, IntOp, Type, Value, Values};
use strum::EnumString;

use super::Guard::Predicate;
use super::Row;
use super::float::flush_if;
use super::logic::BOOLEAN_OPS;
use crate::error::Outcome;
use crate::lower::Instr;
use crate::syntax::Operand;
use crate::types::Ty::{self, *};

pub(super) const ROWS: &[Row] = &[
    ("setp", Predicate, set_predicate),
    ("set", Predicate, set_number),
    ("selp", Predicate, select),
    ("slct", Predicate, select_by_sign),
];

const VALUES: &[Ty] = &[B16, B32, B64, U16, U32, U64, S16, S32, S64, F16, Bf16, F32, F64, F16x2, Bf16x2];

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Lo,
    Ls,
    Hi,
    Hs,
    Equ,
    Neu,
    Ltu,
    Leu,
    Gtu,
    Geu,
    Num,
    Nan,
}

impl Relation {
    pub fn of_integers(self, b: &Builder<'_>, signed: bool, x: Value, y: Value) -> Option<Value> {
        let (less, at_most) = if signed { (IntCond::LtS, IntCond::LeS) } else { (IntCond::LtU, IntCond::LeU) };
        Some(match self {
            Self::Eq => b.eq(x, y),
            Self::Ne => b.ne(x, y),
            Self::Lt => b.compare(less, x, y),
            Self::Le => b.compare(at_most, x, y),
            Self::Gt => b.compare(less, y, x),
            Self::Ge => b.compare(at_most, y, x),
            Self::Lo => b.lt_u(x, y),
            Self::Ls => b.le_u(x, y),
            Self::Hi => b.gt_u(x, y),
            Self::Hs => b.ge_u(x, y),
            _ => return None,
        })
    }

    fn of_floats(self, b: &Builder<'_>, x: Value, y: Value) -> Option<Value> {
        let opposite = |relation: Self| Some(b.not(relation.of_floats(b, x, y)?));
        match self {
            Self::Eq => Some(b.feq(x, y)),
            Self::Ne => Some(b.fcompare(FloatCond::Ne, x, y)),
            Self::Lt => Some(b.flt(x, y)),
            Self::Le => Some(b.fle(x, y)),
            Self::Gt => Some(b.fgt(x, y)),
            Self::Ge => Some(b.fge(x, y)),
            Self::Nan => Some(b.fcompare(FloatCond::Unordered, x, y)),
            Self::Equ => opposite(Self::Ne),
            Self::Neu => opposite(Self::Eq),
            Self::Ltu => opposite(Self::Ge),
            Self::Leu => opposite(Self::Gt),
            Self::Gtu => opposite(Self::Le),
            Self::Geu => opposite(Self::Lt),
            Self::Num => opposite(Self::Nan),
            Self::Lo | Self::Ls | Self::Hi | Self::Hs => None,
        }
    }
}

/// What `set` and `setp` share.
struct Comparison<'a> {
    destination: &'a Operand<'a>,
    /// The outcome for each lane.
    holds: Values,
    combination: Option<(IntOp, Value)>,
}

impl<'a> Comparison<'a> {
    fn new(i: &Instr<'a, '_>) -> Outcome<Self> {
        let (b, ty, relation, op) = (i.b, i.ty(VALUES)?, i.parse::<Relation>()?, i.option(BOOLEAN_OPS));
        let flush = i.flag("ftz");
        let ([destination, x, y], other) = i.operands_and(op.iter().len())?;
        let lanes = i.read_lanes(x, ty)?.into_iter().zip(i.read_lanes(y, ty)?);
        let holds = lanes.map(|(x, y)| match ty.is_float() {
            true => relation.of_floats(b, flush_if(b, flush, x), flush_if(b, flush, y)),
            false => relation.of_integers(b, ty.is_signed(), x, y),
        });
        let holds = holds.collect::<Option<_>>().ok_or_else(|| i.unknown_form())?;
        let other = other.first().map(|other| i.read(other, Type::I1)).transpose()?;
        Ok(Self { destination, holds, combination: op.zip(other) })
    }

    fn combined(&self, b: &Builder<'_>, holds: Value) -> Value {
        self.combination.map_or(holds, |(op, other)| b.int(op, holds, other))
    }
}

fn set_predicate(i: &Instr<'_, '_>) -> Outcome {
    let (b, it) = (i.b, Comparison::new(i)?);
    let second = || it.combined(b, it.holds.get(1).copied().unwrap_or_else(|| b.not(it.holds[0])));
    i.write_with(it.destination, it.combined(b, it.holds[0]), second)
}

fn set_number(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty) = (i.b, i.ty(&[U16, S16, U32, S32, F16, Bf16, F32, F16x2, Bf16x2])?);
    let it = Comparison::new(i)?;
    let truth = match (ty, it.holds.len()) {
        (U32 | S32, 2) => b.number(Type::I16, -1),
        (_, lanes) if lanes != ty.lanes() => return Err(i.unknown_form()),
        _ if ty.is_float() => b.number(ty.element(), 1.0),
        _ => b.number(ty.element(), -1),
    };
    let lanes: Values = it.holds.iter().map(|&holds| b.select(it.combined(b, holds), truth, 0)).collect();
    i.write(it.destination, i.join(&lanes))
}

fn select(i: &Instr<'_, '_>) -> Outcome {
    let ty = i.ty(VALUES)?;
    let [d, x, y, condition] = i.operands()?;
    let [x, y] = i.read_all([x, y], ty.held_as())?;
    i.write(d, i.b.select(i.read(condition, Type::I1)?, x, y))
}

fn select_by_sign(i: &Instr<'_, '_>) -> Outcome {
    let (b, ty, tested_type) = (i.b, i.ty(VALUES)?, i.ty(&[S32, F32])?);
    let flush = tested_type == F32 && i.flag("ftz");
    let [d, x, y, tested] = i.operands()?;
    let ([x, y], tested) = (i.read_all([x, y], ty.held_as())?, i.read(tested, tested_type.element())?);
    let condition = if tested_type == F32 { b.fge(flush_if(b, flush, tested), 0.0) } else { b.ge_s(tested, 0) };
    i.write(d, b.select(condition, x, y))
}
