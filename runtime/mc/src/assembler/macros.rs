//! Conditions, macros, repetition and includes: whatever decides which statements are read.

use rustc_hash::FxHashMap;

use super::Assembler;
use super::expression::{Text, is_word};
use super::source::{Statements, quoted_length, unquoted};

const MAX_DEPTH: usize = 100;
/// The most text that all expansions together may make.
const MAX_BYTES: usize = 1 << 26;

/// What may follow `.if` in a directive's name.
const TESTS: [&str; 16] = [
    "", "def", "ndef", "notdef", "b", "nb", "c", "nc", "eqs", "nes", "eq", "ne", "lt", "le", "gt",
    "ge",
];

#[derive(Default)]
pub(super) struct Expander {
    macros: FxHashMap<String, Macro>,
    conditions: Vec<Condition>,
    recording: Option<Recording>,
    depth: usize,
    bytes: usize,
    /// What `\@` stands for.
    calls: usize,
    is_leaving: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Holds,
    NotYet,
    Over,
}

#[derive(Clone, Default)]
struct Macro {
    /// Each with its default.
    parameters: Vec<(String, String)>,
    required: Vec<usize>,
    takes_rest: bool,
    body: String,
}

/// A body that is being read.
struct Recording {
    purpose: Purpose,
    own: Macro,
    nested: usize,
}

enum Purpose {
    Define(String),
    Repeat(i64),
    Each(Vec<String>),
}

impl Expander {
    pub(super) fn has_macro(&self, name: &str) -> bool {
        !self.macros.is_empty() && self.macros.contains_key(&name.to_ascii_lowercase())
    }

    /// The bound is for each piece of the compiler's text, of which there may be any number.
    pub(super) fn renew_budget(&mut self) {
        self.bytes = 0;
    }

    pub(super) fn open_block(&self) -> Option<&'static str> {
        self.recording
            .as_ref()
            .map(|_| "a macro or repetition")
            .or(self.conditions.last().map(|_| "`.if`"))
    }
}

