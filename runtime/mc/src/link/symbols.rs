//! Which definition each symbol means, and its address.

use std::collections::BTreeMap;

use object::elf;

use super::{Linker, Member};
use crate::elf::{Home, Symbol};

/// The most undefined symbols that one error lists.
const MAX_LISTED: usize = 20;

impl<'a> Linker<'a> {
    pub(super) fn symbol(&self, (object, index): Member) -> &'a Symbol {
        &self.inputs[object].1.symbols[index]
    }

    pub(super) fn all_symbols(&self) -> impl Iterator<Item = (Member, &'a Symbol)> + use<'a> {
        self.inputs.iter().enumerate().flat_map(|(object, input)| {
            input.1.symbols.iter().enumerate().map(move |(index, own)| ((object, index), own))
        })
    }

    /// The first copy of a group is kept. A strong definition beats a common one, and that a weak
    /// one.
    pub(super) fn choose_definitions(&mut self) -> Result<(), String> {
        for (object, (_, file)) in self.inputs.iter().enumerate() {
            for signature in file.sections.iter().filter_map(|section| section.group) {
                self.groups.entry(file.symbol_name(signature)).or_insert(object);
            }
        }
        let strength = |symbol: &Symbol| match symbol.home {
            Home::Common => (1, symbol.size),
            _ => (if symbol.binding == elf::STB_WEAK { 0 } else { 2 }, 0),
        };
        for (member, symbol) in self.all_symbols().filter(|(_, symbol)| {
            symbol.binding != elf::STB_LOCAL && symbol.home != Home::Undefined
        }) {
            if let Home::Section(index) = symbol.home
                && !self.is_kept(member.0, &self.inputs[member.0].1.sections[index])
            {
                continue;
            }
            let old = *self.globals.entry(&symbol.name).or_insert(member);
            if strength(symbol) > strength(self.symbol(old)) {
                self.globals.insert(&symbol.name, member);
            } else if old != member && strength(symbol).0 == 2 {
                return Err(format!(
                    "`{}` is defined in both `{}` and `{}`",
                    symbol.name, self.inputs[old.0].0, self.inputs[member.0].0
                ));
            }
        }
        Ok(())
    }

    pub(super) fn definition(&self, member: Member) -> Member {
        let symbol = self.symbol(member);
        self.globals
            .get(&*symbol.name)
            .copied()
            .filter(|_| symbol.binding != elf::STB_LOCAL)
            .unwrap_or(member)
    }

    /// The output section of a definition, if it has one, and its address.
    fn home(&self, member: Member) -> Option<(Home, u64)> {
        let symbol = self.symbol(member);
        let (output, offset) = match symbol.home {
            Home::Undefined => {
                return self.provided(&symbol.name).map(|address| (Home::Absolute, address));
            }
            Home::Absolute => return Some((Home::Absolute, symbol.value)),
            Home::Common => *self.commons.get(&member)?,
            Home::Section(index) => self
                .sections
                .get(&(member.0, index))
                .map(|&(output, start)| (output, start.wrapping_add(symbol.value)))?,
        };
        Some((Home::Section(output), self.out.sections[output].address.wrapping_add(offset)))
    }

    pub(super) fn address(&self, definition: Member) -> Option<u64> {
        self.home(definition).map(|home| home.1)
    }

    fn provided(&self, name: &str) -> Option<u64> {
        self.provided.iter().find(|own| own.0 == name).map(|own| own.1)
    }

    pub(super) fn named(&self, name: &str) -> Option<u64> {
        self.globals.get(name).map_or(self.provided(name), |&definition| self.address(definition))
    }

    pub(super) fn report_undefined(&self) -> Result<(), String> {
        let mut undefined = BTreeMap::new();
        for (member, section) in self.kept_sections() {
            for (entry, index) in
                section.relocations.iter().filter_map(|entry| Some((entry, entry.symbol?)))
            {
                let used = (member.0, index);
                if self.address(self.definition(used)).is_none()
                    && self.symbol(used).binding != elf::STB_WEAK
                {
                    undefined
                        .entry(self.inputs[member.0].1.symbol_name(index))
                        .or_insert_with(|| self.place(member, entry));
                }
            }
        }
        let lines: Vec<_> = undefined
            .iter()
            .take(MAX_LISTED)
            .map(|(name, place)| format!("`{name}` is not defined, but {place} uses it"))
            .collect();
        if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
    }

    pub(super) fn list_symbols(&mut self) {
        for (member, symbol) in self.all_symbols() {
            let is_listed = self.definition(member) == member
                && symbol.home != Home::Undefined
                && !matches!(symbol.kind, elf::STT_SECTION | elf::STT_FILE);
            if let Some((home, value)) = self.home(member).filter(|_| is_listed) {
                self.out.symbols.push(Symbol { home, value, ..symbol.clone() });
            }
        }
        let provided = self.provided.iter().filter(|own| !self.globals.contains_key(&*own.0));
        let absolute = |(name, value): &(String, u64)| Symbol {
            name: name.clone(),
            home: Home::Absolute,
            value: *value,
            binding: elf::STB_GLOBAL,
            ..Symbol::default()
        };
        self.out.symbols.extend(provided.map(absolute));
    }
}
