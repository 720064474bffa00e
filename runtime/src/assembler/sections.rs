//! Directives that choose a section.

use super::Assembler;
use super::directives::type_name;
use super::expression::Text;
use crate::elf::Section;

impl Assembler<'_> {
    pub(super) fn section_directive(
        &mut self,
        name: &str,
        text: &mut Text,
    ) -> Result<bool, String> {
        let old = self.out.current;
        match name {
            ".text" | ".data" | ".bss" => drop(self.out.switch(Section::usual(name), None)),
            ".section" => self.section(text)?,
            ".pushsection" => {
                self.pushed_sections.push((old, self.previous_section));
                self.section(text)?;
            }
            ".popsection" => {
                (self.out.current, self.previous_section) =
                    self.pushed_sections.pop().ok_or("no section has been pushed")?;
                return Ok(true);
            }
            ".previous" => self.out.current = self.previous_section,
            _ => return Ok(false),
        }
        self.previous_section = old;
        Ok(true)
    }

    fn section(&mut self, text: &mut Text) -> Result<(), String> {
        let name = text
            .quoted()
            .unwrap_or_else(|| text.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()));
        if name.is_empty() || name.contains('\0') {
            return Err(text.expected("the name of a section"));
        }
        let letters = if text.eat(",") {
            text.quoted().ok_or_else(|| text.expected("flags in quotes"))?
        } else {
            ""
        };
        let kind = text
            .eat(",")
            .then(|| {
                type_name(text)
                    .or_else(|_| text.name_or_digits().ok_or_else(|| text.expected("a type")))
            })
            .transpose()?;
        let mut header = Section::stated(name, letters, kind)?;
        if letters.contains('M') {
            text.expect(",")?;
            header.entry_size = self.number(text)? as u32 as u64;
        }
        if letters.contains('o') {
            text.expect(",")?;
            header.follows = Some(crate::elf::build::unescaped(text.name()?).into());
        }
        let mut group = None;
        if letters.contains('G') {
            text.expect(",")?;
            group = Some(self.out.symbol(text.name()?));
            text.expect(",")?;
            text.expect("comdat")?;
        }
        let flags = header.flags;
        if !self.out.switch(header, group)
            && !letters.is_empty()
            && self.out.header().flags != flags
        {
            return Err(format!("`{name}` had other flags before"));
        }
        Ok(())
    }
}
