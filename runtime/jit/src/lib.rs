//! Loads an object into the running process.
//!
//! The object gets one mapping, so that all its parts reach each other. Anything else may be
//! anywhere, and is reached through an offset table among its constants. The mapping is only
//! writable while it is filled in. Then its code becomes executable and no longer writable, so no
//! page is ever both.

use std::ops::Range;

use object::elf;
use region::{Allocation, Protection};
use rustc_hash::FxHashMap;
use tdc_mc::elf::relocate::{self, Inputs};
use tdc_mc::elf::{File, Home, MAX_FILE_BYTES, Section, Symbol, is_under};
use tdc_tables::Tables;

const WORD: usize = size_of::<usize>();
/// The parts of a mapping, in order. Each starts on a page of its own.
const PARTS: [Protection; 3] = [Protection::READ_EXECUTE, Protection::READ, Protection::READ_WRITE];

/// An object in memory, where it stays until this is dropped.
pub struct Image {
    _memory: Allocation,
    /// The address of each symbol that other objects may use.
    pub exports: Vec<(String, usize)>,
}

/// Where everything goes, from the start of the mapping.
struct Plan {
    parts: [Range<usize>; 3],
    sections: Vec<Option<usize>>,
    /// For a common symbol its room, and for any that needs one its entry in the offset table.
    commons: FxHashMap<usize, usize>,
    entries: FxHashMap<usize, usize>,
    table: usize,
}

/// `lookup` gives the address of a symbol that the object does not define.
pub fn load(
    tables: &'static Tables,
    object: &[u8],
    lookup: &dyn Fn(&str) -> Option<usize>,
) -> Result<Image, String> {
    let file = File::read(object)?;
    file.sections.iter().try_for_each(check_section)?;
    let plan = Plan::new(tables, &file)?;
    let failed = |why: region::Error| format!("the system refuses memory for the code: {why}");
    let size = plan.parts[2].end.max(1);
    let mut memory = region::alloc(size, Protection::READ_WRITE).map_err(failed)?;
    let start: *mut u8 = memory.as_mut_ptr();
    let base = start.expose_provenance();

    let address = |index: usize| {
        let symbol = &file.symbols[index];
        match symbol.home {
            _ if symbol.kind == elf::STT_GNU_IFUNC => {
                Err(format!("`{}` is an `ifunc`, which only the system's loader runs", symbol.name))
            }
            Home::Section(own) => plan.sections[own]
                .map(|offset| base + offset + symbol.value as usize)
                .ok_or_else(|| format!("`{}` is in a section that is not loaded", symbol.name)),
            Home::Absolute => Ok(symbol.value as usize),
            Home::Common => Ok(base + plan.commons[&index]),
            Home::Undefined => lookup(&symbol.name)
                .or((symbol.binding == elf::STB_WEAK).then_some(0))
                .ok_or_else(|| format!("nothing defines `{}`", symbol.name)),
        }
    };
    // SAFETY: the mapping is new and writable, has so many bytes, and nothing else refers to it.
    plan.fill(tables, &file, unsafe { std::slice::from_raw_parts_mut(start, size) }, &address)?;
    for (part, protection) in plan.parts.iter().zip(PARTS).filter(|own| !own.0.is_empty()) {
        // SAFETY: these pages lie within the mapping, to which no reference is left.
        unsafe { region::protect(start.add(part.start), part.len(), protection) }
            .map_err(failed)?;
    }
    // SAFETY: as above. The code is the first part.
    if !unsafe { clear_cache::clear_cache(start.cast_const(), start.add(plan.parts[0].end)) } {
        return Err("the system cannot clear the instruction cache".to_owned());
    }

    let is_exported = |own: &Symbol| own.binding != elf::STB_LOCAL && own.home != Home::Undefined;
    let mut exports = Vec::new();
    for (index, symbol) in file.symbols.iter().enumerate().filter(|own| is_exported(own.1)) {
        exports.push((symbol.name.clone(), address(index)?));
    }
    Ok(Image { _memory: memory, exports })
}

