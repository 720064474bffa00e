//! Includes, `#ifdef` and comments, all of which must be dealt with before the grammar.
//!
//! `include` may stand between any two tokens, and skipped text need not lex. Whatever is removed
//! is replaced by as many spaces, so that offsets within a file are preserved.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::source::File;
use crate::{Diagnostic, Loader, Sources, Span, limits};

pub(crate) fn run(
    loader: &Loader,
    root: File,
    sources: &mut Sources,
) -> Result<String, Diagnostic> {
    let macros = loader.macros.iter().cloned().collect();
    let mut state = Preprocessor { loader, sources, macros, out: String::new(), brackets: 0 };
    state.file(root, 0)?;
    Ok(state.out)
}

struct Preprocessor<'a> {
    loader: &'a Loader,
    sources: &'a mut Sources,
    macros: FxHashSet<String>,
    out: String,
    brackets: usize,
}

struct Conditional {
    span: Span,
    taken: bool,
    in_else: bool,
}

impl Preprocessor<'_> {
    fn file(&mut self, file: File, depth: usize) -> Result<(), Diagnostic> {
        let (text, index) = (file.text.clone(), self.sources.files.len());
        self.sources.files.push(file);
        self.sources.resume(self.out.len(), index, 0);
        let mut conditionals: Vec<Conditional> = Vec::new();
        let (mut rest, mut line_start) = (text.as_str(), true);
        while let Some(&first) = rest.as_bytes().first() {
            let live = conditionals.iter().all(|conditional| conditional.taken);
            let (length, keep) = if first.is_ascii_whitespace() {
                line_start |= matches!(first, b'\n' | b'\r');
                (1, first != b'\x0c')
            } else if let Some(length) = self.comment(rest)? {
                (length, false)
            } else if std::mem::take(&mut line_start)
                && let Some(length) = self.directive(rest, live, &mut conditionals)?
            {
                (length, false)
            } else if !live {
                (line_length(rest), false)
            } else {
                let length = self.token(rest)?;
                if &rest[..length] == "include" {
                    rest = self.include(rest, depth)?;
                    self.sources.resume(self.out.len(), index, text.len() - rest.len());
                    continue;
                }
                (length, true)
            };
            if keep {
                self.out.push_str(&rest[..length]);
            } else {
                self.blank(length);
            }
            rest = &rest[length..];
        }
        match conditionals.last() {
            Some(open) => Err(Diagnostic::new(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    fn blank(&mut self, length: usize) {
        self.out.extend(std::iter::repeat_n(' ', length));
    }

    fn here(&self, length: usize) -> Span {
        Span::new(self.out.len(), self.out.len() + length)
    }

    fn comment(&self, text: &str) -> Result<Option<usize>, Diagnostic> {
        if text.starts_with("//") {
            return Ok(Some(line_length(text)));
        }
        if !text.starts_with("/*") {
            return Ok(None);
        }
        let (mut depth, mut at) = (1, 2);
        while depth > 0 {
            match text.as_bytes().get(at..at + 2) {
                Some(b"/*") => (depth, at) = (depth + 1, at + 2),
                Some(b"*/") => (depth, at) = (depth - 1, at + 2),
                Some(_) => at += 1,
                None => return Err(Diagnostic::new(self.here(2), "this comment is never closed")),
            }
        }
        Ok(Some(at))
    }

    fn token(&mut self, text: &str) -> Result<usize, Diagnostic> {
        let here = self.here(1);
        let unclosed = |what| Diagnostic::new(here, format!("this {what} is never closed"));
        Ok(match text.as_bytes() {
            [b'"', ..] => string_length(text).ok_or_else(|| unclosed("string"))?,
            [b'[', b'{', ..] => text.find("}]").ok_or_else(|| unclosed("code block"))? + 2,
            [b'(' | b'[' | b'{' | b'<', ..] => {
                self.brackets += 1;
                if self.brackets > limits::NESTING {
                    let message = format!("brackets nest more than {} deep", limits::NESTING);
                    return Err(Diagnostic::new(here, message));
                }
                1
            }
            [b')' | b']' | b'}' | b'>', ..] => {
                self.brackets = self.brackets.saturating_sub(1);
                1
            }
            [b'$', ..] => 1 + word(&text[1..]).len(),
            _ => word(text).len().max(text.ceil_char_boundary(1)),
        })
    }

    fn directive(
        &mut self,
        text: &str,
        live: bool,
        open: &mut Vec<Conditional>,
    ) -> Result<Option<usize>, Diagnostic> {
        let Some(name) = text.strip_prefix('#').map(word) else { return Ok(None) };
        let span = self.here(1 + name.len());
        let fail = |message: &str| Diagnostic::new(span, format!("`#{name}` {message}"));
        let mut rest = &text[1 + name.len()..];
        match name {
            "define" | "ifdef" | "ifndef" => {
                rest = rest.trim_start_matches([' ', '\t']);
                let symbol = word(rest);
                rest = &rest[symbol.len()..];
                if symbol.is_empty() {
                    return Err(fail("needs a macro name"));
                } else if name != "define" {
                    let taken = self.macros.contains(symbol) == (name == "ifdef");
                    open.push(Conditional { span, taken, in_else: false });
                } else if live {
                    self.macros.insert(symbol.to_owned());
                }
            }
            "else" => {
                let last = open.last_mut().filter(|last| !last.in_else);
                let last = last.ok_or_else(|| fail("has no `#ifdef`"))?;
                (last.taken, last.in_else) = (!last.taken, true);
            }
            "endif" => {
                open.pop().ok_or_else(|| fail("has no `#ifdef`"))?;
            }
            _ => return Ok(None),
        }
        Ok(Some(text.len() - rest.len()))
    }

    /// Splices in the file that `text` names, and returns what follows the name.
    fn include<'t>(&mut self, text: &'t str, depth: usize) -> Result<&'t str, Diagnostic> {
        let mut rest = text["include".len()..].trim_start();
        while let Some(length) = self.comment(rest)? {
            rest = rest[length..].trim_start();
        }
        let length = rest.starts_with('"').then(|| string_length(rest)).flatten();
        let span = self.here(text.len() - rest.len() + length.unwrap_or(0));
        let fail = |message: String| Diagnostic::new(span, message);
        let length = length.ok_or_else(|| fail("`include` needs a file name in quotes".into()))?;
        if depth >= limits::INCLUDES {
            return Err(fail(format!("includes nest more than {} deep", limits::INCLUDES)));
        }
        let file = self.loader.find(Path::new(&rest[1..length - 1]), Some(span)).map_err(fail)?;
        if self.out.len() + file.text.len() > limits::TEXT_BYTES {
            return Err(fail(format!("the input is larger than {} bytes", limits::TEXT_BYTES)));
        }
        self.blank(text.len() - rest.len() + length);
        self.file(file, depth + 1)?;
        self.blank(1);
        Ok(&rest[length..])
    }
}

fn word(text: &str) -> &str {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    &text[..end.unwrap_or(text.len())]
}

fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())
}

fn string_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
