//! The registers that `wgmma` fills in the background, numbered so that the checker can find a use before the wait.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::syntax::{Instruction, Operand};

/// Registers that the same instructions fill have one number.
#[derive(Default)]
pub struct Accumulators(FxHashMap<Box<str>, u32>);

impl Accumulators {
    pub fn of<'s, 't: 's>(instructions: impl Iterator<Item = &'s Instruction<'t>>) -> Self {
        let (mut numbers, mut count) = (FxHashMap::<Box<str>, u32>::default(), 0);
        for product in instructions.filter(|it| it.words.starts_with(&["wgmma", "mma_async"])) {
            let mut renumbered = FxHashMap::default();
            for name in product.operands.first().into_iter().flat_map(names) {
                let number = *renumbered.entry(numbers.get(name).copied()).or_insert_with(|| {
                    count += 1;
                    count
                });
                numbers.insert(name.into(), number);
            }
        }
        Self(numbers)
    }

    pub fn number_of(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied()
    }

    pub fn numbers_in(&self, vector: &Operand<'_>) -> BTreeSet<u32> {
        names(vector).filter_map(|name| self.number_of(name)).collect()
    }
}

fn names<'s, 't>(vector: &'s Operand<'t>) -> impl Iterator<Item = &'t str> + use<'s, 't> {
    let elements = if let Operand::Vector(elements) = vector { &elements[..] } else { &[] };
    elements.iter().filter_map(Operand::base)
}
