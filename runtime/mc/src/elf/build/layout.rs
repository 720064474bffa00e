//! Sizes the pieces of every section, and then puts their bytes in.
//!
//! An instruction takes the first reading that fits and never shrinks again, so the iteration ends
//! unless a count depends on its own size.

use super::{Builder, Flexible, How, Pending, Piece, Position, too_large};
use crate::code::{Code, Encoded, Site, encode};
use crate::elf::MAX_FILE_BYTES;
use crate::fault::{Fault, Result};

const MAX_ROUNDS: usize = 200;

impl Builder {
    pub(super) fn lay_out(&mut self) -> Result<()> {
        self.is_laid_out = true;
        for round in 0.. {
            let Some(line) = self.resize(round == 0) else { break };
            if round == MAX_ROUNDS {
                return Err(Fault::new(line, "the size of this does not settle"));
            }
        }
        let mut total = 0;
        for index in 0..self.sections.len() {
            self.fill_in(index, &mut total)?;
        }
        Ok(())
    }

    /// Gives the line of a piece whose size changed. At first, distances are not worth looking at.
    fn resize(&mut self, is_first: bool) -> Option<usize> {
        let mut changed = None;
        for section in 0..self.sections.len() {
            // Instructions see the last round's addresses, so that both ends of a branch agree.
            let grown = |(index, piece): (usize, &Piece)| match &piece.kind {
                Flexible::Instruction { readings, .. } => {
                    let fits = |code: &&Code| {
                        is_first
                            || readings.len() == 1
                            || self.instruction(section, index, code).is_ok()
                    };
                    let mut large =
                        readings.iter().filter(|code| code.size(self.tables) as u64 >= piece.size);
                    Some(large.find(fits).map_or(piece.size, |code| code.size(self.tables) as u64))
                }
                _ => None,
            };
            let sizes: Vec<_> =
                self.sections[section].pieces.iter().enumerate().map(grown).collect();
            let mut total = 0u64;
            for (index, size) in sizes.into_iter().enumerate() {
                let size = size.unwrap_or_else(|| self.size(section, index).unwrap_or(0));
                total = total.saturating_add(size).min(1 << 62);
                let piece = &mut self.sections[section].pieces[index];
                if (piece.size, piece.total) != (size, total) {
                    (piece.size, piece.total, changed) =
                        (size, total, changed.or(Some(piece.line)));
                }
            }
        }
        changed
    }

    /// The most bytes that the section of `start` may come to have from there to its present end.
    pub(crate) fn greatest_size_since(&self, start: Position) -> u64 {
        let section = &self.sections[start.section];
        let mut total = section.header.size - start.offset;
        for piece in &section.pieces[start.pieces..] {
            let known = |value| self.number(value).map_or(0, |number| number.max(0) as u64);
            total = total.saturating_add(match &piece.kind {
                Flexible::Align { bytes, most, .. } => (bytes - 1).min(*most),
                Flexible::Fill { count, filler } => {
                    known(*count).saturating_mul(filler.len() as u64)
                }
                Flexible::Advance { to, .. } => {
                    self.evaluate(*to).map_or(0, |sum| sum.number.max(0) as u64)
                }
                Flexible::Leb128 { .. } => 10,
                Flexible::Instruction { readings, .. } => {
                    readings[readings.len() - 1].size(self.tables) as u64
                }
            });
        }
        total
    }

    fn start(&self, section: usize, index: usize) -> Position {
        Position { section, pieces: index, offset: self.sections[section].pieces[index].offset }
    }

    /// The size of a piece that is no instruction.
    fn size(&self, section: usize, index: usize) -> Result<u64, String> {
        let piece = &self.sections[section].pieces[index];
        let address = self.address(self.start(section, index));
        let size = match &piece.kind {
            Flexible::Align { bytes, most, .. } => {
                Some(address.wrapping_neg() as u64 & (bytes - 1))
                    .filter(|gap| gap <= most)
                    .or(Some(0))
            }
            Flexible::Fill { count, filler } => u64::try_from(self.constant(*count)?)
                .ok()
                .map(|count| count.saturating_mul(filler.len() as u64)),
            Flexible::Advance { to, .. } => {
                let sum = self.evaluate(*to)?;
                let base = sum.plus.map(|id| {
                    self.position_of(id)
                        .filter(|at| at.section == section)
                        .ok_or("this is not in the same section")
                });
                let target =
                    base.transpose()?.map_or(0, |at| self.address(at)).wrapping_add(sum.number);
                u64::try_from(target.wrapping_sub(address)).ok()
            }
            Flexible::Leb128 { value, is_signed } => {
                Some(piece.size.max(leb128(self.constant(*value)?, *is_signed, 0).len() as u64))
            }
            Flexible::Instruction { .. } => Some(piece.size),
        };
        size.ok_or_else(|| "this would go backwards".to_owned())
    }

