//! The statements of a function: its blocks with their labels, and then its tables and constants.

use cranelift_entity::{EntityRef, SecondaryMap};
use tdc_ir::{Datum, GlobalId, Linkage, Symbol, Table};
use tdc_mc::statement::{Address, Attribute, FrameRule, SectionHeader, Statement};
use tdc_tables::Job;

use super::instructions::Writer;
use super::notes::Notes;
use super::sections::{READ_ONLY, TEXT};
use super::{Printer, align, exceptions};
use crate::FileType;
use crate::debug::Described;
use crate::finish::landings::repeated;
use crate::names::{Names, mark, taken_label};
use tdc_cpu::Cpu;
use tdc_cpu::failure::{Cause, Result};
use tdc_machine::{Block, Function, Operand};

impl Printer<'_> {
    pub(crate) fn function(
        &self,
        function: &Function,
        names: &Names,
        described: Option<&Described>,
        cpu: &Cpu,
    ) -> Result<Vec<Statement>> {
        let (id, name) = (names.function, &self.spellings[names.function]);
        let global = &self.module.globals[id];
        let mut out = vec![self.section(id, TEXT, true)?];
        out.extend(self.attributes(id, true));
        out.extend(align(global.alignment.max(alignment(function, cpu))));
        let patch = patch_room(&mut out, function, names, cpu)?;
        out.push(Statement::Label(name.clone()));
        let is_unwound = global.attributes.needs_unwind_table() || !names.objects.pads.is_empty();
        let index = self.tables.elf.unwind_index.as_ref();
        let has_rules =
            is_unwound && super::has_exception_frames(self.tables) || described.is_some();
        out.extend(self.has_index.then(|| Statement::Text("\t.fnstart\n".into())));
        let may_be_near = cpu.prefers_size() && cpu.has_shorter_calls();
        let is_marked = global.personality.is_some() || patch.is_some() || may_be_near;
        out.extend(is_marked.then(|| Statement::Label(mark(id, "start"))));
        let mut insts = function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
        let has_pads = !names.objects.pads.is_empty() && insts.any(|inst| function.unwinds(inst));
        if has_pads && index.is_none() && self.has_debug_frame {
            return Err("unwinding needs a `DistanceRelocation` of four bytes".into());
        } else if has_rules {
            out.push(Statement::Frame(FrameRule::Start));
            out.extend((has_pads && index.is_none()).then(|| self.name_personality(id)));
        }
        let mut notes = Notes::new(function, names, has_rules);
        notes.labelled = described.map(Described::labelled).unwrap_or_default();
        self.blocks(&Writer { function, names, cpu }, &mut notes, &mut out)
            .map_err(|why| Cause::Encoding.says(why))?;
        out.extend(is_marked.then(|| Statement::Label(mark(id, "end"))));
        out.extend(described.map(|own| Statement::Label(super::debug::packet_label(id, own.end))));
        out.extend(has_rules.then_some(Statement::Frame(FrameRule::End)));
        if global.linkage != Linkage::Private {
            out.push(size_of(name));
        }
        if let Some(index) = index.filter(|_| is_unwound) {
            out.push(self.index_entry(index, function, id, has_pads));
        } else if self.has_index {
            // An entry holds until the next, so without one the last function's would apply.
            out.push(Statement::Text("\t.cantunwind\n".into()));
        } else if has_pads {
            out.push(self.section(id, exceptions::TABLE, false)?);
        }
        if has_pads {
            self.call_sites(&mut out, names, &notes.calls)?;
        }
        out.extend(self.has_index.then(|| Statement::Text("\t.fnend\n".into())));
        if let Some(place) = patch {
            self.list_patch(&mut out, id, place)?;
        }
        self.tables(&mut out, function, names)?;
        self.constants(&mut out, names)?;
        Ok(out)
    }

    /// The outlined function with this number. `names` are those of the function that it follows.
    pub(crate) fn outlined(
        &self,
        number: usize,
        function: &Function,
        names: Names,
        cpu: &Cpu,
    ) -> Result<Vec<Statement>> {
        let (name, has_rules) = (self.outlined_name(number), self.has_frame_rules);
        // Its labels get a number that no global has.
        let names = Names { function: GlobalId::new(self.module.globals.len() + number), ..names };
        let mut out = vec![match self.options.function_sections {
            true => TEXT.named(format!("{}.{name}", TEXT.0)),
            false => TEXT.shared(),
        }];
        out.push(Statement::Attribute(name.clone(), Attribute::Function));
        out.extend(align(alignment(function, cpu)));
        out.push(Statement::Label(name.clone()));
        out.extend(has_rules.then_some(Statement::Frame(FrameRule::Start)));
        let mut notes = Notes::new(function, &names, has_rules);
        self.blocks(&Writer { function, names: &names, cpu }, &mut notes, &mut out)
            .map_err(|why| Cause::Encoding.says(why))?;
        out.extend(has_rules.then_some(Statement::Frame(FrameRule::End)));
        out.push(size_of(&name));
        Ok(out)
    }

    fn blocks(
        &self,
        writer: &Writer,
        notes: &mut Notes,
        out: &mut Vec<Statement>,
    ) -> Result<(), String> {
        let (function, mut is_named) = (writer.function, SecondaryMap::new());
        for successor in blocks_with_tables(function).flat_map(|(_, block)| &block.successors) {
            is_named[successor.to] = true;
        }
        // Only the assembler knows where blocks start after inline assembly or a prefix.
        let has_known_offsets =
            !function.has_assembly() && writer.names.objects.attributes.patch_prefix == 0;
        if self.options.file_type == FileType::Object && has_known_offsets {
            return writer.encode(is_named, notes, out);
        }
        let insts = function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
        for operand in insts.flat_map(|inst| function.operands(inst)) {
            if let Operand::Block(block) = *operand {
                is_named[block] = true;
            }
        }
        for &block in &function.layout {
            out.extend(align(function.blocks[block].alignment));
            out.extend(is_named[block].then(|| writer.names.label_statement(block)));
            out.push(writer.text(block, notes));
        }
        Ok(())
    }

    /// Adds `place` to the list that tracing tools read.
    fn list_patch(&self, out: &mut Vec<Statement>, id: GlobalId, place: Address) -> Result<()> {
        let own = self.sections.header(id, TEXT, true, &self.spellings)?;
        out.push(Statement::Section(Box::new(SectionHeader {
            name: "__patchable_function_entries".into(),
            flags: "awo".into(),
            follows: Some(self.spellings[id].clone()),
            unique: None,
            ..own
        })));
        out.extend(align(self.tables.pointer.bytes()));
        out.push(self.pointer(place));
        Ok(())
    }

    fn tables(&self, out: &mut Vec<Statement>, function: &Function, names: &Names) -> Result<()> {
        let id = names.function;
        let (mut placed_labels, mut is_written) =
            (Vec::new(), vec![false; names.objects.tables.len()]);
        for (index, block) in blocks_with_tables(function) {
            // Copies of a block share its table.
            if std::mem::replace(&mut is_written[index as usize], true) {
                continue;
            }
            let target = |edge: usize| Address::of(names.label(block.successors[edge].to), 0);
            match &names.objects.tables[index as usize] {
                Table::Labels(labels) => {
                    for (edge, &label) in labels.iter().enumerate() {
                        out.push(Statement::Set(
                            names.symbol(label).to_string(),
                            target(edge).into(),
                        ));
                    }
                    placed_labels.extend_from_slice(labels);
                }
                Table::Inline(_) => {}
                Table::Relative(entries) => {
                    let start = names.symbol(Symbol::Table(index)).to_string();
                    out.push(self.section(id, READ_ONLY, false)?);
                    out.extend(align(4));
                    out.push(Statement::Label(start.clone()));
                    let distance =
                        |&edge: &u32| target(edge as usize).join(true, Address::of(&start, 0));
                    out.extend(
                        entries.iter().map(|edge| Statement::Address(4, distance(edge).into())),
                    );
                }
                Table::Jump(entries) => {
                    out.push(self.section(id, self.sections.for_jump_tables(), false)?);
                    out.extend(align(self.tables.pointer.bytes()));
                    out.push(Statement::Label(names.symbol(Symbol::Table(index)).to_string()));
                    out.extend(
                        entries.iter().map(|&edge| self.code_pointer(target(edge as usize))),
                    );
                }
            }
        }
        // Nothing can jump to these, but their addresses may still be stored.
        for label in self
            .module
            .labels_of(id)
            .filter(|&label| !placed_labels.contains(&Symbol::Label(label)))
        {
            out.push(Statement::Set(
                taken_label(label),
                Address::of(&self.spellings[id], 0).into(),
            ));
        }
        Ok(())
    }

    fn constants(&self, out: &mut Vec<Statement>, names: &Names) -> Result<()> {
        for (&(ty, bits), index) in names.objects.constants.iter().zip(0..) {
            if index == 0 {
                out.push(self.section(names.function, READ_ONLY, false)?);
            }
            out.extend(align(ty.bytes().next_power_of_two()));
            out.push(Statement::Label(names.symbol(Symbol::Constant(index)).to_string()));
            out.push(self.datum(Datum::integer(
                ty,
                &[bits as u64, (bits >> 64) as u64],
                self.tables.big_endian,
            ))?);
        }
        Ok(())
    }
}

