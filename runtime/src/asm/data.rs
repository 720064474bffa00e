//! The statements of variables, aliases and the lists of constructors.

use std::ops::Range;

use tdc_tables::{Op, Ty};

use super::names::spell;
use super::{
    Address, DATA, Printer, READ_ONLY, Section, Statement, TEXT, THREAD_DATA, THREAD_ZEROED,
    ZEROED, align,
};
use crate::elf::is_under;
use crate::error::{Fault, Result};
use crate::ir::{Constant, Global, Linkage, Type};
use crate::objects::GlobalId;

const DEFAULT_PRIORITY: i64 = 65535;

impl Printer<'_, '_> {
    pub(crate) fn variable(
        &self,
        id: GlobalId,
        ty: &Type,
        text: &Range<usize>,
    ) -> Result<Vec<Statement>> {
        let (global, name, mut out) = (&self.module.globals[id], &self.spellings[id], Vec::new());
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
            out.extend(self.attributes(id, true));
            out.push(Statement::Common {
                name: name.clone(),
                size: size.max(1),
                alignment: global.alignment,
            });
            return Ok(out);
        }
        out.push(self.section(id, section, true)?);
        out.extend(self.attributes(id, true).chain(align(global.alignment)));
        out.push(Statement::Label(name.clone()));
        if section.2 == ZEROED.2 {
            // Even an empty object has an address of its own.
            out.push(Statement::Zeros(size.max(1)));
        } else {
            self.constant(&mut out, &value, ty).map_err(fault)?;
        }
        if global.linkage != Linkage::Private {
            out.push(Statement::Size(name.clone(), Address::number(size as i64).into()));
        }
        Ok(out)
    }

    fn section_of(&self, id: GlobalId, value: &Constant) -> Section {
        let global = &self.module.globals[id];
        let is_zero = !any_leaf(value, &|leaf| {
            !matches!(leaf, Constant::Zero | Constant::Undef | Constant::Bits(0))
        });
        match &global.section {
            _ if global.thread_model.is_some() => {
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

    pub(crate) fn alias(&self, id: GlobalId, text: &Range<usize>) -> Result<Vec<Statement>> {
        let target = self
            .expression(&self.module.initialiser(&Type::Pointer, text)?)
            .map_err(|why| Fault::new(text.start, why))?;
        Ok(self
            .attributes(id, true)
            .chain([Statement::Set(self.spellings[id].clone(), target.into())])
            .collect())
    }

    fn function_list(
        &self,
        section: &'static str,
        list: &Constant,
    ) -> Result<Vec<Statement>, String> {
        let mut out = Vec::new();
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
            let group = group.map(|group| spell(&Global::symbol_name(group))).transpose()?;
            out.push(Statement::Section(Box::new(super::SectionHeader {
                name: format!("{section}{suffix}"),
                flags: "aw".into(),
                kind: &section[1..],
                group,
                ..Default::default()
            })));
            out.extend(align(self.tables.pointer.bytes()));
            out.push(self.pointer(self.expression(function)?));
        }
        Ok(out)
    }

    /// Writes as many bytes as `ty` takes in an array.
    fn constant(
        &self,
        out: &mut Vec<Statement>,
        value: &Constant,
        ty: &Type,
    ) -> Result<(), String> {
        let layout = self.module.layout();
        let mut written = 0;
        match (value, layout.scalar(ty)) {
            (Constant::Zero | Constant::Undef, _) => {}
            (Constant::Bytes(bytes), _) => {
                out.push(Statement::Bytes(bytes.clone()));
                written = bytes.len() as u64;
            }
            (Constant::Aggregate(_), _) if layout.is_bit_packed(ty) => {
                return Err("a variable cannot start as a vector whose lanes are not whole bytes"
                    .to_owned());
            }
            (Constant::Aggregate(members), _) => {
                for (member, (ty, offset)) in
                    members.iter().zip((0..).map_while(|index| layout.member(ty, index)))
                {
                    out.extend(zeros(offset - written));
                    self.constant(out, member, ty)?;
                    written = offset + layout.size(ty);
                }
            }
            (_, scalar) => {
                let scalar = scalar.expect("the reader checks that a constant suits its type");
                match value {
                    Constant::Bits(bits) => {
                        out.push(integer(scalar, &[*bits as u64], layout.big_endian))
                    }
                    Constant::Words(words) => out.push(integer(scalar, words, layout.big_endian)),
                    _ if matches!(scalar.bits(), 16 | 32 | 64)
                        && scalar.bits() <= layout.pointer.bits() =>
                    {
                        out.push(Statement::Address(
                            scalar.bytes() as u8,
                            self.expression(value)?.into(),
                        ));
                    }
                    _ => return Err(format!("an address cannot be stored in an `{scalar}`")),
                }
                written = scalar.bytes().into();
            }
        }
        out.extend(zeros(layout.size(ty) - written));
        Ok(())
    }

    fn expression(&self, value: &Constant) -> Result<Address, String> {
        Ok(match value {
            Constant::Zero | Constant::Undef => Address::number(0),
            Constant::Bits(value) => Address::number(*value),
            Constant::Global(id) => Address::of(&self.spellings[*id], 0),
            Constant::Label(label) => Address::of(label, 0),
            Constant::Cast(Op::ZExt, from, inner) if let Constant::Bits(value) = **inner => {
                Address::number(value & from.mask() as i64)
            }
            // The assembler checks that the value fits.
            Constant::Cast(Op::Trunc, _, inner) => self.expression(inner)?,
            Constant::Binary(op @ (Op::Add | Op::Sub), operands) => {
                self.expression(&operands[0])?.join(*op == Op::Sub, self.expression(&operands[1])?)
            }
            _ => return Err("this constant expression cannot be written in assembly".to_owned()),
        })
    }
}

fn any_leaf(value: &Constant, test: &impl Fn(&Constant) -> bool) -> bool {
    match value {
        Constant::Aggregate(members) => members.iter().any(|member| any_leaf(member, test)),
        Constant::Binary(_, operands) => operands.iter().any(|operand| any_leaf(operand, test)),
        Constant::Cast(_, _, inner) => any_leaf(inner, test),
        leaf => test(leaf),
    }
}

fn zeros(count: u64) -> Option<Statement> {
    (count > 0).then_some(Statement::Zeros(count))
}

/// The bits of a `ty`, which are the sign extension of `words`, lowest first.
pub(super) fn integer(ty: Ty, words: &[u64], big_endian: bool) -> Statement {
    match ty.bytes() {
        size @ (1 | 2 | 4 | 8) => Statement::Integer(size as u8, words[0] & ty.mask()),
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
            Statement::Bytes(bytes)
        }
    }
}
