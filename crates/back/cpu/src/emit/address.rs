//! Addresses as sums, so that a vector of them need not be computed where one scalar tells them all.

use std::ops::RangeInclusive;

use crosswarp_back_lanes::{Guesses, Offsets, Shapes};
use crosswarp_ir::{Convert, Function, IntOp, Op, Type, Value};

use super::text::{Reg, Ty};
use super::values::Values;

/// Sums are followed this deep, which keeps the work for each access constant.
const DEPTH: u32 = 6;
/// Lanes that lie this far apart count as unrelated, so that their distances fit in 32 bits.
pub const LONGEST_SPREAD: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    None,
    Zero,
    Sign,
}

/// `value`, extended to the address's width, times `scale`.
#[derive(Clone, Debug)]
pub struct Term {
    pub value: Value,
    pub extension: Extension,
    pub scale: i64,
    /// The value's offsets, certain or likely.
    offsets: Option<Offsets>,
}

#[derive(Clone, Debug)]
pub struct Address {
    ty: Type,
    pub terms: Vec<Term>,
    /// The bytes from lane 0's address to each lane's, if [`Address::is_regular`] holds.
    pub offsets: Option<Offsets>,
}

impl Address {
    pub fn plan(function: &Function, shapes: &Shapes, guesses: &Guesses<'_>, address: Value) -> Self {
        let ty = function.ty(address);
        let mut terms = Vec::new();
        let mut pending = vec![(address, 1i64, if ty == Type::I64 { DEPTH } else { 0 })];
        while let Some((value, scale, depth)) = pending.pop() {
            let mut term = |value, extension| terms.push(Term { value, extension, scale, offsets: guesses.of(value) });
            let Some(inst) = function.producer(value).filter(|_| depth > 0 && shapes.of(value).regular().is_none())
            else {
                term(value, Extension::None);
                continue;
            };
            let mut follow =
                |index: usize, factor: i64| pending.push((inst.args[index], scale.wrapping_mul(factor), depth - 1));
            match (inst.op, inst.args.get(1).and_then(|&second| function.bits_of(second))) {
                (Op::Int(IntOp::Add), _) => [0, 1].into_iter().for_each(|index| follow(index, 1)),
                (Op::Int(IntOp::Sub), _) => [(0, 1), (1, -1)].into_iter().for_each(|(index, sign)| follow(index, sign)),
                (Op::Int(IntOp::Mul), Some(factor)) => follow(0, factor as i64),
                (Op::Int(IntOp::Shl), Some(count)) => follow(0, 1 << (count % 64)),
                (Op::Convert(Convert::ZeroExtend, _), _) if function.ty(inst.args[0]) != Type::I1 => {
                    term(inst.args[0], Extension::Zero)
                }
                (Op::Convert(Convert::SignExtend, _), _) if function.ty(inst.args[0]) != Type::I1 => {
                    term(inst.args[0], Extension::Sign)
                }
                _ => term(value, Extension::None),
            }
        }
        let offsets = terms.iter().try_fold(Offsets::ZERO, |sum, term| {
            let offsets =
                term.offsets.as_ref().filter(|offsets| spread(offsets) <= function.ty(term.value).mask() / 2)?;
            Some(sum.plus(ty, term.scale, offsets))
        });
        Self { ty, terms, offsets: offsets.filter(|offsets| spread(offsets) < LONGEST_SPREAD) }
    }

    /// The first term that is extended.
    pub fn extended(&self) -> Option<&Term> {
        self.terms.iter().find(|term| term.extension != Extension::None)
    }

    /// The sum of some terms in lane 0.
    pub fn scalar<'t>(&self, values: &Values<'_>, terms: impl Iterator<Item = &'t Term>) -> Reg {
        let terms = terms.map(|term| self.scaled(values, term, values.scalar(term.value)));
        terms.reduce(|sum, term| values.w.binary("add", sum, term)).unwrap_or(Ty::of(self.ty).constant(0))
    }

    /// Every lane's address.
    pub fn vector(&self, values: &Values<'_>) -> Reg {
        let w = values.w;
        let (uniform, varying): (Vec<&Term>, _) = self.terms.iter().partition(|term| values.is_uniform(term.value));
        let base = w.splat(self.scalar(values, uniform.into_iter()), values.lanes);
        varying
            .into_iter()
            .fold(base, |sum, term| w.binary("add", sum, self.scaled(values, term, values.vector(term.value))))
    }

    fn scaled(&self, values: &Values<'_>, term: &Term, value: Reg) -> Reg {
        let wide =
            values.w.cast(if term.extension == Extension::Sign { "sext" } else { "zext" }, value, Ty::of(self.ty));
        if term.scale == 1 { wide } else { values.w.binary("mul", wide, term.scale) }
    }

    /// Tests that the active lanes have [`Address::offsets`]: that each guess is right, and that nothing wraps before
    /// it is extended, even with any of `steps` added.
    pub fn is_regular(&self, values: &Values<'_>, predicate: Value, steps: RangeInclusive<i64>) -> Reg {
        let w = values.w;
        let mut holds = Reg::TRUE;
        for (term, offsets) in self.terms.iter().filter_map(|term| Some((term, term.offsets.as_ref()?))) {
            let first = values.scalar(term.value);
            if values.shapes.of(term.value).regular().is_none() {
                let differs = w.compare("icmp ne", values.vector(term.value), values.spread(first, offsets));
                holds = w.and(holds, w.none(w.and(differs, values.vector(predicate))));
            }
            if term.extension != Extension::None && !offsets.are_zero() {
                let bias = if term.extension == Extension::Sign { 1 << (first.ty.bits() - 1) } else { 0 };
                let above_least = w.binary("add", first, offsets.least() + steps.start() + bias);
                holds = w.and(
                    holds,
                    w.compare("icmp ule", above_least, !(spread(offsets) as i64 + steps.end() - steps.start())),
                );
            }
        }
        holds
    }
}

pub fn spread(offsets: &Offsets) -> u64 {
    offsets.greatest().abs_diff(offsets.least())
}
