//! The forms in which a linked program is written.
//!
//! An image has the bytes that must be in memory at the start, each at its load address.

use ihex::Record;

use super::Linked;
use crate::elf::MAX_FILE_BYTES;
use crate::put;

/// The bytes of a line, in the formats for programmers of ROMs.
const LINE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Elf,
    Binary,
    IntelHex,
    SRecords,
    /// For Verilog's `$readmemh`, in words of so many bits.
    ReadMemH(u8),
    /// For a memory of Logisim, likewise.
    Logisim(u8),
}

impl Linked {
    pub fn image(&self, format: Format) -> Result<Vec<u8>, String> {
        match format {
            Format::Elf => self.file.write(self.tables.elf.has_addends),
            Format::Binary => self.flat(),
            Format::IntelHex => self.intel_hex().map(String::into_bytes),
            Format::SRecords => self.s_records().map(String::into_bytes),
            Format::ReadMemH(bits) => self.words("", bits),
            Format::Logisim(bits) => self.words("v2.0 raw\n", bits),
        }
    }

    /// The load address, the name and the bytes of each section that has any, by address.
    fn chunks(&self) -> Vec<(u64, &str, &[u8])> {
        let mut all = Vec::new();
        for segment in &self.file.segments {
            for own in self.file.sections[segment.sections.clone()]
                .iter()
                .filter(|own| !own.bytes.is_empty())
            {
                all.push((
                    segment.load_address + (own.address - segment.address),
                    &*own.name,
                    &own.bytes[..],
                ));
            }
        }
        all.sort_by_key(|own| own.0);
        all
    }

    /// From the first byte to the last, with zeros in the gaps.
    fn flat(&self) -> Result<Vec<u8>, String> {
        let (chunks, mut image) = (self.chunks(), Vec::new());
        let origin = chunks.first().map_or(0, |first| self.origin.unwrap_or(first.0).min(first.0));
        for (address, name, bytes) in chunks {
            if address - origin > MAX_FILE_BYTES / 4 {
                return Err(format!(
                    "`{name}` is loaded at {address:#x}, too far from {origin:#x} for one image"
                ));
            }
            image.resize((address - origin) as usize, 0);
            image.extend_from_slice(bytes);
        }
        Ok(image)
    }

    /// A word that is narrower than a unit of code, and no smaller unit, takes all of that.
    fn words(&self, header: &str, bits: u8) -> Result<Vec<u8>, String> {
        let (bits, unit) = (usize::from(bits), self.tables.code_unit as usize);
        let size = if (4 * unit + 1..8 * unit).contains(&bits) { unit } else { bits.div_ceil(8) };
        let (mut image, mut text) = (self.flat()?, header.to_owned());
        image.resize(image.len().next_multiple_of(size), 0);
        for (index, bytes) in image.chunks(size).enumerate() {
            let word = self.tables.read(bytes);
            if word >> bits != 0 {
                return Err(format!("word {index:#x} of the image has more than {bits} bits"));
            }
            put!(text, "{word:00$x}\n", bits.div_ceil(4));
        }
        Ok(text.into_bytes())
    }

    /// Each with its address. None crosses a multiple of the line's size.
    fn lines(&self) -> Result<Vec<(u32, &[u8])>, String> {
        let mut all = Vec::new();
        for (mut address, name, mut bytes) in self.chunks() {
            while let Some(line) =
                bytes.split_off(..bytes.len().min(LINE_BYTES - address as usize % LINE_BYTES))
                && !line.is_empty()
            {
                let narrow = u32::try_from(address)
                    .map_err(|_| format!("`{name}` is beyond this format's 32 bits"))?;
                all.push((narrow, line));
                address += line.len() as u64;
            }
        }
        Ok(all)
    }

    fn intel_hex(&self) -> Result<String, String> {
        let (mut records, mut high) = (Vec::new(), 0);
        for (address, line) in self.lines()? {
            if std::mem::replace(&mut high, (address >> 16) as u16) != high {
                records.push(Record::ExtendedLinearAddress(high));
            }
            records.push(Record::Data { offset: address as u16, value: line.to_vec() });
        }
        let entry =
            self.file.entry.and_then(|entry| u32::try_from(entry).ok()).filter(|&entry| entry > 0);
        records
            .extend(entry.map(Record::StartLinearAddress).into_iter().chain([Record::EndOfFile]));
        ihex::create_object_file_representation(&records).map_err(|why| why.to_string())
    }

    fn s_records(&self) -> Result<String, String> {
        let (lines, entry, mut text) =
            (self.lines()?, self.file.entry.unwrap_or(0) as u32, String::new());
        let highest = lines.last().map_or(0, |line| line.0).max(entry);
        let width = (4 - highest.leading_zeros() as usize / 8).max(2);
        let mut record = |kind: usize, width: usize, address: u32, data: &[u8]| {
            let mut bytes =
                [&[(width + data.len() + 1) as u8], &address.to_be_bytes()[4 - width..], data]
                    .concat();
            bytes.push(!bytes.iter().fold(0, |sum: u8, &byte| sum.wrapping_add(byte)));
            put!(text, "S{kind}");
            bytes.iter().for_each(|byte| put!(text, "{byte:02X}"));
            text.push('\n');
        };
        record(0, 2, 0, b"tdc");
        lines.iter().for_each(|&(address, line)| record(width - 1, width, address, line));
        record(11 - width, width, entry, &[]);
        Ok(text)
    }
}
