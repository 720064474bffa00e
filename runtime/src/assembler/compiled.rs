//! Takes the compiler's statements, which need no parsing.

use object::elf;
use tdc_tables::Op;

use super::Assembler;
use crate::asm::{Address, Attribute, Statement};
use crate::elf::Section;
use crate::elf::build::{SymbolId, Value};

impl Assembler<'_> {
    /// Errors are blamed on the offset `line`.
    pub(crate) fn compiled(&mut self, statement: &Statement, line: usize) -> Result<(), String> {
        self.out.line = line;
        match statement {
            Statement::Text(text) => {
                return self.nested(text, |line, _| format!("in the assembly `{line:.80}`"));
            }
            Statement::Directive(text) => return self.text(text).map_err(|(_, why)| why),
            Statement::Section { name, flags, kind, group } => {
                let group = group.as_ref().map(|name| self.spelt(name));
                self.out.switch(Section::stated(unquoted(name), flags, Some(kind))?, group);
            }
            Statement::Align(bytes) => self.out.align((*bytes).into())?,
            Statement::Label(name) => {
                let id = self.spelt(name);
                self.out.label(id)?;
            }
            Statement::Attribute(name, attribute) => {
                let id = self.spelt(name);
                let symbol = &mut self.out.symbols[id];
                match attribute {
                    Attribute::Global => symbol.binding = Some(elf::STB_GLOBAL),
                    Attribute::Weak => symbol.binding = Some(elf::STB_WEAK),
                    Attribute::Hidden => symbol.visibility = elf::STV_HIDDEN,
                    Attribute::Protected => symbol.visibility = elf::STV_PROTECTED,
                    Attribute::Function => symbol.kind = elf::STT_FUNC,
                    Attribute::Object => symbol.kind = elf::STT_OBJECT,
                }
            }
            Statement::Size(name, size) => {
                let id = self.spelt(name);
                self.out.symbols[id].size = Some(self.address(size));
            }
            Statement::Set(name, address) => {
                let value = self.address(address);
                self.out.set(unquoted(name), value)?;
            }
            Statement::Common { name, size, alignment } => {
                self.common(unquoted(name), *size, (*alignment).into(), false)?
            }
            Statement::Frame(rule) => self.frame_rule(*rule)?,
            Statement::Location(location) => self.out.locate(*location)?,
            Statement::Zeros(count) => self.out.zeros(*count)?,
            Statement::Bytes(bytes) => self.out.data(bytes)?,
            Statement::Integer(size, number) => {
                self.out.value((*size).into(), Value::Number(*number as i64), None)?
            }
            Statement::Address(size, address) => {
                let value = self.address(address);
                self.out.value((*size).into(), value, None)?;
            }
            Statement::Encoded { bytes, fixups, is_code } => {
                let mut own = Vec::with_capacity(fixups.len());
                for (fixup, address) in fixups {
                    own.push(crate::code::Fixup {
                        value: self.out.operands.len() as u32,
                        ..*fixup
                    });
                    let value = self.address(address);
                    self.out.operands.push(value);
                }
                self.out.encoded(bytes, &own, *is_code)?;
            }
        }
        Ok(())
    }

    fn spelt(&mut self, spelling: &str) -> SymbolId {
        if spelling == "." { self.out.here() } else { self.out.symbol(unquoted(spelling)) }
    }

    fn address(&mut self, address: &Address) -> Value {
        address.terms.iter().fold(Value::Number(address.offset), |sum, (is_subtracted, name)| {
            let symbol = Value::Symbol(self.spelt(name));
            self.out.operation(if *is_subtracted { Op::Sub } else { Op::Add }, sum, symbol)
        })
    }
}

fn unquoted(spelling: &str) -> &str {
    spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(spelling)
}