fn alignment(function: &Function, cpu: &Cpu) -> u32 {
    function.blocks.values().map(|block| block.alignment).fold(cpu.function_alignment(), u32::max)
}

/// That of the function that ends here.
fn size_of(name: &str) -> Statement {
    Statement::Size(name.to_owned(), Address::of(".", 0).join(true, Address::of(name, 0)).into())
}

/// Writes the part of the room for a patch that lies before the function, and gives the room's
/// start.
fn patch_room(
    out: &mut Vec<Statement>,
    function: &Function,
    names: &Names,
    cpu: &Cpu,
) -> Result<Option<Address>> {
    let (attributes, id) = (&names.objects.attributes, names.function);
    if attributes.patch_prefix == 0 {
        return Ok((attributes.patch_entry > 0)
            .then(|| Address::of(mark(id, "start"), function.patch_offset)));
    }
    let mut prefix = Function::default();
    let insts = repeated(&mut prefix, cpu, Job::Nothing, attributes.patch_prefix)?;
    let block = prefix.blocks.push(Block { insts, ..Block::default() });
    let mut notes = Notes::new(&prefix, names, false);
    notes.waiting.clear();
    out.push(Statement::Label(mark(id, "patch")));
    out.push(Writer { function: &prefix, names, cpu }.text(block, &mut notes));
    Ok(Some(Address::of(mark(id, "patch"), 0)))
}

fn blocks_with_tables(function: &Function) -> impl Iterator<Item = (u32, &Block)> {
    let blocks = function.layout.iter().map(|&block| &function.blocks[block]);
    blocks.filter_map(|block| Some((block.table?, block)))
}
