//! Reads the packet at a position. A branch and its delay slot count as one.

use std::collections::VecDeque;

use tdc_mc::code::{Arg, Code, Reader};
use tdc_tables::Tables;

use super::memory::Memory;

/// No instruction is longer, with its prefixes and extensions.
const MAX_INSTRUCTION_BYTES: u64 = 48;

/// Where the CPU is in a program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// Where functions are marked, its lowest bit is the instruction set.
    pub(super) marked: u64,
    /// The conditions that an earlier instruction has given to the next ones.
    pub(super) announced: VecDeque<Arg>,
}

pub(super) struct Fetched {
    pub(super) codes: Vec<Code>,
    pub(super) size: u64,
    pub(super) next: Position,
}

pub(super) struct Fetcher {
    tables: &'static Tables,
    /// 1 if the lowest bit of a position is its instruction set, and otherwise 0.
    pub(super) mode_bit: u64,
    /// The features and a reader for each value of that bit.
    modes: [(u64, Reader); 2],
}

impl Position {
    pub(super) fn at(marked: u64) -> Position {
        Position { marked, announced: VecDeque::new() }
    }
}

impl Fetcher {
    pub(super) fn new(tables: &'static Tables, features: u64) -> Fetcher {
        let has_marks = tables.elf.marks_functions();
        let modes = [false, true].map(|is_marked| {
            let mode =
                tables.elf.modes.iter().find(|mode| has_marks && mode.marks_functions == is_marked);
            let features = mode.map_or(features, |mode| tables.make_hold(features, mode.requires));
            (features, Reader::new(tables, features))
        });
        Fetcher { tables, mode_bit: has_marks.into(), modes }
    }

    pub(super) fn address(&self, position: &Position) -> u64 {
        position.marked & !self.mode_bit
    }

    pub(super) fn features(&self, position: &Position) -> u64 {
        self.modes[(position.marked & self.mode_bit) as usize].0
    }

    pub(super) fn fetch(
        &mut self,
        position: &Position,
        memory: &Memory,
    ) -> Result<Fetched, String> {
        let (start, mask) = (self.address(position), self.tables.last_address());
        let reader = &mut self.modes[(position.marked & self.mode_bit) as usize].1;
        reader.resume(&position.announced);
        let (mut codes, mut size) = (Vec::new(), 0);
        loop {
            let address = start.wrapping_add(size) & mask;
            let each = (0..MAX_INSTRUCTION_BYTES)
                .map_while(|offset| memory.byte(address.checked_add(offset)?));
            let bytes: Vec<u8> = each.collect();
            if bytes.is_empty() {
                return Err("there is no memory to fetch an instruction from".to_owned());
            }
            let Some(decoded) = reader.next(&bytes, address as i64, &[]) else {
                let shown: Vec<_> =
                    bytes.iter().take(4).map(|byte| format!("{byte:02x}")).collect();
                return Err(format!("the bytes {} start an illegal instruction", shown.join(" ")));
            };
            size += decoded.size as u64;
            codes.push(decoded.code);
            codes.extend(decoded.suffix.map(|id| Code::new(id, Vec::new())));
            if self.tables.packets.is_some_and(|rules| size > rules.max_bytes.into()) {
                return Err("the packet is too long".to_owned());
            } else if let [first, second] = &codes[..]
                && self.tables[first.id].has_delay_slot
                && self.tables[second.id].has_delay_slot
            {
                return Err("there is a branch in its delay slot".to_owned());
            } else if !decoded.site.continues
                && !matches!(&codes[..], [only] if self.tables[only.id].has_delay_slot)
            {
                let marked = position.marked.wrapping_add(size) & mask;
                let next = Position { marked, announced: reader.announced().clone() };
                return Ok(Fetched { codes, size, next });
            }
        }
    }
}
