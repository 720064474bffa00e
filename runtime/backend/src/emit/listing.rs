//! A function's final code with one row for each instruction, for those who want to look into it.

use tdc_mc::code::{Arg, Code, Known, Site, encode, print, print_distance, print_packet};

use super::instructions::{Values, Writer};
use super::stored::{Stored, Word, known, next_packet};
use crate::finish::measure::assembly_text;
use crate::names::Names;
use crate::optimise::schedule::cycles;
use tdc_cpu::Cpu;
use tdc_machine::{Function, Inst, as_written, packets};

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
    /// What the bytes encode, which may be a fusion with another row.
    pub stored: Option<Code>,
    /// Empty if they depend on the size of inline assembly.
    pub bytes: Vec<u8>,
    pub relocations: Vec<&'static str>,
    pub location: u32,
    /// It counts from the start of the block.
    pub cycle: u32,
}

pub(crate) fn listing(function: &Function, names: &Names, cpu: &Cpu) -> Result<Vec<Block>, String> {
    let (writer, mut values) = (Writer { function, names, cpu }, Values::new());
    let Stored { words, starts } = writer.stored(&mut values)?;
    let has_assembly = function.has_assembly();
    let known = |index: u32| match has_assembly {
        true => Known::Elsewhere,
        false => known(values[index as usize], &starts),
    };
    let mut blocks = Vec::new();
    for &id in &function.layout {
        let (own, mut rows, mut address) = (&function.blocks[id], Vec::new(), starts[id]);
        let mut words = &words[id][..];
        for (packet, cycle) in packets(&own.insts).zip(cycles(function, cpu, &own.insts)) {
            let mut new = writer.rows(packet);
            address = add_bytes(&mut new, next_packet(packet, &mut words), address, &known, cpu);
            rows.extend(new.into_iter().map(|row| Row { cycle, ..row }));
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
    Ok(blocks)
}

/// Gives the address after the packet.
fn add_bytes(
    rows: &mut [Row],
    words: &[Word],
    start: i64,
    known: &dyn Fn(u32) -> Known,
    cpu: &Cpu,
) -> i64 {
    let (tables, mut address) = (cpu.tables, start);
    for word in words {
        let site = match tables.packets {
            Some(_) => word.site(address, start),
            None => Site { address, origin: address, continues: false },
        };
        if let Ok(encoded) = encode(tables, &word.code, site, known) {
            let relocations = encoded.fixups.iter().map(|own| tables[own.relocation].name);
            for index in word.members {
                let row = &mut rows[index];
                (row.stored, row.bytes) = (Some(word.code.clone()), encoded.bytes.to_vec());
                row.relocations = relocations.clone().collect();
            }
        }
        address += word.code.size(tables) as i64;
    }
    address
}

impl Writer<'_> {
    fn rows(&self, packet: &[Inst]) -> Vec<Row> {
        let (tables, mut values, mut text) = (self.cpu.tables, Values::new(), String::new());
        let (data, codes) = (self.data(&packet[0], &mut values), self.codes(packet, &mut values));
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
            let (text, code) = (own.join("; "), Some(code.clone()));
            rows.push(Row { text, code, location: inst.location, ..Row::default() });
        }
        rows
    }
}
