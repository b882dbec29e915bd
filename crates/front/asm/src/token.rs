//! Tokens, and a cursor over those of one statement.

use std::fmt;

use logos::{Filter, Lexer, Logos};

use crate::{Dialect, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(skip r"[ \t\r\f\u{a0}\u{feff}\x00]+")]
#[logos(extras = Dialect)]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token<'a> {
    #[token("\n")]
    LineEnd,
    /// The YAML between `.amdgpu_metadata` and its end.
    #[token(".amdgpu_metadata", metadata)]
    Metadata(&'a str),
    #[regex(r"[A-Za-z_.$\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_.$\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*")]
    Name(&'a str),
    #[regex(r"[0-9][0-9A-Za-z]*", |lexer| integer(lexer.slice()), priority = 1)]
    Integer(i64),
    #[regex(r"[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)", |lexer| lexer.slice().parse().ok())]
    Float(f64),
    /// What stands between the quotes, with its escapes.
    #[regex(r#""([^"\\\n]|\\[^\n])*""#, |lexer| lexer.slice().get(1..lexer.slice().len() - 1))]
    Quoted(&'a str),
    #[regex(r"<<|>>|<=|>=|==|!=|&&|\|\||[-+*/%&|^~!<>()\[\],:@=]")]
    #[regex(r"[;#]", dialect_sign)]
    Sign(&'a str),
    /// Stands for text that is no token. It is an error only in a statement that matters.
    Stray(&'a str),
}

fn dialect_sign<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Filter<&'a str> {
    if lexer.slice() == lexer.extras.comment {
        lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
        return Filter::Skip;
    }
    Filter::Emit(lexer.slice())
}

fn metadata<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Option<&'a str> {
    const END: &str = ".end_amdgpu_metadata";
    let Some((yaml, _)) = lexer.remainder().split_once(END) else {
        lexer.bump(lexer.remainder().len());
        return None;
    };
    lexer.bump(yaml.len() + END.len());
    Some(yaml.trim_end())
}

fn integer(text: &str) -> Option<i64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

/// The tokens of each line that has any, with its number.
pub fn lines(text: &str, dialect: Dialect) -> impl Iterator<Item = (u32, Vec<Token<'_>>)> {
    let mut tokens = Token::lexer_with_extras(text, dialect).spanned();
    let (mut line, mut counted) = (1, 0);
    std::iter::from_fn(move || {
        let mut found = Vec::new();
        for (token, bytes) in tokens.by_ref() {
            match token.unwrap_or_else(|()| Token::Stray(text.get(bytes.clone()).unwrap_or_default())) {
                Token::LineEnd if found.is_empty() => {}
                Token::LineEnd => break,
                token => {
                    if found.is_empty() {
                        line += text.as_bytes()[counted..bytes.start].iter().filter(|&&byte| byte == b'\n').count();
                        counted = bytes.start;
                    }
                    found.push(token);
                }
            }
        }
        (!found.is_empty()).then_some((line as u32, found))
    })
}

/// The tokens of a statement that are still to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'t, 'a>(pub &'t [Token<'a>]);

impl<'a> Cursor<'_, 'a> {
    pub fn peek(&self) -> Option<Token<'a>> {
        self.0.first().copied()
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.0.split_off_first().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.peek() == Some(Token::Sign(sign)) && self.take().is_some()
    }

    pub fn expect(&mut self, sign: &str) -> Result<(), Refusal> {
        if self.eat(sign) { Ok(()) } else { Err(self.wanted(&format!("`{sign}`"))) }
    }

    /// A name, which may be quoted.
    pub fn name(&mut self) -> Result<&'a str, Refusal> {
        let Some(Token::Name(name) | Token::Quoted(name)) = self.peek() else { return Err(self.wanted("a name")) };
        self.take();
        Ok(name)
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Refusal>) -> Result<Vec<T>, Refusal> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The bytes of a string.
    pub fn string(&mut self) -> Result<Vec<u8>, Refusal> {
        match self.take() {
            Some(Token::Quoted(text)) => Ok(unescape(text)),
            Some(Token::Stray(text)) if text.starts_with('"') => Err("the string does not end".into()),
            _ => Err("expected a string".into()),
        }
    }

    /// What the commas outside parentheses separate.
    pub fn operands(self) -> Vec<Self> {
        let mut depth = 0;
        let is_separator = |&token: &Token<'_>| {
            depth += i32::from(token == Token::Sign("(")) - i32::from(token == Token::Sign(")"));
            depth == 0 && token == Token::Sign(",")
        };
        if self.is_empty() { Vec::new() } else { self.0.split(is_separator).map(Cursor).collect() }
    }

    pub fn finish(&self) -> Result<(), Refusal> {
        if self.is_empty() { Ok(()) } else { Err(self.wanted("the end of the line")) }
    }

    pub fn wanted(&self, what: &str) -> Refusal {
        match self.peek() {
            Some(Token::Name(text) | Token::Sign(text) | Token::Stray(text) | Token::Quoted(text)) => {
                format!("expected {what}, found `{text}`")
            }
            Some(Token::Integer(_) | Token::Float(_)) => format!("expected {what}, found a number"),
            Some(Token::LineEnd | Token::Metadata(_)) | None => format!("expected {what}, but the line ends"),
        }
    }
}

/// For messages. Spaces and the spelling of numbers are not kept.
impl fmt::Display for Cursor<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|token| match token {
            Token::Name(text) | Token::Sign(text) | Token::Stray(text) | Token::Quoted(text) => f.write_str(text),
            Token::Integer(number) => number.fmt(f),
            Token::Float(number) => number.fmt(f),
            Token::LineEnd | Token::Metadata(_) => Ok(()),
        })
    }
}

fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = text.bytes().peekable();
    while let Some(byte) = rest.next() {
        let escaped = if byte == b'\\' { rest.next() } else { None };
        let mut digits = |first: u8, radix: u8, most: usize| {
            let digit = |byte: u8| char::from(byte).to_digit(radix.into()).map(|digit| digit as u8);
            let more = std::iter::from_fn(|| rest.next_if(|&byte| digit(byte).is_some()).and_then(digit));
            more.take(most).fold(first, |sum, digit| sum.wrapping_mul(radix).wrapping_add(digit))
        };
        bytes.push(match escaped {
            None => byte,
            Some(first @ b'0'..=b'7') => digits(first - b'0', 8, 2),
            Some(b'x') => digits(0, 16, usize::MAX),
            Some(b'b') => 8,
            Some(b'f') => 12,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(other) => other,
        });
    }
    bytes
}
