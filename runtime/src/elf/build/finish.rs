//! Fills in the values that are known, and makes relocations and a symbol table for the rest.

use cranelift_entity::SecondaryMap;
use object::elf;
use smallvec::SmallVec;
use tdc_tables::{Relocation, Tables};

use super::value::Sum;
use super::{Builder, Definition, How, Pending, SymbolId, TEMPORARY};
use crate::elf::relocate::{Inputs, apply, store_addend};
use crate::elf::{Entry, File, Home, Symbol};
use crate::error::{Fault, Result};

/// The file so far, and where the builder's symbols and sections have their symbols in it.
struct Finisher {
    file: File,
    indices: SecondaryMap<SymbolId, Option<usize>>,
    section_symbols: Vec<Option<usize>>,
    /// How many relocations have had partners.
    pairs: usize,
}

impl Builder {
    pub(crate) fn finish(mut self) -> Result<Vec<u8>> {
        self.lay_out()?;
        self.write_frames()?;
        self.write_lines().map_err(|why| Fault::new(self.line, why))?;
        let applicable = self.tables.elf.flags.iter().filter(|flag| flag.1.holds(self.features));
        let mut out = Finisher {
            file: File::new(self.tables, applicable.fold(0, |all, flag| all | flag.0)),
            indices: SecondaryMap::new(),
            section_symbols: vec![None; self.sections.len()],
            pairs: 0,
        };
        out.file
            .sections
            .extend(self.sections.iter_mut().map(|section| std::mem::take(&mut section.header)));
        for (id, symbol) in &self.symbols {
            let is_named = !symbol.name.is_empty() && !symbol.name.starts_with(TEMPORARY);
            if !self.is_local(id) || is_named && !matches!(symbol.definition, Definition::None) {
                self.export(&mut out, id).map_err(|why| Fault::new(symbol.line, why))?;
            }
        }
        for (index, section) in self.sections.iter().enumerate() {
            for pending in &section.pending {
                self.resolve(&mut out, pending).map_err(|why| Fault::new(pending.line, why))?;
            }
            out.file.sections[index].relocations.sort_by_key(|entry| entry.offset);
        }
        for (index, signature) in self
            .sections
            .iter()
            .enumerate()
            .filter_map(|(index, section)| Some((index, section.group?)))
        {
            let symbols = &mut out.file.symbols;
            // A signature that is no symbol otherwise is only a name.
            out.file.sections[index].group =
                Some(*out.indices[signature].get_or_insert_with(|| {
                    symbols.push(Symbol {
                        name: self.symbols[signature].name.clone(),
                        home: Home::Section(index),
                        ..Symbol::default()
                    });
                    symbols.len() - 1
                }));
        }
        out.file.sections.extend(self.attribute_section());
        out.file.write(self.tables.elf.has_addends).map_err(|why| Fault::new(self.line, why))
    }

