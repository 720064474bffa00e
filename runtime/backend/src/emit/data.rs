//! The statements of variables and aliases, and the lists and notes of a whole module.

use tdc_ir::{Constructor, Datum, Expression, Fault, GlobalId, Linkage, Result, Term};
use tdc_mc::statement::{Address, Attribute, SectionHeader, Statement};
use tdc_tables::Protects;

use super::sections::{Section, ZEROED, is_zero, name_for};
use super::{Printer, align};
use crate::names::{spell, taken_label};

/// `NT_GNU_PROPERTY_TYPE_0`.
const PROPERTY_NOTE: u64 = 5;

impl Printer<'_> {
    pub(crate) fn variable(&self, id: GlobalId, data: Vec<Datum>) -> Result<Vec<Statement>> {
        let (global, name) = (&self.module.globals[id], &self.spellings[id]);
        let size: u64 = data.iter().map(Datum::size).sum();
        if size > self.tables.pointer.mask() {
            return Err(Fault::new(
                global.origin,
                "this variable is larger than the address space",
            ));
        }
        let is_homeless = self.tables.space(global.address_space).is_some_and(|space| {
            space.number != 0 && space.section.is_empty() && global.section.is_none()
        });
        if is_homeless {
            let why = format!("address space {} has no section for this", global.address_space);
            return Err(Fault::new(global.origin, why));
        }
        let usual = self.sections.usual(global, &data);
        let mut out = Vec::new();
        if global.linkage == Linkage::Common {
            if usual == ZEROED && name_for(global, usual).is_none() && !global.is_retained {
                out.extend(self.attributes(id, true));
                out.push(Statement::Common {
                    name: name.clone(),
                    size: size.max(1),
                    alignment: global.alignment,
                });
                return Ok(out);
            }
            // Several modules may still define it.
            out.push(Statement::Attribute(name.clone(), Attribute::Weak));
        }
        out.push(self.section(id, usual, true)?);
        let alignment = global.alignment.max(self.neighbours.alignment(id));
        out.extend(self.attributes(id, true).chain(align(alignment)));
        out.push(Statement::Label(name.clone()));
        if usual.2 == ZEROED.2 && global.section.is_none() {
            // Even an empty object has an address of its own.
            out.push(Statement::Zeros(size.max(1)));
        } else if is_zero(&data) {
            out.extend((size > 0).then_some(Statement::Zeros(size)));
        } else {
            for datum in data {
                out.push(self.datum(datum).map_err(|why| Fault::new(global.origin, why))?);
            }
        }
        if global.linkage != Linkage::Private {
            out.push(Statement::Size(name.clone(), Address::number(size as i64).into()));
        }
        Ok(out)
    }

    pub(super) fn datum(&self, datum: Datum) -> Result<Statement, &'static str> {
        Ok(match datum {
            Datum::Zeros(count) => Statement::Zeros(count),
            Datum::Bytes(bytes) => Statement::Bytes(bytes),
            Datum::Integer(size, bits) => Statement::Integer(size, bits),
            Datum::Address(size, expression) => self.expression(size, &expression)?,
        })
    }

    /// Symbols count bytes, but a pointer to code may count larger units.
    fn expression(&self, size: u8, expression: &Expression) -> Result<Statement, &'static str> {
        let is_code = |&(_, term): &(bool, Term)| match term {
            Term::Global(id) => self.module.globals[id].is_function,
            Term::Label(_) => true,
        };
        let (address, terms) = (self.address(expression), &expression.terms[..]);
        if self.tables.code_pointer().is_none() || !terms.iter().any(is_code) {
            return Ok(Statement::Address(size, address.into()));
        }
        let unit = i64::from(self.tables.code_unit);
        let in_bytes = Address { offset: address.offset.wrapping_mul(unit), ..address };
        match terms {
            [(false, _)] if u32::from(size) == self.tables.pointer.bytes() => {
                Ok(self.code_pointer(in_bytes))
            }
            [(first, _), (second, _)] if first != second && terms.iter().all(is_code) => {
                let directive = if size == 1 { String::new() } else { size.to_string() };
                Ok(Statement::Text(format!("\t.{directive}byte\t({in_bytes})/{unit}\n")))
            }
            _ => Err("this holds the address of code in a way that no relocation can"),
        }
    }

    fn address(&self, expression: &Expression) -> Address {
        let spelt = |&(is_subtracted, term): &(bool, Term)| match term {
            Term::Global(id) => (is_subtracted, self.spellings[id].clone()),
            Term::Label(label) => (is_subtracted, taken_label(label)),
        };
        Address { terms: expression.terms.iter().map(spelt).collect(), offset: expression.offset }
    }

    pub(crate) fn alias(&self, id: GlobalId, target: &Expression) -> Vec<Statement> {
        let definition = Statement::Set(self.spellings[id].clone(), self.address(target).into());
        self.attributes(id, true).chain([definition]).collect()
    }

    pub(super) fn constructors(&self) -> Result<Vec<Statement>> {
        let mut out = Vec::new();
        let runners = self.tables.elf.list_runners;
        let mut entries = Vec::from_iter(&self.module.constructors);
        // The older lists are run in the opposite order.
        if runners.is_some() {
            entries.reverse();
        }
        for entry in entries {
            let (stem, kind, priority) = match (runners, entry.is_destructor) {
                (None, false) => ("init_array", "init_array", entry.priority),
                (None, true) => ("fini_array", "fini_array", entry.priority),
                (Some((first, last)), is_destructor) => {
                    let (stem, runner) =
                        if is_destructor { ("dtors", last) } else { ("ctors", first) };
                    out.push(Statement::Attribute(runner.to_owned(), Attribute::Global));
                    (stem, "progbits", Constructor::NO_PRIORITY.saturating_sub(entry.priority))
                }
            };
            let name = match entry.priority {
                Constructor::NO_PRIORITY => format!(".{stem}"),
                _ => format!(".{stem}.{priority:05}"),
            };
            let mut header =
                SectionHeader { name, flags: "aw".into(), kind, ..SectionHeader::default() };
            // The entry must go if the linker drops the group of the global that it is for.
            if let Some(owner) = entry.owner.map(|id| &self.module.globals[id]) {
                let group = owner.group.as_deref().map(spell).transpose();
                header.group = group.map_err(|why| Fault::new(owner.origin, why))?;
                header.keeps_duplicates = owner.keeps_duplicates;
            }
            out.push(Statement::Section(Box::new(header)));
            out.extend(align(self.tables.pointer.bytes()));
            out.push(self.code_pointer(Address::of(&self.spellings[entry.function], 0)));
        }
        Ok(out)
    }

    /// The note that tells a linker which protections all the code has.
    pub(super) fn properties(&self) -> Vec<Statement> {
        let settings = &self.module.settings;
        let mut entries = std::collections::BTreeMap::<u32, u32>::new();
        for property in self.tables.elf.properties {
            let holds = match property.protection {
                Protects::BranchTargets => settings.marks_branch_targets,
                Protects::ReturnAddresses => settings.signs_return_addresses,
                Protects::ControlStack => settings.suits_control_stack,
            };
            if holds {
                *entries.entry(property.kind).or_default() |= property.bits;
            }
        }
        if entries.is_empty() {
            return Vec::new();
        }
        let alignment = self.tables.pointer.bytes().max(4);
        let size = entries.len() as u64 * u64::from(12u32.next_multiple_of(alignment));
        let word = |number: u64| Statement::Integer(4, number);
        let mut out =
            vec![Section(".note.gnu.property", "a", "note").shared(), Statement::Align(alignment)];
        out.extend([word(4), word(size), word(PROPERTY_NOTE), Statement::Bytes(b"GNU\0".into())]);
        for (kind, bits) in entries {
            out.extend([
                word(kind.into()),
                word(4),
                word(bits.into()),
                Statement::Align(alignment),
            ]);
        }
        out
    }
}
