//! The text of numbers, lists, types and names, and of the small types that they make up.

use std::hash::Hash;
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use smallvec::{Array, SmallVec};

use super::{Fields, Reader, Text, Writer};
use crate::debug::{Location, Scope, Variable};
use crate::graph::BlockId;
use crate::*;

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn write(&self, writer: &mut Writer) {
                writer.text(&self.to_string());
            }

            fn read(reader: &mut Reader) -> Result<$ty> {
                let sign = if reader.eat("-") { "-" } else { "" };
                reader.word(|word| format!("{sign}{word}").parse().ok()).ok_or_else(|| reader.expected("a number"))
            }
        }
    )*};
}
numbers!(u16, u32, u64, u128, usize, i32, i64, f32);

/// A list of bytes is a string.
impl Text for u8 {
    fn write(&self, writer: &mut Writer) {
        writer.put(&u32::from(*self));
    }

    fn read(reader: &mut Reader) -> Result<u8> {
        reader.word(|word| word.parse().ok()).ok_or_else(|| reader.expected("a byte"))
    }

    fn write_list(list: &[u8], writer: &mut Writer) {
        writer.text(&format!("\"{}\"", list.escape_ascii()));
    }

    fn read_list(reader: &mut Reader) -> Result<Vec<u8>> {
        reader.expect("\"")?;
        let (mut rest, mut bytes) = (&reader.source.as_bytes()[reader.at..], Vec::new());
        loop {
            let (byte, length) = match *rest {
                [b'"', ..] => break,
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', b'x', high, low, ..]
                    if let [Some(high), Some(low)] =
                        [high, low].map(|digit| char::from(digit).to_digit(16)) =>
                {
                    ((16 * high + low) as u8, 4)
                }
                [b'\\', quoted @ (b'"' | b'\'' | b'\\'), ..] => (quoted, 2),
                [] | [b'\\' | b'\n', ..] => return Err(reader.fault("this string is malformed")),
                [plain, ..] => (plain, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        reader.at = reader.source.len() - rest.len() + 1;
        Ok(bytes)
    }
}

impl Text for String {
    fn write(&self, writer: &mut Writer) {
        u8::write_list(self.as_bytes(), writer);
    }

    fn read(reader: &mut Reader) -> Result<String> {
        String::from_utf8(reader.get()?).map_err(|_| reader.fault("this string is not UTF-8"))
    }
}

/// A field that is true is only its name.
impl Text for bool {
    fn write(&self, writer: &mut Writer) {
        writer.text(&self.to_string());
    }

    fn read(reader: &mut Reader) -> Result<bool> {
        reader.word(|word| word.parse().ok()).ok_or_else(|| reader.expected("`true` or `false`"))
    }

    fn write_field(&self, _: &mut Writer) {}

    fn read_field(_: &mut Reader) -> Result<bool> {
        Ok(true)
    }
}

impl<T: Text> Text for Option<T> {
    fn write(&self, writer: &mut Writer) {
        match self {
            Some(value) => writer.put(value),
            None => writer.text("none"),
        };
    }

    fn read(reader: &mut Reader) -> Result<Option<T>> {
        (!reader.eat("none")).then(|| reader.get()).transpose()
    }
}

impl<T: Text> Text for Arc<T> {
    fn write(&self, writer: &mut Writer) {
        writer.put(&**self);
    }

    fn read(reader: &mut Reader) -> Result<Arc<T>> {
        reader.get().map(Arc::new)
    }
}

impl<A: Text, B: Text> Text for (A, B) {
    fn write(&self, writer: &mut Writer) {
        writer.text("(").put(&self.0).text(", ").put(&self.1).text(")");
    }

    fn read(reader: &mut Reader) -> Result<(A, B)> {
        let pair = (reader.expect("(")?.get()?, reader.expect(",")?.get()?);
        reader.expect(")")?;
        Ok(pair)
    }
}

impl<T: Text> Text for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        T::write_list(self, writer);
    }

    fn read(reader: &mut Reader) -> Result<Vec<T>> {
        T::read_list(reader)
    }
}

impl<A: Array<Item: Text>> Text for SmallVec<A> {
    fn write(&self, writer: &mut Writer) {
        Text::write_list(self, writer);
    }

