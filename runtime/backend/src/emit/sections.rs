//! Which section each global goes to, with which flags.
//!
//! A section has one set of flags, so those of a section that the module names suit all that is
//! put in it.

use rustc_hash::FxHashMap;
use tdc_ir::{Body, Datum, Definition, Fault, Global, GlobalId, Linking, Module, Result, Source};
use tdc_mc::elf::is_under;
use tdc_mc::statement::{SectionHeader, Statement};

use tdc_tables::{AddressSpace, Tables};

use crate::Options;
use crate::names::{Spellings, spell};

/// A kind of section: its usual name, its flags and its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Section(
    pub(super) &'static str,
    pub(super) &'static str,
    pub(super) &'static str,
);

pub(super) const TEXT: Section = Section(".text", "ax", "progbits");
pub(super) const READ_ONLY: Section = Section(".rodata", "a", "progbits");
/// Constant once the dynamic linker has filled in its addresses.
pub(super) const RELOCATED: Section = Section(".data.rel.ro", "aw", "progbits");
pub(super) const DATA: Section = Section(".data", "aw", "progbits");
pub(super) const ZEROED: Section = Section(".bss", "aw", "nobits");
const THREAD_DATA: Section = Section(".tdata", "awT", "progbits");
const THREAD_ZEROED: Section = Section(".tbss", "awT", "nobits");

/// Those whose names say what they are, with any ending after a dot.
const KNOWN: [Section; 12] = [
    TEXT,
    READ_ONLY,
    DATA,
    ZEROED,
    THREAD_DATA,
    THREAD_ZEROED,
    Section(".sbss", "aw", "nobits"),
    Section(".noinit", "aw", "nobits"),
    Section(".init_array", "aw", "init_array"),
    Section(".fini_array", "aw", "fini_array"),
    Section(".preinit_array", "aw", "preinit_array"),
    Section(".note", "a", "note"),
];

impl Section {
    /// The one of the whole module.
    pub(super) fn shared(self) -> Statement {
        self.named(self.0.to_owned())
    }

    pub(super) fn named(self, name: String) -> Statement {
        let Section(_, flags, kind) = self;
        let header = SectionHeader { name, flags: flags.into(), kind, ..SectionHeader::default() };
        Statement::Section(Box::new(header))
    }
}

pub(super) struct Sections<'m> {
    module: &'m Module,
    options: &'m Options,
    linking: Linking,
    tables: &'static Tables,
    /// The flags and the type of each section that the module names.
    named: FxHashMap<&'m str, (String, &'static str)>,
}

