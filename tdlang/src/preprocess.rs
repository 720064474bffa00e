//! Includes, `#ifdef` and comments, all of which must be dealt with before the grammar.
//!
//! `include` may stand between any two tokens, and skipped text need not lex. The result is the
//! text of all files, spliced together, and its tokens.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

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
        guards: FxHashMap::default(),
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
    /// For each included name whose file is all one `#ifndef`, the macro. It need not be read
    /// again.
    guards: FxHashMap<String, String>,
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
    /// The macro, if it is an `#ifndef`.
    unless: Option<String>,
}

impl Preprocessor<'_> {
    /// Gives the macro that makes the whole file empty, if there is one.
    fn file(&mut self, file: File, depth: usize) -> Result<Option<String>, Diagnostic> {
        let (mut guard, mut outermost) = (None, 0);
        let (text, index) = (file.text.clone(), self.sources.files.len());
        self.sources.files.push(file);
        self.sources.resume(self.at, index, 0);
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut rest = text.as_str();
        let mut uncopied = text.as_str();
        let mut line_start = true;
        let mut live = true;
        while let Some(&first) = rest.as_bytes().first() {
            let (is_outermost, tokens) = (conditionals.is_empty(), self.out.spans.len());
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
                outermost += usize::from(is_outermost);
                if let [only] = &conditionals[..] {
                    guard = only.unless.clone().filter(|_| !only.in_else);
                }
                length
            } else if !live {
                line_length(rest)
            } else if first == b'i' && word(rest) == "include" {
                let (name, span, after) = self.include(rest)?;
                (rest, outermost) = (after, outermost + usize::from(is_outermost));
                self.out.text.push_str(&uncopied[..uncopied.len() - rest.len()]);
                if self.guards.get(name).is_none_or(|guard| !self.macros.contains(guard)) {
                    let guard = self.file(self.open(name, span, depth)?, depth + 1)?;
                    self.guards.extend(guard.map(|guard| (name.to_owned(), guard)));
                }
                self.sources.resume(self.at, index, text.len() - rest.len());
                uncopied = rest;
                continue;
            } else {
                self.token(rest)?
            };
            outermost += usize::from(is_outermost && self.out.spans.len() > tokens);
            (rest, self.at) = (&rest[length..], self.at + length);
        }
        // The space keeps the file's end apart from what follows it.
        self.out.text.extend([uncopied, " "]);
        self.at += 1;
        match conditionals.last() {
            Some(open) => Err(Diagnostic::new(open.span, "this conditional has no `#endif`")),
            None => Ok(guard.filter(|_| outermost == 1)),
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
                    let unless = (name == "ifndef").then(|| symbol.to_owned());
                    open.push(Conditional { span, taken, in_else: false, unless });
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

    /// The name that `text` includes, its place, and what follows it.
    fn include<'t>(&mut self, text: &'t str) -> Result<(&'t str, Span, &'t str), Diagnostic> {
        let mut rest = text["include".len()..].trim_start();
        while let Some(length) = self.comment(rest)? {
            rest = rest[length..].trim_start();
        }
        let length = rest.starts_with('"').then(|| string_length(rest)).flatten();
        let span = self.here(text.len() - rest.len() + length.unwrap_or(0));
        let length =
            length.ok_or_else(|| Diagnostic::new(span, "`include` needs a file name in quotes"))?;
        self.at += text.len() - rest.len() + length;
        Ok((&rest[1..length - 1], span, &rest[length..]))
    }

    fn open(&self, name: &str, span: Span, depth: usize) -> Result<File, Diagnostic> {
        let fail = |message: String| Diagnostic::new(span, message);
        if depth >= limits::INCLUDES {
            return Err(fail(format!("includes nest more than {} deep", limits::INCLUDES)));
        }
        let file = self.loader.find(Path::new(name), Some(span)).map_err(fail)?;
        if self.at + file.text.len() > limits::TEXT_BYTES {
            return Err(fail(format!("the input is larger than {} bytes", limits::TEXT_BYTES)));
        }
        Ok(file)
    }
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}