    fn read(reader: &mut Reader) -> Result<SmallVec<A>> {
        Ok(A::Item::read_list(reader)?.into_iter().collect())
    }
}

impl<K: EntityRef, T: Text> Text for PrimaryMap<K, T> {
    fn write(&self, writer: &mut Writer) {
        T::write_list(self.values().as_slice(), writer);
    }

    fn read(reader: &mut Reader) -> Result<PrimaryMap<K, T>> {
        Ok(T::read_list(reader)?.into_iter().collect())
    }
}

impl<K: Text + Copy + Ord + Hash, T: Text + Clone> Text for FxHashMap<K, T> {
    fn write(&self, writer: &mut Writer) {
        let mut entries: Vec<(K, T)> =
            self.iter().map(|(&key, value)| (key, value.clone())).collect();
        entries.sort_by_key(|entry| entry.0);
        writer.put(&entries);
    }

    fn read(reader: &mut Reader) -> Result<FxHashMap<K, T>> {
        Ok(reader.get::<Vec<(K, T)>>()?.into_iter().collect())
    }
}

/// Gives an index its [`Text`]: a prefix and the number.
#[macro_export]
macro_rules! text_of_index {
    ($($name:ident $prefix:literal),*) => {$(
        impl $crate::text::Text for $name {
            fn write(&self, writer: &mut $crate::text::Writer) {
                writer.text($prefix).put(&self.as_u32());
            }

            fn read(reader: &mut $crate::text::Reader) -> $crate::Result<$name> {
                let number = reader.numbered($prefix).map($name::from_u32);
                number.ok_or_else(|| reader.expected(concat!("`", $prefix, "` and a number")))
            }
        }
    )*};
}
text_of_index!(NodeId "n", BlockId "b", SlotId "slot", LabelId "label");

impl Text for GlobalId {
    fn write(&self, writer: &mut Writer) {
        let module = writer.module;
        writer.text("@").name(&module.globals[*self].name);
    }

    fn read(reader: &mut Reader) -> Result<GlobalId> {
        let name = reader.expect("@")?.name()?;
        reader
            .globals
            .get(&name)
            .copied()
            .ok_or_else(|| reader.fault(format!("there is no `@{name}`")))
    }
}

impl Text for Reg {
    fn write(&self, writer: &mut Writer) {
        let registers = writer.registers;
        writer.text("$").name(&registers[self.index()]);
    }

    fn read(reader: &mut Reader) -> Result<Reg> {
        let name = reader.expect("$")?.name()?;
        let index = reader.registers.iter().position(|known| *known == name);
        index
            .map(|index| Reg(index as u16))
            .ok_or_else(|| reader.fault(format!("there is no `${name}`")))
    }
}

impl Text for Symbol {
    fn write(&self, writer: &mut Writer) {
        let names = writer.names;
        match self {
            Symbol::Global(id) => writer.put(id),
            Symbol::Label(label) => writer.put(label),
            Symbol::Named(index) => writer.put(&names[*index as usize]),
            Symbol::Table(index) => writer.text("table").put(index),
            Symbol::Constant(index) => writer.text("constant").put(index),
            Symbol::OffsetTable => writer.text("offset_table"),
        };
    }

