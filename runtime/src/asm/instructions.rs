//! Prints or encodes a block's instructions.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_tables::{Form, OperandKind};

use super::notes::Notes;
use super::{Address, Names, Statement};
use crate::code::{
    Arg, Code, Encoded, Fixup, Known, Site, arrange, encode, encode_data, print, print_packet,
};
use crate::cpu::Cpu;
use crate::graph::BlockId;
use crate::machine::{Function, Inst, Opcode, Operand, packets};
use crate::objects::Fragment;
use crate::put;

pub(super) struct Writer<'a> {
    function: &'a Function,
    names: &'a Names<'a>,
    cpu: &'a Cpu,
    /// The offset of each block, if instructions are encoded.
    starts: Option<SecondaryMap<BlockId, i64>>,
}

/// The symbols and blocks of a packet, which an `Arg::Value` indexes.
type Values = SmallVec<[Operand; 4]>;

impl<'a> Writer<'a> {
    pub(super) fn new(
        function: &'a Function,
        names: &'a Names<'a>,
        cpu: &'a Cpu,
        encodes: bool,
    ) -> Writer<'a> {
        let starts =
            encodes.then(|| function.block_starts(|block| function.block_size(cpu, block)));
        Writer { function, names, cpu, starts }
    }

    pub(super) fn block(
        &self,
        block: BlockId,
        notes: &mut Notes,
        out: &mut Vec<Statement>,
    ) -> Result<(), String> {
        let insts = &self.function.blocks[block].insts;
        notes.start_block(block);
        let Some(starts) = &self.starts else {
            out.push(Statement::Text(self.text(block, insts, notes)));
            return Ok(());
        };
        let tables = self.cpu.tables;
        let mut bytes = Vec::with_capacity(4 * insts.len());
        let mut fixups = Vec::new();
        let is_code = insts.first().is_some_and(|first| first.opcode != Opcode::Data);
        let mut start = starts[block];
        for packet in packets(insts) {
            notes.before(packet);
            if !notes.waiting.is_empty() {
                start += bytes.len() as i64;
                out.extend((!bytes.is_empty()).then(|| Statement::Encoded {
                    bytes: std::mem::take(&mut bytes),
                    fixups: std::mem::take(&mut fixups),
                    is_code,
                }));
                out.append(&mut notes.waiting);
            }
            notes.after(packet);
            let (mut values, origin) = (Values::new(), start + bytes.len() as i64);
            let mut add = |encoded: Encoded, values: &Values| {
                let before = bytes.len() as u32;
                let named = |fixup: Fixup| {
                    (
                        Fixup { offset: before + fixup.offset, ..fixup },
                        self.address(values[fixup.value as usize]),
                    )
                };
                fixups.extend(encoded.fixups.into_iter().map(named));
                bytes.extend(encoded.bytes);
                start + bytes.len() as i64
            };
            if let Some(Arg::Alternative(id, args)) = self.data(&packet[0], &mut values) {
                add(
                    encode_data(tables, id, &args).map_err(|misfit| misfit.explain(tables))?,
                    &values,
                );
                continue;
            }
            let mut codes = self.codes(packet, &mut values);
            let known = |index: u32| match values[index as usize] {
                Operand::Block(target) => Known::Near { address: starts[target], is_final: true },
                _ => Known::Elsewhere,
            };
            let order = arrange(tables, &codes.iter().collect::<SmallVec<[_; 4]>>())?;
            let mut address = origin;
            for (position, &(index, producer)) in order.iter().enumerate() {
                codes[index].producer = producer;
                let encoded = encode(
                    tables,
                    &codes[index],
                    Site { address, origin, continues: position + 1 < order.len() },
                    &known,
                );
                address = add(
                    encoded.map_err(|misfit| {
                        format!(
                            "`{}`: {}",
                            tables[codes[index].id].form.name,
                            misfit.explain(tables)
                        )
                    })?,
                    &values,
                );
            }
        }
        out.extend((!bytes.is_empty()).then_some(Statement::Encoded { bytes, fixups, is_code }));
        out.append(&mut notes.waiting);
        Ok(())
    }

    /// A branch within a group gets a label, which stays right if the assembler picks other
    /// encodings.
    fn text(&self, block: BlockId, insts: &[Inst], notes: &mut Notes) -> String {
        let Writer { function, names, cpu, .. } = self;
        let mut out = String::with_capacity(24 * insts.len());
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
        let put_notes = |out: &mut String, notes: &mut Notes| {
            notes.waiting.drain(..).for_each(|note| note.print(out, ""))
        };
        at = 0;
        for packet in packets(insts) {
            notes.before(packet);
            put_notes(&mut out, notes);
            notes.after(packet);
            put_label(&mut out, at);
            self.inline_assembly(&mut out, &packet[0]);
            let mut values = Values::new();
            let data = self.data(&packet[0], &mut values);
            let codes = self.codes(packet, &mut values);
            let place = |out: &mut String, arg: &Arg| match *arg {
                Arg::Value(index) => match values[index as usize] {
                    Operand::Symbol(symbol, offset) => {
                        put!(out, "{}", names.address(symbol, offset))
                    }
                    other => put!(out, "{}", self.address(other)),
                },
                _ => {
                    put!(out, "{}_{}", names.label(block), at + arg.number(cpu.tables).unwrap_or(0))
                }
            };
            if let Some(Arg::Alternative(id, args)) = data {
                out.push('\t');
                print(&mut out, cpu.tables, &cpu.tables[id].form, &args, &place);
                out.push('\n');
            }
            print_packet(&mut out, cpu.tables, &codes, &place);
            at += packet
                .iter()
                .filter(|_| is_measured)
                .map(|inst| function.size(cpu, inst))
                .sum::<i64>();
        }
        put_label(&mut out, at);
        put_notes(&mut out, notes);
        out
    }

    fn inline_assembly(&self, out: &mut String, inst: &Inst) {
        let Opcode::Assembly(index) = inst.opcode else { return };
        out.push('\t');
        for fragment in &self.names.objects.assemblies[usize::from(index)].fragments {
            match *fragment {
                Fragment::Text(ref text) => out.push_str(text),
                Fragment::Symbol(symbol, offset) => {
                    put!(out, "{}", self.names.address(symbol, offset))
                }
                Fragment::Register(operand, class) => {
                    let held = self.function.operands(inst)[operand]
                        .register()
                        .and_then(|register| register.phys());
                    out.extend(
                        held.map(|reg| {
                            self.cpu.tables[self.cpu.view(class, reg).unwrap_or(reg)].name
                        }),
                    );
                }
            }
        }
        out.push('\n');
    }

    fn address(&self, operand: Operand) -> Address {
        match operand {
            Operand::Symbol(symbol, offset) => {
                Address::of(self.names.symbol(symbol), offset.into())
            }
            Operand::Block(block) => Address::of(self.names.label(block), 0),
            _ => unreachable!("only symbols and blocks are values"),
        }
    }

    /// The entry of a literal pool, if `inst` is one.
    fn data(&self, inst: &Inst, values: &mut Values) -> Option<Arg> {
        let (Opcode::Data, [Operand::Alternative(id), operands @ ..]) =
            (inst.opcode, self.function.operands(inst))
        else {
            return None;
        };
        Some(Arg::Alternative(
            *id,
            self.args(&self.cpu.tables[*id].form, &mut operands.iter(), values),
        ))
    }

    fn codes(&self, packet: &[Inst], values: &mut Values) -> SmallVec<[Code; 4]> {
        let real =
            packet.iter().filter_map(|inst| Some((inst.real()?, self.function.operands(inst))));
        real.map(|(id, operands)| {
            Code::new(id, self.args(&self.cpu.tables[id].form, &mut operands.iter(), values))
        })
        .collect()
    }

    fn args(
        &self,
        form: &Form,
        operands: &mut std::slice::Iter<Operand>,
        values: &mut Values,
    ) -> Vec<Arg> {
        let tables = self.cpu.tables;
        let arg =
            |spec: &tdc_tables::OperandSpec| match (tables[spec.ty].kind, operands.next().copied())
            {
                (OperandKind::Register(class), Some(Operand::Reg(register))) => {
                    let view = register.phys().and_then(|reg| self.cpu.view(class, reg));
                    Arg::Register(view.expect("an operand is in a register of its class"))
                }
                (_, Some(Operand::Registers(set))) => Arg::Registers(set),
                (_, Some(Operand::Imm(number))) => Arg::Number(number),
                (_, Some(Operand::Alternative(id))) => {
                    Arg::Alternative(id, self.args(&tables[id].form, operands, values))
                }
                (_, Some(value @ (Operand::Symbol(..) | Operand::Block(_)))) => {
                    values.push(value);
                    Arg::Value(values.len() as u32 - 1)
                }
                (_, other) => unreachable!("{other:?} is left in `{}`", form.name),
            };
        form.operands.iter().map(arg).collect()
    }
}
