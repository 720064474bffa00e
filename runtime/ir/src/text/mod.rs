//! The IR as text that reads back, for dumps and for tests of single passes.
//!
//! A value of any type is written and read by its [`Text`]. Structs are written as `{ field: value }`
//! without the fields that have their usual values, and lists as `[a, b]`. A line ends a statement, and
//! `;` starts a comment. The back end uses the same means for machine code.

mod dag;
mod module;
mod values;

use rustc_hash::FxHashMap;

use crate::{Fault, GlobalId, Module, Result};

pub use module::{Listing, write_module};

/// How a value is written, and read back.
pub trait Text: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader) -> Result<Self>;

    /// What follows the name of a field.
    fn write_field(&self, writer: &mut Writer) {
        writer.text(": ").put(self);
    }

    fn read_field(reader: &mut Reader) -> Result<Self> {
        reader.expect(":")?;
        reader.get()
    }

    fn write_list(list: &[Self], writer: &mut Writer) {
        writer.text("[").each(list, |writer, one| one.write(writer)).text("]");
    }

    fn read_list(reader: &mut Reader) -> Result<Vec<Self>> {
        reader.expect("[")?;
        reader.list("]", Self::read)
    }
}

/// A struct that is written as those of its fields that differ from another value's.
pub trait Fields: Sized {
    /// `start` is the length of the text after the opening brace.
    fn write_fields(&self, usual: &Self, start: usize, writer: &mut Writer);

    /// Reads `{ field: value }` into `self`.
    fn read_fields(self, reader: &mut Reader) -> Result<Self>;
}

/// Gives a struct its [`Fields`]. Those after `skip` keep their usual values.
#[macro_export]
macro_rules! fields_of_struct {
    ($name:ident { $($field:ident),* } $(skip { $($skipped:ident),* })?) => {
        impl $crate::text::Fields for $name {
            fn write_fields(&self, usual: &$name, start: usize, writer: &mut $crate::text::Writer) {
                // A field that is in neither list does not compile.
                let $name { $($field,)* $($($skipped: _,)*)? } = self;
                $(writer.field(start, stringify!($field), $field, &usual.$field);)*
            }

            fn read_fields(mut self, reader: &mut $crate::text::Reader) -> $crate::Result<$name> {
                reader.expect("{")?;
                reader.list("}", |reader| {
                    $(if reader.eat(stringify!($field)) {
                        self.$field = $crate::text::Text::read_field(reader)?;
                        return Ok(());
                    })*
                    Err(reader.expected("a field"))
                })?;
                Ok(self)
            }
        }
    };
}

/// Gives a struct its [`Fields`], and its [`Text`] by comparison with one usual value.
#[macro_export]
macro_rules! text_of_struct {
    ($name:ident { $($field:ident),* } $(skip { $($skipped:ident),* })?) => {
        $crate::text_of_struct!($name = $name::default(); { $($field),* } $(skip { $($skipped),* })?);
    };
    ($name:ident = $usual:expr; $($fields:tt)*) => {
        $crate::fields_of_struct!($name $($fields)*);

        impl $crate::text::Text for $name {
            fn write(&self, writer: &mut $crate::text::Writer) {
                writer.fields(self, &$usual);
            }

            fn read(reader: &mut $crate::text::Reader) -> $crate::Result<$name> {
                $crate::text::Fields::read_fields($usual, reader)
            }
        }
    };
}

/// Gives an enum its [`Text`]: the variant's name, and any fields in brackets.
#[macro_export]
macro_rules! text_of_enum {
    ($name:ident { $($variant:ident $(($first:ident $(, $field:ident)*))?),* }) => {
        impl $crate::text::Text for $name {
            fn write(&self, writer: &mut $crate::text::Writer) {
                match self {$(
                    $name::$variant $(($first $(, $field)*))? => {
                        writer.text(stringify!($variant))
                            $(.text("(").put($first)$(.text(", ").put($field))*.text(")"))?;
                    }
                )*}
            }

            fn read(reader: &mut $crate::text::Reader) -> $crate::Result<$name> {
                $(if reader.eat(stringify!($variant)) {
                    $(
                        let $first = reader.expect("(")?.get()?;
                        $(let $field = reader.expect(",")?.get()?;)*
                        reader.expect(")")?;
                    )?
                    return Ok($name::$variant $(($first $(, $field)*))?);
                })*
                Err(reader.expected(concat!("a `", stringify!($name), "`")))
            }
        }
    };
}

