//! Tokens, and a cursor over them with one token of lookahead.

use std::borrow::Cow;

use logos::Logos;
use tdc_ir::{Fault, Result};

use super::limits;
use crate::accepted::Kind;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
#[logos(subpattern name = r#"[-a-zA-Z$._0-9]+|"[^"]*""#)]
pub(super) enum Token {
    #[regex(r"%(?&name)")]
    Local,
    #[regex(r"@(?&name)")]
    Global,
    #[regex(r"\$(?&name)")]
    Comdat,
    #[regex(r"(?&name):")]
    Label,
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// An attribute group or a debug record.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    #[regex(r"[a-zA-Z_][a-zA-Z_0-9.]*")]
    Word,
    #[regex(r"-?[0-9]+")]
    Int,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]+")]
    Float,
    #[regex(r#""[^"]*""#)]
    String,
    #[regex(r#"c"[^"]*""#)]
    Bytes,
    #[token("...")]
    Ellipsis,
    #[regex(r"[=,*|(){}\[\]<>]")]
    Punctuation,
    Invalid,
    End,
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    lexer: logos::Lexer<'a, Token>,
    pub(super) token: Token,
    pub(super) text: &'a str,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a str, range: std::ops::Range<usize>) -> Cursor<'a> {
        let mut lexer = Token::lexer(&source[..range.end]);
        lexer.bump(range.start);
        let mut cursor = Cursor { lexer, token: Token::End, text: "", depth: 0 };
        cursor.advance();
        cursor
    }

    /// Moves on, and returns the text of the token that was current.
    pub(super) fn advance(&mut self) -> &'a str {
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    pub(super) fn offset(&self) -> usize {
        self.lexer.span().start
    }

    /// The text of the token after the current one.
    pub(super) fn peek(&self) -> &'a str {
        let mut next = self.clone();
        next.advance();
        next.text
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn take(&mut self, token: Token, what: &str) -> Result<&'a str> {
        if self.token == token { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let number = self.text.parse().map_err(|_| self.expected("a number in range"))?;
        self.advance();
        Ok(number)
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let bytes = self
            .text
            .parse()
            .ok()
            .filter(|&bytes: &u32| bytes.is_power_of_two() && bytes <= 1 << 30);
        let bytes = bytes.ok_or_else(|| self.expected("a power of two up to 2^30"))?;
        self.advance();
        Ok(bytes)
    }

    /// The text between the quotes, with its escapes as they are.
    pub(super) fn string(&mut self) -> Result<&'a str> {
        self.take(Token::String, "a string").map(unquote)
    }

    /// A string, with its escapes undone.
    pub(super) fn text(&mut self) -> Result<String> {
        let offset = self.offset();
        decode(self.string()?, offset)
    }

    /// Refuses `name`, unless the table of what is accepted has it.
    pub(super) fn accept(&self, kind: Kind, name: &str) -> Result<()> {
        if kind.has(name) { Ok(()) } else { Err(self.fault(kind.refusal(name))) }
    }

    /// Reads `addrspace(N)`, if that is next.
    pub(super) fn address_space(&mut self) -> Result<Option<u16>> {
        if !self.eat("addrspace") {
            return Ok(None);
        }
        self.expect("(")?;
        let space = self.number()?;
        self.expect(")")?;
        Ok(Some(space))
    }

    /// Calls `item` for each element of a list that ends with `close`.
    pub(super) fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        self.expect(close)
    }

    /// Skips a token or, if it opens a bracket, everything up to the matching one.
    pub(super) fn skip(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.text {
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth -= 1,
                _ if matches!(self.token, Token::End | Token::Invalid) => {
                    return Err(self.expected("a closing bracket"));
                }
                _ => {}
            }
            self.advance();
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// Skips a token and the parentheses after it, if any.
    pub(super) fn skip_with_arguments(&mut self) -> Result<()> {
        self.advance();
        if self.text == "(" { self.skip() } else { Ok(()) }
    }

    /// Skips `!name !value`, and returns both.
    pub(super) fn attachment(&mut self) -> Result<(&'a str, &'a str)> {
        let (name, value) = (self.advance(), self.text);
        self.skip_with_arguments()?;
        if value == "!" {
            self.skip()?;
        }
        Ok((name, value))
    }

    /// Runs a step of a recursive rule, within the limit on nesting.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(self.fault(format!(
                "this nests more than {} deep, or contains itself",
                limits::NESTING
            )));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// A cursor over other text, which is as deeply nested as this one.
    pub(super) fn elsewhere(&self, source: &'a str, range: std::ops::Range<usize>) -> Cursor<'a> {
        Cursor { depth: self.depth, ..Cursor::new(source, range) }
    }

    pub(super) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.offset(), message)
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        match self.token {
            Token::End => Fault::new(
                self.lexer.source().trim_end().len(),
                format!("expected {what}, but nothing follows"),
            ),
            _ => self.fault(format!("expected {what}, found `{:.40}`", self.text)),
        }
    }
}

pub(super) fn unquote(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// A name without its sigil and quotes.
pub(super) fn bare(name: &str) -> &str {
    unquote(&name[1..])
}

/// The text that `escaped` stands for, which is at `offset`.
pub(super) fn decode(escaped: &str, offset: usize) -> Result<String> {
    String::from_utf8(unescape(escaped).into())
        .map_err(|_| Fault::new(offset, format!("the text \"{escaped:.80}\" is not UTF-8")))
}

/// The bytes that `\XX` and `\\` escapes stand for.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    let Some((first, mut rest)) = text.split_once('\\') else { return text.as_bytes().into() };
    let mut bytes = first.as_bytes().to_vec();
    loop {
        let escaped = rest
            .get(..2)
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        rest = &rest[if escaped.is_some() { 2 } else { usize::from(rest.starts_with('\\')) }..];
        let Some((plain, after)) = rest.split_once('\\') else {
            return [&bytes, rest.as_bytes()].concat().into();
        };
        bytes.extend_from_slice(plain.as_bytes());
        rest = after;
    }
}