    fn instruction(&self, section: usize, index: usize, code: &Code) -> Result<Encoded, String> {
        let Flexible::Instruction { origin, continues, marks_functions, .. } =
            self.sections[section].pieces[index].kind
        else {
            unreachable!("only an instruction has readings")
        };
        let site = Site {
            address: self.address(self.start(section, index)),
            origin: self.address(origin),
            continues,
        };
        encode(self.tables, code, site, &|operand| self.known(operand, section, marks_functions))
            .map_err(|misfit| misfit.explain(self.tables))
    }

    /// `total` counts the bytes of the file so far.
    fn fill_in(&mut self, section: usize, total: &mut u64) -> Result<()> {
        let mut misfits = Vec::new();
        let own = &self.sections[section];
        let (mut bytes, mut pending, mut copied) = (Vec::new(), Vec::new(), 0);
        let size = own.header.size + own.pieces.last().map_or(0, |last| last.total);
        if !own.header.is_zeroed() && *total + size <= MAX_FILE_BYTES {
            bytes.reserve_exact(size as usize);
        }
        for (index, piece) in own.pieces.iter().enumerate() {
            let fault = |why: String| Fault::new(piece.line, why);
            self.size(section, index).map_err(fault)?;
            if piece.offset + piece.total
                > self.tables.pointer.mask().max(u32::MAX.into()).min(1 << 61)
            {
                return Err(fault(format!(
                    "`{}` is larger than the address space",
                    own.header.name
                )));
            } else if own.header.is_zeroed() {
                continue;
            } else if *total + piece.offset + piece.total > MAX_FILE_BYTES {
                return Err(fault(too_large()));
            }
            bytes.extend_from_slice(
                &own.header.bytes
                    [std::mem::replace(&mut copied, piece.offset as usize)..piece.offset as usize],
            );
            let mut size = piece.size as usize;
            if let Flexible::Align { longer, .. } = piece.kind {
                while let Some(filler) = longer.iter().find(|own| own.len() <= size) {
                    bytes.extend_from_slice(filler);
                    size -= filler.len();
                }
            }
            match &piece.kind {
                Flexible::Align { filler, .. } | Flexible::Fill { filler, .. } => {
                    let start = bytes.len() + size % filler.len().max(1);
                    bytes.resize(bytes.len() + size, 0);
                    if filler.iter().any(|&byte| byte != 0) {
                        for place in bytes[start..].chunks_mut(filler.len()) {
                            place.copy_from_slice(filler);
                        }
                    }
                }
                Flexible::Advance { filler, .. } => bytes.resize(bytes.len() + size, *filler),
                Flexible::Leb128 { value, is_signed } => {
                    bytes.extend(leb128(self.constant(*value).map_err(fault)?, *is_signed, size))
                }
                Flexible::Instruction { readings, .. } => {
                    let mut same = readings.iter().filter(|code| code.size(self.tables) == size);
                    // The longest reading has the most reach, so its complaint is the one to show.
                    let encoded = same.find_map(|code| self.instruction(section, index, code).ok());
                    let longest = &readings[readings.len() - 1];
                    let encoded = match encoded
                        .map_or_else(|| self.instruction(section, index, longest), Ok)
                    {
                        Ok(encoded) => encoded,
                        Err(why) => {
                            misfits.push(fault(why));
                            bytes.resize(bytes.len() + size, 0);
                            continue;
                        }
                    };
                    pending.extend(encoded.fixups.iter().map(|&fixup| Pending {
                        at: Position {
                            offset: piece.offset + u64::from(fixup.offset),
                            ..self.start(section, index)
                        },
                        value: self.operands[fixup.value as usize],
                        line: piece.line,
                        how: How::Code(fixup),
                    }));
                    bytes.extend(encoded.bytes);
                }
            }
        }
        if !own.header.is_zeroed() && *total + size > MAX_FILE_BYTES {
            return Err(Fault::new(self.line, too_large()));
        }
        let own = &mut self.sections[section];
        bytes.extend_from_slice(&own.header.bytes[copied..]);
        *total += bytes.len() as u64;
        own.header.size += own.pieces.last().map_or(0, |last| last.total);
        own.header.bytes = bytes;
        own.pending.append(&mut pending);
        self.faults.append(&mut misfits);
        Ok(())
    }
}

/// At least `size` bytes, so that a number that shrinks moves nothing.
fn leb128(mut number: i64, is_signed: bool, size: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let low = number as u8 & 0x7f;
        number = if is_signed { number >> 7 } else { (number as u64 >> 7) as i64 };
        let is_last =
            number == if is_signed && low & 0x40 != 0 { -1 } else { 0 } && bytes.len() + 1 >= size;
        bytes.push(low | if is_last { 0 } else { 0x80 });
        if is_last {
            return bytes;
        }
    }
}
