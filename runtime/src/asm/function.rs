//! The statements of a function: its blocks with their labels, and then its tables and constants.

use cranelift_entity::SecondaryMap;

use super::data::integer;
use super::instructions::Writer;
use super::names::mark;
use super::notes::Notes;
use super::{Address, FrameRule, Names, Printer, READ_ONLY, Statement, TEXT, align};
use crate::FileType;
use crate::cpu::Cpu;
use crate::error::{Fault, Result};
use crate::ir::Linkage;
use crate::machine::{Block, Function, Operand};
use crate::objects::{Symbol, Table};

impl Printer<'_, '_> {
    pub(crate) fn function(
        &self,
        function: &Function,
        names: &Names,
        cpu: &Cpu,
    ) -> Result<Vec<Statement>> {
        let (id, name) = (names.function, &self.spellings[names.function]);
        let global = &self.module.globals[id];
        let insts = || function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
        let mut out = vec![self.section(id, TEXT, true)?];
        out.extend(self.attributes(id, true));
        let needs = function.blocks.values().map(|block| block.alignment);
        out.extend(align(
            needs.fold(global.alignment.max(self.tables.assembly.function_alignment), u32::max),
        ));
        out.push(Statement::Label(name.clone()));
        let is_unwound = global.attributes.needs_unwind_table() || !names.objects.pads.is_empty();
        let index = self.tables.elf.unwind_index.as_ref();
        let has_distances = self
            .tables
            .relocations
            .iter()
            .any(|own| own.is_relative && own.suffix == Some("") && own.size() == 4);
        let has_rules =
            index.is_none() && (is_unwound || global.subprogram.is_some()) && has_distances;
        out.extend(self.has_index.then(|| Statement::Text("\t.fnstart\n".into())));
        let is_marked = global.personality.is_some() || global.subprogram.is_some();
        out.extend(is_marked.then(|| Statement::Label(mark(id, "start"))));
        let has_pads = !names.objects.pads.is_empty() && insts().any(|inst| function.unwinds(inst));
        if has_rules {
            out.push(Statement::Frame(FrameRule::Start));
            out.extend(has_pads.then(|| self.name_personality(id)));
        } else if has_pads && index.is_none() {
            return Err(Fault::new(
                global.offset,
                "unwinding needs a `DistanceRelocation` of four bytes",
            ));
        }

        let mut notes = Notes::new(function, names, has_rules);
        self.blocks(&Writer { function, names, cpu }, &mut notes, &mut out)
            .map_err(|why| Fault::new(global.offset, format!("in `@{}`: {why}", global.name)))?;
        out.extend(is_marked.then(|| Statement::Label(mark(id, "end"))));
        out.extend(has_rules.then_some(Statement::Frame(FrameRule::End)));
        if global.linkage != Linkage::Private {
            out.push(Statement::Size(
                name.clone(),
                Address::of(".", 0).join(true, Address::of(name, 0)).into(),
            ));
        }

        if let Some(index) = index.filter(|_| is_unwound) {
            out.push(self.index_entry(index, function, id, has_pads));
        } else if self.has_index {
            // An entry holds until the next, so without one the last function's would apply.
            out.push(Statement::Text("\t.cantunwind\n".into()));
        } else if has_pads {
            out.push(self.section(id, super::exceptions::TABLE, false)?);
        }
        if has_pads {
            self.call_sites(&mut out, names, &notes.calls)?;
        }
        out.extend(self.has_index.then(|| Statement::Text("\t.fnend\n".into())));
        self.tables_and_constants(&mut out, function, names)?;
        Ok(out)
    }

    fn blocks(
        &self,
        writer: &Writer,
        notes: &mut Notes,
        out: &mut Vec<Statement>,
    ) -> Result<(), String> {
        let (function, mut is_named) = (writer.function, SecondaryMap::new());
        blocks_with_tables(function)
            .flat_map(|(_, block)| &block.successors)
            .for_each(|successor| is_named[successor.to] = true);
        // The size of inline assembly is known only to the assembler, which then has to do the rest
        // too.
        if self.options.file_type == FileType::Object && !function.has_assembly() {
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
            out.push(Statement::Text(writer.text(block, notes)));
        }
        Ok(())
    }

    fn tables_and_constants(
        &self,
        out: &mut Vec<Statement>,
        function: &Function,
        names: &Names,
    ) -> Result<()> {
        let (id, name) = (names.function, &self.spellings[names.function]);
        let mut placed_labels = Vec::new();
        for (index, block) in blocks_with_tables(function) {
            let target = |edge: usize| Address::of(names.label(block.successors[edge].to), 0);
            match &names.objects.tables[index as usize] {
                Table::Labels(labels) => {
                    out.extend(
                        labels.iter().enumerate().map(|(edge, label)| {
                            Statement::Set(label.clone(), target(edge).into())
                        }),
                    );
                    placed_labels.extend(labels);
                }
                Table::Jump(entries) => {
                    out.push(self.section(id, self.address_section(), false)?);
                    out.extend(align(self.tables.pointer.bytes()));
                    out.push(Statement::Label(names.symbol(Symbol::Table(index)).to_string()));
                    out.extend(entries.iter().map(|&edge| self.pointer(target(edge as usize))));
                }
            }
        }
        // Nothing can jump to these, but their addresses may still be stored.
        let unplaced =
            self.module.labels_of(id).into_iter().filter(|label| !placed_labels.contains(&label));
        out.extend(unplaced.map(|label| Statement::Set(label, Address::of(name, 0).into())));
        for (&(ty, bits), index) in names.objects.constants.iter().zip(0..) {
            if index == 0 {
                out.push(self.section(id, READ_ONLY, false)?);
            }
            out.extend(align(ty.bytes()));
            out.push(Statement::Label(names.symbol(Symbol::Constant(index)).to_string()));
            out.push(integer(ty, &[bits as u64], self.tables.big_endian));
        }
        Ok(())
    }
}

fn blocks_with_tables(function: &Function) -> impl Iterator<Item = (u32, &Block)> {
    let blocks = function.layout.iter().map(|&block| &function.blocks[block]);
    blocks.filter_map(|block| Some((block.table?, block)))
}