/// Refuses what only works with the help of the system's loader.
fn check_section(section: &Section) -> Result<(), String> {
    let is = |kinds: &[&str]| kinds.iter().any(|kind| is_under(section.name.as_bytes(), kind));
    let what = if section.has(elf::SHF_TLS) {
        "thread-local variables"
    } else if is(&[".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"]) {
        "constructors or destructors"
    } else if is(&[".gcc_except_table"]) {
        "handlers for exceptions"
    } else {
        return Ok(());
    };
    Err(format!("code that is compiled into the process cannot have {what}"))
}

/// The index of its part, if it is loaded.
fn part_of(section: &Section) -> Option<usize> {
    let is_written =
        section.has(elf::SHF_WRITE) && !is_under(section.name.as_bytes(), ".data.rel.ro");
    match section.has(elf::SHF_EXECINSTR) {
        _ if !section.has(elf::SHF_ALLOC) || section.name == ".eh_frame" => None,
        true => Some(0),
        false => Some(if is_written { 2 } else { 1 }),
    }
}

impl Plan {
    fn new(tables: &Tables, file: &File) -> Result<Plan, String> {
        let page = region::page::size();
        let mut plan = Plan {
            parts: Default::default(),
            sections: vec![None; file.sections.len()],
            commons: FxHashMap::default(),
            entries: FxHashMap::default(),
            table: 0,
        };
        let mut end = 0usize;
        let mut take = |size: u64, alignment: u64| {
            if alignment > page as u64 {
                return Err(format!("nothing can be aligned to more than a page of {page} bytes"));
            }
            let start = end.next_multiple_of(alignment.max(1) as usize);
            if size > MAX_FILE_BYTES.saturating_sub(start as u64) {
                return Err(format!("a module may take at most {MAX_FILE_BYTES} bytes"));
            }
            end = start + size as usize;
            Ok(start)
        };
        for (part, &protection) in PARTS.iter().enumerate() {
            let start = take(0, page as u64)?;
            for (index, own) in file.sections.iter().enumerate() {
                if part_of(own) == Some(part) {
                    plan.sections[index] = Some(take(own.size, own.alignment)?);
                }
            }
            if protection == Protection::READ {
                plan.add_entries(tables, file);
                plan.table = take((plan.entries.len() * WORD) as u64, WORD as u64)?;
            } else if protection == Protection::READ_WRITE {
                for (index, own) in file.symbols.iter().enumerate() {
                    if own.home == Home::Common {
                        plan.commons.insert(index, take(own.size, own.value)?);
                    }
                }
            }
            plan.parts[part] = start..take(0, 1)?;
        }
        Ok(plan)
    }

    fn add_entries(&mut self, tables: &Tables, file: &File) {
        for entry in file.sections.iter().flat_map(|section| &section.relocations) {
            let uses_table =
                tables.relocations.iter().any(|own| own.number == entry.number && own.uses_got);
            if let Some(symbol) = entry.symbol.filter(|_| uses_table) {
                let next = self.entries.len() * WORD;
                self.entries.entry(symbol).or_insert(next);
            }
        }
    }

    /// Copies the sections to `bytes`, and relocates them there.
    fn fill(
        &self,
        tables: &'static Tables,
        file: &File,
        bytes: &mut [u8],
        address: &dyn Fn(usize) -> Result<usize, String>,
    ) -> Result<(), String> {
        let base = bytes.as_ptr().addr();
        for (section, start) in file.sections.iter().zip(&self.sections) {
            let Some(start) = *start else { continue };
            bytes[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
            for entry in &section.relocations {
                let Some(symbol) = entry.symbol else { continue };
                let (target, at) = (address(symbol)?, start + entry.offset as usize);
                let slot = self.entries.get(&symbol).map(|offset| self.table + offset);
                if let Some(slot) = slot {
                    bytes[slot..][..WORD].copy_from_slice(&target.to_ne_bytes());
                }
                let addend = entry.addend.ok_or("the target keeps addends in their places")?;
                let inputs = Inputs {
                    symbol: (target as i64).wrapping_add(addend),
                    place: (base + at) as i64,
                    got: ((base + slot.unwrap_or(0)) as i64).wrapping_add(addend),
                    got_base: (base + self.table) as i64,
                    is_function: file.symbols[symbol].kind == elf::STT_FUNC,
                };
                relocate::apply(tables, entry.number, &mut bytes[at..], inputs)
                    .map_err(|why| format!("for `{}`: {why}", file.symbol_name(symbol)))?;
            }
        }
        Ok(())
    }
}
