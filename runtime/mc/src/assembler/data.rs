//! Directives that give bytes, space and alignment.

use tdc_tables::{RelocationId, Ty};

use super::Assembler;
use super::expression::Text;
use crate::elf::build::{Flexible, Value};

const MAX_ALIGNMENT: i64 = 1 << 30;

pub(super) fn alignment(bytes: i64) -> Result<u64, String> {
    let bytes = Some(bytes)
        .filter(|bytes| (0..=MAX_ALIGNMENT).contains(bytes))
        .map(|bytes| bytes.max(1) as u64);
    bytes
        .filter(|bytes| bytes.is_power_of_two())
        .ok_or_else(|| format!("an alignment must be a power of two, up to {MAX_ALIGNMENT}"))
}

impl Assembler<'_> {
    pub(super) fn data_directive(&mut self, name: &str, text: &mut Text) -> Result<bool, String> {
        let (tables, dialect) = (self.tables, &self.tables.assembly);
        match name {
            ".byte" | ".dc.b" => self.integers(text, 1)?,
            ".2byte" | ".short" | ".hword" | ".half" | ".dc" | ".dc.w" => self.integers(text, 2)?,
            ".4byte" | ".long" | ".int" | ".dc.l" => self.integers(text, 4)?,
            ".8byte" | ".quad" | ".xword" | ".dword" => self.integers(text, 8)?,
            ".word" => self.integers(text, dialect.word_size.into())?,
            ".dc.a" => self.integers(text, tables.pointer.bytes() as usize)?,
            ".octa" => self.each(text, |own, text| {
                let digits = text.take_while(|byte| byte.is_ascii_alphanumeric());
                let number = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
                    Some(hex) => u128::from_str_radix(hex, 16),
                    None => digits.parse(),
                };
                let number = number.map_err(|_| "expected a number of up to 128 bits")?;
                own.out.data(&tables.bytes(number, 16).collect::<Vec<_>>())
            })?,
            ".float" | ".single" | ".dc.s" | ".double" | ".dc.d" => {
                self.each(text, |own, text| {
                    let float = text.float().ok_or_else(|| text.expected("a number"))?;
                    let (bits, size) = if matches!(name, ".double" | ".dc.d") {
                        (float.to_bits(), 8)
                    } else {
                        ((float as f32).to_bits().into(), 4)
                    };
                    own.out.value(size, Value::Number(bits as i64), None)
                })?
            }
            ".uleb128" | ".sleb128" => self.each(text, |own, text| {
                let value = own.expression(text)?;
                own.out.piece(Flexible::Leb128 { value, is_signed: name == ".sleb128" })
            })?,
            ".ascii" | ".asciz" | ".string" => self.each(text, |own, text| {
                let mut bytes = text.string()?;
                while text.peek() == Some(b'"') {
                    bytes.extend(text.string()?);
                }
                bytes.extend((name != ".ascii").then_some(0));
                own.out.data(&bytes)
            })?,
            ".string8" | ".string16" | ".string32" | ".string64" => {
                let size = name[".string".len()..].parse::<usize>().unwrap_or(8) / 8;
                self.each(text, |own, text| {
                    let mut characters = text.string()?.into_iter().chain([0]);
                    characters
                        .try_for_each(|code| own.out.value(size, Value::Number(code.into()), None))
                })?
            }
            ".inst" | ".inst.n" | ".inst.w" => {
                self.each(text, |own, text| own.raw_instruction(text, name))?
            }
            ".incbin" => self.binary_file(text)?,
            ".zero" | ".space" | ".skip" | ".ds.b" | ".dcb.b" => self.block(text, 1)?,
            ".ds" | ".ds.w" | ".dcb" | ".dcb.w" => self.block(text, 2)?,
            ".ds.l" | ".ds.s" | ".dcb.l" => self.block(text, 4)?,
            ".ds.d" => self.block(text, 8)?,
            ".fill" => self.fill(text)?,
            ".nops" => self.nops(text)?,
            ".org" => {
                let to = self.expression(text)?;
                let filler = self.filler(text, 1)?.map_or(0, |bytes| bytes[0]);
                self.out.piece(Flexible::Advance { to, filler })?;
            }
            ".even" => self.out.align(2)?,
            ".align" if matches!(text.rest(), "" | "0") => {
                text.skip_rest();
                self.out.align(dialect.default_alignment.into())?
            }
            ".align" => self.align(text, dialect.aligns_in_bytes, 1)?,
            ".balign" | ".p2align" => self.align(text, name == ".balign", 1)?,
            ".balignw" | ".p2alignw" => self.align(text, name == ".balignw", 2)?,
            ".balignl" | ".p2alignl" => self.align(text, name == ".balignl", 4)?,
            ".ltorg" | ".pool" => self.place_literals()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn each(
        &mut self,
        text: &mut Text,
        mut item: impl FnMut(&mut Self, &mut Text) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut has_more = !text.is_at_end();
        while has_more {
            item(self, text)?;
            has_more = text.eat(",");
        }
        Ok(())
    }

    fn integers(&mut self, text: &mut Text, size: usize) -> Result<(), String> {
        self.each(text, |own, text| {
            if size == 1 && text.peek() == Some(b'"') {
                return own.out.data(&text.string()?);
            }
            if let Some(relocation) = own.relocation_function(text, size) {
                let value = own.expression(text)?;
                return own.out.value(size, value, Some(relocation));
            }
            let mut value = own.expression(text)?;
            let mut all = own.tables.relocations.iter();
            let named = all.position(|one| {
                one.size() == size
                    && one.suffix.is_some_and(|suffix| !suffix.is_empty() && text.eat(suffix))
            });
            if named.is_some() && matches!(text.peek(), Some(b'+' | b'-')) {
                let offset = own.expression(text)?;
                value = own.out.operation(tdc_tables::Op::Add, value, offset);
            }
            own.out.value(size, value, named.map(|index| RelocationId(index as u16)))
        })
    }

    /// Reads the name of a function that asks for a relocation, and leaves its parenthesis.
    fn relocation_function(&self, text: &mut Text, size: usize) -> Option<RelocationId> {
        let is_next = |name: &str| {
            text.rest().strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('('))
        };
        let mut all = self.tables.relocations.iter().zip((0..).map(RelocationId));
        let (own, id) =
            all.find(|(own, _)| own.size() == size && own.function.is_some_and(is_next))?;
        text.eat(own.function?).then_some(id)
    }

    /// `count, value`: so many elements of `size` bytes.
    fn block(&mut self, text: &mut Text, size: usize) -> Result<(), String> {
        let count = self.expression(text)?;
        let filler = self.filler(text, size)?.unwrap_or(vec![0; size]);
        self.out.piece(Flexible::Fill { count, filler })
    }

    /// `count, size, value`. In GNU's `.fill`, the value has at most four bytes, and zeros follow.
    fn fill(&mut self, text: &mut Text) -> Result<(), String> {
        let count = self.expression(text)?;
        let size = if text.eat(",") { self.number(text)? } else { 1 };
        if !(0..=8).contains(&size) {
            return Err("the size must be from 0 to 8".to_owned());
        }
        let value = if text.eat(",") { self.number(text)? } else { 0 };
        let mut filler: Vec<u8> = self.tables.bytes(value as u128, size.min(4) as usize).collect();
        filler.resize(size as usize, 0);
        self.out.piece(Flexible::Fill { count, filler })
    }

    /// `, value`, which may be left out.
    fn filler(&mut self, text: &mut Text, size: usize) -> Result<Option<Vec<u8>>, String> {
        if !text.eat(",") || text.peek() == Some(b',') {
            return Ok(None);
        }
        Ok(Some(crate::elf::build::integer(self.tables, self.number(text)?, size)?.to_vec()))
    }

    /// So many bytes of instructions that do nothing.
    fn nops(&mut self, text: &mut Text) -> Result<(), String> {
        let bytes = u16::try_from(self.number(text)?).map_err(|_| "this takes 0 to 65535 bytes")?;
        let mut left = usize::from(bytes);
        let mode = self.out.mode().ok_or("the description has no `CodeMode` with padding")?;
        for filler in mode.long_padding.iter().chain([&mode.padding_with(self.out.features)]) {
            self.out.encoded(&filler.repeat(left / filler.len()), &[], true)?;
            left %= filler.len();
        }
        if left == 0 { Ok(()) } else { Err("no instructions have just so many bytes".to_owned()) }
    }

    fn align(&mut self, text: &mut Text, is_in_bytes: bool, size: usize) -> Result<(), String> {
        let amount = if text.is_at_end() { 0 } else { self.number(text)? };
        let power = tdc_tables::Op::Shl.fold(Ty::Int(64), &[1, amount]).unwrap_or(-1);
        let bytes = if is_in_bytes { amount } else { power };
        let filler = self.filler(text, size)?.unwrap_or_default();
        let most = if text.eat(",") { self.number(text)? as u64 } else { 0 };
        self.out.piece(Flexible::Align {
            longer: &[],
            bytes: alignment(bytes)?,
            filler,
            most: if most == 0 { u64::MAX } else { most },
        })
    }

    /// An instruction of several units has the highest first.
    fn raw_instruction(&mut self, text: &mut Text, name: &str) -> Result<(), String> {
        let number = self.number(text)? as u64;
        let unit = self.out.mode().map_or(4, |mode| mode.padding.len());
        let asked =
            self.tables.assembly.size_suffixes.iter().find(|suffix| name.ends_with(suffix.0));
        let needed = (number.max(1).ilog2() as usize / 8 + 1).next_multiple_of(unit);
        let size = asked.map_or(needed, |suffix| usize::from(suffix.1).next_multiple_of(unit));
        if needed > size {
            return Err(format!("{number:#x} does not fit in {size} bytes"));
        }
        let units = (0..size / unit)
            .rev()
            .map(|index| u128::from(number).checked_shr((8 * unit * index) as u32).unwrap_or(0));
        self.out.encoded(
            &units.flat_map(|bits| self.tables.bytes(bits, unit)).collect::<Vec<_>>(),
            &[],
            true,
        )
    }

    fn binary_file(&mut self, text: &mut Text) -> Result<(), String> {
        let (_, bytes) = self.file(text)?;
        let mut bound = || text.eat(",").then(|| self.number(text)).transpose();
        let (skipped, count) = (bound()?.unwrap_or(0), bound()?);
        let rest = bytes.get(skipped as usize..);
        let part =
            rest.and_then(|rest| count.map_or(Some(rest), |count| rest.get(..count as usize)));
        self.out.data(part.ok_or_else(|| format!("the file has only {} bytes", bytes.len()))?)
    }

    pub(super) fn file<'t>(&self, text: &mut Text<'t>) -> Result<(&'t str, Vec<u8>), String> {
        let name = text.quoted().ok_or_else(|| text.expected("a file's name in quotes"))?;
        (self.files)(name)
            .map(|bytes| (name, bytes))
            .map_err(|why| format!("cannot read `{name}`: {why}"))
    }
}
