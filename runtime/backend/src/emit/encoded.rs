//! A function's instructions as bytes. They are cut into statements only where something else has
//! to come between them, so a block that only branches go to needs no label.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::BlockId;
use tdc_mc::code::{Arg, Code, Encoded, Fixup, Site, encode, encode_data};
use tdc_mc::statement::Statement;

use super::align;
use super::instructions::{Lists, Values, Writer};
use super::notes::Notes;
use super::stored::{Stored, Word, known, next_packet};
use tdc_machine::InlineTable;
use tdc_machine::{Inst, Opcode, Operand, packets};

struct Encoder<'a> {
    writer: &'a Writer<'a>,
    /// The offset of each block in the function.
    starts: SecondaryMap<BlockId, i64>,
    /// All the bytes so far, without padding, and the fixups with their offsets in those.
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
    values: Values,
    spare: Lists,
    marks: Vec<(usize, Mark)>,
}

/// What may come before the byte at some offset.
enum Mark {
    Block(BlockId),
    Note(Statement),
    /// Data starts, and goes on until the next block.
    Table,
}

impl Writer<'_> {
    /// `is_named` has the blocks that need a label for a table's sake.
    pub(super) fn encode(
        &self,
        mut is_named: SecondaryMap<BlockId, bool>,
        notes: &mut Notes,
        out: &mut Vec<Statement>,
    ) -> Result<(), String> {
        let function = self.function;
        let mut values = Values::with_capacity(2 * function.layout.len());
        // Without packets, each instruction can be encoded as it comes.
        let Stored { words, starts } = match self.cpu.tables.packets {
            Some(_) => self.stored(&mut values)?,
            None => Stored {
                words: SecondaryMap::new(),
                starts: function.block_starts(|block| function.block_size(self.cpu, block)),
            },
        };
        let mut encoder = Encoder {
            writer: self,
            starts,
            bytes: Vec::with_capacity(function.operands.len()),
            fixups: Vec::new(),
            spare: Lists::default(),
            values,
            marks: Vec::with_capacity(2 * function.layout.len()),
        };
        for &block in &function.layout {
            encoder.block(block, &words[block], notes)?;
        }
        for fixup in &encoder.fixups {
            if let Operand::Block(block) = encoder.values[fixup.value as usize] {
                is_named[block] = true;
            }
        }
        notes.calls.iter().for_each(|&(pad, _)| is_named[pad] = true);
        encoder.cut(&is_named, out);
        Ok(())
    }
}

impl Encoder<'_> {
    fn block(
        &mut self,
        block: BlockId,
        mut words: &[Word],
        notes: &mut Notes,
    ) -> Result<(), String> {
        let padding = self.starts[block] - self.bytes.len() as i64;
        self.marks.push((self.bytes.len(), Mark::Block(block)));
        notes.start_block(block);
        for packet in packets(&self.writer.function.blocks[block].insts) {
            notes.before(packet);
            self.take_notes(notes);
            notes.after(packet);
            self.packet(packet, &mut words, padding + self.bytes.len() as i64)?;
        }
        self.take_notes(notes);
        Ok(())
    }

    fn take_notes(&mut self, notes: &mut Notes) {
        if !notes.waiting.is_empty() {
            let at = self.bytes.len();
            self.marks.extend(notes.waiting.drain(..).map(|note| (at, Mark::Note(note))));
        }
    }

    fn packet(&mut self, packet: &[Inst], words: &mut &[Word], origin: i64) -> Result<(), String> {
        let (writer, tables) = (self.writer, self.writer.cpu.tables);
        let mut site = Site { address: origin, origin, continues: false };
        if let Some(Arg::Alternative(id, args)) = writer.data(&packet[0], &mut self.values) {
            self.add(&encode_data(tables, id, &args).map_err(|misfit| misfit.explain(tables))?);
        } else if tables.packets.is_none() {
            for inst in tdc_machine::as_written(tables, packet) {
                if let Some(code) = writer.code(inst, &mut self.values, &mut self.spare) {
                    site.address += self.instruction(&code, site)?;
                    site.origin = site.address;
                    self.spare.take_back(code.args);
                }
                if let Some(table) = writer.function.inline_table(writer.cpu, inst) {
                    self.table(&table, site.address);
                }
            }
        } else {
            for word in next_packet(packet, words) {
                site.address += self.instruction(&word.code, word.site(site.address, origin))?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &InlineTable, start: i64) {
        self.marks.push((self.bytes.len(), Mark::Table));
        let (size, big_endian) = (table.entry_bytes as usize, self.writer.cpu.tables.big_endian);
        for target in table.targets() {
            let entry = (self.starts[target] - start) / table.scale;
            self.bytes.extend(tdc_tables::in_order(entry as u128, size, big_endian));
        }
        self.bytes.extend(std::iter::repeat_n(0, table.padding() as usize));
    }

    /// Gives its size.
    fn instruction(&mut self, code: &Code, site: Site) -> Result<i64, String> {
        let tables = self.writer.cpu.tables;
        let known = |index: u32| known(self.values[index as usize], &self.starts);
        match &encode(tables, code, site, &known) {
            Ok(encoded) => Ok(self.add(encoded)),
            Err(misfit) => {
                Err(format!("`{}`: {}", tables[code.id].form.name, misfit.explain(tables)))
            }
        }
    }

    fn add(&mut self, encoded: &Encoded) -> i64 {
        for &fixup in &encoded.fixups {
            self.fixups.push(Fixup { offset: self.bytes.len() as u32 + fixup.offset, ..fixup });
        }
        self.bytes.extend_from_slice(&encoded.bytes);
        encoded.bytes.len() as i64
    }

    fn cut(self, is_named: &SecondaryMap<BlockId, bool>, out: &mut Vec<Statement>) {
        let Encoder { writer, bytes, fixups, values, marks, .. } = self;
        let (mut start, mut rest, mut is_code) = (0, &fixups[..], true);
        let mut flush = |end: usize, is_code: bool, out: &mut Vec<Statement>| {
            let own;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|own| own.offset < end as u32).count());
            let named = |fixup: &Fixup| {
                let address = writer.address(values[fixup.value as usize]);
                (Fixup { offset: fixup.offset - start as u32, ..*fixup }, address)
            };
            if end > start {
                let (bytes, fixups) = (bytes[start..end].to_vec(), own.iter().map(named).collect());
                out.push(Statement::Encoded { bytes, fixups, is_code });
            }
            start = end;
        };
        for (at, mark) in marks {
            match mark {
                Mark::Note(note) => {
                    flush(at, is_code, out);
                    out.push(note);
                }
                Mark::Table => flush(at, std::mem::replace(&mut is_code, false), out),
                Mark::Block(id) => {
                    let block = &writer.function.blocks[id];
                    let holds_code =
                        block.insts.first().is_none_or(|own| own.opcode != Opcode::Data);
                    if is_named[id] || block.alignment > 1 || holds_code != is_code {
                        flush(at, std::mem::replace(&mut is_code, holds_code), out);
                        out.extend(align(block.alignment));
                        out.extend(is_named[id].then(|| writer.names.label_statement(id)));
                    }
                }
            }
        }
        flush(bytes.len(), is_code, out);
    }
}
