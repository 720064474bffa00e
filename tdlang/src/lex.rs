//! Tokens, each as the character that stands for it in the grammar.

use memchr::memmem;

/// What no rule of the grammar takes.
const STRAY: u8 = b'@';

/// The kind and the length of the token at the start of `text`, or what is left open.
pub(crate) fn token(text: &str) -> Result<(u8, usize), &'static str> {
    let bytes = text.as_bytes();
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| test(byte)).count()
    };
    let is_bit = |byte: &u8| matches!(byte, b'0' | b'1');
    Ok(match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (keyword(word(text)), word(text).len()),
        [b'"', ..] => (b's', string_length(text).ok_or("string")?),
        [b'[', b'{', ..] => (b'c', memmem::find(&bytes[2..], b"}]").ok_or("code block")? + 4),
        [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            (b'0', run(2, u8::is_ascii_hexdigit))
        }
        [b'0', b'b', b'0' | b'1', ..] => (b'b', run(2, is_bit)),
        // `3DNow` and `4xz` are identifiers, but `4x4` is a number and then an identifier.
        [b'0'..=b'9', ..] => match &bytes[run(0, u8::is_ascii_digit)..] {
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => (b'0', run(0, u8::is_ascii_digit)),
            [b'b', digit, ..] if is_bit(digit) => (b'0', run(0, u8::is_ascii_digit)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (b'a', word(text).len()),
            _ => (b'0', run(0, u8::is_ascii_digit)),
        },
        [sign @ (b'+' | b'-'), b'0'..=b'9', ..] => {
            (if *sign == b'-' { b'n' } else { b'0' }, run(1, u8::is_ascii_digit))
        }
        [b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (b'$', 1 + word(&text[1..]).len()),
        [b'!', b'a'..=b'z' | b'A'..=b'Z', ..] => (b'!', run(1, u8::is_ascii_alphabetic)),
        [b'.', b'.', b'.', ..] => (b'~', 3),
        [mark, ..] if b"()[]{}<>,;:=#.?-".contains(mark) => (*mark, 1),
        _ => (STRAY, text.ceil_char_boundary(1)),
    })
}

fn keyword(word: &str) -> u8 {
    match word {
        "assert" => b'A',
        "bit" | "code" | "dag" | "int" | "string" => b'p',
        "bits" => b'B',
        "class" => b'C',
        "def" => b'D',
        "defm" => b'M',
        "defset" => b'S',
        "deftype" => b'Y',
        "defvar" => b'V',
        "dump" => b'U',
        "else" => b'E',
        "false" | "true" => b't',
        "field" => b'G',
        "foreach" => b'F',
        "if" => b'I',
        "in" => b'N',
        "let" => b'L',
        "list" => b'Z',
        "multiclass" => b'K',
        "then" => b'T',
        _ => b'a',
    }
}

pub(crate) fn word(text: &str) -> &str {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    &text[..end.unwrap_or(text.len())]
}

pub(crate) fn string_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            _ => at += 2,
        }
    }
}
