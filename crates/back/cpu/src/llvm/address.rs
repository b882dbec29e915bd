//! Computing an [`Address`] from its terms.

use std::ops::RangeInclusive;

use crosswarp_ir::Value;

use super::ops::*;
use super::text::{Reg, Ty};
use super::values::Values;
use crate::plan::address::{Address, Extension, Term};

impl Values<'_> {
    /// The sum in lane 0 of the terms that are `chosen`.
    pub fn sum(&self, address: &Address, chosen: impl Fn(&Term) -> bool) -> Reg {
        self.total(address, |term| chosen(term).then(|| self.scalar(term.value)))
    }

    /// Lane 0's address, if the lanes of `predicate` have [`Address::offsets`].
    pub fn guessed_sum(&self, address: &Address, predicate: Value) -> Reg {
        self.total(address, |term| Some(self.guessed_first(term, predicate)))
    }

    /// The sum of the terms for which `scalar` gives a value.
    fn total(&self, address: &Address, scalar: impl Fn(&Term) -> Option<Reg>) -> Reg {
        let terms = address.terms.iter().filter_map(|term| Some(self.scaled(address, term, scalar(term)?)));
        terms.reduce(|sum, term| self.w.binary(Add, sum, term)).unwrap_or(Ty::of(address.ty).constant(0))
    }

    /// A guess goes by the first active lane. An idle one is often at an edge, where the value is clamped.
    fn guessed_first(&self, term: &Term, predicate: Value) -> Reg {
        match &term.offsets {
            Some(offsets) if self.shapes.of(term.value).affine().is_none() && !self.is_uniform(predicate) => {
                let vector = self.vector(term.value);
                let firsts = self.w.binary(Sub, vector, self.spread(vector.ty.scalar().constant(0), offsets));
                self.w.of_first_lane(firsts, self.vector(predicate))
            }
            _ => self.scalar(term.value),
        }
    }

    /// The part of the address that all lanes share.
    pub fn base(&self, address: &Address) -> Reg {
        self.sum(address, |term| self.is_uniform(term.value))
    }

    /// Every lane's address.
    pub fn addresses(&self, address: &Address) -> Reg {
        let varying = address.terms.iter().filter(|term| !self.is_uniform(term.value));
        varying.fold(self.w.splat(self.base(address), self.lanes), |sum, term| {
            self.w.binary(Add, sum, self.scaled(address, term, self.vector(term.value)))
        })
    }

    fn scaled(&self, address: &Address, term: &Term, value: Reg) -> Reg {
        let wide = self.w.cast(if term.extension == Extension::Sign { SExt } else { ZExt }, value, Ty::of(address.ty));
        if term.scale == 1 { wide } else { self.w.binary(Mul, wide, term.scale) }
    }

    /// Checks that the active lanes have [`Address::offsets`]: that each guess is right, and that nothing wraps before
    /// it is extended, even with any of `steps` added.
    pub fn is_affine(&self, address: &Address, predicate: Value, steps: RangeInclusive<i64>) -> Reg {
        let w = self.w;
        let mut holds = Reg::TRUE;
        for (term, offsets) in address.terms.iter().filter_map(|term| Some((term, term.offsets.as_ref()?))) {
            let first = self.guessed_first(term, predicate);
            if self.shapes.of(term.value).affine().is_none() {
                let differs = w.icmp(Ne, self.vector(term.value), self.spread(first, offsets));
                holds = w.and(holds, w.none(w.and(differs, self.vector(predicate))));
            }
            if term.extension != Extension::None && !offsets.are_zero() {
                let bias = if term.extension == Extension::Sign { 1 << (first.ty.bits() - 1) } else { 0 };
                let least = w.binary(Add, first, offsets.least() + steps.start() + bias);
                holds = w.and(holds, w.icmp(Ule, least, !(offsets.spread() as i64 + steps.end() - steps.start())));
            }
        }
        holds
    }
}
