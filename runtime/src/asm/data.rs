//! Prints variables, aliases and the lists of constructors.

use std::fmt::Write;
use std::ops::Range;

use tdc_tables::{Op, Ty};

use super::names::spell;
use super::{
    DATA, Printer, READ_ONLY, Section, TEXT, THREAD_DATA, THREAD_ZEROED, ZEROED, align, put,
};
use crate::error::{Fault, Result};
use crate::ir::{Constant, Global, Linkage, Type};
use crate::objects::GlobalId;

const DEFAULT_PRIORITY: i64 = 65535;
const BYTES_PER_LINE: usize = 64;

impl Printer<'_, '_> {
    pub(crate) fn variable(&self, id: GlobalId, ty: &Type, text: &Range<usize>) -> Result<String> {
        let (global, name, mut out) =
            (&self.module.globals[id], &self.spellings[id], String::new());
        let (value, size) = (self.module.initialiser(ty, text)?, self.module.layout().size(ty));
        let fault = |why: String| Fault::new(global.offset, why);
        match global.name {
            "llvm.global_ctors" => return self.function_list(".init_array", &value).map_err(fault),
            "llvm.global_dtors" => return self.function_list(".fini_array", &value).map_err(fault),
            "llvm.used" | "llvm.compiler.used" => return Ok(out),
            _ if global.section.as_deref() == Some(b"llvm.metadata") => return Ok(out),
            _ if global.linkage == Linkage::Appending => {
                return Err(fault("`appending` linkage is not supported here".to_owned()));
            }
            _ if size > self.tables.pointer.mask() => {
                return Err(fault("this variable is larger than the address space".to_owned()));
            }
            _ => {}
        }
        let section = self.section_of(id, &value);
        if global.linkage == Linkage::Common && section == ZEROED {
            self.binding(&mut out, id, true);
            put!(out, "\t.comm\t{name},{},{}\n", size.max(1), global.alignment);
            return Ok(out);
        }
        self.section(&mut out, id, section, true)?;
        self.binding(&mut out, id, true);
        align(&mut out, global.alignment);
        put!(out, "{name}:\n");
        if section.2 == ZEROED.2 {
            // Even an empty object has an address of its own.
            put_zeros(&mut out, size.max(1));
        } else {
            self.constant(&mut out, &value, ty).map_err(fault)?;
        }
        if global.linkage != Linkage::Private {
            put!(out, "\t.size\t{name}, {size}\n");
        }
        Ok(out)
    }

    fn section_of(&self, id: GlobalId, value: &Constant) -> Section {
        let global = &self.module.globals[id];
        let is_zero = !any_leaf(value, &|leaf| {
            !matches!(leaf, Constant::Zero | Constant::Undef | Constant::Bits(0))
        });
        match &global.section {
            _ if global.is_thread_local => {
                if is_zero && global.section.is_none() {
                    THREAD_ZEROED
                } else {
                    THREAD_DATA
                }
            }
            Some(name) if is_zero && (is_under(name, ".bss") || is_under(name, ".noinit")) => {
                ZEROED
            }
            Some(name) if is_under(name, ".text") => TEXT,
            Some(name) if is_under(name, ".rodata") => READ_ONLY,
            Some(name) if name.starts_with(b".init_array") => Section("", "aw", "init_array"),
            Some(name) if name.starts_with(b".fini_array") => Section("", "aw", "fini_array"),
            // A section has one set of flags, which must suit all that is in it.
            Some(name) if self.writable_sections.contains(&**name) => DATA,
            Some(_) => self.address_section(),
            None if !global.is_constant => {
                if is_zero {
                    ZEROED
                } else {
                    DATA
                }
            }
            None if any_leaf(value, &|leaf| {
                matches!(leaf, Constant::Global(_) | Constant::Label(_))
            }) =>
            {
                self.address_section()
            }
            None => READ_ONLY,
        }
    }

    pub(crate) fn alias(&self, id: GlobalId, text: &Range<usize>) -> Result<String> {
        let target = self
            .expression(&self.module.initialiser(&Type::Pointer, text)?)
            .map_err(|why| Fault::new(text.start, why))?;
        let mut out = String::new();
        self.binding(&mut out, id, true);
        put!(out, "\t.set\t{}, {target}\n", self.spellings[id]);
        Ok(out)
    }

    fn function_list(&self, section: &str, list: &Constant) -> Result<String, String> {
        let (mut out, prefix) = (String::new(), self.tables.assembly.type_prefix);
        for entry in if let Constant::Aggregate(entries) = list { &entries[..] } else { &[] } {
            let Constant::Aggregate(fields) = entry else { continue };
            let [Constant::Bits(priority), function, owner @ ..] = &fields[..] else {
                return Err("this list is malformed".to_owned());
            };
            let suffix = if *priority == DEFAULT_PRIORITY {
                String::new()
            } else {
                format!(".{priority:05}")
            };
            // The entry must go if the linker drops the group of the global that it is for.
            let group = if let [Constant::Global(owner)] = owner {
                self.module.globals[*owner].comdat
            } else {
                None
            };
            let (flag, rest) = match group {
                Some(group) => ("G", format!(",{},comdat", spell(&Global::symbol_name(group))?)),
                None => ("", String::new()),
            };
            put!(
                out,
                "\t.section\t{section}{suffix},\"aw{flag}\",{prefix}{}{rest}\n",
                &section[1..]
            );
            align(&mut out, self.tables.pointer.bytes());
            put!(out, "\t{}\t{}\n", self.address_directive(), self.expression(function)?);
        }
        Ok(out)
    }

