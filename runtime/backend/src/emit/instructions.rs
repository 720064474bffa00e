//! Machine instructions as `Code`, and a block of them as text.

use smallvec::SmallVec;
use tdc_ir::graph::BlockId;
use tdc_mc::code::{Arg, Code, print, print_packet};
use tdc_mc::put;
use tdc_mc::statement::{Address, Statement};
use tdc_tables::{Form, OperandKind};

use super::notes::Notes;
use crate::finish::measure::assembly_text;
use crate::names::Names;
use tdc_cpu::Cpu;
use tdc_machine::InlineTable;
use tdc_machine::{Function, Inst, Opcode, Operand, as_written, packets};

pub(super) struct Writer<'a> {
    pub(super) function: &'a Function,
    pub(super) names: &'a Names<'a>,
    pub(super) cpu: &'a Cpu,
}

/// Symbols and blocks, which an `Arg::Value` indexes.
pub(super) type Values = Vec<Operand>;

/// Empty lists of arguments, kept so that an instruction need not allocate its own.
#[derive(Default)]
pub(super) struct Lists(Vec<Vec<Arg>>);

impl Lists {
    pub(super) fn take_back(&mut self, mut args: Vec<Arg>) {
        while let Some(arg) = args.pop() {
            if let Arg::Alternative(_, inner) = arg
                && !inner.is_empty()
            {
                self.take_back(inner);
            }
        }
        self.0.push(args);
    }
}

impl Writer<'_> {
    /// A branch within a group gets a label, which stays right if the assembler picks other
    /// encodings.
    pub(super) fn text(&self, block: BlockId, notes: &mut Notes) -> Statement {
        let (Writer { function, names, cpu }, insts) = (self, &self.function.blocks[block].insts);
        notes.start_block(block);
        let mut out = String::with_capacity(24 * insts.len());
        let (mut targets, mut at) = (Vec::new(), 0);
        let is_measured = function.is_measured(cpu, insts);
        for packet in packets(insts).filter(|_| is_measured) {
            let distances = packet.iter().filter_map(|inst| function.inner_distance(cpu, inst));
            targets.extend(distances.map(|distance| at + distance));
            at += packet.iter().map(|inst| function.size(cpu, inst)).sum::<i64>();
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
        let (mut values, mut origins) = (Values::new(), Vec::new());
        at = 0;
        for packet in packets(insts) {
            notes.before(packet);
            put_notes(&mut out, notes);
            notes.after(packet);
            put_label(&mut out, at);
            if let Some(text) = assembly_text(function, &packet[0], names, cpu) {
                let start = out.len();
                put!(out, "\t{text}\n");
                if let Opcode::Assembly(index) = packet[0].opcode {
                    let origin = names.objects.statements[usize::from(index)].origin;
                    origins.extend(origin.map(|own| (start..out.len(), own)));
                }
            }
            values.clear();
            let data = self.data(&packet[0], &mut values);
            let codes = self.codes(packet, &mut values);
            let place = |out: &mut String, arg: &Arg| match *arg {
                Arg::Value(index) => self.print_value(out, values[index as usize]),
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
            if let Some(table) = function.inline_table(cpu, &packet[0]) {
                self.print_table(&mut out, &table, block);
            }
            at += packet
                .iter()
                .filter(|_| is_measured)
                .map(|inst| function.size(cpu, inst))
                .sum::<i64>();
        }
        put_label(&mut out, at);
        put_notes(&mut out, notes);
        Statement::Code(out, origins)
    }

    /// The table that ends `block`.
    fn print_table(&self, out: &mut String, table: &InlineTable, block: BlockId) {
        let start = self.names.label(block);
        let directive = [".byte", ".2byte", ".4byte"][table.entry_bytes.ilog2() as usize];
        put!(out, "{start}_table:\n");
        for target in table.targets() {
            put!(
                out,
                "\t{directive}\t({}-{start}_table)/{}\n",
                self.names.label(target),
                table.scale
            );
        }
        for _ in 0..table.padding() {
            out.push_str("\t.byte\t0\n");
        }
    }

    /// A symbol or a block, as an instruction's operand.
    pub(super) fn print_value(&self, out: &mut String, value: Operand) {
        match value {
            Operand::Symbol(symbol, offset) => put!(out, "{}", self.names.address(symbol, offset)),
            other => put!(out, "{}", self.address(other)),
        }
    }

    pub(super) fn address(&self, operand: Operand) -> Address {
        match operand {
            Operand::Symbol(symbol, offset) => {
                Address::of(self.names.symbol(symbol), offset.into())
            }
            Operand::Block(block) => Address::of(self.names.label(block), 0),
            _ => unreachable!("only symbols and blocks are values"),
        }
    }

    /// The entry of a literal pool, if `inst` is one.
    pub(super) fn data(&self, inst: &Inst, values: &mut Values) -> Option<Arg> {
        let (Opcode::Data, [Operand::Alternative(id), operands @ ..]) =
            (inst.opcode, self.function.operands(inst))
        else {
            return None;
        };
        let (form, spare) = (&self.cpu.tables[*id].form, &mut Lists::default());
        Some(Arg::Alternative(*id, self.args(form, &mut operands.iter(), values, spare)))
    }

    pub(super) fn codes(&self, packet: &[Inst], values: &mut Values) -> SmallVec<[Code; 4]> {
        let code = |inst| self.code(inst, values, &mut Lists::default());
        let mut codes: SmallVec<[Code; 4]> =
            as_written(self.cpu.tables, packet).filter_map(code).collect();
        if let Some(suffix) = codes.last().and_then(|last| self.cpu.tables.suffix(last.id)) {
            // One that has joined a packet has its fillers already.
            let count = if codes.len() == 1 { suffix.fillers(self.cpu.tables, 0) } else { 0 };
            codes.insert_many(0, vec![Code::new(suffix.filler, Vec::new()); count]);
            codes.iter_mut().for_each(|code| code.marks = suffix.marks);
        }
        codes
    }

    pub(super) fn code(&self, inst: &Inst, values: &mut Values, spare: &mut Lists) -> Option<Code> {
        let (id, mut operands) = (inst.real()?, self.function.operands(inst).iter());
        Some(Code::new(id, self.args(&self.cpu.tables[id].form, &mut operands, values, spare)))
    }

    fn args(
        &self,
        form: &Form,
        operands: &mut std::slice::Iter<Operand>,
        values: &mut Values,
        spare: &mut Lists,
    ) -> Vec<Arg> {
        let (tables, mut args) = (self.cpu.tables, spare.0.pop().unwrap_or_default());
        for spec in form.operands {
            args.push(match operands.next() {
                Some(Operand::Reg(register))
                    if let OperandKind::Register(class) = tables[spec.ty].kind =>
                {
                    let view = register.phys().and_then(|reg| self.cpu.view(class, reg));
                    Arg::Register(view.expect("an operand is in a register of its class"))
                }
                Some(&Operand::Registers(set)) => Arg::Registers(set),
                Some(&Operand::Imm(number)) => Arg::Number(number),
                Some(&Operand::Alternative(id)) if tables[id].form.operands.is_empty() => {
                    Arg::Alternative(id, Vec::new())
                }
                Some(&Operand::Alternative(id)) => {
                    Arg::Alternative(id, self.args(&tables[id].form, operands, values, spare))
                }
                Some(&value @ (Operand::Symbol(..) | Operand::Block(_))) => {
                    values.push(value);
                    Arg::Value(values.len() as u32 - 1)
                }
                other => unreachable!("{other:?} is left in `{}`", form.name),
            });
        }
        args
    }
}
