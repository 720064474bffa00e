//! Prints a function's instructions from their syntax in the tables, and then its tables and constants.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_tables::{Form, Immediate, OperandKind, Piece};

use super::data::put_integer;
use super::{Names, Printer, READ_ONLY, TEXT, align, put};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::graph::BlockId;
use crate::ir::Linkage;
use crate::machine::{Function, Operand, operand_length};
use crate::objects::{Symbol, Table};

impl Printer<'_, '_> {
    pub(crate) fn function(&self, function: &Function, names: &Names, cpu: &Cpu) -> Result<String> {
        let (id, name) = (names.function, &self.spellings[names.function]);
        let insts = || function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
        let mut out = String::with_capacity(24 * insts().count() + 256);
        self.section(&mut out, id, TEXT, true)?;
        self.binding(&mut out, id, true);
        align(
            &mut out,
            self.module.globals[id].alignment.max(self.tables.assembly.function_alignment),
        );
        put!(out, "{name}:\n");

        let mut is_target = SecondaryMap::<BlockId, bool>::new();
        for operand in insts().flat_map(|inst| function.operands(inst)) {
            if let Operand::Block(block) = *operand {
                is_target[block] = true;
            }
        }
        let tables = || {
            function
                .layout
                .iter()
                .map(|&block| &function.blocks[block])
                .filter_map(|block| Some((block.table?, block)))
        };
        tables()
            .flat_map(|(_, block)| &block.successors)
            .for_each(|successor| is_target[successor.to] = true);
        for &block in &function.layout {
            if is_target[block] {
                put!(out, "{}:\n", names.label(block));
            }
            for inst in &function.blocks[block].insts {
                let form = &self.tables[inst.real().expect("the frame pass expands all else")].form;
                out.push('\t');
                put_form(&mut out, form, function.operands(inst), names, cpu);
                out.push('\n');
            }
        }
        if self.module.globals[id].linkage != Linkage::Private {
            put!(out, "\t.size\t{name}, .-{name}\n");
        }

        let mut placed_labels = Vec::new();
        for (index, block) in tables() {
            let target = |edge: usize| names.label(block.successors[edge].to);
            match &names.objects.tables[index as usize] {
                Table::Labels(labels) => {
                    labels
                        .iter()
                        .enumerate()
                        .for_each(|(edge, label)| put!(out, "\t.set\t{label}, {}\n", target(edge)));
                    placed_labels.extend(labels);
                }
                Table::Jump(entries) => {
                    self.section(&mut out, id, self.address_section(), false)?;
                    align(&mut out, self.tables.pointer.bytes());
                    put!(out, "{}:\n", names.address(Symbol::Table(index), 0));
                    let directive = self.address_directive();
                    entries
                        .iter()
                        .for_each(|&edge| put!(out, "\t{directive}\t{}\n", target(edge as usize)));
                }
            }
        }
        // Nothing can jump to these, but their addresses may still be stored.
        for label in
            self.module.labels_of(id).into_iter().filter(|label| !placed_labels.contains(&label))
        {
            put!(out, "\t.set\t{label}, {name}\n");
        }
        for (&(ty, bits), index) in names.objects.constants.iter().zip(0..) {
            if index == 0 {
                self.section(&mut out, id, READ_ONLY, false)?;
            }
            align(&mut out, ty.bytes());
            put!(out, "{}:\n", names.address(Symbol::Constant(index), 0));
            put_integer(&mut out, ty, &[bits as u64], self.tables.big_endian);
        }
        Ok(out)
    }
}

fn put_form(out: &mut String, form: &Form, operands: &[Operand], names: &Names, cpu: &Cpu) {
    let mut starts = SmallVec::<[usize; 8]>::new();
    form.operands.iter().fold(0, |start, _| {
        starts.push(start);
        start + operand_length(cpu, &operands[start..])
    });
    for piece in form.syntax {
        let index = match *piece {
            Piece::Text(text) => {
                out.push_str(text);
                continue;
            }
            Piece::Operand(index) => usize::from(index),
        };
        match (cpu.tables[form.operands[index].ty].kind, operands[starts[index]]) {
            (OperandKind::Register(class), Operand::Reg(register)) => {
                let view = register
                    .phys()
                    .and_then(|reg| cpu.view(class, reg))
                    .expect("an operand is in a register of its class");
                out.push_str(cpu.tables[view].name);
            }
            (OperandKind::RegisterList { class, separator }, Operand::Registers(set)) => {
                let members = cpu.tables[class]
                    .members
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| set >> bit & 1 == 1);
                out.push_str(
                    &members
                        .map(|(_, &reg)| cpu.tables[reg].name)
                        .collect::<Vec<_>>()
                        .join(separator),
                );
            }
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 32, .. }),
                Operand::Imm(bits),
            ) => put!(out, "{:?}", f64::from(f32::from_bits(bits as u32))),
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 64, .. }),
                Operand::Imm(bits),
            ) => put!(out, "{:?}", f64::from_bits(bits as u64)),
            (OperandKind::Target(_), Operand::Imm(distance)) => put!(out, ".{distance:+}"),
            (_, Operand::Imm(value)) => put!(out, "{value}"),
            (_, Operand::Symbol(symbol, offset)) => put!(out, "{}", names.address(symbol, offset)),
            (_, Operand::Block(block)) => put!(out, "{}", names.label(block)),
            (_, Operand::Alternative(id)) => {
                put_form(out, &cpu.tables[id].form, &operands[starts[index] + 1..], names, cpu)
            }
            (_, other) => unreachable!("{other:?} is left in `{}`", form.name),
        }
    }
}
