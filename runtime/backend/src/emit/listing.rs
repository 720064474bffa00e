//! A function's final code with one row for each instruction, for those who want to look into it.

use tdc_ir::graph::BlockId;
use tdc_mc::code::{Arg, Code, Known, Site, arrange, encode, print, print_distance, print_packet};

use super::instructions::{Values, Writer};
use crate::finish::measure::assembly_text;
use crate::names::Names;
use crate::optimise::schedule::cycles;
use tdc_cpu::Cpu;
use tdc_machine::{Function, Inst, Operand, as_written, packets};

pub struct Block {
    pub label: String,
    /// What dumps call it.
    pub name: String,
    /// Indices among the function's blocks.
    pub successors: Vec<usize>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub text: String,
    /// `None` for inline assembly and for data.
    pub code: Option<Code>,
    /// Empty if they depend on the size of inline assembly.
    pub bytes: Vec<u8>,
    pub relocations: Vec<&'static str>,
    pub location: u32,
    /// It counts from the start of the block.
    pub cycle: u32,
}

pub(crate) fn listing(function: &Function, names: &Names, cpu: &Cpu) -> Vec<Block> {
    let writer = Writer { function, names, cpu };
    let starts = function.block_starts(|block| function.block_size(cpu, block));
    let has_assembly = function.has_assembly();
    let start_of = |block| (!has_assembly).then(|| starts[block]);
    let mut blocks = Vec::new();
    for &id in &function.layout {
        let (own, mut rows, mut address) = (&function.blocks[id], Vec::new(), starts[id]);
        for (packet, cycle) in packets(&own.insts).zip(cycles(function, cpu, &own.insts)) {
            rows.extend(
                writer.rows(packet, address, &start_of).into_iter().map(|row| Row { cycle, ..row }),
            );
            address += packet.iter().map(|inst| function.size(cpu, inst)).sum::<i64>();
        }
        let place = |to| function.layout.iter().position(|&other| other == to);
        let mut successors = Vec::from_iter(own.successors.iter().filter_map(|own| place(own.to)));
        successors.sort_unstable();
        successors.dedup();
        blocks.push(Block {
            label: names.label(id).to_string(),
            name: id.to_string(),
            successors,
            rows,
        });
    }
    blocks
}

impl Writer<'_> {
    fn rows(
        &self,
        packet: &[Inst],
        origin: i64,
        start_of: &dyn Fn(BlockId) -> Option<i64>,
    ) -> Vec<Row> {
        let (tables, mut values, mut text) = (self.cpu.tables, Values::new(), String::new());
        let (data, mut codes) =
            (self.data(&packet[0], &mut values), self.codes(packet, &mut values));
        let place = |out: &mut String, arg: &Arg| match *arg {
            Arg::Value(index) => self.print_value(out, values[index as usize]),
            _ => print_distance(out, tables, arg.number(tables).unwrap_or(0)),
        };
        if codes.is_empty() {
            text.extend(assembly_text(self.function, &packet[0], self.names, self.cpu));
            if let Some(Arg::Alternative(id, args)) = data {
                print(&mut text, tables, &tables[id].form, &args, &place);
            }
            let row = |line: &str| Row {
                text: line.trim().to_owned(),
                location: packet[0].location,
                ..Row::default()
            };
            return text.lines().filter(|line| !line.trim().is_empty()).map(row).collect();
        }
        print_packet(&mut text, tables, &codes, &place);
        // The syntax of one instruction may have several lines.
        let mut lines = text.lines();
        let mut rows = Vec::new();
        // The fillers for a suffix that is alone are in no packet of the function.
        let insts = as_written(tables, packet).filter(|own| own.real().is_some()).cycle();
        for (inst, code) in insts.zip(codes.iter().filter(|own| tables.suffix(own.id).is_none())) {
            let count = 1 + tables[code.id].form.syntax_text().matches('\n').count();
            let own = Vec::from_iter(
                lines.by_ref().take(count).map(|line| line.trim_start_matches('\t')),
            );
            rows.push(Row { text: own.join("; "), location: inst.location, ..Row::default() });
        }
        let known = |index: u32| match values[index as usize] {
            Operand::Block(target) if let Some(address) = start_of(target) => {
                Known::Near { address, is_final: true }
            }
            _ => Known::Elsewhere,
        };
        let order = match tables.packets {
            Some(_) => {
                arrange(tables, &Vec::from_iter(&codes)).map(|own| own.to_vec()).unwrap_or_default()
            }
            None => (0..codes.len()).map(|index| (index, 0)).collect(),
        };
        let mut site = Site { address: origin, origin, continues: false };
        for (position, &(index, producer)) in order.iter().enumerate() {
            let (code, row) = (&mut codes[index], &mut rows[index]);
            (code.producer, site.continues) = (producer, position + 1 < order.len());
            if let Ok(encoded) = encode(tables, code, site, &known) {
                row.bytes = encoded.bytes.to_vec();
                row.relocations =
                    encoded.fixups.iter().map(|own| tables[own.relocation].name).collect();
            }
            row.code = Some(code.clone());
            site.address += code.size(tables) as i64;
            site.origin = if tables.packets.is_some() { origin } else { site.address };
        }
        rows
    }
}
