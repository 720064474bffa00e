//! Splits assembly into statements, without their comments.

use std::borrow::Cow;

use tdc_tables::{Suffix, Tables};

/// Gives each statement with its offset. The brackets of a packet are statements of their own.
pub(super) struct Statements<'a> {
    text: &'a str,
    at: usize,
    comments: &'static [&'static str],
    line_comments: &'static [&'static str],
    brackets: Option<[&'static str; 2]>,
    suffixes: &'static [Suffix],
    /// Bytes at which something other than plain text may start.
    is_special: [bool; 256],
}

impl<'a> Statements<'a> {
    pub(super) fn new(tables: &Tables, text: &'a str) -> Statements<'a> {
        let (comments, line_comments) = (tables.assembly.comments, tables.assembly.line_comments);
        let brackets = tables.packets.map(|own| [own.open, own.close]);
        let mut is_special = [false; 256];
        for mark in comments
            .iter()
            .chain(brackets.iter().flatten())
            .chain(line_comments)
            .chain(&["\n", "\r", ";", "\"", "'", "/"])
        {
            mark.bytes().take(1).for_each(|first| is_special[usize::from(first)] = true);
        }
        let suffixes = tables.suffixes();
        Statements { text, at: 0, comments, line_comments, brackets, suffixes, is_special }
    }

    /// For text whose comments are gone, and that has one statement to a line.
    pub(super) fn of_lines(text: &'a str) -> Statements<'a> {
        let is_special = std::array::from_fn(|byte| byte == usize::from(b'\n'));
        Statements {
            text,
            at: 0,
            comments: &[],
            line_comments: &[],
            brackets: None,
            suffixes: &[],
            is_special,
        }
    }

    /// Whether what comes next on this line starts as the suffix of a packet does.
    fn is_at_suffix(&self) -> bool {
        let next = self.text[self.at..].trim_start_matches([' ', '\t']).bytes().next();
        self.suffixes.iter().flat_map(|own| own.spellings).any(|own| own.bytes().next() == next)
    }

    fn end_of_line(&self) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.at..])
            .map_or(self.text.len(), |length| self.at + length)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = (usize, Cow<'a, str>);

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        // A semicolon ends a statement, unless it starts a comment.
        let separates = !self.comments.contains(&";");
        let is_blank = |byte: &u8| byte.is_ascii_whitespace() || separates && *byte == b';';
        self.at += bytes[self.at..].iter().position(|byte| !is_blank(byte))?;
        // `joined` is what came before a comment within the statement.
        let (offset, mut start, mut joined) = (self.at, self.at, String::new());
        let end = loop {
            let plain = bytes[self.at..]
                .iter()
                .take_while(|&&byte| !self.is_special[usize::from(byte)])
                .count();
            self.at += plain;
            let (here, rest) = (self.at, &bytes[self.at..]);
            let starts = |mark: &&str| !mark.is_empty() && rest.starts_with(mark.as_bytes());
            match rest {
                [] | [b'\n' | b'\r', ..] => break here,
                [b';', ..] if separates => break here,
                // In a versioned name, this starts no comment.
                [b'@', ..] if bytes[offset..].starts_with(b".symver") => self.at += 1,
                _ if here == offset && self.line_comments.iter().any(starts)
                    || self.comments.iter().any(starts) =>
                {
                    self.at = self.end_of_line();
                    break here;
                }
                _ if let Some(bracket) = self.brackets.iter().flatten().copied().find(starts) => {
                    self.at += if here == offset { bracket.len() } else { 0 };
                    if here != offset || !self.is_at_suffix() {
                        break self.at;
                    }
                }
                // An unclosed comment stays, so that it is reported.
                [b'/', b'*', ..] if let Some(length) = self.text[here + 2..].find("*/") => {
                    joined.extend([&self.text[start..here], " "]);
                    self.at += length + 4;
                    start = self.at;
                }
                [b'/', b'*', ..] => self.at = bytes.len(),
                [b'"', ..] => self.at += quoted_length(rest),
                [b'\'', b'\\', b' '..=b'~', b'\'', ..] => self.at += 4,
                [b'\'', b'\\', b' '..=b'~', ..] | [b'\'', b' '..=b'~', b'\'', ..] => self.at += 3,
                [b'\'', b' '..=b'~', ..] => self.at += 2,
                _ => self.at += 1,
            }
        };
        let last = &self.text[start..end];
        Some((
            offset,
            if joined.is_empty() {
                last.trim_end().into()
            } else {
                (joined + last).trim().to_owned().into()
            },
        ))
    }
}

/// The length of the string at the start of `bytes`, which ends with its line if not before.
pub(super) fn quoted_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// `text` without the quotes around it, if it has them.
pub(super) fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}
