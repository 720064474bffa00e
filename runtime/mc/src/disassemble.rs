//! The disassembler: lists code with its addresses, bytes, symbols and relocations.
//!
//! Mapping symbols, and failing those the marks on functions, say which instruction set a run of
//! bytes is in. Whatever does not decode is listed as data.

use object::elf;
use tdc_tables::{CodeMode, Immediate, Kind, OperandKind, OperandSpec, Request, Tables};

use crate::code::{Arg, Decoded, Reader, Relocated, print};
use crate::elf::relocate::stored_addend;
use crate::elf::{Entry, File, Home, Section};
use crate::{code, put};

/// The width of the column of bytes.
const BYTES_WIDTH: usize = 24;

/// A file with `bytes` as its only code, at `address`.
pub fn raw(bytes: &[u8], address: u64) -> File {
    let section =
        Section { flags: elf::SHF_EXECINSTR, address, bytes: bytes.to_vec(), ..Section::default() };
    File { sections: vec![section], ..File::default() }
}

/// Lists the code sections of `file`.
pub fn disassemble(
    tables: &'static Tables,
    file: &File,
    request: Request,
) -> Result<String, String> {
    let (_, features) = tables.choose_for_reading(request)?;
    let mut marks = marks(tables, file);
    marks.sort_by_key(|mark| (mark.section, mark.address));
    let mut labels: Vec<_> = marks.iter().filter(|mark| !mark.label.is_empty()).collect();
    labels.sort_by_key(|mark| (mark.space(file), mark.address));
    let mut lister =
        Lister { tables, file, labels, out: String::new(), section: 0, entries: Vec::new() };
    for index in (0..file.sections.len()).filter(|&index| {
        file.sections[index].has(elf::SHF_EXECINSTR) && !file.sections[index].bytes.is_empty()
    }) {
        let own = &marks[marks.partition_point(|mark| mark.section < index)
            ..marks.partition_point(|mark| mark.section <= index)];
        lister.list_section(index, own, features);
    }
    Ok(lister.out)
}

/// A symbol's place, with its name if that is to be shown, and what starts there if it says.
struct Mark<'a> {
    section: usize,
    address: u64,
    label: &'a str,
    content: Option<Content>,
}

#[derive(Clone, Copy)]
enum Content {
    Code(&'static CodeMode),
    Data,
}

impl Mark<'_> {
    /// In an object file, each section has addresses of its own.
    fn space(&self, file: &File) -> usize {
        if file.entry.is_some() { 0 } else { self.section }
    }
}

fn marks<'a>(tables: &'static Tables, file: &'a File) -> Vec<Mark<'a>> {
    let has_marked_mode = tables.elf.marks_functions();
    let mark = |symbol: &'a crate::elf::Symbol| {
        let Home::Section(section) = symbol.home else { return None };
        let is = |mapping: &str| {
            !mapping.is_empty() && crate::elf::is_under(symbol.name.as_bytes(), mapping)
        };
        let mapped = tables
            .elf
            .modes
            .iter()
            .find(|mode| is(mode.symbol))
            .map(Content::Code)
            .or(is(tables.elf.data_symbol).then_some(Content::Data));
        let mut mark = Mark {
            section,
            address: symbol.value,
            label: if mapped.is_some() { "" } else { &symbol.name },
            content: mapped,
        };
        if has_marked_mode && symbol.kind == elf::STT_FUNC {
            mark.content = tables
                .elf
                .modes
                .iter()
                .find(|mode| mode.marks_functions == (symbol.value & 1 == 1))
                .map(Content::Code);
            mark.address &= !1;
        }
        Some(mark)
    };
    file.symbols.iter().filter_map(mark).collect()
}

struct Lister<'a> {
    tables: &'static Tables,
    file: &'a File,
    labels: Vec<&'a Mark<'a>>,
    out: String,
    section: usize,
    /// The section's relocations, by offset.
    entries: Vec<Entry>,
}

