//! Splitting text into tokens, and reading the small phrases that occur throughout.

use std::ops::Range;
use std::str::FromStr;

use logos::{Lexer, Logos};
use rustc_hash::FxHashMap;

use super::literal;
use crate::{File, Line, Sources, Span};

pub(super) struct Error {
    pub bytes: Range<usize>,
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\u{feff}]")]
enum Kind {
    #[regex(r"[A-Za-z0-9_.$+-]+")]
    Word,
    #[token("\"", string)]
    String,
    #[regex(r"[@#=,:(){}\[\]\n]|->")]
    Mark,
    #[token("//", comment)]
    Comment,
}

fn string(lexer: &mut Lexer<'_, Kind>) -> bool {
    let rest = lexer.remainder();
    rest.find(['"', '\n']).filter(|&end| rest[end..].starts_with('"')).map(|end| lexer.bump(end + 1)).is_some()
}

fn comment(lexer: &mut Lexer<'_, Kind>) {
    lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    kind: Kind,
    pub text: &'t str,
    start: usize,
    pub line: u32,
}

impl Token<'_> {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { bytes: self.start..self.start + self.text.len(), message: message.into() }
    }
}

/// What follows `@`: a name, and the number that tells it from others of that name.
pub(super) type SymbolName = (String, u32);

pub(super) fn tokenize(text: &str) -> Result<Vec<Token<'_>>> {
    let tokens = Kind::lexer(text).spanned().filter(|(kind, _)| *kind != Ok(Kind::Comment));
    let mut line = 1u32;
    let tokens = tokens.map(|(kind, bytes)| match kind {
        Ok(kind) => {
            let token = Token { kind, start: bytes.start, text: &text[bytes], line };
            line = line.saturating_add((token.text == "\n").into());
            Ok(token)
        }
        Err(()) => Err(Error { bytes, message: "unexpected character, or a string with no end".into() }),
    });
    tokens.collect()
}

/// The tokens that have not been read yet. A line end follows the last.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    tokens: &'t [Token<'t>],
    end: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token<'t>]) -> Self {
        Self { tokens, end: tokens.iter().rfind(|token| token.text != "\n").map_or(0, |token| token.start) }
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn peek(&self, ahead: usize) -> Token<'t> {
        self.tokens.get(ahead).copied().unwrap_or(Token { kind: Kind::Mark, text: "\n", start: self.end, line: 0 })
    }

    pub fn next(&mut self) -> Token<'t> {
        let token = self.peek(0);
        self.tokens.split_off_first();
        token
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    pub fn at_word(&self) -> bool {
        self.peek(0).kind == Kind::Word
    }

    pub fn at_string(&self) -> bool {
        self.peek(0).kind == Kind::String
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.next()).is_some()
    }

    pub fn skip_blank_lines(&mut self) {
        while !self.is_empty() && self.eat("\n") {}
    }

    pub fn expected(&self, what: &str) -> Error {
        self.peek(0).error(format!("expected {what}"))
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match text {
            _ if self.eat(text) => Ok(()),
            "\n" => Err(self.expected("the end of the line")),
            _ => Err(self.expected(&format!("`{text}`"))),
        }
    }

    pub fn word(&mut self, what: &str) -> Result<Token<'t>> {
        if self.at_word() { Ok(self.next()) } else { Err(self.expected(what)) }
    }

    pub fn parse<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let value = self.peek(0).text.parse().map_err(|_| self.expected(what))?;
        self.next();
        Ok(value)
    }

    /// `size N align N`.
    pub fn layout<T: FromStr>(&mut self) -> Result<(T, u32)> {
        self.expect("size")?;
        let size = self.parse("a size")?;
        self.expect("align")?;
        let align = self.peek(0);
        match self.parse::<u32>("an alignment")? {
            align if align.is_power_of_two() => Ok((size, align)),
            _ => Err(align.error("an alignment is a power of two")),
        }
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        if !self.at_string() {
            return Err(self.expected("a string"));
        }
        let token = self.next();
        literal::read_string(token.text.trim_matches('"'))
            .ok_or_else(|| token.error("a backslash needs two hexadecimal digits"))
    }

    /// A word, or a string.
    pub fn name(&mut self) -> Result<String> {
        let token = self.peek(0);
        if self.at_string() {
            String::from_utf8(self.bytes()?).map_err(|_| token.error("a name must be UTF-8"))
        } else {
            Ok(self.word("a name")?.text.to_owned())
        }
    }

    pub fn symbol(&mut self) -> Result<(SymbolName, Token<'t>)> {
        self.expect("@")?;
        let token = self.peek(0);
        Ok(((self.name()?, if self.eat("#") { self.parse("a number")? } else { 0 }), token))
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be empty or left out.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.eat("(") || self.eat(")") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }

    /// A span in brackets, which may be left out.
    pub fn span(&mut self, files: &FxHashMap<&str, File>, sources: &Sources) -> Result<Span> {
        if !self.eat("[") {
            return Ok(Span::NOWHERE);
        }
        let mut span = Span::NOWHERE;
        loop {
            let line = if self.at("from") { None } else { Some(self.line(files)?) };
            let origin = if self.eat("from") { Some(self.line(files)?) } else { None };
            span = sources.inlined(span, Span { line, origin, inlined_at: None });
            if !self.eat("in") {
                return self.expect("]").map(|()| span);
            }
        }
    }

    fn line(&mut self, files: &FxHashMap<&str, File>) -> Result<Line> {
        let name = self.word("a source")?;
        let file = *files.get(name.text).ok_or_else(|| name.error("no such source has been declared"))?;
        self.expect(":")?;
        Ok(Line { file, number: self.parse("a line number")? })
    }
}
