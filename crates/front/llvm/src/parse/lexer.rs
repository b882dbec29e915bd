//! Tokens.

use std::borrow::Cow;
use std::ops::Range;

use logos::Logos;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\n\x0c\x00\u{feff}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Kind {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_.]*")]
    Word,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Global,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    /// A comdat, or an entry of a module summary.
    #[regex(r#"[$^]([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    LinkerName,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetaName,
    #[regex(r"![0-9]+")]
    MetaId,
    #[regex(r"#[0-9]+")]
    AttributeGroup,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"-?[0-9]+")]
    Int,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9A-Fa-f]+|[-+](inf|qnan)")]
    #[regex(r"[-+]s?nan\(0x[0-9A-Fa-f]+\)")]
    #[regex(r"f0x[0-9A-Fa-f]+", priority = 10)]
    Float,
    #[regex(r#""[^"]*""#)]
    String,
    #[regex(r"[=,*()\[\]{}<>!|:]|\.\.\.")]
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: u32,
}

/// The tokens of `text`, or the bytes that make none.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Range<usize>> {
    let (mut line, mut counted) = (1u32, 0);
    let mut tokens = Vec::new();
    for (kind, span) in Kind::lexer(text).spanned() {
        let kind = kind.map_err(|()| span.clone())?;
        line = line.saturating_add(text[counted..span.start].bytes().filter(|&byte| byte == b'\n').count() as u32);
        counted = span.start;
        tokens.push(Token { kind, text: &text[span], line });
    }
    Ok(tokens)
}

pub fn unquote(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// Replaces `\\` and `\0A`.
pub fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return text.as_bytes().into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        let (byte, after) = match rest {
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            &[b'\\', high, low, ref after @ ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, after)
            }
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    bytes.into()
}

pub fn unescape_text(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}