impl Lister<'_> {
    fn list_section(&mut self, index: usize, mut marks: &[Mark], usual: u64) {
        let (tables, section) = (self.tables, &self.file.sections[index]);
        (self.section, self.entries) = (index, section.relocations.clone());
        self.entries.sort_by_key(|entry| entry.offset);
        if !section.name.is_empty() {
            put!(
                self.out,
                "{}Section {}:\n",
                if self.out.is_empty() { "" } else { "\n" },
                section.name.escape_debug()
            );
        }
        let offset_of = |mark: &Mark| {
            mark.address.saturating_sub(section.address).min(section.bytes.len() as u64) as usize
        };
        let (mut at, mut features, mut reader) = (0, usual, Some(Reader::new(tables, usual)));
        while at < section.bytes.len() {
            while let Some(mark) = marks
                .split_first()
                .filter(|(mark, _)| offset_of(mark) <= at)
                .and_then(|_| marks.split_off_first())
            {
                match mark.content {
                    Some(Content::Code(mode))
                        if reader.is_none() || !mode.requires.holds(features) =>
                    {
                        features = tables.make_hold(usual, mode.requires);
                        reader = Some(Reader::new(tables, features));
                    }
                    Some(Content::Data) => reader = None,
                    _ => {}
                }
                if !mark.label.is_empty() {
                    put!(self.out, "\n{:08x} <{}>:\n", mark.address, mark.label.escape_debug());
                }
            }
            let end = marks.first().map_or(section.bytes.len(), offset_of);
            let unit = code::mode(tables, features)
                .filter(|_| reader.is_some())
                .map_or(tables.pointer.bytes().min(4) as usize, |mode| mode.padding.len());
            while at < end {
                at += self.line(reader.as_mut(), at, end, unit);
            }
        }
    }

    /// Lists one instruction, or else up to `unit` bytes of data, and gives its size.
    fn line(&mut self, reader: Option<&mut Reader>, at: usize, end: usize, unit: usize) -> usize {
        let (tables, section) = (self.tables, &self.file.sections[self.section]);
        let (bytes, address) = (&section.bytes[at..end], section.address.wrapping_add(at as u64));
        let first = self.entries.partition_point(|entry| entry.offset < at as u64);
        let within = |size: usize| {
            self.entries[first..].iter().take_while(move |entry| entry.offset < (at + size) as u64)
        };
        let decoded = reader.and_then(|reader| {
            let relocated = |entry: &Entry| Relocated {
                offset: entry.offset as usize - at,
                number: entry.number,
            };
            reader.next(
                bytes,
                address as i64,
                &within(32).take(8).map(relocated).collect::<Vec<_>>(),
            )
        });
        let size = decoded.as_ref().map_or(
            if bytes.len() >= unit && unit.is_power_of_two() { unit } else { 1 },
            |decoded| decoded.size,
        );
        let mut out = std::mem::take(&mut self.out);
        put!(out, "{address:8x}:  ");
        for byte in &bytes[..size] {
            out.extend(
                [byte >> 4, byte & 15]
                    .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])),
            );
            out.push(' ');
        }
        out.extend(std::iter::repeat_n(' ', BYTES_WIDTH.saturating_sub(3 * size)));
        out.push('\t');
        match &decoded {
            Some(decoded) => self.instruction(&mut out, decoded, first),
            None if size == 1 => put!(out, ".byte\t{:#04x}", bytes[0]),
            None => put!(out, ".{size}byte\t{:#01$x}", tables.read(&bytes[..size]), 2 + 2 * size),
        }
        let is_explained =
            |index: usize| decoded.iter().flat_map(|own| &own.explained).any(|own| own.0 == index);
        for (_, entry) in within(size).enumerate().filter(|&(index, _)| !is_explained(index)) {
            let known = tables.relocations.iter().find(|known| known.number == entry.number);
            put!(
                out,
                "\t/* {} ",
                known.map_or(format!("relocation {}", entry.number), |known| known.name.to_owned())
            );
            self.relocated(&mut out, entry, 0);
            out.push_str(" */");
        }
        out.push('\n');
        self.out = out;
        size
    }

    /// `first` is the index of the first relocation that may be in it.
    fn instruction(&self, out: &mut String, decoded: &Decoded, first: usize) {
        let (tables, code) = (self.tables, &decoded.code);
        if let Some(brackets) = tables.packets {
            put!(
                out,
                "{:1$} ",
                if decoded.starts_packet { brackets.open } else { "" },
                brackets.open.len()
            );
        }
        let (mut args, absolute) = (code.args.clone(), self.absolute_target(decoded));
        absolute.iter().for_each(|&(index, _)| args[index] = Arg::Value(0));
        print(out, tables, &tables[code.id].form, &args, &|out, arg| match *arg {
            Arg::Value(_) if let Some((_, address)) = absolute => self.place(out, address),
            Arg::Value(index) => {
                let adjust = decoded
                    .explained
                    .iter()
                    .find(|own| own.0 == index as usize)
                    .map_or(0, |own| own.1);
                self.relocated(out, &self.entries[first + index as usize], adjust);
            }
            _ => self.place(
                out,
                decoded.site.origin.wrapping_add(arg.number(tables).unwrap_or(0)) as u64
                    & tables.last_address(),
            ),
        });
        if !decoded.site.continues {
            crate::code::print_close(out, tables, decoded.suffix);
        }
    }

    /// The operand of a jump or call that holds the low bits of its target, and that target.
    fn absolute_target(&self, decoded: &Decoded) -> Option<(usize, u64)> {
        let (tables, own) = (self.tables, &self.tables[decoded.code.id]);
        let is_absolute = |spec: &OperandSpec| {
            matches!(tables[spec.ty].kind, OperandKind::Symbol { .. })
                && tables[spec.ty].distance.is_none()
        };
        let index = own.form.operands.iter().position(is_absolute)?;
        let range = tables[tables[own.form.relocation?].range].range()?;
        match (&decoded.code.args[index], range) {
            (&Arg::Number(field), Immediate::Linear { bits, shift, .. })
                if own.kind != Kind::Plain && decoded.explained.is_empty() =>
            {
                let high = u64::MAX.unbounded_shl(u32::from(bits) + u32::from(shift));
                let low = range.decode(field as u64)? as u64 & !high;
                Some((index, decoded.site.origin as u64 & high | low))
            }
            _ => None,
        }
    }

    fn relocated(&self, out: &mut String, entry: &Entry, adjust: i64) {
        let place = &self.file.sections[self.section].bytes[entry.offset as usize..];
        let addend = entry
            .addend
            .or_else(|| stored_addend(self.tables, entry.number, place))
            .unwrap_or(0)
            .wrapping_sub(adjust);
        match entry.symbol.map(|index| self.file.symbol_name(index).escape_debug()) {
            Some(name) if addend == 0 => put!(out, "{name}"),
            Some(name) => put!(out, "{name}{addend:+}"),
            None => put!(out, "{addend}"),
        }
    }

    /// An address, with the label that it is at or after.
    fn place(&self, out: &mut String, address: u64) {
        put!(out, "{address:#x}");
        let space = if self.file.entry.is_some() { 0 } else { self.section };
        let before = self
            .labels
            .partition_point(|mark| (mark.space(self.file), mark.address) <= (space, address));
        match self.labels[..before].last().filter(|mark| mark.space(self.file) == space) {
            Some(mark) if mark.address == address => put!(out, " <{}>", mark.label.escape_debug()),
            Some(mark) => {
                put!(out, " <{}+{:#x}>", mark.label.escape_debug(), address - mark.address)
            }
            None => {}
        }
    }
}
