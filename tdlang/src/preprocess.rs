//! Includes, `#ifdef` and comments, all of which must be dealt with before the grammar.
//!
//! `include` may stand between any two tokens, and skipped text need not lex. The result is the text
//! of all files, spliced together, and its tokens.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::lex::{self, string_length, word};
use crate::source::File;
use crate::syntax::Tokens;
use crate::{Diagnostic, Loader, Sources, Span, limits};

pub(crate) fn run(
    loader: &Loader,
    root: File,
    sources: &mut Sources,
) -> Result<Tokens, Diagnostic> {
    let macros = loader.macros.iter().cloned().collect();
    let mut state = Preprocessor {
        loader,
        sources,
        macros,
        out: Tokens::default(),
        at: 0,
        brackets: 0,
        chained: 0,
    };
    state.file(root, 0)?;
    Ok(state.out)
}

struct Preprocessor<'a> {
    loader: &'a Loader,
    sources: &'a mut Sources,
    macros: FxHashSet<String>,
    out: Tokens,
    /// The offset in the spliced text. What lies before it is copied there when its run ends.
    at: usize,
    brackets: usize,
    chained: usize,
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
        self.sources.resume(self.at, index, 0);
        let mut conditionals: Vec<Conditional> = Vec::new();
        let (mut rest, mut uncopied, mut line_start, mut live) =
            (text.as_str(), text.as_str(), true, true);
        while let Some(&first) = rest.as_bytes().first() {
            let length = if first.is_ascii_whitespace() || first == b'\x0b' {
                line_start |= matches!(first, b'\n' | b'\r');
                1 + rest.bytes().skip(1).take_while(|&byte| byte == b' ').count()
            } else if first == b'/'
                && let Some(length) = self.comment(rest)?
            {
                length
            } else if std::mem::take(&mut line_start)
                && first == b'#'
                && let Some(length) = self.directive(rest, live, &mut conditionals)?
            {
                live = conditionals.iter().all(|conditional| conditional.taken);
                length
            } else if !live {
                line_length(rest)
            } else if first == b'i' && word(rest) == "include" {
                let file;
                (file, rest) = self.include(rest, depth)?;
                self.out.text.push_str(&uncopied[..uncopied.len() - rest.len()]);
                self.file(file, depth + 1)?;
                self.sources.resume(self.at, index, text.len() - rest.len());
                uncopied = rest;
                continue;
            } else {
                self.token(rest)?
            };
            (rest, self.at) = (&rest[length..], self.at + length);
        }
        // The space keeps the file's end apart from what follows it.
        self.out.text.extend([uncopied, " "]);
        self.at += 1;
        match conditionals.last() {
            Some(open) => Err(Diagnostic::new(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    fn here(&self, length: usize) -> Span {
        Span::new(self.at, self.at + length)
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
        let (kind, length) = lex::token(text).map_err(|what| {
            Diagnostic::new(self.here(1), format!("this {what} is never closed"))
        })?;
        match kind {
            b'(' | b'[' | b'{' | b'<' if self.brackets == limits::NESTING => {
                return Err(Diagnostic::new(
                    self.here(1),
                    format!("brackets nest more than {} deep", limits::NESTING),
                ));
            }
            b'(' | b'[' | b'{' | b'<' => self.brackets += 1,
            b')' | b']' | b'}' | b'>' => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        // Statements nest without brackets too, and pastes make a tree as deep as they are many.
        self.chained = match kind {
            b'N' | b'T' | b'E' | b'#' => self.chained + 1,
            _ if self.out.kinds.ends_with([';', '}']) => 0,
            _ => self.chained,
        };
        if self.chained > limits::NESTING {
            return Err(Diagnostic::new(
                self.here(length),
                format!("statements or pastes nest more than {} deep", limits::NESTING),
            ));
        }
        self.out.kinds.push(kind.into());
        self.out.spans.push(self.here(length));
        Ok(length)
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

    /// The file that `text` names, and what follows the name.
    fn include<'t>(&mut self, text: &'t str, depth: usize) -> Result<(File, &'t str), Diagnostic> {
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
        if self.at + file.text.len() > limits::TEXT_BYTES {
            return Err(fail(format!("the input is larger than {} bytes", limits::TEXT_BYTES)));
        }
        self.at += text.len() - rest.len() + length;
        Ok((file, &rest[length..]))
    }
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}
