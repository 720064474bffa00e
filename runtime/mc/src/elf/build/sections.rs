//! Which section the builder is in, and the headers that go with names and flags.
//!
//! A subsection is built as a section of its own, and is joined to its parent before layout.

use object::elf;

use super::{Builder, Definition, Flexible, Position, Section, SymbolId, unescaped};
use crate::elf::{Section as Header, is_under};

/// What tells apart sections with one name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub(crate) group: Option<SymbolId>,
    /// The linker keeps it with, and in the order of, this symbol's section. If there is no such
    /// symbol, it is that section's name.
    pub(crate) follows: Option<SymbolId>,
    pub(crate) unique: Option<u32>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    Whole { name: String, identity: Identity, followed: Option<usize>, is_retained: bool },
    Subsection(usize, i64),
}

impl Builder {
    /// Goes on in a section. Its header counts only the first time, which the result says this is.
    pub(crate) fn switch(&mut self, header: Header) -> bool {
        self.switch_to(header, Identity::default())
    }

    pub(crate) fn switch_to(&mut self, header: Header, identity: Identity) -> bool {
        // Other assemblers put `.text` before `.data`. Any other section may be first, since a linker
        // starts the image with it.
        if self.sections.is_empty() && header.name == ".data" {
            self.switch(Header::usual(".text"));
        }
        // All symbols of one section lead to the same follower.
        let place = identity.follows.and_then(|id| self.position_of(id));
        let followed = place.map(|at| self.sections[at.section].part_of.0);
        let key = Key::Whole {
            name: header.name.clone(),
            identity: Identity {
                follows: identity.follows.filter(|_| followed.is_none()),
                ..identity
            },
            followed,
            is_retained: header.has(elf::SHF_GNU_RETAIN),
        };
        self.enter(key, header, identity, (self.sections.len(), 0))
    }

    pub(crate) fn switch_subsection(&mut self, number: i64) {
        let parent = self.section().part_of.0;
        if number == 0 {
            self.current = Some(parent);
            return;
        }
        let (own, identity) = self.identity(parent);
        let header = Header {
            name: own.name.clone(),
            kind: own.kind,
            flags: own.flags,
            ..Header::default()
        };
        self.enter(Key::Subsection(parent, number), header, identity, (parent, number));
    }

    fn enter(
        &mut self,
        key: Key,
        header: Header,
        identity: Identity,
        part_of: (usize, i64),
    ) -> bool {
        let next = self.sections.len();
        let index = *self.section_ids.entry(key).or_insert(next);
        if index == next {
            self.sections.push(Section {
                header: Header { alignment: 1, ..header },
                identity,
                part_of,
                pieces: Vec::new(),
                pending: Vec::new(),
                mapping: "",
                ends_in_data: false,
            });
        }
        self.current = Some(index);
        index == next
    }

    pub(crate) fn identity(&self, section: usize) -> (&Header, Identity) {
        let own = &self.sections[self.sections[section].part_of.0];
        (&own.header, own.identity)
    }

    /// The section that `section` must follow, if it asks for one.
    pub(super) fn followed(&self, section: usize) -> Result<Option<usize>, String> {
        let identity = self.sections[section].identity;
        let Some(id) = identity.follows else { return Ok(None) };
        let name = &self.symbols[id].name;
        let is_named =
            |own: &Section| own.header.name == *name && own.identity.group == identity.group;
        let found = self.position_of(id).map(|at| at.section);
        match found.or_else(|| self.sections.iter().position(is_named)) {
            None => Err(format!("a section follows `{name}`, which is not defined")),
            found => Ok(found),
        }
    }

