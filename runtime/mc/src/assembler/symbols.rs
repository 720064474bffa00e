//! Directives that define symbols and give them their attributes.

use object::elf;

use super::Assembler;
use super::expression::Text;
use crate::elf::Section;
use crate::elf::build::{Definition, Flexible, Symbol, Value};

impl Assembler<'_> {
    pub(super) fn symbol_directive(&mut self, name: &str, text: &mut Text) -> Result<bool, String> {
        match name {
            ".globl" | ".global" => self.each_symbol(text, |symbol| {
                if symbol.binding.is_none_or(|own| own == elf::STB_LOCAL) {
                    symbol.binding = Some(elf::STB_GLOBAL);
                }
            })?,
            ".weak" => self.each_symbol(text, |symbol| {
                if symbol.binding != Some(elf::STB_GNU_UNIQUE) {
                    symbol.binding = Some(elf::STB_WEAK);
                }
            })?,
            ".local" => self.each_symbol(text, |symbol| symbol.binding = Some(elf::STB_LOCAL))?,
            ".hidden" => self.each_symbol(text, |symbol| symbol.visibility = elf::STV_HIDDEN)?,
            ".protected" => {
                self.each_symbol(text, |symbol| symbol.visibility = elf::STV_PROTECTED)?
            }
            ".internal" => {
                self.each_symbol(text, |symbol| symbol.visibility = elf::STV_INTERNAL)?
            }
            // Every symbol that is not defined is external anyway.
            ".extern" => self.each_symbol(text, |_| {})?,
            ".type" => self.symbol_type(text)?,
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
            ".symver" => {
                let id = self.out.symbol(text.name()?);
                text.expect(",")?;
                let versioned = text.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace());
                if !versioned.contains('@') {
                    return Err("a versioned name has the form `name@version`".to_owned());
                }
                self.out.versions.push((id, versioned.to_owned()));
            }
            ".comm" | ".lcomm" => {
                let symbol = text.name()?;
                text.expect(",")?;
                let size =
                    u64::try_from(self.number(text)?).map_err(|_| "a size cannot be negative")?;
                let alignment = if text.eat(",") {
                    super::data::alignment(self.number(text)?)?
                } else {
                    (1 << size.max(1).ilog2()).min(16)
                };
                self.common(symbol, size, alignment, name == ".lcomm")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn symbol_type(&mut self, text: &mut Text) -> Result<(), String> {
        let id = self.out.symbol(text.name()?);
        let symbol = &mut self.out.symbols[id];
        text.eat(",");
        symbol.kind = match type_name(text)? {
            "function" | "STT_FUNC" => elf::STT_FUNC,
            "gnu_indirect_function" | "STT_GNU_IFUNC" => elf::STT_GNU_IFUNC,
            "object" | "STT_OBJECT" => elf::STT_OBJECT,
            "gnu_unique_object" => {
                symbol.binding = Some(elf::STB_GNU_UNIQUE);
                elf::STT_OBJECT
            }
            "tls_object" | "STT_TLS" => elf::STT_TLS,
            "notype" | "STT_NOTYPE" => elf::STT_NOTYPE,
            other => return Err(format!("`{other}` is not a type of symbol")),
        };
        Ok(())
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        let id = self.out.find(name);
        id.is_some_and(|id| !matches!(self.out.symbols[id].definition, Definition::None))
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
        self.out.set(name, self.out.number(value).map_or(value, Value::Number))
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
        let symbol = &mut self.out.symbols[id];
        symbol.kind = elf::STT_OBJECT;
        symbol.size = Some(Value::Number(size as i64));
        let section = self.out.current;
        self.out.switch(Section::usual(".bss"));
        let out = &mut self.out;
        let result =
            out.align(alignment).and_then(|()| out.label(id)).and_then(|()| out.zeros(size));
        self.out.current = section;
        result
    }
}

/// The `function` of `@function`, however the target marks it.
pub(super) fn type_name<'a>(text: &mut Text<'a>) -> Result<&'a str, String> {
    let _ = ["@", "%", "#"].iter().any(|mark| text.eat(mark));
    text.name()
}
