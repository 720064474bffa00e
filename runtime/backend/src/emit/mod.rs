//! Turns compiled globals into statements, which become either GNU assembly or an object file.

mod data;
mod debug;
mod encoded;
mod exceptions;
mod function;
mod instructions;
pub(crate) mod listing;
mod neighbours;
mod notes;
mod sections;
mod stored;
mod unwind_index;

use rustc_hash::FxHashMap;
use tdc_ir::{
    Definition, Fault, Global, GlobalId, Linkage, Linking, Module, Result, Source, Visibility,
};
use tdc_mc::statement::{Address, Attribute, Statement};
use tdc_tables::Tables;

use crate::Options;
use crate::names::{Names, Spellings, spellings};
use neighbours::Neighbours;
use sections::{Section, Sections};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;

/// Writes the globals of one module, each on its own.
pub struct Printer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) options: &'m Options,
    tables: &'static Tables,
    spellings: Spellings,
    sections: Sections<'m>,
    pub(crate) neighbours: Neighbours,
    /// The functions that are compiled on demand, by name.
    on_demand: FxHashMap<&'m str, GlobalId>,
    /// Some function has an entry in the unwind index.
    has_index: bool,
    /// Rules for frames are only for debuggers, since nothing else needs them or can have them.
    has_debug_frame: bool,
    /// Some function has such rules, for either purpose.
    has_frame_rules: bool,
    /// No name in the module starts like this.
    outlined_prefix: String,
}

