//! ELF files in memory. The object builder and the linker make one, and `read` recovers one.

pub(crate) mod build;
mod read;
pub(crate) mod relocate;
mod write;

use object::elf;
use tdc_tables::Tables;

/// The most bytes that the sections of a file may hold.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub(crate) struct File {
    pub(crate) machine: u16,
    pub(crate) flags: u32,
    pub(crate) is_64: bool,
    pub(crate) big_endian: bool,
    /// Set for an executable.
    pub(crate) entry: Option<u64>,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) segments: Vec<Segment>,
}

#[derive(Clone, Default)]
pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) kind: elf::SectionType,
    pub(crate) flags: elf::SectionFlags,
    pub(crate) alignment: u64,
    pub(crate) entry_size: u64,
    pub(crate) address: u64,
    pub(crate) size: u64,
    /// Empty if it takes no room in the file.
    pub(crate) bytes: Vec<u8>,
    /// The symbol that names its group.
    pub(crate) group: Option<usize>,
    /// The group is no COMDAT, so the linker keeps others with the same name too.
    pub(crate) keeps_duplicates: bool,
    /// The section in whose order the linker keeps it.
    pub(crate) follows: Option<usize>,
    pub(crate) relocations: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) offset: u64,
    pub(crate) number: u32,
    pub(crate) symbol: Option<usize>,
    /// `None` if it is in the place.
    pub(crate) addend: Option<i64>,
}

#[derive(Clone, Default)]
pub(crate) struct Symbol {
    pub(crate) name: String,
    pub(crate) home: Home,
    /// For a common symbol, its alignment.
    pub(crate) value: u64,
    pub(crate) size: u64,
    pub(crate) binding: elf::SymbolBind,
    pub(crate) kind: elf::SymbolType,
    pub(crate) visibility: elf::SymbolVisibility,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    Undefined,
    Absolute,
    Common,
    Section(usize),
}

/// Memory that an executable asks for, and the sections in it.
pub(crate) struct Segment {
    pub(crate) sections: std::ops::Range<usize>,
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) flags: elf::ProgramFlags,
}

impl File {
    pub(crate) fn new(tables: &Tables, flags: u32) -> File {
        File {
            machine: tables.elf.machine,
            flags,
            is_64: tables.pointer.bits() == 64,
            big_endian: tables.big_endian,
            ..File::default()
        }
    }

    pub(crate) fn is_for(&self, tables: &Tables) -> bool {
        let own = File::new(tables, 0);
        (self.machine, self.is_64, self.big_endian) == (own.machine, own.is_64, own.big_endian)
    }

    /// A section's symbol goes by the section's name.
    pub(crate) fn symbol_name(&self, index: usize) -> &str {
        match (&self.symbols[index], self.symbols[index].home) {
            (symbol, Home::Section(section)) if symbol.kind == elf::STT_SECTION => {
                &self.sections[section].name
            }
            (symbol, _) => &symbol.name,
        }
    }
}

impl Section {
    pub(crate) fn has(&self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    pub(crate) fn is_zeroed(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }
}

/// Whether the section `name` is `kind`, or that with a suffix.
pub(crate) fn is_under(name: &[u8], kind: &str) -> bool {
    name.strip_prefix(kind.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}
