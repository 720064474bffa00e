//! The words of a statement, and expressions with GNU's operators and precedence.

use tdc_tables::{Op, Reg};

use super::Assembler;
use super::source::quoted_length;
use crate::elf::build::{SymbolId, TEMPORARY, Value};

const MAX_NESTING: usize = 100;

/// Each with its precedence. Longer spellings come first.
const OPERATORS: [(&str, u8, Op); 20] = [
    ("<<", 5, Op::Shl),
    (">>", 5, Op::Srl),
    ("&&", 1, Op::UMin),
    ("||", 0, Op::UMax),
    ("==", 2, Op::Eq),
    ("!=", 2, Op::Ne),
    ("<>", 2, Op::Ne),
    ("<=", 2, Op::Le),
    (">=", 2, Op::Ge),
    ("<", 2, Op::Lt),
    (">", 2, Op::Gt),
    ("+", 3, Op::Add),
    ("-", 3, Op::Sub),
    ("|", 4, Op::Or),
    ("!", 4, Op::Or),
    ("&", 4, Op::And),
    ("^", 4, Op::Xor),
    ("*", 5, Op::Mul),
    ("/", 5, Op::SDiv),
    ("%", 5, Op::SRem),
];

/// A place in a statement. Methods that read something skip the spaces before it.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub(super) whole: &'a str,
    pub(super) at: usize,
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

impl<'a> Text<'a> {
    pub(super) fn new(whole: &'a str) -> Text<'a> {
        Text { whole, at: 0 }
    }

    pub(super) fn skip_spaces(&mut self) {
        while self.whole.as_bytes().get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
    }

    pub(super) fn rest(mut self) -> &'a str {
        self.skip_spaces();
        &self.whole[self.whole.ceil_char_boundary(self.at)..]
    }

    pub(super) fn peek(self) -> Option<u8> {
        self.rest().bytes().next()
    }

    pub(super) fn is_at_end(self) -> bool {
        self.peek().is_none()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let rest = self.rest();
        self.at = self.whole.len() - rest.len() + length;
        &rest[..length]
    }

    pub(super) fn eat(&mut self, mark: &str) -> bool {
        let found =
            self.rest().get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
        found && self.advance(mark.len()).len() == mark.len()
    }