    /// The symbol's index in the file.
    fn export(&self, out: &mut Finisher, id: SymbolId) -> Result<usize, String> {
        if let Some(index) = out.indices[id] {
            return Ok(index);
        }
        let symbol = &self.symbols[id];
        let (mut source, mut offset) = (Some(id), 0i64);
        while let Some(Definition::Equal(value)) = source.map(|id| self.symbols[id].definition) {
            let Sum { plus, minus: None, number } = self.evaluate(value)? else {
                return Err(format!("`{}` is neither a number nor an address", symbol.name));
            };
            (source, offset) = (plus, offset.wrapping_add(number));
        }
        let (home, value) = match source.map(|source| (source, self.symbols[source].definition)) {
            None => (Home::Absolute, offset),
            Some((source, Definition::At(at, _))) => (
                Home::Section(at.section),
                self.address(at).wrapping_add(offset) | i64::from(self.is_marked(source)),
            ),
            Some((source, _)) if source != id && self.is_local(id) => {
                return self.export(out, source);
            }
            Some((source, _)) if source != id => {
                return Err(format!(
                    "`{}` stands for a symbol that is not defined here",
                    symbol.name
                ));
            }
            Some((_, Definition::Common { alignment, .. })) => (Home::Common, alignment as i64),
            Some(_) if symbol.name.starts_with(TEMPORARY) => {
                return Err(format!("the label `{}` is not defined", shown(&symbol.name)));
            }
            Some(_) => (Home::Undefined, 0),
        };
        let origin = &self.symbols[source.unwrap_or(id)];
        let size = match symbol.definition {
            Definition::Common { size, .. } => size,
            _ => symbol.size.or(origin.size).map_or(Ok(0), |size| self.constant(size))? as u64,
        };
        let is_thread_local =
            matches!(home, Home::Section(index) if out.file.sections[index].has(elf::SHF_TLS));
        out.file.symbols.push(Symbol {
            name: if symbol.name.is_empty() {
                format!("{TEMPORARY}tmp{}", id.as_u32())
            } else {
                symbol.name.clone()
            },
            home,
            value: value as u64,
            size,
            binding: symbol.binding.unwrap_or(if matches!(home, Home::Undefined | Home::Common) {
                elf::STB_GLOBAL
            } else {
                elf::STB_LOCAL
            }),
            kind: match symbol.kind {
                _ if is_thread_local => elf::STT_TLS,
                _ if home == Home::Common => elf::STT_OBJECT,
                elf::STT_NOTYPE => origin.kind,
                kind => kind,
            },
            visibility: symbol.visibility,
        });
        Ok(*out.indices[id].insert(out.file.symbols.len() - 1))
    }

    fn resolve(&self, out: &mut Finisher, pending: &Pending) -> Result<(), String> {
        let tables = self.tables;
        let section = pending.at.section;
        let address = self.address(pending.at);
        let (sum, offset) = (self.evaluate(pending.value)?, address as usize);
        let here = |id: SymbolId| {
            self.position_of(id).filter(|at| at.section == section).map(|at| self.address(at))
        };
        if let How::Data { relocation: Some(id), .. } = pending.how
            && offset + tables[id].size() > out.file.sections[section].bytes.len()
        {
            return Err("the section ends before the place that is relocated".to_owned());
        }
        let (relocation, mut addend) = match (pending.how, sum) {
            (How::Data { size, relocation: None }, Sum { plus: None, minus: None, number }) => {
                out.file.sections[section].bytes[offset..offset + size]
                    .copy_from_slice(&integer(tables, number, size)?);
                return Ok(());
            }
            (How::Code(fixup), Sum { minus: None, number, .. }) => {
                (&tables[fixup.relocation], number.wrapping_add(fixup.adjust))
            }
            (How::Data { size, relocation }, Sum { minus, number, .. })
                if minus.is_none_or(|id| here(id).is_some()) =>
            {
                let found = relocation
                    .map(|id| &tables[id])
                    .filter(|named| named.is_relative || minus.is_none());
                let found = found.or_else(|| {
                    relocation.is_none().then(|| data_relocation(tables, size, minus.is_some()))?
                });
                let what = if minus.is_some() { "a distance" } else { "an address" };
                let found = found.ok_or_else(|| {
                    format!("the description has no relocation for {what} of {size} bytes")
                })?;
                (found, number.wrapping_add(minus.and_then(here).map_or(0, |from| address - from)))
            }
            (_, Sum { minus, .. }) => {
                minus.map(|id| self.export(out, id)).transpose()?;
                return Err(
                    "only a label in this section can be subtracted, and only in data".to_owned()
                );
            }
        };

        let is_direct = !relocation.uses_got && !relocation.is_thread_local;
        let is_distance = matches!(pending.how, How::Code(fixup) if fixup.is_distance);
        // A word that is written as `symbol - .` needs no linker either.
        let is_difference = matches!(pending.how, How::Code(fixup) if !fixup.is_distance)
            && relocation.is_relative
            && relocation.suffix == Some("");
        let target = match sum.plus {
            None if !relocation.is_relative => Some((0, false)),
            Some(id) if is_difference || is_distance && self.is_local(id) => here(id).map(|at| {
                (at | i64::from(self.is_marked(id)), self.symbols[id].kind == elf::STT_FUNC)
            }),
            _ => None,
        };
        if let Some((target, is_function)) = target.filter(|_| is_direct) {
            let inputs = Inputs {
                symbol: target.wrapping_add(addend),
                place: address,
                is_function,
                ..Inputs::default()
            };
            return apply(
                tables,
                relocation.number,
                &mut out.file.sections[section].bytes[offset..],
                inputs,
            );
        }

        // An addend in an instruction has little room, and in a merged section it must stay apart.
        let has_room = is_direct && (tables.elf.has_addends || relocation.suffix.is_some());
        let symbol = match sum.plus.map(|id| (id, self.position_of(id))) {
            Some((id, Some(at)))
                if has_room
                    && out.indices[id].is_none_or(|_| self.is_temporary(id))
                    && !self.is_marked(id)
                    && !out.file.sections[at.section].has(elf::SHF_MERGE) =>
            {
                addend = addend.wrapping_add(self.address(at));
                Some(out.section_symbol(at.section))
            }
            other => other.map(|(id, _)| self.export(out, id)).transpose()?,
        };
        if let Some(index) = symbol.filter(|_| relocation.is_thread_local) {
            out.file.symbols[index].kind = elf::STT_TLS;
        }
        let own = &mut out.file.sections[section];
        if !tables.elf.has_addends {
            store_addend(tables, relocation, &mut own.bytes[offset..], addend)?;
        } else if !out.file.is_64
            && i32::try_from(addend).is_err()
            && u32::try_from(addend).is_err()
        {
            return Err(format!("the offset {addend} does not fit a relocation"));
        }
        own.relocations.push(Entry {
            offset: offset as u64,
            number: relocation.number,
            symbol,
            addend: Some(addend),
        });
        if let Some((partner, distance, stem)) = relocation.partner {
            let (name, symbol) = (format!("{stem}{}", out.pairs), Some(out.file.symbols.len()));
            own.relocations.push(Entry {
                offset: offset as u64 + u64::from(distance),
                number: tables[partner].number,
                symbol,
                addend: Some(0),
            });
            out.file.symbols.push(Symbol {
                name,
                home: Home::Section(section),
                value: offset as u64,
                ..Symbol::default()
            });
            out.pairs += 1;
        }
        Ok(())
    }

