//! Replacing values and instructions throughout a function.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::{Builder, Function, InstData, Value, Values};

/// Values to be replaced by others, which may be replaced in turn.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    replacements: SecondaryMap<Value, Option<Value>>,
}

impl Substitution {
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.replacements[old] = Some(new);
        }
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.replacements[value] {
            value = next;
        }
        value
    }

    pub fn apply(&self, function: &mut Function) {
        function.blocks.keys().for_each(|block| function.map_uses(block, |value| self.resolve(value)));
    }
}

impl Function {
    /// Shows each instruction to `expand`, definitions before uses, with a builder placed just before it. Where
    /// `expand` returns values, they replace the instruction's results and the instruction goes. It may add blocks:
    /// the rest of the block follows wherever it leaves the builder.
    pub fn expand(&mut self, mut expand: impl FnMut(&Builder<'_>, &InstData) -> Option<Values>) {
        let mut substitution = Substitution::default();
        for &block in Cfg::new(self).order() {
            let insts = std::mem::take(&mut self.blocks[block].insts);
            let terminator = std::mem::take(&mut self.blocks[block].terminator);
            let terminator_span = self.blocks[block].terminator_span;
            let builder = Builder::at(self, block);
            for inst in insts {
                let mut data = builder.function().insts[inst].clone();
                data.args.iter_mut().for_each(|arg| *arg = substitution.resolve(*arg));
                builder.set_span(data.span);
                match expand(&builder, &data) {
                    Some(values) => {
                        data.results.iter().zip(values).for_each(|(&old, new)| substitution.insert(old, new))
                    }
                    None => {
                        builder.function_mut().insts[inst].args = data.args;
                        builder.place(inst);
                    }
                }
            }
            builder.set_span(terminator_span);
            builder.terminate(terminator);
        }
        substitution.apply(self);
    }
}
