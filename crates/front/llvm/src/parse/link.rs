//! Linking the modules that follow each other in one text.
//!
//! Each has names and numbers of its own. At the end, a declaration becomes an alias of another module's definition.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Modifiers, Parser, Result, error};
use crate::ast::{Expr, Item, Operand, Sym};

/// What other modules see of a symbol. The greatest of one name stands for them all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    #[default]
    Internal,
    Declared,
    Replaceable,
    Defined,
}

impl Modifiers<'_> {
    pub(super) fn linkage(&self, is_defined: bool) -> Linkage {
        let replaceable = ["weak", "weak_odr", "linkonce", "linkonce_odr", "common", "available_externally"];
        if self.has("private") || self.has("internal") || self.has("appending") {
            Linkage::Internal
        } else if !is_defined {
            Linkage::Declared
        } else if replaceable.iter().any(|word| self.has(word)) {
            Linkage::Replaceable
        } else {
            Linkage::Defined
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn start_next_module(&mut self) {
        self.named_types.clear();
        self.symbol_names.clear();
        self.first_id = self.next_id;
    }

    pub(super) fn link(&mut self) -> Result<'a, ()> {
        let shared: Vec<Sym> = self.symbols.keys().filter(|&sym| self.linkages[sym] != Linkage::Internal).collect();
        let mut chosen = FxHashMap::<String, Sym>::default();
        for &sym in &shared {
            let name = &self.symbols[sym].name;
            let best = chosen.entry(name.clone()).or_insert(sym);
            if self.linkages[sym] > self.linkages[*best] {
                *best = sym;
            } else if sym != *best && self.linkages[sym] == Linkage::Defined {
                return error(self.mentions[sym], format!("`{name}` is defined in two modules"));
            }
        }
        let ty = self.pointer(0);
        for sym in shared {
            let best = chosen[&self.symbols[sym].name];
            if best != sym && self.linkages[best] != Linkage::Declared {
                self.symbols[sym].item = Item::Alias(Operand { ty, expr: Expr::Symbol(best) });
            }
        }
        self.rename_internal(chosen.into_keys().collect());
        Ok(())
    }

    /// Keeps the names of all definitions distinct.
    fn rename_internal(&mut self, mut taken: FxHashSet<String>) {
        for (sym, symbol) in self.symbols.iter_mut().filter(|&(sym, _)| self.linkages[sym] == Linkage::Internal) {
            while !taken.insert(symbol.name.clone()) {
                symbol.name = format!("{}.{}", symbol.name, sym.as_u32());
            }
        }
    }
}