    fn is_temporary(&self, id: SymbolId) -> bool {
        self.is_local(id) && self.symbols[id].name.starts_with(TEMPORARY)
    }
}

impl Finisher {
    fn section_symbol(&mut self, section: usize) -> usize {
        *self.section_symbols[section].get_or_insert_with(|| {
            self.file.symbols.push(Symbol {
                home: Home::Section(section),
                kind: elf::STT_SECTION,
                ..Symbol::default()
            });
            self.file.symbols.len() - 1
        })
    }
}

/// A numeric label has a control character before the count of its definitions.
fn shown(name: &str) -> &str {
    name.split_once('\x02').map_or(name, |(number, _)| &number[TEMPORARY.len()..])
}

fn data_relocation(
    tables: &'static Tables,
    size: usize,
    is_relative: bool,
) -> Option<&'static Relocation> {
    tables
        .relocations
        .iter()
        .find(|own| (own.suffix, own.size(), own.is_relative) == (Some(""), size, is_relative))
}

/// The bytes of a number, which may be signed or unsigned.
pub(crate) fn integer(
    tables: &Tables,
    number: i64,
    size: usize,
) -> Result<SmallVec<[u8; 16]>, String> {
    let (least, limit) = (-1i128 << (8 * size.min(8) - 1), 1i128 << (8 * size.min(8)));
    if (least..limit).contains(&number.into()) {
        Ok(tables.bytes(i128::from(number) as u128, size).collect())
    } else {
        Err(format!("{number} does not fit in {} bits", 8 * size))
    }
}
