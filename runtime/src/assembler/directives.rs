//! Finds each directive's handler, and has those for symbols and for the processor.

use object::elf;

use super::Assembler;
use super::expression::Text;
use crate::code::needs_announcing;
use crate::elf::build::{Definition, Flexible, Symbol};
use crate::target::make_hold;

impl Assembler<'_> {
    /// `whole` is the directive with its operands, and `text` is at those.
    pub(super) fn directive(
        &mut self,
        name: &str,
        whole: &str,
        text: &mut Text,
    ) -> Result<(), String> {
        let dialect = &self.tables.assembly;
        match name {
            ".macro" | ".rept" | ".irp" | ".irpc" | ".purgem" | ".exitm" | ".include" => {
                self.macro_directive(name, text)?
            }
            ".endm" | ".endr" => return Err(format!("`{name}` has nothing to end")),
            ".error" => return Err(String::from_utf8_lossy(&text.string()?).into_owned()),
            ".err" | ".abort" => return Err("the source asks for an error here".to_owned()),
            ".end" => self.has_ended = true,
            ".file" | ".loc" => return self.line_directive(name, *text),
            ".reloc" => self.stated_relocation(text)?,
            ".ident" | ".list" | ".nolist" | ".title" | ".warning" | ".addrsig"
            | ".addrsig_sym" => return Ok(()),
            _ if name.starts_with(".cfi_") => {
                self.unwind_directive(&name[".cfi_".len()..], text)?
            }
            _ if self.symbol_directive(name, text)? => {}
            _ if self.packet.is_some() => self.outside_packet()?,
            _ if self.data_directive(name, text)? || self.section_directive(name, text)? => {}
            _ if self.processor_directive(whole) || dialect.ignored_directives.contains(&name) => {
                return Ok(());
            }
            _ if self.tables.elf.attributes.is_some_and(|own| own.directive == name) => {
                self.attribute(text)?
            }
            _ if self.leading.is_none() && self.starts_instruction(name) => {
                self.leading = Some(whole.to_owned());
                return Ok(());
            }
            _ => {
                let same_name = |known: &&str| known.split_whitespace().next() == Some(name);
                let mut known: Vec<_> =
                    dialect.directives.iter().map(|known| known.text).filter(same_name).collect();
                known.dedup();
                return Err(if known.is_empty() {
                    format!("there is no directive `{name}`")
                } else {
                    format!("this must be one of `{}`", known.join("`, `"))
                });
            }
        }
        text.finish()
    }

    /// Whether `name` is the first line of an instruction's syntax.
    fn starts_instruction(&self, name: &str) -> bool {
        let mut all = self.tables.instructions.iter().filter_map(|own| own.form.syntax.first());
        all.any(|first| matches!(first, tdc_tables::Piece::Text(text) if text.trim_end() == name))
    }

    /// What follows the column of a `.loc`, or the name of a file, is not kept.
    fn line_directive(&mut self, name: &str, mut text: Text) -> Result<(), String> {
        let mut number = || text.take_while(|byte| byte.is_ascii_digit()).parse::<u32>().ok();
        match (name, number()) {
            (".loc", file) => {
                let (file, line) =
                    file.zip(number()).ok_or("`.loc` needs the numbers of a file and a line")?;
                self.out.locate(crate::objects::Location {
                    file,
                    line,
                    column: number().unwrap_or(0),
                })
            }
            (_, Some(file)) => {
                let mut path = text.string()?;
                if let Ok(name) = text.string() {
                    path = if name.starts_with(b"/") { name } else { [path, name].join(&b'/') };
                }
                self.out.name_file(file, path)
            }
            _ => Ok(()),
        }
    }

    fn stated_relocation(&mut self, text: &mut Text) -> Result<(), String> {
        text.expect(".").and_then(|()| text.expect(","))?;
        let name = text.name()?;
        let index = self.tables.relocations.iter().position(|own| own.name == name);
        let index = index.ok_or_else(|| format!("the description has no relocation `{name}`"))?;
        text.expect(",")?;
        let value = self.expression(text)?;
        self.out.relocate_here(0, value, Some(tdc_tables::RelocationId(index as u16)))
    }

    /// Obeys one of the description's directives, if `line` is one.
    pub(super) fn processor_directive(&mut self, line: &str) -> bool {
        let letters = |text: &str| {
            text.bytes()
                .filter(|byte| !byte.is_ascii_whitespace())
                .map(|byte| byte.to_ascii_lowercase())
                .collect::<Vec<_>>()
        };
        let (wanted, all) = (letters(line), self.tables.assembly.directives);
        let same = all
            .iter()
            .filter(|known| known.text.get(..2) == line.get(..2) && letters(known.text) == wanted);
        // Of several with one text, that which changes the least is meant.
        let changed =
            same.map(|known| (known, make_hold(self.tables, self.out.features, known.requires)));
        let Some((directive, features)) =
            changed.min_by_key(|(_, features)| (features ^ self.out.features).count_ones())
        else {
            return false;
        };
        if std::mem::replace(&mut self.out.features, features) != features {
            self.needs_announcing = needs_announcing(self.tables, features);
        }
        self.starts_function |= directive.starts_function;
        true
    }

    fn attribute(&mut self, text: &mut Text) -> Result<(), String> {
        let tag =
            u32::try_from(self.number(text)?).map_err(|_| "this is not the tag of an attribute")?;
        text.expect(",")?;
        let value = if text.peek() == Some(b'"') {
            Err(text.string()?)
        } else {
            Ok(self.number(text)? as u64)
        };
        self.out.attributes.push((tag, value));
        Ok(())
    }

    fn symbol_directive(&mut self, name: &str, text: &mut Text) -> Result<bool, String> {
        match name {
            ".globl" | ".global" => self.each_symbol(text, |symbol| {
                symbol.binding =
                    symbol.binding.filter(|&own| own == elf::STB_WEAK).or(Some(elf::STB_GLOBAL))
            })?,
            ".weak" => self.each_symbol(text, |symbol| symbol.binding = Some(elf::STB_WEAK))?,
            ".local" => self.each_symbol(text, |symbol| symbol.binding = Some(elf::STB_LOCAL))?,
            ".hidden" => self.each_symbol(text, |symbol| symbol.visibility = elf::STV_HIDDEN)?,
            ".protected" => {
                self.each_symbol(text, |symbol| symbol.visibility = elf::STV_PROTECTED)?
            }
            ".internal" => {
                self.each_symbol(text, |symbol| symbol.visibility = elf::STV_INTERNAL)?
            }
            ".extern" => self.each_symbol(text, |_| {})?,
            ".type" => {
                let id = self.out.symbol(text.name()?);
                text.eat(",");
                self.out.symbols[id].kind = match type_name(text)? {
                    "function" | "STT_FUNC" => elf::STT_FUNC,
                    "object" | "STT_OBJECT" | "gnu_unique_object" => elf::STT_OBJECT,
                    "tls_object" | "STT_TLS" => elf::STT_TLS,
                    "notype" | "STT_NOTYPE" => elf::STT_NOTYPE,
                    other => return Err(format!("`{other}` is not a type of symbol")),
                };
            }
            ".size" => {
                let id = self.out.symbol(text.name()?);
                text.expect(",")?;
                self.out.symbols[id].size = Some(self.expression(text)?);
            }
            ".set" | ".equ" | ".equiv" => {
                let symbol = text.name()?;
                if name == ".equiv" && self.is_defined(symbol) {
                    return Err(format!("`{symbol}` is defined twice"));
                }
                text.expect(",")?;
                self.assign(symbol, text)?;
            }
            ".comm" | ".lcomm" => {
                let symbol = text.name()?;
                text.expect(",")?;
                let size =
                    u64::try_from(self.number(text)?).map_err(|_| "a size cannot be negative")?;
                let natural = (1 << size.max(1).ilog2()).min(16);
                let alignment = if text.eat(",") {
                    super::data::alignment(self.number(text)?)?
                } else {
                    natural
                };
                self.common(symbol, size, alignment, name == ".lcomm")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.out
            .find(name)
            .is_some_and(|id| !matches!(self.out.symbols[id].definition, Definition::None))
    }

    fn each_symbol(&mut self, text: &mut Text, change: impl Fn(&mut Symbol)) -> Result<(), String> {
        loop {
            let id = self.out.symbol(text.name()?);
            change(&mut self.out.symbols[id]);
            if !text.eat(",") {
                return Ok(());
            }
        }
    }

    pub(super) fn assign(&mut self, name: &str, text: &mut Text) -> Result<(), String> {
        let value = self.expression(text)?;
        if name == "." {
            return self.out.piece(Flexible::Advance { to: value, filler: 0 });
        }
        self.out.set(name, self.out.number(value).map_or(value, crate::elf::build::Value::Number))
    }

    pub(super) fn common(
        &mut self,
        name: &str,
        size: u64,
        alignment: u64,
        is_local: bool,
    ) -> Result<(), String> {
        let id = self.out.symbol(name);
        if !is_local && self.out.symbols[id].binding != Some(elf::STB_LOCAL) {
            self.out.symbols[id].binding.get_or_insert(elf::STB_GLOBAL);
            return self.out.define(id, Definition::Common { size, alignment });
        }
        let section = self.out.current;
        self.out.switch(crate::elf::Section::usual(".bss"), None);
        self.out.align(alignment)?;
        self.out.label(id)?;
        self.out.zeros(size)?;
        let symbol = &mut self.out.symbols[id];
        (symbol.kind, symbol.size) =
            (elf::STT_OBJECT, Some(crate::elf::build::Value::Number(size as i64)));
        self.out.current = section;
        Ok(())
    }
}

/// The `function` of `@function`, however the target marks it.
pub(super) fn type_name<'a>(text: &mut Text<'a>) -> Result<&'a str, String> {
    let _ = ["@", "%", "#"].iter().any(|mark| text.eat(mark));
    text.name()
}