    /// The same, unless a longer word starts with `word`.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_whole = !self.rest().as_bytes().get(word.len()).is_some_and(|&byte| is_word(byte));
        is_whole && self.eat(word)
    }

    pub(super) fn skip_rest(&mut self) {
        self.at = self.whole.len();
    }

    pub(super) fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        self.advance(rest.floor_char_boundary(rest.bytes().take_while(|&byte| test(byte)).count()))
    }

    pub(super) fn expected(self, what: &str) -> String {
        match self.rest() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest:.40}`"),
        }
    }

    pub(super) fn expect(&mut self, mark: &str) -> Result<(), String> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub(super) fn finish(self) -> Result<(), String> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    /// What is between quotes, as it is written.
    pub(super) fn quoted(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let inside = rest
            .starts_with('"')
            .then(|| rest[1..quoted_length(rest.as_bytes())].strip_suffix('"'))??;
        self.advance(inside.len() + 2);
        Some(inside)
    }

    pub(super) fn name_or_digits(&mut self) -> Option<&'a str> {
        self.quoted()
            .or_else(|| Some(self.take_while(is_word)))
            .filter(|name| !name.is_empty() && !name.contains('\0'))
    }

    pub(super) fn name(&mut self) -> Result<&'a str, String> {
        let start = *self;
        let is_number = start.peek().is_some_and(|first| first.is_ascii_digit());
        (!is_number)
            .then(|| self.name_or_digits())
            .flatten()
            .ok_or_else(|| start.expected("a name"))
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>, String> {
        let mut rest = self.quoted().ok_or_else(|| self.expected("a string"))?.as_bytes();
        Ok(std::iter::from_fn(|| character(&mut rest)).collect())
    }

    pub(super) fn float(&mut self) -> Option<f64> {
        let mut text = *self;
        let _ = ["0r", "0f", "0d"].iter().any(|prefix| text.eat(prefix));
        let number = text
            .take_while(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte))
            .parse()
            .ok()?;
        *self = text;
        Some(number)
    }
}

/// Takes one character or escape from the start of `rest`.
fn character(rest: &mut &[u8]) -> Option<u8> {
    let digits = |rest: &mut &[u8], radix: u32, most: usize| {
        let values = rest.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (value, count) = values.fold((0u32, 0), |(value, count), digit| {
            (value.wrapping_mul(radix) | digit, count + 1)
        });
        *rest = &rest[count..];
        value as u8
    };
    let first = *rest.split_off_first()?;
    if first != b'\\' {
        return Some(first);
    } else if let [b'0'..=b'7', ..] = rest {
        return Some(digits(rest, 8, 3));
    }
    Some(match *rest.split_off_first()? {
        b'x' | b'X' => digits(rest, 16, usize::MAX),
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        b'b' => 8,
        b'f' => 12,
        b'v' => 11,
        other => other,
    })
}

impl Assembler<'_> {
    pub(super) fn expression(&mut self, text: &mut Text) -> Result<Value, String> {
        let start = *text;
        self.binary(text, 0, 0, &[]).ok_or_else(|| start.expected("an expression"))
    }

    pub(super) fn number(&mut self, text: &mut Text) -> Result<i64, String> {
        let value = self.expression(text)?;
        self.out.constant(value)
    }

    /// The register at the start of `text`, by its own name or one from `.req`.
    pub(super) fn take_register(&mut self, text: &mut Text) -> Option<Reg> {
        let syntax = self.syntax();
        if let Some((reg, end)) = syntax.registers_at(*text).last() {
            *text = end;
            return Some(reg);
        }
        let mut end = *text;
        let own = self.register_names.get(&end.take_while(is_word).to_ascii_lowercase())?;
        *text = end;
        Some(syntax.registers_at(Text::new(own)).last()?.0)
    }

    /// An expression in an instruction, where it ends as soon as it cannot go on.
    pub(super) fn operand_value(&mut self, text: &mut Text) -> Option<Value> {
        let dialect = &self.tables.assembly;
        // The mark of an immediate may be a character that symbols can have too.
        if text.peek().is_some_and(|own| dialect.immediate_prefix.as_bytes() == [own]) {
            return None;
        }
        if dialect.parentheses_address && text.peek() == Some(b'(') {
            let before = text.whole.as_bytes()[..text.at].trim_ascii_end().last();
            if before.is_none_or(|&byte| is_word(byte) || byte == b',') {
                return None;
            }
        }
        self.binary(text, 0, 0, dialect.operand_suffixes)
    }

    fn binary(
        &mut self,
        text: &mut Text,
        least: u8,
        depth: usize,
        suffixes: &[&str],
    ) -> Option<Value> {
        let mut left = self.unary(text, depth, suffixes)?;
        while let Some(&(mark, precedence, op)) =
            OPERATORS.iter().find(|operator| text.rest().starts_with(operator.0))
        {
            let mut rest = *text;
            rest.eat(mark);
            let Some(mut right) = (precedence >= least)
                .then(|| self.binary(&mut rest, precedence + 1, depth + 1, suffixes))
                .flatten()
            else {
                break;
            };
            if precedence < 2 {
                [left, right] =
                    [left, right].map(|side| self.out.operation(Op::Ne, side, Value::Number(0)));
            }
            // `a ! b` is `a | ~b`.
            if mark == "!" {
                right = self.out.operation(Op::Xor, right, Value::Number(-1));
            }
            (left, *text) = (self.out.operation(op, left, right), rest);
            // A comparison that holds is -1.
            if op.is_compare() {
                left = self.out.operation(Op::Sub, Value::Number(0), left);
            }
        }
        Some(left)
    }

    fn unary(&mut self, text: &mut Text, depth: usize, suffixes: &[&str]) -> Option<Value> {
        let first = text.peek().filter(|_| depth < MAX_NESTING)?;
        if let Some(number) = self.prefixed_number(text) {
            return Some(Value::Number(number));
        } else if first.is_ascii_digit() {
            return self.digits(text.take_while(|byte| byte.is_ascii_alphanumeric()));
        } else if first == b'"' || is_word(first) {
            // Other assemblers write the current place as `$`. It must not become a symbol.
            let name = text.name_or_digits().filter(|&name| name != "$" || first == b'"')?;
            let stem = suffixes
                .iter()
                .find_map(|suffix| name.strip_suffix(suffix))
                .filter(|stem| !stem.is_empty());
            // A suffix stays part of the name if an offset follows.
            let stem = stem
                .filter(|_| first != b'"' && !matches!(text.peek(), Some(b'+' | b'-')))
                .unwrap_or(name);
            text.at -= name.len() - stem.len();
            self.has_read_symbol = true;
            let id = if stem == "." { self.out.here() } else { self.out.symbol(stem) };
            if stem == "." && self.dot_offset != 0 {
                let offset = Value::Number(self.dot_offset);
                return Some(self.out.operation(Op::Add, Value::Symbol(id), offset));
            }
            return Some(self.out.value_of(id));
        }
        text.advance(1);
        let (op, left) = match first {
            b'(' => return self.binary(text, 0, depth + 1, suffixes).filter(|_| text.eat(")")),
            b'\'' => {
                let mut rest = &text.whole.as_bytes()[text.at..];
                let code = character(&mut rest).filter(u8::is_ascii)?;
                text.at = text.whole.len() - rest.strip_prefix(b"'").unwrap_or(rest).len();
                return Some(Value::Number(code.into()));
            }
            b'+' => (Op::Add, 0),
            b'-' => (Op::Sub, 0),
            b'~' => (Op::Xor, -1),
            b'!' => (Op::Eq, 0),
            _ => return None,
        };
        let operand = self.unary(text, depth + 1, suffixes)?;
        Some(self.out.operation(op, Value::Number(left), operand))
    }

    fn prefixed_number(&self, text: &mut Text) -> Option<i64> {
        for &(prefix, radix) in self.tables.assembly.number_prefixes {
            let mut rest = *text;
            if rest.eat(prefix)
                && let Ok(number) = u64::from_str_radix(rest.take_while(is_word), radix)
            {
                *text = rest;
                return Some(number as i64);
            }
        }
        None
    }

    fn digits(&mut self, word: &str) -> Option<Value> {
        let (digits, radix) = match word.as_bytes() {
            [.., last @ (b'b' | b'f')] if let Ok(number) = word[..word.len() - 1].parse() => {
                return Some(Value::Symbol(self.numeric_label(number, *last == b'f')));
            }
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        u64::from_str_radix(digits, radix).ok().map(|number| Value::Number(number as i64))
    }

    /// The last definition of a numeric label, or the next.
    pub(super) fn numeric_label(&mut self, number: u64, is_next: bool) -> SymbolId {
        self.has_read_symbol = true;
        let count = self.numeric_labels.get(&number).copied().unwrap_or(0) + u32::from(is_next);
        self.out.symbol(&format!("{TEMPORARY}{number}\x02{count}"))
    }
}
