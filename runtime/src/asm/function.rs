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
use crate::machine::{Function, Inst, Opcode, Operand, operand_length, packets};
use crate::objects::{Symbol, Table};

impl Printer<'_, '_> {
    pub(crate) fn function(&self, function: &Function, names: &Names, cpu: &Cpu) -> Result<String> {
        let (id, name) = (names.function, &self.spellings[names.function]);
        let insts = || function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
        let mut out = String::with_capacity(24 * insts().count() + 256);
        self.section(&mut out, id, TEXT, true)?;
        self.binding(&mut out, id, true);
        let needs = function.blocks.values().map(|block| block.alignment);
        let own = self.module.globals[id].alignment.max(self.tables.assembly.function_alignment);
        align(&mut out, needs.fold(own, u32::max));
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
            align(&mut out, function.blocks[block].alignment);
            if is_target[block] {
                put!(out, "{}:\n", names.label(block));
            }
            put_block(&mut out, function, block, names, cpu);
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

/// A branch within a group gets a label, which stays right if the assembler picks other encodings.
fn put_block(out: &mut String, function: &Function, block: BlockId, names: &Names, cpu: &Cpu) {
    let insts = &function.blocks[block].insts;
    let (mut targets, mut at) = (Vec::new(), 0);
    let is_measured = function.is_measured(cpu, insts);
    for inst in insts.iter().filter(|_| is_measured) {
        targets.extend(function.inner_distance(cpu, inst).map(|distance| at + distance));
        at += function.size(cpu, inst);
    }
    targets.sort_unstable();
    let put_label = |out: &mut String, at: i64| {
        if targets.binary_search(&at).is_ok() {
            put!(out, "{}_{at}:\n", names.label(block));
        }
    };
    at = 0;
    for packet in packets(insts) {
        put_label(out, at);
        put_packet(out, function, packet, &Place { names, cpu, block, at });
        at +=
            packet.iter().filter(|_| is_measured).map(|inst| function.size(cpu, inst)).sum::<i64>();
    }
    put_label(out, at);
}

/// Where an instruction is.
struct Place<'a> {
    names: &'a Names<'a>,
    cpu: &'a Cpu,
    block: BlockId,
    at: i64,
}

fn put_packet(out: &mut String, function: &Function, packet: &[Inst], place: &Place) {
    let cpu = place.cpu;
    let brackets = cpu.tables.packets.filter(|_| packet[0].opcode != Opcode::Data);
    for (index, inst) in packet.iter().enumerate() {
        out.push('\t');
        if let Some(brackets) = brackets {
            put!(out, "{:1$} ", if index == 0 { brackets.open } else { "" }, brackets.open.len());
        }
        let (form, operands) = match (inst.opcode, function.operands(inst)) {
            (Opcode::Real(id), operands) => (&cpu.tables[id].form, operands),
            (_, [Operand::Alternative(id), operands @ ..]) => (&cpu.tables[*id].form, operands),
            _ => unreachable!("the frame pass expands all else"),
        };
        put_form(out, form, operands, place);
        if let Some(brackets) = brackets.filter(|_| index + 1 == packet.len()) {
            put!(out, " {}", brackets.close);
        }
        out.push('\n');
    }
}

fn put_form(out: &mut String, form: &Form, operands: &[Operand], place: &Place) {
    let Place { names, cpu, block, at } = *place;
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
            (OperandKind::RegisterList(list), Operand::Registers(set)) => {
                let names: Vec<_> =
                    list.members(cpu.tables, set).map(|reg| cpu.tables[reg].name).collect();
                out.push_str(&names.join(list.separator));
            }
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 32, .. }),
                Operand::Imm(bits),
            ) => put!(out, "{:?}", f64::from(f32::from_bits(bits as u32))),
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 64, .. }),
                Operand::Imm(bits),
            ) => put!(out, "{:?}", f64::from_bits(bits as u64)),
            (OperandKind::Target(_), Operand::Imm(distance)) => {
                put!(out, "{}_{}", names.label(block), at + distance)
            }
            (_, Operand::Imm(value)) => put!(out, "{value}"),
            (_, Operand::Symbol(symbol, offset)) => put!(out, "{}", names.address(symbol, offset)),
            (_, Operand::Block(block)) => put!(out, "{}", names.label(block)),
            (_, Operand::Alternative(id)) => {
                put_form(out, &cpu.tables[id].form, &operands[starts[index] + 1..], place)
            }
            (_, other) => unreachable!("{other:?} is left in `{}`", form.name),
        }
    }
}