impl Assembler<'_> {
    /// Takes the statement if it is a condition, is skipped, or is part of a body.
    pub(super) fn is_set_aside(&mut self, mut text: Text) -> Result<bool, String> {
        let statement = text.rest();
        let name = if statement.starts_with('.') { text.take_while(is_word) } else { "" };
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        if self.expander.is_leaving {
            return Ok(true);
        } else if let Some(mut recording) = self.expander.recording.take() {
            let ends = is(".endm") || is(".endr");
            if ends && recording.nested == 0 {
                return self.use_recording(recording).map(|()| true);
            }
            recording.nested +=
                usize::from([".macro", ".rept", ".irp", ".irpc"].into_iter().any(is));
            recording.nested -= usize::from(ends);
            recording.own.body.extend([statement, "\n"]);
            self.expander.recording = Some(recording);
            return Ok(true);
        }
        let current = self.expander.conditions.last().copied();
        let is_skipped = current.is_some_and(|own| own != Condition::Holds);
        let kind = name
            .get(..3)
            .filter(|start| start.eq_ignore_ascii_case(".if"))
            .map(|_| name[3..].to_ascii_lowercase());
        let next = if let Some(kind) =
            kind.filter(|kind| TESTS.contains(&&**kind) && text.peek() != Some(b':'))
        {
            Some(if is_skipped { Condition::Over } else { self.outcome(&kind, text) })
        } else if is(".else") || is(".elseif") || is(".endif") {
            match self.expander.conditions.pop().ok_or_else(|| format!("`{name}` has no `.if`"))? {
                _ if is(".endif") => None,
                Condition::NotYet if is(".else") => Some(Condition::Holds),
                Condition::NotYet => Some(self.outcome("", text)),
                _ => Some(Condition::Over),
            }
        } else {
            return Ok(is_skipped);
        };
        self.expander.conditions.extend(next);
        Ok(true)
    }

    /// After a mistake in the test, no branch is read.
    fn outcome(&mut self, kind: &str, text: Text) -> Condition {
        match self.test(kind, text) {
            Ok(true) => Condition::Holds,
            Ok(false) => Condition::NotYet,
            Err(why) => {
                self.out.complain(why);
                Condition::Over
            }
        }
    }

    /// `kind` is what follows `.if` in the directive's name.
    fn test(&mut self, kind: &str, mut text: Text) -> Result<bool, String> {
        let holds = match kind {
            "def" | "ndef" | "notdef" => self.is_defined(text.name()?) == (kind == "def"),
            "b" | "nb" => return Ok(text.is_at_end() == (kind == "b")),
            "c" | "nc" => {
                let (left, right) =
                    text.rest().split_once(',').ok_or_else(|| text.expected("two texts"))?;
                return Ok((left.trim() == right.trim()) == (kind == "c"));
            }
            "eqs" | "nes" => {
                let left = text.string()?;
                text.expect(",")?;
                (left == text.string()?) == (kind == "eqs")
            }
            "" | "ne" => self.number(&mut text)? != 0,
            "eq" => self.number(&mut text)? == 0,
            "lt" => self.number(&mut text)? < 0,
            "le" => self.number(&mut text)? <= 0,
            "gt" => self.number(&mut text)? > 0,
            _ => self.number(&mut text)? >= 0,
        };
        text.finish().map(|()| holds)
    }

    pub(super) fn macro_directive(&mut self, name: &str, text: &mut Text) -> Result<(), String> {
        let mut own = Macro::default();
        let purpose = match name {
            ".include" => return self.include(text),
            ".exitm" if self.expander.depth == 0 => {
                return Err("`.exitm` is outside a macro".to_owned());
            }
            ".exitm" => {
                self.expander.is_leaving = true;
                return Ok(());
            }
            ".purgem" => {
                return self
                    .expander
                    .macros
                    .remove(&text.name()?.to_ascii_lowercase())
                    .map(drop)
                    .ok_or_else(|| "there is no such macro".to_owned());
            }
            ".rept" => Purpose::Repeat(self.number(text)?),
            ".macro" => {
                let name = text.name()?.to_ascii_lowercase();
                text.eat(",");
                for parameter in arguments(text.take_while(|_| true)) {
                    let (head, default) = parameter.1.split_once('=').unwrap_or((parameter.1, ""));
                    let (name, qualifier) = head.split_once(':').unwrap_or((head, ""));
                    own.required.extend((qualifier == "req").then_some(own.parameters.len()));
                    own.takes_rest = qualifier == "vararg";
                    own.parameters
                        .push((name.trim().to_owned(), unquoted(default.trim()).to_owned()));
                }
                Purpose::Define(name)
            }
            _ => {
                own.parameters.push((text.name()?.to_owned(), String::new()));
                text.eat(",");
                let values = text.take_while(|_| true);
                Purpose::Each(if name == ".irpc" {
                    values.chars().map(String::from).collect()
                } else {
                    arguments(values).iter().map(|value| unquoted(value.1).to_owned()).collect()
                })
            }
        };
        self.expander.recording = Some(Recording { purpose, own, nested: 0 });
        Ok(())
    }

    fn use_recording(&mut self, Recording { purpose, own, .. }: Recording) -> Result<(), String> {
        match purpose {
            Purpose::Define(name) if self.expander.macros.contains_key(&name) => {
                Err(format!("the macro `{name}` is defined twice"))
            }
            Purpose::Define(name) => {
                self.expander.macros.insert(name, own);
                Ok(())
            }
            Purpose::Repeat(count) => {
                for _ in 0..count {
                    if self.has_ended || self.expander.is_leaving {
                        break;
                    }
                    self.expand(&own, &[])?;
                }
                Ok(())
            }
            Purpose::Each(values) if values.is_empty() => self.expand(&own, &[""]),
            Purpose::Each(values) => {
                values.iter().try_for_each(|value| self.expand(&own, &[value]))
            }
        }
    }

    pub(super) fn call_macro(&mut self, name: &str, given: &str) -> Result<(), String> {
        let own = self.expander.macros[&name.to_ascii_lowercase()].clone();
        let mut values: Vec<&str> = own.parameters.iter().map(|parameter| &*parameter.1).collect();
        for (index, (offset, argument)) in arguments(given).into_iter().enumerate() {
            let named = argument.split_once('=').and_then(|(name, value)| {
                Some((own.parameters.iter().position(|known| known.0 == name.trim())?, value))
            });
            match named {
                Some((index, value)) => values[index] = unquoted(value.trim()),
                None if own.takes_rest && index + 1 == values.len() => {
                    values[index] = &given[offset..];
                    break;
                }
                None if index >= values.len() => {
                    return Err(format!("`{name}` takes {} arguments", values.len()));
                }
                None if argument.is_empty() => {}
                None => values[index] = unquoted(argument),
            }
        }
        if let Some(&missing) = own.required.iter().find(|&&index| values[index].is_empty()) {
            return Err(format!("`{name}` needs its argument `{}`", own.parameters[missing].0));
        }
        let open = self.expander.conditions.len();
        self.expand(&own, &values)?;
        if std::mem::take(&mut self.expander.is_leaving) {
            self.expander.conditions.truncate(open);
        }
        Ok(())
    }

    fn expand(&mut self, own: &Macro, values: &[&str]) -> Result<(), String> {
        let (mut text, mut rest) = (String::new(), &*own.body);
        while let Some((before, after)) = rest.split_once('\\').filter(|_| text.len() <= MAX_BYTES)
        {
            let name = &after[..after
                .bytes()
                .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
                .count()];
            let (value, length) = match own.parameters.iter().position(|known| known.0 == name) {
                Some(index) => (values[index].to_owned(), name.len()),
                None if after.starts_with("()") => (String::new(), 2),
                None if after.starts_with('@') => (self.expander.calls.to_string(), 1),
                None => ("\\".to_owned(), 0),
            };
            text.extend([before, &value]);
            rest = &after[length..];
        }
        text.push_str(rest);
        self.expander.calls += 1;
        self.nested(&text, |line, _| format!("in the expansion `{line:.80}`"))
    }

    fn include(&mut self, text: &mut Text) -> Result<(), String> {
        let (name, bytes) = self.file(text)?;
        let source =
            String::from_utf8(bytes).map_err(|why| format!("cannot read `{name}`: {why}"))?;
        let source = source.trim_start_matches('\u{feff}');
        let translated: Option<String> = (self.classic.as_mut())
            .map(|classic| source.lines().map(|line| classic.translate(line) + "\n").collect());
        self.nested(translated.as_deref().unwrap_or(source), |line, number| {
            format!("in {name}:{number}: {line:.80}")
        })
    }

    /// Reads `text`. An error in it gets `place`, which is given the line and its number.
    pub(super) fn nested(
        &mut self,
        text: &str,
        place: impl Fn(&str, usize) -> String,
    ) -> Result<(), String> {
        let line = self.out.line;
        self.nested_from(text, |_| line, place)
    }

    /// The same, where `blamed` gives the offset in the input for each one in `text`.
    pub(super) fn nested_from(
        &mut self,
        text: &str,
        blamed: impl Fn(usize) -> usize,
        place: impl Fn(&str, usize) -> String,
    ) -> Result<(), String> {
        // Each expansion costs something, so that empty ones are bounded too.
        self.expander.bytes += text.len() + 16;
        if self.expander.depth == MAX_DEPTH || self.expander.bytes > MAX_BYTES {
            self.has_ended = true;
            return Err(format!(
                "macros and includes may nest {MAX_DEPTH} deep, and make {MAX_BYTES} bytes of text"
            ));
        }
        self.expander.depth += 1;
        let statements = match self.classic {
            Some(_) => Statements::of_lines(text),
            None => Statements::new(self.tables, text),
        };
        for (offset, statement) in statements {
            self.out.line = blamed(offset);
            let known = self.out.faults.len();
            self.read(&statement);
            // The innermost places say enough.
            let new = self.out.faults[known..].iter_mut();
            for fault in new.filter(|fault| fault.message.lines().count() <= 3) {
                let line = text[offset..].lines().next().unwrap_or_default();
                fault
                    .message
                    .extend(["\n", &place(line, text[..offset].matches('\n').count() + 1)]);
            }
        }
        self.expander.depth -= 1;
        Ok(())
    }
}

/// Arguments with their offsets. Commas part them, and so do spaces between two words.
fn arguments(text: &str) -> Vec<(usize, &str)> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    let (mut start, mut at, mut depth) = (0, 0, 0);
    while at < bytes.len() {
        let parts_words = || {
            let before = text[start..at].trim_end().bytes().last();
            let after = text[at..].trim_start().bytes().next();
            before.is_some_and(|byte| is_word(byte) || b"\")]".contains(&byte))
                && after.is_some_and(|byte| is_word(byte) || b"\"#".contains(&byte))
        };
        match bytes[at] {
            b'"' => at += quoted_length(&bytes[at..]) - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            byte if depth == 0
                && (byte == b','
                    || byte.is_ascii_whitespace()
                        && !bytes[at.saturating_sub(1)].is_ascii_whitespace()
                        && parts_words()) =>
            {
                found.push((start, text[start..at].trim()));
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    found.extend((!text.trim().is_empty()).then(|| (start, text[start..].trim())));
    found
}
