//! Errors as users see them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// A message with the lines that it is about. It stands alone, so it can outlive its module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<String>,
    /// It reports a bug in Crosswarp, whatever the code that passes it on takes it for.
    pub is_internal: bool,
}

/// One line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    pub line: u32,
    pub text: Option<String>,
    /// The bytes of `text` to underline, if not all of it.
    pub highlight: Option<Range<usize>>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), excerpts: Vec::new(), notes: Vec::new(), is_internal: false }
    }

    /// A diagnostic about some bytes of a file's text.
    pub fn at(file: &str, text: &str, bytes: Range<usize>, message: impl Into<String>) -> Self {
        let start = text.floor_char_boundary(bytes.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let column = |offset: usize| line.floor_char_boundary(offset.max(start) - line_start);
        let excerpt = Excerpt {
            file: file.to_owned(),
            line: text[..line_start].matches('\n').count() as u32 + 1,
            text: Some(line.to_owned()),
            highlight: Some(column(start)..column(bytes.end)),
        };
        Self { excerpts: vec![excerpt], ..Self::new(message) }
    }

    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The text with colours for a terminal. `Display` gives it without.
    pub fn colored(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        for excerpt in &self.excerpts {
            let line = excerpt.line as usize;
            group = match &excerpt.text {
                Some(text) => {
                    let whole = text.len() - text.trim_start().len()..text.len();
                    let underline = AnnotationKind::Primary.span(excerpt.highlight.clone().unwrap_or(whole));
                    group.element(Snippet::source(text).path(&excerpt.file).line_start(line).annotation(underline))
                }
                None => group.element(Origin::path(&excerpt.file).line(line)),
            };
        }
        renderer.render(&[group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)))])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}
