//! Writes an object file or an executable. Every part is reserved first, and then written in that
//! order.

use object::write::elf::{
    FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer,
};
use object::{Endianness, elf};

use super::{File, Home, Section};

impl File {
    pub(crate) fn write(&self, has_addends: bool) -> Result<Vec<u8>, String> {
        self.try_write(has_addends).map_err(|why| format!("cannot make an ELF file: {why}"))
    }

    fn try_write(&self, has_addends: bool) -> object::write::Result<Vec<u8>> {
        let prefix = if has_addends { ".rela" } else { ".rel" };
        let relocation_names: Vec<_> =
            self.sections.iter().map(|section| format!("{prefix}{}", section.name)).collect();
        let groups = self.groups();
        let mut order: Vec<usize> = (0..self.symbols.len()).collect();
        order.sort_by_key(|&index| self.symbols[index].binding != elf::STB_LOCAL);

        let mut bytes = Vec::new();
        let mut out = Writer::new(
            if self.big_endian { Endianness::Big } else { Endianness::Little },
            self.is_64,
            &mut bytes,
        );
        out.reserve_file_header();
        out.reserve_program_headers(self.segments.len() as u32);
        out.reserve_null_section_index();
        let mut header = |name| (out.add_section_name(name), out.reserve_section_index());
        let group_names: Vec<_> = groups.iter().map(|_| header(b".group").0).collect();
        let headers: Vec<_> = (self.sections.iter().zip(&relocation_names))
            .map(|(section, name)| {
                (
                    header(section.name.as_bytes()),
                    (!section.relocations.is_empty()).then(|| header(name.as_bytes())),
                )
            })
            .collect();
        let members = |sections: &[usize]| -> Vec<SectionIndex> {
            sections
                .iter()
                .flat_map(|&index| [Some(headers[index].0), headers[index].1])
                .flatten()
                .map(|header| header.1)
                .collect()
        };
        let group_offsets: Vec<_> =
            groups.iter().map(|group| out.reserve_comdat(members(&group.1).len())).collect();
        let offsets = self.reserve_contents(&mut out);

        let home = |index: usize| {
            if let Home::Section(section) = self.symbols[index].home {
                Some(headers[section].0.1)
            } else {
                None
            }
        };
        let (mut indices, mut names) = (vec![SymbolIndex(0); order.len()], Vec::new());
        out.reserve_null_symbol_index();
        for &index in &order {
            let name = &self.symbols[index].name;
            indices[index] = out.reserve_symbol_index(home(index));
            names.push((!name.is_empty()).then(|| out.add_string(name.as_bytes())));
        }
        let symbol_table = out.reserve_symtab_section_index();
        out.reserve_symtab();
        if out.symtab_shndx_needed() {
            out.reserve_symtab_shndx_section_index();
        }
        out.reserve_symtab_shndx();
        out.reserve_strtab_section_index();
        out.reserve_strtab()?;
        let relocated = |section: &Section| {
            (!section.relocations.is_empty())
                .then(|| out.reserve_relocations(section.relocations.len(), has_addends))
        };
        let relocation_offsets: Vec<_> = self.sections.iter().map(relocated).collect();
        out.reserve_shstrtab_section_index();
        out.reserve_shstrtab()?;
        out.reserve_section_headers();

        self.write_headers(&mut out, &offsets)?;
        for group in &groups {
            out.write_comdat_header();
            members(&group.1).into_iter().for_each(|member| out.write_comdat_entry(member));
        }
        for (section, &offset) in self.sections.iter().zip(&offsets) {
            out.pad_until(offset);
            out.write(&section.bytes);
        }
        out.write_null_symbol();
        for (&index, name) in order.iter().zip(names) {
            let symbol = &self.symbols[index];
            out.write_symbol(&Sym {
                section: home(index).map(|section| section.0),
                st_name: out.string_offset(name),
                st_info: elf::SymbolInfo::new(symbol.binding, symbol.kind),
                st_other: elf::SymbolOther(0).with_visibility(symbol.visibility),
                st_shndx: match symbol.home {
                    Home::Absolute => elf::SHN_ABS,
                    Home::Common => elf::SHN_COMMON,
                    _ => elf::SHN_UNDEF,
                },
                st_value: symbol.value,
                st_size: symbol.size,
            });
        }
        out.write_symtab_shndx();
        out.write_strtab();
        for section in self.sections.iter().filter(|section| !section.relocations.is_empty()) {
            out.write_align_relocation();
            for entry in &section.relocations {
                let r_sym = entry.symbol.map_or(0, |symbol| indices[symbol].0);
                let r_type = elf::RelocationType(entry.number);
                let r_addend = entry.addend.unwrap_or(0);
                out.write_relocation(
                    has_addends,
                    &Rel { r_offset: entry.offset, r_sym, r_type, r_addend },
                );
            }
        }
        out.write_shstrtab();

        out.write_null_section_header();
        for ((group, name), offset) in groups.iter().zip(group_names).zip(group_offsets) {
            out.write_comdat_section_header(
                name,
                symbol_table,
                indices[group.0],
                offset,
                members(&group.1).len(),
            );
        }
        let places: rustc_hash::FxHashMap<_, _> = self
            .sections
            .iter()
            .zip(&headers)
            .map(|(section, header)| ((&*section.name, section.group), header.0.1))
            .collect();
        for (index, (section, (own, relocations))) in self.sections.iter().zip(headers).enumerate()
        {
            let followed =
                section.follows.as_ref().and_then(|name| places.get(&(&**name, section.group)));
            let grouped = if section.group.is_some() { elf::SHF_GROUP.0 } else { 0 };
            out.write_section_header(&SectionHeader {
                sh_name: out.section_name_offset(Some(own.0)),
                sh_type: section.kind,
                sh_flags: elf::SectionFlags(section.flags.0 | grouped),
                sh_addr: section.address,
                sh_offset: offsets[index],
                sh_size: section.size,
                sh_link: followed.map_or(0, |index| index.0),
                sh_info: 0,
                sh_addralign: section.alignment,
                sh_entsize: section.entry_size,
            });
            if let Some(((name, _), offset)) = relocations.zip(relocation_offsets[index]) {
                out.write_relocation_section_header(
                    name,
                    own.1,
                    symbol_table,
                    offset,
                    section.relocations.len(),
                    has_addends,
                );
            }
        }
        let locals = self.symbols.iter().filter(|symbol| symbol.binding == elf::STB_LOCAL).count();
        out.write_symtab_section_header(1 + locals as u32);
        out.write_symtab_shndx_section_header();
        out.write_strtab_section_header();
        out.write_shstrtab_section_header();
        Ok(bytes)
    }

