//! Turns compiled globals into statements, which become either GNU assembly or an object file.

mod data;
mod debug;
mod encoded;
mod exceptions;
mod function;
mod instructions;
mod names;
mod notes;
mod statement;
mod unwind_index;

use rustc_hash::FxHashSet;
use tdc_tables::Tables;

use crate::Options;
use crate::addressing::Linking;
use crate::cpu::Cpu;
use crate::error::{Fault, Result};
use crate::ir::{Definition, Global, Linkage, Module};
use crate::objects::GlobalId;

pub(crate) use names::{Names, Spellings};
pub(crate) use statement::{Address, Attribute, FrameRule, SectionHeader, Statement};

/// Writes the globals of one module, each on its own.
pub(crate) struct Printer<'m, 'a> {
    pub(crate) module: &'m Module<'a>,
    pub(crate) tables: &'static Tables,
    pub(crate) spellings: Spellings,
    options: &'m Options,
    writable_sections: FxHashSet<&'m [u8]>,
    /// Some function has an entry in the unwind index.
    has_index: bool,
}

/// A kind of section: its usual name, its flags and its type.
#[derive(Clone, Copy, PartialEq)]
struct Section(&'static str, &'static str, &'static str);

const TEXT: Section = Section(".text", "ax", "progbits");
const READ_ONLY: Section = Section(".rodata", "a", "progbits");
/// Constant once the dynamic linker has filled in its addresses.
const RELOCATED: Section = Section(".data.rel.ro", "aw", "progbits");
const DATA: Section = Section(".data", "aw", "progbits");
const ZEROED: Section = Section(".bss", "aw", "nobits");
const THREAD_DATA: Section = Section(".tdata", "awT", "progbits");
const THREAD_ZEROED: Section = Section(".tbss", "awT", "nobits");

impl<'m, 'a> Printer<'m, 'a> {
    pub(crate) fn new(
        module: &'m Module<'a>,
        tables: &'static Tables,
        options: &'m Options,
    ) -> Result<Printer<'m, 'a>> {
        let variables = module.globals.values().filter(|global| !global.is_constant);
        let writable_sections = variables.filter_map(|global| global.section.as_deref()).collect();
        let is_unwound = |global: &Global| {
            matches!(global.definition, Definition::Function(_))
                && (global.attributes.needs_unwind_table() || global.personality.is_some())
        };
        let has_index =
            tables.elf.unwind_index.is_some() && module.globals.values().any(is_unwound);
        Ok(Printer {
            module,
            tables,
            spellings: module.spellings()?,
            options,
            writable_sections,
            has_index,
        })
    }

    /// Visits every statement of the file with an offset in the IR, given each global's statements
    /// and each function's processor.
    pub(crate) fn join<'t>(
        &self,
        globals: impl Iterator<Item = (GlobalId, Option<&'t Cpu>, &'t [Statement])> + Clone,
        usual: &'t Cpu,
        mut visit: impl FnMut(&Statement, usize) -> Result<(), String>,
    ) -> Result<()> {
        let mut visit = |statement: &Statement, offset| {
            visit(statement, offset).map_err(|why| Fault::new(offset, why))
        };
        let mut current = globals.clone().find_map(|(_, cpu, _)| cpu).unwrap_or(usual);
        current.directives().try_for_each(|line| visit(&Statement::Directive(line), 0))?;
        self.source_files().try_for_each(|statement| visit(&statement, 0))?;
        let defined: Vec<_> =
            globals.clone().filter(|global| global.1.is_some()).map(|global| global.0).collect();
        for (offset, line) in &self.module.assembly {
            let line = str::from_utf8(line)
                .map_err(|_| Fault::new(*offset, "the module's assembly is not UTF-8"))?;
            visit(&Statement::Text(format!("{line}\n")), *offset)?;
        }
        // The module's assembly may have changed the instruction set.
        let mut is_current = self.module.assembly.is_empty();
        for (id, cpu, statements) in globals {
            let offset = self.module.globals[id].offset;
            if let Some(cpu) =
                cpu.filter(|cpu| !is_current || cpu.directives().ne(current.directives()))
            {
                cpu.directives().try_for_each(|line| visit(&Statement::Directive(line), offset))?;
                (current, is_current) = (cpu, true);
            }
            statements.iter().try_for_each(|statement| visit(statement, offset))?;
        }
        let mut last =
            self.personalities(&defined).into_iter().chain(self.debug_information(&defined));
        last.try_for_each(|statement| visit(&statement, 0))?;
        // Says that the stack need not be executable.
        visit(&shared_section(Section(".note.GNU-stack", "", "progbits")), 0)
    }

    /// A section that belongs to `id`: the one that it names if `is_own`, and in its group.
    fn section(
        &self,
        id: GlobalId,
        Section(usual, flags, kind): Section,
        is_own: bool,
    ) -> Result<Statement> {
        let global = &self.module.globals[id];
        let spell = |name: &[u8]| names::spell(name).map_err(|why| Fault::new(global.offset, why));
        let group = global.comdat.map(Global::symbol_name);
        let is_apart = if global.is_function {
            self.options.function_sections
        } else {
            self.options.data_sections
        };
        let suffix = if is_apart { Some(Global::symbol_name(global.name)) } else { group.clone() };
        let name = match (global.section.as_ref().filter(|_| is_own), suffix) {
            (Some(name), _) => spell(name)?,
            (_, Some(suffix)) => spell(&[usual.as_bytes(), b".", &suffix].concat())?,
            _ => usual.to_owned(),
        };
        let group = group.map(|group| spell(&group)).transpose()?;
        Ok(Statement::Section(Box::new(SectionHeader {
            name,
            flags: flags.into(),
            kind,
            group,
            ..SectionHeader::default()
        })))
    }

    /// A symbol's binding, visibility and type.
    pub(crate) fn attributes(
        &self,
        id: GlobalId,
        is_defined: bool,
    ) -> impl Iterator<Item = Statement> {
        let global = &self.module.globals[id];
        let binding = match global.linkage {
            Linkage::External if is_defined => Some(Attribute::Global),
            Linkage::Weak | Linkage::ExternalWeak => Some(Attribute::Weak),
            _ => None,
        };
        let visibility = global
            .visibility
            .map(|word| if word == "hidden" { Attribute::Hidden } else { Attribute::Protected });
        // Even a private function needs its type, from which its address may get a mark.
        let kind = if global.is_function {
            Some(Attribute::Function)
        } else {
            (global.linkage != Linkage::Private).then_some(Attribute::Object)
        };
        let all = [binding, visibility, kind.filter(|_| is_defined)];
        all.into_iter()
            .flatten()
            .map(move |attribute| Statement::Attribute(self.spellings[id].clone(), attribute))
    }

    /// Where constants that hold addresses go.
    fn address_section(&self) -> Section {
        if self.module.linking != Linking::Static { RELOCATED } else { READ_ONLY }
    }

    fn pointer(&self, address: Address) -> Statement {
        Statement::Address(self.tables.pointer.bytes() as u8, address.into())
    }
}

/// A section of the whole module.
fn shared_section(Section(name, flags, kind): Section) -> Statement {
    Statement::Section(Box::new(SectionHeader {
        name: name.into(),
        flags: flags.into(),
        kind,
        ..SectionHeader::default()
    }))
}

fn align(bytes: u32) -> Option<Statement> {
    (bytes > 1).then_some(Statement::Align(bytes))
}