impl<'m> Sections<'m> {
    pub(super) fn new(
        source: &'m dyn Source,
        tables: &'static Tables,
        linking: Linking,
        options: &'m Options,
    ) -> Result<Sections<'m>> {
        let module = source.module();
        let mut sections =
            Sections { module, options, linking, tables, named: FxHashMap::default() };
        for (id, global) in &module.globals {
            if !has_named_section(global) {
                continue;
            }
            let usual = match global.definition {
                Definition::Function => TEXT,
                Definition::Variable if let Body::Variable(data) = source.body(id)? => {
                    sections.usual(global, &data)
                }
                _ => continue,
            };
            if let Some(name) = name_for(global, usual) {
                sections.add(name, usual, global).map_err(|why| Fault::new(global.origin, why))?;
            }
        }
        Ok(sections)
    }

    /// Makes the section `name` suit a global that would otherwise go to `usual`.
    fn add(&mut self, name: &'m str, usual: Section, global: &Global) -> Result<(), String> {
        let known = KNOWN.into_iter().find(|known| is_under(name.as_bytes(), known.0));
        // As in GCC, a variable of zeros takes room in the file unless a name or a pragma says not.
        let own_kind = if global.section.is_some() { "progbits" } else { usual.2 };
        let start =
            known.map_or((usual.1.to_owned(), own_kind), |known| (known.1.to_owned(), known.2));
        let (flags, kind) = self.named.entry(name).or_insert(start);
        if flags.contains('T') != usual.1.contains('T') {
            return Err(format!(
                "the section `{name}` cannot hold both what is thread-local and what is not"
            ));
        } else if *kind == "nobits" && usual.2 != "nobits" {
            if known.is_some() && !global.is_constant {
                return Err(format!("the section `{name}` can hold only zeros"));
            } else if known.is_none() {
                *kind = "progbits";
            }
        }
        // An assembler would not change the flags of a section that it has from the start.
        if known.is_none_or(|known| known.0 != name) {
            *flags = "awxT"
                .chars()
                .filter(|&flag| flags.contains(flag) || usual.1.contains(flag))
                .collect();
        }
        Ok(())
    }

    /// Where a variable goes that starts as `data`, unless it names a section.
    pub(super) fn usual(&self, global: &Global, data: &[Datum]) -> Section {
        if let Some(own) = self.tables.space(global.address_space).and_then(of_space) {
            return own;
        }
        match (global.thread_model.is_some(), is_zero(data)) {
            (true, true) => THREAD_ZEROED,
            (true, false) => THREAD_DATA,
            _ if global.is_constant && data.iter().any(is_relocated) => self.for_addresses(),
            _ if global.is_constant => READ_ONLY,
            (false, true) => ZEROED,
            (false, false) => DATA,
        }
    }

    pub(super) fn for_jump_tables(&self) -> Section {
        self.tables.jump_table_space().and_then(of_space).unwrap_or(self.for_addresses())
    }

    /// Where constants that hold addresses go.
    fn for_addresses(&self) -> Section {
        if self.linking == Linking::Static { READ_ONLY } else { RELOCATED }
    }

    /// With `is_own` it is for the global itself, and not for a table that goes with it.
    pub(super) fn header(
        &self,
        id: GlobalId,
        usual: Section,
        is_own: bool,
        spellings: &Spellings,
    ) -> Result<SectionHeader, String> {
        let global = &self.module.globals[id];
        let mut header = SectionHeader {
            name: usual.0.to_owned(),
            flags: usual.1.to_owned(),
            kind: usual.2,
            group: global.group.as_deref().map(spell).transpose()?,
            keeps_duplicates: global.keeps_duplicates,
            ..SectionHeader::default()
        };
        let is_special =
            is_own && (global.is_retained || global.is_excluded || global.follows.is_some());
        let is_apart = if global.is_function {
            self.options.function_sections
        } else {
            self.options.data_sections
        };
        let suffix =
            if is_apart || is_special { Some(&global.name) } else { global.group.as_ref() };
        if let Some(name) = name_for(global, usual).filter(|_| is_own) {
            header.name = spell(name)?;
            (header.flags, header.kind) = self.named[name].clone();
            header.unique = is_special.then_some(id.as_u32());
        } else if let Some(suffix) = suffix {
            header.name = spell(&format!("{}.{suffix}", usual.0))?;
        }
        if is_special {
            if global.is_excluded {
                header.flags = "e".to_owned();
            }
            header.flags.extend(global.is_retained.then_some('R'));
            header.flags.extend(global.follows.map(|_| 'o'));
            header.follows = global.follows.map(|other| spellings[other].clone());
        }
        Ok(header)
    }
}

fn of_space(space: &AddressSpace) -> Option<Section> {
    let flags = if space.is_read_only { "a" } else { "aw" };
    (!space.section.is_empty()).then_some(Section(space.section, flags, "progbits"))
}

/// The section that `global` names, by an attribute or by a pragma for its kind of contents.
pub(super) fn name_for(global: &Global, usual: Section) -> Option<&str> {
    let by_pragma = match usual {
        ZEROED => &global.zeroed_section,
        DATA => &global.data_section,
        READ_ONLY => &global.constant_section,
        RELOCATED => &global.relocated_section,
        _ => &None,
    };
    global.section.as_deref().or(by_pragma.as_deref())
}

pub(super) fn is_zero(data: &[Datum]) -> bool {
    data.iter().all(|datum| match datum {
        Datum::Zeros(_) | Datum::Integer(_, 0) => true,
        Datum::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        _ => false,
    })
}

fn is_relocated(datum: &Datum) -> bool {
    matches!(datum, Datum::Address(_, expression) if !expression.terms.is_empty())
}

/// Whether it names a section, for all contents or for some.
pub(super) fn has_named_section(global: &Global) -> bool {
    let Global {
        section, zeroed_section, data_section, constant_section, relocated_section, ..
    } = global;
    [section, zeroed_section, data_section, constant_section, relocated_section]
        .iter()
        .any(|name| name.is_some())
}
