//! Gathers input sections into output sections, and gives those their addresses.
//!
//! Within ROM, and among the variables, sections are in the order in which the inputs first have
//! bytes for them. So the first object's first section, such as a table of vectors, is at the ROM's
//! origin.

use std::ops::Range;

use object::elf;

use super::{Linker, Member, Memory, Region};
use crate::elf::{Home, MAX_FILE_BYTES, Section, Segment, is_under};

pub(super) const OFFSET_TABLE: &str = ".got";
const IMAGE: &str = ".data.image";
/// Sections that take in those whose names start with theirs.
const STEMS: [&str; 9] = [
    ".text",
    ".rodata",
    ".data.rel.ro",
    ".data",
    ".bss",
    ".noinit",
    ".preinit_array",
    ".init_array",
    ".fini_array",
];

/// Kinds of output section, in the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Rom,
    Data,
    Zeroed,
    /// Start-up code leaves it as it is.
    Untouched,
}

enum Part {
    Section(Member),
    Common(Member),
    /// The linker's own.
    Space,
}

struct Item<'a> {
    part: Part,
    name: &'a str,
    class: Class,
    flags: elf::SectionFlags,
    size: u64,
    alignment: u64,
    priority: u32,
}

/// The section in ROM that holds the first values of the variables, and the sections of those.
pub(super) type Image = Option<(usize, Range<usize>)>;

impl<'a> Linker<'a> {
    pub(super) fn lay_out(&mut self, memory: &Memory) -> Result<Image, String> {
        let word = u64::from(self.tables.pointer.bytes());
        let mut items = self.items()?;
        let own = |name, class, size| Item {
            part: Part::Space,
            name,
            class,
            flags: elf::SHF_ALLOC,
            size,
            alignment: word,
            priority: 0,
        };
        items.extend([
            own(OFFSET_TABLE, Class::Rom, self.plan_table()),
            own(".data", Class::Data, 0),
            own(".bss", Class::Zeroed, 0),
        ]);
        let mut order = rustc_hash::FxHashMap::default();
        for item in items.iter().filter(|item| item.size > 0).chain(&items) {
            let next = order.len();
            order.entry(item.name).or_insert(next);
        }
        let has_image = memory.ram.is_some() && !memory.loads_in_place;
        items.extend(has_image.then(|| own(IMAGE, Class::Rom, 0)));
        items.sort_by_key(|item| {
            (item.class, order.get(item.name).copied().unwrap_or(usize::MAX), item.priority)
        });
        let mut classes = Vec::new();
        for run in items.chunk_by(|a, b| (a.class, a.name) == (b.class, b.name)) {
            self.gather(run)?;
            classes.push(run[0].class);
        }
        let [rom, data, zeroed, untouched] =
            [Class::Rom, Class::Data, Class::Zeroed, Class::Untouched].map(|class| {
                classes.partition_point(|&other| other < class)
                    ..classes.partition_point(|&other| other <= class)
            });

        let page = u64::from(self.tables.elf.page_size);
        let rom_region =
            memory.rom.unwrap_or(Region::new(if word > 2 { 0x10000 } else { 0 }, None));
        let mut rom_end = self.assign(rom.clone(), rom_region.origin);
        // A segment with other rights needs a page of its own, which a flat image has no use for.
        let following = if memory.is_flat {
            rom_end
        } else {
            rom_end.checked_next_multiple_of(page).unwrap_or(u64::MAX)
        };
        let ram_region = memory.ram.unwrap_or(Region::new(following, None));
        let data_end = self.assign(data.clone(), ram_region.origin);
        let zeroed_end = self.assign(zeroed.clone(), data_end);
        let ram_end = self.assign(untouched.clone(), zeroed_end);
        let start = |sections: &Range<usize>| self.out.sections[sections.start].address;
        let (data_start, zeroed_start) = (start(&data), start(&zeroed));
        let image = has_image.then(|| (rom.end - 1, data.clone()));
        let mut load = data_start;
        if let Some((index, _)) = image {
            self.out.sections[index].size = data_end - data_start;
            (load, rom_end) = (
                self.out.sections[index].address,
                self.assign(index..index + 1, self.out.sections[index].address),
            );
        }
        self.check_room(
            "ROM",
            rom_region,
            if memory.ram.is_some() || !memory.is_flat { 0..rom.end } else { 0..data.end },
        )?;
        self.check_room("RAM", ram_region, data.start..untouched.end)?;
        let ram_top = ram_region.size.map_or(ram_end, |size| ram_region.origin + size);
        if rom_region.origin < ram_top && ram_region.origin < rom_end {
            return Err(format!("ROM is in use up to {rom_end:#x}, and overlaps RAM"));
        }

        let segment = |sections, address, end: u64, flags: elf::ProgramFlags| Segment {
            sections,
            address,
            size: end - address,
            alignment: page,
            flags: elf::ProgramFlags(flags.0 | elf::PF_R.0),
        };
        self.out.segments.push(segment(rom, self.out.sections[0].address, rom_end, elf::PF_X));
        self.out.segments.extend(
            (ram_top > data_start)
                .then(|| segment(data.start..untouched.end, data_start, ram_top, elf::PF_W)),
        );
        self.out.segments.sort_by_key(|own| own.address);
        let bounds = [
            ("__rom_start", rom_region.origin),
            ("__rom_end", rom_end),
            ("__data_load", load),
            ("__data_start", data_start),
            ("__data_end", data_end),
            ("__bss_start", zeroed_start),
            ("__bss_end", zeroed_end),
            ("_end", ram_end),
        ];
        let stack = ram_region.size.map(|_| ("__stack_top", ram_top));
        self.provided.extend(
            bounds.into_iter().chain(stack).map(|(name, address)| (name.to_owned(), address)),
        );
        self.provide_section_bounds();
        Ok(image)
    }

