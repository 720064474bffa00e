//! A static linker for firmware.
//!
//! Code and constants go to ROM, and variables to RAM. With a RAM region, the first values of the
//! variables are the last thing in ROM, and start-up code must copy them.

mod layout;
mod symbols;

use object::elf;
use rustc_hash::FxHashMap;
use tdc_tables::Tables;

use crate::elf::relocate::{Half, Inputs, apply, matching, stored_addend};
use crate::elf::{Entry, File, Section};

/// A range of addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    pub origin: u64,
    /// `None` if it reaches to the end of the address space.
    pub size: Option<u64>,
}

impl Region {
    pub fn new(origin: u64, size: Option<u64>) -> Region {
        Region { origin, size }
    }
}

/// Where a program goes, and how it is written. Start from `Memory::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Memory {
    /// The symbol at which it starts. By default that is `_start`, which a flat image need not
    /// have.
    pub entry: Option<String>,
    /// By default it starts at 0x10000, or at 0 if addresses have 16 bits.
    pub rom: Option<Region>,
    /// By default variables follow the code and are loaded in place, so that nothing copies them.
    pub ram: Option<Region>,
    /// Write the bytes of the ROM, and not an ELF executable.
    pub is_flat: bool,
    /// The loader puts the variables in RAM itself, so ROM holds no image of them.
    #[doc(hidden)]
    pub loads_in_place: bool,
}

/// An object's index, and the index of a section or symbol in it.
type Member = (usize, usize);

struct Linker<'a> {
    tables: &'static Tables,
    inputs: &'a [(&'a str, File)],
    /// The object whose copy of each COMDAT group is kept.
    groups: FxHashMap<&'a str, usize>,
    /// The definition that each global name means.
    globals: FxHashMap<&'a str, Member>,
    /// Symbols that the linker defines, unless an object does.
    provided: Vec<(String, u64)>,
    /// The output section of each input section or common symbol, and its offset there.
    sections: FxHashMap<Member, (usize, u64)>,
    commons: FxHashMap<Member, (usize, u64)>,
    /// The entry in the offset table of each symbol and addend.
    table: FxHashMap<(Member, i64), u64>,
    out: File,
}

/// Reads relocatable ELF files, each with a name for messages.
pub fn read<'a>(objects: &[(&'a str, &[u8])]) -> Result<Vec<(&'a str, File)>, String> {
    let read = |&(name, bytes): &(&'a str, &[u8])| match File::read(bytes) {
        Ok(file) if file.entry.is_none() => Ok((name, file)),
        Ok(_) => Err(format!("`{name}` is not a relocatable object")),
        Err(why) => Err(format!("in `{name}`: {why}")),
    };
    objects.iter().map(read).collect()
}

/// Links them into an executable or a flat image.
pub fn link(
    tables: &'static Tables,
    inputs: &[(&str, File)],
    memory: &Memory,
) -> Result<Vec<u8>, String> {
    let (name, first) = inputs.first().ok_or("there is nothing to link")?;
    if let Some((other, _)) = inputs.iter().find(|input| !input.1.is_for(tables)) {
        return Err(format!("`{other}` is for another machine than `{name}`"));
    }
    let mut linker = Linker {
        tables,
        inputs,
        groups: FxHashMap::default(),
        globals: FxHashMap::default(),
        provided: Vec::new(),
        sections: FxHashMap::default(),
        commons: FxHashMap::default(),
        table: FxHashMap::default(),
        out: File::new(tables, first.flags),
    };
    linker.run(memory)
}

impl<'a> Linker<'a> {
    fn run(&mut self, memory: &Memory) -> Result<Vec<u8>, String> {
        self.choose_definitions()?;
        let image = self.lay_out(memory)?;
        self.report_undefined()?;
        for (member, section) in self.kept_sections() {
            for (index, entry) in section.relocations.iter().enumerate() {
                self.relocate(member, index).map_err(|why| {
                    let symbol = entry
                        .symbol
                        .map_or("an address", |index| self.inputs[member.0].1.symbol_name(index));
                    format!("{}: for `{symbol}`: {why}", self.place(member, entry))
                })?;
            }
        }
        let entry = match (memory.entry.as_deref(), memory.is_flat) {
            (None, true) => 0,
            (name, _) => self.named(name.unwrap_or("_start")).ok_or_else(|| {
                format!("the entry point `{}` is not defined", name.unwrap_or("_start"))
            })?,
        };
        self.out.entry = Some(entry);
        self.list_symbols();
        self.load_from_rom(image);
        if memory.is_flat {
            Ok(self.flat_image())
        } else {
            self.out.write(self.tables.elf.has_addends)
        }
    }

    /// Firmware has no use for debug information, notes or unwind tables.
    fn is_kept(&self, object: usize, section: &Section) -> bool {
        let kinds = [
            elf::SHT_PROGBITS,
            elf::SHT_NOBITS,
            elf::SHT_INIT_ARRAY,
            elf::SHT_FINI_ARRAY,
            elf::SHT_PREINIT_ARRAY,
        ];
        let is_chosen = |signature| {
            self.groups.get(self.inputs[object].1.symbol_name(signature)) == Some(&object)
        };
        section.has(elf::SHF_ALLOC)
            && kinds.contains(&section.kind)
            && ![".eh_frame", ".gcc_except_table"]
                .into_iter()
                .chain(self.tables.elf.unwind_index.map(|index| index.table_section))
                .any(|name| crate::elf::is_under(section.name.as_bytes(), name))
            && section.group.is_none_or(is_chosen)
    }