    /// Writes as many bytes as `ty` takes in an array.
    fn constant(&self, out: &mut String, value: &Constant, ty: &Type) -> Result<(), String> {
        let layout = self.module.layout();
        let mut written = 0;
        match (value, layout.scalar(ty)) {
            (Constant::Zero | Constant::Undef, _) => {}
            (Constant::Bytes(bytes), _) => {
                bytes.chunks(BYTES_PER_LINE).for_each(|line| put_string(out, line));
                written = bytes.len() as u64;
            }
            (Constant::Aggregate(members), _) => {
                for (member, (ty, offset)) in
                    members.iter().zip((0..).map_while(|index| layout.member(ty, index)))
                {
                    put_zeros(out, offset - written);
                    self.constant(out, member, ty)?;
                    written = offset + layout.size(ty);
                }
            }
            (_, scalar) => {
                let scalar = scalar.expect("the reader checks that a constant suits its type");
                match value {
                    Constant::Bits(bits) => {
                        put_integer(out, scalar, &[*bits as u64], layout.big_endian)
                    }
                    Constant::Words(words) => put_integer(out, scalar, words, layout.big_endian),
                    _ if matches!(scalar.bits(), 16 | 32 | 64)
                        && scalar.bits() <= layout.pointer.bits() =>
                    {
                        put!(out, "\t.{}byte\t{}\n", scalar.bytes(), self.expression(value)?);
                    }
                    _ => return Err(format!("an address cannot be stored in an `{scalar}`")),
                }
                written = scalar.bytes().into();
            }
        }
        put_zeros(out, layout.size(ty) - written);
        Ok(())
    }

    fn expression(&self, value: &Constant) -> Result<String, String> {
        Ok(match value {
            Constant::Zero | Constant::Undef => "0".to_owned(),
            Constant::Bits(value) => value.to_string(),
            Constant::Global(id) => self.spellings[*id].clone(),
            Constant::Label(label) => label.clone(),
            Constant::Cast(Op::ZExt, from, inner) if let Constant::Bits(value) = **inner => {
                (value as u64 & from.mask()).to_string()
            }
            // The assembler checks that the value fits.
            Constant::Cast(Op::Trunc, _, inner) => self.expression(inner)?,
            Constant::Binary(op @ (Op::Add | Op::Sub), operands) => {
                format!(
                    "({}{}{})",
                    self.expression(&operands[0])?,
                    if *op == Op::Add { '+' } else { '-' },
                    self.expression(&operands[1])?
                )
            }
            _ => return Err("this constant expression cannot be written in assembly".to_owned()),
        })
    }
}

/// Whether the assembler takes the section `name` to be of this kind.
fn is_under(name: &[u8], kind: &str) -> bool {
    name.strip_prefix(kind.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

fn any_leaf(value: &Constant, test: &impl Fn(&Constant) -> bool) -> bool {
    match value {
        Constant::Aggregate(members) => members.iter().any(|member| any_leaf(member, test)),
        Constant::Binary(_, operands) => operands.iter().any(|operand| any_leaf(operand, test)),
        Constant::Cast(_, _, inner) => any_leaf(inner, test),
        leaf => test(leaf),
    }
}

fn put_zeros(out: &mut String, count: u64) {
    if count > 0 {
        put!(out, "\t.zero\t{count}\n");
    }
}

fn put_string(out: &mut String, bytes: &[u8]) {
    out.push_str("\t.ascii\t\"");
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte) {
            out.push(byte.into());
        } else {
            out.extend(
                [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]
                    .map(char::from),
            );
        }
    }
    out.push_str("\"\n");
}

/// Writes the bits of a `ty`, which are the sign extension of `words`, lowest first.
pub(super) fn put_integer(out: &mut String, ty: Ty, words: &[u64], big_endian: bool) {
    match ty.bytes() {
        1 => put!(out, "\t.byte\t{}\n", words[0] & ty.mask()),
        size @ (2 | 4 | 8) => put!(out, "\t.{size}byte\t{}\n", words[0] & ty.mask()),
        size => {
            let filler = (words[words.len() - 1] as i64 >> 63) as u8;
            let mut bytes: Vec<u8> = words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .chain(std::iter::repeat(filler))
                .take(size as usize)
                .collect();
            bytes[size as usize - 1] &= u8::MAX >> (8 * size - ty.bits());
            if big_endian {
                bytes.reverse();
            }
            put_string(out, &bytes);
        }
    }
}