    fn items(&self) -> Result<Vec<Item<'a>>, String> {
        let mut items = Vec::new();
        for (member, section) in self.kept_sections() {
            if section.has(elf::SHF_TLS) {
                return Err(format!(
                    "`{}` has thread-local variables, which need the system's linker",
                    self.inputs[member.0].0
                ));
            }
            let stem = STEMS.into_iter().find(|stem| is_under(section.name.as_bytes(), stem));
            let name = stem.unwrap_or(&section.name);
            let is_list = name.ends_with("_array") && stem.is_some();
            let class = match name {
                ".noinit" => Class::Untouched,
                _ if section.is_zeroed() => Class::Zeroed,
                // In a static program, only the linker writes to these.
                _ if is_list || name == ".data.rel.ro" || !section.has(elf::SHF_WRITE) => {
                    Class::Rom
                }
                _ => Class::Data,
            };
            let priority = section
                .name
                .rsplit('.')
                .next()
                .and_then(|last| last.parse().ok())
                .filter(|_| is_list)
                .unwrap_or(u32::MAX);
            let (flags, size, alignment) = (section.flags, section.size, section.alignment);
            items.push(Item {
                part: Part::Section(member),
                name,
                class,
                flags,
                size,
                alignment,
                priority,
            });
        }
        let commons = || self.all_symbols().filter(|(_, symbol)| symbol.home == Home::Common);
        let mut alignments = rustc_hash::FxHashMap::<_, u64>::default();
        for (member, symbol) in commons() {
            let own = alignments.entry(self.definition(member)).or_insert(1);
            *own = symbol.value.clamp(*own, 1 << 30).next_power_of_two();
        }
        for (member, symbol) in commons().filter(|&(member, _)| self.definition(member) == member) {
            let (part, alignment) = (Part::Common(member), alignments[&member]);
            items.push(Item {
                part,
                name: ".bss",
                class: Class::Zeroed,
                flags: elf::SHF_ALLOC,
                size: symbol.size,
                alignment,
                priority: u32::MAX,
            });
        }
        Ok(items)
    }

    /// Gives an entry in the offset table to each address that needs one, and gives the table's
    /// size.
    fn plan_table(&mut self) -> u64 {
        let word = u64::from(self.tables.pointer.bytes());
        for (member, section) in self.kept_sections() {
            for (entry, index) in
                section.relocations.iter().filter_map(|entry| Some((entry, entry.symbol?)))
            {
                if self
                    .tables
                    .relocations
                    .iter()
                    .any(|own| own.number == entry.number && own.uses_got)
                {
                    let key = (self.definition((member.0, index)), self.addend(section, entry));
                    let next = self.table.len() as u64 * word;
                    self.table.entry(key).or_insert(next);
                }
            }
        }
        self.table.len() as u64 * word
    }

    fn gather(&mut self, items: &[Item]) -> Result<(), String> {
        let (index, class, name) = (self.out.sections.len(), items[0].class, items[0].name);
        let too_large = || format!("`{name}` is too large");
        let rights = if class == Class::Rom {
            elf::SHF_ALLOC.0
        } else {
            elf::SHF_ALLOC.0 | elf::SHF_WRITE.0
        };
        let mut section = Section {
            name: name.to_owned(),
            kind: if class >= Class::Zeroed { elf::SHT_NOBITS } else { elf::SHT_PROGBITS },
            flags: elf::SectionFlags(
                items.iter().fold(rights, |all, item| all | item.flags.0 & elf::SHF_EXECINSTR.0),
            ),
            // Start-up code copies and clears whole words.
            alignment: if class == Class::Rom { 1 } else { self.tables.pointer.bytes().into() },
            ..Section::default()
        };
        let unit = section.alignment;
        for item in items {
            let start =
                section.size.checked_next_multiple_of(item.alignment).ok_or_else(too_large)?;
            section.size = start
                .checked_add(item.size)
                .filter(|&size| size <= if section.is_zeroed() { 1 << 62 } else { MAX_FILE_BYTES })
                .ok_or_else(too_large)?;
            section.alignment = section.alignment.max(item.alignment);
            match item.part {
                Part::Section(member) if !section.is_zeroed() => {
                    section.bytes.resize(start as usize, 0);
                    section
                        .bytes
                        .extend_from_slice(&self.inputs[member.0].1.sections[member.1].bytes);
                    self.sections.insert(member, (index, start))
                }
                Part::Section(member) => self.sections.insert(member, (index, start)),
                Part::Common(member) => self.commons.insert(member, (index, start)),
                Part::Space => None,
            };
        }
        section.size = section.size.next_multiple_of(unit);
        section.bytes.resize(if section.is_zeroed() { 0 } else { section.size as usize }, 0);
        self.out.sections.push(section);
        Ok(())
    }

    /// Places sections one after another, and gives their end.
    fn assign(&mut self, sections: Range<usize>, start: u64) -> u64 {
        self.out.sections[sections].iter_mut().fold(start, |at, section| {
            section.address = at.checked_next_multiple_of(section.alignment).unwrap_or(u64::MAX);
            section.address.saturating_add(section.size)
        })
    }

    fn check_room(&self, name: &str, region: Region, sections: Range<usize>) -> Result<(), String> {
        let space = self.tables.pointer.mask().saturating_add(1).min(u64::MAX - 1);
        let limit = region
            .size
            .map_or(Some(space), |size| region.origin.checked_add(size))
            .filter(|&limit| region.origin <= limit && limit <= space);
        let limit = limit.ok_or_else(|| format!("{name} does not lie within the address space"))?;
        let sections = &self.out.sections[sections];
        let end = |section: &Section| section.address.saturating_add(section.size);
        let stored =
            sections.iter().filter(|own| !own.is_zeroed()).map(end).max().unwrap_or(region.origin)
                - region.origin;
        match sections
            .iter()
            .find(|section| end(section) > limit && section.size > 0)
            .zip(sections.last())
        {
            Some((first, last)) => Err(format!(
                "{name} is full: `{}` does not fit, and {} more bytes are needed",
                first.name,
                end(last) - limit
            )),
            None if stored > MAX_FILE_BYTES => {
                Err(format!("{name} would take more than {MAX_FILE_BYTES} bytes of the file"))
            }
            None => Ok(()),
        }
    }

    fn provide_section_bounds(&mut self) {
        let bounds = |name: &str| {
            self.out
                .sections
                .iter()
                .find(|own| own.name == name)
                .map_or([0; 2], |own| [own.address, own.address + own.size])
        };
        let mut all = vec![("_GLOBAL_OFFSET_TABLE_".to_owned(), bounds(OFFSET_TABLE)[0])];
        for stem in
            STEMS.into_iter().filter(|stem| ![".data.rel.ro", ".data", ".bss"].contains(stem))
        {
            all.extend(
                ["start", "end"]
                    .map(|side| format!("__{}_{side}", &stem[1..]))
                    .into_iter()
                    .zip(bounds(stem)),
            );
        }
        for section in
            self.out.sections.iter().filter(|own| {
                own.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            })
        {
            all.extend(
                ["start", "stop"]
                    .map(|side| format!("__{side}_{}", section.name))
                    .into_iter()
                    .zip([section.address, section.address + section.size]),
            );
        }
        self.provided.append(&mut all);
    }

    /// Moves the first values of the variables to their place in ROM.
    pub(super) fn load_from_rom(&mut self, image: Image) {
        let Some((index, data)) = image else { return };
        let (start, mut bytes) = (self.out.sections[data.start].address, Vec::new());
        for section in &mut self.out.sections[data] {
            bytes.resize((section.address - start) as usize, 0);
            bytes.append(&mut section.bytes);
            section.kind = elf::SHT_NOBITS;
        }
        self.out.sections[index].bytes = bytes;
    }
}