    /// The signature and the sections of each COMDAT group.
    fn groups(&self) -> Vec<(usize, Vec<usize>)> {
        let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (index, section) in self.sections.iter().enumerate() {
            section
                .group
                .into_iter()
                .for_each(|signature| groups.entry(signature).or_default().push(index));
        }
        groups.into_iter().collect()
    }

    /// The offset of each section. In a segment it follows the address, so that it can be mapped.
    fn reserve_contents(&self, out: &mut Writer) -> Vec<u64> {
        let mut offsets: Vec<u64> = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            let segment = self.segments.iter().find(|segment| segment.sections.contains(&index));
            let start = match segment {
                None => out.reserved_len().next_multiple_of(section.alignment.min(4096)),
                Some(own) if index == own.sections.start => {
                    out.reserved_len()
                        + (section.address.wrapping_sub(out.reserved_len()) & (own.alignment - 1))
                }
                Some(_) if section.is_zeroed() => out.reserved_len(),
                Some(_) => offsets[index - 1] + section.address - self.sections[index - 1].address,
            };
            out.reserve_until(start + section.bytes.len() as u64);
            offsets.push(start);
        }
        offsets
    }

    fn write_headers(&self, out: &mut Writer, offsets: &[u64]) -> object::write::Result<()> {
        out.write_file_header(&FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: if self.entry.is_some() { elf::ET_EXEC } else { elf::ET_REL },
            e_machine: elf::Machine(self.machine),
            e_entry: self.entry.unwrap_or(0),
            e_flags: elf::FileFlags(self.flags),
        })?;
        out.write_align_program_headers();
        for segment in &self.segments {
            let stored = self.sections[segment.sections.clone()]
                .iter()
                .rfind(|section| !section.is_zeroed());
            out.write_program_header(&ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: segment.flags,
                p_offset: offsets[segment.sections.start],
                p_vaddr: segment.address,
                p_paddr: segment.address,
                p_filesz: stored.map_or(0, |last| last.address + last.size - segment.address),
                p_memsz: segment.size,
                p_align: segment.alignment,
            });
        }
        Ok(())
    }
}
