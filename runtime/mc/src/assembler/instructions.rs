//! Chooses among the readings of an instruction, and gathers packets and literal pools.

use std::borrow::Cow;

use smallvec::SmallVec;
use tdc_tables::{Feature, InstructionId};

use super::Assembler;
use super::matcher::Matcher;
use crate::code::{
    Code, Known, Placed, Site, arrange, encode, keep_shortest, pairs, print, slot_padding,
};
use crate::elf::build::Flexible;

/// A bound on the work of backtracking.
const MAX_LENGTH: usize = 16_384;

impl Assembler<'_> {
    pub(super) fn instruction(&mut self, line: &str) -> Result<(), String> {
        match self.tables.packets {
            Some(brackets) if line == brackets.open => {
                self.outside_packet()?;
                self.packet = Some(Vec::new());
                return Ok(());
            }
            Some(brackets) if let Some(suffix) = line.strip_prefix(brackets.close) => {
                let mut packet = self.packet.take().ok_or("no packet is open")?;
                if !suffix.is_empty() {
                    self.add_suffix(&mut packet, &String::from_iter(suffix.split_whitespace()))?;
                }
                return self.emit(packet);
            }
            _ if line.starts_with("/*") => return Err("this comment does not end".to_owned()),
            _ if line.len() > MAX_LENGTH => {
                return Err(format!("an instruction may have at most {MAX_LENGTH} characters"));
            }
            _ => {}
        }
        let (mnemonic, operands) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        let line = &*match self.with_registers(operands) {
            Cow::Borrowed(_) => Cow::from(line),
            Cow::Owned(operands) => format!("{mnemonic}{operands}").into(),
        };
        self.dot_offset = self.tables.assembly.dot_offset;
        let readings = match self.leading.take() {
            Some(first) => self.readings(&format!("{first}\n{line}")),
            None => self.readings(line),
        };
        self.dot_offset = 0;
        let readings = readings?;
        self.announced.extend(readings[0].announced(self.tables));
        match &mut self.packet {
            Some(packet) => packet.push(readings),
            None => {
                let id = readings[0].id;
                self.emit(vec![readings])?;
                self.pad_delay_slot(id)?;
            }
        }
        Ok(())
    }

    fn add_suffix(&self, packet: &mut Vec<Vec<Code>>, text: &str) -> Result<(), String> {
        let all = self.tables.suffixes();
        let Some(own) = all.iter().find(|own| own.spellings.contains(&text)) else {
            let known = Vec::from_iter(all.iter().map(|own| format!("`{}`", own.spellings[0])));
            return Err(format!("`{text}` cannot follow a packet; {} can", known.join(", ")));
        };
        let size = packet.iter().map(|readings| readings[0].size(self.tables)).sum();
        let added = std::iter::repeat_n(own.filler, own.fillers(self.tables, size)).chain([own.id]);
        packet.extend(added.map(|id| vec![Code::new(id, Vec::new())]));
        packet.iter_mut().flatten().for_each(|code| code.marks = own.marks);
        Ok(())
    }

    /// Fills the slot of an instruction that has one, if a feature leaves that to the assembler.
    fn pad_delay_slot(&mut self, id: InstructionId) -> Result<(), String> {
        let (tables, features) = (self.tables, self.out.features);
        let fills =
            |(bit, own): (usize, &Feature)| own.fills_delay_slots && features >> bit & 1 == 1;
        if !tables[id].has_delay_slot || !tables.features.iter().enumerate().any(fills) {
            return Ok(());
        }
        self.out.encoded(&slot_padding(tables, features, id), &[], true)
    }

    /// The instructions whose own syntax `line` has.
    pub fn own_readings(&mut self, line: &str) -> Vec<Code> {
        let syntax = self.syntax();
        Matcher::new(self, &syntax, line).without_aliases().readings()
    }

    pub fn reads_shorter(&mut self, line: &str, size: usize) -> bool {
        let (tables, syntax) = (self.tables, self.syntax());
        Matcher::new(self, &syntax, line).readings().iter().any(|code| code.size(tables) < size)
    }

    /// Every reading of `line`. Most lines of a compiler's output have come before.
    pub(super) fn matches(&mut self, line: &str) -> Result<Vec<Code>, String> {
        let (features, syntax) = (self.out.features, self.syntax());
        if let Some((_, readings)) = self.seen.get(line).filter(|seen| seen.0 == features) {
            return Ok(readings.clone());
        }
        self.has_read_symbol = false;
        let mut matcher = Matcher::new(self, &syntax, line);
        let readings = matcher.readings();
        matcher.note_suspects(&readings);
        if readings.is_empty() {
            return Err(Matcher::new(self, &syntax, line).complaint());
        } else if !self.has_read_symbol && !readings.iter().any(Code::has_values) {
            self.seen.insert(line.to_owned(), (features, readings.clone()));
        }
        Ok(readings)
    }

    /// `line` without the suffix by which its mnemonic asks for a size, and that size.
    pub(super) fn without_size<'t>(&self, line: &'t str) -> (Cow<'t, str>, Option<u8>) {
        let (mnemonic, operands) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        for &(suffix, size) in self.tables.assembly.size_suffixes {
            let at = mnemonic.len().saturating_sub(suffix.len());
            if mnemonic.get(at..).is_some_and(|end| end.eq_ignore_ascii_case(suffix)) {
                return ([&mnemonic[..at], operands].concat().into(), Some(size));
            }
        }
        (line.into(), None)
    }

    /// Those that could be right, best first. All but the last wait on some value.
    fn readings(&mut self, line: &str) -> Result<Vec<Code>, String> {
        let tables = self.tables;
        let (line, size) = self.without_size(line);
        let mut readings = self.matches(&line)?;
        if let Some(condition) = self.announced.pop_front() {
            readings.retain(|code| code.condition(tables) == Some(&condition));
            if let (true, crate::code::Arg::Alternative(id, args)) =
                (readings.is_empty(), &condition)
            {
                let mut name = String::new();
                print(&mut name, tables, &tables[*id].form, args, &|_, _| {});
                return Err(format!("here an instruction must have the condition `{name}`"));
            }
        } else if self.needs_announcing {
            readings.retain(|code| code.condition(tables).is_none());
        }
        if readings.is_empty() {
            return Err("an instruction before this one must announce its condition".to_owned());
        }
        if let Some(size) = size {
            readings.retain(|code| code.size(tables) == usize::from(size));
            readings
                .first()
                .ok_or_else(|| format!("this instruction has no encoding of {size} bytes"))?;
        }
        keep_shortest(tables, &mut readings);
        Ok(readings)
    }

    fn emit(&mut self, mut packet: Vec<Vec<Code>>) -> Result<(), String> {
        self.out.align_after_data()?;
        let (tables, origin) = (self.tables, self.out.position());
        let all: SmallVec<[&[Code]; 4]> = packet.iter().map(Vec::as_slice).collect();
        let is_local = |value| self.out.is_inner_place(value);
        let mut pairs = pairs(tables, self.out.features, &all, &is_local);
        let best: SmallVec<[&Code; 4]> = all.into_iter().map(|readings| &readings[0]).collect();
        let order = arrange(tables, &best, &pairs)?;
        drop(best);
        for (position, &Placed { members: [index, _], pair, producer }) in order.iter().enumerate()
        {
            let mut readings =
                std::mem::take(pair.map_or(&mut packet[index], |own| &mut pairs[own].readings));
            let continues = position + 1 < order.len();
            readings.iter_mut().for_each(|code| code.producer = producer);
            // Which of its words are marked depends on the sizes of those before it.
            if readings[0].has_values() || readings[0].marks != 0 {
                let marks_functions = self.out.mode().is_some_and(|mode| mode.marks_functions);
                self.out.piece(Flexible::Instruction {
                    readings,
                    origin,
                    continues,
                    marks_functions,
                })?;
            } else {
                let encoded =
                    encode(tables, &readings[0], Site { continues, ..Site::default() }, &|_| {
                        Known::Elsewhere
                    });
                self.out.encoded(
                    &encoded.map_err(|misfit| misfit.explain(tables))?.bytes,
                    &[],
                    true,
                )?;
            }
        }
        Ok(())
    }

    /// Writes the literals that wait in this section.
    pub(super) fn place_literals(&mut self) -> Result<(), String> {
        let section = self.out.current;
        let waiting = self.literals.extract_if(.., |literal| literal.section == section);
        for literal in waiting.collect::<Vec<_>>() {
            self.out.align(
                literal.size.min(self.tables.pointer.bytes() as usize).next_power_of_two() as u64,
            )?;
            self.out.label(literal.label)?;
            self.out.value(literal.size, literal.value, None)?;
        }
        Ok(())
    }
}
