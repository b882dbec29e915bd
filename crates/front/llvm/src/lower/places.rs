//! Spans, from the lines of the text and from debug information.

use crosswarp_ir::{File, Line, Sources, Span};
use rustc_hash::FxHashMap;

use crate::FindSource;
use crate::ast::{Meta, Unit};
use crate::parse::unescape_text;

/// How far a chain of `inlinedAt` is followed, as one may be circular.
const MAX_INLINING: u32 = 64;

pub struct Places<'m> {
    unit: &'m Unit<'m>,
    /// The file that the user gave us.
    given: File,
    /// Present if the text is not that file, but was compiled from it.
    find_source: Option<FindSource<'m>>,
    /// `None` for a library.
    files: FxHashMap<&'m str, Option<File>>,
    /// The span of each debug location that has been seen.
    spans: FxHashMap<*const Meta<'m>, Span>,
}

impl<'m> Places<'m> {
    pub fn new(unit: &'m Unit<'m>, given: File, find_source: Option<FindSource<'m>>) -> Self {
        Self { unit, given, find_source, files: FxHashMap::default(), spans: FxHashMap::default() }
    }

    /// The span of what stands on `line` of the text. With no source line of its own, it takes that of `before`.
    pub fn span(&mut self, sources: &mut Sources, line: u32, debug: Option<&'m Meta<'m>>, before: Span) -> Span {
        let source = debug.map_or(Span::NOWHERE, |debug| self.source_span(sources, debug, 0));
        match self.find_source {
            Some(_) => source.or(before),
            None => Span { line: Some(Line { file: self.given, number: line }), ..source },
        }
    }

    /// A debug location with the calls that it was inlined at. A library's code is blamed on its caller.
    fn source_span(&mut self, sources: &mut Sources, debug: &'m Meta<'m>, depth: u32) -> Span {
        let node = self.unit.node(debug);
        if let Some(&known) = self.spans.get(&std::ptr::from_ref(node)) {
            return known;
        }
        let call = if let Meta::Tuple(fields) = node { fields.get(3) } else { node.field("inlinedAt") };
        let call = call.filter(|_| depth < MAX_INLINING).map(|call| self.source_span(sources, call, depth + 1));
        let own = match (self.source_line(sources, node), self.find_source) {
            (line, Some(_)) => Span { line, ..Span::NOWHERE },
            (origin, None) => Span { origin, ..Span::NOWHERE },
        };
        *self.spans.entry(node).or_insert(call.map_or(own, |call| sources.inlined(own, call)))
    }

    fn source_line(&mut self, sources: &mut Sources, node: &'m Meta<'m>) -> Option<Line> {
        let unit = self.unit;
        let (number, scope) = match node {
            // Before release 3.6: line, column, scope, and where it was inlined.
            Meta::Tuple(fields) => (fields.first()?, fields.get(2)?),
            _ if node.field("file").is_some() => (node.field("line")?, node),
            _ => (node.field("line")?, node.field("scope")?),
        };
        let name = match unit.node(scope) {
            // Before release 3.7, a scope's second field is a file's name and folder.
            Meta::Tuple(fields) => unit.tuple(fields.get(1)?).first()?,
            scope => unit.node(scope.field("file")?).field("filename")?,
        };
        let number = number.number().filter(|&number| number > 0)?;
        Some(Line { file: self.file(sources, name.text()?)?, number })
    }

    fn file(&mut self, sources: &mut Sources, name: &'m str) -> Option<File> {
        *self.files.entry(name).or_insert_with(|| {
            let name = unescape_text(name);
            let Some(find_source) = self.find_source else { return Some(sources.add(name, None)) };
            let file = find_source(&name)?;
            Some(if file.name == sources.files[self.given].name { self.given } else { sources.files.push(file) })
        })
    }
}
