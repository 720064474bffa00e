//! The notation of the makers' own assemblers, which is turned into GNU's a line at a time.
//!
//! A label starts in the first column and needs no colon, `;` starts a comment, `$` and `%` start
//! numbers, `*` is the current place, and registers need no prefix. Each line gives one line, so
//! errors keep their places.

use rustc_hash::FxHashSet;
use tdc_tables::{Piece, Tables};

use super::expression::{Text, is_word};
use crate::put;

/// The directives that decide which lines are read, with GNU's names for them.
const STRUCTURE: [(&str, &str); 16] = [
    ("if", ".if"),
    ("ifeq", ".ifeq"),
    ("ifne", ".ifne"),
    ("iflt", ".iflt"),
    ("ifle", ".ifle"),
    ("ifgt", ".ifgt"),
    ("ifge", ".ifge"),
    ("ifd", ".ifdef"),
    ("ifnd", ".ifndef"),
    ("else", ".else"),
    ("endif", ".endif"),
    ("endc", ".endif"),
    ("endm", ".endm"),
    ("mexit", ".exitm"),
    ("rept", ".rept"),
    ("endr", ".endr"),
];

/// After these, several characters in single quotes are a string, and not a number.
const TAKE_STRINGS: [&str; 5] = ["dc.b", "byte", "ascii", "include", "incbin"];

pub(super) struct Classic {
    /// What GNU's notation has before a register, and the names that it goes before.
    prefix: &'static str,
    registers: FxHashSet<String>,
    /// The instructions that are one word.
    bare: FxHashSet<String>,
    /// The last label that is not local. A local one starts with a dot, and belongs to that.
    scope: String,
}

/// The sign that the names of the target's registers start with, if any.
pub(super) fn register_prefix(tables: &Tables) -> &'static str {
    let name = tables[tables.frame.stack_pointer].name;
    &name[..name.find(|c: char| c.is_alphanumeric()).unwrap_or(0)]
}

impl Classic {
    pub(super) fn new(tables: &'static Tables) -> Classic {
        let prefix = register_prefix(tables);
        let (mut texts, mut bare) = (Vec::new(), FxHashSet::default());
        for own in tables.registers.registers {
            texts.extend(own.other_names.iter().chain([&own.name]));
        }
        let alternatives = tables.alternatives.iter().map(|own| &own.form);
        for form in tables.instructions.iter().map(|own| &own.form).chain(alternatives) {
            for piece in form.syntax {
                if let Piece::Text(text) = piece {
                    texts.push(text);
                }
            }
        }
        for own in tables.instructions {
            if let [Piece::Text(text)] = own.form.syntax {
                bare.insert(text.to_ascii_lowercase());
            }
        }
        let mut registers = FxHashSet::default();
        for text in texts.into_iter().filter(|_| !prefix.is_empty()) {
            for after in text.split(prefix).skip(1) {
                let name = Text::new(after).take_while(|byte| byte.is_ascii_alphanumeric());
                registers.insert(name.to_ascii_lowercase());
            }
        }
        Classic { prefix, registers, bare, scope: String::new() }
    }

    pub(super) fn translate(&mut self, line: &str) -> String {
        if line.trim_start().starts_with('*') && !is_origin(line) {
            return String::new();
        }
        let is_in_word = |byte: u8| !byte.is_ascii_whitespace() && !b":=".contains(&byte);
        let (mut text, mut label) = (Text::new(without_comment(line)), "");
        let mut after = text;
        let first = after.take_while(is_in_word);
        if after.eat(":") || after.peek() == Some(b'=') {
            (label, text) = (first, after);
        } else if !line.starts_with(char::is_whitespace) {
            if self.bare.contains(&first.to_ascii_lowercase()) {
                return error("the first column is for labels, so indent this instruction");
            }
            (label, text) = (first, after);
        }
        let word = if text.eat("=") { "=" } else { text.take_while(is_in_word) };
        let (lower, rest) = (word.to_ascii_lowercase(), text.rest());
        let name = if label.starts_with('.') { self.local(label) } else { label.to_owned() };
        let statement = match &*lower {
            "=" if label == "*" => return format!(".org {}", self.operands(rest, false)),

            "=" | "equ" | "set" if !label.is_empty() => {
                return format!(".set {name}, {}", self.operands(rest, false));
            }
            "equr" => return format!("{name} .req {}", self.operands(rest, false)),
            "macro" => return format!(".macro {name}{rest} 1,2,3,4,5,6,7,8,9"),
            "section" => section(rest),
            _ => {
                if !label.is_empty() && !label.starts_with('.') && !label.contains('\\') {
                    self.scope = label.to_owned();
                }
                let word = STRUCTURE.iter().find(|own| own.0 == lower).map_or(word, |own| own.1);
                let takes_strings = TAKE_STRINGS.contains(&lower.trim_start_matches('.'));
                format!("{word} {}", self.operands(rest, takes_strings))
            }
        };
        if label.is_empty() { statement } else { format!("{name}: {statement}") }
    }