    fn kept_sections(&self) -> Vec<(Member, &'a Section)> {
        let all = self.inputs.iter().enumerate().flat_map(|(object, input)| {
            input.1.sections.iter().enumerate().map(move |(index, own)| ((object, index), own))
        });
        all.filter(|(member, section)| self.is_kept(member.0, section)).collect()
    }

    fn place(&self, (object, section): Member, entry: &Entry) -> String {
        let (name, file) = &self.inputs[object];
        format!("{name}({}+{:#x})", file.sections[section].name, entry.offset)
    }

    fn addend(&self, section: &Section, entry: &Entry) -> i64 {
        let stored = || {
            stored_addend(self.tables, entry.number, section.bytes.get(entry.offset as usize..)?)
        };
        entry.addend.or_else(stored).unwrap_or(0)
    }

    /// The whole addend of a relocation. Where addends are kept in places, one that fills in the high
    /// half of an address may have room for only that half of its addend. The rest is then with the
    /// next relocation for the low half of the same symbol.
    fn whole_addend(&self, section: &Section, index: usize) -> Result<i64, String> {
        let entry = &section.relocations[index];
        let half = |entry: &Entry| {
            let place = section.bytes.get(entry.offset as usize..)?;
            Some(Half::of(self.tables, matching(self.tables, entry.number, place).next()?))
        };
        let own = self.addend(section, entry);
        let Some(Half::High { stores_high }) = half(entry).filter(|_| entry.addend.is_none())
        else {
            return Ok(own);
        };
        let is_partner =
            |other: &&Entry| other.symbol == entry.symbol && half(other) == Some(Half::Low);
        let low = section.relocations[index..].iter().find(is_partner);
        match low.map(|low| self.addend(section, low)) {
        Some(low) if stores_high => Ok(own.wrapping_add(low)),
        Some(low) if low == own => Ok(own),
        Some(_) => Err("this holds only the high half of its addend; give the relocation an `Addend` with a shift".to_owned()),
        None => Err("no relocation for the low half follows this one".to_owned()),
    }
    }

    fn relocate(&mut self, member: Member, index: usize) -> Result<(), String> {
        let (tables, section) = (self.tables, &self.inputs[member.0].1.sections[member.1]);
        let entry = &section.relocations[index];
        // On every machine, 0 is the relocation that does nothing.
        if entry.number == 0 {
            return Ok(());
        }
        let addend = self.whole_addend(section, index)?;
        let definition = entry.symbol.map(|index| self.definition((member.0, index)));
        if definition.is_some_and(|own| self.symbol(own).kind == elf::STT_GNU_IFUNC) {
            return Err("an indirect function needs the system's linker".to_owned());
        }
        let address = definition.map_or(Some(0), |definition| self.address(definition));
        let (output, start) = self.sections[&member];
        let mut inputs = Inputs {
            symbol: (address.unwrap_or(0) as i64).wrapping_add(addend),
            place: (self.out.sections[output].address + start).wrapping_add(entry.offset) as i64,
            is_function: definition.is_some_and(|own| self.symbol(own).kind == elf::STT_FUNC)
                && address.is_some(),
            ..Inputs::default()
        };
        if let Some(table) =
            self.out.sections.iter_mut().find(|own| own.name == layout::OFFSET_TABLE)
        {
            inputs.got_base = table.address as i64;
            if let Some(&offset) = definition.and_then(|own| self.table.get(&(own, addend))) {
                let word = tables.bytes(inputs.symbol as u128, tables.pointer.bytes() as usize);
                table.bytes[offset as usize..]
                    .iter_mut()
                    .zip(word)
                    .for_each(|(old, new)| *old = new);
                inputs.got = (table.address + offset) as i64;
            }
        }
        let bytes = self.out.sections[output]
            .bytes
            .get_mut(start as usize..start as usize + section.bytes.len());
        let place = bytes
            .and_then(|bytes| bytes.get_mut(entry.offset as usize..))
            .ok_or("the relocation is outside its section")?;
        apply(tables, entry.number, place, inputs).or_else(|why| {
            // A call to a weak function that is absent never runs, and 0 may be out of its reach.
            let is_call = |one: &tdc_tables::Relocation| {
                one.number == entry.number
                    && one.suffix.is_none()
                    && one.is_relative
                    && !one.uses_got
            };
            let is_idle = address.is_none() && tables.relocations.iter().any(is_call);
            if is_idle {
                apply(tables, entry.number, place, Inputs { symbol: inputs.place, ..inputs })
            } else {
                Err(why)
            }
        })
    }

    fn flat_image(&self) -> Vec<u8> {
        let origin = self.provided.first().map_or(0, |rom_start| rom_start.1);
        let mut image = Vec::new();
        for section in self.out.sections.iter().filter(|section| !section.bytes.is_empty()) {
            image.resize((section.address - origin) as usize, 0);
            image.extend_from_slice(&section.bytes);
        }
        image
    }
}
