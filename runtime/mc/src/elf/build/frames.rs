//! The unwind tables, which gimli writes once the code has its addresses.

use cranelift_entity::EntityRef;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable, RelocationTarget,
};
use gimli::{DwEhPe, Register};
use tdc_tables::{Op, Tables};

use super::{Builder, SymbolId, Value};
use crate::dwarf::Output;
use crate::elf::Section;
use crate::fault::{Fault, Result};

/// How to unwind one function.
pub(crate) struct Frame {
    pub(crate) start: SymbolId,
    pub(crate) end: SymbolId,
    pub(crate) steps: Vec<(SymbolId, CallFrameInstruction)>,
    /// The usual state at a function's entry does not apply.
    pub(crate) is_simple: bool,
    pub(crate) is_signal: bool,
    pub(crate) personality: Option<(DwEhPe, SymbolId)>,
    pub(crate) lsda: Option<(DwEhPe, SymbolId)>,
    pub(crate) return_column: Option<Register>,
    pub(crate) line: usize,
}

/// Which of `.eh_frame` and `.debug_frame` describe the frames.
#[derive(Clone, Copy)]
pub(crate) struct FrameSections {
    pub(crate) exceptions: bool,
    pub(crate) debug: bool,
}

impl Builder {
    pub(super) fn write_frames(&mut self) -> Result<()> {
        let FrameSections { exceptions, debug } = self.frame_sections;
        for (is_wanted, is_debug) in [(exceptions, false), (debug, true)] {
            if is_wanted && !self.frames.is_empty() {
                let table = self.frame_table(is_debug)?;
                let written = if is_debug {
                    self.write_debug_table(&table)
                } else {
                    self.write_table(&table)
                };
                written
                    .map_err(|why| Fault::new(self.line, format!("in the unwind table: {why}")))?;
            }
        }
        Ok(())
    }

    fn frame_table(&mut self, is_debug: bool) -> Result<FrameTable> {
        let mut table = FrameTable::default();
        for frame in &self.frames {
            let offset = |id: SymbolId| {
                let (from, to) = self
                    .position_of(frame.start)
                    .zip(self.position_of(id))
                    .filter(|(from, to)| from.section == to.section)?;
                u32::try_from(self.address(to) - self.address(from)).ok()
            };
            let offset = |id| {
                offset(id)
                    .ok_or_else(|| Fault::new(frame.line, "this frame does not end in its section"))
            };
            let mut entry = FrameDescriptionEntry::new(address(frame.start), offset(frame.end)?);
            entry.lsda = frame.lsda.filter(|_| !is_debug).map(|lsda| address(lsda.1));
            for (at, step) in &frame.steps {
                entry.add_instruction(offset(*at)?, step.clone());
            }
            let common = table.add_cie(common_entry(self.tables, frame, is_debug));
            table.add_fde(common, entry);
            self.line = frame.line;
        }
        Ok(table)
    }

    fn write_debug_table(&mut self, table: &FrameTable) -> Result<(), String> {
        let mut out = DebugFrame(Output::new(self.tables));
        table.write_debug_frame(&mut out).map_err(|why| why.to_string())?;
        self.add_table(".debug_frame", "a `.debug_frame`", out.0)
    }

    fn write_table(&mut self, table: &FrameTable) -> Result<(), String> {
        let mut out = EhFrame(Output::new(self.tables));
        table.write_eh_frame(&mut out).map_err(|why| why.to_string())?;
        self.add_table(".eh_frame", "an `.eh_frame`", out.0)
    }

    /// `called` is how a message names the section.
    fn add_table(&mut self, section: &str, called: &str, table: Output) -> Result<(), String> {
        if !self.switch(Section::usual(section)) {
            return Err(format!("the source has {called} of its own"));
        }
        self.raise_alignment(self.tables.pointer.bytes().into());
        self.append_output(table)
    }

    /// Adds what gimli has written to the current section.
    pub(super) fn append_output(
        &mut self,
        Output(bytes, relocations): Output,
    ) -> Result<(), String> {
        let (start, mut copied) = (self.here(), 0);
        for relocation in relocations {
            let symbol = match relocation.target {
                RelocationTarget::Symbol(index) => SymbolId::new(index),
                // These tables refer to no section but their own.
                RelocationTarget::Section(_) => start,
            };
            self.data(&bytes.slice()[copied..relocation.offset])?;
            let mut value =
                self.operation(Op::Add, Value::Symbol(symbol), Value::Number(relocation.addend));
            if relocation
                .eh_pe
                .is_some_and(|encoding| encoding.application() == gimli::DW_EH_PE_pcrel)
            {
                let here = Value::Symbol(self.here());
                value = self.operation(Op::Sub, value, here);
            }
            self.value(relocation.size.into(), value, None)?;
            copied = relocation.offset + usize::from(relocation.size);
        }
        self.data(&bytes.slice()[copied..])
    }
}

pub(super) fn address(id: SymbolId) -> Address {
    Address::Symbol { symbol: id.index(), addend: 0 }
}

impl Frame {
    /// How far the frame's address is above the stack pointer on entry.
    pub(crate) fn first_offset(tables: &Tables) -> i32 {
        tables.pushed_by_call() as i32
    }
}

fn common_entry(tables: &Tables, frame: &Frame, is_debug: bool) -> CommonInformationEntry {
    let encoding = gimli::Encoding {
        address_size: (tables.address_bits() / 8) as u8,
        format: gimli::Format::Dwarf32,
        // Only a later version says how large an address is. A reader would go by the file's class.
        version: if is_debug && tables.address_bits() < 32 { 4 } else { 1 },
    };
    let link = tables.frame.return_address.map(|reg| tables[reg].dwarf_number);
    let usual = Register(tables.elf.return_column.or(link).unwrap_or(0));
    let column = frame.return_column.unwrap_or(usual);
    let mut entry = CommonInformationEntry::new(encoding, 1, -1, column);
    if !is_debug {
        entry.fde_address_encoding = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
        entry.personality = frame.personality.map(|(encoding, id)| (encoding, address(id)));
        entry.lsda_encoding = frame.lsda.map(|lsda| lsda.0);
        entry.signal_trampoline = frame.is_signal;
    }
    if !frame.is_simple {
        let stack = Register(tables[tables.frame.stack_pointer].dwarf_number);
        let offset = Frame::first_offset(tables);
        entry.add_instruction(CallFrameInstruction::Cfa(stack, offset));
        if tables.frame.return_stack.is_some() || tables.has_windows() {
            entry.add_instruction(CallFrameInstruction::Undefined(column));
        } else if link.is_none() {
            entry.add_instruction(CallFrameInstruction::Offset(column, -offset));
        }
    }
    entry
}
