//! Addresses as sums of scaled terms. Where lanes are at constant offsets, one scalar sum then stands for the vector.

use crosswarp_analysis::{Guesses, Offsets, Shapes};
use crosswarp_ir::{Convert, Function, IntOp, Type, Value, View};
use itertools::Itertools;

use crate::machine::tuning::ADDRESS_DEPTH;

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
    pub offsets: Option<Offsets>,
}

#[derive(Clone, Debug)]
pub struct Address {
    pub ty: Type,
    pub terms: Vec<Term>,
    /// The bytes from lane 0's address to each lane's, provided that the guesses are right and no term wraps
    /// before it is extended. The code checks both.
    pub offsets: Option<Offsets>,
}

impl Address {
    pub fn new(function: &Function, shapes: &Shapes, guesses: &Guesses<'_>, address: Value) -> Self {
        let ty = function.ty(address);
        let mut terms = Vec::new();
        let mut pending = vec![(address, 1i64, if ty == Type::I64 { ADDRESS_DEPTH } else { 0 })];
        while let Some((value, scale, depth)) = pending.pop() {
            let mut term = |value, extension| terms.push(Term { value, extension, scale, offsets: guesses.of(value) });
            let Some(inst) = function.producer(value).filter(|_| depth > 0 && shapes.of(value).affine().is_none())
            else {
                term(value, Extension::None);
                continue;
            };
            let mut follow = |value, factor: i64| pending.push((value, scale.wrapping_mul(factor), depth - 1));
            match inst.view() {
                View::Int(op @ (IntOp::Add | IntOp::Sub), a, b) => {
                    follow(a, 1);
                    follow(b, if op == IntOp::Add { 1 } else { -1 });
                }
                View::Int(IntOp::Mul, a, b) if let Some(factor) = function.bits_of(b) => follow(a, factor as i64),
                View::Int(IntOp::Shl, a, b) if let Some(count) = function.bits_of(b) => follow(a, 1 << (count % 64)),
                View::Convert(Convert::ZeroExtend, a) if function.ty(a) != Type::I1 => term(a, Extension::Zero),
                View::Convert(Convert::SignExtend, a) if function.ty(a) != Type::I1 => term(a, Extension::Sign),
                _ => term(value, Extension::None),
            }
        }
        let offsets = terms.iter().try_fold(Offsets::ZERO, |sum, term| {
            let offsets =
                term.offsets.as_ref().filter(|offsets| offsets.spread() <= function.ty(term.value).mask() / 2)?;
            Some(sum.plus(ty, term.scale, offsets))
        });
        Self { ty, terms, offsets: offsets.filter(|offsets| offsets.spread() < LONGEST_SPREAD) }
    }

    /// The first term that is extended.
    pub fn extended(&self) -> Option<&Term> {
        self.terms.iter().find(|term| term.extension != Extension::None)
    }

    /// Whether no term's offsets are a guess.
    pub fn is_exact(&self, shapes: &Shapes) -> bool {
        self.terms.iter().all(|term| shapes.of(term.value).affine().is_some())
    }

    /// The address in lane 0, if it is known.
    pub fn constant(&self, shapes: &Shapes) -> Option<i64> {
        let [Term { value, extension: Extension::None, scale: 1, .. }] = self.terms[..] else { return None };
        shapes.of(value).affine().filter(|affine| affine.is_known(self.ty)).map(|affine| affine.lane(0, 64) as i64)
    }

    /// The term that differs between lanes, if there is exactly one.
    pub fn only_varying(&self, shapes: &Shapes) -> Option<&Term> {
        self.terms.iter().filter(|term| !shapes.of(term.value).is_uniform()).exactly_one().ok()
    }

    /// That term, if it has at most 32 bits and its scale keeps every lane as aligned as the base.
    pub fn narrow_index(&self, shapes: &Shapes, align: u8) -> Option<&Term> {
        let keeps_alignment = |scale: i64| scale >= align.into() && scale.count_ones() == 1;
        self.only_varying(shapes).filter(|term| term.extension != Extension::None && keeps_alignment(term.scale))
    }
}
