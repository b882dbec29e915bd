//! Where instructions come from.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Excerpt};

/// A chain of calls keeps this many of its innermost.
const MAX_CALLERS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct File(u32);
entity_impl!(File, "file");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The path as the user knows it.
    pub name: String,
    /// Absent for a file that only debug information names.
    pub text: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Line {
    pub file: File,
    /// Counted from 1.
    pub number: u32,
}

/// The place of an instruction. One of our own library routines has none, and is blamed on its caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    /// The line of the file that the user gave us.
    pub line: Option<Line>,
    /// The line that it was compiled from, where debug information says.
    pub origin: Option<Line>,
    /// The call that it was inlined at. [`Sources::inlined`] sets it, and [`Sources::callers`] reads it.
    /// It means nothing to another process, and is not serialised.
    #[serde(skip)]
    pub inlined_at: Option<CallSite>,
}

/// The span of a call, interned in the module's [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallSite(NonZeroU32);

impl Span {
    pub const NOWHERE: Self = Self { line: None, origin: None, inlined_at: None };

    pub const fn at(file: File, number: u32) -> Self {
        Self { line: Some(Line { file, number }), ..Self::NOWHERE }
    }

    /// The same lines, however they were reached.
    pub const fn without_callers(self) -> Self {
        Self { inlined_at: None, ..self }
    }

    /// This span, or `caller` if it names no place.
    pub fn or(self, caller: Self) -> Self {
        if self == Self::default() { caller } else { self }
    }
}

/// The files of a module.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: PrimaryMap<File, SourceFile>,
    /// Back ends inline while they share a module, so this grows behind a lock. Clones share it.
    call_sites: Arc<Mutex<CallSites>>,
}

#[derive(Debug, Default)]
struct CallSites {
    spans: Vec<Span>,
    handles: FxHashMap<Span, CallSite>,
}

impl CallSites {
    fn intern(&mut self, span: Span) -> CallSite {
        *self.handles.entry(span).or_insert_with(|| {
            self.spans.push(span);
            CallSite(NonZeroU32::MIN.saturating_add(self.spans.len() as u32 - 1))
        })
    }
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: Option<Arc<str>>) -> File {
        self.files.push(SourceFile { name: name.into(), text })
    }

    /// The span of code at `span` once its function has been inlined at `call`. Either may have callers already.
    ///
    /// A reader records LLVM's `inlinedAt` and PTX's `inlined_at` this way, from the outermost call inwards.
    pub fn inlined(&self, span: Span, call: Span) -> Span {
        if span == Span::NOWHERE || call == Span::NOWHERE {
            return span.or(call);
        }
        let callers: Vec<Span> = self.callers(span).chain([call]).chain(self.callers(call)).take(MAX_CALLERS).collect();
        let mut sites = self.call_sites();
        let intern = |inlined_at, &call: &Span| Some(sites.intern(Span { inlined_at, ..call }));
        Span { inlined_at: callers.iter().rev().fold(None, intern), ..span }
    }

    /// The calls that `span` was inlined through, from the innermost outwards.
    pub fn callers(&self, span: Span) -> impl Iterator<Item = Span> {
        let caller = |span: &Span| span.inlined_at.map(|site| self.call_sites().spans[site.0.get() as usize - 1]);
        std::iter::successors(caller(&span), caller)
    }

    /// The same as text, such as `k.cu:12`. The original source is preferred.
    pub fn caller_places(&self, span: Span) -> Vec<String> {
        let lines = self.callers(span).filter_map(|call| call.origin.or(call.line));
        lines.map(|line| format!("{}:{}", self.files[line.file].name, line.number)).collect()
    }

    fn call_sites(&self) -> MutexGuard<'_, CallSites> {
        self.call_sites.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Quotes a line. The time grows with the file, so call it only for what is reported.
    pub fn excerpt(&self, line: Line) -> Excerpt {
        let file = &self.files[line.file];
        let index = line.number.saturating_sub(1) as usize;
        let text = file.text.as_deref().and_then(|text| text.lines().nth(index)).map(str::to_owned);
        Excerpt { file: file.name.clone(), line: line.number, text, highlight: None }
    }

    /// A diagnostic that quotes the span's lines, the original source first, with a note for each caller.
    pub fn diagnose(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let excerpts = [span.origin, span.line].into_iter().flatten().map(|line| self.excerpt(line)).collect();
        let notes = self.caller_places(span).iter().map(|place| format!("called from {place}")).collect();
        Diagnostic { excerpts, notes, ..Diagnostic::new(message) }
    }
}