    fn local(&self, name: &str) -> String {
        format!(".L{}${}", self.scope, &name[1..])
    }

    fn operands(&self, mut rest: &str, takes_strings: bool) -> String {
        let (mut out, mut follows_value) = (String::new(), false);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |at| at + 2),
                '%' if follows_value => 1,
                '%' | '\\' => 1 + rest[1..].bytes().take_while(|&own| is_word(own)).count(),
                _ => rest.bytes().take_while(|&own| is_word(own)).count().max(1),
            };
            let (token, after) = rest.split_at(length);
            let (stem, suffix) = token.split_at(token.find('.').unwrap_or(length));
            let is_in_radix =
                |radix| stem.len() > 1 && stem[1..].chars().all(|c| c.is_digit(radix));
            match first {
                '"' | '\'' => quote(&mut out, token, takes_strings),
                '$' if is_in_radix(16) && self.prefix != "$" => put!(out, "0x{}", &token[1..]),
                '%' if is_in_radix(2) => put!(out, "0b{}", &token[1..]),
                // It is no octal number.
                '0' if is_in_radix(10) => put!(out, "{:0>1}{suffix}", stem.trim_start_matches('0')),
                '*' if !follows_value => out.push('.'),
                '!' if follows_value && !after.starts_with('=') => out.push('|'),
                '.' if !follows_value && length > 1 => out += &self.local(token),
                _ if self.registers.contains(&stem.to_ascii_lowercase()) && !stem.is_empty() => {
                    put!(out, "{}{token}", self.prefix)
                }
                _ => out += token,
            }
            if !first.is_ascii_whitespace() {
                let ends_value = |&byte: &u8| is_word(byte) || b")]'\"@".contains(&byte);
                follows_value = out.as_bytes().last().is_some_and(ends_value);
            }
            rest = after;
        }
        out
    }
}

/// Writes a token in quotes as a string, or as the number that has its bytes.
fn quote(out: &mut String, token: &str, takes_strings: bool) {
    let Some(inside) = token[1..].strip_suffix(&token[..1]) else { return out.push('"') };
    if inside.len() == 1 || !takes_strings && token.starts_with('\'') {
        out.push_str("0x");
        inside.bytes().for_each(|byte| put!(out, "{byte:02x}"));
        return;
    }
    out.push('"');
    for (at, character) in inside.char_indices() {
        // A backslash is itself, except before a parameter of a macro.
        let is_parameter =
            || inside[at + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '@');
        if character == '"' || character == '\\' && !is_parameter() {
            out.push('\\');
        }
        out.push(character);
    }
    out.push('"');
}

/// `*= $800` sets the current place, but `*=====` is a comment.
fn is_origin(line: &str) -> bool {
    let mut text = Text::new(line);
    text.eat("*") && text.eat("=") && text.peek().is_some_and(is_word)
}

fn without_comment(line: &str) -> &str {
    let mut quote = None;
    for (at, character) in line.char_indices() {
        match (character, quote) {
            (';', None) => return &line[..at],
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    line
}

/// `section name,kind` chooses the usual section of that kind. GNU's operands stay as they are.
fn section(operands: &str) -> String {
    let kind = operands.rsplit(',').next().unwrap_or_default().trim().to_ascii_lowercase();
    match kind.trim_start_matches('.') {
        "code" | "text" => ".text".to_owned(),
        "data" | "bss" => format!(".{}", kind.trim_start_matches('.')),
        _ if operands.starts_with('.') => format!(".section {operands}"),
        _ => error("the kind of a section must be `code`, `data` or `bss`"),
    }
}

fn error(message: &str) -> String {
    format!(".error \"{message}\"")
}
