//! Hashing all of a module that compiled code can depend on.

use std::hash::{Hash, Hasher};

use crate::{EntityRef, Module, Value};

impl Hash for Module {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { sources, globals, functions, kernels, bank } = self;
        (globals, kernels, bank, functions.len()).hash(state);
        for function in functions.values() {
            (&function.returns, &function.blocks, &function.insts, &function.slots, function.value_count()).hash(state);
            for value in (0..function.value_count()).map(Value::new) {
                (function.ty(value), function.def(value)).hash(state);
            }
            let spans = function.insts.values().map(|inst| inst.span);
            for span in spans.chain(function.blocks.values().map(|block| block.terminator_span)) {
                sources.callers(span).for_each(|caller| caller.hash(state));
            }
        }
    }
}