    fn read(reader: &mut Reader) -> Result<Symbol> {
        if reader.is_at("@") {
            reader.get().map(Symbol::Global)
        } else if reader.is_at("\"") {
            let name: String = reader.get()?;
            let index = reader.names.iter().take_while(|known| **known != name).count();
            reader.names.extend((index == reader.names.len()).then_some(name));
            Ok(Symbol::Named(index as u32))
        } else if let Some(index) = reader.numbered("table") {
            Ok(Symbol::Table(index))
        } else if let Some(index) = reader.numbered("constant") {
            Ok(Symbol::Constant(index))
        } else if reader.eat("offset_table") {
            Ok(Symbol::OffsetTable)
        } else {
            reader.get().map(Symbol::Label).map_err(|_| reader.expected("a symbol"))
        }
    }
}

pub(super) fn parse_type(word: &str) -> Option<Ty> {
    let size = |digits: &str| digits.parse().ok().filter(|&size: &u16| size > 0);
    match word.split_at_checked(1)? {
        _ if word == "void" => Some(Ty::Void),
        ("i", bits) => size(bits).map(Ty::Int),
        ("f", bits @ ("16" | "32" | "64" | "128")) => size(bits).map(Ty::Float),
        ("v", rest) => {
            let (count, lane) = rest.split_at(rest.find(['i', 'f'])?);
            Some(Ty::vector(parse_type(lane)?, size(count)?))
        }
        _ => None,
    }
}

impl Text for Ty {
    fn write(&self, writer: &mut Writer) {
        writer.text(&self.to_string());
    }

    fn read(reader: &mut Reader) -> Result<Ty> {
        reader.word(parse_type).ok_or_else(|| reader.expected("a type"))
    }
}

impl Text for Op {
    fn write(&self, writer: &mut Writer) {
        writer.text(self.name());
    }

    fn read(reader: &mut Reader) -> Result<Op> {
        reader.word(Op::parse).ok_or_else(|| reader.expected("an operation"))
    }
}

impl Text for Alignment {
    fn write(&self, writer: &mut Writer) {
        writer.put(&self.bytes());
    }

    fn read(reader: &mut Reader) -> Result<Alignment> {
        reader.get().map(Alignment::of)
    }
}

impl Text for Keyword {
    fn write(&self, writer: &mut Writer) {
        writer.name(self.as_str());
    }

    fn read(reader: &mut Reader) -> Result<Keyword> {
        Ok(Keyword::new(&reader.name()?))
    }
}

/// Its type, and then what sets it apart from a plain value of that.
impl Text for Passed {
    fn write(&self, writer: &mut Writer) {
        let plain = Passed::scalar(self.ty);
        writer.put(&self.ty);
        if *self != plain {
            writer.text(" ").fields(self, &plain);
        }
    }

    fn read(reader: &mut Reader) -> Result<Passed> {
        let plain = Passed::scalar(reader.get()?);
        if reader.is_at("{") { plain.read_fields(reader) } else { Ok(plain) }
    }
}

fields_of_struct!(Passed { count, alignment, extension, pointer, vector, of_floats, struct_result,
    variadic, in_register, by_value, pointee } skip { ty });
text_of_struct!(Prototype { convention, parameters, results, variadic });
// Without its start, a call for an operation merely stays.
text_of_struct!(Site { prototype, registers, result_registers, stack_bytes, manner } skip { values, operation_start });
text_of_enum!(Manner { Plain, MayBeTail, MustBeTail, Unwinds(pad), Assembly(index), AssemblyGoto(index), Intrinsic(which) });
text_of_enum!(Update { Exchange, Apply(op), Nand, Maximum, Minimum, MaximumNum, MinimumNum, IncrementWrap, DecrementWrap, SubtractIfPossible });
text_of_enum!(AccessKind { Invariant, Plain, Volatile });
text_of_enum!(Ordering { Relaxed, Acquire, Release, AcquireRelease, Sequential });
text_of_enum!(Base { Slot(slot), Symbol(symbol), Value(node), Zero, Spill(slot), SavedRegisters });

text_of_struct!(Objects {
    names,
    slots,
    tables,
    assemblies,
    pads,
    caught_types,
    locations,
    scopes,
    variables,
    resumes
});
text_of_struct!(Slot { size, alignment, area, array_size });
text_of_struct!(InlineAssembly { template, constraints, is_reversed });
text_of_struct!(Location { file, line, column, scope });
text_of_struct!(Scope { parent, call } skip { entry });
text_of_struct!(Variable { scope } skip { entry, formula });
text_of_enum!(Area { Local, Spill, Guard, Incoming(offset), Outgoing, Dynamic });
text_of_enum!(Table { Jump(edges), Relative(edges), Inline(edges), Labels(labels) });
text_of_enum!(Clause { Catch(ty), Filter(types), Cleanup });