impl<'m> Printer<'m> {
    pub fn new(
        source: &'m dyn Source,
        tables: &'static Tables,
        linking: Linking,
        options: &'m Options,
    ) -> Result<Printer<'m>> {
        let module = source.module();
        let is_unwound = |global: &Global| {
            global.definition == Definition::Function
                && (global.attributes.needs_unwind_table() || global.personality.is_some())
        };
        let on_demand = module.globals.iter().filter(|(_, global)| global.is_on_demand);
        let is_any_unwound = module.globals.values().any(is_unwound);
        let sections = Sections::new(source, tables, linking, options)?;
        let neighbours = match options.optimise
            && !options.data_sections
            && tables.tuning.shared_base_places > 0
        {
            true => Neighbours::new(source, &sections, tables.tuning.near_offset)?,
            false => Neighbours::default(),
        };
        let mut outlined_prefix = "outlined.".to_owned();
        while module.globals.values().any(|global| global.name.starts_with(&outlined_prefix)) {
            outlined_prefix.push('_');
        }
        Ok(Printer {
            outlined_prefix,
            has_frame_rules: is_any_unwound && has_exception_frames(tables)
                || !module.debug.entries.is_empty(),
            has_debug_frame: !is_any_unwound || !has_exception_frames(tables),
            module,
            options,
            tables,
            spellings: spellings(module)?,
            sections,
            neighbours,
            on_demand: on_demand.map(|(id, global)| (&*global.name, id)).collect(),
            has_index: tables.elf.unwind_index.is_some() && is_any_unwound,
        })
    }

    pub(crate) fn names<'a>(&'a self, function: GlobalId, objects: &'a Objects) -> Names<'a> {
        Names { tables: self.tables, spellings: &self.spellings, function, objects }
    }

    pub(crate) fn outlined_name(&self, number: usize) -> String {
        format!("{}{number}", self.outlined_prefix)
    }

    /// Whether a function goes to the module's one `.text`.
    pub(crate) fn is_in_text(&self, id: GlobalId) -> bool {
        let header = self.sections.header(id, sections::TEXT, true, &self.spellings);
        self.module.globals[id].section.is_none()
            && header.is_ok_and(|own| own.name == sections::TEXT.0 && own.group.is_none())
    }

    pub(crate) fn has_demands(&self) -> bool {
        !self.on_demand.is_empty()
    }

    pub(crate) fn on_demand(&self, name: &str) -> Option<GlobalId> {
        self.on_demand.get(name).copied()
    }

    /// Visits every statement of the file with an offset in the IR, given each global's statements
    /// and each function's processor.
    pub(crate) fn join<'t>(
        &self,
        globals: impl Iterator<Item = (GlobalId, Option<&'t Cpu>, &'t Written)> + Clone,
        usual: &'t Cpu,
        mut visit: impl FnMut(&Statement, usize) -> Result<(), String>,
    ) -> Result<()> {
        let mut visit = |statement: &Statement, offset| {
            visit(statement, offset).map_err(|why| Fault::new(offset, why))
        };
        let mut current = globals.clone().find_map(|(_, cpu, _)| cpu).unwrap_or(usual);
        for statement in current.directives().map(Statement::Directive).chain(self.source_files()) {
            visit(&statement, 0)?;
        }
        for line in self.tables.assembly.preamble {
            visit(&Statement::Text(format!("\t{line}\n")), 0)?;
        }
        if let Some(all) = self.tables.elf.attributes {
            for own in all
                .entries
                .iter()
                .filter(|own| own.is_of_compiled_code && current.has(own.requires))
            {
                visit(
                    &Statement::Text(format!("\t{}\t{}, {}\n", all.directive, own.tag, own.value)),
                    0,
                )?;
            }
        }
        for (offset, line) in &self.module.assembly {
            visit(&Statement::Text(format!("{line}\n")), *offset)?;
        }
        // The module's assembly may have changed the instruction set.
        let (mut is_current, mut functions) = (self.module.assembly.is_empty(), Vec::new());
        let described = Vec::from_iter(
            globals.clone().filter_map(|own| Some((own.0, own.2.described.as_ref()?))),
        );
        if self.has_debug_frame && !described.is_empty() {
            visit(&Statement::Text("\t.cfi_sections\t.debug_frame\n".into()), 0)?;
        }
        for (id, cpu, Written { statements, .. }) in globals {
            let offset = self.module.globals[id].origin;
            functions.extend(cpu.map(|_| id));
            if let Some(cpu) =
                cpu.filter(|cpu| !is_current || cpu.directives().ne(current.directives()))
            {
                for line in cpu.directives() {
                    visit(&Statement::Directive(line), offset)?;
                }
                (current, is_current) = (cpu, true);
            }
            for statement in statements {
                visit(statement, offset)?;
            }
        }
        let last = [
            self.constructors()?,
            self.personalities(&functions),
            self.debug_information(&described).map_err(|why| Fault::new(0, why))?,
            self.properties(),
            // Says that the stack need not be executable.
            vec![Section(".note.GNU-stack", "", "progbits").shared()],
        ];
        last.iter().flatten().try_for_each(|statement| visit(statement, 0))
    }

    /// A section that belongs to `id`: the one that it names if `is_own`, and in its group.
    fn section(&self, id: GlobalId, usual: Section, is_own: bool) -> Result<Statement> {
        let header = self.sections.header(id, usual, is_own, &self.spellings);
        let header = header.map_err(|why| Fault::new(self.module.globals[id].origin, why))?;
        Ok(Statement::Section(Box::new(header)))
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
        let visibility = match global.visibility {
            Visibility::Default => None,
            Visibility::Hidden => Some(Attribute::Hidden),
            Visibility::Protected => Some(Attribute::Protected),
        };
        let kind = match global.definition {
            _ if !is_defined => None,
            Definition::Indirect => Some(Attribute::Indirect),
            // Even a private function needs its type, from which its address may get a mark.
            _ if global.is_function => Some(Attribute::Function),
            _ => (global.linkage != Linkage::Private).then_some(Attribute::Object),
        };
        let all = [binding, visibility, kind].into_iter().flatten();
        all.map(move |attribute| Statement::Attribute(self.spellings[id].clone(), attribute))
    }

    fn pointer(&self, address: Address) -> Statement {
        Statement::Address(self.tables.pointer.bytes() as u8, address.into())
    }

    /// A pointer to a function or a block.
    fn code_pointer(&self, address: Address) -> Statement {
        match self.tables.code_pointer().and_then(|own| own.function) {
            Some(function) => {
                let size = self.tables.pointer.bytes();
                Statement::Text(format!("\t.{size}byte\t{function}({address})\n"))
            }
            None => self.pointer(address),
        }
    }
}

fn align(bytes: u32) -> Option<Statement> {
    (bytes > 1).then_some(Statement::Align(bytes))
}

/// Whether exceptions are unwound by `.eh_frame`.
fn has_exception_frames(tables: &Tables) -> bool {
    tables.elf.unwind_index.is_none() && tables.has_distance_relocation()
}

/// What is written for one global.
#[derive(Default)]
pub(crate) struct Written {
    pub(crate) statements: Vec<Statement>,
    pub(crate) described: Option<crate::debug::Described>,
}
