//! Builds an object file from labels, data and instructions, for the compiler and the assembler.
//!
//! A section is bytes whose size is known, with *pieces* between them whose size is not: padding,
//! and instructions that name a label. Nothing has an address until `layout` has sized the pieces.

mod attributes;
mod finish;
mod frames;
mod layout;
mod lines;
mod sections;
mod value;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf;
use rustc_hash::FxHashMap;
use tdc_tables::{CodeMode, RelocationId, Tables};

use super::MAX_FILE_BYTES;
use crate::code;
use crate::code::{Code, Fixup};
use crate::fault::Fault;

pub(crate) use finish::integer;
pub(crate) use frames::{Frame, FrameSections};
pub(crate) use sections::Identity;
pub(crate) use value::Value;

/// Symbols with this prefix stay out of the file.
pub(crate) const TEMPORARY: &str = ".L";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(u32);
entity_impl!(SymbolId);

pub(crate) struct Builder {
    pub(crate) tables: &'static Tables,
    pub(crate) features: u64,
    /// The offset in the source that errors are blamed on.
    pub(crate) line: usize,
    /// The mistakes so far. With any, there is no object.
    pub(crate) faults: Vec<Fault>,
    pub(crate) symbols: PrimaryMap<SymbolId, Symbol>,
    names: FxHashMap<String, SymbolId>,
    operations: Vec<value::Operation>,
    /// What each `Arg::Value` stands for.
    pub(crate) operands: Vec<Value>,
    sections: Vec<Section>,
    section_ids: FxHashMap<sections::Key, usize>,
    pub(crate) current: Option<usize>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) frame_sections: FrameSections,
    /// Each symbol that `.symver` names, with its versioned name.
    pub(crate) versions: Vec<(SymbolId, String)>,
    lines: lines::Lines,
    /// Build attributes that the source states.
    pub(crate) attributes: Vec<(u32, attributes::Stated)>,
    is_laid_out: bool,
}

