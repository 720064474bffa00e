//! Directives that choose a section.

use super::Assembler;
use super::expression::Text;
use super::symbols::type_name;
use crate::elf::Section;
use crate::elf::build::Identity;

impl Assembler<'_> {
    pub(super) fn section_directive(
        &mut self,
        name: &str,
        text: &mut Text,
    ) -> Result<bool, String> {
        let old = self.out.current;
        match name {
            ".text" | ".data" | ".bss" => {
                self.out.switch(Section::usual(name));
                if !text.is_at_end() {
                    self.subsection(text)?;
                }
            }
            ".subsection" => self.subsection(text)?,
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

    fn subsection(&mut self, text: &mut Text) -> Result<(), String> {
        let number = self.number(text)?;
        self.out.switch_subsection(number);
        Ok(())
    }

    fn section(&mut self, text: &mut Text) -> Result<(), String> {
        let name = text
            .quoted()
            .unwrap_or_else(|| text.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()));
        if name.is_empty() || name.contains('\0') {
            return Err(text.expected("the name of a section"));
        }
        let mut after = *text;
        let mut subsection = 0;
        if after.eat(",") && after.peek().is_some_and(|first| first.is_ascii_digit()) {
            subsection = self.number(&mut after)?;
            *text = after;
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
        let mut identity = Identity::default();
        if letters.contains('o') {
            text.expect(",")?;
            identity.follows = Some(self.out.symbol(text.name()?));
        }
        if letters.contains('G') {
            text.expect(",")?;
            identity.group = Some(self.out.symbol(text.name()?));
            header.keeps_duplicates = !eat_option(text, "comdat");
        } else if letters.contains('?')
            && let Some(current) = self.out.current
        {
            let (beside, own) = self.out.identity(current);
            (identity.group, header.keeps_duplicates) = (own.group, beside.keeps_duplicates);
        }
        if eat_option(text, "unique") {
            text.expect(",")?;
            identity.unique = Some(
                u32::try_from(self.number(text)?).map_err(|_| "this number must fit in 32 bits")?,
            );
        }
        let flags = header.flags;
        let is_new = self.out.switch_to(header, identity);
        if !is_new && !letters.is_empty() && self.out.header().flags != flags {
            return Err(format!("`{name}` had other flags before"));
        }
        self.out.switch_subsection(subsection);
        Ok(())
    }
}

/// Takes a comma and `word`, if both are next.
fn eat_option(text: &mut Text, word: &str) -> bool {
    let mut after = *text;
    let is_next = after.eat(",") && after.eat_word(word);
    if is_next {
        *text = after;
    }
    is_next
}
