//! Finds what the program uses, as a linker that collects unused sections does, and what it lacks.

use crosswarp_front_asm::Cursor;
use crosswarp_ir::{Diagnostic, Sources, Span};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::symbols::{Base, Symbols};
use crate::syntax::{Assembly, Content, Memory, Section, evaluate};
use crate::{isa, runtime};

/// How many missing names a message lists.
const LISTED: usize = 12;

/// Everything that start-up code or the host can reach, in the order in which it is found.
pub fn reachable<'t>(
    assembly: &'t Assembly<'t>,
    symbols: &Symbols<'t>,
    sources: &Sources,
) -> Result<Vec<Base<'t>>, Diagnostic> {
    let mut search = Search { symbols, found: Vec::new(), seen: FxHashSet::default(), missing: Vec::new() };
    for root in ["main", runtime::START, runtime::HEAP_POINTER] {
        search.name(assembly.units.len() - 1, root, Span::default());
    }
    // Without `main` nothing would be reached, yet the user should be told of all that is missing.
    let keeps_all = !search.missing.is_empty();
    let kept = assembly.sections.iter().positions(|section| keeps_all || is_for_host(section));
    kept.for_each(|section| search.add(Base::Section(section)));

    let mut next = 0;
    while let Some(&base) = search.found.get(next) {
        next += 1;
        let Base::Section(index) = base else { continue };
        let section = &assembly.sections[index];
        for item in &section.items {
            let mut symbol = |name| {
                search.name(section.unit, name, Span { origin: None, ..item.span });
                Some(1)
            };
            // What is wrong with the text is reported once the symbols have values.
            match &item.content {
                Content::Instruction { mnemonic, operands } => {
                    let mut visit = |expression: Cursor<'_, 't>, _| {
                        _ = evaluate(expression, &mut symbol);
                        Ok(0)
                    };
                    _ = isa::decode(mnemonic, Cursor(operands), &mut visit);
                }
                Content::Integer { expression, .. } => _ = evaluate(Cursor(expression), symbol),
                Content::Bytes(..) => {}
            }
        }
    }
    if search.missing.is_empty() { Ok(search.found) } else { Err(report(search.missing, sources)) }
}

fn is_for_host(section: &Section<'_>) -> bool {
    section.memory == Memory::Mram || section.name.starts_with(".dpu_host") || [".data", ".bss"].contains(&section.name)
}

struct Search<'t, 's> {
    symbols: &'s Symbols<'t>,
    found: Vec<Base<'t>>,
    seen: FxHashSet<Base<'t>>,
    missing: Vec<(&'t str, Span)>,
}

impl<'t> Search<'t, '_> {
    fn name(&mut self, unit: usize, name: &'t str, span: Span) {
        match self.symbols.resolve(unit, name) {
            Some((base, _)) => self.add(base),
            None if name == "." => {}
            None => self.missing.push((name, span)),
        }
    }

    fn add(&mut self, base: Base<'t>) {
        if self.seen.insert(base) {
            self.found.push(base);
        }
    }
}

fn report(mut missing: Vec<(&str, Span)>, sources: &Sources) -> Diagnostic {
    missing.sort_by_key(|&(_, span)| span);
    let names = missing.iter().map(|&(name, _)| name).unique().collect_vec();
    let mut list = names.iter().take(LISTED).map(|name| format!("`{name}`")).join(", ");
    if names.len() > LISTED {
        list += &format!(" and {} more", names.len() - LISTED);
    }
    let first_use = missing.iter().map(|&(_, span)| span).find(|span| span.line.is_some()).unwrap_or_default();
    let plural = if names.len() == 1 { "" } else { "s" };
    let diagnostic = sources.diagnose(first_use, format!("undefined symbol{plural}: the program is missing {list}"));
    diagnostic.with_note(if names.iter().any(|name| name.starts_with(".L")) {
        "a `.L` label must be in the file that uses it: is the file cut off?"
    } else {
        "if another file has the definition, list all the files, as in module = [\"main.s\", \"other.s\"]"
    })
}