pub struct Writer<'a> {
    pub out: String,
    /// If there is such a list, locations are not written but put there, each after its offset in `out`.
    pub locations: Option<Vec<(usize, u32)>>,
    module: &'a Module,
    /// The name of each register. Only lowered code needs them.
    registers: &'a [String],
    /// The function's own symbols.
    names: &'a [String],
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module, registers: &'a [String], names: &'a [String]) -> Writer<'a> {
        Writer { out: String::new(), locations: None, module, registers, names }
    }

    /// The location to write for the line that has been begun, where 0 is none.
    pub fn locate(&mut self, location: u32) -> u32 {
        let Some(list) = &mut self.locations else { return location };
        list.push((self.out.len(), location));
        0
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    pub fn put(&mut self, value: &impl Text) -> &mut Self {
        value.write(self);
        self
    }

    /// Writes the members of a list, with commas between them.
    pub fn each<T>(
        &mut self,
        list: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, member) in list.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " });
            write(self, member);
        }
        self
    }

    /// A name, in quotes unless it is a word.
    pub fn name(&mut self, name: &str) -> &mut Self {
        if !name.is_empty() && name.chars().all(is_in_word) {
            self.text(name)
        } else {
            self.put(&name.to_owned())
        }
    }

    /// Writes `value` between two texts, unless it is the same as `usual`.
    pub fn unless<T: Text>(
        &mut self,
        usual: &T,
        [before, after]: [&str; 2],
        value: &T,
    ) -> &mut Self {
        if self.differ(value, usual) { self.text(before).put(value).text(after) } else { self }
    }

    fn differ<T: Text>(&self, a: &T, b: &T) -> bool {
        let [a, b] = [a, b].map(|value| {
            let mut apart = Writer::new(self.module, self.registers, self.names);
            value.write(&mut apart);
            apart.out
        });
        a != b
    }

    /// Writes the fields in which `value` differs from `usual`, in braces.
    pub fn fields<T: Fields>(&mut self, value: &T, usual: &T) -> &mut Self {
        let start = self.text("{").out.len();
        value.write_fields(usual, start, self);
        self.text(if self.out.len() == start { "}" } else { " }" })
    }

    /// `start` is the one that [`Fields::write_fields`] is given.
    pub fn field<T: Text>(&mut self, start: usize, name: &str, value: &T, usual: &T) {
        if self.differ(value, usual) {
            self.text(if self.out.len() == start { " " } else { ", " }).text(name);
            value.write_field(self);
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.%".contains(letter)
}

#[derive(Clone)]
pub struct Reader<'a> {
    source: &'a str,
    at: usize,
    globals: &'a FxHashMap<String, GlobalId>,
    registers: &'a [String],
    /// The function's own symbols so far.
    pub names: Vec<String>,
}

impl<'a> Reader<'a> {
    /// What follows any spaces and comment.
    fn rest(&mut self) -> &'a str {
        let mut rest = self.source[self.at..].trim_start_matches([' ', '\t', '\r']);
        if rest.starts_with(';') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        }
        self.at = self.source.len() - rest.len();
        rest
    }

    pub fn expected(&mut self, what: &str) -> Fault {
        self.rest();
        self.fault(format!("expected {what}"))
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at, message)
    }

    pub fn is_at(&mut self, text: &str) -> bool {
        let rest = self.rest().strip_prefix(text);
        rest.is_some_and(|rest| !(text.ends_with(is_in_word) && rest.starts_with(is_in_word)))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<&mut Self> {
        if self.eat(text) {
            Ok(self)
        } else {
            Err(self.expected(&format!("`{}`", text.escape_debug())))
        }
    }

    pub fn is_at_line_end(&mut self) -> bool {
        self.is_at("\n") || self.rest().is_empty()
    }

    pub fn end_line(&mut self) -> Result<()> {
        if !self.rest().is_empty() {
            self.expect("\n")?;
        }
        Ok(())
    }

    pub fn get<T: Text>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// The value after `word`, if that is next.
    pub fn after<T: Text>(&mut self, word: &str) -> Result<Option<T>> {
        self.eat(word).then(|| self.get()).transpose()
    }

    /// The next word, which is not passed over.
    pub fn peek(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())]
    }

    /// Passes over the next word if `meaning` gives it one.
    pub fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.peek();
        let value = meaning(word)?;
        self.at += word.len();
        Some(value)
    }

    /// The number in a word such as `b7`, if that is next.
    pub fn numbered(&mut self, prefix: &str) -> Option<u32> {
        // Tables are as long as the highest number, and a million is more than any function has.
        self.word(|word| word.strip_prefix(prefix)?.parse().ok().filter(|&number| number < 1 << 20))
    }

    pub fn name(&mut self) -> Result<String> {
        let word = self.word(|word| (!word.is_empty()).then(|| word.to_owned()));
        word.map_or_else(|| self.get(), Ok)
    }

    /// The rest of the line, without spaces around it.
    pub fn line(&mut self) -> &'a str {
        let line = self.rest().lines().next().unwrap_or_default();
        self.at += line.len();
        line.trim()
    }

    /// The members of a list, up to `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut members = Vec::new();
        while !self.eat(close) {
            if !members.is_empty() {
                self.expect(",")?;
            }
            members.push(read(self)?);
        }
        Ok(members)
    }
}
