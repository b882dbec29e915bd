//! Recognising what copying from a web page does to a file. This is asked only of files that cannot be used.

use itertools::Itertools;

use crate::{Error, ErrorKind, Language, Result, Source, ir};

const ADVICE: &str = "download the file itself, as with the page's `Raw` button, instead of copying the page";

/// A shorter line was probably written as one.
const LONG_LINE: usize = 80;

impl Source {
    /// Names the cause of an error in reading this source, if its text was damaged by copying it from a web page.
    #[must_use]
    pub fn explain(&self, mut error: Error) -> Error {
        let (name, kind) = (self.name(), error.kind());
        let text = self.text().ok().filter(|_| matches!(kind, ErrorKind::Module | ErrorKind::Invalid));
        let Some(text) = text else { return error };
        let lines = lines(&text);
        let diagnostic = error.diagnostic_mut();
        let quotes = |c| diagnostic.excerpts.iter().flat_map(|excerpt| &excerpt.text).any(|line| line.contains(c));
        let cause = if lines.is_empty() {
            Some("is empty")
        } else if has_lost_line_breaks(&lines) {
            Some("is all on one line: its line breaks seem lost, as when pasted from a web page")
        } else if quotes('\x1b') {
            Some("has a terminal's colour codes in its text")
        } else if quotes('\u{a0}') {
            Some("has non-breaking spaces, as when pasted from a web page")
        } else {
            page_around(&lines)
        };
        if let Some(cause) = cause {
            let effect = std::mem::replace(&mut diagnostic.message, format!("{name} {cause}"));
            let advice = cause.contains("web page").then(|| ADVICE.to_owned());
            diagnostic.notes.splice(0..0, advice.into_iter().chain([effect]));
        }
        error
    }

    /// Refuses pasted text that a reader has taken. A comment can swallow all of a text without line breaks, and to an
    /// assembler a line number is only an instruction that cannot run.
    pub(crate) fn check_pasting(&self, language: Language, module: &ir::Module) -> Result<()> {
        let (has_sign, effect): (fn(&[&str]) -> bool, _) = if module.functions.is_empty() && module.globals.is_empty() {
            (has_lost_line_breaks, "no kernel is left in it")
        } else if matches!(language, Language::Dpu | Language::Gcn)
            && module.functions.values().any(|function| !function.unsupported.is_empty())
        {
            (has_line_numbers, "they are no instructions")
        } else {
            return Ok(());
        };
        match has_sign(&lines(&self.text().unwrap_or_default())) {
            true => Err(self.explain(Error::plain(ErrorKind::Module, effect))),
            false => Ok(()),
        }
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// What else of the page came with the code.
fn page_around(lines: &[&str]) -> Option<&'static str> {
    let first = lines.first()?.to_lowercase();
    if first.starts_with("<!doctype html") || first.starts_with("<html") {
        Some("is a web page in HTML, and not the file that the page shows")
    } else if has_line_numbers(lines) {
        Some("has line numbers in its text, as when pasted from a web page: remove them, and any heading")
    } else if lines.iter().take(3).chain(lines.last()).any(|line| line.starts_with("```")) {
        Some("has Markdown's ``` around its code, as when pasted from a web page: remove those, and any heading")
    } else if lines.iter().take(20).any(|line| is_page_heading(line)) {
        Some("starts with the heading of a web page, as when pasted from one: remove the heading")
    } else {
        None
    }
}

/// The numbers may stand before their lines, between them, or in a column of their own.
fn has_line_numbers(lines: &[&str]) -> bool {
    let numbers = lines.iter().filter_map(|line| {
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_label = rest.strip_prefix(':').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(';'));
        // A table of data has commas.
        line[..line.len() - rest.len()].parse::<u32>().ok().filter(|_| !is_label && !rest.starts_with(','))
    });
    let steps = numbers.tuple_windows().filter(|&(a, b)| b.checked_sub(a) == Some(1)).count();
    steps >= 2 && steps >= (lines.len() / 4).min(30)
}

/// As in `42 lines (37 loc) · 1.2 KB`, and the buttons beside that.
fn is_page_heading(line: &str) -> bool {
    let is_size = line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(" lines (");
    is_size || ["Raw", "Blame", "Copy", "Copy code", "Skip to content"].contains(&line)
}

fn has_lost_line_breaks(lines: &[&str]) -> bool {
    // A heading may have kept its own line.
    let ([line] | [_, line]) = lines else { return false };
    let has_any = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    let is_line_oriented = has_any(&["define ", "kernel @", "[[launch]]", ".text", "main:"]);
    // C and PTX need line breaks only to end their comments and directives.
    line.len() >= LONG_LINE && (is_line_oriented || has_any(&["//", "#"]))
}