#[derive(Default)]
pub(crate) struct Symbol {
    pub(crate) name: String,
    pub(crate) definition: Definition,
    pub(crate) binding: Option<elf::SymbolBind>,
    pub(crate) kind: elf::SymbolType,
    pub(crate) visibility: elf::SymbolVisibility,
    pub(crate) size: Option<Value>,
    pub(crate) line: usize,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Definition {
    #[default]
    None,
    /// A place, and whether its instruction set marks functions.
    At(Position, bool),
    Equal(Value),
    Common {
        size: u64,
        alignment: u64,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Position {
    section: usize,
    /// How many pieces, and how many other bytes, come before it.
    pieces: usize,
    offset: u64,
}

struct Section {
    /// Until layout, its size and bytes leave the pieces out.
    header: super::Section,
    identity: Identity,
    /// The index of the whole section, and this subsection's number.
    part_of: (usize, i64),
    pieces: Vec<Piece>,
    pending: Vec<Pending>,
    mapping: &'static str,
    ends_in_data: bool,
}

struct Piece {
    offset: u64,
    size: u64,
    /// The size of it and of the pieces before it.
    total: u64,
    line: usize,
    kind: Flexible,
}

pub(crate) enum Flexible {
    /// Without a filler, code is padded with instructions that do nothing.
    Align {
        bytes: u64,
        /// What fills as much of the gap as it can, longest first.
        longer: &'static [&'static [u8]],
        filler: Vec<u8>,
        most: u64,
    },
    Fill {
        count: Value,
        filler: Vec<u8>,
    },
    /// Up to an offset in the section.
    Advance {
        to: Value,
        filler: u8,
    },
    Leb128 {
        value: Value,
        is_signed: bool,
    },
    /// The readings of one instruction, shortest first.
    Instruction {
        readings: Vec<Code>,
        origin: Position,
        continues: bool,
        marks_functions: bool,
    },
}

/// A place whose value may need a relocation.
struct Pending {
    at: Position,
    value: Value,
    line: usize,
    how: How,
}

#[derive(Clone, Copy)]
enum How {
    Data { size: usize, relocation: Option<RelocationId> },
    Code(Fixup),
}

impl Builder {
    pub(crate) fn new(tables: &'static Tables, features: u64) -> Builder {
        Builder {
            tables,
            features,
            line: 0,
            faults: Vec::new(),
            symbols: PrimaryMap::new(),
            names: FxHashMap::default(),
            operations: Vec::new(),
            operands: Vec::new(),
            sections: Vec::new(),
            section_ids: FxHashMap::default(),
            current: None,
            frames: Vec::new(),
            frame_sections: FrameSections { exceptions: true, debug: false },
            versions: Vec::new(),
            lines: lines::Lines::default(),
            attributes: Vec::new(),
            is_laid_out: false,
        }
    }

    /// Notes a mistake on the current line.
    pub(crate) fn complain(&mut self, why: String) {
        self.faults.push(Fault::new(self.line, why));
    }

    pub(crate) fn mode(&self) -> Option<&'static CodeMode> {
        code::mode(self.tables, self.features)
    }

    pub(crate) fn find(&self, name: &str) -> Option<SymbolId> {
        self.names.get(&*unescaped(name)).copied()
    }

    pub(crate) fn symbol(&mut self, name: &str) -> SymbolId {
        self.find(name).unwrap_or_else(|| self.renew(name))
    }

    /// Gives `name` to a new symbol. What has used the old one keeps that.
    fn renew(&mut self, name: &str) -> SymbolId {
        let name = &*unescaped(name);
        let id = self.symbols.push(Symbol {
            name: name.to_owned(),
            line: self.line,
            ..Symbol::default()
        });
        self.names.insert(name.to_owned(), id);
        id
    }

    pub(crate) fn unnamed(&mut self) -> SymbolId {
        self.symbols.push(Symbol::default())
    }

    /// A symbol for the current place.
    pub(crate) fn here(&mut self) -> SymbolId {
        let definition = self.place();
        self.symbols.push(Symbol { definition, ..Symbol::default() })
    }

    pub(crate) fn place(&mut self) -> Definition {
        Definition::At(self.position(), self.mode().is_some_and(|mode| mode.marks_functions))
    }

    pub(crate) fn define(&mut self, id: SymbolId, definition: Definition) -> Result<(), String> {
        let symbol = &mut self.symbols[id];
        match symbol.definition {
            Definition::None => (symbol.definition, symbol.line) = (definition, self.line),
            _ => return Err(format!("`{}` is defined twice", symbol.name)),
        }
        Ok(())
    }

    pub(crate) fn label(&mut self, id: SymbolId) -> Result<(), String> {
        let place = self.place();
        self.define(id, place)
    }

    /// Unlike a label, such a symbol may be set again.
    pub(crate) fn set(&mut self, name: &str, value: Value) -> Result<(), String> {
        let mut id = self.symbol(name);
        if let Definition::Equal(_) = self.symbols[id].definition {
            self.symbols[id].name.clear();
            let binding = self.symbols[id].binding.take();
            id = self.renew(name);
            self.symbols[id].binding = binding;
        }
        self.define(id, Definition::Equal(value))
    }

    pub(crate) fn header(&mut self) -> &super::Section {
        &self.section().header
    }

    fn section(&mut self) -> &mut Section {
        if self.current.is_none() {
            self.switch(super::Section::usual(".text"));
        }
        &mut self.sections[self.current.unwrap_or(0)]
    }

    pub(crate) fn position(&mut self) -> Position {
        let section = self.section();
        let (pieces, offset) = (section.pieces.len(), section.header.size);
        Position { section: self.current.unwrap_or(0), pieces, offset }
    }

    /// Says what follows, with a mapping symbol if that is a change.
    fn map(&mut self, is_code: bool) {
        let name = if is_code {
            self.mode().map_or("", |mode| mode.symbol)
        } else {
            self.tables.elf.data_symbol
        };
        let section = self.section();
        section.ends_in_data = !is_code;
        if section.header.has(elf::SHF_EXECINSTR)
            && std::mem::replace(&mut section.mapping, name) != name
            && !name.is_empty()
        {
            let id = self.here();
            self.symbols[id].name = name.to_owned();
        }
    }

    pub(crate) fn data(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.map(false);
        self.section().append(bytes)
    }

    /// Data of `size` bytes. `relocation` is one that the source asks for by name.
    pub(crate) fn value(
        &mut self,
        size: usize,
        value: Value,
        relocation: Option<RelocationId>,
    ) -> Result<(), String> {
        if let (Value::Number(number), None) = (value, relocation) {
            return self.data(&finish::integer(self.tables, number, size)?);
        }
        self.relocate_here(size, value, relocation)?;
        self.data(&[0; 16][..size])
    }

    /// The same for the bytes that follow.
    pub(crate) fn relocate_here(
        &mut self,
        size: usize,
        value: Value,
        relocation: Option<RelocationId>,
    ) -> Result<(), String> {
        let (at, line) = (self.position(), self.line);
        self.section().holding_bytes()?.pending.push(Pending {
            at,
            value,
            line,
            how: How::Data { size, relocation },
        });
        Ok(())
    }

    /// Encoded instructions, or the entries of a pool. The fixups' values are among `operands`.
    pub(crate) fn encoded(
        &mut self,
        bytes: &[u8],
        fixups: &[Fixup],
        is_code: bool,
    ) -> Result<(), String> {
        self.map(is_code);
        let (start, line) = (self.position(), self.line);
        for &fixup in fixups {
            let at = Position { offset: start.offset + u64::from(fixup.offset), ..start };
            let value = self.operands[fixup.value as usize];
            self.section().pending.push(Pending { at, value, line, how: How::Code(fixup) });
        }
        let unit = self.mode().filter(|_| is_code).map_or(1, |mode| mode.padding.len());
        self.raise_alignment(unit.next_power_of_two() as u64);
        self.section().holding_bytes()?.append(bytes)
    }

    pub(crate) fn raise_alignment(&mut self, bytes: u64) {
        let header = &mut self.section().header;
        header.alignment = header.alignment.max(bytes);
    }

    pub(crate) fn align(&mut self, bytes: u64) -> Result<(), String> {
        self.piece(Flexible::Align { bytes, filler: Vec::new(), longer: &[], most: u64::MAX })
    }

    /// Comes before an instruction from the source.
    pub(crate) fn align_after_data(&mut self) -> Result<(), String> {
        match self.mode() {
            Some(mode)
                if mode.aligns_after_data
                    && self.section().ends_in_data
                    && self.header().has(elf::SHF_EXECINSTR) =>
            {
                self.align(mode.padding.len().next_power_of_two() as u64)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn zeros(&mut self, count: u64) -> Result<(), String> {
        self.piece(Flexible::Fill { count: Value::Number(count as i64), filler: vec![0] })
    }

    pub(crate) fn piece(&mut self, mut kind: Flexible) -> Result<(), String> {
        match &mut kind {
            Flexible::Align { bytes, filler, longer, .. } => {
                self.raise_alignment(*bytes);
                if filler.is_empty() {
                    let mode = self.mode().filter(|_| self.header().has(elf::SHF_EXECINSTR));
                    filler.extend(mode.map_or(&[0][..], |mode| mode.padding_with(self.features)));
                    *longer = mode.map_or(&[], |mode| mode.long_padding);
                }
            }
            Flexible::Instruction { .. } => self.encoded(&[], &[], true)?,
            Flexible::Fill { filler, .. } if filler.iter().all(|&byte| byte == 0) => {
                self.map(false)
            }
            _ => self.section().holding_bytes().map(drop).map(|()| self.map(false))?,
        }
        let (line, section) = (self.line, self.section());
        section.pieces.push(Piece { offset: section.header.size, size: 0, total: 0, line, kind });
        Ok(())
    }
}

impl Section {
    fn holding_bytes(&mut self) -> Result<&mut Section, String> {
        if self.header.is_zeroed() {
            Err(format!("`{}` can hold only zeros", self.header.name))
        } else {
            Ok(self)
        }
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.header.size += bytes.len() as u64;
        if self.header.is_zeroed() && bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        } else if self.header.size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        self.holding_bytes()?.header.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

/// What a name that was in quotes stands for.
pub(crate) fn unescaped(name: &str) -> std::borrow::Cow<'_, str> {
    if !name.contains('\\') {
        return name.into();
    }
    let parts = name
        .split("\\\\")
        .map(|part| part.replace("\\\"", "\"").replace("\\n", "\n").replace("\\r", "\r"));
    parts.collect::<Vec<_>>().join("\\").into()
}

fn too_large() -> String {
    format!("an object file can hold at most {MAX_FILE_BYTES} bytes")
}
