//! Splits a module into its top-level entities without parsing them.
//!
//! This is the one pass over the whole text that is not parallel, so it looks only for brackets,
//! quotes and comments. An entity runs until a line outside all brackets that starts another.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr3};
use tdc_ir::Result;

use super::lexer::Cursor;

pub struct Outline<'a> {
    pub(super) source: &'a str,
    /// Where the input ends, and any library begins.
    pub(super) own_length: usize,
    pub(super) entities: Vec<Range<usize>>,
    pub triple: Option<&'a str>,
    /// The offset of the triple.
    pub triple_origin: usize,
    /// The text and its offset.
    pub(super) data_layout: Option<(&'a str, usize)>,
}

impl<'a> Outline<'a> {
    pub fn read(source: &'a str) -> Result<Outline<'a>> {
        let mut outline = Outline {
            source,
            own_length: source.len(),
            entities: Vec::new(),
            triple: None,
            triple_origin: 0,
            data_layout: None,
        };
        for range in split(source.as_bytes()) {
            if !source[range.clone()].starts_with("target") {
                outline.entities.push(range);
                continue;
            }
            let mut cursor = Cursor::new(source, range.clone());
            cursor.expect("target")?;
            let is_triple = cursor.eat("triple");
            if !is_triple {
                cursor.expect("datalayout")?;
            }
            cursor.expect("=")?;
            let text = Some(cursor.string()?).filter(|text| !text.is_empty());
            if is_triple {
                (outline.triple, outline.triple_origin) = (text, range.start);
            } else {
                outline.data_layout = text.map(|text| (text, range.start));
            }
            cursor.finish()?;
        }
        Ok(outline)
    }

    /// The outline of `source`, which is this one's text and then that of a library. A function
    /// of the library is compiled only if the module declares it or turns out to call it.
    pub fn extended(self, source: &'a str) -> Outline<'a> {
        let added = split(&source.as_bytes()[self.own_length..]).into_iter();
        let added = added.map(|range| range.start + self.own_length..range.end + self.own_length);
        Outline { source, entities: self.entities.iter().cloned().chain(added).collect(), ..self }
    }
}

impl Cursor<'_> {
    pub(super) fn finish(&self) -> Result<()> {
        if self.text.is_empty() { Ok(()) } else { Err(self.expected("a new top-level entity")) }
    }
}

fn split(text: &[u8]) -> Vec<Range<usize>> {
    let (mut entities, mut start) = (Vec::new(), 0);
    let (mut at, mut depth, mut line_start) = (0, 0i64, true);
    while let Some(&byte) = text.get(at) {
        if line_start && !byte.is_ascii_whitespace() {
            line_start = false;
            if depth <= 0 && starts_entity(&text[at..]) {
                entities.push(std::mem::replace(&mut start, at)..at);
            }
        }
        match byte {
            b'\n' | b'\r' => line_start = true,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b'{' => at = closing_brace(text, at),
            b'"' | b';' => at = last_of_quote_or_comment(text, at),
            _ => {}
        }
        at += 1;
    }
    entities.push(start..text.len());
    entities
}

fn starts_entity(text: &[u8]) -> bool {
    const KEYWORDS: [&[u8]; 7] = [
        b"define",
        b"declare",
        b"attributes",
        b"target",
        b"source_filename",
        b"module",
        b"uselistorder",
    ];
    b"@%!$^".contains(&text[0]) || KEYWORDS.iter().any(|keyword| text.starts_with(keyword))
}

fn last_of_quote_or_comment(text: &[u8], at: usize) -> usize {
    let rest = &text[at + 1..];
    let length = if text[at] == b'"' {
        memchr(b'"', rest).map(|inner| inner + 1)
    } else {
        memchr2(b'\n', b'\r', rest)
    };
    at + length.unwrap_or(rest.len())
}

fn closing_brace(text: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    while let Some(length) = memchr3(b'}', b'"', b';', &text[at..]) {
        depth += memchr_iter(b'{', &text[at..at + length]).count();
        at += length;
        if text[at] != b'}' {
            at = last_of_quote_or_comment(text, at);
        } else if depth == 1 {
            return at;
        } else {
            depth -= 1;
        }
        at += 1;
    }
    text.len()
}