    /// Makes one section of each and its subsections, in the order of their numbers.
    pub(super) fn join_subsections(&mut self) {
        if self.sections.iter().all(|own| own.part_of.1 == 0) {
            return;
        }
        let mut parts: Vec<_> =
            std::mem::take(&mut self.sections).into_iter().enumerate().collect();
        parts.sort_by_key(|(_, part)| part.part_of);
        let mut starts = vec![Position { section: 0, pieces: 0, offset: 0 }; parts.len()];
        for (old, mut part) in parts {
            let section = self.sections.len();
            let Some(whole) =
                self.sections.last_mut().filter(|own| own.part_of.0 == part.part_of.0)
            else {
                starts[old].section = section;
                self.sections.push(part);
                continue;
            };
            starts[old] = Position {
                section: section - 1,
                pieces: whole.pieces.len(),
                offset: whole.header.size,
            };
            for piece in &mut part.pieces {
                piece.offset += whole.header.size;
            }
            whole.pieces.append(&mut part.pieces);
            whole.pending.append(&mut part.pending);
            whole.header.bytes.append(&mut part.header.bytes);
            whole.header.size += part.header.size;
            whole.header.alignment = whole.header.alignment.max(part.header.alignment);
        }

        let relocate = |at: &mut Position| {
            let start = starts[at.section];
            *at = Position {
                section: start.section,
                pieces: start.pieces + at.pieces,
                offset: start.offset + at.offset,
            };
        };
        for symbol in self.symbols.values_mut() {
            if let Definition::At(at, _) = &mut symbol.definition {
                relocate(at);
            }
        }
        for (index, section) in self.sections.iter_mut().enumerate() {
            section.part_of = (index, 0);
            section.pending.iter_mut().for_each(|pending| relocate(&mut pending.at));
            for piece in &mut section.pieces {
                if let Flexible::Instruction { origin, .. } = &mut piece.kind {
                    relocate(origin);
                }
            }
        }
        self.section_ids.retain(|key, _| matches!(key, Key::Whole { .. }));
        self.section_ids.values_mut().for_each(|index| *index = starts[*index].section);
        self.current = None;
    }
}

impl Header {
    /// The header that goes with a name, unless the source says otherwise.
    pub(crate) fn usual(name: &str) -> Header {
        let [alloc, write, execute, tls] =
            [elf::SHF_ALLOC, elf::SHF_WRITE, elf::SHF_EXECINSTR, elf::SHF_TLS].map(|flag| flag.0);
        let kinds = [
            (&[".text", ".init", ".fini"][..], elf::SHT_PROGBITS, alloc | execute),
            (&[".rodata", ".eh_frame"], elf::SHT_PROGBITS, alloc),
            (&[".data", ".sdata", ".persistent"], elf::SHT_PROGBITS, alloc | write),
            (&[".bss", ".sbss", ".noinit"], elf::SHT_NOBITS, alloc | write),
            (&[".tdata"], elf::SHT_PROGBITS, alloc | write | tls),
            (&[".tbss"], elf::SHT_NOBITS, alloc | write | tls),
            (&[".init_array"], elf::SHT_INIT_ARRAY, alloc | write),
            (&[".fini_array"], elf::SHT_FINI_ARRAY, alloc | write),
            (&[".preinit_array"], elf::SHT_PREINIT_ARRAY, alloc | write),
            (&[".note.GNU-stack"], elf::SHT_PROGBITS, 0),
            (&[".note"], elf::SHT_NOTE, 0),
        ];
        let known =
            kinds.iter().find(|kind| kind.0.iter().any(|stem| is_under(name.as_bytes(), stem)));
        let (kind, flags) = known.map_or((elf::SHT_PROGBITS, 0), |known| (known.1, known.2));
        Header { name: name.to_owned(), kind, flags: elf::SectionFlags(flags), ..Header::default() }
    }

    /// The same with the letters and the type of a `.section` directive.
    pub(crate) fn stated(name: &str, letters: &str, kind: Option<&str>) -> Result<Header, String> {
        let mut header = Header::usual(&unescaped(name));
        for letter in letters.chars() {
            header.flags.0 |= match letter {
                'a' => elf::SHF_ALLOC.0,
                'w' => elf::SHF_WRITE.0,
                'x' => elf::SHF_EXECINSTR.0,
                'M' => elf::SHF_MERGE.0,
                'S' => elf::SHF_STRINGS.0,
                'T' => elf::SHF_TLS.0,
                'R' => elf::SHF_GNU_RETAIN.0,
                'e' => elf::SHF_EXCLUDE.0,
                'o' => elf::SHF_LINK_ORDER.0,
                'G' | '?' => 0,
                _ => {
                    let known = "a, w, x, M, S, T, R, e, o, G and ?";
                    return Err(format!("`{letter}` is not a section flag; they are {known}"));
                }
            };
        }
        let numbered = |text: &str| u32::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        header.kind = match kind {
            None => header.kind,
            Some("progbits") => elf::SHT_PROGBITS,
            Some("nobits") => elf::SHT_NOBITS,
            Some("note") => elf::SHT_NOTE,
            Some("init_array") => elf::SHT_INIT_ARRAY,
            Some("fini_array") => elf::SHT_FINI_ARRAY,
            Some("preinit_array") => elf::SHT_PREINIT_ARRAY,
            Some(other) if let Some(number) = numbered(other) => elf::SectionType(number),
            Some(other) => return Err(format!("`{other}` is not a type of section")),
        };
        Ok(header)
    }
}
